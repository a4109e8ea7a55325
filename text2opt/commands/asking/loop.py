"""One event loop, on a thread of its own, for every run in the process.

The caller may already be inside a loop, as a notebook is, and a model that is used for several
runs holds connections and locks that belong to the loop on which it first ran.
"""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_starting = threading.Lock()


def run_blocking(work: Coroutine[Any, Any, Outcome]) -> Outcome:
    """Wait for `work`. On Ctrl-C it is cancelled, and has unwound before this returns."""
    with started(work) as future:
        return future.result()


@contextmanager
def started(work: Coroutine[Any, Any, Outcome]) -> Iterator[Future[Outcome]]:
    """Start `work`. If it is unfinished when the block ends, it is cancelled and unwinds."""
    with _starting:
        loop = _loop(os.getpid())
    begun, unwound = threading.Event(), threading.Event()

    async def watched() -> Outcome:
        begun.set()
        try:
            return await work
        finally:
            unwound.set()

    future = asyncio.run_coroutine_threadsafe(watched(), loop)
    try:
        yield future
    finally:
        begun.wait(10)  # work that is cancelled before it begins never says that it has unwound
        future.cancel()
        unwound.wait(10)


@cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    """By process, since a fork has the loop but not its thread."""
    loop = asyncio.new_event_loop()

    def serve() -> None:
        while True:
            # A task that calls sys.exit() stops the loop, with its error still to be delivered.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=serve, name="text2opt-loop", daemon=True).start()
    return loop


async def together(steps: Iterable[Coroutine[Any, Any, Outcome]]) -> list[Outcome]:
    """Run steps at once. The first error cancels the others, and is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(step) for step in steps]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
    return [task.result() for task in tasks]


async def work_through(
    items: Iterable[Item], step: Callable[[Item], Awaitable[None]], at_once: int
) -> None:
    """Start the items in their order, with no task kept waiting for each one yet to come."""
    pending = iter(items)

    async def worker() -> None:
        for item in pending:
            await step(item)
            await asyncio.sleep(0)  # a model that never waits must not keep Ctrl-C out

    await together(worker() for _ in range(at_once))
