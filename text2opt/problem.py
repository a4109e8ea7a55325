"""The two halves of a problem: what a model may see, and what only the grader may.

A problem's program is judged in one of four ways, which its reference selects:

- by its last solve, as a script;
- with an `entry`, by the solve inside that function, which the grader calls with the instance;
- with a `model` or a `plan`, by the JSON object that it prints, which a CPMpy model or the checker
  of its family examines.

A strategy runs programs as the grader will, so a task copies from the reference what that takes:
`data`, `files`, `entry`, `plan` and the model's keys.
It gets no label, twin, note or reference script.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NotRequired, Self, TypedDict

from text2opt.files.problem_files import Files, files_from_json, files_to_json
from text2opt.labels import Label, parse_label

Row = dict[str, Any]
"""One problem of a dataset, with the keys in `COLUMNS`."""

COLUMNS = ("id", "category", "description", "prompt", "data", "reference", "objective", "solution")

QUESTION_COLUMNS = ("description", "question", "en_question", "problem", "query")
"""What other people's tables call a problem's text."""
_MOST_CPU_SECONDS = 3600


class ToolCall(TypedDict):
    """A model's call of a tool."""

    id: str
    name: str
    arguments: str
    """As the model wrote them, which should be a JSON object."""


class Message(TypedDict):
    """One chat message. Only a chat with tools has the optional keys."""

    role: str
    content: str
    tool_calls: NotRequired[list[ToolCall]]
    native: NotRequired[str]
    """With `tool_calls`, the `native` of the reply that made them."""
    tool_call_id: NotRequired[str]
    """In the role "tool", the call that this answers. `name` is that call's tool."""
    name: NotRequired[str]


class Entry(TypedDict):
    """The function that a benchmark asks the program to define, which is called with `data`."""

    function: str
    keywords: bool
    """Whether `data` is spread as keyword arguments, rather than passed whole."""


@dataclass(frozen=True, slots=True)
class PlanContract:
    """The program prints a plan, and the checker of `family` judges it."""

    family: str
    keys: tuple[str, ...]
    cpu_seconds: float | None = None
    """With a limit of its own, the problem is scored by its gaps on the hidden instances."""
    packages: tuple[str, ...] = ()
    """Under such a limit, all that the program may import beside the standard library."""

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Read the contract as a reference stores it."""
        seconds = fields.get("cpu_seconds")
        if seconds is not None and not 0 < seconds <= _MOST_CPU_SECONDS:
            raise ValueError(f"cpu_seconds must be above 0 and at most {_MOST_CPU_SECONDS}")
        keys, packages = (tuple(map(str, fields.get(name, ()))) for name in ("keys", "packages"))
        return cls(str(fields["family"]), keys, seconds, packages)


@dataclass(frozen=True, slots=True)
class Task:
    """The part of a problem that a model may see. It holds no label."""

    id: str
    description: str
    prompt: list[Message]
    category: str = ""
    data: str | None = None
    """JSON text that the program will find as the global `data` and as data.json. It is None where
    the numbers are in the description, even though the row's `data` column holds them."""
    entry: Entry | None = None
    """The function that the program must define, if it is not simply run."""
    answer_keys: tuple[str, ...] | None = None
    """The keys of the JSON object that the program must print, if that is its answer."""
    files: Files = field(default_factory=dict)
    """What the program finds in its folder."""
    plan: PlanContract | None = None

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """Build the task from a dataset row."""
        reference = Reference.from_json(row["reference"])
        texts = {name: row[name] for name in ("id", "description", "prompt")}
        return replace(cls.from_reference(reference), **texts, category=row["category"] or "")

    @classmethod
    def from_reference(cls, reference: "Reference") -> Self:
        """A task with no words, which has only what it takes to run a program."""
        return cls(
            id="",
            description="",
            prompt=[],
            data=reference.data,
            entry=reference.entry,
            answer_keys=reference.answer_keys,
            files=reference.files,
            plan=reference.plan,
        )


@dataclass(frozen=True, slots=True)
class ReferenceModel:
    """A CPMpy script that decides which printed answers are solutions. It runs confined."""

    code: str
    """Solves the global `model` once, and leaves a global for each of `keys`. It finds the
    instance as `data`, and each entry of it as a global."""
    keys: tuple[str, ...]
    setup: str = ""
    """Python that assigns the default instance, and runs before `code`."""
    instances: tuple[str, ...] = ()
    """JSON texts for a program that turns out to read `data`. The first is the default."""
    timeout: float = 0.0
    """Seconds that the script needs, where that is more than a program gets."""

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Read the model as a reference stores it."""
        return cls(
            code=str(fields["code"]),
            keys=tuple(map(str, fields["keys"])),
            setup=str(fields.get("setup", "")),
            instances=tuple(map(json.dumps, fields.get("instances", ()))),
            timeout=float(fields.get("timeout", 0)),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the model as JSON values, leaving out empty fields."""
        instances = list(map(json.loads, self.instances))
        optional = {"setup": self.setup, "instances": instances, "timeout": self.timeout}
        present = {key: value for key, value in optional.items() if value}
        return {"code": self.code, "keys": list(self.keys), **present}


