"""No corrupted plan passes. Each corruption is made by walking the plan's shape, whatever it is."""

import json
import math
from copy import deepcopy
from functools import cache
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.plans.mutants import cases, plan_of
from text2opt.families import DEFAULT_FAMILIES
from text2opt.generation.families import get_family
from text2opt.grading.results import Verdict
from text2opt.grading.solutions.answers import answer_in
from text2opt.grading.solutions.plans import rule_on_plan
from text2opt.labels import Label
from text2opt.plans.audit import ABSOLUTE_SLACK, Audit, audit_plan, exceeds, snapped
from text2opt.plans.shapes import (
    AMOUNT,
    COUNT,
    WHOLE_NOISE,
    Each,
    Fields,
    ListOf,
    MalformedPlanError,
    Number,
    OneOf,
    array,
    keep_repeats,
)
from text2opt.problem import PlanContract, Reference

quick = settings(max_examples=20)
EVERY_SHAPE = Fields(
    {
        "crews": Each(["Ely", "Rye"], Fields({"size": COUNT, "lead": OneOf(["Ann", "Bo"])})),
        "open": Each([1, 2], Number(high=1, whole=True)),
        "order": ListOf(OneOf(range(3)), 3, distinct=True),
        "legs": ListOf(array(COUNT, 2), 2, distinct=True),
        "tonnes": array(AMOUNT, 2, 2),
    }
)
WELL_FORMED = {
    "crews": {"Ely": {"size": 3, "lead": "Ann"}, "Rye": {"size": 1.0, "lead": "Bo"}},
    "open": {"1": True, "2": 0},
    "order": [2, 0, 1],
    "legs": [[0, 1], [1, 0]],
    "tonnes": [[0.5, 0], [2, 1]],
}
each_family = pytest.mark.parametrize("name", list(DEFAULT_FAMILIES))
each_shape = pytest.mark.parametrize("name", [*DEFAULT_FAMILIES, "every shape"])


class Part(NamedTuple):
    """One value within a plan, which is `holder[key]`."""

    shape: object
    path: str
    holder: object
    key: object


@cache
def solved(name, having=None):
    data, label = next(case for case in cases(name) if not having or case[0].get(having))
    return data, label, plan_of(name, data)


def specimen(name):
    if name == "every shape":
        return EVERY_SHAPE, deepcopy(WELL_FORMED)
    data, _, plan = solved(name)
    return get_family(name).plan_shape(data), deepcopy(plan)


def parts(shape, value, path=""):
    if isinstance(shape, ListOf):
        inner = [(shape.item, f"{path}[{index}]", index) for index in range(len(value))]
    elif isinstance(shape, Fields):
        inner = [(shape.fields[key], f'{path}["{key}"]' if path else key, key) for key in value]
    elif isinstance(shape, Each):
        inner = [(shape.entry, f'{path}["{key}"]', key) for key in value]
    else:
        inner = []
    for kind, at, key in inner:
        yield Part(kind, at, value, key)
        yield from parts(kind, value[key], at)


def refusal(shape, plan):
    """Why the plan is refused, after it has been printed and read back."""
    text = plan if isinstance(plan, str) else json.dumps(plan)
    with pytest.raises(MalformedPlanError) as refused:
        shape.read(json.loads(text, object_pairs_hook=keep_repeats))
    return str(refused.value)


def ruling(name, plan, having=None):
    data, label, good = solved(name, having)
    answer, _ = answer_in(json.dumps(plan), list(good))
    case = Reference(Label((label,)), json.dumps(data))
    return rule_on_plan(PlanContract(name, tuple(good)), case, answer)


@each_shape
def test_the_uncorrupted_plan_passes(name):
    shape, plan = specimen(name)
    assert shape.read(plan).keys() == plan.keys()
    assert name == "every shape" or ruling(name, plan).verdict is Verdict.CORRECT


@each_shape
@quick
@given(st.data())
def test_a_bad_value_anywhere_is_refused_by_its_key(name, draws):
    shape, plan = specimen(name)
    part = draws.draw(st.sampled_from(list(parts(shape, plan))))
    bad = [math.nan, math.inf, -math.inf, 10**400, 1e300, None, "x", {"x": 1}, [[[[[None]]]]] * 99]
    bad.append(draws.draw(st.floats(max_value=-2 * WHOLE_NOISE)))
    if isinstance(part.shape, OneOf) or getattr(part.shape, "whole", False):
        bad.append(draws.draw(st.floats(0.001, 0.999)))
    if getattr(part.shape, "high", None) != 1:
        bad.append(True)
    for value in bad:
        part.holder[part.key] = value
        assert refusal(shape, plan).startswith(part.path), value


@each_shape
@quick
@given(st.data(), st.sampled_from(["missing", "extra"]))
def test_a_missing_or_extra_entry_never_passes(name, draws, fault):
    shape, plan = specimen(name)
    part = draws.draw(st.sampled_from(list(parts(shape, plan))))
    if fault == "missing":
        del part.holder[part.key]
    elif isinstance(part.holder, list):
        part.holder.insert(part.key, part.holder[part.key])
    else:
        part.holder["spare"] = part.holder[part.key]

    if isinstance(part.holder, dict):
        assert repr(part.key if fault == "missing" else "spare") in refusal(shape, plan)
    elif part.path.startswith(("routes", "lines")):  # of any length, so a rule must see it
        assert ruling(name, plan).verdict is Verdict.WRONG_SOLUTION
    else:
        assert refusal(shape, plan).startswith(part.path.rpartition("[")[0])


