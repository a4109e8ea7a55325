"""Rules of purchasing: discounts, fees, freight, contracts and price risk."""

import math

from text2opt.generation.composed.families.blending.recipes import TRACE
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck, exceeds


class SpotMarket(Rule):
    title = "extra supply"
    choices = {"share": (0.2, 0.3, 0.5), "premium": (8, 15, 25)}
    wordings = (
        """
        We may buy up to {{ share|percent }} more of each {{ ingredient }} than its `offer`. Those
        extra tonnes are ordinary purchases from its supplier, except that each costs a flat
        {{ premium }} dollars more.
        """,
        """
        A purchase may exceed `offer` by at most {{ share|percent }} of `offer`. The excess counts
        as bought for all purposes, and also bears a fixed surcharge of {{ premium }} dollars per
        tonne.
        """,
        """
        If we push, a supplier will find another {{ share|percent }} on top of the `offer` of any
        {{ ingredient }}. It all goes on the same order on the same terms, plus a separate
        {{ premium }} dollars for each tonne above `offer`.
        """,
    )
    code = """
        extra = model.addVars(ingredients, name="extra")
        model.addConstrs((buy[i] <= offered[i] + extra[i] for i in ingredients), name="extra")
        offered = {i: (1 + {{ share }}) * offered[i] for i in ingredients}
        profit -= {{ premium }} * extra.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.ingredients.items():
            state.offered[name] += params["share"] * row["offer"]
            check.add(-params["premium"] * max(0, state.buy[name] - row["offer"]))


class TransitLoss(Rule):
    title = "loss in transit"
    wordings = (
        """
        Of every purchase, `loss` percent never arrives. We pay for the tonnes ordered, and "bought"
        always means those. Our `stock` loses nothing.
        """,
        """
        The tonnes delivered of a {{ ingredient }} are the tonnes bought less `loss` percent. All
        prices, limits and thresholds of purchasing refer to the tonnes bought, before this loss.
        """,
        """
        Some of each order, `loss` percent, is spilled on the way and cannot be used. That is our
        problem: as far as buying goes, the full order counts. What is in `stock` is safe.
        """,
    )
    code = """
        delivered = {i: (1 - ingredients[i]["loss"] / 100) * buy[i] for i in ingredients}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.ingredients.items():
            state.left[name] -= state.buy[name] * row["loss"] / 100


class BulkDiscount(Rule):
    title = "bulk discount"
    choices = {"share": (0.05, 0.08, 0.12), "origin": ("local", "imported")}
    wordings = (
        """
        If we buy at least `bulk` tonnes of a {{ ingredient }} whose `origin` is {{ origin }}, we
        get {{ share|percent }} off its `cost` on every tonne bought.
        """,
        """
        For each {{ ingredient }} of {{ origin }} `origin`, a purchase that reaches or exceeds its
        `bulk` is discounted by {{ share|percent }} of `cost`, from the first tonne.
        """,
        """
        There is a deal on {{ origin }} {{ ingredient }}s only (see `origin`). Take `bulk` tonnes or
        more of one, and `cost` drops by {{ share|percent }} for that whole purchase, not just the
        excess.
        """,
    )
    code = """
        for i, ingredient in ingredients.items():
            if ingredient["origin"] == "{{ origin }}":
                in_bulk = model.addVar(vtype=GRB.BINARY, name="in_bulk")
                discounted = model.addVar(name="discounted")
                model.addConstr(discounted >= ingredient["bulk"] * in_bulk, name="bulk")
                model.addConstr(discounted <= offered[i] * in_bulk, name="no_bulk")
                model.addConstr(discounted <= buy[i], name="discounted")
                profit += {{ share }} * ingredient["cost"] * discounted
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.ingredients.items():
            if row["origin"] == params["origin"] and not exceeds(row["bulk"], state.buy[name]):
                check.add(params["share"] * row["cost"] * state.buy[name])


class AccountFee(Rule):
    title = "account fees"
    wordings = (
        "Each supplier from which we buy anything charges its `fee`, once.",
        """
        A supplier's `fee` is payable a single time if any tonnage is bought from it, and not
        otherwise.
        """,
        """
        Ordering from a supplier, however little and of however many {{ ingredient }}s, costs us one
        `fee`.
        """,
    )
    code = """
        for s, supplier in suppliers.items():
            is_used = model.addVar(vtype=GRB.BINARY, name="is_used")
            model.addConstrs((buy[i] <= offered[i] * is_used for i in sold_by[s]), name="account")
            profit -= supplier["fee"] * is_used
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(
            -sum(row["fee"] for s, row in state.suppliers.items() if state.ordered[s] > TRACE)
        )


