"""Rules on when items leave, and on what customers are owed."""

from collections import Counter

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


class ReadyTimes(Rule):
    title = "ready times"
    wordings = (
        """
        A {{ item }} may go only in a {{ vehicle }} whose `departure` is at or after its `ready`
        hour.
        """,
        """
        No {{ item }} shall be assigned to a {{ vehicle }} with a `departure` earlier than the
        {{ item }}'s `ready`.
        """,
        """
        We cannot load what is not finished: the `departure` of a {{ vehicle }} must not come before
        the `ready` hour of anything in it. The same hour is fine.
        """,
    )
    code = """
        for i, v in put:
            {% if "rush" in rules %}
            if items[i]["ready"] - {{ rules.rush.hours }} > vehicles[v]["departure"]:
            {% else %}
            if items[i]["ready"] > vehicles[v]["departure"]:
            {% endif %}
                model.addConstr(put[i, v] == 0, name="not_ready")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        allowed = state.rules["rush"]["hours"] if "rush" in state.rules else 0
        for name, load in state.loads.items():
            for item in load:
                early = item["ready"] - state.vehicles[name]["departure"]
                check.at_most(early, allowed, f"{state.words.item} {item['item']}")


class Rush(Rule):
    title = "rush jobs"
    choices = {"hours": (2, 3, 4), "rate": (3, 4, 6)}
    requires = ("ready_times",)
    wordings = (
        """
        A {{ item }} may leave up to {{ hours }} hours before its `ready` hour after all, at
        {{ rate }} dollars for each hour that it is early.
        """,
        """
        By way of exception, `departure` may precede the `ready` of a {{ item }} by at most
        {{ hours }} hours, for {{ rate }} dollars per {{ item }} and hour.
        """,
        """
        The shop can hurry any {{ item }} by as much as {{ hours }} hours to catch a {{ vehicle }}.
        Each hour between that `departure` and its `ready` costs {{ rate }} dollars.
        """,
    )
    code = """
        for i, v in put:
            cost += {{ rate }} * max(0, items[i]["ready"] - vehicles[v]["departure"]) * put[i, v]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, load in state.loads.items():
            leaves = state.vehicles[name]["departure"]
            check.add(
                params["rate"]
                * sum(item["ready"] - leaves for item in load if item["ready"] > leaves)
            )


class Lateness(Rule):
    title = "late departures"
    choices = {"rate": (8, 10, 14)}
    wordings = (
        """
        Each loaded {{ item }} costs {{ rate }} dollars for every hour by which the `departure` of
        its {{ vehicle }} is after its `due`.
        """,
        """
        Damages of {{ rate }} dollars per {{ item }} and hour accrue from `due` until the
        `departure` of its {{ vehicle }}, if that is later. They do not apply to what stays behind.
        """,
        """
        A {{ item }} can go on a {{ vehicle }} that leaves after its `due` hour, but each hour late
        is {{ rate }} dollars. Ones that we do not load are not counted as late.
        """,
    )
    code = """
        for i, v in put:
            cost += {{ rate }} * max(0, vehicles[v]["departure"] - items[i]["due"]) * put[i, v]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, load in state.loads.items():
            leaves = state.vehicles[name]["departure"]
            check.add(
                params["rate"] * sum(leaves - item["due"] for item in load if leaves > item["due"])
            )


class DockTime(Rule):
    title = "time at the dock"
    choices = {"minutes": (30, 35, 40), "rate": (1.2, 1.5, 2)}
    wordings = (
        """
        Loading a {{ vehicle }} takes the sum of its {{ item }}s' `handling` minutes. Each minute
        beyond {{ minutes }}, for each {{ vehicle }}, costs {{ rate }} dollars.
        """,
        """
        Every {{ vehicle }} has {{ minutes }} free minutes at the dock. Detention of {{ rate }}
        dollars a minute is due on the total `handling` of its load in excess of that.
        """,
        """
        Drivers wait {{ minutes }} minutes for nothing. If the `handling` of what goes in one
        {{ vehicle }} adds up to more, the rest is {{ rate }} dollars a minute.
        """,
    )
    code = """
        detention = model.addVars(vehicles, name="detention")
        for v in vehicles:
            minutes = gp.quicksum(items[i]["handling"] * put[i, v] for i in items)
            model.addConstr(minutes <= {{ minutes }} * used[v] + detention[v], name="dock_time")
        cost += {{ rate }} * detention.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for load in state.loads.values():
            check.add(
                params["rate"] * max(0, sum(item["handling"] for item in load) - params["minutes"])
            )


