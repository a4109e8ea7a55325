"""Solves our own programs in process, at gap 0. Other people's programs belong in the sandbox.

Limits count nodes, never seconds, so that no outcome depends on the machine's load. A quick
attempt that runs past `QUICK_NODES` is repeated with the full settings, and those decide.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from tempfile import TemporaryDirectory
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from text2opt.errors import Text2OptError
from text2opt.generation.patches import statements
from text2opt.generation.program import SOLVE_LINE
from text2opt.generation.schema import Instance
from text2opt.solvers.open_solvers import HIGHS_STATUSES, SCIP_STATUSES
from text2opt.solvers.record import Status

Plan = Sequence[float]
"""A value for each variable of a model, in order."""

NODE_LIMIT = 20_000
QUICK_NODES = 3_000
AGREEMENT = 1e-6
"""Two solvers agree within this relative difference."""
MARGIN = 2e-4
"""Two answers differ beyond this: twice the default tolerance, so no verdict is borderline."""

# Here "optimal" includes a solution that is good enough, and "stopped" means the node limit.
_HIGHS: dict[str, Status] = {
    **HIGHS_STATUSES,
    "kObjectiveTarget": "optimal",
    "kSolutionLimit": "stopped",
}
_SCIP: dict[str, Status] = {**SCIP_STATUSES, "totalnodelimit": "stopped"}
_GUROBI: dict[int, Status] = {
    GRB.OPTIMAL: "optimal",
    GRB.USER_OBJ_LIMIT: "optimal",
    GRB.CUTOFF: "infeasible",
    GRB.INFEASIBLE: "infeasible",
    GRB.UNBOUNDED: "unbounded",
    GRB.INF_OR_UNBD: "infeasible_or_unbounded",
    GRB.NODE_LIMIT: "stopped",
}


class ShortfallError(Text2OptError):
    """Every draw for some problem was rejected."""


class UnprovedError(Exception):
    """No optimum was established."""


class NoOptimumError(UnprovedError):
    """The model is infeasible or unbounded."""


@dataclass(frozen=True)
class Proof:
    """An optimal value, with the solver that proved it and the one that confirmed it."""

    value: float
    proved_by: str
    confirmed_by: str


@dataclass(frozen=True)
class Solution:
    """One solver's optimal value and plan."""

    value: float
    plan: Plan | None


def differ(first: float, second: float) -> bool:
    """Return whether two objective values differ by more than `MARGIN`."""
    return not math.isclose(first, second, rel_tol=MARGIN, abs_tol=1e-5)


def optimum(code: str, data: Instance) -> float:
    """Solve the program `code` on `data` with the quickest solver, without confirmation."""
    with build(code, data) as model:
        return solve(model).value


@contextmanager
def solved(code: str, data: Instance) -> Iterator[gp.Model]:
    """The model at its optimum, for reading the plan. It must fit the pip licence."""
    with build(code, data) as model:
        _gurobi_quickly(model)
        yield model


def solve(model: gp.Model) -> Solution:
    """Solve `model` with the quickest solver, without confirmation."""
    if fits_pip_licence(model):
        return Solution(_tidy(_gurobi_quickly(model)), model.getAttr("X"))
    found = _open_solver(model)
    return Solution(_tidy(found.value), found.plan)


def optimum_in_full(code: str, data: Instance) -> float:
    """Solve the program with Gurobi's full settings. It must fit the pip licence."""
    with build(code, data) as model:
        return _gurobi(model)


def value_or_better(model: gp.Model, enough: float, worst: float, start: Plan | None) -> float:
    """Return the optimum of `model`, or the value of any plan that is as good as `enough`.

    It may raise `NoOptimumError` if no plan is as good as `worst`. The search begins from the plan
    `start`, which need not be feasible.
    """
    if not fits_pip_licence(model):
        return _open_solver(model, enough, start).value
    if model.IsMIP:
        model.Params.BestObjStop, model.Params.Cutoff = enough, worst
        if start is not None:
            model.setAttr("Start", start)
    return _gurobi_quickly(model, stops_early=True)


