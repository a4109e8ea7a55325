import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from text2opt.cli import options


@click.command()
@click.argument("run", type=options.PATH, help="The folder of a finished `grade` or `eval`.")
@options.new_folder
@options.protocol
@click.option("--errata/--no-errata", default=True, help="Without errata, labels are as published.")
def rescore(run: Path, output: Path, protocol: str, errata: bool) -> None:
    """Score a stored run or grid under another protocol, without running anything."""
    from text2opt.cli import display
    from text2opt.commands.rescoring import rescore_run, rescore_runs
    from text2opt.runs.loading import runs_inside

    def advice(*summaries: Mapping[str, Any]) -> str:
        if any(summary.get("labels") == "published" for summary in summaries):
            return "What the first run recorded does not settle them."
        return f"To run just those, repeat the first command with --protocol {protocol} -o {output}"

    if not runs_inside(run):
        summary = rescore_run(run, output, protocol, errata=errata)
        display.finish(summary, output, advice(summary))
        return

    from text2opt.reports.results_table import ResultsTable
    from text2opt.reports.results_text import terminal_text

    runs = rescore_runs(run, output, protocol, errata=errata).values()
    print(display.printable(terminal_text(ResultsTable(runs))))
    print(f"Results: a folder for each run in {output}")
    if incomplete := [each.path for each in runs if not each["complete"]]:
        display.explain_incomplete(incomplete, advice(*runs))
        sys.exit(1)
