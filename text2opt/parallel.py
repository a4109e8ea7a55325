"""Threads that share out a stream of work which mostly waits on other processes."""

import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def in_batches(items: Iterable[Item], size: int = 24) -> Iterator[Item]:
    """Make a few items in a row. Between two programs the processor's caches are cold, and that
    would treble the cost of making each."""
    pending = iter(items)
    while batch := list(islice(pending, size)):
        yield from batch


def for_each(work: Callable[[Item], None], items: Iterable[Item], threads: int) -> None:
    """Each thread takes its own next item. Unlike an executor, that reads nothing ahead, and
    spares every item two hand-overs between threads."""
    pending, lock = iter(items), threading.Lock()
    errors: list[BaseException] = []
    finished = threading.Semaphore(0)

    def drain() -> None:
        try:
            while not errors:
                with lock:
                    try:
                        item = next(pending)
                    except StopIteration:
                        return
                work(item)
        except BaseException as error:
            errors.append(error)
        finally:
            finished.release()

    try:
        for _ in range(threads):
            threading.Thread(target=drain, daemon=True).start()
        for _ in range(threads):
            finished.acquire()
    except BaseException as interruption:
        errors.append(interruption)
        raise
    if errors:
        raise errors[0]
