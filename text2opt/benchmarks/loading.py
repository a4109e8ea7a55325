"""Finds the problems that a name, a Hub id or a path stands for. Readers are imported on use."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from text2opt.errors import InputError
from text2opt.files.memory_tables import MemoryTable, Source
from text2opt.files.records import TABLE_SUFFIXES, Record, read_records
from text2opt.problem import Row

if TYPE_CHECKING:
    from datasets import Dataset

DEFAULT_DATASET = "text2opt"
IN_MEMORY = "<in memory>"
"""What a run's summary calls a dataset that has no name or path."""

_HUB_ID = re.compile(r"[\w-]+/[\w.-]+")


def load_benchmark(name_or_path: Source, split: str = "test", *, errata: bool = True) -> "Dataset":
    """Load problems as a `datasets.Dataset`, with the columns of `load_dataset("text2opt")`.

    Args:
        name_or_path: A config, a benchmark (`NAME` or `NAME@EDITION`), a Hub id, a path, or a
            table in memory.
        split: The dataset's split.
        errata: Correct the labels that are proven wrong.
    """
    from datasets import Dataset

    from text2opt.benchmarks.rows import DIFFICULTY, features
    from text2opt.benchmarks.sources import RULER_SPLIT

    if split == RULER_SPLIT and (name := benchmark_name(name_or_path)):
        from text2opt.benchmarks.downloads import download
        from text2opt.ruler.samples import read_samples

        return Dataset.from_list([sample.row() for sample in read_samples(download(name, split))])
    rows = load_rows(name_or_path, split, errata=errata)
    has_difficulty = all(DIFFICULTY in row for row in rows)
    return Dataset.from_list(rows, features=features(has_difficulty=has_difficulty))


def load_rows(
    name_or_path: Source, split: str = "test", *, errata: bool = True, described: bool = True
) -> list[Row]:
    """The problems of `load_benchmark` as a list. With `described` false, they need no text."""
    return list(stream_rows(name_or_path, split, errata=errata, described=described))


def stream_rows(
    name_or_path: Source, split: str = "test", *, errata: bool = True, described: bool = True
) -> Iterator[Row]:
    """The rows of `load_rows`. A table of questions, of any size, is read a row at a time."""
    from text2opt.benchmarks.bundled import CONFIGS, SFT_CONFIGS, bundled_rows

    name = as_dataset(name_or_path, split)
    name = "default" if name == DEFAULT_DATASET else name
    if isinstance(name, str) and name in CONFIGS:
        yield from bundled_rows(name, split)
    elif name in SFT_CONFIGS:
        from text2opt.benchmarks.sft_splits import split_problems

        yield from split_problems(split)
    else:
        from text2opt.benchmarks.errata import corrected

        for row in _published_rows(name, split):
            if described and not row["description"].strip():
                raise InputError(f"{name}: the problem {row['id']!r} has no description.")
            yield corrected(row) if errata else row


def as_dataset(dataset: Source, split: str) -> str | Path | MemoryTable:
    """Return a name or path unchanged, and any other table as a copy that can be read again."""
    if isinstance(dataset, str | Path | MemoryTable):
        return dataset
    return MemoryTable(dataset, "the dataset", split)


def dataset_name(dataset: Source) -> str:
    """How a run's summary names a dataset."""
    return str(dataset) if isinstance(dataset, str | Path) else IN_MEMORY


def benchmark_name(name_or_path: Source) -> str | None:
    """Return the downloadable benchmark of this name, or None. To mean a path, start with ./"""
    from text2opt.benchmarks.sources import source_name

    if isinstance(name_or_path, str) and (name := source_name(name_or_path.lower())):
        # In another letter case it is more likely a folder, as with a clone of IndustryOR.
        return name if name_or_path.islower() or not Path(name_or_path).exists() else None
    return None


def public_name(dataset: Source) -> str | None:
    """The name of the config or benchmark that `dataset` stands for, or None for other data."""
    from text2opt.benchmarks.bundled import CONFIGS

    if not isinstance(dataset, str):
        return None
    name = "default" if dataset == DEFAULT_DATASET else dataset
    return name if name in CONFIGS else benchmark_name(dataset)


def fingerprint(rows: Iterable[Row]) -> str:
    """Hash the id, description, data and label of each of `rows`.

    Rounding and later errata are left out, so stored runs still resume and submissions are still
    accepted after a release that reads labels better.
    """
    digest = hashlib.sha256()
    for row in rows:
        cell = row["reference"]
        if may_be_adjusted(cell):
            cell = json.dumps(_as_published(json.loads(cell)))
        digest.update(json.dumps([row["id"], row["description"], cell]).encode())
    return digest.hexdigest()[:16]


