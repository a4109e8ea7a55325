"""What answers cost and how they came about, for result rows and for the summary."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, pstdev
from typing import Any

from text2opt.grading.results import Verdict
from text2opt.grading.tallies import LEFT_OUT
from text2opt.models.base import Reply
from text2opt.runs.asking.asker import Attempt

_COSTS = ("calls", "input_tokens", "output_tokens")


def usage_by_model(replies: Iterable[tuple[str, Reply]]) -> dict[str, dict[str, int]]:
    usage: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for model, reply in replies:
        usage[model].update(
            calls=1, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens
        )
    return {model: dict(costs) for model, costs in usage.items()}


def attempt_fields(attempt: Attempt) -> dict[str, Any]:
    """The columns of a result row that only `eval` has."""
    answer, replies = attempt.answer, [reply for _, reply in attempt.session.replies]
    return {
        "truncated": bool(answer and isinstance(answer.reply, Reply) and answer.reply.truncated),
        "limit": attempt.limit,
        "fallback": next((reply.fallback for reply in replies if reply.fallback), None),
        "reused": any(reply.reused for reply in replies),
        "ignored_settings": sorted({name for reply in replies for name in reply.ignored}),
        "usage": usage_by_model(attempt.session.replies),
        **attempt.session.details,
        **(answer.details if answer else {}),
    }


def run_figures(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    figures = {
        "truncated": sum(row["truncated"] for row in rows),
        "limited": sum(row["limit"] is not None for row in rows),
        "reused": sum(row["reused"] for row in rows),
        "fallback": dict(Counter(row["fallback"] for row in rows if row["fallback"])),
        "ignored_settings": sorted({name for row in rows for name in row["ignored_settings"]}),
        "usage": _usage(rows),
    }
    judged = [row for row in rows if row["verdict"] not in LEFT_OUT]
    if rounds := max((len(row.get("correct_by_round", ())) for row in judged), default=0):
        categories = defaultdict(list)
        for row in judged:
            categories[row["category"]].append(row)
        figures["solved_by_round"] = _curve(judged, rounds)
        figures["solved_by_round_by_category"] = {
            category: _curve(members, rounds) for category, members in categories.items()
        }
    return figures


def _usage(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    by_model: defaultdict[str, Counter[str]] = defaultdict(Counter)
    tokens = []
    for row in rows:
        for model, costs in row["usage"].items():
            by_model[model].update(costs)
        if row["verdict"] != Verdict.UNGRADED:
            tokens.append(
                sum(c["input_tokens"] + c["output_tokens"] for c in row["usage"].values())
            )
    return {
        **{cost: sum(costs[cost] for costs in by_model.values()) for cost in _COSTS},
        "tokens_mean": fmean(tokens) if tokens else None,
        "tokens_stdev": pstdev(tokens) if tokens else None,
        "by_model": {model: dict(costs) for model, costs in by_model.items()},
    }


def _curve(rows: list[Mapping[str, Any]], rounds: int) -> list[float]:
    """Accuracy after each round. An answer that is final stays as it is in later rounds."""
    problems = defaultdict(list)
    for row in rows:
        marks = row.get("correct_by_round", [False])
        problems[row["id"]].append(marks + marks[-1:] * (rounds - len(marks)))
    return [
        fmean(fmean(marks[round] for marks in samples) for samples in problems.values())
        for round in range(rounds)
    ]
