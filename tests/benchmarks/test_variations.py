"""Benchmarks as people save and arrange them."""

import json

import pytest

from tests.benchmarks.samples import PEAK, SHELF, bench_problem, jsonl, write
from text2opt.benchmarks.loading import load_rows
from text2opt.errors import InputError
from text2opt.problem import Reference

TABLE = 'id,question,answer\na,"Two\nlines",4\nb,One,5\n'
QUESTION = jsonl({"question": "Q?", "answer": 1})
SCRIPT = '"""Pick x. Print it (x)."""\n# Data\nn = 7\n# End of data\nmodel = None\n'


@pytest.mark.parametrize(
    ("plain", "saved"),
    [
        ({"q.csv": TABLE}, {"q.csv": TABLE.replace("\n", "\r\n")}),
        ({"q.csv": TABLE}, {"q.csv": f"{TABLE}Total,,9\n"}),
        ({"q.csv": "question,answer\nQ?,4\n"}, {"q.csv": "question,answer\nQ?,4\nTotal:,4\n"}),
        (
            {"q.jsonl": jsonl({"question": "Q?", "answer": float("-inf")})},
            {"q.csv": "question,answer\nQ?,-inf\n"},
        ),
        (
            {"p/desc.txt": "Q?", "p/answer.json": {"obj": 3, "x": 1}},
            {"p/desc.txt": "Q?", "p/Answer.JSON": {"obj": 3, "x": 1}},
        ),
        (
            {"p/desc.txt": "Q?", "p/solution.json": {"objective_value": 3}},
            {"p/desc.txt": "Q?", "p/solution.json": {"Objective Value": 3}},
        ),
        (
            {"p/p.cpmpy.py": SCRIPT, "p/p.json": [{"n": 9}]},
            {"p/p.CPMPY.PY": SCRIPT, "p/p.JSON": [{"n": 9}]},
        ),
        ({"p/p.cpmpy.py": SCRIPT}, {"p/p.cpmpy.py": SCRIPT, "p/._p.cpmpy.py": "\0\5"}),
    ],
)
def test_the_same_rows(tmp_path, plain, saved):
    assert load_rows(write(tmp_path / "saved", saved)) == load_rows(write(tmp_path / "a", plain))


@pytest.mark.parametrize("parameters", [{"Linked": [[0, 1], [1, 0]]}, {"Cap": "17"}])
def test_parameters_with_no_number_to_look_for_go_to_the_program(tmp_path, parameters):
    files = {"p/description.txt": "Plan the routes.", "p/parameters.json": parameters}
    (row,) = load_rows(write(tmp_path, files))
    assert json.loads(Reference.from_json(row["reference"]).data) == parameters


def test_folders_of_problems_are_read_by_split(tmp_path):
    write(tmp_path, {"train/a/desc.txt": "Q?", "train/test/desc.txt": "?", "test/b/desc.txt": "?"})
    assert [row["id"] for row in load_rows(tmp_path)] == ["b"]
    assert [row["id"] for row in load_rows(tmp_path, "train")] == ["a", "test"]
    assert [row["id"] for row in load_rows(tmp_path / "train")] == ["a", "test"]


@pytest.mark.parametrize("files", [{"data/test.jsonl": QUESTION}, {"test/a/desc.txt": "Q?"}])
def test_the_test_split_never_stands_in_for_another(tmp_path, files):
    with pytest.raises(InputError, match="holds a test split, and none named 'train'"):
        load_rows(write(tmp_path, files), "train")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"test.jsonl": QUESTION, "test.csv": "question,answer\nQ?,1\n"},
            r"several tables \(test.csv, test.jsonl\)",
        ),
        ({"p/input_targets.json": SHELF | {"description": None}}, "its description is not text"),
        (
            {"p/input_targets.json": SHELF | {"constraints": "One"}},
            "its constraints are not a list",
        ),
        (
            {"a.json": bench_problem(PEAK | {"num_scenarios": "10"})},
            "num_scenarios is '10', and must be a number",
        ),
    ],
)
def test_what_cannot_be_read_for_certain_is_named(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_rows(write(tmp_path, files))
