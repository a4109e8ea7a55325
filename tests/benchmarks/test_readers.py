import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import text2opt
from tests.benchmarks import samples
from tests.benchmarks.samples import bakery_files, bench_problem, jsonl, shelf_files, write
from tests.programs import fenced, worth
from tests.strategies.scripted import Scripted
from text2opt.benchmarks.bind import bind_row, with_schema
from text2opt.benchmarks.formats.inputs import gives_answer_away
from text2opt.benchmarks.loading import load_rows
from text2opt.errors import InputError
from text2opt.problem import COLUMNS, Reference


def reference(row):
    return Reference.from_json(row["reference"])


def prompt(row):
    return row["prompt"][0]["content"]


@pytest.mark.parametrize(
    ("fields", "id", "category", "answer"),
    [
        ({"en_question": "Q?", "en_answer": " 12.5", "difficulty": "Easy"}, "0", "Easy", 12.5),
        ({"id": 4, "Question": "Q?", "Answer": "0", "Category": "o", "Type": "lp"}, "4", "lp", 0),
        (
            {"question": "Q?", "answer": "[18.0]", "problem_class": "['Diet', 'Mix']"},
            "0",
            "Diet",
            18,
        ),
        ({"question": "Q?", "index": 9, "results": {"Vans": "2", "Area": "7"}}, "9", "", 7),
        ({"question": "Q?", "results": {"The least cost": "7", "Vans": "2"}}, "0", "", 7),
        ({"description": "Q?", "parameters": "{}", "solution": '{"objective": 3}'}, "0", "", 3),
        (
            {"description": "Q?", "parameters": "{}", "solution": '{"variables": [3]}'},
            "0",
            "",
            None,
        ),
        ({"en_question": "Q?", "en_answer": "-99999"}, "0", "", None),
    ],
)
def test_the_fields_columns(tmp_path, fields, id, category, answer):
    (row,) = load_rows(write(tmp_path, {"set.json": jsonl(fields)}) / "set.json")
    assert (row["id"], row["category"], row["description"]) == (id, category, "Q?")
    assert reference(row).label.answer == answer


def test_every_table_format_gives_the_same_dataset(tmp_path):
    table = [{"question": "Two\nlines", "answer": "4"}, {"question": "One", "answer": "Infeasible"}]
    csv = '\ufeffQuestion;Answer\n"Two\nlines";4\nOne;Infeasible\n'
    write(tmp_path, {"a.jsonl": jsonl(*table), "a.json": table, "a.csv": csv})
    pq.write_table(pa.Table.from_pylist(table), tmp_path / "a.parquet")
    datasets = [text2opt.load_benchmark(path) for path in tmp_path.iterdir()]
    assert datasets[0].column_names == list(COLUMNS)
    assert list(datasets[0]["objective"]) == [4, None]
    assert all(each.to_list() == datasets[0].to_list() for each in datasets)


def test_old_labels_reach_no_prompt_and_blank_rows_shift_no_id(tmp_path):
    rows = [
        {"en_question": "", "en_answer": "", "is_checked": 0},
        {"en_question": "Q?", "en_answer": 1111, "original_answer": 2222, "solution": "x = 3333"},
    ]
    (row,) = load_rows(write(tmp_path, {"set.jsonl": jsonl(*rows)}))
    assert row["id"] == "1"
    assert not any(number in prompt(row) for number in ("1111", "2222", "3333"))


def test_a_column_of_notes_changes_nothing(tmp_path):
    plain, noted = "question,answer\nHow many?,5\n", "question,answer,Notes\nHow many?,5,checked\n"
    write(tmp_path, {"plain.csv": plain, "noted.csv": noted})
    assert load_rows(tmp_path / "noted.csv") == load_rows(tmp_path / "plain.csv")


def test_a_folder_of_tables_is_read_by_split(tmp_path):
    for name, answer in (("test-0", 1), ("test-1", 2), ("train", 3)):
        write(tmp_path, {f"data/{name}.jsonl": jsonl({"question": "Q?", "answer": answer})})
    assert [row["objective"] for row in load_rows(tmp_path)] == [1, 2]
    assert [row["objective"] for row in load_rows(tmp_path, "train")] == [3]


def test_a_keyword_contract_is_shown_and_called(tmp_path, grader):
    (row,) = load_rows(write(tmp_path, bakery_files()))
    assert samples.BAKERY_SCAFFOLD.strip() in prompt(row)
    assert not any(secret in prompt(row) for secret in ("15", "25", "170"))
    assert grader.grade(fenced(samples.BAKERY_PROGRAM), reference(row)).verdict == "correct"
    echo = "import gurobipy\ndef prob_7(loaves, cakes):\n    return 3 * loaves + 5 * cakes"
    assert grader.grade(fenced(echo), reference(row)).verdict == "no_solve"


