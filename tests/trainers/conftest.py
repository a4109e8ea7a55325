"""These tests need a library that `make install` leaves out. tests/install_matrix.py runs them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.models.fixtures import no_keys, server
from tests.models.real_server import served_url
from text2opt.benchmarks.bundled import bundled_rows

__all__ = ["no_keys", "served_url", "server"]

TOKEN = "a-token-for-these-tests"


@pytest.fixture
def command(tmp_path):
    """Runs a library's own command in an empty folder."""

    def run(name, *arguments, status=0):
        words = [Path(sys.executable).with_name(name), *map(str, arguments)]
        done = subprocess.run(words, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="session")
def problems():
    """Training problems of three kinds. Two are judged by a plan, and read files."""
    first, second, *_ = bundled_rows("composed", "train")
    return [first, second, bundled_rows("bind", "train")[0]]


@pytest.fixture
def reward_url():
    """The address of `text2opt serve`, with the shaped reward and the token `TOKEN`."""
    words = [Path(sys.executable).with_name("text2opt"), "serve", "--port=0", "--shaped"]
    variables = os.environ | {"TEXT2OPT_TOKEN": TOKEN}
    with subprocess.Popen(words, env=variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://[\d.:]+", process.stdout.readline())[0]
        finally:
            process.terminate()
