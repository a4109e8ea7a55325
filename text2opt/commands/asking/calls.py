"""A run folder that holds paid calls, and their log."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from text2opt.commands.asking.pins import LazyJournal
from text2opt.errors import InputError
from text2opt.grading.results import Verdict
from text2opt.models.base import BILLED, Reply
from text2opt.models.calls import Call, CallLog
from text2opt.models.replay import CALLS
from text2opt.runs.folder import (
    DATASET_COPY,
    DISCARDED,
    EXECUTIONS,
    MEMORY,
    PINS,
    RESPONSES,
    RESULTS,
    RUN,
    SUMMARY,
    RunFolder,
)
from text2opt.runs.journal import read_journal

_OWN_FILES = (CALLS, EXECUTIONS, RESPONSES, MEMORY, PINS, DISCARDED, DATASET_COPY)


@contextmanager
def open_folder(path: Path, identity: Mapping[str, Any]) -> Iterator[RunFolder]:
    """Open a run folder, and remove it again if bad input ends the run before any work."""
    strangers = [name for name in _OWN_FILES if (path / name).exists()]
    if strangers and not (path / RUN).exists():
        raise InputError(f"{path} holds a {strangers[0]} but no {RUN}; choose another `output=`.")
    is_new = not path.exists()
    with RunFolder(path, identity) as folder:
        try:
            yield folder
        except InputError:
            # Nothing was paid for, so a mistyped model must not bar the corrected command.
            has_calls = (path / CALLS).exists() and (path / CALLS).stat().st_size
            if not has_calls and not _holds_verdicts(path / RESULTS):
                for name in (*_OWN_FILES, RESULTS, SUMMARY, RUN):
                    (path / name).unlink(missing_ok=True)
                if is_new:
                    with suppress(OSError):
                        path.rmdir()
            raise


def _holds_verdicts(results: Path) -> bool:
    """A folder may, even without calls: their file is large, and people delete it."""
    rows = read_journal(results) if results.exists() else ()
    return any(row.get("verdict") != Verdict.UNGRADED for _, row in rows)


def read_discarded(run: Path) -> list[tuple[str, dict[str, Any]]]:
    """The model and the usage of each attempt that was billed, but gave no usable reply."""
    rows = read_journal(run / DISCARDED) if (run / DISCARDED).exists() else ()
    return [(row.pop("model"), row) for _, row in rows]


@contextmanager
def open_call_log(
    folder: RunFolder,
    is_wanted: Callable[[Call], bool] | None = None,
    *,
    only_replies: bool = False,
) -> Iterator[CallLog]:
    """Open the folder's log of calls, which answers from the earlier calls that are wanted.

    A new call is safe from a kill at once, and from a power cut once a thread has synced it.
    """
    journal, syncs = folder.journal(CALLS), deque[Future[None]](maxlen=1)
    with journal.path.open("rb") as file, ThreadPoolExecutor(1) as thread:

        def append(call: Call) -> None:
            if "reply" in call or not only_replies:
                journal.append(call)
                if not syncs or syncs[0].running() or syncs[0].done():
                    syncs.append(thread.submit(os.fdatasync, file.fileno()))

        def discard(model: str, reply: Reply) -> None:
            discarded.append({"model": model, **{key: getattr(reply, key) for key in BILLED}})

        discarded = LazyJournal(folder, DISCARDED)
        yield CallLog(append, filter(is_wanted, journal), discard)
