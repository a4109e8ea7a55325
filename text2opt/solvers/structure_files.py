"""Converts another framework's model to gurobipy through a file, so that one reader serves all."""

import math
from collections.abc import Callable
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any

import gurobipy as gp

from text2opt.solvers.record import SolveRecord


def _write_ortools(solver: Any, path: str) -> None:
    """Write an OR-Tools model through gurobipy, since its own files keep only six digits."""
    source = import_module("ortools.linear_solver.linear_solver_pb2").MPModelProto()
    solver.ExportModelToProto(source)
    with gp.Model() as model:
        columns = [
            model.addVar(x.lower_bound, x.upper_bound, x.objective_coefficient, "CI"[x.is_integer])
            for x in source.variable
        ]
        for row in source.constraint:
            terms = gp.LinExpr(list(row.coefficient), [columns[j] for j in row.var_index])
            for sense, limit in ((">", row.lower_bound), ("<", row.upper_bound)):
                if math.isfinite(limit):
                    model.addLConstr(terms, sense, limit)
        model.ModelSense, model.ObjCon = -1 if source.maximize else 1, source.objective_offset
        model.write(path)


# By the package that defines the model's class.
_WRITERS: dict[str, tuple[str, Callable[[Any, str], object]]] = {
    "coptcore": ("mps", lambda model, path: model.write(path)),
    "highspy": ("mps", lambda model, path: model.writeModel(path)),
    "ortools": ("mps", _write_ortools),
    "pulp": ("lp", lambda model, path: model.writeLP(path)),
    "pyomo": ("lp", lambda model, path: model.write(path)),
    "pyscipopt": ("mps", lambda model, path: model.writeProblem(path, verbose=False)),
}


def gurobi_copy(model: Any) -> gp.Model | None:
    """Return `model` as its framework writes it to a file, or None if we know of no such file."""
    packages = (kind.__module__.partition(".")[0] for kind in type(model).__mro__)
    package = next((package for package in packages if package in _WRITERS), None)
    if package is None:
        return None
    suffix, write = _WRITERS[package]
    with TemporaryDirectory() as folder:
        write(model, path := f"{folder}/model.{suffix}")
        copy = gp.read(path)
    if package == "pulp" and model.objective is not None:
        copy.ObjCon = model.objective.constant  # which PuLP leaves out of the file
        copy.update()
    return copy


def solved_copy(model: Any, solve: SolveRecord) -> gp.Model | None:
    """Return a solved gurobipy copy of `model`, or None if no copy has the optimum of `solve`."""
    if (copy := gurobi_copy(model)) is None or solve["objective"] is None:
        return copy
    copy.optimize()
    is_faithful = math.isclose(copy.ObjVal, solve["objective"], rel_tol=1e-4, abs_tol=1e-6)
    return copy if is_faithful else None
