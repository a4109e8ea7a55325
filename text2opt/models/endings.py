"""Decides, from how a server says that a reply ended, whether the reply may be graded."""

import re
from dataclasses import replace

from text2opt.models.base import OutageError, Reply, Request
from text2opt.models.pacing import TransientError
from text2opt.models.spending import discard

# Some servers give no reason. A call of a tool, even if we offer none, is the model's own choice.
_NORMAL = frozenset(
    {"", "stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed"}
    | {"normal", "tool_calls", "tool_use", "function_call"}
)
_MALFORMED_CALL = "function_call_filter"  # Gemini's, which comes with no text and no tokens
_AT_LIMIT = frozenset(
    {"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
)
_REFUSED = frozenset(
    {"content_filter", "content_filtered", "refusal", "sensitive", "safety", "recitation"}
    | {"prohibited_content", "guardrail_intervened"}
)

# Words, groups of three digits and runs of punctuation. Tokenizers seldom merge across these.
_PIECE = re.compile(r"[^\w\n]?[^\W\d]+|\d{1,3}|[^\w\s]+")
_FEWEST_TOKENS_PER_PIECE = 0.85
# No context is so small that a cut prompt has fewer tokens. Such a count is a placeholder.
_SHORTEST_CUT_PROMPT = 250


def with_ending(reply: Reply, ending: str | None) -> Reply:
    """Mark `reply` as cut off or refused, as the server's `finish_reason` or the like says.

    Raises `TransientError` if the server, and not the model, ended the reply.
    """
    # Gemini adds a detail, as in "content_filter: RECITATION".
    kind = (ending or "").partition(":")[0].lower()
    is_refused = kind in _REFUSED or reply.refusal
    if is_refused or kind in (*_AT_LIMIT, _MALFORMED_CALL) or not reply.tool_calls:
        # A call that was cut off may still parse, with half of a program in it.
        reply = replace(reply, tool_calls=(), native="")
    if kind == _MALFORMED_CALL:
        return reply
    if is_refused:
        # What came before a filter stepped in is kept, but is no answer.
        return replace(reply, text="", reasoning="", refusal=reply.refusal or reply.text or kind)
    if kind not in _NORMAL and kind not in _AT_LIMIT:
        if reply.output_tokens:
            discard(reply)
        raise TransientError(f"The server ended the reply early, with the reason {ending!r:.80}.")
    model_ran = reply.output_tokens or kind in _AT_LIMIT or (kind and reply.reasoning)
    if reply.text.strip() or reply.tool_calls:
        reply = replace(reply, reasoning="")
    elif not model_ran:
        raise TransientError("The server sent an empty reply, and counted no tokens for it.")
    return replace(reply, truncated=kind in _AT_LIMIT)


def count_pieces(request: Request) -> int:
    """The prompt's words, digit groups and runs of punctuation. It has somewhat more tokens."""
    return sum(len(_PIECE.findall(turn["content"])) for turn in request.messages)


def check_whole_prompt_was_read(request: Request, reply: Reply) -> None:
    """Raise `OutageError` if the server counted far fewer tokens than the prompt can have."""
    if reply.input_tokens < _SHORTEST_CUT_PROMPT:
        return
    if reply.input_tokens < _FEWEST_TOKENS_PER_PIECE * count_pieces(request):
        discard(reply)
        raise OutageError(
            f"The server read only {reply.input_tokens:,} tokens of a longer prompt, and dropped "
            "the rest. Raise its context: for Ollama, restart it with a larger "
            "OLLAMA_CONTEXT_LENGTH."
        )
