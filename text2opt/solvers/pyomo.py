"""The Pyomo adapter. If the program names a solver that pip cannot install, an open one is used."""

import io
import re
import time
from collections.abc import Callable, Mapping
from functools import partial, wraps
from typing import Any, Self

import pyomo.environ as pyo
from pyomo.common.collections import Bunch
from pyomo.common.errors import InfeasibleConstraintException
from pyomo.contrib.appsi.solvers import Highs as AppsiHighs
from pyomo.contrib.solver.solvers.highs import Highs
from pyomo.contrib.solver.solvers.scip.scip_direct import ScipDirect
from pyomo.core.base.block import BlockData
from pyomo.gdp import Disjunction
from pyomo.opt import SolverManagerFactory
from pyomo.opt.base.solvers import SolverFactoryClass
from pyomo.repn.plugins.lp_writer import LPWriter
from pyomo.repn.plugins.nl_writer import NLWriter

from text2opt.solvers import pyomo_results
from text2opt.solvers import pyomo_solvers as solvers
from text2opt.solvers.pyomo_solvers import Answer, active
from text2opt.solvers.record import Shape
from text2opt.solvers.session import Values, session
from text2opt.solvers.stopping import listed_options

MODEL_TYPES = (BlockData,)

WARM_UP = """
import pyomo.environ as pyo

model = pyo.ConcreteModel()
model.x = pyo.Var(range(3), domain=pyo.NonNegativeIntegers)
model.value = pyo.Objective(expr=sum((i + 3) * model.x[i] for i in range(3)), sense=pyo.maximize)
model.capacity = pyo.Constraint(expr=sum((i + 2) * model.x[i] for i in range(3)) <= 20.5)
results = pyo.SolverFactory("glpk").solve(model)
print(results.solver.termination_condition, pyo.value(model.value), model.x[0].value)
"""

_LINEAR_SOLVERS = re.compile(r"(?:appsi_)?(?:glpk|glpsol|cbc|clp|highs)")
_GENERAL_SOLVERS = re.compile(
    r"(?:appsi_)?(?:baron|bonmin|conopt|copt|couenne|cplex|cyipopt|gams|gdpopt|gurobi|ipopt|knitro"
    r"|mindtpy|minos|mosek|multistart|scip|snopt|xpress)"
)

_create = SolverFactoryClass.__call__


