"""What answers cost and how they came about, for result rows and for the summary."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, pstdev
from typing import Any

from text2opt.commands.asking.asker import Attempt
from text2opt.grading.results import Verdict
from text2opt.grading.stored_results import StoredResult
from text2opt.models.base import BILLED, OVER_CONTEXT, Reply
from text2opt.models.prices import Tariff, total_cost
from text2opt.runs.rounds import shares_by_round

_COSTS = ("calls", "input_tokens", "output_tokens")

Usages = Sequence[tuple[str, Mapping[str, Any]]]


def reply_usage(reply: Reply) -> dict[str, Any]:
    """A reply's tokens, and whichever further costs its server reported."""
    reported = {name: cost for name in BILLED if (cost := getattr(reply, name))}
    return {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens, **reported}


def total_usage(usages: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """The sum of each cost that any of `usages` has."""
    total: Counter[str] = Counter()
    for usage in usages:
        total.update({name: usage[name] for name in ("calls", *BILLED) if name in usage})
    return dict(total)


def usage_by_model(replies: Iterable[tuple[str, Reply]]) -> dict[str, dict[str, Any]]:
    """The calls and costs of `replies`, each of which comes with its model's name."""
    return _by_model((model, {"calls": 1, **reply_usage(reply)}) for model, reply in replies)


def _by_model(usages: Iterable[tuple[str, Mapping[str, Any]]]) -> dict[str, dict[str, Any]]:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for model, usage in usages:
        totals[model].update(usage)
    return {model: dict(costs) for model, costs in totals.items()}


def reply_marks(reply: Reply) -> dict[str, bool]:
    """The columns of a result row that say why its reply had no text."""
    only_reasoning = bool(reply.reasoning) and not reply.truncated
    return {"refused": bool(reply.refusal), "only_reasoning": only_reasoning}


def mark_figures(rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The summary's `refused`, and its `notices` of wrong answers that a server may have caused."""
    notices = []
    if count := sum(row.get("only_reasoning", False) for row in rows):
        notices.append(
            f"{count:,} of {len(rows):,} answers had text only in the server's reasoning field, "
            "and count as wrong. The run folder keeps that text under `reasoning`. If it holds "
            "the answers, correct the server's reasoning parser and use a new output folder."
        )
    if count := sum(OVER_CONTEXT in (row.get("limit") or "") for row in rows):
        notices.append(
            f"{count:,} of {len(rows):,} answers stopped at a prompt that exceeded the context. If "
            "the model can take more than it was started with, raise that (llama.cpp: --ctx-size; "
            "vLLM: max_model_len) and use a new output folder."
        )
    return {"refused": sum(row.get("refused", False) for row in rows), "notices": notices}


def attempt_fields(attempt: Attempt) -> dict[str, Any]:
    """The columns of a result row that only `eval` has."""
    answer, replies = attempt.answer, [reply for _, reply in attempt.session.replies]
    return {
        "truncated": bool(answer and isinstance(answer.reply, Reply) and answer.reply.truncated),
        **reply_marks(attempt.final_reply),
        "limit": attempt.limit,
        "fallback": next((reply.fallback for reply in replies if reply.fallback), None),
        "reused": any(reply.reused for reply in replies),
        "ignored_settings": sorted({name for reply in replies for name in reply.ignored}),
        "usage": usage_by_model(attempt.session.replies),
        **attempt.session.details,
        **(answer.details if answer else {}),
    }


def run_figures(
    results: Sequence[StoredResult], discarded: Usages, tariffs: Mapping[str, Tariff]
) -> dict[str, Any]:
    """The figures of a summary that only `eval` has."""
    figures = {
        **mark_figures(results),
        "truncated": sum(row["truncated"] for row in results),
        "limited": sum(row["limit"] is not None for row in results),
        "reused": sum(row["reused"] for row in results),
        "fallback": dict(Counter(row["fallback"] for row in results if row["fallback"])),
        "ignored_settings": sorted({name for row in results for name in row["ignored_settings"]}),
        "usage": _usage(results, discarded, tariffs),
    }
    if curve := list(map(fmean, shares_by_round(results))):
        categories = defaultdict(list)
        for result in results:
            categories[result.category].append(result)
        curves = {name: shares_by_round(each, len(curve)) for name, each in categories.items()}
        figures["solved_by_round"] = curve
        figures["solved_by_round_by_category"] = {
            name: list(map(fmean, own)) for name, own in curves.items() if own[0]
        }
    return figures


def _usage(
    results: Sequence[StoredResult], discarded: Usages, tariffs: Mapping[str, Tariff]
) -> dict[str, Any]:
    billed = [*(usage for result in results for usage in result.usage.items()), *discarded]
    by_model = _by_model(billed)
    tokens = [result.tokens for result in results if result.verdict is not Verdict.UNGRADED]
    totals = total_usage(by_model.values())
    for model, usage in by_model.items():
        usages = [own for name, own in billed if name == model]
        usage["cost"] = _cost(usages, tariffs.get(model, Tariff()))
    return {
        **dict.fromkeys(_COSTS, 0),
        **totals,
        **({"discarded": len(discarded)} if discarded else {}),
        "cost": total_cost(*(usage["cost"] for usage in by_model.values())),
        "tokens_mean": fmean(tokens) if tokens else None,
        "tokens_stdev": pstdev(tokens) if tokens else None,
        "by_model": by_model,
    }


def _cost(usages: Sequence[Mapping[str, Any]], tariff: Tariff) -> float | None:
    """Unknown if any answer's is, or if the server counted nothing. A refusal may count nothing."""
    counted = [u for u in usages if u["input_tokens"] or u["output_tokens"] or u.get("cost")]
    return total_cost(*map(tariff.cost, counted)) if counted else None
