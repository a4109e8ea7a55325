"""Solves a `composed` problem's instances, and cross-checks the checker with the reference."""

import json
import math
from functools import cache
from typing import Any, NamedTuple

from text2opt.errors import Text2OptError
from text2opt.generation import solving
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.outcomes import NoOptimumError, UnprovedError, differ
from text2opt.generation.rules.rule import Terms
from text2opt.generation.rules.tables import Tables
from text2opt.plans.audit import Audit, audit_plan
from text2opt.plans.shapes import MalformedPlanError

NODES = 1500
"""An instance that takes more to prove is redrawn."""
_AGREEMENT = 2e-5


class DisagreementError(Text2OptError):
    """A family's checker and its reference program contradict each other, so one has a bug."""


class Case(NamedTuple):
    """An instance, and its optimum. That is None if no plan exists."""

    tables: Tables
    value: float | None


class Prover:
    """Proves things about the instances of one problem."""

    def __init__(self, family: ComposedFamily, terms: Terms) -> None:
        self.family, self.terms = family, terms
        self._reference = family.reference(terms)
        self._mutant = cache(lambda rule: family.reference(family.without(terms, [rule])))

    def solve(self, tables: Tables) -> Case:
        """Solve the instance `tables`, and check that the checker agrees on its optimal plan."""
        value, plan = solving.best_plan(self._reference, self.family.indexed(tables), NODES)
        if not differ(value, 0):
            raise UnprovedError("the optimum is 0, which an empty plan may also get")
        try:
            audit = self._audit(tables, plan)
        except MalformedPlanError as error:
            raise self._disagreement(f"the optimal plan is malformed: {error}") from error
        if audit.broken:
            raise self._disagreement(f"the optimal plan breaks {audit.broken[0]}")
        if not math.isclose(audit.objective, value, rel_tol=_AGREEMENT, abs_tol=_AGREEMENT):
            raise self._disagreement(f"the optimum is {value}, not {audit.objective}")
        return Case(tables, value)

    def confirm(self, case: Case) -> None:
        """Have a second solver prove the same. Raises `UnprovedError` if it does not."""
        solving.confirm(self._reference, self.family.indexed(case.tables), case.value)

    def matters(self, rule: str, case: Case) -> bool:
        """Whether a program that omits the rule prints a wrong answer for this instance.

        Its optimum must differ, so that this does not rest on how a solver breaks ties.
        """
        data = self.family.indexed(case.tables)
        try:
            value, plan = solving.best_plan(self._mutant(rule), data, NODES)
        except NoOptimumError:
            return case.value is not None
        except UnprovedError:
            return False
        if case.value is not None and not differ(value, case.value):
            return False
        try:
            audit = self._audit(case.tables, plan)
        except MalformedPlanError:
            return True
        if audit.broken:
            return True
        is_better = case.value is None or (audit.objective > case.value) == self.family.maximise
        is_different = case.value is None or differ(audit.objective, case.value)
        if is_better and is_different:
            raise self._disagreement(f"a plan that ignores {rule} passes, and beats the optimum")
        return is_different

    def _audit(self, tables: Tables, plan: Any) -> Audit:
        instance = self.family.instance(self.terms, tables)
        return audit_plan(self.family, instance, json.loads(json.dumps(plan)))

    def _disagreement(self, what: str) -> DisagreementError:
        return DisagreementError(
            f"The checker of {type(self.family).__name__} contradicts its reference program: "
            f"{what}. The problem's terms are {self.terms}."
        )