def prove(code: str, data: Instance) -> Proof:
    """The optimum, proved by an open solver and confirmed by a second solver."""
    with build(code, data) as model:
        return prove_solution(model, solve(model))


def prove_solution(model: gp.Model, found: Solution) -> Proof:
    """Prove the optimum of `model` with two solvers. `found`, from `solve`, is the first one's."""
    is_small = fits_pip_licence(model)
    if _is_quadratic(model):
        if not is_small:
            raise UnprovedError("a quadratic model over 200 variables has no second solver")
        # SCIP approximates curves from outside, so Gurobi's digits are the cleaner. They depend on
        # its settings, so the label takes them from the full ones.
        model.reset()
        by_gurobi = _gurobi(model)
        with suppress(UnprovedError):
            return _agreed(by_gurobi, _scip(model, quick=True).value, "scip", "gurobi")
        return _agreed(by_gurobi, _scip(model).value, "scip", "gurobi")
    # The second solver checks the first one's plan, and proves for itself that none is better.
    with suppress(UnprovedError):
        if is_small:
            value = _highs(model, start=found.plan, quick=True).value
            return _agreed(value, found.value, "highs", "gurobi")
        return _agreed(found.value, _scip(model, found.plan, quick=True).value, "highs", "scip")
    if not is_small:
        return _agreed(found.value, _scip(model).value, "highs", "scip")
    model.reset()
    by_gurobi = _gurobi(model)
    return _agreed(_highs(model).value, by_gurobi, "highs", "gurobi")


def _agreed(value: float, other: float, *solvers: str) -> Proof:
    if not math.isclose(value, other, rel_tol=AGREEMENT, abs_tol=AGREEMENT):
        raise UnprovedError(f"{' and '.join(solvers)} disagree")
    return Proof(_tidy(value), *solvers)


def new_model() -> gp.Model:
    """Return an empty model with the settings of generation."""
    return gp.Model(env=_environment())


@contextmanager
def build(code: str, data: Instance) -> Iterator[gp.Model]:
    """Run a program up to its solve."""
    with _built(code, data) as names:
        yield names["model"]


def best_plan(code: str, data: Instance, nodes: int) -> tuple[float, Any]:
    """The optimum within so many nodes, and the `plan` that the program assigns after its solve."""
    with _built(code, data) as names:
        model = names["model"]
        if not fits_pip_licence(model):
            raise UnprovedError("the model is over the size of gurobipy's bundled licence")
        model.Params.NodeLimit = nodes
        # On models this small, these cost several times what branching does.
        model.Params.Cuts = model.Params.Heuristics = model.Params.Presolve = 0
        value = _gurobi(model)
        exec(code.partition(SOLVE_LINE)[2], names)
        return _tidy(value), names["plan"]


@contextmanager
def _built(code: str, data: Instance) -> Iterator[dict[str, Any]]:
    names = namespace(data)
    for statement in statements(code):
        exec(statement.code, names)
    with names["model"] as model:
        model.update()
        yield names


def namespace(data: Instance) -> dict[str, Any]:
    """The globals in which a program's `statements` run."""
    return {"data": data, "new_model": partial(gp.Model, env=_environment())}


def confirm(code: str, data: Instance, value: float | None) -> None:
    """Have HiGHS prove what Gurobi found: this optimum or, for None, that there is no plan."""
    with build(code, data) as model:
        confirm_model(model, value)


def confirm_model(model: gp.Model, value: float | None) -> None:
    """As `confirm`, for a model that is already built."""
    try:
        other = _highs(model).value
    except NoOptimumError:
        other = None
    if value is None or other is None:
        agree = value is other
    else:
        agree = math.isclose(value, other, rel_tol=AGREEMENT, abs_tol=AGREEMENT)
    if not agree:
        raise UnprovedError("highs and gurobi disagree")


