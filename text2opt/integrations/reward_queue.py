"""Schedules the samples of many clients, so that slow programs do not hold up quick ones."""

import asyncio
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from text2opt.errors import InputError
from text2opt.files.problem_files import Cached
from text2opt.grading.reward import SolverReward, read_reference
from text2opt.grading.reward_values import Score
from text2opt.problem import Reference

QUICK_SECONDS = 3.0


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
    def __init__(self, reward: SolverReward) -> None:
        self._reward, self.grader = reward, reward.grader()
        self._threads = ThreadPoolExecutor(self.grader.concurrency)
        # Samples wait here, where a cancelled one frees its memory at once. Twice the number of
        # threads are let through, so that a thread never waits for the event loop.
        self._let_through = asyncio.Semaphore(2 * self.grader.concurrency)

    async def score(self, reply: str, reference: Reference, options: dict[str, Any]) -> Score:
        reward = replace(self._reward, **options)
        async with self._let_through:
            job = self._threads.submit(reward.score_all, [reply], [reference])
            return (await asyncio.wrap_future(job))[0]
