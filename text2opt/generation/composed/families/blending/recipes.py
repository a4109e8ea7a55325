"""Rules on what a mix may hold, and on how its quality is measured."""

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck, exceeds

TRACE = 1e-3
"""So few tonnes are a solver's rounding, and count as none."""


def tonnes_of(state: State, product: str, column: str) -> float:
    """The tonnes in a product's mix of the substance whose percentage is in `column`."""
    mix = state.mix[product]
    return float(sum(row[column] / 100 * mix[name] for name, row in state.ingredients.items()))


def _tonnes_from(state: State, product: str, origin: str) -> float:
    mix = state.mix[product]
    return float(sum(mix[name] for name in mix if state.ingredients[name]["origin"] == origin))


def _place(state: State, product: str, ingredient: str = "") -> str:
    where = f"{state.words.product} {product}"
    return f"{where}, {state.words.ingredient} {ingredient}" if ingredient else where


class UsableStrength(Rule):
    title = "usable {{ strength }}"
    choices = {"share": (0.6, 0.7, 0.8), "origin": ("recycled", "local")}
    wordings = (
        """
        A {{ ingredient }} whose `origin` is {{ origin }} counts with only {{ share|percent }} of
        its `strength`.
        """,
        """
        Wherever the {{ strength }} of a mix is assessed, the `strength` of each {{ ingredient }} of
        {{ origin }} `origin` shall be taken at {{ share|percent }} of the listed figure.
        """,
        """
        The listed `strength` flatters anything with {{ origin }} as its `origin`. Just
        {{ share|percent }} of it is usable, so work with that; the weight counts in full.
        """,
    )
    code = """
        for p, i in mix:
            if ingredients[i]["origin"] == "{{ origin }}":
                strength[p] -= (1 - {{ share }}) * ingredients[i]["strength"] * mix[p, i]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        usable = {params["origin"]: params["share"]}
        for product, mix in state.mix.items():
            state.strength[product] = sum(
                mix[name] * row["strength"] / 100 * usable.get(row["origin"], 1)
                for name, row in state.ingredients.items()
            )


class Concession(Rule):
    title = "concession on {{ strength }}"
    choices = {"points": (1.5, 2, 3), "rate": (1.5, 2, 3)}
    wordings = (
        """
        A mix may miss `min_strength` by up to {{ points }} percentage points. That costs {{ rate }}
        dollars per point missed for each tonne put into the mix, pro rata.
        """,
        """
        The `strength` of a mix may lie at most {{ points }} percentage points below `min_strength`,
        against a payment of {{ rate }} dollars times the shortfall in points (not rounded) times
        the mix's weight as put in.
        """,
        """
        Customers will accept a mix that is short on {{ strength }}, down to `min_strength` minus
        {{ points }} points. For every tonne that went into it we refund {{ rate }} dollars a point,
        and part of that for part of a point.
        """,
    )
    code = """
        for p in products:
            shortfall = model.addVar(name="shortfall")  # in points times tonnes
            model.addConstr(shortfall <= {{ points }} * weight[p], name="concession")
            strength[p] += shortfall
            profit -= {{ rate }} * shortfall
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, weight in state.weight.items():
            lacking = max(0, state.strength_needed[name] - state.strength[name])
            check.add(-params["rate"] * 100 * lacking)
            state.strength_needed[name] -= params["points"] / 100 * weight


class DryBasis(Rule):
    title = "{{ impurity }} on a dry basis"
    wordings = (
        """
        `max_impurity` is a percentage of the mix's dry matter, which is its weight as put in less
        all its water (see `moisture`). The {{ ingredient }}s' `impurity` figures remain percentages
        of their full weight.
        """,
        """
        The tonnes of {{ impurity }} in a mix, found from `impurity` and the full tonnes put in,
        shall not exceed `max_impurity` percent of those tonnes net of their entire `moisture`.
        """,
        """
        For {{ impurity }} only, the laboratory first bakes all the `moisture` out of its sample of
        the mix. The same {{ impurity }} then sits in less weight, and that higher percentage must
        be within `max_impurity`.
        """,
    )
    code = """
        tested_weight = {p: weight[p] - content(p, "moisture") / 100 for p in products}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            water = tonnes_of(state, name, "moisture")
            state.impurity_allowed[name] -= row["max_impurity"] / 100 * water


class Moisture(Rule):
    title = "water limit"
    wordings = (
        "The `moisture` of each mix, as put in, may be at most the {{ product }}'s `max_moisture`.",
        "Averaged by the tonnes put in, `moisture` shall not exceed `max_moisture` in any mix.",
        "A wet mix clogs the mixer, so keep its `moisture` going in at `max_moisture` or below.",
    )
    code = """
        for p, product in products.items():
            most_water = product["max_moisture"] * weight[p]
            model.addConstr(content(p, "moisture") <= most_water, name="moisture")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            allowed = row["max_moisture"] / 100 * state.weight[name]
            check.at_most(tonnes_of(state, name, "moisture"), allowed, _place(state, name))


