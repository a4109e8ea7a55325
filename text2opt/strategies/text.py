"""Handles what a model wrote, which may be anything. Nothing here raises."""

import ast
import warnings


def parse_python(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def with_preamble(code: str, preamble: str) -> str:
    """It goes after any `__future__` import, which must come first."""
    statements = tree.body if (tree := parse_python(code)) else []
    futures = (node for node in statements if getattr(node, "module", None) == "__future__")
    start = max((node.end_lineno or 0 for node in futures), default=0)
    lines = code.split("\n")
    return "\n".join([*lines[:start], preamble, *lines[start:]])
