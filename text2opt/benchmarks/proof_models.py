"""The modelling functions with which the programs in `proofs.toml` are written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, TypeVar

import gurobipy as gp
from gurobipy import GRB

Arcs = Mapping[tuple[int, int], float]
"""A cost or a capacity for each pair of nodes, which are numbered from 1."""
T = TypeVar("T")


class Modeller:
    """Builds one reading of a proof's program. Every variable is non-negative.

    Where a text can be read in two ways, the program calls `either`. `answers` says which way
    each such question goes, and a question that is not in it yet takes the first way.
    """

    def __init__(self, model: gp.Model, answers: Mapping[str, str]) -> None:
        self.model = model
        self.answers = dict(answers)
        self.others: dict[str, str] = {}
        """The second way of each question that took the first by default."""

    def either(self, first: str, if_first: T, second: str, if_second: T) -> T:
        """Choose between two readings, each given as its name and its value."""
        if first not in self.answers:
            self.answers[first], self.others[first] = first, second
        return if_first if self.answers[first] == first else if_second

    def whole(self, count: int) -> list[gp.Var]:
        """Integer variables."""
        return list(self.model.addVars(count, vtype=GRB.INTEGER).values())

    def binary(self, count: int) -> list[gp.Var]:
        """Binary variables."""
        return list(self.model.addVars(count, vtype=GRB.BINARY).values())

    def fractional(self, count: int) -> list[gp.Var]:
        """Continuous variables."""
        return list(self.model.addVars(count).values())

    def amounts(self, count: int) -> list[gp.Var]:
        """Variables that the text allows to be integer or continuous."""
        return self.either("whole numbers", self.whole, "fractions", self.fractional)(count)

    def difference(self, first: Any, second: Any, most: float) -> list[Any]:
        """Limit a difference, which the text allows to be signed or absolute."""
        below = self.either("signed differences", [], "absolute ones", [second - first <= most])
        return [first - second <= most, *below]

    def allocate(self, used: Any, total: float) -> Any:
        """Share out a total, where the text does not say whether some may be left."""
        return self.either("the total is used up", used == total, "some may be left", used <= total)

    def minimize(self, objective: Any, *constraints: Any) -> None:
        """Set the objective, and add constraints or nested lists of them."""
        self.model.setObjective(objective)
        for constraint in _flattened(constraints):
            self.model.addConstr(constraint)

    def maximize(self, objective: Any, *constraints: Any) -> None:
        """As `minimize`, in the other direction."""
        self.minimize(objective, *constraints)
        self.model.ModelSense = GRB.MAXIMIZE

    def diet(self, needs: Sequence[float], *foods: Sequence[float]) -> None:
        """The cheapest servings that meet `needs`. A food lists its nutrients, then its price."""
        servings = self.amounts(len(foods))
        *nutrients, cost = (self.dot(column, servings) for column in zip(*foods, strict=True))
        self.minimize(cost, [got >= need for got, need in zip(nutrients, needs, strict=True)])

    def tour(self, *costs: Sequence[float]) -> None:
        """The cheapest round trip. A city's row has its costs to and from the later cities."""
        cities = range(len(costs) + 1)
        edges = list(combinations(cities, 2))
        taken = dict(zip(edges, self.binary(len(edges)), strict=True))

        def leaving(group: Sequence[int]) -> Any:
            return sum(edge for (a, b), edge in taken.items() if (a in group) != (b in group))

        self.minimize(
            self.dot([cost for row in costs for cost in row], list(taken.values())),
            [leaving([city]) == 2 for city in cities],
            [leaving(group) >= 2 for size in cities[2:] for group in combinations(cities, size)],
        )

    def ship(self, surpluses: Sequence[float], costs: Arcs, exact: bool = False) -> None:
        """The cheapest moves after which no node is short or, if `exact`, has any surplus."""
        moved = self.model.addVars(list(costs))
        left = [
            surplus + moved.sum("*", node) - moved.sum(node, "*")
            for node, surplus in enumerate(surpluses, 1)
        ]
        self.minimize(moved.prod(dict(costs)), [end == 0 if exact else end >= 0 for end in left])

    def flow(self, capacities: Arcs) -> None:
        """The greatest flow from the first node to the last."""
        sent = self.model.addVars(list(capacities), ub=dict(capacities))
        nodes = range(2, max(head for _, head in capacities) + 1)
        *between, arriving = (sent.sum("*", node) - sent.sum(node, "*") for node in nodes)
        self.maximize(arriving, [balance == 0 for balance in between])

    @staticmethod
    def dot(weights: Iterable[float], values: Iterable[Any]) -> Any:
        """The weighted sum."""
        return sum(weight * value for weight, value in zip(weights, values, strict=True))

    @staticmethod
    def arcs(*rows: Sequence[float]) -> Arcs:
        """Read a matrix whose diagonal is left out."""
        return {
            (tail, column + (column >= tail)): value
            for tail, row in enumerate(rows, 1)
            for column, value in enumerate(row, 1)
        }

    @staticmethod
    def both_ways(*edges: tuple[int, int, float]) -> Arcs:
        """Read undirected edges, each as its two ends and its value."""
        return {arc: value for a, b, value in edges for arc in ((a, b), (b, a))}


def _flattened(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        yield from _flattened(item) if isinstance(item, list) else [item]
