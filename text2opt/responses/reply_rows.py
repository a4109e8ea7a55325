"""Reads the rows of a file of replies: which column holds what, and the text of each reply."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from text2opt.benchmarks.sources import SOURCES
from text2opt.errors import InputError
from text2opt.files.json_tables import ID_COLUMNS
from text2opt.files.memory_tables import MemoryTable
from text2opt.files.records import TOTAL, column_name, first_column, read_records
from text2opt.grading.references import ANSWER_COLUMNS, has_reference, row_id
from text2opt.grading.replies import as_replies
from text2opt.problem import QUESTION_COLUMNS
from text2opt.responses.api_replies import FailedRequestError, reply_cell

_PROGRAM_COLUMN = "model"
"""Where a DCP-Bench submission has its program."""
_STORED_COLUMNS = ("response", "reply", "completion", "prediction")
"""Where the copy in a run folder may have its replies."""
_REPLY_COLUMNS = (
    *_STORED_COLUMNS,
    *("responses", "completions", "predictions", "model_output", "model_response", "llm_output"),
    *("llm_response", "raw_response", "generated_text", "generation", "generations"),
    "generated_code",
)
_VAGUE_REPLY_COLUMNS = ("output", "outputs", "code")
"""These may hold what a program printed, or a reference solution, so two of them are ambiguous."""
_QUESTION_COLUMNS = tuple(dict.fromkeys(("question", *QUESTION_COLUMNS)))
"""Beside a `question`, a `description` is more likely a note."""
_PROMPT_COLUMNS = ("prompt", "input", "messages")
_MODEL_COLUMNS = ("model", "model_name", "model_id", "llm")
_BENCHMARK_COLUMNS = ("benchmark", "dataset", "dataset_name", "data_source")

_USUAL_NAMES = {
    "response": (*_REPLY_COLUMNS, *_VAGUE_REPLY_COLUMNS),
    "id": ID_COLUMNS,
    "question": (*_QUESTION_COLUMNS, *_PROMPT_COLUMNS),
    "answer": ANSWER_COLUMNS,
    "data": ("data",),
    "model": _MODEL_COLUMNS,
}
_KNOWN = frozenset(("reference", *(name for names in _USUAL_NAMES.values() for name in names)))
# These do not tell a row from the object around the rows, which often has them too.
_USUAL_NAMES |= {"benchmark": _BENCHMARK_COLUMNS, "seed": ("seed",)}
_LONGEST_NAME = 200
_NAME_THE_REPLY = '`columns={"response": NAME}`'


@dataclass(slots=True)
class ReplyRow:
    """One row of the file, before it is matched with a problem."""

    where: str
    position: int
    ids: dict[str, str]
    """What each id column says, in order of preference."""
    question: str | None
    is_prompt: bool
    """Whether `question` comes from a column for the whole prompt."""
    model: str | None
    replies: list[str] | None
    """None where a batch's request failed, so that the model gave no reply."""
    is_program: bool
    """Whether the row is from a DCP-Bench submission, which holds bare programs."""
    fields: dict[str, Any]
    """The columns other than the reply's."""
    stored_id: str | None
    """The id that `read_stored_rows` would give these replies, or None if it would miss them."""

    def to_stored(self, id: str) -> dict[str, Any]:
        """The row for a run folder's copy, with its problem's id and its replies spelled out."""
        others = {name: cell for name, cell in self.fields.items() if name not in ID_COLUMNS}
        return {"id": id, **others, "response": self.replies}


def check_columns(columns: Mapping[str, str]) -> dict[str, str]:
    """Check the roles in `columns`, and spell its names as the record reader does."""
    checked = {column_name(role): column_name(name) for role, name in columns.items()}
    if unknown := checked.keys() - _USUAL_NAMES.keys():
        raise InputError(
            f"`columns=` has no role {min(unknown)!r}; the roles are {', '.join(_USUAL_NAMES)}."
        )
    return checked


