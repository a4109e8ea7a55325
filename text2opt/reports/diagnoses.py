"""Diagnoses each reply of a run, and caches those diagnoses that needed a program to run."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Literal

from text2opt.analysis.analyst import NOT_COMPARED, Analyst, has_reference_program
from text2opt.analysis.bundled_models import reference_key
from text2opt.analysis.causes import Cause, Diagnosis, Note
from text2opt.analysis.extraction import Extractor
from text2opt.analysis.forks import map_in_forks
from text2opt.analysis.plans import diagnose_plan
from text2opt.commands.grade import Progress
from text2opt.grading.results import Verdict
from text2opt.grading.settings import GradingSettings
from text2opt.grading.stored_results import StoredResult
from text2opt.models.base import digest
from text2opt.reports.problems import ProblemDetails
from text2opt.runs import schema
from text2opt.runs.journal import Journal
from text2opt.runs.reading import checked_rows
from text2opt.runs.results import Key
from text2opt.runs.run import Run

ANALYSIS = "analysis.jsonl"

_METHOD = 2
"""Part of each key. Raise it when the analysis changes, so that stored diagnoses are made again."""
_CAME_TO_A_SOLVE = (Verdict.CORRECT, Verdict.WRONG_OBJECTIVE, Verdict.NO_OPTIMUM)


class _Stored(schema.Shape):
    format_version: Literal[1]
    key: str
    cause: Cause
    notes: list[tuple[str, str, str]]


class Diagnoses:
    """The diagnoses of one run's replies.

    `found` starts with those that are cached or follow from the verdict, and `analyse` adds the
    rest. `programs` has each reply's code.
    """

    def __init__(
        self, run: Run, problems: Mapping[str, ProblemDetails], programs: Mapping[Key, str]
    ) -> None:
        self._file, self._programs = run.path / ANALYSIS, programs
        self._rows = {id: problem.row for id, problem in problems.items() if problem.row}
        self.found: dict[Key, Diagnosis] = {}
        # By problem and then by key, since samples often repeat a program.
        self._open: defaultdict[str, dict[str, list[StoredResult]]] = defaultdict(dict)
        stored = _read(self._file)
        for id, results in run.scored.items():
            row = problems[id].row
            basis = row and has_reference_program(row) and reference_key(row)
            for result in results:
                key, verdict = result.key, result.verdict
                if result.checked_by == "plan":
                    self.found[key] = diagnose_plan(result)
                elif verdict not in (*_CAME_TO_A_SOLVE, Verdict.WRONG_SOLUTION):
                    self.found[key] = Diagnosis(Cause.EXECUTION, (Note(verdict.value, "", ""),))
                elif basis and key in programs:
                    case = digest(_METHOD, basis, programs[key], verdict, result.get("twins"))
                    if case in stored:
                        self.found[key] = stored[case]
                    # What stopped a comparison, such as a short --timeout, may have passed.
                    if case not in stored or any(
                        n.kind == NOT_COMPARED for n in stored[case].notes
                    ):
                        self._open[id].setdefault(case, []).append(result)

    @property
    def pending(self) -> int:
        """How many replies have no diagnosis yet, and would get one from `analyse`."""
        groups = (alike for cases in self._open.values() for alike in cases.values())
        return sum(r.key not in self.found for alike in groups for r in alike)

    def _keep(self, id: str, found: Mapping[str, Diagnosis], journal: Journal | None) -> None:
        for case, alike in self._open.pop(id).items():
            self.found.update({result.key: found[case] for result in alike})
            if journal:
                outcome = {"id": id, "cause": found[case].cause, "notes": found[case].notes}
                journal.append({"format_version": 1, "key": case, **outcome})


def analyse(runs: Sequence[Diagnoses], settings: GradingSettings, progress: Progress) -> None:
    """Run each program again, and compare its model with that of its problem's reference program.

    The runs are taken together, so that each reference program is run once.
    """
    by_problem = defaultdict[str, list[tuple[Diagnoses, str]]](list)
    for run in runs:
        for id in run._open:
            by_problem[reference_key(run._rows[id])].append((run, id))
    if not by_problem:
        return
    extractor = Extractor(settings)

    def diagnose(problem: str) -> tuple[str, dict[str, Diagnosis]]:
        cases = {
            case: (run._programs[alike[0].key], alike[0])
            for run, id in by_problem[problem]
            for case, alike in run._open[id].items()
        }
        run, id = by_problem[problem][0]
        analyst = Analyst(extractor, run._rows[id])
        # Failures come first, as the reference's solved model serves the passes too.
        ordered = sorted(cases, key=lambda case: cases[case][1].correct)
        return problem, {case: analyst.diagnose(*cases[case]) for case in ordered}

    with ExitStack() as stack:
        journals = {
            run: stack.enter_context(closing(Journal(run._file)))
            for run in runs
            if run._open and os.access(run._file.parent, os.W_OK)
        }
        advance = stack.enter_context(progress(len(by_problem), 0))
        outcomes = map_in_forks(diagnose, list(by_problem), settings.worker_count, extractor)
        for problem, found in stack.enter_context(closing(outcomes)):
            for run, id in by_problem[problem]:
                run._keep(id, found, journals.get(run))
            advance()


def _read(file: Path) -> dict[str, Diagnosis]:
    rows = checked_rows(file, _Stored, finished=False) if file.exists() else ()
    return {
        row["key"]: Diagnosis(Cause(row["cause"]), tuple(Note(*note) for note in row["notes"]))
        for row in rows
    }
