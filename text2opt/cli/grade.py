import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from text2opt.cli import options

if TYPE_CHECKING:
    from text2opt.runs.run import Run, Runs

_SHOWN = 5


@click.command()
@click.argument("responses", type=options.PATH, help="A JSONL, JSON, CSV, Excel or Parquet file.")
@options.run_folder
@click.option(
    "--dataset", help="Where to look ids up: a config, a Hub id or a path.  [default: text2opt]"
)
@options.split
@options.pairs(
    "--column",
    "columns",
    form="ROLE=NAME",
    help="The column that holds the response, id, question, answer, data, model, benchmark or "
    "seed. With no NAME, none does.",
)
@click.option(
    "--tables",
    multiple=True,
    metavar="markdown,csv,latex",
    help="Also write the table of models against benchmarks, as table.md and so on in --output.",
)
@click.option(
    "--compare-with",
    metavar="COLUMN",
    help="List the replies for which this column records another verdict or objective than ours.",
)
@options.protocol
@options.running
@options.ray
def grade(
    responses: Path,
    output: Path,
    tables: tuple[str, ...],
    compare_with: str | None,
    **keywords: Any,
) -> None:
    """Grade a file of model replies.

    Each row has a `response`, and either an `id` or a `question` in the dataset, or its own
    `answer` (and `data`, if the program expects some). Repeated ids are samples of one problem.
    Where a `model` column names several models, each gets a run folder inside --output.

    A DCP-Bench submission, with `id` and a program as `model`, is graded against dcp-bench unless
    --dataset names your own copy.
    """
    from text2opt.cli import display
    from text2opt.commands import grade as command
    from text2opt.reports.formats import format_names
    from text2opt.runs.run import Runs

    formats = format_names(tables)
    run = command.grade(responses, output=output, **keywords, progress=display.progress)
    runs = list(run.values()) if isinstance(run, Runs) else [run]
    more = [_results(runs, output, formats)] if formats else _by_benchmark(runs)
    if compare_with:
        more.append(_disagreements(run, output, compare_with))
    if isinstance(run, Runs):
        summaries = {each.path.name: each for each in run.values()}
        display.finish_runs(summaries, output, "\n\n".join(more))
        return
    for text in more:
        print(display.printable(text), end="\n\n")
    if skipped := run.get("skipped_ids"):
        notice = f"Skipped {len(skipped)} not in the dataset, such as {skipped[0]!r:.60}."
        print(display.printable(notice), file=sys.stderr)
    if figures := run.get("solution_checking"):
        print(_coverage(figures), end="\n\n")
    display.finish(run, output)


def _by_benchmark(runs: "list[Run]") -> list[str]:
    """Models against benchmarks, if there are several. It reads only summaries, to be quick."""
    from statistics import fmean

    from text2opt.reports.formats import Share, Table, plain

    names = list(dict.fromkeys(name for run in runs for name in run.get("benchmarks", ())))
    if len(names) < 2:
        return []

    def cells(found: dict[str, Any]) -> list[Any]:
        shares = [Share(found[name]["accuracy"]) if name in found else "-" for name in names]
        if len(found) < len(names):
            return [*shares, "-", "-"]
        counts = [found[name]["problems"] for name in names]
        return [*shares, *(Share(fmean(map(float, shares), each)) for each in (None, counts))]

    rows: list[Any] = [
        [run.get("model", run.name), *cells(run.get("benchmarks", {}))] for run in runs
    ]
    title, header = "Accuracy by the file's own labels", ["model", *names, "macro", "micro"]
    note = "--tables adds the spread over seeds, and marks the significant leads."
    return [plain(Table("", title, header, rows, note))]


def _results(runs: "list[Run]", output: Path, formats: set[str]) -> str:
    """Write the whole table of models against benchmarks in `formats`, and return it as text."""
    from text2opt.files.folders import write_files
    from text2opt.reports.results_table import ResultsTable
    from text2opt.reports.results_text import results_texts, terminal_text

    results = ResultsTable(runs)
    written = write_files(output, results_texts(results, "table", formats))
    return "\n".join([terminal_text(results), *(f"Wrote {file}" for file in written)])


def _disagreements(graded: "Run | Runs", output: Path, column: str) -> str:
    """Write the list of disagreements, and return its counts and its first lines."""
    from text2opt.files.folders import write_files
    from text2opt.reports.formats import Table, comma_separated
    from text2opt.reports.recorded_outcomes import Disagreement, disagreements

    found = disagreements(graded, column)
    table = Table("disagreements", "", Disagreement._fields, list(found))
    (file,) = write_files(output, {"disagreements.csv": comma_separated(table)})
    gained = [each for each in found if each.verdict == "correct" and not each.recorded_correct]
    lost = [each for each in found if each.verdict != "correct" and each.recorded_correct]
    lines = [
        f"Replies whose `{column}` differs from our outcome: {len(found):,}. "
        f"Correct only here: {len(gained):,}. Correct only there: {len(lost):,}.",
        *(f"  {each}" for each in [*lost[:_SHOWN], *gained[:_SHOWN]] or found[:_SHOWN]),
    ]
    return "\n".join([*lines, f"Wrote {file}"])


def _coverage(figures: dict[str, Any]) -> str:
    names = ("coverage", "error_rate", "consistency", "accuracy_on_dataset")
    shares = (f"{n.replace('_', ' ')} {figures[n]:.1%}" for n in names if figures[n] is not None)
    return f"{figures['submitted']} of {figures['dataset_problems']} problems: {', '.join(shares)}"
