"""Runs programs in the sandbox, and reads the models that they solve as validated data."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, model_validator

from text2opt.errors import Text2OptError
from text2opt.files.problem_files import NotCachedError, paths_and_texts
from text2opt.grading.protocols import PROTOCOLS
from text2opt.grading.settings import GradingSettings
from text2opt.problem import Reference
from text2opt.sandbox.jobs import Outcome, ServerDiedError
from text2opt.sandbox.limits import Limits
from text2opt.sandbox.pool import Sandbox
from text2opt.solvers.frameworks import server_profile
from text2opt.solvers.recognition import MINIZINC_TEXT, imported_names

MAX_VARIABLES, MAX_ROWS = 20_000, 40_000
INFINITY = 1e20

ProblemType = Literal["LP", "MILP", "QP", "MIQP", "QCP", "MIQCP"]
Number = Annotated[float, Field(ge=-INFINITY, le=INFINITY)]


class UnreadableError(Text2OptError):
    """No model came back. The message completes "The program ..."."""


class Structure(BaseModel):
    """A model as its program stated it. The program could forge this, like all that it sends."""

    maximise: bool
    constant: Number
    names: list[str]
    integer: list[bool]
    lower: list[Number]
    upper: list[Number]
    costs: list[Number]
    products: list[tuple[NonNegativeInt, NonNegativeInt, Number]]
    """The objective's quadratic terms."""
    rows: list[tuple[str, list[tuple[NonNegativeInt, Number]], Literal["<", ">", "="], Number]]
    values: list[Number] | None
    """An optimal solution, if there is one."""
    unread: NonNegativeInt
    """How many constraints are of a kind that `rows` cannot hold."""
    objective: Number | None = None
    type: ProblemType | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        count = len(self.names)
        lists: list[list[Any]] = [self.integer, self.lower, self.upper, self.costs]
        lists += [] if self.values is None else [self.values]
        used = [j for _, entries, _, _ in self.rows for j, _ in entries]
        used += [max(i, j) for i, j, _ in self.products]
        if any(len(items) != count for items in lists) or max(used, default=0) >= count:
            raise ValueError("its parts do not fit together")
        return self

    def unsolved(self) -> Self:
        """The model without its solution."""
        return self.model_copy(update={"values": None, "objective": None})


class Extractor:
    """Runs programs for their models, under `settings`. It is safe to share between threads."""

    def __init__(self, settings: GradingSettings) -> None:
        limits = Limits(cpu_seconds=settings.timeout)
        self._sandbox = Sandbox(limits, settings.worker_count, confined=settings.confined)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sandbox.close()

    def structure(
        self, code: str, case: Reference | None, *, solve: bool = True, optimum: float | None = None
    ) -> Structure:
        """Run a program, and return the model of the solve that the grader judges.

        The program gets the data, the files and the entry of `case`, if there is one.
        Without `solve`, the program is stopped at its first model. That is solved only if its
        `optimum` is given, and the result has that optimum only if the model reaches it.
        Raises `UnreadableError` if no model comes back.
        """
        outcome = self._run(code, case or Reference(), "solved" if solve else "built", optimum)
        judged = _field(outcome.report, "solve")
        if outcome.breach:
            raise UnreadableError(outcome.breach.reason)
        if not isinstance(fields := _field(judged, "structure"), dict):
            raise UnreadableError("solved no model that can be read as a matrix")
        try:
            structure = Structure.model_validate(fields | {"objective": judged.get("objective")})
        except ValidationError:
            raise UnreadableError("sent back a model that is not well formed") from None
        if len(structure.names) > MAX_VARIABLES or len(structure.rows) > MAX_ROWS:
            raise UnreadableError(f"has over {MAX_VARIABLES:,} variables or {MAX_ROWS:,} rows")
        return structure

    def problem_type(self, code: str, case: Reference) -> str | None:
        """LP, MILP and so on, for a gurobipy program's first model. It is built, and not solved."""
        if "gurobipy" not in imported_names(code):
            return None
        try:
            kind = _field(self._run(code, case, "type").report, "type")
        except UnreadableError:
            return None
        return kind if kind in get_args(ProblemType) else None

    def _run(
        self,
        code: str,
        case: Reference,
        wanted: Literal["solved", "built", "type"],
        optimum: float | None = None,
    ) -> Outcome:
        imports = imported_names(code)
        if MINIZINC_TEXT in imports:
            raise UnreadableError("is MiniZinc, which cannot be read as a matrix")
        profile = server_profile(imports | {"gurobipy"})
        job = {
            "code": code,
            "data": case.data,
            "entry": case.entry,
            "details": False,
            "wanted": wanted,
            "optimum": optimum,
        }
        try:
            return self._sandbox.run(
                profile._replace(prepare="text2opt.solvers.structure:prepare"),
                job | PROTOCOLS["default"].gaps,
                paths_and_texts(case.files) if case.files else None,
            )
        except NotCachedError:
            raise UnreadableError("needs a file that is not in the cache") from None
        except ServerDiedError:
            raise UnreadableError("brought its sandbox down") from None


def _field(report: object, name: str) -> Any:
    return report.get(name) if isinstance(report, dict) else None