@cache
def _environment() -> gp.Env:
    try:
        return gp.Env(params={"OutputFlag": 0, "Threads": 1, "MIPGap": 0, "NodeLimit": NODE_LIMIT})
    except gp.GurobiError as error:
        raise Text2OptError(f"Gurobi could not start: {error}") from error


def _tidy(value: float) -> float:
    # Rounding twice keeps noise from tipping a value that lies exactly halfway.
    return float(f"{float(f'{round(value, 9):.11g}'):.9g}") + 0.0


def _is_quadratic(model: gp.Model) -> bool:
    return model.NumQNZs + model.NumQConstrs > 0


def fits_pip_licence(model: gp.Model) -> bool:
    """Return whether `model` is small enough for the licence that comes with gurobipy.

    Only size counts, so that owning a full licence changes nothing that is generated.
    """
    most_variables = 200 if _is_quadratic(model) else 2000
    return model.NumVars <= most_variables and model.NumConstrs <= 2000


@contextmanager
def _written(model: gp.Model) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        model.write(path := f"{folder}/model.mps")
        yield path


def _check(status: object, meanings: Mapping[Any, Status]) -> None:
    # Any other, such as an interruption, says nothing of the instance: a redraw would be wrong.
    if status not in meanings:
        raise Text2OptError(f"A solver stopped with the unexpected status {status}.")
    if meanings[status] == "stopped":
        raise UnprovedError(f"no proof within {NODE_LIMIT} nodes")
    if meanings[status] != "optimal":
        raise NoOptimumError("the model is infeasible or unbounded")


def _gurobi_quickly(model: gp.Model, *, stops_early: bool = False) -> float:
    if not model.IsMIP:
        return _gurobi(model)
    # On models this small, all these cost several times what branching does.
    quick = dict.fromkeys(("Heuristics", "Symmetry", "Disconnected", "DegenMoves"), 0)
    quick |= {"Method": 1, "VarBranch": 0, "BranchDir": 1, "NodeLimit": QUICK_NODES}
    # One pass of cuts pays in a full proof over integers that are not binary. So does one of
    # presolve, and also where rows are many.
    counts = model.NumIntVars > model.NumBinVars and not stops_early
    quick |= {"Cuts": int(counts), "CutPasses": 1, "PrePasses": 1}
    quick |= {"Presolve": int(counts or model.NumConstrs > 2.5 * model.NumVars)}
    full = {name: getattr(model.Params, name) for name in quick}
    for name, setting in quick.items():
        model.setParam(name, setting)
    model.optimize()
    for name, setting in full.items():
        model.setParam(name, setting)
    if _GUROBI.get(model.Status) == "stopped" or model.Status == GRB.SUBOPTIMAL:
        model.reset(1)
        model.optimize()
    return _gurobi_value(model)


def _gurobi(model: gp.Model) -> float:
    model.optimize()
    return _gurobi_value(model)


def _gurobi_value(model: gp.Model) -> float:
    if model.Status == GRB.SUBOPTIMAL:
        raise UnprovedError("numerical trouble kept the gap from closing")
    _check(model.Status, _GUROBI)
    return model.ObjVal


def _open_solver(
    model: gp.Model, enough: float | None = None, start: Plan | None = None
) -> Solution:
    if _is_quadratic(model):
        return _scip(model)
    with suppress(UnprovedError):
        return _highs(model, enough, start, quick=True)
    return _highs(model, enough, start)


