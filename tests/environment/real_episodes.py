"""Whole episodes with nothing replaced: a real server, the hf provider, and TRL's own sampling.

The model is tiny, and has learnt one episode by heart, so these show that the parts fit and no
more. `make test` leaves this file out; name it to pytest to run it.
"""

import asyncio
import json

import pytest
import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

import text2opt
from tests.environment.tool_model import save_tool_model
from tests.models.fixtures import no_keys
from tests.models.real_server import serving
from tests.programs import INFEASIBLE, worth
from text2opt.environment import TOOLS, call_tool

__all__ = ["no_keys"]

ROW = {
    "id": "ten",
    "description": "Make ten.",
    "prompt": [{"role": "user", "content": "Make ten."}],
    "reference": '{"answer": 10}',
}
CALLS = [("run_code", {"code": INFEASIBLE}), ("submit", {"code": worth(10)})]


async def episode():
    environment = text2opt.Environment()
    chat = [{"role": "user", "content": ROW["description"] + environment.reset(**ROW)}]
    for name, arguments in CALLS:
        call = {"type": "function", "function": {"name": name, "arguments": arguments}}
        chat.append({"role": "assistant", "content": "", "tool_calls": [call]})
        chat.append({"role": "tool", "content": await call_tool(environment, name, arguments)})
    return [*chat, {"role": "assistant", "content": "Done."}]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    chat = asyncio.run(episode())
    folder = save_tool_model(tmp_path_factory.mktemp("taught"), [json.dumps(chat)], 64, 2)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder)
    # TRL derives the schemas itself, and adds their return type.
    returning = [t | {"function": t["function"] | {"return": {"type": "string"}}} for t in TOOLS]
    texts = [
        tokenizer.apply_chat_template(chat, tools=tools, return_tensors="pt")["input_ids"]
        for tools in (list(TOOLS), returning)
    ]
    optimizer = torch.optim.Adam(model.parameters(), 0.005)
    for tokens in texts * 120:
        model(tokens, labels=tokens).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    return folder


def check_eval(cli, tmp_path, *model):
    (tmp_path / "ten.jsonl").write_text(json.dumps(ROW))
    command = ["eval", *model, "--strategy=agent", "--dataset=ten.jsonl", "--max-tokens=400"]
    assert "1 of 1 answers were submitted, in 2 tool calls" in cli(*command, "--output=run").stdout
    assert text2opt.load_run(tmp_path / "run").accuracy == 1
    assert "floor (x >= 2); ceiling (x <= 1)" in cli("trace", "run").stdout


@pytest.mark.usefixtures("no_keys")
def test_eval_against_a_real_server(taught, cli, tmp_path):
    with serving(taught) as url:
        check_eval(cli, tmp_path, f"--model=openai/{taught}", f"--base-url={url}")


def test_eval_in_this_process(taught, cli, tmp_path):
    check_eval(cli, tmp_path, f"--model=hf/{taught}")


@pytest.mark.filterwarnings("ignore:You are using `environment_factory`")
def test_a_grpo_step_samples_an_episode(taught, tmp_path):
    sizes = {"num_generations": 2, "per_device_train_batch_size": 2, "max_completion_length": 800}
    trainer = GRPOTrainer(
        str(taught),
        args=GRPOConfig(tmp_path, use_cpu=True, bf16=False, max_steps=1, temperature=0.1, **sizes),
        train_dataset=Dataset.from_list([ROW]),
        environment_factory=text2opt.Environment,
    )
    trainer.train()
    logged = {key: value for entry in trainer.state.log_history for key, value in entry.items()}
    assert (logged["rewards/Environment/mean"], logged["tools/call_frequency"]) == (1, 2)