class Lorries(Rule):
    title = "freight"
    choices = {"load": (28, 32, 40)}
    wordings = (
        """
        All that we buy from one supplier travels together, in lorries of at most {{ load }} tonnes.
        Every lorry, full or not, costs that supplier's `freight`.
        """,
        """
        For each supplier, `freight` is due for every {{ load }} tonnes bought in total, or part
        thereof.
        """,
        """
        A lorry takes {{ load }} tonnes, of any {{ ingredient }}s but from one supplier only. We
        hire as few as will carry the order, and pay the full `freight` even for one that is nearly
        empty.
        """,
    )
    code = """
        lorries = model.addVars(suppliers, vtype=GRB.INTEGER, name="lorries")
        model.addConstrs((ordered[s] <= {{ load }} * lorries[s] for s in suppliers), name="lorries")
        profit -= gp.quicksum(suppliers[s]["freight"] * lorries[s] for s in suppliers)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.suppliers.items():
            check.add(-row["freight"] * math.ceil((state.ordered[name] - TRACE) / params["load"]))


class TakeOrPay(Rule):
    title = "take or pay"
    choices = {"rate": (30, 50, 80)}
    wordings = (
        """
        If we buy less in total from a supplier than its `contract`, even nothing, each missing
        tonne costs {{ rate }} dollars.
        """,
        """
        Every supplier is owed {{ rate }} dollars per tonne by which all purchases from it fall
        short of `contract`, whether or not an order is placed.
        """,
        """
        We signed for `contract` tonnes with each supplier, in any mix of its {{ ingredient }}s. We
        need not take them, but then pay {{ rate }} dollars for each tonne not taken.
        """,
    )
    code = """
        not_taken = model.addVars(suppliers, name="not_taken")
        for s, supplier in suppliers.items():
            model.addConstr(ordered[s] + not_taken[s] >= supplier["contract"], name="contract")
        profit -= {{ rate }} * not_taken.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.suppliers.items():
            check.add(-params["rate"] * max(0, row["contract"] - state.ordered[name]))


class Rebate(Rule):
    title = "loyalty rebate"
    test_only = True
    choices = {"share": (0.1, 0.2), "amount": (400, 700, 1000)}
    wordings = (
        """
        A supplier pays us {{ amount }} dollars if the tonnes that we buy from it, in total, are at
        least {{ share|percent }} above its `contract`.
        """,
        """
        A rebate of {{ amount }} dollars is earned once from each supplier whose total tonnage
        bought reaches `contract` plus {{ share|percent }}.
        """,
        """
        Beat a supplier's `contract` by {{ share|percent }} or more, all its {{ ingredient }}s
        counted, and we get a lump sum of {{ amount }} dollars back from it.
        """,
    )
    code = """
        loyal = model.addVars(suppliers, vtype=GRB.BINARY, name="loyal")
        for s, supplier in suppliers.items():
            threshold = (1 + {{ share }}) * supplier["contract"]
            model.addConstr(ordered[s] >= threshold * loyal[s], name="rebate")
        profit += {{ amount }} * loyal.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.suppliers.items():
            if not exceeds(
                params["share"] * row["contract"], state.ordered[name] - row["contract"]
            ):
                check.add(params["amount"])


class CreditLine(Rule):
    title = "credit lines"
    wordings = (
        """
        What we buy from a supplier, valued at the plain `cost` with nothing added or taken off, may
        not exceed its `credit`.
        """,
        """
        For each supplier, the sum of tonnes bought times list `cost` shall be at most `credit`. No
        other charge or reduction enters this test.
        """,
        """
        No supplier lets our order run past `credit`. They check it on list prices (`cost`) alone,
        before any extras or discounts.
        """,
    )
    code = """
        for s, supplier in suppliers.items():
            list_value = gp.quicksum(ingredients[i]["cost"] * buy[i] for i in sold_by[s])
            model.addConstr(list_value <= supplier["credit"], name="credit")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        owed = dict.fromkeys(state.suppliers, 0)
        for name, row in state.ingredients.items():
            owed[row["supplier"]] += row["cost"] * state.buy[name]
        for name, row in state.suppliers.items():
            check.at_most(owed[name], row["credit"], f"supplier {name}")


