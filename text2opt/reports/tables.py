"""A report's figures as plain tables."""

from collections.abc import Iterator, Mapping, Sequence

from text2opt.grading.results import Verdict
from text2opt.reports.comparison import Comparison
from text2opt.reports.formats import Cell, Share, Table
from text2opt.reports.problems import SIZES
from text2opt.reports.stats import Estimate
from text2opt.reports.study import UNKNOWN, Aspect, Study

ASPECTS: dict[Aspect, str] = {
    "family": "Family",
    "difficulty": "Difficulty",
    "size": "Numbers given",
    "type": "Problem type",
}

_ESTIMATE = ("Problems", "Accuracy", "95% low", "95% high")

Breakdown = dict[str, list[Estimate | None]]
"""By group, an estimate for each run."""


def breakdown(studies: Sequence[Study], aspect: Aspect) -> Breakdown:
    """Each run's score in each group of problems. It is empty if no problem's group is known."""
    found = [study.score_by(aspect) for study in studies]
    names = {name for groups in found for name in groups}
    known = (
        [size for size in SIZES if size in names] if aspect == "size" else sorted(names - {UNKNOWN})
    )
    ordered = known + [UNKNOWN] * (bool(known) and UNKNOWN in names)
    return {name: [groups.get(name) for groups in found] for name in ordered}


def measure(studies: Sequence[Study]) -> str:
    """What to call the ranked figure. The score is the accuracy, except with `scale` problems."""
    return "Score" if any(study.by_size for study in studies) else "Accuracy"


def verdicts_seen(studies: Sequence[Study]) -> list[str]:
    """The verdicts that occur in any of the runs, with `correct` first."""
    seen = {verdict for study in studies for verdict in study.run.figures["verdicts"]}
    return [verdict for verdict in reversed(Verdict) if verdict in seen]


def summary_tables(studies: Sequence[Study], comparisons: Sequence[Comparison]) -> list[Table]:
    """Every table of figures that has rows."""
    return [t for t in (*_run_tables(studies), *_comparison_tables(comparisons)) if t.rows]


def replies_table(studies: Sequence[Study]) -> Table:
    """A table with a row for each reply of each run."""
    header: tuple[str, ...] = (
        "Run",
        "Problem",
        "Sample",
        "Family",
        "Verdict",
        "Reason",
        "Diagnosis",
        "Differences",
    )
    header += ("Score", "Expected", "Objective", "Gap", "Broken rules")
    rows: list[Sequence[Cell]] = []
    for study in studies:
        label = study.label
        for result in study.run.results:
            id, sample = key = result.key
            found = study.diagnoses.found.get(key)
            notes = found and "; ".join(f"{n.kind}: {n.text}" for n in found.notes if n.text)
            outcome = (result.verdict.value, result.reason, found.cause if found else None)
            expected = result.expected
            figures = (result.score, str(expected) if isinstance(expected, list) else expected)
            plan = (result.objective, result.gap, "; ".join(result.broken_rules) or None)
            family = study.problems[id].family
            rows.append((label, id, sample, family, *outcome, notes or None, *figures, *plan))
    return Table("replies", "Replies", header, rows)


def with_editions(table: Table, editions: Mapping[str, str]) -> Table:
    """The table with a last column for the benchmarks of each row's run, given by its label."""
    if "Run" in table.header:
        cells = [editions[str(row[table.header.index("Run")])] for row in table.rows]
    else:
        cells = ["; ".join(dict.fromkeys(editions.values()))] * len(table.rows)
    rows: list[Sequence[Cell]] = [(*row, cell) for row, cell in zip(table.rows, cells, strict=True)]
    return table._replace(header=(*table.header, "Benchmark"), rows=rows)


def _cells(estimate: Estimate | None) -> tuple[Cell, ...]:
    if estimate is None:
        return 0, None, None, None
    return estimate.problems, *map(Share, (estimate.value, estimate.low, estimate.high))


def _run_tables(studies: Sequence[Study]) -> Iterator[Table]:
    ranked_by = measure(studies)
    columns = ("Problems", ranked_by, *_ESTIMATE[2:])
    if ranked_by == "Score":
        scores = [(s.label, *_cells(s.score), "; ".join(map(str, s.machines))) for s in studies]
        yield Table("score", "Score", ("Run", *columns, "Machine"), list(scores))
    yield Table(
        "accuracy",
        "Accuracy",
        ("Run", *_ESTIMATE, "Tokens per answer"),
        [(s.label, *_cells(s.accuracy), s.mean_tokens and round(s.mean_tokens)) for s in studies],
    )
    for aspect, heading in ASPECTS.items():
        yield Table(
            f"by-{aspect}",
            f"{ranked_by} by {heading.lower()}",
            (heading, "Run", *columns),
            [
                (name, study.label, *_cells(estimate))
                for name, estimates in breakdown(studies, aspect).items()
                for study, estimate in zip(studies, estimates, strict=True)
                if estimate
            ],
        )
    yield Table(
        "verdicts",
        "Verdicts",
        ("Verdict", *(study.label for study in studies)),
        [
            (verdict, *(study.run.figures["verdicts"].get(verdict, 0) for study in studies))
            for verdict in verdicts_seen(studies)
        ],
    )
    for name, title, axis, curves in (
        ("pass-at-k", "pass@k", "k", [s.pass_at_k for s in studies]),
        ("repair", "Accuracy after each round", "Round", [s.repair for s in studies]),
        (
            *("tokens", "Accuracy against tokens", "Median tokens"),
            [study.accuracy_against(study.tokens) for study in studies],
        ),
    ):
        points = [(s, *point) for s, curve in zip(studies, curves, strict=True) for point in curve]
        rows = [(study.label, round(x), *_cells(estimate)) for study, x, estimate in points]
        yield Table(name, title, ("Run", axis, *_ESTIMATE), list(rows))
    yield Table(
        "diagnoses",
        "Diagnoses",
        ("Run", "Outcome", "Diagnosis", "Replies"),
        [
            (study.label, outcome, *counted)
            for study in studies
            for outcome, counts in study.causes.items()
            for counted in counts.most_common()
        ],
    )
    yield Table(
        "faults",
        "Modelling and binding errors",
        ("Run", "Family", "Cause", "What differs", "In", "Replies"),
        [
            (s.label, *fault, count)
            for s in studies
            for fault, count in s.common_errors.most_common()
        ],
    )
    yield Table(
        "rules",
        "Broken rules",
        ("Run", "Family", "Rule", "Replies"),
        [(s.label, *rule, count) for s in studies for rule, count in s.broken_rules.most_common()],
    )
    yield Table(
        "gaps",
        "Gap against size",
        ("Run", "Size", "Replies", "Score", "Feasible", "Median gap"),
        [
            (s.label, at.size, at.replies, Share(at.score), Share(at.feasible), at.median_gap)
            for s in studies
            for at in s.by_size
        ],
    )


def _comparison_tables(comparisons: Sequence[Comparison]) -> Iterator[Table]:
    yield Table(
        "comparison",
        "Paired comparison",
        ("Baseline", "Run", "Problems", "Difference", *_ESTIMATE[2:], "Better", "Worse", "p"),
        [
            (
                *(pair.baseline.label, pair.other.label, *_cells(pair.difference)),
                *(len(pair.better), len(pair.worse), pair.p_value),
            )
            for pair in comparisons
        ],
    )
    yield Table(
        "changes",
        "Problems that changed",
        ("Baseline", "Run", "Problem", "Before", "After"),
        [
            (pair.baseline.label, pair.other.label, id, Share(before), Share(after))
            for pair in comparisons
            for id, before, after in pair.changes
        ],
    )