class _ModelLabel(Label):
    """A label that is usable without a value, because the reference model checks the answer."""

    @property
    def usable(self) -> bool:
        return True


@dataclass(frozen=True, slots=True)
class Reference:
    """The part of a problem that only the grader sees: its label, hidden instances and checker."""

    label: Label = field(default_factory=Label)
    data: str | None = None
    """JSON text of the instance, if the program is to be given one."""
    twins: tuple["Reference", ...] = ()
    """Hidden instances on which the program must be right as well."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """What the problem's maker wants kept with it. Grading ignores this."""
    entry: Entry | None = None
    """With one, the grader calls this function, here and on the twins."""
    model: ReferenceModel | None = None
    """With one, the program is judged by the answer that it prints, here and on the twins."""
    files: Files = field(default_factory=dict)
    """What the program finds in its folder."""
    plan: PlanContract | None = None
    """With one, the program is judged by the plan that it prints, here and on the twins."""
    instance: Any = None
    """What the checker of the plan is given, where that is not `data`."""
    seeded: Mapping[str, Any] | None = None
    """What the family needs to make `files` and `instance`, where they are too large to store."""

    @property
    def answer_keys(self) -> tuple[str, ...] | None:
        """The keys of the JSON object that the program must print, if that is its answer."""
        checker = self.plan or self.model
        return checker.keys if checker else None

    @property
    def is_generated(self) -> bool:
        """Whether text2opt made the problem, so that its labels are proved and exact."""
        return _is_generated(self.notes)

    def as_asked_by(self, question: str) -> Self:
        """The reference with its labels rounded as the question asks, unless they are exact."""
        if self.is_generated or self.model:
            return self
        twins = tuple(twin.as_asked_by(question) for twin in self.twins)
        return replace(self, label=self.label.as_asked_by(question), twins=twins)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Parse the `reference` column of a dataset row."""
        return cls.from_dict(json.loads(text))

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any], *, exact: bool = False) -> Self:
        """Read what `to_dict` gives, or a row with an `answer` and perhaps its `question`.

        With `exact`, as for our own problems, no label is taken to be rounded.
        """
        data, model = fields.get("data"), fields.get("reference_model")
        notes, files, plan = fields.get("notes", {}), fields.get("files"), fields.get("checker")
        label, exact = parse_label(fields["answer"]), exact or _is_generated(notes)
        if exact:
            label = label.rounded(None)
        elif isinstance(rounding := fields.get("rounding"), Mapping):
            label = label.rounded(int(rounding["decimals"]), rounding.get("direction", "nearest"))
        if fields.get("best_known") in (True, "true", "True", "TRUE", "1"):
            label = replace(label, best_known=True)
        reference = cls(
            label=_ModelLabel(label.values, label.no_optimum) if model else label,
            data=None if data is None else json.dumps(data),
            twins=tuple(cls.from_dict(twin, exact=exact) for twin in fields.get("twins", ())),
            notes=notes,
            entry=fields.get("entry"),
            model=ReferenceModel.from_dict(model) if model else None,
            files=files_from_json(files) if isinstance(files, Mapping) else {},
            plan=PlanContract.from_dict(plan) if isinstance(plan, Mapping) else None,
            instance=fields.get("checker_instance"),
            seeded=fields.get("seeded"),
        )
        for text in map(fields.get, QUESTION_COLUMNS):
            if isinstance(text, str):
                reference = reference.as_asked_by(text)
        return reference

    def to_dict(self) -> dict[str, Any]:
        """Return the reference as JSON values, leaving out unset fields."""
        rounding = {"decimals": self.label.decimals, "direction": self.label.direction}
        optional = {
            "rounding": None if self.label.decimals is None else rounding,
            "best_known": self.label.best_known or None,
            "data": None if self.data is None else json.loads(self.data),
            "twins": [twin.to_dict() for twin in self.twins] or None,
            "notes": self.notes or None,
            "entry": self.entry,
            "reference_model": self.model and self.model.to_dict(),
            "files": files_to_json(self.files) or None,
            "checker": self.plan and asdict(self.plan),
            "checker_instance": self.instance,
            "seeded": self.seeded,
        }
        present = {key: value for key, value in optional.items() if value is not None}
        return {"answer": self.label.answer, **present}

    def to_json(self) -> str:
        """Return the text of the `reference` column."""
        return json.dumps(self.to_dict())


def _is_generated(notes: object) -> bool:
    return isinstance(notes, Mapping) and "format_version" in notes
