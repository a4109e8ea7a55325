"""Renumbers a candidate model's variables as the reference's, so that the two can be compared."""

import math
from collections import Counter
from collections.abc import Sequence

from text2opt.analysis.alignment import align
from text2opt.analysis.forms import Column, Form, Row, reversed_row, row_key

_VIOLATION = 1e-5


class Overlay:
    """Two aligned models. Variables keep their place in the reference, and extra ones follow.

    `pairs` holds the rows that both have. Here and in the modules that use it, "our" means the
    reference's, and "their" the candidate's.
    """

    def __init__(self, reference: Form, candidate: Form) -> None:
        self.reference, self.candidate = reference, candidate
        alignment = align(reference, candidate)
        place = {theirs: ours for ours, theirs in alignment.columns.items()}
        self.partners: dict[int, Column] = {j: candidate.columns[k] for k, j in place.items()}
        self.columns = list(reference.columns)
        for k, column in enumerate(candidate.columns):
            if k not in place:
                place[k] = len(self.columns)
                self.columns.append(column)
        self.missing_columns = [j for j in range(len(reference.columns)) if j not in self.partners]
        self.extra_columns = list(range(len(reference.columns), len(self.columns)))

        rows = [r._replace(terms={place[k]: a for k, a in r.terms.items()}) for r in candidate.rows]
        opposite = self._opposite_switches(
            [(reference.rows[i], rows[k]) for i, k in alignment.rows.items()], alignment.columns
        )
        self.rows = [_complemented(row, opposite) for row in rows]
        partners = {
            i: k
            for i, k in sorted(alignment.rows.items())
            if not _are_opposite(reference.rows[i], self.rows[k])
        }
        self.pairs = [(reference.rows[i], self.rows[k]) for i, k in partners.items()]
        self.missing_rows = [row for i, row in enumerate(reference.rows) if i not in partners]
        paired = set(partners.values())
        self.extra_rows = [row for k, row in enumerate(self.rows) if k not in paired]
        self.products = {
            (min(place[i], place[j]), max(place[i], place[j])): weight
            for (i, j), weight in candidate.products.items()
        }

        # Each model's optimal solution, with NaN where it says nothing.
        self.our_point = [c.value for c in reference.columns] + [math.nan] * len(self.extra_columns)
        self.present_families = {self.columns[j].family for j in self.partners}
        self.their_point = [
            0.0 if column.family in self.present_families else math.nan for column in self.columns
        ]
        for k, j in place.items():
            value = candidate.columns[k].value
            self.their_point[j] = 1 - value if j in opposite else value

    def _opposite_switches(self, pairs: list[tuple[Row, Row]], columns: dict[int, int]) -> set[int]:
        agreement: Counter[int] = Counter()
        for ours, theirs in pairs:
            for j in ours.terms.keys() & theirs.terms.keys():
                agreement[j] += 1 if ours.terms[j] * theirs.terms[j] > 0 else -1
        return {
            j
            for j, votes in agreement.items()
            if votes < 0
            and self.reference.columns[j].can_be_complemented
            and self.candidate.columns[columns[j]].can_be_complemented
        }

    def is_broken(self, row: Row, point: Sequence[float]) -> bool:
        """Whether the point breaks the row, whatever values it leaves open."""
        parts = [
            0.0 if math.isnan(point[j]) and a > 0 and self.columns[j].nonnegative else a * point[j]
            for j, a in row.terms.items()
        ]
        least = min(map(abs, row.terms.values()), default=1.0)
        return sum(parts) - row.limit > _VIOLATION * least + 1e-7 * sum(map(abs, parts))


def _are_opposite(ours: Row, theirs: Row) -> bool:
    """A reversed row is a different rule, and not the same rule with wrong numbers."""
    if any(a * theirs.terms.get(j, 0.0) >= 0 for j, a in ours.terms.items()):
        return False
    mirror = reversed_row(theirs)
    return row_key(ours.terms, ours.limit) == row_key(mirror.terms, mirror.limit)


def _complemented(row: Row, switches: set[int]) -> Row:
    if switches.isdisjoint(row.terms):
        return row
    limit = row.limit - sum(a for j, a in row.terms.items() if j in switches)
    terms = {j: -a if j in switches else a for j, a in row.terms.items()}
    return row._replace(terms=terms, limit=limit)