class ShareLimit(Rule):
    title = "balanced recipes"
    choices = {"share": (0.36, 0.4, 0.45)}
    wordings = (
        """
        No single {{ ingredient }} may make up more than {{ share|percent }} of the tonnes put into
        a mix.
        """,
        """
        In every mix, each {{ ingredient }} shall be at most {{ share|percent }} of the weight put
        in.
        """,
        """
        We do not lean on one {{ ingredient }}: {{ share|percent }} of what goes into a mix is the
        most for any of them.
        """,
    )
    code = """
        for p, i in mix:
            model.addConstr(mix[p, i] <= {{ share }} * weight[p], name="share")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for product, mix in state.mix.items():
            for name, tonnes in mix.items():
                most = params["share"] * state.weight[product]
                check.at_most(tonnes, most, _place(state, product, name))


class RecycledLimit(Rule):
    title = "recycled content of premium {{ product }}s"
    choices = {"share": (0.05, 0.08, 0.12)}
    wordings = (
        """
        Where `grade` is premium, {{ ingredient }}s of recycled `origin` may together be at most
        {{ share|percent }} of the tonnes put into the mix.
        """,
        """
        The mix of a {{ product }} of premium `grade` shall hold, by weight put in, no more than
        {{ share|percent }} in total with `origin` recycled.
        """,
        """
        Buyers of the premium `grade` are fussy. In each such mix, everything of recycled `origin`
        added up must stay within {{ share|percent }} of what goes in.
        """,
    )
    code = """
        for p, product in products.items():
            if product["grade"] == "premium":
                most = {{ share }} * weight[p]
                model.addConstr(tonnes_from(p, "recycled") <= most, name="recycled")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            if row["grade"] == "premium":
                most = params["share"] * state.weight[name]
                check.at_most(_tonnes_from(state, name, "recycled"), most, _place(state, name))


class LocalLabel(Rule):
    title = "local label"
    choices = {"share": (0.25, 0.3, 0.4), "bonus": (600, 900, 1400)}
    wordings = (
        """
        For each {{ product }} whose mix is at least {{ share|percent }} of local `origin`, by
        tonnes put in, we receive a grant of {{ bonus }} dollars.
        """,
        """
        A lump sum of {{ bonus }} dollars is earned per {{ product }}, provided that
        {{ ingredient }}s with `origin` local together make up {{ share|percent }} or more of the
        weight put into its mix.
        """,
        """
        The region pays {{ bonus }} dollars for every {{ product }} that earns its label. For that,
        {{ share|percent }} or more of what goes into the mix must have local as its `origin`;
        recycled does not count.
        """,
    )
    code = """
        labelled = model.addVars(products, vtype=GRB.BINARY, name="labelled")
        for p, product in products.items():
            heaviest = 1.5 * product["demand"]  # a mix never loses a third of its weight
            needed = {{ share }} * (weight[p] - heaviest * (1 - labelled[p]))
            model.addConstr(tonnes_from(p, "local") >= needed, name="label")
        profit += {{ bonus }} * labelled.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, weight in state.weight.items():
            if not exceeds(params["share"] * weight, _tonnes_from(state, name, "local")):
                check.add(params["bonus"])


class Segregation(Rule):
    title = "segregation"
    test_only = True
    wordings = (
        "No mix may hold both a {{ ingredient }} of recycled `origin` and one of local `origin`.",
        """
        Each {{ product }} shall be free either of all {{ ingredient }}s with `origin` recycled or
        of all those with `origin` local.
        """,
        """
        Local producers will not have their goods mixed with waste. If anything of recycled `origin`
        goes into a mix, nothing of local `origin` can.
        """,
    )
    code = """
        for p in products:
            is_recycled = model.addVar(vtype=GRB.BINARY, name="is_recycled")
            allowed = {"recycled": is_recycled, "local": 1 - is_recycled}
            for i, ingredient in ingredients.items():
                if ingredient["origin"] in allowed:
                    most = (ingredient["stock"] + offered[i]) * allowed[ingredient["origin"]]
                    model.addConstr(mix[p, i] <= most, name="segregation")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name in state.products:
            lesser = min(_tonnes_from(state, name, origin) for origin in ("recycled", "local"))
            check.require(lesser <= TRACE, _place(state, name))


