"""The adapter for OR-Tools' linear solver, `pywraplp`."""

import re
from typing import Any

from ortools.linear_solver import pywraplp  # type: ignore[import-untyped]

from text2opt.solvers.record import Shape, Status
from text2opt.solvers.session import session

_Solver: Any = pywraplp.Solver
_Parameters: Any = pywraplp.MPSolverParameters

MODEL_TYPES = (_Solver,)

WARM_UP = """
from ortools.linear_solver import pywraplp

for backend in ("GLOP", "SCIP"):
    solver = pywraplp.Solver.CreateSolver(backend)
    x, y = solver.NumVar(0, solver.infinity(), "x"), solver.IntVar(0, 4, "y")
    solver.Add(2 * x + 3 * y <= 10.5)
    solver.Maximize(3 * x + 5 * y)
    if solver.Solve() == pywraplp.Solver.OPTIMAL:
        print(solver.Objective().Value(), y.solution_value())
"""

_STATUSES: dict[int, Status] = {
    _Solver.OPTIMAL: "optimal",
    # GLOP and SCIP say this of some unbounded models too.
    _Solver.INFEASIBLE: "infeasible_or_unbounded",
    _Solver.UNBOUNDED: "unbounded",
}
_NOT_IN_THE_WHEEL = re.compile(r"(?:GUROBI|CPLEX|XPRESS|GLPK)(_LP|_LINEAR)?", re.IGNORECASE)
_OUR_SETTING = re.compile(r"[\w/]*(?:gap|time|thread|workers)\w*\s*[:=]\s*[^\s,;]+[,;]?")
_NAMED, _THREADS = "_text2opt_named", "_text2opt_threads"

_create, _solve = _Solver.CreateSolver, _Solver.Solve
_configure = _Solver.SetSolverSpecificParametersAsString
_set_threads = _Solver.SetNumThreads


def install() -> None:
    """Record each `Solve`, and replace solvers that the OR-Tools wheel lacks with open ones."""
    _Solver.CreateSolver = staticmethod(_create_available)
    _Solver.Solve = _watched
    _Solver.SetNumThreads = _keep_threads
    _Solver.SetSolverSpecificParametersAsString = _configure_within_limits


def _keep_threads(self: Any, num_theads: int) -> bool:  # OR-Tools' own spelling
    vars(self)[_THREADS] = num_theads
    return True


def _configure_within_limits(self: Any, parameters: str) -> Any:
    stands = session.own_settings and _NAMED not in vars(self)
    return _configure(self, parameters if stands else _OUR_SETTING.sub("", parameters))


def _create_available(solver_id: str) -> Any:
    if absent := _NOT_IN_THE_WHEEL.match(solver_id):
        solver = _create("GLOP" if absent[1] else "SCIP")
        vars(solver)[_NAMED] = solver_id
        return solver
    return _create(solver_id)


def _watched(self: Any, parameters: Any = None) -> int:
    parameters = parameters or _Parameters()
    if not session.own_settings:
        gap = _Parameters.RELATIVE_MIP_GAP
        parameters.SetDoubleParam(gap, min(parameters.GetDoubleParam(gap), session.relative_gap))
        self.SetTimeLimit(0)  # which means none
    if named := vars(self).get(_NAMED):
        session.stand_in_for(named)
    solver = re.split(r"[ :]", self.SolverVersion())[0].lower()
    if solver == "cp-sat":
        _set_threads(self, session.threads(vars(self).get(_THREADS)))
    session.announce(self)
    code: int = _solve(self, parameters)
    variables, objective = self.variables(), self.Objective()
    has_objective = any(map(objective.GetCoefficient, variables))
    session.note(
        self,
        solver,
        _STATUSES.get(code, "stopped"),
        objective.Value,
        lambda: ((variable.name(), variable.solution_value()) for variable in variables),
        shape=Shape(len(variables), self.NumConstraints(), has_objective),
    )
    return code
