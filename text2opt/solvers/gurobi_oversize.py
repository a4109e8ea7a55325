"""Hands a model that is too large for Gurobi's licence to an open solver, and lets the program
read the answer from its own gurobipy objects."""

import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from text2opt.solvers import gurobi_lazy, gurobi_rewrite
from text2opt.solvers.open_solvers import Solution, solve_written, standing_in
from text2opt.solvers.record import Status
from text2opt.solvers.session import CannotSolveError, session

_CARRIED = "_text2opt_carried"
_TOO_LARGE = "the model is over the size that Gurobi's licence allows"
# The pool of solutions holds only the optimum.
_VALUES = ("x", "xn", "poolnx")
_OBJECTIVE_VALUES = ("objval", "poolobjval", "poolnobjval")
_BOUNDS = ("objbound", "objboundc", "poolobjbound")
_LIMITS = ("TimeLimit", "MIPGap", "MIPGapAbs")
CODES: dict[Status, int] = {
    "optimal": GRB.OPTIMAL,
    "infeasible": GRB.INFEASIBLE,
    "unbounded": GRB.UNBOUNDED,
    "infeasible_or_unbounded": GRB.INF_OR_UNBD,
}


class NotCarriedError(CannotSolveError, AttributeError):
    """The program read an attribute that only Gurobi's own solve provides."""


def solve(model: gp.Model, callback: Callable[..., Any] | None = None) -> str:
    """Solve `model` with an open solver, and return its name. `callback` adds lazy constraints."""
    model.update()
    if feature := _untransferable(model):
        raise session.cannot_solve(f"{_TOO_LARGE}, and {feature} cannot go to another solver")
    start = time.monotonic()
    session.take_over({name: getattr(model.Params, name) for name in _LIMITS})
    if callback and model.IsMIP and model.Params.LazyConstraints:
        solution = gurobi_lazy.solve(model, callback, partial(_solve_once, model), _TOO_LARGE)
    else:
        solution = _solve_once(model)
    with standing_in(_TOO_LARGE):
        _redirect_attributes()
        _carry(model, solution, time.monotonic() - start)
    return solution.solver


def _solve_once(model: gp.Model) -> Solution:
    with standing_in(_TOO_LARGE), model.copy() as copy:
        gurobi_rewrite.restate(copy)
        nonlinear = copy.NumQNZs + copy.NumQConstrs + copy.NumSOS + copy.NumGenConstrs
        return solve_written(partial(_write, copy), linear=not nonlinear)


def _write(copy: gp.Model, path: str) -> None:
    """Write the model with numbered names, as the program's own could break the file's format."""
    copy.ModelName = "model"
    named: dict[str, list[Any]] = {
        "VarName": copy.getVars(),
        "ConstrName": copy.getConstrs(),
        "QCName": copy.getQConstrs(),
        "GenConstrName": copy.getGenConstrs(),
    }
    for attribute, items in named.items():
        for index, item in enumerate(items):
            item.setAttr(attribute, f"{attribute[0]}{index}")
    copy.setAttr("Lazy", copy.getConstrs(), [0] * copy.NumConstrs)
    copy.write(path)


def forget(model: gp.Model) -> None:
    """Drop the answer of an earlier solve."""
    if vars(model).pop(_CARRIED, None):
        for item in (*model.getVars(), *model.getConstrs()):
            vars(item).pop(_CARRIED, None)


def _untransferable(model: gp.Model) -> str | None:
    features = {
        "several objectives": model.IsMultiObj,
        "several scenarios": model.NumScenarios,
        "nonlinear functions": not gurobi_rewrite.can_restate(model),
        "nonlinear constraints": getattr(model, "NumNLConstrs", 0),
        "a nonlinear objective": hasattr(model, "getNLObj") and model.getNLObj() is not None,
    }
    return next((feature for feature, present in features.items() if present), None)


