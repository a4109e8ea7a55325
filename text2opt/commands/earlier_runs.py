"""Reads a dataset as text2opt 0.1 did, so that the replies that it paid for still answer it.

That release ignored a dataset's own prompts, and took no id from a column such as `task_id`.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from text2opt.benchmarks.errata import corrected
from text2opt.benchmarks.formats import questions
from text2opt.benchmarks.loading import load_rows, table_records
from text2opt.benchmarks.rows import usual_prompt
from text2opt.errors import InputError
from text2opt.files.memory_tables import Source
from text2opt.files.records import Record
from text2opt.problem import Row
from text2opt.runs.grid import stored_identity

_IGNORED_COLUMNS = ("task_id", "question_id", "instance_id", "custom_id", "prompt")


def is_first_release(folder: Path) -> bool:
    """Whether that release began an `eval` there. Only run.json tells: a resume renews the rest."""
    stored = stored_identity(folder)
    return stored is not None and "own_prompts" not in stored


def first_release_readings(dataset: Source, split: str) -> Iterator[list[Row]]:
    """What that release may have read. The run's fingerprint tells which of them it did."""
    with suppress(InputError):
        yield [row | {"prompt": usual_prompt(row)} for row in load_rows(dataset, split)]
    with suppress(InputError):
        records = (
            Record(where, {name: fields[name] for name in fields if name not in _IGNORED_COLUMNS})
            for where, fields in table_records(dataset, split)
        )
        yield list(map(corrected, questions.to_rows(records, str(dataset))))
