"""Attacks the large instance of each `scale` family through the duals of its LP relaxation.

Usage: python perf/duals.py [SIZE] [FAMILY]... It takes about two CPU-minutes.

The relaxation is that of the plain model, side rules included. An interior point method solves it,
with crossover only if it must, since interior duals pin the most variables and rows. CP-SAT
then looks for a plan that meets the bound, starting from the rounded LP solution.
"""

import sys
import threading
import time
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from ortools.sat.python import cp_model
from scipy import sparse
from scipy.optimize import linprog

from text2opt.families import SCALE_FAMILIES
from text2opt.generation.families import get_family
from text2opt.generation.rules.rule import render
from text2opt.generation.rules.tables import Tables
from text2opt.generation.scale.family import CPU_SECONDS
from text2opt.generation.scale.planting import draw_problem
from text2opt.plans.audit import audit_plan

Row = tuple[list[int], list[int], float, float]
"""Variables, coefficients, and the least and the most of their sum."""
NOISE = 1e-3


def count_row(literals: Iterable[int], least: float, most: float) -> Row:
    literals = list(literals)
    negated = sum(literal < 0 for literal in literals)
    signs = [1 if literal >= 0 else -1 for literal in literals]
    return [max(literal, ~literal) for literal in literals], signs, least - negated, most - negated


def linear_rows(proto: Any, makespan: Any) -> Iterator[Row]:
    """Relax a CP-SAT model. Rows that would need a big M are left out."""

    def work(intervals: Iterable[int], units: Iterable[int]) -> int:
        sizes = (proto.constraints[i].interval.size.offset for i in intervals)
        return sum(size * need for size, need in zip(sizes, units, strict=True))

    for row in proto.constraints:
        unless = [~literal for literal in row.enforcement_literal]
        if row.has_linear() and not unless and len(domain := list(row.linear.domain)) == 2:
            yield list(row.linear.vars), list(row.linear.coeffs), domain[0], domain[1]
        elif row.has_at_most_one():
            yield count_row(row.at_most_one.literals, -np.inf, 1)
        elif row.has_exactly_one():
            yield count_row(row.exactly_one.literals, 1, 1)
        elif row.has_bool_or():
            yield count_row([*unless, *row.bool_or.literals], 1, np.inf)
        elif row.has_bool_and():
            yield from (count_row([*unless, then], 1, np.inf) for then in row.bool_and.literals)
        elif row.has_routes():
            for ends in (row.routes.tails, row.routes.heads):
                legs = defaultdict(list)
                for stop, leg in zip(ends, row.routes.literals, strict=True):
                    legs[stop].append(leg)
                yield from (count_row(legs[stop], 1, 1) for stop in legs if stop)
        elif row.has_no_overlap():
            tasks = row.no_overlap.intervals
            yield [makespan.index], [1], work(tasks, [1] * len(tasks)), np.inf
        elif row.has_cumulative():
            shared = row.cumulative
            total = work(shared.intervals, (need.offset for need in shared.demands))
            yield [makespan.index], [shared.capacity.offset], total, np.inf