def read_reply_rows(path: Path | MemoryTable, columns: Mapping[str, str]) -> Iterator[ReplyRow]:
    """Stream the rows of a file of replies.

    `columns` maps a role to the column that has it. An empty name means that no column has.
    """
    known = _KNOWN | set(filter(None, columns.values()))
    is_submission = False
    records = path if isinstance(path, MemoryTable) else read_records(path, known)
    for position, (where, fields) in enumerate(records, 1):
        try:
            if columns:
                fields = _with_roles(fields, columns)
            if position == 1:
                is_submission = _is_submission(fields)
            row = _reply_row(where, position, fields, is_submission=is_submission)
        except InputError as error:
            raise InputError(f"{where}: {error}.") from error
        if columns:
            row.stored_id = None
        if any(row.replies or ()) or not any(map(TOTAL.fullmatch, row.ids.values())):
            yield row


def read_stored_rows(copy: Path) -> Iterator[tuple[str, list[str], dict[str, Any]]]:
    """The id, replies and other columns of each row in a run folder's copy of the file.

    The row's question, whatever its column, is also under `question`.
    """
    columns = (*_STORED_COLUMNS, _PROGRAM_COLUMN)
    for position, (where, fields) in enumerate(read_records(copy, _KNOWN), 1):
        try:
            replies = as_replies(fields.pop(first_column(columns, fields) or "", None))
        except InputError as error:
            raise InputError(f"{where}: {error}.") from error
        if question := _question(fields)[1]:
            fields["question"] = question
        yield _stored_id(position, fields), replies, fields


def model_of(fields: Mapping[str, Any]) -> str | None:
    """The language model that a row names. A `model` that holds a formulation is no name."""
    return _name_in(_MODEL_COLUMNS, fields)


def named_benchmark(fields: Mapping[str, Any]) -> str | None:
    """The benchmark that a row names, if it names one."""
    return _name_in(_BENCHMARK_COLUMNS, fields)


def benchmark_of(id: str, fields: Mapping[str, Any]) -> str | None:
    """The benchmark that a row names, or else that its id begins with, as in "nl4opt-017"."""
    prefix = id.rstrip("0123456789").rstrip("-_/: ").lower().replace("_", "-")
    return named_benchmark(fields) or (prefix if prefix in SOURCES else None)


def _name_in(columns: tuple[str, ...], fields: Mapping[str, Any]) -> str | None:
    for column in columns:
        if isinstance(cell := fields.get(column), str | int | float):
            name = row_id(cell)
            if name and len(name) <= _LONGEST_NAME and name.isprintable():
                return name
    return None


def unnamed_id(position: int) -> str:
    """The id of a problem that has none, from the position of its first row."""
    return f"row-{position}"


def _stored_id(position: int, fields: Mapping[str, Any]) -> str:
    return row_id(fields.get("id")) or unnamed_id(position)


