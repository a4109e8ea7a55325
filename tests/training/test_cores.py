import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from text2opt.grading import cores


@pytest.fixture(autouse=True)
def one_core_and_a_lock_file_of_our_own(monkeypatch, tmp_path):
    monkeypatch.setattr(cores.tempfile, "gettempdir", lambda: str(tmp_path))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0})


def test_threads_that_pass_a_core_on_hold_it_one_at_a_time_and_leave_it_free():
    holders, before = [], len(os.listdir("/proc/self/fd"))

    def hold(number):
        with cores.free_core():
            holders.append(number)
            time.sleep(0.001)
            together = len(holders)
            holders.remove(number)
        return together

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(hold, range(300))) == {1}
    assert len(os.listdir("/proc/self/fd")) <= before


def test_a_process_with_endless_work_gives_others_their_turn():
    is_busy, is_over = threading.Event(), threading.Event()

    def keep_asking():
        while not is_over.is_set():
            with cores.free_core():
                is_busy.set()
                time.sleep(0.001)

    with ThreadPoolExecutor(5) as threads:
        try:
            for _ in range(4):
                threads.submit(keep_asking)
            is_busy.wait()
            # This asks at the lock file, as another process would.
            threads.submit(lambda: cores._locked_core().close()).result(timeout=30)
        finally:
            is_over.set()
