"""The highspy adapter."""

from collections.abc import Callable
from functools import wraps
from itertools import zip_longest
from typing import Any

import highspy

from text2opt.solvers.open_solvers import HIGHS_STATUSES, highs_threads
from text2opt.solvers.record import Shape
from text2opt.solvers.session import session

_Highs: Any = highspy.Highs

MODEL_TYPES = (_Highs,)

WARM_UP = """
import highspy

for kind in (highspy.HighsVarType.kContinuous, highspy.HighsVarType.kInteger):
    model = highspy.Highs()
    x, y = model.addVariable(name="x"), model.addVariable(ub=4, type=kind, name="y")
    model.addConstr(2 * x + 3 * y <= 10.5)
    model.maximize(3 * x + 5 * y)
    print(model.getObjectiveValue(), model.val(y))
"""

_start = _Highs.__init__


def install() -> None:
    """Silence each new `Highs` model, and record its solves."""
    _Highs.__init__ = _start_quietly
    # Every way to solve ends in the compiled base class, on whichever thread.
    base = _Highs.__base__
    base.run = _watched(base.run)


def _start_quietly(self: Any) -> None:
    _start(self)
    self.setOptionValue("output_flag", False)


def _watched(run: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(run)
    def watched(model: Any) -> Any:
        _override_settings(model)
        session.announce(model)
        code = run(model)
        outcome = model.getModelStatus().name
        if outcome == "kMemoryLimit":
            raise MemoryError("HiGHS ran out of memory")
        lp = model.getLp()
        has_objective = any(lp.col_cost_) or model.getHessianNumNz() > 0
        session.note(
            model,
            "highs",
            HIGHS_STATUSES.get(outcome, "stopped"),
            model.getObjectiveValue,
            lambda: zip_longest(lp.col_names_, model.getSolution().col_value, fillvalue=""),
            shape=Shape(lp.num_col_, lp.num_row_, has_objective),
        )
        return code

    return watched


def _override_settings(model: Any) -> None:
    model.setOptionValue("threads", highs_threads(model.getOptionValue("threads")[1]))
    if session.own_settings:
        return
    for name, value in (
        ("mip_rel_gap", min(model.getOptionValue("mip_rel_gap")[1], session.relative_gap)),
        ("mip_abs_gap", min(model.getOptionValue("mip_abs_gap")[1], session.absolute_gap)),
        ("time_limit", highspy.kHighsInf),
    ):
        model.setOptionValue(name, value)
