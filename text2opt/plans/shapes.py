"""The shape that a printed plan must have. Reading a plan by its shape gives clean Python values.

A checker therefore never meets a NaN, a negative quantity, half a truck or an unknown name.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

NOISE = 1e-5
"""How far a solver's value may lie from a bound or from zero. It is moved there."""
WHOLE_NOISE = 1e-4
"""How far a solver's value may lie from a whole number. It is rounded."""
LARGEST = 1e15


class MalformedPlanError(ValueError):
    """A plan does not have its shape. The message names the key."""


class Repeated(dict[str, Any]):
    """A JSON object in which the key `repeated` stands twice."""

    repeated: str


def keep_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` for `json.loads` that marks an object with a duplicate key."""
    entries = dict(pairs)
    if len(entries) == len(pairs):
        return entries
    marked = Repeated(entries)
    marked.repeated = next(key for key, value in pairs if entries.pop(key, marked) is marked)
    return marked


class Shape(ABC):
    """The form of one part of a plan."""

    @abstractmethod
    def read(self, value: Any, path: str) -> Any:
        """Validate `value` and return it cleaned, or raise `MalformedPlanError` naming `path`."""

    def read_all(self, values: list[Any], path: str) -> list[Any]:
        """Validate and clean each item of the list at `path`."""
        return [self.read(value, f"{path}[{index}]") for index, value in enumerate(values)]


def _malformed(path: str, value: Any, wanted: str) -> MalformedPlanError:
    shown = f"a list of {len(value)}" if isinstance(value, list) else f"{value!a:.40}"
    return MalformedPlanError(f"{path} is {shown}, not {wanted}")


@dataclass(frozen=True)
class Number(Shape):
    """A finite number from `low` to `high`. With `whole`, it is read as an int.

    If `high` is 1, it may be printed as false or true.
    """

    low: float = 0
    high: float = math.inf
    whole: bool = False

    def read(self, value: Any, path: str) -> float:
        is_number = type(value) in (int, float) or (type(value) is bool and self.high == 1)
        if not is_number or not abs(value) < LARGEST:
            raise _malformed(path, value, "a finite number")
        number: float = value if abs(value) > NOISE else 0
        if self.whole and abs((number := round(value)) - value) > WHOLE_NOISE:
            raise _malformed(path, value, "a whole number")
        if number < self.low - NOISE:
            raise _malformed(path, value, f"{self.low:g} or more")
        if number > self.high + NOISE:
            raise _malformed(path, value, f"{self.high:g} or less")
        return min(max(number, self.low), self.high)

    def read_all(self, values: list[Any], path: str) -> list[Any]:
        """Read a list of numbers, with a fast path for those that need no cleaning."""
        if self.whole:
            return super().read_all(values, path)
        low, high, may_be_zero = max(self.low, NOISE), min(self.high, LARGEST), self.low == 0
        return [
            value
            if type(value) in (int, float) and (low < value < high or (may_be_zero and not value))
            else self.read(value, f"{path}[{index}]")
            for index, value in enumerate(values)
        ]


AMOUNT = Number()
COUNT = Number(whole=True)


@dataclass(frozen=True)
class _Naming:
    names: Collection[Any]

    @cached_property
    def _by_text(self) -> dict[str, Any]:
        return {str(name): name for name in self.names}

    def _find(self, value: Any) -> Any:
        """JSON turns the key 3 into "3", and a solver turns the index 3 into 3.0."""
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return self._by_text.get(str(value)) if type(value) in (str, int) else None

    @property
    def _example(self) -> str:
        return f"such as {next(iter(self.names), None)!r}"


@dataclass(frozen=True)
class OneOf(_Naming, Shape):
    """One of `names`. With `optional`, it may be null, which is read as None."""

    optional: bool = False

    def read(self, value: Any, path: str) -> Any:
        if (name := self._find(value)) is None and not (self.optional and value is None):
            raise _malformed(path, value, f"a known name or index, {self._example}")
        return name


_REQUIRED: Any = object()


@dataclass(frozen=True)
class Each(_Naming, Shape):
    """An object with an entry for each of `names`, read as a dict in the order of `names`.

    With `absent`, an entry may be left out, and is then read as if it had that JSON value.
    """

    entry: Shape
    absent: Any = _REQUIRED

    def read(self, value: Any, path: str) -> dict[Any, Any]:
        entries = _entries(value, path, self._by_text)
        if self.absent is _REQUIRED and len(entries) < len(self._by_text):
            lacking = next(text for text in self._by_text if text not in entries)
            raise MalformedPlanError(f"{path} lacks the key {lacking!r}")
        return {
            name: self.entry.read(entries.get(text, self.absent), f'{path}["{text}"]')
            for text, name in self._by_text.items()
        }


@dataclass(frozen=True)
class Fields(Shape):
    """An object with exactly these keys, each with a shape of its own. A whole plan is one."""

    fields: Mapping[str, Shape]

    def read(self, value: Any, path: str = "") -> dict[str, Any]:
        entries = _entries(value, path or "the plan", self.fields)
        if lacking := [key for key in self.fields if key not in entries]:
            raise MalformedPlanError(f"{path or 'the plan'} lacks the key {lacking[0]!r}")
        return {
            key: shape.read(entries[key], f'{path}["{key}"]' if path else key)
            for key, shape in self.fields.items()
        }


def _entries(value: Any, path: str, known: Collection[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _malformed(path, value, "an object")
    if isinstance(value, Repeated):
        raise MalformedPlanError(f"{path} has the key {value.repeated!a:.40} twice")
    if unknown := [key for key in value if key not in known]:
        raise MalformedPlanError(f"{path} has the unknown key {unknown[0]!a:.40}")
    return value


@dataclass(frozen=True)
class ListOf(Shape):
    """A list, of exactly `length` items if that is given. With `distinct`, none may repeat."""

    item: Shape
    length: int | None = None
    distinct: bool = False

    def read(self, value: Any, path: str) -> list[Any]:
        if not isinstance(value, list) or self.length not in (None, len(value)):
            wanted = "a list" if self.length is None else f"a list of {self.length}"
            raise _malformed(path, value, wanted)
        items = self.item.read_all(value, path)
        if self.distinct:
            # Lists and objects cannot be hashed, but their texts can.
            seen = set()
            for item in items:
                if (key := repr(item) if isinstance(item, list | dict) else item) in seen:
                    raise MalformedPlanError(f"{path} holds {item!r:.40} twice")
                seen.add(key)
        return items


def array(item: Shape, *lengths: int) -> Shape:
    """Return the shape of nested lists of `item`, with these lengths, the outermost first."""
    for length in reversed(lengths):
        item = ListOf(item, length)
    return item
