"""Reads replies in the shapes that pipelines, trainers and logs hand them over in."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from text2opt.errors import InputError
from text2opt.problem import Reference
from text2opt.spill import SpillMap
from text2opt.surrogates import encodable


class Response(NamedTuple):
    id: str
    sample: int
    reply: str
    reference: Reference


class Samples:
    """Numbers the replies to each problem as they come."""

    def __init__(self) -> None:
        self._seen: SpillMap[str, tuple[int, object]] = SpillMap()

    def __bool__(self) -> bool:
        return bool(self._seen)

    def number(self, id: str, replies: list[str], reference: Reference) -> list[Response]:
        count, answer = self._seen.get(id) or (0, reference.label.answer)
        if answer != reference.label.answer:
            raise InputError(
                f"the id {id!r} has the answer {reference.label.answer} here and {answer} "
                "earlier, but repeated ids are samples of one problem"
            )
        self._seen[id] = (count + len(replies), answer)
        return [Response(id, n, reply, reference) for n, reply in enumerate(replies, count)]


def as_replies(prediction: Any) -> list[str]:
    """A prediction is one reply, or a list of sampled replies."""
    if hasattr(prediction, "tolist"):
        prediction = prediction.tolist()
    if not isinstance(prediction, list | tuple) or _is_chat(prediction):
        return [as_reply(prediction)]
    if not prediction:
        raise InputError("the list of replies is empty")
    return [as_reply(sample) for sample in prediction]


def as_reply(reply: Any) -> str:
    """A reply is text, or chat messages that end with the assistant's."""
    if _is_chat(reply):
        reply = reply[-1]
    if isinstance(reply, Mapping) and reply.get("role") == "assistant":
        reply = reply.get("content")
    if reply is not None and not isinstance(reply, str):
        raise InputError(f"a reply must be text, not {reply!r:.60}")
    # A reply that was cut off can end in half a character, which no file or table can store.
    return encodable(reply or "")


def _is_chat(value: Any) -> bool:
    return isinstance(value, list | tuple) and bool(value) and isinstance(value[0], Mapping)
