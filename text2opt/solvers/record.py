"""What a solve came to, in words that no framework owns."""

from typing import Literal, NotRequired, TypedDict

Status = Literal["optimal", "infeasible", "unbounded", "infeasible_or_unbounded", "stopped", "none"]


class SolveRecord(TypedDict):
    """A plain dict, because it is built in the sandbox and leaves it as JSON."""

    status: Status
    objective: float | None
    """Set only where the status is `optimal`."""
    solver: str
    unsigned: NotRequired[bool]
    """The objective is a magnitude, as the program does not show whether it maximises."""
    variables: NotRequired[dict[str, float]]
    """Values by name, when details were asked for."""
    diagnosis: NotRequired[str]
    """The conflicting constraints or the unbounded variables, when details were asked for."""
