"""Writes a dataset as an RL trainer reads it."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from text2opt.benchmarks.forms import check_form, in_form
from text2opt.benchmarks.held_out import Policy, training_rows
from text2opt.benchmarks.loading import public_name
from text2opt.benchmarks.rows import DIFFICULTY, has_own_prompt
from text2opt.benchmarks.sources import with_edition
from text2opt.errors import InputError
from text2opt.files.memory_tables import Source
from text2opt.files.problem_files import as_texts
from text2opt.files.table_writer import check_new_table, write_table
from text2opt.problem import Reference, Row

MAX_REFERENCE_BYTES = 8 * 2**20
"""A trainer sends a reference, files and all, with every reply. `serve` takes twice this."""

_NOTES = {
    "no_hidden_instance": "have no form with a hidden instance, so a guessed answer is rewarded",
    "reworded": "lose their own wording, which has the numbers in it, to get a hidden instance",
    "unlabelled": "have no label, and are left out",
    "too_large": f"hold over {MAX_REFERENCE_BYTES // 2**20} MB of data, and are left out",
}


def _verl(row: Row, source: str, index: int) -> Row:
    return {
        "data_source": source,
        "prompt": row["prompt"],
        "ability": "optimization",
        "reward_model": {"style": "rule", "ground_truth": row["reference"]},
        "extra_info": {"index": index, **_about(row)},
    }


def _openrlhf(row: Row, source: str, _index: int) -> Row:
    return {**_about(row), "datasource": source, "prompt": row["prompt"], "label": row["reference"]}


def _trl(row: Row, _source: str, _index: int) -> Row:
    return {**_about(row), "prompt": row["prompt"], "reference": row["reference"]}


def _about(row: Row) -> Row:
    """No cell is null, so that files from different datasets have one schema and concatenate."""
    return {"id": row["id"], "category": row["category"] or "", DIFFICULTY: row.get(DIFFICULTY, 0)}


FORMATS: dict[str, Callable[[Row, str, int], Row]] = {
    "verl": _verl,
    "openrlhf": _openrlhf,
    "trl": _trl,
}


def export(
    dataset: Source,
    output: str | Path,
    *,
    format: str,
    split: str = "train",
    difficulty: int | str | None = None,
    form: str = "bind",
    test_problems: Policy = "refuse",
) -> dict[str, int]:
    """Write problems for an RL trainer, with their hidden instances and their files.

    Returns the number of problems `exported`, and of those that it warned of on standard error:
    `no_hidden_instance`, `reworded`, `unlabelled` and `too_large`.

    Args:
        dataset: A config, a benchmark, a Hub id, a path, or a table in memory.
        output: A new .parquet or .jsonl file.
        format: "verl", "openrlhf" or "trl".
        split: The dataset's split.
        difficulty: Only this level of `composed`, or a range such as "1..3".
        form: "bind" or "plan", for generated problems that have their numbers in the text.
        test_problems: "refuse", "drop" or "keep" the problems of known test sets.
    """
    if format not in FORMATS:
        raise InputError(f"Unknown format {format!r}; choose from {', '.join(FORMATS)}.")
    check_form(form)
    check_new_table(output := Path(output).expanduser())
    rows = training_rows(dataset, split, test_problems)
    if difficulty is not None:
        rows = _of_levels(rows, _levels(str(difficulty)))
    counts = Counter[str]()
    rows = _prepared(rows, form, counts)
    source = _source_name(dataset)
    try:
        write_table((FORMATS[format](row, source, n) for n, row in enumerate(rows)), output)
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from error
    for note in _notes(counts):
        print(note, file=sys.stderr)
    return {name: counts[name] for name in ("exported", *_NOTES)}


def _source_name(dataset: Source) -> str:
    """The name under which the trainer logs its metrics."""
    if name := public_name(dataset):
        return f"text2opt/{with_edition(name)}"
    return f"text2opt/{Path(dataset).stem}" if isinstance(dataset, str | Path) else "text2opt"


def _levels(text: str) -> range:
    if not (match := re.fullmatch(r"(\d{1,9})(?:\.\.(\d{1,9}))?", text)):
        raise InputError(f"`difficulty=` takes a level or a range such as 1..3, not {text!r}.")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _of_levels(rows: Iterable[Row], levels: range) -> Iterator[Row]:
    found = set()
    for row in rows:
        if level := row.get(DIFFICULTY):
            found.add(level)
            if level in levels:
                yield row
    if not found:
        raise InputError("These problems have no difficulty. Those of composed do.")
    if not any(level in levels for level in found):
        raise InputError(f"No problem has that difficulty; the levels here are {sorted(found)}.")


def _prepared(rows: Iterable[Row], form: str, counts: Counter[str]) -> Iterator[Row]:
    for given in rows:
        reference = Reference.from_json(given["reference"])
        if not reference.label.usable:
            counts["unlabelled"] += 1
            continue
        if (row := in_form(given, form)) is not given:
            counts["reworded"] += "model_written" in reference.notes or has_own_prompt(given)
            reference = Reference.from_json(row["reference"])
        if len(cell := _with_its_files(reference).to_json()) > MAX_REFERENCE_BYTES:
            counts["too_large"] += 1
            continue
        counts.update(exported=1, no_hidden_instance=int(not reference.twins))
        yield row | {"reference": cell}
    if not counts["exported"]:
        raise InputError(" ".join(["No problem is left to export.", *_notes(counts)]))


def _with_its_files(reference: Reference) -> Reference:
    twins = tuple(map(_with_its_files, reference.twins))
    return replace(reference, files=as_texts(reference.files), twins=twins)


def _notes(counts: Counter[str]) -> Iterator[str]:
    return (
        f"{counts[key]:,} of the problems {text}." for key, text in _NOTES.items() if counts[key]
    )
