"""Checks a dataset from scratch, trusting none of the proofs that it records.

Our reference programs run in process, on validated data. Every program that a row holds, and
every mutant, runs in the sandbox and is judged by the grader.
"""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import ValidationError

from text2opt.benchmarks import rule_proofs
from text2opt.benchmarks.bind import bind_row
from text2opt.families import is_known_family
from text2opt.generation.certification import Certification
from text2opt.generation.families import get_family
from text2opt.generation.family import Family
from text2opt.generation.outcomes import AGREEMENT, UnprovedError, differ
from text2opt.generation.parallel import ordered_map
from text2opt.generation.problems import CERTIFIED_SHARE
from text2opt.generation.program import Mutant
from text2opt.generation.rules.family import RuleFamily
from text2opt.generation.solving import prove
from text2opt.grading.grader import Grader
from text2opt.grading.results import Result, Verdict
from text2opt.problem import Reference, Row

_ANOTHER_ANSWER = (Verdict.WRONG_OBJECTIVE, Verdict.NO_OPTIMUM)


@dataclass
class Verification:
    """The counts and faults from verifying a dataset."""

    problems: int = 0
    proved: int = 0
    """Problems whose label, and whose twins' labels, two solvers found again."""
    solved: int = 0
    """Problems whose `solution` graded correct."""
    unchecked: int = 0
    """Problems with neither a family of ours nor a `solution`."""
    uncertified: Counter[str] = field(default_factory=Counter)
    """How many problems had no mutant tried on them, by cause."""
    certification: Certification = field(default_factory=Certification)
    faults: list[tuple[str, str]] = field(default_factory=list)
    """The id of a problem, and what is wrong with it."""


@dataclass(frozen=True)
class _Proof:
    family: str
    fault: str = ""
    mutants: Sequence[Mutant] = ()
    matters: Mapping[str, bool] = field(default_factory=dict)
    """In a family of `Rule`s, whose mutants are tried as its labels are proved."""


def verify(
    rows: Sequence[Row], grader: Grader, advance: Callable[[], None] = lambda: None
) -> Verification:
    """Prove each row's label again, grade its solution and mutants, and then call `advance`."""
    report = Verification(problems=len(rows))
    workers = min(grader.settings.worker_count, len(rows))
    for row, proof in zip(rows, ordered_map(_reprove, rows, workers), strict=True):
        faults = list(_solution_faults(row, grader))
        report.solved += _claims_optimum(row) and not faults
        if proof is None:
            report.unchecked += not row["solution"]
            family = Reference.from_json(row["reference"]).notes.get("family")
            report.uncertified[f"their family {family} is not installed or imported"] += 1
        elif proof.fault:
            faults.append(proof.fault)
        else:
            report.proved += 1
            report.certification.add(proof.family, proof.matters)
            if proof.mutants:
                faults += _mutant_faults(row, proof, grader, report.certification)
            elif not proof.matters and _claims_optimum(row):
                report.uncertified[f"{proof.family} gives them no rule to break"] += 1
        report.faults += [(row["id"], fault) for fault in faults]
        advance()
    return report


def _grade(grader: Grader, programs: Sequence[tuple[str, Reference]]) -> list[Result]:
    return grader.grade_all((f"```python\n{code}\n```", ref) for code, ref in programs)


def _claims_optimum(row: Row) -> bool:
    """The `solution` of a problem that is scored by its gaps is only a baseline."""
    plan = Reference.from_json(row["reference"]).plan
    return bool(row["solution"]) and not (plan and plan.cpu_seconds)


def _solution_faults(row: Row, grader: Grader) -> Iterator[str]:
    bound = bind_row(row)
    forms = {"solution": row} if bound is row else {"solution": row, "bind solution": bound}
    programs = {
        name: (form["solution"], Reference.from_json(form["reference"]))
        for name, form in forms.items()
        if _claims_optimum(form)
    }
    for name, result in zip(programs, _grade(grader, list(programs.values())), strict=True):
        if result.verdict is not Verdict.CORRECT:
            yield f"its {name} grades {result.verdict}: {result.reason}"


def _mutant_faults(row: Row, proof: _Proof, grader: Grader, table: Certification) -> Iterator[str]:
    reference = Reference(Reference.from_json(row["reference"]).label, row["data"])
    results = _grade(grader, [(mutant.code, reference) for mutant in proof.mutants])
    caught = {}
    for mutant, result in zip(proof.mutants, results, strict=True):
        caught[mutant.rule] = result.verdict in _ANOTHER_ANSWER
        if not caught[mutant.rule] and result.verdict is not Verdict.CORRECT:
            yield f"the mutant for {mutant.rule} proves nothing, as it grades {result.verdict}"
    table.add(proof.family, caught)
    if sum(caught.values()) < CERTIFIED_SHARE * len(caught):
        yield f"only {sum(caught.values())} of its {len(caught)} mutants get another answer"


def _reprove(row: Row) -> _Proof | None:
    """None for a row that is not from one of our families."""
    reference = Reference.from_json(bind_row(row)["reference"])
    name = str(reference.notes.get("family"))
    if not is_known_family(name) or (reference.data is None and reference.plan is None):
        return None
    family = get_family(name)
    try:
        if isinstance(family, RuleFamily):
            return _Proof(name, matters=rule_proofs.reprove(family, reference))
        schema, value = _prove(family, reference, "label")
        for twin in reference.twins:
            twin_schema, twin_value = _prove(family, twin, "twin's label")
            if twin_schema != schema or not differ(twin_value, value):
                return _Proof(name, "its twin has another schema, or the same optimum")
        data = family.schema.model_validate_json(reference.data or "").instance()
        return _Proof(name, mutants=family.mutants(data))
    except UnprovedError as error:
        return _Proof(name, str(error))
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{key}: " for key in first["loc"][:1])
        return _Proof(name, f"its data breaks the schema ({where}{first['msg']})")
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        return _Proof(name, f"the reference program fails on its data ({error!r})")


def _prove(family: Family, reference: Reference, what: str) -> tuple[str, float]:
    sample = family.schema.model_validate(json.loads(reference.data or "null"))
    data = sample.instance()
    for name, (_, most) in family.limits.items():
        if data.get(name, 0) > most:
            raise UnprovedError(f"{name} is above the family's limit of {most}")
    value = prove(family.program.solution(data), data).value
    labels = reference.label.values
    if not any(math.isclose(value, x, rel_tol=AGREEMENT, abs_tol=AGREEMENT) for x in labels):
        raise UnprovedError(f"its {what} is {reference.label.answer}, but the optimum is {value}")
    return sample.schema_text(), value
