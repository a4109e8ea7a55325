"""What happened when a program ran. No label is involved, so strategies may see all of it."""

import math
import signal
from dataclasses import dataclass, field
from typing import Any, get_args

from text2opt.grading.results import Verdict
from text2opt.sandbox.jobs import Outcome
from text2opt.solvers.frameworks import (
    COMMON_LIBRARIES,
    FRAMEWORKS,
    UNSUPPORTED_PARTS,
    UNSUPPORTED_SOLVERS,
    is_installed,
    lack,
    watched_modules,
)
from text2opt.solvers.record import Status
from text2opt.surrogates import encodable

_TEXT_LENGTH = 8000
_STATUSES = get_args(Status)
_WITHOUT_OPTIMUM = {
    "infeasible": "the model is infeasible",
    "unbounded": "the model is unbounded",
    "infeasible_or_unbounded": "the model is infeasible or unbounded",
    "stopped": "the solver stopped before it proved an optimum",
}


@dataclass(frozen=True, slots=True)
class Execution:
    failure: Verdict | None
    """None if the program ended cleanly with an optimum."""
    reason: str = ""
    status: Status = "none"
    objective: float | None = None
    solver: str | None = None
    traceback: str = ""
    output: str = ""
    seconds: float = 0.0
    avoidable: bool = False
    variables: dict[str, float] = field(default_factory=dict)
    diagnosis: str = ""
    unsigned: bool = False
    """See `SolveRecord`."""


def interpret(outcome: Outcome, imports: frozenset[str]) -> Execution:
    """The report is the program's to forge, so each field is checked before it is believed."""
    report = _mapping(outcome.report)
    solve, error = _mapping(report.get("solve")), _mapping(report.get("failure"))
    status = solve.get("status", "none")
    objective = _number(solve.get("objective")) if status == "optimal" else None
    if status not in _STATUSES or (status == "optimal" and objective is None):
        status = "none"
    failure, reason = _classify(outcome, report, status, imports)
    values = {name: _number(value) for name, value in _mapping(solve.get("variables")).items()}
    return Execution(
        failure=failure,
        reason=reason,
        status=status,
        objective=objective,
        solver=_text(solve.get("solver"))[:40] or None,
        traceback=_text(error.get("traceback")),
        output=outcome.stdout,
        seconds=outcome.cpu_seconds,
        avoidable=failure is Verdict.UNGRADED,
        variables={name: value for name, value in values.items() if value is not None},
        diagnosis=_text(solve.get("diagnosis")),
        unsigned=solve.get("unsigned") is True,
    )


def _classify(
    outcome: Outcome, report: dict[str, Any], status: Status, imports: frozenset[str]
) -> tuple[Verdict | None, str]:
    error = _mapping(report.get("failure"))
    message = _text(error.get("message"))
    if obstacle := _text(report.get("obstacle")) or _missing_framework(report.get("missing")):
        return Verdict.UNGRADED, obstacle
    if error.get("kind") == "syntax":
        return Verdict.SYNTAX_ERROR, message
    if status == "none" and (lacking := _lacking_framework(imports)):
        return Verdict.UNGRADED, lacking
    if breach := outcome.breach:
        verdict = Verdict.TIMEOUT if breach.resource == "time" else Verdict.RESOURCE_LIMIT
        return verdict, f"the program {breach.reason}"
    if error.get("kind") == "memory":
        return Verdict.RESOURCE_LIMIT, "the program ran out of memory"
    if status in _WITHOUT_OPTIMUM:
        return Verdict.NO_OPTIMUM, _WITHOUT_OPTIMUM[status]
    if outcome.exit_status != 0:
        return Verdict.RUNTIME_ERROR, message or _describe_exit(outcome)
    if status != "none":
        return None, ""
    if unwatched := _unwatched(imports):
        return Verdict.UNGRADED, _no_adapter(unwatched[0])
    return Verdict.NO_SOLVE, "the program ended without a solved model"


def _missing_framework(name: object) -> str:
    module = _text(name).partition(".")[0]
    if module in UNSUPPORTED_SOLVERS:
        return _no_adapter(module)
    return lack(module) if module in COMMON_LIBRARIES else ""


def _lacking_framework(imports: frozenset[str]) -> str:
    """Found from the imports, as the program may have caught the ImportError."""
    return next(filter(None, (lack(name) for name in watched_modules() if name in imports)), "")


def _unwatched(imports: frozenset[str]) -> list[str]:
    return sorted(filter(is_installed, imports & UNSUPPORTED_SOLVERS)) + [
        f"{part} from {package}"
        for package, parts in UNSUPPORTED_PARTS.items()
        for part in parts
        if {package, part} <= imports
    ]


def _no_adapter(module: str) -> str:
    return f"the program uses {module}, which has no adapter; supported: {', '.join(FRAMEWORKS)}"


def _describe_exit(outcome: Outcome) -> str:
    if outcome.exit_status < 0:
        return f"the program was ended by a signal: {signal.strsignal(-outcome.exit_status)}"
    last_words = outcome.stderr.strip().rpartition("\n")[2][:300]
    return f"the program exited with status {outcome.exit_status}: {last_words}".removesuffix(": ")


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    if not isinstance(value, str):
        return ""
    return encodable(value[:_TEXT_LENGTH])


def _number(value: object) -> float | None:
    if isinstance(value, int) and abs(value) < 2**1000:
        return float(value)
    # Adding zero turns the -0.0 that solvers report into 0.0.
    return value + 0.0 if isinstance(value, float) and math.isfinite(value) else None
