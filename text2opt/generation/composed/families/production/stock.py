"""Rules of the store: spoilage, shelf life, space and stock targets."""

from text2opt.generation.composed.families.production.line import place
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


def closing_stock(state: State) -> dict[tuple[str, int], float]:
    """The stock of each product at the end of each period, which a bad plan may make negative."""
    levels = {}
    for name, row in state.products.items():
        level = row["opening"]
        for period in state.periods:
            level += state.output[name][period] + state.received[name][period]
            level -= state.ship[name][period]
            levels[name, period] = level
            level -= state.spoilage * level
    return levels


class Spoilage(Rule):
    title = "spoilage"
    choices = {"share": (0.04, 0.06, 0.1)}
    wordings = (
        """
        Between one {{ period }} and the next, {{ share|percent }} of the closing stock spoils, old
        and new alike. Closing stock is counted before this loss, and `opening` reaches {{ period }}
        1 whole.
        """,
        """
        Each {{ period }} after the first begins with the previous closing stock less
        {{ share|percent }}, the loss falling evenly on goods of every age. Charges and limits on
        closing stock apply before the deduction.
        """,
        """
        Whatever we carry into the next {{ period }} shrinks by {{ share|percent }}, and again each
        time that it is carried. That happens after the closing stock has been counted, and not to
        `opening` on its way into {{ period }} 1.
        """,
    )
    code = """
        kept = 1 - {{ share }}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.spoilage = params["share"]


class ShelfLife(Rule):
    title = "shelf life"
    wordings = (
        """
        Goods must be shipped at the latest `life` {{ period }}s after the one in which they entered
        stock: with a `life` of 1, in that {{ period }} or the next. We ship the oldest first, and
        `opening` counts as entering in {{ period }} 1. Goods whose deadline lies after the plan's
        end may stay.
        """,
        """
        The closing stock of every {{ period }}, the last included, shall hold only goods that
        entered stock in the latest `life` {{ period }}s, counting that {{ period }} itself. Stock
        leaves oldest first, `opening` is deemed to enter in {{ period }} 1, and nothing may be
        discarded to comply.
        """,
        """
        We always pick the oldest goods, made or bought, and no {{ unit }} may be there at more than
        `life` end-of-{{ period }} stock counts. `opening` meets its first count at the end of
        {{ period }} 1. Dumping old stock is not an option.
        """,
    )
    code = """
        for p, t in orders:
            if t > products[p]["life"]:
                recent = range(t - products[p]["life"] + 1, t + 1)
        {% if "spoilage" in rules %}
                fresh = sum(kept ** (t - s) * (output[p, s] + received[p, s]) for s in recent)
        {% else %}
                fresh = sum(output[p, s] + received[p, s] for s in recent)
        {% endif %}
                model.addConstr(stock[p, t] <= fresh, name="shelf_life")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            shelf = {1: row["opening"]}
            for period in state.periods:
                entering = state.output[name][period] + state.received[name][period]
                shelf[period] = shelf.get(period, 0) + entering
                wanted = state.ship[name][period]
                for entered, amount in shelf.items():
                    shelf[entered] -= (taken := min(amount, wanted))
                    wanted -= taken
                expired = shelf.get(period - row["life"], 0)
                check.at_most(expired, 0, place(state, name, period))
                shelf = {entered: left * (1 - state.spoilage) for entered, left in shelf.items()}


class Overflow(Rule):
    title = "outside storage"
    choices = {"rate": (1.2, 1.8, 2.5)}
    wordings = (
        """
        Closing stock takes `volume` pallet places per {{ unit }}. In each {{ period }}, every place
        that all {{ product }}s together need beyond `space` costs {{ rate }} dollars, pro rata and
        on top of `holding`.
        """,
        """
        Where the total `volume` of a {{ period }}'s closing stock exceeds its `space`, the excess
        is charged at {{ rate }} dollars per pallet place, fractions included, in addition to
        `holding`.
        """,
        """
        Our store has `space` places, and a {{ unit }} fills `volume` of them. What does not fit at
        the end of a {{ period }} goes next door, which adds {{ rate }} dollars a place (part places
        in proportion) to that {{ period }}'s usual `holding`.
        """,
    )
    code = """
        for t in periods:
            rented = model.addVar(name="rented")
            filled = gp.quicksum(products[p]["volume"] * stock[p, t] for p in products)
            model.addConstr(filled <= periods[t]["space"] + rented, name="space")
            cost += {{ rate }} * rented
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        free = {period: row["space"] for period, row in state.periods.items()}
        for (name, period), level in closing_stock(state).items():
            free[period] -= state.products[name]["volume"] * level
        check.add(-params["rate"] * sum(places for places in free.values() if places < 0))


class SafetyStock(Rule):
    title = "safety stock"
    choices = {"rate": (1.5, 2, 3)}
    wordings = (
        """
        For each {{ product }} and {{ period }}, the last included, every {{ unit }} by which
        closing stock falls short of `target` costs {{ rate }} dollars.
        """,
        """
        A charge of {{ rate }} dollars per missing {{ unit }} applies whenever a {{ product }} ends
        a {{ period }} with less than its `target` in stock. Stock above `target` earns nothing.
        """,
        """
        We like to have `target` of each {{ product }} on hand at the end of every {{ period }}.
        Going below is allowed, but count {{ rate }} dollars a {{ unit }} for the gap each time.
        """,
    )
    code = """
        missing = model.addVars(products, periods, name="missing")
        for p, t in orders:
            model.addConstr(stock[p, t] + missing[p, t] >= products[p]["target"], name="target")
        cost += {{ rate }} * missing.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (name, _), level in closing_stock(state).items():
            check.add(params["rate"] * max(0, state.products[name]["target"] - level))


class Handover(Rule):
    title = "stock at the end"
    choices = {"share": (0.5, 0.75, 1)}
    wordings = (
        """
        Each {{ product }} must end the last {{ period }} with at least {{ share|percent }} of its
        `opening` in stock.
        """,
        """
        The final closing stock of every {{ product }} shall be no less than {{ share|percent }} of
        its `opening`.
        """,
        """
        Do not leave the shelves bare for the next plan: when the last {{ period }} closes, we want
        {{ share|percent }} of `opening` or more, {{ product }} by {{ product }}.
        """,
    )
    code = """
        for p in products:
            model.addConstr(stock[p, last] >= {{ share }} * products[p]["opening"], name="handover")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        levels, end = closing_stock(state), len(state.periods)
        for name, row in state.products.items():
            check.at_least(
                levels[name, end], params["share"] * row["opening"], place(state, name, end)
            )
