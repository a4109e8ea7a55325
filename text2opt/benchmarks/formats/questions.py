"""Tables of questions and answers."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from text2opt.benchmarks.bind import inferred_schema
from text2opt.benchmarks.formats.inputs import gives_answer_away, is_stated
from text2opt.benchmarks.rows import make_row
from text2opt.errors import InputError
from text2opt.files.disk_dict import DiskDict
from text2opt.files.json_tables import ID_COLUMNS
from text2opt.files.records import TOTAL, Record, column_name, first_column
from text2opt.grading.references import (
    ANSWER_COLUMNS,
    as_reference,
    has_reference,
    instance,
    parse_json,
    row_id,
)
from text2opt.labels import Label, parse_label
from text2opt.problem import QUESTION_COLUMNS, Message, Reference, Row

_ID_COLUMNS = (*ID_COLUMNS, "index")
_CATEGORY_COLUMNS = (
    "question_type",
    "type",
    "problem_class",
    "category",
    "difficulty",
    "problem_type",
)
_OTHER_ANSWERS = ("results", "optimal_value", "objective_value", "optimum")
_CONTENT_COLUMNS = ("reference", "data", *QUESTION_COLUMNS, *ANSWER_COLUMNS, *_OTHER_ANSWERS)
COLUMNS = (*ID_COLUMNS, "prompt", *_CONTENT_COLUMNS)

_PARAMETER_FILE = re.compile(r"""open\(\s*["'][^"']*parameters\.json["'][^)]*\)""")


def to_rows(records: Iterable[Record], source: str | Path) -> Iterator[Row]:
    """Convert a table's records to rows. Only the question or `prompt` column reaches a model.

    Rows may name files by path only if `source` is the `Path` of their table, and not a name.
    """
    table = source if isinstance(source, Path) else None
    seen: DiskDict[str, bool] = DiskDict()
    for position, (where, fields) in enumerate(records):
        id = next(filter(None, (row_id(fields.get(c)) for c in _ID_COLUMNS)), str(position))
        try:
            if id in seen:
                raise InputError(f"the id {id!r} is used twice")
            if not (_is_blank(fields) or _is_total(id, fields)):
                seen[id] = True
                yield _with_prompt(id, fields, table) | {"category": _category(fields)}
        except InputError as error:
            raise InputError(f"{where}: {error}.") from error
    if not seen:
        raise InputError(f"{source} holds no problems.")


def row_with_parameters(
    id: str, statement: str, label: Label, parameters: Any, code: str | None
) -> Row:
    """Build a row. Its program gets `parameters` only if `statement` leaves them out."""
    data = json.dumps(parameters) if parameters else None
    solution = code and _PARAMETER_FILE.sub(lambda _: f"__import__('io').StringIO({data!r})", code)
    if isinstance(parameters, dict) and any(
        gives_answer_away(parameters, statement, value) for value in label.values
    ):
        data = None
    if data is None or is_stated(parameters, statement):
        return make_row(id, statement, Reference(label), data=data, solution=solution)
    description = f"{statement}\n\n{inferred_schema(parameters)}"
    return make_row(id, description, Reference(label, data), solution=solution)


def stored_label(solution: Any) -> Label:
    """Read a label from a solver's saved output, or from a bare answer."""
    if not isinstance(solution, Mapping):
        return parse_label(solution)
    solution = {column_name(name): value for name, value in solution.items()}
    names = (name for name in ("obj", *ANSWER_COLUMNS, *_OTHER_ANSWERS) if name in solution)
    if name := next(names, None):
        return parse_label(solution[name])
    status = str(solution.get("status")).lower()
    return Label(no_optimum=status in ("infeasible", "unbounded"))


def _is_blank(fields: Mapping[str, Any]) -> bool:
    """A problem that was withdrawn, or a spreadsheet's row with only its number filled in."""
    cells = [fields[column] for column in _CONTENT_COLUMNS if column in fields]
    return len(cells) > 1 and all(cell in (None, "") for cell in cells)


def _is_total(id: str, fields: Mapping[str, Any]) -> bool:
    question = (column := first_column(QUESTION_COLUMNS, fields)) and fields[column]
    return bool(TOTAL.fullmatch(str(question or id)))


def _with_prompt(id: str, fields: Mapping[str, Any], table: Path | None) -> Row:
    """A row's own `prompt` is kept. Where it has no question, that is the question too."""
    prompt = _messages(fields.get("prompt"))
    if not prompt:
        return _to_row(id, fields, table)
    if first_column(QUESTION_COLUMNS, fields) is None:
        asked = (message["content"] for message in reversed(prompt) if message["role"] == "user")
        fields = {**fields, "question": next(asked, "")}
    return _to_row(id, fields, table) | {"prompt": prompt}


def _messages(cell: Any) -> list[Message]:
    """A `prompt` cell holds text, a list of messages, or such a list as JSON."""
    if isinstance(cell, str):
        if not re.match(r"""\s*\[\s*(\]\s*$|\{\s*["'](role|content)["'])""", cell):
            return [Message(role="user", content=cell)] if cell.strip() else []
        cell = parse_json(cell, "the prompt")
    messages = []
    for message in cell if isinstance(cell, list) else [] if cell is None else [cell]:
        match message:
            case {"role": str(role), "content": str(content)}:
                messages.append(Message(role=role, content=content))
            case _:
                raise InputError(
                    "the prompt is neither text nor messages with a role and a content"
                )
    return messages


def _to_row(id: str, fields: Mapping[str, Any], table: Path | None) -> Row:
    column = first_column(QUESTION_COLUMNS, fields)
    answer = first_column(_OTHER_ANSWERS, fields)
    is_nlp4lp = {"parameters", "solution"} <= fields.keys()
    if column is None or not (has_reference(fields) or answer or is_nlp4lp):
        raise InputError(
            f"found the columns {', '.join(fields)}, but expected a question "
            f"({', '.join(QUESTION_COLUMNS)}) and its answer "
            f"({', '.join((*ANSWER_COLUMNS, *_OTHER_ANSWERS))})"
        )
    question = fields[column]
    # A row from `generate --no-description` can still be verified.
    if not isinstance(question, str) or not (question.strip() or fields.get("reference")):
        raise InputError(f"the {column} is empty or is not text")
    if not has_reference(fields):
        if answer is None:
            label = stored_label(instance(fields["solution"]))
            parameters, code = instance(fields["parameters"]), fields.get("optimus_code")
            return row_with_parameters(id, question, label, parameters, code)
        fields = {**fields, "answer": fields[answer]}
    data, solution = instance(fields.get("data")), fields.get("solution")
    return make_row(
        id,
        question,
        as_reference(fields, table),
        data=None if data is None else json.dumps(data),
        solution=solution if solution and isinstance(solution, str) else None,
    )


def _category(fields: Mapping[str, Any]) -> str:
    text = str(next(filter(None, map(fields.get, _CATEGORY_COLUMNS)), "")).strip()
    # OptiMind gives a list of classes, the main one first.
    first = re.match(r"""\[\s*(["'])(.*?)\1""", text)
    return first[2] if first else text
