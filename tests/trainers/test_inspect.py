"""Inspect finds our tasks, and gives the figures that `text2opt eval` gives."""

import json
import math
from itertools import cycle

import pytest

import text2opt
from tests.models.real_server import SMALL
from tests.models.server import completion
from tests.programs import fenced, worth
from text2opt.benchmarks.bundled import bundled_rows
from text2opt.benchmarks.sampling import across_families

inspect_ai = pytest.importorskip("inspect_ai")

from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log

from text2opt.integrations.inspect_tasks import benchmark, solver_scorer

MODEL = "openai-api/local/any"
ASKING = ("--model", MODEL, "--max-retries", 0)


@pytest.fixture
def answer(server, monkeypatch):
    """Sets the reply for each prompt that holds one of the given texts."""
    monkeypatch.setenv("LOCAL_BASE_URL", server.url)
    monkeypatch.setenv("LOCAL_API_KEY", "none")

    def script(replies):
        def respond(seen):
            reply = next(replies[text] for text in replies if text in seen.prompt)
            return completion(reply) | {"model": "any"}

        server.respond = respond

    return script


def evaluate(task, url, model=MODEL, **options):
    options |= {"model_base_url": url, "display": "none", "max_retries": 0}
    (log,) = inspect_ai.eval(task, model=model, **options)
    assert log.status == "success", log.error
    return log


def figures(log):
    correct, score = (each.metrics for each in log.results.scores)
    values = (correct["accuracy"], correct["stderr"], score["mean"], score["stderr"])
    names = ("accuracy", "stderr", "score", "score_stderr")
    return {name: metric.value for name, metric in zip(names, values, strict=True)}


def verdicts(log):
    return {sample.id: sample.scores["solver_scorer"].answer for sample in log.samples}


def test_the_command_agrees_with_eval(answer, server, command, tmp_path):
    rows = across_families(bundled_rows("composed"), 4)
    kinds = cycle(["{}", "raise SystemExit(1)\n{}", "{}", "print('{{}}')"])
    answer({row["description"]: fenced(next(kinds).format(row["solution"])) for row in rows})
    command("inspect", "eval", "text2opt/composed", *ASKING, "--limit", 4)
    (path,) = tmp_path.glob("logs/*.eval")
    log, theirs = read_eval_log(path), [seen.body for seen in server.seen]
    server.seen.clear()

    run = text2opt.run_eval("openai/any", "run", dataset="composed", limit=4, base_url=server.url)
    assert run.accuracy == 0.5
    assert figures(log) == pytest.approx({name: run[name] for name in figures(log)})
    assert verdicts(log) == {row["id"]: row["verdict"] for row in run.results}

    def asked(bodies):
        return sorted(json.dumps([body["messages"], float(body["temperature"])]) for body in bodies)

    assert asked(theirs) == asked(seen.body for seen in server.seen)

    again = ("--scorer", "text2opt/solver_scorer", "--action", "overwrite", "--overwrite")
    command("inspect", "score", path, *again)
    assert verdicts(read_eval_log(path)) == verdicts(log)


def test_a_bundled_solution_is_correct_in_every_form(answer, command, tmp_path):
    configs = ["default", "bind", "plan", "discrete", "jssp"]
    rows = [across_families(bundled_rows(config), 1)[0] for config in configs]
    answer({row["prompt"][-1]["content"]: fenced(row["solution"]) for row in rows})
    command("inspect", "eval", *(f"text2opt/{name}" for name in configs), *ASKING, "--limit", 1)
    logs = map(read_eval_log, tmp_path.glob("logs/*.eval"))
    assert [figures(log)["accuracy"] for log in logs] == [1] * len(configs)


def test_scale_has_a_score_apart_from_its_accuracy(answer, server):
    (row,) = across_families(bundled_rows("scale"), 1)
    answer({"": fenced(row["solution"])})
    found = figures(evaluate(benchmark("scale"), server.url, limit=1))
    assert found["accuracy"] < found["score"] < 1


def test_what_cannot_be_judged_is_unscored(answer, server):
    absent = json.dumps({"answer": 3, "files": {"a.csv": {"sha256": "0" * 64}}})
    samples = [Sample("A", target=label, id=label) for label in ("3", "4")]
    samples.append(Sample("A", id="unknown"))
    samples.append(Sample("A", metadata={"reference": absent}, id="absent"))
    answer({"": fenced(worth(3))})

    def task():
        return inspect_ai.Task(samples, scorer=solver_scorer(timeout=5))

    log = evaluate(task(), server.url, epochs=2)
    expected = {"3": "correct", "4": "wrong_objective", "unknown": "unlabelled"}
    assert verdicts(log) == expected | {"absent": "ungraded"}
    assert figures(log)["accuracy"] == 0.5
    assert log.results.scores[0].unscored_samples == 2
    assert math.isnan(figures(evaluate(task(), server.url, sample_id="absent"))["accuracy"])


def test_a_real_model(served_url, no_keys, monkeypatch):
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    model = f"openai-api/local/{SMALL}"
    log = evaluate(benchmark("composed"), served_url, model, limit=1, max_tokens=8)
    (sample,) = log.samples
    assert sample.output.completion
    assert figures(log)["accuracy"] == 0
