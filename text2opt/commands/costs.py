"""What the runs of an `eval` have cost so far, and what the rest is likely to cost."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from text2opt.benchmarks.sampling import across_families
from text2opt.commands.asking.calls import read_discarded
from text2opt.commands.asking.loop import run_blocking, together
from text2opt.commands.asking.settings import is_local, label_of
from text2opt.commands.asking.usage import reply_usage
from text2opt.commands.planning import Plan
from text2opt.errors import InputError
from text2opt.grading.execution import Execution
from text2opt.grading.results import Verdict
from text2opt.models.base import Model, Reply, Request
from text2opt.models.calls import CallLog, RecordedModel
from text2opt.models.endings import count_pieces
from text2opt.models.prices import Tariff, total_cost
from text2opt.models.replay import CALLS
from text2opt.models.spending import CostLimit
from text2opt.problem import Row, Task, ToolCall
from text2opt.runs.folder import RESULTS
from text2opt.runs.journal import read_journal
from text2opt.runs.reading import read_results
from text2opt.strategies.session import MAIN_ROLE, Budget, Session

REPLY_TOKENS = 1500
"""About the mean length of recorded replies, reasoning aside."""
_TOKENS_PER_PIECE = 1.25
_REHEARSED, _MOST_CALLS = 30, 1000
_WORKS = Execution(None, status="optimal", objective=1.0, solves=1, has_objective=True)
_FAILS = Execution(Verdict.RUNTIME_ERROR, "NameError", traceback="NameError")


def cost_limit(plans: Sequence[Plan], most: float) -> CostLimit:
    """A limit on the cost of these runs, in which the calls that they have stored count."""
    limit = CostLimit(most)
    for plan in plans:
        tariffs = plan.asking.tariffs
        for model in () if plan.asking.is_replay else (plan.asking.model, *plan.asking.helpers):
            if not (is_local(model) or tariffs[label := label_of(model)].is_known):
                raise InputError(
                    f"`max_cost=` needs the price of {label}, which is unknown; give dollars "
                    f'per million input and output tokens, as in `price={{"{label}": "1.25,10"}}`.'
                )
        for label, reply in chain(_paid_replies(plan), read_discarded(plan.path)):
            limit.spent += tariffs.get(label, Tariff()).cost(reply) or 0.0
    return limit


def _paid_replies(plan: Plan) -> Iterator[tuple[str, dict[str, Any]]]:
    if (plan.path / CALLS).exists() and not plan.asking.is_replay:
        for _, call in read_journal(plan.path / CALLS):
            if (reply := call.get("reply")) and not reply.get("reused"):
                yield reply.get("fallback") or call["model"], reply


@dataclass(frozen=True)
class Estimate:
    """What the missing answers of one run are likely to take, if each program works at once.

    Attributes:
        model: With `dataset`, `strategy` and `seed`, the run.
        answers: How many answers are missing.
        calls: The calls that they take, with `input_tokens` and `output_tokens` in all.
        cost: In US dollars, or None if a price is unknown.
        calls_if_failing: The calls, and `cost_if_failing` the cost, if no program works.
        reply_tokens: The length that each reply of the model is taken to have.
        measured: Whether that is the mean of its stored replies, and not an assumption.
    """

    model: str
    dataset: str
    strategy: str
    seed: int
    answers: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    calls_if_failing: int
    cost_if_failing: float | None
    reply_tokens: int
    measured: bool


def estimate(plans: Sequence[Plan]) -> list[Estimate]:
    """Rehearse each run's strategy on some of its problems, with no model and no sandbox."""
    lengths = defaultdict(list)
    for plan in plans:
        for label, reply in _paid_replies(plan):
            lengths[label].append(reply["output_tokens"])
    means = {label: sum(each) // len(each) for label, each in lengths.items() if any(each)}
    return [_estimate(plan, means) for plan in plans]


def _estimate(plan: Plan, means: Mapping[str, int]) -> Estimate:
    stored = read_results(plan.path, finished=False) if (plan.path / RESULTS).exists() else {}
    graded = {key for key, result in stored.items() if result.verdict is not Verdict.UNGRADED}
    missing = Counter(key[0] for key in plan.order if key not in graded)
    rows = across_families([row for row in plan.rows if row["id"] in missing], _REHEARSED)
    scale = missing.total() / max(len(rows), 1)
    likely, failing = (run_blocking(_rehearse(plan, rows, means, fails=f)) for f in (False, True))

    def cost(replies: list[tuple[str, Reply]]) -> float | None:
        costs = [plan.asking.tariffs[label].cost(reply_usage(reply)) for label, reply in replies]
        return None if (total := total_cost(*costs)) is None else scale * total

    return Estimate(
        **{key: plan.identity[key] for key in ("model", "dataset", "strategy", "seed")},
        answers=missing.total(),
        calls=round(scale * len(likely)),
        input_tokens=round(scale * sum(reply.input_tokens for _, reply in likely)),
        output_tokens=round(scale * sum(reply.output_tokens for _, reply in likely)),
        cost=cost(likely),
        calls_if_failing=round(scale * len(failing)),
        cost_if_failing=cost(failing),
        reply_tokens=_reply_tokens(plan, means.get(plan.identity["model"])),
        measured=plan.identity["model"] in means,
    )


def _reply_tokens(plan: Plan, measured: int | None) -> int:
    tokens = measured or REPLY_TOKENS
    return min(tokens, plan.asking.max_tokens or tokens)


class _StandIn(Model):
    """Replies with a program that has so many tokens, since later prompts may quote it.

    Offered tools, it calls each in turn, or if it `fails`, only ever the first.
    """

    def __init__(self, tokens: int, *, fails: bool) -> None:
        super().__init__("stand-in")
        self._tokens, self._fails = tokens, fails

    async def generate(self, request: Request) -> Reply:
        filler = " word" * int(min(self._tokens, REPLY_TOKENS) / _TOKENS_PER_PIECE)
        text = f"```python\nimport gurobipy\n\nseed = {request.seed}  #{filler}\n```"
        reply = Reply(text, round(_TOKENS_PER_PIECE * count_pieces(request)), self._tokens)
        if not request.tools:
            return reply
        turn = 0 if self._fails else sum(each["role"] == "tool" for each in request.messages)
        tool = request.tools[turn % len(request.tools)]["function"]
        arguments = json.dumps(dict.fromkeys(tool["parameters"].get("required", ()), text))
        call = ToolCall(id=f"call_{turn}", name=tool["name"], arguments=arguments)
        return replace(reply, tool_calls=(call,))


async def _rehearse(
    plan: Plan, rows: list[Row], means: Mapping[str, int], *, fails: bool
) -> list[tuple[str, Reply]]:
    """The replies to one answer for each of `rows`, if every program works, or if each `fails`."""
    asking, log, models = plan.asking, CallLog(lambda call: None), {}
    for role, choice in {**asking.roles, MAIN_ROLE: asking.model}.items():
        stand_in = _StandIn(_reply_tokens(plan, means.get(label := label_of(choice))), fails=fails)
        models[role] = RecordedModel(label, stand_in, log)
    solve = asking.method.start([], asking.concurrency)

    async def execute(_: object) -> Execution:
        return _FAILS if fails else _WORKS

    async def answer(task: Task) -> list[tuple[str, Reply]]:
        session = Session(
            task=task,
            sample=0,
            samples=asking.draws,
            prompts=asking.templates,
            models=models,
            defaults=asking.sampling,
            execute=execute,
            pin=lambda _, value: value,
            budget=Budget(asking.call_budget or _MOST_CALLS, asking.token_budget),
            frame=partial(plan.framing.apply, task),
        )
        try:
            await solve(task, session)
        except InputError:
            raise
        except Exception:  # a budget, or a strategy that cannot read the stand-in's reply
            pass
        return session.replies

    answers = await together(answer(Task.from_row(row)) for row in rows)
    return [reply for replies in answers for reply in replies]
