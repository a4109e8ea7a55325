"""The gurobipy adapter."""

from collections.abc import Callable
from functools import partial, wraps
from itertools import repeat
from typing import Any

import gurobipy as gp
from gurobipy import GRB

from text2opt.solvers import gurobi_licence, gurobi_oversize
from text2opt.solvers.record import Shape, Status
from text2opt.solvers.session import Values, session

MODEL_TYPES = (gp.Model,)

WARM_UP = """
import gurobipy as gp
from gurobipy import GRB, quicksum

sizes = data["sizes"]
for kind in (GRB.CONTINUOUS, GRB.INTEGER):
    model = gp.Model("warm-up")
    model.Params.OutputFlag = 0
    model.setParam("OutputFlag", 0)
    x = model.addVars(len(sizes), vtype=kind, name="x")
    z = model.addVars(["a", "b"], range(2), lb=0, ub=1, vtype=kind, name="z")
    y = model.addVar(lb=0, ub=4, vtype=kind, name="y")
    model.addConstrs((x[i] + 2 * y <= 7 + i for i in range(3)), name="pair")
    model.addConstr(quicksum(size * x[i] for i, size in enumerate(sizes)) + y * 3 <= 20.5, "load")
    model.addConstr(x.sum() - y >= 1, name=f"least_{kind}")
    model.addConstr(sum(z["a", j] for j in range(2)) == 1 - z["b", 0])
    model.addConstr(z["b", 1] <= y)
    model.setObjective(3 * x[0] + 4 * x[1] + 6 * x[2] + 5 * y, GRB.MAXIMIZE)
    model.optimize()
    if model.status == GRB.OPTIMAL == model.Status:
        print(f"{model.ObjVal:.2f} {model.objVal} {y.X} {y.x} {y.VarName}")
    model.dispose()
"""

_STATUSES: dict[int, Status] = {code: status for status, code in gurobi_oversize.CODES.items()}
_WAYS_TO_A_SETTING = ("gap", "timelimit", "worklimit", "thread", "env", "params(")
_RELAXED = "_text2opt_relaxed"
_NAMES_IN_DIAGNOSIS = 20
_DIAGNOSIS_WORK = 3  # roughly seconds; a search that is cut short names more rows than it need

_optimize = gp.Model.optimize


def install() -> None:
    """Wrap `Model.optimize` to record each solve, and mark models that are relaxations."""
    gp.setParam("OutputFlag", 0)
    gp.setParam("Threads", 1)
    gp.Model.optimize = _watched(_optimize)  # type: ignore[method-assign]
    # Solving at once leaves a program that polls or syncs with the same answer.
    gp.Model.optimizeAsync = gp.Model.optimize  # type: ignore[method-assign]
    gp.Model.sync = lambda self: None  # type: ignore[attr-defined]
    for name in ("relax", "fixed", "feasibility", "feasRelax", "feasRelaxS"):
        setattr(gp.Model, name, _marking_relaxation(getattr(gp.Model, name)))
    gurobi_licence.install()