def _with_roles(fields: Mapping[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    """Rename the columns that the user named, and drop those that would compete with them."""
    for name in columns.values():
        if name and name not in fields:
            raise InputError(f"found {', '.join(fields)}, but no `{name}`")
    dropped = {name for role in columns for name in _USUAL_NAMES[role]} | set(columns.values())
    if "answer" in columns:
        dropped.add("reference")
    kept = {name: cell for name, cell in fields.items() if name not in dropped}
    return kept | {role: fields[name] for role, name in columns.items() if name}


def _is_submission(fields: Mapping[str, Any]) -> bool:
    """Beside a reply or an answer, `model` names the language model instead."""
    if "id" not in fields or _PROGRAM_COLUMN not in fields or has_reference(fields):
        return False
    if model_of(fields) is None:
        return first_column(_STORED_COLUMNS, fields) is None
    # One line may be a program too, unless another column looks more like one.
    has_text = any(isinstance(cell, list | dict) or "\n" in str(cell) for cell in fields.values())
    return not (has_text or first_column(_USUAL_NAMES["response"], fields))


def _reply_row(
    where: str, position: int, fields: dict[str, Any], *, is_submission: bool
) -> ReplyRow:
    stored_id = _stored_id(position, fields)
    column = _reply_column(tuple(fields), is_submission=is_submission)
    cell = fields[column] if column == "messages" else fields.pop(column)
    replies: list[str] | None
    try:
        sampled = reply_cell(_listed(cell), is_batch="custom_id" in fields)
        replies = as_replies(sampled)
    except FailedRequestError:
        sampled = replies = None
    is_stored = sampled is cell and replies and (is_submission or column in _STORED_COLUMNS)
    if "custom_id" in fields and str(fields.get("id")).startswith("batch_req"):
        del fields["id"]  # OpenAI's own id for the request
    question_column, question = _question(fields)
    return ReplyRow(
        where,
        position,
        ids=_ids(fields),
        question=question,
        is_prompt=question_column in _PROMPT_COLUMNS,
        model=None if is_submission else model_of(fields),
        replies=replies,
        is_program=is_submission,
        fields=fields,
        stored_id=stored_id if is_stored else None,
    )


@lru_cache(maxsize=64)
def _reply_column(names: tuple[str, ...], *, is_submission: bool) -> str:
    if is_submission:
        if _PROGRAM_COLUMN not in names:
            raise InputError(f"found {', '.join(names)}, but no `{_PROGRAM_COLUMN}`")
        return _PROGRAM_COLUMN
    if column := first_column(_REPLY_COLUMNS, names):
        return column
    vague = [name for name in _VAGUE_REPLY_COLUMNS if name in names]
    if len(vague) > 1:
        raise InputError(f"the reply may be in {' or '.join(vague)}; choose with {_NAME_THE_REPLY}")
    # Anthropic's batches have `result`, and a logged conversation ends with the reply.
    others = ("result", "messages") if "custom_id" in names else ("messages",)
    if column := first_column((*vague, *others), names):
        return column
    raise InputError(
        f"found {', '.join(names)}, but no `response`; name its column with {_NAME_THE_REPLY}"
    )


def _listed(cell: Any) -> Any:
    """Read a list of replies or messages that a cell holds as JSON, or as pandas prints it."""
    if not (isinstance(cell, str) and cell.startswith("[") and cell.rstrip().endswith("]")):
        return cell
    from ast import literal_eval

    for parse in (json.loads, literal_eval):
        try:
            items = parse(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if isinstance(items, list) and items and all(map(_is_reply, items)):
            return items
    return cell


def _is_reply(item: Any) -> bool:
    return item is None or isinstance(item, str) or (isinstance(item, dict) and "role" in item)


def _ids(fields: Mapping[str, Any]) -> dict[str, str]:
    ids = {}
    for column in filter(fields.__contains__, ID_COLUMNS):
        if isinstance(cell := fields[column], list | dict):
            raise InputError(f"the {column} must be text or a number, not {cell!r:.60}")
        if id := row_id(cell):
            ids[column] = id
    return ids


def _question(fields: Mapping[str, Any]) -> tuple[str | None, str | None]:
    """The first column that holds the words of a problem, and those words."""
    for column in _USUAL_NAMES["question"]:
        if cell := fields.get(column):
            text = asked_text(_listed(cell))
            # A single word is a problem's name, as in {"problem": "knapsack"}.
            if len(text.split(maxsplit=1)) > 1 or len(text) > _LONGEST_NAME or not text.isascii():
                return column, text
    return None, None


def asked_text(prompt: Any) -> str:
    """The text of a prompt, which is text already or chat messages. Replies are left out."""
    if isinstance(prompt, list):
        return "\n".join(map(asked_text, prompt))
    if isinstance(prompt, dict) and prompt.get("role") != "assistant":
        return asked_text(prompt.get("content") or prompt.get("text"))
    return prompt if isinstance(prompt, str) else ""
