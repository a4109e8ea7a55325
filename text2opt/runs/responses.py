"""A file of responses, each paired with its reference."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from text2opt.benchmarks.loading import DEFAULT_DATASET, fingerprint, stream_rows
from text2opt.benchmarks.remarks import remarks
from text2opt.errors import InputError
from text2opt.grading.references import ANSWER_COLUMNS, as_reference, has_reference, row_id
from text2opt.grading.replies import Response, Samples, as_replies
from text2opt.problem import Reference, Row
from text2opt.records import TOTAL, first_column, read_records
from text2opt.spill import SpillMap

_RESPONSE_COLUMNS = ("response", "reply", "completion", "prediction")

_SUBMISSION_COLUMN, _SUBMISSION_DATASET = "model", "dcp-bench"
_COLUMNS = ("id", "reference", "data", _SUBMISSION_COLUMN, *_RESPONSE_COLUMNS, *ANSWER_COLUMNS)
_MOST_HELD, _ROW_OVERHEAD = 8_000_000, 500  # in characters


class ResponseFile:
    """A large file is read afresh on each pass, so that it is never held in memory."""

    def __init__(self, path: Path, dataset: str | None = None, split: str = "test") -> None:
        self.path, self._dataset, self._split = path, dataset, split
        self.is_submission = False
        """DCP-Bench's format, with a bare program as `model`. Known once a pass has begun."""
        self.skipped_ids: set[str] = set()
        """Those of a submission that are not in the dataset, which DCP-Bench passes over too."""
        self._fingerprint: str | None = None
        self._reference = lru_cache(maxsize=64)(self._parse_reference)
        self._held: list[Response] | None = None
        self._room = _MOST_HELD

    @cached_property
    def _problems(self) -> SpillMap[str, str]:
        """The reference of each id."""
        problems: SpillMap[str, str] = SpillMap()

        def keep(row: Row) -> Row:
            problems[row["id"]] = row["reference"]
            return row

        rows = stream_rows(self._dataset or DEFAULT_DATASET, self._split)
        self._fingerprint = fingerprint(map(keep, rows))
        return problems

    def dataset_identity(self) -> dict[str, str | None]:
        """Call after a pass, which shows whether any row needed the dataset."""
        if self._fingerprint is None:
            return {"dataset": None}
        return {
            "dataset": self._dataset or DEFAULT_DATASET,
            "split": self._split,
            "dataset_fingerprint": self._fingerprint,
        }

    @property
    def dataset_size(self) -> int:
        """Zero if no row needed the dataset."""
        return len(self._problems) if self._fingerprint else 0

    def dataset_remarks(self, is_used: Callable[[str], bool]) -> dict[str, Any]:
        if not self.dataset_size:
            return {}
        rows = ({"id": id, "reference": cell} for id, cell in self._problems.items() if is_used(id))
        return remarks(self._dataset or DEFAULT_DATASET, self._split, rows)

    def __iter__(self) -> Iterator[Response]:
        if self._held is not None:
            yield from self._held
            return
        held: list[Response] = []
        for response in self._read():
            self._room -= _ROW_OVERHEAD + len(response.reply) + len(response.reference.data or "")
            if self._room >= 0:
                held.append(response)
            yield response
        self._held = held if self._room >= 0 else None

    def _read(self) -> Iterator[Response]:
        samples = Samples()
        for position, (where, fields) in enumerate(read_records(self.path, _COLUMNS), 1):
            id = row_id(fields.get("id"))
            if position == 1 and _is_submission(fields):
                self.is_submission, self._dataset = True, self._dataset or _SUBMISSION_DATASET
            if self.is_submission and id is not None and id not in self._problems:
                self.skipped_ids.add(id)
                continue
            try:
                replies = _replies(fields, self.is_submission)
                if not any(replies) and TOTAL.fullmatch(id or ""):
                    continue
                reference = self._find_reference(id, fields)
                yield from samples.number(id or _unnamed(position), replies, reference)
            except InputError as error:
                raise InputError(f"{where}: {error}.") from error
        if self.skipped_ids and not samples:
            raise InputError(
                f"{self.path} has `model` and no `response`, as a DCP-Bench submission does, but "
                f"none of its ids, such as {min(self.skipped_ids)!r:.60}, is in {self._dataset}."
            )
        if not samples:
            raise InputError(f"{self.path} holds no responses.")

    def load_named_dataset(self) -> None:
        """So that its faults are reported as its own, and not against a line of this file."""
        if self._dataset is not None:
            _ = self._problems

    def _parse_reference(self, cell: str) -> Reference:
        self._room -= len(cell)
        return Reference.from_json(cell)

    def _find_reference(self, id: str | None, fields: Mapping[str, Any]) -> Reference:
        has_own = has_reference(fields)
        looks_up = self._dataset is not None or not has_own
        if looks_up and id is not None and (cell := self._problems.get(id)):
            return self._reference(cell)
        if has_own:
            return as_reference(fields)
        if id is None:
            raise InputError(f"found {', '.join(fields)}, but a row needs an `id` or an `answer`")
        raise InputError(
            f"the id {id!r} is not in the {self._split} split of "
            f"{self._dataset or DEFAULT_DATASET}, and the row has no `answer` of its own"
        )


def replies_with_rows(path: Path) -> Iterator[tuple[Response, dict[str, Any]]]:
    """Every reply, with the id and number that grading gives it, and the rest of its row.
    References are left empty, so no dataset is needed."""
    samples, columns = Samples(), (*_RESPONSE_COLUMNS, _SUBMISSION_COLUMN)
    for position, (where, fields) in enumerate(read_records(path, ("id", *columns)), 1):
        try:
            replies = as_replies(fields.pop(first_column(columns, fields) or "", None))
        except InputError as error:
            raise InputError(f"{where}: {error}.") from error
        id = row_id(fields.get("id")) or _unnamed(position)
        for response in samples.number(id, replies, Reference()):
            yield response, fields


def _unnamed(position: int) -> str:
    return f"row-{position}"


def _is_submission(fields: Mapping[str, Any]) -> bool:
    """Beside a reply or an answer, `model` names the language model instead."""
    is_ours = has_reference(fields) or first_column(_RESPONSE_COLUMNS, fields)
    return "id" in fields and _SUBMISSION_COLUMN in fields and not is_ours


def _replies(fields: Mapping[str, Any], is_submission: bool) -> list[str]:
    columns = (_SUBMISSION_COLUMN,) if is_submission else _RESPONSE_COLUMNS
    column = first_column(columns, fields)
    if column is None:
        raise InputError(f"found {', '.join(fields)}, but no `{columns[0]}`")
    return as_replies(fields[column])
