"""OpenAI, and any server that speaks its Chat Completions API."""

import re
from dataclasses import replace
from typing import Any

from text2opt.errors import import_extra
from text2opt.models.api import ApiModel
from text2opt.models.base import ContextError, ModelSettings, Reply, Request
from text2opt.models.keys import find_endpoint

_REFUSAL = re.compile(
    r"support|unrecognized|unknown|unexpected|not (permitted|allowed)|deprecated", re.IGNORECASE
)
_NEGOTIABLE = ("temperature", "seed", "max_tokens")


class OpenAIModel(ApiModel):
    def __init__(self, name: str, settings: ModelSettings | None = None) -> None:
        endpoint = find_endpoint("OPENAI", "https://api.openai.com/v1", settings or ModelSettings())
        sdk = import_extra("openai", "openai")
        super().__init__(name, settings, sdk, sdk.AsyncOpenAI, endpoint)
        # OpenAI has replaced max_tokens, but other servers may ignore its successor in silence.
        self._refused = {"max_tokens"} if endpoint.host == "api.openai.com" else set()

    async def generate(self, request: Request) -> Reply:
        try:
            return await super().generate(request)
        except ContextError:
            if request.max_tokens is None:
                raise
        # Servers count the limit against the context. What is left of that is less than the limit.
        return await super().generate(replace(request, max_tokens=None))

    async def _ask(self, request: Request) -> Reply:
        fields = self._fields(request)
        try:
            completion = await self._client.chat.completions.create(
                model=self.name,
                messages=request.messages,
                extra_body=dict(self.settings.options),
                **fields,
            )
        except (self._sdk.BadRequestError, self._sdk.UnprocessableEntityError) as error:
            # What a reasoning model takes depends on the model and the effort, so let it say.
            said = f"{error.body}"
            refused = {name for name in _NEGOTIABLE if name in fields and name in said}
            if not (refused and _REFUSAL.search(said)):
                raise
            self._refused |= refused
            return await self._ask(request)
        choice, usage = completion.choices[0], completion.usage
        if choice.finish_reason in ("error", "abort"):
            raise ValueError("the server gave up part of the way through")
        return Reply(
            _text(choice.message.content),
            input_tokens=(usage and usage.prompt_tokens) or 0,
            output_tokens=(usage and usage.completion_tokens) or 0,
            truncated=choice.finish_reason == "length",
            ignored=tuple(name for name in ("seed", "temperature") if name not in fields),
        )

    def _fields(self, request: Request) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        fields = {
            "temperature": request.temperature,
            "seed": request.seed,
            "reasoning_effort": request.reasoning_effort,
            limit: request.max_tokens,
        }
        return {k: v for k, v in fields.items() if v is not None and k not in self._refused}


def _text(content: Any) -> str:
    """Some servers send a reasoning model's reply as a list of parts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""
