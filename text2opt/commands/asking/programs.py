"""The programs that strategies run for one problem. Each runs once, and its outcome is recorded.

A resumed run gets the recorded outcome, so that its next prompt is the one that was paid for even
if the program would now end another way.

Under `eval` a program runs just as the grader would run it, so that one run serves them both.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, fields
from typing import Any, Self, TypeVar

from text2opt.grading.execution import Execution
from text2opt.grading.graders import open_grader
from text2opt.grading.programs import Detail, Program, run_as_graded, run_program
from text2opt.grading.results import Result, Verdict
from text2opt.grading.settings import GradingSettings
from text2opt.models.base import OutageError
from text2opt.problem import Reference
from text2opt.strategies.session import program_key

Execute = Callable[[Program], Awaitable[Execution]]
Outcome = TypeVar("Outcome")


def _is_outage(execution: Execution) -> bool:
    return execution.failure is Verdict.UNGRADED


class AsyncGrader:
    """The grader, on threads, so that the event loop goes on asking."""

    def __init__(self, settings: GradingSettings) -> None:
        self.settings = settings
        self._grader = open_grader(settings)
        self.concurrency = self._grader.concurrency
        self._threads = ThreadPoolExecutor(self.concurrency, "text2opt-grader")
        self._has_prestarted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._grader.close()

    def prestart(self) -> None:
        """Start the sandbox's servers, once, while the model is being loaded or asked."""
        if not self._has_prestarted:
            self._has_prestarted = True
            self._grader.executor.prestart("import gurobipy")

    async def grade(self, reply: str, reference: Reference) -> Result:
        """See `Grader.grade`."""
        return await self._on_thread(self._grader.grade, reply, reference)

    async def grade_run(self, code: str, execution: Execution, reference: Reference) -> Result:
        """See `Grader.grade_run`."""
        return await self._on_thread(self._grader.grade_run, code, execution, reference)

    async def run_as_graded(self, program: Program, wanted: Collection[Detail]) -> Execution:
        """Run a program as the grader would, and again if that is needed for `wanted`."""
        return await self._on_thread(run_as_graded, self._grader.executor, program, wanted)

    async def run_in_detail(self, program: Program) -> Execution:
        """Run a program once, and collect its variables and its diagnosis."""
        return await self._on_thread(run_program, self._grader.executor, program, details=True)

    async def _on_thread(self, work: Callable[..., Outcome], *args: Any, **kwargs: Any) -> Outcome:
        return await asyncio.wrap_future(self._threads.submit(work, *args, **kwargs))


def _stored_execution(outcome: Mapping[str, Any]) -> Execution:
    """Outages are never recorded, so `ungraded` here is format 1's word for `unsupported`."""
    failure = outcome["failure"] and Verdict(outcome["failure"])
    known = {each.name: outcome[each.name] for each in fields(Execution) if each.name in outcome}
    known["failure"] = Verdict.UNSUPPORTED if failure is Verdict.UNGRADED else failure
    return Execution(**known)


class Programs:
    """The programs of one problem, with the outcomes that `earlier` rows recorded."""

    def __init__(
        self,
        problem: str,
        execute: Execute,
        record: Callable[[dict[str, Any]], object],
        earlier: Iterable[Mapping[str, Any]] = (),
    ) -> None:
        self._problem, self._execute, self._record = problem, execute, record
        self._running: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._known = {row["key"]: _stored_execution(row["outcome"]) for row in earlier}
        self._recorded = frozenset(self._known)

    def __len__(self) -> int:
        return len(self._known)

    def fresh(self, program: Program) -> Execution | None:
        """Its outcome, unless that is from the record, which another protocol may have made."""
        key = program_key(program)
        return None if key in self._recorded else self._known.get(key)

    async def run(self, program: Program) -> Execution:
        """The program's outcome, from the record if it has run before."""
        key, code = program_key(program), program.code
        async with self._running[key]:
            if key not in self._known:
                execution = await self._execute(program)
                if _is_outage(execution):
                    raise OutageError(execution.reason)
                self._known[key] = execution
                outcome = asdict(execution)
                self._record(
                    {"key": key, "problem": self._problem, "code": code, "outcome": outcome}
                )
        return self._known[key]
