"""The tools that a model has for one task. They are given no label and no hidden instance."""

import codecs
import inspect
import io
import json
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from pydantic import ValidationError, validate_call

from text2opt.errors import InputError
from text2opt.files.problem_files import NotCachedError
from text2opt.grading.execution import Execution
from text2opt.grading.extraction import MAX_REPLY_CHARACTERS, extract_program
from text2opt.grading.replies import completion_text
from text2opt.problem import Task

DEFAULT_CALLS = 12
SPARE_TURNS = 3
"""One for the submission, and two for a reminder or a call that goes wrong."""
PAGE_BYTES = 4000
_OUTPUT_CHARACTERS = 4000
_DETAIL_CHARACTERS = 2000
_ADDRESS = re.compile(r"\b0x[0-9a-f]{8,}")
_JSON_TYPES = {str: "string", int: "integer"}

Arguments = ParamSpec("Arguments")
Tool = Callable[Concatenate["Workspace", Arguments], Coroutine[Any, Any, str]]


def _tool(method: Tool[Arguments]) -> Tool[Arguments]:
    """Apply the episode's rules to a tool. Trainers call it with whatever the model wrote."""
    checked, is_counted = validate_call(method), method.__name__ != "submit"

    @wraps(method)
    async def tool(self: "Workspace", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        if self.submission is not None:
            return "A program is already submitted, and the episode is over."
        if is_counted and not self._calls_left:
            return "No calls are left. Call submit now."
        self._calls_left -= is_counted
        ending = "" if self._calls_left or not is_counted else "\n\nThat was the last call. Submit."
        try:
            return await checked(self, *args, **kwargs) + ending
        except ValidationError as invalid:
            faults = (f"{each['loc'][0]!a:.40}: {each['msg']}" for each in invalid.errors()[:3])
            return f"Bad arguments for {method.__name__}. {'. '.join(faults)}.{ending}"

    return tool


class Workspace:
    """One episode's tools. TRL offers every public method to the model, with its docstring."""

    def __init__(
        self,
        task: Task,
        run: Callable[[str], Awaitable[Execution]],
        render: Callable[..., str],
        max_calls: int = DEFAULT_CALLS,
    ) -> None:
        """`run` runs a program on the task's instance, and `render` fills in a prompt template."""
        if max_calls < 0:
            raise InputError(f"`max_calls=` must be 0 or more, not {max_calls}.")
        self._run, self._render, self._max_calls = run, render, max_calls
        self._begin(task)

    def _begin(self, task: Task) -> None:
        self._task, self._calls_left = task, self._max_calls
        self.submission: str | None = None
        """The submitted program in a code block, as a reply to grade. None until there is one."""

    @property
    def instructions(self) -> str:
        """How to use the tools. It is for the end of the prompt's last message."""
        return "\n\n" + self._render("agent", max_calls=self._max_calls)

    @_tool
    async def read_file(self, name: str, start: int = 0) -> str:
        """Read a part of one of the problem's files.

        Args:
            name: The file's name. An empty name lists the files.
            start: The byte at which to start.
        """
        task = self._task
        files = {**task.files, **({} if task.data is None else {"data.json": task.data})}
        if (content := files.get(name.removeprefix("./"))) is None:
            listing = _shortened(", ".join(files), _OUTPUT_CHARACTERS)
            return f"The files are: {listing}" if files else "This problem has no files."
        try:
            file = (
                io.BytesIO(content.encode(errors="replace"))
                if isinstance(content, str)
                else content.path.open("rb")
            )
        except NotCachedError as error:
            return f"The file cannot be read: {error}."
        with file:
            size = file.seek(0, io.SEEK_END)
            if not 0 <= start <= size:
                return f"start must be from 0 to {size}, the file's size."
            file.seek(start)
            page = file.read(PAGE_BYTES)
        if b"\0" in page:
            return "The file is not text. Open it with run_code."
        # A character that the page's end splits is left for the next page.
        text, used = codecs.utf_8_decode(page, "replace", start + len(page) == size)
        end = start + used
        return text + (f"\n[Read on with start={end}, of {size} bytes.]" if end < size else "")

    @_tool
    async def run_code(self, code: str) -> str:
        """Run a program on the problem's data, and see its output, errors and solver status.

        Args:
            code: The whole program. No variable or file is kept from an earlier run.
        """
        if (program := _program_in(_as_reply(code))) is None:
            return "There is no program to run."
        execution = await self._run(program)
        text = self._render(
            "agent_run",
            execution=execution,
            output=_shortened(execution.output.strip(), _OUTPUT_CHARACTERS),
            traceback=execution.traceback[-_DETAIL_CHARACTERS:].strip(),
            diagnosis=execution.diagnosis[:_DETAIL_CHARACTERS],
        )
        return without_addresses(text).strip()

    @_tool
    async def submit(self, code: str) -> str:
        """Submit the final program for grading. This ends the episode.

        Args:
            code: The whole program.
        """
        if _program_in(reply := _as_reply(code)) is None:
            return "There is no program to submit."
        self.submission = reply
        self._on_submission()
        return "Submitted. The episode is over, so call no more tools."

    def _on_submission(self) -> None:
        """Called once in an episode, after `submission` is set."""


def _schema(tool: Callable[..., object]) -> dict[str, Any]:
    """A tool's JSON schema, as transformers derives it from the signature and the docstring."""
    summary, _, listed = (inspect.getdoc(tool) or "").partition("Args:")
    described = dict(line.strip().split(": ", 1) for line in listed.strip().splitlines())
    _, *parameters = inspect.signature(tool).parameters.values()
    properties = {
        each.name: {"type": _JSON_TYPES[each.annotation], "description": described[each.name]}
        for each in parameters
    }
    required = [each.name for each in parameters if each.default is each.empty]
    function = {
        "name": tool.__name__,
        "description": summary.strip(),
        "parameters": {"type": "object", "properties": properties, "required": required},
    }
    return {"type": "function", "function": function}


TOOLS = (_schema(Workspace.read_file), _schema(Workspace.run_code), _schema(Workspace.submit))
"""The tools' schemas, in the form that OpenAI's API and chat templates take."""
_NAMES = [tool["function"]["name"] for tool in TOOLS]


async def call_tool(workspace: Workspace, name: str, arguments: Mapping[str, Any] | str) -> str:
    """Call the tool `name` with `arguments`, a dict or its JSON. A bad call is answered in text."""
    if name not in _NAMES:
        return f"There is no tool {name!a:.40}. The tools are {', '.join(_NAMES)}."
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments or "{}", strict=False)
    if not isinstance(arguments, Mapping):
        return f"The arguments of {name} are not a JSON object."
    return str(await getattr(workspace, name)(**arguments))


def without_addresses(text: str) -> str:
    """The same failure must read the same each time, or a replay would not find its prompt."""
    return _ADDRESS.sub("0x...", text)


def _as_reply(code: str) -> str:
    """The reply that the reward would read in this tool call. `code` may be fenced already."""
    return completion_text([{"role": "assistant", "tool_calls": [{"arguments": {"code": code}}]}])


def _program_in(reply: str) -> str | None:
    return extract_program(reply) if len(reply) <= MAX_REPLY_CHARACTERS else None


def _shortened(text: str, most: int) -> str:
    """Keep both ends of `text`: a log starts with the model's size and ends with the answer."""
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[{len(text) - most} characters left out]\n{text[-most // 2 :]}"
