"""Rules on how long a route takes, and on when it reaches its stops."""

from itertools import pairwise

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


class OpeningTimes(Rule):
    title = "opening times"
    wordings = (
        """
        Service at a {{ stop }} cannot begin before its `opens`. A {{ vehicle }} that arrives
        earlier waits there, and the wait is part of its route's duration.
        """,
        """
        Where a {{ vehicle }} reaches a {{ stop }} ahead of the minute `opens`, it shall wait, and
        begin service at that minute. Waiting counts towards duration.
        """,
        """
        Nobody is at a {{ stop }} until `opens`. Get there sooner and the driver just sits, on the
        clock, and starts the service when it opens.
        """,
    )
    code = """
        # This is part of the timetable above.
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            route.not_before = [stop["opens"] for stop in route.stops]


class ByHand(Rule):
    title = "unloading by hand"
    choices = {"minutes": (2, 3, 4)}
    wordings = (
        """
        With a {{ vehicle }} whose `lift` is 0, the service at each {{ stop }} takes {{ minutes }}
        minutes longer for each {{ unit }} of its `load`.
        """,
        """
        Where `lift` is 0, {{ minutes }} minutes per {{ unit }} of `load` shall be added to the
        `service` of every {{ stop }} on that {{ vehicle }}'s route.
        """,
        """
        No lift means carrying it all in: on a {{ vehicle }} with `lift` 0, allow `service` plus
        {{ minutes }} minutes for every {{ unit }} of the `load` at each {{ stop }}.
        """,
    )
    code = """
        # This is part of the timetable above.
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            if route.vehicle["lift"] == 0:
                for position, stop in enumerate(route.stops):
                    route.stays[position] += params["minutes"] * stop["load"]


class Checkpoints(Rule):
    title = "crossing between zones"
    choices = {"minutes": (25, 30, 40)}
    wordings = (
        """
        A leg from one {{ stop }} to another in a different `zone` takes {{ minutes }} minutes
        longer. Legs from or to the base are not affected.
        """,
        """
        {{ minutes }} minutes shall be added to the `minutes` of every leg that joins two
        {{ stop }}s of unlike `zone`. The base lies in no zone, and its legs are exempt.
        """,
        """
        Driving from a {{ stop }} in one `zone` straight to a {{ stop }} in the other always loses
        {{ minutes }} minutes in traffic. That never happens on the way out of the base or back.
        """,
    )
    code = """
        # This is part of the timetable above.
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            for position, (here, there) in enumerate(pairwise(route.stops), 1):
                if here["zone"] != there["zone"]:
                    route.drives[position] += params["minutes"]


class RushHour(Rule):
    title = "rush hour"
    choices = {"until": (45, 60, 75), "minutes": (20, 25, 30)}
    test_only = True
    wordings = (
        """
        Any leg that a {{ vehicle }} sets out on before minute {{ until }} takes {{ minutes }}
        minutes longer, on top of any other delay. It may not wait for the rush to pass.
        """,
        """
        A further {{ minutes }} minutes shall be added to each leg whose departure is earlier than
        minute {{ until }}. Departures cannot be put off to avoid this.
        """,
        """
        The roads are jammed until minute {{ until }}. Pull away before then, from the base or a
        {{ stop }}, and that leg takes an extra {{ minutes }} minutes, whatever else slows it.
        Drivers never hang back to dodge it.
        """,
    )
    code = """
        # This is part of the timetable above.
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            route.rush = (params["until"], params["minutes"])


class Overtime(Rule):
    title = "overtime"
    choices = {"minutes": (30, 35, 40), "rate": (0.2, 0.3, 0.5)}
    wordings = (
        """
        A route may last up to {{ minutes }} minutes longer than its {{ vehicle }}'s `shift`. Each
        minute beyond `shift` costs {{ rate }} dollars on top of `wage`.
        """,
        """
        The duration of a route may exceed `shift` by at most {{ minutes }} minutes, at a premium of
        {{ rate }} dollars per excess minute in addition to `wage`.
        """,
        """
        Drivers will stay as much as {{ minutes }} minutes past their `shift`, if those minutes pay
        `wage` plus {{ rate }} dollars each.
        """,
    )
    code = """
        longest = {v: vehicles[v]["shift"] + {{ minutes }} for v in vehicles}
        for v, tour in routes:
            price[v, tour] += {{ rate }} * max(0, duration[v, tour] - vehicles[v]["shift"])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            route.most_minutes += params["minutes"]
            check.add(params["rate"] * max(0, route.duration - route.vehicle["shift"]))


class Lateness(Rule):
    title = "late service"
    choices = {"rate": (0.6, 0.8, 0.9)}
    wordings = (
        """
        Each {{ stop }} that is served costs {{ rate }} dollars for every minute by which its
        service begins after its `due`.
        """,
        """
        Damages of {{ rate }} dollars a minute accrue from the `due` of a {{ stop }} until its
        service begins, if that is later. None accrue for one that is skipped.
        """,
        """
        We can start serving a {{ stop }} after its `due`, but each minute late is {{ rate }}
        dollars. Ones that we skip are not counted as late.
        """,
    )
    code = """
        late = {r: [max(0, t - stops[s]["due"]) for s, t in begins[r].items()] for r in routes}
        for r in routes:
            price[r] += {{ rate }} * sum(late[r])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            check.add(params["rate"] * sum(route.delays))


