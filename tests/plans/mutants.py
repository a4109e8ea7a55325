"""Sets each family's checker against its reference program, on optimal plans and on mutants'.

python -m tests.plans.mutants      grades every bundled solution, on its instance and twin
python -m tests.plans.mutants N    the mutants of the first N test problems of each family
"""

import json
import math
import sys
from collections import Counter
from functools import cache
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

from tests.programs import fenced
from text2opt.benchmarks.bundled import bundled_rows
from text2opt.families import DEFAULT_FAMILIES
from text2opt.generation import solving
from text2opt.generation.families import get_family
from text2opt.generation.program import SOLVE_LINE
from text2opt.generation.recipe import SPLITS
from text2opt.grading.grader import Grader
from text2opt.plans.audit import audit_plan
from text2opt.problem import Reference

ENCODES = [
    ("facility_location", "all_or_none", "single_sourcing"),
    ("jssp", "either_order", "no_overlap"),
    ("multiobjective_transportation", "lane_open used_or_not", "supplier_limit"),
    ("rcpsp", "either_order", "resources"),
    (
        "stochastic_transportation",
        "demand short_if_waived waived_or_not waiver_count",
        "service_level",
    ),
    ("vrptw", "leave", "arrive"),
    ("vrptw", "timing", "window_closes back_by_closing"),
]
"""Mutants that are named after a helper row or variable of the reference, which the problem does
not state. Each has the stated rule that it encodes, and the checker must name that."""

LOST_IN_PRINTING = [
    ("multiobjective_transportation", "min_order", "dual_sourced"),  # by a lane with no load
    ("power_transmission", "built_or_not", "needs_line"),
    ("rcpsp", "one_mode whole_modes", "budget precedence resources deadlines min_lags max_lags"),
    ("vrptw", "whole_legs", "arrive"),
]
"""Mutants whose mistake the plan's form cannot hold, such as half a mode. The printed plan obeys
the mutant's rule, and the checker must name one of these, which it does break."""

OUTCOMES = ("named", "encoded", "lost in printing", "feasible", "no plan")

_VARIABLES = {"recourse": "rush"}


def cases(name, split="test", problems=None):
    """The instance and the label of each problem, and of its twin."""
    for row in [row for row in rows(split) if row["category"] == name][:problems]:
        reference = Reference.from_json(row["reference"])
        for case in (reference, *reference.twins):
            yield json.loads(case.data), case.label.values[0]


@cache
def rows(split):
    return bundled_rows("plan", split)


def plan_of(name, data, code=None):
    """The plan that the reference, or else this mutant of it, would print. None if it has none."""
    family = get_family(name)
    names = {"data": data}
    # Gurobi's default heuristics stay on, as in a reply: their plans have the most noise.
    quiet = "\nmodel.Params.OutputFlag, model.Params.Threads, model.Params.MIPGap = 0, 1, 0"
    program = family.with_planning(code or family.program.solution(data))
    solving_part, _, planning = program.partition(SOLVE_LINE)
    exec(solving_part + quiet + SOLVE_LINE, names)
    with names["model"] as model:
        if not model.SolCount:
            return None
        exec(planning, names)
    return json.loads(json.dumps(names["plan"]))


def disagreement(name, data, label):
    """What the checker has against the reference's optimal plan, if anything."""
    audit = audit_plan(get_family(name), data, plan_of(name, data))
    if audit.broken or not math.isclose(audit.objective, label, rel_tol=1e-6):
        return f"{audit.broken}: {audit.objective}, against {label}"
    return ""


def entries(value, *at):
    """Each number in nested lists, with its positions."""
    if isinstance(value, list):
        for position, item in enumerate(value):
            yield from entries(item, *at, position)
    else:
        yield at, value


