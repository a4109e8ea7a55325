"""The coptpy adapter."""

from collections.abc import Callable
from functools import partial, wraps
from itertools import repeat
from typing import Any

import coptpy

from text2opt.solvers import copt_lazy, copt_oversize
from text2opt.solvers.record import Shape, Status
from text2opt.solvers.session import Values, session

MODEL_TYPES = (coptpy.Model,)

WARM_UP = """
import coptpy as cp
from coptpy import COPT

for kind in (COPT.CONTINUOUS, COPT.INTEGER):
    model = cp.Envr().createModel("warm-up")
    x = model.addVars(3, vtype=kind, nameprefix="x")
    y = model.addVar(lb=0, ub=4, vtype=kind, name="y")
    model.addConstrs(x[i] + 2 * y <= 7 + i for i in range(3))
    model.addConstr(cp.quicksum((i + 2) * x[i] for i in range(3)) + 3 * y <= 20.5, name="sum")
    model.setObjective(3 * x[0] + 4 * x[1] + 6 * x[2] + 5 * y, sense=COPT.MAXIMIZE)
    model.solve()
    if model.status == COPT.OPTIMAL:
        print("{:.2f} {}".format(model.objval, y.x))
"""

_STATUSES: dict[int, Status] = {code: status for status, code in copt_oversize.CODES.items()}
_CONSTRAINT_COUNTS = ("Rows", "QConstrs", "Soss", "Indicators", "Cones", "NLConstrs")
_OUT_OF_MEMORY, _LICENCE = 1, 4  # return codes, for which coptpy has no names

_create_model = coptpy.Envr.createModel


def install() -> None:
    """Watch `solve` and `solveLP`. COPT's `feasRelax` solves by itself, and is not recorded."""
    coptpy.Envr.createModel = _create_quiet_model
    coptpy.Model.setCallback = copt_lazy.keeping(coptpy.Model.setCallback)
    coptpy.Model.solve = _watched(coptpy.Model.solve, relaxed=False)
    coptpy.Model.solveLP = _watched(coptpy.Model.solveLP, relaxed=True)


@wraps(_create_model)
def _create_quiet_model(*args: Any, **kwargs: Any) -> Any:
    model = _create_model(*args, **kwargs)
    model.setParam("Logging", 0)
    return model


def _watched(solve: Callable[[Any], None], *, relaxed: bool) -> Callable[[Any], None]:
    @wraps(solve)
    def watched(model: Any) -> None:
        _override_settings(model)
        solver = "copt"
        copt_oversize.forget(model)
        session.announce(model)
        try:
            solve(model)
        except coptpy.CoptError as error:
            if error.retcode == _OUT_OF_MEMORY:
                raise MemoryError(str(error)) from error
            if error.retcode != _LICENCE:
                raise
            solver = copt_oversize.solve(model, relaxed=relaxed)
        with session.recording():
            session.note(
                model,
                solver,
                _STATUSES.get(model.lpstatus if relaxed else model.status, "stopped"),
                lambda: model.lpobjval if relaxed else model.objval,
                partial(_values, model, relaxed),
                shape=_shape(model, relaxed),
            )

    return watched


def _values(model: Any, relaxed: bool) -> Values:
    names = (each.name for each in model.getVars()) if session.details else repeat("")
    return zip(names, model.getLpSolution()[0] if relaxed else model.getValues(), strict=False)


def _shape(model: Any, relaxed: bool) -> Shape:
    nonlinear = model.HasQObj or model.HasNLObj or model.HasPsdObj or model.MultiObjs
    return Shape(
        model.Cols + model.PsdCols,
        sum(map(model.getAttr, _CONSTRAINT_COUNTS)),
        bool(nonlinear or (model.Cols and any(model.getInfo("Obj", model.getVars())))),
        relaxed and bool(model.IsMIP),
    )


def _override_settings(model: Any) -> None:
    logging = model.getParam("Logging")
    limits = (
        ("RelGap", min(model.getParam("RelGap"), session.relative_gap)),
        ("AbsGap", min(model.getParam("AbsGap"), session.absolute_gap)),
        ("TimeLimit", 1e20),
        ("SolTimeLimit", 1e20),
    )
    for name, value in (
        ("Logging", 0),  # or each change would be printed
        *(() if session.own_settings else limits),
        ("Threads", session.threads(model.getParam("Threads"))),
        ("Logging", logging),
    ):
        model.setParam(name, value)
