"""Reads OpenRLHF's requests to a remote reward model, and writes the answers that it expects."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from text2opt.errors import InputError
from text2opt.grading.results import Verdict
from text2opt.grading.reward_values import Score

_PROMPT_END = 48
"""So many characters, other than spaces, mark the prompt's end."""
_SLACK = 32
"""Decoding may add so many to the prompt, as with a token for the start of text."""
_LAST_TOKENS = re.compile(r"(\s*(<[|｜][^<>]*[|｜]>|</s>|<eos>|<end_of_turn>|<turn\|>))+\s*\Z")  # noqa: RUF001
_LAST_TOKENS_LENGTH = 200


class RewardRequest(BaseModel):
    """The body of OpenRLHF's POST. Each query is the decoded tokens of a prompt and its reply."""

    query: list[str]
    prompts: list[str]
    labels: list[Any]

    def pairs(self) -> list[tuple[str, Any]]:
        """Return each reply with its label."""
        if not 0 < len(self.query) == len(self.prompts) == len(self.labels):
            raise InputError("query, prompts and labels must have the same length, of 1 or more")
        return list(zip(map(reply_in, self.query, self.prompts), self.labels, strict=True))


def reply_in(query: str, prompt: str) -> str:
    """Return what follows `prompt` in `query`, without the special tokens that end the turn."""
    reply = query[len(prompt) if query.startswith(prompt) else _end_of(prompt, query) :]
    ending = _LAST_TOKENS.search(reply, max(0, len(reply) - _LAST_TOKENS_LENGTH))
    return reply[: ending.start()] if ending else reply


def _end_of(prompt: str, query: str) -> int:
    """Find a prompt whose start was cut off, or whose spaces or accents the tokenizer changed."""
    asked, decoded = "".join(prompt.split()), "".join(query.split())
    for text in (asked, unicodedata.normalize("NFC", asked), unicodedata.normalize("NFKC", asked)):
        mark = text[-_PROMPT_END:]
        # The last match: a reply that repeats the mark only cuts off a part of itself.
        if (start := decoded.rfind(mark, 0, len(text) + _SLACK)) >= 0:
            passed = re.match(rf"(?:\s*+\S){{{start + len(mark)}}}+", query)
            return passed.end() if passed else 0
    raise InputError("a query does not hold the end of its prompt, so its reply cannot be found")


def reward_response(scores: Sequence[Score]) -> dict[str, Any]:
    """Return `rewards`, `scores` (1 if correct, for dynamic filtering) and `extra_logs`.

    OpenRLHF sends one query, and makes a tensor of `[value]`. So one query gets numbers, not lists.
    """

    def column(values: list[float]) -> float | list[float]:
        return values[0] if len(values) == 1 else values

    logs = [score.metrics() for score in scores]
    return {
        "rewards": column([score.reward or 0.0 for score in scores]),
        "scores": column([float(score.verdict is Verdict.CORRECT) for score in scores]),
        "extra_logs": {name: column([log[name] for log in logs]) for name in logs[0]},
    }
