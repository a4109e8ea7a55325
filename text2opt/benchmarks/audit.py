"""Checks other people's labels against reference programs, which all run in the sandbox."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pydantic import ValidationError

from text2opt.benchmarks import proofs
from text2opt.benchmarks.errata import find_erratum
from text2opt.benchmarks.formats import text2opt_bench
from text2opt.generation.families import get_family
from text2opt.grading.grader import Grader
from text2opt.grading.results import Result, Verdict
from text2opt.parallel import for_each
from text2opt.problem import Reference, Row

SAME_FORMULATION = (
    *("transportation", "disaster_response", "jssp", "vrptw", "facility_location"),
    *("power_transmission", "stochastic_transportation"),
    *("multiobjective_transportation", "modified_facility_location"),
)
"""Text2Opt-Bench's categories whose model is our family's with no side rule. Its rcpsp limits
resources by pairs of activities, its queuing_staffing is linear where ours uses Erlang C, and its
resource_allocation has no instance data."""


@dataclass(frozen=True)
class LabelAudit:
    """The results of checking one label with the benchmark's reference program, and with ours."""

    id: str
    own: Result | None
    """The result of the benchmark's own program, if the problem has one and a label."""
    ours: Result | None
    faults: list[str]
    proved: bool | None = None
    """Whether its entry in `proofs.toml` bears out the label as corrected, if it has one."""
    flaw: str = ""
    """Why its text does not determine an answer, if that is known."""


def is_generated(row: Row) -> bool:
    """Whether one of our families made the row, in which case its whole proof can be redone."""
    return Reference.from_json(row["reference"]).is_generated


def audit(
    rows: Sequence[Row], grader: Grader, advance: Callable[[], None] = lambda: None
) -> list[LabelAudit]:
    """Check each row's label, then call `advance`. `rows` must be loaded without errata."""
    findings: dict[str, LabelAudit] = {}

    def check(row: Row) -> None:
        findings[row["id"]] = _check(row, grader)
        advance()

    for_each(check, rows, grader.settings.worker_count)
    # Proofs are solved in process, in one Gurobi environment, so they take turns.
    return [_with_proof(findings[row["id"]], row) for row in rows]


def _with_proof(finding: LabelAudit, row: Row) -> LabelAudit:
    if not (proof := proofs.proof_of(row)):
        return finding
    erratum = find_erratum(row)
    if proof.flaw and not erratum:
        return replace(finding, flaw=proof.flaw)
    fault = proofs.fault(proof, Reference.from_json(row["reference"]).label, erratum)
    return replace(finding, faults=finding.faults + ([fault] if fault else []), proved=not fault)


def _check(row: Row, grader: Grader) -> LabelAudit:
    reference = Reference.from_json(row["reference"])
    own = ours = None
    if reference.label.usable and row["solution"]:
        own = grader.grade_program(row["solution"], reference)
    if reference.label.usable and (program := _our_program(row, reference)):
        ours = grader.grade_program(program[0], replace(reference, data=program[1]))
    faults = [
        f"{whose} grades {result.verdict}: {result.reason}"
        for whose, result in (("its solution", own), ("our reference", ours))
        if result and result.verdict is not Verdict.CORRECT
    ]
    if erratum := find_erratum(row):
        change = f"{erratum['old']} to {'no label' if erratum['new'] is None else erratum['new']}"
        faults.append(f"the errata change {change}. {erratum['evidence']}")
    return LabelAudit(row["id"], own, ours, faults)


def _our_program(row: Row, reference: Reference) -> tuple[str, str] | None:
    """The code and its data. Our schemas hold no derived field, so the code works each out."""
    name = row["category"]
    if reference.notes.get("benchmark") != text2opt_bench.NAME or not row["data"]:
        return None
    if name not in SAME_FORMULATION:
        return None
    family = get_family(name)
    try:
        data = family.schema.model_validate_json(row["data"]).instance()
    except ValidationError:
        return None
    return family.program.solution(data), json.dumps(data)
