"""Brings the results of a resumed `eval` up to date from what is stored. No model is needed."""

from collections.abc import Sequence
from pathlib import Path

from text2opt.commands.asking.loop import run_blocking, work_through
from text2opt.commands.asking.programs import AsyncGrader
from text2opt.commands.grade import Progress
from text2opt.commands.new_labels import revised, with_new_labels
from text2opt.grading.results import OPTIONAL_COLUMNS, Verdict
from text2opt.problem import Reference, Row
from text2opt.runs.reading import read_replies, read_results
from text2opt.runs.results import Key, ResultLog

_RETRY = "grade_stored_reply"
"""Set on a row whose second grading met an outage, so that the next resume tries again."""


def update_results(
    folder: Path, log: ResultLog, problems: Sequence[Row], grader: AsyncGrader, progress: Progress
) -> None:
    """Apply labels that are now read otherwise, and grade the `unsupported` replies again."""
    results = read_results(folder, finished=False)
    due = {k for k, old in results.items() if old.verdict is Verdict.UNSUPPORTED or _RETRY in old}
    for result in with_new_labels((results[key] for key in results if key not in due), problems):
        log.add(result.row, stands=result.verdict is not Verdict.UNGRADED)
    cells = {problem["id"]: problem["reference"] for problem in problems}
    stored = read_replies(folder, finished=False) if due else ()
    replies = {key: reply.text for key, reply in stored if key in due and key[0] in cells}
    if not replies:
        return
    with progress(len(replies), 0) as advance:

        async def grade_again(key: Key) -> None:
            result = await grader.grade(replies[key], Reference.from_json(cells[key[0]]))
            old = results[key]
            row = {name: old[name] for name in old if name not in (*OPTIONAL_COLUMNS, _RETRY)}
            if result.verdict is Verdict.UNGRADED:
                row[_RETRY] = True
            log.add(revised(row | result.to_row(*key)).row)
            advance()

        run_blocking(work_through(replies, grade_again, min(len(replies), grader.concurrency)))
