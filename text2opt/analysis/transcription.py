"""Checks the numbers written in a program against the instance that its problem described.

Two models can show that a coefficient is wrong, but not always why. This tells a number that was
copied wrongly from one that was worked out wrongly.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[np.float64]
Changes = Sequence[tuple[float, float]]

_COMMENT = re.compile(r"#.*")
_LITERAL = re.compile(r"(?<![\w.])(?:\d[\d_]{0,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,2})?")
_NAMED = re.compile(rf"[=:] ?({_LITERAL.pattern}),? *$", re.MULTILINE)
_USUAL = (0, 60, 1e-9, 1e-6, *(10**power for power in range(13)))  # such as a big M
_STRIDES = range(1, 10)  # a list may be spread over a dict's entries, or over records
_SPELLINGS = (1, 0.01, 100)  # a share, or a percentage
_SHORTEST = 4
_LEAST_SURPRISE = 11  # in nats, for a run of small whole numbers to be no lookalike
_MOST_LITERALS, _MOST_PAIRS, _MOST_COMPARISONS = 200_000, 10_000, 50_000_000


class Slip(NamedTuple):
    """A number of the instance that the program has copied wrongly."""

    path: str
    right: float
    wrong: float
    line: int | None
    """Where the wrong number stands in the program, if that is known."""

    def __str__(self) -> str:
        where = f" (line {self.line})" if self.line else ""
        return f"{self.right:.10g} became {self.wrong:.10g} in {self.path}{where}"


class Transcription(NamedTuple):
    """How faithfully a program copies its instance's numbers."""

    slips: list[Slip]
    is_doubtful: bool
    """The program lacks a number of the instance, and has one that comes from nowhere."""


