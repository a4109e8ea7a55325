"""Lot sizing over time: what one line makes, what is bought in, and what is shipped."""

from text2opt.generation.composed.families.production import line, stock, trade
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Data, Record, Table, Tables
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import AMOUNT, Each, Fields


class Production(ComposedFamily):
    """One line makes several products in lots, and an outside supplier can fill the gaps."""

    summary = "Size the lots that a line makes in each period, with stock, purchases and shipments."
    sizes = {
        "tiny": {"products": (2, 2), "periods": (3, 3)},
        "small": {"products": (2, 2), "periods": (4, 4)},
    }
    limits = {"products": (2, 4), "periods": (3, 8)}
    settings = trades(
        "product, period, unit, line, material",
        dairy=(
            "Our dairy makes soft cheeses in a single vat room, and sells them to supermarkets.",
            "cheese, week, tonne, vat room, starter culture",
        ),
        paint=(
            "We are a small paint works. One mixing line turns out all our coatings for the "
            "building trade.",
            "coating, week, hectolitre, mixing line, pigment",
        ),
        pet_food=(
            "Our plant supplies pet shops with dry food, and every recipe goes through the same "
            "extruder.",
            "recipe, fortnight, tonne, extruder, fish oil",
        ),
        juice=(
            "We press and pasteurise juices for hotels and caterers, all on one press line.",
            "juice, week, hectolitre, press line, enzyme",
        ),
        resin=(
            "Our chemical site has one reactor, in which it cooks resins for makers of boats and "
            "wind turbines.",
            "resin, month, tonne, reactor, catalyst",
        ),
    )
    tables = (
        Table(
            "products",
            "a {{ product }}",
            key=["product"],
            columns={
                "product": "its code",
                "group": "the group that it belongs to, A or B",
                "unit_cost": "the dollars that it costs to make one {{ unit }}",
                "time": "the hours that it takes to make one {{ unit }}",
                "min_lot": "its smallest lot, in {{ unit }}s",
                "max_lot": "its largest lot, in {{ unit }}s",
                "setup_cost": "the dollars that one set-up costs",
                "setup_hours": "the length of one set-up, in hours",
                "first_yield": "its yield in processing, as a fraction",
                "second_yield": "its yield in finishing, as a fraction",
                "usage": "its kg of {{ material }} per {{ unit }}",
                "opening": "the {{ unit }}s in stock at the start",
                "holding": "the dollars that it costs to hold one {{ unit }} for a {{ period }}",
                "life": "its life, in {{ period }}s",
                "volume": "the pallet places that one {{ unit }} takes",
                "target": "its target stock, in {{ unit }}s",
                "buy_price": "the supplier's price for one {{ unit }}, in dollars",
                "buy_limit": "the {{ unit }}s that the supplier offers in one {{ period }}",
                "bulk": "the supplier's bulk quantity, in {{ unit }}s",
                "penalty": "the dollars that one {{ unit }} of lost demand costs",
            },
            units=dict.fromkeys(("unit_cost", "setup_cost", "holding", "buy_price"), "dollars"),
        ),
        Table(
            "periods",
            "a {{ period }}",
            key=["period"],
            columns={
                "period": "its number; they run 1, 2, 3 and so on",
                "hours": "the regular hours of the {{ line }}",
                "tariff": "the price of power for one hour, in dollars",
                "service": "1 if the fitters visit at its start, else 0",
                "supply": "the kg of {{ material }} delivered at its start",
                "space": "the pallet places in our own store",
            },
            units={"hours": "hours", "tariff": "dollars", "supply": "kg"},
        ),
        Table(
            "orders",
            "one {{ product }} in one {{ period }}",
            key=["product", "period"],
            columns={
                "product": "the {{ product }}",
                "period": "the {{ period }}",
                "demand": "the {{ unit }}s that customers ask for",
                "firm": "the part of that which is under contract, in {{ unit }}s",
            },
        ),
    )
    wordings = (
        """
        For each {{ product }} and {{ period }}, decide how many {{ unit }}s to make, to buy from an
        outside supplier, and to ship. All three may be fractional. The amount made is either 0 or a
        lot of `min_lot` to `max_lot`, and each lot needs one set-up. Every {{ unit }} made takes
        `time` hours, and the hours used in a {{ period }} must fit in its `hours`. At most
        `buy_limit` of a {{ product }} may be bought in a {{ period }}.

        Stock starts at `opening`. What is made or bought enters stock in the same {{ period }} and
        can be shipped at once. Stock may never be negative, and we throw nothing away. In each
        {{ period }}, ship at least `firm` and at most `demand` of each {{ product }}; demand that
        is not shipped is lost.

        Minimise the total of `unit_cost` per {{ unit }} made, `setup_cost` per set-up, `buy_price`
        per {{ unit }} bought, `penalty` per {{ unit }} lost, and `holding` per {{ unit }} in stock
        at the end of each {{ period }}, the last included.
        """,
        """
        We need the cheapest plan for making, buying in and shipping every {{ product }},
        {{ period }} by {{ period }}, in any fractions of a {{ unit }}. We pay `unit_cost` on each
        {{ unit }} made, `buy_price` on each one bought, `setup_cost` for each set-up, `holding` on
        each {{ unit }} of every {{ period }}'s closing stock (the last one's too), and `penalty` on
        each {{ unit }} of demand that we lose.

        Customers take no more than the {{ period }}'s `demand` and must get at least its `firm`;
        the rest of the demand is lost if we do not ship it then. We begin with `opening` in stock.
        Whatever we make or buy is in stock straight away, in time for that {{ period }}'s
        shipments. We cannot ship what we do not have, and cannot dump stock.

        If a {{ product }} is made at all in a {{ period }}, that is one lot with one set-up, no
        smaller than `min_lot` and no larger than `max_lot`. The {{ line }} spends `time` hours on
        each {{ unit }} made, and has only the {{ period }}'s `hours` for everything. The supplier
        sells us up to `buy_limit` of each {{ product }} per {{ period }}.
        """,
        """
        The planner shall fix, per {{ product }} and {{ period }}, the quantities made, bought and
        shipped, which are divisible. (a) A quantity made is nil, or else a lot of at least
        `min_lot` and at most `max_lot` that requires one set-up. (b) The hours used in a
        {{ period }}, at `time` per {{ unit }} made, shall not exceed its `hours`. (c) No quantity
        bought exceeds `buy_limit`. (d) Each quantity shipped lies between `firm` and `demand`, both
        included, and unshipped demand is lost. (e) Closing stock is the previous closing stock (at
        first, `opening`), plus what is made and bought in the {{ period }}, less what is shipped.
        It shall not be negative, and none may be discarded.

        The plan shall have the lowest total cost, being `setup_cost` for each set-up and, per
        {{ unit }}, `unit_cost` on quantities made, `buy_price` on quantities bought, `penalty` on
        lost demand and `holding` on the closing stock of every {{ period }} including the last.
        """,
    )
    plan_wording = """
        Each key holds an object from `product` to an object from `period` to {{ unit }}s, as in
        `{"P1": {"1": 40, "3": 22.5}}`. Zeros may be left out. Do not round the quantities.

        - `make`: the size of the lot that the {{ line }} starts in that {{ period }}.
        - `buy`: what is ordered from the supplier in that {{ period }}.
        - `ship`: all that goes to customers in that {{ period }}.
    """
    rules = rules_in(line, trade, stock)
    opening = """
        model = gp.Model()
        make = model.addVars(products, periods, name="make")
        runs = model.addVars(products, periods, vtype=GRB.BINARY, name="runs")
        buy = model.addVars(products, periods, name="buy")
        ship = model.addVars(products, periods, name="ship")
        stock = model.addVars(products, periods, name="stock")
        last = max(periods)
        setup = runs
        output = make
        received = buy
        due = {key: order["demand"] for key, order in orders.items()}
        lost = {p: gp.quicksum(due[p, t] - ship[p, t] for t in periods) for p in products}
        used = {t: gp.quicksum(products[p]["time"] * make[p, t] for p in products) for t in periods}
        available = {t: periods[t]["hours"] for t in periods}
        cost = gp.quicksum(products[p]["penalty"] * lost[p] for p in products)
    """
    closing = """
        # Lots, purchases, shipments and stock
        for p, t in orders:
            product = products[p]
            model.addConstr(make[p, t] >= product["min_lot"] * runs[p, t], name="min_lot")
            model.addConstr(make[p, t] <= product["max_lot"] * runs[p, t], name="max_lot")
            model.addConstr(ship[p, t] <= due[p, t], name="demand")
            ship[p, t].LB = orders[p, t]["firm"]
            buy[p, t].UB = product["buy_limit"]
        {% if "spoilage" in rules %}
            before = kept * stock[p, t - 1] if t > 1 else product["opening"]
        {% else %}
            before = stock[p, t - 1] if t > 1 else product["opening"]
        {% endif %}
            inflow = output[p, t] + received[p, t]
            model.addConstr(stock[p, t] == before + inflow - ship[p, t], name="balance")
            cost += product["unit_cost"] * make[p, t] + product["setup_cost"] * setup[p, t]
            cost += product["buy_price"] * buy[p, t] + product["holding"] * stock[p, t]
        model.addConstrs((used[t] <= available[t] for t in periods), name="hours")
        model.setObjective(cost, GRB.MINIMIZE)
    """
    planning = """
        plan = {
            name: {p: {t: amounts[p, t].X for t in periods} for p in products}
            for name, amounts in (("make", make), ("buy", buy), ("ship", ship))
        }
    """

    def sample(self, draw: Draw) -> Tables:
        """The line is a little too small for all demand, but firm orders are easy to meet."""
        random = draw.random
        means = draw.integers(30, 60, draw.size["products"])
        periods = range(1, draw.size["periods"] + 1)
        products = [_product(draw, number, mean, len(periods)) for number, mean in enumerate(means)]
        orders = []
        for product, mean in zip(products, means, strict=True):
            for period in periods:
                demand = round(mean * random.uniform(0.4, 1.5 if period > 1 else 1))
                firm = round(min(demand, mean) * random.choice((0, 0.1, 0.2)))
                if draw.overloaded:
                    firm = demand = round(demand * random.uniform(1.8, 2.2))
                orders.append(
                    {
                        "product": product["product"],
                        "period": period,
                        "demand": demand,
                        "firm": firm,
                    }
                )
        load, usage, volume = (
            sum(product[column] * mean for product, mean in zip(products, means, strict=True))
            for column in ("time", "usage", "volume")
        )
        visits = random.sample(periods[1:], len(periods) // 2)
        calendar = [
            {
                "period": period,
                "hours": round(load * random.uniform(0.8, 1.5 if period < 3 else 1.1)),
                "tariff": random.randint(100, 1200) / 100,
                "service": int(period in visits),
                "supply": round(usage * random.uniform(0.65, 1.05)),
                "space": round(volume * random.uniform(0.05, 0.2)),
            }
            for period in periods
        ]
        return {"products": products, "periods": calendar, "orders": orders}

    def shape(self, data: Data) -> Fields:
        """Three amounts for each product and period."""
        amounts = Each(data["products"], Each(data["periods"], AMOUNT, 0), {})
        return Fields(dict.fromkeys(("make", "buy", "ship"), amounts))

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """Derive the lots, set-ups and hours, and what enters stock if no rule interferes."""
        state.lots = {
            period: [name for name in state.products if state.make[name][period] > line.TRACE]
            for period in state.periods
        }
        state.setups = {period: list(names) for period, names in state.lots.items()}
        state.used = {
            period: sum(
                row["time"] * state.make[name][period] for name, row in state.products.items()
            )
            for period in state.periods
        }
        state.limit = {period: row["hours"] for period, row in state.periods.items()}
        state.output = {name: dict(amounts) for name, amounts in state.make.items()}
        state.received = {name: dict(amounts) for name, amounts in state.buy.items()}
        state.due = {key: row["demand"] for key, row in state.orders.items()}
        state.spoilage = 0

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        """Test the lots, hours, purchases, shipments and stock, and add the basic costs."""
        lots, hours = audit.rule("lot_size", "Lot size"), audit.rule("hours", "Hours")
        purchases = audit.rule("buy_limit", "Purchase limit")
        shipments, cover = audit.rule("shipments", "Shipments"), audit.rule("stock", "Stock")
        for period, used in state.used.items():
            hours.at_most(used, state.limit[period], f"{state.words.period} {period}")
        for (name, period), level in stock.closing_stock(state).items():
            row, order = state.products[name], state.orders[name, period]
            made, bought, shipped = (
                part[name][period] for part in (state.make, state.buy, state.ship)
            )
            where = line.place(state, name, period)
            if name in state.lots[period]:
                lots.at_least(made, row["min_lot"], where)
                lots.at_most(made, row["max_lot"], where)
            purchases.at_most(bought, row["buy_limit"], where)
            shipments.at_least(shipped, order["firm"], where)
            shipments.at_most(shipped, state.due[name, period], where)
            cover.at_least(level, 0, where)
            audit.objective += (
                row["unit_cost"] * made
                + row["setup_cost"] * (name in state.setups[period])
                + row["buy_price"] * bought
                + row["holding"] * level
                + row["penalty"] * (order["demand"] - shipped)
            )


def _product(draw: Draw, number: int, mean: int, periods: int) -> Record:
    """A product whose demand in a period is about `mean`."""
    random = draw.random
    unit_cost, buy_limit = random.uniform(6, 12), round(mean * random.uniform(0.45, 0.7))
    return {
        "product": f"P{number + 1}",
        "group": "AB"[number % 2],
        "unit_cost": round(unit_cost, 2),
        "time": random.randint(4, 9) / 10,
        "min_lot": round(mean * random.uniform(0.4, 0.7)),
        "max_lot": round(mean * random.uniform(1.6, 2.2)),
        "setup_cost": random.randrange(60, 180, 5),
        "setup_hours": random.randint(2, 6),
        "first_yield": random.randint(88, 97) / 100,
        "second_yield": random.randint(90, 98) / 100,
        "usage": random.randint(5, 20) / 10,
        "opening": round(mean * random.uniform(0.22, 0.38)),
        "holding": random.randint(30, 120) / 100,
        "life": random.choice((1, 1, 1, 2)),
        "volume": random.randint(6, 18) / 10,
        "target": round(mean * random.uniform(0.2, 0.5)),
        "buy_price": round(unit_cost + random.uniform(13, 20), 2),
        "buy_limit": buy_limit,
        "bulk": round(buy_limit * periods * random.uniform(0.25, 0.5)),
        "penalty": round(unit_cost + random.uniform(22, 34)),
    }
