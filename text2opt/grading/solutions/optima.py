"""A disk cache of reference models' optima, keyed by a hash of the model, instance and versions."""

import hashlib
import json
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import constants

FORMAT_VERSION = 1


class Optimum(NamedTuple):
    """The result of solving a reference model."""

    satisfiable: bool = False
    value: int | None = None
    """None where there is no objective."""
    fault: str = ""
    """Why the model could not be solved."""


def as_optimum(fields: Any) -> Optimum | None:
    """Read an `Optimum` from untrusted JSON, or return None if it is malformed."""
    match fields:
        case {"satisfiable": bool(satisfiable), "value": int() | None as value}:
            return Optimum(satisfiable, value)
    return None


class Optima:
    """A thread-safe cache of optima. Faults are not saved to disk, so the next run retries them."""

    def __init__(self) -> None:
        self._folder = Path(constants.HF_ASSETS_CACHE, "text2opt", "optima")
        self._versions = [
            FORMAT_VERSION,
            *(d.version for d in metadata.distributions(name="cpmpy")),
        ]
        self._known: dict[tuple[str, float], Optimum] = {}
        self._computing: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._lock = threading.Lock()

    def get(self, content: Any, compute: Callable[[], Optimum], seconds: float = 0.0) -> Optimum:
        """Return the cached optimum for `content`, or call `compute`.

        A fault is cached in memory, and only for the time limit, `seconds`, under which it
        occurred.
        """
        key = hashlib.sha256(json.dumps([self._versions, content]).encode()).hexdigest()
        with self._lock:
            computing = self._computing[key]
        with computing:
            if (key, seconds) not in self._known:
                path = self._folder / f"{key}.json"
                self._known[key, seconds] = _load(path) or _store(path, compute())
            return self._known[key, seconds]


def _load(path: Path) -> Optimum | None:
    """Read a cached optimum. A damaged or half-written file counts as a cache miss."""
    try:
        return as_optimum(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return None


def _store(path: Path, optimum: Optimum) -> Optimum:
    if not optimum.fault:
        with suppress(OSError):  # a cache that cannot be written only costs time
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps({"format_version": FORMAT_VERSION, **optimum._asdict()}))
    return optimum
