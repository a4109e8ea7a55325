import csv
import json
import shutil

import pytest
from markdown_it import MarkdownIt

import text2opt
from tests.programs import fenced, worth
from tests.strategies.scripted import CRASHES, RIGHT, WRONG, Scripted, write_questions
from text2opt.benchmarks.loading import load_rows
from text2opt.commands.grade import grade_file
from text2opt.commands.rescoring import rescore_run
from text2opt.grading.settings import GradingSettings
from text2opt.reports import formats
from text2opt.reports.report import Report
from text2opt.responses.reader import ResponseFile
from text2opt.runs.loading import read_runs


def report(*folders, dataset=None):
    return Report(folders, GradingSettings(workers=1), dataset)


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_two_runs_and_a_damaged_one(cli, two_runs, tmp_path):
    shutil.copytree(two_runs[0], tmp_path / "torn")
    edit(tmp_path / "torn/results.jsonl", '"id": "q2"', '"id": q2')
    done = cli("report", "torn", *two_runs, "--tables", "CSV, md", "--tables=latex", status=2)
    assert "torn/results.jsonl, line 3: not valid JSON" in done.stderr
    assert "Left out: torn/results.jsonl, line 3" in (tmp_path / "report.html").read_text()
    (test,) = table(tmp_path / "report-comparison.csv")
    assert (test["Better"], test["Worse"], float(test["p"])) == ("7", "1", 2 * 9 / 2**8)
    changed = [row["Problem"] for row in table(tmp_path / "report-changes.csv")]
    assert changed == [f"q{n}" for n in (0, *range(4, 11))]
    assert (
        "| odd | after | 6 | 83.3% | 43.6% | 97.0% |" in (tmp_path / "report-tables.md").read_text()
    )
    assert r"odd & after & 6 & 83.3\% & 43.6\%" in (tmp_path / "report-tables.tex").read_text()


def test_bad_arguments(cli, two_runs, tmp_path):
    assert "no table format 'pdf'" in cli("report", two_runs[0], "--tables=pdf", status=2).stderr
    assert "nowhere is not a folder" in cli("report", "nowhere", status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "damage", "fault"),
    [
        ("run.json", lambda file: file.unlink(), "No such file"),
        (
            "run.json",
            lambda file: edit(file, '"format_version": 1', '"format_version": 9'),
            "newer",
        ),
        ("run.json", lambda file: edit(file, '"grade"', '"solve"'), "no verdicts"),
        ("summary.json", lambda file: file.write_text("[1"), "damaged"),
        ("summary.json", lambda file: edit(file, '"responses"', '"x"'), "`responses` is missing"),
        ("results.jsonl", lambda file: file.unlink(), "No such file"),
        ("results.jsonl", lambda file: file.write_text(""), "no results"),
        ("results.jsonl", lambda file: file.write_bytes(file.read_bytes()[:-9]), "line 12"),
        ("results.jsonl", lambda file: edit(file, '"q1"', '"q0"'), "11 results"),
        ("results.jsonl", lambda file: edit(file, '"correct"', '"superb"'), "`verdict` is wrong"),
        ("results.jsonl", lambda file: edit(file, '"sample": 0', '"sample": []'), "`sample`"),
        ("responses-copy-*", lambda file: file.write_bytes(b"\xff\xfe"), "not UTF-8"),
    ],
)
def test_damage_is_named_and_the_rest_goes_through(two_runs, tmp_path, name, damage, fault):
    (file,) = shutil.copytree(two_runs[0], tmp_path / "bad").glob(name)
    damage(file)
    made = report(tmp_path / "bad", two_runs[1])
    assert [study.run.name for study in made.studies] == ["after"]
    (message,) = made.faults
    assert str(file) in message
    assert fault in message


def test_an_interrupted_run_is_reported_as_incomplete(two_runs, tmp_path):
    folder = shutil.copytree(two_runs[0], tmp_path / "cut")
    (folder / "summary.json").unlink()
    (folder / "results.jsonl").write_bytes((folder / "results.jsonl").read_bytes()[:-9])
    (study,) = report(folder).studies
    assert (study.label, study.accuracy.problems) == ("cut (incomplete)", 11)


