"""What a problem family declares. docs/datasets.md walks through adding one."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from text2opt.errors import InputError
from text2opt.generation.layouts import LAYOUTS
from text2opt.generation.program import SOLVE_LINE, Edit, Mutant, Program
from text2opt.generation.schema import Data, Instance
from text2opt.generation.wording import Wording
from text2opt.plans.audit import Audit, Checker
from text2opt.plans.shapes import Fields

Span = tuple[int, int]
"""Lowest and highest value, both included."""


@dataclass(frozen=True)
class Draw:
    """The inputs of a family's sampler, which must depend on nothing else."""

    size: Mapping[str, int]
    rules: frozenset[str]
    random: Random
    shared: Random
    """Replayed for the twin. Use it for whatever else a `bind` prompt shows: lengths and flags."""
    core: Mapping[str, Any] = field(default_factory=dict)
    params: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """In a family of `Rule`s: the parameters of the core, and those of each rule."""
    overloaded: bool = False
    """The instance should ask for a little more than any plan can do."""

    def integers(self, low: int, high: int, count: int) -> list[int]:
        """Draw `count` integers from `low` to `high`, both included."""
        return [self.random.randint(low, high) for _ in range(count)]

    def reals(self, low: float, high: float, count: int, decimals: int = 2) -> list[float]:
        """Draw `count` uniform numbers from `low` to `high`, rounded to `decimals`."""
        return [round(self.random.uniform(low, high), decimals) for _ in range(count)]

    def points(self, count: int, low: int = 0, high: int = 99) -> list[list[int]]:
        """Draw `count` points [x, y] with integer coordinates from `low` to `high`."""
        return [self.integers(low, high, 2) for _ in range(count)]


class Family(ABC):
    """Base class of problem families. A subclass lies beside `reference.py` and `wording.jinja`."""

    summary: ClassVar[str]
    """One line, for `--list` and the dataset card."""
    schema: ClassVar[type[Data]]
    sizes: ClassVar[Mapping[str, Mapping[str, Span]]]
    """For "small", and "large" where there is that tier: the span of each size parameter."""
    limits: ClassVar[Mapping[str, Span]]
    """What `--params` may set each size parameter to."""
    held_out: ClassVar[Sequence[set[str]]]
    """Side rules that never occur together in train."""
    edits: ClassVar[Sequence[Edit]] = ()
    """A mutant for each integrality requirement, objective term and derived quantity."""
    exempt: ClassVar[Mapping[str, str]] = {}
    """Rules whose mutant is equivalent on every instance, each with the reason."""
    ill_conditioned: ClassVar[Collection[str]] = ()
    """Rules whose mutant Gurobi sometimes fails to solve, which rejects the draw. They get no
    shortcut, since that would keep such draws and change what a seed gives."""
    least_squared_share: ClassVar[float | None] = None
    """An instance is rejected if quadratic terms make up less than this share of its optimum."""
    layouts: ClassVar[Sequence[str]] = LAYOUTS
    bundled: ClassVar[Mapping[str, int]] = {"test": 50, "train": 100}
    perfect_attempts: ClassVar[int] = 40
    """For so many draws every mutant must be caught; after that, three quarters will do."""
    checker: ClassVar[Checker | None] = None
    """The module that judges a plan. With it and the next two, problems have a `plan` form."""
    plan_wording: ClassVar[str] = ""
    """The keys of the plan, and the form of each, in Markdown."""
    planning: ClassVar[str] = ""
    """Code that runs after the reference program's solve, and assigns `plan`."""

    @abstractmethod
    def sample(self, draw: Draw) -> Any:
        """Draw an instance with exactly `draw.rules`. The caller redraws an infeasible one."""

    def rule_sets(self) -> list[frozenset[str]]:
        """The combinations of side rules that a problem may have."""
        rules = self.program.side_rules
        return [frozenset(some) for count in (1, 2, 3) for some in combinations(rules, count)]

    def vet(self, data: Instance) -> None:  # noqa: B027
        """Raise `text2opt.generation.outcomes.UnprovedError` to reject an instance or twin."""

    def mutants(self, data: Instance) -> list[Mutant]:
        """Return programs that each break one rule of the instance `data`.

        Extend this to break single rows. "limit[0]", "limit[1]" and so on are counted as "limit".
        """
        return self.program.mutants(data)

    def plan_shape(self, instance: Any) -> Fields:
        """Return the shape that a plan for `instance` must have."""
        return self._own_checker().plan_shape(instance)

    def check_plan(self, instance: Any, plan: Mapping[str, Any], audit: Audit) -> None:
        """Record in `audit` the rules that `plan` breaks, and its objective."""
        self._own_checker().check_plan(instance, plan, audit)

    def _own_checker(self) -> Checker:
        if self.checker is None:
            raise InputError(f"The family {type(self).__name__} has no checker for plans.")
        return self.checker

    def with_planning(self, code: str) -> str:
        """A solution or a mutant that assigns `plan` after its solve, and prints nothing."""
        return f"{code.partition(SOLVE_LINE)[0]}{SOLVE_LINE}{inspect.cleandoc(self.planning)}\n"

    @cached_property
    def program(self) -> Program:
        """The parsed `reference.py`."""
        return Program(self._read("reference.py"), self.edits, self.exempt)

    @cached_property
    def wording(self) -> Wording:
        """The scenarios of `wording.jinja`."""
        return Wording(self._read("wording.jinja"))

    def _read(self, name: str) -> str:
        return Path(inspect.getfile(type(self))).with_name(name).read_text(encoding="utf-8")
