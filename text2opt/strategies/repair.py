"""Run the program, show the model what went wrong, and ask again."""

from collections import deque
from itertools import chain
from typing import ClassVar

from pydantic import PositiveInt

from text2opt.grading.extraction import extract_program
from text2opt.grading.programs import Detail
from text2opt.models.base import Reply
from text2opt.problem import Message, Task
from text2opt.strategies.direct import Direct, exchange
from text2opt.strategies.feedback import feedback, has_no_optimum, is_solved
from text2opt.strategies.session import Answer, Session


class Repair(Direct):
    """Asks for a program, and sends back its errors until it solves or the rounds run out."""

    takes_oracle: ClassVar[bool] = True
    reads: ClassVar[tuple[Detail, ...]] = ("diagnosis",)

    rounds: PositiveInt = 5
    """Attempts in all, the first included."""
    window: PositiveInt = 1
    """How many past attempts the model is shown."""

    def _templates(self) -> set[str]:
        return super()._templates() | {"feedback"}

    async def solve(self, task: Task, session: Session) -> Answer:
        """Return the last attempt at `task`, with all attempts as its `rounds`."""
        past: deque[list[Message]] = deque(maxlen=self.window)
        attempts: list[str] = []
        reply = await self.draft(task, session)
        while True:
            attempts.append(reply.text)
            session.best = Answer(reply, rounds=tuple(attempts))
            if len(attempts) == self.rounds:
                return session.best
            complaint = await _complaint(reply, attempts, session)
            if complaint is None:
                return session.best
            past.append(exchange(reply, complaint))
            messages = [*self.opening(task, session), *chain.from_iterable(past)]
            reply = await session.ask(messages, step=f"round {len(attempts) + 1}")


async def _complaint(reply: Reply, attempts: list[str], session: Session) -> str | None:
    """The feedback for the model, or None if the reply is accepted."""
    execution = await session.run(reply)
    if session.oracle:
        hint = await session.oracle(reply.text)
        return None if hint.correct else feedback(session, reply, execution, hint.text)
    if is_solved(execution):
        return None
    # Some problems have no optimum, and sending the same program again is how a model says so.
    repeated = len(attempts) > 1 and extract_program(attempts[-2]) == extract_program(reply.text)
    if repeated and has_no_optimum(execution):
        return None
    return feedback(session, reply, execution)
