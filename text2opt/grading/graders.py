"""Gives the grader that a caller's settings ask for: on this machine, or on a Ray cluster."""

import threading
from functools import lru_cache

from text2opt.grading.grader import Grader
from text2opt.grading.settings import GradingSettings


def open_grader(settings: GradingSettings) -> Grader:
    """Return a new local or Ray grader for `settings`. Close it, or use it in a `with` block."""
    if settings.ray is None:
        return Grader(settings)
    from text2opt.grading.remote import RemoteGrader

    return RemoteGrader(settings)


_cached_grader = lru_cache(maxsize=2)(open_grader)
_opening = threading.Lock()


def warm_grader(settings: GradingSettings) -> Grader:
    """Return a cached grader for `settings`, so that a metric or a reward reuses its servers."""
    with _opening:  # or threads that make their first call together would each open one
        return _cached_grader(settings)
