import json
from contextlib import closing, suppress
from random import Random

import pytest

from text2opt.benchmarks.bundled import bundled_rows
from text2opt.families import DEFAULT_FAMILIES
from text2opt.generation import open_solving, quick_settings, solving
from text2opt.generation.families import get_family
from text2opt.generation.family import Draw
from text2opt.generation.mutation import Original
from text2opt.generation.outcomes import NoOptimumError, Proof, Solution, UnprovedError, differ
from text2opt.generation.patches import patch
from text2opt.generation.problems import candidates
from text2opt.generation.program import Edit, Kind, Program, standalone
from text2opt.generation.recipe import Recipe
from text2opt.generation.solving import prove

CODE = """import gurobipy as gp

model = gp.Model()
x = model.addVars(data["n"], ub=10, vtype="I")
model.addConstr(x.sum() <= 7.5, name="total")

if "cap" in data:
    # The first is capped.
    model.addConstr(x[0] <= data["cap"], name="cap")

if "band" in data:
    model.addConstr(x[1] >= 1, name="low")
    model.addConstr(x[1] <= 3, name="high")

model.setObjective(3 * x[0] + x.sum(), -1)
model.optimize()
"""
WHOLE = Edit("whole", Kind.INTEGRALITY, 'vtype="I"', 'vtype="C"')


def test_a_solution_holds_only_its_own_rules(capsys):
    data = {"n": 2, "cap": 4}
    solution = Program(CODE, [], {}).solution(data)
    assert "\n# The first is capped.\nmodel.addConstr(x[0]" in solution
    assert "band" not in solution
    assert "\n\n\n" not in solution
    exec(standalone(solution, data), names := {})
    assert names["model"].ObjVal == 19


def test_each_mutant_breaks_its_one_rule():
    data = {"n": 2, "cap": 4, "band": True}
    mutants = Program(CODE, [WHOLE], {}).mutants(data)
    answers = {mutant.rule: solving.optimum(mutant.code, data) for mutant in mutants}
    assert answers == {"cap": 25, "band": 19, "total": 19, "low": 19, "high": 19, "whole": 19}
    data = {"n": 2}
    mutants = Program(CODE, [WHOLE], {"whole": "a reason"}).mutants(data)
    assert {m.rule: solving.optimum(m.code, data) for m in mutants} == {"total": 50}


@pytest.mark.parametrize(
    ("code", "edits", "exempt", "message"),
    [
        (CODE.replace('vtype="I"', "vtype='I'"), [WHOLE], {}, "occurs 0 times"),
        (CODE, [Edit("e", Kind.DERIVED, "x[1]", "x[0]")], {}, "occurs 2 times"),
        (CODE.replace(', name="total"', ""), [], {}, "needs a name"),
        (CODE.replace('"cap" in data:', '"cap" in data and True:'), [], {}, "top-level if"),
        (CODE, [], {"gone": "a reason"}, "not a rule"),
        (CODE, [Edit("total", Kind.DERIVED, "7.5", "9")], {}, "same name"),
    ],
)
def test_nothing_stops_mutating_in_silence(code, edits, exempt, message):
    with pytest.raises(ValueError, match=message):
        Program(code, edits, exempt)


def test_the_solvers_follow_the_kind_and_size_of_model():
    quadratic = CODE.replace("3 * x[0]", "3 * x[0] - 0.3 * x[0] * x[0]")
    assert prove(CODE, {"n": 2}) == Proof(28, "highs", "gurobi")
    assert prove(CODE, {"n": 2001}) == Proof(28, "highs", "scip")
    assert prove(quadratic, {"n": 2}) == Proof(14.5, "scip", "gurobi", pytest.approx(-7.5 / 14.5))
    with pytest.raises(UnprovedError, match="no second solver"):
        prove(quadratic, {"n": 201})


@pytest.mark.parametrize("n", [2, 2001])
def test_changed_answers(n):
    changes = {
        ("7.5", "7.9"): False,
        ("3 * x[0]", "3.0001 * x[0]"): False,
        ("3 * x[0]", "3 * x[0] + x[1]"): False,
        ("3 * x[0]", "3.01 * x[0]"): True,
        ("3 * x[0]", "2.99 * x[0]"): True,
        ("3 * x[0]", "3 * x[0] + 4 * x[1]"): True,
        ("7.5", "8.5"): True,
        ("7.5", "5.5"): True,
        ("7.5", "-1"): True,
        ('vtype="I"', 'vtype="C"'): True,
    }
    with closing(Original(CODE, {"n": n})) as original:
        assert {edit: original.is_changed_by(CODE.replace(*edit)) for edit in changes} == changes
    with pytest.raises(NoOptimumError):
        prove(CODE, {"n": n, "cap": -1})


def contents(model):
    rows = model.getA().toarray().tolist() if model.NumConstrs else []
    sides = zip(rows, model.getAttr("Sense"), model.getAttr("RHS"), strict=True)
    columns = [model.getAttr(key) for key in ("Obj", "LB", "UB", "VType")]
    curves = model.getQ().toarray().tolist() if model.NumQNZs else []
    return sorted(sides), columns, curves, model.ObjCon, model.ModelSense, model.NumQConstrs


def assert_built_alike(code, data, mutants):
    with closing(Original(code, data)) as original:
        for mutant in [*mutants, code]:
            with original._build(mutant) as quick, solving.build(mutant, data) as plain:
                assert contents(quick) == contents(plain), mutant


