"""Grades a file of responses into a run folder."""

import filecmp
import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from text2opt.drafts import copy_file
from text2opt.grading.extraction import extract_program
from text2opt.grading.grader import Grader
from text2opt.grading.results import Result
from text2opt.grading.scores import Scores
from text2opt.grading.settings import GradingSettings
from text2opt.grading.solutions.figures import solution_figures
from text2opt.runs.folder import RunFolder
from text2opt.runs.responses import ResponseFile
from text2opt.runs.results import Key
from text2opt.spill import SpillMap

RESPONSES_COPY = "responses-copy-"
"""How the name of the folder's own copy of the responses file begins."""

Progress = Callable[[int, int], AbstractContextManager[Callable[[], None]]]
"""Given the total and the number already done, provides a function to call after each more."""


def no_progress(total: int, done: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


def grade_file(
    responses: ResponseFile,
    output: Path,
    settings: GradingSettings,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Returns the summary. Responses that the folder has a verdict for are not run again."""
    with Grader(settings) as grader:
        order, digest = _check_all(responses, grader)
        identity = {
            "command": "grade",
            "responses_fingerprint": digest,
            **responses.dataset_identity(),
            **settings.identity(),
        }
        with RunFolder(output, identity) as folder:
            original = responses.path
            # A file too large to hold is read again from the copy: the original may change.
            responses.path = output / f"{RESPONSES_COPY}{digest}{original.suffix}"
            _keep_copy(original, responses.path)
            log = folder.results()
            with progress(len(order), sum(map(log.is_graded, order))) as advance:

                def keep(key: Key, result: Result) -> None:
                    log.add(result.to_row(*key))
                    advance()

                keyed = (((r.id, r.sample), r.reply, r.reference) for r in responses)
                pending = (reply for reply in keyed if not log.is_graded(reply[0]))
                grader.grade_each(pending, keep, are_programs=responses.is_submission)
            scores = Scores(log.finish(order))
            figures = scores.figures() | responses.dataset_remarks(lambda id: (id, 0) in order)
            figures |= solution_figures(scores.problems, responses.dataset_size)
            if responses.skipped_ids:
                figures["skipped_ids"] = sorted(responses.skipped_ids)
            return folder.write_summary({**figures, "responses_file": original.name})


def _keep_copy(file: Path, copy: Path) -> None:
    """So that a report can show the replies, wherever the file has gone by then."""
    if not (copy.exists() and filecmp.cmp(file, copy, shallow=False)):
        copy_file(file, copy)


def _check_all(responses: ResponseFile, grader: Grader) -> tuple[SpillMap[Key, bool], str]:
    """Read every row before any is graded, so that a bad one costs nothing."""
    responses.load_named_dataset()
    order: SpillMap[Key, bool] = SpillMap()
    for number, response in enumerate(responses):
        if number == 0 and (code := extract_program(response.reply[:100_000])):
            grader.executor.prestart(code)
        order[response.id, response.sample] = True
    with responses.path.open("rb") as file:
        return order, hashlib.file_digest(file, "sha256").hexdigest()[:16]
