"""Bounded concurrency, retries, rate limits, and giving up on a server that is down."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from itertools import count

from text2opt.models.base import OutageError, Reply
from text2opt.models.spending import discard

BACKOFF = (0.5, 1.0, 2.0, 4.0)
"""Seconds before each retry."""
RATE_LIMIT_PATIENCE = 120.0
"""How many seconds of rate limiting to wait out. Providers count limits by the minute."""
FAILURES_WHEN_DOWN = 8
"""After this many requests in a row fail all their retries, the server counts as down."""
DOWN_SECONDS = 60.0
"""The seconds for which no request goes to a server that is down. It is longer if the last failure
took longer."""


class TransientError(OutageError):
    """A fault that is worth a retry."""

    def __init__(
        self, message: str, *, rate_limited: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.rate_limited = rate_limited
        self.retry_after = retry_after


class CrowdedError(TransientError):
    """The requests that the server was working on did not fit in its memory together."""


class Pacer:
    """Limits, retries and times out all the requests to one server."""

    def __init__(self, concurrency: int, timeout: float) -> None:
        self._slots = asyncio.Semaphore(concurrency)
        self._timeout = timeout
        self._paused_until = 0.0
        self._refused_since: float | None = None
        self._failures = 0
        self._last_failure = ""
        self._down_until = 0.0
        self._under_way = 0
        self._request_ended = asyncio.Event()
        self._sent, self._most_sent = 0, concurrency
        self._attempt_ended = asyncio.Event()

    async def send(self, attempt: Callable[[], Awaitable[Reply]]) -> Reply:
        """Call `attempt` when a slot is free, and retry it after a `TransientError`."""
        async with self._slots:
            await self._check_server_is_up()
            self._under_way += 1
            start = time.monotonic()
            try:
                reply = await self._with_retries(attempt)
            except OutageError as error:
                self._failures += 1
                self._last_failure, now = str(error), time.monotonic()
                self._down_until = now + max(DOWN_SECONDS, now - start)
                raise
            finally:
                self._under_way -= 1
                self._request_ended.set()
            self._failures, self._refused_since = 0, None
            return reply

    async def _check_server_is_up(self) -> None:
        # Failures come back sooner than replies, so any request still out may yet prove it up.
        while self._failures >= FAILURES_WHEN_DOWN and self._under_way:
            self._request_ended.clear()
            await self._request_ended.wait()
        if self._failures >= FAILURES_WHEN_DOWN and time.monotonic() < self._down_until:
            raise OutageError(f"Not asked, after many failures in a row. {self._last_failure}")

    async def _with_retries(self, attempt: Callable[[], Awaitable[Reply]]) -> Reply:
        delays, refusals = iter(BACKOFF), count()
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            try:
                return await self._when_there_is_room(attempt)
            except TransientError as error:
                if error.rate_limited:
                    delay = BACKOFF[min(next(refusals), len(BACKOFF) - 1)]
                elif not (delay := next(delays, 0.0)):
                    raise
                if error.rate_limited or error.retry_after:
                    self._pause(error, error.retry_after or delay)
                await asyncio.sleep(delay * random.uniform(0.75, 1.0))

    async def _when_there_is_room(self, attempt: Callable[[], Awaitable[Reply]]) -> Reply:
        """Make one attempt. Each `CrowdedError` halves the concurrency for the rest of the run."""
        while True:
            while self._sent >= self._most_sent:
                self._attempt_ended.clear()
                await self._attempt_ended.wait()
            is_alone = self._most_sent == 1
            self._sent += 1
            try:
                # The clients' own timeouts start afresh with every byte, so a trickle evades them.
                async with asyncio.timeout(self._timeout):
                    return await attempt()
            except TimeoutError:
                discard(Reply(""))  # The server may go on writing, and bill for it.
                raise OutageError(f"No whole reply came within {self._timeout:g} s.") from None
            except CrowdedError:
                if is_alone:
                    raise
                self._most_sent = max(1, min(self._most_sent, self._sent // 2))
            finally:
                self._sent -= 1
                self._attempt_ended.set()

    def _pause(self, error: TransientError, seconds: float) -> None:
        """Pause every request, since a rate limit applies to the whole account."""
        now = time.monotonic()
        if self._refused_since is None:
            self._refused_since = now
        if now + seconds - self._refused_since > min(RATE_LIMIT_PATIENCE, self._timeout):
            raise error
        self._paused_until = max(self._paused_until, now + seconds)
