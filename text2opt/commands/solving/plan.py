"""Reads the plan that a `solve` program prints: an objective, and tables in the user's terms."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from text2opt.commands.asking.programs import AsyncGrader
from text2opt.files.surrogates import encodable
from text2opt.grading.execution import Execution
from text2opt.grading.executor import Executor
from text2opt.grading.programs import Program
from text2opt.grading.solutions.answers import find_answer
from text2opt.plans.shapes import LARGEST, NOISE, MalformedPlanError, Number, Repeated

MAX_TABLES, MAX_COLUMNS, MAX_CELLS, MAX_NOTES = 100, 1000, 5_000_000, 20
NOT_FIRST_SOLVE = "the plan's objective is not the optimum of the first solve"

Value = str | float | bool | None
Tables = dict[str, list[dict[str, Value]]]
"""The rows of each table, by the table's name. All rows of a table have the same columns."""

_KEYS = ("objective", "plan", "notes")
_ANY_NUMBER = Number(low=-math.inf)
_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w{0,40}\[\d+(?:(?:, ?|\]\[)\d+)*\]")
_HALF_A_CENT = 0.005001


@dataclass(frozen=True, slots=True)
class PrintedPlan:
    """What a program printed. `objective` is None if the problem has none."""

    objective: float | None
    tables: Tables
    notes: tuple[str, ...]

    @property
    def shape(self) -> str:
        """The names of the tables and the types of their columns, with none of the values."""
        return "\n".join(
            f"- `plan[{_quoted(name)}]`: {_columns(rows)}" for name, rows in self.tables.items()
        )

    def has_objective(self, other: float) -> bool:
        """Whether `other` is this plan's objective, which may have been rounded to cents."""
        return _is_same(self.objective or 0.0, other)


def read_plan(output: str, problem: str) -> PrintedPlan:
    """Find the plan in a program's `output`, and remove the solver's noise from its numbers.

    A name such as `x[0]` is refused, unless the text `problem` uses it.

    Raises:
        MalformedPlanError: If there is no plan, or it is not made of tables.
    """
    printed = _printed_object(output)
    if printed is None:
        raise MalformedPlanError('no JSON object with the keys "objective" and "plan" was printed')
    plan = _entries(printed["plan"], "plan", MAX_TABLES)
    tables = {name: _table(rows, f"plan[{_quoted(name)}]") for name, rows in plan.items()}
    texts = (x for rows in tables.values() for row in rows for cell in row.items() for x in cell)
    for text in dict.fromkeys(texts):
        if isinstance(text, str) and _VARIABLE_NAME.fullmatch(text) and text not in problem:
            raise MalformedPlanError(f"{text} is a solver's variable, not a name from the problem")
    objective, notes = printed["objective"], printed.get("notes") or []
    if objective is not None:
        _ANY_NUMBER.read(objective, "objective")
    notes = notes[:MAX_NOTES] if isinstance(notes, list) else [notes]
    return PrintedPlan(objective, tables, tuple(encodable(str(note)) for note in notes))


def _printed_object(output: str) -> dict[str, Any] | None:
    printed = find_answer(output, _KEYS)
    return printed if printed and printed.keys() >= {"objective", "plan"} else None


def _entries(value: Any, path: str, most: int) -> dict[str, Any]:
    if not isinstance(value, dict) or not 0 < len(value) <= most:
        raise MalformedPlanError(f"{path} is not an object with 1 to {most} keys")
    if isinstance(value, Repeated):
        raise MalformedPlanError(f"{path} has the key {value.repeated!a:.40} twice")
    return {encodable(key): entry for key, entry in value.items()}


def _table(rows: Any, path: str) -> list[dict[str, Value]]:
    if not isinstance(rows, list):
        raise MalformedPlanError(f"{path} is not a list of rows")
    rows = [_entries(row, f"{path}[{n}]", MAX_COLUMNS) for n, row in enumerate(rows)]
    columns = dict.fromkeys(column for row in rows for column in row)
    if len(rows) * len(columns) > MAX_CELLS:
        raise MalformedPlanError(f"{path} has more than {MAX_CELLS:,} cells")
    return [{column: _cell(row.get(column), path, column) for column in columns} for row in rows]


def _cell(value: Any, path: str, column: str) -> Value:
    if isinstance(value, str):
        return encodable(value)
    if value is None or isinstance(value, int):
        return value
    place = f"a {column!r:.60} in {path}"
    if not isinstance(value, float):
        raise MalformedPlanError(f"{place} is a list or an object; give each item its own row")
    number = _ANY_NUMBER.read(value, place)
    return round(number) if abs(number - round(number)) <= NOISE else float(f"{number:.13g}")


def _columns(rows: list[dict[str, Value]]) -> str:
    if not rows:
        return "a table whose columns are not known"
    words = {str: "text", bool: "boolean", int: "number", float: "number", type(None): "None"}
    kinds = {column: sorted({words[type(row[column])] for row in rows}) for column in rows[0]}
    return ", ".join(f"{_quoted(column)} ({' or '.join(kinds[column])})" for column in kinds)


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


class PlanRunner(AsyncGrader):
    """Runs programs so that an `Execution` describes the solve that gave the printed plan."""

    async def run_for_plan(self, program: Program) -> Execution:
        """Run a solver program with its variables recorded, or a script such as a checker."""
        if program.prints is not None:
            return await self.run_in_detail(program)
        return await self._on_thread(_run_for_plan, self._grader.executor, program)


def _run_for_plan(executor: Executor, program: Program) -> Execution:
    launch = executor.prepare(program.code, program.data, details=True).complete()
    outcome = launch.outcome
    if isinstance(outcome, Execution) or not (printed := _printed_object(outcome.stdout)):
        return launch.read()
    # Printed numbers choose among a program's solves. Only the plan's objective may do so here:
    # any other, in a table or a log, could belong to a what-if.
    objective, first = printed["objective"], _first_optimum(outcome.report)
    if isinstance(objective, int | float) and abs(objective) < LARGEST:
        report = _narrowed(outcome.report, objective)
        launch.outcome = outcome._replace(report=report, stdout=f"Objective: {float(objective)}")
    else:
        launch.outcome = outcome._replace(stdout="")
    execution = launch.read()
    is_later = first is not None and not _is_scaled(first, execution.objective or 0.0)
    return replace(execution, output=outcome.stdout, remark=NOT_FIRST_SOLVE if is_later else "")


def _first_optimum(report: Any) -> float | None:
    """The optimum of the first of several solves, from the sandbox's untrusted report."""
    with suppress(LookupError, TypeError, ValueError, OverflowError):
        return float(report["earlier"][0]["objective"])
    return None


def _narrowed(report: Any, objective: float) -> Any:
    """The sandbox's untrusted report with only the last solve that has this very optimum, if any.

    Otherwise a later what-if that is worth ten times as much would pass for it, scaled.
    """
    with suppress(KeyError, TypeError, OverflowError):
        for solve in reversed([*report["earlier"], report["solve"]]):
            if solve["objective"] is not None and _is_same(objective, solve["objective"]):
                return report | {"solve": solve, "earlier": []}
    return report


def _is_scaled(one: float, other: float) -> bool:
    """Whether two optima are equal, up to the sign and a power of ten."""
    return f"{abs(one):.6e}"[:8] == f"{abs(other):.6e}"[:8]


def _is_same(printed: float, exact: float) -> bool:
    room = _HALF_A_CENT if abs(printed) >= 1 and printed == round(printed, 2) else 1e-6
    return math.isclose(printed, exact, rel_tol=1e-6, abs_tol=room)
