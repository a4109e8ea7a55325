"""Solves the model-written programs that settle disputed labels, with two solvers each.

The programs are the package's own data, so they run in process.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import gurobipy as gp

from text2opt.benchmarks.proof_models import Modeller
from text2opt.generation import solving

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


def _proved(model: gp.Model) -> float | None:
    try:
        found = solving.solve(model)
    except solving.NoOptimumError:
        solving.confirm_model(model, None)
        return None
    return solving.prove_solution(model, found).value
