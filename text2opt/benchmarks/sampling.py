"""Picks a few of a dataset's problems, the same ones on every machine."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from text2opt.models.base import digest
from text2opt.problem import Row

_SEED = 0


def across_families(rows: Sequence[Row], count: int | None) -> list[Row]:
    """`count` of `rows`, in their order: one of each family, then in proportion to their sizes.

    A larger sample contains every smaller one.
    """
    if count is None or count >= len(rows):
        return list(rows)
    return [rows[index] for index in sorted(sampling_order(rows)[:count])]


def sampling_order(rows: Sequence[Row]) -> list[int]:
    """The positions of all `rows`, in the order in which a growing sample takes them."""
    sizes = Counter(row["category"] for row in rows)
    taken: defaultdict[str, int] = defaultdict(int)
    turns = {}
    for index in sorted(range(len(rows)), key=lambda index: digest(_SEED, rows[index]["id"])):
        family = rows[index]["category"]
        turns[index] = taken[family] / sizes[family]
        taken[family] += 1
    return sorted(turns, key=turns.__getitem__)
