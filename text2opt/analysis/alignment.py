"""Pairs the variables and rows of two similar models, without using their names.

The first similarity scores come from shared numbers. Then, for several rounds, rows are scored by
how well their variables pair, and variables by how well their rows do.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from text2opt.analysis.forms import Domain, Form, row_key, without_senses
from text2opt.analysis.isomorphism import matching_columns

Matrix = Any
"""A NumPy array, or a SciPy sparse one."""
Features = list[set[Hashable]]

_SHARPNESS = (3, 5, 8, 12, 20)
_FIRM_ROUNDS = 2
_NEIGHBOUR_WEIGHT, _COST_WEIGHT = 2, 0.4
_LEAST_COLUMN_SCORE, _LEAST_ROW_OVERLAP = 0.6, 0.55
_MOST_PAIRS_FOR_A_FEATURE = 250_000
_MOST_FOR_DENSE = 48
"""With so few rows and variables, making a sparse array costs far more than multiplying it."""


class Cells(NamedTuple):
    """The entries of a matrix that are not 0."""

    values: NDArray[np.float64]
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    shape: tuple[int, int]


Maker = Callable[[Cells], Matrix]


class Alignment(NamedTuple):
    """Maps the reference's variables and rows to the candidate's, by position."""

    columns: dict[int, int]
    rows: dict[int, int]


def align(reference: Form, candidate: Form) -> Alignment:
    """Pair as many variables and rows as resemble each other. The rest stay unpaired."""
    if not (reference.columns and candidate.columns):
        return Alignment({}, {})
    if exact := _ignoring_senses(reference, candidate):
        return exact
    sizes = (len(part) for form in (reference, candidate) for part in (form.columns, form.rows))
    make = _dense if max(sizes) <= _MOST_FOR_DENSE else _sparse
    likeness = partial(_likeness, make)
    column_likeness, row_likeness = map(likeness, _features(reference), _features(candidate))
    column_likeness += _COST_WEIGHT * likeness(_costs(reference), _costs(candidate))
    ours, theirs = _signs(make, reference), _signs(make, candidate)

    def row_overlap(pairs: Cells) -> Matrix:
        return ours.by_row @ make(_twice(pairs)) @ theirs.by_row.T

    def column_scores_by(pairs: Cells) -> Matrix:
        overlap = ours.by_column @ make(_twice(pairs)) @ theirs.by_column.T
        return column_likeness + _NEIGHBOUR_WEIGHT * overlap

    column_scores = column_likeness
    for sharpness in _SHARPNESS:
        overlap = row_overlap(_softly_paired(column_scores, sharpness))
        rows = _softly_paired(row_likeness + _NEIGHBOUR_WEIGHT * overlap, sharpness)
        column_scores = column_scores_by(rows)
    for _ in range(_FIRM_ROUNDS):
        columns = _paired(column_scores, _LEAST_COLUMN_SCORE)
        overlap = row_overlap(columns)
        scores = row_likeness + _NEIGHBOUR_WEIGHT * overlap
        rows = _paired(scores * (overlap >= _LEAST_ROW_OVERLAP), 0.1)
        column_scores = column_scores_by(rows)
    return Alignment(
        *(dict(zip(m.rows.tolist(), m.columns.tolist(), strict=True)) for m in (columns, rows))
    )


def _ignoring_senses(reference: Form, candidate: Form) -> Alignment | None:
    """The exact alignment of two models that differ only in the senses of some rows."""
    if not (columns := matching_columns(without_senses(reference), without_senses(candidate))):
        return None
    places = {row_key(row.terms, row.limit): k for k, row in enumerate(candidate.rows)}
    keys = (row_key({columns[j]: a for j, a in r.terms.items()}, r.limit) for r in reference.rows)
    return Alignment(columns, {i: places[key] for i, key in enumerate(keys) if key in places})


def can_be_complemented(form: Form, j: int) -> bool:
    """Whether variable `j` is a binary with no cost, which another model may write as `1 - x`."""
    return form.columns[j].domain == Domain.BINARY and not form.columns[j].cost


def _costs(form: Form) -> Features:
    """Each variable's cost as a feature, which identifies it even if its rows are missing."""
    return [{f"{column.cost:.6g}"} if column.cost else set() for column in form.columns]


def _features(form: Form) -> tuple[Features, Features]:
    """For each variable and each row, facts that the scale of a row does not change."""
    columns: Features = [{c.domain, ("cost", f"{abs(c.cost):.6g}")} for c in form.columns]
    for pair, price in form.products.items():
        for j in pair:
            columns[j].add(("product", f"{price:.6g}"))
    rows: Features = []
    for row in form.rows:
        scale, length = form.scale(row), len(row.terms)
        switches = [a for j, a in row.terms.items() if form.columns[j].domain == Domain.BINARY]
        switch = max(switches, key=abs, default=0.0) if len(switches) < length else 0.0
        # With a big M, what counts is the limit when the switch is on.
        limit = f"{(row.limit - max(switch, 0.0)) / scale + 0.0:.6g}"
        facts: set[Hashable] = {length, ("limit", limit), ("raw", f"{row.limit / scale + 0.0:.6g}")}
        for j, a in row.terms.items():
            side = 0 if can_be_complemented(form, j) else 1 if a > 0 else -1
            weight, reach = ("weight", f"{a / scale:.6g}"), ("reach", f"{row.limit / a + 0.0:.6g}")
            facts |= {weight, reach}
            columns[j] |= {("in", side, length), ("limit", side, limit), weight, reach}
        rows.append(facts)
    return columns, rows


