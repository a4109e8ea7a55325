"""Vehicle routing with time windows, over listed legs with tariffs."""

import math
from collections import Counter
from itertools import pairwise
from typing import Any

from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State, Terms
from text2opt.generation.rules.tables import Data, Table
from text2opt.generation.scale.families.delivery import rules as side_rules
from text2opt.generation.scale.families.delivery.planting import BASE, plant_routes
from text2opt.generation.scale.family import Planted, ScaleFamily
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Fields, ListOf, OneOf


class Delivery(ScaleFamily):
    """Route vehicles from one base so that each stop is served once, within its window."""

    summary = "Route vehicles to stops with time windows, at the least hire and tariffs."
    sizes = {
        "example": {"routes": (1, 1)},
        "small": {"routes": (3, 3)},
        "medium": {"routes": (33, 37)},
        "large": {"routes": (145, 155)},
    }
    limits = {"routes": (1, 600)}
    size_wording = "{{ routes * 6 }} {{ stop }}s, with up to a dozen legs out of each"
    choices = {"capacity": (115, 120, 125), "hire": (6000, 7000, 8000)}
    settings = trades(
        "vehicle, stop, unit",
        grocer=("We supply corner shops from one warehouse.", "van, shop, crates"),
        islands=("We charter boats to supply an archipelago.", "boat, pier, drums"),
        schools=("Our county sends supplies to its schools.", "truck, school, boxes"),
        builders=("We are a builders' merchant with one yard.", "flatbed, site, packs"),
        clinics=("Our central store restocks rural clinics.", "van, clinic, totes"),
    )
    tables = (
        Table(
            "stops",
            "a {{ stop }}",
            key=["stop"],
            columns={
                "stop": "its name",
                "demand": "the {{ unit }} that it needs",
                "opens": "the minute at which its window opens",
                "closes": "the minute at which its window closes",
                "service": "the minutes that unloading takes",
                "chilled": "the chilled parcels that it needs",
                "returns": "the empty {{ unit }} that it holds",
                "goods": "what it mainly takes: `food`, `chemical` or `general`",
                "priority": "1 if it has a priority account, else 0",
            },
        ),
        Table(
            "legs",
            "a one-way leg",
            key=["origin", "target"],
            columns={
                "origin": "the {{ stop }} where it starts, or `BASE`",
                "target": "the {{ stop }} where it ends, or `BASE`",
                "tariff": "its price, in dollars",
                "minutes": "its travel time",
                "energy": "the kWh that it uses",
                "toll": "1 if it passes a toll point, else 0",
            },
        ),
    )
    wordings = (
        """
        Plan routes that visit every {{ stop }} exactly once. Each route is one {{ vehicle }}, which
        leaves `BASE` at minute 0, visits its {{ stop }}s in order and returns to `BASE`, at any
        time. It may travel only on the legs in `legs.csv`, in their direction, and each takes its
        `minutes`. Unloading must start between `opens` and `closes`, both included, and lasts
        `service` minutes; it may end after `closes`, and a {{ vehicle }} that is early waits. A
        route's `demand` may total {{ capacity }} at most. Any number of {{ vehicle }}s can be
        hired, for {{ hire }} dollars each. Minimise the hire plus the `tariff` of all legs used.
        """,
        """
        We can hire as many {{ vehicle }}s as we like. Each costs {{ hire }} dollars, carries up to
        {{ capacity }} {{ unit }} and makes one round trip from `BASE`, starting at minute 0. Every
        {{ stop }} gets its whole `demand` in a single visit. Only listed legs exist; they are
        one-way, and each costs its `tariff` and takes its `minutes`. A {{ vehicle }} must arrive no
        later than `closes`. It waits for `opens` if need be, unloads for `service` minutes, and
        moves on. There is no deadline for getting back. Find the lowest total of hire and tariffs.
        """,
        """
        Split the {{ stop }}s into ordered routes, any number of them, with each {{ stop }} on
        exactly one. A route runs from `BASE` to `BASE`, and every step of it must be a row of
        `legs.csv`, from `origin` to `target`. It costs {{ hire }} dollars plus the `tariff` of its
        legs, and the sum of its `demand` must not exceed {{ capacity }}. Its clock starts at 0 and
        advances by each leg's `minutes`. At a {{ stop }} the clock may not be past `closes`; it is
        moved up to `opens` if it is earlier, and then `service` is added. The time of return does
        not matter. Make the total cost as low as possible.
        """,
    )
    plan_wording = """
        - `routes`: a list of routes. Each is a list of `stop` names in order, without `BASE`.
    """
    rules = rules_in(side_rules)
    imports = """
        import time

        from ortools.sat.python import cp_model
    """
    opening = """
        BASE, CAPACITY, HIRE = "BASE", {{ capacity }}, {{ hire }}
        model = cp_model.CpModel()
        drive = {(a, b): model.new_bool_var(f"drive_{a}_{b}") for a, b in legs}

        def running_total(amount, limit):
            \"""Limit the sum of amount(origin, target) over each route's legs.\"""
            total = {s: model.new_int_var(0, limit, "") for s in stops}
            for a, b in legs:
                after = total.get(a, 0) + amount(a, b)
                model.add(after <= total.get(b, limit)).only_enforce_if(drive[a, b])
    """
    closing = """
        # Routes, loads and time windows
        node = {name: number for number, name in enumerate([BASE, *stops])}
        model.add_multiple_circuit([(node[a], node[b], drive[a, b]) for a, b in legs])
        running_total(lambda a, b: stops[b]["demand"] if b != BASE else 0, CAPACITY)
        start = {s: model.new_int_var(row["opens"], row["closes"], s) for s, row in stops.items()}
        for a, b in legs:
            if b != BASE:
                leave = start[a] + stops[a]["service"] if a != BASE else 0
                model.add(start[b] >= leave + legs[a, b]["minutes"]).only_enforce_if(drive[a, b])
        fleet = sum(drive[a, b] for a, b in legs if a == BASE)
        model.add(CAPACITY * fleet >= sum(row["demand"] for row in stops.values()))
        model.minimize(HIRE * fleet + sum(legs[leg]["tariff"] * drive[leg] for leg in legs))
    """
    planning = """
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.max_time_in_seconds = max(1, 12 - time.process_time())
        plan = {}
        if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            driven = [leg for leg in legs if solver.value(drive[leg])]
            following = dict(driven)
            routes = [[b] for a, b in driven if a == BASE]
            for route in routes:
                while following[route[-1]] != BASE:
                    route.append(following[route[-1]])
            plan = {"routes": routes}
    """

    def sample(self, draw: Draw) -> Planted:
        return plant_routes(draw)

    def bound(self, data: Data, certificate: Any, terms: Terms) -> float:
        """The assignment bound, with the certificate's price for leaving each stop, and a fleet.

        Each stop is left once, so its price can be moved from its outgoing legs into a constant.
        Each stop is entered once, at no less than its cheapest incoming leg after that move. Each
        route pays the hire and at least the cheapest leg home. There are enough routes to carry all
        demand, and no more routes than stops.
        """
        stops = data["stops"]
        leaving = {BASE: 0} | {name: certificate.get(name, 0) for name in stops}
        arriving = dict.fromkeys(leaving, math.inf)
        for (origin, target), leg in data["legs"].items():
            arriving[target] = min(arriving[target], leg["tariff"] - leaving[origin])
        per_route = terms.core["hire"] + arriving.pop(BASE)
        fewest = math.ceil(sum(row["demand"] for row in stops.values()) / terms.core["capacity"])
        fleet_cost = min(fewest * per_route, len(stops) * per_route)
        return float(sum(leaving.values()) + sum(arriving.values()) + fleet_cost)

    def shape(self, data: Data) -> Fields:
        return Fields({"routes": ListOf(ListOf(OneOf(data["stops"])))})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """Look up each route's stops and legs. An empty route hires no vehicle."""
        listed = audit.rule("legs", "Listed legs")
        state.groups = {}
        for number, route in enumerate(state.routes, 1):
            pairs = list(pairwise([BASE, *route, BASE])) if route else []
            for origin, target in pairs:
                listed.require((origin, target) in state.legs, f"from {origin} to {target}")
            if route and all(pair in state.legs for pair in pairs):
                state.groups[f"{state.words.vehicle} {number}"] = {
                    "stops": [state.stops[name] for name in route],
                    "legs": [state.legs[pair] for pair in pairs],
                }

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        """Test the visits, loads and windows, and add the hire and tariffs."""
        once, capacity = audit.rule("visits", "One visit each"), audit.rule("capacity", "Capacity")
        windows = audit.rule("windows", "Time windows")
        visits = Counter(name for route in state.routes for name in route)
        for name in state.stops:
            once.require(visits[name] == 1, f"{state.words.stop} {name}")
        for place, group in state.groups.items():
            capacity.at_most(sum(s["demand"] for s in group["stops"]), core["capacity"], place)
            clock = 0
            for stop, leg in zip(group["stops"], group["legs"], strict=False):
                clock = max(clock + leg["minutes"], stop["opens"])
                windows.at_most(clock, stop["closes"], f"{state.words.stop} {stop['stop']}")
                clock += stop["service"]
            audit.objective += core["hire"] + sum(leg["tariff"] for leg in group["legs"])
