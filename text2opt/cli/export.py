import sys
from pathlib import Path
from typing import Any

import click

from text2opt.cli import options


@click.command()
@click.option("--format", required=True, help="verl, openrlhf or trl.")
@click.option("--dataset", required=True, help="A config, a benchmark, a Hub id or a path.")
@click.option("--split", default="train", help="The dataset's split.")
@click.option("--difficulty", help="For composed: a level from 1 to 5, or a range such as 1..3.")
@click.option("--form", default="bind", help="bind or plan, for problems with numbers in the text.")
@click.option(
    "--test-problems", default="refuse", help="refuse, drop or keep those of known test sets."
)
@options.output("A new .parquet or .jsonl file.", required=True)
def export(dataset: str, output: Path, **settings: Any) -> None:
    """Write problems for an RL trainer.

    Each row holds its hidden instances and its files, so it can be graded on any machine.
    """
    from text2opt.commands.export import export

    counts = export(dataset, output, **settings)
    print(f"Wrote {counts['exported']:,} problems to {output}.", file=sys.stderr)
