"""A normal form, in which different ways of writing one model become the same.

Every row is an upper limit: an equality is two rows, and a bound is a row with one variable.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from text2opt.analysis.extraction import INFINITY, Structure

Terms = dict[int, float]

_NOISE = 1e-11
_MOST_FILL = 200_000
_SIGNS = {"<": (1,), ">": (-1,), "=": (1, -1)}
_FAMILY = re.compile(r"[^\W\d]+")

# A model has few distinct numbers, and looking one up is quicker than formatting it.
_nine_digits = lru_cache(maxsize=4096)("{:.9g}".format)


class Domain(StrEnum):
    """The values that a variable may take."""

    CONTINUOUS = "continuous"
    INTEGER = "integer"
    BINARY = "binary"


DOMAIN_NUMBERS = {domain: number for number, domain in enumerate(Domain)}


class Column(NamedTuple):
    """A variable. `fixed` is its value if its bounds allow only one."""

    name: str
    family: str
    domain: Domain
    nonnegative: bool
    cost: float
    value: float
    """In the optimal solution; NaN if there is none."""
    fixed: float | None

    @property
    def can_be_complemented(self) -> bool:
        """Whether it is a binary with no cost, which another model may write as `1 - x`."""
        return self.domain == Domain.BINARY and not self.cost


class Row(NamedTuple):
    """A constraint `terms <= limit`, where `terms` maps variables' positions to coefficients."""

    name: str
    family: str
    terms: Terms
    limit: float
    negated: bool = False
    """Its program wrote it as a lower limit."""


class Cells(NamedTuple):
    """The entries of a matrix that are not 0."""

    values: NDArray[np.float64]
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    shape: tuple[int, int]

    def largest_by_row(self, sizes: NDArray[np.float64]) -> NDArray[np.float64]:
        """Given a size for each cell, the largest in each row. It is 0 in an empty row."""
        largest = np.zeros(self.shape[0])
        np.maximum.at(largest, self.rows, sizes)
        return largest


@dataclass(frozen=True)
class Form:
    """A model in normal form. `unread` counts the constraints that it cannot hold."""

    maximise: bool
    constant: float
    columns: list[Column]
    rows: list[Row]
    products: dict[tuple[int, int], float]
    unread: int

    @cached_property
    def cells(self) -> Cells:
        """The coefficients of the rows, in order."""
        terms = [row.terms for row in self.rows]
        return Cells(
            np.fromiter(chain.from_iterable(map(dict.values, terms)), float),
            np.arange(len(terms)).repeat(np.fromiter(map(len, terms), int)),
            np.fromiter(chain.from_iterable(terms), int),
            (len(terms), len(self.columns)),
        )


@lru_cache(maxsize=4096)
def family_of(name: str) -> str:
    """A name without its index: `supply` for `supply[3]` or `supply_3`."""
    found = _FAMILY.match(name)
    return (found[0].rstrip("_") if found else "")[:60] or "unnamed"


def normal_form(structure: Structure, *, substitute: bool = False) -> Form:
    """Put a model into normal form.

    A variable that only names an expression is replaced by that expression if nothing but the
    objective uses it. With `substitute`, it is replaced in any case.
    """
    normaliser = _Normaliser(structure)
    normaliser.substitute_definitions(everywhere=substitute)
    return normaliser.finish()


def without_fixed(form: Form) -> Form:
    """The model with each fixed variable replaced by its value."""
    squared = {j for pair in form.products for j in pair}
    fixed = {
        j: column.fixed
        for j, column in enumerate(form.columns)
        if column.fixed is not None and not (j in squared and column.fixed)
    }
    rows = []
    for row in form.rows:
        if row.terms and fixed.keys().isdisjoint(row.terms):
            rows.append(row)
            continue
        limit = row.limit - sum(a * fixed[j] for j, a in row.terms.items() if j in fixed)
        terms = {j: a for j, a in row.terms.items() if j not in fixed}
        if terms or limit < -_NOISE:
            rows.append(row._replace(terms=terms, limit=limit))
    products = {pair: q for pair, q in form.products.items() if fixed.keys().isdisjoint(pair)}
    constant = form.constant + sum(form.columns[j].cost * value for j, value in fixed.items())
    kept = [j for j in range(len(form.columns)) if j not in fixed]
    return _keeping(replace(form, constant=constant, rows=rows, products=products), kept)


