"""The files that a problem gives to its program.

A small generated file is held as text. Any other is copied into a cache under its SHA-256, and the
problem holds only that hash. So a row never names a path on the user's machine, and any number of
replies share one copy.
"""

import hashlib
import os
import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from text2opt.errors import InputError, Text2OptError
from text2opt.files.atomic_write import replacing

MAX_FILES = 500
"""For one problem. Each folder that they lie in counts as one more."""
MAX_BYTES = 512 * 2**20
"""For all the files of one problem together."""

_SHA256 = re.compile(r"[0-9a-f]{64}")
_NAME_BYTES = 255
_WORTH_REMEMBERING = 2**16


class Cached(NamedTuple):
    """A file in the cache."""

    sha256: str

    @property
    def path(self) -> Path:
        """The file's path in the cache. Raises `NotCachedError` if this machine lacks it."""
        if not is_cached(self):
            raise NotCachedError(
                "a file of the problem is not in the cache; load its dataset again"
            )
        return _cache() / self.sha256


Files = Mapping[str, str | Cached]
"""The content of each file, by its path in the program's folder."""

_seen: dict[tuple[Path, int, int, int], Cached] = {}


class NotCachedError(Text2OptError):
    """A problem's file was cached on another machine, or the cache was cleared."""


class MissingFileError(InputError):
    """A dataset names a file that it does not hold."""


@cache
def _cache() -> Path:
    from huggingface_hub import cached_assets_path

    return cached_assets_path("text2opt", "files")


def cache_files(folder: Path, paths: Mapping[str, str]) -> dict[str, Cached]:
    """Cache files of the dataset in `folder`. `paths` maps each name to its path in there."""
    root = folder.resolve()
    sources = {_checked_name(name): _inside(root, path) for name, path in paths.items()}
    _check_limits(sources, sum(source.stat().st_size for source in sources.values()))
    try:
        return {name: _cached(source) for name, source in sources.items()}
    except OSError as error:
        raise InputError(f"a file could not be copied into the cache ({error})") from error


def _cached(source: Path) -> Cached:
    """Many problems may name one large file, which is then read only once."""
    status = source.stat()
    known = _seen.get(version := (source, status.st_ino, status.st_size, status.st_ctime_ns))
    if known and is_cached(known):
        return known
    with source.open("rb") as file:
        # Drop Excel's byte-order mark, which a program would read as part of the first header.
        start = file.seek(len(BOM_UTF8) if file.read(len(BOM_UTF8)) == BOM_UTF8 else 0)
        cached = Cached(hashlib.file_digest(file, "sha256").hexdigest())
        if not is_cached(cached):
            file.seek(start)
            with replacing(_cache() / cached.sha256) as copy:
                os.fchmod(copy.fileno(), status.st_mode & 0o777)  # it may be private
                shutil.copyfileobj(file, copy)
    if status.st_size > _WORTH_REMEMBERING:
        _seen[version] = cached
    return cached


def is_cached(file: Cached) -> bool:
    """Whether this machine has the file."""
    return (_cache() / file.sha256).is_file()


def cache_contents(contents: Iterable[bytes]) -> None:
    """Cache files that another machine sent."""
    for content in contents:
        with replacing(_cache() / hashlib.sha256(content).hexdigest()) as file:
            file.write(content)


def _inside(root: Path, path: str) -> Path:
    source = Path(os.path.realpath(root / path.replace("\0", "?")))
    if not source.is_relative_to(root):
        raise InputError(f"the file {path!r:.200} lies outside the dataset's folder")
    if os.path.isdir(source):
        raise InputError(f"{path!r:.200} is a folder; name each file that the program may read")
    if not os.path.isfile(source):
        raise MissingFileError(f"the file {path!r:.200} is not in {root}")
    return source


def _checked_name(name: str) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
        raise InputError(f"the file name {name!r:.200} leaves the problem's folder")
    if len(name.encode(errors="replace")) > _NAME_BYTES:
        raise InputError(f"the file name {name!r:.200} is over {_NAME_BYTES} bytes long")
    return str(path)


def _check_limits(names: Collection[str], size: int) -> None:
    folders = {name[:at] for name in names for at, mark in enumerate(name) if mark == "/"}
    if clash := folders.intersection(names):
        raise InputError(f"{min(clash)!r} is the name of a file and of a folder")
    if (count := len(names) + len(folders)) > MAX_FILES:
        raise InputError(
            f"the problem has {count:,} files and folders, and the limit is {MAX_FILES}"
        )
    if size > MAX_BYTES:
        raise InputError(
            f"the problem's files hold {size // 2**20:,} MB, and the limit is {MAX_BYTES // 2**20}"
        )


def paths_and_texts(files: Files) -> dict[str, str | Path]:
    """Map each file's name to its text or its cached path, as `Sandbox.run` takes them."""
    return {name: it if isinstance(it, str) else it.path for name, it in files.items()}


def as_texts(files: Files) -> dict[str, str]:
    """Return each file's content, for a machine that lacks the cache.

    Bytes that are not UTF-8 become surrogate escapes, which the sandbox writes back as they were.
    """
    return {
        name: it if isinstance(it, str) else it.path.read_bytes().decode(errors="surrogateescape")
        for name, it in files.items()
    }


def files_from_json(stored: Mapping[str, Any]) -> dict[str, str | Cached]:
    """Read and validate the output of `files_to_json`, which may be untrusted."""
    files: dict[str, str | Cached] = {}
    for name, content in stored.items():
        if content is None:  # Arrow gives every row the names of all rows
            continue
        if not isinstance(content, str):
            if not _SHA256.fullmatch(content["sha256"]):
                raise InputError(f"the file {name!r:.200} has no valid sha256")
            content = Cached(content["sha256"])
        files[_checked_name(name)] = content
    _check_limits(files, sum(len(text) for text in files.values() if isinstance(text, str)))
    return files


def files_to_json(files: Files) -> dict[str, Any]:
    """Return `files` in the JSON form that a reference stores."""
    return {name: it if isinstance(it, str) else it._asdict() for name, it in files.items()}
