"""Rules on what a vehicle carries, and on what its legs cost."""

from itertools import pairwise

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck, exceeds


class Overload(Rule):
    title = "overloading"
    choices = {"extra": (3, 4), "rate": (1.2, 1.5, 2)}
    wordings = (
        """
        A {{ vehicle }} may leave the base with up to {{ extra }} {{ unit }}s more than its
        `capacity`, at {{ rate }} dollars for each one over.
        """,
        """
        The total `load` of a route may exceed `capacity` by at most {{ extra }} {{ unit }}s,
        against a fee of {{ rate }} dollars per excess {{ unit }}.
        """,
        """
        We can squeeze as many as {{ extra }} {{ unit }}s beyond `capacity` into any {{ vehicle }}
        at the base. Each of those costs {{ rate }} dollars.
        """,
    )
    code = """
        for v, tour in routes:
            price[v, tour] += {{ rate }} * max(0, loaded[tour] - vehicles[v]["capacity"])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            route.most_load += params["extra"]
            check.add(params["rate"] * max(0, route.load - route.vehicle["capacity"]))


class Returns(Rule):
    title = "returns"
    wordings = (
        """
        At each {{ stop }} served, the {{ vehicle }} drops the `load` and then takes on the
        `returns`, which ride to the base. On leaving each {{ stop }}, all that is on board must fit
        in its listed `capacity`.
        """,
        """
        The `returns` of every {{ stop }} served shall be collected there. After each {{ stop }},
        the returns collected so far plus the `load` still to be delivered shall not exceed the
        `capacity` in the file.
        """,
        """
        Each {{ stop }} that we visit hands us its `returns`, and they stay aboard to the end.
        Together with undelivered `load`, they can never be more than the `capacity` on file as we
        drive away from a {{ stop }}.
        """,
    )
    code = """
        for v, tour in routes:
            changes = itertools.accumulate(stops[s]["returns"] - stops[s]["load"] for s in tour)
            if loaded[tour] + max(changes) > vehicles[v]["capacity"]:
                use[v, tour].UB = 0
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            for served, stop in enumerate(route.stops, 1):
                aboard = sum(past["returns"] for past in route.stops[:served])
                aboard += sum(ahead["load"] for ahead in route.stops[served:])
                check.at_most(
                    aboard, route.vehicle["capacity"], f"{route.place}, after {stop['stop']}"
                )


class LadenFuel(Rule):
    title = "fuel for the load"
    choices = {"rate": (0.06, 0.08, 0.1)}
    wordings = (
        """
        Each {{ unit }} of `load` costs {{ rate }} dollars for every km that it rides, from the base
        along the route to its own {{ stop }}.
        """,
        """
        A fuel surcharge of {{ rate }} dollars per {{ unit }} and km applies on each leg to the
        `load` that is on board and not yet delivered.
        """,
        """
        Weight burns fuel: on every leg we pay {{ rate }} dollars times its `km` times the
        {{ unit }}s of `load` still to be dropped. Nothing else on board counts.
        """,
    )
    code = """
        for v, tour in routes:
            ridden = itertools.accumulate(legs[leg]["km"] for leg in path[tour])
            for s, far in zip(tour, ridden):
                price[v, tour] += {{ rate }} * stops[s]["load"] * far
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            for position, leg in enumerate(route.legs):
                check.add(
                    params["rate"]
                    * leg["km"]
                    * sum(stop["load"] for stop in route.stops[position:])
                )


class Restacking(Rule):
    title = "restacking"
    choices = {"fee": (15, 20, 30)}
    wordings = (
        """
        Each time a {{ vehicle }} goes from one {{ stop }} straight to another with a larger `load`,
        restacking costs {{ fee }} dollars.
        """,
        """
        A fee of {{ fee }} dollars is due for every {{ stop }} whose `load` is strictly greater than
        that of the {{ stop }} just before it on its route.
        """,
        """
        Big drops should come first. Whenever the next {{ stop }} has more `load` than the one that
        we just served, add {{ fee }} dollars; equal is fine.
        """,
    )
    code = """
        for v, tour in routes:
            rises = sum(stops[b]["load"] > stops[a]["load"] for a, b in itertools.pairwise(tour))
            price[v, tour] += {{ fee }} * rises
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            sizes = [stop["load"] for stop in route.stops]
            check.add(params["fee"] * sum(earlier < later for earlier, later in pairwise(sizes)))


