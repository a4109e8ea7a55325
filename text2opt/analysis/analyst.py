"""Diagnoses the replies to one problem, given their verdicts."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from text2opt.analysis.causes import Cause, Diagnosis, Note, check_pass, explain_failure
from text2opt.analysis.extraction import Extractor, Structure, UnreadableError
from text2opt.grading.results import Verdict
from text2opt.problem import Reference, Row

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

    def diagnose(self, code: str, result: Mapping[str, Any]) -> Diagnosis:
        """Run `code` again, and compare its model with the reference program's.

        `result` is the program's row of results, and must show that it reached a solve.
        """
        failed_twins = (
            twin
            for twin, outcome in zip(self._reference.twins, result.get("twins", ()), strict=False)
            if outcome and outcome["verdict"] != Verdict.CORRECT
        )
        case = next(failed_twins, self._reference)
        # Solutions only tell which difference caused a failure, so a pass is spared the solves.
        is_one_solve = result.get("solves") == 1 == self._problem["solution"].count(".optimize(")
        solve = result["verdict"] != Verdict.CORRECT or not is_one_solve
        reference = self._model(case, solve=solve)
        if isinstance(reference, str):
            return _unknown(f"the reference program {reference}")
        try:
            candidate = self._structure(code, case, solve=solve)
            if result["verdict"] == Verdict.CORRECT:
                return check_pass(reference, candidate)
            return self._explain(code, case, reference, candidate)
        except UnreadableError as error:
            return _unknown(f"the program {error}")
        except ArithmeticError:
            return _unknown("the program has numbers too large or too small to compare")

    def _explain(
        self, code: str, case: Reference, reference: Structure, candidate: Structure
    ) -> Diagnosis:
        if case is not self._reference and self._ignores_data(code, candidate):
            text = "it builds the same model whatever its data are"
            return Diagnosis(Cause.BINDING, (Note("hard-coded data", "", text),))
        instance = json.loads(case.data or self._problem["data"] or "null")
        return explain_failure(
            reference, candidate, instance, None if case.data or case.files else code
        )

    def _structure(self, code: str, case: Reference, *, solve: bool = True) -> Structure:
        return self._extractor.structure(
            code, replace(case, entry=self._reference.entry), solve=solve
        )

    def _ignores_data(self, code: str, on_twin: Structure) -> bool:
        try:
            shown = self._structure(code, self._reference)
        except UnreadableError:
            return False
        return shown == on_twin

    def _model(self, case: Reference, *, solve: bool) -> Structure | str:
        """The reference program's model of an instance, or why it cannot serve."""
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
