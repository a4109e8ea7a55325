"""Solves a gurobipy model with HiGHS or SCIP, which need no licence and confirm Gurobi."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import NamedTemporaryFile
from typing import Any

import gurobipy as gp
import numpy as np
from gurobipy import GRB

from text2opt.generation.matrix import Matrix
from text2opt.generation.outcomes import (
    NODE_LIMIT,
    QUICK_NODES,
    Plan,
    Solution,
    UnprovedError,
    require_optimum,
)
from text2opt.solvers.open_solvers import HIGHS_STATUSES, SCIP_STATUSES
from text2opt.solvers.record import Status

# Here "optimal" includes a solution that is good enough, and "stopped" means the node limit.
_HIGHS: dict[str, Status] = {
    **HIGHS_STATUSES,
    "kObjectiveTarget": "optimal",
    "kSolutionLimit": "stopped",
}
_SCIP: dict[str, Status] = {**SCIP_STATUSES, "totalnodelimit": "stopped"}
_PROBING = 1 << 15
"""The bit of this presolve rule in HiGHS."""


def is_quadratic(model: gp.Model) -> bool:
    """Return whether the objective or a constraint of `model` is quadratic."""
    return model.NumQNZs + model.NumQConstrs > 0


def fits_pip_licence(model: gp.Model) -> bool:
    """Return whether `model` is small enough for the licence that comes with gurobipy.

    Only size counts, so that owning a full licence changes nothing that is generated.
    """
    most_variables = 200 if is_quadratic(model) else 2000
    return model.NumVars <= most_variables and model.NumConstrs <= 2000


def by_open_solver(
    model: gp.Model, enough: float | None = None, start: Plan | None = None
) -> Solution:
    """Solve with HiGHS, or a quadratic model with SCIP. A plan as good as `enough` will do."""
    if is_quadratic(model):
        return by_scip(model)
    with suppress(UnprovedError):
        return by_highs(model, enough, start, quick=True)
    return by_highs(model, enough, start)


def by_highs(
    model: gp.Model,
    enough: float | None = None,
    start: Plan | None = None,
    *,
    quick: bool = False,
) -> Solution:
    """Solve with HiGHS. Without `enough`, a `start` must be optimal already."""
    from highspy import Highs, HighsModelStatus, HighsSolution, HighsVarType

    highs: Any = Highs()  # type: ignore[no-untyped-call]
    options = {
        "output_flag": False,
        # Not "threads": a run fails if that differs from an earlier run's in the same process.
        "parallel": "off",
        "mip_rel_gap": 0.0,
        "mip_abs_gap": 0.0,
        "mip_max_nodes": NODE_LIMIT,
        # On small models these searches cost several times what the proof does.
        "mip_allow_restart": False,
        "mip_heuristic_run_feasibility_jump": False,
        "mip_heuristic_run_rens": False,
        "mip_heuristic_run_rins": False,
        "mip_heuristic_run_root_reduced_cost": False,
        "mip_pscost_minreliable": 0,
    }
    if quick:
        options |= {"mip_find_analytic_centre": False, "mip_allow_cut_separation_at_nodes": False}
        options |= {"mip_detect_symmetry": False, "mip_max_nodes": QUICK_NODES}
        options["presolve_rule_off"] = _PROBING
        is_tiny = model.NumNZs < 600 and model.NumIntVars == model.NumBinVars
        if is_tiny or not fits_pip_licence(model):
            options["presolve_mode"] = 2  # light
    if enough is not None:
        options["objective_target"] = enough
    elif start is not None:
        # The start is optimal already, so only the bound is left to find.
        options |= {"mip_heuristic_effort": 0.0, "mip_pool_soft_limit": 1}
    for name, setting in options.items():
        highs.setOptionValue(name, setting)
    if matrix := Matrix.of(model):
        matrix.pass_to(highs)
    else:
        with _written(model) as path:
            highs.readModel(path)
    if start is not None and model.IsMIP:
        solution = HighsSolution()
        solution.col_value = list(start)
        highs.setSolution(solution)
    highs.run()
    require_optimum(highs.getModelStatus().name, _HIGHS)
    if model.IsMIP and enough is None:
        # With whole values fixed, the integrality tolerance leaves no noise in the objective.
        columns = np.flatnonzero(np.isin(model.getAttr("VType"), (GRB.BINARY, GRB.INTEGER)))
        values, count = np.round(highs.getSolution().col_value)[columns], len(columns)
        highs.changeColsIntegrality(count, columns, np.full(count, HighsVarType.kContinuous.value))
        highs.changeColsBounds(count, columns, values, values)
        highs.run()
        if highs.getModelStatus() != HighsModelStatus.kOptimal:
            raise UnprovedError("the optimum rests on a solver tolerance")
    return Solution(float(highs.getObjectiveValue()), highs.getSolution().col_value)


def by_scip(
    model: gp.Model, start: Plan | None = None, *, worst: float | None = None, quick: bool = False
) -> Solution:
    """Solve with SCIP, which looks only at plans that are better than `worst`."""
    from pyscipopt.scip import PY_SCIP_PARAMSETTING, Model

    scip: Any = Model()
    scip.hideOutput()
    with _written(model) as path:
        scip.readProblem(path)
    # By default it can spend a minute on cuts for a model that branching settles at once.
    scip.setSeparating(PY_SCIP_PARAMSETTING.FAST)
    scip.setHeuristics(PY_SCIP_PARAMSETTING.FAST)
    scip.setParam("limits/totalnodes", NODE_LIMIT)
    if start is not None:
        # SCIP lists variables by type. Their indices follow the file.
        variables = sorted(scip.getVars(), key=lambda variable: variable.getIndex())
        solution = scip.createSol()
        for variable, value in zip(variables, start, strict=False):
            if value:
                scip.setSolVal(solution, variable, value)
        scip.addSol(solution)
    if worst is not None:
        scip.setObjlimit(worst)
    if quick:
        scip.setHeuristics(PY_SCIP_PARAMSETTING.OFF)
        scip.setParam("propagating/maxrounds", 0)
        scip.setParams(
            {"misc/usesymmetry": 0, "presolving/maxrestarts": 0, "conflict/enable": False}
        )
        if is_quadratic(model):
            # Tangents to the curves raise the bound. The general-purpose cuts only cost time.
            scip.setParams({"separating/maxroundsroot": 12, "separating/maxrounds": 1})
            scip.setParams({"separating/gomory/freq": -1, "separating/aggregation/freq": -1})
            scip.setParam("branching/pscost/priority", 10**6)
            scip.setParam("nodeselection/dfs/stdpriority", 10**7)
        else:
            scip.setParams({"propagating/maxroundsroot": 0, "lp/presolving": False})
        # Presolve pays only where there are many rows for it to remove.
        is_wide = model.NumVars > model.NumConstrs and not is_quadratic(model)
        scip.setPresolve(PY_SCIP_PARAMSETTING.OFF if is_wide else PY_SCIP_PARAMSETTING.FAST)
        scip.setParam("limits/totalnodes", QUICK_NODES)
    scip.optimize()
    require_optimum(scip.getStatus(), _SCIP)
    return Solution(float(scip.getObjVal()), None)


@contextmanager
def _written(model: gp.Model) -> Iterator[str]:
    with NamedTemporaryFile(suffix=".mps") as file:
        model.write(file.name)
        yield file.name