class Tolls(Rule):
    title = "tolls"
    wordings = (
        """
        Each leg that is driven costs its `toll`.
        """,
        """
        The `toll` of every leg on a route is payable, including the legs from and to the base.
        """,
        """
        Do not forget the road charges: we pay `toll` on any leg that a {{ vehicle }} takes.
        """,
    )
    code = """
        tolls = {tour: sum(legs[leg]["toll"] for leg in path[tour]) for tour in tours}
        for v, tour in routes:
            price[v, tour] += tolls[tour]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(sum(leg["toll"] for route in state.routes for leg in route.legs))


class DayPass(Rule):
    title = "day pass"
    choices = {"most": (10, 12, 15)}
    requires = ("tolls",)
    wordings = (
        """
        No {{ vehicle }} pays more than {{ most }} dollars of `toll` in total.
        """,
        """
        The sum of `toll` over the legs of any one route is capped at {{ most }} dollars.
        """,
        """
        If the `toll` on a route would come to more than {{ most }} dollars, the driver buys a day
        pass for {{ most }} instead.
        """,
    )
    code = """
        for v, tour in routes:
            price[v, tour] -= max(0, tolls[tour] - {{ most }})
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            owed = sum(leg["toll"] for leg in route.legs)
            check.add(min(owed, params["most"]) - owed)


class CleanAir(Rule):
    title = "clean air zone"
    choices = {"fee": (25, 35, 45)}
    wordings = (
        """
        A {{ vehicle }} with `diesel` 1 pays {{ fee }} dollars, once, if it serves any {{ stop }}
        whose `zone` is `inner`.
        """,
        """
        A single levy of {{ fee }} dollars is due for each route that includes a {{ stop }} of
        `zone` `inner` and is driven by a {{ vehicle }} whose `diesel` is 1.
        """,
        """
        Taking a {{ vehicle }} with `diesel` 1 into the `inner` `zone` costs {{ fee }} dollars for
        the day, whether it serves one {{ stop }} there or several.
        """,
    )
    code = """
        for v, tour in routes:
            if vehicles[v]["diesel"] and any(stops[s]["zone"] == "inner" for s in tour):
                price[v, tour] += {{ fee }}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            if route.vehicle["diesel"] and "inner" in {stop["zone"] for stop in route.stops}:
                check.add(params["fee"])


class Range(Rule):
    title = "range"
    wordings = (
        """
        The total `km` of a route, including the leg back to the base, may be at most its
        {{ vehicle }}'s `range`.
        """,
        """
        No {{ vehicle }} shall drive more `km`, from base to base, than its `range`.
        """,
        """
        A {{ vehicle }} has to get round and home again within its `range`, going by the `km` of the
        legs.
        """,
    )
    code = """
        for v, tour in routes:
            if km[tour] > vehicles[v]["range"]:
                {% if "top_up" in rules %}
                price[v, tour] += {{ rules.top_up.fee }}
                {% else %}
                use[v, tour].UB = 0
                {% endif %}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        if "top_up" not in state.rules:
            for route in state.routes:
                check.at_most(route.km, route.vehicle["range"], route.place)


