"""Intervals and the paired test. The unit is the problem, whose samples are not independent."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from text2opt.intervals import Z, wilson_interval

SIGNIFICANCE = 0.05

_SIGN_FLIPS = 100_000


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float
    problems: int


def mean_of(shares: Collection[float]) -> Estimate | None:
    """The mean of problems' scores from 0 to 1, with Wilson's interval. None if there are none.

    The interval is too wide, rather than too narrow, where scores lie between 0 and 1, as with
    several samples or on `scale`.
    """
    if not shares:
        return None
    count, mean = len(shares), fmean(shares)
    return Estimate(mean, *wilson_interval(mean, count), count)


def mean_by(group: Callable[[str], str], shares: Mapping[str, float]) -> dict[str, Estimate]:
    """`mean_of` for each group, in order of name. `group` gives the group of a problem's id."""
    groups = defaultdict(list)
    for id, share in shares.items():
        groups[group(id)].append(share)
    return {name: found for name in sorted(groups) if (found := mean_of(groups[name]))}


def difference(changes: Sequence[float]) -> Estimate:
    """The mean of paired differences, with Agresti and Min's interval.

    That interval adds half a problem to each cell of the paired table.
    """
    count, total = len(changes) + 2, math.fsum(changes)
    squares = math.fsum(change**2 for change in changes) + 1
    centre, margin = total / count, Z * math.sqrt(squares - total**2 / count) / count
    low, high = max(-1.0, centre - margin), min(1.0, centre + margin)
    return Estimate(fmean(changes), low, high, len(changes))


def p_value(changes: Sequence[float]) -> float:
    """The two-sided p-value of paired differences: how often random signs give so large a sum.

    With differences of one size, as with one sample per problem, this is McNemar's exact test.
    """
    sizes = Counter(round(abs(change), 12) for change in changes if change)
    if len(sizes) <= 1:
        count, gains = sizes.total(), sum(change > 0 for change in changes)
        ways = tail = 1
        for k in range(min(gains, count - gains)):
            ways = ways * (count - k) // (k + 1)
            tail += ways
        return min(1.0, float(2 * tail / 2**count))
    import numpy as np  # here, since `grade` needs it only for such a test

    random = np.random.default_rng(0)
    sums = sum(
        size * (2 * random.binomial(count, 0.5, _SIGN_FLIPS) - count)
        for size, count in sorted(sizes.items())
    )
    as_large = np.count_nonzero(np.abs(sums) >= abs(math.fsum(changes)) - 1e-6)
    return (int(as_large) + 1) / (_SIGN_FLIPS + 1)
