"""Finds the few statements of a mutant that turn the original's model into the mutant's.

A statement is shared if both programs have it, and everything that it reads comes from shared
statements. Its variables, rows and values are then reused. Whatever this analysis cannot follow
gives no patch, and the mutant is built in full.
"""

import ast
import re
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from text2opt.generation.program import SOLVE_LINE

_FOLLOWED_CALLS = {"addConstr", "addConstrs", "add_unnamed", "setObjective"}
_VARIABLE_ATTRIBUTES = {"lb", "ub", "vtype", "obj"}
_MARGIN = re.compile(r"^(?![\s#)\]}]|(?:else|elif|except|finally)\b)", re.MULTILINE)
"""Where a top-level statement may start."""
_LAST_COMMENTS = re.compile(r"(?:\n[ \t]*(?:#.*)?)+\Z")


@dataclass(frozen=True, eq=False)
class Statement:
    """A top-level statement. There is one object for each text."""

    code: CodeType
    reads: frozenset[str]
    writes: frozenset[str]
    changed_in_place: frozenset[str]
    aliases: frozenset[str]
    """Names that it binds to an object that may have another name."""
    loop_names: frozenset[str]
    sets_objective: bool
    has_function: bool
    is_opaque: bool
    """It does something to the model that a patch can neither redo nor undo."""
    keys: tuple[str, frozenset[str]] | None
    """For `x = model.addVars(...)`: the text of all but the keywords, and the names in it."""


@dataclass(frozen=True)
class Patch:
    """How to get a mutant's model. Positions are those of the original's statements."""

    steps: tuple[tuple[Statement, int | None], ...]
    """What to run. A step with a position gives new attributes to the variables made there."""
    dropped: tuple[int, ...]
    """The statements whose rows go."""


@lru_cache(maxsize=1024)
def statements(code: str) -> tuple[Statement, ...]:
    """The statements of a program up to its solve. They get their model from `new_model`."""
    building = code.partition(SOLVE_LINE)[0].replace("gp.Model(", "new_model(")
    if "getConstr" not in code:
        building = building.replace("\nmodel.addConstrs(", "\nmodel.add_unnamed(")
    # Mutants share most statements, so each is parsed once, and no program is parsed whole.
    found, text = [], ""
    for piece in _MARGIN.split(building):
        text += piece
        with suppress(SyntaxError):  # The statement goes on, as in a string of several lines.
            if statement := _LAST_COMMENTS.sub("", f"\n{text}").strip():
                found.append(_statement(statement))
            text = ""
    return (*found, _statement(text)) if text else tuple(found)


@lru_cache(maxsize=4096)
def patch(code: str, mutant: str) -> Patch | None:
    """Return the patch from the program `code` to `mutant`, or None if there is no safe one."""
    old, new = statements(code), statements(mutant)
    if _hides_dependencies(old) or _hides_dependencies(new):
        return None
    (old_histories, old_keys), (histories, keys) = _histories(old), _histories(new)
    position = {history: at for at, history in enumerate(old_histories)}
    rewritten = _rewritten(old) | _rewritten(new)
    run = {at for at, history in enumerate(histories) if history not in position}
    # The original's names hold their last values, so one that is written twice is made afresh.
    while more := {
        at
        for name in rewritten & {name for at in run for name in new[at].reads | new[at].writes}
        for at, one in enumerate(new)
        if name in one.writes and at not in run
    }:
        run |= more
    kept = {position[history] for at, history in enumerate(histories) if at not in run}
    dropped = tuple(at for at in range(len(old)) if at not in kept)
    made_at = {key: at for at, key in old_keys.items()}
    remade = {name for at in run & keys.keys() for name in new[at].writes}
    if (
        len(position) < len(old)
        or any(old[at].is_opaque for at in dropped)
        or any(one.is_opaque and (at in run or one.reads & remade) for at, one in enumerate(new))
        or any(keys[at] not in made_at for at in run & keys.keys())
        or not {*old_keys.values()} <= {*keys.values()}
        or remade & rewritten
        or sum(one.sets_objective for one in (*old, *new)) != 2
    ):
        return None
    return Patch(tuple((new[at], made_at.get(keys.get(at))) for at in sorted(run)), dropped)


