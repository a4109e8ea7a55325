"""The side of an `eval` that holds a problem's label, of which its strategy gets no sight."""

from text2opt.commands.asking.asker import Attempt
from text2opt.commands.asking.programs import AsyncGrader, Programs
from text2opt.grading.execution import Execution
from text2opt.grading.extraction import MAX_REPLY_CHARACTERS, extract_program
from text2opt.grading.programs import Program
from text2opt.grading.results import Result, Verdict
from text2opt.models.base import OutageError
from text2opt.problem import Reference, Row, Task
from text2opt.prompts import Prompts
from text2opt.strategies.session import Hint


class Judge:
    """Grades the replies to one problem, and runs no program again that the strategy has run."""

    def __init__(self, row: Row, task: Task, programs: Programs, grader: AsyncGrader) -> None:
        self._reference = Reference.from_json(row["reference"])
        self._task, self._programs, self._grader = task, programs, grader

    async def grade(self, reply: str) -> Result:
        """Grade a reply, using the strategy's own run of its program if there is one."""
        run = self._run_of(reply)
        # Where the answer is printed, the strategy's run does not keep all that the referee needs.
        if run is None or self._task.answer_keys is not None:
            return await self._grader.grade(reply, self._reference)
        return await self._grader.grade_run(*run, self._reference)

    def _run_of(self, reply: str) -> tuple[str, Execution] | None:
        if not self._programs or len(reply) > MAX_REPLY_CHARACTERS:
            return None
        code = extract_program(reply) or ""
        execution = self._programs.fresh(Program.for_task(code, self._task))
        return (code, execution) if execution and execution.failure != Verdict.UNGRADED else None

    async def grade_attempt(self, attempt: Attempt) -> Result:
        """Grade the attempt's answer, or say why it has none."""
        if attempt.answer:
            return await self.grade(attempt.answer.text)
        label, settings = self._reference.label, self._grader.settings
        # A limit is the model's own failure: leaving it out would reward a small context.
        failure = Verdict.NO_CODE if label.usable else Verdict.UNLABELLED
        return Result(
            Verdict.UNGRADED if attempt.outage else failure,
            attempt.outage or attempt.limit or "the strategy gave no answer",
            settings.protocol,
            label.answer,
            confined=settings.confined,
            failure=Verdict.UNGRADED if attempt.outage else Verdict.NO_CODE,
        )

    async def is_correct(self, reply: str) -> bool:
        """Whether an earlier round's reply would have been correct."""
        run = self._run_of(reply) if self._task.answer_keys is not None else None
        if run and run[1].failure is Verdict.TIMEOUT:
            return False
        return (await self.grade(reply)).verdict is Verdict.CORRECT

    async def hint(self, templates: Prompts, reply: str) -> Hint:
        """What an oracle run tells the model about its reply."""
        result = await self.grade(reply)
        if result.verdict is Verdict.UNGRADED:
            raise OutageError(result.reason)
        optimum = next(iter(self._reference.label.values), None)
        gap = None
        if optimum and result.objective is not None:
            gap = (result.objective - optimum) / abs(optimum)
        text = templates.render("oracle", result=result, optimum=optimum, gap=gap)
        return Hint(result.verdict in (Verdict.CORRECT, Verdict.UNLABELLED), text)
