"""Corrects the labels of other people's benchmarks that are proven wrong or incomplete."""

import hashlib
import json
import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from text2opt.benchmarks.flags import LABEL_FLAGS, Flag
from text2opt.labels import parse_label
from text2opt.problem import Reference, Row

TABLE = Path(__file__).with_name("errata.json")

Entry = dict[str, Any]
"""An erratum, which has `old` and `new`, or the `flaw` of a problem that is ill-posed."""

_FUNCTION_REQUEST = "\n\nComplete the function `"
_PUNCTUATION = re.compile("[\u2019\u201c\u201d\u2014]|\xe2\u20ac.")
"""Curly quotes and dashes, as they are and as UTF-8 misread as Windows-1252."""
_WITHDRAWN = (
    "The label was solved with a miscomputed field, so it is the optimum of another problem. "
    "`text2opt verify` finds the right one."
)


def problem_keys(row: Row) -> list[str]:
    """Hash a row's content, so that an erratum never applies to a revised or namesake problem.

    A row has its `text_key`. If it has data, a key of its id and data comes first, which is for
    statements that leave their numbers out.
    """
    by_data = [_hash([row["id"], json.loads(row["data"], parse_int=float)])] if row["data"] else []
    return [*by_data, text_key(row)]


def text_key(row: Row) -> str:
    """Hash a row's statement, which is the same in every edition that carries it.

    Editions differ in spacing, in how they garble dashes and quotes, and in whether a function
    to complete follows the statement, so those are left out.
    """
    statement = row["description"].partition(_FUNCTION_REQUEST)[0]
    return _hash(_PUNCTUATION.sub("", statement).split())


def _hash(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def entries() -> list[Entry]:
    """Read the whole table."""
    table: list[Entry] = json.loads(TABLE.read_text(encoding="utf-8"))
    return table


def find_erratum(row: Row) -> Entry | None:
    """Return the erratum for this row, or None if it has none or is already corrected."""
    return _erratum(Reference.from_json(row["reference"]), _entries_of(row))


def corrected(row: Row) -> Row:
    """Return `row` with its erratum applied and its label's flags set, if it has any."""
    reference, listed = Reference.from_json(row["reference"]), _entries_of(row)
    label, notes, changes = reference.label, dict(reference.notes), {}
    added = [Flag.ILL_POSED] if any("flaw" in entry for entry in listed) else []
    if erratum := _erratum(reference, listed):
        label = parse_label(erratum["new"]).as_asked_by(row["description"])
        notes["erratum"] = _note(erratum)
        # The solution gave the old label.
        changes = {"objective": next(iter(label.values), None), "solution": None}
        added += [Flag.SEVERAL_READINGS] * (len(label.values) > 1)
    elif not added:
        return row
    if added:
        notes["flags"] = list(dict.fromkeys([*notes.get("flags", ()), *added]))
    return row | changes | {"reference": replace(reference, label=label, notes=notes).to_json()}


def as_fingerprinted(reference: dict[str, Any]) -> dict[str, Any]:
    """Undo what `corrected` did to a parsed `reference` cell, but for the first errata.

    A dataset's fingerprint covers only those. A later one must not stop stored runs from resuming.
    """
    notes = reference.get("notes", {})
    if "erratum" in notes and _is_later(notes["erratum"]):
        reference["answer"] = notes.pop("erratum")["old"]
    if "flags" in notes:
        notes["flags"] = [flag for flag in notes["flags"] if flag not in LABEL_FLAGS]
        if not notes["flags"]:
            del notes["flags"]
    if not notes:
        reference.pop("notes", None)
    return reference


def _entries_of(row: Row) -> list[Entry]:
    return [entry for key in problem_keys(row) for entry in _by_key().get(key, ())]


def _erratum(reference: Reference, listed: list[Entry]) -> Entry | None:
    if "erratum" in reference.notes:
        return None
    for entry in listed:
        if "old" in entry and parse_label(entry["old"]) == reference.label:
            return entry
    if Flag.DERIVED_FIELD_WRONG in reference.notes.get("flags", ()):
        return {"old": reference.label.answer, "new": None, "evidence": _WITHDRAWN}
    return None


def _note(erratum: Entry) -> dict[str, Any]:
    return {key: erratum[key] for key in ("old", "new", "evidence")}


def _is_later(note: object) -> bool:
    errata = (entry for listed in _by_key().values() for entry in listed if "old" in entry)
    return any(note == _note(erratum) for erratum in errata if not erratum.get("fingerprinted"))


@cache
def _by_key() -> dict[str, list[Entry]]:
    table = defaultdict(list)
    for entry in entries():
        table[entry["key"]].append(entry)
    return table
