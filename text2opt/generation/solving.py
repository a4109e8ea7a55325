"""Solves our own programs in process, at gap 0. Other people's programs belong in the sandbox.

Limits count nodes, never seconds, so that no outcome depends on the machine's load. A quick
attempt that runs past its limit is repeated with the full settings, and those decide.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from text2opt.errors import Text2OptError
from text2opt.generation.matrix import linear_value
from text2opt.generation.open_solving import (
    by_highs,
    by_open_solver,
    by_scip,
    fits_pip_licence,
    is_quadratic,
)
from text2opt.generation.outcomes import (
    AGREEMENT,
    NODE_LIMIT,
    NoOptimumError,
    Plan,
    Proof,
    Solution,
    UnprovedError,
    require_optimum,
)
from text2opt.generation.patches import statements
from text2opt.generation.program import SOLVE_LINE
from text2opt.generation.quick_settings import Settings, quick_attempts
from text2opt.generation.schema import Instance
from text2opt.solvers.record import Status

_GUROBI: dict[int, Status] = {
    GRB.OPTIMAL: "optimal",
    GRB.USER_OBJ_LIMIT: "optimal",
    GRB.CUTOFF: "infeasible",
    GRB.INFEASIBLE: "infeasible",
    GRB.UNBOUNDED: "unbounded",
    GRB.INF_OR_UNBD: "infeasible_or_unbounded",
    GRB.NODE_LIMIT: "stopped",
}


class _Model(gp.Model):
    """Adds linear rows by gurobipy's quicker route, which refuses every other kind."""

    def addConstr(self, constr: Any, name: str = "") -> Any:  # noqa: N802
        try:
            return self.addLConstr(constr, name=name)
        except gp.GurobiError:
            return super().addConstr(constr, name)

    def add_unnamed(self, constrs: Iterable[Any], name: str = "") -> None:
        """As `addConstrs`, without the time that it spends on keys and names."""
        for constr in constrs:
            self.addConstr(constr)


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
    found = by_open_solver(model)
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
        return by_open_solver(model, enough, start).value
    if model.IsMIP:
        model.Params.BestObjStop, model.Params.Cutoff = enough, worst
        if start is not None:
            model.setAttr("Start", start)
            model.setAttr("VarHintVal", start)
    return _gurobi_quickly(model, stops_early=True)


def prove(code: str, data: Instance) -> Proof:
    """The optimum, proved by an open solver and confirmed by a second solver."""
    with build(code, data) as model:
        if is_quadratic(model):
            return _prove_quadratic(model)
        return prove_solution(model, solve(model))


def prove_solution(model: gp.Model, found: Solution) -> Proof:
    """Prove the optimum of `model` with two solvers. `found`, from `solve`, is the first one's."""
    if is_quadratic(model):
        return _prove_quadratic(model)
    is_small = fits_pip_licence(model)
    # The second solver checks the first one's plan, and proves for itself that none is better.
    with suppress(UnprovedError):
        if is_small:
            value = by_highs(model, start=found.plan, quick=True).value
            return _agreed(value, found.value, "highs", "gurobi")
        return _agreed(found.value, by_scip(model, found.plan, quick=True).value, "highs", "scip")
    if not is_small:
        return _agreed(found.value, by_scip(model).value, "highs", "scip")
    model.reset()
    gurobi_value = _gurobi(model)
    return _agreed(by_highs(model).value, gurobi_value, "highs", "gurobi")


def _prove_quadratic(model: gp.Model) -> Proof:
    if not fits_pip_licence(model):
        raise UnprovedError("a quadratic model over 200 variables has no second solver")
    # SCIP approximates curves from outside, so Gurobi's digits are the cleaner. They depend on its
    # settings, so the label takes them from the full ones.
    model.reset()
    value = _gurobi(model)
    try:
        worst = value + model.ModelSense * 10 * AGREEMENT * (abs(value) + 1)
        proof = _agreed(value, by_scip(model, worst=worst, quick=True).value, "scip", "gurobi")
    except UnprovedError:
        proof = _agreed(value, by_scip(model).value, "scip", "gurobi")
    linear = linear_value(model, model.getAttr("X"))
    return replace(proof, squared_share=1 - linear / value if value else 0.0)


def _agreed(value: float, other: float, proved_by: str, confirmed_by: str) -> Proof:
    if not math.isclose(value, other, rel_tol=AGREEMENT, abs_tol=AGREEMENT):
        raise UnprovedError(f"{proved_by} and {confirmed_by} disagree")
    return Proof(_tidy(value), proved_by, confirmed_by)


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
    return {"data": data, "new_model": partial(_Model, env=_environment())}


def confirm(code: str, data: Instance, value: float | None) -> None:
    """Have HiGHS prove what Gurobi found: this optimum or, for None, that there is no plan."""
    with build(code, data) as model:
        confirm_model(model, value)


def confirm_model(model: gp.Model, value: float | None) -> None:
    """As `confirm`, for a model that is already built."""
    try:
        other = by_highs(model).value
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


def _gurobi_quickly(model: gp.Model, *, stops_early: bool = False) -> float:
    if not model.IsMIP:
        return _gurobi(model)
    full: Settings = {}
    for settings in quick_attempts(model, stops_early=stops_early):
        if full:
            model.reset()
        for name, setting in settings.items():
            full.setdefault(name, getattr(model.Params, name))
            model.setParam(name, setting)
        model.optimize()
        if is_settled := model.Status not in (GRB.NODE_LIMIT, GRB.SUBOPTIMAL):
            break
    if is_settled and stops_early:  # A mutant's model is not solved again.
        return _gurobi_value(model)
    for name, setting in full.items():
        model.setParam(name, setting)
    if not is_settled:
        model.reset(1)
        model.optimize()
    return _gurobi_value(model)


def _gurobi(model: gp.Model) -> float:
    model.optimize()
    return _gurobi_value(model)


def _gurobi_value(model: gp.Model) -> float:
    if model.Status == GRB.SUBOPTIMAL:
        raise UnprovedError("numerical trouble kept the gap from closing")
    require_optimum(model.Status, _GUROBI)
    return model.ObjVal
