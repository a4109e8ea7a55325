"""Blending: which ingredients to buy, and how to mix them into products within quality limits."""

from collections.abc import Sequence
from statistics import fmean

from text2opt.generation.composed.families.blending import plant, purchasing, recipes
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Data, Record, Table, Tables
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import AMOUNT, Each, Fields

# For each origin, the spans of the cost, the strength and the impurity.
_ORIGINS = {
    "imported": ((270, 340), (32, 46), (1, 3)),
    "local": ((190, 260), (20, 34), (2, 6)),
    "recycled": ((110, 180), (14, 30), (4, 9)),
}


class Blending(ComposedFamily):
    """A plant buys ingredients from several suppliers, and mixes them into products for sale."""

    summary = "Buy ingredients and blend them into products within quality limits, for most profit."
    maximise = True
    sizes = {
        "tiny": {"ingredients": (4, 4), "products": (2, 2), "suppliers": (3, 3)},
        "small": {"ingredients": (5, 6), "products": (2, 2), "suppliers": (3, 3)},
    }
    limits = {"ingredients": (4, 10), "products": (2, 4), "suppliers": (3, 4)}
    settings = trades(
        "ingredient, product, strength, impurity",
        feed=(
            "Our mill compounds cattle and poultry feeds, and we are planning next month's run.",
            "meal, feed, protein, ash",
        ),
        fertiliser=(
            "We blend granular fertilisers for arable farms, and must now commit to the spring "
            "campaign.",
            "raw material, fertiliser, nitrogen, chloride",
        ),
        ore=(
            "Our yard prepares manganese blends for smelters from concentrates and reclaimed slag.",
            "concentrate, blend, manganese, silica",
        ),
        compost=(
            "We make growing media for nurseries out of bark, coir, green waste and the like.",
            "substrate, compost, humus, grit",
        ),
        briquettes=(
            "Our works presses fuel briquettes for industrial boilers from various kinds of "
            "biomass.",
            "feedstock, fuel, fixed carbon, ash",
        ),
    )
    tables = (
        Table(
            "ingredients",
            "a {{ ingredient }}",
            key=["ingredient"],
            columns={
                "ingredient": "its code",
                "supplier": "the one supplier that sells it",
                "origin": "`local`, `imported` or `recycled`",
                "cost": "its list price, in dollars per tonne",
                "offer": "the tonnes on offer",
                "stock": "the tonnes that we already have",
                "strength": "its {{ strength }}, in percent by weight",
                "impurity": "its {{ impurity }}, in percent by weight",
                "moisture": "its water, in percent by weight",
                "loss": "its loss rate, in percent",
                "grinding": "the hours that it takes to grind a tonne",
                "bulk": "its bulk quantity, in tonnes",
                "swing": "how far its price may move, in dollars per tonne",
            },
            units={"cost": "dollars", "offer": "tonnes", "stock": "tonnes"},
        ),
        Table(
            "products",
            "a {{ product }}",
            key=["product"],
            columns={
                "product": "its code",
                "grade": "`premium` or `standard`",
                "price": "what a tonne sells for, in dollars",
                "committed": "the tonnes already promised",
                "demand": "the tonnes that the market would take, those promised included",
                "min_strength": "its lower figure for {{ strength }}, in percent",
                "max_impurity": "its upper figure for {{ impurity }}, in percent",
                "max_moisture": "its upper figure for water, in percent",
                "recovery": "its recovery rate, in percent",
                "hours": "the mill hours booked in its name",
            },
            units={"price": "dollars", "demand": "tonnes", "hours": "hours"},
        ),
        Table(
            "suppliers",
            "a supplier",
            key=["supplier"],
            columns={
                "supplier": "its code",
                "fee": "its account fee, in dollars",
                "freight": "its rate for one lorry, in dollars",
                "contract": "the tonnes named in our contract with it",
                "credit": "our credit line with it, in dollars",
            },
            units={"fee": "dollars", "contract": "tonnes"},
        ),
    )
    wordings = (
        """
        Decide how many tonnes of each {{ ingredient }} to buy, at most its `offer`, and how many to
        put into the mix for each {{ product }}. Any fraction of a tonne is possible. The mixes
        together can use no more of a {{ ingredient }} than its `stock` plus what arrives from our
        purchase. Using `stock` is free, and leftovers have no value.

        A mix's content of anything is the average over its {{ ingredient }}s, weighted by the
        tonnes put in. Its `strength` must be at least the {{ product }}'s `min_strength`, and its
        `impurity` at most `max_impurity`. A tonne of mix gives a tonne of output. All output is
        sold, and for each {{ product }} it must be at least `committed` and at most `demand`.

        Maximise the profit: `price` per tonne of output, less `cost` per tonne bought.
        """,
        """
        We want the most profitable purchases and recipes. Profit is what we sell, at `price` a
        tonne, minus what we buy, at `cost` a tonne. The `stock` in the yard is paid for, and
        whatever is left at the end counts for nothing. We can buy up to the `offer` of each
        {{ ingredient }}, and cannot use more than we have in `stock` and get delivered. Tonnes need
        not be whole.

        Each {{ product }} is made from one mix of {{ ingredient }}s, whose whole weight becomes
        output, and we sell all of it: no less than `committed`, no more than `demand`. The
        laboratory tests the mix as it goes in, averaging the {{ ingredient }}s by weight. On that
        test, `strength` may not be under `min_strength`, and `impurity` may not be over
        `max_impurity`.
        """,
        """
        The plan shall state the tonnes bought of each {{ ingredient }}, and the tonnes of it in the
        mix of each {{ product }}; both are divisible. (a) No purchase exceeds its `offer`. (b)
        Total use of a {{ ingredient }} does not exceed its `stock` plus the tonnes delivered. (c)
        The output of a {{ product }} equals the weight of its mix, is sold in full, and lies
        between `committed` and `demand` inclusive. (d) Averaged by the tonnes put in, each mix has
        a `strength` of `min_strength` or more and an `impurity` of `max_impurity` or less.

        Profit, which is to be as high as possible, is output valued at `price` less purchases
        valued at `cost`. Neither `stock` nor leftovers are given a value.
        """,
    )
    plan_wording = """
        - `buy`: an object from `ingredient` to all the tonnes ordered, as in `{"I1": 42.5}`.
        - `mix`: an object from `product` to an object from `ingredient` to the tonnes put in, as in
          `{"P1": {"I1": 30, "I4": 12.25}}`.

        Zeros may be left out. Do not round the quantities.
    """
    rules = rules_in(purchasing, plant, recipes)
    opening = """
        model = gp.Model()
        buy = model.addVars(ingredients, name="buy")
        mix = model.addVars(products, ingredients, name="mix")
        weight = {p: mix.sum(p, "*") for p in products}
        sold_by = {
            s: [i for i in ingredients if ingredients[i]["supplier"] == s] for s in suppliers
        }
        ordered = {s: gp.quicksum(buy[i] for i in sold_by[s]) for s in suppliers}
        offered = {i: ingredients[i]["offer"] for i in ingredients}
        delivered = buy
        output = weight
        profit = -gp.quicksum(ingredients[i]["cost"] * buy[i] for i in ingredients)

        def content(p, column):
            return gp.quicksum(ingredients[i][column] * mix[p, i] for i in ingredients)

        def tonnes_from(p, origin):
            return gp.quicksum(mix[p, i] for i in ingredients if ingredients[i]["origin"] == origin)

        strength = {p: content(p, "strength") for p in products}
        tested_weight = weight
    """
    closing = """
        # Supply, quality and sales
        for i, ingredient in ingredients.items():
            model.addConstr(buy[i] <= offered[i], name="offer")
            model.addConstr(mix.sum("*", i) <= ingredient["stock"] + delivered[i], name="supply")
        for p, product in products.items():
            model.addConstr(strength[p] >= product["min_strength"] * weight[p], name="strength")
            allowed = product["max_impurity"] * tested_weight[p]
            model.addConstr(content(p, "impurity") <= allowed, name="impurity")
            model.addConstr(output[p] >= product["committed"], name="committed")
            model.addConstr(output[p] <= product["demand"], name="demand")
            profit += product["price"] * output[p]
        model.setObjective(profit, GRB.MAXIMIZE)
    """
    planning = """
        plan = {
            "buy": {i: buy[i].X for i in ingredients},
            "mix": {p: {i: mix[p, i].X for i in ingredients} for p in products},
        }
    """

    def sample(self, draw: Draw) -> Tables:
        """Equal parts of three good ingredients meet every product's limits and commitment."""
        random = draw.random
        market = 130 * draw.size["products"]
        sellers = [f"S{number + 1}" for number in range(draw.size["suppliers"])]
        turns = [sellers[number % len(sellers)] for number in range(draw.size["ingredients"])]
        ingredients = [
            _ingredient(draw, number, seller, market / len(turns))
            for number, seller in enumerate(random.sample(turns, len(turns)))
        ]
        good = [row for row in ingredients if row["origin"] != "recycled"][:3]
        suppliers = []
        for seller in sellers:
            range_sold = [row for row in ingredients if row["supplier"] == seller]
            tonnes = sum(row["offer"] for row in range_sold)
            value = sum(row["offer"] * row["cost"] for row in range_sold)
            suppliers.append(
                {
                    "supplier": seller,
                    "fee": random.randrange(1000, 6000, 50),
                    "freight": random.randrange(90, 240, 5),
                    "contract": round(tonnes * random.uniform(0.4, 0.8)),
                    "credit": round(value * random.uniform(0.5, 0.9)),
                }
            )
        products = [_product(draw, number, good) for number in range(draw.size["products"])]
        return {"ingredients": ingredients, "products": products, "suppliers": suppliers}

    def shape(self, data: Data) -> Fields:
        """The tonnes of each ingredient, bought and in each mix."""
        tonnes = Each(data["ingredients"], AMOUNT, 0)
        return Fields({"buy": tonnes, "mix": Each(data["products"], tonnes, {})})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """Weigh the orders and the mixes. Contents are kept in tonnes, not in percent."""
        state.offered = {name: row["offer"] for name, row in state.ingredients.items()}
        state.left = {
            name: row["stock"] + state.buy[name] - sum(mix[name] for mix in state.mix.values())
            for name, row in state.ingredients.items()
        }
        state.ordered = dict.fromkeys(state.suppliers, 0)
        for name, row in state.ingredients.items():
            state.ordered[row["supplier"]] += state.buy[name]
        state.weight = {name: sum(mix.values()) for name, mix in state.mix.items()}
        state.output = dict(state.weight)
        state.strength = {name: recipes.tonnes_of(state, name, "strength") for name in state.mix}
        state.strength_needed, state.impurity_allowed = (
            {name: row[column] / 100 * state.weight[name] for name, row in state.products.items()}
            for column in ("min_strength", "max_impurity")
        )

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        """Test the supply, the quality and the sales, and add revenue less purchases."""
        offer, supply = audit.rule("offer", "Offer"), audit.rule("supply", "Supply")
        for name, row in state.ingredients.items():
            where = f"{state.words.ingredient} {name}"
            offer.at_most(state.buy[name], state.offered[name], where)
            supply.at_least(state.left[name], 0, where)
            audit.objective -= row["cost"] * state.buy[name]
        strength = audit.rule("strength", f"Least {state.words.strength}")
        impurity = audit.rule("impurity", f"Most {state.words.impurity}")
        sales = audit.rule("sales", "Commitments and demand")
        for name, row in state.products.items():
            where = f"{state.words.product} {name}"
            strength.at_least(state.strength[name], state.strength_needed[name], where)
            impurity.at_most(
                recipes.tonnes_of(state, name, "impurity"), state.impurity_allowed[name], where
            )
            sales.at_least(state.output[name], row["committed"], where)
            sales.at_most(state.output[name], row["demand"], where)
            audit.objective += row["price"] * state.output[name]


