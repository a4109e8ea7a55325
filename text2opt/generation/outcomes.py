"""What a solve of one of our own models comes to, and the limits under which it is made."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from text2opt.errors import Text2OptError
from text2opt.solvers.record import Status

Plan = Sequence[float]
"""A value for each variable of a model, in order."""

NODE_LIMIT = 20_000
QUICK_NODES = 3_000
AGREEMENT = 1e-6
"""Two solvers agree within this relative difference."""
MARGIN = 2e-4
"""Two answers differ beyond this: twice the default tolerance, so no verdict is borderline."""


class ShortfallError(Text2OptError):
    """Every draw for some problem was rejected."""


class UnprovedError(Exception):
    """No optimum was established."""


class NoOptimumError(UnprovedError):
    """The model is infeasible or unbounded."""


@dataclass(frozen=True)
class Proof:
    """An optimal value, with the solver that proved it and the one that confirmed it."""

    value: float
    proved_by: str
    confirmed_by: str
    squared_share: float = 0.0
    """How much of the value comes from the objective's quadratic terms."""


@dataclass(frozen=True)
class Solution:
    """One solver's optimal value and plan."""

    value: float
    plan: Plan | None


def differ(first: float, second: float) -> bool:
    """Return whether two objective values differ by more than `MARGIN`."""
    return not math.isclose(first, second, rel_tol=MARGIN, abs_tol=1e-5)


def require_optimum(status: object, meanings: Mapping[Any, Status]) -> None:
    """Raise unless a solver's `status` means that it reached the optimum."""
    # Any other, such as an interruption, says nothing of the instance: a redraw would be wrong.
    if status not in meanings:
        raise Text2OptError(f"A solver stopped with the unexpected status {status}.")
    if meanings[status] == "stopped":
        raise UnprovedError(f"no proof within {NODE_LIMIT} nodes")
    if meanings[status] != "optimal":
        raise NoOptimumError("the model is infeasible or unbounded")
