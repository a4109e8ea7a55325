"""Starts a real `text2opt serve`, for tests and for perf/."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil


class Served(NamedTuple):
    url: str
    process: psutil.Process
    scratch: Path


@contextmanager
def served(*options, token="", stderr=None):
    command = [
        Path(sys.executable).with_name("text2opt"),
        "serve",
        "--port",
        "0",
        *map(str, options),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"TMPDIR": scratch, "TEXT2OPT_TOKEN": token}
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=stderr, env=environment, text=True
        ) as server:
            try:
                url = server.stdout.readline().split()[-1].removesuffix("/get_reward")
                yield Served(url, psutil.Process(server.pid), Path(scratch))
            finally:
                server.terminate()
        assert not list(Path(scratch).iterdir()), "the server left scratch folders behind"


def openrlhf_request(reply, label, prompt="<|im_start|>user\nSolve it.<|im_start|>assistant\n"):
    return {"query": [f"{prompt}{reply}<|im_end|>"], "prompts": [prompt], "labels": [label]}
