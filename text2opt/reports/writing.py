"""`text2opt.report`: writes the page and the tables on one run or several."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from text2opt.benchmarks.loading import as_dataset
from text2opt.commands.grade import Progress, no_progress
from text2opt.errors import InputError
from text2opt.files.folders import write_files
from text2opt.files.memory_tables import Source
from text2opt.grading.settings import GradingSettings
from text2opt.reports.formats import format_names
from text2opt.reports.report import Report
from text2opt.runs.run import Run

RunOrFolder = Run | str | Path


def report(
    runs: RunOrFolder | Iterable[RunOrFolder] | Mapping[str, Run],
    output: str | Path = "report.html",
    *,
    tables: str | Iterable[str] = (),
    analyse: bool = False,
    dataset: Source | None = None,
    skip_damaged: bool = False,
    timeout: float = 60.0,
    workers: int | None = None,
    confined: bool = True,
    progress: Progress = no_progress,
) -> Report:
    """Write a self-contained page on one run or several, on which any two can be compared.

    Returns the report. It prints as the scores and each run's comparison with the first, or for a
    grid as models against benchmarks. Its `written` lists its files.
    The keywords that are not listed here are those of `grade`.

    Args:
        runs: A `Run` or its folder, a list of those, or `Runs`.
        output: An .html file, or a folder for report.html.
        tables: Also write tables beside the page, in any of "markdown", "csv" and "latex".
        analyse: Run each program again, and compare its model with the reference program's.
        dataset: Where the problems are, if they are not where the runs say.
        skip_damaged: Leave out a damaged folder and name it in the report's `faults`. Otherwise
            it raises `InputError`.
    """
    formats = format_names(tables)
    if isinstance(runs, Run | str | Path):
        runs = [runs]
    listed = runs.values() if isinstance(runs, Mapping) else runs
    folders = [run.path if isinstance(run, Run) else Path(run).expanduser() for run in listed]
    settings = GradingSettings(timeout=timeout, workers=workers, confined=confined)
    made = Report(folders, settings, None if dataset is None else as_dataset(dataset, "test"))
    if not made.studies or (made.faults and not skip_damaged):
        raise InputError(" ".join(made.faults) or "Give at least one run to report on.")
    if analyse:
        made.analyse(progress)
    page = Path(output).expanduser()
    if page.suffix.lower() != ".html" or page.is_dir():
        page /= "report.html"
    made.written = write_files(page.parent, made.files(page.stem, formats))
    return made
