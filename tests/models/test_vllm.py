"""Control flow only: vLLM needs a GPU, so a stand-in with its interface takes its place."""

import asyncio
import sys
from types import SimpleNamespace

import pytest

from text2opt.errors import InputError
from text2opt.models.base import ContextError, ModelSettings, OutageError, Reply, Request
from text2opt.models.providers import load_model


class VLLMError(Exception):
    pass


class Engine:
    def __init__(self, arguments):
        self.arguments = arguments
        self.model_config = SimpleNamespace(max_model_len=10)
        self.renderer = self
        self.sampling = {}

    def get_tokenizer(self):
        return self

    def apply_chat_template(self, messages, **_):
        return [len(word) for word in messages[-1]["content"].split()]

    async def render_cmpl_async(self, prompts):
        return [{"type": "token", **prompt} for prompt in prompts]

    async def generate(self, prompt, sampling_params, request_id):
        if not prompt["prompt_token_ids"]:
            raise VLLMError("the engine died")
        self.sampling[request_id] = sampling_params
        completion = SimpleNamespace(text="Hi", token_ids=[1, 2], finish_reason="length")
        yield SimpleNamespace(outputs=[completion])


@pytest.fixture
def vllm(monkeypatch, no_keys):
    monkeypatch.setenv("VLLM_LOGGING_STREAM", "ext://sys.stderr")
    vllm = SimpleNamespace(
        AsyncEngineArgs=dict,
        AsyncLLMEngine=SimpleNamespace(from_engine_args=Engine),
        SamplingParams=dict,
        RequestOutputKind=SimpleNamespace(FINAL_ONLY=2),
        VLLMError=VLLMError,
        current_platform=SimpleNamespace(is_unspecified=lambda: False),
        VLLMClientError=type("VLLMClientError", (VLLMError,), {}),
    )
    for name in ("vllm", "vllm.exceptions", "vllm.platforms", "vllm.sampling_params"):
        monkeypatch.setitem(sys.modules, name, vllm)
    return vllm


@pytest.fixture
def model(vllm):
    return load_model("vllm/org/model", ModelSettings(options={"tensor_parallel_size": 4}))


def ask(model, text, **fields):
    return asyncio.run(model.generate(Request([{"role": "user", "content": text}], **fields)))


def test_each_request_reaches_the_engine_with_its_own_settings(model):
    assert ask(model, "a b c", seed=1) == Reply("Hi", 3, 2, truncated=True)
    ask(model, "a b c", seed=2, max_tokens=2)
    sent = [(each["seed"], each["max_tokens"]) for each in model._engine.sampling.values()]
    assert sent == [(1, 7), (2, 2)]
    assert model._engine.arguments["tensor_parallel_size"] == 4


def test_a_long_prompt_and_a_dead_engine_are_told_apart(model):
    with pytest.raises(ContextError):
        ask(model, "word " * 10)
    with pytest.raises(OutageError, match="died"):
        ask(model, "")


def test_without_a_gpu_that_is_named(vllm):
    vllm.current_platform.is_unspecified = lambda: True
    with pytest.raises(InputError, match=r"no GPU.*hf/org/model"):
        load_model("vllm/org/model")


def test_without_vllm_the_extra_is_named(monkeypatch):
    monkeypatch.setenv("VLLM_LOGGING_STREAM", "ext://sys.stderr")
    monkeypatch.setitem(sys.modules, "vllm", None)
    with pytest.raises(InputError, match=r"\.\[vllm\]"):
        load_model("vllm/org/model")
