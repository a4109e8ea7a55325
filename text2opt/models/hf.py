"""transformers in this process. Requests that are under way together are generated as a batch."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from text2opt.errors import InputError, import_extra
from text2opt.models.base import Model, ModelSettings, OutageError, Reply, Request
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

torch = import_extra("torch", "hf")
transformers = import_extra("transformers", "hf")

from text2opt.models.hf_batch import Decoder, Generation, take_batch  # noqa: E402


class HfModel(Model):
    """A model run by transformers. Options are `batch_size` and those of `from_pretrained`."""

    def __init__(self, name: str, settings: ModelSettings | None = None) -> None:
        super().__init__(name, settings)
        refuse_base_url("hf", self.settings)
        options = dict(self.settings.options)
        self._batch_size = self._largest_batch = options.pop("batch_size", 16)
        if not isinstance(self._batch_size, int) or self._batch_size < 1:
            raise InputError("batch_size must be a whole number, at least 1.")
        source = {
            key: options.pop(key) for key in ("revision", "trust_remote_code") & options.keys()
        }
        source = {"trust_remote_code": False} | source
        export_hub_token()
        # Most CPUs only emulate half precision, which is many times slower.
        on_gpu = torch.accelerator.is_available()
        placement = {"device_map": "auto", "dtype": "auto"} if on_gpu else {"dtype": "float32"}
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            self._model = transformers.AutoModelForCausalLM.from_pretrained(
                name, **source, **(placement | options)
            )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
        except (AttributeError, ImportError, OSError, TypeError, ValueError) as error:
            raise load_failure(name, error) from error
        config = self._model.config.get_text_config()
        self._context = getattr(config, "max_position_embeddings", self._tokenizer.model_max_length)
        # The context is checked here, so the tokenizer's own warning would only be noise.
        self._tokenizer.model_max_length = sys.maxsize
        self._decoder = Decoder(self._model, self._tokenizer.eos_token_id)
        self._jobs: list[Generation] = []
        self._worker: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "text2opt-hf")

    async def generate(self, request: Request) -> Reply:
        """Add `request` to the running batch, and wait for its reply."""
        parser = self._parser if request.tools else None
        prompt = self._prompt_tokens(request)
        job = Generation(request, prompt, reply_limit(request, len(prompt), self._context))
        self._jobs.append(job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        truncated = await asyncio.wrap_future(job.outcome)
        # Special tokens may delimit reasoning, so only the one that ended the reply is left out.
        text = self._tokenizer.decode(job.reply if truncated else job.reply[:-1])
        reply = Reply(text, len(prompt), len(job.reply), truncated)
        return parser.parse(request, reply, prompt, job.reply) if parser else reply

    @cached_property
    def _parser(self) -> ToolCallParser:
        return ToolCallParser(self.name, self._tokenizer)

    async def close(self) -> None:
        """Wait for the running batch, and stop the worker thread."""
        if self._worker:
            await self._worker
        self._thread.shutdown()

    def _prompt_tokens(self, request: Request) -> list[int]:
        tokenizer = self._tokenizer
        if not getattr(tokenizer, "chat_template", True):
            return list(tokenizer.encode(bare_prompt(request)))
        variables = template_variables(request)
        return list(tokenizer.apply_chat_template(chat_of(request), return_dict=False, **variables))

    async def _work(self) -> None:
        # Lets requests that are made together arrive.
        await asyncio.sleep(0.02)
        while batch := take_batch(self._jobs, self._batch_size):
            await self._advance(batch)
            self._jobs = [job for job in self._jobs if not job.outcome.done()]

    async def _advance(self, batch: list[Generation]) -> None:
        def should_change() -> bool:
            return take_batch(self._jobs, self._batch_size) != batch

        try:
            await asyncio.wrap_future(
                self._thread.submit(self._decoder.advance, batch, should_change)
            )
        except Exception as error:
            for job in batch:
                job.cache = None
            if isinstance(error, torch.OutOfMemoryError) and len(batch) > 1:
                self._batch_size = len(batch) // 2
                return
            # The fault lay with the job, not with the size of its batch.
            self._batch_size = self._largest_batch
            for job in batch:
                if not job.outcome.done():
                    job.outcome.set_exception(OutageError(f"Generation failed: {error}"))
