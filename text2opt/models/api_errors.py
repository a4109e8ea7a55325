"""Classifies an API's errors: stop the run, wait, retry, or give up on one request.

Servers have few error codes in common, so errors are recognised by their wording.
"""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import partial

from text2opt.errors import InputError, Text2OptError
from text2opt.models.base import OVER_CONTEXT, ContextError, OutageError
from text2opt.models.keys import Endpoint
from text2opt.models.pacing import CrowdedError, TransientError

_wording = partial(re.compile, flags=re.IGNORECASE)

_TOO_LONG = _wording(
    r"context[ _](length|window|size|limit)|(prompt|input) (is )?too long|request_too_large"
    r"|max(imum)? (allowed )?(model|prompt|input) length|prompt has \d+ tokens|model token limit"
    r"|input token(s| count).{0,20} exceed|prompt (token count.{0,20} )?exceeds"
    r"|reduce the length of the messages|range of input length|`inputs` (tokens|must have less)"
)
# llama.cpp's requests share one context. It says this when they fill it together.
_CROWDED = _wording(r"context size has been exceeded")
_NO_CREDIT = _wording(
    r"insufficient[_ ](quota|balance|credits)|credit[_ ]balance|billing_(not_active|hard_limit)"
    r"|spend(ing)?[_ ](limit|cap)|usage_limit_exceeded|specified API usage limits"
    r"|account is not active"
)
# OpenAI says this when the credit is gone, and Google for any rate limit.
_QUOTA, _GOOGLE = _wording("exceeded your current quota"), _wording("RESOURCE_EXHAUSTED|retryDelay")
_DAILY_QUOTA = _wording(r"quotaId\W+\w*PerDay")
_RETRY_DELAY = _wording(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_FILTERED = _wording(r"'code': '(content_filter|content_policy_violation|data_inspection_failed)'")
_BAD_SETTING = _wording(
    r"model.{0,200}(not found|not exist|not a valid)|(unknown|invalid|not a valid) model|pinned to"
    r"|api.key|effort|temperature|max_(completion_|output_)?tokens"
    r"|tool choice requires|not support tools|tools param requires"
    r"|(unexpected|unrecognized|unknown) (field|request argument|parameter)"
)
_NOT_TAKEN = _wording(
    r"support|unrecognized|unknown|unexpected|not (permitted|allowed)|deprecated"
    r"|may only be|only \S+ is allowed|cannot both"
)


@dataclass
class ServerError(Exception):
    """An error as the server sent it. `body` is its JSON, or else its text."""

    status: int
    body: object
    headers: Mapping[str, str]

    @property
    def message(self) -> str:
        """The part of the body that is meant for people."""
        return _message(self.body)

    @property
    def is_content_filter(self) -> bool:
        """Whether a filter turned the prompt away, as Azure's does."""
        return self.status == 400 and self._says(_FILTERED)

    def rejects(self, setting: str) -> bool:
        """Whether the server says that the model does not take the request's field `setting`."""
        return self.status in (400, 422) and setting in f"{self.body}" and self._says(_NOT_TAKEN)

    def explain(self, endpoint: Endpoint, unproven_model: str | None) -> Text2OptError:
        """The error to raise in place of this one.

        `unproven_model` is the model's name if it has not answered yet, and so may be mistyped.
        """
        status = self.status
        detail = " ".join(endpoint.redact(self.message).split())[:300].rstrip(".")
        said = f"{endpoint.host} answered {status}: {detail or 'no reason given'}."
        if status == 401:
            # Its message is left out, as servers quote part of the key in it.
            if endpoint.key:
                return InputError(f"{endpoint.host} refused the key in {endpoint.key_variable}.")
            return InputError(f"{endpoint.host} wants an API key; set {endpoint.key_variable}.")
        if cause := self._lasting_limit():
            return InputError(f"{cause}: {said}")
        rate_limited = status == 429 or (status == 413 and "rate_limit" in f"{self.body}")
        if self._says(_CROWDED):
            return CrowdedError(said)
        if not rate_limited and self._says(_TOO_LONG):
            return ContextError(f"{OVER_CONTEXT}: {said}")
        # An error that comes with status 200 arose after the reply had begun.
        if rate_limited or status in (200, 408, 409) or status >= 500:
            if self._forbids_retry:
                return OutageError(said)
            return TransientError(said, rate_limited=rate_limited, retry_after=self._retry_after())
        if unproven_model and (status not in (400, 413, 422) or _BAD_SETTING.search(detail)):
            return InputError(f"The model {unproven_model!r} cannot be used: {said}")
        return OutageError(said)

    def _says(self, wording: re.Pattern[str]) -> bool:
        return wording.search(f"{self.body}") is not None

    @property
    def _forbids_retry(self) -> bool:
        return self.headers.get("x-should-retry") == "false"

    def _lasting_limit(self) -> str | None:
        """Names a limit of the account that a short wait will not lift."""
        out_of_quota = self._says(_QUOTA) and not self._says(_GOOGLE)
        if self.status == 402 or out_of_quota or self._says(_NO_CREDIT):
            return "The account has no credit left, or has reached its spending limit"
        if self._says(_DAILY_QUOTA):
            return "The account's quota for the day is used up"
        if self.status == 429 and self._forbids_retry:
            return "The account has reached a limit that waiting will not lift"
        return None

    def _retry_after(self) -> float | None:
        with suppress(KeyError, ValueError):
            return float(self.headers["retry-after-ms"]) / 1000
        with suppress(KeyError, ValueError):
            return float(self.headers["retry-after"])
        with suppress(KeyError, ValueError):
            return parsedate_to_datetime(self.headers["retry-after"]).timestamp() - time.time()
        delay = _RETRY_DELAY.search(f"{self.body}")
        return float(delay[1]) if delay else None


def _message(body: object) -> str:
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, Mapping):
        return _message(body.get("error") or body.get("message") or body.get("detail") or f"{body}")
    return str(body or "")
