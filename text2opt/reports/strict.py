"""Scores for setting models side by side, in which a reply gains nothing by being ungradable."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from text2opt.grading.results import Verdict
from text2opt.grading.scores import Scores
from text2opt.problem import Reference, Row


def is_our_fault(result: Mapping[str, Any]) -> bool:
    return result["verdict"] == Verdict.UNGRADED and not result.get("avoidable")


def has_label(problem: Row) -> bool:
    return Reference.from_json(problem["reference"]).label.usable


def strict_figures(
    results: Iterable[Mapping[str, Any]], labelled: Container[str]
) -> dict[str, Any]:
    """For results of which none `is_our_fault`. Those that are `ungraded` count as wrong."""
    return Scores(
        {**row, "verdict": Verdict.NO_SOLVE} if row["verdict"] == Verdict.UNGRADED else row
        for row in results
        if row["id"] in labelled
    ).figures()
