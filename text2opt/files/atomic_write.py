"""Writes files atomically, through a temporary file that is renamed into place."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_SUFFIX = ".text2opt-draft"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that atomically replaces `path` on success. The last of several writers wins."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}{_SUFFIX}")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # not every file system has locks
                fcntl.flock(file, fcntl.LOCK_EX)
            yield file
            file.flush()
            os.fdatasync(file.fileno())
            draft.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        draft.unlink(missing_ok=True)


def copy_file(source: Path, target: Path) -> None:
    """Copy `source` to `target` atomically, with its mode, so that a private file stays private."""
    with source.open("rb") as old, replacing(target) as new:
        os.fchmod(new.fileno(), source.stat().st_mode & 0o777)
        shutil.copyfileobj(old, new)


def remove_drafts(folder: Path) -> None:
    """Delete the temporary files that killed writers left in `folder`. Those in use are locked."""
    for draft in folder.glob(f".*{_SUFFIX}"):
        with suppress(OSError), draft.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()