def test_a_dict_contract_with_a_second_sample_as_its_twin(tmp_path, grader):
    (row,) = load_rows(write(tmp_path, shelf_files((12, 84), (13, 91))))
    for part in ("Background: A shop", "1. At most", "(shape: Kinds)", "def solve(", "with PuLP"):
        assert part in prompt(row)
    assert not any(secret in prompt(row) for secret in ("84", "987654"))
    assert grader.grade(fenced(samples.SHELF_PROGRAM), reference(row)).verdict == "correct"
    fixed = samples.SHELF_PROGRAM.replace('data["Room"]', "12")
    assert grader.grade(fenced(fixed), reference(row)).verdict == "wrong_objective"


def test_a_bound_contract_still_asks_for_its_function(tmp_path):
    (row,) = load_rows(write(tmp_path, shelf_files((12, 84))))
    bound = with_schema(bind_row(row))
    assert '`data["Room"]`' in prompt(bound)
    assert prompt(bound).partition("\n---\n")[2] == prompt(row).partition("\n---\n")[2] != ""


@pytest.mark.parametrize(
    "scaffold",
    [
        f"\n {samples.BAKERY_SCAFFOLD}",
        f" python\n{samples.BAKERY_SCAFFOLD}",
        f"with open('written', 'w') as file:\n    file.write({samples.BAKERY_SCAFFOLD!r})",
    ],
)
def test_damaged_scaffolds_are_mended_and_never_run(tmp_path, monkeypatch, scaffold):
    monkeypatch.chdir(tmp_path)
    (row,) = load_rows(write(tmp_path, bakery_files(scaffold=scaffold)))
    assert row["description"].endswith(f"```python\n{samples.BAKERY_SCAFFOLD}```")
    assert not (tmp_path / "written").exists()


def test_an_input_named_by_a_number_fits_the_scaffold(tmp_path):
    (row,) = load_rows(write(tmp_path, bakery_files({"40": 40}, "def prob_7(_40): ...")))
    assert json.loads(reference(row).data) == {"_40": 40}


@pytest.mark.parametrize(
    ("inputs", "leaks"),
    [
        ({"loaves": 15, "cakes": 25}, True),
        ({"oven": 40, "eggs": 90, "loaves": 15, "cakes": 25}, True),
        ({"earnings": 170}, True),
        ({"loaves": 0, "cakes": 0}, False),
        ({"loaves": 14, "cakes": 23}, False),
        ({"oven": 40, "eggs": 90, "loaf": 3, "cake": 5}, False),
    ],
)
def test_inputs_that_give_the_answer_away(inputs, leaks):
    assert gives_answer_away(inputs, samples.BAKERY, 170) is leaks


def test_the_flag_shows_in_the_summaries_of_grade_and_eval(tmp_path, cli):
    write(tmp_path / "set", bakery_files() | shelf_files((12, 84)))
    reply = fenced(samples.BAKERY_PROGRAM)
    write(tmp_path, {"replies.jsonl": jsonl({"id": "prob_7", "response": reply})})
    done = cli("grade", "replies.jsonl", "--dataset", "set", "-o", "run", "--protocol", "ormind")
    assert "Test inputs give the answer away: prob_7" in done.stdout
    assert "SR 100.0%  MFFR 0.0%  IEFR 0.0%" in done.stdout
    graded = json.loads((tmp_path / "run/summary.json").read_text())
    asked = text2opt.run_eval(Scripted(reply), tmp_path / "asked", dataset=tmp_path / "set")
    assert graded["flags"] == asked["flags"] == {"answer_in_inputs": ["prob_7"]}


def test_folders_of_statements(tmp_path):
    files = {
        "a/p10/desc.txt": "Ten.",
        "a/p10/answer.txt": "10\n",
        "a/p2/Desc.txt": "\ufeffTwo.",
        "b/p2/desc.txt": "Other.",
        "b/p2/solution.json": {"variables": {"x": 1}, "objective": 0},
        "b/.DS_Store": "",
    }
    rows = load_rows(write(tmp_path, files))
    found = [(r["id"], r["category"], r["description"], r["objective"]) for r in rows]
    assert found == [
        ("a/p2", "a", "Two.", None),
        ("p10", "a", "Ten.", 10),
        ("b/p2", "b", "Other.", 0),
    ]
    assert load_rows(tmp_path / "a/p10/desc.txt")[0]["objective"] == 10


@pytest.mark.parametrize(
    ("statement", "is_given"), [("At most 17.", False), ("At most Cap.", True)]
)
def test_parameters_go_to_the_program_only_if_not_stated(tmp_path, grader, statement, is_given):
    opening = "import json\nwith open('/home/x/parameters.json', 'r') as f: d = json.load(f)\n"
    files = {
        "0/description.txt": statement,
        "0/parameters.json": {"Cap": 17},
        "0/solution.json": {"objective": 17},
        "0/optimus_code.py": opening + worth("d['Cap']"),
    }
    (row,) = load_rows(write(tmp_path, files))
    assert (reference(row).data is not None) is ('`data["Cap"]`' in prompt(row)) is is_given
    assert grader.grade_program(row["solution"], reference(row)).verdict == "correct"