class TopUp(Rule):
    title = "topping up"
    choices = {"fee": (10, 15, 25)}
    requires = ("range",)
    wordings = (
        """
        A route may exceed its {{ vehicle }}'s `range` after all, by any distance, for a flat
        {{ fee }} dollars. This takes no time.
        """,
        """
        By way of exception, `range` does not bind a {{ vehicle }} for which a top-up fee of
        {{ fee }} dollars is paid, once. Its timing is unaffected.
        """,
        """
        If a route is longer than the `range`, the driver tops up on the way. That is {{ fee }}
        dollars per route, however far over, and loses no time.
        """,
    )
    code = """
        # A route that is out of range is charged above, and stays allowed.
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(
            params["fee"] * sum(exceeds(route.km, route.vehicle["range"]) for route in state.routes)
        )


class LongHaul(Rule):
    title = "long-haul rate"
    choices = {"least": (30, 35, 40), "share": (0.4, 0.5, 0.6)}
    wordings = (
        """
        A route of at least {{ least }} km in total gets {{ share | percent }} off `km_cost` on all
        of its km.
        """,
        """
        Where the `km` of a route, base to base, total {{ least }} or more, its `km_cost` is reduced
        by {{ share | percent }}, from the first km.
        """,
        """
        Once a whole round trip reaches {{ least }} km, the leasing firm takes {{ share | percent }}
        off that {{ vehicle }}'s entire `km_cost` bill.
        """,
    )
    code = """
        for v, tour in routes:
            if km[tour] >= {{ least }}:
                price[v, tour] -= {{ share }} * vehicles[v]["km_cost"] * km[tour]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            if not exceeds(params["least"], route.km):
                check.add(-params["share"] * route.vehicle["km_cost"] * route.km)


class EmptyReturn(Rule):
    title = "the run home"
    choices = {"rate": (1.5, 2, 2.5)}
    wordings = (
        """
        The last leg of each route, back to the base, costs an extra {{ rate }} dollars per km.
        """,
        """
        A surcharge of {{ rate }} dollars per `km` applies to the leg from the final {{ stop }} of
        every route to the base.
        """,
        """
        We want drivers to finish close to home, so count {{ rate }} dollars more for each km
        between a route's last {{ stop }} and the base.
        """,
    )
    code = """
        for v, tour in routes:
            price[v, tour] += {{ rate }} * legs[tour[-1], "base"]["km"]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(params["rate"] * sum(route.legs[-1]["km"] for route in state.routes))


class FleetMileage(Rule):
    title = "fleet mileage"
    choices = {"allowance": (70, 80, 90), "rate": (0.8, 0.9, 1.2)}
    wordings = (
        """
        Add up the `km` of all routes. Each km beyond {{ allowance }} costs an extra {{ rate }}
        dollars.
        """,
        """
        The fleet has a joint allowance of {{ allowance }} km. Distance driven in excess of it, by
        all {{ vehicle }}s together, is surcharged at {{ rate }} dollars per km.
        """,
        """
        Our carbon budget covers {{ allowance }} km for the whole fleet. Past that we buy offsets,
        at {{ rate }} dollars a km.
        """,
    )
    code = """
        excess = model.addVar(name="excess")
        driven = gp.quicksum(km[tour] * use[v, tour] for v, tour in routes)
        model.addConstr(driven <= {{ allowance }} + excess, name="fleet_mileage")
        cost += {{ rate }} * excess
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(
            params["rate"] * max(0, sum(route.km for route in state.routes) - params["allowance"])
        )


class CashOnBoard(Rule):
    title = "cash on board"
    choices = {"most": (400, 500, 600), "rate": (0.8, 0.9, 1.2)}
    test_only = True
    wordings = (
        """
        A {{ vehicle }} collects the `cash` of each {{ stop }} that it serves. Every leg that it
        drives with more than {{ most }} dollars collected, the one home included, costs an extra
        {{ rate }} dollars per km.
        """,
        """
        Insurance of {{ rate }} dollars per `km` is due on each leg, to a {{ stop }} or to the base,
        at whose start the summed `cash` of the {{ stop }}s served on that route exceeds {{ most }}
        dollars.
        """,
        """
        Drivers take `cash` at every {{ stop }} and keep it until they are back. From the moment
        they hold over {{ most }} dollars, each remaining km to the end of the route costs
        {{ rate }} dollars more.
        """,
    )
    code = """
        for v, tour in routes:
            held = itertools.accumulate(stops[s]["cash"] for s in tour)
            risky = [leg for leg, cash in zip(path[tour][1:], held) if cash > {{ most }}]
            price[v, tour] += {{ rate }} * sum(legs[leg]["km"] for leg in risky)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            for served, leg in enumerate(route.legs):
                if exceeds(sum(stop["cash"] for stop in route.stops[:served]), params["most"]):
                    check.add(params["rate"] * leg["km"])
