from pathlib import Path
from typing import Any

import click

from text2opt.cli import options
from text2opt.errors import import_extra

_job = options.together(
    click.argument("recipe", type=options.PATH, required=False, help="A YAML file of settings."),
    options.run_folder,
    click.option("--model", help="A Hub id or a folder."),
    click.option("--dataset", help="A config, a Hub id or a path."),
    click.option("--test-problems", help="refuse, drop or keep those of known test sets."),
    options.repeated(
        "--eval-dataset", read=list, help="Measured before and after training. May be repeated."
    ),
    options.pairs("--option", "-O", "keys", help="Any key of a recipe."),
)


@click.group(cls=options.OrderedGroup)
def train() -> None:
    """Fine-tune a model, evaluate it and write its card."""


@train.command()
@_job
def sft(recipe: Path | None, output: Path, **given: Any) -> None:
    """Teach a model to write a problem's data (binding) or its program (end_to_end)."""
    from text2opt.training.recipe import SftRecipe

    settings = SftRecipe.read(recipe, _overrides(**given))
    _report(import_extra("text2opt.training.sft", "train").train_sft(settings, output), output)


@train.command()
@_job
def grpo(recipe: Path | None, output: Path, **given: Any) -> None:
    """Reward a model for programs that are right, by default on the bind config."""
    from text2opt.training.recipe import GrpoRecipe

    settings = GrpoRecipe.read(recipe, _overrides(**given))
    _report(import_extra("text2opt.training.grpo", "train").train_grpo(settings, output), output)


def _overrides(keys: dict[str, str], **named: object) -> dict[str, object]:
    from text2opt.training.recipe import parse_yaml

    parsed = {key: parse_yaml(text, f"The value of {key}") for key, text in keys.items()}
    return parsed | {key: value for key, value in named.items() if value}


def _report(summary: dict[str, Any] | None, output: Path) -> None:
    from text2opt.cli.display import printable

    if summary is None:  # not the main process
        return
    for measured in summary["evaluations"].values():
        scores = (measured[stage]["accuracy"] for stage in ("before", "after"))
        before, after = ("n/a" if score is None else f"{score:.1%}" for score in scores)
        mark = " (template-assisted)" * (measured["strategy"] == "two-phase")
        print(printable(f"{measured['dataset']}: accuracy{mark} {before} before, {after} after"))
    print(printable(f"Model: {output}\nCard: {output / 'README.md'}"))
