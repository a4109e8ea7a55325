"""Generated samples as files, and the `ruler` config's own."""

import json
import sys
from collections.abc import Iterable
from dataclasses import astuple
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from text2opt.drafts import replacing
from text2opt.models.base import digest
from text2opt.ruler.generation import REVISION, Generator, Recipe

CONFIG = Recipe()

_ROW_GROUP = 64


def config_fingerprint() -> str:
    return digest(REVISION, astuple(CONFIG))[:16]


def config_file() -> Path:
    """Generated on first use, then cached."""
    from huggingface_hub import cached_assets_path

    path = cached_assets_path("text2opt", "ruler", config_fingerprint()) / "test.parquet"
    if not path.exists():
        print("Generating the RULER samples, once.", file=sys.stderr)
        save_samples(Generator(CONFIG), path)
    return path


def save_samples(rows: Iterable[dict[str, Any]], path: Path) -> None:
    """Stream to Parquet or JSONL, by the file's ending. An interrupted write leaves no file."""
    with replacing(path) as file:
        if path.suffix.lower() == ".parquet":
            _write_parquet(rows, file)
        else:
            file.writelines(f"{json.dumps(row)}\n".encode() for row in rows)


def _write_parquet(rows: Iterable[dict[str, Any]], file: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    remaining = iter(rows)
    tables = map(pa.Table.from_pylist, iter(lambda: list(islice(remaining, _ROW_GROUP)), []))
    first = next(tables)
    with pq.ParquetWriter(file, first.schema, compression="zstd", use_dictionary=False) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
