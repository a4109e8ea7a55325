"""An analyst's data files, as the value that a program gets in `data`."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from text2opt.errors import InputError
from text2opt.records import TOTAL, Record, SemicolonCells, is_json, read_json, read_records

MAX_DATA_BYTES = 64 * 2**20

_BLANKS = frozenset({"", "-", "n/a", "#n/a", "na", "nan", "null", "none"})
_TRUTHS = {"true": True, "false": False}
_FAILED_FORMULA = re.compile(r"\s*#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)\s*")
_FULL_WIDTH_TO_ASCII = {code + 0xFEE0: code for code in range(ord("!"), ord("~"))}
_PLAIN_SIGNS = {**_FULL_WIDTH_TO_ASCII, ord("\N{MINUS SIGN}"): ord("-")}
_ACCOUNTS_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_DECORATION = re.compile(r"\s?[$€£]\s?|(?<=\d)[\s'](?=\d{3}(?:\D|$))")
# By decimal mark. A leading zero marks a code, such as a postcode, and keeps the column as text.
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(0|[1-9]\d{{0,29}}|[1-9]\d{{0,2}}([{group}]\d{{3}}){{1,9}})?"
        rf"([{mark}]\d*)?(e[+-]?\d\d?)?"
    )
    for mark, group in (".,", ",.")
}


def read_data(paths: Sequence[Path]) -> Any:
    """A lone JSON file is the data itself. Otherwise each file goes under its name's stem."""
    data = {}
    for path in paths:
        if path.stem in data:
            raise InputError(f"Two data files are named {path.stem!r}; rename one.")
        data[path.stem] = _read(path)
    return data[paths[0].stem] if len(paths) == 1 and is_json(paths[0]) else data


def _read(path: Path) -> Any:
    if os.path.isfile(path) and path.stat().st_size > MAX_DATA_BYTES:
        raise InputError(f"{path} is over {MAX_DATA_BYTES:,} bytes.")
    if is_json(path):
        return read_json(path)
    records = list(read_records(path, keep_names=True))
    if not records:
        raise InputError(f"{path} has no rows under a header.")
    if not all(isinstance(cell, str) for record in records for cell in record.fields.values()):
        return [record.fields for record in records]
    where, last = records[-1]
    if any(TOTAL.fullmatch(cell) for cell in last.values()):
        raise InputError(f"{where}: a row of totals would be taken for data; delete or rename it.")
    if _starts_with_headings(records):
        raise InputError(
            f"{records[0].where}: this row of units or headings would be taken for data; "
            "leave one header row."
        )
    for where, fields in records:
        if failed := next(filter(_FAILED_FORMULA.fullmatch, fields.values()), None):
            raise InputError(f"{where}: a formula gave {failed.strip()}; put a value in its place.")
    rows = _typed(records, isinstance(last, SemicolonCells))
    return [row for row in rows if set(row.values()) - {None, ""}]


def _starts_with_headings(records: list[Record]) -> bool:
    """A row without a number, with words over columns of numbers. One word beside a label is
    ordinary in a table of named values."""
    first = {name: _plain(cell) for name, cell in records[0].fields.items()}
    if any(map(_readings, first.values())):
        return False
    worded = [name for name, cell in first.items() if cell not in _BLANKS]
    below = ({_plain(row.get(name, "")) for _, row in records[1:]} - _BLANKS for name in worded)
    over_numbers = sum(map(_are_numbers, below))
    is_one_word_among_blanks = len(worded) == 1 and len(first) > 1
    return over_numbers >= (1 if is_one_word_among_blanks else 2)


def _typed(records: list[Record], may_group_with_points: bool) -> list[dict[str, Any]]:
    """A column of numbers, or of true and false, gets that type, and None for its blanks."""
    columns: defaultdict[str, set[str]] = defaultdict(set)
    for _, fields in records:
        for name, cell in fields.items():
            columns[name].add(_plain(cell))
    filled = {name: cells - _BLANKS for name, cells in columns.items()}
    truths = {name for name, cells in filled.items() if cells and cells <= _TRUTHS.keys()}
    numeric = {name for name in columns if columns[name] == {""} or _are_numbers(filled[name])}
    readings = (_readings(cell) for name in numeric for cell in filled[name])
    marks = {mark for found in readings if len(found) == 1 for mark in found}

    def value(name: str, cell: str, where: str) -> Any:
        if name in truths:
            return _TRUTHS.get(_plain(cell))
        if name not in numeric:
            return cell.strip()
        usual = set() if may_group_with_points or "," in _plain(cell) else {"."}
        return _number(cell, marks or usual, where)

    return [
        {name: value(name, cell, where) for name, cell in fields.items()}
        for where, fields in records
    ]


def _plain(cell: str) -> str:
    return cell.translate(_PLAIN_SIGNS).strip().lower()


def _are_numbers(cells: set[str]) -> bool:
    """With no ordinary number beside them, (1) and (2) are labels."""
    return all(map(_readings, cells)) and not all(map(_ACCOUNTS_NEGATIVE.fullmatch, cells))


def _readings(cell: str) -> dict[str, int | float]:
    """What a cell means under each decimal mark with which it is a number."""
    text = _DECORATION.sub("", cell)
    if negative := _ACCOUNTS_NEGATIVE.fullmatch(text):
        text = f"-{negative[1] or negative[2]}"
    readings: dict[str, int | float] = {}
    for mark, group in (".,", ",."):
        if _NUMBERS[mark].fullmatch(text):
            plain = text.replace(group, "").replace(mark, ".")
            readings[mark] = int(plain) if plain.lstrip("+-").isdigit() else float(plain)
    return readings


def _number(cell: str, marks: set[str], where: str) -> int | float | None:
    """`marks` are the decimal marks that the table is known to use."""
    readings = _readings(_plain(cell))
    if len(set(readings.values())) < 2:
        return next(iter(readings.values()), None)
    if len(marks) == 1:
        return readings[min(marks)]
    fraction, whole = sorted(readings.values(), key=abs)
    raise InputError(
        f"{where}: {cell.strip()!r} could be {whole} or {fraction}; "
        f"write {whole} or {fraction:.4f}."
    )
