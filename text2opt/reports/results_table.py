"""The figures of a paper's results table: models against benchmarks, over seeds."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from statistics import fmean, stdev
from typing import Any, NamedTuple

from text2opt.benchmarks.loading import benchmark_name
from text2opt.reports.benchmark_names import Benchmark, dataset_of, headings
from text2opt.reports.stats import SIGNIFICANCE, p_value
from text2opt.responses.reader import OUTSIDE
from text2opt.responses.reply_rows import benchmark_of
from text2opt.runs.marks import ORACLE, Mark
from text2opt.runs.run import Run

MACRO, MICRO = "Macro avg", "Micro avg"

_SETTINGS = (
    *("strategy", "strategy_options", "model_options", "roles", "framework", "prompts", "system"),
    *("few_shot", "samples", "temperature", "max_tokens", "reasoning_effort", "call_budget"),
    *("token_budget", "oracle"),
)
"""Runs of one model share a row if they agree in these."""
_LONGEST_SETTING = 40

BySeed = dict[tuple[Benchmark, str], dict[str, float]]
"""For each benchmark and seed, each problem's mean score over its samples."""
Labels = defaultdict[Benchmark, dict[str, object]]


@dataclass
class Entrant:
    """A row of the table: one model under one set of settings, on any benchmarks and seeds."""

    settings: dict[str, Any]
    name: str = ""
    runs: list[Run] = field(default_factory=list)
    ran: dict[str, set[Benchmark]] = field(default_factory=dict)
    """The benchmarks of each run, by its name."""
    marks: list[Mark] = field(default_factory=list)
    by_seed: BySeed = field(default_factory=dict)

    @property
    def label(self) -> str:
        """The name, with the marks of its runs."""
        marks = ", ".join(mark.label for mark in self.marks)
        return f"{self.name} ({marks})" if marks else self.name

    @property
    def cost(self) -> float | None:
        """The mean cost of an answer in US dollars, or None unless every run's is known."""
        return self._per_answer([run.cost for run in self.runs])

    @property
    def tokens(self) -> float | None:
        """The mean tokens in and out for an answer, or None unless every run counted them."""
        usages = [run.get("usage", {}) for run in self.runs]
        totals = (usage.get("input_tokens", 0) + usage.get("output_tokens", 0) for usage in usages)
        return self._per_answer([total or None for total in totals])

    def _per_answer(self, totals: list[float | None]) -> float | None:
        answers = sum(run["responses"] - run["verdicts"].get("ungraded", 0) for run in self.runs)
        return None if None in totals or not answers else sum(filter(None, totals)) / answers

    @cached_property
    def scores(self) -> dict[Benchmark, dict[str, float]]:
        """On each benchmark, each problem's mean score over the seeds."""
        found: defaultdict[Benchmark, defaultdict[str, list[float]]]
        found = defaultdict(lambda: defaultdict(list))
        for (benchmark, _), scores in self.by_seed.items():
            for problem, score in scores.items():
                found[benchmark][problem].append(score)
        return {benchmark: _means(lists) for benchmark, lists in found.items()}

    def seeds(self, benchmarks: Iterable[Benchmark]) -> set[str]:
        """The seeds that were run on every one of `benchmarks`."""
        each = ({seed for ran, seed in self.by_seed if ran == one} for one in benchmarks)
        return set[str].intersection(*each)


class Figure(NamedTuple):
    """A cell of the table."""

    mean: float
    spread: float | None
    """The standard deviation over seeds, if there are several."""
    seeds: int
    problems: int
    is_partial: bool
    """Other rows were scored on problems that this one was not."""
    is_best: bool = False
    """It leads every other row, significantly."""


class Column(NamedTuple):
    """A benchmark, or an average of several."""

    heading: str
    benchmarks: list[Benchmark]
    problems: int
    figures: list[Figure | None]
    """One for each row, or None where the row lacks one of the benchmarks."""