class CompleteOrders(Rule):
    title = "complete orders"
    choices = {"bonus": (20, 30, 40)}
    wordings = (
        """
        Each `customer` all of whose {{ item }}s are loaded, in whichever {{ vehicle }}s, earns us
        {{ bonus }} dollars off the total cost.
        """,
        """
        A credit of {{ bonus }} dollars is deducted for every `customer` in the file none of whose
        {{ item }}s stays behind.
        """,
        """
        When a `customer` gets every one of its {{ item }}s, together or not, we collect a
        {{ bonus }} dollar bonus. Count it against the costs.
        """,
    )
    code = """
        complete = model.addVars(orders, name="complete")
        for i in items:
            model.addConstr(complete[items[i]["customer"]] <= put.sum(i, "*"), name="complete")
        cost -= {{ bonus }} * complete.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        everyone = {item["customer"] for item in state.items.values()}
        check.add(-params["bonus"] * len(everyone - {item["customer"] for item in state.left}))


class OneDelivery(Rule):
    title = "one delivery"
    wordings = (
        """
        All the loaded {{ item }}s of a `customer` must be in the same {{ vehicle }}. Others of its
        {{ item }}s may stay behind.
        """,
        """
        No `customer` shall be served by more than one {{ vehicle }}, though an order need not be
        shipped in full.
        """,
        """
        Each `customer` will open the gate only once, so whatever we do send it has to come in a
        single {{ vehicle }}.
        """,
    )
    code = """
        serves = model.addVars(orders, vehicles, vtype=GRB.BINARY, name="serves")
        model.addConstrs((serves.sum(c, "*") <= 1 for c in orders), name="one_delivery")
        for i, v in put:
            model.addConstr(put[i, v] <= serves[items[i]["customer"], v], name="serves")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        visits = Counter(
            c for load in state.loads.values() for c in sorted({item["customer"] for item in load})
        )
        for customer, count in visits.items():
            check.at_most(count, 1, f"customer {customer}")


class WorstBacklog(Rule):
    title = "worst backlog"
    choices = {"rate": (0.08, 0.1, 0.12)}
    test_only = True
    wordings = (
        """
        For each `customer`, add up the `weight` that stays behind. The largest of these totals
        costs {{ rate }} dollars per kg.
        """,
        """
        In addition to each `penalty`, {{ rate }} dollars are charged, once, per kg of the greatest
        total `weight` left behind for any one `customer`.
        """,
        """
        The `customer` with the most kg still on our floor will complain, and that costs {{ rate }}
        dollars for each of those kg. In a tie, count only one.
        """,
    )
    code = """
        backlog = model.addVar(name="backlog")
        for c in orders:
            left = gp.quicksum(items[i]["weight"] * (1 - put.sum(i, "*")) for i in orders[c])
            model.addConstr(backlog >= left, name="backlog")
        cost += {{ rate }} * backlog
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        waiting: Counter[str] = Counter()
        for item in state.left:
            waiting[item["customer"]] += item["weight"]
        check.add(params["rate"] * max(waiting.values(), default=0))


class Storage(Rule):
    title = "storage"
    choices = {"free": (2, 3, 4), "rate": (4, 5, 7)}
    wordings = (
        """
        We can store {{ free }} cubic metres of what stays behind for free. Each further cubic metre
        of its total listed `volume` costs {{ rate }} dollars.
        """,
        """
        Storage is charged at {{ rate }} dollars per cubic metre on the summed `volume`, as in the
        file, of all {{ item }}s not loaded, after a free allowance of {{ free }}.
        """,
        """
        Whatever we do not load needs shelving. By the `volume` on file, the first {{ free }} cubic
        metres in all are free, and the rest are {{ rate }} dollars each.
        """,
    )
    code = """
        stored = model.addVar(name="stored")
        remaining = gp.quicksum(items[i]["volume"] * (1 - put.sum(i, "*")) for i in items)
        model.addConstr(remaining <= {{ free }} + stored, name="storage")
        cost += {{ rate }} * stored
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(
            params["rate"] * max(0, sum(item["volume"] for item in state.left) - params["free"])
        )
