"""Finds the answer among all that a program printed, in time linear in its length."""

import json
import re
from collections.abc import Collection
from typing import Any

from text2opt.plans.shapes import keep_repeats

_BRACE = re.compile(r"[{}]")
_OBJECT_START = re.compile(r'\{\s*["}]')
_DEEPEST_OBJECT = 8
_SHOWN_KEYS = 8


def answer_in(
    output: str, keys: Collection[str], *, may_be_infeasible: bool = False
) -> tuple[dict[str, Any] | None, str]:
    """Return the answer in a program's `output`, and what is wrong with its keys, if anything."""
    if (answer := find_answer(output, keys)) is None:
        return None, "the program printed no JSON object"
    says_infeasible = may_be_infeasible and answer == {"infeasible": True}
    return answer, "" if says_infeasible else key_fault(answer, keys)


def find_answer(output: str, keys: Collection[str]) -> dict[str, Any] | None:
    """Return the last JSON object in `output` with exactly `keys`, or else the closest one."""
    wanted = set(keys)

    def closeness(found: dict[str, Any]) -> tuple[bool, int]:
        return found.keys() == wanted, len(wanted & found.keys())

    return max(reversed(_outermost_objects(output)), key=closeness, default=None)


def key_fault(answer: dict[str, Any], keys: Collection[str]) -> str:
    """Describe the missing and undeclared keys of `answer`: "" if it has exactly `keys`."""
    faults = {
        "lacks": [key for key in keys if key not in answer],
        "has the undeclared": [key for key in answer if key not in keys],
    }
    parts = [
        f"{fault} {', '.join(ascii(key[:40]) for key in names[:_SHOWN_KEYS])}"
        for fault, names in faults.items()
        if names
    ]
    return f"the answer {' and '.join(parts)}" if parts else ""


def _outermost_objects(text: str) -> list[dict[str, Any]]:
    """Braces are paired first, so that a stray one in a log line hides nothing."""
    found: list[tuple[int, dict[str, Any]]] = []
    opened: list[tuple[int, int]] = []  # where, and how many levels have closed inside
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            opened.append((brace.start(), 0))
        elif opened:
            start, depth = opened.pop()
            if opened:
                opened[-1] = (opened[-1][0], max(opened[-1][1], depth + 1))
            if depth >= _DEEPEST_OBJECT or not _OBJECT_START.match(text, start):
                continue
            try:
                content = json.loads(text[start : brace.end()], object_pairs_hook=keep_repeats)
            except (ValueError, RecursionError):
                continue
            while found and found[-1][0] > start:
                found.pop()
            found.append((start, content))
    return [content for _, content in found]