def pin(model: cp_model.CpModel, rows: list[Row]) -> tuple[float, int]:
    """Add complementary slackness to the model. Return the LP's bound, and the variables fixed."""
    proto, objective = model.proto, model.proto.objective
    variables = [model.get_int_var_from_proto_index(i) for i in range(len(proto.variables))]
    bounds = np.array([(min(v.domain), max(v.domain)) for v in proto.variables])
    cost = np.zeros(len(variables))
    cost[list(objective.vars)] = list(objective.coeffs)
    columns, factors, least, most = zip(*rows, strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    entries = (np.concatenate(factors), np.concatenate(columns), starts)
    matrix = sparse.csr_array(entries, shape=(len(rows), len(variables)))
    least, most = np.array(least, float), np.array(most, float)
    equal = least == most
    above, below = (np.flatnonzero(~equal & (abs(side) < 1e15)) for side in (least, most))
    limited, limits = sparse.vstack([-matrix[above], matrix[below]]), [*-least[above], *most[below]]
    with warnings.catch_warnings(action="ignore"):  # that the option goes to HiGHS as it is
        found = linprog(
            *(cost, limited, limits, matrix[equal], most[equal], bounds, "highs-ipm"),
            options={"presolve": False, "run_crossover": "choose"},
        )
    tight = abs(found.ineqlin.marginals) > NOISE
    sides = np.concatenate([least[above], most[below]])
    for row, side in zip(np.concatenate([above, below])[tight], sides[tight], strict=True):
        terms = [variables[column] for column in columns[row]]
        model.add(cp_model.LinearExpr.weighted_sum(terms, factors[row]) == round(side))
    reduced = cost - limited.T @ found.ineqlin.marginals - matrix[equal].T @ found.eqlin.marginals
    model.clear_hints()
    for variable, price, value, (low, high) in zip(
        variables, reduced, found.x, bounds, strict=True
    ):
        if abs(price) > NOISE:
            model.add(variable == int(low if price > 0 else high))
        model.add_hint(variable, round(value))
    bound = (found.fun + objective.offset) * (objective.scaling_factor or 1)
    return bound, int((abs(reduced) > NOISE).sum())


def search(model: cp_model.CpModel, deadline: float) -> float | None:
    """The best objective that CP-SAT finds until this process has used so much CPU time."""
    solver, done = cp_model.CpSolver(), threading.Event()
    solver.parameters.num_workers = 1

    def stop_at_deadline() -> None:
        while not done.wait(0.05):
            if time.process_time() > deadline:
                solver.stop_search()

    threading.Thread(target=stop_at_deadline).start()
    status = solver.solve(model)
    done.set()
    assert status in (cp_model.OPTIMAL, cp_model.FEASIBLE, cp_model.UNKNOWN), status
    return None if status == cp_model.UNKNOWN else solver.objective_value


def pack_by_prices(tables: Tables) -> tuple[float, dict[str, Any]]:
    """The LP bound of `vector_packing`, and a first-fit packing by falling dual value.

    Its plain model has no variables at this size. Bins are alike, so their rows can be added up.
    """
    items, (standard,) = tables["items"], tables["bin_type"]
    sizes = np.array([[row[f"size_{d}"] for d in "abcd"] for row in items])
    capacity = np.array([standard[f"capacity_{d}"] for d in "abcd"])
    cost = [standard["cost"], *(row["fee"] for row in items)]
    bounds = [(0, None), *[(0, 1)] * len(items)]
    found = linprog(cost, -np.vstack([capacity, sizes]).T, -sizes.sum(axis=0), bounds=bounds)
    conflicts = {frozenset(row.values()) for row in tables["conflicts"]}
    room, bins = np.tile(capacity, (len(items), 1)), [list[str]() for _ in items]
    for at in np.argsort(sizes @ found.ineqlin.marginals):
        name = items[at]["item"]
        for fitting in np.flatnonzero((room >= sizes[at]).all(axis=1)):
            if not any(frozenset((name, other)) in conflicts for other in bins[fitting]):
                room[fitting] -= sizes[at]
                bins[fitting].append(name)
                break
    return found.fun, {"bins": bins}


def attack(name: str, size: str) -> str:
    family, seed = get_family(name), f"{name}-test-0000"
    terms = draw_problem(family, seed).terms
    made = family.plant(terms, seed, size)
    if name == "vector_packing":
        bound, plan = pack_by_prices(made.tables)
        value = audit_plan(family, family.instance(terms, made.tables), plan).objective
        return (
            f"bound {bound / made.optimum:.2%} of the optimum, "
            f"gap {value / made.optimum - 1:.2%} without the side rules"
        )
    names = dict(family.indexed(made.tables))
    exec(f"{render(family.imports, family.values(terms))}\n{family.model_code(terms)}", names)
    model, started = names["model"], time.process_time()
    bound, fixed = pin(model, list(linear_rows(model.proto, names.get("makespan"))))
    relaxing = time.process_time() - started
    value = search(model, time.process_time() + CPU_SECONDS)
    outcome = "no plan" if value is None else f"gap {abs(value / made.optimum - 1):.2%}"
    return (
        f"LP {relaxing:.1f} s, bound {bound / made.optimum:.2%} of the optimum, "
        f"{fixed} of {len(model.proto.variables)} variables fixed, {outcome}"
    )


def main(size: str = "large", *names: str) -> None:
    for name in names or SCALE_FAMILIES:
        print(f"{name:15} {attack(name, size)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
