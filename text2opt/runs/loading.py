"""Finds and opens the run folders that `grade`, `eval` and `rescore` leave."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from text2opt.errors import InputError
from text2opt.grading.stored_results import StoredResult
from text2opt.responses.reader import MAX_MODELS
from text2opt.responses.reply_rows import model_of
from text2opt.runs.folder import RESPONSES_COPY, RESULTS, RUN, SUMMARY
from text2opt.runs.grid import is_grid
from text2opt.runs.reading import read_summary
from text2opt.runs.run import Run, Runs


def load_run(folder: str | Path) -> Run:
    """Read the run of one model, finished or not. Its scores are computed from its results.

    Raises `InputError`, naming the file and the fault, if the folder is damaged.

    Args:
        folder: The `output` of `grade` or `run_eval`.
    """
    path = Path(folder).expanduser()
    refuse_several_runs(path)
    run, *others = _by_model(read_folder(path))
    if others:
        raise InputError(
            f"{path} pools the replies of {1 + len(others)} models; grade its {RESPONSES_COPY}* "
            "file into a new folder, which gives each model a run of its own."
        )
    return run


def refuse_several_runs(path: Path, wanted: str = "one") -> None:
    """Raise `InputError` if `path` is a folder of runs, such as a grid."""
    if inside := runs_inside(path):
        raise InputError(
            f"{path} holds runs in folders of their own; give {wanted}, such as {inside[0]}."
        )


def load_runs(*folders: str | Path) -> Runs:
    """Read several runs, each under a name of its own.

    Args:
        folders: Run folders, or folders of run folders, such as a grid.
    """
    runs, faults = read_runs(Path(folder).expanduser() for folder in folders)
    if faults:
        raise InputError(" ".join(faults))
    return Runs({run.name: run for run in runs})


def read_runs(paths: Iterable[Path]) -> tuple[list[Run], list[str]]:
    """The runs that `load_runs` can read, and what is wrong with each of the rest."""
    runs: list[Run] = []
    faults = []
    folders = (folder for path in paths for folder in runs_inside(path) or [path])
    for path in {os.path.abspath(path): path for path in folders}.values():
        try:
            runs += _by_model(read_folder(path))
        except InputError as error:
            faults.append(str(error))
        except OSError as error:
            faults.append(f"Cannot read {error.filename}: {error.strerror}.")
    named = [(run, run.name, Path(os.path.abspath(run.path)).parts) for run in runs]
    for depth in range(2, 1 + max((len(parts) for _, _, parts in named), default=0)):
        uses = Counter(run.name for run in runs)
        for run, short_name, parts in named:
            if uses[run.name] > 1:
                run.name = os.path.join(*parts[-depth:-1], short_name)
    return runs, faults


def read_folder(path: Path) -> Run:
    """A folder as one run, even if it pools several models. Its replies are not read yet."""
    summary, finished = read_summary(path)
    run = Run(path, summary, finished=finished)
    if not run.results:
        raise InputError(f"{path / RESULTS} holds no results.")
    if finished and len(run.results) != summary["responses"]:
        raise InputError(
            f"{path / RESULTS} has {len(run.results):,} results, "
            f"but {SUMMARY} counts {summary['responses']:,}."
        )
    return _with_figures(run)


def _with_figures(run: Run) -> Run:
    """A stored summary's scores may be absent, outdated or edited."""
    run.update(run.figures, complete=run.finished and run.figures["complete"])
    return run


def runs_inside(path: Path) -> list[Path]:
    """The run folders in `path`, unless it is one itself."""
    if os.path.exists(path / RUN) or not os.path.isdir(path):
        return []
    folders = sorted(file.parent for file in path.glob(f"*/{RUN}"))
    # A grid that was stopped has opened runs in which nothing has happened yet.
    return [folder for folder in folders if not is_grid(path) or _has_results(folder)] or folders


def _has_results(folder: Path) -> bool:
    results = folder / RESULTS
    return (folder / SUMMARY).exists() or (results.exists() and results.stat().st_size > 0)


def _by_model(run: Run) -> list[Run]:
    """Split a run that has several models as samples of one, as text2opt 0.1 graded them."""
    groups: defaultdict[str | None, list[StoredResult]] = defaultdict(list)
    for result in run.results:
        reply = run.replies.get(result.key)
        groups[model_of(reply.fields) if reply else None].append(result)
    if len(groups) == 1 or run["command"] != "grade" or len(groups) > MAX_MODELS:
        return [run]
    parts = []
    for model, results in groups.items():
        part = Run(run.path, run | {"model": model}, finished=run.finished)
        part.name, part.results = f"{run.name}: {model or 'no model'}", results
        part.replies = {r.key: run.replies[r.key] for r in results if r.key in run.replies}
        parts.append(_with_figures(part))
    return parts