class Dependence(Rule):
    title = "dependence on one supplier"
    choices = {"share": (0.4, 0.45, 0.5)}
    wordings = (
        "No supplier may account for more than {{ share|percent }} of all the tonnes that we buy.",
        """
        The tonnage bought from any one supplier shall be at most {{ share|percent }} of the tonnage
        bought from all of them.
        """,
        """
        Spread the orders: by weight, {{ share|percent }} of our total purchases is the most that
        one supplier can get.
        """,
    )
    code = """
        model.addConstrs((ordered[s] <= {{ share }} * buy.sum() for s in suppliers), name="spread")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, tonnes in state.ordered.items():
            check.at_most(tonnes, params["share"] * sum(state.buy.values()), f"supplier {name}")


class PriceRisk(Rule):
    title = "price risk"
    choices = {"count": (2, 3)}
    wordings = (
        """
        Each {{ ingredient }}'s exposure is its `swing` times the tonnes bought. Deduct the
        {{ count }} largest exposures from the profit.
        """,
        """
        Profit shall be stated for the worst case in which {{ count }} {{ ingredient }}s, whichever
        hurt most, each cost their `swing` more per tonne bought. This provision alters no other
        figure.
        """,
        """
        Finance sets money aside in case prices jump. Multiply the tonnes bought of each
        {{ ingredient }} by its `swing`, and charge the plan with the sum of the top {{ count }}
        results.
        """,
    )
    code = """
        cutoff = model.addVar(name="cutoff")
        above_cutoff = model.addVars(ingredients, name="above_cutoff")
        for i, ingredient in ingredients.items():
            model.addConstr(cutoff + above_cutoff[i] >= ingredient["swing"] * buy[i], name="risk")
        profit -= {{ count }} * cutoff + above_cutoff.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        exposures = sorted(row["swing"] * state.buy[n] for n, row in state.ingredients.items())
        check.add(-sum(exposures[-params["count"] :]))


class Duty(Rule):
    title = "import duty"
    choices = {"free": (20, 30, 45), "rate": (15, 25, 40)}
    wordings = (
        """
        The first {{ free }} tonnes that we buy of imported `origin`, all such {{ ingredient }}s
        together, are free of duty. Each further tonne costs {{ rate }} dollars.
        """,
        """
        Duty of {{ rate }} dollars per tonne is levied on the amount by which total purchases with
        `origin` imported exceed {{ free }} tonnes.
        """,
        """
        We hold one quota of {{ free }} tonnes for everything whose `origin` is imported. Buy past
        it, and customs wants {{ rate }} dollars a tonne on the excess.
        """,
    )
    code = """
        dutiable = model.addVar(name="dutiable")
        imports = gp.quicksum(buy[i] for i in ingredients if ingredients[i]["origin"] == "imported")
        model.addConstr(imports <= {{ free }} + dutiable, name="quota")
        profit -= {{ rate }} * dutiable
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        tonnes = (
            state.buy[n] for n, row in state.ingredients.items() if row["origin"] == "imported"
        )
        check.add(-params["rate"] * max(0, sum(tonnes) - params["free"]))


class Reserve(Rule):
    title = "closing reserve"
    choices = {"share": (0.3, 0.5, 0.8)}
    wordings = (
        """
        After mixing, at least {{ share|percent }} of each {{ ingredient }}'s `stock` figure must be
        left, whether from old stock or from deliveries.
        """,
        """
        For every {{ ingredient }}, `stock` plus the tonnes delivered less the tonnes used shall be
        no less than {{ share|percent }} of `stock`.
        """,
        """
        Do not empty the yard. We want to finish with {{ share|percent }} or more of the `stock`
        that we began with, {{ ingredient }} by {{ ingredient }}, and may buy to make that up.
        """,
    )
    code = """
        for i, ingredient in ingredients.items():
            left = ingredient["stock"] + delivered[i] - mix.sum("*", i)
            model.addConstr(left >= {{ share }} * ingredient["stock"], name="reserve")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.ingredients.items():
            where = f"{state.words.ingredient} {name}"
            check.at_least(state.left[name], params["share"] * row["stock"], where)