def _likeness(make: Maker, ours: Features, theirs: Features) -> Matrix:
    """The cosine over the features that both models have, with rare ones counting most."""
    counts = [Counter(fact for facts in side for fact in facts) for side in (ours, theirs)]
    shared = [f for f in counts[0] if 0 < counts[0][f] * counts[1][f] <= _MOST_PAIRS_FOR_A_FEATURE]
    place = {fact: position for position, fact in enumerate(shared)}
    uses = np.array([counts[0][fact] + counts[1][fact] for fact in shared], float)
    rarity = np.log1p((len(ours) + len(theirs)) / uses)

    def vectors(side: Features) -> Matrix:
        cells = [
            (i, place[fact]) for i, facts in enumerate(side) for fact in facts if fact in place
        ]
        items, facts = np.array(cells, int).reshape(-1, 2).T
        return make(_unit_rows(Cells(rarity[facts], items, facts, (len(side), len(shared)))))

    return vectors(ours) @ vectors(theirs).T


class _Signs(NamedTuple):
    """Where a model's matrix is positive, and beside that where it is negative."""

    by_row: Matrix
    by_column: Matrix


def _signs(make: Maker, form: Form) -> _Signs:
    height, width = len(form.rows), len(form.columns)
    either = [can_be_complemented(form, j) for j in range(width)]
    cells = [
        (i, j, side, either[j])
        for i, row in enumerate(form.rows)
        for j, a in row.terms.items()
        for side in ((0, 1) if either[j] else (a <= 0,))
    ]
    rows, columns, sides, is_shared = np.array(cells, int).reshape(-1, 4).T
    values = np.where(is_shared, 0.5**0.5, 1.0)
    return _Signs(
        make(_unit_rows(Cells(values, rows, columns + sides * width, (height, 2 * width)))),
        make(_unit_rows(Cells(values, columns, rows + sides * height, (width, 2 * height)))),
    )


def _unit_rows(cells: Cells) -> Cells:
    lengths = np.sqrt(np.bincount(cells.rows, cells.values**2))
    return cells._replace(values=cells.values / lengths[cells.rows])


def _twice(cells: Cells) -> Cells:
    """The cells once for the positive half of `_Signs`, and once for the negative."""
    values, rows, columns, (height, width) = cells
    places = np.append(rows, rows + height), np.append(columns, columns + width)
    return Cells(np.append(values, values), *places, (2 * height, 2 * width))


def _softly_paired(scores: Matrix, sharpness: float) -> Cells:
    """Weight on the pairs that are near each other's best. Ties share it."""
    values, rows, columns, shape = _cells(scores)
    shortfall = np.zeros(len(values))
    for axis, size in zip((rows, columns), shape, strict=True):
        best = np.zeros(size)
        np.maximum.at(best, axis, values)
        shortfall += best[axis] - values
    weights = np.exp(-sharpness * shortfall)
    keep = weights > 0.05
    weights, rows, columns = weights[keep], rows[keep], columns[keep]
    rivals = np.sqrt(np.bincount(rows, weights)[rows] * np.bincount(columns, weights)[columns])
    return Cells(weights / np.maximum(rivals, 1), rows, columns, shape)


def _paired(scores: Matrix, least: float) -> Cells:
    """The best pairs first. Among equals, the order in which the programs made them decides."""
    cells = _cells(scores)
    keep = cells.values >= least
    rows, columns = cells.rows[keep], cells.columns[keep]
    order = np.lexsort((columns, rows, -cells.values[keep].round(9)))
    pairs: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    rows, columns = np.array(list(pairs.items()), int).reshape(-1, 2).T
    return Cells(np.ones(len(pairs)), rows, columns, cells.shape)


def _cells(matrix: Matrix) -> Cells:
    if isinstance(matrix, np.ndarray):
        rows, columns = matrix.nonzero()
        return Cells(matrix[rows, columns], rows, columns, matrix.shape)
    listed = matrix.tocoo()
    return Cells(listed.data, listed.row, listed.col, listed.shape)


def _dense(cells: Cells) -> Matrix:
    matrix = np.zeros(cells.shape)
    matrix[cells.rows, cells.columns] = cells.values
    return matrix


def _sparse(cells: Cells) -> Matrix:
    return sparse.csr_array((cells.values, (cells.rows, cells.columns)), cells.shape)
