"""Works out the runs of an `eval`, one for each combination, before anything is asked."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from text2opt.benchmarks.loading import (
    as_dataset,
    benchmark_name,
    dataset_name,
    fingerprint,
    load_rows,
)
from text2opt.commands import posing
from text2opt.commands.asking.framing import Framing
from text2opt.commands.asking.settings import AskingSettings, label_of
from text2opt.commands.earlier_runs import first_release_readings, is_first_release
from text2opt.errors import InputError
from text2opt.files.memory_tables import MemoryTable, Source
from text2opt.files.surrogates import encodable
from text2opt.grading.settings import GradingSettings
from text2opt.models.base import digest
from text2opt.problem import Reference, Row
from text2opt.prompts import template_for
from text2opt.runs.grid import stored_identity
from text2opt.runs.results import Key


class Problems:
    """One dataset of an `eval`. It is read once, however many runs use it."""

    def __init__(self, dataset: Source, split: str, examples: Source | None) -> None:
        self.dataset, self.split = as_dataset(dataset, split), split
        self._examples = examples

    @cached_property
    def rows(self) -> list[Row]:
        """All the problems of the split."""
        return load_rows(self.dataset, self.split)

    @cached_property
    def short_name(self) -> str:
        """What tells the dataset from any other in a grid."""
        if isinstance(self.dataset, MemoryTable):
            return f"table-{digest(self.dataset.rows)[:8]}"
        return benchmark_name(self.dataset) or str(self.dataset)

    @cached_property
    def candidates(self) -> tuple[list[Row], str]:
        """The problems that may serve as worked examples, and what messages call them."""
        if self._examples is not None:
            source = as_dataset(self._examples, "train")
            return posing.unseen(load_rows(source, "train"), self.rows), str(source)
        try:
            train = load_rows(self.dataset, "train")
        except InputError as error:
            raise InputError(
                f"`few_shot=` needs a train split, or a file given with `examples=`. {error}"
            ) from error
        return posing.unseen(train, self.rows), f"the train split of {self.dataset}"


@dataclass(frozen=True)
class Plan:
    """All that one run will do."""

    path: Path
    asking: AskingSettings
    problems: Problems
    rows: list[Row]
    dataset_size: int
    framing: Framing
    identity: dict[str, Any]

    @cached_property
    def order(self) -> list[Key]:
        """The run's answers."""
        return [(row["id"], sample) for row in self.rows for sample in range(self.asking.answers)]


@dataclass(frozen=True, kw_only=True)
class Planner:
    """The keywords of `run_eval` that all of its runs share."""

    grading: GradingSettings
    ids: Sequence[str] | None
    limit: int | None
    oracle: bool
    baseline: str | Path | None
    system: str
    few_shot: int
    neighbours: Mapping[Path, Mapping[str, Any]] = field(default_factory=dict)
    """The run.json of each run that the grid already has."""

    def plan(self, asking: AskingSettings, problems: Problems, path: Path) -> Plan:
        """Choose and word the problems of one run. Raises `InputError` if it cannot be made."""
        if self.oracle and not asking.method.takes_oracle:
            raise InputError(
                f"{asking.strategy_name} has no use for `oracle=`; choose a strategy that repairs."
            )
        stored, is_older = stored_identity(path), is_first_release(path)
        everything = _as_first_read(problems, stored, asking) if is_older else problems.rows
        earlier = [stored] if stored else self._related(asking, problems)
        rows, selection = posing.select(everything, self.ids, self.limit, earlier)
        asking.method.scorer.check(rows)
        rows = posing.posed(rows, asking, problems.dataset)
        own_prompts = [row["prompt"] for row in rows if posing.sends_own_prompt(row, asking)]
        rows = [posing.reworded(row, asking) for row in rows]
        if not is_older:
            templates = (template_for(Reference.from_json(row["reference"])) for row in rows)
            asking.refuse_unused_templates(templates, *["oracle"] * self.oracle)
        framing = self._framing(asking, problems)
        identity = {
            "command": "eval",
            **asking.identity(),
            **framing.identity(),
            "oracle": self.oracle,
            "baseline": None if self.baseline is None else str(self.baseline),
            "dataset": dataset_name(problems.dataset),
            "split": problems.split,
            "ids": None if self.ids is None else [row["id"] for row in rows],
            "limit": self.limit,
            **selection,
            "dataset_fingerprint": fingerprint(rows),
            **self.grading.identity(),
            "own_prompts": digest(own_prompts) if own_prompts else None,
        }
        return Plan(path, asking, problems, rows, len(everything), framing, identity)

    def _related(self, asking: AskingSettings, problems: Problems) -> Iterator[Mapping[str, Any]]:
        """The stored runs whose selection a new one must share: they lend it their replies, or
        will stand beside it in a table."""
        provider, _, name = label_of(asking.model).partition("/")
        lenders = (self.baseline, name if provider == "replay" else None)
        paths = [Path(lender).expanduser() for lender in lenders if lender]
        runs = [stored_identity(path.parent if path.is_file() else path) for path in paths]
        yield from filter(None, runs)
        own = dataset_name(problems.dataset)
        yield from (run for run in self.neighbours.values() if run["dataset"] == own)

    def _framing(self, asking: AskingSettings, problems: Problems) -> Framing:
        if not self.few_shot:
            return Framing(encodable(self.system))
        candidates, source = problems.candidates
        examples = posing.worked_examples(candidates, self.few_shot, asking, source)
        return Framing(encodable(self.system), examples)


def _as_first_read(problems: Problems, stored: Any, asking: AskingSettings) -> list[Row]:
    """The problems as the first release read them when it began the run `stored`."""
    for reading in first_release_readings(problems.dataset, problems.split):
        with suppress(InputError):
            rows, _ = posing.select(reading, stored.get("ids"), stored.get("limit"), [stored])
            if fingerprint(posing.posed(rows, asking, "")) == stored.get("dataset_fingerprint"):
                return reading
    return problems.rows
