"""Builds a `Reference` from whatever a caller has: a `reference` cell, a row, or a number."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from text2opt.errors import InputError
from text2opt.files.file_column import read_files_cell
from text2opt.files.records import first_column
from text2opt.labels import parse_label
from text2opt.problem import Reference

ANSWER_COLUMNS = ("answer", "en_answer", "label", "ground_truth", "objective")
_REFERENCE_START = '{"answer": '
"""How a `reference` cell starts. verl and OpenRLHF hold it in an answer column."""


def row_id(value: Any) -> str | None:
    """An id cell as text, or None if empty. 7.0 becomes "7", as spreadsheets confuse them."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value).strip()
    whole = text.removesuffix(".0")
    return whole if whole.isdecimal() else text or None


def has_reference(row: Mapping[str, Any]) -> bool:
    """Return whether `row` has a `reference` cell or an answer column."""
    return bool(row.get("reference")) or any(column in row for column in ANSWER_COLUMNS)


def as_reference(value: Any, table: Path | None = None) -> Reference:
    """Build a `Reference` from `value`: a `reference` cell, a row or a label.

    `table` is the file that the row was read from. Only with it can the row name files by path.
    """
    if isinstance(value, Reference):
        return value
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = parse_json(value, "the reference")
        if not value:
            return Reference()
        table = None  # a stored reference holds its files' text or hashes
    if not isinstance(value, Mapping):
        return Reference(parse_label(value))
    try:
        files = read_files_cell(value.get("files"), table)
        reference = _of_row({**value, "files": None})
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"the reference is malformed ({error})") from error
    return replace(reference, files=files) if files else reference


def _of_row(value: Mapping[str, Any]) -> Reference:
    if value.get("reference") not in (None, ""):
        return as_reference(value["reference"])
    column = first_column(ANSWER_COLUMNS, value)
    if column is None:
        raise InputError(f"there is no `reference` or `answer` among {', '.join(map(str, value))}")
    if isinstance(cell := value[column], str) and cell.startswith(_REFERENCE_START):
        return as_reference(cell)
    fields = {**value, "answer": value[column], "data": instance(value.get("data"))}
    for name in ("notes", "entry"):  # a user's table may well have columns of its own so named
        if not isinstance(fields.get(name), Mapping):
            fields.pop(name, None)
    return Reference.from_dict(fields)


def instance(data: Any) -> Any:
    """Return the instance in a `data` cell, which holds either the value or its JSON text."""
    if not isinstance(data, str):
        return data
    return parse_json(data, "the data") if data.strip() else None


def parse_json(text: str, what: str) -> Any:
    """Parse `text`, or raise an `InputError` that calls it `what`."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} is not valid JSON ({error})") from error
