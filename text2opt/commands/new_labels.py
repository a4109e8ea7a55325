"""Judges stored results again where a label is now read otherwise, as after a new erratum."""

from collections.abc import Iterable, Iterator
from typing import Any

from text2opt.benchmarks.loading import may_be_adjusted
from text2opt.grading.rescoring import relabelled, rescore
from text2opt.grading.results import Verdict
from text2opt.grading.stored_results import StoredResult
from text2opt.problem import Reference, Row


def with_new_labels(
    results: Iterable[StoredResult], problems: Iterable[Row]
) -> Iterator[StoredResult]:
    """Judge again those results whose labels have since been read otherwise, and yield them."""
    references = adjusted_references(problems)
    for old in results:
        new = relabelled(old, references[old.id]) if old.id in references else None
        if new and (new.expected, new.decimals) != (old.expected, old.decimals):
            rounds = {"correct_by_round": old.correct_by_round} if old.correct_by_round else {}
            yield revised(rescore(new, old.protocol).row | rounds)


def revised(row: dict[str, Any]) -> StoredResult:
    """A result whose verdict has changed, with its last round made to agree."""
    if rounds := row.get("correct_by_round"):
        row = row | {"correct_by_round": [*rounds[:-1], row["verdict"] == Verdict.CORRECT]}
    return StoredResult.from_row(row)


def adjusted_references(problems: Iterable[Row]) -> dict[str, Reference]:
    """The references of those `problems` whose label is rounded, corrected or flagged, by id."""
    cells = {problem["id"]: problem["reference"] for problem in problems}
    return {id: Reference.from_json(cell) for id, cell in cells.items() if may_be_adjusted(cell)}
