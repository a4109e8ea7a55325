"""The PuLP adapter. CBC, which PuLP bundles, solves unless another is named: then HiGHS does."""

import re
import subprocess
from math import inf
from types import SimpleNamespace
from typing import Any

import pulp
from pulp.apis import _all_solvers, coin_api

from text2opt.sandbox.script import exit_if_killed
from text2opt.solvers.open_solvers import HIGHS_STATUSES, highs_threads
from text2opt.solvers.record import Shape, Status
from text2opt.solvers.session import session
from text2opt.solvers.stopping import listed_options

MODEL_TYPES = (pulp.LpProblem,)

WARM_UP = """
import pulp

model = pulp.LpProblem("warm_up", pulp.LpMaximize)
x = pulp.LpVariable.dicts("x", range(3), lowBound=0, cat="Integer")
model += pulp.lpSum((i + 3) * x[i] for i in range(3))
model += 2 * x[0] + 3 * x[1] + 4 * x[2] <= 20.5, "capacity"
model += x[0] - x[1] >= 1
model.solve()
print(pulp.LpStatus[model.status], pulp.value(model.objective), x[0].varValue)
"""

_CBC_STATUSES: dict[str, Status] = {
    "Optimal": "optimal",
    "Infeasible": "infeasible",
    "Integer": "infeasible",
    "Unbounded": "unbounded",
}
_OUR_SETTING = re.compile(r"-?(?:sec|ratio|allow|thread|time_limit|mip_.*_gap)", re.IGNORECASE)

_solve_with_highs = pulp.HiGHS.actualSolve


class _Cbc(pulp.COIN_CMD):  # type: ignore[misc]
    """Keeps CBC's own status line, since PuLP calls any run that found a solution optimal."""

    def get_status(self, filename: str) -> Any:
        with open(filename) as solution:
            self.outcome = solution.readline().split()
        return super().get_status(filename)


class _CbcProcess(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        return exit_if_killed(super().wait(timeout))


def install() -> None:
    """Make every PuLP solver available, backed by CBC or HiGHS, and record its solves."""
    coin_api.subprocess = SimpleNamespace(Popen=_CbcProcess)
    for kind in _all_solvers:
        kind.available = lambda self: True
        kind.actualSolve = _on_cbc if issubclass(kind, pulp.COIN_CMD) else _on_highs


def _relative_gap(model: Any) -> float:
    # The solver never sees the objective's constant, which may cancel most of the rest.
    is_ours = session.stop.relative_gap == session.relative_gap
    return 0.0 if is_ours and _constant(model) else session.stop.relative_gap


def _take_over(named: Any) -> float | None:
    """Note the limits that the program gave its solver, and return its time limit."""
    options = (
        listed_options(named.options) | named.optionsDict | getattr(named, "solver_params", {})
    )
    attributes = {name: getattr(named, name, None) for name in ("timeLimit", "gapRel", "gapAbs")}
    stop = session.take_over({"attributes": attributes, "options": options})
    return stop.seconds if stop.deadline < inf else None


def _constant(model: Any) -> float:
    return float(model.objective.constant) if model.objective is not None else 0.0


def _on_cbc(named: Any, model: Any, **options: Any) -> Any:
    cbc = _Cbc(
        timeLimit=_take_over(named),
        path=pulp.PULP_CBC_CMD.pulp_cbc_path,
        mip=named.mip,
        msg=False,
        gapRel=_relative_gap(model),
        maxNodes=named.optionsDict.get("maxNodes"),
        options=[option for option in named.options if not _OUR_SETTING.match(option)],
    )
    if session.own_settings:
        cbc.options, cbc.optionsDict = named.options, cbc.optionsDict | named.optionsDict
    session.announce(model)
    code = cbc.solve_CBC(model, **options)
    status = _CBC_STATUSES.get(cbc.outcome[0], "stopped")
    # CBC writes the objective in full, but each variable to only eight digits.
    _note(model, cbc, "cbc", status, float(cbc.outcome[-1]) if status == "optimal" else 0.0)
    return code


def _on_highs(named: Any, model: Any, **options: Any) -> Any:
    highs = pulp.HiGHS(
        timeLimit=_take_over(named),
        mip=getattr(named, "mip", True),
        msg=False,
        gapRel=_relative_gap(model),
        gapAbs=session.stop.absolute_gap,
        threads=highs_threads(getattr(named, "threads", None) or named.optionsDict.get("threads")),
    )
    if isinstance(named, pulp.HiGHS):
        own = named.optionsDict.items()
        highs.optionsDict = {name: value for name, value in own if not _OUR_SETTING.match(name)}
    elif not isinstance(named, pulp.HiGHS_CMD):
        session.stand_in_for(named.name)
    session.announce(model)
    with session.unwatched():  # highspy's adapter would see a negated objective with no constant
        code = _solve_with_highs(highs, model)
    status = HIGHS_STATUSES.get(model.solverModel.getModelStatus().name, "stopped")
    # PuLP has HiGHS minimise the objective times the sense.
    _note(model, highs, "highs", status, model.sense * model.solverModel.getObjectiveValue())
    return code


def _note(model: Any, command: Any, solver: str, status: Status, objective: float) -> None:
    # PuLP puts a variable of its own into an objective that has none.
    variables = [x for x in model.variables() if x is not model.dummyVar]
    costs = model.objective or {}
    has_objective = any(cost and x is not model.dummyVar for x, cost in costs.items())
    relaxation = not command.mip and bool(model.isMIP())
    session.note(
        model,
        solver,
        status,
        lambda: objective + _constant(model),
        lambda: ((x.name, x.varValue) for x in variables),
        shape=Shape(len(variables), model.numConstraints(), has_objective, relaxation),
    )
