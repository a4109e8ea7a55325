"""Rules of the trade with the supplier and with customers."""

from text2opt.generation.composed.families.production.line import TRACE, a_period_later, place
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck, exceeds


class LeadTime(Rule):
    title = "supplier's lead time"
    wordings = (
        """
        What we buy in one {{ period }} enters stock only in the next. It is not stock on the way,
        nothing is on the way at the start, and a purchase in the last {{ period }} never arrives.
        """,
        """
        Purchases are delivered, and become stock, one {{ period }} after they are ordered, hence
        none in {{ period }} 1. For every other purpose they count as bought in the {{ period }} of
        the order, even if delivery falls after the plan's end.
        """,
        """
        The supplier takes a {{ period }} to deliver: buy in {{ period }} 1, and it turns up as
        fresh stock in {{ period }} 2, and so on. We have no earlier orders open, and one from the
        last {{ period }} is paid for but comes too late.
        """,
    )
    code = """
        received = {(p, t): buy[p, t - 1] if t > 1 else 0 for p, t in orders}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.received = {name: a_period_later(bought) for name, bought in state.buy.items()}


class BulkDiscount(Rule):
    title = "bulk discount"
    choices = {"share": (0.1, 0.15, 0.2)}
    wordings = (
        """
        If we buy at least `bulk` of a {{ product }} over the whole plan, every {{ unit }} bought of
        it is {{ share|percent }} cheaper than `buy_price`.
        """,
        """
        Where total purchases of one {{ product }} across all {{ period }}s reach or exceed its
        `bulk`, its `buy_price` is reduced by {{ share|percent }} on all of them, from the first
        {{ unit }}.
        """,
        """
        The supplier gives {{ share|percent }} off `buy_price`, and not just on the excess, for any
        {{ product }} whose orders add up to `bulk` or more by the end of the plan.
        """,
    )
    code = """
        for p, product in products.items():
            in_bulk = model.addVar(vtype=GRB.BINARY, name="in_bulk")
            discounted = model.addVar(name="discounted")
            model.addConstr(discounted <= buy.sum(p, "*"), name="discounted")
            model.addConstr(discounted >= product["bulk"] * in_bulk, name="bulk")
            model.addConstr(discounted <= last * product["buy_limit"] * in_bulk, name="no_bulk")
            cost -= {{ share }} * product["buy_price"] * discounted
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            if not exceeds(row["bulk"], total := sum(state.buy[name].values())):
                check.add(-params["share"] * row["buy_price"] * total)


class MinimumOrder(Rule):
    title = "minimum order"
    choices = {"least": (15, 20, 25), "fee": (15, 25, 40)}
    wordings = (
        """
        In a {{ period }} in which we buy anything, we must buy at least {{ least }} {{ unit }}s of
        all {{ product }}s together, and pay {{ fee }} dollars for carriage.
        """,
        """
        The total ordered from the supplier in a {{ period }} shall be either nil or at least
        {{ least }} {{ unit }}s. Each {{ period }} with an order bears one fee of {{ fee }} dollars.
        """,
        """
        The supplier's lorry costs {{ fee }} dollars for every {{ period }} in which we order, and
        will not come for less than {{ least }} {{ unit }}s, in any mix of {{ product }}s.
        """,
    )
    code = """
        ordering = model.addVars(periods, vtype=GRB.BINARY, name="ordering")
        for t in periods:
            model.addConstr(buy.sum("*", t) >= {{ least }} * ordering[t], name="minimum_order")
            for p in products:
                model.addConstr(buy[p, t] <= products[p]["buy_limit"] * ordering[t], name="order")
        cost += {{ fee }} * ordering.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for period in state.periods:
            if (total := sum(bought[period] for bought in state.buy.values())) > TRACE:
                check.at_least(total, params["least"], f"{state.words.period} {period}")
                check.add(params["fee"])


class MakeOrBuy(Rule):
    title = "make or buy"
    test_only = True
    wordings = (
        """
        In any one {{ period }} a {{ product }} may be made or ordered from the supplier, but not
        both.
        """,
        """
        No order for a {{ product }} shall be placed with the supplier in a {{ period }} in which a
        lot of that {{ product }} is made.
        """,
        """
        The supplier borrows our paperwork for a {{ product }} in the {{ period }} when we order it,
        so we cannot make that {{ product }} ourselves in the same {{ period }}.
        """,
    )
    code = """
        for p, t in orders:
            offered = products[p]["buy_limit"] * (1 - runs[p, t])
            model.addConstr(buy[p, t] <= offered, name="make_or_buy")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for period, names in state.lots.items():
            for name in names:
                check.at_most(state.buy[name][period], TRACE, place(state, name, period))