def may_be_adjusted(cell: str) -> bool:
    """A quick test of a `reference` cell for a label that is rounded, corrected or flagged."""
    return '"rounding"' in cell or '"erratum"' in cell or '"ill_posed"' in cell


def _as_published(reference: dict[str, Any]) -> dict[str, Any]:
    from text2opt.benchmarks.errata import as_fingerprinted

    for case in (reference, *reference.get("twins", ())):
        case.pop("rounding", None)
    return as_fingerprinted(reference)


def _published_rows(name_or_path: str | Path | MemoryTable, split: str) -> Iterable[Row]:
    from text2opt.benchmarks import formats
    from text2opt.benchmarks.bundled import CONFIGS
    from text2opt.benchmarks.formats import named, questions
    from text2opt.benchmarks.sources import (
        BENCHMARKS,
        EDITIONS,
        RULER_SPLIT,
        SOURCES,
        HubDataset,
        find_source,
    )

    if isinstance(name_or_path, MemoryTable):
        return questions.to_rows(name_or_path, name_or_path.name)
    if name := benchmark_name(name_or_path):
        from text2opt.benchmarks.downloads import download, hub_revision

        if isinstance(source := find_source(name, split), HubDataset):
            records = hub_table(source.repo, split, hub_revision(source.repo))
            return questions.to_rows(records, source.repo)
        if split == RULER_SPLIT:
            raise InputError(
                "The RULER samples are retrieval tasks, which no solver grades; "
                f"read them with text2opt.load_benchmark({name!r}, {split!r})."
            )
        return named.READERS.get(name, formats.read)(download(name, split), split)
    may_be_a_name = isinstance(name_or_path, str) and not Path(name_or_path).exists()
    if may_be_a_name and (added := BENCHMARKS.admit(str(name_or_path))) in BENCHMARKS:
        return questions.to_rows(MemoryTable(BENCHMARKS[added](split), added, split), added)
    name, path = str(name_or_path), Path(name_or_path).expanduser()
    if name and (path.exists() or path.suffix.lower() in TABLE_SUFFIXES):
        return formats.read(path, split)
    if is_hub_id(name):
        return questions.to_rows(hub_table(name, split), name)
    bare, _, edition = name.lower().partition("@")
    if bare in SOURCES:
        choices = f"choose from {', '.join(EDITIONS[bare])}" if bare in EDITIONS else "leave it out"
        raise InputError(f"{bare} has no edition {edition!r}; {choices}.")
    names = [*(each for each in SOURCES if "@" not in each), *BENCHMARKS]
    raise InputError(
        f"The dataset {name!r} is not a file, a folder, a Hub id, a config "
        f"({', '.join(CONFIGS)}) or a benchmark ({', '.join(names)})."
    )


def table_records(dataset: Source, split: str) -> Iterator[Record]:
    """Yield the raw rows of `dataset`: a file, a folder's tables for `split`, or a Hub dataset."""
    path = Path(str(dataset)).expanduser()
    if not path.exists():
        yield from hub_table(str(dataset), split) if is_hub_id(dataset) else ()
        return
    from text2opt.benchmarks.formats.questions import COLUMNS

    tables = sorted(file for file in path.rglob("*") if file.suffix.lower() in TABLE_SUFFIXES)
    named = [file for file in tables if split in str(file.relative_to(path)).lower()]
    for file in named or tables or [path]:
        yield from read_records(file, COLUMNS)


def is_hub_id(name: object) -> bool:
    """Whether this is OWNER/NAME, and neither a path that exists nor the name of a table."""
    if not isinstance(name, str) or name.lower().endswith((*TABLE_SUFFIXES, ".gz", ".xlsx")):
        return False
    return bool(_HUB_ID.fullmatch(name)) and not os.path.exists(name)


def hub_table(repo: str, split: str, revision: str | None = None) -> MemoryTable:
    """Load `split` of the Hub dataset `repo`, at `revision` if given."""
    from datasets import load_dataset

    from text2opt.models.keys import export_hub_token

    export_hub_token()
    try:
        dataset = load_dataset(repo, split=split, revision=revision)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{repo!r} did not load from the Hub, and is no file: {cause}") from error
    return MemoryTable(dataset, repo, split)
