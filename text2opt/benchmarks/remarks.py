"""Collects the source, errata and flags of a run's problems, for its summary."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from text2opt.benchmarks.flags import Flag
from text2opt.benchmarks.loading import benchmark_name
from text2opt.files.memory_tables import Source
from text2opt.problem import Row

_MEANINGS: dict[str, str] = {
    Flag.ANSWER_IN_INPUTS: "Test inputs give the answer away",
    Flag.DERIVED_FIELD_WRONG: "The published label rests on a miscomputed field",
    Flag.FILE_MISSING: "A data file is missing, so the label is withdrawn",
    Flag.ILL_POSED: "The text does not determine an answer, so the label is unconfirmed",
    Flag.NO_DESCRIPTION: "No description",
    Flag.SEVERAL_READINGS: "The text has several readings, and each is accepted",
}
_IDS_SHOWN = 5


def remarks(dataset: Source, split: str, rows: Iterable[Row]) -> dict[str, Any]:
    """The summary's `source`, `errata` and `flags` for the problems in `rows`, if they have any."""
    errata, source = [], None
    flags: dict[str, list[str]] = {}
    for row in rows:
        notes = json.loads(row["reference"]).get("notes", {})
        if "erratum" in notes:
            errata.append({"id": row["id"], **notes["erratum"]})
        for flag in notes.get("flags", ()):
            flags.setdefault(flag, []).append(row["id"])
    if name := benchmark_name(dataset):
        from text2opt.benchmarks.downloads import provenance

        source = provenance(name, split)
    found = {"source": source, "errata": errata, "flags": flags}
    return {key: value for key, value in found.items() if value}


def remark_lines(summary: Mapping[str, Any]) -> Iterator[str]:
    """Yield the lines printed after a run: the protocol's rates, the errata and the flags."""
    if rates := summary.get("rates"):
        yield "  ".join(f"{name} {share:.1%}" for name, share in rates.items())
    if errata := summary.get("errata"):
        yield f"Errata changed the label: {_listed([erratum['id'] for erratum in errata])}"
    if cause := summary.get("labels_not_read"):
        yield f"Labels are as the run stored them, since they could not be read again: {cause}"
    for flag, ids in summary.get("flags", {}).items():
        yield f"{_MEANINGS.get(flag, flag)}: {_listed(ids)}"


def _listed(ids: list[str]) -> str:
    more = len(ids) - _IDS_SHOWN
    return ", ".join(ids[:_IDS_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
