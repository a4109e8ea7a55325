import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import text2opt
from tests.programs import fenced, worth
from text2opt.benchmarks.bundled import bundled_files, bundled_rows
from text2opt.benchmarks.loading import load_rows
from text2opt.commands import export as exporting
from text2opt.errors import InputError
from text2opt.files import problem_files
from text2opt.problem import Reference

QUESTION = {"id": "own", "question": "Make 3 chairs.", "answer": 4}
REFERENCE_OF = {
    "verl": lambda row: row["reward_model"]["ground_truth"],
    "openrlhf": lambda row: row["label"],
    "trl": lambda row: row["reference"],
}


@pytest.fixture(scope="module")
def reward():
    return text2opt.SolverReward(workers=1)


@pytest.fixture
def exported(tmp_path):
    def exported(dataset, format="trl", **settings):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.parquet"
        return text2opt.export(dataset, path, format=format, **settings), pq.read_table(path)

    return exported


@pytest.mark.parametrize(("format", "form"), [("verl", "bind"), ("openrlhf", "plan")])
def test_an_exported_problem_does_not_reward_its_remembered_answer(exported, reward, format, form):
    given = bundled_rows("transportation", "train")[0]
    posed = next(row for row in bundled_rows(form, "train") if row["id"] == given["id"])
    counts, table = exported([given], format, form=form)
    (row,) = table.to_pylist()
    assert row["prompt"] == posed["prompt"]
    assert {name for name, count in counts.items() if count} == {"exported"}
    remembered = f"data = {given['data']}\n{posed['solution']}"
    replies = [fenced(posed["solution"]), fenced(remembered)]
    assert reward(replies, reference=[REFERENCE_OF[format](row)] * 2) == [1, 0]


@pytest.mark.parametrize("format", REFERENCE_OF)
def test_levels_are_selected_and_any_two_files_concatenate(exported, format):
    rows = pq.read_table(bundled_files("composed", "train")[0])[:10]
    _, table = exported(rows.to_pylist(), format, difficulty="2..3")
    kept = [Reference.from_json(REFERENCE_OF[format](row)) for row in table.to_pylist()]
    assert [reference.notes["difficulty"] for reference in kept] == [2, 3, 2, 3]
    assert len(pa.concat_tables([table, exported([QUESTION], format)[1]])) == 5


def test_files_travel_byte_for_byte(exported, reward, tmp_path, monkeypatch):
    contents = {"a.csv": "é,1\r\n".encode(), "b.bin": bytes(range(256))}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "q.jsonl").write_text(json.dumps(QUESTION | {"files": list(contents)}))
    (row,) = exported(tmp_path / "q.jsonl")[1].to_pylist()
    monkeypatch.setattr(problem_files, "_cache", lambda: tmp_path / "another machine's cache")
    check = f"assert all(open(n, 'rb').read() == b for n, b in {contents!r}.items())\n"
    assert reward([fenced(check + worth(4))], reference=[row["reference"]]) == [1]


def test_what_is_weak_or_left_out_is_counted(exported, monkeypatch, capsys):
    monkeypatch.setattr(exporting, "MAX_REFERENCE_BYTES", 50_000)
    reworded, undescribed = bundled_rows("transportation", "train")[:2]
    reference = json.loads(undescribed["reference"])
    reference["notes"]["bind"]["description"] = ""  # as --no-description leaves it
    rows = [
        reworded | {"prompt": "In my own words."},
        undescribed | {"reference": json.dumps(reference)},
        QUESTION,
        QUESTION | {"id": "blank", "answer": None},
        QUESTION | {"id": "large", "files": {"a.csv": "1\n" * 25_000}},
    ]
    counts, _ = exported(rows)
    assert counts == {
        "exported": 3,
        "no_hidden_instance": 2,
        "reworded": 1,
        "unlabelled": 1,
        "too_large": 1,
    }
    assert "2 of the problems have no form with a hidden instance" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("dataset", "settings", "message"),
    [
        ("scale", {"split": "test"}, "holds test problems"),
        ("discrete", {}, "has no split 'train'"),
        ("scale", {"difficulty": 1}, "have no difficulty"),
        ("scale", {"difficulty": "hard"}, "a level or a range"),
        ("scale", {"format": "slime"}, "choose from verl, openrlhf, trl"),
        ("scale", {"form": "text"}, "choose from bind, plan"),
        ("scale", {"test_problems": True}, "refuse, drop or keep"),
        ([QUESTION | {"answer": None}], {}, "No problem is left to export. 1 of the problems"),
    ],
)
def test_a_refusal_leaves_no_file(exported, tmp_path, dataset, settings, message):
    with pytest.raises(InputError, match=message):
        exported(dataset, **settings)
    assert not list(tmp_path.iterdir())


def test_from_generate_to_export(cli, read_jsonl, tmp_path):
    bundled = ("transportation", "-n", 1, "--seed", 0, "--split", "test", "--workers", 1)
    cli("generate", *bundled, "--form", "bind", "-o", "made.jsonl")
    (made,) = read_jsonl(tmp_path / "made.jsonl")
    assert made in bundled_rows("bind")
    command = ("export", "--format", "trl", "--dataset", "made.jsonl", "-o", "out.jsonl")
    assert '--test-problems "keep"' in cli(*command, status=2).stderr
    cli(*command, "--test-problems", "keep")
    assert read_jsonl(tmp_path / "out.jsonl")[0]["reference"] == made["reference"]


def test_a_reference_in_an_answer_column_is_read_whole(tmp_path):
    rows = [{"question": "Q? Round to two decimals.", "answer": 3.33}]
    text2opt.export(rows, tmp_path / "o.jsonl", format="openrlhf")
    (row,) = load_rows(tmp_path / "o.jsonl", "train")
    assert row["reference"] == load_rows(rows, "train")[0]["reference"]
    assert row["objective"] == 3.33