def test_replies_are_numbered_as_they_were_graded(tmp_path):
    with (tmp_path / "in.csv").open("w", newline="") as file:
        rows = [("ID", "Reply", "Answer"), ("a", RIGHT, 10), ("", WRONG, 7), ("a", "None.", 10)]
        csv.writer(file, delimiter=";").writerows(rows)
    grade_file(ResponseFile(tmp_path / "in.csv"), tmp_path / "one/run", GradingSettings(workers=1))
    rescore_run(tmp_path / "one/run", tmp_path / "two/run", "orlm")
    runs, _ = read_runs([tmp_path / "one/run", tmp_path / "two/run", tmp_path / "one/run/"])
    assert [run.name for run in runs] == ["one/run", "two/run"]
    for run in runs:
        texts = {key: reply.text for key, reply in run.replies.items()}
        assert texts == {("a", 0): RIGHT, ("row-2", 0): WRONG, ("a", 1): "None."}
        assert list(texts) == [(result["id"], result["sample"]) for result in run.results]
    assert [mark.label for mark in runs[1].marks] == ["protocol: orlm"]


@pytest.mark.parametrize(("cell", "label"), [("TRUE", "run (oracle)"), ("false", "run")])
def test_a_mark_and_a_family_are_read_from_the_cells_of_a_table(tmp_path, cell, label):
    (file := tmp_path / "in.csv").write_text(f"reply,answer,category,oracle\nNo.,1,wood ,{cell}\n")
    grade_file(ResponseFile(file), tmp_path / "run", GradingSettings(workers=1))
    (study,) = report(tmp_path / "run").studies
    assert (study.label, list(study.score_by("family"))) == (label, ["wood"])


def test_a_problem_whose_optimum_the_grader_works_out_is_shown(graded, tmp_path):
    row = next(row for row in load_rows("discrete") if row["objective"])
    reference = json.dumps(json.loads(row["reference"]) | {"answer": None})
    (file := tmp_path / "problems.jsonl").write_text(json.dumps(row | {"reference": reference}))
    made = report(graded("run", [{"id": row["id"], "response": "No."}], str(file)))
    problem = made.studies[0].problems[row["id"]]
    assert made.studies[0].run.results[0]["expected"] == row["objective"]
    assert (problem.description.strip(), problem.type) == (row["description"].strip(), "CP")


def test_an_eval_run_has_curves_and_keeps_its_mark_when_graded_again(tmp_path):
    dataset = write_questions(tmp_path / "questions.jsonl")
    model = Scripted(CRASHES, WRONG, RIGHT)
    options = {"dataset": dataset, "strategy": "repair", "oracle": True, "workers": 1}
    text2opt.run_eval(model, tmp_path / "run", **options)
    responses = ResponseFile(tmp_path / "run/responses.jsonl", str(dataset))
    grade_file(responses, tmp_path / "again", GradingSettings(workers=1))
    first, again = report(tmp_path / "run", tmp_path / "again").studies
    assert [(round, found.value) for round, found in first.repair] == [(1, 0), (2, 0), (3, 1)]
    assert (first.mean_tokens, first.label, again.label) == (360, "run (oracle)", "again (oracle)")

    moved = dataset.rename(tmp_path / "moved.jsonl")
    assert "`dataset=`" in report(tmp_path / "run").notices[0]
    found = report(tmp_path / "run", dataset=str(moved))
    assert not found.notices
    assert found.studies[0].problems["q0"].description == "Question number 0."
    changed = report(tmp_path / "run", dataset=str(write_questions(dataset, answer=11)))
    assert "not as it was" in changed.notices[0]
    assert not changed.studies[0].problems["q0"].description

    (tmp_path / "run/calls.jsonl").write_text("")
    assert "calls.jsonl lacks a step" in report(tmp_path / "run").faults[0]


def test_the_same_ids_with_other_labels_are_not_paired(two_runs, graded):
    other = graded("other", [{"id": "q0", "answer": 3, "response": [fenced(worth(3)), "No."]}])
    made = report(two_runs[0], other)
    assert not made.comparisons
    assert "shares no scored problem" in made.notices[0]
    assert [(k, found.value) for k, found in made.studies[1].pass_at_k] == [(1, 0.5), (2, 1)]