def fields(value: Any, path: str = "data") -> Iterator[tuple[str, Any]]:
    """Each value in nested dicts, with its path, such as `data["demands"]`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from fields(item, f'{path}["{key}"]')
    else:
        yield path, value


def numbers_in(value: Any) -> list[float]:
    """The absolute value of every number in a JSON value, in order."""
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return [number for item in items for number in numbers_in(item)]
    return [abs(value)] if isinstance(value, int | float) and not isinstance(value, bool) else []


def check_transcription(code: str, instance: Any, changes: Changes = ()) -> Transcription:
    """Compare the numeric literals in `code`, outside comments, with the instance's numbers.

    `changes` are the numbers in which its model differs from the reference's, as (right, wrong).
    """
    code = _COMMENT.sub("", code)
    literals, named = (_parsed(pattern.findall(code)) for pattern in (_LITERAL, _NAMED))
    lines = [n for n, line in enumerate(code.split("\n"), 1) for _ in _LITERAL.findall(line)]
    found = (_slip(path, value, literals, lines) for path, value in fields(instance))
    slips = list(filter(None, found)) or _lone_slip(instance, literals, lines, changes)
    values = [value for _, value in fields(instance)]
    scalars = numbers_in([value for value in values if not isinstance(value, list)])
    usual = _rounded(_USUAL).tolist()
    lacking, strays = _unmatched(scalars, named)
    is_doubtful = bool(lacking and strays.keys() - usual)

    lacking, strays = _unmatched(numbers_in(instance), literals)
    if any(map(_is_distinctive, strays.keys() - usual)):
        lists = (_rounded(numbers_in(value)) for value in values if isinstance(value, list))
        # A list that is missing whole was overlooked, not miscopied.
        is_doubtful |= any(
            not lacking.keys().isdisjoint(row) and np.isin(row, literals).mean() >= 0.5
            for row in lists
        )
    return Transcription(slips, is_doubtful)


def reordered_list(code: str, instance: Any) -> str | None:
    """The path of a list whose numbers the program has side by side, but only in another order."""
    literals = _parsed(_LITERAL.findall(_COMMENT.sub("", code)))
    for path, value in fields(instance):
        given = _rounded(numbers_in(value))
        if not 2 < len(given) <= len(literals) or len(given) * len(literals) > _MOST_COMPARISONS:
            continue
        orders = [given]
        with suppress(ValueError, TypeError):  # the table is ragged
            orders.append(given.reshape(np.array(value, float).shape).T.ravel())
        runs = sliding_window_view(literals, len(given))
        runs = runs[np.isclose(runs.sum(axis=1), given.sum())]
        runs = runs[(np.sort(runs) == np.sort(given)).all(axis=1)]
        if len(runs) and not any((runs == order).all(axis=1).any() for order in orders):
            return path
    return None


def _parsed(texts: list[str]) -> Numbers:
    return _rounded([float(text.replace("_", "")) for text in texts[:_MOST_LITERALS]])


def _rounded(numbers: ArrayLike) -> Numbers:
    """To 32 binary digits, so that 0.35 is 35 / 100."""
    fraction, exponent = np.frexp(np.asarray(numbers, float))
    return np.asarray(np.ldexp(np.round(fraction * 2**32), exponent - 32))


def _unmatched(given: list[float], written: Numbers) -> tuple[Counter[float], Counter[float]]:
    """The numbers given and not written in any spelling, and those written and not given."""
    lacking, strays = Counter(_rounded(given).tolist()), Counter(written.tolist())
    exact = dict(zip(_rounded(given).tolist(), given, strict=True))
    for spelling in _SPELLINGS:
        spelt = _rounded(np.multiply(list(exact.values()), spelling)).tolist()
        for number, literal in zip(exact, spelt, strict=True):
            matched = min(lacking[number], strays[literal])
            lacking[number] -= matched
            strays[literal] -= matched
    return +lacking, +strays


def _is_distinctive(number: float) -> bool:
    """Small whole numbers are also counts, positions and parts of formulas."""
    return bool(number >= 10 or number % 1)


def _lone_slip(instance: Any, literals: Numbers, lines: list[int], changes: Changes) -> list[Slip]:
    """The slip, if just one number that the program lacks goes with just one of its own.

    Two go together if the model has changed as they have, or if no others stand out.
    """
    lacking, strays = _unmatched(numbers_in(instance), literals)
    usual = _rounded(_USUAL).tolist()
    pairs = [
        (right, wrong)
        for right, wrong in islice(product(lacking, strays), _MOST_PAIRS)
        if _is_seen(right, wrong, changes)
    ]
    rights = [number for number in lacking.elements() if _is_distinctive(number)]
    rights = rights or list(lacking.elements())
    wrongs = [n for n in strays.elements() if _is_distinctive(n) and n not in usual]
    if len(pairs) != 1:
        pairs = list(zip(rights, wrongs, strict=True)) if len(rights) == len(wrongs) == 1 else []
    for right, wrong in pairs:
        if any(math.isclose(right + wrong, whole) for whole in (1, 100)):
            continue  # the rest of a share, worked out by hand
        places = np.flatnonzero(literals == wrong)
        paths = [path for path, value in fields(instance) if right in _rounded(numbers_in(value))]
        line = lines[places[0]] if len(places) == 1 else None
        return [Slip(" or ".join(paths), float(f"{right:.9g}"), float(f"{wrong:.9g}"), line)]
    return []


def _is_seen(right: float, wrong: float, changes: Changes) -> bool:
    """Whether the model has `wrong` for `right`, or a multiple of a distinctive one for another."""
    is_telling = _is_distinctive(right) and _is_distinctive(wrong)
    return bool(changes) and all(
        (math.isclose(abs(ours), right) and math.isclose(abs(theirs), wrong))
        or (is_telling and ours and math.isclose(theirs * right, ours * wrong))
        for ours, theirs in changes
    )


def _small_slip(path: str, value: Any, literals: Numbers, lines: list[int]) -> Slip | None:
    """One changed entry of a table of small whole numbers, which may count from 1 in the program.

    Such runs have many lookalikes, so only a long and varied one is trusted.
    """
    views = [[numbers_in(value)]]
    with suppress(ValueError, TypeError):  # the table is ragged
        if (table := np.array(value, float)).ndim > 1:
            views.append([part.ravel().tolist() for part in np.moveaxis(table, -1, 0)])
    slip = None
    for view, offset in product(views, (0, 1)):
        rows = [np.add(row, offset) for row in view if 0 < len(row) <= len(literals)]
        misses = [(sliding_window_view(literals, len(row)) != row).sum(axis=1) for row in rows]
        if not any(each.min() for each in misses):
            return None
        for row, each in zip(rows, misses, strict=True):
            if each.min() == 1 and (len(row) - 1) * math.log(len(set(row))) >= _LEAST_SURPRISE:
                copy = literals[(start := int(each.argmin())) :][: len(row)]
                at = int((copy != row).argmax())
                slip = slip or Slip(path, row[at], copy[at], lines[start + at])
    return slip


def _slip(path: str, value: Any, literals: Numbers, lines: list[int]) -> Slip | None:
    """A changed entry of a table, unless the program has it right, whole, by rows or by columns."""
    whole = numbers_in(value)
    if not any(map(_is_distinctive, whole)):
        is_cheap = len(whole) * len(literals) <= _MOST_COMPARISONS
        return _small_slip(path, value, literals, lines) if is_cheap else None
    views = [[whole]]
    if isinstance(value, list) and all(isinstance(row, list) for row in value):
        rows = [numbers_in(row) for row in value]
        views += [rows, [list(column) for column in zip(*rows, strict=False)]]
    slip = None
    for view in views:
        if min(map(len, view), default=0) < _SHORTEST:
            continue
        copies = [(np.array(row, float), *_closest_copy(np.array(row), literals)) for row in view]
        for row, copy, _ in copies:
            copy[0] = copy[0] or row[0]  # a depot's entry, say, is often a placeholder
        wrong = [each for each in copies if not np.allclose(each[0], each[1], 1e-9, 0)]
        if not wrong:
            return None
        for row, copy, places in wrong:
            differs = ~np.isclose(row, copy, 1e-9, 0)
            is_swap = differs.sum() == 2 and np.allclose(np.sort(row), np.sort(copy))
            if not slip and (is_swap or differs.sum() <= max(1, len(row) // 5)):
                at = int(differs.argmax())
                slip = Slip(path, row[at], float(f"{copy[at]:.9g}"), lines[places[at]])
    return slip


def _closest_copy(row: Numbers, literals: Numbers) -> tuple[Numbers, range]:
    """The evenly spaced run of literals that agrees best with the row, and its positions."""
    best, most = (np.full(len(row), np.nan), range(0)), 0
    for spelling in _SPELLINGS:
        wanted = _rounded(row * spelling)
        anchors = [np.flatnonzero(literals == number)[:200] for number in wanted[:_SHORTEST]]
        for stride in _STRIDES:
            starts = np.concatenate([at - k * stride for k, at in enumerate(anchors)])
            starts, votes = np.unique(starts, return_counts=True)
            fits = (starts >= 0) & (starts + (len(row) - 1) * stride < len(literals))
            for start in starts[fits & (votes > 1)]:
                copy = literals[start::stride][: len(row)]
                if (agreed := np.count_nonzero(copy == wanted)) > most:
                    best, most = (copy / spelling, range(start, len(literals), stride)), int(agreed)
                if most == len(row):
                    return best
    return best
