"""Gives a program what the sandbox gave it, so that it runs by itself."""

import ast
import json
import re
from pprint import pformat

from text2opt.grading.python_source import parse_python, with_preamble
from text2opt.solvers.contract import ENTRY

_DATA_FILE = """
# The program reads data.json, so it works in a scratch folder that holds one.
import json, os, tempfile

_scratch = tempfile.TemporaryDirectory()
os.chdir(_scratch.name)
__file__ = os.path.abspath("program.py")
with open("data.json", "w") as _file:
    json.dump(data, _file)
"""


def standalone(code: str, data: str | None) -> str:
    """The program `code` with the JSON text `data` written into it, and its entry point called."""
    if (tree := parse_python(code)) is None:
        return code
    if data is not None:
        literal = pformat(json.loads(data), width=100, compact=True, sort_dicts=False)
        code = with_preamble(code, f"data = {literal}\n{_DATA_FILE if 'data.json' in code else ''}")
    return code + _entry_call(tree, has_data=data is not None)


def minizinc_data(model: str, data: str) -> str:
    """A data file for the parameters that a MiniZinc model declares with no value."""
    values, declared = json.loads(data), re.findall(r":\s*(\w+)\s*;", model)
    return json.dumps({name: values[name] for name in declared if name in values})


def _entry_call(tree: ast.Module, *, has_data: bool) -> str:
    """A call of `solve_problem`, if the program defines it and leaves calling it to the grader."""
    entries = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == ENTRY]
    if not entries or any(isinstance(n, ast.Name) and n.id == ENTRY for n in ast.walk(tree)):
        return ""
    signature = entries[-1].args
    names = [argument.arg for argument in (*signature.posonlyargs, *signature.args)]
    takes_data = has_data and ("data" in names or len(names) > len(signature.defaults))
    return f'\n\nif __name__ == "__main__":\n    {ENTRY}({"data" * takes_data})\n'
