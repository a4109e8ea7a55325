"""The interface of a model: its requests, replies, settings and errors."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from text2opt.errors import InputError, Text2OptError
from text2opt.problem import Message, ToolCall

OVER_CONTEXT = "The prompt exceeds the model's context"
"""How the message of a `ContextError` starts."""
BILLED = (
    *("input_tokens", "output_tokens"),
    *("reasoning_tokens", "cached_tokens", "cache_write_tokens", "cost"),
)
"""The fields of a `Reply` that its cost follows from."""


class OutageError(Text2OptError):
    """No reply came, through no fault of the model. Asking again later may work."""


class LimitError(Text2OptError):
    """A limit, such as the budget, rules out any further reply for this problem."""


class ContextError(LimitError):
    """The prompt does not fit in the model's context."""


def digest(*parts: object) -> str:
    """A stable hash of JSON values, as 32 hex digits."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class Request:
    """One chat to send to a model, with its sampling settings."""

    messages: list[Message]
    temperature: float = 0.0
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    seed: int = 0
    problem: str = ""
    draw: str = ""
    """With `problem`, tells apart requests that have the same messages. Neither is sent."""
    tools: tuple[Mapping[str, Any], ...] = ()
    """The JSON schemas of the functions that the model may call, in OpenAI's form."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's reply, with its token counts and how it ended."""

    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    truncated: bool = False
    """It was cut off at the token limit."""
    ignored: tuple[str, ...] = ()
    """Sampling settings that the model does not take."""
    fallback: str | None = None
    """The model that answered, if it is not the one that was asked."""
    reused: bool = False
    """It was taken from a baseline run."""
    refusal: str = ""
    """If the model or a content filter refused, what it said. `text` is then empty."""
    reasoning: str = ""
    """What the server sent as reasoning. It is kept only if `text` is empty."""
    reasoning_tokens: int = 0
    """The part of `output_tokens` that went on reasoning."""
    cached_tokens: int = 0
    """The part of `input_tokens` that the server read from its cache."""
    cost: float = 0.0
    """In US dollars, if the server reports it or the model's price is known."""
    cache_write_tokens: int = 0
    """The part of `input_tokens` that the server wrote to its cache, at a price of its own."""
    tool_calls: tuple[ToolCall, ...] = ()
    """The calls that the model made of the request's `tools`."""
    native: str = ""
    """With `tool_calls`, what the provider wants back in later turns, such as signed reasoning."""


@dataclass(frozen=True, slots=True)
class ModelSettings:
    """How to reach or load a model."""

    base_url: str | None = None
    concurrency: int = 32
    request_timeout: float = 900.0
    options: Mapping[str, Any] = field(default_factory=dict)
    """For the provider: arguments of a local model's loader, or extra fields of an API request."""
    custom_key: bool = True
    """Whether the server at `base_url` may be sent TEXT2OPT_API_KEY."""

    def __post_init__(self) -> None:
        if self.concurrency < 1:
            raise InputError("The concurrency must be at least 1.")
        if not self.request_timeout > 0:
            raise InputError("The request timeout must be more than 0 seconds.")


class Model(ABC):
    """A language model. Many calls of `generate` are under way at once, on one event loop."""

    def __init__(self, name: str, settings: ModelSettings | None = None) -> None:
        self.name = name
        self.settings = settings or ModelSettings()
        self.label = f"{type(self).__name__}/{name}"
        """How results name the model."""

    @abstractmethod
    async def generate(self, request: Request) -> Reply:
        """Answer `request`.

        Raise `OutageError` if a later try may work, `ContextError` if the prompt is too long, or
        `InputError` to stop the whole run.
        """

    async def close(self) -> None:  # noqa: B027
        """Release connections or weights."""