def _highs(
    model: gp.Model,
    enough: float | None = None,
    start: Plan | None = None,
    *,
    quick: bool = False,
) -> Solution:
    from highspy import Highs, HighsModelStatus, HighsSolution, HighsVarType

    highs: Any = Highs()  # type: ignore[no-untyped-call]
    options = {
        "output_flag": False,
        # Not "threads": a run fails if that differs from an earlier run's in the same process.
        "parallel": "off",
        "mip_rel_gap": 0.0,
        "mip_abs_gap": 0.0,
        "mip_max_nodes": NODE_LIMIT,
        # On small models these searches cost several times what the proof does.
        "mip_allow_restart": False,
        "mip_heuristic_run_feasibility_jump": False,
        "mip_heuristic_run_rens": False,
        "mip_heuristic_run_rins": False,
        "mip_heuristic_run_root_reduced_cost": False,
        "mip_pscost_minreliable": 0,
    }
    if quick:
        options |= {"mip_find_analytic_centre": False, "mip_allow_cut_separation_at_nodes": False}
        options |= {"mip_detect_symmetry": False, "mip_max_nodes": QUICK_NODES}
        if not fits_pip_licence(model):
            options["presolve_mode"] = 2  # light
    if enough is not None:
        options["objective_target"] = enough
    elif start is not None:
        # The start is optimal already, so only the bound is left to find.
        options |= {"mip_heuristic_effort": 0.0, "mip_pool_soft_limit": 1}
    for name, setting in options.items():
        highs.setOptionValue(name, setting)
    with _written(model) as path:
        highs.readModel(path)
    if start is not None and model.IsMIP:
        solution = HighsSolution()
        solution.col_value = list(start)
        highs.setSolution(solution)
    highs.run()
    _check(highs.getModelStatus().name, _HIGHS)
    if model.IsMIP and enough is None:
        # With whole values fixed, the integrality tolerance leaves no noise in the objective.
        values = highs.getSolution().col_value
        for column, kind in enumerate(highs.getLp().integrality_):
            if kind == HighsVarType.kInteger:
                highs.changeColIntegrality(column, HighsVarType.kContinuous)
                highs.changeColBounds(column, round(values[column]), round(values[column]))
        highs.run()
        if highs.getModelStatus() != HighsModelStatus.kOptimal:
            raise UnprovedError("the optimum rests on a solver tolerance")
    return Solution(float(highs.getObjectiveValue()), highs.getSolution().col_value)


def _scip(model: gp.Model, start: Plan | None = None, *, quick: bool = False) -> Solution:
    from pyscipopt.scip import PY_SCIP_PARAMSETTING, Model

    scip: Any = Model()
    scip.hideOutput()
    with _written(model) as path:
        scip.readProblem(path)
    # By default it can spend a minute on cuts for a model that branching settles at once.
    scip.setSeparating(PY_SCIP_PARAMSETTING.FAST)
    scip.setHeuristics(PY_SCIP_PARAMSETTING.FAST)
    scip.setParam("limits/totalnodes", NODE_LIMIT)
    if start is not None:
        # SCIP lists variables by type. Their indices follow the file.
        variables = sorted(scip.getVars(), key=lambda variable: variable.getIndex())
        solution = scip.createSol()
        for variable, value in zip(variables, start, strict=False):
            if value:
                scip.setSolVal(solution, variable, value)
        scip.addSol(solution)
    if quick:
        scip.setHeuristics(PY_SCIP_PARAMSETTING.OFF)
        scip.setParams(
            {"misc/usesymmetry": 0, "presolving/maxrestarts": 0, "conflict/enable": False}
        )
        if _is_quadratic(model):
            scip.setParams({"separating/maxroundsroot": 3, "separating/maxrounds": 0})
            scip.setParam("branching/pscost/priority", 10**6)
        else:
            scip.setParams({"propagating/maxrounds": 0, "propagating/maxroundsroot": 0})
            scip.setParam("lp/presolving", False)
        # Presolve pays only where there are many rows for it to remove.
        is_wide = model.NumVars > model.NumConstrs and not _is_quadratic(model)
        scip.setPresolve(PY_SCIP_PARAMSETTING.OFF if is_wide else PY_SCIP_PARAMSETTING.FAST)
        scip.setParam("limits/totalnodes", QUICK_NODES)
    scip.optimize()
    _check(scip.getStatus(), _SCIP)
    return Solution(float(scip.getObjVal()), None)
