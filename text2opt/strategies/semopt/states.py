"""The schemas of a sampled strategy and model, and the screener that drops invalid ones."""

import ast
import json
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from text2opt.grading.python_source import parse_python
from text2opt.strategies.loose_json import as_list, read_object

MAX_FORMULA_CHARACTERS = 5000
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "^": "**", "\u00d7": "*", "\u2212": "-"})
_ALWAYS_KNOWN = frozenset({"inf", "math"})
_SYNONYMS = {
    **dict.fromkeys(("min", "minimise"), "minimize"),
    **dict.fromkeys(("max", "maximise"), "maximize"),
    **dict.fromkeys(("real", "float"), "continuous"),
    **dict.fromkeys(("bool", "boolean"), "binary"),
    "int": "integer",
}


class ScreenedError(Exception):
    """A candidate is invalid, and is dropped before the judge sees it."""


def _prose(value: Any) -> str:
    items = as_list(value)
    return "; ".join(i if isinstance(i, str) else json.dumps(i) for i in items).strip()


def _formula(value: Any) -> str | None:
    if value is None:
        return None
    text = str(value).translate(_SIGNS).strip()
    equation = re.sub(r"(?<![<>=!])=(?!=)", "==", text)
    return equation if parse(text) is None and parse(equation) else text


def _word(value: Any) -> str:
    word = str(value).strip().lower()
    return _SYNONYMS.get(word, word)


Prose = Annotated[str, BeforeValidator(_prose)]
Filled = Annotated[str, Field(min_length=1), BeforeValidator(_prose)]
Formula = Annotated[str, BeforeValidator(_formula)]
Bound = Annotated[str | None, BeforeValidator(_formula)]
Item = TypeVar("Item")
Several = Annotated[list[Item], BeforeValidator(as_list)]


class ModellingStrategy(BaseModel):
    """A way to model the problem, in words."""

    problem_type: Filled
    decisions: Filled
    goal: Filled
    rules: Filled

    def __str__(self) -> str:
        return "\n".join(f"{name.replace('_', ' ').capitalize()}: {text}" for name, text in self)


class Symbol(BaseModel):
    """A named set, parameter or variable."""

    name: Filled
    description: Prose = ""

    @property
    def identifier(self) -> str:
        """The name without its indices: `x` for `x[i, j]`."""
        return re.split(r"[\[(]", self.name)[0].strip()

    def line(self, definition: str) -> str:
        """The symbol as one line of a printed model, with `definition` after its name."""
        return f"  {self.name}{definition}" + f"  # {self.description}" * bool(self.description)


class Given(Symbol):
    """A set or a parameter."""

    value: Any = None

    def __str__(self) -> str:
        return self.line("" if self.value is None else f" = {json.dumps(self.value)}")


class Variable(Symbol):
    """A decision variable, with its type, index sets and bounds."""

    type: Annotated[Literal["continuous", "integer", "binary"], BeforeValidator(_word)]
    over: Several[Formula] = []
    lower: Bound = None
    upper: Bound = None

    def __str__(self) -> str:
        parts = {"over": " x ".join(self.over), "at least": self.lower, "at most": self.upper}
        limits = "".join(f", {word} {text}" for word, text in parts.items() if text)
        return self.line(f": {self.type}{limits}")


class Objective(BaseModel):
    """The sense and the formula of the objective."""

    sense: Annotated[Literal["minimize", "maximize", "satisfy"], BeforeValidator(_word)]
    expression: Bound = None


class Constraint(BaseModel):
    """One constraint, as a formula in Python's notation."""

    name: Prose = ""
    expression: Formula

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, value: Any) -> Any:
        if isinstance(value, dict):
            # A key of the model's own making, such as "for_each", is part of what it means.
            extra = {
                k: v for k, v in value.items() if v and k not in (*cls.model_fields, "description")
            }
            if extra and value.get("expression"):
                return value | {"expression": f"{value['expression']} where {json.dumps(extra)}"}
        return {"expression": value} if isinstance(value, str) else value


class MathModel(BaseModel):
    """A mathematical model, as the language model wrote it in JSON."""

    sets: Several[Given] = []
    parameters: Several[Given] = []
    variables: Annotated[Several[Variable], Field(min_length=1)]
    objective: Objective
    constraints: Several[Constraint]

    def __str__(self) -> str:
        sections: dict[str, Sequence[Symbol]] = {
            "Sets": self.sets,
            "Parameters": self.parameters,
            "Variables": self.variables,
        }
        lines = [
            str(x) for title, items in sections.items() if items for x in (f"{title}:", *items)
        ]
        lines.append(f"{self.objective.sense.capitalize()}: {self.objective.expression or ''}")
        lines.append("Subject to:")
        lines += [f"  {c.expression}" + f"  # {c.name}" * bool(c.name) for c in self.constraints]
        return "\n".join(lines)

    def undeclared(self) -> set[str]:
        """The undeclared names that formulas use. A formula that does not parse is skipped."""
        formulas = [self.objective.expression or "0", *(c.expression for c in self.constraints)]
        declared = {s.identifier for s in (*self.sets, *self.parameters, *self.variables)}
        trees = filter(None, map(parse, formulas))
        return {name for tree in trees for name in _free_names(tree)} - declared - _ALWAYS_KNOWN


State = TypeVar("State", bound=ModellingStrategy | MathModel)


def read_state(reply: str, kind: type[State], reads_data: bool) -> State:
    """Parse `reply` as a `kind`, or raise `ScreenedError`. `reads_data` declares `data`."""
    if not (fields := read_object(reply)):
        raise ScreenedError("no JSON object")
    try:
        state = kind(**fields)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise ScreenedError(f"{'.'.join(map(str, error['loc']))}: {error['msg']}") from None
    if isinstance(state, MathModel):
        if state.objective.sense != "satisfy" and not state.objective.expression:
            raise ScreenedError("no objective")
        if unknown := state.undeclared() - ({"data"} if reads_data else set()):
            raise ScreenedError(f"undeclared {', '.join(sorted(unknown))}")
    return state


def parse(formula: str) -> ast.AST | None:
    """Parse `formula`, which may end in `for i in S`, without evaluating it. None on failure."""
    return None if len(formula) > MAX_FORMULA_CHARACTERS else parse_python(f"({formula}\n)")


def _free_names(tree: ast.AST) -> set[str]:
    functions = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    names = [
        node for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in functions
    ]
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {name.id for name in names} - bound
