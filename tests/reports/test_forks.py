import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, nullcontext

import psutil
import pytest

from tests.faults.runs import eventually
from text2opt.analysis.forks import map_in_forks
from text2opt.errors import InputError, Text2OptError

SLEEPERS = """
import contextlib, os, time
from text2opt.analysis.forks import map_in_forks

def work(seconds):
    os.write(1, f"{os.getpid()}\\n".encode())
    time.sleep(seconds)

list(map_in_forks(work, [SECONDS] * 1000, 2, contextlib.nullcontext()))
"""


def squares(count=3):
    return sorted(map_in_forks(lambda n: n * n, range(20), count, nullcontext()))


@pytest.mark.parametrize("count", [1, 3, 30])
def test_each_item_is_worked_on_once(count):
    assert squares(count) == [n * n for n in range(20)]


def test_a_daemon_process_can_use_it():
    daemon = multiprocessing.get_context("fork").Process(target=squares, daemon=True)
    daemon.start()
    daemon.join()
    assert daemon.exitcode == 0


def test_an_error_comes_back_and_each_fork_leaves_its_resource(tmp_path):
    @contextmanager
    def resource():
        (file := tmp_path / str(os.getpid())).touch()
        try:
            yield
        finally:
            file.write_text("left")

    def work(n):
        eventually(lambda: len(list(tmp_path.iterdir())) == 2)
        if n == 3:
            raise InputError("three")

    with pytest.raises(InputError, match="three"):
        list(map_in_forks(work, range(9), 2, resource()))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["left"] * 2
    assert not any(psutil.pid_exists(int(file.name)) for file in tmp_path.iterdir())


def test_a_fork_that_is_killed_is_an_error():
    with pytest.raises(Text2OptError, match="was killed"):
        list(map_in_forks(lambda _: os.kill(os.getpid(), signal.SIGKILL), [0], 1, nullcontext()))


@pytest.mark.parametrize(("stop", "seconds"), [(signal.SIGINT, 600), (signal.SIGKILL, 0.1)])
def test_the_forks_end_with_their_parent(stop, seconds):
    command = [sys.executable, "-c", SLEEPERS.replace("SECONDS", str(seconds))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        forks = set()
        while len(forks) < 2:
            forks.add(int(parent.stdout.readline()))
        parent.send_signal(stop)
        later, _ = parent.communicate(timeout=60)  # the pipe closes when the last fork has ended
    assert len(later.split()) < 100
