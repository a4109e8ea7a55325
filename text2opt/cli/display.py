"""The progress bar and the closing table. rich is slow to load, so it is imported on use."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from text2opt.benchmarks.remarks import remark_lines
from text2opt.errors import RESUME
from text2opt.intervals import accuracy_text, score_text, with_error
from text2opt.runs.folder import RESULTS
from text2opt.runs.journal import read_journal

if TYPE_CHECKING:
    from rich.console import Console

_SHOWN_CAUSES, _LONGEST_CAUSE = 5, 500


def printable(text: str) -> str:
    """Escape control characters, so that text from a model or a file cannot steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def plain_console() -> "Console":
    """A rich console that reads no markup in its text."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)


@contextmanager
def progress(total: int, done: int, label: str = "Grading") -> Iterator[Callable[[], None]]:
    """Show a progress bar on a terminal, and give the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task(label, total=total, completed=done)
        yield lambda: bar.advance(task)


def accuracy_line(summary: Mapping[str, Any], count: int, unit: str) -> str:
    """The accuracy and its standard error, on `count` of `unit`."""
    return (
        f"accuracy {with_error(summary['accuracy'], summary['stderr'], count)} on "
        f"{count:,} {unit}{'s' * (count != 1)} (protocol: {summary['protocol']})"
    )


def finish(summary: Mapping[str, Any], output: Path, advice: str = RESUME) -> None:
    """Print a run's closing table, and exit with status 1 and `advice` if it is incomplete."""
    counts = sorted(summary["verdicts"].items(), key=lambda item: -item[1])
    print_table([("verdict", "replies"), *((verdict, f"{count:,}") for verdict, count in counts)])
    if summary["accuracy"] is None:
        print("No reply could be scored.")
    else:
        print(accuracy_line(summary, summary["problems"], "problem"))
    if _has_own_score(summary):
        print(f"score {score_text(summary)}")
    if edition := _edition(summary):
        print(f"Edition: {edition}")
    if summary.get("dataset_problems"):
        print(f"Problems of the dataset that this covers: {_coverage(summary)}")
    for line in _details(summary, output):
        print(printable(line))
    print(f"Results: {output / RESULTS}")
    if not summary["complete"]:
        explain_incomplete(output, advice)
        sys.exit(1)


def finish_runs(summaries: Mapping[str, Mapping[str, Any]], output: Path, more: str = "") -> None:
    """Print a table of the runs whose folders lie in `output`, given by the folders' names, and
    then `more`. Exit with status 1 if any is incomplete."""
    first = next(iter(summaries.values()))
    table: list[Sequence[str]] = [("model", "accuracy", "problems", "replies")]
    table += [
        (
            printable(summary.get("model", name)),
            accuracy_text(summary),
            _coverage(summary),
            f"{summary['responses']:,}",
        )
        for name, summary in summaries.items()
    ]
    if any(map(_has_own_score, summaries.values())):
        scores = map(score_text, summaries.values())
        table = [(*row, score) for row, score in zip(table, ("score", *scores), strict=True)]
    print_table(table)
    if more:
        print(printable(more), end="\n\n")
    for name, summary in summaries.items():
        if lines := list(_details(summary, output / name)):
            print(printable("\n  ".join([f"{summary.get('model', name)}:", *lines])))
    if edition := _edition(first):
        print(f"Edition: {edition}")
    print(f"Results: a run folder for each model in {output} (protocol: {first['protocol']})")
    incomplete = [name for name, summary in summaries.items() if not summary["complete"]]
    for name in incomplete:
        explain_incomplete(output / name, f"They are in {output / name}. {RESUME}")
    if incomplete:
        sys.exit(1)


def _edition(summary: Mapping[str, Any]) -> str | None:
    edition = summary.get("source", {}).get("edition")
    return edition and f"{summary['dataset'].partition('@')[0]}@{edition}"


def _has_own_score(summary: Mapping[str, Any]) -> bool:
    return bool(summary.get("score", summary["accuracy"]) != summary["accuracy"])


def print_table(rows: Sequence[Sequence[str]]) -> None:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for label, *cells in rows:
        print(label.ljust(first), *map(str.rjust, cells, widths), sep="  ")
    print()


def _coverage(summary: Mapping[str, Any]) -> str:
    if not summary.get("dataset_problems"):
        return f"{summary['problems']:,}"
    inside = summary["problems"] - summary.get("problems_outside_dataset", 0)
    return f"{inside:,} of {summary['dataset_problems']:,}"


def _details(summary: Mapping[str, Any], output: Path) -> Iterator[str]:
    """The lines that follow a run's score."""
    passes = [f"{key} {value:.1%}" for key, value in summary.items() if key.startswith("pass@")]
    if len(passes) > 1:
        yield "  ".join(passes)
    yield from remark_lines(summary)
    if refused := summary.get("refused"):
        yield f"Refused by the model or its provider, and counted as wrong: {refused:,}."
    yield from summary.get("notices", ())
    if not summary["confined"]:
        yield "The programs ran unconfined."
    if unsupported := summary["verdicts"].get("unsupported"):
        yield (
            f"Unsupported here, and counted as wrong: {unsupported:,}. "
            "After the remedy, the same command grades them again."
        )
        yield from _cause_lines(_causes(output, "unsupported"))


def explain_incomplete(output: Path | list[Path], advice: str = RESUME) -> None:
    """Print why the runs in `output` have `ungraded` rows, and `advice` on what to do."""
    folders = output if isinstance(output, list) else [output]
    causes = sum((_causes(folder, "ungraded") for folder in folders), Counter[str]())
    heading = f"Incomplete: {causes.total()} ungraded. {advice}"
    print(printable("\n".join([heading, *_cause_lines(causes)])), file=sys.stderr)


def _causes(output: Path, verdict: str) -> Counter[str]:
    rows = (row for _, row in read_journal(output / RESULTS))
    return Counter(row["reason"] for row in rows if row["verdict"] == verdict)


def _cause_lines(causes: Counter[str]) -> Iterator[str]:
    shown = causes.most_common(_SHOWN_CAUSES)
    for reason, count in shown:
        yield f"  {count} x {reason[:_LONGEST_CAUSE]}"
    if others := causes.total() - sum(count for _, count in shown):
        yield f"  {others} with other reasons, which are in {RESULTS}"
