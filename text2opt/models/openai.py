"""OpenAI, and any server that speaks its Chat Completions or Responses API."""

import json
import re
from dataclasses import replace
from typing import Any

from text2opt.errors import import_extra
from text2opt.models.api import ApiModel, Fields
from text2opt.models.api_errors import ServerError
from text2opt.models.base import ContextError, ModelSettings, Reply, Request
from text2opt.models.endings import with_ending
from text2opt.models.keys import find_endpoint
from text2opt.models.tool_calls import (
    arguments_of,
    chat_message,
    native_parts,
    native_text,
    recorded_calls,
)
from text2opt.problem import Message

_WANTS_RESPONSES = re.compile(
    r"/responses|responses (api|endpoint)|not a chat model|unsupported_api_for_model"
    r"|chatCompletion operation does not work",
    re.IGNORECASE,
)
_TICKS_PER_DOLLAR = 10**10
"""xAI's unit of cost."""
# DeepSeek, OpenRouter and Gemini want these back with the calls that they led to.
_ECHOED_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")


class OpenAIModel(ApiModel):
    """Uses Chat Completions, unless the server says that the model needs the Responses API."""

    _optional_fields = ("temperature", "seed", "max_tokens", "include")

    def __init__(self, name: str, settings: ModelSettings | None = None) -> None:
        endpoint = find_endpoint("OPENAI", "https://api.openai.com/v1", settings or ModelSettings())
        sdk = import_extra("openai", "openai")
        super().__init__(name, settings, sdk, sdk.AsyncOpenAI, endpoint)
        # OpenAI has replaced max_tokens, but other servers may ignore its successor in silence.
        self._rejected = {"max_tokens"} if endpoint.host == "api.openai.com" else set()
        self._uses_responses = False

    async def generate(self, request: Request) -> Reply:
        """Answer `request`. If it overflows the context, try once more without `max_tokens`."""
        try:
            return await super().generate(request)
        except ContextError:
            if request.max_tokens is None:
                raise
        # Servers count the limit against the context. What is left of that is less than the limit.
        return await super().generate(replace(request, max_tokens=None))

    def _fields(self, request: Request) -> Fields:
        effort = request.reasoning_effort
        if self._uses_responses:
            return {
                "input": [item for turn in request.messages for item in _items(self.name, turn)],
                "tools": [_responses_tool(tool["function"]) for tool in request.tools] or None,
                # The server stores nothing, so its reasoning has to travel with the chat.
                "include": ["reasoning.encrypted_content"] if request.tools else None,
                "temperature": request.temperature,
                "reasoning": {"effort": effort} if effort else None,
                "max_output_tokens": request.max_tokens,
                "store": False,
            }
        limit = "max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens"
        return {
            "messages": [_chat_turn(self.name, turn) for turn in request.messages],
            "tools": list(request.tools) or None,
            "temperature": request.temperature,
            "seed": request.seed,
            "reasoning_effort": effort,
            limit: request.max_tokens,
        }

    def _adapt(self, error: ServerError, fields: Fields) -> bool:
        if "messages" in fields and 400 <= error.status < 500:
            # A 404 that does not speak of the model says that the server lacks the route.
            no_route = error.status == 404 and "model" not in f"{error.body}".lower()
            may_switch = self._uses_responses or not self._has_answered
            if may_switch and (no_route or _WANTS_RESPONSES.search(f"{error.body}")):
                self._uses_responses = True
                return True
        return super()._adapt(error, fields)

    async def _ask(self, request: Request, fields: Fields) -> Reply:
        is_chat = "messages" in fields
        api = self._client.chat.completions if is_chat else self._client.responses
        answer = await api.create(model=self.name, extra_body=dict(self.settings.options), **fields)
        body = answer.to_dict(warnings=False)
        _raise_embedded_error(body)
        return (_chat_reply if is_chat else _responses_reply)(self.name, request, body)


def _chat_turn(model: str, turn: Message) -> dict[str, Any]:
    message = chat_message(turn, arguments_as_text=True)
    if turn["role"] == "tool":
        message.pop("name", None)
    if native := native_parts(f"chat/{model}", turn):
        for part, echoed in zip([message, *message["tool_calls"]], native, strict=True):
            part.update(echoed)
    return message


