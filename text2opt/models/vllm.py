"""vLLM in this process. Its engine batches whatever requests are under way."""

import os
from functools import cached_property
from itertools import count
from typing import Any

from text2opt.errors import InputError, import_extra
from text2opt.models.base import (
    OVER_CONTEXT,
    ContextError,
    Model,
    ModelSettings,
    OutageError,
    Reply,
    Request,
)
from text2opt.models.endings import with_ending
from text2opt.models.keys import export_hub_token
from text2opt.models.local import (
    ToolCallParser,
    bare_prompt,
    chat_of,
    load_failure,
    refuse_base_url,
    reply_limit,
    template_variables,
)


class VllmModel(Model):
    """A model served by vLLM. Options are its engine arguments, such as `tensor_parallel_size`."""

    def __init__(self, name: str, settings: ModelSettings | None = None) -> None:
        super().__init__(name, settings)
        refuse_base_url("vllm", self.settings)
        # vLLM logs to standard output, which is for results.
        os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")
        self._vllm = vllm = import_extra("vllm", "vllm")
        if import_extra("vllm.platforms", "vllm").current_platform.is_unspecified():
            raise InputError(f"vLLM finds no GPU on this machine; hf/{name} runs without one.")
        export_hub_token()
        options = {"disable_log_stats": True, **self.settings.options}
        try:
            arguments = vllm.AsyncEngineArgs(model=name, **options)
            self._engine = vllm.AsyncLLMEngine.from_engine_args(arguments)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            raise load_failure(name, error) from error
        self._request_ids = count()

    async def generate(self, request: Request) -> Reply:
        """Submit `request` to the engine, and wait for the whole reply."""
        from vllm.exceptions import VLLMClientError, VLLMError
        from vllm.sampling_params import RequestOutputKind

        engine, parser = self._engine, self._parser if request.tools else None
        try:
            prompt = await self._render(request)
            length = len(prompt["prompt_token_ids"])
            sampling = self._vllm.SamplingParams(
                temperature=request.temperature,
                seed=request.seed,
                max_tokens=reply_limit(request, length, engine.model_config.max_model_len),
                output_kind=RequestOutputKind.FINAL_ONLY,
                # Special tokens may delimit reasoning. vLLM still leaves out the end token.
                skip_special_tokens=False,
                spaces_between_special_tokens=False,
            )
            stream = engine.generate(prompt, sampling, str(next(self._request_ids)))
            completion = [output async for output in stream][-1].outputs[0]
        except VLLMClientError as error:
            if getattr(error, "parameter", None) in ("input_text", "input_tokens"):
                raise ContextError(f"{OVER_CONTEXT}: {error}") from error
            raise InputError(f"vLLM refused the request: {error}") from error
        except VLLMError as error:
            raise OutageError(f"vLLM failed: {error!r}") from error
        reply = Reply(completion.text, length, len(completion.token_ids))
        reply = with_ending(reply, completion.finish_reason)
        if parser is None:
            return reply
        return parser.parse(request, reply, prompt["prompt_token_ids"], list(completion.token_ids))

    @cached_property
    def _parser(self) -> ToolCallParser:
        return ToolCallParser(self.name, self._engine.renderer.get_tokenizer())

    async def _render(self, request: Request) -> Any:
        """Have vLLM format the chat, as `LLM.chat` does: some models have code, not a template."""
        from vllm.exceptions import ChatTemplateResolutionError
        from vllm.renderers import ChatParams

        renderer = self._engine.renderer
        variables = template_variables(request) | {"tokenize": renderer.is_mistral_tokenizer}
        try:
            _, (prompt,) = await renderer.render_chat_async(
                [chat_of(request)],
                ChatParams(chat_template_kwargs=variables),
                # The chat format writes its own start token.
                renderer.default_chat_tok_params.with_kwargs(add_special_tokens=False),
            )
        except ChatTemplateResolutionError:
            (prompt,) = await renderer.render_cmpl_async([{"prompt": bare_prompt(request)}])
        return prompt

    async def close(self) -> None:
        """Shut the engine down."""
        self._engine.shutdown()
