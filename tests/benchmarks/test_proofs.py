import json
import random
from collections import Counter
from itertools import pairwise, permutations

import pytest

from dataset_scripts import labels as script
from tests.benchmarks.samples import jsonl, write
from tests.programs import fenced, worth
from text2opt import grade
from text2opt.benchmarks import errata, proofs
from text2opt.benchmarks.audit import audit
from text2opt.benchmarks.loading import fingerprint, load_rows
from text2opt.commands.rescoring import rescore_run
from text2opt.generation import solving
from text2opt.generation.outcomes import Solution
from text2opt.labels import NO_OPTIMUM, Label, parse_label

SERVINGS = "x, = amounts(1)\nminimize(3*x, 2*x >= 5)"
TEXTS = {"meal": "It\u2019s the cheapest  meal.", "cut": "Half of this is"}


def rows_of(folder, name, *problems, errata=False):
    lines = ({"id": str(n), "question": q, "answer": a} for n, (q, a) in enumerate(problems))
    write(folder, {name: jsonl(*lines)})
    return load_rows(folder / name, errata=errata)


@pytest.fixture
def settled(tmp_path, monkeypatch):
    """Two editions of two problems, with the errata that the script writes for them."""
    meal, cut = (errata.text_key({"description": text}) for text in TEXTS.values())
    table = {meal: proofs.LabelProof("a", SERVINGS), cut: proofs.LabelProof("b", flaw="Cut off.")}
    monkeypatch.setattr(proofs, "proofs", lambda: table)
    monkeypatch.setattr(errata, "TABLE", tmp_path / "errata.json")
    errata.TABLE.write_text("[]")
    garbled = TEXTS["meal"].encode().decode("cp1252").replace("  ", "\n")
    editions = {
        "first": rows_of(tmp_path, "first.jsonl", (TEXTS["meal"], 9), (TEXTS["cut"], 1)),
        "second": rows_of(tmp_path, "second.jsonl", (garbled, 4), ("It is the cheapest meal.", 4)),
    }
    counts = script.write_errata(editions, {meal: {}, cut: {}})
    errata._by_key.cache_clear()
    yield editions, counts
    errata._by_key.cache_clear()


def test_every_shipped_erratum_is_proved(cli):
    count = sum("old" in entry for entry in errata.entries())
    assert (
        cli("verify", "--errata").stdout == f"Errata proved by two solvers: {count} of {count}.\n"
    )


def test_the_shipped_tables_agree():
    table = errata.entries()
    assert len({(each["key"], json.dumps(each.get("old", ""))) for each in table}) == len(table)
    assert all(each["benchmark"] and each["id"] for each in table)
    assert all(
        each["flaw"] == proofs.proofs()[each["key"]].flaw for each in table if "flaw" in each
    )


def test_each_combination_of_readings_is_solved_once():
    program = """x, = amounts(1)
minimize(x, 2*x >= either("low", 3, "high", 5), x <= either("loose", 9, "tight", 2))"""
    optima = proofs.solve_readings(program)
    assert Counter(optima.values()) == {2: 2, 1.5: 2, 3: 1, 2.5: 1, None: 2}
    assert optima["fractions, high, loose"] == 2.5
    assert sorted(proofs.answers(optima)) == [1.5, 2, 2.5, 3]


@pytest.mark.parametrize("seed", range(5))
def test_a_tour_is_the_best_of_all_orders(seed):
    rng = random.Random(seed)
    # Two cheap clusters, so that subtours would win.
    costs = [[rng.randint(1, 9) + 50 * (a < 3 <= b) for b in range(a + 1, 6)] for a in range(5)]
    best = min(
        sum(costs[min(a, b)][abs(a - b) - 1] for a, b in pairwise((0, *order, 0)))
        for order in permutations(range(1, 6))
    )
    assert proofs.solve_readings(f"tour(*{costs})") == {"": best}


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        (4, [9, 7.5], None),
        (4, 9, "but the label is 9"),
        (4, [9, 7.5, 4], "but the label is [9.0, 7.5, 4.0]"),
        (4, NO_OPTIMUM, "but the label is No Best Solution"),
        ([7.5, 9], 4, "the erratum is not needed"),
    ],
)
def test_a_proof_refuses_any_other_erratum(old, new, fault):
    found = proofs.fault(proofs.LabelProof("", SERVINGS), parse_label(old), {"new": new})
    assert fault in found if fault else found is None


