"""What power_transmission, modified_facility_location and resource_allocation each promise."""

import json
from collections import Counter

import pytest

from text2opt.benchmarks.bundled import bundled_rows
from text2opt.generation import problems
from text2opt.generation.families import get_family, power_transmission
from text2opt.generation.families.modified_facility_location import ALTERNATIVES
from text2opt.generation.program import SOLVE_LINE
from text2opt.generation.recipe import Recipe
from text2opt.generation.solving import build, prove


def instances(name):
    return [json.loads(row["data"]) for row in bundled_rows(name)]


def test_power_transmission_losses_are_a_real_part_of_the_objective():
    family = get_family("power_transmission")
    for data in instances("power_transmission")[:10]:
        assert 0.01 <= prove(family.program.solution(data), data).squared_share < 1


def test_power_transmission_redraws_an_instance_with_small_losses(monkeypatch):
    monkeypatch.setattr(power_transmission.PowerTransmission, "least_squared_share", 0.99)
    monkeypatch.setattr(problems, "ATTEMPTS", 1)
    with pytest.raises(problems.ShortfallError, match="quadratic terms are under 99%"):
        problems.draw_problem(Recipe("power_transmission", "test"), 0)


def test_modified_facility_location_has_one_modifier_of_each_pair():
    for data in instances("modified_facility_location"):
        assert [len({*pair} & {*data["modifiers"]}) for pair in ALTERNATIVES] == [1, 1, 1]


def test_resource_allocation_has_lps_and_milps_of_both_senses():
    program, kinds = get_family("resource_allocation").program, Counter()
    for data in instances("resource_allocation"):
        with build(program.solution(data), data) as model:
            kinds[model.IsMIP, model.ModelSense] += 1
    assert len(kinds) == 4
    assert min(kinds.values()) >= 25


def test_resource_allocation_has_a_mutant_that_drops_each_row():
    family = get_family("resource_allocation")

    def row_names(code, data):
        names = {"data": data}
        exec(code.partition(SOLVE_LINE)[0], names)
        names["model"].update()
        return {row.ConstrName for row in names["model"].getConstrs()}

    for data in instances("resource_allocation")[:10]:
        rows = row_names(family.program.solution(data), data)
        mutants = [mutant for mutant in family.mutants(data) if "[" in mutant.rule]
        assert len(mutants) == data["n_resources"] + data["n_targets"]
        assert all(rows - row_names(mutant.code, data) == {mutant.rule} for mutant in mutants)


def test_resource_allocation_reproduces_the_published_optima(shared):
    paths = list(shared.glob("data/text2opt-bench/samples/**/resource_allocation/eval/*.json"))
    assert paths
    for path in paths:
        problem = json.loads(path.read_text())
        columns, rows = list(problem["variables"].values()), problem["constraints"]
        limits = [name for name in rows if rows[name]["sense"] != ">="]
        targets = [name for name in rows if rows[name]["sense"] != "<="]
        data = {
            "maximize": problem["meta"]["goal"] == "MAXIMIZE",
            "n_activities": len(columns),
            "n_resources": len(limits),
            "n_targets": len(targets),
            "unit_values": [column["objective_linear_coefficient"] for column in columns],
            "ceilings": [column["range"][1] for column in columns],
            "usage": [[c["resource_costs"].get(name, 0) for name in limits] for c in columns],
            "yields": [[c["resource_costs"].get(name, 0) for name in targets] for c in columns],
            "available": [rows[name]["rhs"] for name in limits],
            "required": [rows[name]["rhs"] for name in targets],
            "whole_activities": [j for j, c in enumerate(columns) if c["type"] == "Integer"],
        }
        found = prove(get_family("resource_allocation").program.code, data).value
        assert found == pytest.approx(problem["gurobi_result"]["theoretical_optimum"], rel=1e-7)
