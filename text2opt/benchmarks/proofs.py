"""Solves the model-written programs that settle disputed labels, with two solvers each.

The programs are the package's own data, so they run in process.
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import gurobipy as gp

from text2opt.benchmarks.errata import Entry, entries, problem_keys
from text2opt.benchmarks.proof_models import Modeller
from text2opt.generation import solving
from text2opt.generation.outcomes import NoOptimumError, UnprovedError
from text2opt.grading.protocols import PROTOCOLS
from text2opt.labels import Label, parse_label
from text2opt.problem import Row

TABLE = Path(__file__).with_name("proofs.toml")

Optima = dict[str, float | None]
"""The optimum of each reading of a text, by the reading's name. None means that there is none."""


@dataclass(frozen=True)
class LabelProof:
    """One entry of `proofs.toml`, whose header explains the fields."""

    problem: str
    program: str = ""
    flaw: str = ""
    corrected: str = ""


@cache
def proofs() -> dict[str, LabelProof]:
    """Every proof, by its problem's key."""
    table = tomllib.loads(TABLE.read_text(encoding="utf-8"))
    return {key: LabelProof(**fields) for key, fields in table.items()}


def solve_readings(program: str) -> Optima:
    """Solve every reading of `program`. Raises `UnprovedError` if two solvers do not agree."""
    optima: Optima = {}
    pending: list[dict[str, str]] = [{}] if program else []
    while pending:
        given = pending.pop(0)
        with solving.new_model() as model:
            modeller = Modeller(model, given)
            exec(
                program,
                {name: getattr(modeller, name) for name in vars(Modeller) if name[0] != "_"},
            )
            model.update()
            optima[", ".join(modeller.answers.values())] = _proved(model)
        for first, second in modeller.others.items():
            pending.append(given | {first: second})
            given = given | {first: first}
    return optima


def answers(optima: Optima) -> list[float | None]:
    """The distinct optima. A question presumes a value, so None counts only if it is alone."""
    values: list[float | None] = [value for value in optima.values() if value is not None]
    return list(dict.fromkeys(values or optima.values()))


def accepts(label: Label, optimum: float | None) -> bool:
    """Whether the default protocol takes a program with this optimum, or with none, as right."""
    if optimum is None:
        return label.no_optimum
    matches = (PROTOCOLS["default"].matches(optimum, value) for value in label.values)
    return any(matches) or label.is_rounding_of(optimum)


def confirms(optima: Optima, label: Label) -> bool:
    """Whether `label` accepts the answer of every reading, and has no value besides."""
    found = answers(optima)
    singles = (replace(label, values=(value,)) for value in label.values)
    return all(accepts(label, answer) for answer in found) and all(
        any(accepts(single, answer) for answer in found) for single in singles
    )


def in_words(optima: Optima) -> str:
    """Name each answer, with a reading that gives it if there are several."""
    found = answers(optima)
    readings = {value: name for name, value in reversed(optima.items())}
    return " or ".join(
        ("no optimum" if value is None else f"{value:.10g}")
        + (f" ({readings[value]})" if len(found) > 1 else "")
        for value in found
    )


def proof_of(row: Row) -> LabelProof | None:
    """Return the proof for this row's problem, in whatever edition, if there is one."""
    return next(filter(None, map(proofs().get, problem_keys(row))), None)


def fault(proof: LabelProof, published: Label, erratum: Entry | None) -> str | None:
    """Run `proof`. Say what is wrong if it does not bear out `erratum` or, with none, the label."""
    try:
        optima = solve_readings(proof.program)
    except UnprovedError as error:
        return f"its proof fails: {error}"
    if erratum and confirms(optima, published):
        return f"its proof finds {in_words(optima)}, so the erratum is not needed"
    label = parse_label(erratum["new"]) if erratum else published
    if label.usable and not confirms(optima, label):
        return f"its proof finds {in_words(optima)}, but the label is {label.answer}"
    return None


def errata_faults() -> Iterator[tuple[Entry, str | None]]:
    """Run the proof of every erratum, and yield each with its `fault`. No benchmark is read."""
    for erratum in (entry for entry in entries() if "old" in entry):
        proof = proofs().get(erratum.get("proof") or erratum["key"])
        old = parse_label(erratum["old"])
        yield erratum, fault(proof, old, erratum) if proof else "it has no proof"


def _proved(model: gp.Model) -> float | None:
    try:
        found = solving.solve(model)
    except NoOptimumError:
        solving.confirm_model(model, None)
        return None
    return solving.prove_solution(model, found).value
