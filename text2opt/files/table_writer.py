"""Streams rows to a JSONL or Parquet file. `records.py` reads them back."""

import json
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from text2opt.errors import InputError
from text2opt.files.atomic_write import replacing

Rows = Iterable[Mapping[str, Any]]


def check_new_table(output: Path) -> None:
    """Raise `InputError` unless `output` can be a new table."""
    if output.suffix.lower() not in (".jsonl", ".parquet"):
        raise InputError(f"The output file must end in .jsonl or .parquet, unlike {output}.")
    if output.exists():
        raise InputError(f"{output} already exists.")


def write_table(
    rows: Rows,
    path: Path,
    *,
    schema: Any = None,
    group_size: int = 64,
    compression_level: int | None = None,
) -> None:
    """Write `rows` to `path` atomically, as Parquet if it ends in .parquet and otherwise as JSONL.

    The options are Parquet's. Without a `schema`, the first group of rows settles it.
    """
    with replacing(path) as file:
        if path.suffix.lower() == ".parquet":
            _write_parquet(rows, file, schema, group_size, compression_level)
        else:
            write_jsonl(rows, file)


def write_jsonl(rows: Rows, file: BinaryIO) -> None:
    """Write each row to `file` as one line of JSON."""
    file.writelines(f"{json.dumps(row)}\n".encode() for row in rows)


def _write_parquet(
    rows: Rows, file: BinaryIO, schema: Any, group_size: int, compression_level: int | None
) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    remaining = iter(rows)
    groups = iter(lambda: list(islice(remaining, group_size)), [])
    first = pa.Table.from_pylist(next(groups, []), schema)
    with pq.ParquetWriter(
        file,
        first.schema,
        compression="zstd",
        compression_level=compression_level,
        use_dictionary=False,
        write_statistics=False,
    ) as writer:
        for table in chain([first], (pa.Table.from_pylist(g, first.schema) for g in groups)):
            writer.write_table(table)
