"""The solves of the one program that a sandbox child runs. Adapters record them here."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import islice
from math import isfinite, log10
from typing import Any

from text2opt.solvers.record import Shape, SolveRecord, Status
from text2opt.solvers.stopping import Stop

MAX_VARIABLES = 100_000
"""The most variable values that a record with details holds."""
MAX_SOLVES = 10_000
"""How many of the latest solves printed text may choose among."""

_RECORD = "_text2opt_record"
_LOOKALIKE_TOLERANCE = 0.003  # in powers of ten; a value printed to three digits is this far off
_MAX_LOOKALIKES = 40

Values = Iterable[tuple[str, Any]]
"""The name and value of each variable."""


class CannotSolveError(Exception):
    """The model may be right, but nothing here can solve it."""


def _discard(report: Any) -> None:
    pass


class Session:
    """Keeps the solves that may be the program's answer, and reports after each one."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Return to the state before any job."""
        self.relative_gap = 0.0
        self.absolute_gap = 0.0
        """The widest gaps that a solve may use."""
        self.details = False
        """Whether records should hold variable values and a diagnosis."""
        self.own_settings = False
        """Whether the program's gaps and time limits stand, as they do where its plan is judged."""
        self.stop = Stop(0.0, 0.0)
        """Where an open solver must stop; see `take_over`."""
        self.program = ""
        self.solves: list[SolveRecord] = []
        self.last_solve: SolveRecord | None = None
        self.obstacle: str | None = None
        """Why the latest attempt to solve could not be made, even if the program caught it."""
        self.lacks_licence = False
        """Whether that obstacle is a licence error."""
        self.has_stood_in = False
        """If so, the program's end must be reported, to withdraw what `stand_in_for` sent."""
        self.send: Callable[[Any], None] = _discard
        self.before_solve: Callable[[Any], None] = _discard
        """Gets each model that is announced."""
        self._watching = True
        self._answer: SolveRecord | None = None
        self._last_was_kept = False

    def begin(self, job: Mapping[str, Any], send: Callable[[Any], None]) -> None:
        """Start a job. `send` replaces the report that the grader will read."""
        self.relative_gap, self.absolute_gap = job["relative_gap"], job["absolute_gap"]
        self.details, self.program, self.send = job["details"], job["code"], send
        self.own_settings = job.get("own_settings", False)
        self.stop = Stop(self.relative_gap, self.absolute_gap)

    def take_over(self, options: Mapping[str, Any]) -> Stop:
        """Set where the next open solver stops, given the options that the program chose.

        Their time limit and gaps count only under `own_settings`.
        """
        ours = Stop(self.relative_gap, self.absolute_gap)
        self.stop = ours.with_options(options) if self.own_settings else ours
        return self.stop

    def stand_in_for(self, named: str) -> None:
        """Report that a fallback replaces the solver `named`, in case the next solve times out."""
        self.has_stood_in = True
        why = f"another solver stood in for {named}, and did not finish within limits"
        self.send({"obstacle": why})

    def threads(self, asked: int | None) -> int:
        """The threads for a solve: one, unless the program's settings stand and ask for more."""
        return max(asked or 1, 1) if self.own_settings else 1

    def announce(self, model: object) -> None:
        """Say that `model` is about to be solved. A report's analysis may need no more of it."""
        if self._watching:
            self.before_solve(model)

    def recording(self) -> AbstractContextManager[None]:
        """Wrap the reading of a finished solve. Errors in it are suppressed if a plan is judged."""
        return suppress(Exception) if self.own_settings else nullcontext()

    def note(
        self,
        model: object,
        solver: str,
        status: Status,
        objective: Callable[[], float],
        variables: Callable[[], Values],
        *,
        shape: Shape | None = None,
        local: bool = False,
        diagnosis: str = "",
    ) -> None:
        """Record a finished solve. `objective` and `variables` are called only at an optimum."""
        self._last_was_kept = False
        if not self._watching:
            return
        solve = SolveRecord(status=status, objective=None, solver=solver)
        if shape:
            solve["shape"] = shape
        if diagnosis:
            solve["diagnosis"] = diagnosis
        if status == "optimal" and (shape is None or shape[0]):
            with self.recording():
                solve["objective"] = float(objective())
                if self.details or not self.own_settings:
                    self._add_values(solve, variables())
            if local:
                solve["local"] = True
        self.record(model, solve)

    def _add_values(self, solve: SolveRecord, variables: Values) -> None:
        if self.details:
            solve["variables"] = named_values(variables)
            variables = solve["variables"].items()
        if lookalikes := _lookalikes(solve["objective"], {value for _, value in variables}):
            solve["lookalikes"] = lookalikes

    def record(self, model: object, solve: SolveRecord) -> None:
        """Keep a record. It also stays with the model, which `solve_problem` may return."""
        self.obstacle = None
        shape = solve.get("shape")
        self._last_was_kept = not shape or shape[0] > 0  # a model with no variables is no solve
        self.last_solve = solve if self._last_was_kept else None
        if self._last_was_kept:
            self.solves.append(solve)
            if not _explains(solve, self._answer):
                self._answer = solve
        self.share(model)
        self.send({"solve": self._answer})

    def share(self, model: object) -> None:
        """Attach the last solve to `model`, unless that solve only diagnoses its earlier one."""
        if self._watching and hasattr(model, "__dict__"):
            kept = model.__dict__.get(_RECORD)
            if not (kept and self.last_solve and _explains(self.last_solve, kept)):
                model.__dict__[_RECORD] = self.last_solve

    def adopt(
        self,
        model: object,
        variables: Values,
        *,
        shape: Shape | None = None,
        objective: float | None = None,
        local: bool = False,
    ) -> None:
        """Restate the last solve in the terms of a framework that is built on another one."""
        if not (self._last_was_kept and self.last_solve):
            self.share(model)
            return
        solve = self.solves.pop()
        if self._answer is solve:
            self._answer = next(reversed(_answers(self.solves)), None)
        if shape:
            solve["shape"] = shape
        if solve["status"] == "optimal":
            if objective is not None:
                solve["objective"] = float(objective)
            if local:
                solve["local"] = True
            if self.details or objective is not None:
                self._add_values(solve, variables)
        self.record(model, solve)

    @contextmanager
    def unwatched(self) -> Iterator[None]:
        """Do not record solves in this block, as they are steps of another solve."""
        before, self._watching = self._watching, False
        try:
            yield
        finally:
            self._watching = before

    def forget(self) -> None:
        """Drop the solves so far, as when the solver refused the model that came after them."""
        self.solves, self.last_solve, self._answer, self._last_was_kept = [], None, None, False
        self.send({})

    def cannot_solve(self, reason: str) -> CannotSolveError:
        """The error to raise if no installed solver can solve the model (`unsupported`)."""
        self.obstacle = reason
        return CannotSolveError(reason)

    def report(self, chosen: SolveRecord | None = None) -> dict[str, Any]:
        """The report at the program's end. `chosen` is a solve that the program itself named."""
        earlier = [chosen] if chosen else _answers(self.solves)[-MAX_SOLVES:]
        last = earlier.pop() if earlier else None
        room = MAX_VARIABLES
        for solve in reversed(earlier):
            if (room := room - len(solve.get("variables", ()))) < 0:
                solve.pop("variables", None)
        return {
            "solve": last,
            "earlier": earlier,
            "solves": len(self.solves),
            "obstacle": self.obstacle,
            "lacks_licence": self.lacks_licence and bool(self.obstacle),
        }

    @staticmethod
    def record_of(model: object) -> SolveRecord | None:
        """The solve that this object stands for, if any."""
        solve: SolveRecord | None = getattr(model, "__dict__", {}).get(_RECORD)
        return solve


