"""A job handler for the sandbox that reports the model which a program solved, as plain data.

It has servers of its own, so grading pays nothing for it.
"""

import os
from contextlib import suppress
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from text2opt.sandbox.server import Handler, Report
from text2opt.solvers import runner
from text2opt.solvers.record import SolveRecord
from text2opt.solvers.session import Session, session
from text2opt.solvers.structure_files import gurobi_copy, solved_copy

INFINITY = 1e20
INDICATOR_WEIGHT = 1e6
"""An indicator constraint is reported as a row with this big M."""

_ROUNDING, _LEEWAY = 1e-9, 1e-4


def prepare(*modules: str) -> Handler:
    """Prepare the server as `runner.prepare` does, and return a handler that reports the model."""
    run = runner.prepare(*modules)

    def handle(job: dict[str, Any], report: Report) -> int:
        session.record = _record  # type: ignore[method-assign]
        if job["wanted"] == "type":
            gp.Model.optimize = _report_type  # type: ignore[method-assign,assignment]
        elif job["wanted"] == "built":
            _end_at_first_model(job["optimum"])
        return run(job, report)

    return handle


def _report_type(model: gp.Model, *_: Any, **__: Any) -> None:
    model.update()
    session.send({"type": _type(model)})
    os._exit(0)


def _type(model: gp.Model) -> str:
    kind = "QCP" if model.IsQCP else "QP" if model.IsQP else "LP"
    return f"MI{kind}" if model.IsMIP else kind


def _end_at_first_model(optimum: float | None) -> None:
    """Have the program end with a report of its first model. That is solved given an `optimum`."""
    optimize = gp.Model.optimize

    def report(model: gp.Model, *args: Any, **kwargs: Any) -> None:
        if optimum is not None:
            with session.unwatched():
                optimize(model, *args, **kwargs)
        objective = model.ObjVal if optimum is not None and model.SolCount else None
        structure = _structure(model, is_solved=objective is not None)
        session.send({"solve": {"structure": structure, "objective": objective}})
        os._exit(0)

    def report_own(model: gp.Model, *args: Any, **kwargs: Any) -> None:
        model.update()
        if optimum is not None:  # grading has proved it, so it need only be reached
            worse = model.ModelSense * max(abs(optimum), 1)
            model.Params.BestObjStop = optimum + _ROUNDING * worse
            model.Params.Cutoff = optimum + _LEEWAY * worse
        report(model, *args, **kwargs)

    def report_copy(model: object) -> None:
        """A copy is solved to the end, as only its optimum shows that the file lost nothing."""
        with suppress(Exception):
            if (copy := gurobi_copy(model)) is not None:
                report(copy)

    gp.Model.optimize = report_own  # type: ignore[method-assign,assignment]
    session.before_solve = report_copy


def _record(model: object, solve: SolveRecord) -> None:
    del session.record  # a copy that is solved on the way is not the program's solve
    try:
        readable = model if isinstance(model, gp.Model) else solved_copy(model, solve)
        structure = None if readable is None else _structure(readable, solve["status"] == "optimal")
    except Exception:  # the program must carry on as it did when it was graded
        structure = None
    session.record = _record  # type: ignore[method-assign]
    described: Any = {**solve, "structure": structure}
    Session.record(session, model, described)


def _structure(model: gp.Model, is_solved: bool) -> dict[str, Any]:
    variables = model.getVars()

    def column(attribute: str) -> list[Any]:
        return list(model.getAttr(attribute, variables))

    constraints = model.getConstrs()
    names, senses, limits = (model.getAttr(a, constraints) for a in ("ConstrName", "Sense", "RHS"))
    rows = list(map(_row, names, map(model.getRow, constraints), senses, limits))
    general = model.getGenConstrs()
    indicators = [c for c in general if c.GenConstrType == GRB.GENCONSTR_INDICATOR]
    rows += [row for constraint in indicators for row in _indicator_rows(model, constraint)]
    unread = len(general) - len(indicators) + model.NumQConstrs + model.NumSOS
    unread += model.NumPWLObjVars + model.IsMultiObj + model.Params.LazyConstraints
    kinds = column("VType")
    return {
        "type": _type(model),
        "maximise": model.ModelSense == GRB.MAXIMIZE,
        "constant": model.ObjCon,
        "names": column("VarName"),
        "integer": [kind in "BIN" for kind in kinds],
        "lower": [
            max(bound, 0 if kind == "B" else -INFINITY)
            for bound, kind in zip(column("LB"), kinds, strict=True)
        ],
        "upper": [
            min(bound, 1 if kind == "B" else INFINITY)
            for bound, kind in zip(column("UB"), kinds, strict=True)
        ],
        "costs": column("Obj"),
        "products": _products(model),
        "rows": rows,
        "values": column("X") if is_solved else None,
        "unread": unread + sum(kind in "SN" for kind in kinds),
    }


def _row(name: str, terms: gp.LinExpr, sense: str, limit: float) -> list[Any]:
    entries = [(variable.index, coefficient) for coefficient, variable in terms.linTerms()]
    return [name, entries, sense, min(max(limit, -INFINITY), INFINITY)]


def _indicator_rows(model: gp.Model, constraint: Any) -> list[list[Any]]:
    switch, when, terms, sense, limit = model.getGenConstrIndicator(constraint)
    rows = []
    for side in "<>" if sense == "=" else sense:
        weight = INDICATOR_WEIGHT if side == "<" else -INDICATOR_WEIGHT
        switched = terms + (weight if when else -weight) * switch
        rows.append(_row(constraint.GenConstrName, switched, side, limit + weight * when))
    return rows


def _products(model: gp.Model) -> list[list[float]]:
    if not model.IsQP:
        return []
    terms: Any = model.getObjective()
    places = range(terms.size())
    return [[terms.getVar1(k).index, terms.getVar2(k).index, terms.getCoeff(k)] for k in places]
