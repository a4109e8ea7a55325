import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from accelerate.commands.config.config_args import load_config_from_file
from huggingface_hub import ModelCard
from safetensors.torch import load_file
from trl import GRPOConfig, SFTConfig, SFTTrainer

from text2opt.benchmarks.loading import load_rows
from text2opt.benchmarks.sft import sft_example
from text2opt.errors import InputError
from text2opt.training.arguments import trainer_config
from text2opt.training.recipe import GrpoRecipe, SftRecipe
from text2opt.training.sft import train_sft

RECIPES = Path(__file__).parents[2] / "training"


@pytest.fixture
def train(tiny_model, problems, tmp_path):
    def run(output="out", **settings):
        usual = {"model": str(tiny_model), "dataset": str(problems["train"]), "use_cpu": True}
        usual |= {"max_steps": 4, "per_device_train_batch_size": 2, "learning_rate": "1e-2"}
        return train_sft(SftRecipe.read(None, usual | settings), tmp_path / output)

    return run


@pytest.fixture
def batches(monkeypatch):
    """Each batch that the trainer computes a loss on, with its tokenizer."""
    seen, compute_loss = [], SFTTrainer.compute_loss

    def watched(self, model, inputs, **options):
        seen.append((self.processing_class, inputs))
        return compute_loss(self, model, inputs, **options)

    monkeypatch.setattr(SFTTrainer, "compute_loss", watched)
    return seen


def weights(folder):
    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize("task", ["binding", "end_to_end"])
def test_every_completion_is_learned_whole_and_no_prompt_is(train, batches, problems, task):
    train(task=task)
    learned = [
        tokenizer.decode(labels[labels != -100])
        for tokenizer, batch in batches
        for labels in batch["labels"]
    ]
    examples = [sft_example(row, task) for row in load_rows(problems["train"])]
    assert sorted(learned) == sorted(f"{e['completion'][0]['content']}<end>" for e in examples)


def test_a_model_with_no_chat_template_learns_the_bare_text(train, batches, tiny_model, tmp_path):
    base = shutil.copytree(tiny_model, tmp_path / "base")
    (base / "chat_template.jinja").unlink()
    train(model=str(base), max_steps=1)
    tokenizer, batch = batches[0]
    labels = batch["labels"][0]
    assert tokenizer.decode(labels[labels != -100]).endswith("]]}<end>")
    assert 'handling_costs.\n\n{"integer_flows"' in tokenizer.decode(batch["input_ids"][0])


def test_lora_gives_a_whole_model_and_a_card_with_its_results(
    train, tiny_model, problems, tmp_path
):
    settings = {"lora_rank": 2, "logging_steps": 1}
    train(**settings)
    out = tmp_path / "out"
    assert "has not been evaluated" in (out / "README.md").read_text()
    before, after = weights(tiny_model), weights(out)
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert changed == {name for name in before if name.endswith("_proj.weight")}

    saved = (out / "model.safetensors").stat().st_mtime_ns
    summary = train(**settings, eval_dataset=str(problems["test"]), eval_max_tokens=4)
    assert (out / "model.safetensors").stat().st_mtime_ns == saved
    ((name, measured),) = summary["evaluations"].items()
    assert measured["after"]["extraction"]["ceiling"] == 1
    assert json.loads((out / "eval" / name / "after/run.json").read_text())["model"] == f"hf/{out}"
    card = ModelCard.load(out / "README.md")
    assert card.data.eval_results[0].metric_value == measured["after"]["accuracy"]
    assert "template-assisted" in card.text
    figures = "0.0% (95% interval 0.0% to 65.8%) | 2 | 0.0% | 0.0% | 0.0% | 100.0%"
    assert f"| test.jsonl | 2 | after | {figures} |" in card.text
    assert str(tmp_path.parent) not in card.content


