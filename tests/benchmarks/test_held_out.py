import json

import pytest

from text2opt.benchmarks import held_out
from text2opt.benchmarks.bundled import bundled_rows
from text2opt.benchmarks.held_out import INDEX, refuse_overlap, statement_hash, training_rows
from text2opt.benchmarks.sources import SOURCES
from text2opt.errors import InputError

OWN = {"id": "own", "question": "Make 3 chairs.", "answer": 4}


def ids(dataset, policy="refuse", split="train"):
    return [row["id"] for row in training_rows(dataset, split, policy)]


@pytest.mark.parametrize("config", ["default", "bind", "plan", "discrete", "composed", "scale"])
def test_a_copy_of_a_test_problem_is_found_under_any_id(config):
    copy = bundled_rows(config)[-1] | {"id": "mine", "category": "mine"}
    with pytest.raises(InputError, match=r"1 of the 2 .* 'mine', which is in text2opt's test"):
        ids([OWN, copy])


def test_the_same_words_are_the_same_problem_whatever_the_other_columns():
    copy = OWN | {"id": "copy", "question": bundled_rows()[0]["description"].replace("\n", "\r\n")}
    assert ids([OWN, copy], "drop") == ["own"]
    assert ids([OWN, copy], "keep") == ["own", "copy"]
    with pytest.raises(InputError, match="1 of the 1 problems"):
        ids([copy], "drop")


@pytest.mark.parametrize("config", ["default", "plan", "scale"])
def test_our_train_splits_pass(config):
    assert len(ids(config)) == len(bundled_rows(config, "train"))


def test_a_test_split_is_refused_by_its_name(monkeypatch):
    monkeypatch.setattr(held_out, "stream_rows", lambda *_: iter([OWN]))
    for name, split in [("miplib-nl", "open-solvers"), ("large", "test"), ("NL4OPT@sirl", "test")]:
        with pytest.raises(InputError, match="holds test problems"):
            ids(name, split=split)


def test_a_benchmarks_problem_is_found_by_its_hash(tmp_path, monkeypatch):
    # If this hash changes, so must the index: python -m dataset_scripts.held_out
    assert statement_hash({"description": "Make 3\nchairs."}) == "7b3ccad98a7c"
    (index := tmp_path / "index.json").write_text('{"bwor": "000000000000 7b3ccad98a7c"}')
    monkeypatch.setattr(held_out, "INDEX", index)
    monkeypatch.setattr(held_out, "DATA", tmp_path)
    monkeypatch.setattr(held_out, "_test_sets", held_out._test_sets.__wrapped__)
    with pytest.raises(InputError, match="'own', which is in bwor"):
        ids([OWN])


def test_the_index_has_every_benchmark():
    from dataset_scripts.held_out import BY_NAME_ONLY

    assert {*json.loads(INDEX.read_text()), *BY_NAME_ONLY} == set(SOURCES)


def test_problems_that_are_given_their_data_or_files_may_share_their_words():
    for config in ("scale", "bind"):
        first, second = bundled_rows(config)[:2]
        refuse_overlap([second | {"description": first["description"]}], [first], "held out")
        with pytest.raises(InputError, match="also in held out"):
            refuse_overlap([first | {"category": "renamed"}], [first], "held out")
