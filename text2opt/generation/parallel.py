"""A process pool, here or on a Ray cluster, whose results stream in input order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from multiprocessing import get_context
from signal import SIG_IGN, SIGINT, signal
from typing import TYPE_CHECKING, TypeAlias, TypeVar, Union

from text2opt import registry

if TYPE_CHECKING:
    from text2opt.cluster.pool import Cluster

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Workers: TypeAlias = Union[int, "Cluster"]

_PACKAGES = ("gurobipy", "highspy", "pyscipopt", "numpy", "scipy")


def open_workers(count: int | None, ray: str | None) -> AbstractContextManager[Workers]:
    """Open `count` workers (default: one per core), here or on each node of the cluster `ray`."""
    if ray is None:
        return nullcontext(count or len(os.sched_getaffinity(0)))
    from text2opt.cluster.pool import Cluster

    return closing(Cluster(ray, count, _PACKAGES))


def ordered_map(
    function: Callable[[Item], Outcome], items: Iterable[Item], workers: Workers
) -> Iterator[Outcome]:
    """Map `function` over `items` on `workers`, in order, queuing only a few items per worker."""
    call = partial(_with_parts, registry.additions("family"), function)
    if not isinstance(workers, int):
        yield from _in_order(lambda item: workers.submit(call, item), items, workers.slots)
        return
    if workers <= 1:
        yield from map(function, items)
        return
    # Workers are spawned, as a solver's environment does not survive a fork. They ignore Ctrl-C.
    with ProcessPoolExecutor(workers, get_context("spawn"), signal, (SIGINT, SIG_IGN)) as pool:
        yield from _in_order(lambda item: pool.submit(call, item), items, workers)


def _with_parts(
    parts: registry.Additions, function: Callable[[Item], Outcome], item: Item
) -> Outcome:
    registry.adopt(parts)
    return function(item)


def _in_order(
    submit: Callable[[Item], Future[Outcome]], items: Iterable[Item], workers: int
) -> Iterator[Outcome]:
    pending: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) > 8 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
