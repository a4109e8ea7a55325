"""`text2opt serve`: the reward over HTTP, for OpenRLHF and for `SolverReward(url=...)`."""

import asyncio
import base64
import gc
import hmac
import ipaddress
import json
import logging
import os
import re
import socket
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import uvicorn
from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from text2opt.errors import InputError, Text2OptError
from text2opt.files.problem_files import Cached
from text2opt.grading.references import as_reference
from text2opt.grading.reward import SolverReward
from text2opt.grading.reward_client import TOKEN_VARIABLE
from text2opt.grading.reward_values import Score
from text2opt.integrations.openrlhf import RewardRequest, reward_response
from text2opt.integrations.reward_queue import RewardQueue, cached_files

_MEGABYTE = 2**20
_QUEUED_BYTES = 1024 * _MEGABYTE
_UPLOAD_SECONDS = 60
_TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)  # it must survive in a list of URLs
_HUNG_UP = 499

_log = logging.getLogger(__name__)


class _Sample(BaseModel):
    """What `SolverReward(url=...)` sends."""

    reply: str
    reference: Any
    shaped: bool = False
    partial_credit: float = 0.0


def serve(
    reward: SolverReward,
    host: str,
    port: int,
    datasets: Iterable[str],
    split: str,
    max_queue: int,
    max_request_mb: int,
) -> None:
    """Serve `reward` until interrupted. Problems of `datasets` may name their files by hash."""
    token = os.environ.get(TOKEN_VARIABLE, "")
    if not _TOKEN.fullmatch(token) and (token or not _is_loopback(host)):
        raise InputError(
            f"To listen on {host or 'every address'}, set {TOKEN_VARIABLE} to a secret of "
            "16 or more letters, digits, dashes or underscores."
        )
    files = _files_of(datasets, split)
    if fault := reward.faults([as_reference(0)])[0]:
        raise InputError(f"No reply could be rewarded: {fault}.")
    service = _Service(RewardQueue(reward, files), token, max_queue, max_request_mb * _MEGABYTE)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=max_queue)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = f"[{host}]" if ":" in host else host
    print(f"Serving on http://{name}:{listener.getsockname()[1]}/get_reward", flush=True)
    config = uvicorn.Config(
        service.app,
        http="h11",  # httptools, which uvicorn prefers, takes headers of any length
        log_level="warning",
        backlog=max_queue,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_graceful_shutdown=5,
    )
    # The command line collects rarely, but a closed connection is a cycle that may hold a request.
    gc.freeze()
    gc.set_threshold(700)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _files_of(datasets: Iterable[str], split: str) -> set[Cached]:
    files: set[Cached] = set()
    for dataset in datasets:
        from text2opt.benchmarks.loading import stream_rows

        for row in stream_rows(dataset, split):
            files |= cached_files(as_reference(row["reference"]))
    return files