def _pins(name, data, plan):
    """The values that a plan gives the reference's variables, by name and position."""
    if name == "vrptw":
        stops = ([0, *(customer + 1 for customer in route), 0] for route in plan["routes"])
        legs = Counter(leg for route in stops for leg in pairwise(route))
        return {
            ("drive", *leg): legs[leg] for leg in permutations(range(data["n_customers"] + 1), 2)
        }
    pins = {
        (_VARIABLES.get(key, key), *at): x
        for key in plan.keys() - {"lines", "mode"}
        for at, x in entries(plan[key])
    }
    pins |= {("mode", i, mode): 1 for i, mode in enumerate(plan.get("mode", ()))}
    if "lines" in plan:
        lines = [*plan["lines"], data.get("existing_line")]
        pairs = combinations(range(data["n_nodes"]), 2)
        pins |= {("built", *pair): int(list(pair) in lines) for pair in pairs}
    return pins


def value_by_reference(name, data, plan):
    """The reference's objective with the plan's decisions fixed, or None if it cannot have them."""
    code = get_family(name).program.solution(data)
    if name == "queuing_staffing":
        # The reference knows only the smallest teams, but a plan may have larger ones.
        larger = "team = {(k, s): max(n, round(data['staff'][k][s])) for (k, s), n in team.items()}"
        staff = (
            "\nstaff = model.addVars(pairs, name='staff')"
            "\nmodel.addConstrs(staff[p] == team[p] * assign[p] for p in pairs)"
        )
        code = code.replace("model = gp", f"{larger}\nmodel = gp")
        code = code.replace(SOLVE_LINE, staff + SOLVE_LINE)
    # Nor does it know schedules that end later than a best one can.
    code = code.replace("horizon = ", "horizon = 10 * ")
    with solving.build(code, data | plan) as model:
        for (key, *at), value in _pins(name, data, plan).items():
            variable = model.getVarByName(f"{key}[{','.join(map(str, at))}]")
            if variable is not None:
                model.addConstr(variable == [value - 1e-4, value + 1e-4])  # for its noise
            elif abs(value) > 1e-6:
                return None
        model.optimize()
        return model.ObjVal if model.SolCount else None


class Trial(NamedTuple):
    """What came of one mutant's plan."""

    rule: str
    outcome: str
    """One of `OUTCOMES`. Anything else is a fault."""


def _listed(table, name, rule):
    listed = (shown for of, rules, shown in table if of == name and rule in rules.split())
    return set(next(listed, "").split())


def trials(name, data):
    """The reference says whether each mutant's plan is feasible, and the checker must agree."""
    family = get_family(name)
    for mutant in family.mutants(data):
        rule = mutant.rule.partition("[")[0]
        if (plan := plan_of(name, data, mutant.code)) is None:
            yield Trial(rule, "no plan")
            continue
        audit, value = audit_plan(family, data, plan), value_by_reference(name, data, plan)
        named = {broken.name for broken in audit.broken}
        if value is not None:
            agrees = not named and math.isclose(audit.objective, value, rel_tol=1e-4)
            outcome = "feasible" if agrees else f"{named}, {audit.objective} against {value}"
        elif rule in named:
            outcome = "named"
        elif named & _listed(ENCODES, name, rule):
            outcome = "encoded"
        elif named & _listed(LOST_IN_PRINTING, name, rule):
            outcome = "lost in printing"
        else:
            outcome = f"infeasible, but the checker names {named or 'nothing'}"
        yield Trial(rule, outcome)


def report_mutants(problems):
    total = Counter()
    for name in DEFAULT_FAMILIES:
        shown = list(cases(name, problems=problems))[::2]
        found = Counter(trial for data, _ in shown for trial in trials(name, data))
        total.update(trial.outcome for trial in found.elements())
        print(name, {t: n for t, n in found.items() if t.outcome not in ("named", "feasible")})
    print(dict(total))


def report_optima():
    with Grader() as grader:
        for name in DEFAULT_FAMILIES:
            every = [row for split in SPLITS for row in rows(split) if row["category"] == name]
            results = grader.grade_all(
                (fenced(row["solution"]), Reference.from_json(row["reference"])) for row in every
            )
            outcomes = Counter(r.verdict.value if r.score else r.reason for r in results)
            print(name, dict(outcomes), "widest gap:", max(r.gap or 0 for r in results), flush=True)


if __name__ == "__main__":
    report_mutants(int(sys.argv[1])) if sys.argv[1:] else report_optima()
