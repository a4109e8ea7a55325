"""Diagnoses the replies to one problem, given their verdicts."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from text2opt.analysis.bundled_models import bundled_model
from text2opt.analysis.causes import Cause, Diagnosis, Note, check_pass, explain_failure
from text2opt.analysis.extraction import Extractor, Structure, UnreadableError
from text2opt.analysis.isomorphism import are_close
from text2opt.grading.results import Verdict
from text2opt.problem import Reference, Row
from text2opt.solvers.recognition import imported_names

NOT_COMPARED = "not compared"

_LABEL_TOLERANCE = 1e-3


def has_reference_program(problem: Row) -> bool:
    """Whether the problem is judged by its optimum, and has a program to compare replies with."""
    is_checked = not {"reference_model", "checker"}.isdisjoint(json.loads(problem["reference"]))
    return bool(problem["solution"]) and not is_checked


class Analyst:
    """Diagnoses replies to one problem, for which `has_reference_program` must hold."""

    def __init__(self, extractor: Extractor, problem: Row) -> None:
        self._extractor, self._problem = extractor, problem
        self._reference = Reference.from_json(problem["reference"])
        self._models: dict[tuple[int, bool], Structure | str] = {}
        self._solves_once = problem["solution"].count(".optimize(") == 1
        if bundled := bundled_model(problem):
            self._models[id(self._reference), True] = bundled.structure

    @property
    def problem_type(self) -> str | None:
        """What `Extractor.problem_type` would give, if a diagnosis has shown it on the way."""
        models = (self._models.get((id(self._reference), solve)) for solve in (True, False))
        model = next((model for model in models if isinstance(model, Structure)), None)
        is_first = self._solves_once and "gurobipy" in imported_names(self._problem["solution"])
        return model.type if model and is_first else None

    def diagnose(self, code: str, result: Mapping[str, Any]) -> Diagnosis:
        """Run `code` again, and compare its model with the reference program's.

        `result` is the program's row of results, and must show that it reached a solve.
        """
        failed_twins = (
            (twin, outcome)
            for twin, outcome in zip(self._reference.twins, result.get("twins", ()), strict=False)
            if outcome and outcome["verdict"] != Verdict.CORRECT
        )
        case, outcome = next(failed_twins, (self._reference, result))
        # Solutions only tell which difference caused a failure, so a pass is spared the solves.
        has_passed = result["verdict"] == Verdict.CORRECT
        is_one_solve = result.get("solves") == 1
        solve = not (has_passed and is_one_solve and self._solves_once)
        reference = self._model(case, solve=solve)
        if isinstance(reference, str):
            return _unknown(f"the reference program {reference}")
        try:
            if solve and is_one_solve:
                candidate = self._solved_as_graded(code, case, outcome["objective"])
            else:
                candidate = self._structure(code, case, solve=solve)
            if has_passed:
                return check_pass(reference, candidate)
            if case is not self._reference and self._ignores_data(code, candidate, is_one_solve):
                text = "it builds the same model whatever its data are"
                return Diagnosis(Cause.BINDING, (Note("hard-coded data", "", text),))
            instance = json.loads(case.data or self._problem["data"] or "null")
            return explain_failure(
                reference, candidate, instance, None if case.data or case.files else code
            )
        except UnreadableError as error:
            return _unknown(f"the program {error}")
        except ArithmeticError:
            return _unknown("the program has numbers too large or too small to compare")

    def _structure(self, code: str, case: Reference, **how: Any) -> Structure:
        return self._extractor.structure(code, replace(case, entry=self._reference.entry), **how)

    def _solved_as_graded(self, code: str, case: Reference, objective: float | None) -> Structure:
        """Grading has proved the program's optimum, or that it has none, so the solve is short."""
        model = self._structure(code, case, solve=False, optimum=objective)
        found = model.objective
        # The program may have reported its optimum negated or scaled.
        if objective is None or (found is not None and are_close(found, objective)):
            return model
        return self._structure(code, case)

    def _ignores_data(self, code: str, on_twin: Structure, is_one_solve: bool) -> bool:
        try:
            shown = self._structure(code, self._reference, solve=not is_one_solve)
        except UnreadableError:
            return False
        return shown.unsolved() == on_twin.unsolved()

    def _model(self, case: Reference, *, solve: bool) -> Structure | str:
        """The reference program's model of an instance, or why it cannot serve."""
        if isinstance(solved := self._models.get((id(case), True)), Structure):
            return solved if solve else solved.unsolved()
        if (key := (id(case), solve)) not in self._models:
            try:
                model = self._structure(self._problem["solution"], case, solve=solve)
                is_sound = not solve or _meets_label(model, case)
                self._models[key] = model if is_sound else "misses the label"
            except UnreadableError as error:
                self._models[key] = str(error)
        return self._models[key]


def _meets_label(model: Structure, case: Reference) -> bool:
    if model.objective is None:
        return case.label.no_optimum
    return any(
        math.isclose(model.objective, value, rel_tol=_LABEL_TOLERANCE, abs_tol=1e-6)
        for value in case.label.values
    )


def _unknown(why: str) -> Diagnosis:
    return Diagnosis(Cause.UNKNOWN, (Note(NOT_COMPARED, "", why),))
