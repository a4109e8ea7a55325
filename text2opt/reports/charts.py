"""Lays out charts. The macro `chart` in templates/parts.html.jinja draws them as SVG."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from text2opt.models.prices import dollars
from text2opt.reports.plans import SizeFigures, gap_text
from text2opt.reports.stats import Estimate

WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 420, 270, 58, 10, 226

_INSET = 24
_MOST_TICKS, _MOST_COST_TICKS = 10, 7
_GAP_TICKS = ("optimal", "0.1%", "1%", "10%", "100%+", "no plan")

Curve = list[tuple[float, Estimate]]
"""Accuracy at each value of some quantity."""


class Point(NamedTuple):
    """A point and the ends of its whisker, in SVG coordinates, with the text of its tooltip."""

    x: float
    y: float
    low: float
    high: float
    text: str


class Chart(NamedTuple):
    """A chart that is ready to draw. Each tick is a coordinate and a label."""

    title: str
    axis: str
    series: dict[int, list[Point]]
    """By the position of the run."""
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def accuracy_chart(
    title: str, axis: str, curves: Sequence[Curve], *, counts: bool = False
) -> Chart | None:
    """A chart with one curve for each run, or None if all the curves are empty.

    With `counts` the horizontal axis has whole steps. Otherwise it is logarithmic.
    """
    if not (values := sorted({x for curve in curves for x, _ in curve})):
        return None
    if counts:
        ticks = values[:: math.ceil(len(values) / _MOST_TICKS)]
    else:
        ticks = _round_numbers(max(values[0], 1), max(values[-1], 1))
    is_linear = counts and values[-1] <= 2 * _MOST_TICKS

    def spread(value: float) -> float:
        return value if is_linear else math.log(max(value, 1))

    first, last = spread(min(ticks[0], values[0])), spread(max(ticks[-1], values[-1]))

    def across(value: float) -> float:
        return _x(spread(value) - first, last - first)

    def point(x: float, found: Estimate) -> Point:
        text = f"at {x:,.0f}: {found.value:.1%} ({found.low:.1%} to {found.high:.1%})"
        return Point(across(x), _y(found.value), _y(found.low), _y(found.high), text)

    series = {n: [point(*each) for each in curve] for n, curve in enumerate(curves) if curve}
    x_ticks = [(across(tick), f"{tick:,.0f}") for tick in ticks]
    return Chart(title, axis, series, x_ticks, _share_ticks())


def cost_chart(
    title: str, axis: str, costs: Mapping[int, tuple[float, Estimate]], unit: str = ""
) -> Chart | None:
    """A point for each cost and accuracy, or None if there are none.

    The horizontal axis is logarithmic. A cost of zero has a place of its own, at the left.
    """
    if not costs:
        return None
    paid = [cost for cost, _ in costs.values() if cost > 0]
    ticks = _round_numbers(min(paid), max(paid)) if paid else []
    logs = list(map(math.log, ticks))
    if len(paid) < len(costs):
        step = (logs[-1] - logs[0]) / 3 if len(logs) > 1 else 1
        ticks, logs = [0.0, *ticks], [logs[0] - step if logs else 0.0, *logs]

    def across(cost: float) -> float:
        return _x(math.log(cost) - logs[0] if cost > 0 else 0, logs[-1] - logs[0])

    def point(cost: float, found: Estimate) -> Point:
        spent = dollars(cost) if unit else f"{cost:,.0f}"
        text = f"at {spent}: {found.value:.1%} ({found.low:.1%} to {found.high:.1%})"
        return Point(across(cost), _y(found.value), _y(found.low), _y(found.high), text)

    series = {position: [point(*each)] for position, each in costs.items()}
    shown = ticks[:: math.ceil(len(ticks) / _MOST_COST_TICKS)]
    x_ticks = [(across(tick), unit + f"{tick:,.9f}".rstrip("0").rstrip(".")) for tick in shown]
    return Chart(title, axis, series, x_ticks, _share_ticks())


def gap_chart(runs: Sequence[Sequence[SizeFigures]]) -> Chart | None:
    """Each run's median gap at each size, with its quartiles, or None if no run has sizes."""
    if not (sizes := list(dict.fromkeys(each.size for run in runs for each in run))):
        return None
    places = {size: _x(n, len(sizes) - 1) for n, size in enumerate(sizes)}
    top = len(_GAP_TICKS) - 1

    def point(figures: SizeFigures) -> Point:
        # A gap of 0.01% is optimal, and each further tick is ten times as large.
        low, middle, high = (
            _y(1 if math.isinf(gap) else math.log10(min(max(gap, 1e-4), 1) / 1e-4) / top)
            for gap in figures.gaps
        )
        text = f"{figures.size}: {gap_text(figures.median_gap)}"
        return Point(places[figures.size], middle, low, high, text)

    series = {n: list(map(point, run)) for n, run in enumerate(runs) if run}
    x_ticks = [(x, size) for size, x in places.items()]
    y_ticks = [(_y(n / top), label) for n, label in enumerate(_GAP_TICKS)]
    return Chart("Gap against size", "Size; median gap and quartiles", series, x_ticks, y_ticks)


def _share_ticks() -> list[tuple[float, str]]:
    return [(_y(n / 4), f"{25 * n}%") for n in range(5)]


def _x(offset: float, span: float) -> float:
    share = offset / span if span > 0 else 0.5
    return round(LEFT + _INSET + share * (WIDTH - LEFT - 2 * _INSET), 1)


def _y(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def _round_numbers(low: float, high: float) -> list[float]:
    """Round numbers for ticks, from one at or below `low` to one at or above `high`."""
    steps = (1,) if high > 30 * low else (1, 2, 5) if high > 4 * low else (1, 2, 3, 5, 7)
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 2)
    numbers = [float(step * 10**power) for power in powers for step in steps]
    start, end = max(n for n in numbers if n <= low), min(n for n in numbers if n >= high)
    return [number for number in numbers if start <= number <= end]
