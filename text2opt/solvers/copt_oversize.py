"""Hands a model that is too large for COPT's licence to an open solver, and lets the program
read the answer from its own coptpy objects."""

import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import coptpy
from coptpy import COPT

from text2opt.solvers import copt_lazy
from text2opt.solvers.copt_values import evaluate, pick
from text2opt.solvers.open_solvers import Solution, solve_written, standing_in
from text2opt.solvers.record import Status
from text2opt.solvers.session import session

CODES: dict[Status, int] = {
    "optimal": COPT.OPTIMAL,
    "infeasible": COPT.INFEASIBLE,
    "unbounded": COPT.UNBOUNDED,
    "infeasible_or_unbounded": COPT.INF_OR_UNB,
}

_TOO_LARGE = "the model is over the size that COPT's licence allows"
_FOR_SCIP = ("HasQObj", "QConstrs", "Soss", "Indicators")
_UNTRANSFERABLE = (
    *("AffineCones", "Cones", "ExpCones", "HasNLObj", "LmiConstrs", "MultiObjs", "NLConstrs"),
    "PsdCols",
)

_CARRIED = "_text2opt_carried"
_INFO_NAMES = {"x": "value", "rc": "redcost", "pi": "dual"}

# The open solver's answer for the variables and rows of the latest model, which they do not name.
_columns: dict[str, Sequence[float]] = {}
_rows: dict[str, Sequence[float]] = {}


def solve(model: Any, *, relaxed: bool) -> str:
    """Solve `model`, or its LP relaxation if `relaxed`, with an open solver. Return its name."""
    linear = not any(map(model.getAttr, _FOR_SCIP))
    if any(map(model.getAttr, _UNTRANSFERABLE)) or (relaxed and not linear):
        raise session.cannot_solve(f"{_TOO_LARGE}, and its kind cannot go to another solver")

    def solve_once() -> Solution:
        with standing_in(_TOO_LARGE):
            return solve_written(partial(_write, model, relaxed), linear=linear)

    start = time.monotonic()
    session.take_over({name: model.getParam(name) for name in ("TimeLimit", "RelGap", "AbsGap")})
    solution = solve_once() if relaxed else copt_lazy.solve(model, solve_once, _TOO_LARGE)
    with standing_in(_TOO_LARGE):
        _redirect_attributes()
        _carry(model, solution, time.monotonic() - start)
    return solution.solver


def forget(model: Any) -> None:
    """Drop the answer of an earlier solve."""
    vars(model).pop(_CARRIED, None)
    _columns.clear()
    _rows.clear()


def _write(model: Any, relaxed: bool, path: str) -> None:
    """Write the model with numbered names, as the program's own could break the file's format."""
    copy = model.clone()
    named = {
        "V": copy.getVars(),
        "R": copy.getConstrs(),
        "Q": copy.getQConstrs(),
        "G": copy.getGenConstrs(),
    }
    for prefix, items in named.items():
        if count := items.getSize():  # all at once, as each call takes time in the model's size
            copy.setNames(items, [f"{prefix}{index}" for index in range(count)])
    if relaxed:
        copy.setVarType(copy.getVars(), COPT.CONTINUOUS)
    copy.write(path)


def _carry(model: Any, solution: Solution, seconds: float) -> None:
    status = CODES.get(solution.status, COPT.INTERRUPTED if session.stop.seconds else COPT.TIMEOUT)
    carried: dict[str, Any] = dict.fromkeys(("status", "lpstatus", "mipstatus"), status)
    carried |= {
        "solvingtime": seconds,
        "nodecnt": solution.nodes,
        "simplexiter": solution.iterations,
    }
    if solution.values is not None:
        carried |= dict.fromkeys(("objval", "lpobjval", "bestobj"), solution.objective)
        carried |= dict.fromkeys(("bestbnd", "objbound"), solution.best_bound)
        carried |= {"bestgap": solution.gap, "hassol": 1, "hasmipsol": model.ismip}
        carried["haslpsol"] = int(not model.ismip)
        values = solution.in_order(model.cols)
        _columns.update(value=values, redcost=solution.reduced_costs)
        # What COPT calls a row's slack is its activity.
        activities = (model.getA() @ values).tolist() if model.rows else []
        _rows.update(slack=activities, dual=solution.duals[: model.rows])
    vars(model)[_CARRIED] = carried


@cache
def _redirect_attributes() -> None:
    readers: dict[tuple[type, str], Callable[..., Any]] = {
        (coptpy.Model, "__getattr__"): _read_model,
        (coptpy.Model, "getAttr"): _read_model,
        (coptpy.Model, "getInfo"): lambda _, name, items: _read_items(items, name),
        (coptpy.Model, "getValues"): lambda _: _whole(_columns, "value"),
        (coptpy.Model, "getRedcosts"): lambda _: _whole(_columns, "redcost"),
        (coptpy.Model, "getSlacks"): lambda _: _whole(_rows, "slack"),
        (coptpy.Model, "getDuals"): lambda _: _whole(_rows, "dual"),
        (coptpy.Model, "getLpSolution"): _lp_solution,
        (coptpy.LinExpr, "getValue"): _evaluate,
        (coptpy.QuadExpr, "getValue"): _evaluate,
        # Any other attribute that fails might have worked after COPT's own solve.
        (coptpy.CoptError, "__init__"): _note_refusal,
    }
    for kind in (coptpy.Var, coptpy.Constraint, coptpy.MVar, coptpy.MConstr):
        readers[kind, "__getattr__"] = readers[kind, "getInfo"] = _read_items
    for (kind, method), read in readers.items():
        _wrap(kind, method, read)


def _wrap(kind: type, method: str, read: Callable[..., Any]) -> None:
    original = getattr(kind, method)

    def wrapped(*args: Any) -> Any:
        carried = read(*args)
        return original(*args) if carried is None else carried

    setattr(kind, method, wrapped)


def _read_model(model: Any, name: str) -> Any:
    return vars(model).get(_CARRIED, {}).get(name.lower())


def _whole(table: dict[str, Sequence[float]], name: str) -> list[float] | None:
    return list(table.get(name, ())) or None


def _lp_solution(model: Any) -> tuple[list[float], ...] | None:
    if not _columns.get("redcost"):
        return None
    parts = _columns["value"], _rows["slack"], _rows["dual"], _columns["redcost"]
    return tuple(map(list, parts))


def _read_items(items: Any, name: str) -> Any:
    key = _INFO_NAMES.get(name.lower(), name.lower())
    cells = _columns.get(key) or _rows.get(key)
    return pick(cells, items) if cells else None


def _evaluate(expression: Any) -> float | None:
    return evaluate(expression, _columns["value"]) if _columns else None


def _note_refusal(*_: Any) -> None:
    if _columns:
        session.obstacle = f"{_TOO_LARGE}, and the open solver gives less than the program reads"
