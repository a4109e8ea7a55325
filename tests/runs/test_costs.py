"""Prices, the cost limit and the dry run. Replies hold no program, so nothing is run."""

import asyncio
import random
from pathlib import Path

import pytest
from click.testing import CliRunner
from genai_prices import Usage, calc_price

import text2opt
from tests.models.fixtures import no_keys
from tests.models.server import STALL, ChatServer, completion, message
from tests.runs.test_grid import LOAD, NO_CODE, evaluate, folder
from tests.strategies.scripted import Scripted, write_questions
from text2opt import InputError, Reply, Request
from text2opt.cli.app import app
from text2opt.commands.asking.usage import reply_usage
from text2opt.models import pacing
from text2opt.models.anthropic import _reply
from text2opt.models.prices import Price, Tariff, dollars
from text2opt.models.spending import CostLimit, Meter

__all__ = ["folder", "no_keys"]


def test_a_hosted_model_is_priced_from_the_list(monkeypatch):
    reply = Reply(NO_CODE, 1000, 500, cached_tokens=800, reasoning_tokens=400)
    monkeypatch.setattr(LOAD, lambda *_: Scripted(reply))
    run = evaluate("openai/gpt-5", "run", dataset="x.jsonl")
    rates = calc_price(Usage(), "gpt-5", provider_id="openai").model_price
    each = 200 * rates.input_mtok + 800 * rates.cache_read_mtok + 500 * rates.output_mtok
    assert run.cost == text2opt.load_run("run").cost == pytest.approx(2 * float(each) / 1e6)
    assert (run["usage"]["cached_tokens"], run["usage"]["reasoning_tokens"]) == (1600, 800)


def test_the_list_is_searched_by_the_server(monkeypatch):
    assert Tariff.find("openai/deepseek-chat", "https://api.deepseek.com", None).is_known
    assert not Tariff.find("openai/deepseek-chat", None, None).is_known
    assert not Tariff.find("openai/gpt-5", "https://gateway.example", None).is_known
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:8000/v1")
    assert not Tariff.find("openai/gpt-5", None, None).is_known


def test_writing_to_anthropic_s_cache_costs_more_than_plain_input():
    usage = reply_usage(_reply("m", Request([]), message("", cache_creation_input_tokens=100)))
    assert usage["cache_write_tokens"] == 100
    tariff = Tariff.find("anthropic/claude-sonnet-4-5", None, None)
    assert tariff.cost(usage) > tariff.cost(usage | {"cache_write_tokens": 0})


def test_a_price_may_be_given_afterwards_and_comes_before_the_server_s():
    model, options = Scripted(Reply(NO_CODE, 100, 20, cached_tokens=40)), {"dataset": "x.jsonl"}
    assert evaluate(model, "run", **options).cost is None
    assert evaluate(model, "run", price=(1e4, 1e5, 0), **options).cost == pytest.approx(5.2)
    assert len(model.requests) == 2
    billed = Scripted(Reply(NO_CODE, 100, 20, cost=0.25))
    assert evaluate(billed, "billed", **options).cost == 0.5
    assert evaluate(billed, "billed", price=(0, 0), **options).cost == 0
    assert evaluate(Scripted(Reply(NO_CODE)), "mute", price=(1, 1), **options).cost is None


def test_amounts_as_people_read_them():
    shown = [dollars(*costs) for costs in ([0], [0.00421], [1234.5], [None], [1, None])]
    assert shown == ["$0.00", "$0.0042", "$1,234.50", "unknown", "$1.00 + unknown"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_cost": 1}, "needs the price of Scripted/a"),
        ({"price": (1, 2)}, "which model"),
        ({"price": {"openai/c": (1, 2)}}, "none of"),
        *(({"price": {"Scripted/a": bad}}, "takes dollars") for bad in ("1", "1,x", "1,-2", 3)),
        ({"max_cost": float("nan")}, "more than 0"),
    ],
)
def test_bad_money_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        evaluate([Scripted(name="a"), Scripted(name="b")], **options)


class Paid(Scripted):
    """A call costs $1 at `PRICES`, and takes a while, so that many could be under way."""

    async def generate(self, request):
        self.requests.append(request)
        await asyncio.sleep(random.Random(request.seed).random() / 200)
        return Reply(NO_CODE, 50, 100)