def test_an_interrupted_job_resumes_to_the_same_weights(train, batches, monkeypatch, tmp_path):
    summary = train("whole", save_steps=2, logging_steps=1)
    assert summary["training"]["last"]["loss"] < summary["training"]["first"]["loss"]
    batches.clear()
    step = SFTTrainer.training_step

    def interrupted(self, *arguments):
        if self.state.global_step == 3:
            raise KeyboardInterrupt
        return step(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(SFTTrainer, "training_step", interrupted)
        with pytest.raises(KeyboardInterrupt):
            train(save_steps=2)
    (tmp_path / "out/checkpoint-3").mkdir()  # as if killed while saving
    with pytest.raises(InputError, match="different run: its learning_rate"):
        train(learning_rate=1)
    train(save_steps=2)
    assert len(batches) == 3 + 2
    torch.testing.assert_close(weights(tmp_path / "out"), weights(tmp_path / "whole"))


def test_long_examples_are_refused_or_counted(train, batches, tmp_path, capsys):
    train("all", max_steps=8, per_device_train_batch_size=1)
    lengths = sorted(batch["input_ids"].numel() for _, batch in batches)
    room = lengths[-1] - 1
    over = sum(length > room for length in lengths)
    with pytest.raises(InputError, match=f"{over} of 8 examples .* has {lengths[-1]} tokens"):
        train(max_length=room)
    assert not (tmp_path / "out").exists()
    assert train(max_length=room, skip_long=True)["training"]["skipped"] == over
    assert "They are left out" in capsys.readouterr().err
    assert f"{over} more left out" in (tmp_path / "out/README.md").read_text()


def test_a_context_that_is_too_short_is_refused(train, tiny_model, tmp_path):
    short = shutil.copytree(tiny_model, tmp_path / "short")
    (short / "config.json").write_text((short / "config.json").read_text().replace("4096", "64"))
    with pytest.raises(InputError, match="8 of 8 examples do not fit in the context of 64"):
        train(model=str(short), skip_long=True)


def test_a_job_that_saved_nothing_does_not_bar_the_next(train, tiny_model, tmp_path):
    hollow = shutil.copytree(tiny_model, tmp_path / "hollow")
    (hollow / "model.safetensors").unlink()
    with pytest.raises(InputError, match="cannot be loaded"):
        train(model=str(hollow))
    assert train(max_steps=1)["training"]["steps"] == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lerning_rate": 1}, "did you mean learning_rate"),
        ({"learning_rate": "fast"}, "learning_rate.*invalid float value: 'fast'"),
        ({"learning_rate": None}, "learning_rate.*invalid float value"),
        ({"max_steps": 1.5}, "max_steps.*invalid int value"),
        ({"packing": "maybe"}, "packing.*got maybe"),
        ({"lora_rank": -1}, "Bad setting 'lora_rank'"),
        ({"lr_scheduler_type": "wavy"}, "SFTConfig refuses"),
        ({"completion_only_loss": False}, "sets completion_only_loss itself"),
        ({"hub_token": "hf_secret"}, "set HF_TOKEN"),
        ({"model_init_kwargs": {"trust_remote_code": "false"}}, "without quotes"),
        ({"model_init_kwargs": {"token": "hf_secret"}}, "set HF_TOKEN"),
        ({"dataset": "bind"}, "needs the numbers in the description"),
        ({"dataset": "binding", "task": "end_to_end"}, "not for the task"),
        ({"dataset": "jssp", "split": "test"}, "holds test problems"),
        ({"eval_dataset": "discrete"}, "text2opt's own families"),
    ],
)
def test_bad_settings_are_refused_before_any_work(train, tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        train(**settings)
    assert not (tmp_path / "out").exists()


def test_bad_data_and_folders_are_refused(train, problems, tmp_path):
    with pytest.raises(InputError, match="8 of the training problems"):
        train(eval_dataset=str(problems["train"]))
    (questions := tmp_path / "questions.csv").write_text("question,answer\nHow many?,3\n")
    with pytest.raises(InputError, match="needs a `solution` column"):
        train(dataset=str(questions), task="end_to_end")
    with pytest.raises(InputError, match="holds other files"):
        train(".")


def test_a_missing_extra_is_named(cli, tmp_path):
    (tmp_path / "trl.py").write_text("raise ModuleNotFoundError(name='trl')")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = cli("train", "sft", "--model", "any", "-o", "out", status=2, env=environment)
    assert "pip install '.[train]'" in done.stderr


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.yaml")), ids=lambda path: path.name)
def test_the_recipes_are_valid(path, tmp_path):
    kind, config = (GrpoRecipe, GRPOConfig) if "grpo" in path.name else (SftRecipe, SFTConfig)
    recipe = kind.read(path, {})
    assert trainer_config(config, recipe, tmp_path, {}, {}).learning_rate == recipe.learning_rate


def test_no_means_what_each_setting_takes_it_for(tmp_path):
    (path := tmp_path / "recipe.yaml").write_text("model: a\nsave_strategy: no\npacking: no")
    config = trainer_config(SFTConfig, SftRecipe.read(path, {}), tmp_path, {}, {})
    assert (config.save_strategy, config.packing) == ("no", False)


def test_the_accelerate_configs_are_valid():
    configs = [load_config_from_file(str(path)) for path in RECIPES.glob("accelerate/*.yaml")]
    assert {config.distributed_type for config in configs} == {"MULTI_GPU", "FSDP"}


def test_two_processes_learn_what_one_does_with_twice_the_batch(
    train, tiny_model, problems, tmp_path
):
    train("one", max_steps=2, per_device_train_batch_size=4, optim="sgd", learning_rate=1)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    tools = Path(sys.executable).parent
    settings = ("max_steps=2", "per_device_train_batch_size=2", "optim=sgd", "learning_rate=1")
    command = [
        *(tools / "accelerate", "launch", "--config_file", RECIPES / "accelerate/two_cpus.yaml"),
        *("--main_process_port", str(port), "--no_python", tools / "text2opt", "train", "sft"),
        *("--model", tiny_model, "--dataset", problems["train"], "--output", tmp_path / "two"),
        *(f"--option={setting}" for setting in (*settings, "use_cpu=true")),
    ]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=600)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Card: ") == 1
    assert "2 steps on 2 processes" in (tmp_path / "two/README.md").read_text()
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"))