def _ingredient(draw: Draw, number: int, supplier: str, fair_share: float) -> Record:
    random = draw.random
    origin = list(_ORIGINS)[number % len(_ORIGINS)]
    cost, strength, impurity = (random.uniform(*span) for span in _ORIGINS[origin])
    offer = round(fair_share * random.uniform(1.1, 2.3))
    return {
        "ingredient": f"I{number + 1}",
        "supplier": supplier,
        "origin": origin,
        "cost": round(cost, 2),
        "offer": offer,
        "stock": round(fair_share * random.uniform(0.05, 0.35)),
        "strength": round(strength, 1),
        "impurity": round(impurity, 1),
        "moisture": round(
            random.uniform(4, 10) if origin == "imported" else random.uniform(8, 16), 1
        ),
        "loss": random.randint(1, 6),
        "grinding": random.randint(10, 40) / 100,
        "bulk": round(offer * random.uniform(0.5, 0.9)),
        "swing": random.randint(10, 70),
    }


def _product(draw: Draw, number: int, recipe: Sequence[Record]) -> Record:
    """A product whose limits leave some room round equal parts of the recipe's ingredients."""
    random = draw.random
    strength, impurity, moisture = (
        fmean(row[column] for row in recipe) for column in ("strength", "impurity", "moisture")
    )
    is_premium = number % 2 == 0
    demand = random.randint(210, 290) if draw.overloaded else random.randint(100, 160)
    return {
        "product": f"P{number + 1}",
        "grade": "premium" if is_premium else "standard",
        "price": random.randint(420, 480) if is_premium else random.randint(360, 420),
        "committed": demand - random.randint(0, 15) if draw.overloaded else random.randint(10, 25),
        "demand": demand,
        "min_strength": round(strength * random.uniform(0.88 if is_premium else 0.8, 0.96), 1),
        "max_impurity": round(impurity * random.uniform(1.15, 1.5 if is_premium else 1.8), 1),
        "max_moisture": round(moisture * random.uniform(1.03, 1.25), 1),
        "recovery": random.randint(90, 97),
        "hours": round(demand * random.uniform(0.15, 0.23)),
    }
