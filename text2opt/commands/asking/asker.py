"""What `eval` and `solve` both do for each problem: a strategy's attempt at it."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from text2opt.commands.asking.calls import open_call_log
from text2opt.commands.asking.framing import Framing
from text2opt.commands.asking.model_roles import ModelPool
from text2opt.commands.asking.pins import LazyJournal, Pins
from text2opt.commands.asking.programs import Execute, Programs
from text2opt.commands.asking.settings import AskingSettings, label_of
from text2opt.models.base import LimitError, OutageError, Reply
from text2opt.models.calls import Recording
from text2opt.problem import Task
from text2opt.runs.folder import EXECUTIONS, MEMORY, RESPONSES, RunFolder
from text2opt.strategies.session import Answer, Budget, Hint, Session


@dataclass(frozen=True, slots=True)
class Attempt:
    """How a strategy ended for one sample of one problem."""

    session: Session
    answer: Answer | None
    limit: str | None = None
    """The budget or the context ran out, and `answer` is the best that there was."""
    outage: str | None = None

    @property
    def final_reply(self) -> Reply:
        """The reply that is graded. If there is nothing to grade, the last reply says why."""
        answer = self.answer.reply if self.answer else ""
        if isinstance(answer, Reply):
            return answer
        if answer or self.outage or not self.session.replies:
            return Reply(answer)
        return self.session.replies[-1][1]


class Asker:
    """Holds the models, and the folder's record of the problems that are still `unfinished`."""

    def __init__(
        self,
        asking: AskingSettings,
        folder: RunFolder,
        execute: Execute,
        unfinished: Collection[str],
        baseline: Recording | None = None,
        framing: Framing | None = None,
        pool: ModelPool | None = None,
    ) -> None:
        """Without a `pool` to share, it loads models of its own."""
        self._asking, self._execute, self._framing = asking, execute, framing or Framing()
        self._executions = folder.journal(EXECUTIONS)
        self._earlier: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        for row in self._executions:
            if row["problem"] in unfinished:
                self._earlier[row["problem"]].append(row)
        self._responses = folder.journal(RESPONSES)
        self._answered = {(row["id"], row["sample"]) for row in self._responses}
        provider, _, name = label_of(asking.model).partition("/")
        self._pins = Pins(folder, Path(name).expanduser() if provider == "replay" else None)
        self._solve = asking.method.start(LazyJournal(folder, MEMORY), asking.concurrency)
        with ExitStack() as resources:
            log = resources.enter_context(
                open_call_log(folder, lambda c: c["problem"] in unfinished)
            )
            pool = pool or resources.enter_context(closing(ModelPool()))
            self._models = pool.roles(asking, log, baseline)
            self._resources = resources.pop_all()

    def close(self) -> None:
        """Close its own models and the log of calls."""
        self._resources.close()

    def programs(self, task: Task) -> Programs:
        """What runs and records this task's programs."""
        earlier = self._earlier.pop(task.id, [])
        return Programs(task.id, self._execute, self._executions.append, earlier)

    async def attempt(
        self,
        task: Task,
        sample: int,
        programs: Programs,
        oracle: Callable[[str], Awaitable[Hint]] | None = None,
    ) -> Attempt:
        """Let the strategy answer one sample of a task, and store its response."""
        asking = self._asking
        session = Session(
            task=task,
            sample=sample,
            samples=asking.draws,
            prompts=asking.templates,
            models=self._models,
            defaults=asking.sampling,
            execute=programs.run,
            pin=partial(self._pins.pin, task.id, sample),
            budget=Budget(asking.call_budget, asking.token_budget),
            frame=partial(self._framing.apply, task),
            oracle=oracle,
        )
        try:
            attempt = Attempt(session, await self._solve(task, session))
        except LimitError as error:
            attempt = Attempt(session, session.best, limit=str(error))
        except OutageError as error:
            return Attempt(session, None, outage=str(error))
        if (task.id, sample) not in self._answered:
            text = attempt.answer.text if attempt.answer else ""
            response = {"id": task.id, "sample": sample, "response": text, "oracle": bool(oracle)}
            account = {"trace": session.trace, "report": session.report, "limit": attempt.limit}
            response["reasoning"] = attempt.final_reply.reasoning
            self._responses.append(response | account)
        return attempt
