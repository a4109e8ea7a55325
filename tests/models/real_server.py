"""A real small model behind `transformers serve`, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def served_url():
    with serving(SMALL) as url:
        yield url


@contextmanager
def serving(model):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # Under tests/install_matrix.py, only the environment that started it has the server.
    python = Path(os.environ.get("DEV_PYTHON", sys.executable))
    command = [python.with_name("transformers"), "serve", model, "--dtype=float32"]
    command += ["--host=127.0.0.1", f"--port={port}", "--log-level=error"]
    quiet = {"OMP_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}
    with subprocess.Popen(command, env=os.environ | quiet) as process:
        try:
            deadline = time.monotonic() + 300
            while not _is_listening(port):
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.send_signal(signal.SIGINT)


def _is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