def row_key(terms: Terms, limit: float) -> Hashable:
    """A key that two rows share if one is a positive multiple of the other."""
    size = max(map(abs, terms.values())) if terms else 1.0
    scaled = [(j, _nine_digits(a / size)) for j, a in terms.items()]
    return frozenset(scaled), _nine_digits(limit / size + 0.0)


def reversed_row(row: Row) -> Row:
    """The row with its inequality the other way round."""
    terms = {j: -a for j, a in row.terms.items()}
    return Row(row.name, row.family, terms, -row.limit, not row.negated)


def without_senses(form: Form) -> Form:
    """The model with every row as an equality, so that `<=`, `>=` and `==` look alike."""
    both = (each for row in form.rows for each in (row, reversed_row(row)))
    return replace(form, rows=list({row_key(row.terms, row.limit): row for row in both}.values()))


def _keeping(form: Form, kept: list[int]) -> Form:
    if len(kept) == len(form.columns):
        return form
    place = {j: new for new, j in enumerate(kept)}
    return replace(
        form,
        columns=[form.columns[j] for j in kept],
        rows=[r._replace(terms={place[j]: a for j, a in r.terms.items()}) for r in form.rows],
        products={(place[i], place[j]): q for (i, j), q in form.products.items()},
    )


def _add(terms: Terms, j: int, amount: float) -> None:
    total = terms.pop(j, 0.0) + amount
    if abs(total) > _NOISE * max(1.0, abs(amount)):
        terms[j] = total


@dataclass(eq=False)
class _Constraint:
    name: str
    terms: Terms
    sense: str
    limit: float


