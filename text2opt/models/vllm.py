"""vLLM in this process. Its engine batches whatever requests are under way."""

import os
from itertools import count

from text2opt.errors import InputError, import_extra
from text2opt.models.base import Model, ModelSettings, OutageError, Reply, Request
from text2opt.models.keys import variables
from text2opt.models.local import load_failure, prompt_tokens, refuse_base_url, reply_limit


class VllmModel(Model):
    """Options are vLLM's engine arguments, such as `tensor_parallel_size`."""

    def __init__(self, name: str, settings: ModelSettings | None = None) -> None:
        super().__init__(name, settings)
        refuse_base_url("vllm", self.settings)
        # vLLM logs to standard output, which is for results.
        os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")
        self._vllm = vllm = import_extra("vllm", "vllm")
        if import_extra("vllm.platforms", "vllm").current_platform.is_unspecified():
            raise InputError(f"vLLM finds no GPU on this machine; hf/{name} runs without one.")
        defaults = {"disable_log_stats": True, "hf_token": variables().get("HF_TOKEN")}
        try:
            arguments = vllm.AsyncEngineArgs(model=name, **{**defaults, **self.settings.options})
            self._engine = vllm.AsyncLLMEngine.from_engine_args(arguments)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            raise load_failure(name, error) from error
        self._request_ids = count()

    async def generate(self, request: Request) -> Reply:
        from vllm.exceptions import VLLMClientError, VLLMError
        from vllm.sampling_params import RequestOutputKind

        engine = self._engine
        tokens = prompt_tokens(engine.get_tokenizer(), request)
        limit = reply_limit(request, len(tokens), engine.model_config.max_model_len)
        try:
            sampling = self._vllm.SamplingParams(
                temperature=request.temperature,
                seed=request.seed,
                max_tokens=limit,
                output_kind=RequestOutputKind.FINAL_ONLY,
            )
            (prompt,) = await engine.renderer.render_cmpl_async([{"prompt_token_ids": tokens}])
            stream = engine.generate(prompt, sampling, str(next(self._request_ids)))
            completion = [output async for output in stream][-1].outputs[0]
        except VLLMClientError as error:
            raise InputError(f"vLLM refused the request: {error}") from error
        except VLLMError as error:
            raise OutageError(f"vLLM failed: {error!r}") from error
        if completion.finish_reason in ("abort", "error"):
            raise OutageError("vLLM gave up part of the way through a reply.")
        return Reply(
            completion.text,
            input_tokens=len(tokens),
            output_tokens=len(completion.token_ids),
            truncated=completion.finish_reason == "length",
        )

    async def close(self) -> None:
        self._engine.shutdown()
