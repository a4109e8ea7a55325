"""The PySCIPOpt adapter."""

from collections.abc import Callable
from typing import Any

import pyscipopt

from text2opt.solvers.open_solvers import SCIP_STATUSES
from text2opt.solvers.record import Shape
from text2opt.solvers.session import session

_Compiled: Any = pyscipopt.Model

MODEL_TYPES = (_Compiled,)

WARM_UP = """
from pyscipopt import Model, quicksum

model = Model("warm-up")
x = [model.addVar(f"x{i}", vtype="I") for i in range(3)]
model.addCons(quicksum((i + 2) * x[i] for i in range(3)) <= 20.5)
model.addCons(x[0] - x[1] >= 1)
model.setObjective(3 * x[0] + 4 * x[1] + 7 * x[2], "maximize")
model.optimize()
print(model.getStatus(), model.getObjVal(), model.getVal(x[0]))
"""


class Model(_Compiled):  # type: ignore[misc]
    """A subclass, because the methods of the compiled class cannot be replaced."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if kwargs.get("createscip", True):
            self.hideOutput()

    def optimize(self) -> None:
        """Solve the model, and record the solve."""
        _watch(self, super().optimize)

    optimizeNogil = solveConcurrent = optimize  # noqa: N815


def install() -> None:
    """Replace `pyscipopt.Model` with the subclass that records its solves."""
    pyscipopt.Model = pyscipopt.scip.Model = Model  # type: ignore[misc]


def _override_settings(model: Model) -> None:
    for name, widest in (
        ("limits/gap", session.relative_gap),
        ("limits/absgap", session.absolute_gap),
    ):
        model.setParam(name, min(model.getParam(name), widest))
    for name in ("limits/time", "limits/softtime"):
        model.resetParam(name)


def _watch(model: Model, optimize: Callable[[], None]) -> None:
    if not session.own_settings:
        _override_settings(model)
    variables = model.getVars()
    has_objective = any(variable.getObj() for variable in variables)
    shape = Shape(len(variables), model.getNConss(transformed=False), has_objective)
    session.announce(model)
    optimize()
    session.note(
        model,
        "scip",
        SCIP_STATUSES.get(model.getStatus(), "stopped"),
        model.getObjVal,
        lambda: ((variable.name, model.getVal(variable)) for variable in variables),
        shape=shape,
    )
