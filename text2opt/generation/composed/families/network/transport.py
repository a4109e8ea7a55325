"""Rules on the feeds into a network's depots, and on the lanes out of them."""

import math

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck, exceeds


class TransitLoss(Rule):
    title = "losses on the road"
    choices = {"share": (0.01, 0.02, 0.03)}
    wordings = (
        """
        In each of a lane's `hours`, {{ share | percent }} of what is still on board is lost, so
        losses compound. A {{ customer }} receives only what is left; lanes are charged on the
        tonnes sent. Feeds lose nothing.
        """,
        """
        Tonnes sent on a lane shrink by {{ share | percent }} per hour, compounded over its `hours`.
        `firm`, `demand` and shortfalls count what is received, and freight counts what is sent.
        There is no loss on feeds.
        """,
        """
        On the way to a {{ customer }} we lose {{ share | percent }} of the remaining load every
        hour, for all of the lane's `hours`. We pay to haul what sets off, but only what arrives
        counts as received. Feeds lose nothing.
        """,
    )
    code = """
        arrives = {lane: (1 - {{ share }}) ** lanes[lane]["hours"] for lane in lanes}
        received = {c: gp.quicksum(arrives[d, c] * send[d, c] for d in depots) for c in customers}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (depot, customer), lane in state.lanes.items():
            left = state.sent[depot, customer]
            for _ in range(lane["hours"]):
                state.received[customer] -= params["share"] * left
                left -= params["share"] * left


class BulkFreight(Rule):
    title = "bulk freight"
    choices = {"tonnes": (45, 55, 65), "share": (0.3, 0.4, 0.5)}
    wordings = (
        """
        A feed that carries at least {{ tonnes }} tonnes gets {{ share | percent }} off its
        `freight` on all of its tonnes.
        """,
        """
        Where the tonnage from one {{ plant }} to one {{ depot }} is {{ tonnes }} or more, the
        `freight` of that feed is reduced by {{ share | percent }}, from the first tonne.
        """,
        """
        Reach {{ tonnes }} tonnes on a single feed and the haulier knocks {{ share | percent }} off
        the whole `freight` bill for that feed, not just off the excess.
        """,
    )
    code = """
        bulk = model.addVars(plants, depots, name="bulk")
        is_bulk = model.addVars(plants, depots, vtype=GRB.BINARY, name="is_bulk")
        for p, d in feeds:
            model.addConstr(bulk[p, d] <= feed[p, d], name="bulk_part")
            model.addConstr(bulk[p, d] >= {{ tonnes }} * is_bulk[p, d], name="bulk_least")
            model.addConstr(bulk[p, d] <= most_intake[d] * is_bulk[p, d], name="bulk_most")
            cost -= {{ share }} * feeds[p, d]["freight"] * bulk[p, d]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (plant, depot), feed in state.feeds.items():
            tonnes = state.inbound[plant][depot]
            if not exceeds(params["tonnes"], tonnes):
                check.add(-params["share"] * feed["freight"] * tonnes)


class WholeTrucks(Rule):
    title = "whole trucks"
    choices = {"tonnes": (24, 28, 32), "fee": (90, 120, 150)}
    wordings = (
        """
        Each feed needs enough whole trucks of {{ tonnes }} tonnes for what it carries. A truck
        costs {{ fee }} dollars, full or not, on top of `freight`.
        """,
        """
        In addition to `freight`, every started load of {{ tonnes }} tonnes on each feed is charged
        at {{ fee }} dollars.
        """,
        """
        Trucks from a {{ plant }} to a {{ depot }} hold {{ tonnes }} tonnes and serve just that one
        feed. Besides `freight` we pay {{ fee }} dollars a truck, even for one that is partly empty.
        """,
    )
    code = """
        trucks = model.addVars(plants, depots, vtype=GRB.INTEGER, name="trucks")
        model.addConstrs((feed[f] <= {{ tonnes }} * trucks[f] for f in feeds), name="trucks")
        cost += {{ fee }} * trucks.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for plant, depot in state.feeds:
            loads = state.inbound[plant][depot] / params["tonnes"]
            full = math.floor(loads)
            check.add(params["fee"] * (full + exceeds(loads, full)))


class LaneFee(Rule):
    title = "lane fees"
    wordings = (
        """
        Each lane on which anything is sent costs its `fee` once, on top of `freight`.
        """,
        """
        The `fee` of a lane is payable in full if any tonnage is sent on it, and not otherwise.
        """,
        """
        Sending even a little from a {{ depot }} to a {{ customer }} means paying that lane's `fee`,
        one time.
        """,
    )
    code = """
        cost += gp.quicksum(lanes[lane]["fee"] * used[lane] for lane in lanes)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(sum(state.lanes[lane]["fee"] for lane in state.used))


