"""Diagnoses each reply of a run, and caches those diagnoses that needed a program to run."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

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
from text2opt.problem import Row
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


class _Findings(NamedTuple):
    """What the analysis of one problem gives. The diagnoses are by their keys in the cache."""

    diagnoses: dict[str, Diagnosis]
    problem_type: str | None


class Diagnoses:
    """The diagnoses of one run's replies.

    `found` starts with those that are cached or follow from the verdict, and `analyse` adds the
    rest. `programs` has each reply's code.
    """

    def __init__(
        self, run: Run, problems: Mapping[str, ProblemDetails], programs: Mapping[Key, str]
    ) -> None:
        self._file, self._problems, self._programs = run.path / ANALYSIS, problems, programs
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

    def _cases(self, id: str) -> dict[str, tuple[str, StoredResult]]:
        """Each program for the problem that is still to be diagnosed, with its result."""
        return {
            case: (self._programs[alike[0].key], alike[0]) for case, alike in self._open[id].items()
        }

    def _keep(self, id: str, findings: _Findings, journal: Journal | None) -> None:
        self._problems[id].type = self._problems[id].type or findings.problem_type
        for case, alike in self._open.pop(id).items():
            found = findings.diagnoses[case]
            self.found.update({result.key: found for result in alike})
            if journal:
                outcome = {"id": id, "cause": found.cause, "notes": found.notes}
                journal.append({"format_version": 1, "key": case, **outcome})

    @staticmethod
    def analyse(runs: Sequence["Diagnoses"], settings: GradingSettings, progress: Progress) -> None:
        """Run each program again, and compare its model with that of the reference program.

        The runs are taken together, problem by problem, so that they share the reference's model.
        """
        rows: dict[str, Row] = {}
        askers = defaultdict[str, list[tuple[Diagnoses, str]]](list)
        for run in runs:
            for id in run._open:
                row = run._problems[id].row or {}
                rows[problem := reference_key(row)] = row
                askers[problem].append((run, id))
        if not rows:
            return
        extractor = Extractor(replace(settings, workers=1))  # in each fork

        def diagnose(problem: str) -> tuple[str, _Findings]:
            analyst = Analyst(extractor, rows[problem])
            cases = dict(case for run, id in askers[problem] for case in run._cases(id).items())
            # Failures come first, as the reference's solved model serves the passes too.
            ordered = sorted(cases, key=lambda case: cases[case][1].correct)
            diagnoses = {case: analyst.diagnose(*cases[case]) for case in ordered}
            return problem, _Findings(diagnoses, analyst.problem_type)

        with ExitStack() as stack:
            journals = {
                run: stack.enter_context(closing(Journal(run._file)))
                for run in runs
                if run._open and os.access(run._file.parent, os.W_OK)
            }
            advance = stack.enter_context(progress(len(rows), 0))
            outcomes = map_in_forks(diagnose, list(rows), settings.worker_count, extractor)
            for problem, findings in stack.enter_context(closing(outcomes)):
                for run, id in askers[problem]:
                    run._keep(id, findings, journals.get(run))
                advance()


def _read(file: Path) -> dict[str, Diagnosis]:
    rows = checked_rows(file, _Stored, finished=False) if file.exists() else ()
    return {
        row["key"]: Diagnosis(Cause(row["cause"]), tuple(Note(*note) for note in row["notes"]))
        for row in rows
    }
