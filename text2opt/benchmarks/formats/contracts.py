"""Problems that ask for a function, given as a scaffold. A scaffold is never run."""

import ast
import json
import re
from typing import Any, NamedTuple

from text2opt.benchmarks.flags import Flag
from text2opt.benchmarks.formats.inputs import gives_answer_away
from text2opt.benchmarks.rows import make_row
from text2opt.errors import InputError
from text2opt.grading.python_source import parse_python
from text2opt.labels import Label
from text2opt.problem import Entry, Reference, Row


class Sample(NamedTuple):
    """One test case: the function's inputs, and their label."""

    inputs: dict[str, Any]
    label: Label


def to_row(
    id: str, name: str, statement: str, scaffold: str, samples: list[Sample], solution: str | None
) -> Row:
    """Build the row. The first sample is its instance and the rest are hidden twins.

    The prompt shows no input's value.
    """
    scaffold = _tidy(scaffold)
    entry = _entry(name, scaffold)
    if entry["keywords"]:
        samples = [Sample(_as_keywords(inputs, scaffold), label) for inputs, label in samples]
    (inputs, label), *others = samples
    leaks = any(gives_answer_away(inputs, statement, value) for value in label.values)
    reference = Reference(
        label,
        json.dumps(inputs),
        twins=tuple(Reference(s.label, json.dumps(s.inputs)) for s in others if s.label.usable),
        notes={"flags": [Flag.ANSWER_IN_INPUTS]} if leaks else {},
        entry=entry,
    )
    names = ", ".join(inputs) or "none"
    call = "these keyword arguments, used or not" if entry["keywords"] else "a dict with these keys"
    description = (
        f"{statement}\n\nComplete the function `{entry['function']}`, keeping its name and the "
        f"form of its result. It must take {call}: {names}.\n\n```python\n{scaffold}\n```"
    )
    return make_row(id, description, reference, solution=solution)


def _tidy(scaffold: str) -> str:
    """Remove stray code fences, and unwrap a scaffold that a script holds as a string."""
    scaffold = re.sub(r"\A\s*(```)?python\b|```\s*\Z", "", scaffold).strip()
    tree = parse_python(scaffold)
    if tree is None or any(isinstance(statement, ast.FunctionDef) for statement in tree.body):
        return scaffold
    texts = (str(node.value) for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return next((text.strip() for text in texts if "def " in text), scaffold)


def _entry(name: str, scaffold: str) -> Entry:
    functions = dict(re.findall(r"^def (\w+)\(([^)]*)", scaffold, re.MULTILINE))
    if not functions:
        raise InputError("code_example.py defines no function")
    function = next((each for each in (name, "solve") if each in functions), next(iter(functions)))
    takes_dict = re.fullmatch(r"\s*data\s*(:[^=]*)?", functions[function])
    return Entry(function=function, keywords=not takes_dict)


def _as_keywords(inputs: dict[str, Any], scaffold: str) -> dict[str, Any]:
    """An input named 30 is the argument _30."""
    return {
        f"_{key}" if not key.isidentifier() and f"_{key}" in scaffold else key: value
        for key, value in inputs.items()
    }
