"""OpenRLHF's dataset code on our export, and its rollout code against `text2opt serve`.

Only vLLM is replaced, by scripted replies.
"""

import asyncio
from types import SimpleNamespace

import pytest

import text2opt
from tests.models.real_server import SMALL
from tests.programs import fenced, worth
from tests.trainers.conftest import TOKEN

pytest.importorskip("openrlhf")

import torch
from openrlhf.datasets import PromptDataset
from openrlhf.datasets.utils import blending_datasets
from openrlhf.utils.agent import SingleTurnAgentExecutor
from transformers import AutoTokenizer


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(SMALL)


def load(path, tokenizer):
    data = SimpleNamespace(input_key="prompt", label_key="label", apply_chat_template=True)
    arguments = SimpleNamespace(data=data, use_ms=False)
    strategy = SimpleNamespace(args=arguments, print=print, is_rank_0=lambda: False)
    return PromptDataset(blending_datasets(str(path), strategy=strategy), tokenizer, strategy)


def roll_out(url, tokenizer, item, reply, prompt_length=8192):
    tokens = tokenizer.encode(reply + tokenizer.eos_token, add_special_tokens=False)

    async def generate(*_, **__):
        return SimpleNamespace(outputs=[SimpleNamespace(token_ids=tokens, finish_reason="stop")])

    _, prompt, label, _ = item
    sampling = SimpleNamespace(max_tokens=len(tokens), logprobs=None)
    engine, executor = SimpleNamespace(generate=generate), SingleTurnAgentExecutor(url)
    length = prompt_length + len(tokens)
    return asyncio.run(executor.execute(prompt, label, sampling, length, tokenizer, engine))


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
def test_the_export_loads(problems, tokenizer, tmp_path, suffix):
    text2opt.export(problems, path := tmp_path / f"train.{suffix}", format="openrlhf")
    dataset = load(path, tokenizer)
    for (source, prompt, label, _), row in zip(dataset, problems, strict=True):
        assert source == "text2opt"
        assert row["description"] in prompt
        assert "twins" in label


def test_rollouts_get_their_rewards(problems, tokenizer, reward_url, tmp_path):
    text2opt.export(problems, path := tmp_path / "train.parquet", format="openrlhf")
    dataset = load(path, tokenizer)
    url = f"{reward_url}/get_reward".replace("//", f"//:{TOKEN}@")
    for item, row in zip(dataset, problems, strict=True):
        right = roll_out(url, tokenizer, item, fenced(row["solution"]))
        assert (right["reward"], right["scores"]) == (1, 1)

    item, row = dataset[2], problems[2]
    cut = roll_out(url, tokenizer, item, fenced(row["solution"]), prompt_length=100)
    remembered = roll_out(url, tokenizer, item, fenced(worth(row["objective"])))
    silent = roll_out(url, tokenizer, dataset[0], "I cannot.")
    assert cut["reward"] == 1
    assert remembered["scores"] == silent["reward"] == 0
    assert silent["extra_logs"]["verdict/no_code"] == 1
    assert silent["extra_logs"].keys() == right["extra_logs"].keys()
    # As OpenRLHF's sample generator, which imports vLLM, treats them.
    values = [right["reward"], right["scores"], *right["extra_logs"].values()]
    assert {torch.tensor([value]).shape for value in values} == {(1,)}

    assert roll_out(f"{reward_url}/get_reward", tokenizer, item, "No token.")["reward"] is None
