"""The online preference verifier: a logistic regression that ranks programs before any is run."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from text2opt.grading.python_source import parse_python
from text2opt.models.base import Reply
from text2opt.solvers.recognition import is_minizinc

FEATURES = 16
LEARNING_RATE = 0.08

Vector = tuple[float, ...]
Example = tuple[Vector, bool]
UNTRAINED: Vector = (0.0,) * FEATURES

_CODE_PATTERNS = (
    r"LpVariable\.dicts|add\w*Vars\(|MVar\(|shape=|array\s*\[",  # indexed variables
    r"(?i)sum\s*\(",
    r"\bnumpy\b",
    r"(?s)\bdef .*\bdef ",
    r"\b[A-Za-z_]\w* ?/ ?[A-Za-z_]",
)


@dataclass(frozen=True, slots=True)
class Candidate:
    """One drafted program, with its style and its feature vector."""

    style: str
    reply: Reply
    code: str
    features: Vector


def is_valid(code: str) -> bool:
    """Whether `code` is MiniZinc, or Python that parses and is not empty."""
    return is_minizinc(code) or bool((tree := parse_python(code)) and tree.body)


def features(
    problem: str, view: str, code: str, style: str, memories: int, consistency: float
) -> Vector:
    """The feature vector of `code`, which was written in `style` from the formalization `view`."""
    sizes = (len(problem.split()) / 300, len(view.split()) / 220, len(code.splitlines()) / 120)
    flags = (
        *(bool(re.search(pattern, code)) for pattern in _CODE_PATTERNS),
        is_valid(code),
        *(style == other for other in ("robust", "verification", "decomposition")),
        bool(re.search("array|matrix|vector|shape", problem.lower())),
    )
    return (1.0, memories, consistency, *(min(size, 3.0) for size in sizes), *map(float, flags))


def probability(weights: Sequence[float], vector: Vector) -> float:
    """The predicted chance that a candidate with the features `vector` succeeds."""
    logit = sum(weight * value for weight, value in zip(weights, vector, strict=True))
    return (1 + math.tanh(logit / 2)) / 2


def ranked(
    candidates: Iterable[Candidate], weights: Sequence[float], exploration: float
) -> list[tuple[float, Candidate]]:
    """The scored candidates, best first. `exploration` weighs a bonus for uncertainty."""

    def merit(candidate: Candidate) -> tuple[float, float, bool]:
        chance = probability(weights, candidate.features)
        uncertainty = 1 - 2 * abs(chance - 0.5)
        return chance + exploration * uncertainty, chance, is_valid(candidate.code)

    return [(merit(each)[0], each) for each in sorted(candidates, key=merit, reverse=True)]


def examples(candidates: Sequence[Candidate], chosen: Candidate, success: bool) -> list[Example]:
    """Training examples from one problem. `success` means that `chosen` passed unrevised."""
    if not success:
        return [(each.features, False) for each in candidates]
    others = [each for each in candidates if each is not chosen]
    return [(each.features, each is chosen) for other in others for each in (chosen, other)]


def trained(weights: Vector, lessons: Iterable[Example]) -> Vector:
    """The `weights` after one gradient step on each example in `lessons`."""
    for vector, label in lessons:
        step = LEARNING_RATE * (label - probability(weights, vector))
        weights = tuple(w + step * value for w, value in zip(weights, vector, strict=True))
    return weights
