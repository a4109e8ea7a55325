"""What a strategy is, and how one is made from its name and options."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Protocol

from pydantic import BaseModel, ConfigDict, ValidationError

from text2opt.errors import InputError
from text2opt.grading.programs import Detail
from text2opt.grading.results import Result
from text2opt.problem import Row, Task
from text2opt.strategies import STRATEGIES
from text2opt.strategies.session import Answer, Session

Solver = Callable[[Task, Session], Awaitable[Answer]]

TASK_PROMPT = "the task's prompt"
"""Stands for the template with which a problem is asked, which depends on the problem."""


class Log(Protocol):
    """JSON rows that outlast an interruption."""

    def __iter__(self) -> Iterator[dict[str, Any]]: ...

    def append(self, row: dict[str, Any], /) -> object: ...


class Scorer:
    """Measures a strategy's intermediate work. It sees labels, so it is apart from the strategy."""

    def check(self, problems: Sequence[Row]) -> None:
        """Raise `InputError` if a problem cannot be measured. No model has been asked yet."""

    async def columns(
        self,
        answer: Answer,
        problem: Row,
        result: Result,
        grade: Callable[[str], Awaitable[Result]],
    ) -> dict[str, Any]:
        """Further columns for the answer's result. `grade` grades any reply to the problem."""
        return {}


class Strategy(BaseModel, ABC):
    """A way of asking a model. Its fields are its options, and part of a run's identity."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    roles: ClassVar[tuple[str, ...]] = ()
    """Parts, such as "judge", that the user may give to other models."""
    default_samples: ClassVar[int] = 1
    pools_samples: ClassVar[bool] = False
    """It draws all `session.samples` itself and gives one answer, rather than one per sample."""
    binds_data: ClassVar[bool] = False
    """Its task shows only the schema of the data, which the program gets when it runs."""
    takes_oracle: ClassVar[bool] = False
    reads: ClassVar[tuple[Detail, ...]] = ("variables", "diagnosis")
    """The details of an `Execution` that it uses. Under `eval` they cost a second run."""
    scorer: ClassVar[Scorer] = Scorer()

    @abstractmethod
    async def solve(self, task: Task, session: Session) -> Answer:
        """Answer one task. It runs for many tasks at once, and afresh when a run resumes."""

    def start(self, memory: Log, concurrency: int) -> Solver:
        """Prepare a run, before any model is loaded, and return the function that answers tasks.

        `memory` keeps JSON rows from one task for the next. Tasks start in their dataset's order.
        """
        return self.solve

    def rendered_templates(self) -> set[str] | None:
        """Glob patterns for the prompt templates that it renders, or None if it may render any."""
        return self._templates() if type(self).__module__.startswith(f"{__package__}.") else None

    def _templates(self) -> set[str]:
        """Each of our strategies lists its own, without those that they only include."""
        return set()

    def figures(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """What the summary should say of these result rows, besides the usual."""
        return {}

    @classmethod
    def describe(cls, summary: Mapping[str, Any]) -> Iterator[str]:
        """The lines that the command line prints about the strategy's own `figures`."""
        return iter(())


def make_strategy(name: str, options: Mapping[str, Any]) -> Strategy:
    """The strategy of this name with these options. Raises `InputError` for a bad option."""
    kind: type[Strategy] = STRATEGIES[name]
    try:
        return kind.model_validate({key.replace("-", "_"): options[key] for key in options})
    except ValidationError as invalid:
        error = invalid.errors()[0]
        option = ".".join(map(str, error["loc"]))
        if error["type"] == "extra_forbidden":
            known = ", ".join(f.alias or key for key, f in kind.model_fields.items()) or "none"
            raise InputError(f"{name} has no option {option!r}; it has {known}.") from None
        raise InputError(f"Bad option {option!r} for {name}: {error['msg']}.") from None
