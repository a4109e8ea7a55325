"""Models against benchmarks. The replies are scripted, so that each figure is known."""

import csv
import json
import shutil
import subprocess

import pytest

import text2opt
from tests.programs import fenced, worth
from tests.reports.grids import write_grid, write_run
from tests.reports.test_report import HOSTILE, report
from text2opt.intervals import accuracy_text
from text2opt.reports import formats
from text2opt.reports.results_text import cost_charts, shown_table


def cells(*folders):
    """Each row by its label, with a star for bold."""
    table = shown_table(report(*folders).results)
    shown = [
        ["*" * c.is_bold + c.text if isinstance(c, formats.Figures) else c for c in row]
        for row in table.rows
    ]
    return {"": list(table.header[1:]), **{label: rest for label, *rest in shown}}


def test_a_grid_has_averages_spreads_and_bold_only_for_a_significant_lead(tmp_path):
    assert cells(write_grid(tmp_path)) == {
        "": ["large.jsonl", "small.jsonl", "Macro avg", "Micro avg", "Seeds", "Cost per 1,000"],
        # 16 and 18 of 20, and 2 of 4 twice. One more of the four is no significant lead.
        "strong": ["*85.0 ± 7.1", "50.0", "67.5 ± 3.5", "*79.2 ± 5.9", "2", "$20.00"],
        "weak": ["20.0", "75.0", "47.5", "29.2", "2", "$0.50"],
        "late": ["10.0†", "-", "-", "-", "1", "unknown"],
        "Problems": [20, 4, 24, 24, None, None],
    }


def test_the_best_must_lead_every_row_but_an_oracle(tmp_path):
    for name, solved in (("best", 18), ("worst", 2)):
        write_run(tmp_path / name, solved, 20, model=name)
    write_run(tmp_path / "oracle", 20, 20, model="worst", oracle=True)
    found = cells(tmp_path)
    assert (found["best"], found["worst (oracle)"]) == (["*90.0"], ["100.0"])
    write_run(tmp_path / "close", 16, 20, model="close")
    assert cells(tmp_path)["best"] == ["90.0"]


def test_other_settings_are_no_seeds_and_other_labels_no_part_of_a_column(tmp_path):
    write_run(tmp_path / "a", 1, 4, seed=0, temperature=0.0)
    write_run(tmp_path / "b", 2, 4, seed=1, temperature=0.7)
    write_run(tmp_path / "c", 3, 4, seed=1, temperature=0.7)
    write_run(tmp_path / "d", 4, 4, label=11, strategy="repair")
    assert cells(tmp_path) == {
        "": ["small.jsonl (1)", "small.jsonl (2)"],
        "m, repair": ["-", "100.0"],
        "m, direct, temperature=0.7, c": ["75.0", "-"],
        "m, direct, temperature=0.7, b": ["50.0", "-"],
        "m, direct, temperature=0.0": ["25.0", "-"],
        "Problems": [4, 4],
    }


def test_every_table_names_the_edition(tmp_path, monkeypatch):
    monkeypatch.setattr("text2opt.reports.problems.load_rows", lambda *_, **__: [])
    for model, dataset in (("a", "nl4opt"), ("b", "nl4opt@sirl"), ("c", "nl4opt@llm4or")):
        write_run(tmp_path / "runs" / model, 1, 4, model=model, dataset=dataset)
    made = text2opt.report(tmp_path / "runs", tmp_path, tables="md,csv,tex")
    assert list(made.results.benchmarks.values()) == ["nl4opt@llm4or", "nl4opt@sirl"]
    for file in made.written:
        start = {".md": "## ", ".tex": r"\begin{table}"}.get(file.suffix, "\0")
        parts = file.read_text().split(start)
        assert all("@sirl" in table for table in parts[1:] or parts), file


