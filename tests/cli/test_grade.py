import csv
import gzip
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from tests.files.test_records import write_workbook
from tests.programs import fenced, worth
from text2opt import InputError
from text2opt.benchmarks.loading import load_rows
from text2opt.cli import display
from text2opt.runs.folder import RunFolder
from text2opt.runs.loading import load_run, read_runs

ROWS = [
    {"id": "a", "response": fenced(worth(5.5)), "answer": "5.5", "data": ""},
    {"id": "a", "response": 'No idea; "sorry", é', "answer": "5.5", "data": ""},
    {"id": "7", "response": fenced(worth("data['n']")), "answer": "0", "data": '{"n": 0}'},
]
GRADED = [("a", 0, "correct"), ("a", 1, "no_code"), ("7", 0, "correct")]


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_table(path, delimiter=",", above="", rename=str):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        file.write(above)
        rows = [[rename(name) for name in ROWS[0]], *(row.values() for row in ROWS), [""] * 4]
        csv.writer(file, delimiter=delimiter).writerows(rows)


WRITERS = {
    "r.jsonl": lambda path: path.write_text(jsonl(ROWS).replace("\n", "\r\n\n")),
    "lines.json": lambda path: path.write_text(jsonl(ROWS)),
    "array.json": lambda path: path.write_text(json.dumps(ROWS, indent=1), encoding="utf-8-sig"),
    "r.csv": write_table,
    "titled.CSV": lambda path: write_table(
        path, ";", "Replies, May\n\n", lambda n: f" {n.upper()}"
    ),
    "r.tsv": lambda path: write_table(path, "\t"),
    "r.jsonl.gz": lambda path: path.write_bytes(gzip.compress(jsonl(ROWS).encode())),
    "r.xlsx": lambda path: write_workbook(
        path, {"Replies": [ROWS[0], *(r.values() for r in ROWS)]}
    ),
    "columns.json": lambda path: path.write_text(
        json.dumps({name: [row[name] for row in ROWS] for name in ROWS[0]})
    ),
    "r.parquet": lambda path: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), path),
}


@pytest.fixture
def graded(tmp_path, read_jsonl):
    def read():
        rows = read_jsonl(tmp_path / "out/results.jsonl")
        return [(row["id"], row["sample"], row["verdict"]) for row in rows]

    return read


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_results(cli, tmp_path, graded, name):
    WRITERS[name](tmp_path / name)
    assert "accuracy 75.0%" in cli("grade", name, "--output", "out").stdout
    assert graded() == GRADED
    replies = load_run(tmp_path / "out").replies
    assert [reply.text for reply in replies.values()] == [row["response"] for row in ROWS]


