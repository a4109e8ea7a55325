"""`text2opt solve`: its options, and how a solution is printed."""

import json
import os
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from text2opt.cli import asking, options
from text2opt.errors import InputError

if TYPE_CHECKING:
    from text2opt.commands.solving import Solution
    from text2opt.commands.solving.tables import Table

_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_REMARKS, _SHOWN_RULES = 100, 30, 10, 30
_STATUS_WORDS = {"none": "not solved", "unproved": "not proved optimal"}


@click.command()
@click.argument("description", required=False, help="The problem in words.")
@asking.model
@click.option("--file", type=options.PATH, help="A text file that holds the problem.")
@click.option(
    "--data",
    type=options.PATH,
    multiple=True,
    help="A JSON file, a CSV table or an Excel workbook. Repeat it for several.",
)
@options.output(
    "The folder for the plan, program and calls.  [default: a new one in runs/]", metavar="DIR"
)
@click.option("--json", "as_json", is_flag=True, help="Print the solution as JSON.")
@asking.strategy(default="repair")
@asking.calls()
@asking.provider()
@options.timeout
@options.unconfined
def solve(
    description: str | None,
    file: Path | None,
    data: tuple[Path, ...],
    output: Path | None,
    as_json: bool,
    **keywords: Any,
) -> None:
    """Solve a problem written in words, check the plan, and save it with its program."""
    from text2opt.commands import solving
    from text2opt.models.base import OutageError

    if output and output.suffix == ".py":
        raise InputError("--output names a folder, in which the program is saved as program.py.")
    folder = output or Path("runs", f"solve-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")
    problem = _description(description, file)
    # The same command would start afresh in another folder.
    advice = f"To resume, run it again with --output {folder}"
    keywords["on_table"] = None if as_json else _show_table
    try:
        solution = solving.solve(problem, data=data or None, output=folder, **keywords)
    except OutageError as error:
        raise OutageError(f"{error} {advice}") from None
    except KeyboardInterrupt:
        sys.exit(f"Interrupted. {advice}")
    if as_json:
        print(json.dumps(asdict(solution), indent=2))
    else:
        _show(solution)
    if solution.status in ("none", "stopped", "disputed", "unproved"):
        sys.exit(1)


def _description(words: str | None, file: Path | None) -> str:
    from text2opt.files.records import read_text

    if file is None and words is not None:
        return words
    if file is None or words is not None:
        raise InputError("Give the problem either in words or with --file.")
    return read_text(file)


def _show_table(table: "Table") -> None:
    from text2opt.cli.display import printable

    columns = _first([f"{name} ({kind})" for name, kind in table.columns.items()], _SHOWN_COLUMNS)
    remarks = [*table.remarks, *(f"not data: {note}" for note in table.notes)]
    lines = [
        f"Read {table.key} from {table.source}",
        f"{table.rows:,} row{'s' * (table.rows != 1)}: {', '.join(columns)}",
        *_first(remarks, _SHOWN_REMARKS),
    ]
    print(printable("\n  ".join(line.replace("\n", " ") for line in lines)), end="\n\n", flush=True)


def _show(solution: "Solution") -> None:
    from text2opt.cli.display import printable

    if solution.report:
        print(printable(solution.report), end="\n\n")
    status = _STATUS_WORDS.get(solution.status, solution.status)
    is_local = solution.local and solution.status == "optimal"
    lines = [f"Status: {'locally optimal' if is_local else status}"]
    if solution.objective is not None:
        lines.append(f"Objective: {solution.objective:,.10g}")
    if solution.local:
        lines.append("The optimum is only local, so a better solution may exist.")
    if solution.samples > 1:
        lines.append(f"Agreement: {solution.agreed} of {solution.samples} samples")
    if solution.fallback:
        lines.append(f"Answered with the help of the fallback {solution.fallback}")
    if solution.plan or solution.variables:
        lines.append(f"Check: {_check_in_words(solution)}")
    lines += [f"  {line}" if solution.plan else line for line in solution.reason.splitlines()]
    lines += [f"Note: {_one_line(note)}" for note in solution.notes]
    print(printable("\n".join(lines)))
    for name, rows in solution.plan.items():
        print(printable(f"\n{_one_line(name)}{'' if rows else ': no rows'}"))
        _show_rows(rows)
    if solution.variables and not solution.plan:
        _show_variables(solution.variables)
    tables = [("Plan", path) for path in solution.plan_files]
    files = [*tables, ("Checker", solution.checker_file), ("Program", solution.program_file)]
    if saved := [f"{kind}: {path}" for kind, path in files if path]:
        print(printable("\n".join(["", *saved])))


def _check_in_words(solution: "Solution") -> str:
    check = solution.check
    if check is None or not solution.plan:
        cause = f" ({_one_line(check.reason)})" if check else ""
        return f"none. The program gave no plan{cause}, so these are the solver's own variables."
    if check.outcome == "not_checked":
        return f"none, as the model-written checker gave no result: {check.reason.rstrip('.')}."
    if check.outcome == "disputed":
        return "a model-written checker disagrees with the plan. Either of them may be wrong."
    same = "" if check.objective is None else ", and computed the same objective"
    rules = _one_line("; ".join(_first(list(check.rules), _SHOWN_RULES)))
    return f"a model-written checker found no broken rule{same}.\n  It tested: {rules}"


def _show_variables(variables: dict[str, float]) -> None:
    chosen = [(name, value) for name, value in variables.items() if abs(value) > 1e-9]
    print()
    _show_rows([{"decision": name, "value": value} for name, value in chosen])
    if zeros := len(variables) - len(chosen):
        print(f"Decisions at 0, not shown: {zeros:,}")


def _show_rows(rows: Sequence[Mapping[str, Any]]) -> None:
    import rich.table

    from text2opt.cli.display import plain_console, printable

    def shown(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.10g}"
        return "" if value is None else printable(str(value))

    if not rows:
        return
    table = rich.table.Table(box=None, pad_edge=False)
    for column, value in rows[0].items():
        is_text = isinstance(value, str)
        table.add_column(shown(column), justify="left" if is_text else "right", overflow="fold")
    for row in rows[:_SHOWN_ROWS]:
        table.add_row(*map(shown, row.values()))
    plain_console().print(table)
    if len(rows) > _SHOWN_ROWS:
        print(f"... and {len(rows) - _SHOWN_ROWS:,} more, which --json lists.")


def _first(items: list[str], most: int) -> list[str]:
    return items[:most] + [f"... and {len(items) - most:,} more"] * (len(items) > most)


def _one_line(text: str) -> str:
    """A model's text must not pass for a line of ours."""
    return " ".join(text.split())
