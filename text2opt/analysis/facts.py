"""Facts about a model's variables and rows, which neither a name nor a row's scale changes.

Two that share many rare facts are likely to stand for the same thing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from text2opt.analysis.forms import DOMAIN_NUMBERS, Domain, Form

Integers = NDArray[np.int64]

_NUMBER_BITS = 32  # the top half of a float, which holds about six digits
_CODE_BITS = _NUMBER_BITS + 4


class Facts(NamedTuple):
    """What is known of `size` variables or rows. The one at `items[k]` has the fact `codes[k]`."""

    items: Integers
    codes: Integers
    size: int


class ModelFacts(NamedTuple):
    """The facts of one model."""

    of_columns: Facts
    of_rows: Facts
    of_costs: Facts
    """Each variable's cost alone, which identifies it even if its rows are missing."""


def sides(form: Form) -> Integers:
    """The sign of each coefficient, or 0 where another model may write the variable as `1 - x`."""
    is_either = np.array([column.can_be_complemented for column in form.columns])
    return np.where(is_either[form.cells.columns], 0, np.where(form.cells.values > 0, 1, -1))


def facts_of(form: Form) -> ModelFacts:
    """The numbers and the counts that describe each variable and each row."""
    values, rows, columns, (height, width) = cells = form.cells
    domains = np.array([DOMAIN_NUMBERS[column.domain] for column in form.columns])
    costs = np.array([column.cost for column in form.columns], float)
    limits = np.array([row.limit for row in form.rows], float)
    lengths = np.bincount(rows, minlength=height)

    # A binary's coefficient may be a big M, so it gives the scale only if there is no other kind.
    is_binary = domains[columns] == DOMAIN_NUMBERS[Domain.BINARY]
    plain = cells.largest_by_row(np.abs(values) * ~is_binary)
    rise, fall = (cells.largest_by_row(sign * values * is_binary) for sign in (1, -1))
    scales = np.where(plain > 0, plain, np.maximum(rise, fall)) + (lengths == 0)
    # With a big M, what counts is the limit when the switch is on.
    limits_when_on = (limits - rise * ((plain > 0) & (rise >= fall))) / scales
    weights, reaches = values / scales[rows], limits[rows] / values

    of_rows = [(np.arange(height), each) for each in (lengths, limits_when_on, limits / scales)]
    of_columns = [(np.arange(width), each) for each in (domains, np.abs(costs))]
    prices = np.repeat(list(form.products.values()), 2)
    of_columns.append((np.array(list(form.products), int).ravel(), prices))
    for is_on_side in sides(form) == np.array([[-1], [0], [1]]):
        users, used = rows[is_on_side], columns[is_on_side]
        of_columns += [(used, lengths[users]), (used, limits_when_on[users])]
    priced = np.flatnonzero(costs)
    return ModelFacts(
        _facts(width, *of_columns, (columns, weights), (columns, reaches)),
        _facts(height, *of_rows, (rows, weights), (rows, reaches)),
        _facts(width, (priced, costs[priced])),
    )


def _facts(size: int, *kinds: tuple[Integers, ArrayLike]) -> Facts:
    """Each kind of fact is some items with a number for each. A fact's code holds both."""
    items, numbers = (np.concatenate(parts) for parts in zip(*kinds, strict=True))
    kind = np.arange(len(kinds)).repeat([len(each) for each, _ in kinds])
    bits = (numbers + 0.0).view(np.uint64)  # adding 0.0 turns -0.0 into 0.0
    rounded = ((bits + 2 ** (_NUMBER_BITS - 1)) >> _NUMBER_BITS).astype(int)
    listed = np.sort(items << _CODE_BITS | kind << _NUMBER_BITS | rounded)
    distinct = listed[np.diff(listed, prepend=-1) > 0]
    return Facts(*np.divmod(distinct, 2**_CODE_BITS), size)
