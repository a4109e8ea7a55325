"""Tests whether two models are the same, up to names, order and the scale of each row.

This is graph isomorphism by colour refinement, with ties broken by search. The matching is checked
entry by entry, so a yes is a proof.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from text2opt.analysis.forms import DOMAIN_NUMBERS, Form

TOLERANCE = 1e-7

_MOST_GUESSES = 400

Labels = NDArray[np.int64]


def are_close(first: float, second: float) -> bool:
    """Whether two numbers differ only by rounding."""
    return math.isclose(first, second, rel_tol=TOLERANCE, abs_tol=1e-9)


def are_isomorphic(first: Form, second: Form) -> bool:
    """Whether the two are one model, up to names, order and the scale of each row."""
    return matching_columns(first, second) is not None


def matching_columns(first: Form, second: Form) -> dict[int, int] | None:
    """Each variable's partner in the second model, if the models are isomorphic."""
    if first.maximise != second.maximise or not are_close(first.constant, second.constant):
        return None
    if first.unread or second.unread or _sizes(first) != _sizes(second):
        return None
    ours, theirs = _graph(first), _graph(second)
    if not (size := len(ours.kinds)):
        return {}
    ends = np.vstack([ours.ends, theirs.ends + size])
    search = _Search(size, ends, _classes(ours.weights, theirs.weights))
    start = _classes(ours.numbers, theirs.numbers) * 16 + np.append(ours.kinds, theirs.kinds)
    if not search.succeeds(_ranks(start)):
        return None
    return dict(enumerate(search.partners[: len(first.columns)].tolist()))


def _sizes(form: Form) -> tuple[int, ...]:
    terms = sum(len(row.terms) for row in form.rows)
    return len(form.columns), len(form.rows), len(form.products), terms


class _Graph(NamedTuple):
    """A node for each variable, row and quadratic term, and an edge for each use of a variable."""

    kinds: Labels
    numbers: NDArray[np.float64]
    ends: Labels
    weights: NDArray[np.float64]


def _graph(form: Form) -> _Graph:
    values, rows, columns, (height, width) = cells = form.cells
    sizes = cells.largest_by_row(np.abs(values))
    sizes[sizes == 0] = 1
    kinds = [2 + 2 * DOMAIN_NUMBERS[c.domain] + c.nonnegative for c in form.columns]
    costs, limits = [c.cost for c in form.columns], [row.limit for row in form.rows]
    factors = [(k, j) for k, pair in enumerate(form.products, width + height) for j in pair]
    return _Graph(
        np.array(kinds + [0] * height + [1] * len(form.products), int),
        np.concatenate([costs, limits / sizes, list(form.products.values())]),
        np.vstack(
            [np.column_stack([rows + width, columns]), np.array(factors, int).reshape(-1, 2)]
        ),
        np.append(values / sizes[rows], np.ones(len(factors))),
    )


def _classes(*numbers: NDArray[np.float64]) -> Labels:
    """The same label for numbers that differ only by rounding."""
    values, where = np.unique(np.concatenate(numbers), return_inverse=True)
    gaps = np.diff(values, prepend=values[:1]) > TOLERANCE * np.abs(values) + 1e-13
    return np.cumsum(gaps, dtype=np.int64)[where]


def _ranks(values: NDArray[np.integer]) -> Labels:
    return np.unique(values, return_inverse=True)[1]


class _Search:
    """The nodes of the first model are numbered below `size`, and the second's from there."""

    def __init__(self, size: int, ends: Labels, weights: Labels) -> None:
        self._size, self._ends, self._weights = size, ends, weights
        random = np.random.default_rng(0)
        self._salt = random.integers(2**64, size=2 * size + 1, dtype=np.uint64)
        self._weight_salt = random.integers(2**64, size=len(weights), dtype=np.uint64)[weights]
        self._guesses = 0
        self.partners = np.arange(size)

    def succeeds(self, colours: Labels) -> bool:
        colours, size = self._refined(colours), self._size
        if not np.array_equal(np.sort(colours[:size]), np.sort(colours[size:])):
            return False
        if self._match_in_order(colours):
            return True
        counts = np.bincount(colours)
        if counts.max() == 2:
            return False
        tied = np.flatnonzero(colours == np.where(counts > 2, counts, counts.max() + 1).argmin())
        for partner in tied[tied >= size]:
            self._guesses += 1
            if self._guesses > _MOST_GUESSES:
                return False
            guess = colours.copy()
            guess[[tied[0], partner]] = len(counts)
            if self.succeeds(guess):
                return True
        return False

    def _refined(self, colours: Labels) -> Labels:
        rows, columns = self._ends.T
        while True:
            sums = self._salt[colours] >> np.uint64(1)
            for node, neighbour in ((rows, columns), (columns, rows)):
                np.add.at(sums, node, self._salt[colours[neighbour]] * self._weight_salt)
            finer = _ranks(_ranks(sums) * len(self._salt) + colours)
            if finer.max() == colours.max():
                return finer
            colours = finer

    def _match_in_order(self, colours: Labels) -> bool:
        """Pair off the nodes of each colour as they come, and see if every edge has its twin."""
        halves = np.split(colours, 2)
        places = np.concatenate([np.argsort(np.argsort(half, kind="stable")) for half in halves])
        edges = np.column_stack([places[self._ends], self._weights])
        first, second = (half[np.lexsort(half.T)] for half in np.split(edges, 2))
        self.partners = np.argsort(places[self._size :])[places[: self._size]]
        return np.array_equal(first, second)
