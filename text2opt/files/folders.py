"""Writes a set of files to disk."""

from collections.abc import Mapping
from pathlib import Path

from text2opt.errors import InputError
from text2opt.files.atomic_write import replacing


def write_files(folder: Path, contents: Mapping[str, str | bytes | Path]) -> list[Path]:
    """Write each text, bytes or file under its name in `folder`, atomically. Returns the paths."""
    try:
        for name, content in contents.items():
            with replacing(folder / name) as file:
                content = content.read_bytes() if isinstance(content, Path) else content
                file.write(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error
    return [folder / name for name in contents]
