"""Shares this machine's cores among a user's processes, which know nothing of each other.

Each core is one byte of a lock file. The kernel frees a lock when its holder dies. A named pipe,
the bell, wakes the first waiter when a core is given up.
"""

import fcntl
import os
import select
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from text2opt.errors import InputError

_QUEUE = 2**20
"""The byte that waiters block on, so that only the first of them looks for a free core."""
_LOOK_MILLISECONDS = 200  # a holder that dies rings no bell


@contextmanager
def free_core() -> Iterator[None]:
    """Wait until one of this process's cores is not held by any other caller, and hold it."""
    path = os.path.join(tempfile.gettempdir(), f"text2opt-cores-{os.getuid()}")
    with ExitStack() as undo:
        with suppress(FileExistsError):
            os.mkfifo(f"{path}.bell", 0o600)
        bell, file = _open(f"{path}.bell", undo), _open(path, undo)
        undo.callback(_release, file, bell)
        _lock(file, _QUEUE, fcntl.F_OFD_SETLKW)
        cores, ringing = os.sched_getaffinity(0), select.poll()
        ringing.register(bell, select.POLLIN)
        while not any(_lock(file, core) for core in cores):
            if ringing.poll(_LOOK_MILLISECONDS):
                os.read(bell, 2**16)
        _lock(file, _QUEUE, kind=fcntl.F_UNLCK)
        yield


def _open(path: str, undo: ExitStack) -> int:
    file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
    undo.callback(os.close, file)
    if os.fstat(file).st_uid != os.getuid():
        raise InputError(f"{path} belongs to another user; set TMPDIR to a folder of your own.")
    return file


def _release(file: int, bell: int) -> None:
    _lock(file, 0, kind=fcntl.F_UNLCK, length=0)  # closing is not enough if a fork has the file
    with suppress(BlockingIOError):  # it is ringing already
        os.write(bell, b".")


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
