"""Tells whether a mutant changes a program's answer, with as little solving as will settle it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import gurobipy as gp
import numpy as np

from text2opt.generation.matrix import Matrix, Vector, has_special_rows, is_linear, linear_value
from text2opt.generation.open_solving import fits_pip_licence
from text2opt.generation.outcomes import (
    MARGIN,
    NoOptimumError,
    Plan,
    Solution,
    UnprovedError,
    differ,
)
from text2opt.generation.patches import Patch, patch, statements
from text2opt.generation.schema import Instance
from text2opt.generation.solving import build, namespace, new_model, solve, value_or_better


class Original:
    """Builds and solves the program `code` on `data`, to compare its mutants with."""

    def __init__(self, code: str, data: Instance) -> None:
        self.data, self._code, self._names = data, code, namespace(data)
        self._rows_before, self._variables_before = [0], [0]
        for statement in statements(code):
            exec(statement.code, self._names)
            if (bench := self._names.get("model")) is not None:
                bench.update()
            self._rows_before.append(bench.NumConstrs if bench else 0)
            self._variables_before.append(bench.NumVars if bench else 0)
        self._bench: gp.Model = self._names["model"]
        self._objective = self._bench.getObjective()
        self._is_patchable = not has_special_rows(self._bench)
        self.model = self._bench.copy()

    def close(self) -> None:
        """Free the models."""
        self._bench.dispose()
        self.model.dispose()

    @cached_property
    def solution(self) -> Solution:
        """The optimum by the quickest solver, without confirmation."""
        return solve(self.model)

    def is_changed_by(self, mutant: str) -> bool:
        """Return whether the program `mutant` has no optimum on the data, or a different one."""
        answer = self.solution.value
        with self._build(mutant) as model:
            # A plan that is better than the answer settles the question, as does a worse bound.
            margin = model.ModelSense * 2 * (MARGIN * abs(answer) + 1e-5)
            enough, worst = answer - margin, answer + margin
            plan = self._plan_for(model)
            if plan is not None and self._reprices(mutant, model):
                value = linear_value(model, plan)
                if model.ModelSense * (value - enough) <= 0:
                    return True
            if plan is not None and not fits_pip_licence(model):
                matrix = Matrix.of(model)
                if matrix and _plainly_differs(matrix, np.array(plan), answer, enough):
                    return True
            try:
                return differ(value_or_better(model, enough, worst, plan), answer)
            except NoOptimumError:
                return True

    @contextmanager
    def _build(self, mutant: str) -> Iterator[gp.Model]:
        """Build the model of `mutant`. Copying a model is far quicker than running code again."""
        changes = self._patch(mutant)
        with self._patched(changes) if changes else build(mutant, self.data) as model:
            yield model

    def _patch(self, mutant: str) -> Patch | None:
        return patch(self._code, mutant) if self._is_patchable else None

    def _reprices(self, mutant: str, model: gp.Model) -> bool:
        """Whether the mutant's `model` differs only in a linear objective, so plans fit both."""
        changes, before = self._patch(mutant), self._rows_before
        return (
            changes is not None
            and all(position is None for _, position in changes.steps)
            and all(before[at] == before[at + 1] for at in changes.dropped)
            and model.NumConstrs == before[-1]
            and is_linear(model)
        )

    def _patched(self, changes: Patch) -> gp.Model:
        """Run the patch on the bench, whose variables the names refer to, and then undo it."""
        bench, names, attributes = self._bench, dict(self._names), []
        for statement, position in changes.steps:
            if position is None:
                exec(statement.code, names)
                continue
            with new_model() as scratch:
                exec(statement.code, names | {"model": scratch})
                scratch.update()
                made = slice(*self._variables_before[position : position + 2])
                attributes += [(key, made, scratch.getAttr(key)) for key in ("VType", "LB", "UB")]
        bench.update()
        model = bench.copy()
        before = self._rows_before
        if dropped := [row for at in changes.dropped for row in range(before[at], before[at + 1])]:
            rows = model.getConstrs()
            model.remove([rows[row] for row in dropped])
        for key, made, values in attributes:
            model.setAttr(key, model.getVars()[made], values)
        model.update()
        if bench.NumConstrs > before[-1] or has_special_rows(bench):
            bench.remove(bench.getConstrs()[before[-1] :] + _special_rows(bench))
        if any(statement.sets_objective for statement, _ in changes.steps):
            bench.setObjective(self._objective, self.model.ModelSense)
        bench.update()
        return model

    def _plan_for(self, model: gp.Model) -> Plan | None:
        """The optimal plan in a mutant's variables. It is a guess, which every use checks."""
        plan = self.solution.plan
        if plan is None or len(plan) == model.NumVars:
            return plan
        by_name = dict(zip(self.model.getAttr("VarName"), plan, strict=True))
        return [by_name.get(name, 0.0) for name in model.getAttr("VarName")]


def _special_rows(model: gp.Model) -> list[Any]:
    return [*model.getQConstrs(), *model.getGenConstrs(), *model.getSOSs()]


def _plainly_differs(mutant: Matrix, plan: Vector, answer: float, enough: float) -> bool:
    """Look for cheap proof that the optimum is not `answer`. False means that none was found."""

    def is_enough(value: float) -> bool:
        return mutant.sense * (value - enough) <= 0

    if is_enough(mutant.value(plan)) and mutant.allows(plan):
        return True
    relaxed = mutant.relaxed_plan()
    if relaxed is None:
        return False
    bound = mutant.value(relaxed)
    if mutant.allows(relaxed) or mutant.sense * (bound - answer) > 0:
        return differ(bound, answer)
    # A better plan seldom needs a variable that neither of these two plans uses.
    with new_model() as core, suppress(UnprovedError):
        mutant.restrict(core, (plan != 0) | (relaxed != 0))
        return fits_pip_licence(core) and is_enough(value_or_better(core, enough, enough, None))
    return False
