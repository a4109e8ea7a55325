"""Pairs the variables and rows of two similar models, without using their names.

The first similarity scores come from shared numbers. Then, for several rounds, rows are scored by
how well their variables pair, and variables by how well their rows do.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from text2opt.analysis.facts import Facts, facts_of, sides
from text2opt.analysis.forms import Cells, Form, row_key, without_senses
from text2opt.analysis.isomorphism import matching_columns

Matrix = Any
"""A NumPy array, or a SciPy sparse one."""

_SHARPNESS = (3, 5, 8, 12, 20)
_FIRM_ROUNDS = 2
_NEIGHBOUR_WEIGHT, _COST_WEIGHT = 2, 0.4
_LEAST_COLUMN_SCORE, _LEAST_ROW_OVERLAP, _LEAST_WEIGHT = 0.6, 0.55, 0.05
_MOST_PAIRS_FOR_A_FACT = 250_000
_MOST_FOR_DENSE = 400
"""With so few rows and variables, making sparse arrays of scores costs more than it saves."""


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
    is_small = max(*reference.cells.shape, *candidate.cells.shape) <= _MOST_FOR_DENSE
    make = _dense if is_small else _sparse
    alike = map(_likeness, facts_of(reference), facts_of(candidate))
    column_likeness, row_likeness, cost_likeness = (m.toarray() if is_small else m for m in alike)
    column_likeness += _COST_WEIGHT * cost_likeness
    ours, theirs = _signs(reference), _signs(candidate)

    def row_overlap(columns: Cells) -> Matrix:
        return _overlap(ours.by_row, make(columns), theirs.by_row)

    def column_scores_by(rows: Cells) -> Matrix:
        overlap = _overlap(ours.by_column, make(rows), theirs.by_column)
        return column_likeness + _NEIGHBOUR_WEIGHT * overlap

    rows = _paired(row_likeness, math.inf)  # none yet
    for sharpness in _SHARPNESS:
        columns = _softly_paired(column_scores_by(rows), sharpness)
        rows = _softly_paired(row_likeness + _NEIGHBOUR_WEIGHT * row_overlap(columns), sharpness)
    for _ in range(_FIRM_ROUNDS):
        columns = _paired(column_scores_by(rows), _LEAST_COLUMN_SCORE)
        overlap = row_overlap(columns)
        scores = row_likeness + _NEIGHBOUR_WEIGHT * overlap
        rows = _paired(scores * (overlap >= _LEAST_ROW_OVERLAP), 0.1)
    return Alignment(
        *(dict(zip(m.rows.tolist(), m.columns.tolist(), strict=True)) for m in (columns, rows))
    )


def _ignoring_senses(reference: Form, candidate: Form) -> Alignment | None:
    """The exact alignment of two models that differ only in the senses of some rows."""
    if _outline(reference) != _outline(candidate):
        return None
    if not (columns := matching_columns(without_senses(reference), without_senses(candidate))):
        return None
    places = {row_key(row.terms, row.limit): k for k, row in enumerate(candidate.rows)}
    keys = (row_key({columns[j]: a for j, a in r.terms.items()}, r.limit) for r in reference.rows)
    return Alignment(columns, {i: places[key] for i, key in enumerate(keys) if key in places})


def _outline(form: Form) -> tuple[list[int], int]:
    """The lengths of the different sets of variables that rows have, and the count of variables."""
    return sorted(map(len, {frozenset(row.terms) for row in form.rows})), len(form.columns)


def _likeness(ours: Facts, theirs: Facts) -> Matrix:
    """The cosine over the facts that both models have, with rare ones counting most."""
    known, places = np.unique(np.append(ours.codes, theirs.codes), return_inverse=True)
    halves = np.split(places, [len(ours.codes)])
    our_uses, their_uses = (np.bincount(half, minlength=len(known)) for half in halves)
    pairs = our_uses * their_uses
    is_shared = (pairs > 0) & (pairs <= _MOST_PAIRS_FOR_A_FACT)
    rarity = np.log1p((ours.size + theirs.size) / (our_uses + their_uses))

    def vectors(side: Facts, facts: Any) -> Matrix:
        items, facts = side.items[is_shared[facts]], facts[is_shared[facts]]
        return _sparse(_unit_rows(Cells(rarity[facts], items, facts, (side.size, len(known)))))

    return vectors(ours, halves[0]) @ vectors(theirs, halves[1]).T


class _Signs(NamedTuple):
    """Where a model's matrix is positive, and where it is negative."""

    by_row: list[Matrix]
    by_column: list[Matrix]


