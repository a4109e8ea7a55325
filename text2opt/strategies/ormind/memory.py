"""Shares experience between problems that run concurrently, in a reproducible order."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from text2opt.problem import Task
from text2opt.strategies.base import Log
from text2opt.strategies.ormind.experience import Experience, MemoryFile, ProblemSignature
from text2opt.strategies.ormind.preference import UNTRAINED, Vector, trained

RECALLED = 3
_SAME_FAMILY, _ACCEPTED = 0.75, 0.5  # what each is worth, beside 1 for a shared word


@dataclass
class MemorySnapshot:
    """The memory as it was when one problem began."""

    subject: ProblemSignature
    word_bits: int
    """The problem's keywords as a bit set, for a fast comparison with every earlier problem."""
    past: dict[Experience, int]
    """The earlier experiences, each with its problem's `word_bits`."""
    weights: Vector
    experience: Experience | None = None
    """Set this to have the problem's experience remembered."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def recall(self, family: str | None = None) -> list[Experience]:
        """The most similar experiences, with a bonus for `family`. Ties go to the earliest."""
        best: list[tuple[float, Experience]] = []
        bar = 0.0  # the merit to beat
        for other, word_bits in self.past.items():
            shared = (word_bits & self.word_bits).bit_count()
            if shared + _SAME_FAMILY + _ACCEPTED <= bar:
                continue
            likeness = shared + _SAME_FAMILY * (other.family == family)
            merit = likeness + _ACCEPTED * other.accepted
            if likeness and merit > bar and not self.subject.is_same_as(other.problem):
                best = sorted([*best, (merit, other)], key=lambda each: -each[0])[:RECALLED]
                bar = best[-1][0] if len(best) == RECALLED else 0.0
        return [experience for _, experience in best]


class Memory:
    """A run's experience. Each problem sees those that are at least `lag` places before it.

    It waits for them to finish, so its prompts depend on the order of the problems and not on
    timing.
    """

    def __init__(self, log: Log, file: Path | None, lag: int) -> None:
        self._log, self._file, self._lag = log, file and MemoryFile(file), lag
        self._past: dict[Experience, int] = {}
        self._bits: dict[str, int] = {}
        self._weights = UNTRAINED
        self._under_way: deque[MemorySnapshot] = deque()
        self._queue = asyncio.Lock()
        for experience in self._file.read() if self._file else ():
            self._learn(experience)
        for row in log:
            self._learn(Experience.model_validate(row))

    @asynccontextmanager
    async def turn(self, task: Task) -> AsyncIterator[MemorySnapshot]:
        """Wait until `task` may start, yield its snapshot, and then store its experience."""
        async with self._queue:
            if len(self._under_way) == self._lag:
                oldest = self._under_way.popleft()
                await oldest.ended.wait()
                self._learn(oldest.experience)
            subject = ProblemSignature.of(task)
            turn = MemorySnapshot(subject, self._as_bits(subject), self._past.copy(), self._weights)
            self._under_way.append(turn)
        try:
            yield turn
            if turn.experience and turn.experience not in self._past:
                if self._file:
                    self._file.append(turn.experience)
                self._log.append(turn.experience.model_dump(mode="json"))
        finally:
            turn.ended.set()

    def _learn(self, experience: Experience | None) -> None:
        """Skips repeats, as a resumed run reads both its own folder and the user's file."""
        if experience and experience not in self._past:
            self._past[experience] = self._as_bits(experience.problem)
            self._weights = trained(self._weights, experience.examples)

    def _as_bits(self, subject: ProblemSignature) -> int:
        return sum(1 << self._bits.setdefault(word, len(self._bits)) for word in {*subject.words})
