"""Describes a program's run to the model that wrote it, without using the label."""

from typing import TypeGuard

from text2opt.environment.workspace import without_addresses
from text2opt.grading.execution import Execution
from text2opt.grading.programs import NO_OPTIMUM
from text2opt.grading.results import Verdict
from text2opt.models.base import Reply
from text2opt.strategies.session import Session

MAX_CHARACTERS = 2000


def is_solved(execution: Execution | None) -> TypeGuard[Execution]:
    """Whether the program reached an optimum or, if the task asks for one, printed an answer."""
    return execution is not None and execution.failure is None


def has_no_optimum(execution: Execution | None) -> TypeGuard[Execution]:
    """Whether the solver proved the model infeasible or unbounded."""
    return (
        execution is not None
        and execution.failure == Verdict.NO_OPTIMUM
        and execution.status in NO_OPTIMUM
    )


def feedback(session: Session, reply: Reply, execution: Execution | None, hint: str = "") -> str:
    """The prompt that says what went wrong in `execution`, with any `hint`, and asks for a fix."""
    return _render("feedback", session, reply, execution, hint)


def outcome_in_words(session: Session, reply: Reply, execution: Execution | None) -> str:
    """Describe how the program in `reply` ran, without asking for a fix."""
    return _render("outcome", session, reply, execution, "").strip()


def _render(
    template: str, session: Session, reply: Reply, execution: Execution | None, hint: str
) -> str:
    text = session.prompts.render(
        template,
        truncated=reply.truncated,
        execution=execution,
        traceback=execution.traceback[-MAX_CHARACTERS:] if execution else "",
        diagnosis=execution.diagnosis[:MAX_CHARACTERS] if execution else "",
        no_optimum=has_no_optimum(execution),
        hint=hint,
    )
    return without_addresses(text)