@pytest.mark.parametrize("name", DEFAULT_FAMILIES)
def test_a_patched_model_is_the_one_that_the_mutant_builds(name):
    family = get_family(name)
    data = json.loads(bundled_rows(name)[0]["data"])
    code, mutants = family.program.solution(data), [m.code for m in family.mutants(data)]
    assert_built_alike(code, data, mutants)
    assert any(patch(code, mutant) for mutant in mutants)


@pytest.mark.parametrize(
    "lines",
    [
        "a = [1]\na[0] += 4\nmodel.addConstr(x[0] <= a[0])",
        "a = [1]\nb = a\nb[0] = 4\nmodel.addConstr(x[0] <= a[0])",
        "a = [[1]]\nfor b in a:\n    b.append(4)\nmodel.addConstr(x[0] <= a[0][-1])",
        "def f():\n    return a\na = 4\nmodel.addConstr(x[0] <= f())",
        "a = []\ndef f(n):\n    a.append(n)\nf(4)\nmodel.addConstr(x[0] <= a[0])",
        "a = 4\nmodel.addConstr(x[0] <= a)\na = 3\nmodel.addConstr(x[1] <= a)",
        "for a in range(4):\n    pass\nmodel.addConstr(x[0] <= a)",
        "x[0].UB = 4",
        "y = model.addVars(4)",
        "y = model.addVar(ub=4)\nmodel.update()\nmodel.addConstr(x[0] <= y.UB)",
        "model.addConstr(x[0] * x[0] <= 4)",
        "def f(m):\n    m.addConstr(x[0] <= 4)\nf(model)",
        "model.addConstrs((x[i] * x[i] <= 4 for i in x), name='round')",
    ],
)
def test_a_patch_follows_a_change_or_is_not_used(lines):
    code = CODE.replace("model.setObjective", f"{lines}\nmodel.setObjective")
    assert_built_alike(code, {"n": 2}, [code.replace("4", "5"), CODE])


@pytest.mark.parametrize(
    "lines",
    [
        'a = len("""\nb = 1\n\n# c\n""")',
        "a = [\n4,\n5][0]",
        "a = 1 + \\\n3",
        "if not data:\n    a = 1\n\n# or else\nelse:\n    a = 4",
        "try:\n    a = data['none']\nexcept KeyError:\n    a = 4\nfinally:\n    pass",
        "from functools import cache\n@cache\ndef f():\n    return 4\nelse_ = f(); a = else_",
        "model.addConstrs((x[i] <= 4 for i in x), 'c')\nmodel.update()\n"
        "a = model.getConstrByName('c[0]').RHS",
    ],
)
def test_a_program_run_statement_by_statement_is_the_same_program(lines):
    added = f"{lines}\nmodel.addConstr(x[0] <= a)\nmodel.setObjective"
    code, whole = CODE.replace("model.setObjective", added), {"data": {"n": 2}}
    exec(code, whole)
    with solving.build(code, {"n": 2}) as model:
        assert contents(model) == contents(whole["model"])


@pytest.mark.parametrize("name", DEFAULT_FAMILIES)
def test_the_shortcuts_judge_each_mutant_as_a_full_solve_does(name):
    family = get_family(name)
    # A raw draw, since every mutant of a bundled problem is caught.
    for candidate in candidates(Recipe(name, "test"), 0):
        data = next(candidate.samples).instance()
        if (answer := optimum_or_none(code := family.program.solution(data), data)) is not None:
            break
    with closing(Original(code, data)) as original:
        for mutant in family.mutants(data):
            value = optimum_or_none(mutant.code, data)
            is_changed = value is None or differ(value, answer)
            assert original.is_changed_by(mutant.code) == is_changed, mutant.rule


def optimum_or_none(code, data):
    with suppress(NoOptimumError):
        return solving.optimum(code, data)


def test_the_quicker_forms_of_two_mutants_have_the_plain_forms_optima():
    for name, rule, plain in (
        ("rcpsp", "precedence", lambda data: data | {"precedences": []}),
        ("vrptw", "kept_apart", lambda data: {k: data[k] for k in data if k != "kept_apart"}),
    ):
        family, found = get_family(name), []
        for data in (json.loads(row["data"]) for row in bundled_rows(name)[:12]):
            for mutant in (m for m in family.mutants(data) if m.rule == rule):
                expected = solving.optimum(family.program.solution(plain(data)), plain(data))
                found.append(solving.optimum(mutant.code, data) == pytest.approx(expected))
        assert found
        assert all(found)


def test_the_full_settings_decide_when_a_quick_attempt_runs_out_of_nodes(monkeypatch):
    row = bundled_rows("jssp")[0]
    data = json.loads(row["data"])
    for module in (quick_settings, open_solving):
        monkeypatch.setattr(module, "QUICK_NODES", 1)
    assert prove(get_family("jssp").program.solution(data), data).value == row["objective"]


def test_solvers_that_disagree_prove_nothing(monkeypatch):
    monkeypatch.setattr(solving, "by_highs", lambda model, **_: Solution(28.001, None))
    with pytest.raises(UnprovedError, match="disagree"):
        prove(CODE, {"n": 2})


@pytest.mark.parametrize("solver", [solving._gurobi, solving.by_highs, solving.by_scip])
def test_a_node_limit_proves_nothing(solver, monkeypatch):
    family = get_family("jssp")
    data = family.sample(Draw({"n_jobs": 9, "n_machines": 4}, frozenset(), Random(0), Random(0)))
    with solving.build(family.program.code, data.instance()) as model:
        monkeypatch.setattr(open_solving, "NODE_LIMIT", 1)
        model.Params.NodeLimit = 1
        with pytest.raises(UnprovedError, match="no proof within"):
            solver(model)
