"""Restates Gurobi's general constraints as rows, indicators and SOS, which MPS files can hold."""

from collections.abc import Callable, Sequence
from typing import Any

import gurobipy as gp
from gurobipy import GRB


def can_restate(model: gp.Model) -> bool:
    """Whether every general constraint of the model is an indicator or has a rule here."""
    return all(
        each.GenConstrType in (GRB.GENCONSTR_INDICATOR, *_RULES)
        # What the 0-norm counts as zero depends on Gurobi's own tolerances.
        and (each.GenConstrType != GRB.GENCONSTR_NORM or model.getGenConstrNorm(each)[2] != 0)
        for each in model.getGenConstrs()
    )


def restate(model: gp.Model) -> None:
    """Rewrite the general constraints of `model` in place. Variables and rows keep their order."""
    for constraint in model.getGenConstrs():
        if rule := _RULES.get(constraint.GenConstrType):
            rule(model, constraint)
            model.remove(constraint)
    for variable in model.getVars() if model.NumPWLObjVars else ():
        if points := model.getPWLObj(variable):
            variable.Obj = 0  # this also drops the piecewise-linear cost
            cost = model.addVar(lb=-GRB.INFINITY, obj=1)
            _follow(model, variable, cost, *zip(*points, strict=True))
    model.update()


def _equal_largest(model: gp.Model, result: Any, terms: Sequence[Any]) -> None:
    chosen = [model.addVar(vtype=GRB.BINARY) for _ in terms]
    model.addLConstr(gp.quicksum(chosen) == 1)
    for term, is_largest in zip(terms, chosen, strict=True):
        model.addLConstr(result - term >= 0)
        model.addGenConstrIndicator(is_largest, True, result - term <= 0)


def _extreme(model: gp.Model, sign: int, result: Any, terms: list[Any], constant: float) -> None:
    terms = [*terms, constant] if abs(constant) < 1e30 else terms  # 1e30 means that there is none
    _equal_largest(model, sign * result, [sign * term for term in terms])


def _magnitude(model: gp.Model, variable: gp.Var) -> gp.Var:
    result = model.addVar()
    _equal_largest(model, result, [variable, -variable])
    return result


def _abs(model: gp.Model, constraint: gp.GenConstr) -> None:
    result, variable = model.getGenConstrAbs(constraint)
    _equal_largest(model, result, [variable, -variable])


def _norm(model: gp.Model, constraint: gp.GenConstr) -> None:
    result, variables, order = model.getGenConstrNorm(constraint)
    if order == 1:
        model.addLConstr(result == gp.quicksum(_magnitude(model, each) for each in variables))
    elif order == 2:
        model.addLConstr(result >= 0)
        model.addQConstr(result * result == gp.quicksum(each * each for each in variables))
    else:
        _equal_largest(model, result, [*variables, *(-each for each in variables)])


def _logic(model: gp.Model, result: Any, terms: list[Any], *, negated: bool) -> None:
    """The result is the conjunction of the terms. With both sides negated, that is an `or`."""
    for variable in (result, *terms):
        variable.VType = GRB.BINARY
    if negated:
        result, terms = 1 - result, [1 - term for term in terms]
    for term in terms:
        model.addLConstr(result <= term)
    model.addLConstr(result >= gp.quicksum(terms) - len(terms) + 1)


def _piecewise(model: gp.Model, constraint: gp.GenConstr) -> None:
    _follow(model, *model.getGenConstrPWL(constraint)[:4])


def _follow(
    model: gp.Model, x: gp.Var, y: gp.Var, xs: Sequence[float], ys: Sequence[float]
) -> None:
    """Puts (x, y) on the line through the points. As in Gurobi, the end pieces go on for ever."""
    shares = [model.addVar(ub=1) for _ in xs]
    model.addLConstr(gp.quicksum(shares) == 1)
    for index in range(1, len(xs)):
        if xs[index] == xs[index - 1]:  # at a jump, y has one of the two values and none between
            model.addSOS(GRB.SOS_TYPE1, shares[index - 1 : index + 1], [1, 2])
    along, height = gp.LinExpr(xs, shares), gp.LinExpr(ys, shares)
    for end, inner, room in ((0, 1, xs[0] - x.LB), (-1, -2, x.UB - xs[-1])):
        if room > 0 and (width := xs[end] - xs[inner]):
            beyond = model.addVar(ub=room)
            along.add(beyond, width / abs(width))
            height.add(beyond, (ys[end] - ys[inner]) / abs(width))
            shares.insert(len(shares) if end else 0, beyond)
    model.addLConstr(x == along)
    model.addLConstr(y == height)
    model.addSOS(GRB.SOS_TYPE2, shares, range(1, len(shares) + 1))


_RULES: dict[int, Callable[[gp.Model, gp.GenConstr], None]] = {
    GRB.GENCONSTR_MAX: lambda model, each: _extreme(model, 1, *model.getGenConstrMax(each)),
    GRB.GENCONSTR_MIN: lambda model, each: _extreme(model, -1, *model.getGenConstrMin(each)),
    GRB.GENCONSTR_AND: lambda model, each: _logic(
        model, *model.getGenConstrAnd(each), negated=False
    ),
    GRB.GENCONSTR_OR: lambda model, each: _logic(model, *model.getGenConstrOr(each), negated=True),
    GRB.GENCONSTR_ABS: _abs,
    GRB.GENCONSTR_NORM: _norm,
    GRB.GENCONSTR_PWL: _piecewise,
}
