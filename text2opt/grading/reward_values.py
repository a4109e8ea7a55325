"""Turns the results of grading one reply into its reward, and into figures for a trainer's logs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from text2opt.families import family_named
from text2opt.grading.results import Result, Verdict
from text2opt.grading.solutions.judge import CheckedResult
from text2opt.grading.solutions.plans import rule_on_plan
from text2opt.plans.shapes import ListOf
from text2opt.problem import PlanContract, Reference

FIGURES = ("rules_kept", "gap", "variables", "constraints")
ANSWERED = (Verdict.CORRECT, Verdict.WRONG_OBJECTIVE, Verdict.WRONG_SOLUTION, Verdict.NO_OPTIMUM)
"""The shaped reward runs a program on the next instance only after one of these verdicts."""

_NEAR_MISSES = (Verdict.WRONG_OBJECTIVE, Verdict.WRONG_SOLUTION)
_SMALLEST_MODEL = 4  # variables and constraints together

# The shaped value of one instance. Feasibility alone is cheap: an empty plan often has it.
_WELL_FORMED = 0.05
_FEASIBLE = 0.02
_CLOSE = 0.6
_OPTIMAL = 0.8
_PER_BROKEN_RULE = 0.75
_STEEPNESS = 4
_WITHOUT_PLAN = 0.5
"""A number near the optimum proves less than a plan does, and earns this share."""


@dataclass(frozen=True, slots=True)
class Score:
    """The reward for one reply, and what a trainer may log about it."""

    reward: float | None
    """None where no reply to the problem could be judged."""
    verdict: Verdict
    reason: str
    """It may quote the label, so never show it to the model."""
    rules_kept: float = 0.0
    """The share of the rules that the plan keeps. Without a plan, 1 if correct and otherwise 0."""
    gap: float = 1.0
    """The objective's relative distance from the optimum, capped at 1. With no objective, 1."""
    variables: int = 0
    constraints: int = 0
    seconds: float = 0.0
    """The program's CPU time, on all instances together."""
    timed_out: bool = False
    """On any instance, though the verdict may come from an earlier one."""

    def figures(self) -> dict[str, float]:
        """Return the rules kept, the gap and the model's size."""
        return {name: float(getattr(self, name)) for name in FIGURES}

    def metrics(self) -> dict[str, float]:
        """Return the figures and a flag for each verdict, all as numbers that can be averaged."""
        flags = {f"verdict/{one.value}": float(one is self.verdict) for one in Verdict}
        return self.figures() | flags


def score_of(results: Sequence[Result], reward: float) -> Score:
    """Return the `Score` with this reward, and the figures of the first result that is wrong."""
    result = next((one for one in results if one.verdict is not Verdict.CORRECT), results[0])
    audit = result.audit if isinstance(result, CheckedResult) else None
    rules = audit.rules.values() if audit else ()
    return Score(
        1.0 if result.verdict is Verdict.CORRECT else reward,
        result.verdict,
        result.reason,
        rules_kept=fmean(not places for places in rules) if rules else result.score // 1,
        gap=min(1.0, _gap(result.twins[-1] if result.twins else result)),
        variables=result.variable_count or 0,
        constraints=result.constraint_count or 0,
        seconds=sum(one.seconds for one in results),
        timed_out=any(map(_timed_out, results)),
    )


def is_near_miss(result: Result, reference: Reference) -> bool:
    """Tell whether a model that is more than a stub was solved, and gave a wrong answer."""
    return result.verdict in _NEAR_MISSES and not _is_stub(result, reference)


def instances_of(reference: Reference) -> list[Reference]:
    """Split a problem into one for each instance, which the grader would run in this order."""
    if reference.model:
        return [reference]
    # A problem that is scored by its gaps is never run on the instance that it shows.
    is_sized = reference.plan and reference.plan.cpu_seconds and reference.twins
    cases = reference.twins if is_sized else (reference, *reference.twins)
    return [replace(case, twins=(), entry=reference.entry, plan=reference.plan) for case in cases]


def shaped_value(results: Sequence[Result], reference: Reference) -> float:
    """Return the mean value over the hidden instances, given the results on `instances_of`.

    The instance that the prompt shows earns nothing, as its answer can be remembered.
    """
    count = 1 if reference.model else len(reference.twins) or 1
    hidden = results[len(instances_of(reference)) - count :]
    if reference.plan:
        cases = reference.twins or (reference,)
        return sum(map(partial(_plan_value, reference.plan), hidden, cases)) / count
    if len(results) > 1 and len({result.objective for result in results}) == 1:
        return 0.0  # it ignores its data
    solved = (
        one for one in hidden if one.verdict is Verdict.CORRECT or is_near_miss(one, reference)
    )
    return _WITHOUT_PLAN * sum(_WELL_FORMED + _closeness(_gap(one)) for one in solved) / count


def _plan_value(contract: PlanContract, result: Result, case: Reference) -> float:
    if result.verdict is Verdict.CORRECT:
        return _OPTIMAL
    if not isinstance(result, CheckedResult) or result.audit is None:
        return 0.0
    broken = sum(map(bool, result.audit.rules.values()))
    # Measured against doing nothing, which is near the optimum where much of the cost is fixed.
    closeness = _closeness(_gap(result) / (_gap_of_empty_plan(contract, case) or 1.0))
    return _WELL_FORMED + (_FEASIBLE + closeness) * _PER_BROKEN_RULE**broken


def _gap_of_empty_plan(contract: PlanContract, case: Reference) -> float | None:
    """None if a plan cannot be empty, or if the instance is too large to be stored."""
    if case.instance is None:
        return None
    fields = family_named(contract.family).plan_shape(case.instance).fields
    empty: dict[str, object] = {
        key: [] if isinstance(shape, ListOf) else {} for key, shape in fields.items()
    }
    return rule_on_plan(contract, case, empty).gap


def _closeness(gap: float) -> float:
    return _CLOSE * max(0.0, 1 - gap) ** _STEEPNESS


def _gap(result: Result) -> float:
    """The relative distance from the nearest label, on either side. It is infinite if unknown."""
    if result.verdict is Verdict.CORRECT:
        return 0.0
    labels = result.expected if isinstance(result.expected, list) else [result.expected]
    found = result.objective
    gaps = (
        abs(found - label) / max(abs(label), 1e-6)
        for label in labels
        if found is not None and isinstance(label, int | float)
    )
    return min((gap for gap in gaps if gap >= 0), default=float("inf"))  # NaN is not


def _timed_out(result: Result) -> bool:
    return any(Verdict.TIMEOUT in (run.verdict, run.failure) for run in (result, *result.twins))


def _is_stub(result: Result, reference: Reference) -> bool:
    """Tell whether the solved model is too small to be an attempt. An unknown size counts as 0."""
    variables, constraints = result.variable_count or 0, result.constraint_count or 0
    is_small = variables < 2 or constraints < 1 or variables + constraints < _SMALLEST_MODEL
    # A problem that is judged by its solution may ask for any solution, with no objective.
    return is_small or not (result.has_objective or reference.model)