def test_text2opt_bench_tree(tmp_path):
    shipping = "Template/basic_template/transportation"
    files = {
        f"{shipping}/small/trans_001.json": bench_problem(gold_solution=fenced(worth(28))),
        f"{shipping}/small_prose/trans_001.json": bench_problem(LLM_description="In prose."),
        "Unstructured/resource_allocation/eval/p1.json": bench_problem(
            {}, 5, "resource allocation"
        ),
        "Unstructured/resource_allocation/train/p1.json": bench_problem(
            {}, 6, "resource allocation"
        ),
        "api_keys/keys.json": {"key": "none"},
    }
    first, second = load_rows(write(tmp_path, files))
    assert (first["id"], first["category"], first["objective"]) == (
        "trans_001",
        "transportation",
        28,
    )
    assert first["solution"].strip() == worth(28).strip()
    assert (second["category"], second["data"]) == ("resource_allocation", None)
    assert load_rows(tmp_path, "resource-train")[0]["objective"] == 6
    assert load_rows(tmp_path, "prose") == load_rows(tmp_path / shipping / "small_prose")
    assert load_rows(tmp_path / shipping / "small/trans_001.json") == [first]
    bound = prompt(bind_row(first))
    assert 'Supplies: `data["supplies"]` Costs: (lane costs: see `data`)' in bound
    assert "[10, 10]" not in bound


def test_the_published_text2opt_bench_samples(shared):
    rows = load_rows(shared / "data/text2opt-bench/samples")
    assert [row["id"] for row in rows] == ["trans_004", "problem_00004", "problem_00026"]
    assert rows[0]["objective"] == 2290.89


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"a.csv": "title,year\nx,1\n"},
            r"found the columns title, year, but expected a question \(",
        ),
        ({"notes.md": ""}, "holds notes.md, but expected a table of questions"),
        ({"a.csv": "", "b.csv": ""}, r"several tables \(a.csv, b.csv\)"),
        ({"a.json": bench_problem(), "b.json": "{\n"}, "b.json, line 2: not valid JSON"),
        ({"a.json": {"gurobi_result": 1}}, "found gurobi_result, but expected a Text2Opt-Bench"),
        (bakery_files() | {"prob_7/data.json": [3]}, "prob_7: data.json must list samples"),
        (bakery_files(scaffold="pass"), "prob_7: code_example.py defines no function"),
        ({"p/input_targets.json": {}}, "needs background, objective"),
        ({"p/desc.txt": "Q?", "p/answer.txt": "many"}, "p: the answer 'many' is not a number"),
    ],
)
def test_bad_input_is_named(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_rows(write(tmp_path, files))


def test_grading_a_plain_file_imports_no_reader(tmp_path):
    write(tmp_path, {"replies.jsonl": jsonl({"response": "None.", "answer": 1})})
    script = (
        "import sys; from text2opt.cli.app import app\n"
        "app(['grade', 'replies.jsonl', '-o', 'run'], standalone_mode=False)\n"
        "print(*sorted(m for m in sys.modules if m.startswith('text2opt.benchmarks.')))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    loaded = done.stdout.splitlines()[-1].split()
    light = ("flags", "loading", "remarks", "sources")
    assert loaded == [f"text2opt.benchmarks.{name}" for name in light]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_one_object_over_several_lines(tmp_path, newline):
    lines = ('{"results": {', '"Profit": 3},', '"question": "Q?"}')
    (tmp_path / "one.json").write_bytes(newline.join(lines).encode())
    assert load_rows(tmp_path / "one.json")[0]["objective"] == 3


STOOLS = "A shop has 20 planks. What is the most it can earn?"


@pytest.mark.parametrize(
    ("files", "id"),
    [
        ({"set.json": json.dumps({"p1": {"description": STOOLS, "ground_truth": 42}})}, "p1"),
        ({"set.json": json.dumps([{"task_id": 5, "description": STOOLS, "label": 42}])}, "5"),
        ({"set.csv": f"Query,Label\n{STOOLS},42\n"}, "0"),
        ({"set.csv": f"Prompt,Answer\n{STOOLS},42\n"}, "0"),
        ({"p1/question.txt": STOOLS, "p1/answer.json": '{"status": "optimal", "obj": 42}'}, "p1"),
    ],
)
def test_other_names_and_layouts(tmp_path, files, id):
    write(tmp_path, files)
    (row,) = load_rows(tmp_path)
    assert (row["id"], row["description"], row["objective"]) == (id, STOOLS, 42)
