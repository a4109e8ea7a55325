"""Sets the outcome that a file of replies recorded for each against the one found here."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from text2opt.errors import InputError
from text2opt.files.records import column_name
from text2opt.grading.protocols import PROTOCOLS
from text2opt.grading.stored_results import StoredResult
from text2opt.grading.tallies import LEFT_OUT
from text2opt.labels import parse_label
from text2opt.runs.run import Run

_VERDICTS = {
    **dict.fromkeys(("true", "yes", "1", "1.0", "correct", "right", "pass", "passed"), True),
    **dict.fromkeys(("false", "no", "0", "0.0", "incorrect", "wrong", "fail", "failed"), False),
}
_BLANK = ("", "none", "null", "nan")


class Disagreement(NamedTuple):
    """A reply whose recorded outcome is not ours."""

    model: str
    id: str
    sample: int
    recorded: str
    recorded_correct: bool
    """For a recorded objective, whether it matches the label under the run's protocol."""
    verdict: str
    objective: float | None
    expected: str
    reason: str

    def __str__(self) -> str:
        return (
            f"{self.model}, {self.id}: recorded {self.recorded or 'nothing'}; "
            f"here {self.verdict}, as {self.reason[:100]}"
        )


def disagreements(runs: Run | Mapping[str, Run], column: str) -> list[Disagreement]:
    """List the replies for which a column of the graded file records another outcome than ours.

    Each has its `model`, `id` and `sample`, the `recorded` cell, whether that counts as
    `recorded_correct`, and our `verdict`, `objective`, `expected` and `reason`.

    Args:
        runs: What `grade`, `load_run` or `load_runs` returned.
        column: Holds verdicts, such as true and false, or the objectives that another harness
            found. A blank verdict is passed over, and a blank objective means that none was found.
    """
    listed = [runs] if isinstance(runs, Run) else list(runs.values())
    cells = [cell for run in listed for cell in _cells(run, column_name(column))]
    words = {text.lower() for _, _, text in cells}.difference(_BLANK)
    found = []
    for run, result, text in cells:
        if words and words <= _VERDICTS.keys():
            is_correct = _VERDICTS.get(text.lower(), result.correct)
            agrees = is_correct == result.correct
        else:
            agrees, is_correct = _compare_objectives(result, text, column)
        if not agrees:
            ours = result.verdict.value, result.objective, str(result.expected), result.reason
            model = run.get("model") or run.name
            found.append(Disagreement(model, result.id, result.sample, text, is_correct, *ours))
    return found


def _cells(run: Run, column: str) -> Iterator[tuple[Run, StoredResult, str]]:
    """Each scored result with its recorded cell. A row of several replies may list one for each."""
    if not any(column in reply.fields for reply in run.replies.values()):
        names = dict.fromkeys(name for reply in run.replies.values() for name in reply.fields)
        raise InputError(f"The replies of {run.name} have {', '.join(names)}, but no `{column}`.")
    results = {result.key: result for result in run.results if result.verdict not in LEFT_OUT}
    for _, row in groupby(run.replies, lambda key: id(run.replies[key].fields)):
        keys = list(row)
        cell: Any = run.replies[keys[0]].fields.get(column)
        each: Iterable[Any] = cell if isinstance(cell, list) else [cell]
        texts = ["" if item is None else str(item).strip() for item in each]
        if len(texts) != len(keys) and cell is not None:
            raise InputError(
                f"{keys[0][0]!r} has {len(keys)} replies, but {len(texts)} outcomes in `{column}`."
            )
        for key, text in zip(keys, texts if cell is not None else [""] * len(keys), strict=True):
            if key in results:
                yield run, results[key], text


def _compare_objectives(result: StoredResult, text: str, column: str) -> tuple[bool, bool]:
    """Whether a recorded objective is the one found here, and whether it matches the label."""
    try:
        theirs, label = parse_label(text), parse_label(result.expected)
    except InputError:
        raise InputError(
            f"`{column}` must hold only verdicts, such as true and false, or only objectives, "
            f"but {result.id!r} has {text!r:.60}."
        ) from None
    if not theirs.values:
        is_correct = theirs.no_optimum and label.no_optimum
        return result.objective is None and is_correct == result.correct, is_correct
    value, matches = theirs.values[0], PROTOCOLS[result.protocol].matches
    ours = result.objective
    if ours is not None and (matches(ours, value) or theirs.is_rounding_of(ours)):
        return True, result.correct
    return False, any(matches(value, each) for each in label.values)