class ResultsTable:
    """Models against benchmarks. Rows that have the most benchmarks come first, best to worst."""

    def __init__(self, runs: Iterable[Run], marks: Mapping[str, list[Mark]] | None = None) -> None:
        """`marks` has each run's by its name, if they are more than its own."""
        self.rows = _entrants((run, marks[run.name] if marks else run.marks) for run in runs)
        self._problems: defaultdict[Benchmark, set[str]] = defaultdict(set)
        for row in self.rows:
            for benchmark, scores in row.scores.items():
                self._problems[benchmark].update(scores)
        self.benchmarks = headings(self._problems)
        everything = list(self.benchmarks)
        self.rows.sort(key=lambda row: (-len(row.scores), -_macro(list(row.scores.values()))))
        self.columns = [self._column(name, [each]) for each, name in self.benchmarks.items()]
        if len(everything) > 1:
            averages = (self._column(heading, everything) for heading in (MACRO, MICRO))
            self.columns += [column for column in averages if any(column.figures)]

    @property
    def has_scores(self) -> bool:
        """Whether some figures are scores on `scale`, and not accuracies."""
        return any(run.score != run.accuracy for row in self.rows for run in row.runs)

    def row_of(self, run: Run) -> Entrant:
        """The row that the run counts towards."""
        return next(row for row in self.rows if run.name in row.ran)

    def editions(self, run: Run) -> str:
        """The headings of the benchmarks that the run was scored on."""
        found = self.row_of(run).ran[run.name]
        return "; ".join(heading for each, heading in self.benchmarks.items() if each in found)

    @property
    def is_grid(self) -> bool:
        """Whether any row is made of several runs."""
        return any(len(row.runs) > 1 for row in self.rows)

    @property
    def has_breakdown(self) -> bool:
        """Whether any row has several benchmarks or seeds, so that one score says too little."""
        return any(len(row.by_seed) > 1 for row in self.rows)

    def _column(self, heading: str, benchmarks: list[Benchmark]) -> Column:
        mean = _macro if heading == MACRO else _micro
        total = sum(len(self._problems[benchmark]) for benchmark in benchmarks)

        def figure(row: Entrant) -> Figure | None:
            if not row.scores.keys() >= set(benchmarks):
                return None
            parts, seeds = [row.scores[each] for each in benchmarks], row.seeds(benchmarks)
            by_seed = [mean([row.by_seed[each, seed] for each in benchmarks]) for seed in seeds]
            spread, count = stdev(by_seed) if len(seeds) > 1 else None, sum(map(len, parts))
            return Figure(mean(parts), spread, len(seeds), count, count < total)

        figures = list(map(figure, self.rows))
        # An oracle's figure is an upper bound, so it neither wins nor keeps another from winning.
        rivals = {n: f for n, f in enumerate(figures) if f and ORACLE not in self.rows[n].marks}
        if len(rivals) > 1:
            best, *rest = sorted(rivals, key=lambda n: -rivals[n].mean)
            if all(_leads(self.rows[best], self.rows[n], benchmarks, mean) for n in rest):
                figures[best] = rivals[best]._replace(is_best=True)
        return Column(heading, benchmarks, total, figures)


Parts = Sequence[Mapping[str, float]]


def _macro(parts: Parts) -> float:
    return fmean(fmean(part.values()) for part in parts) if parts else 0.0


def _micro(parts: Parts) -> float:
    return fmean(score for part in parts for score in part.values())


def _means(lists: Mapping[str, list[float]]) -> dict[str, float]:
    return {problem: fmean(scores) for problem, scores in lists.items()}


def _leads(
    first: Entrant, second: Entrant, benchmarks: list[Benchmark], mean: Callable[[Parts], float]
) -> bool:
    """The paired test, on the problems that both have. Each weighs what it does in the mean."""
    changes = []
    for benchmark in benchmarks:
        ours, theirs = first.scores[benchmark], second.scores[benchmark]
        if not (shared := [problem for problem in ours if problem in theirs]):
            return False
        weight = 100 / len(shared) if mean is _macro else 1
        changes += [weight * (ours[problem] - theirs[problem]) for problem in shared]
    return math.fsum(changes) > 0 and p_value(changes) < SIGNIFICANCE