class _StandIn:
    """Takes the place of the solver that the program named, most of which pip does not provide."""

    def __init__(self, name: str, options: dict[str, Any]) -> None:
        self.name = name
        self.options, self.config = Bunch(**options), Bunch()
        self.highs_options = self.gurobi_options = self.options
        self._instance = None
        self._listed: Mapping[str, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def available(self, exception_flag: bool = True) -> bool:
        return True

    license_is_valid = available

    def set_options(self, options: Any) -> None:
        self._listed = options if isinstance(options, Mapping) else listed_options(options)

    def set_instance(self, model: Any, **_: Any) -> None:
        self._instance = model

    def solve(self, model: Any = None, *, load_solutions: bool = True, **keywords: Any) -> Any:
        model = self._instance if model is None else model
        if not model.is_constructed():
            raise RuntimeError("the model is abstract: solve what create_instance() returns")
        if self.name.startswith("gdpopt") and active(model, Disjunction):
            raise session.cannot_solve(f"no solver here takes disjunctions as {self.name} does")
        options = {**self.options, **(keywords.get("options") or {})}
        start = time.monotonic()
        limits = {"listed": self._listed, "config": self.config, **keywords, "options": options}
        stop, is_highs = session.take_over(limits), "highs" in self.name
        options = options if is_highs else {}
        if session.own_settings:
            options = stop.highs_options | options
        if not is_highs:
            session.stand_in_for(self.name)
        session.announce(model)
        with session.unwatched():
            answer, objective = _solve(model, self.name, options)
        session.note(
            model,
            answer.solver,
            answer.status,
            lambda: objective,
            lambda: _named(answer.values or {}),
            shape=_shape(model),
            local=answer.local,
        )
        results = pyomo_results.build(model, answer, objective, time.monotonic() - start)
        if load_solutions and len(results.solution):
            model.solutions.load_from(results)
        return results

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise session.cannot_solve(f"an open solver stands in for {self.name}, and has no {name}")


class _Neos(_StandIn):
    """Takes the place of the NEOS server, to which a program names its solver with each solve."""

    def __init__(self, **_: Any) -> None:
        super().__init__("neos", {})

    def solve(self, model: Any = None, *, load_solutions: bool = True, **keywords: Any) -> Any:
        solver = keywords.get("opt") or keywords.get("solver")
        name = str(getattr(solver, "name", solver)).lower()
        return _StandIn(name, {}).solve(model, load_solutions=load_solutions)


def install() -> None:
    """Hand out stand-ins by name, and watch the interfaces that a program may create itself."""
    SolverFactoryClass.__call__ = _create_available
    SolverManagerFactory.unregister("neos")
    SolverManagerFactory.register("neos")(_Neos)
    pyomo_results.guard_suffixes()
    Highs.solve = _adopting(Highs.solve)
    AppsiHighs.solve = _adopting(AppsiHighs.solve)
    ScipDirect.solve = _adopting(ScipDirect.solve)


def _create_available(factory: Any, _name: Any = None, **keywords: Any) -> Any:
    name = str(_name).lower()
    if _LINEAR_SOLVERS.match(name) or _GENERAL_SOLVERS.match(name):
        return _StandIn(name, keywords.get("options") or {})
    return _create(factory, _name, **keywords)


def _solve(model: Any, name: str, options: Mapping[str, Any]) -> tuple[Answer, float]:
    """The first answer that a suitable solver gives, and its objective."""
    if len(active(model, pyo.Objective)) > 1:
        raise ValueError("the model has more than one active objective")
    linear, only_linear = _is_linear(model), bool(_LINEAR_SOLVERS.match(name))
    attempts: list[Callable[[], Answer]] = [partial(solvers.solve_with_scip, model, linear=linear)]
    if only_linear and not linear:
        takes_qp = "highs" in name
        _write(
            model, LPWriter(), allow_quadratic_objective=takes_qp, allow_quadratic_constraint=False
        )
    if (linear or only_linear) and not active(model, pyo.SOSConstraint):
        attempts.insert(0, partial(solvers.solve_with_highs, model, options))
    if not linear:
        attempts.append(partial(solvers.solve_locally, model))
        session.stand_in_for(name)
    trouble = "none found a feasible point"
    for attempt in attempts:
        try:
            answer = attempt()
            # Only the program's own options stop HiGHS on a linear model.
            if answer.status != "stopped" or (linear and options) or not session.stop.seconds:
                values = answer.values
                return answer, 0.0 if values is None else solvers.objective_at(model, values)
        except MemoryError:
            raise
        except Exception as error:
            try:
                _write(model, NLWriter(), linear_presolve=False)
            except InfeasibleConstraintException:
                return Answer("pyomo", "infeasible"), 0.0
            trouble = f"one failed with {error!r}"
    raise session.cannot_solve(f"open solvers stood in for {name}, and {trouble}")


def _write(model: Any, writer: Any, **options: Any) -> None:
    """Pyomo does this before it calls the named solver, so an error here is the program's own."""
    writer.write(model, io.StringIO(), **options)


def _is_linear(model: Any) -> bool:
    parts = active(model, (pyo.Constraint, pyo.Objective))
    expressions = (part.body if part.ctype is pyo.Constraint else part for part in parts)
    return all(expression.polynomial_degree() in (0, 1) for expression in expressions)


def _shape(model: Any) -> Shape:
    # `core.relax_integer_vars` leaves this on the model, even after it is reversed.
    relaxed = getattr(model, "_relaxed_integer_vars", {None: {}})[None].values()
    return Shape(
        len(active(model, pyo.Var)),
        len(active(model, (pyo.Constraint, pyo.SOSConstraint))),
        any(goal.polynomial_degree() != 0 for goal in active(model, pyo.Objective)),
        any(variable.is_continuous() for variable, _ in relaxed),
    )


def _named(values: Mapping[Any, float]) -> Values:
    return ((each.name if session.details else "", value) for each, value in values.items())


def _adopting(solve: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(solve)
    def adopting(solver: Any, model: Any, *args: Any, **kwargs: Any) -> Any:
        results = solve(solver, model, *args, **kwargs)
        session.adopt(model, _values(results), shape=_shape(model))
        return results

    return adopting


def _values(results: Any) -> Values:
    loader = results.solution_loader
    yield from _named(loader.get_vars() if hasattr(loader, "get_vars") else loader.get_primals())
