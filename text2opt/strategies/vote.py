"""Draw several programs, run them, and keep one whose objective most of them share."""

import math
from collections.abc import Sequence
from typing import ClassVar

from text2opt.grading.execution import Execution
from text2opt.grading.programs import Detail
from text2opt.models.base import LimitError, Reply
from text2opt.problem import Task
from text2opt.strategies.direct import Direct
from text2opt.strategies.feedback import has_no_optimum, is_solved
from text2opt.strategies.session import Answer, Session


class Vote(Direct):
    """Majority voting over the objectives of several sampled programs."""

    default_samples: ClassVar[int] = 5
    pools_samples: ClassVar[bool] = True
    reads: ClassVar[tuple[Detail, ...]] = ()

    async def solve(self, task: Task, session: Session) -> Answer:
        """Draw and run `session.samples` programs, and return the first of the largest group."""
        limits: list[LimitError] = []

        async def ballot(number: int) -> tuple[Reply, Execution | None] | None:
            try:
                reply = await self.draft(task, session, f"draft {number}" if number else "draft")
            except LimitError as limit:
                limits.append(limit)
                return None
            return reply, await session.run(reply)

        drawn = await session.gather(*map(ballot, range(session.samples)))
        ballots = [each for each in drawn if each]
        if not ballots:
            raise limits[0]
        winners = largest_agreement([execution for _, execution in ballots])
        reply, _ = ballots[winners[0] if winners else 0]
        return Answer(reply, {"agreed": len(winners), "voters": len(ballots)})


def largest_agreement(executions: Sequence[Execution | None]) -> list[int]:
    """The positions of the largest group with one outcome; of equal groups, the earliest.

    A proof that there is no optimum counts only if no program found one, because it is far more
    often a mistake in the model than a fact about the problem.
    """
    objectives = {
        position: execution.objective or 0.0  # a puzzle has none
        for position, execution in enumerate(executions)
        if is_solved(execution)
    }
    groups: list[list[int]] = []
    for position, objective in objectives.items():
        for group in groups:
            if math.isclose(objective, objectives[group[0]], rel_tol=1e-4, abs_tol=1e-6):
                group.append(position)
                break
        else:
            groups.append([position])
    without = [position for position, each in enumerate(executions) if has_no_optimum(each)]
    return max(groups, key=len, default=without)
