import sys
from pathlib import Path
from typing import Any

import click

from text2opt.cli import asking, options


@click.command()
@asking.model
@options.run_folder
@asking.problems()
@asking.calls()
@asking.framing
@asking.provider()
@options.protocol
@options.running
def ablate(output: Path, **keywords: Any) -> None:
    """Run ORMind whole, under each of its seven switches and as one prompt, and compare them."""
    from text2opt.cli import display
    from text2opt.commands.ablation import TABLE, run_ablation

    rows = run_ablation(output=output, **keywords, progress=display.progress)
    _show(rows)
    print(display.printable(f"\nBenchmark: {rows[0]['benchmark']}"))
    print(f"Table: {output / TABLE}")
    if unfinished := next((row["variant"] for row in rows if row["ungraded"]), None):
        display.explain_incomplete(output / unfinished)
        sys.exit(1)


def _show(rows: list[dict[str, Any]]) -> None:
    from text2opt.intervals import accuracy_text

    width = max(len("accuracy"), *(len(accuracy_text(row)) for row in rows))
    line = f"{{:28}}  {{:>{width}}}" + "  {:>5}  {:>10}  {:>5}  {:>5}  {:>16}"
    print(line.format("variant", "accuracy", "wrong", "no optimum", "error", "calls", "tokens"))
    for row in rows:
        counted = row["tokens_mean"] is not None
        cells = (
            row["variant"],
            accuracy_text(row),
            *(row[kind] for kind in ("wrong", "no_optimum", "error")),
            f"{row['calls_mean']:.1f}",
            "{tokens_mean:,.0f} ± {tokens_stdev:,.0f}".format(**row) if counted else "-",
        )
        print(line.format(*cells) + f"  ({row['ungraded']:,} ungraded)" * bool(row["ungraded"]))
