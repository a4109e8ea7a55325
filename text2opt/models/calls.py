"""Records a run's calls to models, so that a resumed run repeats none of them."""

import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from text2opt.models.base import ContextError, Model, OutageError, Reply, Request, digest
from text2opt.models.spending import CostLimitError, Meter

Call = dict[str, Any]
"""A request's fields, `key`, `model`, `role`, `seconds`, and a `reply` or a `context_error`."""


def without_request(call: Call) -> Call:
    """Only the outcome of `call`. Prompts take most of the memory, and a cache needs none."""
    return {name: call[name] for name in ("reply", "context_error") if name in call}


def outcome_of(call: Call) -> Reply:
    """The reply that `call` recorded. Raises `ContextError` if it recorded that instead."""
    if "context_error" in call:
        raise ContextError(call["context_error"])
    reply = call["reply"]
    return Reply(**reply | {name: tuple(reply.get(name, ())) for name in ("ignored", "tool_calls")})


def request_fields(request: Request) -> dict[str, Any]:
    """A request as it is hashed and logged. Without tools, it has the key of earlier releases."""
    return {name: value for name, value in asdict(request).items() if value or name != "tools"}


class Recording:
    """Another run's calls, looked up by their messages and draw."""

    def __init__(self, calls: Iterable[Call]) -> None:
        self._calls: dict[str, dict[str, Call]] = {}
        for call in calls:
            content = digest(call["messages"], call["draw"])
            self._calls.setdefault(content, {})[call["problem"]] = without_request(call)

    def __len__(self) -> int:
        return len(self._calls)

    def find(self, request: Request) -> Call | None:
        """The call that matches `request`, or None. The same problem's call is preferred."""
        by_problem = self._calls.get(digest(request.messages, request.draw), {})
        return by_problem.get(request.problem) or next(iter(by_problem.values()), None)


class CallLog:
    """A run's calls: `append` records a new one, and `earlier` has the stored ones by key.

    `discard` records a model's attempt that was billed, but gave no usable reply.
    """

    def __init__(
        self,
        append: Callable[[Call], object],
        earlier: Iterable[Call] = (),
        discard: Callable[[str, Reply], object] = lambda model, reply: None,
    ) -> None:
        self.append, self.discard = append, discard
        self.earlier = {call["key"]: without_request(call) for call in earlier}


@dataclass(frozen=True, slots=True)
class RecordedModel:
    """A model with the call log as its cache. Each new reply is logged as it arrives."""

    label: str
    model: Model
    log: CallLog
    fallback: "RecordedModel | None" = None
    baseline: Recording | None = None
    meter: Meter = field(default_factory=Meter)

    def key(self, request: Request) -> str:
        """The cache key of `request`."""
        return digest(self.label, request_fields(request))

    async def generate(self, request: Request, role: str) -> Reply:
        """Answer `request` from the log, or else ask the model and log the call under `role`."""
        key = self.key(request)
        if earlier := self.log.earlier.get(key):
            return outcome_of(earlier)
        start = time.monotonic()
        outcome: Call
        try:
            outcome = {"reply": asdict(await self._ask(request))}
        except ContextError as error:
            outcome = {"context_error": str(error)}
        seconds = round(time.monotonic() - start, 3)
        call = {"key": key, "model": self.label, "role": role, "seconds": seconds}
        self.log.append(call | request_fields(request) | outcome)
        return outcome_of(outcome)

    async def _ask(self, request: Request) -> Reply:
        # A prompt that was too long for the baseline's server may fit in this one.
        if self.baseline and (call := self.baseline.find(request)) and "reply" in call:
            return replace(outcome_of(call), reused=True)
        try:
            on_discard = partial(self.log.discard, self.label)
            return await self.meter.generate(self.model, request, on_discard)
        except OutageError as error:
            if self.fallback is None or isinstance(error, CostLimitError):
                raise
        return replace(await self.fallback._ask(request), fallback=self.fallback.label)
