"""Prices each call as it returns, and holds all of a command's calls to one cost limit."""

import asyncio
import math
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field, replace

from text2opt.errors import InputError
from text2opt.models.base import Model, OutageError, Reply, Request
from text2opt.models.prices import Tariff, dollars

_LONG_REPLY = 16_000
"""The tokens that are reserved for a reply that has no limit."""
_FEWEST_CHARACTERS_PER_TOKEN = 2
_on_discard = ContextVar[Callable[[Reply], None]]("on_discard", default=lambda reply: None)


def discard(reply: Reply) -> None:
    """Tell the current call's meter of an attempt that is billed, although its reply is no use."""
    _on_discard.get()(reply)


class CostLimitError(OutageError):
    """The cost limit is spent. The answer stays ungraded, so a higher limit resumes it."""


class CostLimit:
    """Starts a call only if the limit would not be spent even by the calls that are under way."""

    def __init__(self, most: float) -> None:
        if not 0 < most < math.inf:
            raise InputError("`max_cost=` must be more than 0 dollars.")
        self._most, self.spent = most, 0.0
        self._reserved: list[float] = []
        self._queue, self._call_ended = asyncio.Lock(), asyncio.Event()
        self._own_queues = defaultdict[str, asyncio.Lock](asyncio.Lock)

    @asynccontextmanager
    async def reserving(self, model: str, amount: float) -> AsyncIterator[None]:
        """Wait for room, and set `amount` aside during a call. Add its cost to `spent` inside."""
        # One call of each model is in the common queue, so that the models take turns.
        async with self._own_queues[model], self._queue:
            while self.spent + sum(self._reserved) >= self._most:
                if self.spent >= self._most:
                    raise CostLimitError(
                        f"The cost limit of {dollars(self._most)} is spent; raise it to go on."
                    )
                self._call_ended.clear()
                await self._call_ended.wait()
            self._reserved.append(amount)
        try:
            yield
        finally:
            self._reserved.remove(amount)
            self._call_ended.set()


@dataclass(slots=True)
class Meter:
    """Makes one model's calls, and gives each reply its cost."""

    tariff: Tariff = field(default_factory=Tariff)
    limit: CostLimit | None = None
    _dearest: float = 0.0

    async def generate(
        self, model: Model, request: Request, on_discard: Callable[[Reply], object] = lambda _: None
    ) -> Reply:
        """Ask `model`, or raise `CostLimitError`. A model that costs nothing is never held up."""
        most = self._most_for(request) if self.limit else 0.0

        def discarded(reply: Reply) -> None:
            on_discard(self._charged(reply, most))

        turn = self.limit.reserving(model.label, most) if self.limit and most else nullcontext()
        token = _on_discard.set(discarded)
        try:
            async with turn:
                reply = await model.generate(request)
                return self._charged(reply, most if reply.text or reply.tool_calls else 0.0)
        finally:
            _on_discard.reset(token)

    def _charged(self, reply: Reply, if_uncounted: float) -> Reply:
        if self.tariff.is_known:
            reply = replace(reply, cost=self.tariff.cost(asdict(reply)) or 0.0)
        if self.limit and self.tariff.is_known:
            # A server that counts no tokens must not run on for ever.
            self.limit.spent += reply.cost or if_uncounted
            self._dearest = max(self._dearest, reply.cost)
        return reply

    def _most_for(self, request: Request) -> float:
        characters = sum(len(turn["content"]) for turn in request.messages)
        usage = {
            "input_tokens": characters // _FEWEST_CHARACTERS_PER_TOKEN,
            "output_tokens": request.max_tokens or _LONG_REPLY,
        }
        return max(self._dearest, self.tariff.cost(usage) or 0.0)
