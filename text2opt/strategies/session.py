"""The `Session` through which a strategy asks models and runs programs."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from text2opt.files.surrogates import encodable
from text2opt.grading.execution import Execution
from text2opt.grading.extraction import extract_program
from text2opt.grading.programs import Program
from text2opt.models.base import LimitError, Reply, Request, digest
from text2opt.models.calls import RecordedModel
from text2opt.problem import Message, Task
from text2opt.prompts import Prompts

Value = TypeVar("Value")

MAIN_ROLE = "main"
SOLE_PROBLEM = "problem"
"""The id of the task that `solve` makes."""


class BudgetError(LimitError):
    """The problem has used up its calls or its tokens."""


@dataclass(frozen=True, slots=True)
class Answer:
    """A strategy's final answer to one problem."""

    reply: Reply | str
    """The reply that is graded."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """JSON values for the answer's row in results.jsonl."""
    rounds: tuple[str, ...] = ()
    """The answer as it stood after each round, for the solved-by-round curve."""

    @property
    def text(self) -> str:
        """The text of the reply."""
        return self.reply if isinstance(self.reply, str) else self.reply.text


def program_key(program: Program) -> str:
    """The hash under which the run of `program` is cached and recorded."""
    code, data, entry, prints, files, plan = program
    return digest(code, data, entry, prints, *filter(None, (files, plan and plan.family)))


class Pin(Protocol):
    """Records a value, so that a resumed run sees the same one."""

    def __call__(self, name: str, value: Value, /) -> Value:
        """Return the first JSON value ever stored under `name`, storing `value` if it is new."""


class Hint(NamedTuple):
    """An oracle's feedback: whether a reply is correct, and what to tell the model."""

    correct: bool
    text: str


@dataclass(frozen=True, slots=True)
class Budget:
    """The most calls and tokens for one sample. Once either is reached, no new call starts."""

    calls: int | None = None
    tokens: int | None = None


@dataclass(kw_only=True)
class Session:
    """A strategy's tools for one sample of one problem. It records every call and program."""

    task: Task
    sample: int
    samples: int
    prompts: Prompts
    models: Mapping[str, RecordedModel]
    """The model for each role."""
    defaults: Request
    """The run's sampling settings."""
    execute: Callable[[Program], Awaitable[Execution]]
    pin: Pin
    budget: Budget = field(default_factory=Budget)
    frame: Callable[[list[Message]], list[Message]] = list
    """Puts the run's system message and worked examples in front of each call's messages."""
    oracle: Callable[[str], Awaitable[Hint]] | None = None
    """Compares a reply with the label. Only a run that is marked as an oracle run has one."""

    best: Answer | None = field(default=None, init=False)
    """The best answer so far. Keep it current: it is used if the budget or the context runs out."""
    details: dict[str, Any] = field(default_factory=dict, init=False)
    """JSON values for the row in results.jsonl. They are kept even if the strategy stops early."""
    report: str = field(default="", init=False)
    """A report for people. `solve` prints it, and the trace ends with it."""
    replies: list[tuple[str, Reply]] = field(default_factory=list, init=False)
    """Every reply so far, with the model that gave it."""
    trace: list[dict[str, Any]] = field(default_factory=list, init=False)
    _asked: Counter[str] = field(default_factory=Counter, init=False)

    async def ask(
        self,
        prompt: str | list[Message],
        *,
        role: str = MAIN_ROLE,
        step: str = "",
        temperature: float | None = None,
        tools: Sequence[Mapping[str, Any]] = (),
    ) -> Reply:
        """Send `prompt` to the model of `role`. A repeated prompt is a new draw with a new seed.

        `step` names the call in the trace. Give parallel branches different steps if their prompts
        may be equal, so that each gets its own reply back when the run resumes. `tools` are the
        JSON schemas of functions, which the reply's `tool_calls` may then ask for.
        """
        self._check_budget()
        turns = [Message(role="user", content=prompt)] if isinstance(prompt, str) else prompt
        messages = [turn | {"content": encodable(turn["content"])} for turn in turns]
        content = digest(messages, role, step)
        draw = f"{self.sample}/{role}/{step}/{self._asked[content]}"
        self._asked[content] += 1
        request = replace(
            self.defaults,
            messages=self.frame(messages),
            temperature=self.defaults.temperature if temperature is None else temperature,
            seed=int(digest(self.defaults.seed, self.task.id, content, draw), 16) % 2**31,
            problem=self.task.id,
            draw=draw,
            tools=tuple(tools),
        )
        model = self.models.get(role, self.models[MAIN_ROLE])
        self.trace.append({"call": model.key(request), "role": role, "step": step})
        # Calls started together pass the budget together, even when the record answers at once.
        await asyncio.sleep(0)
        reply = await model.generate(request, role)
        self.replies.append((reply.fallback or model.label, reply))
        return reply

    async def run(self, reply: Reply | str) -> Execution | None:
        """Run the program in a reply on the task's data. None if the reply holds no program."""
        code = extract_program(reply if isinstance(reply, str) else reply.text)
        return None if code is None else await self.run_program(code)

    async def run_program(self, code: str) -> Execution:
        """Run `code` on the task's data and files, as the grader would. The result is cached."""
        return await self._run(Program.for_task(code, self.task))

    async def run_code(self, code: str, data: str | None) -> Execution:
        """Run the solver program `code` on the JSON text `data`, confined. The result is cached."""
        return await self._run(Program(code, data, files=self.task.files))

    async def run_script(self, code: str, data: str | None, step: str) -> Execution:
        """Run a helper script, confined. It need not solve. `step` names it in the trace."""
        return await self._run(Program(code, data, prints=(), files=self.task.files), script=step)

    async def _run(self, program: Program, **labels: str) -> Execution:
        self.trace.append({"execution": program_key(program), **labels})
        return await self.execute(program)

    def reseed(self, seed: int) -> None:
        """Derive the seeds of later calls from `seed` instead of the run's seed."""
        self.defaults = replace(self.defaults, seed=seed)

    async def gather(self, *steps: Awaitable[Value]) -> list[Value]:
        """Await `steps` concurrently. If one fails, the rest still finish, as they are paid for."""
        outcomes = await asyncio.gather(*steps, return_exceptions=True)
        errors = [outcome for outcome in outcomes if isinstance(outcome, BaseException)]
        if errors:
            # A limit is final, so it must not hide an outage, after which the run resumes.
            raise min(errors, key=lambda error: isinstance(error, LimitError))
        return cast(list[Value], outcomes)

    def note(self, **facts: Any) -> None:
        """Add JSON values to the problem's trace."""
        self.trace.append({"note": facts})

    def _check_budget(self) -> None:
        calls, tokens = self.budget.calls, self.budget.tokens
        if calls is not None and self._asked.total() >= calls:
            raise BudgetError(f"The budget of {calls:,} calls was spent.")
        spent = sum(reply.input_tokens + reply.output_tokens for _, reply in self.replies)
        if tokens is not None and spent >= tokens:
            raise BudgetError(f"The budget of {tokens:,} tokens was spent.")
