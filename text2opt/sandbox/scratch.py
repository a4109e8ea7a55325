"""The one folder in which a program may write."""

import errno
import fcntl
import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from text2opt.sandbox.jobs import InputFiles
from text2opt.sandbox.limits import MEGABYTE, Limits

_PREFIX = "text2opt-scratch-"
_GRACE_SECONDS = 60

_NO_BYTE = re.compile("[\ud800-\udc7f\udd00-\udfff]")
"""The lone surrogates that do not stand for a byte of a binary file."""


class Scratch:
    """A program's temporary folder. It is locked while in use, so that stale ones can be found."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix=_PREFIX)
        self.fd = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        fcntl.flock(self.fd, fcntl.LOCK_EX)
        self._stamp: int | None = None
        self._shows_changes = self._changes_with_a_file()

    def _changes_with_a_file(self) -> bool:
        """Test that creating a file updates the folder's mtime, which `empty` relies on."""
        with suppress(OSError):
            stamp = self._backdate()
            os.close(os.open("probe", os.O_CREAT | os.O_WRONLY, 0o600, dir_fd=self.fd))
            return os.fstat(self.fd).st_mtime_ns != stamp
        return False

    def _backdate(self) -> int:
        """Set the folder's mtime into the past, so that any change shows even on a coarse clock."""
        os.utime(self.fd, (past := time.time() - 10, past))
        return os.fstat(self.fd).st_mtime_ns

    def write_fault(self) -> str | None:
        """Try a small write, and return why it failed or None. This detects an exhausted quota."""
        try:
            with tempfile.TemporaryFile(buffering=0, dir=self.path) as file:
                file.write(bytes(4096))
        except OSError as error:
            return _unusable(error.strerror)
        return None

    def fill(self, files: InputFiles) -> None:
        """Put copies of these files in the folder."""
        for name, content in files.items():
            path = os.path.join(self.path, name)
            if os.sep in name:
                os.makedirs(os.path.dirname(path), exist_ok=True)
            if isinstance(content, str):
                with open(path, "wb") as file:
                    file.write(_NO_BYTE.sub("?", content).encode(errors="surrogateescape"))
            else:
                shutil.copyfile(content, path)

    def empty(self) -> None:
        """Delete everything in the folder."""
        if os.fstat(self.fd).st_mtime_ns == self._stamp:  # far quicker than listing it
            return
        for name in os.listdir(self.fd):
            try:
                os.unlink(name, dir_fd=self.fd)
            except IsADirectoryError:
                _remove_tree(os.path.join(self.path, name))
        if self._shows_changes:
            self._stamp = self._backdate()

    def remove(self) -> None:
        """Delete the folder and release its lock."""
        try:
            with suppress(FileNotFoundError):
                self.empty()
                os.rmdir(self.path)
        finally:
            os.close(self.fd)


def lack_of_room(folder: str, limits: Limits) -> str | None:
    """Return a message if `folder` has too little space or too few inodes for `limits`."""
    try:
        disk = os.statvfs(folder)
    except OSError as error:
        return _unusable(error.strerror)
    # A file system without a limit gives a total of zero.
    if disk.f_blocks and disk.f_bavail * disk.f_frsize < limits.file_bytes:
        return _unusable(f"under {limits.file_bytes // MEGABYTE} MB of space left")
    if disk.f_files and disk.f_favail < limits.files:
        return _unusable(f"room for under {limits.files} more files")
    return None


def met_full_disk(error_text: str) -> str | None:
    """Return a message if `error_text` reports a full disk, which may have been freed since."""
    cause = os.strerror(errno.ENOSPC)
    return _unusable(cause) if cause in error_text else None


def _unusable(cause: str | None) -> str:
    folder = tempfile.gettempdir()
    return f"the temporary folder {folder} cannot be used ({cause}); make room or set TMPDIR"


def _remove_tree(path: str) -> None:
    with suppress(OSError, RecursionError):
        shutil.rmtree(path)
        return
    # A program can make folders that are unreadable, or too deep for shutil.rmtree.
    for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
        subprocess.run([*command, "--", path], check=False, capture_output=True)


def remove_abandoned() -> None:
    """Delete the scratch folders that killed graders of this user left behind."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # in use, or not a folder of ours
            fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                status = os.fstat(fd)
                if status.st_uid == os.getuid() and time.time() - status.st_mtime > _GRACE_SECONDS:
                    fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _remove_tree(str(folder))
            finally:
                os.close(fd)