@each_shape
def test_a_repeated_key_is_refused_even_with_the_same_value(name):
    shape, plan = specimen(name)
    text = json.dumps(plan)
    for part in parts(shape, plan):
        if isinstance(part.holder, dict):
            entry = json.dumps({part.key: part.holder[part.key]})[1:-1]
            twice = text.replace(entry, f"{entry}, {entry}")
            assert f"the key {part.key!r} twice" in refusal(shape, twice)


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("order", [2, 0, 2.0], "order holds 2 twice"),
        ("legs", [[0, 1], [0, 1.00001]], "legs holds [0, 1] twice"),
    ],
)
def test_a_repeated_item_is_refused(key, value, reason):
    assert refusal(EVERY_SHAPE, WELL_FORMED | {key: value}) == reason


@pytest.mark.parametrize(
    ("name", "having", "key", "rule"),
    [
        ("disaster_response", None, "vehicles", "whole_vehicles"),
        ("facility_location", None, "open", "open_or_not"),
        ("modified_facility_location", None, "open", "open_or_not"),
        ("queuing_staffing", None, "staff", "whole_roster"),
        ("resource_allocation", "whole_activities", "level", "whole_units"),
        ("transportation", "integer_flows", "ship", "whole_units"),
    ],
)
@quick
@given(st.data(), st.floats(0.001, 0.999))
def test_a_fractional_count_breaks_a_rule(name, having, key, rule, draws, fraction):
    data, _, plan = deepcopy(solved(name, having))
    counts = [
        part
        for part in parts(get_family(name).plan_shape(data), plan)
        if part.path.startswith(key) and isinstance(part.shape, Number)
    ]
    if having == "whole_activities":
        counts = [counts[j] for j in data[having]]
    part = draws.draw(st.sampled_from(counts))
    part.holder[part.key] = abs(part.holder[part.key] - fraction)
    found = ruling(name, plan, having)
    assert (found.verdict, found.audit.rules[rule]) == (Verdict.WRONG_SOLUTION, 1)


def plans_of(shape):
    """Any well-formed plan, however absurd."""
    if isinstance(shape, Fields):
        return st.fixed_dictionaries({key: plans_of(kind) for key, kind in shape.fields.items()})
    if isinstance(shape, ListOf):
        sizes = {"min_size": shape.length or 0, "max_size": shape.length or 12}
        return st.lists(plans_of(shape.item), unique=shape.distinct, **sizes)
    if isinstance(shape, OneOf):
        return st.sampled_from(shape.names)
    return st.sampled_from([x for x in (0, 0, 2e-5, 0.5, 1, 7, 1e3, 9e14) if x <= shape.high])


@each_family
@settings(max_examples=10)
@given(st.data())
def test_a_checker_never_raises_on_a_well_formed_plan(name, draws):
    found = ruling(name, draws.draw(plans_of(specimen(name)[0])))
    assert found.verdict in (Verdict.WRONG_SOLUTION, Verdict.WRONG_OBJECTIVE)
    assert math.isfinite(found.objective)


@each_family
@quick
@given(st.randoms(use_true_random=True), st.sampled_from([1e-5, 9e-5, 1e-3, 7e-3]))
def test_shaving_many_entries_never_beats_the_optimum(name, random, shaving):
    """Either a rule is broken, or the gain is far below what could change a verdict."""
    data, label, _ = solved(name)
    shape, plan = specimen(name)
    sign, share = (1 if data.get("maximize") else -1), random.choice([0.5, 1])
    for part in parts(shape, plan):
        if isinstance(part.shape, Number) and random.random() < share:
            moved = part.holder[part.key] + sign * shaving
            part.holder[part.key] = min(max(0, moved), part.shape.high)
    found = ruling(name, plan)
    assert found.audit.broken or sign * (found.objective - label) <= 1e-5 * label


@quick
@given(st.integers(20, 200), st.floats(0.5, 1))
def test_the_tolerance_is_granted_once_for_a_sum(sources, share):
    """Each source ships too little by a tolerable amount, but the shortfalls add up."""
    family = get_family("transportation")
    data = {"integer_flows": False, "num_sources": sources, "num_destinations": 1}
    data |= {"supplies": [1] * sources, "demands": [sources], "cost_matrix": [[1]] * sources}
    for amount, broken in ((1, []), (1 - share * ABSOLUTE_SLACK, ["demand"])):
        audit = audit_plan(family, data, {"ship": [[amount]] * sources})
        assert [rule.name for rule in audit.broken] == broken


@quick
@given(st.integers(2, 200), st.floats(0, 0.1))
def test_small_overlaps_do_not_add_up_to_a_shorter_schedule(jobs, overlap):
    data = {"n_jobs": jobs, "n_machines": 1, "processing_times": [[5]] * jobs}
    data["machine_assignments"] = [[0]] * jobs
    overlap /= jobs
    audit = audit_plan(
        get_family("jssp"), data, {"start": [[j * (5 - overlap)] for j in range(jobs)]}
    )
    assert audit.broken or audit.objective == 5 * jobs


@given(st.integers(0, 10**6), st.integers(0, 2**12), st.integers(0, 50))
def test_snapping_keeps_a_schedule_feasible(whole, fraction, duration):
    start = whole + fraction / 2**12
    assert snapped(start + duration) == snapped(start) + duration


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_a_sum_that_is_not_finite_meets_no_limit(value):
    rule = (audit := Audit()).rule("cap", "Cap")
    rule.at_most(value, 5)
    rule.at_least(-value, 5)
    rule.equal(value, 5)
    assert audit.rules == {"cap": 3}
    assert not exceeds(5, math.inf)
