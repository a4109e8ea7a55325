"""Reads rows from a JSONL, JSON, CSV or Parquet file, as people and their tools save them."""

import csv
import json
import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from text2opt.errors import InputError

MAX_LINE_CHARACTERS = 64 * 2**20
MAX_JSON_BYTES = 1024 * 2**20
"""For a file that is one JSON document, and so must be read whole."""

TABLE_SUFFIXES = (".jsonl", ".json", ".ndjson", ".csv", ".tsv", ".parquet")

_DELIMITERS = ",;\t|"
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_CSV_SUFFIXES = (".csv", ".tsv")
_ROWS_SEARCHED_FOR_HEADER = 30
_POINT_GROUP = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
TOTAL = re.compile(r"\s*(grand )?(totals?|sum):?\s*", re.IGNORECASE)
"""The label of a spreadsheet's row of totals."""


class CutShortError(InputError):
    """A JSONL file ends in the middle of a row. Every row before it has been read."""


class SemicolonCells(dict[str, str]):
    """A row from a spreadsheet that separates with semicolons, and so may group with points."""


class Record(NamedTuple):
    where: str
    """The file and line, to start an error message with."""
    fields: dict[str, Any]


def read_records(
    path: Path, known: Collection[str] = (), *, keep_names: bool = False
) -> Iterator[Record]:
    """Stream the rows, leaving out empty ones.

    Column names are lower-cased with underscores, unless `keep_names`. `known` holds names that
    the caller expects, by which a table's header is told from a title above it.
    """
    with _reading(path):
        with path.open("rb") as file:
            is_parquet = file.read(4) == b"PAR1"
        for place, fields in _parquet_rows(path) if is_parquet else _text_rows(path, known):
            where = f"{path}, {place}"
            if not isinstance(fields, dict):
                raise InputError(f"{where}: expected an object with named fields.")
            if any(value not in (None, "") for value in fields.values()):
                yield Record(where, fields if keep_names else _renamed(fields, where))


def read_text(path: Path) -> str:
    with _reading(path), path.open(encoding="utf-8-sig") as file:
        text = file.read(MAX_LINE_CHARACTERS + 1)
    if len(text) > MAX_LINE_CHARACTERS:
        raise InputError(f"{path} has over {MAX_LINE_CHARACTERS:,} characters.")
    return text


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def read_json(path: Path) -> Any:
    """A file that is one small JSON value of any shape."""
    return _parse_json(read_text(path), path, 1)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8 and try again.") from error


@lru_cache(maxsize=1024)
def column_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def first_column(names: Iterable[str], fields: Container[str]) -> str | None:
    return next((name for name in names if name in fields), None)


def _renamed(fields: dict[str, Any], where: str) -> dict[str, Any]:
    renamed = {column_name(name): value for name, value in fields.items()}
    if len(renamed) < len(fields):
        _refuse_repeats(map(column_name, fields), where)
    return renamed


def _refuse_repeats(names: Iterable[str], where: str) -> None:
    for name, count in Counter(names).items():
        if name and count > 1:
            raise InputError(f"{where}: there are {count} columns named {name!r}.")


def _parquet_rows(path: Path) -> Iterator[tuple[str, Any]]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            batches = (batch.to_pylist() for batch in file.iter_batches(batch_size=256))
            for number, row in enumerate(chain.from_iterable(batches), 1):
                yield f"row {number}", row
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is a damaged Parquet file: {error}") from error