class _Normaliser:
    def __init__(self, structure: Structure) -> None:
        self._source = structure
        self._lower = [-math.inf if b <= -INFINITY else b for b in structure.lower]
        self._upper = [math.inf if b >= INFINITY else b for b in structure.upper]
        self._bound_names: dict[tuple[int, str], str] = {}
        # The objective is kept as `terms - limit`, so that it is substituted into like any row.
        costs = {j: cost for j, cost in enumerate(structure.costs) if cost}
        self._objective = _Constraint("", costs, "", -structure.constant)
        self._products: dict[tuple[int, int], float] = defaultdict(float)
        for i, j, weight in structure.products:
            self._products[min(i, j), max(i, j)] += weight
        self._constraints = []
        for name, entries, sense, limit in structure.rows:
            terms = {j: a for j, a in entries if abs(a) > _NOISE}
            if len(terms) < len(entries):  # a variable may be named twice
                terms = {}
                for j, coefficient in entries:
                    _add(terms, j, coefficient)
            if abs(limit) < INFINITY:
                self._constraints.append(_Constraint(name, terms, sense, limit))
        self._absorb_bounds()

    def _absorb_bounds(self) -> None:
        for row in self._constraints:
            if len(row.terms) == 1:
                ((j, a),) = row.terms.items()
                bound = row.limit / a
                if (row.sense == "=" or (row.sense == "<") == (a > 0)) and bound < self._upper[j]:
                    self._upper[j], self._bound_names[j, "upper"] = bound, row.name
                if (row.sense == "=" or (row.sense == ">") == (a > 0)) and bound > self._lower[j]:
                    self._lower[j], self._bound_names[j, "lower"] = bound, row.name
        self._constraints = [row for row in self._constraints if len(row.terms) != 1]

    def substitute_definitions(self, *, everywhere: bool) -> None:
        if not (definitions := [row for row in self._constraints if row.sense == "="]):
            return
        users = defaultdict(list)
        for row in (self._objective, *self._constraints):
            for k in row.terms:
                users[k].append(row)
        squared, fill = {j for pair in self._products for j in pair}, 0
        for definition in definitions:
            j = self._defined_by(definition, squared)
            if j is None or not (everywhere or users[j] == [self._objective, definition]):
                continue
            if (fill := fill + len(users[j]) * len(definition.terms)) > _MOST_FILL:
                break
            pivot = definition.terms.pop(j)
            # The variable is `offset + terms`.
            terms = {k: -a / pivot for k, a in definition.terms.items()}
            offset = definition.limit / pivot
            for row in users.pop(j):
                if weight := row.terms.pop(j, 0.0):
                    row.limit -= weight * offset
                    for k, a in terms.items():
                        _add(row.terms, k, weight * a)
                        users[k].append(row)
            # Its lower bound follows from the others', so only the upper one lives on.
            definition.name = self._bound_names.get((j, "upper"), self._source.names[j])
            definition.sense, definition.limit = "<", self._upper[j] - offset
            definition.terms = terms if self._upper[j] < math.inf else {}
            self._lower[j], self._upper[j] = 0.0, math.inf
        self._absorb_bounds()

    def _defined_by(self, row: _Constraint, squared: set[int]) -> int | None:
        """A continuous variable whose lower bound the equality makes needless."""
        if all(map(self._source.integer.__getitem__, row.terms)):
            return None
        found = []
        for sign in (1, -1):
            # The least that `sign * (limit - terms)` can be, as a part for each term.
            parts = {
                k: -sign * a * (self._upper[k] if sign * a > 0 else self._lower[k])
                for k, a in row.terms.items()
            }
            unbounded = {k for k, part in parts.items() if math.isinf(part)}
            least = sign * row.limit + sum(parts[k] for k in parts if k not in unbounded)
            for j, a in row.terms.items():
                if sign * a < 0 or self._source.integer[j] or j in squared:
                    continue
                rest = least - (0.0 if j in unbounded else parts[j])
                lowest = rest / abs(a) if unbounded <= {j} else -math.inf
                if lowest >= self._lower[j] - _NOISE:
                    found.append(j)
        return min(found, key=lambda j: (self._upper[j] < math.inf, self._lower[j]), default=None)

    def finish(self) -> Form:
        rows: dict[object, Row] = {}
        sharing = Counter(frozenset(constraint.terms) for constraint in self._constraints)
        for constraint in self._constraints:
            may_repeat = sharing[frozenset(constraint.terms)] > 1
            for row in self._rows(constraint):
                rows.setdefault(row_key(row.terms, row.limit) if may_repeat else len(rows), row)
        used = set(self._objective.terms).union(*(row.terms for row in rows.values()))
        products = {pair: weight for pair, weight in self._products.items() if weight}
        used |= {j for pair in products for j in pair}
        used |= {j for j, low in enumerate(self._lower) if low > self._upper[j]}
        described = [self._column(j) for j in range(len(self._lower))]
        form = Form(
            self._source.maximise,
            -self._objective.limit,
            [column for column, _ in described],
            [*rows.values(), *(row for j in sorted(used) for row in described[j][1])],
            products,
            self._source.unread,
        )
        return _keeping(form, sorted(used))

    def _rows(self, constraint: _Constraint) -> Iterator[Row]:
        """The constraint as upper limits, without any that nonnegative variables always meet."""
        name, given = constraint.name[:80], constraint.terms
        sizes = set(map(abs, given.values()))
        is_count = len(sizes) == 1 and all(map(self._source.integer.__getitem__, given))
        for sign in _SIGNS[constraint.sense]:
            terms = given if sign > 0 else {j: -a for j, a in given.items()}
            limit = sign * constraint.limit
            if is_count:
                (size,) = sizes
                limit = size * math.floor(limit / size + 1e-9)  # a count is a whole number
            if limit < -_NOISE or any(a > 0 or self._lower[j] < 0 for j, a in terms.items()):
                yield Row(name, family_of(name), terms, limit, sign < 0)

    def _column(self, j: int) -> tuple[Column, list[Row]]:
        """With the rows for those of its bounds that its domain does not already give."""
        source, low, high = self._source, self._lower[j], self._upper[j]
        domain, name = Domain.CONTINUOUS, source.names[j][:80]
        if source.integer[j]:
            low = math.ceil(low - 1e-9) if math.isfinite(low) else low
            high = math.floor(high + 1e-9) if math.isfinite(high) else high
            domain = Domain.BINARY if low >= 0 and high <= 1 else Domain.INTEGER
        value = math.nan if source.values is None else source.values[j]
        if source.integer[j] and source.values is not None:
            value = round(value)
        cost, fixed = self._objective.terms.get(j, 0.0), low if low == high else None
        column = Column(name, family_of(name), domain, low >= 0, cost, value, fixed)
        ceiling = 1 if domain == Domain.BINARY else math.inf
        rows = []
        for side, sign, bound, stated in (
            ("lower", -1.0, low, low != 0 and math.isfinite(low)),
            ("upper", 1.0, high, high < ceiling),
        ):
            if stated:
                given = self._bound_names.get((j, side), "")[:80]
                family = family_of(given) if given else f"{side} bound of {column.family}"
                label = given or f"{side} bound of {name}"
                rows.append(Row(label, family, {j: sign}, sign * bound, sign < 0))
        return column, rows
