"""A file of responses, each paired with its reference and grouped by the model that wrote it."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from text2opt.benchmarks.loading import DEFAULT_DATASET, as_dataset, dataset_name, stream_rows
from text2opt.benchmarks.remarks import remarks
from text2opt.errors import InputError
from text2opt.files.disk_dict import DiskDict
from text2opt.files.memory_tables import MemoryTable, Source
from text2opt.grading.replies import Response, Samples
from text2opt.problem import Reference
from text2opt.responses.pairing import Pairing
from text2opt.responses.problem_index import ProblemIndex
from text2opt.responses.reply_rows import (
    ReplyRow,
    benchmark_of,
    check_columns,
    read_reply_rows,
    read_stored_rows,
)

MAX_MODELS = 200
OUTSIDE = "outside_dataset"
"""Set in a result that was graded by its row's own answer, as the dataset lacks the problem."""

_SUBMISSION_DATASET = "dcp-bench"
_MOST_HELD, _ROW_OVERHEAD = 8_000_000, 500  # in characters


class _PairedRow(NamedTuple):
    row: ReplyRow
    responses: list[Response]


class ResponseFile:
    """The replies in the file or table `path`. A large file is read afresh on each pass.

    Problems are looked up in the `split` of `dataset`. `columns` maps a role, such as `response`,
    to the column that has it, where that has no usual name.
    """

    def __init__(
        self,
        path: Path | MemoryTable,
        dataset: Source | None = None,
        split: str = "test",
        columns: Mapping[str, str] | None = None,
    ) -> None:
        self.path, self._split = path, split
        self.dataset = None if dataset is None else as_dataset(dataset, split)
        self._columns = check_columns(columns or {})
        self.is_submission = False
        """DCP-Bench's format, with a bare program as `model`. Known once a pass has begun."""
        self.skipped_ids: set[str] = set()
        """Those of a submission that are not in the dataset, which DCP-Bench passes over too."""
        self.notices: dict[str | None, list[str]] = {}
        """By model, after a pass. The model is None where the file names none."""
        self.benchmarks: DiskDict[str, str] = DiskDict()
        """By id, after a pass: the benchmark of each problem whose row names one."""
        self._is_stored_form = True
        self._index: ProblemIndex | None = None
        self._reference = lru_cache(maxsize=64)(self._parse_reference)
        self._held: list[_PairedRow] | None = None
        self._room = _MOST_HELD

    def _problems(self) -> ProblemIndex:
        if self._index is None:
            self._index = ProblemIndex(stream_rows(self.dataset or DEFAULT_DATASET, self._split))
        return self._index

    def load_named_dataset(self) -> None:
        """Load the dataset now, so that its faults are not reported against a line of this file."""
        if self.dataset is not None:
            self._problems()

    def dataset_identity(self) -> dict[str, str | None]:
        """The dataset's part of run.json. Call it after a pass, which shows if any row used one."""
        if self._index is None:
            return {"dataset": None}
        return {
            "dataset": dataset_name(self.dataset or DEFAULT_DATASET),
            "split": self._split,
            "dataset_fingerprint": self._index.fingerprint,
        }

    @property
    def dataset_size(self) -> int:
        """The number of the dataset's problems, or zero if no row needed the dataset."""
        return len(self._index or ())

    def is_in_dataset(self, id: str) -> bool:
        """Whether the dataset has this id. False if no row needed the dataset."""
        return self._index is not None and id in self._index

    def category(self, id: str) -> dict[str, Any]:
        """What a result of this problem says of its place in the dataset, if one was used."""
        if self._index is None:
            return {}
        category = self._index.category(id)
        return {"category": category} | ({} if category or id in self._index else {OUTSIDE: True})

    def dataset_remarks(self, is_used: Callable[[str], bool]) -> dict[str, Any]:
        """The source, errata and flags of the problems whose id `is_used`."""
        if self._index is None:
            return {}
        return remarks(self.dataset or DEFAULT_DATASET, self._split, self.references(is_used))

    def references(self, is_used: Callable[[str], bool]) -> Iterator[dict[str, Any]]:
        """The `id` and `reference` of each of the dataset's problems whose id `is_used`."""
        cells = () if self._index is None else self._index.references()
        return ({"id": id, "reference": cell} for id, cell in cells if is_used(id))

    def __iter__(self) -> Iterator[Response]:
        return (response for _, response in self.with_models())

    def with_models(self) -> Iterator[tuple[str | None, Response]]:
        """Every reply after its model's name. Each model's samples are numbered apart."""
        return ((row.model, one) for row, responses in self._rows() for one in responses)

    def copies(self, scratch: Path) -> dict[str | None, Path]:
        """For each model, the file that its run folder is to keep. Call it after a pass.

        That is the file itself, if it has one model and plainly gives each reply's id. Otherwise
        JSONL of that form is written into `scratch`, so that reports need no dataset to read it.
        """
        if self._is_stored_form and len(self.notices) == 1 and isinstance(self.path, Path):
            return dict.fromkeys(self.notices, self.path)
        paths = {model: scratch / f"{number}.jsonl" for number, model in enumerate(self.notices)}
        with ExitStack() as stack:
            files = {model: stack.enter_context(path.open("w")) for model, path in paths.items()}
            for row, responses in self._rows():
                print(
                    json.dumps(row.to_stored(responses[0].id), default=str), file=files[row.model]
                )
        return paths

    def of_model(self, model: str | None, copy: Path) -> Iterator[Response]:
        """One model's replies. A file too large to hold is read from that model's `copy`, as the
        original may change during a long run."""
        if self._held is None:
            rows = self._paired(read_reply_rows(copy, {}), self._pairing())
        else:
            rows = (paired for paired in self._held if paired.row.model == model)
        return (response for _, responses in rows for response in responses)

    def _rows(self) -> Iterator[_PairedRow]:
        if self._held is not None:
            yield from self._held
            return
        held: list[_PairedRow] = []
        for paired in self._read():
            if self._room >= 0:
                self._room -= _size(paired)
                held.append(paired)
            else:
                held.clear()
            yield paired
        self._held = held if self._room >= 0 else None

    def _read(self) -> Iterator[_PairedRow]:
        """A pass over the file, with the checks that concern the whole of it."""
        failed: Counter[str | None] = Counter()
        models: dict[str | None, str] = {}
        pairing = self._pairing()
        for paired in self._paired(self._answered_rows(failed), pairing):
            if paired.row.model not in models:
                models[paired.row.model] = paired.row.where
                _check_models(models)
            id = paired.responses[0].id
            self._is_stored_form &= paired.row.stored_id == id
            if (name := benchmark_of(id, paired.row.fields)) and not self.is_in_dataset(id):
                self.benchmarks[id] = name
            yield paired
        if self.skipped_ids and not models:
            raise InputError(
                f"{self.path} has `model` and no `response`, as a DCP-Bench submission does, but "
                f"none of its ids, such as {min(self.skipped_ids)!r:.60}, is in {self.dataset}; "
                'if it has replies, name their column with `columns={"response": NAME}`.'
            )
        if not models:
            cause = ": every request of the batch failed" if failed else ""
            raise InputError(f"{self.path} holds no responses{cause}.")
        pairing.check()
        self.notices = {model: list(pairing.notices(model)) for model in models}
        for model in failed.keys() & models.keys():
            self.notices[model].append(f"Failed requests, which are left out: {failed[model]:,}.")

    def _answered_rows(self, failed: Counter[str | None]) -> Iterator[ReplyRow]:
        for row in read_reply_rows(self.path, self._columns):
            if row.is_program:
                self.is_submission, self.dataset = True, self.dataset or _SUBMISSION_DATASET
            if row.replies is None:
                failed[row.model] += 1
                self._is_stored_form = False
            else:
                yield row

    def _pairing(self) -> Pairing:
        name = self.dataset or DEFAULT_DATASET
        names_split = self.dataset is None or self._split != "test"
        return Pairing(
            self._problems,
            self._reference,
            f"the {self._split} split of {name}" if names_split else str(name),
            dataset_first=self.dataset is not None,
        )

    def _paired(self, rows: Iterator[ReplyRow], pairing: Pairing) -> Iterator[_PairedRow]:
        samples: defaultdict[str | None, Samples] = defaultdict(Samples)
        for row in rows:
            if row.is_program and "id" in row.ids and row.ids["id"] not in self._problems():
                self.skipped_ids.add(row.ids["id"])
                continue
            try:
                id, reference = pairing.pair(row)
                responses = samples[row.model].number(id, row.replies or [""], reference)
            except InputError as error:
                raise InputError(f"{row.where}: {error}.") from error
            yield _PairedRow(row, responses)

    def _parse_reference(self, cell: str) -> Reference:
        self._room -= len(cell)
        return Reference.from_json(cell)


def replies_with_rows(copy: Path) -> Iterator[tuple[Response, dict[str, Any]]]:
    """Every reply in a run folder's copy, with the id and number that grading gave it, and the
    rest of its row. References are left empty, so no dataset is needed."""
    samples = Samples()
    for id, replies, fields in read_stored_rows(copy):
        for response in samples.number(id, replies, Reference()):
            yield response, fields


def _size(paired: _PairedRow) -> int:
    """About how many characters it takes to hold a row."""
    texts = sum(
        len(cell if isinstance(cell, str) else str(cell)) for cell in paired.row.fields.values()
    )
    return texts + sum(
        _ROW_OVERHEAD + len(each.reply) + len(each.reference.data or "")
        for each in paired.responses
    )


def _check_models(models: Mapping[str | None, str]) -> None:
    """`models` gives the place of each one's first row."""
    remedy = 'if the column does not name language models, add `columns={"model": ""}`'
    if None in models and len(models) > 1:
        raise InputError(f"{models[None]}: this row names no model, but others do; {remedy}.")
    if len(models) > MAX_MODELS:
        raise InputError(
            f"{[*models.values()][-1]}: the file has over {MAX_MODELS} models; {remedy}."
        )