def _text_rows(path: Path, known: Collection[str]) -> Iterator[tuple[str, Any]]:
    # Line ends are translated within cells too, so a file saved on Windows gives the same text.
    with path.open(encoding="utf-8-sig") as file:
        opening = file.read(4096).lstrip()
        file.seek(0)
        if "\0" in opening:
            raise InputError(f"{path} has NUL characters, as UTF-16 does; save it as UTF-8 text.")
        suffix = path.suffix.lower()
        if suffix in _JSON_SUFFIXES or (opening[:1] in "[{" and suffix not in _CSV_SUFFIXES):
            yield from _json_rows(path, file)
        else:
            yield from _table_rows(path, file, known)


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(f"{path}, line {number}: over {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def _json_rows(path: Path, file: TextIO) -> Iterator[tuple[str, Any]]:
    """A .json file is often JSONL and the reverse, so the content decides."""
    opening = file.read(4096).lstrip()
    file.seek(0)
    first_line = opening.partition("\n")[0].strip() if "\n" in opening else ""
    if opening.startswith("[") or first_line.endswith(("{", ",", "[")):
        if path.stat().st_size > MAX_JSON_BYTES:
            raise InputError(f"{path} is over {MAX_JSON_BYTES:,} bytes; save it as JSONL instead.")
        document = _parse_json(file.read(), path, 1)
        for number, row in enumerate(document if isinstance(document, list) else [document], 1):
            yield f"item {number}", row
        return
    for number, line in enumerate(_lines(path, file), 1):
        # Files that were joined end to end have a byte-order mark where each one began.
        if text := line.strip().removeprefix("\ufeff"):
            invalid = InputError if line.endswith("\n") else CutShortError
            yield f"line {number}", _parse_json(text, path, number, invalid)


def _parse_json(
    text: str, path: Path, first_line: int, invalid: type[InputError] = InputError
) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line, fault = first_line + error.lineno - 1, error.msg.removesuffix(" at")
        raise invalid(
            f"{path}, line {line}: not valid JSON ({fault} at column {error.colno})."
        ) from error
    except RecursionError:
        raise InputError(f"{path}, line {first_line}: the JSON is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{path}, line {first_line}: a number is too long.") from error


def _table_rows(path: Path, file: TextIO, known: Collection[str]) -> Iterator[tuple[str, Any]]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    _, header_row, delimiter = max(
        (_find_header(path, file, delimiter, known) for delimiter in _DELIMITERS),
        key=lambda found: found[0],
    )
    file.seek(0)
    reader = csv.reader(_lines(path, file), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        header = [name.strip() for name in next(islice(reader, header_row, None), [])]
        _refuse_repeats(header, f"{path}, line {reader.line_num}")
        line = reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells) and [c.strip() for c in cells] != header:
                try:
                    yield f"line {line}", _named_cells(header, cells, delimiter, known)
                except InputError as error:
                    raise InputError(f"{path}, line {line}: {error}.") from None
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: not valid CSV ({error}).") from error


def _named_cells(
    header: list[str], cells: list[str], delimiter: str, known: Collection[str]
) -> dict[str, str]:
    if any(cell.strip() for cell in cells[len(header) :]):
        raise InputError(
            f"{len(cells)} cells under {len(header)} columns; "
            f"put quotes around text that holds {delimiter!r}"
        )
    if len(cells) == 1 < len(header):
        raise InputError(f"{cells[0]!r:.60} stands alone, and is no row of {len(header)} columns")
    named = zip(header, chain(cells, [""] * len(header)), strict=False)
    # In a table of any columns, one without a name may hold the labels of a matrix's rows.
    fields = {
        name or f"column_{number}": cell
        for number, (name, cell) in enumerate(named, 1)
        if name or (cell.strip() and not known)
    }
    if delimiter != ";":
        return fields
    for name, cell in fields.items():
        if _POINT_GROUP.fullmatch(cell) and column_name(name) in set(known) - {"id"}:
            raise InputError(f"{cell!r} is ambiguous; write {cell.replace('.', '')} or {cell}0")
    return SemicolonCells(fields)


def _find_header(
    path: Path, file: TextIO, delimiter: str, known: Collection[str]
) -> tuple[tuple[int, int], int, str]:
    """The first row with the most known names or, without any, the first that spans the table."""
    file.seek(0)
    reader = csv.reader(_lines(path, file), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [[c for c in row if c.strip()] for row in islice(reader, _ROWS_SEARCHED_FOR_HEADER)]
    except csv.Error:
        rows = []
    hits = [sum(len(cell) < 100 and column_name(cell) in known for cell in row) for row in rows]
    if any(hits):
        index = hits.index(max(hits))
        return (hits[index], len(rows[index])), index, delimiter
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, alike = widths.most_common(1)[0] if widths else (1, 0)
    # A matrix's header leaves its corner cell empty, so it may be one short.
    spanning = (i for i, row in enumerate(rows) if len(row) >= max(width - 1, min(width, 2)))
    return (0, alike), next(spanning, 0), delimiter