def _signs(form: Form) -> _Signs:
    _, rows, columns, (height, width) = form.cells
    side = sides(form)

    def halves(items: Any, others: Any, shape: tuple[int, int]) -> list[Matrix]:
        # A cell of either sign is shared between the halves.
        values = np.where(side == 0, 0.5**0.5, 1.0) / np.sqrt(np.bincount(items)[items])
        picks = side >= 0, side <= 0
        return [_sparse(Cells(values[at], items[at], others[at], shape)) for at in picks]

    return _Signs(halves(rows, columns, (height, width)), halves(columns, rows, (width, height)))


def _unit_rows(cells: Cells) -> Cells:
    lengths = np.sqrt(np.bincount(cells.rows, cells.values**2))
    return cells._replace(values=cells.values / lengths[cells.rows])


def _overlap(ours: list[Matrix], pairs: Matrix, theirs: list[Matrix]) -> Matrix:
    """For each of our items and each of theirs, the share of their cells that `pairs` match."""
    positive, negative = (b @ (a @ pairs).T for a, b in zip(ours, theirs, strict=True))
    return (positive + negative).T


def _softly_paired(scores: Matrix, sharpness: float) -> Cells:
    """Weight on the pairs that are near each other's best. Ties share it."""
    margin = -math.log(_LEAST_WEIGHT) / sharpness
    of_row, of_column = _largest(scores)
    values, rows, columns, shape = _cells(scores, of_row - margin)
    shortfall = of_row[rows] + of_column[columns] - 2 * values
    keep = np.flatnonzero(shortfall < margin)
    weights, rows, columns = np.exp(-sharpness * shortfall[keep]), rows[keep], columns[keep]
    rivals = np.sqrt(np.bincount(rows, weights)[rows] * np.bincount(columns, weights)[columns])
    return Cells(weights / np.maximum(rivals, 1), rows, columns, shape)


def _paired(scores: Matrix, least: float) -> Cells:
    """The best pairs first. Among equals, the order in which the programs made them decides."""
    cells = _cells(scores, np.full(scores.shape[0], least))
    rows, columns = cells.rows, cells.columns
    order = np.lexsort((columns, rows, -cells.values.round(9)))
    pairs: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    rows, columns = np.array(list(pairs.items()), int).reshape(-1, 2).T
    return Cells(np.ones(len(pairs)), rows, columns, cells.shape)


def _largest(matrix: Matrix) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The largest score in each row, and in each column."""
    if isinstance(matrix, np.ndarray):
        return matrix.max(axis=1, initial=0), matrix.max(axis=0, initial=0)
    cells = _cells(matrix, np.zeros(matrix.shape[0]))
    turned = Cells(cells.values, cells.columns, cells.rows, cells.shape[::-1])
    return cells.largest_by_row(cells.values), turned.largest_by_row(cells.values)


def _cells(matrix: Matrix, least: NDArray[np.float64]) -> Cells:
    """The positive cells that reach the `least` of their row."""
    if isinstance(matrix, np.ndarray):
        places = np.flatnonzero((matrix >= least[:, None]) & (matrix > 0))
        rows, columns = np.divmod(places, matrix.shape[1])
        return Cells(matrix[rows, columns], rows, columns, matrix.shape)
    listed = matrix.tocoo()
    keep = listed.data >= least[listed.row]
    return Cells(listed.data[keep], listed.row[keep], listed.col[keep], listed.shape)


def _dense(cells: Cells) -> Matrix:
    matrix = np.zeros(cells.shape)
    matrix[cells.rows, cells.columns] = cells.values
    return matrix


def _sparse(cells: Cells) -> Matrix:
    order = np.argsort(cells.rows, kind="stable")
    starts = np.searchsorted(cells.rows[order], np.arange(cells.shape[0] + 1))
    return sparse.csr_array((cells.values[order], cells.columns[order], starts), cells.shape)
