"""Control flow only: vLLM needs a GPU, so a stand-in with its interface takes its place."""

import asyncio
import sys
from types import SimpleNamespace

import pytest

from tests.environment.tool_model import save_tool_model, written_call
from text2opt.environment import TOOLS
from text2opt.errors import InputError
from text2opt.models.base import ContextError, ModelSettings, OutageError, Reply, Request
from text2opt.models.providers import load_model


class VLLMError(Exception):
    pass


class VLLMClientError(VLLMError):
    parameter = None


class NoTemplateError(VLLMClientError):
    pass


class Engine:
    """Its own renderer too. A prompt's tokens are its words, after "<user>" if it is a chat."""

    is_mistral_tokenizer = False
    default_chat_tok_params = SimpleNamespace(with_kwargs=dict)

    def __init__(self, arguments):
        self.arguments = arguments
        self.model_config = SimpleNamespace(max_model_len=10)
        self.renderer = self
        self.sampling = {}

    async def render_chat_async(self, conversations, chat_params, tok_params):
        if self.arguments["model"] == "org/base":
            raise NoTemplateError
        self.rendered = (*conversations, chat_params["chat_template_kwargs"], tok_params)
        text = conversations[0][-1]["content"]
        return conversations, await self.render_cmpl_async([{"prompt": f"<user> {text}"}])

    async def render_cmpl_async(self, prompts):
        tokens = prompts[0]["prompt"].split()
        if len(tokens) > self.model_config.max_model_len:
            error = VLLMClientError("too many input tokens")
            error.parameter = "input_tokens"
            raise error
        return [{"type": "token", "prompt_token_ids": tokens}]

    async def generate(self, prompt, sampling_params, request_id):
        if "die" in prompt["prompt_token_ids"]:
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
        VLLMClientError=VLLMClientError,
        ChatTemplateResolutionError=NoTemplateError,
        ChatParams=dict,
    )
    for name in ("", ".exceptions", ".platforms", ".renderers", ".sampling_params"):
        monkeypatch.setitem(sys.modules, f"vllm{name}", vllm)
    return vllm


@pytest.fixture
def model(vllm):
    return load_model("vllm/org/model", ModelSettings(options={"tensor_parallel_size": 4}))


def ask(model, text, **fields):
    return asyncio.run(model.generate(Request([{"role": "user", "content": text}], **fields)))


def test_each_request_reaches_the_engine_with_its_own_settings(model):
    assert ask(model, "a b c", seed=1) == Reply("Hi", 4, 2, truncated=True)
    ask(model, "a b c", seed=2, max_tokens=2)
    sent = [(each["seed"], each["max_tokens"]) for each in model._engine.sampling.values()]
    assert sent == [(1, 6), (2, 2)]
    assert model._engine.arguments["tensor_parallel_size"] == 4


def test_vllm_formats_the_chat_and_keeps_special_tokens(model):
    turns = [("user", "a"), ("assistant", "<think>Hm.</think>b"), ("user", "c")]
    messages = [{"role": role, "content": text} for role, text in turns]
    asyncio.run(model.generate(Request(messages, reasoning_effort="none")))
    chat, variables, tokenizing = model._engine.rendered
    assert [turn["content"] for turn in chat] == ["a", "b", "c"]
    assert (variables["add_generation_prompt"], variables["enable_thinking"]) == (True, False)
    assert tokenizing == {"add_special_tokens": False}
    assert model._engine.sampling["0"]["skip_special_tokens"] is False


@pytest.mark.usefixtures("vllm")
def test_a_base_model_gets_the_bare_text():
    assert ask(load_model("vllm/org/base"), "a b c").input_tokens == 3


def test_a_long_prompt_and_a_dead_engine_are_told_apart(model):
    for words in (9, 10):
        with pytest.raises(ContextError):
            ask(model, "word " * words)
    with pytest.raises(OutageError, match="died"):
        ask(model, "die")


def test_without_a_gpu_that_is_named(vllm):
    vllm.current_platform.is_unspecified = lambda: True
    with pytest.raises(InputError, match=r"no GPU.*hf/org/model"):
        load_model("vllm/org/model")


def test_without_vllm_the_extra_is_named(monkeypatch):
    monkeypatch.setenv("VLLM_LOGGING_STREAM", "ext://sys.stderr")
    monkeypatch.setitem(sys.modules, "vllm", None)
    with pytest.raises(InputError, match=r"\.\[vllm\]"):
        load_model("vllm/org/model")


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    """Made before the stand-in, which TRL would take for vLLM as it is imported."""
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(save_tool_model(tmp_path_factory.mktemp("tools")))


def test_tools_reach_the_template_and_calls_are_parsed_from_the_tokens(model, tokenizer):
    text = written_call("submit", code="1")
    done = SimpleNamespace(text=text, token_ids=tokenizer.encode(text), finish_reason="stop")

    async def render(prompts):
        return [{"prompt_token_ids": tokenizer.encode("<|im_start|>assistant\n")}]

    async def generate(*_):
        yield SimpleNamespace(outputs=[done])

    engine = model._engine
    engine.render_cmpl_async, engine.generate = render, generate
    engine.get_tokenizer, engine.model_config.max_model_len = lambda: tokenizer, 100
    reply = ask(model, "a", tools=TOOLS)
    assert engine.rendered[1]["tools"] == list(TOOLS)
    assert [(c["name"], c["arguments"]) for c in reply.tool_calls] == [("submit", '{"code": "1"}')]
    assert reply.text == ""