class FeeWaiver(Rule):
    title = "waived lane fees"
    choices = {"tonnes": (20, 24, 28)}
    requires = ("lane_fee",)
    wordings = (
        """
        A lane's `fee` is waived if at least {{ tonnes }} tonnes are sent on it.
        """,
        """
        By way of exception, no `fee` is payable for a lane on which {{ tonnes }} tonnes or more are
        sent.
        """,
        """
        Hauliers drop the `fee` on any lane where we load {{ tonnes }} tonnes or more at the
        {{ depot }}.
        """,
    )
    code = """
        waived = model.addVars(depots, customers, vtype=GRB.BINARY, name="waived")
        for lane in lanes:
            model.addConstr(send[lane] >= {{ tonnes }} * waived[lane], name="waiver")
            model.addConstr(waived[lane] <= used[lane], name="waiver_if_used")
            cost -= lanes[lane]["fee"] * waived[lane]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for lane, tonnes in state.sent.items():
            if not exceeds(params["tonnes"], tonnes):
                check.add(-state.lanes[lane]["fee"])


class SmallestLoad(Rule):
    title = "smallest load"
    choices = {"tonnes": (14, 16, 18)}
    wordings = (
        """
        On each lane, send either nothing or at least {{ tonnes }} tonnes.
        """,
        """
        No lane shall be used for a consignment of less than {{ tonnes }} tonnes, as weighed when it
        is sent.
        """,
        """
        Drivers will not leave a {{ depot }} for a {{ customer }} with under {{ tonnes }} tonnes. An
        unused lane is fine.
        """,
    )
    code = """
        model.addConstrs((send[lane] >= {{ tonnes }} * used[lane] for lane in lanes), name="least")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for depot, customer in state.used:
            check.at_least(
                state.sent[depot, customer], params["tonnes"], f"lane {depot} to {customer}"
            )


class LaneLimit(Rule):
    title = "lane limits"
    wordings = (
        """
        At most `limit` tonnes may be sent on each lane.
        """,
        """
        The tonnage sent on a lane shall not exceed its `limit`.
        """,
        """
        Hauliers will load up to `limit` tonnes on a lane, and no more.
        """,
    )
    code = """
        lane_limit = {lane: lanes[lane]["limit"] for lane in lanes}
        {% if "spot_market" not in rules %}
        model.addConstrs((send[lane] <= lane_limit[lane] for lane in lanes), name="lane_limit")
        {% endif %}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        if "spot_market" not in state.rules:
            for (depot, customer), lane in state.lanes.items():
                check.at_most(
                    state.sent[depot, customer], lane["limit"], f"lane {depot} to {customer}"
                )


class SpotMarket(Rule):
    title = "spot market"
    choices = {"rate": (2, 3, 5)}
    requires = ("lane_limit",)
    wordings = (
        """
        A lane's `limit` may be exceeded after all, by any amount, at {{ rate }} dollars extra for
        each tonne sent above it.
        """,
        """
        Notwithstanding the `limit` of a lane, further tonnage may be sent on it at a surcharge of
        {{ rate }} dollars per excess tonne.
        """,
        """
        When a lane is at its `limit` we can always find a spot truck. Tonnes sent past the `limit`
        just cost {{ rate }} dollars more each.
        """,
    )
    code = """
        spot = model.addVars(depots, customers, name="spot")
        for lane in lanes:
            model.addConstr(send[lane] <= lane_limit[lane] + spot[lane], name="lane_limit")
        cost += {{ rate }} * spot.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for lane, tonnes in state.sent.items():
            check.add(params["rate"] * max(0, tonnes - state.lanes[lane]["limit"]))