def _marking_relaxation(relax: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(relax)
    def marking(model: gp.Model, *args: Any, **kwargs: Any) -> Any:
        made = relax(model, *args, **kwargs)
        vars(made if isinstance(made, gp.Model) else model)[_RELAXED] = True
        return made

    return marking


def _watched(optimize: Callable[..., None]) -> Callable[..., None]:
    @wraps(optimize)
    def watched(model: gp.Model, *args: Any, **kwargs: Any) -> None:
        _override_settings(model)
        solver = "gurobi"
        gurobi_oversize.forget(model)
        try:
            optimize(model, *args, **kwargs)
        except gp.GurobiError as error:
            if error.errno == GRB.Error.OUT_OF_MEMORY:
                raise MemoryError(str(error)) from error
            if error.errno != GRB.Error.SIZE_LIMIT_EXCEEDED:
                gurobi_licence.note_error(error)
                raise
            solver = gurobi_oversize.solve(model, args[0] if args else kwargs.get("callback"))
        with session.recording():
            _note(model, solver)

    return watched


def _override_settings(model: gp.Model) -> None:
    params = model.Params
    if session.own_settings:
        if not params.Threads:
            params.Threads = 1
        return
    # Reading and setting parameters is slow, so a program that names none of these is spared it.
    text = session.program.lower().replace("_", "")
    if ("outputflag" in text or "env" in text) and params.OutputFlag:
        params.LogToConsole = 0  # the log would pass for the program's report of its optimum
    if not any(map(text.__contains__, _WAYS_TO_A_SETTING)):
        model.setParam("MIPGap", session.relative_gap)
        return
    for name, value in (
        ("MIPGap", min(params.MIPGap, session.relative_gap)),
        ("MIPGapAbs", min(params.MIPGapAbs, session.absolute_gap)),
        ("TimeLimit", GRB.INFINITY),
        ("WorkLimit", GRB.INFINITY),
        ("Threads", 1),
    ):
        model.setParam(name, value)


def _note(model: gp.Model, solver: str) -> None:
    status = _STATUSES.get(model.Status, "stopped")
    has_optimum = status == "optimal"
    objective = _objective(model) if has_optimum else 0.0
    shape = Shape(
        model.NumVars,
        model.NumConstrs + model.NumQConstrs + model.NumGenConstrs + model.NumSOS,
        bool(objective) or _has_objective(model),
        _RELAXED in model.__dict__,
    )
    diagnosable = session.details and not has_optimum and status != "stopped" and solver == "gurobi"
    session.note(
        model,
        solver,
        status,
        lambda: objective,
        partial(_values, model),
        shape=shape,
        diagnosis=_diagnose(model) if diagnosable else "",
    )


def _objective(model: gp.Model) -> float:
    """Of several objectives, those of the highest priority count, blended by their weights."""
    if not model.IsMultiObj or model.NumObj < 2:
        return model.ObjVal
    chosen, parts = model.Params.ObjNumber, []
    for number in range(model.NumObj):
        model.Params.ObjNumber = number
        parts.append((model.ObjNPriority, model.ObjNWeight * model.ObjNVal))
    model.Params.ObjNumber = chosen
    blend = [value for priority, value in parts if priority == max(parts)[0]]
    return sum(blend) if len(blend) > 1 else model.ObjVal


def _has_objective(model: gp.Model) -> bool:
    nonlinear = model.IsQP or model.IsMultiObj or model.NumPWLObjVars
    return bool(nonlinear) or any(model.getAttr("Obj", model.getVars()))


def _name(variable: gp.Var) -> str:
    """`addVars` writes a key such as "Maïs" in Latin-1, and cannot read it back."""
    try:
        return variable.VarName
    except UnicodeDecodeError as error:
        return error.object.decode("latin-1")


def _values(model: gp.Model) -> Values:
    names = map(_name, model.getVars()) if session.details else repeat("")
    return zip(names, model.getAttr("X"), strict=False)


def _diagnose(model: gp.Model) -> str:
    """Name the conflicting constraints or unbounded variables, working on copies of `model`."""
    try:
        with model.copy() as copy:
            copy.Params.OutputFlag = copy.Params.DualReductions = 0
            copy.Params.WorkLimit = _DIAGNOSIS_WORK
            _optimize(copy)
            if copy.Status == GRB.INFEASIBLE:
                return f"These cannot all hold: {_listed(_conflict(copy))}"
        with model.relax() as relaxed:
            relaxed.Params.OutputFlag = relaxed.Params.DualReductions = 0
            relaxed.Params.InfUnbdInfo = 1
            relaxed.Params.WorkLimit = _DIAGNOSIS_WORK
            _optimize(relaxed)
            names = [_name(variable) for variable in relaxed.getVars() if variable.UnbdRay]
            return f"These variables can grow without limit: {_listed(names)}"
    # Not every kind of model has an IIS or a ray, and not every name can be read back.
    except (gp.GurobiError, AttributeError, UnicodeDecodeError):
        return ""


def _conflict(model: gp.Model) -> list[str]:
    model.computeIIS()
    rows = [
        f"{row.ConstrName} ({str(model.getRow(row))[:120]} {row.Sense.strip('=')}= {row.RHS:g})"
        for row in model.getConstrs()
        if row.IISConstr
    ]
    rows += [row.QCName for row in model.getQConstrs() if row.IISQConstr]
    rows += [row.GenConstrName for row in model.getGenConstrs() if row.IISGenConstr]
    rows += [f"{_name(x)} >= {x.LB:g}" for x in model.getVars() if x.IISLB]
    return rows + [f"{_name(x)} <= {x.UB:g}" for x in model.getVars() if x.IISUB]


def _listed(names: list[str]) -> str:
    rest = len(names) - _NAMES_IN_DIAGNOSIS
    return "; ".join(names[:_NAMES_IN_DIAGNOSIS]) + (f"; and {rest} more" if rest > 0 else "")
