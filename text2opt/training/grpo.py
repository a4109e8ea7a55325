"""`text2opt train grpo`."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from text2opt.benchmarks.bind import bind_row
from text2opt.benchmarks.held_out import training_rows
from text2opt.errors import InputError
from text2opt.grading.reward import SolverReward
from text2opt.problem import Reference
from text2opt.training.arguments import trainer_config
from text2opt.training.evaluation import plan_evaluations
from text2opt.training.examples import ExampleTokenizer, has_bind_form
from text2opt.training.job import TrainingJob
from text2opt.training.recipe import GrpoRecipe

_FIXED = {"remove_unused_columns": False}


def train_grpo(recipe: GrpoRecipe, output: Path) -> dict[str, Any] | None:
    """Train on the solver's reward as `recipe` says, and save the model and its card in `output`.

    The main process returns the job's summary, and the others return None.
    """
    reward = SolverReward(
        shaped=recipe.shaped,
        partial_credit=recipe.partial_credit,
        timeout=recipe.timeout,
        workers=recipe.workers,
        unconfined=recipe.unconfined,
        ray=recipe.ray,
    )
    defaults = {"max_completion_length": 2048, "learning_rate": 1e-5 if recipe.lora_rank else 1e-6}
    config = trainer_config(GRPOConfig, recipe, output, defaults, _FIXED)
    rows = list(training_rows(recipe.dataset, recipe.split, recipe.test_problems))
    if recipe.bind:
        rows = [bind_row(row) if has_bind_form(row) else row for row in rows]
    _check_references(reward, [Reference.from_json(row["reference"]) for row in rows])
    evaluations = list(plan_evaluations(recipe, config, "bind" if recipe.bind else "direct", rows))
    tokens, reply = ExampleTokenizer(recipe.model, config), config.max_completion_length or 1
    limit = f"the context of {tokens.context:,} tokens with a max_completion_length of {reply:,}"
    examples = tokens.fitting(rows, tokens.context - reply, limit, skip=recipe.skip_long)
    if len(examples) < (batch := config.generation_batch_size // config.num_generations):
        raise InputError(f"A step takes {batch} problems, and there are only {len(examples)}.")

    table = [{key: example[key] for key in ("prompt", "reference")} for example in examples]
    dataset = Dataset.from_list(table)
    build = partial(GRPOTrainer, recipe.model, reward, config, train_dataset=dataset)
    return TrainingJob(recipe, config, tokens, rows, len(examples), build, evaluations).run()


def _check_references(reward: SolverReward, references: list[Reference]) -> None:
    usable = next((one for one in references if one.label.usable), references[0])
    if fault := reward.faults([usable])[0]:
        raise InputError(f"No reply could be rewarded: {fault}.")
    if bare := sum(not (reference.twins or reference.model) for reference in references):
        print(
            f"{bare:,} problems have no hidden twin, so a guessed optimum is rewarded on them.",
            file=sys.stderr,
        )