@lru_cache(maxsize=64)
def _histories(program: tuple[Statement, ...]) -> tuple[list[Hashable], dict[int, Hashable]]:
    """Identify each statement together with all that it depends on, and likewise the keys of the
    variables that it makes. Those who use variables depend only on their keys.
    """
    histories: list[Hashable] = []
    keys: dict[int, Hashable] = {}
    source: dict[str, Hashable] = {}
    for at, one in enumerate(program):
        result: Hashable = (one, frozenset((n, source.get(n)) for n in one.reads))
        histories.append(result)
        if one.keys:
            text, names = one.keys
            keys[at] = result = (text, frozenset((n, source.get(n)) for n in names))
        source |= dict.fromkeys(one.writes, result)
    return histories, keys


@lru_cache(maxsize=1024)
def _hides_dependencies(program: tuple[Statement, ...]) -> bool:
    """Whether a value can reach a statement other than by the names that it reads and writes."""
    in_place = {name for one in program for name in one.changed_in_place}
    loop_names = {name for one in program for name in one.loop_names}
    functions = [at for at, one in enumerate(program) if one.has_function]
    return any(one.aliases & in_place or one.reads & loop_names for one in program) or any(
        program[at].changed_in_place or program[at].reads & later.writes
        for at in functions
        for later in program[at + 1 :]
    )


def _rewritten(program: tuple[Statement, ...]) -> set[str]:
    writers = Counter(name for one in program for name in one.writes)
    return {name for name, count in writers.items() if count > 1}


@lru_cache(maxsize=4096)
def _statement(text: str) -> Statement:
    tree = ast.parse(text)
    nodes, top = list(ast.walk(tree)), tree.body[0]
    loops = (node.target for node in nodes if isinstance(node, ast.For | ast.comprehension))
    local = {name for target in loops for name in _names(target)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    if isinstance(top, ast.FunctionDef):
        local |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    writes: set[str] = set()
    in_place: set[str] = set()
    aliases: set[str] = set()
    calls, is_opaque = [], False
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
                writes.add(name)
            case ast.Attribute(ast.Name("model"), call):
                calls.append(call)
            case ast.Attribute(_, name, use):
                is_opaque |= isinstance(use, ast.Store) or name.lower() in _VARIABLE_ATTRIBUTES
            case (
                ast.AugAssign(changed)
                | ast.Subscript(changed, _, ast.Store() | ast.Del())
                | ast.Expr(ast.Call(ast.Attribute(changed)))
            ):
                in_place.add(_root(changed))
            case ast.Assign(targets, ast.Name() | ast.Subscript() | ast.Tuple() | ast.IfExp()):
                aliases |= {
                    n for t in targets if not isinstance(t, ast.Subscript) for n in _names(t)
                }
    in_place -= {"model"}
    keys = None
    match top:
        case ast.Assign([ast.Name(name)], ast.Call(args=args)) if calls in (
            ["addVars"],
            ["addVar"],
        ):
            keys = ", ".join([name, *map(ast.unparse, args)]), _names(*args)
    uses = sum(isinstance(node, ast.Name) and node.id == "model" for node in nodes)
    is_opaque |= uses > len(calls) or bool(in_place & local)
    is_opaque |= not keys and not _FOLLOWED_CALLS.issuperset(calls)
    loaded = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    return Statement(
        compile(tree, "reference.py", "exec"),
        frozenset((loaded | in_place) - local),
        frozenset((writes | in_place) - local),
        frozenset(in_place),
        frozenset(aliases),
        _names(*(node.target for node in nodes if isinstance(node, ast.For))),
        "setObjective" in calls,
        any(isinstance(node, ast.FunctionDef | ast.Lambda) for node in nodes),
        is_opaque,
        keys,
    )


def _names(*trees: ast.AST) -> frozenset[str]:
    return frozenset(n.id for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Name))


def _root(node: ast.AST) -> str:
    """The `x` of `x[i].y`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
