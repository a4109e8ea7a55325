"""`text2opt train sft`."""

from functools import partial
from pathlib import Path
from typing import Any

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from text2opt.benchmarks.bundled import SFT_CONFIGS
from text2opt.benchmarks.held_out import training_rows
from text2opt.benchmarks.sft import sft_example
from text2opt.errors import InputError
from text2opt.training.arguments import trainer_config
from text2opt.training.evaluation import plan_evaluations
from text2opt.training.examples import ExampleTokenizer
from text2opt.training.job import TrainingJob
from text2opt.training.recipe import SftRecipe

_FIXED = {"completion_only_loss": True, "packing_strategy": "bfd", "chat_template_path": None}


def train_sft(recipe: SftRecipe, output: Path) -> dict[str, Any] | None:
    """Fine-tune on worked examples as `recipe` says, and save the model and its card in `output`.

    The main process returns the job's summary, and the others return None.
    """
    task = recipe.task or (recipe.dataset if recipe.dataset in SFT_CONFIGS else "binding")
    if recipe.dataset in SFT_CONFIGS and recipe.dataset != task:
        raise InputError(f"The {recipe.dataset} config is not for the task {task}.")
    recipe = recipe.model_copy(update={"task": task})
    defaults = {"max_length": None, "learning_rate": 2e-4 if recipe.lora_rank else 2e-5}
    config = trainer_config(SFTConfig, recipe, output, defaults, _FIXED)
    rows = list(training_rows(recipe.dataset, recipe.split, recipe.test_problems))
    wanted = [sft_example(row, task) for row in rows]
    strategy = "two-phase" if task == "binding" else "direct"
    evaluations = list(plan_evaluations(recipe, config, strategy, rows))
    tokens = ExampleTokenizer(recipe.model, config)
    room = min(tokens.context, config.max_length or tokens.context)
    limit = f"{'max_length' if room < tokens.context else 'the context'} of {room:,} tokens"
    examples = tokens.fitting(wanted, room, limit, skip=recipe.skip_long)
    config.max_length = room if config.packing else None

    pairs = [{key: example[key] for key in ("prompt", "completion")} for example in examples]
    build = partial(SFTTrainer, recipe.model, config, train_dataset=Dataset.from_list(pairs))
    return TrainingJob(recipe, config, tokens, rows, len(examples), build, evaluations).run()
