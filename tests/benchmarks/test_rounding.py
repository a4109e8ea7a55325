"""Rounded and corrected labels in every interface, and in runs that were stored before them."""

import hashlib
import json

import pytest

from tests.benchmarks.samples import jsonl, write
from tests.programs import fenced, worth
from tests.strategies.scripted import Scripted
from text2opt import solver_reward
from text2opt.benchmarks import errata
from text2opt.benchmarks.loading import fingerprint, load_rows
from text2opt.commands.evaluation import run_eval
from text2opt.commands.rescoring import rescore_run
from text2opt.grading.batch import normalize, score
from text2opt.grading.rescoring import rescore
from text2opt.grading.settings import GradingSettings
from text2opt.grading.stored_results import StoredResult

REPLY = fenced(worth(16.3333333))
PROBLEMS = [
    {"id": "asked", "question": "Find the least cost, rounded to whole numbers.", "answer": 16},
    {"id": "up", "question": "Round your answer up to the nearest hour.", "answer": 17},
    {"id": "cut", "question": "Find the least cost.", "answer": "16.33"},
    {"id": "plain", "question": "Find the least time.", "answer": 16},
]
VERDICTS = ["correct", "correct", "correct", "wrong_objective"]


@pytest.fixture
def dataset(tmp_path):
    write(tmp_path, {"set.jsonl": jsonl(*PROBLEMS)})
    return tmp_path / "set.jsonl"


@pytest.fixture
def verdicts(tmp_path, read_jsonl):
    return lambda run: [row["verdict"] for row in read_jsonl(tmp_path / run / "results.jsonl")]


def test_the_metric_and_the_reward(dataset):
    cells = [row["reference"] for row in load_rows(dataset)]
    for references in (PROBLEMS, cells):
        rows = score(*normalize([REPLY] * 4, references), GradingSettings(workers=1))["results"]
        assert [row["verdict"] for row in rows] == VERDICTS
    assert solver_reward([REPLY] * 4, cells) == [1, 1, 1, 0]
    assert "rounds to the label" in rows[0]["reason"]
    assert rescore(StoredResult.from_row(rows[0]), "default") == rows[0]


@pytest.mark.parametrize("by_dataset", [False, True])
def test_grade_has_no_leniency_under_a_paper_s_protocol(cli, dataset, verdicts, by_dataset):
    replies = [({"id": row["id"]} if by_dataset else row) | {"response": REPLY} for row in PROBLEMS]
    write(dataset.parent, {"replies.jsonl": jsonl(*replies)})
    command = ["grade", "replies.jsonl", *["--dataset", str(dataset)] * by_dataset]
    cli(*command, "-o", "ours")
    assert verdicts("ours") == VERDICTS
    rescore_run(dataset.parent / "ours", dataset.parent / "theirs", "text2opt-bench")
    assert verdicts("theirs") == ["wrong_objective"] * 4
    rescore_run(dataset.parent / "theirs", dataset.parent / "back", "default")
    assert verdicts("back") == VERDICTS


def first_fingerprint(problems):
    """As the first release worked it out for a table of questions."""
    rows = (
        [row["id"], row["question"], json.dumps({"answer": float(row["answer"])})]
        for row in problems
    )
    return hashlib.sha256("".join(map(json.dumps, rows)).encode()).hexdigest()[:16]


def store_as_first_release(run):
    """That release recorded no rounding and no prompts, and failed each of these replies."""
    identity = json.loads((run / "run.json").read_text())
    del identity["own_prompts"]
    (run / "run.json").write_text(json.dumps(identity))
    rows = map(json.loads, (run / "results.jsonl").read_text().splitlines())
    rows = [{key: row[key] for key in row if key not in ("decimals", "direction")} for row in rows]
    write(run, {"results.jsonl": jsonl(*(row | {"verdict": "wrong_objective"} for row in rows))})


def test_an_older_eval_is_brought_up_to_date_without_the_model(
    dataset, tmp_path, verdicts, monkeypatch
):
    model, run = Scripted(REPLY), tmp_path / "run"
    summary = run_eval(model, run, dataset=dataset, workers=1)
    assert (verdicts("run"), summary["dataset_problems"]) == (VERDICTS, 4)
    assert summary["dataset_fingerprint"] == first_fingerprint(PROBLEMS)
    store_as_first_release(run)
    key = errata.text_key(load_rows(dataset)[-1])
    erratum = {"old": 16.0, "new": 49 / 3, "evidence": "Solved again."}
    monkeypatch.setattr(errata, "_by_key", lambda: {key: [erratum]})
    assert fingerprint(load_rows(dataset)) == summary["dataset_fingerprint"]

    rescored = rescore_run(run, tmp_path / "rescored", "default")
    resumed = run_eval(model, run, dataset=dataset, workers=1)
    assert verdicts("rescored") == verdicts("run") == ["correct"] * 4
    assert rescored["errata"] == resumed["errata"] == [{"id": "plain", **erratum}]
    assert len(model.requests) == 4
    rescore_run(run, tmp_path / "published", "default", errata=False)
    assert verdicts("published") == VERDICTS


def test_rescoring_says_so_if_the_dataset_is_gone(dataset, tmp_path, verdicts):
    run_eval(Scripted(REPLY), tmp_path / "run", dataset=dataset, ids=["asked"], workers=1)
    dataset.unlink()
    summary = rescore_run(tmp_path / "run", tmp_path / "again", "default")
    assert (verdicts("again"), "set.jsonl" in summary["labels_not_read"]) == (["correct"], True)


def test_an_older_eval_keeps_the_ids_and_prompts_that_it_began_with(tmp_path, verdicts):
    dataset, model, run = tmp_path / "set.jsonl", Scripted(REPLY), tmp_path / "run"
    problem = {"question": "Find the least cost.", "answer": 16.33}
    dataset.write_text(jsonl(problem))
    run_eval(model, run, dataset=dataset, workers=1)
    store_as_first_release(run)
    (run / "results.jsonl").write_text("")
    dataset.write_text(jsonl(problem | {"task_id": 7, "prompt": "My words."}))
    run_eval(model, run, dataset=dataset, workers=1)
    assert (verdicts("run"), len(model.requests)) == (["correct"], 1)
