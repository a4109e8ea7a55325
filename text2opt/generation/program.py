"""A family's reference program, and the solutions and mutants that are cut from its text."""

import ast
import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from textwrap import dedent
from typing import Any

from text2opt.generation.schema import Instance

SOLVE_LINE = "\nmodel.optimize()\n"

_SIDE_RULE = re.compile(r"'(\w+)' in data(?:\['(\w+)'\])?")


class Kind(StrEnum):
    """The kind of rule that a mutant breaks."""

    CONSTRAINT = "constraint"
    SIDE_RULE = "side rule"
    INTEGRALITY = "integrality"
    OBJECTIVE = "objective term"
    DERIVED = "derived quantity"


@dataclass(frozen=True)
class Edit:
    """Breaks one rule by replacing `old`, which must occur exactly once in the reference."""

    rule: str
    kind: Kind
    old: str
    new: str
    when: Callable[[Instance], bool] = lambda data: True
    """For a rule that only some instances have, other than by a side rule's block."""


@dataclass(frozen=True)
class Mutant:
    """A program over `data` that gets exactly one rule wrong."""

    rule: str
    kind: Kind
    code: str


@dataclass(frozen=True)
class _Block:
    """A side rule: a top-level `if "name" in data:` or `if "name" in data["key"]:`."""

    name: str
    key: str | None
    whole: str
    body: str


class Program:
    """A gurobipy script over the global `data` that builds `model` and calls `model.optimize()`.

    Each named constraint family and each side rule is a mutant by omission. Anything that would
    let a rule go unmutated is an error here: an unnamed constraint, an edit that does not match.
    """

    def __init__(self, code: str, edits: Sequence[Edit], exempt: Mapping[str, str]) -> None:
        self.code = code
        self._edits = edits
        self._exempt = exempt
        self._blocks = _blocks(code)
        self.side_rules = tuple(dict.fromkeys(block.name for block in self._blocks))
        for needed in ("gp.Model(", SOLVE_LINE, *(edit.old for edit in edits)):
            if (count := code.count(needed)) != 1:
                raise ValueError(f"{needed!r} occurs {count} times in the reference, not once")
        if stray := _SIDE_RULE.search(ast.unparse(ast.parse(_cut(code, frozenset())))):
            raise ValueError(f"side rule {stray[1]} is tested outside a plain top-level if")
        # A side rule with one constraint family needs no mutant beside the one that omits it.
        self._constraints = list(_constraints(_cut(code, frozenset())))
        for rule in self.side_rules:
            added = [n for n in _constraints(self._with_only([rule])) if n not in self._constraints]
            self._constraints += added if len(added) > 1 else []
        declared = [
            *((name, Kind.SIDE_RULE) for name in self.side_rules),
            *((name, Kind.CONSTRAINT) for name in self._constraints),
            *((edit.rule, edit.kind) for edit in edits),
        ]
        if len(dict(declared)) != len(declared):
            raise ValueError("two rules of the reference have the same name")
        if unknown := exempt.keys() - dict(declared).keys():
            raise ValueError(f"exempt from mutation, but not a rule: {', '.join(sorted(unknown))}")
        self.rules = dict(declared)

    def active_rules(self, data: Instance) -> tuple[str, ...]:
        """Return the side rules that the instance `data` has."""
        active = (b.name for b in self._blocks if b.name in (data[b.key] if b.key else data))
        return tuple(dict.fromkeys(active))

    def solution(self, data: Instance) -> str:
        """Return the reference program without the side rules that `data` lacks."""
        return self._with_only(self.active_rules(data))

    def mutants(self, data: Instance, *, exempt: bool = False) -> list[Mutant]:
        """Return the mutants that apply to `data`. With `exempt`, return only the exempt ones."""
        active = self.active_rules(data)
        code = self._with_only(active)
        constraints = _constraints(code)
        mutated = {
            **{rule: self._with_only(set(active) - {rule}) for rule in active},
            **{n: _without(code, constraints[n]) for n in self._constraints if n in constraints},
        }
        for edit in self._edits:
            # Edited before the blocks are cut, since that changes their indentation.
            edited = _cut(self.code.replace(edit.old, edit.new), frozenset(active))
            if edited != code and edit.when(data):
                mutated[edit.rule] = edited
        return [
            Mutant(rule, self.rules[rule], text)
            for rule, text in mutated.items()
            if (rule in self._exempt) == exempt
        ]

    def _with_only(self, rules: Collection[str]) -> str:
        return _cut(self.code, frozenset(rules))


def standalone(code: str, data: Instance) -> str:
    """A program over `data`, with the data written in after its imports."""
    imports = [n for n in _parse(code).body if isinstance(n, ast.Import | ast.ImportFrom)]
    lines = code.splitlines(keepends=True)
    end = imports[-1].end_lineno
    return "".join([*lines[:end], f"\ndata = {_literal(data)}\n", *lines[end:]])


@lru_cache(maxsize=64)
def _parse(code: str) -> ast.Module:
    return ast.parse(code)


def _literal(value: Any, indent: str = "") -> str:
    inner = indent + "    "
    if isinstance(value, dict):
        items = (f'{inner}"{key}": {_literal(item, inner)},\n' for key, item in value.items())
        return "{\n" + "".join(items) + indent + "}"
    if not isinstance(value, list):
        return json.dumps(value) if isinstance(value, str) else repr(value)
    line = "[" + ", ".join(_literal(item, inner) for item in value) + "]"
    if len(line) <= 70 or not isinstance(value[0], list | dict):
        return line
    return "[\n" + "".join(f"{inner}{_literal(item, inner)},\n" for item in value) + indent + "]"


@lru_cache(maxsize=1024)
def _blocks(code: str) -> list[_Block]:
    blocks = []
    lines = code.splitlines(keepends=True)
    for node in _parse(code).body:
        if isinstance(node, ast.If) and (test := _SIDE_RULE.fullmatch(ast.unparse(node.test))):
            if node.orelse:
                raise ValueError(f"side rule {test[1]} has an else; set the default before it")
            whole = lines[node.lineno - 1 : node.end_lineno]
            blocks.append(_Block(test[1], test[2], "".join(whole), dedent("".join(whole[1:]))))
    return blocks


@lru_cache(maxsize=4096)
def _cut(code: str, rules: frozenset[str]) -> str:
    for block in _blocks(code):
        if block.name in rules:
            code = code.replace(block.whole, block.body)
        else:
            code = code.replace(f"\n\n{block.whole}\n", "\n\n").replace(block.whole, "")
    return code


@lru_cache(maxsize=1024)
def _constraints(code: str) -> dict[str, list[ast.stmt]]:
    """The statements that add constraints, by the first word of the name that they give."""
    families: dict[str, list[ast.stmt]] = {}
    for node in ast.walk(_parse(code)):
        if not isinstance(node, ast.Expr | ast.Assign) or not isinstance(node.value, ast.Call):
            continue
        if re.search(r"\.add\w*Constr\w*$|\.addRange$", ast.unparse(node.value.func)):
            names = (ast.unparse(k.value) for k in node.value.keywords if k.arg == "name")
            name = re.match(r"""f?['"](\w+)""", next(names, ""))
            if name is None:
                raise ValueError(f"the constraint on line {node.lineno} needs a name=")
            families.setdefault(name[1].rstrip("_"), []).append(node)
    return families


def _without(code: str, statements: list[ast.stmt]) -> str:
    lines = code.splitlines(keepends=True)
    for node in sorted(statements, key=lambda node: -node.lineno):
        lines[node.lineno - 1 : node.end_lineno] = [" " * node.col_offset + "pass\n"]
    return "".join(lines)
