"""Sets what a program did against the label."""

import math
from dataclasses import replace

from text2opt.grading.execution import Execution
from text2opt.grading.protocols import Protocol
from text2opt.grading.results import Verdict
from text2opt.labels import Label


def with_sign(execution: Execution, label: Label) -> Execution:
    """An objective whose sign the program leaves open takes that of the label's nearest value."""
    objective = execution.objective
    if not (execution.unsigned and objective and label.values):
        return execution
    nearest = min(label.values, key=lambda value: abs(abs(value) - objective))
    return replace(execution, objective=math.copysign(objective, nearest))


def judge(execution: Execution, label: Label, protocol: Protocol) -> tuple[Verdict, str]:
    """The verdict and its reason."""
    failure, objective = execution.failure, execution.objective
    if failure is Verdict.UNGRADED:
        return failure, execution.reason
    if not label.usable:
        outcome = execution.reason if failure else f"the objective is {objective:.10g}"
        return Verdict.UNLABELLED, f"the problem has no usable label; {outcome}"
    if failure and label.no_optimum and protocol.accepts_without_optimum(failure, execution.status):
        return Verdict.CORRECT, f"{execution.reason}, and the label says that there is no optimum"
    if failure:
        return failure, execution.reason
    assert objective is not None
    if any(protocol.matches(objective, value) for value in label.values):
        return Verdict.CORRECT, f"the objective {objective:.10g} matches the label"
    expected = " or ".join(f"{value:.10g}" for value in label.values) or "no optimum"
    return Verdict.WRONG_OBJECTIVE, f"the objective is {objective:.10g}; expected {expected}"
