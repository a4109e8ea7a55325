"""Solves a model file with HiGHS or SCIP, which have no limit on size."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from text2opt.solvers.record import Status
from text2opt.solvers.session import session

HIGHS_STATUSES: dict[str, Status] = {
    "kOptimal": "optimal",
    "kInfeasible": "infeasible",
    "kUnbounded": "unbounded",
    "kUnboundedOrInfeasible": "infeasible_or_unbounded",
}
SCIP_STATUSES: dict[str, Status] = {
    "optimal": "optimal",
    "gaplimit": "optimal",
    "infeasible": "infeasible",
    "unbounded": "unbounded",
    "inforunbd": "infeasible_or_unbounded",
}


class Solution(NamedTuple):
    solver: str
    status: Status
    objective: float = 0.0
    values: dict[str, float] | None = None
    """By the names in the file."""
    duals: Sequence[float] = ()
    reduced_costs: Sequence[float] = ()


@contextmanager
def standing_in(why: str) -> Iterator[None]:
    """A program that fails or is stopped in here may have nothing wrong but a slower solver."""
    session.send({"obstacle": f"{why}, and the open solver did not finish within limits"})
    try:
        yield
    except Exception as error:
        raise session.cannot_solve(f"{why}, and the open solver failed: {error!r}") from error


def solve_written(write: Callable[[str], None], *, linear: bool) -> Solution:
    """`write` saves the model as MPS, at the path that it is given."""
    import tempfile  # with what it imports, it would slow every fork of a server by a tenth

    with tempfile.NamedTemporaryFile(suffix=".mps") as file:
        write(file.name)
        return (_solve_with_highs if linear else _solve_with_scip)(file.name)


def quiet_highs() -> Any:
    import highspy

    highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 1)
    highs.setOptionValue("mip_rel_gap", session.relative_gap)
    highs.setOptionValue("mip_abs_gap", session.absolute_gap)
    return highs


def _solve_with_highs(path: str) -> Solution:
    highs = quiet_highs()
    if highs.readModel(path).name == "kError":
        raise OSError("HiGHS cannot read the model")
    highs.run()
    status = HIGHS_STATUSES.get(highs.getModelStatus().name, "stopped")
    if status != "optimal":
        return Solution("highs", status)
    found = highs.getSolution()
    values = dict(zip(highs.getLp().col_names_, found.col_value, strict=True))
    duals = (found.row_dual, found.col_dual) if found.dual_valid else ((), ())
    return Solution("highs", status, highs.getObjectiveValue(), values, *duals)


def _solve_with_scip(path: str) -> Solution:
    import pyscipopt

    scip: Any = pyscipopt.Model()
    scip.hideOutput()
    scip.readProblem(path)
    scip.setParam("limits/gap", session.relative_gap)
    scip.setParam("limits/absgap", session.absolute_gap)
    scip.optimize()
    status = SCIP_STATUSES.get(scip.getStatus(), "stopped")
    if status != "optimal":
        return Solution("scip", status)
    values = {variable.name: scip.getVal(variable) for variable in scip.getVars()}
    return Solution("scip", status, scip.getObjVal(), values)
