"""Vehicle routing: which stops each vehicle serves, and in which order."""

import math
from collections import Counter
from functools import cache, partial
from itertools import permutations

from text2opt.generation.composed.families.close_calls import Option, Picks, price_close_calls
from text2opt.generation.composed.families.routing import clock, customers, road
from text2opt.generation.composed.families.routing.route import Route
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Data, Record, Table, Tables
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Each, Fields, ListOf, OneOf


class Routing(ComposedFamily):
    """Short routes from one base. The program lists every route, and picks among them."""

    summary = "Route a few vehicles from one base through the stops that are worth serving."
    sizes = {
        "tiny": {"stops": (3, 4), "vehicles": (2, 2)},
        "small": {"stops": (5, 6), "vehicles": (3, 3)},
    }
    limits = {"stops": (3, 8), "vehicles": (2, 4)}
    settings = trades(
        "stop, vehicle, unit",
        brewery=("Our brewery delivers its own beer.", "pub, truck, keg"),
        laundry=("We run a laundry, and take clean linen round the town.", "hotel, van, bag"),
        produce=("We are a greengrocers' wholesaler.", "shop, van, crate"),
        gases=("Our firm supplies bottled gas to welders.", "workshop, pickup, cylinder"),
        medical=("We distribute medical supplies in our district.", "clinic, courier van, tote"),
    )
    choices = {"most_stops": (3,)}
    tables = (
        Table(
            "stops",
            "a {{ stop }}",
            key=["stop"],
            columns={
                "stop": "its code",
                "load": "the {{ unit }}s that it has ordered",
                "service": "the minutes that serving it takes",
                "firm": "1 if we have promised to come, else 0",
                "penalty": "the dollars that it costs to skip it",
                "opens": "the minute at which it opens",
                "due": "the minute by which it expects us",
                "zone": "inner or outer",
                "chain": "the firm that owns it: red, blue or green",
                "returns": "the empty {{ unit }}s that it holds",
                "perishable": "1 if its order is perishable, else 0",
                "priority": "1 if it is a priority account, else 0",
                "regular": "the {{ vehicle }} that usually comes",
                "gate": "the width of its entrance, in cm",
                "cash": "its bill, in dollars",
            },
            units={"penalty": "dollars", "cash": "dollars"},
        ),
        Table(
            "vehicles",
            "a {{ vehicle }}",
            key=["vehicle"],
            columns={
                "vehicle": "its code",
                "capacity": "the {{ unit }}s that it holds",
                "start": "the minute at which it can leave",
                "shift": "the length of its driver's shift, in minutes",
                "fixed_cost": "the dollars that it costs to send it out",
                "km_cost": "its dollars per km",
                "wage": "its driver's dollars per minute",
                "range": "its range, in km",
                "diesel": "1 if it runs on diesel, else 0",
                "lift": "1 if it has a tail lift, else 0",
                "width": "its width, in cm",
            },
            units={"fixed_cost": "dollars", "km_cost": "dollars", "range": "km"},
        ),
        Table(
            "calls",
            "a call by one {{ vehicle }} at one {{ stop }}; every pair has a row",
            key=["stop", "vehicle"],
            columns={
                "stop": "the {{ stop }}",
                "vehicle": "the {{ vehicle }}",
                "charge": "what the call costs, in dollars",
            },
            units={"charge": "dollars"},
        ),
        Table(
            "legs",
            "the drive from one place to another; each direction has its own row",
            key=["origin", "destination"],
            columns={
                "origin": "a {{ stop }}, or `base`",
                "destination": "a {{ stop }}, or `base`",
                "km": "its length",
                "minutes": "its normal driving time",
                "toll": "its road charge, in dollars",
            },
            units={"km": "km", "toll": "dollars"},
        ),
    )
    wordings = (
        """
        Give each {{ vehicle }} at most one route: from the base through up to {{ most_stops }}
        {{ stop }}s, in order, and back. Each {{ stop }} is served once, in full, or skipped; those
        with `firm` 1 must be served. The total `load` of a route may not exceed the {{ vehicle }}'s
        `capacity`. Times are minutes from the start of the day. A {{ vehicle }} leaves exactly at
        its `start`, takes `minutes` for each leg, begins service on arrival, and drives on as soon
        as the `service` minutes are over. A route's duration, from leaving the base to being back,
        may not exceed `shift`.

        Minimise the total of `penalty` for each skipped {{ stop }} and, for each {{ vehicle }} that
        goes out, its `fixed_cost`, `km_cost` per `km` driven, the `charge` for each of its calls,
        and `wage` per minute of duration.
        """,
        """
        We need today's cheapest routes. A {{ vehicle }} either stays at the base, for free, or
        makes one round trip to at most {{ most_stops }} {{ stop }}s. Then it costs its
        `fixed_cost`, plus `km_cost` for every `km` of its legs, plus the `charge` for each of its
        calls, plus `wage` for each minute of the route's duration, which runs from leaving to
        getting back. Skipping a {{ stop }} costs its `penalty`, and is out of the question where
        `firm` is 1.

        No {{ stop }} gets more than one visit, so its whole `load` comes at once, and the loads on
        a route must fit in `capacity`. The clock counts minutes from the start of the day. Drivers
        set off right at `start` and never dawdle: each leg takes its `minutes`, and at each
        {{ stop }} the service begins when they arrive and lasts `service` minutes. The duration has
        to fit in the `shift`.
        """,
        """
        Each {{ vehicle }} shall drive at most one route, which begins and ends at the base and
        serves no more than {{ most_stops }} {{ stop }}s, whose summed `load` shall be within its
        `capacity`. A {{ stop }} shall be on at most one route, and on exactly one if its `firm` is
        1. A route departs at precisely the minute `start` of the day and proceeds without pause,
        each leg taking its `minutes` and each service, which begins on arrival, its `service`. Its
        duration, from departure to return, shall be within `shift`.

        The cost, which is to be as low as possible, comprises for each route the {{ vehicle }}'s
        `fixed_cost`, its `km_cost` on the `km` of all legs, the `charge` of each call and its
        `wage` on the duration, and the `penalty` of each {{ stop }} that is skipped.
        """,
    )
    plan_wording = """
        - `routes`: for each `vehicle`, the list of its {{ stop }}s in order, without the base,
          as in `{"V1": ["S3", "S1"], "V2": []}`. One that stays at the base may be left out.
    """
    rules = rules_in(clock, road, customers)
    opening = """
        # Routes are short, so we can list them all. A route is a vehicle and its tour of stops.
        tours = [t for n in range({{ most_stops }}) for t in itertools.permutations(stops, n + 1)]
        path = {tour: list(itertools.pairwise(("base", *tour, "base"))) for tour in tours}
        km = {tour: sum(legs[leg]["km"] for leg in path[tour]) for tour in tours}
        loaded = {tour: sum(stops[s]["load"] for s in tour) for tour in tours}
        {% if "overload" in rules %}
        room = {v: vehicles[v]["capacity"] + {{ rules.overload.extra }} for v in vehicles}
        {% else %}
        room = {v: vehicles[v]["capacity"] for v in vehicles}
        {% endif %}
        routes_of = {v: [(v, tour) for tour in tours if loaded[tour] <= room[v]] for v in vehicles}
        routes = [route for v in vehicles for route in routes_of[v]]

        {% set needs_begins = "lateness" in rules or "freshness" in rules %}
        {% if needs_begins %}
        begins = {route: {} for route in routes}  # when service begins at each stop
        {% endif %}
        duration = {}
        for v, tour in routes:
            clock = vehicles[v]["start"]
            for a, b in path[tour]:
                {% if "rush_hour" in rules %}
                if clock < {{ rules.rush_hour.until }}:  # the rush hour
                    clock += {{ rules.rush_hour.minutes }}
                {% endif %}
                clock += legs[a, b]["minutes"]
                if b == "base":
                    break
                {% if "checkpoints" in rules %}
                if a != "base" and stops[a]["zone"] != stops[b]["zone"]:
                    clock += {{ rules.checkpoints.minutes }}
                {% endif %}
                {% if "opening_times" in rules %}
                clock = max(clock, stops[b]["opens"])
                {% endif %}
                {% if needs_begins %}
                begins[v, tour][b] = clock
                {% endif %}
                clock += stops[b]["service"]
                {% if "by_hand" in rules %}
                if not vehicles[v]["lift"]:
                    clock += {{ rules.by_hand.minutes }} * stops[b]["load"]
                {% endif %}
            duration[v, tour] = clock - vehicles[v]["start"]
        longest = {v: vehicles[v]["shift"] for v in vehicles}

        model = gp.Model()
        use = {route: model.addVar(vtype=GRB.BINARY) for route in routes}
        served = {s: gp.quicksum(use[v, tour] for v, tour in routes if s in tour) for s in stops}
        price = {(v, tour): vehicles[v]["km_cost"] * km[tour] for v, tour in routes}
        cost = gp.quicksum(stops[s]["penalty"] * (1 - served[s]) for s in stops)
    """
    closing = """
        # Each vehicle drives at most one route, and each stop is on at most one
        for v, tour in routes:
            price[v, tour] += vehicles[v]["fixed_cost"] + vehicles[v]["wage"] * duration[v, tour]
            price[v, tour] += sum(calls[s, v]["charge"] for s in tour)
            if duration[v, tour] > longest[v]:
                use[v, tour].UB = 0
        for v in vehicles:
            model.addConstr(gp.quicksum(use[r] for r in routes_of[v]) <= 1, name="one_route")
        for s in stops:
            model.addConstr(served[s] <= 1, name="once")
            model.addConstr(served[s] >= stops[s]["firm"], name="firm")
        model.setObjective(cost + gp.quicksum(price[r] * use[r] for r in routes), GRB.MINIMIZE)
    """
    planning = """
        plan = {"routes": {v: list(tour) for v, tour in routes if use[v, tour].X > 0.5}}
    """

    def sample(self, draw: Draw) -> Tables:
        between, random = draw.random.randint, draw.random
        fleet = [f"V{number + 1}" for number in range(draw.size["vehicles"])]

        def eased(rule: str, allowance: str) -> int:
            """A limit that a rule lets us pass starts lower, so that passing it is worthwhile."""
            return int(draw.params[rule][allowance]) if rule in draw.params else 0

        diesel, lift = between(0, 1), between(0, 1)
        vehicles: list[Record] = [
            {
                "vehicle": name,
                "capacity": between(15, 18) - 2 * eased("overload", "extra"),
                "start": 10 * between(0, 4),
                "shift": 10 * between(19, 24) - 2 * eased("overtime", "minutes"),
                "fixed_cost": between(10, 25),
                "km_cost": between(60, 100) / 100,
                "wage": between(25, 45) / 100,
                "range": between(45, 65),
                "diesel": (number + diesel) % 2,
                "lift": (number + lift) % 2,
                "width": 200 if number % 2 else 240,
            }
            for number, name in enumerate(fleet)
        ]
        stops: list[Record] = [
            {
                "stop": f"S{number + 1}",
                "load": between(3, 8),
                "service": between(5, 15),
                "firm": 0,
                "penalty": 0,
                "opens": (opens := 5 * between(0, 16)),
                "due": max(opens, 5 * between(5, 16)),
                "zone": random.choice(("inner", "outer", "outer")),
                "chain": ("red", "green", "blue", "green")[number % 4],
                "returns": between(1, 10),
                "perishable": int(number % 4 == 1),
                "priority": int(random.random() < 0.4),
                "regular": random.choice(fleet),
                "gate": random.choice((220, 220, 260, 300)),
                "cash": 10 * between(10, 60),
            }
            for number in range(draw.size["stops"])
        ]
        places = {"base": (0, 0)} | {
            stop["stop"]: (between(-14, 14), between(-14, 14)) for stop in stops
        }
        legs = [
            {
                "origin": origin,
                "destination": destination,
                "km": (km := round(math.dist(places[origin], places[destination])) + between(1, 4)),
                "minutes": km + between(2, 10),
                "toll": random.choice((0, between(8, 25))),
            }
            for origin in places
            for destination in places
            if origin != destination
        ]
        tables: Tables = {"stops": stops, "vehicles": vehicles, "calls": [], "legs": legs}
        self._price(draw, tables, fleet)
        if draw.overloaded:
            extra = eased("overload", "extra")
            room = sum(vehicle["capacity"] + extra for vehicle in vehicles)
            scale = (room + 1) / sum(stop["load"] for stop in stops)
            for stop in stops:
                stop.update(firm=1, load=round(scale * stop["load"]))
        return tables

    def _price(self, draw: Draw, tables: Tables, fleet: list[str]) -> None:
        """Set the charges and penalties round a hidden plan, and make one stop firm."""
        options = {}
        for stop in tables["stops"]:
            calls = [{"stop": stop["stop"], "vehicle": vehicle, "charge": 0} for vehicle in fleet]
            tables["calls"] += calls
            options[stop["stop"]] = [
                Option([None], stop, "penalty"),
                *(Option([call["vehicle"]], call, "charge") for call in calls),
            ]
        data, words = self.indexed(tables), State(**self.settings["brewery"])

        def drawbacks(vehicle: str, tour: tuple[str, ...]) -> tuple[int, float]:
            state, audit = (
                State(**data, routes={vehicle: tour}, words=words, rules=draw.params),
                Audit(),
            )
            self.open_check(state, audit, draw.core)
            for name, params in draw.params.items():
                self.rules_by_name[name].check(state, audit.rule(name, name), params)
            self.close_check(state, audit, draw.core)
            return len(audit.broken), audit.objective

        @cache
        def best_order(vehicle: str, stops: tuple[str, ...]) -> tuple[str, ...]:
            if not 1 < len(stops) <= draw.core["most_stops"]:
                return stops
            return min(permutations(stops), key=partial(drawbacks, vehicle))

        def as_plan(picks: Picks) -> Record:
            return {
                "routes": {
                    v: best_order(v, tuple(s for s in picks if picks[s] == v)) for v in fleet
                }
            }

        hidden = price_close_calls(
            self, draw, tables, options, as_plan, ("overtime", "overload", "top_up")
        )
        for stop in [stop for stop in tables["stops"] if hidden[stop["stop"]]][:1]:
            stop["firm"] = 1

    def shape(self, data: Data) -> Fields:
        tour = ListOf(OneOf(data["stops"]), distinct=True)
        return Fields({"routes": Each(data["vehicles"], tour, [])})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """From here on, `state.routes` is a list of the routes that are driven."""
        state.visits = Counter(name for tour in state.routes.values() for name in tour)
        state.skipped = [stop for name, stop in state.stops.items() if not state.visits[name]]
        state.routes = [Route(state, vehicle) for vehicle, tour in state.routes.items() if tour]

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        once, firm = audit.rule("once", "One visit each"), audit.rule("firm", "Firm orders")
        capacity, shift = audit.rule("capacity", "Capacity"), audit.rule("shift", "Shift")
        length = audit.rule("most_stops", "Stops on a route")
        for name, stop in state.stops.items():
            once.at_most(state.visits[name], 1, f"{state.words.stop} {name}")
            firm.at_least(state.visits[name], stop["firm"], f"{state.words.stop} {name}")
        for route in state.routes:
            length.at_most(len(route.stops), core["most_stops"], route.place)
            capacity.at_most(route.load, route.most_load, route.place)
            shift.at_most(route.duration, route.most_minutes, route.place)
            audit.objective += route.vehicle["fixed_cost"] + route.vehicle["km_cost"] * route.km
            audit.objective += route.vehicle["wage"] * route.duration
            for stop in route.stops:
                audit.objective += state.calls[stop["stop"], route.vehicle["vehicle"]]["charge"]
        audit.objective += sum(stop["penalty"] for stop in state.skipped)