def _carry(model: gp.Model, solution: Solution, seconds: float) -> None:
    stopped = GRB.INTERRUPTED if session.stop.seconds else GRB.TIME_LIMIT
    carried = vars(model)[_CARRIED] = {
        "status": CODES.get(solution.status, stopped),
        "solcount": int(solution.values is not None),
        "runtime": seconds,
        "work": seconds,  # a unit of work is about a second
        "nodecount": float(solution.nodes),
        "itercount": float(solution.iterations),
        **dict.fromkeys(("baritercount", "pdhgitercount", "nlbaritercount"), 0),
    }
    if solution.values is None:
        return
    carried |= dict.fromkeys(_OBJECTIVE_VALUES, solution.objective)
    carried |= dict.fromkeys(_BOUNDS, solution.best_bound)
    carried["mipgap"] = solution.gap
    values = solution.in_order(model.NumVars)
    rows = model.getConstrs()
    slacks = (model.getAttr("RHS", rows) - model.getA() @ values).tolist() if rows else []
    for items, columns in (
        (model.getVars(), {**dict.fromkeys(_VALUES, values), "rc": solution.reduced_costs}),
        (rows, {"slack": slacks, "pi": solution.duals}),
    ):
        for index, item in enumerate(items):
            vars(item)[_CARRIED] = {name: cells[index] for name, cells in columns.items() if cells}


@cache
def _redirect_attributes() -> None:
    """Attribute syntax and `getValue` go through `getAttr` too, so it is the one place to wrap."""
    wrappers: dict[type, Callable[..., Any]] = {
        gp.Var: _read_item,
        gp.Constr: _read_item,
        gp.MVar: _read_array,
        gp.MConstr: _read_array,
        gp.Model: _read_model,
    }
    for kind, read in wrappers.items():
        _wrap(kind, "getAttr", read)
    for kind, method in (
        *((gp.Model, name) for name in ("write", "getJSONSolution", "printQuality", "fixed")),
        (gp.QConstr, "getAttr"),
    ):
        _wrap(kind, method, lambda original, *args, **kwargs: original(*args, **kwargs))


def _wrap(kind: type, method: str, read: Callable[..., Any]) -> None:
    original = getattr(kind, method)

    def wrapped(*args: Any, **kwargs: Any) -> Any:
        try:
            return read(original, *args, **kwargs)
        except (gp.GurobiError, AttributeError) as error:
            last = session.last_solve
            was_carried = last and last["solver"] != "gurobi" and last["status"] == "optimal"
            unavailable = isinstance(error, gp.GurobiError) or "Unable to retrieve" in str(error)
            if was_carried and unavailable:
                raise NotCarriedError(
                    f"{_TOO_LARGE}, and the open solver gives less: {error}"
                ) from error
            raise

    setattr(kind, method, wrapped)


def _read_item(original: Callable[..., Any], item: object, name: str) -> Any:
    carried = vars(item).get(_CARRIED, {})
    return carried[name.lower()] if name.lower() in carried else original(item, name)


def _read_array(original: Callable[..., Any], array: Any, name: str) -> Any:
    import numpy as np

    items = np.array(array.tolist(), dtype=object)
    if not any(name.lower() in vars(item).get(_CARRIED, {}) for item in items.flat):
        return original(array, name)
    return np.array([item.getAttr(name) for item in items.flat]).reshape(array.shape)


def _read_model(original: Callable[..., Any], model: gp.Model, name: str, items: Any = None) -> Any:
    carried, key = vars(model).get(_CARRIED, {}), name.lower()
    if key in carried:
        return carried[key]
    if not carried.get("solcount") or key not in (*_VALUES, "rc", "slack", "pi"):
        return original(model, name, items)
    if items is None:
        items = model.getConstrs() if key in ("slack", "pi") else model.getVars()
    if isinstance(items, dict):
        return type(items)({index: item.getAttr(name) for index, item in items.items()})
    if hasattr(items, "getAttr"):
        return items.getAttr(name)
    return [item.getAttr(name) for item in items]
