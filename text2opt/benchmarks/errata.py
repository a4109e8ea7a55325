"""Corrects the labels of other people's benchmarks that are proven wrong."""

import hashlib
import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from text2opt.benchmarks.flags import Flag
from text2opt.labels import parse_label
from text2opt.problem import Reference, Row

TABLE = Path(__file__).with_name("errata.json")

_FUNCTION_REQUEST = "\n\nComplete the function `"
_PUNCTUATION = re.compile("[\u2019\u201c\u201d\u2014]|\xe2\u20ac.")
"""Curly quotes and dashes, as they are and as UTF-8 misread as Windows-1252."""
_WITHDRAWN = (
    "The label was solved with a miscomputed field, so it is the optimum of another problem. "
    "`text2opt verify` finds the right one."
)


def problem_key(row: Row) -> str:
    """Hash a row's content, so that an erratum never applies to a revised or namesake problem.

    Ids shift between copies of a table, so a question with no data is known by its words.
    """
    if row["data"]:
        content = [row["id"], json.loads(row["data"], parse_int=float)]
    else:
        content = row["description"].split()
    return _hash(content)


def text_key(row: Row) -> str:
    """Hash a row's statement, which is the same in every edition that carries it.

    Editions differ in spacing, in how they garble dashes and quotes, and in whether a function
    to complete follows the statement, so those are left out.
    """
    statement = row["description"].partition(_FUNCTION_REQUEST)[0]
    return _hash(_PUNCTUATION.sub("", statement).split())


def _hash(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def find_erratum(row: Row) -> dict[str, Any] | None:
    """Return the erratum for this row, or None if it has none or is already corrected."""
    reference, erratum = Reference.from_json(row["reference"]), _by_key().get(problem_key(row))
    if "erratum" in reference.notes:
        return None
    if erratum and parse_label(erratum["old"]) == reference.label:
        return erratum
    if Flag.DERIVED_FIELD_WRONG in reference.notes.get("flags", ()):
        return {"old": reference.label.answer, "new": None, "evidence": _WITHDRAWN}
    return None


def corrected(row: Row) -> Row:
    """Return `row` with its erratum applied, if it has one."""
    if not (erratum := find_erratum(row)):
        return row
    reference = Reference.from_json(row["reference"])
    label = parse_label(erratum["new"]).as_asked_by(row["description"])
    notes = {**reference.notes, "erratum": _note(erratum)}
    return row | {
        "reference": replace(reference, label=label, notes=notes).to_json(),
        "objective": next(iter(label.values), None),
        "solution": None,  # it gave the old label
    }


def is_fingerprinted(note: object) -> bool:
    """Whether a dataset's fingerprint covers the erratum that left this note in a reference.

    Only the first errata are covered. A later one must not stop stored runs from resuming.
    """
    later = (erratum for erratum in _by_key().values() if not erratum.get("fingerprinted"))
    return all(note != _note(erratum) for erratum in later)


def _note(erratum: dict[str, Any]) -> dict[str, Any]:
    return {key: erratum[key] for key in ("old", "new", "evidence")}


@cache
def _by_key() -> dict[str, dict[str, Any]]:
    return {erratum["key"]: erratum for erratum in json.loads(TABLE.read_text(encoding="utf-8"))}
