"""A linear model as arrays, for checks that cost far less than solving it."""

from dataclasses import dataclass
from typing import Any, Self

import gurobipy as gp
import numpy as np
from gurobipy import GRB
from numpy.typing import NDArray

from text2opt.generation.outcomes import Plan

Vector = NDArray[np.float64]

_TOLERANCE = 1e-7


def has_special_rows(model: gp.Model) -> bool:
    """Return whether `model` has a quadratic, general or SOS constraint."""
    return model.NumQConstrs + model.NumGenConstrs + model.NumSOS > 0


def is_linear(model: gp.Model) -> bool:
    """Return whether the objective and every constraint of `model` are linear."""
    return not (model.NumQNZs or has_special_rows(model))


def linear_value(model: gp.Model, plan: Plan) -> float:
    """Return the objective of `plan`, without its quadratic terms."""
    return float(np.dot(model.getAttr("Obj"), plan)) + model.ObjCon


@dataclass(frozen=True)
class Matrix:
    """Optimise `cost @ x + offset`, with `least <= rows @ x <= most` and `lower <= x <= upper`."""

    sense: int
    cost: Vector
    offset: float
    rows: Any
    """A SciPy sparse matrix, stored by row."""
    least: Vector
    most: Vector
    lower: Vector
    upper: Vector
    whole: NDArray[np.bool_]

    @classmethod
    def of(cls, model: gp.Model) -> Self | None:
        """Return the arrays of `model`, or None if it has parts that they cannot express."""
        if not is_linear(model):
            return None
        cost, lower, upper, kinds, senses, sides = (
            np.array(model.getAttr(name)) for name in ("Obj", "LB", "UB", "VType", "Sense", "RHS")
        )
        binary = kinds == GRB.BINARY
        whole = binary | (kinds == GRB.INTEGER)
        if not len(sides) or (~whole & (kinds != GRB.CONTINUOUS)).any():
            return None
        return cls(
            model.ModelSense,
            cost,
            model.ObjCon,
            model.getA(),
            np.where(senses == GRB.LESS_EQUAL, -np.inf, sides),
            np.where(senses == GRB.GREATER_EQUAL, np.inf, sides),
            np.where(binary, np.maximum(lower, 0), lower),
            np.where(binary, np.minimum(upper, 1), upper),
            whole,
        )

    def value(self, plan: Vector) -> float:
        """Return the objective of `plan`."""
        return float(self.cost @ plan + self.offset)

    def allows(self, plan: Vector) -> bool:
        """Return whether `plan` meets every row, bound and integrality requirement."""
        totals, whole = self.rows @ plan, plan[self.whole]
        excesses = (
            *(self.least - totals, totals - self.most),
            *(self.lower - plan, plan - self.upper),
            abs(whole - whole.round()),
        )
        return all((excess <= _TOLERANCE).all() for excess in excesses)

    def pass_to(self, highs: Any, *, relaxed: bool = False) -> None:
        """Load this model into `highs`. If `relaxed`, no variable need be whole."""
        from highspy import MatrixFormat

        highs.passModel(
            *(len(self.cost), len(self.most), self.rows.nnz, int(MatrixFormat.kRowwise)),
            *(self.sense, self.offset, self.cost, self.lower, self.upper, self.least, self.most),
            *(self.rows.indptr, self.rows.indices, self.rows.data),
            (self.whole & (not relaxed)).astype(np.int32),
        )

    def relaxed_plan(self) -> Vector | None:
        """Return an optimal plan of the LP relaxation, or None if HiGHS finds none."""
        from highspy import Highs, HighsModelStatus

        highs: Any = Highs()  # type: ignore[no-untyped-call]
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("parallel", "off")
        highs.setOptionValue("presolve", "off")
        self.pass_to(highs, relaxed=True)
        highs.run()
        if highs.getModelStatus() != HighsModelStatus.kOptimal:
            return None
        return np.array(highs.getSolution().col_value)

    def restrict(self, model: gp.Model, used: NDArray[np.bool_]) -> None:
        """Fill the empty `model` with this one, with 0 for each variable that is not `used`."""
        kept = used | (self.lower > 0) | (self.upper < 0)
        kinds = np.where(self.whole[kept], GRB.INTEGER, GRB.CONTINUOUS)
        model.addMVar(kept.sum(), self.lower[kept], self.upper[kept], self.cost[kept], kinds)
        model.ModelSense, model.ObjCon = self.sense, self.offset
        model.update()
        rows = self.rows[:, kept]
        filled = np.diff(rows.indptr) > 0
        for sense, sides, unmet in (
            (GRB.GREATER_EQUAL, self.least, self.least > 0),
            (GRB.LESS_EQUAL, self.most, self.most < 0),
        ):
            needed = np.isfinite(sides) & (filled | unmet)
            model.addMConstr(rows[needed], None, sense, sides[needed])
        model.update()
