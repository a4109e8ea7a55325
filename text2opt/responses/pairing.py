"""Decides which problem each row of replies answers, so that it meets no other problem's label."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from text2opt.errors import InputError
from text2opt.files.disk_dict import DiskDict
from text2opt.grading.references import as_reference, has_reference
from text2opt.problem import Reference
from text2opt.responses.problem_index import ProblemIndex, plain_words
from text2opt.responses.reply_rows import ReplyRow, named_benchmark, unnamed_id

_SAME_ANSWER = 1e-2
"""A relative tolerance. It is loose, as it tells problems apart and grades nothing."""


class Pair(NamedTuple):
    """The problem that a row answers."""

    id: str
    reference: Reference


class Event(Enum):
    """What is counted of the rows, for the checks and notices that concern the whole file."""

    FOUND = auto()
    RENUMBERED = auto()
    OTHER_QUESTION = auto()
    NOT_FOUND = auto()
    UNCHECKED = auto()
    SAME_ANSWER = auto()
    OTHER_ANSWER = auto()


class Pairing:
    """Pairs the rows of one pass over a file with their problems.

    `problems` loads the dataset on first use, `parse` reads one of its references, and `dataset`
    is its name in messages. With `dataset_first`, a row's own answer serves only if the dataset
    lacks the problem.
    """

    def __init__(
        self,
        problems: Callable[[], ProblemIndex],
        parse: Callable[[str], Reference],
        dataset: str,
        *,
        dataset_first: bool,
    ) -> None:
        self._problems, self._parse = problems, parse
        self._dataset, self._dataset_first = dataset, dataset_first
        self._counts: defaultdict[str | None, Counter[Event]] = defaultdict(Counter)
        self._first_row: dict[Event, str] = {}
        self._unnamed: DiskDict[str, str] = DiskDict()
        self._benchmarks: DiskDict[str, str] = DiskDict()
        self._turns: Counter[tuple[str | None, str]] = Counter()

    def pair(self, row: ReplyRow) -> Pair:
        """The row's problem. Raises `InputError` if that is not certain."""
        has_own = has_reference(row.fields)
        if has_own and not self._dataset_first:
            return self._own(row)
        if id := self._by_question(row, row.question) if row.question else self._by_id(row):
            self._note(row, Event.FOUND)
            return Pair(id, self._reference(id))
        if not has_own:
            raise InputError(self._why_not_found(row))
        self._note(row, Event.OTHER_QUESTION if row.question else Event.NOT_FOUND)
        id, reference = self._own(row)
        return Pair(f"{id} (own)" if id in self._problems() else id, reference)

    def _reference(self, id: str) -> Reference:
        return self._parse(self._problems().reference(id))

    def _note(self, row: ReplyRow, event: Event) -> None:
        self._counts[row.model][event] += 1
        self._first_row.setdefault(event, row.where)

    def _own(self, row: ReplyRow) -> Pair:
        reference = as_reference({**row.fields, "question": row.question})
        if id := next(iter(row.ids.values()), None):
            # Benchmarks each number their own problems, so only the first keeps the bare id.
            if benchmark := named_benchmark(row.fields):
                first = self._benchmarks[id] = self._benchmarks.get(id) or benchmark
                id = id if first == benchmark else f"{id} ({benchmark})"
            return Pair(id, reference)
        id = unnamed_id(row.position)
        if row.question and not row.is_prompt:  # Rows that repeat a problem are its samples.
            problem = (plain_words(row.question), reference.label.answer, reference.data)
            key = hashlib.sha256(ascii(problem).encode()).hexdigest()
            id = self._unnamed[key] = self._unnamed.get(key) or id
        return Pair(id, reference)

    def _by_id(self, row: ReplyRow) -> str | None:
        found = {column: id for column, id in row.ids.items() if id in self._problems()}
        if len(set(found.values())) > 1:
            claims = " and ".join(f"its {column} {id!r}" for column, id in found.items())
            raise InputError(
                f"{claims} are different problems of {self._dataset}; "
                'choose with `columns={"id": NAME}`'
            )
        id = next(iter(found.values()), None)
        if id is not None:
            self._note(row, self._compare_answers(row, id))
        return id

    def _by_question(self, row: ReplyRow, question: str) -> str | None:
        ids, is_exact, is_one_question = self._problems().match(question, row.ids.values())
        if not ids:
            return None
        if not is_one_question:
            raise InputError(
                f"its prompt holds the questions of both {ids[0]!r} and {ids[-1]!r} in "
                f"{self._dataset}, so the row needs an `id` that says which was asked"
            )
        id = ids[0] if len(ids) == 1 else self._among_repeats(row, ids)
        # More words in a question, with another answer, are another edition and not a prompt.
        is_longer = not is_exact and not row.is_prompt
        if is_longer and self._compare_answers(row, id) is Event.OTHER_ANSWER:
            return None
        if row.ids and id not in row.ids.values():
            self._note(row, Event.RENUMBERED)
        return id

    def _among_repeats(self, row: ReplyRow, ids: list[str]) -> str:
        """Choose among problems that have the same words. Identical ones take replies in turn."""
        ids = [id for id in ids if self._compare_answers(row, id) is Event.SAME_ANSWER] or ids
        first = self._problems().reference(ids[0])
        for other in ids[1:]:
            if self._problems().reference(other) != first:
                raise InputError(
                    f"its question is that of both {ids[0]!r} and {other!r} in {self._dataset}, "
                    "whose labels or data differ, so the row needs an `id` that says which"
                )
        turn = self._turns[row.model, ids[0]]
        self._turns[row.model, ids[0]] += 1
        return ids[turn % len(ids)]

    def _compare_answers(self, row: ReplyRow, id: str) -> Event:
        """Compare the answer that a row brings, if any, with the dataset's for this id."""
        if not has_reference(row.fields):
            return Event.UNCHECKED
        try:
            own, label = as_reference(row.fields).label, self._reference(id).label
        except InputError:  # The dataset's label is used, so the row's need not be readable.
            return Event.UNCHECKED
        if own.answer is None or label.answer is None:
            return Event.UNCHECKED
        is_same = own.answer == label.answer or any(
            math.isclose(a, b, rel_tol=_SAME_ANSWER) for a in own.values for b in label.values
        )
        return Event.SAME_ANSWER if is_same else Event.OTHER_ANSWER

    def _why_not_found(self, row: ReplyRow) -> str:
        id = next(iter(row.ids.values()), None)
        if row.question:
            return (
                f"its question is not in {self._dataset}, and the row has no `answer` of its own; "
                "give `dataset=` the edition that was asked or, if "
                f"{row.question!r:.50} is no question, "
                'add `columns={"question": ""}`'
            )
        if id is not None:
            return (
                f"the id {id!r} is not in {self._dataset}, and the row has no `answer` of its own"
            )
        return (
            f"found {', '.join(row.fields) or 'only a reply'}, but a row needs an `id`, its "
            '`question` or an `answer`; `columns={"id": NAME}` names a column of ids'
        )

    def check(self) -> None:
        """After the last row, refuse a file that as a whole answers other problems."""
        total = sum(self._counts.values(), Counter[Event]())
        if total[Event.OTHER_QUESTION] and not total[Event.FOUND]:
            raise InputError(
                f"{self._first_row[Event.OTHER_QUESTION]}: neither this question nor any other is "
                f"in {self._dataset}, which may be another edition; leave out `dataset=` to "
                "grade by the file's own answers."
            )
        if differing := total[Event.OTHER_ANSWER]:
            compared = differing + total[Event.SAME_ANSWER]
            # Corrections change some labels. Positions shift all that follow a dropped row.
            least, share = (2, 0.1) if self._problems().ids_are_positions else (10, 0.5)
            if differing >= least and differing > share * compared:
                raise InputError(
                    f"{self._first_row[Event.OTHER_ANSWER]}: this and {differing - 1:,} more of "
                    f"{compared:,} rows have another answer than their id has in {self._dataset}, "
                    "which may number its problems otherwise; leave out `dataset=` to grade by "
                    "the file's own answers or, if the ids are right, "
                    'add `columns={"answer": ""}`.'
                )

    def notices(self, model: str | None) -> Iterator[str]:
        """What a reader of this model's score must know of how its rows were paired."""
        counts, dataset = self._counts[model], self._dataset
        outside = counts[Event.OTHER_QUESTION] + counts[Event.NOT_FOUND]
        if outside:
            yield f"Rows graded by their own answer, as {dataset} lacks their problem: {outside:,}."
        if count := counts[Event.RENUMBERED]:
            yield f"Rows matched by question, as {dataset} gives it another id: {count:,}."
        if count := counts[Event.OTHER_ANSWER]:
            yield f"Rows whose own answer gave way to another in {dataset}: {count:,}."
        if counts[Event.UNCHECKED] and self._problems().ids_are_positions:
            yield (
                f"The ids of {dataset} are its row numbers from 0, which differ between editions. "
                "Add a `question` to the replies to have the pairing checked."
            )
