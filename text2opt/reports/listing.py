"""The data that report.js shows. Long texts are compressed, and unpacked when they are needed."""

import base64
import json
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from text2opt.analysis.causes import Diagnosis
from text2opt.grading.results import Verdict
from text2opt.grading.stored_results import StoredResult
from text2opt.reports.comparison import Comparison
from text2opt.reports.plans import gap_text
from text2opt.reports.study import Study

MAX_TEXT = 500_000

_CHUNK_CHARACTERS = 400_000
_LINE = re.compile(r"\(line (\d{1,9})\)")

Place = list[int] | None
"""Where a text is stored: the number of a chunk, and a position in it. None for an empty text."""


class CompressedTexts:
    """Collects the page's long texts into compressed chunks."""

    def __init__(self) -> None:
        self._chunks: list[str] = []
        self._open: list[str] = []
        self._size = 0

    def add(self, text: str) -> Place:
        """Store a text, without its middle if it is over `MAX_TEXT` characters."""
        if not text:
            return None
        if (cut := len(text) - MAX_TEXT) > 0:
            half = MAX_TEXT // 2
            text = f"{text[:half]}\n\n[{cut:,} characters are left out here]\n\n{text[-half:]}"
        if self._size > _CHUNK_CHARACTERS:
            self._close_chunk()
        self._open.append(text)
        self._size += len(text)
        return [len(self._chunks), len(self._open) - 1]

    def chunks(self) -> list[str]:
        """All the chunks. Each is a JSON list, deflated and in base 64."""
        self._close_chunk()
        return self._chunks

    def _close_chunk(self) -> None:
        packed = zlib.compress(json.dumps(self._open).encode(), level=3)
        self._chunks.append(base64.b64encode(packed).decode())
        self._open, self._size = [], 0


def listing(
    studies: Sequence[Study], pairs: Iterable[Comparison], texts: CompressedTexts
) -> dict[str, Any]:
    """The runs, their comparisons, and a row for each reply, grouped by problem."""
    # Descriptions are stored together, so that a search need not unpack the replies.
    wordings = dict.fromkeys(p.description for study in studies for p in study.problems.values())
    descriptions = {text: texts.add(text) for text in wordings}
    by_problem: dict[tuple[str | None, str], list[dict[str, Any]]] = {}
    for position, study in enumerate(studies):
        benchmark = study.run.benchmark
        for result in study.run.results:
            id, sample = key = result.key
            problem, found = study.problems[id], study.diagnoses.found.get(key)
            reply = study.run.replies.get(key)
            row = {
                "run": position,
                "id": id,
                "sample": sample,
                "verdict": result.verdict,
                "reason": result.reason,
                "family": problem.family,
                "difficulty": problem.difficulty,
                "cause": found and found.cause,
                "notes": found and [[note.kind, note.text] for note in found.notes if note.text],
                "expected": _shown(result.expected),
                "got": _shown(result.objective),
                "gap": None if result.gap is None or result.sizes else gap_text(result.gap),
                "score": f"{result.score:.1%}" if result.sizes else None,
                "sizes": list(map(_size_cells, result.sizes)),
                "broken": list(result.broken_rules),
                "rule": list(result.rules_broken),
                "lines": _suspect_lines(result, found),
                "description": descriptions[problem.description],
                "reply": texts.add(reply.text if reply else ""),
                "program": texts.add(study.programs.get(key, "")),
                "trace": study.traces.get(key),
            }
            present = {name: value for name, value in row.items() if value not in (None, [])}
            by_problem.setdefault((benchmark, id), []).append(present)
    ids = {id: number for number, id in enumerate(dict.fromkeys(id for _, id in by_problem))}
    return {
        "runs": [{"name": s.run.name, "short": s.short_name, "marks": s.marks} for s in studies],
        "pairs": [_pair(pair, studies, ids) for pair in pairs],
        "ids": list(ids),
        "rows": [row for rows in by_problem.values() for row in rows],
    }


def _pair(pair: Comparison, studies: Sequence[Study], ids: Mapping[str, int]) -> dict[str, Any]:
    """`wins` has, for each of the two runs, the problems on which it did better."""
    return {
        "runs": [studies.index(pair.other), studies.index(pair.baseline)],
        "wins": [[ids[change.id] for change in side] for side in (pair.better, pair.worse)],
        "sentence": pair.sentence,
        "p": pair.p_value,
        **pair.difference._asdict(),
    }


def _shown(value: object) -> str | None:
    if isinstance(value, list):
        return " or ".join(str(_shown(each)) for each in value)
    return f"{value:.10g}" if isinstance(value, float) else None if value is None else str(value)


def _size_cells(outcome: Mapping[str, Any]) -> list[str]:
    gap, score = gap_text(outcome["gap"]), f"{outcome['score']:.0%}"
    return [outcome["size"], outcome["verdict"], gap, score]


def _suspect_lines(result: StoredResult, found: Diagnosis | None) -> list[int]:
    """The program's lines at which it crashed, or at which a number was miscopied."""
    if result.verdict in (Verdict.RUNTIME_ERROR, Verdict.SYNTAX_ERROR):
        return list(map(int, _LINE.findall(result.reason)[-1:]))
    return [int(n) for note in found.notes for n in _LINE.findall(note.text)] if found else []