def test_a_proof_needs_both_solvers(monkeypatch):
    monkeypatch.setattr(solving, "by_highs", lambda *_, **__: Solution(1.0, None))
    for program in (SERVINGS, "x, = whole(1)\nminimize(x, x <= -1)"):
        assert "disagree" in proofs.fault(proofs.LabelProof("", program), Label((9,)), None)


def test_an_erratum_reaches_each_edition_but_no_rewritten_text(settled, tmp_path):
    editions, counts = settled
    assert counts == {"first": {"Several readings": 1, "Ill-posed": 1}, "second": {"Wrong": 1}}
    loaded = {name: load_rows(tmp_path / f"{name}.jsonl") for name in editions}
    cells = [json.loads(row["reference"]) for rows in loaded.values() for row in rows]
    assert [(cell["answer"], cell.get("notes", {}).get("flags")) for cell in cells] == [
        ([9, 7.5], ["several_readings"]),
        (1, ["ill_posed"]),
        ([9, 7.5], ["several_readings"]),
        (4, None),
    ]
    assert all(fingerprint(loaded[name]) == fingerprint(editions[name]) for name in editions)
    assert list(map(errata.corrected, loaded["first"])) == loaded["first"]


def test_verify_runs_the_proofs_of_a_dataset(settled, tmp_path, grader):
    meal, cut = audit(settled[0]["first"], grader)
    assert (meal.proved, cut.proved, cut.flaw, cut.faults) == (True, None, "Cut off.", [])
    assert "9 (whole numbers) or 7.5 (fractions)" in meal.faults[0]
    (unlisted,) = audit(rows_of(tmp_path, "third.jsonl", (TEXTS["meal"], 5)), grader)
    assert (unlisted.proved, unlisted.faults[0][-20:]) == (False, "but the label is 5.0")


def test_a_run_accepts_each_reading_and_names_it(settled, tmp_path):
    replies = [{"id": "0", "response": fenced(worth(value))} for value in (9, 7.5, 8)]
    run = grade(replies, dataset=tmp_path / "first.jsonl", output=tmp_path / "run", workers=1)
    assert [result.verdict for result in run.results] == ["correct", "correct", "wrong_objective"]
    assert run["flags"] == {"several_readings": ["0"]}
    assert rescore_run(run.path, tmp_path / "again", "default")["flags"] == run["flags"]
    published = rescore_run(run.path, tmp_path / "published", "default", errata=False)
    assert (published["accuracy"], published.get("flags")) == (pytest.approx(1 / 3), None)


def test_repeating_an_older_grade_applies_the_errata(settled, tmp_path, monkeypatch):
    replies = [{"id": "0", "response": fenced(worth(7.5))}]
    options = {"dataset": tmp_path / "first.jsonl", "output": tmp_path / "run", "workers": 1}
    with monkeypatch.context() as earlier:
        earlier.setattr(errata, "_by_key", dict)
        assert grade(replies, **options).accuracy == 0
    assert grade(replies, **options).accuracy == 1


def test_the_selection(tmp_path, monkeypatch):
    monkeypatch.setattr(script, "ANSWERED", {"replies.jsonl": {"set": "a"}})
    texts = ["editions differ", "three dispute", "two dispute", "three agree", "three scatter"]
    editions = {
        "set@a": rows_of(tmp_path, "a.jsonl", *((text, 1) for text in texts)),
        "set@b": rows_of(tmp_path, "b.jsonl", (texts[0], 2), (texts[2], 1), ("rewritten", 2)),
    }
    found = {2: [7, 7, 7], 3: [7, 7, 1], 4: [1, 1, 1], 5: [7, 8, 9]}
    replies = (
        {"id": f"set-{position}", "model": f"m{model}", "answer": 1}
        | {"expected_status": "optimal", "expected_objective": value, "expected_exception": False}
        for position, values in found.items()
        for model, value in enumerate(values)
    )
    write(tmp_path, {"replies.jsonl": jsonl(*replies)})
    assert [row["description"] for row in script.select(editions, tmp_path).values()] == texts[:2]
