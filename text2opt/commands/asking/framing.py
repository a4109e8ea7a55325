"""The system message and the worked examples that go in front of every call of a run."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from text2opt.files.surrogates import encodable
from text2opt.models.base import digest
from text2opt.problem import Message, Task
from text2opt.prompts import render


class Example(NamedTuple):
    """A problem as the run would ask it, and a reply that holds its program."""

    id: str
    question: str
    reply: str


@dataclass(frozen=True)
class Framing:
    """What `system` and `few_shot` add to a strategy's messages."""

    system: str = ""
    examples: tuple[Example, ...] = ()

    def identity(self) -> dict[str, Any]:
        """The entries for run.json. A run without either has none."""
        entries = {
            "system": self.system,
            "few_shot": len(self.examples),
            "examples": {each.id: digest(each.question, each.reply) for each in self.examples},
        }
        return {name: value for name, value in entries.items() if value}

    def apply(self, task: Task, messages: list[Message]) -> list[Message]:
        """Put the system message and the examples in front of one call's `messages`.

        If the call sends the task's own prompt, the examples are earlier turns of the chat. Any
        other call, such as a judge's, wants another kind of reply than theirs, so it gets them in
        the system message.
        """
        if not (self.system or self.examples):
            return messages
        asked = encodable(task.prompt[-1]["content"]).strip()
        turns, background = list[Message](), ""
        if any(asked in turn["content"] for turn in messages):
            for _, question, reply in self.examples:
                turns.append(Message(role="user", content=question))
                turns.append(Message(role="assistant", content=reply))
        elif self.examples:
            background = render("examples", examples=self.examples).strip()
        # Many chat templates take only one system message, and only at the start.
        own = [turn["content"] for turn in messages if turn["role"] == "system"]
        if system := "\n\n".join(filter(None, [self.system, *own, background])):
            turns.insert(0, Message(role="system", content=system))
        return turns + [turn for turn in messages if turn["role"] != "system"]
