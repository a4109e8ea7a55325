"""Chooses the problems and worked examples of an `eval`, in the form that its strategy takes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from text2opt.benchmarks.bind import bind_row, with_schema
from text2opt.benchmarks.rows import has_own_prompt
from text2opt.benchmarks.sampling import across_families
from text2opt.commands.asking.framing import Example
from text2opt.commands.asking.settings import AskingSettings
from text2opt.errors import InputError
from text2opt.files.surrogates import encodable
from text2opt.grading.extraction import extract_program
from text2opt.problem import Reference, Row
from text2opt.solvers.frameworks import FRAMEWORKS


def select(
    rows: list[Row],
    ids: Sequence[str] | None,
    limit: int | None,
    earlier: Iterable[Mapping[str, Any]] = (),
) -> tuple[list[Row], dict[str, list[str]]]:
    """The problems that `ids` and `limit` choose, and what run.json must say of the choice.

    The first of the `earlier` runs that has the same limit keeps its own selection. If its run.json
    lists none, it took the first so many.
    """
    if limit is not None and limit < 1:
        raise InputError("`limit=` must be at least 1.")
    if ids is not None:
        wanted = set(map(str, [ids] if isinstance(ids, str) else ids))
        if not wanted:
            raise InputError("`ids=` names no problem.")
        if unknown := wanted - {row["id"] for row in rows}:
            raise InputError(
                f"The dataset has no id {min(unknown)!r}; its first is {rows[0]['id']!r}."
            )
        rows = [row for row in rows if row["id"] in wanted]
    first = rows[:limit]
    stored = next((run for run in earlier if run.get("limit") == limit), None)
    if stored and "selected" not in stored:
        return first, {}
    kept = set(stored["selected"]) if stored else ()
    chosen = [row for row in rows if row["id"] in kept]
    if len(chosen) != limit:
        chosen = across_families(rows, limit)
    return chosen, {} if chosen == first else {"selected": [row["id"] for row in chosen]}


def posed(rows: list[Row], asking: AskingSettings, dataset: object) -> list[Row]:
    """The problems in the form that the strategy takes."""
    if not asking.method.binds_data:
        return rows
    if not any(row["data"] for row in rows):
        raise InputError(f"{asking.strategy_name} needs a `data` column, which {dataset} lacks.")
    bound = [with_schema(bind_row(row)) for row in rows]
    for row, new in zip(rows, bound, strict=True):
        if new["prompt"] != row["prompt"] and sends_own_prompt(row, asking):
            raise InputError(
                f"{asking.strategy_name} writes its own prompts, and would not send the `prompt` "
                f"of {row['id']!r}; remove that column, or give your wording with `prompts=`."
            )
    return bound


def sends_own_prompt(row: Row, asking: AskingSettings) -> bool:
    """Whether the row came with a prompt, and the user's wording does not replace it."""
    is_own = has_own_prompt(row)
    return is_own and not asking.templates.rewords(Reference.from_json(row["reference"]))


def reworded(row: Row, asking: AskingSettings) -> Row:
    """The row with the prompt that the user's framework or templates call for."""
    if not (asking.framework_name or asking.templates.replaced):
        return row
    if not asking.templates.rewords(reference := Reference.from_json(row["reference"])):
        return row
    return row | {"prompt": asking.templates.asking_for(row["description"], reference)}


def unseen(candidates: list[Row], problems: list[Row]) -> list[Row]:
    """The candidates that have a program, and whose text is not that of any of `problems`."""
    taken = {" ".join(row["description"].lower().split()) for row in problems}
    solved = (row for row in candidates if row["solution"])
    return [row for row in solved if " ".join(row["description"].lower().split()) not in taken]


def worked_examples(
    candidates: list[Row], count: int, asking: AskingSettings, source: str
) -> tuple[Example, ...]:
    """`count` of the `unseen` candidates, across families. `source` names them in messages."""
    language, needed = "python", "a `solution`"
    if name := asking.framework_name:
        framework, needed = FRAMEWORKS[name], f"a `solution` in {name}"
        language = framework.wording["language"]
        if language == "python":
            candidates = [row for row in candidates if framework.package in row["solution"]]
        else:
            candidates = [row for row in candidates if "import " not in row["solution"]]
    if len(candidates) < count:
        raise InputError(
            f"`few_shot={count}` needs problems that have {needed} and are not in the split under "
            f"test, and {source} has {len(candidates)}; give a file of them with `examples=`."
        )
    examples = []
    for row in posed(across_families(candidates, count), asking, source):
        if not row["solution"]:
            raise InputError(
                f"{asking.strategy_name} needs examples whose programs read `data`, and that of "
                f"{row['id']!r} does not; give a file of them with `examples=`."
            )
        reply = row["solution"].strip()
        if "```" not in reply or not extract_program(reply):
            reply = f"```{language}\n{reply}\n```"
        question = reworded(row, asking)["prompt"][-1]["content"]
        examples.append(Example(row["id"], encodable(question), encodable(reply)))
    return tuple(examples)
