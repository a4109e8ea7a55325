"""Proves the labels of `composed` and `scale` again, trusting nothing that a row records."""

import math

from text2opt.errors import Text2OptError
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.composed.proving import Case, Prover
from text2opt.generation.outcomes import AGREEMENT, NoOptimumError, UnprovedError
from text2opt.generation.rules.family import RuleFamily
from text2opt.generation.scale.family import ScaleFamily
from text2opt.problem import Reference


def reprove(family: RuleFamily, reference: Reference) -> dict[str, bool]:
    """Prove a row's labels again, and return whether each tested rule changes the answer.

    Raises `UnprovedError` if a label is wrong or cannot be proved.
    """
    try:
        if isinstance(family, ScaleFamily):
            for case in reference.twins:
                _check_label(case, family.replant(case.seeded or {}).optimum)
            return {}
        assert isinstance(family, ComposedFamily)
        return _reprove_composed(family, reference)
    except Text2OptError as error:
        raise UnprovedError(str(error)) from error


def _reprove_composed(family: ComposedFamily, reference: Reference) -> dict[str, bool]:
    prover, cases = Prover(family, family.checked_terms(reference.instance["terms"])), []
    for stored in (reference, *reference.twins):
        if stored.instance["terms"] != reference.instance["terms"]:
            raise UnprovedError("its instances have different rules")
        try:
            case = prover.solve(stored.instance["tables"])
        except NoOptimumError:
            case = Case(stored.instance["tables"], None)
        prover.confirm(case)
        _check_label(stored, case.value)
        cases.append(case)
    return {name: any(prover.matters(name, case) for case in cases) for name in prover.terms.rules}


def _check_label(case: Reference, optimum: float | None) -> None:
    if optimum is None:
        agrees = case.label.no_optimum
    else:
        agrees = any(math.isclose(optimum, x, rel_tol=AGREEMENT) for x in case.label.values)
    if not agrees:
        raise UnprovedError(f"a label is {case.label.answer}, but the optimum is {optimum}")
