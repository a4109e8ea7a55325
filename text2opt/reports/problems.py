"""What a report says of each problem: its text, family, size and type."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from text2opt.analysis.bundled_models import bundled_model
from text2opt.analysis.extraction import Extractor
from text2opt.benchmarks.bind import bind_row, with_schema
from text2opt.benchmarks.loading import fingerprint, load_rows
from text2opt.benchmarks.rows import DIFFICULTY
from text2opt.commands.earlier_runs import first_release_readings, is_first_release
from text2opt.errors import Text2OptError
from text2opt.files.memory_tables import MemoryTable
from text2opt.grading.settings import GradingSettings
from text2opt.grading.stored_results import StoredResult
from text2opt.parallel import for_each
from text2opt.problem import QUESTION_COLUMNS, Reference, Row
from text2opt.runs.run import Run
from text2opt.strategies import STRATEGIES

_SIZE_LIMITS = (10, 25, 50, 100, 250, 1000)
SIZES = (
    *(
        f"{low + 1:,} to {high:,}"
        for low, high in zip((0, *_SIZE_LIMITS), _SIZE_LIMITS, strict=False)
    ),
    f"over {_SIZE_LIMITS[-1]:,}",
)
"""By how many numbers a problem gives, which is what a model has to carry into its program."""

_NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")
_DESCRIPTION_COLUMNS = (*QUESTION_COLUMNS, "prompt")


@dataclass
class ProblemDetails:
    """What a report shows of a problem, and groups its results by. None means unknown."""

    family: str | None
    difficulty: str | None
    size: str | None
    description: str
    row: Row | None
    """From the dataset, in the form in which it was graded."""
    type: str | None = None


class ProblemFinder:
    """Finds the problems of runs. Each dataset is loaded once."""

    def __init__(self, dataset: str | Path | MemoryTable | None = None) -> None:
        self._dataset, self._load = dataset, cache(load_rows)

    def problems(self, run: Run) -> tuple[dict[str, ProblemDetails], str | None]:
        """The run's problems by id, and a notice if some cannot be shown as they were asked."""
        firsts: dict[str, StoredResult] = {}
        for result in run.results:
            firsts.setdefault(result.id, result)
        try:
            rows, notice = self._rows(run, firsts)
        except Text2OptError as error:
            rows, notice = {}, f"its problems cannot be shown; name them with `dataset=`. {error}"
        problems = {}
        for id, result in firsts.items():
            reply = run.replies.get(result.key)
            fields = rows.get(id) or (reply.fields if reply else {})
            problems[id] = _problem(fields, rows.get(id), result)
        return problems, notice and f"{run.name}: {notice}"

    def _rows(
        self, run: Run, results: Mapping[str, StoredResult]
    ) -> tuple[dict[str, Row], str | None]:
        name = self._dataset or run.dataset
        if name is None:
            return {}, None
        errata = run.get("labels") != "published"
        split, recorded = run.get("split", "test"), run.get("dataset_fingerprint")
        is_older = errata and is_first_release(run.path)
        for old in first_release_readings(name, split) if is_older else ():
            if fingerprint(rows := [row for row in old if row["id"] in results]) == recorded:
                return {row["id"]: row for row in rows}, None
        everything = self._load(name, split, errata=errata)
        rows = [row for row in everything if row["id"] in results]
        is_unchanged = recorded == fingerprint(rows if _is_eval(run) else everything)
        if not is_unchanged and _binds_data(run):
            rows = [with_schema(bind_row(row)) for row in rows]
            is_unchanged = recorded == fingerprint(rows)
        rows = [row for row in rows if is_unchanged or _fits(row, results[row["id"]])]
        notice = (
            f"{name} is not as it was for the run. Problems are shown as they are now, "
            f"for the {len(rows):,} of {len(results):,} whose id and label are the same."
        )
        is_partial = (not errata or not run.finished) and len(rows) == len(results)
        is_expected = is_unchanged or is_partial  # whose fingerprint cannot be worked out again
        return {row["id"]: row for row in rows}, None if is_expected else notice


def _fits(row: Row, result: StoredResult) -> bool:
    """Whether the row is the result's problem. With another label it is not, whatever its id."""
    reference = Reference.from_json(row["reference"])
    is_worked_out = reference.model is not None and reference.label.answer is None
    # The result of a plan may tell of a hidden instance.
    return bool(is_worked_out or reference.plan or reference.label.answer == result.expected)


def _is_eval(run: Run) -> bool:
    return bool(run["command"] == "eval")


def _binds_data(run: Run) -> bool:
    strategy = run.get("strategy")
    if strategy in STRATEGIES:
        return bool(STRATEGIES[str(strategy)].binds_data)
    return _is_eval(run) and any(result.twins for result in run.results)


def _problem(fields: Mapping[str, Any], row: Row | None, result: StoredResult) -> ProblemDetails:
    """`fields` are the dataset's row, or else the columns that came with the reply."""
    texts = (fields.get(column) for column in _DESCRIPTION_COLUMNS)
    description = next((text for text in texts if isinstance(text, str)), "")
    data = fields.get("data")
    given = data if isinstance(data, str) else json.dumps(data, default=str) if data else ""
    if row and '"files"' in row["reference"]:
        reference = Reference.from_json(row["reference"])
        tables = [text for text in reference.files.values() if isinstance(text, str)]
        # Cached files are not read, and the files of a `scale` problem are only an example.
        is_known = len(tables) == len(reference.files) and not result.sizes
        counted = " ".join([given, *tables]).replace(",", " ") if is_known else ""
    else:
        counted = given.replace(",", " ") or description
    count = len(_NUMBER.findall(counted))
    size = SIZES[sum(count > limit for limit in _SIZE_LIMITS)] if count else None
    family = result.category or fields.get("category") or fields.get("family") or ""
    level = fields.get(DIFFICULTY)
    difficulty = "" if level is None else str(level).strip()
    return ProblemDetails(
        str(family).strip() or None, difficulty or None, size, description, row, _known_type(row)
    )


def _known_type(row: Row | None) -> str | None:
    """The problem's type, if no program need run to tell it."""
    if row and (bundled := bundled_model(row)):
        return bundled.type
    return "CP" if row and Reference.from_json(row["reference"]).model else None


def find_types(problems: Iterable[ProblemDetails], settings: GradingSettings) -> None:
    """Fill in the types that are lacking, from the model that each reference program builds."""
    pending: dict[tuple[str, str], list[ProblemDetails]] = {}
    for problem in problems:
        if not problem.type and problem.row and problem.row["solution"]:
            key = problem.row["solution"], problem.row["reference"]
            pending.setdefault(key, []).append(problem)
    if not pending:
        return
    with Extractor(settings) as extractor:

        def find(program: tuple[str, str]) -> None:
            code, cell = program
            kind = extractor.problem_type(code, Reference.from_json(cell))
            for problem in pending[program]:
                problem.type = kind

        for_each(find, pending, settings.worker_count)
