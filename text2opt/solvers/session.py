"""The state of the one program that a sandbox child runs, as the adapters see it."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

from text2opt.solvers.record import SolveRecord, Status

MAX_VARIABLES = 100_000
"""The most variable values that a record with details holds."""

_RECORD = "_text2opt_record"


class CannotSolveError(Exception):
    """The model may be right, but nothing here can solve it."""


def _discard(report: Any) -> None:
    pass


class Session:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.relative_gap = 0.0
        self.absolute_gap = 0.0
        """The widest gaps that a solve may use."""
        self.details = False
        """Whether records should hold variable values and a diagnosis."""
        self.program = ""
        self.last_solve: SolveRecord | None = None
        self.obstacle: str | None = None
        """Why the latest attempt to solve could not be made, even if the program shrugs it off."""
        self.send: Callable[[Any], None] = _discard

    def begin(self, job: Mapping[str, Any], send: Callable[[Any], None]) -> None:
        self.relative_gap, self.absolute_gap = job["relative_gap"], job["absolute_gap"]
        self.details, self.program, self.send = job["details"], job["code"], send

    def record(self, model: object, solve: SolveRecord) -> None:
        """Note a finished solve. It stays with the model, which `solve_problem` may return."""
        self.last_solve, self.obstacle = solve, None
        self.share(model)
        self.send({"solve": solve})

    def note(
        self,
        model: object,
        solver: str,
        status: Status,
        objective: Callable[[], float],
        variables: Callable[[], Iterable[tuple[str, Any]]],
    ) -> None:
        """Build a record and keep it. The solver is asked only for what it has."""
        solve = SolveRecord(status=status, objective=None, solver=solver)
        if status == "optimal":
            solve["objective"] = float(objective())
            if self.details:
                solve["variables"] = named_values(variables())
        self.record(model, solve)

    def share(self, model: object) -> None:
        """Let this object stand for the last solve too."""
        if hasattr(model, "__dict__"):
            vars(model)[_RECORD] = self.last_solve

    def adopt(self, model: object, variables: Iterable[tuple[str, Any]]) -> None:
        """For a framework built on another: the last solve was its model's, in its own names."""
        if self.last_solve and "variables" in self.last_solve:
            self.record(model, {**self.last_solve, "variables": named_values(variables)})
        self.share(model)

    def forget(self) -> None:
        """The solver refused a model, so an earlier solve is no longer the program's answer."""
        self.last_solve = None
        self.send({})

    def cannot_solve(self, reason: str) -> CannotSolveError:
        self.obstacle = reason
        return CannotSolveError(reason)

    @staticmethod
    def record_of(model: object) -> SolveRecord | None:
        solve: SolveRecord | None = getattr(model, "__dict__", {}).get(_RECORD)
        return solve


def named_values(variables: Iterable[tuple[str, Any]]) -> dict[str, float]:
    values: dict[str, float] = {}
    for index, (name, value) in enumerate(islice(variables, MAX_VARIABLES)):
        if value is not None:
            values[name if name and name not in values else f"{name}#{index}"] = float(value)
    return values


session = Session()
