"""Grids, limits, system messages and examples. Replies hold no program, unless a test needs one."""

import asyncio
import json
import shutil
import weakref
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

import text2opt
from tests.strategies.scripted import RIGHT, WRONG, Scripted, write_questions
from text2opt import InputError, Reply
from text2opt.benchmarks.loading import load_rows
from text2opt.benchmarks.sampling import across_families
from text2opt.benchmarks.sources import STANDARD
from text2opt.cli.app import app
from text2opt.commands import planning, scheduling
from text2opt.commands.asking.programs import AsyncGrader
from text2opt.strategies.repair import Repair

LOAD = "text2opt.commands.asking.model_roles.load_model"
NO_CODE = "I do not know."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(AsyncGrader, "prestart", lambda self: None)
    write_questions(Path("x.jsonl"), 2)
    write_questions(Path("y.jsonl"), 3)


def evaluate(model, output="grid", **options):
    options = {"dataset": ["x.jsonl", "y.jsonl"], "workers": 1, **options}
    return text2opt.run_eval(model, output, **options)


def command(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_each_combination_is_the_run_that_it_would_be_alone():
    good, bad = Scripted(RIGHT, name="good"), Scripted(WRONG, name="bad")
    runs = evaluate([good, bad], seed=range(2))
    found = {(r["model"], r["dataset"], r["seed"]): r.accuracy for r in runs.values()}
    assert found == {
        (model.label, dataset, seed): model is good
        for model in (good, bad)
        for dataset in ("x.jsonl", "y.jsonl")
        for seed in (0, 1)
    }
    assert text2opt.load_runs("grid").keys() == runs.keys()
    again = Scripted(RIGHT, name="good")
    alone = evaluate(again, "alone", dataset="y.jsonl", seed=1)
    inside = runs["Scripted-good_y.jsonl_direct_seed1"]
    assert (alone.path / "run.json").read_text() == (inside.path / "run.json").read_text()
    assert all(request in good.requests for request in again.requests)
    assert not Path("alone/grid.json").exists()


def test_a_grid_resumes_and_takes_another_model():
    first = Scripted(NO_CODE, NO_CODE, NO_CODE, text2opt.OutageError("Down."), name="a")
    assert sum(run["verdicts"].get("ungraded", 0) for run in evaluate([first]).values()) == 2
    a, b, c = (Scripted(NO_CODE, name=name) for name in "abc")
    assert all(run["complete"] for run in evaluate([a, b]).values())
    assert (len(a.requests), len(b.requests)) == (2, 5)
    assert evaluate(c, dataset="x.jsonl").path.parent.name == "grid"
    assert len(text2opt.load_runs("grid")) == 5


def test_a_grid_that_does_not_fit_its_folder_asks_nothing():
    evaluate([Scripted(NO_CODE, name="a")])
    a, b = Scripted(NO_CODE, name="a"), Scripted(NO_CODE, name="b")
    with pytest.raises(InputError, match="different run: its max_tokens"):
        evaluate([b, a], max_tokens=9)
    with pytest.raises(InputError, match=r"must be comparable.*limit"):
        evaluate(b, limit=1)
    with pytest.raises(InputError, match="absent"):
        evaluate(b, dataset=["x.jsonl", "absent.jsonl"])
    assert not a.requests + b.requests


def test_a_single_run_joins_a_grid_as_the_message_says():
    evaluate(Scripted(NO_CODE), "one", dataset="x.jsonl")
    with pytest.raises(InputError, match="holds one run") as caught:
        evaluate(Scripted(NO_CODE), "one")
    shutil.move("one", Path("grid", str(caught.value).split()[-1].removesuffix(".")))
    evaluate(model := Scripted(NO_CODE))
    assert len(model.requests) == 3


def test_a_mistyped_model_leaves_nothing_behind():
    with pytest.raises(InputError, match="No such"):
        evaluate(Scripted(InputError("No such model.")))
    assert not Path("grid").exists()


def test_a_model_that_cannot_be_used_stops_no_other(monkeypatch, caplog):
    def load(spec, settings):
        if spec == "hf/typo":
            raise InputError("It cannot be loaded.")
        return Scripted(InputError("No credit.") if spec == "openai/broke" else NO_CODE)

    monkeypatch.setattr(LOAD, load)
    with pytest.raises(InputError):
        evaluate(["hf/typo", "hf/a", "openai/broke", "openai/b"])
    found = sorted((run["model"], run["complete"]) for run in text2opt.load_runs("grid").values())
    assert found == [("hf/a", True)] * 2 + [("openai/b", True)] * 2
    assert len(list(Path("grid").iterdir())) == 5
    assert "without hf/typo. It cannot be loaded." in caplog.text


def test_local_models_are_loaded_once_and_take_turns_in_memory(monkeypatch):
    loads, alive = [], weakref.WeakSet()

    def load(spec, settings):
        model = Scripted(NO_CODE)
        if spec.startswith("hf/"):
            assert not alive
            assert settings.base_url is None
            alive.add(model)
        loads.append(spec)
        return model

    monkeypatch.setattr(LOAD, load)
    models, options = ["hf/a", "hf/b", "openai/c"], {"seed": [0, 1], "base_url": "http://unused"}
    assert len(evaluate(models, **options)) == 12
    evaluate(models, **options)
    assert loads == ["openai/c", "hf/a", "hf/b"]


def test_calls_of_all_models_and_datasets_are_under_way_together():
    barrier = asyncio.Barrier(10)

    class Waiting(text2opt.Model):
        async def generate(self, request):
            await asyncio.wait_for(barrier.wait(), 30)
            return Reply(NO_CODE)

    assert all(run["complete"] for run in evaluate([Waiting("a"), Waiting("b")]).values())


def test_a_large_grid_keeps_few_files_open(monkeypatch):
    monkeypatch.setattr(scheduling, "_OPEN_RUNS", 2)
    counts = []

    class Counting(text2opt.Model):
        async def generate(self, request):
            await asyncio.sleep(0.02)
            counts.append(len(list(Path("/proc/self/fd").iterdir())))
            return Reply(NO_CODE)

    assert len(evaluate(Counting("m"), seed=range(6))) == 12
    assert max(counts) - len(list(Path("/proc/self/fd").iterdir())) < 20


def test_each_strategy_gets_the_options_that_it_has():
    both = {"dataset": "x.jsonl", "strategy": ["direct", "repair"]}
    runs = evaluate(Scripted(NO_CODE), **both, options={"rounds": 2})
    assert [run["usage"]["calls"] for run in runs.values()] == [2, 4]
    with pytest.raises(InputError, match="no option 'round'"):
        evaluate(Scripted(NO_CODE), "other", **both, options={"round": 2})


def test_tables_and_strategies_in_memory_get_folders_of_their_own():
    tables = [[{"question": text, "answer": 1}] for text in ("One?", "Two?")]
    runs = evaluate(Scripted(NO_CODE), dataset=tables, strategy=[Repair(rounds=n) for n in (1, 2)])
    assert [run["usage"]["calls"] for run in runs.values()] == [1, 2, 1, 2]
    assert isinstance(evaluate(Scripted(NO_CODE), "one", dataset=tables[0]), text2opt.Run)


def test_standard_is_six_benchmarks_each_read_once(monkeypatch):
    read, rows = [], load_rows("x.jsonl")
    monkeypatch.setattr(planning, "load_rows", lambda name, split: read.append(name) or rows)
    estimates = evaluate(Scripted(), dataset=["standard", "NL4OPT"], seed=[0, 1], dry_run=True)
    assert (tuple(read), len(estimates)) == (STANDARD, 12)


def test_the_command_runs_every_value_that_it_is_given(monkeypatch):
    monkeypatch.setattr(LOAD, lambda *_: Scripted(NO_CODE))
    axes = ["--model=hf/a", "--model=hf/b", "--dataset=x.jsonl", "--dataset=y.jsonl"]
    done = command("eval", *axes, "--seed=0", "--seed=1", "--seed=1", "-o", "grid")
    assert "8 runs: 20 calls, 2,000 tokens in, 400 out, cost unknown" in done.output


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("eval --model a/b -o x --limit 1 --limit=2", "--limit"),
        ("eval --model a/b -o x --output y", "--output"),
        ("eval --model a/b -o x -O rounds=1 -O rounds=2", "--option rounds"),
        ("ablate --model a/b --model a/c -o x", "--model"),
        ("grade r.jsonl --dataset a --dataset b -o x", "--dataset"),
        ("train sft --model a --model b -o x", "--model"),
    ],
)
def test_any_other_option_is_refused_twice(line, named):
    with pytest.raises(InputError, match=f"{named} is given"):
        command(*line.split())


