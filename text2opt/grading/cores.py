"""Shares this machine's cores among a user's processes, which know nothing of each other.

Each core is one byte of a lock file. The kernel frees a lock when its holder dies.
"""

import fcntl
import os
import struct
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUEUE = 2**20
"""The byte that waiters block on, so that only the first of them polls the cores."""
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.02


@contextmanager
def free_core() -> Iterator[None]:
    """Wait until one of this process's cores is not held by any other caller, and hold it."""
    path = os.path.join(tempfile.gettempdir(), f"text2opt-cores-{os.getuid()}")
    file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        _lock(file, _QUEUE, fcntl.F_OFD_SETLKW)
        cores, start = os.sched_getaffinity(0), time.monotonic()
        while not any(_lock(file, core) for core in cores):
            pause = (time.monotonic() - start) / 20
            time.sleep(min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE))
        _lock(file, _QUEUE, kind=fcntl.F_UNLCK)
        yield
    finally:
        _lock(file, 0, kind=fcntl.F_UNLCK, length=0)  # a fork may keep the file open
        os.close(file)


def _lock(
    file: int,
    byte: int,
    command: int = fcntl.F_OFD_SETLK,
    kind: int = fcntl.F_WRLCK,
    length: int = 1,
) -> bool:
    """These locks belong to the open file, not to the process, so threads exclude each other."""
    try:
        fcntl.fcntl(file, command, struct.pack("hhqqi", kind, os.SEEK_SET, byte, length, 0))
    except BlockingIOError:
        return False
    return True
