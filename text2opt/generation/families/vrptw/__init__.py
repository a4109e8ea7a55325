"""Vehicle routing with time windows: serve every customer once, from one depot, at least cost."""

from dataclasses import replace
from itertools import combinations, product
from math import ceil, dist
from random import Random
from typing import Annotated, ClassVar

from text2opt.generation.families.vrptw import checker
from text2opt.generation.family import Draw, Family
from text2opt.generation.program import Edit, Kind, Mutant
from text2opt.generation.schema import About, Data, Instance

NUMBERING = "Customers are numbered as in `customer_coordinates`, not by row of `time_windows`."


class RoutingData(Data):
    n_customers: Annotated[int, About("Number of customers.", counts="customer")]
    vehicle_capacity: Annotated[int, About("Most that one vehicle carries.")]
    vehicle_fixed_cost: Annotated[float, About("Cost of each vehicle that is used.")]
    depot_coordinates: Annotated[list[int], About("[x, y] of the depot.")]
    customer_coordinates: Annotated[list[list[int]], About("[x, y] of each customer.", "customer")]
    customer_demands: Annotated[list[int], About("Load of each customer.", "customer")]
    service_times: Annotated[list[int], About("Time spent at each customer.", "customer")]
    time_windows: Annotated[
        list[list[int]],
        About(
            "Row 0 is the depot's [opening, closing]. "
            "Row c + 1 is the [earliest, latest] start of service at customer c.",
            "stop",
        ),
    ]
    n_vehicles: Annotated[int | None, About("Most vehicles that may be used.")] = None
    closed_roads: Annotated[
        list[list[int]] | None,
        About(
            f"Pairs of customers with no direct leg, in either direction. {NUMBERING}",
            "road",
            "customer",
        ),
    ] = None
    first_stop: Annotated[
        int | None,
        About(f"The customer that must come first on its route. {NUMBERING}", refers="customer"),
    ] = None
    kept_apart: Annotated[
        list[int] | None,
        About(f"Two customers that need different vehicles. {NUMBERING}", refers="customer"),
    ] = None