class Duty(Rule):
    title = "border duty"
    choices = {"rate": (8, 11, 14)}
    wordings = (
        """
        Each tonne sent from a {{ depot }} to a {{ customer }} in another `region` pays {{ rate }}
        dollars of duty.
        """,
        """
        Duty of {{ rate }} dollars per tonne sent is levied on every lane whose {{ depot }} and
        {{ customer }} differ in `region`.
        """,
        """
        Serving a {{ customer }} from outside its own `region` adds {{ rate }} dollars of duty to
        every tonne that the {{ depot }} sends it.
        """,
    )
    code = """
        exported = {"north": 0, "south": 0}
        for d, c in lanes:
            if depots[d]["region"] != customers[c]["region"]:
                exported[depots[d]["region"]] += send[d, c]
        cost += {{ rate }} * sum(exported.values())
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.crossing = {"north": 0, "south": 0}
        for (depot, customer), tonnes in state.sent.items():
            destination = state.customers[customer]["region"]
            if state.depots[depot]["region"] != destination:
                state.crossing[destination] += tonnes
                check.add(params["rate"] * tonnes)


class Drawback(Rule):
    title = "two-way trade"
    choices = {"refund": (12, 15, 18)}
    requires = ("duty",)
    test_only = True
    wordings = (
        """
        Total the tonnes sent on lanes from north to south, and those from south to north. We are
        refunded {{ refund }} dollars per tonne of the smaller total.
        """,
        """
        A refund of {{ refund }} dollars per tonne is deducted from the cost, on the lesser of two
        totals: what northern {{ depot }}s send to southern {{ customer }}s, and what southern ones
        send to northern ones.
        """,
        """
        Customs like balanced trade. Each tonne sent on a lane from north to south that is matched
        by one sent from south to north gets us {{ refund }} dollars back for the pair.
        """,
    )
    code = """
        matched = model.addVar(name="matched")
        model.addConstrs((matched <= exported[region] for region in exported), name="matched")
        cost -= {{ refund }} * matched
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["refund"] * min(state.crossing.values()))


class Carbon(Rule):
    title = "carbon allowance"
    choices = {"allowance": (200, 250, 300), "rate": (1.5, 2, 3)}
    wordings = (
        """
        Multiply the tonnes on each feed, and those sent on each lane, by its `hours`, and add it
        all up. Each tonne-hour beyond {{ allowance }} costs {{ rate }} dollars.
        """,
        """
        The network has a free allowance of {{ allowance }} tonne-hours (tonnes sent times `hours`,
        over all feeds and lanes). Any excess is charged at {{ rate }} dollars each; nothing is paid
        for an unused allowance.
        """,
        """
        Our carbon bill goes by tonnes sent times `hours`, feeds and lanes together. The first
        {{ allowance }} are free, and the rest are {{ rate }} dollars apiece.
        """,
    )
    code = """
        tonne_hours = gp.quicksum(feeds[f]["hours"] * feed[f] for f in feeds)
        tonne_hours += gp.quicksum(lanes[lane]["hours"] * send[lane] for lane in lanes)
        excess = model.addVar(name="excess")
        model.addConstr(tonne_hours <= {{ allowance }} + excess, name="carbon")
        cost += {{ rate }} * excess
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        total = sum(state.inbound[p][d] * feed["hours"] for (p, d), feed in state.feeds.items())
        total += sum(tonnes * state.lanes[lane]["hours"] for lane, tonnes in state.sent.items())
        check.add(params["rate"] * max(0, total - params["allowance"]))