def _responses_tool(function: dict[str, Any]) -> dict[str, Any]:
    """A strict schema could have no optional argument."""
    return {"type": "function", **function, "strict": False}


def _items(model: str, turn: Message) -> list[Any]:
    """`turn` as input for the Responses API."""
    if id := turn.get("tool_call_id"):
        return [{"type": "function_call_output", "call_id": id, "output": turn["content"]}]
    if "tool_calls" not in turn:
        return [turn]
    text = [{"role": "assistant", "content": turn["content"]}] if turn["content"] else []
    calls = [
        {"type": "function_call", "call_id": call["id"], "name": call["name"]}
        | {"arguments": json.dumps(arguments_of(call))}
        for call in turn["tool_calls"]
    ]
    return native_parts(f"responses/{model}", turn) or [*text, *calls]


def _raise_embedded_error(part: dict[str, Any]) -> None:
    """A gateway that has already sent status 200 puts a later error in the body."""
    if error := part.get("error"):
        code = error.get("code") if isinstance(error, dict) else None
        raise ServerError(code if code in (402, 429) else 200, error, {})


def _chat_reply(model: str, request: Request, body: dict[str, Any]) -> Reply:
    choice = body["choices"][0]
    _raise_embedded_error(choice)
    message = choice.get("message") or {}
    content = message.get("content") or ""
    calls = [call for call in message.get("tool_calls") or () if call.get("function")]
    named = (
        (c.get("id"), c["function"].get("name"), c["function"].get("arguments")) for c in calls
    )
    echoed = [{k: part[k] for k in _ECHOED_FIELDS if part.get(k)} for part in (message, *calls)]
    reply = replace(
        _usage(body, "prompt_tokens", "completion_tokens"),
        # Some servers send a reasoning model's reply as a list of parts.
        text=content if isinstance(content, str) else _joined(content, "text"),
        refusal=str(message.get("refusal") or ""),
        reasoning=str(message.get("reasoning_content") or message.get("reasoning") or ""),
        tool_calls=recorded_calls(request, named),
        native=native_text(f"chat/{model}", echoed) if any(echoed) else "",
    )
    return with_ending(reply, choice.get("finish_reason"))


def _responses_reply(model: str, request: Request, body: dict[str, Any]) -> Reply:
    items = [item for item in body["output"] if item.get("phase") != "commentary"]
    parts = [part for item in items for part in item.get("content") or ()]
    calls = [item for item in items if item.get("type") == "function_call"]
    reply = replace(
        _usage(body, "input_tokens", "output_tokens"),
        text=_joined(parts, "output_text"),
        refusal=_joined(parts, "refusal", field="refusal"),
        reasoning=_joined(parts, "reasoning_text"),
        tool_calls=recorded_calls(
            request, ((c["call_id"], c["name"], c["arguments"]) for c in calls)
        ),
        native=native_text(f"responses/{model}", body["output"]),
    )
    ending = (body.get("incomplete_details") or {}).get("reason") or body.get("status")
    return with_ending(reply, ending)


def _joined(parts: list[dict[str, Any]], kind: str, field: str = "text") -> str:
    return "".join(part[field] for part in parts if part["type"] == kind)


def _usage(body: dict[str, Any], input_name: str, output_name: str) -> Reply:
    """A reply that has only the tokens and the cost. The two APIs name the counts differently."""
    usage = body.get("usage") or {}

    def count(name: str, detail_of: str | None = None) -> int:
        details = usage.get(f"{detail_of}_details") or {}
        return int(details.get(name) or usage.get(name) or 0)

    read, written = count(input_name), count(output_name)
    cached = count("cached_tokens", input_name) or count("prompt_cache_hit_tokens")
    reasoning = count("reasoning_tokens", output_name)
    if cached > read:  # then they were counted apart
        read += cached
    # xAI and Gemini count reasoning in the total, but not in the output.
    uncounted = max(count("total_tokens") - read - written, 0) if read else 0
    if not uncounted and reasoning > written:
        uncounted = reasoning
    cost = usage.get("cost") or usage.get("estimated_cost")
    if not isinstance(cost, int | float):
        cost = count("cost_in_usd_ticks") / _TICKS_PER_DOLLAR
    return Reply(
        "",
        input_tokens=read,
        output_tokens=written + uncounted,
        reasoning_tokens=reasoning or uncounted,
        cached_tokens=cached,
        cost=cost,
    )
