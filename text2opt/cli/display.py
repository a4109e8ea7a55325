"""The progress bar and the closing table. rich is slow to load, so it is imported on use."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from text2opt.benchmarks.remarks import remark_lines
from text2opt.errors import RESUME
from text2opt.runs.folder import RESULTS
from text2opt.runs.journal import read_journal

if TYPE_CHECKING:
    from rich.console import Console

_SHOWN_CAUSES = 3


def printable(text: str) -> str:
    """Text from a model or a file must not steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def plain_console() -> "Console":
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)


@contextmanager
def progress(total: int, done: int, label: str = "Grading") -> Iterator[Callable[[], None]]:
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
    return (
        f"accuracy {summary['accuracy']:.1%} ± {summary['stderr']:.1%} on "
        f"{count:,} {unit}{'s' * (count != 1)} (protocol: {summary['protocol']})"
    )


def finish(summary: Mapping[str, Any], output: Path, advice: str = RESUME) -> None:
    """Print the closing table, and exit with status 1 if the run is incomplete."""
    counts = sorted(summary["verdicts"].items(), key=lambda item: -item[1])
    table = [("verdict", "replies"), *((verdict, f"{count:,}") for verdict, count in counts)]
    width = max(len(verdict) for verdict, _ in table)
    for verdict, count in table:
        print(f"{verdict:{width}}  {count:>7}")
    print()
    if summary["accuracy"] is None:
        print("No reply could be scored.")
    else:
        print(accuracy_line(summary, summary["problems"], "problem"))
    passes = [f"{key} {value:.1%}" for key, value in summary.items() if key.startswith("pass@")]
    if len(passes) > 1:
        print("  ".join(passes))
    for line in remark_lines(summary):
        print(printable(line))
    if not summary["confined"]:
        print("The programs ran unconfined.")
    print(f"Results: {output / RESULTS}")
    if not summary["complete"]:
        explain_incomplete(output, advice)
        sys.exit(1)


def explain_incomplete(output: Path, advice: str = RESUME) -> None:
    rows = (row for _, row in read_journal(output / RESULTS))
    causes = Counter(row["reason"] for row in rows if row["verdict"] == "ungraded")
    lines = [f"  {count} x {reason[:300]}" for reason, count in causes.most_common(_SHOWN_CAUSES)]
    heading = f"Incomplete: {causes.total()} ungraded. {advice}"
    print(printable("\n".join([heading, *lines])), file=sys.stderr)
