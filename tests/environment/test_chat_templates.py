"""Tool calls through a real chat template: in TRL's trainer, and in the hf provider.

Random weights write no call, so the generated tokens are replaced. All the rest is real.
"""

from functools import partial

import pytest
import torch
from datasets import Dataset
from safetensors.torch import load_file
from transformers import AutoTokenizer
from transformers.utils import get_json_schema
from trl import GRPOConfig, GRPOTrainer

import text2opt
from tests.environment.tool_model import save_tool_model, written_call
from tests.programs import INFEASIBLE, worth
from tests.strategies.scripted import write_questions
from text2opt.environment import TOOLS
from text2opt.models.hf_batch import Decoder


@pytest.fixture(scope="module")
def tool_model(tmp_path_factory):
    return save_tool_model(tmp_path_factory.mktemp("tools"), [INFEASIBLE, worth(10)])


@pytest.mark.filterwarnings("ignore:You are using `environment_factory`")
def test_a_grpo_step_rewards_the_episode_that_submits(tool_model, tmp_path, monkeypatch):
    right = worth(10)
    turns = iter(
        [
            [written_call("run_code", code=INFEASIBLE), written_call("run_code", code=right)],
            [written_call("submit", code=right), f"```python\n{right}```<|im_end|>"],
            ["Done.<|im_end|>"],
        ]
    )
    prompts, generate = [], GRPOTrainer._generate_single_turn

    def scripted(self, prompt_ids, *arguments, **options):
        prompts.append(self.processing_class.decode(prompt_ids[0]))
        with monkeypatch.context() as patch:
            patch.setattr(self.generation_config, "max_new_tokens", 1)
            _, *rest = generate(self, prompt_ids, *arguments, **options)
        return list(map(self.processing_class.encode, next(turns))), *rest

    monkeypatch.setattr(GRPOTrainer, "_generate_single_turn", scripted)
    row = {"prompt": [{"role": "user", "content": "Make ten."}], "reference": '{"answer": 10}'}
    sizes = {"num_generations": 2, "per_device_train_batch_size": 2, "max_completion_length": 2000}
    trainer = GRPOTrainer(
        str(tool_model),
        args=GRPOConfig(
            tmp_path, use_cpu=True, bf16=False, max_steps=1, learning_rate=0.01, **sizes
        ),
        train_dataset=Dataset.from_list([row]),
        environment_factory=partial(text2opt.Environment, text2opt.SolverReward(workers=1)),
    )
    offered = [get_json_schema(tool)["function"] for tool in trainer.tools]
    assert offered == [tool["function"] | {"return": {"type": "string"}} for tool in TOOLS]
    trainer.train()
    assert "Make ten.\n\nYou have tools" in prompts[0]
    assert "floor (x >= 2); ceiling (x <= 1)" in prompts[1]
    assert list(trainer._logs["rewards"]["Environment"]) == [1.0, 0.0]
    before = load_file(tool_model / "model.safetensors")["lm_head.weight"]
    assert not torch.equal(before, trainer.model.lm_head.weight)


def test_the_hf_provider_renders_and_parses_calls(tool_model, tmp_path, monkeypatch):
    tokenizer, prompts = AutoTokenizer.from_pretrained(tool_model), []
    broken = '<tool_call>\n{"name": "submit"\n</tool_call><|im_end|>'
    turns = iter(
        [
            "Let me try.\n" + written_call("run_code", code=worth(7)),
            broken,
            written_call("submit", code=worth(10)),
        ]
    )

    def scripted(self, batch, should_change):
        (job,) = batch
        prompts.append(tokenizer.decode(job.prompt))
        job.reply += tokenizer.encode(next(turns))
        job.outcome.set_result(False)

    monkeypatch.setattr(Decoder, "advance", scripted)
    dataset = write_questions(tmp_path / "questions.jsonl")
    run = text2opt.run_eval(f"hf/{tool_model}", tmp_path / "run", dataset=dataset, strategy="agent")
    assert run.accuracy == 1
    assert '"name": "read_file"' in prompts[0]
    assert f"Let me try.\n{written_call('run_code', code=worth(7))}" in prompts[1]
    assert "<tool_response>\nThe solver's status is optimal, with objective 7." in prompts[1]
    assert "I found no tool call" in prompts[2]


def test_a_template_without_tools_is_refused(tmp_path):
    folder = save_tool_model(tmp_path / "plain")
    (folder / "chat_template.jinja").write_text(
        "{% for m in messages %}{{ m.content }}{% endfor %}"
    )
    with pytest.raises(text2opt.InputError, match="has no tool calls"):
        text2opt.solve("Make ten.", f"hf/{folder}", strategy="agent")