class Forgiveness(Rule):
    title = "one delay forgiven"
    requires = ("lateness",)
    wordings = (
        """
        On each route, the per-minute charge for late service is waived for the one {{ stop }} with
        the longest delay.
        """,
        """
        By way of exception, the largest of the late-service charges on each route is not payable.
        In a tie only one is waived.
        """,
        """
        Every driver gets one excuse: we pay no late-service charge for the {{ stop }} where that
        driver is the most minutes late, only for the others.
        """,
    )
    code = """
        for r in routes:
            price[r] -= {{ rules.lateness.rate }} * max(late[r])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            check.add(-state.rules["lateness"]["rate"] * max(route.delays))


class Freshness(Rule):
    title = "freshness"
    choices = {"minutes": (40, 50, 60)}
    wordings = (
        """
        At a {{ stop }} with `perishable` 1, service must begin at most {{ minutes }} minutes after
        the {{ vehicle }} left the base.
        """,
        """
        A {{ stop }} whose `perishable` is 1 may be served only if its service begins no later than
        {{ minutes }} minutes after the `start` of the {{ vehicle }}.
        """,
        """
        Where `perishable` is 1, the goods keep for {{ minutes }} minutes from leaving the base.
        Begin the service by then, or do not go there.
        """,
    )
    code = """
        for v, tour in routes:
            spoils = vehicles[v]["start"] + {{ minutes }}
            if any(stops[s]["perishable"] and begins[v, tour][s] > spoils for s in tour):
                use[v, tour].UB = 0
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            for stop, minute in zip(route.stops, route.begins, strict=True):
                if stop["perishable"]:
                    place = f"{state.words.stop} {stop['stop']}"
                    check.at_most(minute - route.vehicle["start"], params["minutes"], place)


class MinimumPay(Rule):
    title = "minimum pay"
    choices = {"minutes": (110, 130, 150)}
    wordings = (
        """
        A {{ vehicle }} that goes out is paid its `wage` for at least {{ minutes }} minutes, even if
        its route is shorter.
        """,
        """
        For `wage` alone, every route that is driven is deemed to last no less than {{ minutes }}
        minutes.
        """,
        """
        Calling a driver in means paying `wage` for {{ minutes }} minutes or the route's real
        duration, whichever is more. One who stays home gets nothing.
        """,
    )
    code = """
        for v, tour in routes:
            price[v, tour] += vehicles[v]["wage"] * max(0, {{ minutes }} - duration[v, tour])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            check.add(
                route.vehicle["wage"] * (max(route.duration, params["minutes"]) - route.duration)
            )


class LastReturn(Rule):
    title = "last return"
    choices = {"rate": (0.4, 0.5, 0.6)}
    wordings = (
        """
        The base is staffed from minute 0 until the last {{ vehicle }} that went out is back, at
        {{ rate }} dollars a minute.
        """,
        """
        A single charge applies, of {{ rate }} dollars times the latest minute at which any route
        ends at the base.
        """,
        """
        The dispatcher is in from minute 0 and goes home when every {{ vehicle }} that left has
        returned. Each minute of that costs {{ rate }} dollars.
        """,
    )
    code = """
        closes = model.addVar(name="closes")
        for v in vehicles:
            back = gp.quicksum((vehicles[v]["start"] + duration[r]) * use[r] for r in routes_of[v])
            model.addConstr(closes >= back, name="last_return")
        cost += {{ rate }} * closes
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        returns = (route.vehicle["start"] + route.duration for route in state.routes)
        check.add(params["rate"] * max(returns, default=0))


class EvenRoutes(Rule):
    title = "even routes"
    choices = {"rate": (0.2, 0.25, 0.3)}
    wordings = (
        """
        Take the longest and the shortest route duration, counting 0 for a {{ vehicle }} that stays
        at the base. Each minute of difference costs {{ rate }} dollars.
        """,
        """
        A charge of {{ rate }} dollars per minute applies to the spread between the greatest and
        least actual duration, over all {{ vehicle }}s. An unused one has duration 0.
        """,
        """
        Drivers compare their days. Add {{ rate }} dollars for each minute that the one who is out
        longest is out more than the one who is out least, even if that one never leaves.
        """,
    )
    code = """
        minutes_out = {v: gp.quicksum(duration[r] * use[r] for r in routes_of[v]) for v in vehicles}
        spread = model.addVar(name="spread")
        for v, other in itertools.permutations(vehicles, 2):
            model.addConstr(spread >= minutes_out[v] - minutes_out[other], name="spread")
        cost += {{ rate }} * spread
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        minutes = [route.duration for route in state.routes]
        shortest = min(minutes) if len(minutes) == len(state.vehicles) else 0
        check.add(params["rate"] * (max(minutes, default=0) - shortest))
