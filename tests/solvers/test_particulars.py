"""Where one framework could lead to a wrong verdict."""

import pytest

from tests.solvers.dialects import DIALECTS, Problem
from text2opt.grading.references import as_reference
from text2opt.grading.results import Verdict
from text2opt.solvers.frameworks import FRAMEWORKS
from text2opt.solvers.scipy_sense import meant_sign

PACK = Problem(costs=[3, 5], rows=[([2, 3], 11), ([-1, 1], 2)], maximise=True)  # worth 18


@pytest.fixture
def outcome(run, require):
    def of(framework, code):
        require(framework)
        execution = run(code, details=True)
        assert execution.failure is None, execution.reason
        return pytest.approx(execution.objective), execution.solver

    return of


@pytest.mark.parametrize(
    ("dialect", "usual", "named", "solver"),
    [
        ("pulp", "PULP_CBC_CMD", "COIN_CMD", "cbc"),
        ("pulp", "PULP_CBC_CMD", "GLPK_CMD", "highs"),
        ("pulp", "PULP_CBC_CMD", "CPLEX_PY", "highs"),
        ("pulp", "PULP_CBC_CMD", "GUROBI", "highs"),
        ("pyomo", "'highs'", "'glpk', executable='/opt/glpsol'", "highs"),
        ("pyomo", "'highs'", "'cbc'", "highs"),
        ("pyomo", "'highs'", "'ipopt'", "highs"),
        ("pyomo", "'highs'", "'gurobi', solver_io='python'", "highs"),
        ("pyomo", "'highs'", "'appsi_highs'", "highs"),
        ("pywraplp", '"SCIP"', "'GUROBI'", "scip"),
        ("pywraplp", '"SCIP"', "'CBC'", "cbc"),
        ("pywraplp", '"SCIP"', "'SAT'", "cp-sat"),
        ("cpmpy", "'ortools'", "'z3', some_option=1", "cp-sat"),
        ("cpmpy", "'ortools'", "'minizinc:chuffed'", "cp-sat"),
        ("minizinc-python", '"gecode"', "'coin-bc'", "gecode"),
    ],
)
def test_any_named_solver_gives_the_optimum(outcome, dialect, usual, named, solver):
    code = DIALECTS[dialect].program(PACK)
    assert usual in code
    assert outcome(DIALECTS[dialect].framework, code.replace(usual, named)) == (18, solver)


@pytest.mark.parametrize(
    ("framework", "code"),
    [
        ("pulp", "import pulp\nm = pulp.LpProblem()\nm += pulp.LpVariable('x') >= 2\nm.solve()"),
        ("cpmpy", "import cpmpy as cp\ncp.Model(cp.intvar(0, 5) >= 2).solve()"),
        ("cpmpy", "import cpmpy as cp\ncp.Model(cp.intvar(0, 5) >= 2).solveAll(solution_limit=2)"),
        (
            "pyomo",
            "from pyomo.environ import *\nm = ConcreteModel()\nm.x = Var()\n"
            "m.c = Constraint(expr=m.x >= 2)\nSolverFactory('glpk').solve(m)",
        ),
        ("minizinc", "var 0..5: x; constraint x >= 2; solve satisfy;"),
    ],
)
def test_a_feasibility_model_is_worth_zero(outcome, framework, code):
    assert outcome(framework, code)[0] == 0


def test_the_outer_framework_has_the_last_word(outcome):
    # PuLP hands HiGHS a negated objective without its constant.
    code = DIALECTS["pulp-highs"].program(Problem(PACK.costs, PACK.rows, maximise=True, offset=2))
    assert outcome("pulp", f"import highspy\n{code}") == (20, "highs")


def test_one_program_may_mix_frameworks(outcome, require):
    require("cpmpy")
    later = DIALECTS["cpmpy"].program(Problem([1], [([-1], -4)]))
    assert outcome("gurobipy", DIALECTS["gurobipy"].program(PACK) + later) == (4, "cp-sat")


def test_cbc_keeps_every_digit_of_the_objective(run, require):
    require("pulp")
    code = (
        "import pulp\nm = pulp.LpProblem()\nx = pulp.LpVariable('x')\n"
        "m += x\nm += 3 * x >= 100_000_000\nm.solve()"
    )
    assert run(code).objective == pytest.approx(100_000_000 / 3, abs=1e-6, rel=0)


def test_cp_sat_tries_its_other_strategies(outcome):
    # Numbers that are the cube of their digit sum, which the default search alone does not find.
    code = """
import cpmpy as cp
digits, number, total = cp.intvar(0, 9, shape=6), cp.intvar(2, 999_999), cp.intvar(1, 55)
model = cp.Model(number == total * total * total, total == cp.sum(digits))
model += number == cp.sum(digits * [10**i for i in range(6)])
model.maximize(number)
model.solve()
"""
    assert outcome("cpmpy", code) == (19683, "cp-sat")


_PYOMO_NONLINEAR = """
from pyomo.environ import *
model = ConcreteModel()
model.x = Var(bounds=(0.5, 4))
model.cost = Objective(expr=model.x + 4 / model.x)
solver = SolverFactory("ipopt")
solver.options["max_iter"] = 500
results = solver.solve(model, tee=True)
assert results.solver.status == SolverStatus.ok and check_optimal_termination(results)
assert abs(value(model.x) - 2) < 0.01
"""


