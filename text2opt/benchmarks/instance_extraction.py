"""The binding task: extracting a problem's instance as JSON. SFT and `two-phase` share it."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from text2opt.errors import InputError
from text2opt.families import DEFAULT_FAMILIES
from text2opt.generation.families import get_family
from text2opt.generation.schema import About, Data, Instance, key_text
from text2opt.problem import Message, Reference, Row
from text2opt.prompts import render

# No description gives these rule names or their order. They follow from the rules' parameters.
_RULE_NAMES, _RULE_PARAMETERS = "modifiers", "modifier_params"


class UnusableError(ValueError):
    """A model's output is not a valid instance of the family."""


def binding_prompt(
    description: str, family: str, *, meanings: bool = False, render: Callable[..., str] = render
) -> list[Message]:
    """Build the prompt that asks for the instance in `description` as JSON.

    It lists all the keys of `family`, so it reveals nothing about the instance. `meanings` explains
    each key.
    """
    fields = binding_fields(family)
    content = render(
        "extract",
        description=description,
        required=[name for name, field in fields.items() if field.is_required()],
        optional=[name for name, field in fields.items() if not field.is_required()],
        meanings=key_meanings(family) if meanings else "",
    )
    return [Message(role="user", content=content)]


@cache
def binding_fields(family: str) -> dict[str, FieldInfo]:
    """The fields that a model is asked for. A nested one is named "outer.inner"."""
    return dict(_fields(get_family(family).schema, ""))


def _fields(schema: type[Data], prefix: str) -> Iterator[tuple[str, FieldInfo]]:
    for key, field in schema.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Data):
            yield from _fields(field.annotation, f"{prefix}{key}.")
        elif key != _RULE_NAMES:
            yield prefix + key, field


def key_meanings(family: str) -> str:
    """Return the prompt text that explains each key of `family`."""
    lines = ["The keys of `data`. Positions count from 0, in the order of the problem's lists.", ""]
    for name, field in binding_fields(family).items():
        (about,) = (note for note in field.metadata if isinstance(note, About))
        notes = (
            "" if field.is_required() else "only where it applies",
            about.axes and f"by {', then '.join(about.axes.split())}",
            about.refers and "items are named by position",
        )
        remark = f" ({'; '.join(filter(None, notes))})" if any(notes) else ""
        lines.append(f"- {key_text(tuple(name.split('.')))}{remark}: {about.meaning}")
    return "\n".join(lines)


def stated_instance(row: Row) -> Instance:
    """Return the part of a generated row's instance that its description states."""
    reference = Reference.from_json(row["reference"])
    if reference.notes.get("family") != row["category"] or row["category"] not in DEFAULT_FAMILIES:
        raise InputError(
            f"Binding needs problems of text2opt's own families, and {row['id']!r} is not one."
        )
    if reference.data is not None or not row["description"]:
        raise InputError(
            f"Binding needs the numbers in the description, and {row['id']!r} has none there."
        )
    if not row["data"]:
        raise InputError(f"Binding needs a `data` column, and {row['id']!r} has none.")
    return {key: value for key, value in json.loads(row["data"]).items() if key != _RULE_NAMES}


def binding_target(stated: Instance) -> str:
    """Serialise an instance as the training target: compact JSON, with 12 and not 12.0."""
    return json.dumps(json.loads(json.dumps(stated), parse_float=_plain), separators=(",", ":"))


def _plain(text: str) -> float:
    return int(text[:-2]) if text.endswith(".0") else float(text)


def flat_fields(stated: Instance, family: str) -> dict[str, Any]:
    """Flatten an instance to dotted names, less optional fields that are null, false or empty."""
    flat: dict[str, Any] = {}
    for key, value in stated.items():
        nested = isinstance(value, dict)
        flat |= {f"{key}.{inner}": value[inner] for inner in value} if nested else {key: value}
    optional = {name for name, field in binding_fields(family).items() if not field.is_required()}
    return {
        name: value
        for name, value in flat.items()
        if name != _RULE_NAMES
        and not (name in optional and (value is None or value is False or value == []))
    }


def whole_instance(stated: Instance, family: str) -> Instance:
    """Complete `stated` to the reference program's instance, or raise `UnusableError`."""
    schema, program = get_family(family).schema, get_family(family).program
    instance: Instance = {}
    for name, value in flat_fields(stated, family).items():
        # To pass over a misspelt key would be to drop its rule unnoticed.
        if name not in binding_fields(family):
            raise UnusableError(f"{name[:60]!a} is no key of {family}")
        outer, _, inner = name.rpartition(".")
        (instance.setdefault(outer, {}) if outer else instance)[inner] = value
    if _RULE_NAMES in schema.model_fields:
        given = instance.setdefault(_RULE_PARAMETERS, {})
        instance[_RULE_NAMES] = [
            rule
            for rule in program.side_rules
            if any(json.dumps(key) in program.solution({_RULE_NAMES: [rule]}) for key in given)
        ]
    try:
        return schema.model_validate(instance).instance()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = ".".join(map(str, error["loc"])) or "the data"
        raise UnusableError(f"{place}: {error['msg']}") from None
