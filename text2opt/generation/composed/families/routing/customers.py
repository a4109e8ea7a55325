"""Rules on who serves a stop, and in whose company."""

from collections import Counter

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


class RegularDriver(Rule):
    title = "regular driver"
    choices = {"fee": (15, 20, 25)}
    wordings = (
        """
        Each {{ stop }} that is served by a {{ vehicle }} other than its `regular` costs {{ fee }}
        dollars.
        """,
        """
        A goodwill credit of {{ fee }} dollars is owed to every {{ stop }} served, unless the
        {{ vehicle }} that serves it is the one named in `regular`.
        """,
        """
        People like a face that they know. Sending a {{ stop }} any {{ vehicle }} but its `regular`
        costs us {{ fee }} dollars; skipping it does not trigger this.
        """,
    )
    code = """
        for v, tour in routes:
            price[v, tour] += {{ fee }} * sum(stops[s]["regular"] != v for s in tour)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            strangers = [
                stop for stop in route.stops if stop["regular"] != route.vehicle["vehicle"]
            ]
            check.add(params["fee"] * len(strangers))


class FirstCall(Rule):
    title = "first call"
    choices = {"bonus": (15, 20, 30)}
    wordings = (
        """
        Each route whose first {{ stop }} has `priority` 1 earns {{ bonus }} dollars, which lowers
        the total cost.
        """,
        """
        A credit of {{ bonus }} dollars is deducted for every {{ stop }} with `priority` 1 that is
        the first on its route.
        """,
        """
        A {{ stop }} with `priority` 1 pays us {{ bonus }} dollars if a {{ vehicle }} comes to it
        straight from the base. Count that against our costs.
        """,
    )
    code = """
        for v, tour in routes:
            price[v, tour] -= {{ bonus }} * stops[tour[0]]["priority"]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["bonus"] * sum(route.stops[0]["priority"] == 1 for route in state.routes))


class Rivals(Rule):
    title = "rival chains"
    wordings = (
        """
        No route may include both a {{ stop }} of `chain` `red` and one of `chain` `blue`.
        """,
        """
        A {{ vehicle }} that serves any {{ stop }} whose `chain` is `red` shall serve none whose
        `chain` is `blue`.
        """,
        """
        The `red` and `blue` firms in the `chain` column refuse to share a {{ vehicle }}. Either
        will share with `green`.
        """,
    )
    code = """
        for v, tour in routes:
            if {"red", "blue"} <= {stops[s]["chain"] for s in tour}:
                use[v, tour].UB = 0
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            chains = [stop["chain"] for stop in route.stops]
            check.require("red" not in chains or "blue" not in chains, route.place)


class WholeChain(Rule):
    title = "whole chains"
    choices = {"bonus": (20, 30, 40)}
    wordings = (
        """
        Each `chain` in the file all of whose {{ stop }}s are served, by whichever {{ vehicle }}s,
        earns {{ bonus }} dollars off the total cost.
        """,
        """
        A credit of {{ bonus }} dollars is deducted for every `chain` that has {{ stop }}s and has
        none of them skipped.
        """,
        """
        Get to every {{ stop }} of a `chain`, on one route or several, and its head office pays us
        {{ bonus }} dollars. Count that against our costs.
        """,
    )
    code = """
        whole = model.addVars(sorted({stops[s]["chain"] for s in stops}), name="whole")
        model.addConstrs((whole[stops[s]["chain"]] <= served[s] for s in stops), name="whole")
        cost -= {{ bonus }} * whole.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        chains = {stop["chain"] for stop in state.stops.values()}
        check.add(-params["bonus"] * len(chains - {stop["chain"] for stop in state.skipped}))


class Paperwork(Rule):
    title = "paperwork"
    choices = {"fee": (20, 25, 30)}
    wordings = (
        """
        Each route costs {{ fee }} dollars for every different `chain` among its {{ stop }}s.
        """,
        """
        A documentation fee of {{ fee }} dollars is due per {{ vehicle }} and per `chain` of which
        it serves any {{ stop }}.
        """,
        """
        A driver needs one manifest for each `chain` on the route, however many of its {{ stop }}s
        that covers, and manifests are {{ fee }} dollars each.
        """,
    )
    code = """
        for v, tour in routes:
            price[v, tour] += {{ fee }} * len({stops[s]["chain"] for s in tour})
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        manifests = {(route.place, stop["chain"]) for route in state.routes for stop in route.stops}
        check.add(params["fee"] * len(manifests))


class NarrowAccess(Rule):
    title = "narrow access"
    wordings = (
        """
        A {{ stop }} may be served only by a {{ vehicle }} whose `width` is at most the {{ stop }}'s
        `gate`.
        """,
        """
        No {{ vehicle }} shall call at a {{ stop }} whose `gate` is less than its own `width`.
        """,
        """
        Check the entrances: if the `width` of a {{ vehicle }} is more than the `gate` of a
        {{ stop }}, it cannot go there. An exact fit is fine.
        """,
    )
    code = """
        for v, tour in routes:
            if any(stops[s]["gate"] < vehicles[v]["width"] for s in tour):
                use[v, tour].UB = 0
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for route in state.routes:
            for stop in route.stops:
                check.at_most(
                    route.vehicle["width"], stop["gate"], f"{route.place} at {stop['stop']}"
                )


class NeglectedZone(Rule):
    title = "neglected zone"
    choices = {"rate": (3, 4, 5)}
    test_only = True
    wordings = (
        """
        For each `zone`, add up the `load` of its skipped {{ stop }}s. The larger total costs
        {{ rate }} dollars per {{ unit }}.
        """,
        """
        In addition to each `penalty`, {{ rate }} dollars are charged, once, per {{ unit }} of the
        greatest total `load` left undelivered in any one `zone`.
        """,
        """
        The `zone` that misses out on the most `load` through skipped {{ stop }}s will complain, at
        {{ rate }} dollars for each of those {{ unit }}s. In a tie, count only one.
        """,
    )
    code = """
        neglect = model.addVar(name="neglect")
        for zone in ("inner", "outer"):
            local = [s for s in stops if stops[s]["zone"] == zone]
            missed = gp.quicksum(stops[s]["load"] * (1 - served[s]) for s in local)
            model.addConstr(neglect >= missed, name="neglect")
        cost += {{ rate }} * neglect
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        missed: Counter[str] = Counter()
        for stop in state.skipped:
            missed[stop["zone"]] += stop["load"]
        check.add(params["rate"] * max(missed.values(), default=0))
