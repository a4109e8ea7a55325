"""Programs with one known mistake, made by editing a reference program's syntax tree or its data.

The classifier was developed on `reversals`, and on `mistyped` in the test split. It was not on
`held_out`, nor on `mistyped` in the train split, so do not tune it there.
"""

import ast
import json
from itertools import combinations
from random import Random

from tests.reports.mutants import Mutant
from text2opt.analysis.transcription import numbers_in
from text2opt.benchmarks.bind import bind_row
from text2opt.generation.program import standalone

_OPPOSITE = {ast.LtE: ast.GtE, ast.GtE: ast.LtE}
_TABLE_SLIPS = {
    "a list in tens, not in units": lambda values: _scaled(values, 10),
    "an entry copied over the next": lambda values: [values[0], values[0], *values[2:]],
}


def reversals(problem):
    yield from _edited(problem, "a reversed inequality", _with_sense(_OPPOSITE))
    yield from _miscopied(problem, "a list written backwards", lambda values: values[::-1])


def held_out(problem, each=2):
    """Up to `each` programs for each kind of mistake."""
    equal = dict.fromkeys(_OPPOSITE, ast.Eq)
    kinds = [
        _edited(problem, "an equality for an inequality", _with_sense(equal)),
        _edited(problem, "an inequality for an equality", _with_sense({ast.Eq: ast.LtE})),
        _edited(problem, "a term left out", _without_term),
        _edited(problem, "a loop that skips its first index", _skipping_first),
        _edited(problem, "a plus for a minus, or the reverse", _with_other_sign),
        _edited(problem, "a factor left out", _without_factor),
        _exchanged(problem),
        *(_miscopied(problem, name, slip) for name, slip in _TABLE_SLIPS.items()),
    ]
    random = Random(problem["id"])
    for found in map(list, kinds):
        yield from random.sample(found, min(each, len(found)))


def mistyped(problem, style, code, count):
    """Up to `count` copies of `code`, each with one of the instance's numbers mistyped.

    A mutant's `change` is what its diagnosis should say, such as "55 became 58".
    """
    given, random = set(numbers_in(json.loads(problem["data"]))), Random(problem["id"] + style)
    tree = ast.parse(code)
    lists = (node for node in ast.walk(tree) if isinstance(node, ast.List | ast.Tuple | ast.Dict))
    listed = {item for node in lists for item in ast.iter_child_nodes(node)}
    # Outside a list, a small whole number is more likely part of a formula.
    numbers = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and type(node.value) in (int, float)
        if node.value and node.value in given and node.value not in (60, 100)
        if node in listed or node.value >= 10 or node.value % 1
    ]
    for node in random.sample(numbers, min(count, len(numbers))):
        digits = list(right := f"{node.value:.10g}")
        place = random.choice([n for n, digit in enumerate(digits) if digit != "."])
        digits[place] = random.choice([digit for digit in "123456789" if digit != digits[place]])
        lines, wrong = code.split("\n"), "".join(digits)
        line = lines[node.lineno - 1]
        lines[node.lineno - 1] = line[: node.col_offset] + wrong + line[node.end_col_offset :]
        yield Mutant(problem, style, "binding", f"{right} became {wrong}", "\n".join(lines))


def _with_sense(senses):
    def edit(node):
        if isinstance(node, ast.Compare) and type(node.ops[0]) in senses:
            return ast.Compare(node.left, [senses[type(node.ops[0])]()], node.comparators)
        return None

    return edit


def _without_term(node):
    is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)
    return node.left if is_sum and not isinstance(node.right, ast.Constant) else None


def _with_other_sign(node):
    other = {ast.Add: ast.Sub, ast.Sub: ast.Add}.get(type(getattr(node, "op", None)))
    is_term = other and isinstance(node, ast.BinOp) and not isinstance(node.right, ast.Constant)
    return ast.BinOp(node.left, other(), node.right) if is_term else None


def _without_factor(node):
    return node.right if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult) else None


def _scaled(value, factor):
    if isinstance(value, list):
        return [_scaled(item, factor) for item in value]
    return round(value * factor, 9) if type(value) in (int, float) else value


def _exchanged(problem):
    source, data = bind_row(problem)["solution"], json.loads(problem["data"])
    lists = [key for key, value in data.items() if isinstance(value, list) and len(value) > 2]
    for one, other in combinations(lists, 2):
        if len(data[one]) == len(data[other]):
            code = standalone(source, data | {one: data[other], other: data[one]})
            yield Mutant(problem, "two lists exchanged", "binding", f"{one}, {other}", code)


def _skipping_first(node):
    if not isinstance(node, ast.comprehension):
        return None
    rest = ast.parse(f"list({ast.unparse(node.iter)})[1:]", mode="eval").body
    return ast.comprehension(node.target, rest, node.ifs, 0)


class _Replacing(ast.NodeTransformer):
    def __init__(self, position, new):
        self.position, self.new = position, new

    def visit(self, node):
        return self.new if node is self.position else self.generic_visit(node)


def _in_constraints(tree):
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    rows = (call.args[0] for call in calls if "addConstr" in getattr(call.func, "attr", ""))
    return [node for row in rows for node in ast.walk(row)]


def _edited(problem, name, edit):
    source, data = bind_row(problem)["solution"], json.loads(problem["data"])
    for place, node in enumerate(_in_constraints(ast.parse(source))):
        if new := edit(node):
            tree = ast.parse(source)
            code = ast.unparse(_Replacing(_in_constraints(tree)[place], new).visit(tree))
            yield Mutant(problem, name, "modelling", ast.unparse(new), standalone(code, data))


def _miscopied(problem, name, slip):
    source, data = bind_row(problem)["solution"], json.loads(problem["data"])
    for key, values in data.items():
        if isinstance(values, list) and len(values) > 2:
            yield Mutant(
                problem, name, "binding", key, standalone(source, data | {key: slip(values)})
            )