def test_a_nonlinear_pyomo_model_goes_to_scip(run, require):
    require("pyomo")
    execution = run(_PYOMO_NONLINEAR)
    assert (execution.failure, execution.solver, execution.output) == (None, "scip", "")
    assert execution.objective == pytest.approx(4, rel=1e-5)
    assert run(_PYOMO_NONLINEAR.replace("ipopt", "glpk")).failure is Verdict.RUNTIME_ERROR


def test_pyomo_programs_read_duals_and_load_for_themselves(outcome):
    code = """
from pyomo.environ import *
model = ConcreteModel()
model.x, model.dual = Var(), Suffix(direction=Suffix.IMPORT)
model.cost, model.floor = Objective(expr=3 * model.x), Constraint(expr=model.x >= 2)
SolverFactory("glpk").solve(model).write()
assert model.dual[model.floor] == 3
model.x.value = None
results = SolverFactory("cbc").solve(model, load_solutions=False)
assert model.x.value is None
model.solutions.load_from(results)
assert model.x.value == 2
"""
    assert outcome("pyomo", code) == (6, "highs")


_LARGE_COPT = """
import coptpy as cp
model = cp.Envr().createModel()
x = model.addVars(2001, vtype=cp.COPT.BINARY, nameprefix="a name")
model.addConstr(x.sum() <= 3, name="a name")
model.setObjective(cp.quicksum(i * x[i] for i in x) + 3, cp.COPT.MAXIMIZE)
model.solve()
assert model.status == cp.COPT.OPTIMAL and model.ObjVal == 6000
assert (x[0].x, x[2000].X, (2 * x[1999] + 1).getValue()) == (0, 1, 3)
"""


@pytest.mark.skipif(bool(FRAMEWORKS["coptpy"].own_licence()), reason="needs the bundled licence")
def test_a_model_over_copts_limit_goes_to_an_open_solver(outcome, run):
    assert outcome("coptpy", _LARGE_COPT) == (6000, "highs")
    greedy = run(_LARGE_COPT + "model.getConstrs()[0].slack")
    assert (greedy.failure, greedy.avoidable) == (Verdict.UNGRADED, True)


@pytest.mark.parametrize(
    ("minimum", "source", "meant"),
    [
        (-8, "print(-res.fun)", 8),
        (8, "print(-res.fun)", -8),
        (-8, "print(f'{-1 * round(res.fun):.2f}')", 8),
        (-8, "best = float(res['fun'])\nif best < 0:\n    print(-best)", 8),
        (-8, "print(abs(res.fun))", 8),
        (8, "print(abs(res.fun))", 8),
        (-8, "print(profit @ res.x)", 8),
        (-8, "print(sign * res.fun)", 8),
        (-8, "print(res.fun, -res.fun)", 8),
        (-8, "def f():\n    return res.fun\nprint(-f())", 8),
        (-8, "def f():\n    return res.fun\nprint(f())", -8),
        (-8, "print(res.fun)", -8),
        (-8, "cost = res.fun\ncost = round(cost)\nprint(cost)", -8),
        (8, "print(res.fun)", 8),
        (-8, "best = res.fun\nbest *= -1\nprint(best)", 8),
        (-8, "best: float = res.fun\nprint(-best)", 8),
        (-8, "print(-res.fun.item())", 8),
        (-8, "print(np.negative(res.fun))", 8),
        (-8, "plan.value = res.fun\nprint(-plan.value)", 8),
        (-8, "def show(value):\n    print(-value)\nshow(res.fun)", 8),
        (-8, "def f():\n    return res.fun\nprint(-1 * f())", 8),
        (-8, "def f():\n    res = linprog(c, -A, -b)\n    return res.fun\nprint(f())", -8),
        (-8, "print(f'{res.fun:.2f}', abs(res.x[0]))", -8),
    ],
)
def test_scipy_programs_show_their_sense(minimum, source, meant):
    sign = meant_sign([1, -1], source)
    assert (sign * minimum if sign else abs(minimum)) == meant


@pytest.mark.parametrize(
    ("shown", "label", "verdict"),
    [
        ("res.x", -6, "correct"),
        ("res.x", 6, "correct"),
        ("res.x", -7, "wrong_objective"),
        ("res.fun", 6, "wrong_objective"),
        ("-res.fun", -6, "wrong_objective"),
    ],
)
def test_only_a_sign_that_a_scipy_program_leaves_open_is_the_labels(grader, shown, label, verdict):
    code = "from scipy.optimize import linprog\nres = linprog([1, -1], bounds=(2, 8))\n"
    assert grader.grade_program(f"{code}print({shown})", as_reference(label)).verdict == verdict


@pytest.mark.parametrize(("cost", "bounds", "meant"), [(1, (-8, 0), -8), (-1, (-9, -8), -8)])
def test_scipy_costs_of_one_sign_show_it_too(outcome, cost, bounds, meant):
    code = f"from scipy.optimize import linprog\nprint(linprog([{cost}], bounds=[{bounds}]).x)"
    assert outcome("scipy", code)[0] == meant


@pytest.mark.parametrize(
    "solves",
    [
        "solver.solve()",
        "solver.solve(); cp.Model(maximize=x).solve()",
        "solver.maximize(x); solver.solve(); solver.minimize(x); solver.solve()",
        "model.solve(); solver += x > 6; solver.solve()",
    ],
)
def test_a_cpmpy_model_may_be_solved_through_a_solver_object(outcome, solves):
    code = f"""
import cpmpy as cp
def solve_problem():
    x = cp.intvar(5, 9)
    model = cp.Model(minimize=x)
    solver = cp.SolverLookup.get("ortools", model)
    {solves}
    return model
"""
    assert outcome("cpmpy", code)[0] == 5
