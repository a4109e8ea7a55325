"""Defines the sandbox's inputs, outputs and errors."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from text2opt.errors import Text2OptError


class Profile(NamedTuple):
    """The settings of a fork server. Jobs with equal profiles share servers."""

    prepare: str
    """A "module:function" that the server calls with `arguments`, to get its job handler."""
    arguments: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    path: tuple[str, ...] = ()
    """Further folders that the server imports from. A job cannot read them."""
    may_execute: bool = True
    """Whether a job may start other programs, such as a solver or a compiler."""


InputFiles = Mapping[str, str | Path]
"""The files for a job's folder: by name, the text of each or the path to copy it from."""


class Breach(NamedTuple):
    """A limit that a program exceeded."""

    resource: Literal["time", "other"]
    reason: str


class Outcome(NamedTuple):
    """The result of one job: its exit status, CPU time, report and output."""

    exit_status: int
    """Negative for a signal."""
    cpu_seconds: float
    breach: Breach | None
    report: Any
    """Untrusted JSON, or None if there was none to be read."""
    stdout: str
    stderr: str


class ServerUnavailableError(Text2OptError):
    """A server could not start. No job can have caused that."""


class FailedStartError(ServerUnavailableError):
    """A server died as it started, as when memory is short, so another try may work."""


class NoRoomError(ServerUnavailableError):
    """The temporary folder was full before the job began."""


class ServerDiedError(Text2OptError):
    """The machine killed or hindered a job, so its outcome is not the program's fault."""


class SandboxClosedError(Text2OptError):
    """The sandbox was closed before a job finished."""
