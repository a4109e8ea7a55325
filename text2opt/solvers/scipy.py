"""The adapter for `scipy.optimize.linprog` and `milp`."""

import inspect
import warnings
from collections.abc import Callable
from functools import wraps
from math import inf
from typing import Any

import numpy as np
import scipy.optimize

from text2opt.solvers.record import Status
from text2opt.solvers.scipy_sense import meant_sign
from text2opt.solvers.session import session

MODEL_TYPES = ()

WARM_UP = """
from scipy.optimize import LinearConstraint, linprog, milp

print(linprog([-3, -5], A_ub=[[2, 3]], b_ub=[10.5], bounds=[(0, None), (0, 4)]).x)
print(milp([-3, -5], constraints=LinearConstraint([[2, 3]], ub=10.5), integrality=[1, 1]).x)
"""

_STATUSES: dict[int, Status] = {0: "optimal", 2: "infeasible", 3: "unbounded"}


def install() -> None:
    scipy.optimize.linprog = _watched(scipy.optimize.linprog)
    scipy.optimize.milp = _watched(scipy.optimize.milp)


def _watched(solve: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(solve)

    @wraps(solve)
    def watched(*args: Any, **kwargs: Any) -> Any:
        call = signature.bind(*args, **kwargs)
        method = call.arguments.get("method", "highs").lower()
        if on_highs := method.startswith("highs"):
            call.arguments["options"] = _with_our_settings(call.arguments.get("options") or {})
        with warnings.catch_warnings():
            # SciPy passes the options that it does not know on to HiGHS, and says so.
            warnings.filterwarnings("ignore", "Unrecognized options")
            result = solve(*call.args, **call.kwargs)
        undecided = "unbounded or infeasible" in result.message
        sign = meant_sign(np.ravel(call.arguments["c"]), session.program) if result.success else 1
        session.note(
            result,
            "highs" if on_highs else method,
            "infeasible_or_unbounded" if undecided else _STATUSES.get(result.status, "stopped"),
            lambda: sign * result.fun if sign else abs(result.fun),
            lambda: ((f"x[{index}]", value) for index, value in enumerate(result.x)),
        )
        if sign is None and session.last_solve:
            session.record(result, {**session.last_solve, "unsigned": True})
        return result

    return watched


def _with_our_settings(options: dict[str, Any]) -> dict[str, Any]:
    return {
        **options,
        "mip_rel_gap": min(options.get("mip_rel_gap") or inf, session.relative_gap),
        "mip_abs_gap": session.absolute_gap,
        "time_limit": inf,
        "threads": 1,
    }
