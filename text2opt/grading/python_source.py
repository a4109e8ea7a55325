"""Helpers for source code that someone else wrote. They accept any text, and never raise."""

import ast
import warnings


def parse_python(code: str) -> ast.Module | None:
    """The syntax tree of `code`, or None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def with_preamble(code: str, preamble: str) -> str:
    """Insert `preamble` at the top of `code`, after any `__future__` import."""
    statements = tree.body if (tree := parse_python(code)) else []
    futures = (node for node in statements if getattr(node, "module", None) == "__future__")
    start = max((node.end_lineno or 0 for node in futures), default=0)
    lines = code.split("\n")
    return "\n".join([*lines[:start], preamble, *lines[start:]])
