"""Programs whose fault is known, on which tests and perf/reports.py measure the analysis."""

import copy
import json
from random import Random
from typing import NamedTuple

from tests.reports.rewrites import REWRITES
from text2opt.analysis.analyst import Analyst
from text2opt.benchmarks.bind import bind_row
from text2opt.generation.families import get_family
from text2opt.generation.program import SOLVE_LINE, Kind, standalone
from text2opt.parallel import for_each
from text2opt.problem import Reference

STYLES = ("as the reference", "disguised", "another formulation")

# Builds the model again with no names, in another order, with each row scaled, bounds as rows and
# the objective as a variable of its own.
_DISGUISE = """
model.update()
dice, new = __import__("random").Random(1), gp.Model()
olds = dice.sample(model.getVars(), model.NumVars)
twin = {x.index: new.addVar(lb=min(x.LB, 0), vtype=x.VType) for x in olds}
def moved(terms):
    return gp.quicksum(terms.getCoeff(k) * twin[terms.getVar(k).index] for k in range(terms.size()))
rows = [(moved(model.getRow(c)), c.Sense, c.RHS) for c in model.getConstrs()]
rows += [(twin[x.index], "<", x.UB) for x in olds if x.UB < 1e9 and x.VType != "B"]
rows += [(twin[x.index], ">", x.LB) for x in olds if x.LB > 0]
for terms, sense, limit in dice.sample(rows, len(rows)):
    factor = dice.choice([-1, 1]) * dice.choice([1 / 10, 1, 2, 100])
    sense = {"<": ">", ">": "<", "=": "="}[sense] if factor < 0 else sense
    new.addLConstr(factor * terms, sense, factor * limit)
goal, total = model.getObjective(), new.addVar(lb=-GRB.INFINITY)
linear = goal.getLinExpr() if model.IsQP else goal
new.addConstr(total == moved(linear) + linear.getConstant())
for k in range(goal.size() if model.IsQP else 0):
    total = total + goal.getCoeff(k) * twin[goal.getVar1(k).index] * twin[goal.getVar2(k).index]
new.setObjective(total, model.ModelSense)
model = new
model.optimize()
"""


class Mutant(NamedTuple):
    problem: dict
    style: str
    cause: str
    change: str
    code: str
    finding: tuple = ()
    """The kind and subject that must be named first, where the change settles them."""


def disguised(code):
    return code.replace(SOLVE_LINE, _DISGUISE)


def has_rewrite(problem):
    rewrite = REWRITES.get(problem["category"])
    rules = json.loads(problem["reference"])["notes"]["side_rules"]
    return bool(rewrite) and rewrite.rules.issuperset(rules)


def mutants(problem):
    """Not all of them change the answer."""
    data, family = json.loads(problem["data"]), get_family(problem["category"])
    solution = family.program.solution(data)
    wrong = [(m.rule, m.code, _finding(m, solution)) for m in family.mutants(data)]
    sources = {
        STYLES[0]: (solution, wrong),
        STYLES[1]: (disguised(solution), [(r, disguised(c), f) for r, c, f in wrong]),
    }
    if has_rewrite(problem):
        _, code, edits = REWRITES[problem["category"]]
        assert all(code.count(old) == 1 for old, _ in edits)
        sources[STYLES[2]] = code, [(old[:40], code.replace(old, new), ()) for old, new in edits]
    for style, (right, edited) in sources.items():
        random = Random(problem["id"] + style)
        for rule, code, finding in edited:
            # Whoever overlooks a rule does not copy its numbers either.
            used = {key: data[key] for key in data if f'"{key}"' in code or key.startswith("num_")}
            yield Mutant(problem, style, "modelling", rule, standalone(code, used), finding)
        for key in data:
            if miscopied := _miscopied(data, key, random):
                yield Mutant(
                    problem, style, "binding", f"miscopied {key}", standalone(right, miscopied)
                )
        tables = [key for key in data if isinstance(data[key], list) and len(data[key]) > 2]
        for key in random.sample(tables, min(2, len(tables))):
            code = f"data[{key!r}].append(data[{key!r}].pop(0))\n{right}"
            yield Mutant(bind_row(problem), style, "binding", f"{key} off by one place", code)


def _finding(mutant, solution):
    if mutant.kind == Kind.INTEGRALITY and mutant.code.count("GRB.") != solution.count("GRB."):
        return ("lost integrality",)
    if mutant.kind == Kind.CONSTRAINT and mutant.code.count("pass\n") > solution.count("pass\n"):
        return ("missing constraint family", mutant.rule)
    return ()


def _miscopied(data, key, random):
    """One number mistyped, or two neighbours swapped."""
    if key.startswith(("n_", "num_")) and key != "n_vehicles":
        return None
    holder = changed = copy.deepcopy(data)
    place = key
    while isinstance(holder[place], list | dict) and holder[place]:
        holder = holder[place]
        place = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    value = holder[place]
    if type(value) not in (int, float):
        return None
    if isinstance(holder, list) and random.random() < 0.3:
        holder[place], holder[place - 1] = holder[place - 1], value
    elif isinstance(value, int) and value < 10:
        holder[place] = value - 1 if value > 1 else value + 1
    else:
        typed = value * random.choice([0.1, 0.5, 0.7, 1.4])
        holder[place] = round(typed) if isinstance(value, int) else float(f"{typed:.3g}")
    return changed


def diagnosed(problem, grader, extractor, make=mutants):
    """Each mutant that runs to a wrong answer, with what the analysis makes of it."""
    found, analysts = {}, {}

    def check(numbered):
        number, mutant = numbered
        cell = mutant.problem["reference"]
        result = grader.grade_program(mutant.code, Reference.from_json(cell)).to_row("", 0)
        if result["verdict"] in ("wrong_objective", "no_optimum"):
            analyst = analysts.setdefault(cell, Analyst(extractor, mutant.problem))
            found[number] = mutant, analyst.diagnose(mutant.code, result)

    for_each(check, enumerate(make(problem)), grader.settings.worker_count)
    return [found[number] for number in sorted(found)]


def is_named(mutant, diagnosis):
    return diagnosis.notes[0][: len(mutant.finding)] == mutant.finding
