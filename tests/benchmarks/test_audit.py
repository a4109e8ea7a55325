import json

import pytest

from tests.benchmarks.samples import PEAK, bench_problem, jsonl, write
from tests.programs import fenced, worth
from text2opt.benchmarks import errata
from text2opt.benchmarks.audit import SAME_FORMULATION, audit
from text2opt.benchmarks.loading import load_rows
from text2opt.commands.agreement import suspects
from text2opt.commands.rescoring import rescore_run
from text2opt.labels import NO_OPTIMUM

OPTIMA = "data/text2opt-bench/reference-optima.json"


def test_verify_exposes_st_002_and_nothing_else(shared, cli):
    lines = cli("verify", shared / OPTIMA, status=1).stdout.splitlines()
    assert lines[0].endswith("the objective is 1450.578; expected 1513.61")
    assert {line.partition(":")[0] for line in lines[:-1]} == {"st_002"}
    checked = len(SAME_FORMULATION) + 1
    assert f"Confirmed by our reference: {checked - 1} of {checked}." in lines[-1]


def test_errata_apply_by_default_and_are_named(shared, tmp_path, cli):
    write(tmp_path, {"replies.jsonl": jsonl({"id": "st_002", "response": fenced(worth(1450.578))})})
    done = cli("grade", "replies.jsonl", "--dataset", shared / OPTIMA, "-o", "run")
    assert "Errata changed the label: st_002" in done.stdout
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    ((id, old, new, evidence),) = (erratum.values() for erratum in summary["errata"])
    assert (summary["accuracy"], id, old, new) == (1, "st_002", 1513.61, 1450.578)
    assert "floating point" in evidence
    published = rescore_run(tmp_path / "run", tmp_path / "published", "default", errata=False)
    assert (published["accuracy"], published["labels"]) == (0, "published")
    assert "errata" not in published


def test_an_erratum_fits_one_problem_with_one_label(tmp_path, monkeypatch):
    questions = [("How  many?", 1), ("How many?", 2), ("How few?", 1)]
    write(tmp_path, {"set.jsonl": jsonl(*({"question": q, "answer": a} for q, a in questions))})
    key = errata.text_key({"description": "How many?"})
    table = {key: [{"old": 1, "new": 5, "evidence": "Counted."}]}
    monkeypatch.setattr(errata, "_by_key", lambda: table)
    assert [row["objective"] for row in load_rows(tmp_path)] == [5, 2, 1]
    assert [row["objective"] for row in load_rows(tmp_path, errata=False)] == [1, 2, 1]


def test_a_label_from_a_miscomputed_field_is_withdrawn_and_solved_again(tmp_path, grader):
    write(tmp_path, {"st.json": bench_problem(PEAK, 16, "stochastic transportation")})
    (row,) = load_rows(tmp_path)
    assert (row["objective"], json.loads(row["data"])["max_violations_per_dest"]) == (None, 1)
    (finding,) = audit(load_rows(tmp_path, errata=False), grader)
    assert finding.ours.objective == pytest.approx(10)
    assert "our reference grades wrong_objective" in finding.faults[0]


def test_each_reference_is_set_against_the_label(tmp_path, grader):
    files = {
        "a.json": bench_problem(gold_solution=fenced(worth(28))),
        "b.json": bench_problem(gold_solution=fenced(worth(30)), optimum=30),
        "c.json": bench_problem(gold_solution=fenced("import gurobipy\n1 / 0")),
        "d.json": bench_problem({}, kind="resource allocation"),
    }
    sound, both_wrong, broken, bare = audit(load_rows(write(tmp_path, files)), grader)
    assert (sound.own.verdict, sound.ours.verdict, sound.faults) == ("correct", "correct", [])
    assert [fault[:13] for fault in both_wrong.faults] == ["our reference"]
    assert [fault[:33] for fault in broken.faults] == ["its solution grades runtime_error"]
    assert (bare.own, bare.ours, bare.faults) == (None, None, [])


def test_dcp_bench_self_consistency(tmp_path, cli):
    script = (
        '"""Pick the least x. Print it (x)."""\nimport json\nimport cpmpy as cp\n'
        "x = cp.intvar(3, 9)\nmodel = cp.Model(minimize=x)\nmodel.solve()\n"
        'print(json.dumps({"x": %s}))\n'
    )
    files = {"good/good.cpmpy.py": script % "int(x.value())", "bad/bad.cpmpy.py": script % "1"}
    done = cli("verify", write(tmp_path / "dataset", files), "--workers", 1, status=1)
    assert done.stdout.startswith("bad: its solution grades wrong_solution")
    assert "Solutions correct: 1. Not checkable: 0. Faults: 1." in done.stdout


def stored_run(folder, model, outcomes):
    """`outcomes` maps an id and its label to the optimum of each sample."""
    rows = [
        {"id": id, "sample": sample, "expected": label, "objective": value}
        | {"reason": "", "protocol": "default"}
        | {"verdict": "no_optimum" if value is None else "wrong_objective"}
        | {"status": "infeasible" if value is None else "optimal"}
        for (id, label), values in outcomes.items()
        for sample, value in enumerate(values)
    ]
    header = {"format_version": 1, "command": "eval", "model": model, "responses": len(rows)}
    header |= {"protocol": "default", "confined": True}
    return write(
        folder, {"run.json": header, "summary.json": header, "results.jsonl": jsonl(*rows)}
    )


def test_programs_that_agree_against_the_label(tmp_path, cli):
    ours = {("a", 1): [7], ("b", 1): [7], ("c", 1): [None], ("d", 1): [7, 1], ("e", 1): [7, 7]}
    theirs = {("a", 1): [7.00001], ("b", 1): [8], ("c", 1): [None], ("d", 1): [7, 1]}
    common = {("f", NO_OPTIMUM): [None], ("g", None): [7]}
    first = stored_run(tmp_path / "first", "one", ours | common)
    again = stored_run(tmp_path / "again", "one", ours | common)
    second = stored_run(tmp_path / "second", "two", theirs | common)
    assert cli("verify", first, second).stdout.splitlines() == [
        "a: 2 programs find 7, and 0 the label 1.0",
        "c: 2 programs find no optimum, and 0 the label 1.0",
        "Labels that independent programs agree against: 2.",
    ]
    assert [suspect.id for suspect in suspects([first, again])] == ["e"]
