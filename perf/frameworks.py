"""Grading throughput on small programs of other kinds, against a fresh interpreter each.

Usage: python perf/frameworks.py [PROGRAMS [ROUNDS]]
"""

import json
import random
import sys
import tempfile
from itertools import product
from pathlib import Path

from harness import WORKERS, fresh_interpreters, grade_command, side_by_side

from text2opt.grading.grader import Grader
from text2opt.grading.results import Verdict
from text2opt.problem import Reference

ITEMS = 8
KNAPSACKS = {
    "CPMpy": """
import cpmpy as cp

take = cp.boolvar(shape=len(values), name="take")
model = cp.Model(cp.sum(take * weights) <= capacity)
model.maximize(cp.sum(take * values))
if model.solve():
    print(model.objective_value(), take.value().tolist())
""",
    "PuLP": """
import pulp

model = pulp.LpProblem("knapsack", pulp.LpMaximize)
take = [pulp.LpVariable(f"take_{i}", cat="Binary") for i in range(len(values))]
model += pulp.lpDot(values, take)
model += pulp.lpDot(weights, take) <= capacity
model.solve()
print(pulp.value(model.objective), [x.varValue for x in take])
""",
    "coptpy": """
import coptpy as cp
from coptpy import COPT

model = cp.Envr().createModel("knapsack")
take = model.addVars(len(values), vtype=COPT.BINARY, nameprefix="take")
model.addConstr(cp.quicksum(weights[i] * take[i] for i in take) <= capacity)
model.setObjective(cp.quicksum(values[i] * take[i] for i in take), COPT.MAXIMIZE)
model.solve()
print(model.objval, [take[i].x for i in take])
""",
    "gurobipy matrix": """
import gurobipy as gp
import numpy as np

model = gp.Model("knapsack")
take = model.addMVar(len(values), vtype=gp.GRB.BINARY, name="take")
model.addConstr(np.array(weights) @ take <= capacity)
model.setObjective(np.array(values) @ take, gp.GRB.MAXIMIZE)
model.optimize()
print(model.ObjVal, take.X)
""",
}


def instance(seed: int) -> tuple[str, int]:
    """A knapsack's numbers as source, and its optimum by enumeration."""
    draw = random.Random(seed)
    values, weights = ([draw.randint(1, 30) for _ in range(ITEMS)] for _ in range(2))
    capacity = sum(weights) // 2
    loads = product(*(((0, 0), item) for item in zip(values, weights, strict=True)))
    totals = (map(sum, zip(*load, strict=True)) for load in loads)
    optimum = max(value for value, weight in totals if weight <= capacity)
    return f"values, weights, capacity = {values}, {weights}, {capacity}\n", optimum


def compare(model: str, count: int, rounds: int) -> None:
    instances = map(instance, range(count))
    rows = [{"response": numbers + model, "answer": optimum} for numbers, optimum in instances]
    pairs = [(row["response"], Reference.from_dict(row)) for row in rows]

    with tempfile.TemporaryDirectory() as folder, Grader() as grader:
        responses = Path(folder, "responses.jsonl")
        responses.write_text("".join(json.dumps(row) + "\n" for row in rows))

        def with_the_command() -> None:
            assert grade_command(responses)["accuracy"] == 1

        def with_warm_servers() -> None:
            assert {result.verdict for result in grader.grade_all(pairs)} == {Verdict.CORRECT}

        with_warm_servers()
        programs = [(row["response"], None) for row in rows]
        methods = {
            "fresh interpreter each, unconfined": lambda: fresh_interpreters(programs),
            "text2opt grade, start-up included": with_the_command,
            "a grader whose servers are warm": with_warm_servers,
        }
        side_by_side(methods, rounds)


def main(count: int = 200, rounds: int = 1) -> None:
    for name, model in KNAPSACKS.items():
        print(f"{count:,} {name} programs, {WORKERS} workers")
        compare(model, count, rounds)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
