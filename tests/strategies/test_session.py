"""What a strategy of a user's own can count on."""

from typing import ClassVar

import pytest

import text2opt
from tests.programs import fenced, worth
from tests.strategies.scripted import CRASHES, RIGHT, WRONG, Scripted
from text2opt.models.base import OutageError


class Judged(text2opt.Strategy):
    roles: ClassVar = ("judge",)

    async def solve(self, task, session):
        drafts = await session.gather(*(session.ask(task.prompt) for _ in range(3)))
        await session.gather(*map(session.run, drafts))
        session.best = text2opt.Answer(drafts[0])
        choice = int((await session.ask("Which?", role="judge", step="pick")).text)
        session.note(choice=choice)
        return text2opt.Answer(drafts[choice], {"choice": choice, "verdict": "forged"})


def test_roles_traces_and_programs_that_run_once(evaluate, tmp_path, read_jsonl):
    roles = {"judge": Scripted("2", name="judge")}
    summary = evaluate(Scripted(WRONG, WRONG, RIGHT), strategy=Judged(), roles=roles)
    assert (summary["rows"][0]["verdict"], summary["rows"][0]["choice"]) == ("correct", 2)
    calls = {model: used["calls"] for model, used in summary["usage"]["by_model"].items()}
    assert calls == {"Scripted/script": 3, "Scripted/judge": 1}
    assert summary["usage"]["tokens_mean"] == 4 * 120
    assert len(read_jsonl(tmp_path / "run/executions.jsonl")) == 2
    trace = read_jsonl(tmp_path / "run/responses.jsonl")[0]["trace"]
    recorded = {call["key"] for call in read_jsonl(tmp_path / "run/calls.jsonl")}
    assert {event["call"] for event in trace if "call" in event} == recorded
    assert trace[-1] == {"note": {"choice": 2}}

    replayed = evaluate(f"replay/{tmp_path / 'run'}", "again", strategy=Judged())
    assert replayed["rows"][0]["choice"] == 2


def test_calls_can_be_replayed_though_a_kill_cut_the_last(evaluate, tmp_path):
    evaluate(Scripted(RIGHT))
    calls = tmp_path / "run/calls.jsonl"
    whole = calls.read_text()
    calls.write_text(whole + whole[:40])
    assert evaluate(f"replay/{calls.parent}", "again")["accuracy"] == 1
    for damaged in (f"{whole[:40]}\n{whole}", "no calls at all"):
        calls.write_text(damaged)
        with pytest.raises(text2opt.InputError, match="line 1: not valid JSON"):
            evaluate(f"replay/{calls.parent}", "damaged")


@pytest.mark.parametrize("budget", [{"call_budget": 3}, {"token_budget": 200}])
def test_a_spent_budget_ends_with_the_best_answer_so_far(evaluate, budget):
    model = Scripted(RIGHT)
    (row,) = evaluate(model, strategy=Judged(), **budget)["rows"]
    assert (row["verdict"], len(model.requests)) == ("correct", 3)
    assert "budget" in row["limit"]


def test_parallel_calls_that_were_answered_are_not_asked_again(evaluate):
    assert not evaluate(Scripted(RIGHT, OutageError("Down."), WRONG), strategy=Judged())["complete"]
    model = Scripted(CRASHES, "0")
    assert evaluate(model, strategy=Judged())["accuracy"] == 1
    assert len(model.requests) == 2


def test_a_program_that_fails_differently_each_time_costs_no_call_twice(evaluate):
    erratic = fenced(worth(1) + "import os\nraise ValueError(os.urandom(8).hex())")
    evaluate(Scripted(erratic, CRASHES, OutageError("Down.")), strategy="repair")
    model = Scripted(RIGHT)
    assert evaluate(model, strategy="repair")["solved_by_round"] == [0, 0, 1]
    assert len(model.requests) == 1
