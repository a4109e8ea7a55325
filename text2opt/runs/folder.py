"""A run's folder. One process at a time may use it, and only to carry on the same run."""

import errno
import fcntl
import json
import os
import platform
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from text2opt.errors import InputError
from text2opt.files.atomic_write import remove_drafts, replacing
from text2opt.files.memory_tables import MemoryTable
from text2opt.runs.journal import Journal
from text2opt.runs.results import ResultLog

FORMAT_VERSION = 1

RUN, RESULTS, SUMMARY = "run.json", "results.jsonl", "summary.json"
EXECUTIONS, RESPONSES = "executions.jsonl", "responses.jsonl"
MEMORY, PINS = "memory.jsonl", "pins.jsonl"
DISCARDED = "discarded.jsonl"
"""The tokens of attempts that were billed, but gave no usable reply."""
DATASET_COPY = "dataset-copy.jsonl"
"""The folder's own copy of a dataset that was given in memory."""
RESPONSES_COPY = "responses-copy-"
"""How the name of the folder's own copy of the responses file begins."""

_RECORDED_PACKAGES = (
    *("text2opt", "gurobipy", "highspy", "pyscipopt", "coptpy", "cpmpy", "ortools", "pulp"),
    *("pyomo", "scipy", "transformers", "torch", "vllm", "openai", "anthropic"),
)


class RunFolder:
    """Locks a folder that is new or has this `identity`, which is saved and must hold no secret."""

    def __init__(self, path: Path, identity: Mapping[str, Any]) -> None:
        self.path = path
        self.identity: dict[str, Any] = json.loads(json.dumps(identity))
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as resources:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                lock = os.open(self.path, os.O_RDONLY)
                resources.callback(os.close, lock)
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                remove_drafts(self.path)
                self._claim()
            except BlockingIOError:
                raise InputError(f"Another run is using {self.path} right now.") from None
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise
                cause = "it is a file" if self.path.is_file() else error.strerror
                raise InputError(f"Cannot use {self.path} as a folder: {cause}.") from error
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def _claim(self) -> None:
        own = {"format_version": FORMAT_VERSION, **self.identity}
        if not (self.path / RUN).exists():
            for name in (RESULTS, SUMMARY):
                if (self.path / name).exists():
                    raise InputError(
                        f"{self.path} holds a {name} but no {RUN}; choose another `output=`."
                    )
            self._write(RUN, own)
            return
        self._mend(own)
        refuse_other_run(self.path, read_document(self.path / RUN), self.identity)

    def _mend(self, own: Mapping[str, Any]) -> None:
        """A run.json that was cut short must not cost the work that lies beside it."""
        whole, found = _document(own), (self.path / RUN).read_bytes()
        if found == whole or not whole.startswith(found):
            return
        if whole[len(found) :].strip() not in (b"", b"}"):
            self._write(f"{RUN}.new", own)
            raise InputError(
                f"{self.path / RUN} is cut short; if this is the command that began the run, "
                f"rename {RUN}.new to {RUN} and run it again."
            )
        self._write(RUN, own)

    def journal(self, name: str) -> Journal:
        """Open one of the folder's journals, until the folder is closed."""
        journal = Journal(self.path / name)
        self._resources.callback(journal.close)
        return journal

    def results(self) -> ResultLog:
        """Open the log of results."""
        return ResultLog(self.journal(RESULTS))

    def keep_dataset(self, dataset: object) -> None:
        """Store a dataset that was given in memory, so that reports can show its problems."""
        if isinstance(dataset, MemoryTable):
            with replacing(self.path / DATASET_COPY) as file:
                file.writelines(f"{json.dumps(row)}\n".encode() for row in dataset.rows)

    def write_summary(self, figures: Mapping[str, Any]) -> dict[str, Any]:
        """Write the figures, the identity and package versions to summary.json, and return them."""
        summary = {
            "format_version": FORMAT_VERSION,
            **figures,
            **self.identity,
            "versions": {"python": platform.python_version(), **_package_versions()},
        }
        self._write(SUMMARY, summary)
        return summary

    def _write(self, name: str, content: Mapping[str, Any]) -> None:
        with replacing(self.path / name) as file:
            file.write(_document(content))


def refuse_other_run(path: Path, stored: Mapping[str, Any], identity: Mapping[str, Any]) -> None:
    """Raise `InputError` unless `stored`, the run.json in `path`, has this `identity`."""
    own = json.loads(json.dumps(identity))
    for key in {**own, **stored}:
        if key != "format_version" and stored.get(key) != own.get(key):
            raise InputError(
                f"{path} holds a different run: its {key} is {stored.get(key)!r:.200}, "
                f"not {own.get(key)!r:.200}; choose another `output=`."
            )


def _document(content: Mapping[str, Any]) -> bytes:
    return json.dumps(content, indent=2).encode() + b"\n"


def read_document(path: Path) -> dict[str, Any]:
    """Read a run.json or a summary.json."""
    try:
        content: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
        is_newer = content["format_version"] > FORMAT_VERSION
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or was not written by text2opt.") from error
    if is_newer:
        raise InputError(f"{path} was written by a newer text2opt; upgrade to open it.")
    return content


@cache
def _package_versions() -> dict[str, str]:
    found = {
        name: next(iter(metadata.distributions(name=name)), None) for name in _RECORDED_PACKAGES
    }
    return {name: package.version for name, package in found.items() if package}