class Hoppers(Rule):
    title = "hoppers"
    choices = {"most": (3, 3, 4), "grade": ("premium", "standard")}
    wordings = (
        """
        The mix of a {{ product }} whose `grade` is {{ grade }} may hold at most {{ most }}
        different {{ ingredient }}s.
        """,
        """
        For each {{ product }} of {{ grade }} `grade`, no more than {{ most }} {{ ingredient }}s
        shall be used in any amount above zero.
        """,
        """
        The mixer for the {{ grade }} `grade` has {{ most }} hoppers, so that is the most
        {{ ingredient }}s that any one such recipe can have.
        """,
    )
    code = """
        for p, product in products.items():
            if product["grade"] == "{{ grade }}":
                loaded = model.addVars(ingredients, vtype=GRB.BINARY, name="loaded")
                model.addConstr(loaded.sum() <= {{ most }}, name="hoppers")
                for i, ingredient in ingredients.items():
                    most = ingredient["stock"] + offered[i]
                    model.addConstr(mix[p, i] <= most * loaded[i], name="loaded")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            if row["grade"] == params["grade"]:
                count = sum(tonnes > TRACE for tonnes in state.mix[name].values())
                check.at_most(count, params["most"], _place(state, name))


class SmallestDose(Rule):
    title = "smallest dose"
    choices = {"least": (20, 25, 30), "origin": ("recycled", "local")}
    wordings = (
        """
        A {{ ingredient }} of {{ origin }} `origin` goes into a mix either not at all or with at
        least {{ least }} tonnes.
        """,
        """
        Wherever a mix holds a {{ ingredient }} whose `origin` is {{ origin }}, it shall hold
        {{ least }} tonnes or more of that {{ ingredient }}.
        """,
        """
        Anything with {{ origin }} as its `origin` is tipped in by loader, which cannot do less than
        {{ least }} tonnes of one {{ ingredient }} for one mix. Leaving it out is fine.
        """,
    )
    code = """
        for p, i in mix:
            if ingredients[i]["origin"] == "{{ origin }}":
                dosed = model.addVar(vtype=GRB.BINARY, name="dosed")
                most = ingredients[i]["stock"] + offered[i]
                model.addConstr(mix[p, i] >= {{ least }} * dosed, name="smallest_dose")
                model.addConstr(mix[p, i] <= most * dosed, name="dosed")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for product, mix in state.mix.items():
            for name, tonnes in mix.items():
                if tonnes > TRACE and state.ingredients[name]["origin"] == params["origin"]:
                    check.at_least(tonnes, params["least"], _place(state, product, name))


class ImpurityLevy(Rule):
    title = "levy on {{ impurity }}"
    choices = {"free": (2, 2.5), "rate": (900, 1400, 2000)}
    wordings = (
        """
        Take all mixes together, as put in. Their `impurity` up to {{ free }} percent of their
        weight, water included, is free; each tonne of it beyond that costs {{ rate }} dollars.
        """,
        """
        A levy of {{ rate }} dollars is due per tonne by which the {{ impurity }} in all mixes
        combined (see `impurity`) exceeds {{ free }} percent of the full weight put into them.
        """,
        """
        We pay {{ rate }} dollars a tonne for {{ impurity }}, found from `impurity`, but have an
        allowance of {{ free }} tonnes for each 100 tonnes put into the mixes. A clean mix offsets a
        dirty one, though there is never a refund.
        """,
    )
    code = """
        levied = model.addVar(name="levied")
        total_impurity = gp.quicksum(content(p, "impurity") for p in products)
        model.addConstr(100 * levied >= total_impurity - {{ free }} * mix.sum(), name="levy")
        profit -= {{ rate }} * levied
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        tonnes = sum(tonnes_of(state, name, "impurity") for name in state.products)
        allowance = params["free"] / 100 * sum(state.weight.values())
        check.add(-params["rate"] * max(0, tonnes - allowance))