def test_analysis_is_on_request_and_is_kept(cli, graded, problems):
    chosen = [
        next(
            p
            for p in problems
            if p["category"] == "transportation" and ('"integer_flows": true' in p["data"]) == whole
        )
        for whole in (False, True)
    ] + [next(p for p in problems if p["category"] == "power_transmission")]
    solution = chosen[0]["solution"]
    replies = [solution, solution.replace("<= supply[i]", ">= 0"), "import gurobipy\n1 / 0"]
    rows = [{"id": p["id"], "response": fenced(p["solution"])} for p in chosen[1:]]
    folder = graded("run", [{"id": chosen[0]["id"], "response": list(map(fenced, replies))}, *rows])
    assert report(folder).unanalysed == 4
    cli("report", folder, "--analyse", "--tables=csv")
    assert (folder / "report.html").exists()
    rows = table(folder / "report-replies.csv")
    assert [row["Diagnosis"] for row in rows] == ["same", "modelling", "execution", "same", "same"]
    assert "missing constraint family" in rows[1]["Differences"]
    assert "`supply`" in rows[1]["Differences"]
    types = {row["Problem type"]: row["Problems"] for row in table(folder / "report-by-type.csv")}
    assert types == {"LP": "1", "MILP": "1", "MIQP": "1"}
    later = report(folder)
    assert (later.unanalysed, later.studies[0].causes["failed"]["modelling"]) == (0, 1)
    assert json.loads((folder / "analysis.jsonl").read_text().partition("\n")[0])["format_version"]


def test_runs_are_analysed_together_and_each_keeps_its_own(graded, problems, tmp_path):
    """The problems are changed, so that their reference programs are run."""
    chosen = [p | {"solution": f"{p['solution']}#"} for p in problems if p["category"] == "jssp"]
    (file := tmp_path / "problems.jsonl").write_text("\n".join(map(json.dumps, chosen[:3])))
    right = [{"id": p["id"], "response": fenced(p["solution"])} for p in chosen[:3]]
    stub = right[0] | {"response": fenced(worth(1))}
    folders = [graded("a", right, str(file)), graded("b", [stub, right[1]], str(file))]
    made = Report(folders, GradingSettings(workers=2))
    made.analyse()
    assert {p.type for study in made.studies for p in study.problems.values()} == {"MILP"}
    for studies in (made.studies, report(*folders).studies):
        assert [study.causes for study in studies] == [
            {"passed": {"same": 3}, "failed": {}},
            {"passed": {"same": 1}, "failed": {"modelling": 1}},
        ]


def test_a_comparison_that_was_cut_short_is_tried_again(graded, problems):
    problem = next(p for p in problems if p["category"] == "transportation")
    slow = f"import time\nwhile time.process_time() < 0.4: pass\n{problem['solution']}"
    folder = graded("run", [{"id": problem["id"], "response": fenced(slow)}])
    Report([folder], GradingSettings(timeout=0.2, workers=1)).analyse()
    again = report(folder)
    assert (again.unanalysed, again.studies[0].causes["passed"]) == (0, {"unknown": 1})
    report(folder).analyse()
    assert report(folder).studies[0].causes["passed"] == {"same": 1}


HOSTILE = [
    *("=1+1", " \t@SUM(A1)", "-2+3", "a;=1", '"\n=1'),
    *(r"\input{x} ^^5c 50% #1 $ & _ ~", "[9cm]", "*"),
    *("<b>x</b> | ![a](b) `c` *d* &amp; \\", "a\n\n# b"),
]


def test_text_stays_text_in_tables():
    hostile = formats.Table("t", "T", ("Text", "Number"), [(text, -1.5) for text in HOSTILE])
    cells = list(csv.reader(formats.comma_separated(hostile).splitlines()))[1:]
    assert [number for _, number in cells] == ["-1.5"] * len(HOSTILE)
    assert not any(text.lstrip().startswith(tuple("=+-@")) for text, _ in cells)

    tokens = MarkdownIt("commonmark").enable("table").parse(formats.markdown([hostile]))
    inline = [token.children for token in tokens if token.type == "inline"][3::2]
    assert {child.type for children in inline for child in children} == {"text"}
    shown = ["".join(child.content for child in children) for children in inline]
    assert [text.split() for text in shown] == [text.split() for text in HOSTILE]

    latex = formats.latex([hostile])
    escaped = r"\textbackslash{}input\{x\} \textasciicircum{}\textasciicircum{}5c 50\% \#1 \$ \& \_"
    assert escaped in latex
    assert "\n{[}9cm{]} &" in latex
    assert "\n{*} &" in latex
