"""The 95% interval of an accuracy, for the terminal, reports and plots alike."""

from collections.abc import Mapping
from math import sqrt
from typing import Any

Z = 1.959963984540054
"""The normal distribution's 97.5th percentile. Importing `statistics` would slow every command."""


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """Return the 95% Wilson interval of an accuracy `share` over `count` problems.

    Unlike SciPy's, it allows a fractional number of successes.
    """
    pull = Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    margin = Z * sqrt((share * (1 - share) + pull / 4) / count) / (1 + pull)
    return max(0.0, centre - margin), min(1.0, centre + margin)


def with_error(value: float, stderr: float, count: int, form: str = ".1%") -> str:
    """Write a mean over `count` problems with its standard error, as in "75.0% ± 9.0%".

    An error of zero would claim certainty, so a score such as 24 in 24 gets its Wilson interval
    instead. `form` is the format of each number.
    """
    if f"{stderr:{form}}" != f"{0:{form}}":
        return f"{value:{form}} ± {stderr:{form}}"
    low, high = wilson_interval(value, count)
    return f"{value:{form}} (95% interval {low:{form}} to {high:{form}})"


def accuracy_text(summary: Mapping[str, Any]) -> str:
    """A summary's accuracy with its error, or "-" if nothing was scored."""
    if summary["accuracy"] is None:
        return "-"
    return with_error(summary["accuracy"], summary["stderr"], summary["problems"])


def score_text(summary: Mapping[str, Any]) -> str:
    """A summary's score with its error, or "-" if nothing was scored."""
    if summary["score"] is None:
        return "-"
    return with_error(summary["score"], summary["score_stderr"], summary["problems"], ".3f")
