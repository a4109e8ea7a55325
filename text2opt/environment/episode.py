"""The tools together with the reward, as a trainer's environment."""

import asyncio
import os
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

from text2opt.environment.workspace import DEFAULT_CALLS, Workspace
from text2opt.errors import InputError
from text2opt.grading.execution import Execution
from text2opt.grading.programs import Program, run_as_graded
from text2opt.grading.references import as_reference
from text2opt.grading.reward import SolverReward, solver_reward
from text2opt.grading.reward_values import Score
from text2opt.grading.settings import MAX_WORKERS
from text2opt.problem import Reference, Task
from text2opt.prompts import render


class Environment(Workspace):
    """Several turns on one problem: a model reads its files, runs code, and submits a program.

    Only the submitted program is graded, and no tool's answer depends on a label. The class is an
    `environment_factory` for TRL as it stands. The tools and `get_reward` are coroutines.

    Args:
        reward: Scores the submission. Programs run under its time limit and confinement.
        max_calls: How often an episode may call `read_file` and `run_code`, together.
    """

    def __init__(
        self, reward: SolverReward = solver_reward, max_calls: int = DEFAULT_CALLS
    ) -> None:
        super().__init__(Task.from_reference(Reference()), self._execute, render, max_calls)
        self._reward = reward
        self._reference: Reference | None = None
        self._grading: Future[Score] | None = None

    def reset(self, reference: Any = None, **columns: Any) -> str:
        """Start an episode on a dataset's row, and return the text to append to its prompt."""
        if reference is None:
            raise InputError(
                "Environment needs a `reference` column; text2opt.load_benchmark makes one."
            )
        self._reference, self._grading = as_reference(reference), None
        self._begin(Task.from_reference(self._reference))
        return self.instructions

    async def get_reward(self) -> float | None:
        """The submission's reward, or an empty reply's. None if the problem cannot be graded."""
        return (await episode_score(self)).reward

    def _on_submission(self) -> None:
        # TRL awaits a batch's rewards one after another, so each starts now, beside the others.
        self._grading = self._grade()

    def _grade(self) -> Future[Score]:
        if self._reference is None:
            raise InputError("Call the environment's reset() first.")
        reply = self.submission or ""
        return _threads(os.getpid()).submit(self._reward.score, reply, self._reference)

    async def _execute(self, code: str) -> Execution:
        program = Program.for_task(code, self._task)
        return await asyncio.wrap_future(_threads(os.getpid()).submit(_run, self._reward, program))


async def episode_score(environment: Environment) -> Score:
    """The episode's reward with its verdict and figures. They are for logs, not for the model."""
    grading = environment._grading or environment._grade()
    return await asyncio.shield(asyncio.wrap_future(grading))


def _run(reward: SolverReward, program: Program) -> Execution:
    with reward.core():
        return run_as_graded(reward.grader().executor, program, ["diagnosis"])


@cache
def _threads(pid: int) -> ThreadPoolExecutor:
    """By process, since a fork has no threads. The sandbox limits how many programs run at once."""
    return ThreadPoolExecutor(MAX_WORKERS, "text2opt-environment")