class VehicleRouting(Family):
    summary = "Route vehicles through customers' time windows at least cost (MILP)."
    schema = RoutingData
    sizes = {"small": {"n_customers": (7, 9)}}
    limits = {"n_customers": (5, 14)}
    held_out = ({"n_vehicles", "closed_roads"}, {"first_stop", "kept_apart"})
    edits = (
        Edit("whole_legs", Kind.INTEGRALITY, "GRB.BINARY", "GRB.CONTINUOUS, ub=1"),
        Edit("window_opens", Kind.CONSTRAINT, "window[0] for", "0 for"),
        Edit("window_closes", Kind.CONSTRAINT, "window[1] for", 'data["time_windows"][0][1] for'),
        Edit("service_time", Kind.DERIVED, "service[i] + length[i, j]", "length[i, j]"),
        Edit(
            "straight_line_distance",
            Kind.DERIVED,
            "dist(place[i], place[j])",
            "sum(abs(p - q) for p, q in zip(place[i], place[j]))",
        ),
        Edit(
            "unrounded_distance",
            Kind.DERIVED,
            "dist(place[i], place[j])",
            "round(dist(place[i], place[j]))",
        ),
        Edit("driving_cost", Kind.OBJECTIVE, "drive.prod(length) + ", ""),
        Edit("vehicle_cost", Kind.OBJECTIVE, 'data["vehicle_fixed_cost"]', "0"),
    )
    perfect_attempts = 30
    checker: ClassVar = checker
    plan_wording = """
        - `"routes"`: a list with one list for each vehicle, of its customers in the order of
          their visits. Leave the depot out, and number customers by their position in
          `data["customer_coordinates"]`. An empty list is a vehicle that is not used.
    """
    planning = """
        following = {i: j for i, j in between_customers if drive[i, j].X > 0.5}
        routes = [[first] for first in customers if drive[0, first].X > 0.5]
        for route in routes:
            while route[-1] in following:
                route.append(following.pop(route[-1]))
        plan = {"routes": [[stop - 1 for stop in route] for route in routes]}
    """

    def mutants(self, data: Instance) -> list[Mutant]:
        # Marks that spread nowhere bind nothing, and a model that keeps them is quicker to build.
        spreading = "for i, j in between_customers:\n    model.addConstr(\n        marked"
        unmarked = self.program.solution(data).replace(
            spreading, spreading.replace("between_customers", "[]")
        )
        return [
            replace(mutant, code=unmarked) if mutant.rule == "kept_apart" else mutant
            for mutant in super().mutants(data)
        ]

    def sample(self, draw: Draw) -> RoutingData:
        """Limits are drawn tightly around arbitrary routes, so that each bars some better plan."""
        count, random = draw.size["n_customers"], draw.random
        order, vehicles = random.sample(range(count), count), (count + 1) // 3
        routes = [order[first::vehicles] for first in range(vehicles)]
        data = RoutingData(
            n_customers=count,
            vehicle_capacity=0,
            # A vehicle must be cheap for a plan to want more of them than the fleet has.
            vehicle_fixed_cost=random.randint(3, 10 if "n_vehicles" in draw.rules else 60),
            depot_coordinates=draw.integers(25, 35, 2),
            customer_coordinates=draw.points(count, 0, 60),
            customer_demands=draw.integers(5, 25, count),
            service_times=draw.integers(10, 25, count),
            time_windows=[],
        )
        data.time_windows = _windows_around(routes, data, random)
        if "n_vehicles" in draw.rules:
            data.n_vehicles = vehicles
        if "first_stop" in draw.rules:
            # Open all day, and chosen as the one that would gain most from following another.
            legs = [(a, route[0]) for route in routes for a in order if a != route[0]]
            data.first_stop = max(legs, key=lambda leg: _appeal(data, *leg))[1]
            data.time_windows[data.first_stop + 1] = list(data.time_windows[0])

        # Each rule that follows parts other customers whom a better plan would join.
        pairs = [sorted(pair) for two in combinations(routes, 2) for pair in product(*two)]
        pairs.sort(key=lambda p: max(_appeal(data, *p), _appeal(data, *p[::-1])), reverse=True)
        for customer in pairs.pop(0):
            data.customer_demands[customer] += 25
        data.vehicle_capacity = max(sum(data.customer_demands[c] for c in r) for r in routes)
        if "kept_apart" in draw.rules:
            data.kept_apart = pairs.pop(0)
        if "closed_roads" in draw.rules:
            data.closed_roads = sorted(pairs[:3])
        return data


def _reach(data: RoutingData, customer: int) -> float:
    return dist(data.depot_coordinates, data.customer_coordinates[customer])


def _windows_around(routes: list[list[int]], data: RoutingData, random: Random) -> list[list[int]]:
    """Windows that the routes meet."""
    starts = {}
    for route in routes:
        clock, here = 0.0, data.depot_coordinates
        for customer in route:
            place = data.customer_coordinates[customer]
            starts[customer] = clock + dist(here, place)
            clock, here = starts[customer] + data.service_times[customer], place
    # Last stops open late and stay open, so that the depot's closing time matters.
    homeward = {last: data.service_times[last] + _reach(data, last) for *_, last in routes}
    closing = ceil(max(starts[last] + time for last, time in homeward.items()))
    windows = [[0, closing]]
    for customer in range(data.n_customers):
        start = closing - homeward[customer] if customer in homeward else starts[customer]
        opens, closes = int(start) - random.randint(0, 50), ceil(start) + random.randint(10, 90)
        windows.append([max(0, opens), closing if customer in homeward else min(closing, closes)])
    return windows


def _appeal(data: RoutingData, a: int, b: int) -> tuple[bool, float]:
    """Whether there is time to drive from customer a to b, and the distance that it saves."""
    service, windows = data.service_times, data.time_windows
    leg = dist(data.customer_coordinates[a], data.customer_coordinates[b])
    arrival = max(windows[a + 1][0], _reach(data, a)) + service[a] + leg
    in_time = arrival <= min(windows[b + 1][1], windows[0][1] - service[b] - _reach(data, b))
    return in_time, round(_reach(data, a) + _reach(data, b) - leg, 6)
