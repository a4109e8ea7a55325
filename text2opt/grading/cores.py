"""Shares this machine's cores among a user's processes, which know nothing of each other.

Each core is one byte of a lock file. The kernel frees a lock when its holder dies. A named pipe,
the bell, wakes the first waiter when a core is given up.
"""

import fcntl
import os
import select
import struct
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import NamedTuple

from text2opt.errors import InputError

_QUEUE = 2**20
"""The byte that waiters block on, so that only the first of them looks for a free core."""
_LOOK_MILLISECONDS = 200  # a holder that dies rings no bell
_TURN_SECONDS = 0.1


@contextmanager
def free_core() -> Iterator[None]:
    """Wait until one of this process's cores is not held by any other caller, and hold it."""
    threads = _threads_of(os.getpid())
    turn = threads.take()
    try:
        yield
    finally:
        threads.pass_on(turn)


class _Turn(NamedTuple):
    lock: ExitStack
    ends: float


class _Threads:
    """The callers in one process. One waits for the lock file, and the others wait here.

    They pass a core on among themselves until its turn ends. A process that runs several programs
    in a row finds its server still in the CPU's caches, which makes small ones a tenth faster.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._passed: list[_Turn] = []
        self._waiting = 0
        self._is_one_at_the_file = False

    def take(self) -> _Turn:
        with self._changed:
            self._waiting += 1
            try:
                self._changed.wait_for(lambda: self._passed or not self._is_one_at_the_file)
            except BaseException:
                while self._passed:
                    self._passed.pop().lock.close()
                self._changed.notify()
                raise
            finally:
                self._waiting -= 1
            if self._passed:
                if not self._is_one_at_the_file:
                    self._changed.notify()  # we may have been woken to go there
                return self._passed.pop()
            self._is_one_at_the_file = True
        try:
            return _Turn(_locked_core(), time.monotonic() + _TURN_SECONDS)
        finally:
            with self._changed:
                self._is_one_at_the_file = False
                self._changed.notify()

    def pass_on(self, turn: _Turn) -> None:
        with self._changed:
            if self._waiting > len(self._passed) and time.monotonic() < turn.ends:
                self._passed.append(turn)
                self._changed.notify()
            else:
                turn.lock.close()


@cache
def _threads_of(pid: int) -> _Threads:
    """One for each process, as a fork has none of its parent's threads."""
    return _Threads()


def _locked_core() -> ExitStack:
    """Wait for a free core and lock it. Closing the result gives it up."""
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
        return undo.pop_all()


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
