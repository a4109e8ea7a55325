"""Converts an open solver's answer to the results that the program's own solver would give."""

from typing import Any

import pyomo.environ as pyo
from pyomo.core.base.label import NumericLabeler
from pyomo.core.expr.symbol_map import SymbolMap
from pyomo.opt import Solution, SolutionStatus, SolverResults, SolverStatus, TerminationCondition

from text2opt.solvers.pyomo_solvers import Answer, active
from text2opt.solvers.session import CannotSolveError, session

_ENDINGS = {
    "optimal": (SolverStatus.ok, TerminationCondition.optimal),
    "infeasible": (SolverStatus.warning, TerminationCondition.infeasible),
    "unbounded": (SolverStatus.warning, TerminationCondition.unbounded),
    "infeasible_or_unbounded": (SolverStatus.warning, TerminationCondition.infeasibleOrUnbounded),
    "stopped": (SolverStatus.aborted, TerminationCondition.maxIterations),
}
_UNFILLED = "_text2opt_unfilled"


class NotGivenError(CannotSolveError, KeyError):
    """The program read a suffix that the named solver may fill, and the stand-in does not."""

    __str__ = Exception.__str__  # KeyError's would quote the message


def build(model: Any, answer: Answer, objective: float, seconds: float) -> Any:
    """Results that `model.solutions.load_from` takes."""
    results = SolverResults()
    solver, problem = results.solver, results.problem
    solver.name = answer.solver
    solver.status, solver.termination_condition = _ENDINGS[answer.status]
    if answer.status == "stopped" and not session.stop.seconds:
        solver.termination_condition = TerminationCondition.maxTimeLimit
    solver.message = solver.termination_message = str(solver.termination_condition)
    solver.time = solver.wallclock_time = solver.user_time = solver.wall_time = seconds
    solver.system_time = solver.error_rc = solver.return_code = 0
    goals, rows = active(model, pyo.Objective), active(model, pyo.Constraint)
    problem.name, problem.number_of_objectives = model.name, len(goals)
    problem.number_of_constraints = len(rows)
    problem.number_of_variables = len(active(model, pyo.Var))
    if goals:
        problem.sense = goals[0].sense
    if answer.values is not None:
        problem.lower_bound = problem.upper_bound = objective
        _add_solution(results, answer, objective, goals)
        _mark_unfilled(model, answer)
    return results


def _add_solution(results: Any, answer: Answer, objective: float, goals: list[Any]) -> None:
    solution, symbols = Solution(), SymbolMap(NumericLabeler("x"))
    solution.status = getattr(
        SolutionStatus, "optimal" if answer.status == "optimal" else "feasible"
    )
    solution.gap = 0.0
    for goal in goals:
        solution.objective[symbols.getSymbol(goal)] = {"Value": objective}
    for variable, value in (answer.values or {}).items():
        solution.variable[symbols.getSymbol(variable)] = {"Value": value}
    for variable, value in (answer.reduced_costs or {}).items():
        solution.variable[symbols.getSymbol(variable)]["Rc"] = value
    for row, value in (answer.duals or {}).items():
        solution.constraint[symbols.getSymbol(row)] = {"Dual": value}
    results.solution.insert(solution)
    results._smap = symbols


def _mark_unfilled(model: Any, answer: Answer) -> None:
    filled = () if answer.duals is None else ("dual", "rc")
    for suffix in active(model, pyo.Suffix):
        vars(suffix)[_UNFILLED] = suffix.import_enabled() and suffix.local_name not in filled


def guard_suffixes() -> None:
    """Make a program `unsupported` if it reads a suffix that only its named solver would fill."""
    read = pyo.Suffix.__getitem__

    def guarded(suffix: Any, component: Any) -> Any:
        try:
            return read(suffix, component)
        except KeyError as error:
            if vars(suffix).get(_UNFILLED):
                message = f"the solver that stood in gives no `{suffix.name}` for this model"
                raise NotGivenError(message) from error
            raise

    pyo.Suffix.__getitem__ = guarded
