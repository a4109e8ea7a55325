"""A real small model, in this process and behind a real server."""

import asyncio
from copy import deepcopy

import pytest

from tests.models.real_server import SMALL, served_url
from text2opt.errors import InputError
from text2opt.models.base import ContextError, ModelSettings, Request
from text2opt.models.providers import load_model

__all__ = ["served_url"]

CAPITAL = "What is the capital of France? Answer in one short sentence."


def chat(text, max_tokens=6, **fields):
    return Request([{"role": "user", "content": text}], max_tokens=max_tokens, **fields)


def ask(model, *requests):
    async def main():
        return await asyncio.gather(*map(model.generate, requests))

    return asyncio.run(main())


@pytest.fixture(scope="module")
def local():
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield load_model(f"hf/{SMALL}")
    torch.set_num_threads(threads)


def test_a_batch_gives_each_prompt_the_reply_that_it_gets_alone(local, monkeypatch):
    requests = [
        chat("Count to twenty.", 4),
        chat(CAPITAL),
        chat("Write a poem.", temperature=1.5, seed=1),
    ]
    alone = [ask(local, request)[0] for request in requests]
    sizes, generate = [], local._model.generate
    monkeypatch.setattr(
        local._model, "generate", lambda **k: sizes.append(len(k["input_ids"])) or generate(**k)
    )
    *together, reseeded = ask(local, *requests, chat("Write a poem.", temperature=1.5, seed=2))
    assert together == alone
    assert max(sizes) == 4
    assert reseeded.text != together[-1].text
    assert (together[0].output_tokens, together[0].truncated) == (4, True)


def test_a_long_reply_holds_up_no_later_request(local):
    async def main():
        long = asyncio.create_task(local.generate(chat("Write a very long story.", 4000)))
        await local.generate(chat("Hi", 2))
        short = await local.generate(chat(CAPITAL, 30))
        assert not long.done()
        long.cancel()
        return short

    reply = asyncio.run(main())
    assert "Paris" in reply.text
    assert not reply.truncated


@pytest.mark.parametrize(
    ("architecture", "shape"),
    [
        ("gpt2", {"n_positions": 24}),
        ("qwen3", {"num_key_value_heads": 1}),
        ("mistral", {"num_key_value_heads": 1, "sliding_window": 4}),
        ("mamba", {}),
    ],
)
def test_other_architectures_give_what_generate_gives(local, tmp_path, architecture, shape):
    """With random weights, and no chat template."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(SMALL)
    tokenizer.chat_template = None
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(
        architecture, vocab_size=len(tokenizer), initializer_range=1.0, **sizes, **shape
    )
    plain = AutoModelForCausalLM.from_config(config).eval()
    plain.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model = load_model(f"hf/{tmp_path}", ModelSettings(options={"batch_size": 2}))
    prompts = {"One": 18, "two " * 16: 3, "three four": 9}
    replies = ask(model, *(chat(text, limit) for text, limit in prompts.items()))
    for (text, limit), reply in zip(prompts.items(), replies, strict=True):
        inputs = tokenizer(f"{text}\n\n", return_tensors="pt")
        tokens = plain.generate(**inputs, max_new_tokens=limit)[0, reply.input_tokens :]
        assert reply.text == tokenizer.decode(tokens if reply.truncated else tokens[:-1])


def test_running_out_of_memory_shrinks_the_batch(local, monkeypatch):
    import torch

    generate = local._model.generate

    def short_of_memory(**arguments):
        if len(arguments["input_ids"]) > 1:
            raise torch.OutOfMemoryError
        return generate(**arguments)

    requests = [chat("Hi", 3), chat("Count to ten.", 3)]
    expected = ask(local, *requests)
    monkeypatch.setattr(local, "_batch_size", 2)
    monkeypatch.setattr(local._model, "generate", short_of_memory)
    assert ask(local, *requests) == expected


def test_special_tokens_are_kept_except_for_the_one_that_ends_the_reply(local, monkeypatch):
    tokenizer = deepcopy(local._tokenizer)
    tokenizer.add_special_tokens({"extra_special_tokens": ["ĠParis"]})
    assert tokenizer.decode(local._tokenizer.encode(" Paris"), skip_special_tokens=True) == ""
    monkeypatch.setattr(local, "_tokenizer", tokenizer)
    (reply,) = ask(local, chat(CAPITAL, 30))
    assert reply.text.endswith("Paris.")


def test_a_prompt_beyond_the_context_is_refused_and_not_cut(local):
    with pytest.raises(ContextError, match="holds 8,192"):
        ask(local, chat("word " * 9000))


@pytest.mark.usefixtures("local")
def test_a_folder_without_a_model_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        load_model(f"hf/{tmp_path}")


@pytest.mark.usefixtures("no_keys")
def test_openai_against_a_real_server(served_url):
    async def main():
        model = load_model(f"openai/{SMALL}", ModelSettings(served_url))
        unknown = load_model("openai/no-such-model", ModelSettings(served_url))
        whole = await model.generate(chat(CAPITAL, 30))
        cut = await model.generate(chat("Count to twenty.", 3))
        with pytest.raises(ContextError):
            await model.generate(chat("word " * 9000))
        with pytest.raises(InputError, match="no-such-model"):
            await unknown.generate(chat("Hi"))
        await model.close()
        await unknown.close()
        return whole, cut

    whole, cut = asyncio.run(main())
    assert "Paris" in whole.text
    assert whole.input_tokens > 20
    assert not whole.truncated
    assert (cut.output_tokens, cut.truncated) == (3, True)
