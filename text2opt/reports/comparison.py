"""Compares two runs on the problems that both scored, and says when their machines differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple

from text2opt.benchmarks.loading import benchmark_name
from text2opt.reports.stats import SIGNIFICANCE, Estimate, difference, p_value
from text2opt.reports.study import Study
from text2opt.runs.marks import Mark

UNLIKE_MACHINES = (
    "Scores on `scale` depend on the machine, and these were not all graded on like machines. "
    "Grade the replies on one machine before you compare them."
)


class Change(NamedTuple):
    """A problem's score in the baseline, and in the other run."""

    id: str
    before: float
    after: float


@dataclass(frozen=True)
class Comparison:
    """A paired test of two runs. The difference is the other run's score less the baseline's."""

    baseline: Study
    other: Study
    difference: Estimate
    p_value: float
    changes: list[Change]

    @property
    def better(self) -> list[Change]:
        """The problems on which the other run did better than the baseline."""
        return [change for change in self.changes if change.after > change.before]

    @property
    def worse(self) -> list[Change]:
        """The problems on which the other run did worse than the baseline."""
        return [change for change in self.changes if change.after < change.before]

    @property
    def sentence(self) -> str:
        """Who leads and by how much, and whether that is significant."""
        lead, count = self.difference.value, self.difference.problems
        first, second = (self.other, self.baseline) if lead > 0 else (self.baseline, self.other)
        shared = f"on {count:,} shared problem{'s' * (count != 1)}"
        if abs(lead) < 1e-12:
            text = f"{first.label} and {second.label} are level {shared}."
        else:
            p = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
            verdict = "significant" if self.p_value < SIGNIFICANCE else "not significant"
            text = (
                f"{first.label} leads {second.label} by {100 * abs(lead):.1f} points {shared}, "
                f"which is {verdict} at the {SIGNIFICANCE:.0%} level ({p})."
            )
        if first.by_size and second.by_size and not _on_like_machines([first, second]):
            text += " They were graded on unlike machines, which can move these scores."
        return text


def compare(baseline: Study, other: Study) -> Comparison | None:
    """Compare two runs, or return None if they share no problem.

    Ids may repeat across datasets, so a problem is shared only if its label agrees too.
    """
    names = [benchmark_name(study.run.benchmark or "") for study in (baseline, other)]
    if all(names) and len({str(name).partition("@")[0] for name in names}) > 1:
        return None  # benchmarks number their problems alike, and a label may agree by chance
    pairs = [
        Change(id, score, other.scores[id])
        for id, score in baseline.scores.items()
        if id in other.scores and baseline.answers[id] == other.answers[id]
    ]
    if not pairs:
        return None
    steps = [pair.after - pair.before for pair in pairs]
    changes = [pair for pair in pairs if pair.after != pair.before]
    return Comparison(baseline, other, difference(steps), p_value(steps), changes)


def mark_unlike_machines(studies: Sequence[Study]) -> bool:
    """If the runs with `scale` problems were graded on unlike machines, mark each with its own.

    Returns whether they were.
    """
    timed = [study for study in studies if study.by_size]
    if sum(max(1, len(study.machines)) for study in timed) < 2 or _on_like_machines(timed):
        return False
    numbers: dict[str, int] = {}
    for study in timed:
        for machine in list(map(str, study.machines)) or ["a machine that was not recorded"]:
            number = numbers.setdefault(machine, len(numbers) + 1)
            study.marks.append(Mark(f"machine {number}", f"Graded on {machine}."))
    return True


def _on_like_machines(studies: Sequence[Study]) -> bool:
    machines = [machine for study in studies for machine in study.machines]
    pairs = combinations_with_replacement(machines, 2)
    return all(study.machines for study in studies) and all(a.is_like(b) for a, b in pairs)
