"""What a family of `scale` problems declares. docs/families.md walks through adding one."""

import hashlib
import json
import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

from text2opt.errors import Text2OptError
from text2opt.generation.family import Draw
from text2opt.generation.rules.exports import READER, Export
from text2opt.generation.rules.family import RuleFamily
from text2opt.generation.rules.pruning import pruned
from text2opt.generation.rules.rule import Params, Rule, Terms, render
from text2opt.generation.rules.tables import Data, Tables
from text2opt.plans.audit import audit_plan

EXAMPLE = "example"
SIZES = ("small", "medium", "large")
CPU_SECONDS = 15
PACKAGES = ("numpy", "scipy", "pandas", "networkx", "ortools", "highspy", "pyscipopt")


class UnprovedPlantError(Text2OptError):
    """A planted plan is not feasible, or does not meet its bound, so its family has a bug."""


@dataclass(frozen=True)
class Instance:
    """One instance, with its proved optimum."""

    tables: Tables
    files: dict[str, str]
    optimum: float

    @property
    def sha256(self) -> str:
        """A stored problem keeps this, so that no other instance can pass for its own."""
        return hashlib.sha256(json.dumps(self.files).encode()).hexdigest()


@dataclass
class Planted:
    """An instance that was built round an optimal plan."""

    tables: Tables
    plan: dict[str, Any]
    """As a program would print it."""
    certificate: Any = None
    """What the bound needs beside the tables, such as dual prices. No program sees it."""


class ScaleRule(Rule):
    """A side rule of a `ScaleFamily`. It only forbids plans or adds cost, so the bound holds."""

    def fit(self, draw: Draw, planted: Planted, params: Params) -> None:
        """Change the tables in place, so that the planted plan just meets the rule."""


class ScaleFamily(RuleFamily):
    """Base class of `scale` families. `sizes` has "example", which the prompt shows, and "small",
    "medium" and "large".

    The reference program is a plain model. `planning` holds its solve too, with a time limit.
    """

    rules: ClassVar[Sequence[ScaleRule]]
    bundled: ClassVar[Mapping[str, int]] = {"test": 12, "train": 12}
    imports: ClassVar[str]
    """Those of the reference program, beside `csv` and `json`."""
    size_wording: ClassVar[str]
    """A template for an instance's size, over the setting's words and the size parameters."""

    @abstractmethod
    def sample(self, draw: Draw) -> Planted:
        """Draw an instance with its optimal plan, shuffled names and decoys, before any `fit`."""

    @abstractmethod
    def bound(self, data: Data, certificate: Any, terms: Terms) -> float:
        """A value that no plan can beat, whatever the certificate holds. It never sees the plan."""

    @property
    def exports(self) -> list[Export]:
        """One tidy CSV export of each whole table."""
        return [Export(table, list(table.columns)) for table in self.tables]

    def plant(self, terms: Terms, seed: str, size: str) -> Instance:
        """Make an instance and prove its optimum: a feasible plan meets the bound."""
        random = Random(f"{seed}/{size}")
        spans = {name: random.randint(*span) for name, span in self.sizes[size].items()}
        draw = Draw(spans, frozenset(terms.rules), random, Random(seed), terms.core, terms.rules)
        planted = self.sample(draw)
        for rule in self.rules:
            if rule.name in terms.rules:
                rule.fit(draw, planted, terms.rules[rule.name])
        plan = json.loads(json.dumps(planted.plan))
        audit = audit_plan(self, self.instance(terms, planted.tables), plan)
        where = f"The planted plan for the {size} instance of {seed}"
        if audit.broken:
            raise UnprovedPlantError(f"{where} breaks {audit.broken[0]}.")
        bound = self.bound(self.indexed(planted.tables), planted.certificate, terms)
        if not math.isclose(audit.objective, bound, rel_tol=1e-9) or not bound:
            raise UnprovedPlantError(f"{where} is worth {audit.objective}; the bound is {bound}.")
        files: dict[str, str] = {}
        for export in self.exports:
            files |= export.files(planted.tables[export.table.name], random)
        return Instance(planted.tables, files, float(audit.objective))

    def replant(self, seeded: Mapping[str, Any]) -> Instance:
        """Regenerate the instance that a stored problem holds as a seed, and check its hash."""
        made = self.plant(self.checked_terms(seeded["terms"]), seeded["seed"], seeded["size"])
        if made.sha256 != seeded["sha256"]:
            raise UnprovedPlantError(f"The seed {seeded['seed']} no longer gives its instance.")
        return made

    def solution(self, terms: Terms, exports: Sequence[Export]) -> str:
        """The reference program as a reply would have it: it reads the files and prints a plan."""
        values = self.values(terms)
        parts = (
            f"import csv\nimport json\n{render(self.imports, values)}",
            READER,
            "\n".join(export.reader() for export in exports),
            self.model_code(terms),
            f"{render(self.planning, values)}\nprint(json.dumps(plan))",
        )
        return pruned("\n\n".join(parts))
