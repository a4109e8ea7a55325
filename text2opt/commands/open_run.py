"""One run of an `eval`, from opening its folder to writing its summary."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from text2opt.benchmarks.remarks import remarks
from text2opt.commands.asking.asker import Asker
from text2opt.commands.asking.calls import open_folder, read_discarded
from text2opt.commands.asking.judge import Judge
from text2opt.commands.asking.loop import together, work_through
from text2opt.commands.asking.model_roles import ModelPool
from text2opt.commands.asking.programs import AsyncGrader, Programs
from text2opt.commands.asking.settings import label_of
from text2opt.commands.asking.usage import attempt_fields, run_figures
from text2opt.commands.grade import Progress, no_progress
from text2opt.commands.planning import Plan
from text2opt.commands.resuming import update_results
from text2opt.errors import InputError
from text2opt.grading.results import Verdict
from text2opt.grading.scores import Scores
from text2opt.grading.solutions.metrics import solution_metrics
from text2opt.grading.stored_results import StoredResult
from text2opt.models.calls import Recording
from text2opt.models.replay import read_calls
from text2opt.problem import Row, Task
from text2opt.runs.calibration import calibration_summary, note_machine
from text2opt.runs.folder import RESPONSES
from text2opt.runs.run import Run


class OpenRun:
    """Asks for a run's missing answers, and grades them as they come."""

    def __init__(self, plan: Plan, grader: AsyncGrader, resources: ExitStack) -> None:
        """All that the run opens goes on `resources`, which `finish` closes."""
        self.plan, self._grader, self._resources = plan, grader, resources
        self._oracle: bool = plan.identity["oracle"]
        self._folder = resources.enter_context(open_folder(plan.path, plan.identity))
        self._folder.keep_dataset(plan.problems.dataset)
        self._results = self._folder.results()

    def prepare(
        self,
        pool: ModelPool,
        slots: asyncio.Semaphore,
        progress: Progress,
        overall: Callable[[], None] | None,
    ) -> Coroutine[Any, Any, None] | None:
        """Bring stored results up to date, and return the work that is left, if there is any.

        A problem holds one of the `slots` while it is open. In a grid, `overall` advances the one
        progress bar, and the run shows none of its own.
        """
        plan, grader, asking = self.plan, self._grader, self.plan.asking
        progress = no_progress if overall else progress
        responses = self._folder.journal(RESPONSES)
        update_results(plan.path, self._results, plan.rows, grader, progress)
        self._results.pair_with(responses)
        pending = [key for key in plan.order if not self._results.is_graded(key)]
        done = len(plan.order) - len(pending)
        if overall:
            for _ in range(done):
                overall()
        if not (unfinished := {id for id, _ in pending}):
            return None
        baseline = plan.identity["baseline"]
        reusable = baseline and _first_samples(Path(baseline), label_of(asking.model))
        execute = partial(grader.run_as_graded, wanted=asking.method.reads)
        grader.prestart()
        self._asker = Asker(asking, self._folder, execute, unfinished, reusable, plan.framing, pool)
        self._resources.enter_context(closing(self._asker))
        self._advance = overall or self._resources.enter_context(progress(len(plan.order), done))
        rows = [row for row in plan.rows if row["id"] in unfinished]
        at_once = min(asking.open_problems, len(rows))
        return work_through(rows, partial(self._problem, slots), at_once)

    def finish(self) -> Run:
        """Put the results in order, write the summary, and close the folder."""
        plan, size = self.plan, self.plan.dataset_size
        graded = list(map(StoredResult.from_row, self._results.finish(plan.order)))
        scores = Scores(graded)
        figures = scores.metrics()
        figures |= run_figures(graded, read_discarded(plan.path), plan.asking.tariffs)
        figures |= remarks(plan.problems.dataset, plan.problems.split, plan.rows)
        figures |= plan.asking.method.figures(graded) | {"dataset_problems": size}
        figures |= solution_metrics(scores.problems, size) | calibration_summary(plan.path)
        run = Run(plan.path.absolute(), self._folder.write_summary(figures))
        self._resources.close()
        return run

    async def _problem(self, slots: asyncio.Semaphore, row: Row) -> None:
        async with slots:
            task = Task.from_row(row)
            programs = self._asker.programs(task)
            judge = Judge(row, task, programs, self._grader)
            await together(
                self._sample(row, task, sample, programs, judge)
                for sample in range(self.plan.asking.answers)
                if not self._results.is_graded((task.id, sample))
            )

    async def _sample(
        self, problem: Row, task: Task, sample: int, programs: Programs, judge: Judge
    ) -> None:
        asking = self.plan.asking
        oracle = partial(judge.hint, asking.templates) if self._oracle else None
        attempt = await self._asker.attempt(task, sample, programs, oracle)
        result = await judge.grade_attempt(attempt)
        row = result.to_row(task.id, sample) | {"category": task.category, "oracle": self._oracle}
        if attempt.answer and attempt.answer.rounds:
            earlier = [await judge.is_correct(reply) for reply in attempt.answer.rounds[:-1]]
            row["correct_by_round"] = [*earlier, result.verdict is Verdict.CORRECT]
        if attempt.answer:
            row |= await asking.method.scorer.columns(attempt.answer, problem, result, judge.grade)
        extras = attempt_fields(attempt)
        row |= {key: extras[key] for key in extras if key not in row}
        note_machine(self.plan.path, row, self._grader.settings.ray)
        self._results.add(row)
        self._advance()


def _first_samples(baseline: Path, model: str) -> Recording:
    recording = Recording(
        call
        for call in read_calls(baseline)
        if call["model"] == model and call["draw"].startswith("0/")
    )
    if not recording:
        raise InputError(f"The baseline {baseline} holds no reply of {model}.")
    return recording