def test_a_limit_reaches_every_family_and_then_follows_their_sizes():
    rows = [{"id": f"p{n}", "category": "ab"[n >= 10] if n else "c"} for n in range(100)]
    samples = [across_families(rows, count) for count in range(1, 101)]
    assert Counter(row["category"] for row in samples[2]) == {"a": 1, "b": 1, "c": 1}
    assert Counter(row["category"] for row in samples[49]) == {"a": 5, "b": 44, "c": 1}
    assert all(row in samples[n + 1] for n in range(99) for row in samples[n])
    assert across_families(rows[::-1], 20) == samples[19][::-1]


def test_a_stored_run_keeps_its_selection_and_lends_it_to_a_replay():
    def ids(run):
        return [result.id for result in run.results]

    options = {"dataset": write_questions(Path("many.jsonl"), 30), "limit": 2}
    sampled = evaluate(Scripted(NO_CODE), "new", **options)
    assert ids(sampled) == sampled["selected"] != ["q0", "q1"]
    assert ids(evaluate(Scripted(NO_CODE), "seeded", seed=5, **options)) == ids(sampled)
    # As format 1 stored a limit: the first so many, with no list of them.
    evaluate(Scripted(NO_CODE), "old", ids=["q0", "q1"], **options)
    stored = json.loads(Path("old/run.json").read_text()) | {"ids": None}
    del stored["own_prompts"]
    Path("old/run.json").write_text(json.dumps(stored))
    assert ids(evaluate(Scripted(), "old", **options)) == ["q0", "q1"]
    assert evaluate("replay/old", "replayed", **options)["verdicts"] == {"no_code": 2}