def _entrants(runs: Iterable[tuple[Run, list[Mark]]]) -> list[Entrant]:
    """Runs share a row unless their settings differ, or they repeat a benchmark and a seed."""
    rows: list[Entrant] = []
    known: Labels = defaultdict(dict)
    for run, marks in runs:
        by_seed = _by_seed(run, known)
        settings = {"model": run.get("model") or run.name} | {k: run.get(k) for k in _SETTINGS}
        fitting = (
            r for r in rows if r.settings == settings and by_seed.keys().isdisjoint(r.by_seed)
        )
        if not (row := next(fitting, None)):
            rows.append(row := Entrant(settings))
        row.runs.append(run)
        row.ran[run.name] = {benchmark for benchmark, _ in by_seed}
        row.marks += [mark for mark in marks if mark not in row.marks]
        row.by_seed |= by_seed
    for row in rows:
        row.name = _name(row, rows)
    uses = Counter(row.label for row in rows)
    for row in rows:
        row.name += f", {row.runs[0].name}" * (uses[row.label] > 1)
    return rows


def _by_seed(run: Run, known: Labels) -> BySeed:
    """`known` has the labels of the runs so far, and gains this run's."""
    samples: defaultdict[tuple[Benchmark, str], defaultdict[str, list[float]]]
    samples = defaultdict(lambda: defaultdict(list))
    labels: Labels = defaultdict(dict)
    dataset, is_named = dataset_of(run), benchmark_name(run.benchmark or "")
    for result in chain.from_iterable(run.scored.values()):
        fields = reply.fields if (reply := run.replies.get(result.key)) else {}
        id, seed = result.id, run.get("seed", fields.get("seed"))
        benchmark = dataset if dataset and OUTSIDE not in result else _own(run, id, fields)
        samples[benchmark, str(seed)][id].append(result.score)
        # Errata change a named benchmark's labels, and a plan's may be that of a hidden instance.
        is_fixed = (is_named and benchmark is dataset) or result.checked_by == "plan"
        labels[benchmark][id] = None if is_fixed else result.expected
    settled = {benchmark: _variant(benchmark, own, known) for benchmark, own in labels.items()}
    return {(settled[each], seed): _means(lists) for (each, seed), lists in samples.items()}


def _own(run: Run, id: str, fields: Mapping[str, Any]) -> Benchmark:
    return Benchmark(benchmark_of(id, fields) or "", protocol=run["protocol"], has_own_labels=True)


def _variant(benchmark: Benchmark, own: dict[str, object], known: Labels) -> Benchmark:
    """Files may use one name and the same ids for different editions, which must not be pooled."""
    while any(known[benchmark].get(id, label) != label for id, label in own.items()):
        benchmark = benchmark._replace(variant=benchmark.variant + 1)
    known[benchmark] |= own
    return benchmark


def _name(row: Entrant, rows: list[Entrant]) -> str:
    """The model, its strategy if the table has several, and whatever else tells the row apart."""
    model, strategy = row.settings["model"], row.settings["strategy"]
    is_mixed = len({other.settings["strategy"] for other in rows} - {None}) > 1
    alike = [
        _flat(other.settings)
        for other in rows
        if (other.settings["model"], other.settings["strategy"]) == (model, strategy)
    ]
    differing = [
        f"{key}={value}"
        for key, value in _flat(row.settings).items()
        if any(other.get(key) != value for other in alike)
    ]
    return ", ".join([model, *([strategy] if is_mixed and strategy else []), *differing])


def _flat(settings: Mapping[str, Any]) -> dict[str, str]:
    """Each setting and option as short text. The oracle has a mark instead."""
    flat = {}
    for key, value in settings.items():
        for name, item in value.items() if isinstance(value, dict) else [(key, value)]:
            if item is not None and name != "oracle":
                flat[name] = (item if isinstance(item, str) else json.dumps(item))[
                    :_LONGEST_SETTING
                ]
    return flat
