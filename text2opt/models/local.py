"""What the models that run in this process have in common."""

from dataclasses import replace
from typing import Any

from text2opt.errors import InputError, import_extra
from text2opt.grading.extraction import without_reasoning
from text2opt.models.base import OVER_CONTEXT, ContextError, ModelSettings, Reply, Request
from text2opt.models.tool_calls import chat_message, recorded_calls

DEFAULT_MAX_TOKENS = 4096


def refuse_base_url(provider: str, settings: ModelSettings) -> None:
    """Raise `InputError` if `settings` give a URL to a `provider` that runs in this process."""
    if settings.base_url:
        raise InputError(
            f"The {provider} provider runs in this process and takes no base URL; "
            "name a server's model as openai/NAME."
        )


def load_failure(name: str, error: Exception) -> InputError:
    """The error to raise when loading the model `name` failed with `error`."""
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return InputError(f"The model {name!r} cannot be loaded: {cause}")


def chat_of(request: Request) -> list[dict[str, Any]]:
    """The messages without the model's earlier reasoning, which gpt-oss's template rejects."""
    chat = [chat_message(turn, arguments_as_text=False) for turn in request.messages]
    return [
        turn | {"content": without_reasoning(turn["content"]).strip()}
        if turn["role"] == "assistant"
        else turn
        for turn in chat
    ]


def bare_prompt(request: Request) -> str:
    """The chat as plain text, for a base model, which has no chat format."""
    return "".join(f"{turn['content']}\n\n" for turn in chat_of(request))


def template_variables(request: Request) -> dict[str, Any]:
    """What a chat template needs in order to open the model's turn and to control its reasoning."""
    effort = request.reasoning_effort
    thinking = {"reasoning_effort": effort, "enable_thinking": effort != "none"} if effort else {}
    tools = {"tools": list(request.tools)} if request.tools else {}
    return {"add_generation_prompt": True, **thinking, **tools}


class ToolCallParser:
    """Finds the tool calls in a model's tokens. It uses TRL's parser, as training does."""

    def __init__(self, name: str, tokenizer: Any) -> None:
        """Raise `InputError` unless the model's chat template has a known format for tool calls."""
        self._trl, self._tokenizer = import_extra("trl.chat_template_utils", "train"), tokenizer
        if not self._trl.supports_tool_calling(tokenizer):
            raise InputError(f"The chat template of {name} has no tool calls; use another model.")
        if not getattr(tokenizer, "response_template", None):
            try:
                self._trl.add_response_schema(tokenizer)
            except ValueError:
                raise InputError(
                    f"The tool calls of {name} cannot be parsed, as its tokenizer has no "
                    "`response_template`; serve it with a tool parser, and name it as openai/NAME."
                ) from None

    def parse(self, request: Request, reply: Reply, prompt: list[int], tokens: list[int]) -> Reply:
        """Move the calls out of the text of `reply`, whose `tokens` followed `prompt`."""
        if reply.truncated:
            return reply
        turn = self._trl.parse_response(self._tokenizer, tokens, prompt, list(request.tools))
        functions = [call.get("function", call) for call in turn.get("tool_calls") or ()]
        calls = recorded_calls(request, ((None, f["name"], f["arguments"]) for f in functions))
        return replace(reply, text=turn["content"], tool_calls=calls)


def reply_limit(request: Request, prompt_length: int, context: int) -> int:
    """How many tokens the reply may have. Raises `ContextError` if the prompt fills `context`."""
    if prompt_length >= context:
        raise ContextError(
            f"{OVER_CONTEXT}: it has {prompt_length:,} tokens, "
            f"and the context holds {context:,}, reply included."
        )
    return min(request.max_tokens or DEFAULT_MAX_TOKENS, context - prompt_length)