class Backlog(Rule):
    title = "late shipments"
    choices = {"rate": (1.5, 2, 3)}
    wordings = (
        """
        Demand that is not shipped now waits, and may be shipped in any later {{ period }} on top of
        that {{ period }}'s `demand`. Each {{ unit }} waiting at the end of a {{ period }} other
        than the last costs {{ rate }} dollars. Only what still waits after the last is lost and
        costs `penalty`. Each {{ period }}'s shipment must still be at least `firm`.
        """,
        """
        Unshipped demand is carried forward rather than lost: a {{ period }}'s shipment is at least
        `firm`, and at most its `demand` plus the arrears of that {{ product }}. All arrears cost
        {{ rate }} dollars per {{ unit }} each time they are carried into the next {{ period }}.
        Those left at the plan's end are lost, and bear `penalty` alone at that point.
        """,
        """
        Customers never cancel, so we can catch up later on demand that we missed, though never ship
        ahead of it or less than `firm`. We credit them {{ rate }} dollars for every {{ unit }}
        outstanding at the close of each {{ period }} but the last. After the last, whatever is
        outstanding counts as lost, at `penalty`.
        """,
    )
    code = """
        for p, t in orders:
            if t > 1:
                waiting = due[p, t - 1] - ship[p, t - 1]
                due[p, t] += waiting
                cost += {{ rate }} * waiting
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, shipped in state.ship.items():
            arrears = 0
            for period in state.periods:
                check.add(params["rate"] * arrears)
                state.due[name, period] += arrears
                arrears += state.orders[name, period]["demand"] - shipped[period]


class WorstService(Rule):
    title = "worst-served {{ product }}"
    choices = {"rate": (10, 15, 25)}
    wordings = (
        """
        Add up each {{ product }}'s lost demand over the plan. The largest of these totals costs a
        further {{ rate }} dollars per {{ unit }}.
        """,
        """
        On top of `penalty`, {{ rate }} dollars are due per {{ unit }} of the greatest shortfall of
        any one {{ product }}, a shortfall being its total `demand` less its total shipments.
        """,
        """
        Customers judge us by the {{ product }} of which we lose the most {{ unit }}s over the whole
        plan. For that one only (just one, in a tie), each lost {{ unit }} costs {{ rate }} dollars
        extra.
        """,
    )
    code = """
        worst_loss = model.addVar(name="worst_loss")
        model.addConstrs((worst_loss >= lost[p] for p in products), name="worst_loss")
        cost += {{ rate }} * worst_loss
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        shortfall = dict.fromkeys(state.products, 0)
        for (name, period), order in state.orders.items():
            shortfall[name] += order["demand"] - state.ship[name][period]
        check.add(params["rate"] * max(shortfall.values()))


class FullOrders(Rule):
    title = "bonus for full orders"
    choices = {"bonus": (40, 60, 90)}
    wordings = (
        """
        For each {{ period }} in which every {{ product }}'s shipment is at least that
        {{ period }}'s `demand`{% if "backlog" in rules %} (late {{ unit }}s count towards
        it){% endif %}, a bonus of {{ bonus }} dollars comes off our cost.
        """,
        """
        A credit of {{ bonus }} dollars is earned per {{ period }}, provided that no {{ product }}
        is shipped in a smaller quantity than its `demand` for that
        {{ period }}{% if "backlog" in rules %}, regardless of any arrears{% endif %}.
        """,
        """
        Ship at least the {{ period }}'s own `demand` figure for all
        {{ product }}s{% if "backlog" in rules %}, whether or not older demand is still
        waiting{% endif %}, and customers pay us {{ bonus }} dollars for that {{ period }}. Subtract
        it from the cost.
        """,
    )
    code = """
        in_full = model.addVars(periods, vtype=GRB.BINARY, name="in_full")
        for p, t in orders:
            model.addConstr(ship[p, t] >= orders[p, t]["demand"] * in_full[t], name="in_full")
        cost -= {{ bonus }} * in_full.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        short = {
            t
            for (name, t), order in state.orders.items()
            if exceeds(order["demand"], state.ship[name][t])
        }
        check.add(-params["bonus"] * (len(state.periods) - len(short)))
