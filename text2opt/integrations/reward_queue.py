"""Schedules the samples of many clients, so that slow programs do not hold up quick ones."""

import asyncio
import threading
from asyncio import Future
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from text2opt.errors import InputError
from text2opt.files.problem_files import Cached
from text2opt.grading.reward import SolverReward, read_reference
from text2opt.grading.reward_values import Score
from text2opt.problem import Reference

QUICK_SECONDS = 3.0
_GATHERING_SECONDS = 0.05


class RewardQueue:
    """Tries each program under a short CPU limit, and a slow one again under the full limit.

    Each limit has its own workers. Of the cached files, a reference may name only `files`.
    """

    def __init__(self, reward: SolverReward, files: Collection[Cached] = ()) -> None:
        self._files, self._timeout = files, reward.timeout
        self._full = _Lane(reward)
        self._quick = (
            _Lane(replace(reward, timeout=QUICK_SECONDS))
            if reward.timeout > QUICK_SECONDS
            else None
        )

    def admit(self, cell: Any) -> Reference:
        """Read a client's reference, and refuse one that asks for more than the server offers."""
        reference = read_reference(cell)
        if not cached_files(reference).issubset(self._files):
            raise InputError(
                "the reference names a file by its hash; start the server with --dataset for it"
            )
        for case in (reference, *reference.twins):
            for seconds in filter(None, _own_limits(case)):
                # Each distinct limit keeps servers of its own, hence the whole numbers.
                if not 0 < seconds <= self._timeout or seconds % 1:
                    raise InputError(
                        f"the reference asks for {seconds:g} s of CPU time; the server's --timeout "
                        f"allows whole numbers up to {self._timeout:g}"
                    )
        return reference

    async def score(self, reply: str, reference: Reference, options: dict[str, Any]) -> Score:
        """Score one sample. If this is cancelled, no further attempt at it starts."""
        if self._quick and not reference.model and not any(_own_limits(reference)):
            score = await self._quick.score(reply, reference, options)
            # A solver that sees the limit may stop short of it, so the margin is wide.
            if not score.timed_out and score.seconds < QUICK_SECONDS / 2:
                return score
        return await self._full.score(reply, reference, options)

    def close(self) -> None:
        """End the running programs and the sandbox's servers."""
        for lane in filter(None, (self._quick, self._full)):
            lane.grader.close()


def cached_files(reference: Reference) -> set[Cached]:
    """Return the files that `reference` holds by their hash, on any of its instances."""
    own = {file for file in reference.files.values() if isinstance(file, Cached)}
    return own.union(*map(cached_files, reference.twins))


def _own_limits(reference: Reference) -> tuple[float | None, float | None]:
    plan, model = reference.plan, reference.model
    return plan.cpu_seconds if plan else None, model.timeout if model else None


class _Lane:
    """Scores samples on threads, in order of arrival.

    CPU caches are cold after a program has run, which triples the cost of an HTTP exchange. So
    while samples are queued behind them, scores go back to the event loop several at a time.
    """

    def __init__(self, reward: SolverReward) -> None:
        self.grader = reward.grader()
        self._reward_with = lru_cache(maxsize=8)(partial(replace, reward))
        self._threads = ThreadPoolExecutor(self.grader.concurrency)
        self._backlog = 2 * self.grader.concurrency
        self._lock = threading.Lock()
        self._waiting: dict[Future[Score], tuple[SolverReward, str, Reference]] = {}
        self._finished: list[tuple[Future[Score], Score | Exception]] = []

    async def score(self, reply: str, reference: Reference, options: dict[str, Any]) -> Score:
        answer: Future[Score] = asyncio.get_running_loop().create_future()
        self._waiting[answer] = self._reward_with(**options), reply, reference
        self._threads.submit(self._work, answer)
        try:
            return await answer
        finally:
            self._waiting.pop(answer, None)  # a cancelled sample frees its memory at once

    def _work(self, answer: Future[Score]) -> None:
        if (sample := self._waiting.pop(answer, None)) is None:
            return
        reward, reply, reference = sample
        outcome: Score | Exception
        try:
            (outcome,) = reward.score_all([reply], [reference])
        except Exception as error:
            outcome = error
        with self._lock:
            self._finished.append((answer, outcome))
            is_first = len(self._finished) == 1
        loop = answer.get_loop()
        if len(self._waiting) < self._backlog:
            loop.call_soon_threadsafe(self._deliver)
        elif is_first:
            loop.call_soon_threadsafe(loop.call_later, _GATHERING_SECONDS, self._deliver)

    def _deliver(self) -> None:
        with self._lock:
            finished, self._finished = self._finished, []
        for answer, outcome in finished:
            if answer.cancelled():
                continue
            if isinstance(outcome, Exception):
                answer.set_exception(outcome)
            else:
                answer.set_result(outcome)
