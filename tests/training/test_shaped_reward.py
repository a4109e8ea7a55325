import json
import re
from dataclasses import replace

import pytest

from tests.docs_files import ROOT
from tests.policies import HONEST, SESSION, earnings, first_rows, programs, without_one_rule
from tests.programs import fenced
from text2opt import SolverReward
from text2opt.problem import Reference

SHAPED = SolverReward(shaped=True)
FAMILIES = {
    "composed": ("blending", "network", "portfolio", "production", "rostering", "routing"),
    "bind": ("facility_location", "transportation"),
}


def highest_in_the_manual(config):
    manual = (ROOT / "docs/reward.md").read_text()
    rows = re.findall(r"^\| (.+?) \| [\d.]+ \| ([\d.]+) \| [\d.]+ \| ([\d.]+) \|$", manual, re.M)
    return {name: float(row[config == "bind"]) for name, *row in rows}


@pytest.mark.parametrize("config", FAMILIES)
def test_no_policy_earns_more_than_the_manual_says(config):
    highest = highest_in_the_manual(config)
    for row in (row for row in first_rows(config, 1) if row["category"] in FAMILIES[config]):
        earned = {
            name: [one.reward for one in scores] for name, scores in earnings(row, SHAPED).items()
        }
        assert earned.keys() == highest.keys()
        assert {name for name in earned if max(earned[name]) > highest[name] + 0.005} == set()
        assert earned.pop("Is the reference program") == [1]
        honest = earned.pop(HONEST)
        if config == "bind":  # only a number is checked, and these two may come as near
            del earned["Pads it, and varies it with the data"]
            del earned["Finds the emptiest feasible plan"]
        assert max(map(max, earned.values())) < min(honest), row["id"]


@pytest.fixture(scope="module")
def row():
    return next(row for row in first_rows("composed", 1) if row["category"] == "production")


def test_the_reward_rises_from_no_program_to_the_optimum_and_changes_no_verdict(row):
    lazy = programs(row)
    steps = [
        "print('{}')",
        lazy["Prints an empty plan"],
        lazy["Finds the emptiest feasible plan"],
        without_one_rule(row)[0],
        row["solution"],
    ]
    columns = list(map(fenced, steps)), [row["reference"]] * len(steps)
    shaped, plain = SHAPED.score_all(*columns), SolverReward().score_all(*columns)
    rewards = [score.reward for score in shaped]
    assert rewards == sorted(set(rewards))
    assert [score.verdict for score in shaped[1:3]] == ["wrong_solution", "wrong_objective"]
    assert 0 < shaped[1].rules_kept < shaped[2].rules_kept == 1
    assert [score.metrics() for score in shaped] == [score.metrics() for score in plain]
    assert [score.reward for score in plain] == [0, 0, 0, 0, 1]


def test_the_shown_instance_earns_nothing(row):
    reference = Reference.from_json(row["reference"])
    is_shown = " and ".join(
        f"open({name!r}).read() == {text!r}" for name, text in reference.files.items()
    )
    only_there = fenced(f"assert {is_shown}\n{row['solution']}")
    assert SHAPED([only_there] * 2, [reference, replace(reference, twins=())]) == [0, 1]


def test_a_forged_report_gives_figures_that_can_be_averaged():
    solve = "{'status': 'optimal', 'objective': -1.7e308, 'shape': [10**400, -1, True]}"
    score = SHAPED.score(fenced(f"{SESSION}solving.session.record(None, {solve})"), 1e-9)
    assert (score.verdict, score.reward, score.gap) == ("wrong_objective", 0, 1)
    json.dumps(score.metrics(), allow_nan=False)
