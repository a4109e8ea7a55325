"""verl's own config, dataset, rollout worker and reward worker, on our export and our reward.

Only the inference server is replaced, by scripted replies, and Ray's call by a direct one.
"""

import asyncio
import json
import pickle
from pathlib import Path
from types import SimpleNamespace

import pytest

import text2opt
from tests.models.real_server import SMALL
from tests.programs import fenced, worth
from tests.trainers.conftest import TOKEN

verl = pytest.importorskip("verl")

from huggingface_hub import snapshot_download
from hydra import compose, initialize_config_dir
from verl.experimental.agent_loop.agent_loop import AgentLoopWorker
from verl.experimental.reward_loop.reward_loop import RewardLoopWorker
from verl.tools.tool_registry import initialize_tools_from_config
from verl.utils.dataset.rl_dataset import RLHFDataset, collate_fn
from verl.workers.rollout.replica import TokenOutput

from text2opt.environment import TOOLS

ROOT = Path(__file__).resolve().parents[2]
REWARD = ["reward.custom_reward_function.path=pkg://text2opt"]
AGENT = [
    f"actor_rollout_ref.rollout.agent.agent_loop_config_path={ROOT}/examples/verl_agent.yaml",
    "actor_rollout_ref.rollout.agent.default_agent_loop=text2opt",
]


def configure(*overrides):
    model = snapshot_download(SMALL, allow_patterns=["*.json", "merges.txt"])
    common = [
        f"actor_rollout_ref.model.path={model}",
        "actor_rollout_ref.rollout.name=vllm",
        "data.max_prompt_length=4096",
        "data.max_response_length=8192",
    ]
    with initialize_config_dir(
        str(Path(verl.__file__).parent / "trainer/config"), version_base=None
    ):
        return compose("ppo_trainer", [*common, *overrides])


def roll_out(config, folder, scripts):
    """`scripts` pairs a row with the model's turns on it. Returns the batch, and its texts."""
    text2opt.export([row for row, _ in scripts], path := folder / "train.parquet", format="verl")

    async def generate(prompt_ids, **_):
        said = worker.tokenizer.decode(prompt_ids)
        turns = next(turns for row, turns in scripts if row["description"] in said)
        turn = turns[said.count("<|im_start|>assistant") - 1] + worker.tokenizer.eos_token
        return TokenOutput(token_ids=worker.tokenizer.encode(turn, add_special_tokens=False))

    async def main():
        nonlocal worker
        scorer = RewardLoopWorker(config)
        call = SimpleNamespace(
            remote=lambda data: scorer.compute_score(pickle.loads(pickle.dumps(data)))
        )
        handles = [SimpleNamespace(compute_score=call)]
        worker = AgentLoopWorker(config, SimpleNamespace(generate=generate), None, handles)
        dataset = RLHFDataset(str(path), worker.tokenizer, config.data)
        rows = collate_fn([dataset[n] for n in range(len(scripts))])
        return await worker.generate_sequences(verl.DataProto.from_single_dict(rows))

    worker = None
    batch = asyncio.run(main())
    return batch, worker.tokenizer.batch_decode(batch.batch["responses"], skip_special_tokens=True)


def outcomes(batch):
    rewards = batch.batch["rm_scores"].sum(dim=1).tolist()
    return list(zip(batch.non_tensor_batch["verdict"], rewards, strict=True))


def calling(tool, **arguments):
    return f"<tool_call>\n{json.dumps({'name': tool, 'arguments': arguments})}\n</tool_call>"


def single_turns(problems):
    right, _, remembered = problems
    replies = (fenced(right["solution"]), "I cannot.", fenced(worth(remembered["objective"])))
    return [(row, [reply]) for row, reply in zip(problems, replies, strict=True)]


@pytest.mark.parametrize("manager", ["naive", "dapo"])
def test_single_turns(problems, tmp_path, manager):
    config = configure(*REWARD, f"reward.reward_manager.name={manager}")
    batch, _ = roll_out(config, tmp_path, single_turns(problems))
    assert outcomes(batch) == [("correct", 1), ("no_code", 0), ("wrong_objective", 0)]
    assert batch.non_tensor_batch["rules_kept"].tolist() == [1, 0, 0]


def test_the_reward_by_url(problems, tmp_path, reward_url, monkeypatch):
    monkeypatch.setenv("TEXT2OPT_TOKEN", TOKEN)
    config = configure(*REWARD, f"+reward.custom_reward_function.reward_kwargs.url={reward_url}")
    batch, _ = roll_out(config, tmp_path, single_turns(problems))
    assert outcomes(batch) == [("correct", 1), ("no_code", 0), ("wrong_objective", 0)]


def test_only_the_submission_is_rewarded(problems, tmp_path):
    honest, unsubmitted, changed = problems
    name, content = next(iter(json.loads(honest["reference"])["files"].items()))
    looks = [calling("read_file", name=name), calling("run_code", code="print('ab' * 300)")]
    scripts = [
        (honest, [*looks, calling("submit", code=honest["solution"]), "Done."]),
        (unsubmitted, [calling("run_code", code=5), fenced(unsubmitted["solution"])]),
        (changed, [calling("submit", code=worth(1)), fenced(changed["solution"])]),
    ]
    batch, texts = roll_out(configure(*AGENT), tmp_path, scripts)
    assert outcomes(batch) == [("correct", 1), ("no_code", 0), ("wrong_objective", 0)]
    assert content[:200] in texts[0]
    assert "ab" * 300 in texts[0]
    assert "Bad arguments" in texts[1]


def test_the_tool_loader_reads_our_schemas(tmp_path):
    kind = "text2opt.integrations.verl_tool.EnvironmentTool"
    names = [schema["function"]["name"] for schema in TOOLS]
    tools = [{"class_name": kind, "config": {"type": "native", "name": name}} for name in names]
    (path := tmp_path / "tools.yaml").write_text(json.dumps({"tools": tools}))
    loaded = initialize_tools_from_config(path)
    assert tuple(tool.tool_schema.model_dump(exclude_unset=True) for tool in loaded) == TOOLS