PRICES = {f"Paid/{name}": (0, 1e4) for name in "ab"}


def test_the_limit_holds_for_the_whole_grid_across_resumes():
    a, b, spare = Paid(name="a"), Paid(name="b"), Scripted(NO_CODE, name="spare")
    options = {"seed": [0, 1], "strategy": "repair", "options": {"rounds": 2}, "max_tokens": 100}
    options |= {"fallback_model": spare, "price": PRICES | {spare.label: (0, 0)}}
    for limit, calls in ((6.5, 7), (6.5, 7), (25, 25), (100, 40)):
        runs = evaluate([a, b], max_cost=limit, **options).values()
        assert len(a.requests) + len(b.requests) == calls
        assert all(run["complete"] for run in runs) == (calls == 40)
        assert sum(run.cost or 0 for run in runs) == pytest.approx(calls)
    assert not spare.requests


def test_models_take_turns_under_a_limit():
    limit, a, b = CostLimit(6), Paid(name="a"), Paid(name="b")
    meter, request = Meter(Tariff(Price(0, 1e4, 0)), limit), Request([], max_tokens=300)

    async def ask():
        calls = (meter.generate(model, request) for model in [a] * 10 + [b] * 10)
        await asyncio.gather(*calls, return_exceptions=True)

    asyncio.run(ask())
    assert (len(a.requests), len(b.requests)) == (4, 2)


def test_a_server_that_counts_no_tokens_does_not_escape_the_limit():
    model = Scripted(Reply(NO_CODE))
    evaluate(model, max_cost=2, price=(0, 1e4), max_tokens=100)
    assert len(model.requests) == 2


def test_a_dry_run_foretells_the_calls_and_leaves_no_trace(monkeypatch):
    monkeypatch.setattr(LOAD, lambda *_: pytest.fail("a model was loaded"))
    options = {"dataset": write_questions(Path("many.jsonl"), 50), "samples": 3, "price": (0, 10)}
    direct, repair = evaluate("hf/a", strategy=["direct", "repair"], dry_run=True, **options)
    assert (direct.calls, direct.calls_if_failing) == (150, 150)
    assert (repair.calls, repair.calls_if_failing) == (150, 750)
    assert direct.cost == pytest.approx(150 * direct.reply_tokens / 1e5)
    assert not Path("grid").exists()


def test_a_dry_run_counts_what_is_left_at_the_measured_length():
    model, price = Paid(name="a"), PRICES["Paid/a"]
    evaluate(model, price=price, max_cost=2)
    left = evaluate(model, price=price, dry_run=True)
    assert sum(each.cost for each in left) == pytest.approx(3)
    assert all(each.measured for each in left)


def test_the_command_shows_an_unknown_price_as_unknown():
    line = (
        "eval --model openai/mine --model hf/a --price hf/a=0,100 --dataset x.jsonl -o g --dry-run"
    )
    rows = CliRunner().invoke(app, line.split()).output.splitlines()
    assert [row.split("  ")[-1].strip() for row in rows[1:4]] == [
        "unknown",
        "$0.30",
        "$0.30 + unknown",
    ]


def test_attempts_with_no_usable_reply_are_paid_for(monkeypatch):
    monkeypatch.setattr(pacing, "BACKOFF", (0.001,))
    usage = {"prompt_tokens": 0, "completion_tokens": 100}
    with ChatServer(lambda seen: completion("Half a", "abort", usage)) as server:
        options = {"base_url": server.url, "dataset": "y.jsonl", "max_tokens": 100}
        options |= {"price": (0, 1e4), "max_cost": 1.5, "concurrency": 1}
        for _ in range(2):
            run = evaluate("openai/m", "run", **options)
            # Two calls fit under the limit, and each is tried twice.
            assert run.cost == len(server.seen) == run["usage"]["discarded"] == 4


def test_timeouts_do_not_escape_the_limit():
    with ChatServer(lambda seen: STALL) as server:
        options = {"base_url": server.url, "dataset": "y.jsonl", "request_timeout": 0.05}
        run = evaluate("openai/m", "run", price=(0, 1e4), max_cost=1, max_tokens=100, **options)
    assert (run["usage"]["discarded"], run["verdicts"]["ungraded"], run.cost) == (1, 3, None)