def _explains(solve: SolveRecord, answer: SolveRecord | None) -> bool:
    """Whether a solve only explains the answer before it, as a relaxation or a check does."""
    if answer is None or "shape" not in solve:
        return False
    shape, before = solve["shape"], answer.get("shape", Shape(1, 0))
    if shape.relaxation != before.relaxation:
        return shape.relaxation
    return before.has_objective and not shape.has_objective


def _answers(solves: list[SolveRecord]) -> list[SolveRecord]:
    """The solves that may be the program's answer, in order."""
    answers: list[SolveRecord] = []
    for solve in solves:
        if not _explains(solve, answers[-1] if answers else None):
            while answers and _explains(answers[-1], solve):
                answers.pop()
            answers.append(solve)
    return answers


def _lookalikes(objective: float | None, values: set[Any]) -> list[float]:
    if not objective or not isfinite(objective):
        return []
    shift = _LOOKALIKE_TOLERANCE - log10(abs(objective))
    return [
        float(value)
        for value in values
        if value and (log10(abs(value)) + shift) % 1 < 2 * _LOOKALIKE_TOLERANCE
    ][:_MAX_LOOKALIKES]


def named_values(variables: Values) -> dict[str, float]:
    """Values by name. A name that is empty or repeated gets its position added."""
    values: dict[str, float] = {}
    for index, (name, value) in enumerate(islice(variables, MAX_VARIABLES)):
        if value is not None:
            values[name if name and name not in values else f"{name}#{index}"] = float(value)
    return values


session = Session()
