"""Compares the numbers in the objective, and in the rows that both models have."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from text2opt.analysis.differences import Difference, DifferenceKind, count_text
from text2opt.analysis.forms import Domain, Row
from text2opt.analysis.isomorphism import are_close
from text2opt.analysis.overlay import Overlay

OBJECTIVE = "the objective"


class _Cell(NamedTuple):
    place: str
    ours: float
    theirs: float
    matters: bool


def number_differences(overlay: Overlay) -> Iterator[Difference]:
    """The wrong numbers and missing terms, grouped by family of rows and family of variables."""
    # By the family of rows, and that of variables, which is empty for the right-hand side.
    groups: defaultdict[tuple[str, str], list[_Cell]] = defaultdict(list)
    for family, cell in _objective_cells(overlay):
        groups[OBJECTIVE, family].append(cell)
    unlike = {ours.family for ours, theirs in overlay.pairs if not _are_equal(ours, theirs)}
    for ours, theirs in overlay.pairs:
        for family, cell in _row_cells(overlay, ours, theirs) if ours.family in unlike else ():
            groups[ours.family, family].append(cell)
    for (rows, variables), cells in groups.items():
        if changed := [cell for cell in cells if not are_close(cell.ours, cell.theirs)]:
            yield _difference(rows, variables, cells, changed)


def _are_equal(ours: Row, theirs: Row) -> bool:
    return ours.limit == theirs.limit and ours.terms == theirs.terms


def _objective_cells(overlay: Overlay) -> Iterator[tuple[str, _Cell]]:
    def is_used(*places: int) -> bool:
        points = (overlay.our_point, overlay.their_point)
        return any(all(abs(point[j]) > 1e-9 for j in places) for point in points)

    columns, reference = overlay.columns, overlay.reference
    for j, column in enumerate(reference.columns):
        if j in overlay.partners or column.family not in overlay.present_families:
            cost = overlay.partners[j].cost if j in overlay.partners else 0.0
            if column.cost or cost:
                yield column.family, _Cell(column.name, column.cost, cost, is_used(j))
    for i, j in {**reference.products, **overlay.products}:
        if i in overlay.partners and j in overlay.partners:
            weights = reference.products.get((i, j), 0.0), overlay.products.get((i, j), 0.0)
            cell = _Cell(f"{columns[i].name} * {columns[j].name}", *weights, is_used(i, j))
            yield f"{columns[i].family} * {columns[j].family}", cell
    yield "", _Cell("the constant", reference.constant, overlay.candidate.constant, True)


def _row_cells(overlay: Overlay, ours: Row, theirs: Row) -> Iterator[tuple[str, _Cell]]:
    scale, sign = _scale(overlay, ours, theirs), -1 if ours.negated else 1
    points = [
        point
        for row, point in ((ours, overlay.their_point), (theirs, overlay.our_point))
        if overlay.is_broken(row, point)
    ]
    limits, switch = (ours.limit, scale * theirs.limit), _big_m_switch(overlay, ours, theirs)
    if switch is not None and not are_close(*limits):
        limits = limits[0] - ours.terms.get(switch, 0), limits[1] - scale * theirs.terms[switch]
    else:
        switch = None
    yield "", _Cell(ours.name, sign * limits[0], sign * limits[1], bool(points))
    for j in {**ours.terms, **theirs.terms}:
        if j in overlay.partners:
            column, idle = overlay.columns[j], 1 if j == switch else 0
            matters = any(abs(point[j] - idle) > 1e-9 for point in points)
            weights = sign * ours.terms.get(j, 0.0), sign * scale * theirs.terms.get(j, 0.0)
            yield column.family, _Cell(f"{column.name} in {ours.name}", *weights, matters)


def _scale(overlay: Overlay, ours: Row, theirs: Row) -> float:
    """The factor that makes most of the candidate's row agree with the reference's."""
    if _are_equal(ours, theirs):
        return 1.0
    ratios = [
        (a / theirs.terms[j], 1.0 if overlay.columns[j].domain == Domain.BINARY else 1.1)
        for j, a in ours.terms.items()
        if j in theirs.terms
    ]
    ratios += [(ours.limit / theirs.limit, 0.5)] if theirs.limit else []
    sizes = [np.sort(np.abs(list(row.terms.values()))) for row in (ours, theirs)]
    if len(sizes[0]) == len(sizes[1]) > 2 and are_close(
        min(shares := sizes[0] / sizes[1]), max(shares)
    ):
        return float(shares[0])  # the same numbers, perhaps in other places
    votes: defaultdict[str, float] = defaultdict(float, {"1": 0.05})
    exact = {"1": 1.0}
    for ratio, weight in ratios:
        if ratio > 0:
            votes[key := f"{ratio:.8g}"] += weight
            exact[key] = ratio
    return exact[max(votes, key=votes.__getitem__)]


def _big_m_switch(overlay: Overlay, ours: Row, theirs: Row) -> int | None:
    """The `y` of a row `... <= limit + M * (1 - y)`, whose right-hand side moves with M."""
    if not theirs.terms:
        return None
    j = max(theirs.terms, key=lambda j: abs(theirs.terms[j]))
    binary = Counter(overlay.columns[k].domain == Domain.BINARY for k in ours.terms)
    is_switch = overlay.columns[j].domain == Domain.BINARY and binary[False] and ours.limit
    return j if is_switch and theirs.terms[j] > 0 and ours.terms.get(j, 0) >= 0 else None


def _difference(rows: str, variables: str, cells: list[_Cell], changed: list[_Cell]) -> Difference:
    where = rows if rows == OBJECTIVE else f"`{rows}`"
    subject = variables if rows == OBJECTIVE and variables else rows
    example = max(changed, key=lambda cell: cell.matters)
    lost, gained = sum(not c.theirs for c in changed), sum(not c.ours for c in changed)
    terms = f"`{variables}`" if variables else "a constant"
    is_term = bool(variables) or rows == OBJECTIVE
    if is_term and lost == len(cells):
        return Difference(
            DifferenceKind.MISSING_TERM, subject, f"{where} lacks {terms}", example.matters
        )
    if is_term and gained == len(cells):
        text = f"{where} has {terms}, and the reference's has not"
        return Difference(DifferenceKind.EXTRA_TERM, subject, text, example.matters)
    if variables and lost and gained and rows != OBJECTIVE:
        kind, text = DifferenceKind.MISPLACED, f"{where} has other members of {terms}"
    else:
        kind = DifferenceKind.COEFFICIENT if is_term else DifferenceKind.LIMIT
        count = count_text(
            len(changed), len(cells), "coefficient" if is_term else "right-hand side"
        )
        text = f"{count}{f' of {terms}' if variables else ''} in {where}"
    text += f": {example.place} has {example.theirs + 0.0:.8g}, not {example.ours + 0.0:.8g}"
    changes = tuple((cell.ours, cell.theirs) for cell in changed)
    return Difference(kind, subject, text, example.matters, changes, tuple(c.ours for c in cells))
