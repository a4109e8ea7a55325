"""Anthropic's Messages API."""

from itertools import groupby
from typing import Any

from text2opt.errors import import_extra
from text2opt.models.api import ApiModel, Fields
from text2opt.models.base import ModelSettings, Reply, Request
from text2opt.models.endings import with_ending
from text2opt.models.keys import find_endpoint
from text2opt.models.pacing import TransientError
from text2opt.models.tool_calls import arguments_of, native_parts, native_text, recorded_calls
from text2opt.problem import Message

DEFAULT_MAX_TOKENS = 16_000
MAX_UNSTREAMED_TOKENS = 21_333
"""The SDK expects a longer reply to take over ten minutes, in which an idle connection may drop."""
_ECHOED_FIELDS = {
    "text": ("text",),
    "thinking": ("thinking", "signature"),
    "redacted_thinking": ("data",),
    "tool_use": ("id", "name", "input"),
}
"""What goes back of each kind of block, in a turn with tool calls."""


class AnthropicModel(ApiModel):
    """A model behind Anthropic's Messages API. Replies with a high token limit are streamed."""

    _optional_fields = ("temperature", "cache_control")

    def __init__(self, name: str, settings: ModelSettings | None = None) -> None:
        settings = settings or ModelSettings()
        endpoint = find_endpoint("ANTHROPIC", "https://api.anthropic.com", settings)
        sdk = import_extra("anthropic", "anthropic")
        super().__init__(name, settings, sdk, sdk.AsyncAnthropic, endpoint)

    def _fields(self, request: Request) -> Fields:
        system = [turn["content"] for turn in request.messages if turn["role"] == "system"]
        effort = request.reasoning_effort
        return {
            "system": "\n\n".join(system) or None,
            "temperature": request.temperature,
            "output_config": {"effort": effort} if effort else None,
            "tools": [_tool(**tool["function"]) for tool in request.tools] or None,
            # Each turn of an episode sends all the earlier ones again.
            "cache_control": {"type": "ephemeral"} if request.tools else None,
        }

    async def _ask(self, request: Request, fields: Fields) -> Reply:
        limit = self.settings.options.get("max_tokens") or request.max_tokens or DEFAULT_MAX_TOKENS
        arguments = {
            "model": self.name,
            "max_tokens": limit,
            "messages": _messages(self.name, request.messages),
            # The SDK no longer has an argument for the temperature, which older models still take.
            "extra_body": fields | dict(self.settings.options),
        }
        if limit <= MAX_UNSTREAMED_TOKENS:
            message = await self._client.messages.create(**arguments)
        else:
            async with self._client.messages.stream(**arguments) as stream:
                message = await stream.get_final_message()
            if message.stop_reason is None:
                raise TransientError("The server's stream stopped before the reply had ended.")
        reply = _reply(self.name, request, message.to_dict(warnings=False))
        return with_ending(reply, message.stop_reason)


def _tool(name: str, parameters: Any, description: str = "") -> dict[str, Any]:
    return {"name": name, "description": description, "input_schema": parameters}


def _messages(model: str, chat: list[Message]) -> list[Any]:
    """The results of one turn's calls go together, in a message from the user."""
    messages: list[Any] = []
    for role, turns in groupby(chat, lambda turn: turn["role"]):
        if role == "tool":
            results = [
                {"type": "tool_result", "tool_use_id": t["tool_call_id"], "content": t["content"]}
                for t in turns
            ]
            messages.append({"role": "user", "content": results})
        elif role != "system":
            messages += ({"role": role, "content": _content(model, turn)} for turn in turns)
    return messages


def _content(model: str, turn: Message) -> Any:
    if "tool_calls" not in turn:
        return turn["content"]
    blocks = native_parts(f"messages/{model}", turn) or [
        {"type": "text", "text": turn["content"]},
        *(
            {"type": "tool_use", "id": c["id"], "name": c["name"], "input": arguments_of(c)}
            for c in turn["tool_calls"]
        ),
    ]
    # The API refuses a blank text.
    return [block for block in blocks if block["type"] != "text" or block["text"].strip()]


def _reply(model: str, request: Request, message: dict[str, Any]) -> Reply:
    def joined(kind: str) -> str:
        return "".join(block[kind] for block in message["content"] if block["type"] == kind)

    blocks = [
        {name: block.get(name) for name in ("type", *_ECHOED_FIELDS[block["type"]])}
        for block in message["content"]
        if block["type"] in _ECHOED_FIELDS
    ]
    calls = ((b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use")
    usage = message["usage"]
    cached = usage.get("cache_read_input_tokens") or 0
    written = usage.get("cache_creation_input_tokens") or 0
    return Reply(
        joined("text"),
        input_tokens=usage["input_tokens"] + written + cached,
        output_tokens=usage["output_tokens"],
        reasoning=joined("thinking"),
        reasoning_tokens=(usage.get("output_tokens_details") or {}).get("thinking_tokens") or 0,
        cached_tokens=cached,
        cache_write_tokens=written,
        cost=usage.get("cost") or 0.0,
        tool_calls=recorded_calls(request, calls),
        native=native_text(f"messages/{model}", blocks),
    )
