"""Selects the benchmark problems whose labels are in doubt."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from text2opt.benchmarks.errata import TABLE, problem_key, text_key
from text2opt.benchmarks.loading import load_rows
from text2opt.files.records import read_records
from text2opt.grading.protocols import PROTOCOLS
from text2opt.labels import Label
from text2opt.problem import Reference, Row

EDITIONS = {
    "nl4opt": ("nl4opt", "nl4opt@llm4or"),
    "mamo-easy": ("mamo-easy", "mamo-easy@sirl", "mamo-easy@llm4or"),
    "mamo-complex": (
        *("mamo-complex", "mamo-complex@sirl"),
        *("mamo-complex@optimind", "mamo-complex@llm4or"),
    ),
    "industryor": ("industryor", "industryor@optimind", "industryor@llm4or"),
}
ORLM_RESULTS = {"nl4opt": "NL4OPT", "mamo-complex": "MAMO.ComplexLP", "industryor": "IndustryOR"}
"""ORLM's published results hold the first editions, which its recorded replies answer."""
ANSWERED = {
    "gurobipy.jsonl": {"mamo-complex": "mamo-complex@sirl", "industryor": "industryor"},
    "coptpy.jsonl": {benchmark: f"{benchmark}@orlm" for benchmark in ORLM_RESULTS},
}
"""The edition that each file of recorded replies answers. An id ends in the row's position."""
FEWEST_MODELS = 3


def load_editions(orlm: Path) -> dict[str, list[Row]]:
    """Return each edition's rows as published. `orlm` is a clone of Cardinal-Operations/ORLM."""
    sources = {name: name for names in EDITIONS.values() for name in names} | {
        f"{benchmark}@orlm": f"{orlm}/results/{folder}.q2mc_en.ORLM-LLaMA-3-8B/executed.jsonl"
        for benchmark, folder in ORLM_RESULTS.items()
    }
    return {name: load_rows(source, errata=False) for name, source in sources.items()}


def recorded(
    replies: Path, editions: Mapping[str, list[Row]]
) -> Iterator[tuple[str, str, Row, Label]]:
    """Yield the model, the benchmark, the problem and the outcome of each reply in `replies`."""
    for file, answered in ANSWERED.items():
        for _, reply in read_records(replies / file, ("id", "model")):
            benchmark, _, position = reply["id"].rpartition("-")
            status = reply["expected_status"]
            outcome = Label(no_optimum=status not in ("optimal", "none"))
            if status == "optimal":
                outcome = Label((reply["expected_objective"],))
            row = editions[answered[benchmark]][int(position) - 1]
            yield reply["model"], benchmark, row, outcome


def accepts(label: Label, outcome: Label) -> bool:
    """Whether the default protocol takes `outcome`, one objective or no optimum, for `label`."""
    if not outcome.values:
        return outcome.no_optimum and label.no_optimum
    found = outcome.values[0]
    matches = (PROTOCOLS["default"].matches(found, value) for value in label.values)
    return any(matches) or label.is_rounding_of(found)


def select(editions: Mapping[str, list[Row]], replies: Path) -> dict[str, Row]:
    """Return a row for each text whose editions differ, or whose label several models dispute."""
    rows: dict[str, Row] = {}
    labels: dict[str, list[Label]] = defaultdict(list)
    outcomes: dict[str, dict[str, Label]] = defaultdict(dict)
    for edition in editions.values():
        for row in edition:
            rows.setdefault(key := text_key(row), row)
            labels[key].append(Reference.from_json(row["reference"]).label)
    for model, _, row, outcome in recorded(replies, editions):
        outcomes[text_key(row)][model] = outcome
    return {
        key: row
        for key, row in rows.items()
        if _differ(labels[key]) or _is_disputed(labels[key], list(outcomes[key].values()))
    }


def _differ(labels: list[Label]) -> bool:
    first = labels[0]
    return any(
        (label.no_optimum, len(label.values)) != (first.no_optimum, len(first.values))
        or not all(map(math.isclose, sorted(label.values), sorted(first.values)))
        for label in labels
    )


def _is_disputed(labels: list[Label], outcomes: list[Label]) -> bool:
    return any(
        sum(accepts(outcome, other) for other in outcomes) >= FEWEST_MODELS
        and not all(accepts(label, outcome) for label in labels)
        for outcome in outcomes
    )


def with_errata(datasets: Iterable[str]) -> dict[str, Row]:
    """Return the problems of `datasets` that the errata name."""
    keys = {erratum["key"] for erratum in json.loads(TABLE.read_text(encoding="utf-8"))}
    rows = (row for dataset in datasets for row in load_rows(dataset, errata=False))
    return {problem_key(row): row for row in rows if problem_key(row) in keys}
