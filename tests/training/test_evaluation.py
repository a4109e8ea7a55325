"""Replies here are scripted. They show how a card's figures are worked out."""

from types import SimpleNamespace

import pytest

from tests.programs import fenced
from tests.strategies.scripted import RIGHT, Scripted, write_questions
from text2opt import run_eval
from text2opt.errors import Text2OptError
from text2opt.models.base import OutageError
from text2opt.training import evaluation
from text2opt.training.recipe import SftRecipe


@pytest.fixture
def measure(tmp_path, monkeypatch):
    def measure(*replies):
        def scripted(_, folder, **options):
            return run_eval(Scripted(*replies), folder, workers=1, **options)

        monkeypatch.setattr(evaluation, "run_eval", scripted)
        questions = write_questions(tmp_path / "questions.jsonl", 4)
        recipe = SftRecipe.read(None, {"model": "base", "eval_dataset": str(questions)})
        config = SimpleNamespace(model_init_kwargs=None, trust_remote_code=False)
        (planned,) = evaluation.plan_evaluations(recipe, config, "direct", [])
        return planned.run(tmp_path / "out")["after"]

    return measure


def test_a_reply_that_is_ungradable_by_its_own_choice_is_wrong(measure):
    figures = measure(fenced("import xpress\nxpress.problem().solve()"), RIGHT)
    assert (figures["accuracy"], figures["problems"]) == (0.75, 4)


def test_our_own_fault_gives_no_figure(measure):
    with pytest.raises(Text2OptError, match="again to resume"):
        measure(OutageError("Down."), RIGHT)
