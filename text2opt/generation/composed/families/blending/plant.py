"""Rules of processing and selling: losses on the way to the output, mill time and prices."""

from text2opt.generation.composed.families.blending.recipes import tonnes_of
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


class Drying(Rule):
    title = "drying"
    choices = {"share": (0.3, 0.5, 0.6)}
    wordings = (
        """
        The dryer removes {{ share|percent }} of the water in each mix (see `moisture`), and the
        output is lighter by that much. Contents and shares are still those of the mix as put in.
        """,
        """
        Output is reduced by {{ share|percent }} of the tonnes of water that the mix holds according
        to `moisture`. Every test of a mix is made before drying.
        """,
        """
        Straight after mixing, {{ share|percent }} of the `moisture` goes up the chimney, and we
        cannot sell that weight. The laboratory has taken its sample by then, so recipes are judged
        undried.
        """,
    )
    code = """
        output = {p: output[p] - {{ share }} * content(p, "moisture") / 100 for p in products}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name in state.products:
            state.output[name] -= params["share"] * tonnes_of(state, name, "moisture")


class Screening(Rule):
    title = "screening"
    wordings = (
        """
        Only `recovery` percent of a {{ product }}'s weight{% if "drying" in rules %} after
        drying{% endif %} passes the screens and counts as output. The tests of the mix are not
        affected.
        """,
        """
        The output of a {{ product }}, for sales and for `committed` and `demand`, is `recovery`
        percent of its {% if "drying" in rules %}dried {% endif %}mix. The remainder is screened
        out, with no effect on any test of the mix.
        """,
        """
        Last of all{% if "drying" in rules %}, once it is dried,{% endif %} each mix goes over the
        screens. `recovery` percent comes through as output, and the rest drops out. That changes no
        laboratory figure.
        """,
    )
    code = """
        unscreened = output
        output = {p: products[p]["recovery"] / 100 * unscreened[p] for p in products}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.screened_out = {}
        for name, row in state.products.items():
            dropped = state.output[name] * (100 - row["recovery"]) / 100
            state.output[name] -= dropped
            state.screened_out[name] = dropped


class SecondPass(Rule):
    title = "second pass"
    requires = ("screening",)
    choices = {"share": (0.4, 0.5, 0.7), "rate": (30, 50, 80)}
    wordings = (
        """
        All that the screens take out is always pressed again, at {{ rate }} dollars a tonne. That
        turns {{ share|percent }} of it into output of the same {{ product }}, with no further loss,
        and the rest is dumped.
        """,
        """
        Every tonne screened out shall be reprocessed once, at a cost of {{ rate }} dollars. Exactly
        {{ share|percent }} of it is added to that {{ product }}'s output, for all purposes; nothing
        else is used up.
        """,
        """
        Whatever drops out at the screens gets one more go, and we pay {{ rate }} dollars for each
        tonne that dropped out. We win back {{ share|percent }} of it, which is output of its
        {{ product }} like any other.
        """,
    )
    code = """
        screened_out = {p: unscreened[p] - output[p] for p in products}
        output = {p: output[p] + {{ share }} * screened_out[p] for p in products}
        profit -= {{ rate }} * gp.quicksum(screened_out.values())
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, tonnes in state.screened_out.items():
            state.output[name] += params["share"] * tonnes
            check.add(-params["rate"] * tonnes)


class MillTime(Rule):
    title = "mill time"
    wordings = (
        """
        Each tonne put into a mix takes its {{ ingredient }}'s `grinding` hours. All mixes together
        may take no more than the sum of the {{ product }}s' `hours`.
        """,
        """
        The `hours` of all {{ product }}s are pooled. Total grinding time, at `grinding` hours per
        tonne of each {{ ingredient }} used, shall not exceed that pool.
        """,
        """
        Everything that we mix goes through the mill first, at `grinding` hours a tonne. Add up the
        `hours` column to see what we have; it does not matter which {{ product }} uses them.
        """,
    )
    code = """
        mill_hours = sum(products[p]["hours"] for p in products)
        {% if "hired_mill" in rules %}
        needed_hours = gp.quicksum(content(p, "grinding") for p in products)
        hired_hours = model.addVar(name="hired_hours")
        model.addConstr(needed_hours <= mill_hours + hired_hours, name="mill")
        {% else %}
        model.addConstr(sum(content(p, "grinding") for p in products) <= mill_hours, name="mill")
        {% endif %}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.mill_overrun = -sum(row["hours"] for row in state.products.values())
        for mix in state.mix.values():
            state.mill_overrun += sum(state.ingredients[n]["grinding"] * mix[n] for n in mix)
        if "hired_mill" not in state.rules:
            check.at_most(state.mill_overrun, 0)


class HiredMill(Rule):
    title = "hired mill"
    requires = ("mill_time",)
    choices = {"hours": (4, 6, 10), "rate": (20, 40, 60)}
    wordings = (
        """
        Grinding may go beyond the pooled `hours` by up to {{ hours }} hours, at {{ rate }} dollars
        an hour, pro rata.
        """,
        """
        As an exception to the limit on mill time, at most {{ hours }} further hours in total may be
        hired. They cost {{ rate }} dollars each, fractions in proportion.
        """,
        """
        If our own mill hours run out, a contractor will grind for up to {{ hours }} more in all. He
        bills {{ rate }} dollars an hour, for just the time used.
        """,
    )
    code = """
        hired_hours.UB = {{ hours }}
        profit -= {{ rate }} * hired_hours
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.at_most(state.mill_overrun, params["hours"])
        check.add(-params["rate"] * max(0, state.mill_overrun))


class SoftMarket(Rule):
    title = "soft market"
    choices = {"share": (0.5, 0.6, 0.75), "cut": (0.08, 0.12, 0.2)}
    wordings = (
        """
        Output of a {{ product }} beyond {{ share|percent }} of its `demand` sells for
        {{ cut|percent }} less than `price`. The tonnes up to that point keep the full price.
        """,
        """
        For each {{ product }}, revenue is reduced by {{ cut|percent }} of `price` on each tonne by
        which output exceeds {{ share|percent }} of `demand`.
        """,
        """
        Only the first {{ share|percent }} of a {{ product }}'s `demand` goes at `price`. To shift
        any further tonnes we knock {{ cut|percent }} off those.
        """,
    )
    code = """
        for p, product in products.items():
            surplus = model.addVar(name="surplus")
            model.addConstr(output[p] <= {{ share }} * product["demand"] + surplus, name="surplus")
            profit -= {{ cut }} * product["price"] * surplus
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            beyond = max(0, state.output[name] - params["share"] * row["demand"])
            check.add(-params["cut"] * row["price"] * beyond)


class WorstServed(Rule):
    title = "worst-served market"
    test_only = True
    choices = {"rate": (60, 100, 150)}
    wordings = (
        """
        Find the {{ product }} whose output is the smallest percentage of its `demand`. We earn
        {{ rate }} dollars for each point of that percentage, pro rata.
        """,
        """
        The dealers' association pays {{ rate }} dollars times the lowest service level of any
        {{ product }}, that level being output over `demand` in percent (0 to 100, not rounded).
        """,
        """
        There is a bonus on our weakest {{ product }}, the one that covers the least share of its
        `demand`: {{ rate }} dollars for every percent that its output does cover, fractions
        included.
        """,
    )
    code = """
        service = model.addVar(name="service")
        for p, product in products.items():
            model.addConstr(100 * output[p] >= product["demand"] * service, name="service")
        profit += {{ rate }} * service
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        shares = (state.output[name] / row["demand"] for name, row in state.products.items())
        check.add(params["rate"] * 100 * min(shares))
