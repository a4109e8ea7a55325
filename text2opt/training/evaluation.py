"""Measures the model before and after training, with ordinary `eval` runs."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from text2opt.benchmarks.held_out import refuse_overlap
from text2opt.benchmarks.loading import fingerprint, load_rows
from text2opt.benchmarks.sampling import across_families
from text2opt.commands.evaluation import run_eval
from text2opt.errors import RESUME, Text2OptError
from text2opt.models.base import digest
from text2opt.problem import Row
from text2opt.sandbox.support import require_support
from text2opt.strategies.base import make_strategy
from text2opt.training.examples import has_bind_form, model_source
from text2opt.training.recipe import Recipe

_KEPT = ("accuracy", "stderr", "problems", "truncated", "limited", "extraction")


@dataclass(frozen=True)
class Evaluation:
    """A before-and-after measurement on one dataset."""

    name: str
    """The name of its folder. It changes with anything that would change the metrics."""
    dataset: str
    recipe: Recipe
    strategy: str
    source: dict[str, Any]
    """The `revision` and `trust_remote_code` of the base model."""

    def run(self, output: Path) -> dict[str, Any]:
        """Return the metrics of the base model and of the trained one in `output`."""
        trust = {"trust_remote_code": self.source["trust_remote_code"]}
        folder = output / "eval" / self.name
        return {
            "dataset": self.dataset,
            "split": self.recipe.eval_split,
            "strategy": self.strategy,
            "before": self._measure(self.recipe.model, self.source, folder / "before"),
            "after": self._measure(str(output), trust, folder / "after"),
        }

    def _measure(self, model: str, options: dict[str, Any], folder: Path) -> dict[str, Any]:
        print(f"Evaluating {model} on {self.dataset}, into {folder}.", file=sys.stderr)
        run = run_eval(
            f"hf/{model}",
            folder,
            dataset=self.dataset,
            split=self.recipe.eval_split,
            limit=self.recipe.eval_limit,
            strategy=self.strategy,
            options={"rounds": 1} if self.strategy == "bind" else {},
            max_tokens=self.recipe.eval_max_tokens,
            model_options={key: value for key, value in options.items() if value},
            confined=not self.recipe.unconfined,
        )
        if not run["complete"]:
            raise Text2OptError(
                f"The model is saved, but some replies in {folder} are ungraded. {RESUME}"
            )
        return {key: run[key] for key in _KEPT if key in run}


def plan_evaluations(
    recipe: Recipe, config: Any, strategy: str, training: list[Row]
) -> Iterator[Evaluation]:
    """Yield an evaluation for each of the recipe's datasets, checked before training starts.

    Raises `InputError` if a dataset does not suit `strategy`, or overlaps the `training` problems.
    """
    for dataset in recipe.eval_dataset:
        require_support(confined=not recipe.unconfined)
        rows = across_families(load_rows(dataset, recipe.eval_split), recipe.eval_limit)
        make_strategy(strategy, {}).scorer.check(rows)
        refuse_overlap(training, rows, dataset)
        settings = (recipe.eval_split, recipe.eval_limit, recipe.eval_max_tokens, recipe.unconfined)
        stem = re.sub(r"[^\w-]", "_", Path(dataset).stem)
        name = f"{stem}-{digest(dataset, fingerprint(rows), settings)[:8]}"
        cannot_bind = strategy == "bind" and not all(map(has_bind_form, rows))
        asking = "direct" if cannot_bind else strategy
        yield Evaluation(name, dataset, recipe, asking, model_source(config))