@pytest.fixture
def examples():
    rows = [
        {"question": f"Solved problem {n}.", "answer": n, "solution": f"import gurobipy  # {n}"}
        for n in range(3)
    ]
    leak = {"question": "question  number 1.", "answer": 10, "solution": "import gurobipy  # leak"}
    return [*rows, leak]


@pytest.mark.parametrize("strategy", list(text2opt.STRATEGIES))
def test_every_call_of_every_strategy_has_the_system_message_and_the_examples(strategy, bundled):
    model, options = Scripted(NO_CODE), {"dataset": "text2opt", "limit": 1, "call_budget": 4}
    run = evaluate(model, "run", strategy=strategy, system="Be brief.", few_shot=2, **options)
    assert len(run["examples"]) == 2
    assert all("-train-" in id for id in run["examples"])
    assert model.requests
    for request, prompt in zip(model.requests, model.prompts, strict=True):
        roles = [turn["role"] for turn in request.messages]
        assert (roles[0], roles.count("system")) == ("system", 1)
        assert prompt.startswith("Be brief.")
        assert prompt.count("import gurobipy") >= 2


@pytest.fixture(scope="module")
def few_rows():
    return {split: across_families(load_rows("text2opt", split), 3) for split in ("train", "test")}


@pytest.fixture
def bundled(monkeypatch, few_rows):
    monkeypatch.setattr(planning, "load_rows", lambda name, split: few_rows[split])


def test_examples_are_turns_and_part_of_the_identity(examples):
    model, options = Scripted(NO_CODE), {"dataset": "x.jsonl", "few_shot": 3}
    evaluate(model, "run", examples=examples, **options)
    roles = [turn["role"] for turn in model.requests[0].messages]
    assert roles == ["user", "assistant"] * 3 + ["user"]
    assert "leak" not in "".join(model.prompts)
    with pytest.raises(InputError, match="its system"):
        evaluate(model, "run", examples=examples, system="Hello.", **options)
    examples[0]["solution"] += " changed"
    with pytest.raises(InputError, match="its examples"):
        evaluate(model, "run", examples=examples, **options)


def test_no_problem_under_test_is_an_example(examples):
    own = write_questions(Path("own.jsonl"), 5, solution="import gurobipy")
    for options, cause in [
        ({"dataset": own, "limit": 1, "few_shot": 1}, "has 0"),
        ({"examples": examples, "few_shot": 4}, "has 3"),
        ({"examples": examples, "few_shot": 1, "framework": "pulp"}, "in pulp"),
        ({"examples": examples}, "how many"),
    ]:
        with pytest.raises(InputError, match=cause):
            evaluate(Scripted(), **options)


def test_a_grid_is_scored_again_as_a_whole():
    first = evaluate([Scripted(WRONG, name="bad"), Scripted(RIGHT, name="good")])
    done = command("rescore", "grid", "--protocol", "orlm", "-o", "again")
    assert (done.exit_code, "Protocol: orlm" in " ".join(done.stdout.split())) == (0, True)
    assert {name: run.accuracy for name, run in text2opt.load_runs("again").items()} == {
        name: run.accuracy for name, run in first.items()
    }
    assert Path("again/grid.json").exists()
    for name in ("trace", "verify"):
        with pytest.raises(InputError, match="holds runs in folders of their own"):
            command(name, "grid")


def test_a_grid_that_was_stopped_before_any_result_says_so():
    for run in evaluate([Scripted(NO_CODE)]).values():
        (run.path / "summary.json").unlink()
        (run.path / "results.jsonl").write_text("")
    with pytest.raises(InputError, match="holds no results"):
        text2opt.load_runs("grid")
