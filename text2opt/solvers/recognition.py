"""Tells from its text what a program uses. Parsing it is left to the sandbox."""

import re

MINIZINC_TEXT = "minizinc.mzn"
"""Stands among the imports of a program that is a MiniZinc model, and not Python at all."""
SCIPY_SOLVERS = "scipy.optimize"
"""Stands among the imports of a program that names `linprog` or `milp`."""
SCIPY_UNWATCHED = (
    *("differential_evolution", "dual_annealing", "linear_sum_assignment", "minimize"),
    "minimize_scalar",
)
"""These count as imported wherever a program calls them, as in `optimize.minimize(...)`."""

GUROBI_MATRICES = "gurobipy.MVar"
"""Stands among the imports of a program that makes matrix variables, which import SciPy."""

_WORD = re.compile(r"\w+")
_IMPORT = re.compile(r"\b(?:import|__import__|import_module)\b")
_SCIPY_SOLVER = re.compile(r"\b(?:linprog|milp)\b")
_SCIPY_UNWATCHED_CALL = re.compile(rf"\b({'|'.join(SCIPY_UNWATCHED)})\(")
_PYTHON_LINE = re.compile(
    r"^[ \t]*(?:import [\w.]+ *(?:$|[,;#]|as )|from [\w.]+ import |def \w+\(|print\()", re.MULTILINE
)
_MINIZINC_ITEM = re.compile(
    r"(?:^|;)[ \t]*(?:solve\s*(?:::|satisfy\b|minimize\b|maximize\b)"
    r"|(?:array\s*\[[^;\n]{1,200}\]\s*of\s+)?var\s[^:;\n]{1,200}:\s*\w+\s*[;=:])",
    re.MULTILINE,
)


def imported_names(code: str) -> frozenset[str]:
    """The words on the program's import lines."""
    lines = (line.partition("#")[0] for line in code.split("\n") if "import" in line)
    names = {word for line in lines if _IMPORT.search(line) for word in _WORD.findall(line)}
    if "scipy" in names and _SCIPY_SOLVER.search(code):
        names.add(SCIPY_SOLVERS)
    if "scipy" in names and ("optimize" in names or "scipy.optimize" in code):
        names.update(_SCIPY_UNWATCHED_CALL.findall(code))
    if "addMVar" in code:
        names.add(GUROBI_MATRICES)
    return frozenset({MINIZINC_TEXT} if is_minizinc(code) else names)


def has_python_line(code: str) -> bool:
    return bool(_PYTHON_LINE.search(code))


def is_minizinc(code: str) -> bool:
    return ";" in code and not has_python_line(code) and bool(_MINIZINC_ITEM.search(code))
