"""A grid's folder: a marker, and an ordinary run folder for each combination."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from text2opt.errors import InputError
from text2opt.files.atomic_write import replacing
from text2opt.models.base import digest
from text2opt.runs.folder import FORMAT_VERSION, RUN, read_document

GRID = "grid.json"
_LONGEST_PART = 60


def is_grid(path: Path) -> bool:
    """Whether `eval` has made a grid in this folder."""
    return (path / GRID).is_file()


def run_name(model: str, dataset: str, strategy: str, seed: int) -> str:
    """The name of a combination's folder. It does not depend on the rest of the grid."""
    return "_".join([*map(_name_part, (model, dataset, strategy)), f"seed{seed}"])


def _name_part(text: str) -> str:
    part = re.sub(r"[^\w.@+-]+", "-", text, flags=re.ASCII).strip(".-")
    if text.isascii() and 0 < len(part) <= _LONGEST_PART:
        return part
    return f"{part[-_LONGEST_PART:].strip('.-')}-{digest(text)[:8]}".lstrip("-")


def stored_identity(folder: Path) -> dict[str, Any] | None:
    """The run.json of an `eval` in this folder, if there is one."""
    try:
        stored = read_document(folder / RUN)
    except InputError:  # there is none, or opening the folder will say what is wrong
        return None
    return stored if stored.get("command") == "eval" else None


def stored_runs(grid: Path) -> dict[Path, dict[str, Any]]:
    """The run.json of each run in a grid, by its folder."""
    folders = sorted(file.parent for file in grid.glob(f"*/{RUN}"))
    return {folder: stored for folder in folders if (stored := stored_identity(folder))}


def refuse_single_run(path: Path) -> None:
    """Raise `InputError` if a grid cannot be made here, because the folder is itself a run."""
    if not (path / RUN).exists():
        return
    remedy = "choose another `output=`"
    if stored := stored_identity(path):
        name = run_name(*(stored[key] for key in ("model", "dataset", "strategy", "seed")))
        remedy += f". To keep this run in the grid, first move it into that folder as {name}"
    raise InputError(f"{path} holds one run, but a grid needs a folder for each; {remedy}.")


@contextmanager
def marked_as_grid(path: Path) -> Iterator[None]:
    """Make the grid's folder, and take it back if bad input leaves no run in it."""
    is_new = not path.exists()
    if not is_grid(path):
        try:
            with replacing(path / GRID) as file:
                file.write(json.dumps({"format_version": FORMAT_VERSION}).encode() + b"\n")
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"Cannot use {path} as a folder: {error.strerror}.") from error
    try:
        yield
    except InputError:
        if not stored_runs(path):
            (path / GRID).unlink(missing_ok=True)
            if is_new:
                with suppress(OSError):
                    path.rmdir()
        raise
