"""Checks a plan against a problem's rules, and computes its objective."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from text2opt.plans.shapes import WHOLE_NOISE, Fields

RELATIVE_SLACK = 1e-6
ABSOLUTE_SLACK = 1e-4
"""A limit may be passed by the sum of these. They cover a solver's feasibility tolerance, and are
granted once for each limit, however many entries add up to it."""
INTEGER_SLACK = 1e-5
"""How far from a whole number Gurobi, the laxest of the solvers, lets an integer variable lie."""
TIME_NOISE = 2**-7
"""How far big-M rows may move a start time, through a solver's tolerance on their binaries."""
PLACES_PER_RULE = 5


def exceeds(value: float, limit: float, big_m: float = 0) -> bool:
    """Whether a value is above a limit by more than a solver's tolerance. NaN always is.

    Give `big_m` where a model would write the limit as that number times an integer variable: a
    solver lets a trace flow through a facility that is all but closed.
    """
    if value <= limit:
        return False
    slack = ABSOLUTE_SLACK + RELATIVE_SLACK * max(abs(value), abs(limit)) + INTEGER_SLACK * big_m
    return not value - limit <= slack < math.inf


def snapped(time: float) -> float:
    """Round a start time that is within solver noise of a whole number. Durations must be whole.

    A feasible schedule stays feasible, and overlaps that are too small to see gain nothing.
    """
    return round(time) if abs(time - round(time)) <= TIME_NOISE else time


class BrokenRule(NamedTuple):
    """One place at which a plan breaks one rule."""

    name: str
    """The rule's name in its family, which is the same in every wording."""
    title: str
    """What the problem calls the rule."""
    place: str

    def __str__(self) -> str:
        return f"{self.title}: {self.place}" if self.place else self.title


@dataclass
class Audit:
    """The result of checking one plan: its objective and the rules that it breaks."""

    objective: float = 0.0
    broken: list[BrokenRule] = field(default_factory=list)
    rules: dict[str, int] = field(default_factory=dict)
    """For each rule that was checked, the number of places at which it is broken."""
    premises: dict[str, str] = field(default_factory=dict)
    """The title of each `premise` that the checker asked about."""
    waived: str | None = None

    def rule(self, name: str, title: str) -> "RuleCheck":
        """Start to check the rule with this name, which the problem calls `title`."""
        self.rules.setdefault(name, 0)
        return RuleCheck(self, name, title)

    def premise(self, name: str, title: str) -> bool:
        """Whether to apply a rule that only enters others, as service times enter time windows.

        It applies, except in a second check of a rejected plan. A plan that passes that check
        breaks this rule too.
        """
        self.premises[name] = title
        return name != self.waived


@dataclass(frozen=True)
class RuleCheck:
    """The tests of one rule. `place` says where, as in "nurse 4, day 9"."""

    audit: Audit
    name: str
    title: str

    def require(self, holds: object, place: str = "") -> None:
        """The rule is broken at `place` unless `holds` is true."""
        if not holds:
            self.audit.rules[self.name] += 1
            if self.audit.rules[self.name] <= PLACES_PER_RULE:
                self.audit.broken.append(BrokenRule(self.name, self.title, place))

    def at_most(self, value: float, limit: float, place: str = "", *, big_m: float = 0) -> None:
        """The value must not exceed the limit, beyond a solver's tolerance. See `exceeds`."""
        self.require(not exceeds(value, limit, big_m), place)

    def at_least(self, value: float, limit: float, place: str = "", *, big_m: float = 0) -> None:
        """The value must reach the limit, within a solver's tolerance. See `exceeds`."""
        self.require(not exceeds(limit, value, big_m), place)

    def equal(self, value: float, target: float, place: str = "") -> None:
        """The value must be the target, within a solver's tolerance."""
        self.require(not (exceeds(value, target) or exceeds(target, value)), place)

    def whole(self, value: float, place: str = "") -> float:
        """The value must be a whole number. Returns it without a solver's noise if it is one."""
        self.require(is_whole := abs(value - round(value)) <= WHOLE_NOISE, place)
        return round(value) if is_whole else value

    def add(self, term: float) -> None:
        """Add a term to the objective, with its sign."""
        self.audit.objective += term


class Checker(Protocol):
    """Decides which plans solve an instance. It shares no logic with any reference program."""

    def plan_shape(self, instance: Any) -> Fields:
        """The shape that a plan for this instance must have."""

    def check_plan(self, instance: Any, plan: Mapping[str, Any], audit: Audit) -> None:
        """Test a well-formed plan against each rule, and add up its objective. It never raises."""


def audit_plan(checker: Checker, instance: Any, printed: Any) -> Audit:
    """Check the JSON value that a program printed. Raises `MalformedPlanError` for a bad shape."""
    plan, audit = checker.plan_shape(instance).read(printed), Audit()
    checker.check_plan(instance, plan, audit)
    for name, title in audit.premises.items():
        rule = audit.rule(name, title)
        if audit.broken:
            checker.check_plan(instance, plan, without := Audit(waived=name))
            rule.require(without.broken, audit.broken[0].place)
    return audit
