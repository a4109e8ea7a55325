"""Spreads work that holds the GIL over forks of this process.

multiprocessing's pools do not serve: a daemon process may not start one, and to spawn its workers
the caller's script needs a `__main__` guard.
"""

import gc
import os
import signal
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NoReturn, TypeVar

from text2opt.errors import RESUME, Text2OptError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def map_in_forks(
    work: Callable[[Item], Outcome],
    items: Sequence[Item],
    count: int,
    resource: AbstractContextManager[Any],
) -> Generator[Outcome, None, None]:
    """Call `work` on `items` in up to `count` forks, and yield the outcomes as they come.

    Each fork works inside its own copy of `resource`. Only outcomes and errors are pickled.
    """
    positions = iter(range(len(items)))
    forks: dict[Connection, int] = {}
    try:
        for _ in range(min(count, len(items))):
            ours, theirs = Pipe()
            if not (pid := os.fork()):
                _serve(lambda at: work(items[at]), resource, theirs, [ours, *forks])
            theirs.close()
            forks[ours] = pid
        busy = list(forks)
        for fork in busy:
            fork.send(next(positions))
        while busy:
            for fork in set(busy).intersection(wait(busy)):
                if isinstance(outcome := fork.recv(), Exception):
                    raise outcome
                if (position := next(positions, None)) is None:
                    busy.remove(fork)
                else:
                    fork.send(position)
                yield outcome
    except (EOFError, ConnectionError):
        why = "A worker process was killed, as when the machine runs out of memory."
        raise Text2OptError(f"{why} {RESUME}") from None
    finally:
        for fork, pid in forks.items():
            os.kill(pid, signal.SIGTERM)
            fork.close()
        for pid in forks.values():
            os.waitpid(pid, 0)


def _serve(
    work: Callable[[int], object],
    resource: AbstractContextManager[Any],
    parent: Connection,
    inherited: list[Connection],
) -> NoReturn:
    try:
        gc.freeze()  # the parent's garbage is not ours to finalise
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        for connection in inherited:
            connection.close()  # so that `recv` fails if the parent dies
        with resource:
            while True:
                position = parent.recv()
                try:
                    parent.send(work(position))
                except Exception as error:
                    parent.send(error)
    finally:
        os._exit(0)
