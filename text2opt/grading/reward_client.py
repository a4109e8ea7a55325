"""Asks a `text2opt serve` for rewards."""

import json
import os
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from urllib3 import PoolManager, Retry, Timeout
from urllib3.exceptions import HTTPError

from text2opt.errors import InputError, Text2OptError
from text2opt.grading.results import Verdict
from text2opt.grading.reward_values import Score

TOKEN_VARIABLE = "TEXT2OPT_TOKEN"
CONNECTIONS = 64
"""How many samples of a batch are sent at once."""

# About a minute for a server that is restarting, and twenty for one that is overloaded.
_RETRY = Retry(
    total=600,
    connect=30,
    read=5,
    other=0,
    redirect=False,
    allowed_methods=None,
    status_forcelist=(429, 502, 503, 504),
    raise_on_status=False,
    backoff_factor=0.1,
    backoff_max=2,
    backoff_jitter=0.1,
    respect_retry_after_header=False,
)
_TIMEOUT = Timeout(connect=10, read=3600)


def server_of(url: str) -> tuple[str, str]:
    """Return the server's address, and the token that `url` or the environment holds, if any."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError("`url=` must have the form http://HOST:PORT.")
    path = parts.path.rstrip("/").removesuffix("/get_reward")
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    return address, parts.password or os.environ.get(TOKEN_VARIABLE, "")


def remote_score(url: str, request: dict[str, Any]) -> Score:
    """Send one sample to the server at `url`. Outages and overload are retried, and then raised."""
    address, token = server_of(url)
    headers = {"Content-Type": "application/json"}
    if token:
        headers["Authorization"] = f"Bearer {token.strip()}"
    try:
        response = _pool(os.getpid()).request(
            "POST", f"{address}/score", body=json.dumps(request), headers=headers
        )
    except HTTPError as error:
        raise Text2OptError(f"The reward server at {address} does not answer: {error}") from error
    try:
        fields = response.json()
        if response.status == 200:
            return Score(**fields | {"verdict": Verdict(fields["verdict"])})
        cause = fields["error"]
    except (ValueError, LookupError, TypeError):
        cause = "it does not answer as `text2opt serve` does"
    kind = InputError if response.status < 500 else Text2OptError
    raise kind(f"The reward server at {address} gave status {response.status}: {cause}")


@cache
def _pool(pid: int) -> PoolManager:
    """One for each process, as a fork must not share its parent's connections."""
    return PoolManager(maxsize=CONNECTIONS, block=True, retries=_RETRY, timeout=_TIMEOUT)
