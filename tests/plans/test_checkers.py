"""The checkers of the twelve families, and the config `plan`."""

import json

import pytest

from tests.plans.mutants import OUTCOMES, cases, disagreement, plan_of, rows, trials
from text2opt.benchmarks.bundled import bundled_rows
from text2opt.benchmarks.plan import plan_row
from text2opt.errors import InputError
from text2opt.families import DEFAULT_FAMILIES
from text2opt.generation.families import get_family
from text2opt.plans.audit import audit_plan
from text2opt.problem import Reference

each_family = pytest.mark.parametrize("name", list(DEFAULT_FAMILIES))


@each_family
def test_the_checker_agrees_with_the_reference(name):
    assert {disagreement(name, *case) for case in cases(name, problems=3)} == {""}


@each_family
def test_the_checker_names_what_a_mutant_breaks(name):
    data, _ = next(cases(name))
    found = list(trials(name, data))
    assert [t for t in found if t.outcome not in OUTCOMES] == []
    assert "named" in {trial.outcome for trial in found}


@each_family
def test_rules_have_the_names_of_the_certification(name):
    family = get_family(name)
    for data, _ in cases(name, problems=3):
        assert audit_plan(family, data, plan_of(name, data)).rules.keys() <= set(
            family.program.rules
        )


@each_family
def test_the_prompt_describes_each_key(name):
    row = next(row for row in rows("test") if row["category"] == name)
    for key in Reference.from_json(row["reference"]).plan.keys:
        assert f'\n- `"{key}"`: ' in row["prompt"][0]["content"]


@pytest.mark.parametrize("split", ["test", "train"])
def test_the_config_has_the_problems_of_bind(split):
    for row, bound in zip(rows(split), bundled_rows("bind", split), strict=True):
        assert row["id"] == bound["id"]
        assert row["description"].startswith(bound["description"])
        assert json.loads(row["reference"]).keys() - json.loads(bound["reference"]) == {"checker"}
        assert json.loads(bound["reference"]).items() <= json.loads(row["reference"]).items()


@pytest.mark.parametrize("split", ["test", "train"])
def test_the_config_is_derived_from_default(split):
    derived = [plan_row(row) for row in bundled_rows("default", split)[::25]]
    assert derived == rows(split)[::25], "run: python -m dataset_scripts.build --derived-only"
    assert plan_row(derived[0]) is derived[0]


def test_a_family_without_a_checker_has_no_plan_form(monkeypatch):
    family, row = get_family("jssp"), bundled_rows("jssp")[0]
    monkeypatch.setattr(type(family), "checker", None)
    assert plan_row(row) is row
    with pytest.raises(InputError, match="JobShop has no checker"):
        family.plan_shape({})


def test_an_existing_line_is_free_whether_listed_or_not():
    name = "power_transmission"
    data, label = next(case for case in cases(name) if "existing_line" in case[0])
    plan = plan_of(name, data)
    new = [line for line in plan["lines"] if line != data["existing_line"]]
    for lines in (new, [*new, data["existing_line"][::-1]]):
        audit = audit_plan(get_family(name), data, plan | {"lines": lines})
        assert (audit.broken, audit.objective) == ([], pytest.approx(label))


@pytest.mark.parametrize(
    ("closes", "broken"),
    [
        (25, []),
        (24, ["window_closes", "service_time"]),
        (19, ["window_closes"]),
    ],
)
def test_a_premise_is_named_only_if_the_plan_would_pass_without_it(closes, broken):
    data = {
        "n_customers": 2,
        "depot_coordinates": [0, 0],
        "customer_coordinates": [[10, 0], [20, 0]],
        "customer_demands": [1, 1],
        "service_times": [5, 5],
        "time_windows": [[0, 99], [0, 99], [0, closes]],
        "vehicle_capacity": 2,
        "vehicle_fixed_cost": 1,
    }
    audit = audit_plan(get_family("vrptw"), data, {"routes": [[0, 1]]})
    assert [rule.name for rule in audit.broken] == broken


def test_an_empty_route_is_no_vehicle():
    data, label = next(case for case in cases("vrptw") if "n_vehicles" in case[0])
    routes = [[], *plan_of("vrptw", data)["routes"], []]
    audit = audit_plan(get_family("vrptw"), data, {"routes": routes})
    assert (audit.broken, audit.objective) == ([], pytest.approx(label))


@pytest.mark.parametrize(("share", "broken"), [(9e-6, []), (1e-4, ["open_capacity"])])
def test_a_closed_facility_may_ship_only_what_a_solver_lets_through(share, broken):
    name = "facility_location"
    data, _ = next(
        case for case in cases(name) if not {"single_sourcing", "max_distance"} & case[0].keys()
    )
    plan = plan_of(name, data)
    closed = [round(flag) for flag in plan["open"]].index(0)
    plan["open"][closed], plan["ship"][closed][0] = (
        share,
        share * data["facility_capacities"][closed],
    )
    assert [rule.name for rule in audit_plan(get_family(name), data, plan).broken] == broken
