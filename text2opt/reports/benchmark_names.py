"""Names the columns of the results table: each a benchmark, in one edition."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from text2opt.benchmarks.loading import IN_MEMORY
from text2opt.benchmarks.sources import STANDARD
from text2opt.runs.run import Run


class Benchmark(NamedTuple):
    """A set of problems and their labels, judged under one protocol."""

    name: str
    """With its edition, if it has editions. It may be a path, or empty for a file's own labels."""
    split: str = "test"
    protocol: str = "default"
    has_own_labels: bool = False
    """The labels came with the replies, so their edition is not known."""
    fingerprint: str = ""
    """Tells apart datasets that were given in memory, which have no name."""
    variant: int = 0
    """Tells apart sets that agree in all of the above, but give an id different labels."""

    @property
    def heading(self) -> str:
        """A short name, which says the edition."""
        name = PurePath(self.name).name if PurePath(self.name).is_absolute() else self.name
        remarks = ["own labels"] * self.has_own_labels + [self.split] * (self.split != "test")
        if not name:
            return "Own labels"
        return f"{name} ({', '.join(remarks)})" if remarks else name


def dataset_of(run: Run) -> Benchmark | None:
    """The run's dataset, or None if every reply brought its own label."""
    if not (name := run.benchmark):
        return None
    fingerprint = run.get("dataset_fingerprint", "") if name == IN_MEMORY else ""
    return Benchmark(name, run.get("split", "test"), run["protocol"], fingerprint=fingerprint)


def headings(benchmarks: Iterable[Benchmark]) -> dict[Benchmark, str]:
    """Each benchmark with a heading of its own. The standard six come first, in their order."""

    def place(benchmark: Benchmark) -> tuple[int, Benchmark]:
        name = benchmark.name.partition("@")[0].lower()
        return STANDARD.index(name) if name in STANDARD else len(STANDARD), benchmark

    ordered = sorted(benchmarks, key=place)
    is_mixed = len({each.protocol for each in ordered}) > 1
    short = {each: each.heading + f", {each.protocol} protocol" * is_mixed for each in ordered}
    uses, seen = Counter(short.values()), Counter[str]()
    for benchmark, heading in short.items():
        seen[heading] += 1
        short[benchmark] += f" ({seen[heading]})" * (uses[heading] > 1)
    return short
