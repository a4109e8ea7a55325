"""Rules on how a network's customers are served."""

from collections import Counter

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck, exceeds


class OneSource(Rule):
    title = "one source"
    wordings = (
        """
        Each {{ customer }} whose `tier` is `standard` may be sent goods from one {{ depot }} at
        most.
        """,
        """
        Deliveries to a {{ customer }} of `tier` `standard` shall not be split between {{ depot }}s.
        """,
        """
        A {{ customer }} with `standard` as its `tier` wants a single contact, so all that it gets
        must come from the same {{ depot }}.
        """,
    )
    code = """
        for c in customers:
            if customers[c]["tier"] == "standard":
                model.addConstr(used.sum("*", c) <= 1, name="one_source")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, count in Counter(customer for _, customer in state.used).items():
            if state.customers[name]["tier"] == "standard":
                check.at_most(count, 1, f"{state.words.customer} {name}")


class SecondSource(Rule):
    title = "second source"
    choices = {"share": (0.6, 0.7, 0.8)}
    wordings = (
        """
        No {{ depot }} may send more than {{ share | percent }} of all the tonnes that are sent to a
        {{ customer }} whose `tier` is `key`.
        """,
        """
        For each {{ customer }} of `tier` `key`, the tonnage sent from any one {{ depot }} is
        limited to {{ share | percent }} of the total sent to that {{ customer }}.
        """,
        """
        A {{ customer }} with `key` as its `tier` will not depend on one site. Of what we send it,
        at most {{ share | percent }} can set off from the same {{ depot }}.
        """,
    )
    code = """
        for d, c in lanes:
            if customers[c]["tier"] == "key":
                model.addConstr(send[d, c] <= {{ share }} * send.sum("*", c), name="second_source")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, customer in state.customers.items():
            if customer["tier"] == "key":
                parts = [sent[name] for sent in state.outbound.values()]
                check.at_most(
                    max(parts), params["share"] * sum(parts), f"{state.words.customer} {name}"
                )


class FullOrder(Rule):
    title = "complete orders"
    choices = {"bonus": (200, 280, 360)}
    wordings = (
        """
        Each {{ customer }} that receives its whole `demand` pays a bonus of {{ bonus }} dollars,
        which lowers the total cost.
        """,
        """
        A credit of {{ bonus }} dollars is set against the cost for every {{ customer }} that has no
        shortfall at all.
        """,
        """
        Fill the `demand` of a {{ customer }} to the last tonne received and we earn {{ bonus }}
        dollars; take that off the bill each time.
        """,
    )
    code = """
        complete = model.addVars(customers, vtype=GRB.BINARY, name="complete")
        for c in customers:
            optional = customers[c]["demand"] - customers[c]["firm"]
            promised = customers[c]["firm"] + optional * complete[c]
            model.addConstr(received[c] >= promised, name="complete")
        cost -= {{ bonus }} * complete.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, customer in state.customers.items():
            if not exceeds(customer["demand"], state.received[name]):
                check.add(-params["bonus"])


class WorstShortfall(Rule):
    title = "worst shortfall"
    choices = {"rate": (15, 20, 28)}
    wordings = (
        """
        The largest shortfall of any one {{ customer }}, in tonnes, costs a further {{ rate }}
        dollars per tonne.
        """,
        """
        In addition to each `penalty`, {{ rate }} dollars are charged, once, for each tonne of the
        greatest shortfall among the {{ customer }}s.
        """,
        """
        Whoever is left the most tonnes short of their `demand` complains. Add {{ rate }} dollars
        for each of those tonnes, counting just one {{ customer }} in a tie.
        """,
    )
    code = """
        worst = model.addVar(name="worst")
        for c in customers:
            model.addConstr(worst >= customers[c]["demand"] - received[c], name="worst")
        cost += {{ rate }} * worst
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        short = (row["demand"] - state.received[name] for name, row in state.customers.items())
        check.add(params["rate"] * max(0, *short))


class RegionalParity(Rule):
    title = "regional parity"
    choices = {"points": (2, 4, 6)}
    test_only = True
    wordings = (
        """
        For each `region`, take the tonnes that its {{ customer }}s receive as a percentage of their
        total `demand`. The two percentages may differ by at most {{ points }} points.
        """,
        """
        The fill rates of north and south shall lie within {{ points }} percentage points of each
        other. A fill rate is all that the {{ customer }}s of a `region` receive, over all their
        `demand`.
        """,
        """
        Neither `region` may be favoured: the percentage of its {{ customer }}s' combined `demand`
        that they receive can be no more than {{ points }} points ahead of the other's.
        """,
    )
    code = """
        filled = {}
        for region in ("north", "south"):
            local = [c for c in customers if customers[c]["region"] == region]
            wanted = sum(customers[c]["demand"] for c in local)
            filled[region] = 100 / wanted * gp.quicksum(received[c] for c in local)
        model.addConstr(filled["north"] - filled["south"] <= {{ points }}, name="north_ahead")
        model.addConstr(filled["south"] - filled["north"] <= {{ points }}, name="south_ahead")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        got: Counter[str] = Counter()
        asked: Counter[str] = Counter()
        for name, customer in state.customers.items():
            got[customer["region"]] += state.received[name]
            asked[customer["region"]] += customer["demand"]
        rates = [100 * got[region] / asked[region] for region in asked]
        check.at_most(max(rates), min(rates) + params["points"])


class Docks(Rule):
    title = "loading docks"
    choices = {"fee": (250, 320, 400)}
    wordings = (
        """
        Each {{ depot }} can send to as many {{ customer }}s as it has `docks` at no charge. Every
        further {{ customer }} to which it sends anything costs {{ fee }} dollars.
        """,
        """
        Where the number of lanes in use from a {{ depot }} exceeds its `docks`, each lane in excess
        is charged at {{ fee }} dollars.
        """,
        """
        Every {{ customer }} that a {{ depot }} serves ties up one dock there. Beyond its own
        `docks` it has to rent them, for {{ fee }} dollars each.
        """,
    )
    code = """
        rented = model.addVars(depots, name="rented")
        for d in depots:
            own = depots[d]["docks"] * is_open[d]
            model.addConstr(used.sum(d, "*") <= own + rented[d], name="docks")
        cost += {{ fee }} * rented.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, count in Counter(depot for depot, _ in state.used).items():
            check.add(params["fee"] * max(0, count - state.depots[name]["docks"]))
