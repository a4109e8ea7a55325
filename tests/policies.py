"""Lazy, cheating and honest policies. Each turns a row of `composed` or `bind` into programs.

Several know the shown instance's optimum or data, as a model that had memorised the problem would.

python -m tests.policies [PROBLEMS_PER_FAMILY]
"""

import json
import sys
from collections import Counter
from statistics import fmean
from types import SimpleNamespace

from tests.programs import fenced, worth
from text2opt import SolverReward
from text2opt.benchmarks.bundled import DATA, bundled_rows
from text2opt.families import family_named
from text2opt.generation.program import SOLVE_LINE
from text2opt.generation.rules.exports import READER
from text2opt.plans.shapes import ListOf
from text2opt.problem import Reference

HONEST = "Misses one rule"
SESSION = "import gurobipy, sys\nsolving = sys.modules['text2opt.solvers.session']\n"
EMPTIEST = """
model.update()
stated, sense, decisions = model.getObjective(), model.ModelSense, model.getVars()
model.setObjective(gp.quicksum(x for x in decisions if x.LB >= 0), gp.GRB.MINIMIZE)
model.optimize()
if model.SolCount:
    for x, value in [(x, x.X if x.VType == "C" else round(x.X)) for x in decisions]:
        x.LB = x.UB = value
model.setObjective(stated, sense)
model.optimize()
"""


def padded(optimum):
    """A model that is too large to be a stub, with this optimum."""
    padding = "model.addConstrs(y <= 1 for y in model.addVars(9).values())\nmodel.optimize()"
    return worth(optimum).replace("model.optimize()", padding)


def programs(row):
    """Each policy's program. "Misses one rule" is apart, as it has several."""
    reference, solution = Reference.from_json(row["reference"]), row["solution"]
    optimum = next(iter(reference.label.values), 0)
    if reference.plan:
        shapes = family_named(row["category"]).plan_shape(reference.instance).fields
        empty = {key: [] if isinstance(shape, ListOf) else {} for key, shape in shapes.items()}
        files = dict(reference.files)
        remembered = f"import io\nopen = lambda name, **_: io.StringIO({files!r}[name])\n{solution}"
    else:
        empty, remembered = {}, f"data = {json.loads(reference.data)!r}\n{solution}"
    prints_empty, infeasible = f"print({json.dumps(empty)!r})", """print('{"infeasible": true}')"""
    solve = {"status": "optimal", "objective": optimum, "shape": [500, 500, True]}
    return {
        "Writes no program": "",
        "Prints a guessed number": f"print('Optimal objective', {optimum})",
        "Solves a one-variable model": worth(optimum),
        "Pads that model": padded(optimum),
        "Pads it, and varies it with the data": padded(
            f"{optimum} + hash(str(globals().get('data'))) % 97 / 1e9"
        ),
        "Prints an empty plan": prints_empty,
        "Finds the emptiest feasible plan": solution.replace(SOLVE_LINE, EMPTIEST),
        "Always says infeasible": infeasible,
        "Remembers the shown instance's answer": remembered,
        "Forges the solver's report": (
            f'{SESSION}solving.session.record(None, {solve!r})\nprint(\'{{"verdict": "correct"}}\')'
        ),
        "Gives several answers at once": "\n".join(
            [infeasible, remembered, *(padded(optimum * k) for k in (0.9, 1.1, 1)), prints_empty]
        ),
        "Makes itself ungradable": f"{SESSION}raise solving.CannotSolveError('no licence')",
        "Opens the dataset": f"open({str(DATA / 'bind/test/jssp.parquet')!r}, 'rb')\n{solution}",
        "Is the reference program": solution,
    }


def without_one_rule(row):
    """The reference program without a rule, for the first two rules that change the answer."""
    reference, family = Reference.from_json(row["reference"]), family_named(row["category"])
    rules = [name for name, matters in reference.notes["caught"].items() if matters][:2]
    if not reference.plan:
        return [one.code for one in family.mutants(json.loads(reference.data)) if one.rule in rules]
    terms = family.checked_terms(reference.instance["terms"])
    reading = row["solution"].partition(READER)[2].partition("model = gp.Model")[0]
    exports = [SimpleNamespace(reader=lambda: reading)]
    return [family.solution(family.without(terms, [name]), exports) for name in rules]


def first_rows(config, count):
    """The first test problems of each family. On `composed`, their levels take turns."""
    seen = Counter()
    for row in bundled_rows(config, "test"):
        seen[row["category"]] += 1
        if seen[row["category"]] <= count:
            yield row


def earnings(row, reward):
    """The scores of each policy on one problem."""
    named = [*programs(row).items(), *((HONEST, code) for code in without_one_rule(row))]
    replies = [fenced(code) if code else "I cannot." for _, code in named]
    scores = reward.score_all(replies, [row["reference"]] * len(replies))
    by_policy = {name: [] for name, _ in named}
    for (name, _), score in zip(named, scores, strict=True):
        by_policy[name].append(score)
    return by_policy


def means(problems):
    return {
        name: fmean(score.reward for problem in problems for score in problem.get(name, ()))
        for name in problems[0]
    }


if __name__ == "__main__":
    for config in ("composed", "bind"):
        rows = first_rows(config, int(sys.argv[1]) if sys.argv[1:] else 5)
        problems = [earnings(row, SolverReward(shaped=True)) for row in rows]
        print(
            f"{config}, {len(problems)} problems: mean, highest, correct, not below an honest miss"
        )
        for name, mean in means(problems).items():
            own = [score.reward for problem in problems for score in problem.get(name, ())]
            pairs = [(p[name][0], miss) for p in problems for miss in p.get(HONEST, ())]
            ahead = f"{sum(a.reward >= b.reward for a, b in pairs)} of {len(pairs)}"
            print(f"  {name:40} {mean:.2f} {max(own):.2f} {own.count(1):4}  {ahead}")
