"""The command `text2opt leaderboard`."""

import sys
from pathlib import Path

import click

from text2opt.cli import options
from text2opt.errors import RESUME


@click.command()
@click.argument("submissions", type=options.PATH, help="A folder of submissions, or one of them.")
@options.output("The site's folder.", metavar="SITE", required=True)
@click.option(
    "--dataset", multiple=True, help="Also rank `large` or a named benchmark. Repeatable."
)
@click.option(
    "--private",
    type=options.PATH,
    multiple=True,
    help="Also rank this file, showing only scores. Repeatable.",
)
@options.timeout
@options.workers
def leaderboard(
    submissions: Path,
    output: Path,
    dataset: tuple[str, ...],
    private: tuple[Path, ...],
    timeout: float,
    workers: int | None,
) -> None:
    """Grade every submission again, confined, and build a static site that ranks them."""
    from text2opt.cli import display
    from text2opt.files.folders import write_files
    from text2opt.grading.settings import GradingSettings
    from text2opt.leaderboard import site
    from text2opt.leaderboard.ranking import find_submissions, rank
    from text2opt.leaderboard.splits import Splits

    settings = GradingSettings(timeout=timeout, workers=workers)
    files = find_submissions(submissions)
    site.check_destination(output, [submissions, *private])
    files = [file for file in files if file.resolve() != (output / site.SCORES).resolve()]
    standings = rank(files, Splits(dataset, private), settings, display.progress)
    write_files(output, site.site_files(standings))

    for board in standings.boards:
        for division, ranked in board.divisions().items():
            print(", ".join([board.title, *(mark.label for mark in division)]))
            for place, entry in ranked:
                who = " ".join(filter(None, (entry.run.model, entry.run.strategy)))
                flags = "".join(f"  [{flag.label}]" for flag in entry.flags)
                print(display.printable(f"{place:4}  {entry.score.value:6.1%}  {who}{flags}"))
        if board.machine:
            print(f"      These are scores, graded on {board.machine}.")
    count = sum(len(board.entries) for board in standings.boards)
    print(f"Ranked {count} of {len(files)} submissions. Site: {output / 'index.html'}")
    for heading, faults in (("Rejected", standings.rejected), ("Not ranked", standings.waiting)):
        for fault in faults:
            print(display.printable(f"{heading}: {fault}"), file=sys.stderr)
    if standings.waiting:
        sys.exit(f"The fault is on this machine. {RESUME}")
    if standings.rejected:
        sys.exit(2)