def test_a_benchmark_that_cannot_be_downloaded_still_gets_its_scores(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXT2OPT_GITHUB_ENDPOINT", (tmp_path / "nothing").as_uri())
    monkeypatch.setattr("text2opt.benchmarks.downloads._cache", lambda _: tmp_path / "cache")
    write_run(tmp_path / "run", 1, 4, dataset="nl4opt")
    made = text2opt.report(tmp_path / "run", tmp_path)
    assert "25.0%" in repr(made)
    assert "cannot be shown" in made.notices[0]
    assert "Could not download" in made.notices[0]


def test_runs_are_compared_only_within_a_benchmark(tmp_path, monkeypatch):
    monkeypatch.setattr("text2opt.reports.problems.load_rows", lambda *_, **__: [])
    for model in "ab":
        for dataset in ("nl4opt", "optmath"):  # with the same ids and labels
            write_run(tmp_path / f"{model}-{dataset}", 1, 4, model=model, dataset=dataset)
    pairs = [(each.baseline.label, each.other.label) for each in report(tmp_path).comparisons]
    assert pairs == [("a-nl4opt", "b-nl4opt"), ("a-optmath", "b-optmath")]


def test_an_unknown_cost_is_not_plotted_as_zero(tmp_path):
    for model, cost in (("paid", 0.02), ("free", 0.0), ("unpriced", None)):
        write_run(tmp_path / model, 2, 4, model=model, cost=cost)
    results = report(tmp_path).results
    chart, note = cost_charts(results)[0]
    points = {results.rows[n].name: point for n, (point,) in chart.series.items()}
    ticks = {label: x for x, label in chart.x_ticks}
    assert {name: point.x for name, point in points.items()} == {
        "free": ticks["$0"],
        "paid": ticks["$20"],
    }
    assert note == "Cost unknown: unpriced."


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_latex_compiles(tmp_path, packages):
    text2opt.report(write_grid(tmp_path / "grid"), tmp_path, tables="latex")
    long = formats.Table("t", "50%", ("Text", "N"), [(text, 1) for text in HOSTILE] * 220)
    (tmp_path / "long.tex").write_text(formats.latex([long]))
    body = r"\begin{document}\input{report-tables}\input{long}\end{document}"
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{{packages}}}{body}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Float too large" not in done.stdout
    assert "graphicx" not in packages or "Overfull" not in done.stdout


def test_grade_gives_the_table_of_a_file_and_lists_where_its_outcomes_differ(cli, tmp_path):
    rows = [
        {"model": model, "suite": suite, "id": 0, "seed": seed, "answer": answer, "ok": True}
        | {"response": fenced(worth(answer + (model == "b" and suite == "two" and seed)))}
        for model in "ab"
        for suite, answer in (("one", 5), ("two", 7))
        for seed in (0, 1)
    ]
    (tmp_path / "r.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = ("--column", "benchmark=suite", "--tables", "markdown", "--compare-with", "OK")
    printed = cli("grade", "r.jsonl", "-o", "out", *options).stdout
    table = (tmp_path / "out/table.md").read_text()
    assert "| b | 100.0 | 50.0 ± 70.7 | 75.0 ± 35.4 | 75.0 ± 35.4 | 2 |" in table
    assert table == formats.markdown([shown_table(report(tmp_path / "out").results)])
    assert "50.0 ± 70.7" in printed
    brief = cli("grade", "r.jsonl", "-o", "out", *options[:2]).stdout.splitlines()
    assert ["b", "100.0%", "50.0%", "75.0%", "75.0%"] in map(str.split, brief)
    assert "our outcome: 1. Correct only here: 0. Correct only there: 1." in printed
    with (tmp_path / "out/disagreements.csv").open() as file:
        (found,) = csv.DictReader(file)
    assert (found["model"], found["id"], found["sample"]) == ("b", "0 (two)", "1")


def test_recorded_objectives_are_compared_one_for_each_reply():
    replies = [fenced(worth(3.333)), fenced(worth(5)), "No code.", "No code."]
    rows = [
        {"id": "a", "answer": 5, "response": replies, "found": ["3.33", None, 5, "infeasible"]},
        {"id": "b", "answer": 5, "response": "No code.", "found": "", "note": "crashed"},
    ]
    run = text2opt.grade(rows, workers=1)
    found = text2opt.disagreements(run, "found")
    assert [(each.sample, each.recorded_correct) for each in found] == [(1, False), (2, True)]
    for column, fault in (("note", "'b' has 'crashed'"), ("x", "but no `x`"), ("answer", "4 rep")):
        with pytest.raises(text2opt.InputError, match=fault):
            text2opt.disagreements(run, column)


@pytest.mark.parametrize(
    ("accuracy", "stderr", "text"),
    [
        (1, 0, "100.0% (95% interval 86.2% to 100.0%)"),
        (0, 0, "0.0% (95% interval 0.0% to 13.8%)"),
        (0.75, 0.09, "75.0% ± 9.0%"),
    ],
)
def test_no_score_claims_certainty(accuracy, stderr, text):
    assert accuracy_text({"accuracy": accuracy, "stderr": stderr, "problems": 24}) == text
