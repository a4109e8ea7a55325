import re
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click

from text2opt.cli import asking, options
from text2opt.errors import InputError

_DATASET = "ruler, text2opt-bench, or a file or folder of samples."


def _items(texts: tuple[str, ...]) -> list[str]:
    return re.findall(r"[^\s,;]+", " ".join(texts).lower())


def _tasks(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item.replace("-", "_") for item in _items(texts)))


def _lengths(texts: tuple[str, ...]) -> tuple[int, ...]:
    lengths = set()
    for item in _items(texts):
        if not (match := re.fullmatch(r"([1-9]\d{0,8})(k?)", item)):
            raise InputError(f"--lengths takes numbers such as 4000 or 4k, not {item!r}.")
        lengths.add(int(match[1]) * (1000 if match[2] else 1))
    return tuple(sorted(lengths))


_cells = options.together(
    options.repeated(
        "--tasks",
        read=_tasks,
        metavar="TASK,...",
        help="Of niah_single, niah_multikey, niah_multivalue and aggregation.  [default: all]",
    ),
    options.repeated(
        "--lengths", read=_lengths, metavar="N,...", help="In tokens, such as 1k,4k,32k or 1024."
    ),
)


@click.group(cls=options.OrderedGroup)
def ruler() -> None:
    """Measure how well a model finds and combines facts in a long prompt."""


@ruler.command()
@options.output("A new .jsonl or .parquet file.", required=True)
@_cells
@click.option(
    "-n", "count", type=click.IntRange(min=1), default=100, help="Samples for each task and length."
)
@click.option("--seed", default=0, help="The same seed gives the same samples.")
@click.option("--tokenizer", metavar="NAME", help="A Hub id or a folder.  [default: SmolLM2's]")
def generate(
    output: Path,
    tasks: tuple[str, ...],
    lengths: tuple[int, ...],
    count: int,
    seed: int,
    tokenizer: str | None,
) -> None:
    """Make samples. The defaults give the `ruler` config, from 1k to 32k tokens."""
    from text2opt.cli.tables import save_table
    from text2opt.files.table_writer import check_new_table, write_table
    from text2opt.ruler.files import CONFIG
    from text2opt.ruler.generation import Generator, RulerRecipe

    recipe = RulerRecipe(
        tasks or CONFIG.tasks, lengths or CONFIG.lengths, count, seed, tokenizer or CONFIG.tokenizer
    )
    check_new_table(output)
    total = len(recipe.tasks) * len(recipe.lengths) * count
    save_table(write_table, Generator(recipe), total, output)
    print(f"Wrote {total:,} samples to {output}.", file=sys.stderr)


@ruler.command("eval")
@asking.model
@options.run_folder
@click.option("--dataset", default="ruler", help=_DATASET)
@_cells
@click.option("--limit", type=int, help="Only so many for each task and length.")
@click.option("--max-tokens", type=int, help="The longest reply.  [default: fitted to each answer]")
@asking.reasoning_effort
@asking.provider(concurrent="Samples")
def evaluate(output: Path, **keywords: Any) -> None:
    """Ask a model each sample, and score it.

    Run the same command again to resume, or with other tasks or lengths to add them.
    """
    from text2opt.cli.display import progress
    from text2opt.commands.ruler.evaluation import run_ruler

    summary = run_ruler(output=output, **keywords, progress=partial(progress, label="Evaluating"))
    _report(summary, output)


@ruler.command()
@click.argument("replies", type=options.PATH, help="A run's folder, or a file of id and response.")
@options.new_folder
@click.option("--dataset", help=f"For a file: {_DATASET}")
@click.option("--protocol", default="exact", help="exact, or Text2Opt-Bench's substring.")
def score(replies: Path, output: Path, dataset: str | None, protocol: str) -> None:
    """Score stored replies, without asking a model."""
    from text2opt.commands.ruler.scores import score_replies

    _report(score_replies(replies, output, dataset, protocol), output)


@ruler.command()
@click.argument(
    "runs", type=options.PATH, nargs=-1, required=True, help="The folders of finished runs."
)
@options.output("A .png, .pdf or .svg file.", required=True)
@click.option("--label", multiple=True, help="A run's name in the legend. Give one for each.")
def plot(runs: tuple[Path, ...], output: Path, label: tuple[str, ...]) -> None:
    """Plot accuracy against length, with a line for each run."""
    from text2opt.commands.ruler.scores import plot_runs

    plot_runs(runs, output, label)
    print(f"Plot: {output}")


def _report(summary: Mapping[str, Any], output: Path) -> None:
    from text2opt.cli import display
    from text2opt.runs.folder import RESULTS

    cells = {(cell["task"], cell["target_length"]): cell for cell in summary["cells"]}
    tasks = list(dict.fromkeys(task for task, _ in cells))
    print("length", *tasks, sep="  ")
    for length in sorted({length for _, length in cells}):
        shares = {task: cells.get((task, length), {}).get("accuracy") for task in tasks}
        row = (("-" if s is None else f"{s:.1%}").rjust(len(task)) for task, s in shares.items())
        print(f"{length:6}", *row, sep="  ")
    print()
    if summary["scored"]:
        print(display.accuracy_line(summary, summary["scored"], "sample"))
    if count := summary["verdicts"].get("unlabelled"):
        print(f"Left out, as the prompt contradicts its own answer: {count:,}")
    if summary["truncated"]:
        print(f"Cut off at the token limit (see --max-tokens): {summary['truncated']:,}")
    print(f"Results: {output / RESULTS}")
    if not summary["complete"]:
        display.explain_incomplete(output)
        sys.exit(1)
