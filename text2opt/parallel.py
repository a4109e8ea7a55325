"""Threads that share out a stream of work which mostly waits on other processes."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Step = Callable[[], None]

_IN_A_ROW = 24
_TICK_SECONDS = 0.1


def for_each_in_steps(
    prepare: Callable[[Item], Callable[[], Step]], items: Iterable[Item], threads: int
) -> None:
    """`prepare` returns an item's slow step, and that returns its last, which must be quick.

    Between two programs the processor's caches are cold, which trebles the cost of what is done
    there. So several items are prepared in a row, and a last step waits up to a tick for others.
    """
    waiting: deque[Step] = deque()

    def prepared() -> Iterator[Callable[[], Step]]:
        steps = map(prepare, items)
        while several := deque(islice(steps, _IN_A_ROW)):
            while several:
                yield several.popleft()  # so that what it comes to hold is not kept here

    def work(slow_step: Callable[[], Step]) -> None:
        waiting.append(slow_step())
        if len(waiting) >= _IN_A_ROW:
            catch_up()

    def catch_up() -> None:
        while True:
            try:
                last_step = waiting.popleft()
            except IndexError:
                return
            last_step()

    try:
        for_each(work, prepared(), threads, each_tick=catch_up)
    finally:
        catch_up()


def for_each(
    work: Callable[[Item], None],
    items: Iterable[Item],
    threads: int,
    each_tick: Step = lambda: None,
) -> None:
    """Each thread takes its own next item. Unlike an executor, that reads nothing ahead, and
    spares every item two hand-overs between threads. The caller's own thread does `each_tick`."""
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
            while not finished.acquire(timeout=_TICK_SECONDS):
                each_tick()
    except BaseException as interruption:
        errors.append(interruption)
        raise
    if errors:
        raise errors[0]