class _Service:
    """The routes, and the checks and limits in front of the queue."""

    def __init__(self, queue: RewardQueue, token: str, max_queue: int, max_bytes: int) -> None:
        self._queue, self._token = queue, token.encode()
        self._max_queue, self._max_bytes = max_queue, max_bytes
        self._samples = self._bytes = 0
        self._verdicts: Counter[str] = Counter()
        self.app = Starlette(
            routes=[
                Route("/get_reward", self._get_reward, methods=["POST"]),
                Route("/score", self._score, methods=["POST"]),
                Route("/health", self._health),
            ],
            exception_handlers=dict.fromkeys(
                (HTTPException, Text2OptError, ValidationError, ClientDisconnect), _refusal
            ),
            lifespan=self._lifespan,
        )

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        yield
        self._queue.close()

    async def _get_reward(self, request: Request) -> Response:
        scores = await self._scores(request, lambda body: (RewardRequest(**body).pairs(), {}))
        return _json(reward_response(scores))

    async def _score(self, request: Request) -> Response:
        def read(body: dict[str, Any]) -> tuple[list[tuple[str, Any]], dict[str, Any]]:
            sample = _Sample(**body)
            options = {"shaped": sample.shaped, "partial_credit": sample.partial_credit}
            return [(sample.reply, sample.reference)], options

        return _json(asdict((await self._scores(request, read))[0]))

    async def _health(self, _: Request) -> Response:
        status = "ok" if self._samples < self._max_queue else "full"
        return _json({"status": status, "queued": self._samples, "verdicts": self._verdicts})

    async def _scores(
        self,
        request: Request,
        read: Callable[[dict[str, Any]], tuple[Sequence[tuple[str, Any]], dict[str, Any]]],
    ) -> list[Score]:
        self._authorize(request)
        with self._room(1, self._size_of(request)):
            pairs, options = read(await _body(request))
            if len(pairs) > self._max_queue:
                raise HTTPException(413, f"a request may hold {self._max_queue:,} samples")
            with self._room(len(pairs) - 1, 0):
                samples = [(reply, self._queue.admit(cell)) for reply, cell in pairs]
                tasks = [asyncio.create_task(self._queue.score(*one, options)) for one in samples]
                scores = await _unless_hung_up(request, tasks)
        self._verdicts.update(score.verdict.value for score in scores)
        return scores

    def _authorize(self, request: Request) -> None:
        if self._token:
            if not hmac.compare_digest(_token_of(request), self._token):
                raise HTTPException(401, f"give the server's {TOKEN_VARIABLE}")
        # A web page can reach loopback under its own site's name, or with a form's content type.
        elif not _names_loopback(request.headers.get("host", "")):
            raise HTTPException(403, "without a token, the server answers only as localhost")
        if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
            raise HTTPException(415, "the Content-Type must be application/json")

    def _size_of(self, request: Request) -> int:
        if "content-length" not in request.headers or "transfer-encoding" in request.headers:
            raise HTTPException(411, "the request needs a Content-Length")
        if (size := int(request.headers["content-length"])) > self._max_bytes:
            limit = self._max_bytes // _MEGABYTE
            raise HTTPException(413, f"the request is over the server's --max-request-mb, {limit}")
        return size

    @contextmanager
    def _room(self, samples: int, size: int) -> Iterator[None]:
        if self._samples + samples > self._max_queue or self._bytes + size > _QUEUED_BYTES:
            raise HTTPException(503, "the queue is full", {"Retry-After": "1"})
        self._samples, self._bytes = self._samples + samples, self._bytes + size
        try:
            yield
        finally:
            self._samples, self._bytes = self._samples - samples, self._bytes - size


async def _body(request: Request) -> dict[str, Any]:
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            body = json.loads(await request.body())
    except TimeoutError:
        raise HTTPException(408, f"the body did not arrive within {_UPLOAD_SECONDS} s") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"the body is not valid JSON ({error})") from error
    if not isinstance(body, dict):
        raise InputError("the body must be a JSON object")
    return body


async def _unless_hung_up(request: Request, tasks: list[asyncio.Task[Score]]) -> list[Score]:
    """Wait for the tasks, and cancel them if the client goes away first."""
    scores = asyncio.gather(*tasks)
    hang_up = asyncio.ensure_future(request.receive())  # after the body, nothing else can come
    hang_up.add_done_callback(lambda _: scores.cancel())
    try:
        return await scores
    except asyncio.CancelledError:
        if hang_up.done():
            raise ClientDisconnect from None
        raise
    finally:
        for task in (hang_up, *tasks):
            task.cancel()


def _token_of(request: Request) -> bytes:
    """OpenRLHF sets no header, but its aiohttp sends a URL's password as Basic credentials."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(credentials).partition(b":")[2]
    return credentials.encode()


@lru_cache(maxsize=8)
def _names_loopback(host_header: str) -> bool:
    return _is_loopback(re.sub(r":\d+$", "", host_header).strip("[]"))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


async def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=_HUNG_UP)
    status, message, headers = 400 if isinstance(error, ValueError) else 503, str(error), None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, ValidationError):
        first = error.errors()[0]
        message = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    # OpenRLHF shows only the status, so the cause is logged here.
    _log.warning("Refused a request with status %d: %.300r", status, message)
    response = _json({"error": message}, status)
    response.headers.update(headers or {})
    return response


def _json(content: Any, status: int = 200) -> Response:
    """In ASCII, as a program's error message may hold half a character."""
    return Response(json.dumps(content), status, media_type="application/json")
