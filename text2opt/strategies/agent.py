"""Give the model the environment's tools, and grade the program that it submits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from pydantic import NonNegativeInt

from text2opt.environment.workspace import DEFAULT_CALLS, SPARE_TURNS, TOOLS, Workspace, call_tool
from text2opt.grading.programs import Detail
from text2opt.models.base import Reply
from text2opt.problem import Message, Task
from text2opt.strategies.base import TASK_PROMPT, Strategy
from text2opt.strategies.direct import exchange
from text2opt.strategies.session import Answer, Session


class Agent(Strategy):
    """Lets the model read files and run code through native tool calls, until it submits."""

    reads: ClassVar[tuple[Detail, ...]] = ("diagnosis",)

    max_calls: NonNegativeInt = DEFAULT_CALLS
    """How often the model may call `read_file` and `run_code`, together."""

    def _templates(self) -> set[str]:
        return {TASK_PROMPT, "agent", "agent_*"}

    async def solve(self, task: Task, session: Session) -> Answer:
        """Return the submitted program, or an empty answer if the model submits none."""
        workspace = Workspace(task, session.run_program, session.prompts.render, self.max_calls)
        *earlier, question = task.prompt
        chat = [*earlier, question | {"content": question["content"] + workspace.instructions}]
        session.details |= {"submitted": False, "tool_calls": 0}
        was_reminded = False
        for turn in range(1, self.max_calls + SPARE_TURNS + 1):
            reply = await session.ask(chat, step=f"turn {turn}", tools=TOOLS)
            if reply.tool_calls:
                chat += await _answered_calls(reply, workspace, session)
            elif was_reminded:
                break
            else:
                reminder = session.prompts.render("agent_reminder", truncated=reply.truncated)
                chat += exchange(reply, reminder)
            was_reminded = not reply.tool_calls
            if workspace.submission:
                session.details["submitted"] = True
                break
        return Answer(replace(reply, text=workspace.submission or ""))

    def figures(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """How many answers were submitted, and how many tool calls they took."""
        return {
            "agent": {
                "answers": len(rows),
                "submitted": sum(row["submitted"] for row in rows),
                "tool_calls": sum(row["tool_calls"] for row in rows),
            }
        }

    @classmethod
    def describe(cls, summary: Mapping[str, Any]) -> Iterator[str]:
        """The counts, and a warning if the server may not have shown the model its tools."""
        counts = summary["agent"]
        line = "{submitted:,} of {answers:,} answers were submitted, in {tool_calls:,} tool calls."
        yield line.format(**counts)
        if summary["usage"]["calls"] and not counts["tool_calls"]:
            yield "Check that the model has a format for tool calls, and that its server parses it."


async def _answered_calls(reply: Reply, workspace: Workspace, session: Session) -> list[Message]:
    """The model's turn, and the result of each of its calls, which are made in their order."""
    calls = list(reply.tool_calls)
    turns = [Message(role="assistant", content=reply.text, tool_calls=calls, native=reply.native)]
    for call in calls:
        result = await call_tool(workspace, call["name"], call["arguments"])
        turns.append(
            Message(role="tool", content=result, tool_call_id=call["id"], name=call["name"])
        )
    session.details["tool_calls"] += len(calls)
    return turns
