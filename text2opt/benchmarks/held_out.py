"""Keeps test problems out of training data."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from text2opt.benchmarks.bundled import DATA
from text2opt.benchmarks.errata import text_key
from text2opt.benchmarks.loading import public_name, stream_rows
from text2opt.errors import InputError
from text2opt.files.memory_tables import Source
from text2opt.models.base import digest
from text2opt.problem import Row

Policy = Literal["refuse", "drop", "keep"]
"""What to do with the test problems among training data."""

INDEX = Path(__file__).with_name("held_out.json")
"""The `statement_hash` of other people's test problems, so that a check downloads nothing."""


def training_rows(dataset: Source, split: str, policy: Policy) -> Iterator[Row]:
    """Yield the problems of a dataset's split for training, applying `policy` to test problems.

    A refusal is raised after the last row, so that it can say how many there are.
    """
    if policy not in get_args(Policy):
        raise InputError(f"`test_problems=` takes refuse, drop or keep, not {policy!r}.")
    rows = stream_rows(dataset, split)
    if policy == "keep":
        yield from rows
        return
    if (name := public_name(dataset)) and "train" not in split:
        next(rows)  # a split that does not exist has its own error
        raise InputError(
            f"The split {split!r} of {name} holds test problems. To use them all the same, as for "
            'validation, set `test_problems="keep"`.'
        )
    kept, count, example = 0, 0, ""
    for row in rows:
        if home := _test_set_of(row):
            count, example = count + 1, example or f"{row['id']!r}, which is in {home}"
        else:
            kept += 1
            yield row
    found = f"{count:,} of the {kept + count:,} problems are test problems, such as {example}"
    if count and (policy == "refuse" or not kept):
        remedy = '`test_problems="drop"` to leave them out, or ' * bool(kept)
        raise InputError(f'{found}. Set {remedy}`test_problems="keep"` to use them.')
    if count:
        print(f"{found}. They are left out.", file=sys.stderr)


def refuse_overlap(training: Sequence[Row], held_out: Iterable[Row], name: str) -> None:
    """Raise InputError if a `training` problem is also in `held_out`, the dataset called `name`."""
    seen = {trait for row in held_out for trait in _traits(row)}
    if shared := [row["id"] for row in training if not seen.isdisjoint(_traits(row))]:
        raise InputError(
            f"{len(shared):,} of the training problems, such as {shared[0]!r}, are also in {name}."
        )


def statement_hash(row: Row) -> str:
    """48 bits, so a million training problems meet a false match once in 30,000 times."""
    return text_key(row)[:12]


def _test_set_of(row: Row) -> str | None:
    return next(filter(None, map(_test_sets().get, (statement_hash(row), *_traits(row)))), None)


@cache
def _test_sets() -> dict[str, str]:
    """The test set of each trait of our own problems, and of each statement of other people's."""
    import pyarrow.parquet as pq

    index = json.loads(INDEX.read_text(encoding="utf-8"))
    homes = {each: name for name, hashes in index.items() for each in hashes.split()}
    columns = ["category", "description", "data", "reference"]
    for path in DATA.glob("*/test/*.parquet"):
        for row in pq.ParquetFile(path).read(columns).to_pylist():
            homes |= dict.fromkeys(_traits(row), "text2opt's test split")
    return homes


def _traits(row: Row) -> Iterator[str]:
    """Hashes of the row's instance and of its wording. Rows that share one are the same problem."""
    reference = json.loads(row["reference"])
    if instance := json.loads(row["data"] or "null"):
        yield digest("instance", row["category"], instance)
    # Where the program is given its data or files, many problems share their words.
    given = reference.get("data"), reference.get("files")
    yield digest("words", " ".join(row["description"].split()), given)
