"""Runs a program on a task's own instance as the grader would, with no label at hand."""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal, NamedTuple

from text2opt.files.problem_files import Files
from text2opt.grading.execution import Execution
from text2opt.grading.executor import Executor
from text2opt.grading.results import Verdict
from text2opt.grading.solutions.answers import answer_in
from text2opt.problem import Entry, PlanContract, Task

Detail = Literal["variables", "diagnosis"]

NO_OPTIMUM = ("infeasible", "unbounded", "infeasible_or_unbounded")
"""The statuses that prove that a model has no optimum."""


class Program(NamedTuple):
    """A program to run in the sandbox, with its inputs."""

    code: str
    data: str | None
    entry: Entry | None = None
    prints: tuple[str, ...] | None = None
    """If given, it succeeds by ending cleanly and printing an object with these keys, if any."""
    files: Files | None = None
    plan: PlanContract | None = None

    @classmethod
    def for_task(cls, code: str, task: Task) -> "Program":
        """Give `code` the task's data and files, as the grader would."""
        return cls(code, task.data, task.entry, task.answer_keys, task.files, task.plan)


def run_program(executor: Executor, program: Program, *, details: bool) -> Execution:
    """Run a program as the grader would. `failure` is None if it gave an answer to check."""
    code, data, entry, keys, files, plan = program
    if keys is None:
        return executor.run(code, data, details=details, entry=entry, files=files)
    execution, ended = executor.run_to_end(code, data, details=details, files=files, plan=plan)
    if not ended:
        return execution
    fault = keys and answer_in(execution.output, keys, may_be_infeasible=plan is not None)[1]
    if not fault:
        return replace(execution, failure=None, reason="")
    if execution.failure in (None, Verdict.NO_SOLVE):
        return replace(execution, failure=Verdict.NO_SOLVE, reason=fault)
    return execution


def run_as_graded(executor: Executor, program: Program, wanted: Collection[Detail]) -> Execution:
    """Run a program. Details take its time and memory, so a second run fetches those `wanted`."""
    execution = run_program(executor, program, details=False)
    is_script = program.prints == ()
    available = {
        "variables": program.prints is None and execution.failure is None,
        "diagnosis": execution.status in NO_OPTIMUM
        and execution.solver == "gurobi"
        and execution.failure in (None, Verdict.NO_OPTIMUM),
    }
    if is_script or not any(available[detail] for detail in wanted):
        return execution
    detailed = run_program(executor, program, details=True)
    if detailed.failure is Verdict.UNGRADED:
        return detailed
    return replace(execution, variables=detailed.variables, diagnosis=detailed.diagnosis)
