"""Converts tool calls between the form in which a run records them and the forms of providers."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from text2opt.files.surrogates import encodable
from text2opt.models.base import Request, digest
from text2opt.problem import Message, ToolCall


def recorded_calls(request: Request, calls: Iterable[tuple[Any, Any, Any]]) -> tuple[ToolCall, ...]:
    """Record the id, name and arguments of each call that a model made in answer to `request`."""
    return tuple(
        ToolCall(
            # A local model gives no id. Mistral's templates want one of nine characters.
            id=str(id or digest(request.seed, request.draw, position)[:9]),
            name=encodable(str(name)),
            arguments=encodable(arguments) if isinstance(arguments, str) else _json(arguments),
        )
        for position, (id, name, arguments) in enumerate(calls)
        if request.tools
    )


def arguments_of(call: ToolCall) -> dict[str, Any]:
    """The arguments to send back with `call`. Servers refuse a chat in which they are no object."""
    with suppress(ValueError, RecursionError):
        arguments = json.loads(call["arguments"], strict=False, parse_constant=str)
        if isinstance(arguments, dict):
            return dict(json.loads(_json(arguments)))
    return {}


def chat_message(turn: Message, *, arguments_as_text: bool) -> dict[str, Any]:
    """`turn` for Chat Completions, which takes arguments as text, or for a chat template."""
    message = {key: value for key, value in turn.items() if key != "native"}
    if calls := turn.get("tool_calls"):
        message["tool_calls"] = [_function_call(call, arguments_as_text) for call in calls]
    return message


def _function_call(call: ToolCall, arguments_as_text: bool) -> dict[str, Any]:
    arguments = _json(arguments_of(call)) if arguments_as_text else arguments_of(call)
    function = {"name": call["name"], "arguments": arguments}
    return {"id": call["id"], "type": "function", "function": function}


def native_text(sender: str, parts: object) -> str:
    """Store the `parts` of a reply that its `sender`, a model behind one API, must get back."""
    return _json({sender: parts})


def native_parts(sender: str, turn: Message) -> Any:
    """What `native_text` stored with `turn`, or None if another model or API wrote that turn."""
    return json.loads(turn.get("native") or "{}").get(sender)


def _json(value: object) -> str:
    return encodable(json.dumps(value, ensure_ascii=False))
