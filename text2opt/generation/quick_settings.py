"""Gurobi's settings for models so small that most of its machinery costs more than it saves.

They were chosen by timing the train split. perf/generation.py times the test split.
"""

from collections.abc import Iterator

import gurobipy as gp

from text2opt.generation.open_solving import is_quadratic
from text2opt.generation.outcomes import NODE_LIMIT, QUICK_NODES

Settings = dict[str, int]

_PLAIN_BRANCHING = {
    **dict.fromkeys(("Heuristics", "Symmetry", "Disconnected", "DegenMoves", "Cuts"), 0),
    **dict.fromkeys(("SimplexPricing", "VarBranch"), 0),
    "Method": 1,
    "PrePasses": 1,
}
_WITH_CUTS = {"Cuts": 1, "CutPasses": 3, "Presolve": 1}
_NARROW_RANGE = 200
"""A model whose coefficients lie within this factor of each other solves sooner unscaled."""


def quick_attempts(model: gp.Model, *, stops_early: bool) -> Iterator[Settings]:
    """Yield the settings to try on a MIP, in turn.

    With `stops_early`, any plan that is good enough ends the search, so it seldom needs a proof.
    """
    is_linear_proof = not (stops_early or is_quadratic(model))
    # One pass of presolve pays where rows are many, and in a proof unless they are very few.
    rows = model.NumConstrs / model.NumVars
    presolves = rows > (0.35 if is_linear_proof else 2.5)
    settings = _PLAIN_BRANCHING | {"Presolve": int(presolves), "NodeLimit": QUICK_NODES}
    if model.MaxCoeff <= _NARROW_RANGE * model.MinCoeff:
        settings["ScaleFlag"] = 0
    if model.NumIntVars > model.NumBinVars:
        # Cuts pay only in a long search over integers that are not binary.
        if stops_early:
            yield settings | {"Method": 0, "NodeLimit": 300}
        yield settings | _WITH_CUTS
    elif is_linear_proof:
        yield settings
    else:
        # Saying yes first reaches a plan sooner.
        yield settings | {"BranchDir": 1, "NodeLimit": NODE_LIMIT if stops_early else QUICK_NODES}