def test_ids_are_looked_up_and_the_summary_can_repeat_the_run(cli, tmp_path):
    problem = load_rows("text2opt")[0]
    (tmp_path / "r.jsonl").write_text(
        jsonl([{"id": problem["id"], "response": problem["solution"]}])
    )
    cli("grade", "r.jsonl", "-o", "out", "--unconfined")
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert (summary["format_version"], summary["accuracy"], summary["confined"]) == (1, 1, False)
    assert (summary["dataset"], summary["protocol"]) == ("text2opt", "default")
    assert summary["dataset_fingerprint"]
    assert summary["versions"]["gurobipy"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "No such file"),
        ("", [], "holds no responses"),
        (jsonl(ROWS) + '{"id": "b", "resp', [], "line 4: not valid JSON"),
        (jsonl([{"id": "nope", "response": ""}]), [], "line 1: the id 'nope' is not in"),
        (jsonl([{"id": "a", "text": "", "answer": 1}]), [], "found id, text, answer"),
        (jsonl([{"response": "x", "answer": "many"}]), [], "the answer 'many'"),
        (jsonl([{"response": "x", "answer": 1, "data": "{"}]), [], "data is not valid JSON"),
        (jsonl([ROWS[0], {**ROWS[0], "answer": 6}]), [], "samples of one problem"),
        ('{"response": ' + "[" * 100_000, [], "nested too deeply"),
        (jsonl(ROWS), ["--dataset", "nope"], "'nope' is not"),
        (jsonl(ROWS), ["--column", "colour=id"], "no role 'colour'"),
        (jsonl(ROWS), ["--column", "response=text"], "but no `text`"),
        (jsonl(ROWS), ["--protocol", "nope"], "Unknown protocol"),
        (jsonl(ROWS), ["--timeout", "0"], "timeout must be"),
        (jsonl(ROWS), ["--workers", "0"], "Workers must"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_sentence(cli, tmp_path, content, options, message):
    if content is not None:
        (tmp_path / "r.jsonl").write_text(content)
    error = cli("grade", "r.jsonl", "-o", "out", *options, status=2).stderr
    assert message in error
    assert error.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_a_folder_is_for_one_run_at_a_time(cli, tmp_path, graded):
    (tmp_path / "r.jsonl").write_text(jsonl(ROWS))
    cli("grade", "r.jsonl", "-o", "out")
    assert (
        "its timeout is 60" in cli("grade", "r.jsonl", "-o", "out", "--timeout", 5, status=2).stderr
    )
    (tmp_path / "r.jsonl").write_text(jsonl(ROWS[:1]))
    assert "different run" in cli("grade", "r.jsonl", "-o", "out", status=2).stderr
    assert graded() == GRADED
    with RunFolder(tmp_path / "busy", {}):
        assert "Another run" in cli("grade", "r.jsonl", "-o", "busy", status=2).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes(cli, tmp_path, graded, stop):
    slow = fenced("import time; time.sleep(0.05)\n" + worth(1))
    (tmp_path / "r.jsonl").write_text(
        jsonl({"id": i, "response": slow, "answer": 1} for i in range(30))
    )
    results = tmp_path / "out/results.jsonl"
    command = [Path(sys.executable).with_name("text2opt"), "grade", "r.jsonl", "-o", "out"]
    with subprocess.Popen([*command, "--workers=2"], cwd=tmp_path, stderr=subprocess.PIPE) as run:
        while run.poll() is None and not (results.exists() and results.stat().st_size):
            time.sleep(0.01)
        run.send_signal(stop)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == (1 if stop == signal.SIGINT else -stop)
    before = results.read_text()
    assert 0 < before.count("\n") < 30
    results.write_text(before + '{"id": "29", "sam')
    cli("grade", "r.jsonl", "-o", "out")
    assert graded() == [(str(i), 0, "correct") for i in range(30)]
    assert set(before.splitlines()) <= set(results.read_text().splitlines())


def test_ungraded_rows_are_tried_again(cli, tmp_path, graded, monkeypatch):
    (tmp_path / "r.jsonl").write_text(jsonl(ROWS))
    (tmp_path / "broken.lic").write_text("TYPE=NONSENSE\n")
    with monkeypatch.context() as patch:
        patch.setenv("GRB_LICENSE_FILE", str(tmp_path / "broken.lic"))
        assert "Incomplete: 2 ungraded" in cli("grade", "r.jsonl", "-o", "out", status=1).stderr
    cli("grade", "r.jsonl", "-o", "out")
    assert graded() == GRADED


MODELS = [
    {"id": "a", "model": "org/m1", "response": fenced(worth(5)), "answer": 5},
    {"id": "a", "model": "../m2", "response": fenced(worth(6)), "answer": 5},
    {"id": "b", "model": "org/m1", "response": fenced(worth(7)), "answer": 7},
]


def accuracies(folder):
    runs, faults = read_runs([folder])
    assert not faults
    return {run.summary["model"]: run.figures["accuracy"] for run in runs}


def test_each_model_gets_a_run_of_its_own(cli, tmp_path):
    (tmp_path / "r.jsonl").write_text(jsonl(MODELS))
    table = [line.split() for line in cli("grade", "r.jsonl", "-o", "out").stdout.splitlines()]
    assert [" ".join(row) for row in table[1:3]] == [
        "org/m1 100.0% (95% interval 34.2% to 100.0%) 2 2",
        "../m2 0.0% (95% interval 0.0% to 79.3%) 1 1",
    ]
    assert accuracies(tmp_path / "out") == {"org/m1": 1, "../m2": 0}
    assert load_run(tmp_path / "out/m2").replies["a", 0].text == MODELS[1]["response"]
    assert "give one, such as out/m2" in cli("submit", "out", status=2).stderr

    results = (tmp_path / "out/m2/results.jsonl").read_text()
    (tmp_path / "r.jsonl").write_text(jsonl([*MODELS, {**MODELS[0], "model": "m3"}]))
    cli("grade", "r.jsonl", "-o", "out")
    assert accuracies(tmp_path / "out") == {"org/m1": 1, "../m2": 0, "m3": 1}
    assert (tmp_path / "out/m2/results.jsonl").read_text() == results


def test_a_stored_run_that_pools_models_is_reported_by_model(cli, tmp_path):
    (tmp_path / "r.jsonl").write_text(jsonl(MODELS))
    cli("grade", "r.jsonl", "-o", "out", "--column", "model=")
    assert load_run(tmp_path / "out").figures["accuracy"] == 0.75
    # The first release kept the file as it was, with its `model` column.
    next((tmp_path / "out").glob("responses-copy-*")).write_text(jsonl(MODELS))
    assert accuracies(tmp_path / "out") == {"org/m1": 1, "../m2": 0}
    with pytest.raises(InputError, match="pools the replies of 2 models"):
        load_run(tmp_path / "out")
    assert "holds one run" in cli("grade", "r.jsonl", "-o", "out", status=2).stderr


def test_a_named_column_is_joined_by_question_and_found_again(cli, tmp_path, graded):
    (tmp_path / "d.csv").write_text("task_id,question,answer\n0,Buy 3,3\n2,Buy 5,5\n5,Buy 7,7\n")
    rows = [{"Query": f"Buy {n}", "My Code": fenced(worth(n)), "label": n} for n in (5, 9)]
    (tmp_path / "r.jsonl").write_text(jsonl(rows))
    options = ("--dataset", "d.csv", "--column", "response=My Code")
    printed = cli("grade", "r.jsonl", "-o", "out", *options).stdout
    assert "covers: 1 of 3" in printed
    assert "lacks their problem: 1" in printed
    assert graded() == [("2", 0, "correct"), ("row-2", 0, "correct")]
    run = load_run(tmp_path / "out")
    assert (run.summary["problems"], run.summary["dataset_problems"]) == (2, 3)
    assert run.replies["2", 0].text == rows[0]["My Code"]


def test_unsupported_replies_are_listed_with_their_remedy(cli, tmp_path, read_jsonl):
    row = {"response": fenced("import no_such_package\n" + worth(1)), "answer": 1}
    (tmp_path / "r.jsonl").write_text(jsonl([row, row]))
    printed = cli("grade", "r.jsonl", "-o", "out").stdout
    assert "Unsupported here, and counted as wrong: 2." in printed
    assert f"2 x {read_jsonl(tmp_path / 'out/results.jsonl')[0]['reason']}" in printed


def test_refusals_and_notices_are_printed(tmp_path, capsys):
    summary = {"verdicts": {"no_code": 3}, "accuracy": None, "confined": True, "complete": True}
    display.finish(summary | {"refused": 3, "notices": ["Raise the context."]}, tmp_path)
    assert "counted as wrong: 3.\nRaise the context.\n" in capsys.readouterr().out


def test_recorded_gurobipy_replies(cli, tmp_path, shared, read_jsonl):
    recorded = read_jsonl(shared / "data/responses/gurobipy.jsonl")
    shown = ({key: row[key] for key in ("id", "response", "answer", "data")} for row in recorded)
    (tmp_path / "r.jsonl").write_text(jsonl(shown))
    cli("grade", "r.jsonl", "-o", "out")
    results = read_jsonl(tmp_path / "out/results.jsonl")
    differing = [
        (row["id"], row["model"], result["verdict"])
        for result, row in zip(results, recorded, strict=True)
        if result["status"] != row["expected_status"]
    ]
    # This program's model has no variables, which the grader does not count as a solve.
    assert differing == [("industryor-038", "optmath-32b", "no_solve")]
    # The recorded values were solved to Gurobi's default gap, which the grader tightens.
    solved = [
        pair for pair in zip(results, recorded, strict=True) if pair[0]["status"] == "optimal"
    ]
    expected = pytest.approx([row["expected_objective"] for _, row in solved], rel=1e-4, abs=1e-6)
    assert [result["objective"] for result, _ in solved] == expected


def test_doctor(cli, tmp_path, monkeypatch):
    report = cli("doctor").stdout
    assert report.count("denied") == 5
    assert "FAILED" not in report
    (tmp_path / "broken.lic").write_text("TYPE=NONSENSE\n")
    monkeypatch.setenv("GRB_LICENSE_FILE", str(tmp_path / "broken.lic"))
    assert "FAILED  gurobipy" in cli("doctor", status=1).stdout
