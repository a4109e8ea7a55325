"""Network design: which depots to open, and how goods flow through them to customers."""

import math

from text2opt.generation.composed.families.network import service, sites, transport
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Data, Record, Table, Tables
from text2opt.plans.audit import Audit, exceeds
from text2opt.plans.shapes import AMOUNT, Each, Fields, ListOf, OneOf

_REGIONS = ("north", "south")


class Network(ComposedFamily):
    """One product flows from plants over feeds to depots, and on over lanes to customers."""

    summary = "Choose which depots to open, and the flows from plants through them to customers."
    sizes = {
        "tiny": {"plants": (2, 2), "depots": (2, 2), "customers": (2, 3)},
        "small": {"plants": (2, 2), "depots": (3, 3), "customers": (3, 4)},
    }
    limits = {"plants": (2, 5), "depots": (2, 6), "customers": (2, 12)}
    settings = trades(
        "goods, plant, depot, customer",
        flour=("We mill flour for industrial bakeries.", "flour, mill, warehouse, baker"),
        cement=("Our firm supplies cement to builders.", "cement, kiln, terminal, builder"),
        feed=("Our cooperative delivers grain to farms.", "grain, dryer, store, farm"),
        salt=("We supply road salt to towns before winter.", "salt, mine, barn, town"),
        pellets=("We sell wood pellets through dealers.", "fuel, sawmill, hub, dealer"),
    )
    tables = (
        Table(
            "plants",
            "a {{ plant }}",
            key=["plant"],
            columns={
                "plant": "its code",
                "capacity": "the tonnes that it can produce",
                "unit_cost": "the dollars that it costs to produce a tonne",
                "contract": "its contracted tonnes",
                "grade": "the quality score of its {{ goods }}",
            },
            units={"capacity": "tonnes", "unit_cost": "dollars"},
        ),
        Table(
            "depots",
            "a {{ depot }} that we could use",
            key=["depot"],
            columns={
                "depot": "its code",
                "region": "north or south",
                "fixed_cost": "the dollars that it costs to have it open",
                "capacity": "the tonnes that it can take in",
                "handling": "the dollars that it costs to handle a tonne",
                "min_volume": "its break-even volume, in tonnes",
                "loss": "its wastage, as a fraction",
                "staff": "the size of its crew",
                "existing": "1 if we used it last year, else 0",
                "docks": "its number of docks",
            },
            units={"fixed_cost": "dollars", "capacity": "tonnes", "handling": "dollars"},
        ),
        Table(
            "customers",
            "a {{ customer }}",
            key=["customer"],
            columns={
                "customer": "its code",
                "region": "north or south; each has at least one {{ customer }}",
                "tier": "key or standard",
                "demand": "the tonnes that it asks for",
                "firm": "the part of that which is promised, in tonnes",
                "penalty": "the dollars that a tonne of shortfall costs",
            },
            units={"demand": "tonnes", "penalty": "dollars"},
        ),
        Table(
            "feeds",
            "the feed from one {{ plant }} to one {{ depot }}; every pair has one",
            key=["plant", "depot"],
            columns={
                "plant": "where it starts",
                "depot": "where it ends",
                "freight": "its dollars per tonne",
                "hours": "its driving time, in whole hours",
            },
            units={"freight": "dollars"},
        ),
        Table(
            "lanes",
            "the lane from one {{ depot }} to one {{ customer }}; every pair has one",
            key=["depot", "customer"],
            columns={
                "depot": "where it starts",
                "customer": "where it ends",
                "freight": "its dollars per tonne",
                "hours": "its driving time, in whole hours",
                "fee": "the haulier's booking fee, in dollars",
                "limit": "the tonnes that the haulier offers",
            },
            units={"freight": "dollars", "fee": "dollars"},
        ),
    )
    wordings = (
        """
        Decide which {{ depot }}s to open, how many tonnes of {{ goods }} to send on each feed (from
        a {{ plant }} to a {{ depot }}), and how many on each lane (from a {{ depot }} to a
        {{ customer }}). Tonnes may be fractional. The output of a {{ plant }} is all that it sends,
        and may not exceed its `capacity`. The intake of a {{ depot }} is all that it is sent: at
        most its `capacity` if it is open, and 0 if not. It sends out exactly its intake. Each
        {{ customer }} must receive at least its `firm` and at most its `demand`; what it lacks of
        `demand` is its shortfall.

        Minimise the total of `fixed_cost` for each open {{ depot }}, `unit_cost` per tonne of
        output, `handling` per tonne of intake, `freight` per tonne sent on each feed and lane, and
        `penalty` per tonne of shortfall.
        """,
        """
        We want the cheapest way to get {{ goods }} from our {{ plant }}s over feeds to
        {{ depot }}s, and from there over lanes to {{ customer }}s, in any fractions of a tonne. We
        pay a {{ plant }} its `unit_cost` on its output (all that it sends), `freight` on every
        tonne sent on a feed or lane, `fixed_cost` for each {{ depot }} that we open, and `handling`
        on its intake (all that comes in). Each tonne of `demand` that a {{ customer }} does not
        receive is shortfall, and costs its `penalty`.

        A {{ plant }} cannot produce more than its `capacity`, nor a {{ depot }} take in more than
        its own. Only an open {{ depot }} takes in anything, and it keeps nothing: what comes in
        goes out. Nobody may receive less than their `firm` tonnes or more than their `demand`.
        """,
        """
        The plan shall name the open {{ depot }}s and the tonnage, which is divisible, on every feed
        ({{ plant }} to {{ depot }}) and every lane ({{ depot }} to {{ customer }}). "Output" means
        the total sent by a {{ plant }}, "intake" the total sent to a {{ depot }}, and "shortfall"
        the `demand` of a {{ customer }} less what it receives. Output and intake are each limited
        to the site's `capacity`. A {{ depot }} that is not open has no intake, and each {{ depot }}
        sends on precisely its intake. Every {{ customer }} shall receive from `firm` to `demand`
        tonnes.

        The cost, which is to be as low as possible, comprises `unit_cost` on output, `handling` on
        intake, `freight` on the tonnes sent on feeds and lanes, `penalty` on shortfall, and the
        `fixed_cost` of the open {{ depot }}s.
        """,
    )
    plan_wording = """
        - `open`: the list of the open {{ depot }}s, as in `["D1", "D3"]`.
        - `inbound`: tonnes sent, by `plant` and then `depot`, as in `{"P1": {"D1": 40.5}}`.
        - `outbound`: tonnes sent, by `depot` and then `customer`, as in `{"D1": {"C2": 12}}`.

        Zeros may be left out.
    """
    rules = rules_in(sites, transport, service)
    opening = """
        model = gp.Model()
        is_open = model.addVars(depots, vtype=GRB.BINARY, name="is_open")
        feed = model.addVars(plants, depots, name="feed")
        send = model.addVars(depots, customers, name="send")
        used = model.addVars(depots, customers, vtype=GRB.BINARY, name="used")
        made = {p: feed.sum(p, "*") for p in plants}
        intake = {d: feed.sum("*", d) for d in depots}
        received = {c: send.sum("*", c) for c in customers}
        plant_limit = {p: plants[p]["capacity"] for p in plants}
        depot_limit = {d: depots[d]["capacity"] * is_open[d] for d in depots}
        {% if "annex" in rules %}
        most_intake = {d: {{ 1 + rules.annex.share }} * depots[d]["capacity"] for d in depots}
        {% else %}
        most_intake = {d: depots[d]["capacity"] for d in depots}
        {% endif %}
        cost = gp.quicksum(feeds[f]["freight"] * feed[f] for f in feeds)
        cost += gp.quicksum(lanes[lane]["freight"] * send[lane] for lane in lanes)
    """
    closing = """
        # Capacities, balances and demand
        for p in plants:
            model.addConstr(made[p] <= plant_limit[p], name="plant_capacity")
            cost += plants[p]["unit_cost"] * made[p]
        for d in depots:
            model.addConstr(intake[d] <= depot_limit[d], name="depot_capacity")
            {% if "handling_loss" in rules %}
            model.addConstr(send.sum(d, "*") == usable[d], name="balance")
            {% else %}
            model.addConstr(send.sum(d, "*") == intake[d], name="balance")
            {% endif %}
            cost += depots[d]["fixed_cost"] * is_open[d] + depots[d]["handling"] * intake[d]
        for d, c in lanes:
            most = customers[c]["demand"]{{ " / arrives[d, c]" if "transit_loss" in rules else "" }}
            model.addConstr(send[d, c] <= most * used[d, c], name="is_used")
            model.addConstr(used[d, c] <= is_open[d], name="used_if_open")
        for c in customers:
            model.addConstr(received[c] >= customers[c]["firm"], name="firm")
            model.addConstr(received[c] <= customers[c]["demand"], name="demand")
            cost += customers[c]["penalty"] * (customers[c]["demand"] - received[c])
        model.setObjective(cost, GRB.MINIMIZE)
    """
    planning = """
        plan = {
            "open": [d for d in depots if is_open[d].X > 0.5],
            "inbound": {p: {d: feed[p, d].X for d in depots} for p in plants},
            "outbound": {d: {c: send[d, c].X for c in customers} for d in depots},
        }
    """

    def sample(self, draw: Draw) -> Tables:
        between, real = draw.random.randint, draw.random.uniform
        customers: list[Record] = [
            {
                "customer": f"C{number + 1}",
                "region": _REGIONS[number % 2],
                "tier": "key" if number % 3 == 0 else "standard",
                "demand": between(30, 65),
                "firm": between(3, 12),
                "penalty": between(34, 66) + len(draw.rules),
            }
            for number in range(draw.size["customers"])
        ]
        demand = sum(customer["demand"] for customer in customers)
        plants: list[Record] = [
            {
                "plant": f"P{number + 1}",
                "capacity": round(demand * real(0.8, 1.3) / draw.size["plants"]),
                "unit_cost": (between(600, 1100) if number % 2 else between(900, 1500)) / 100,
                "contract": round(demand * real(0.9, 1.25) / draw.size["plants"]),
                "grade": between(58, 64) if number % 2 else between(73, 80),
            }
            for number in range(draw.size["plants"])
        ]
        depots: list[Record] = [
            {
                "depot": f"D{number + 1}",
                "region": _REGIONS[number % 2],
                "fixed_cost": between(200, 500),
                "capacity": (capacity := round(demand * real(0.36, 0.6))),
                "handling": between(100, 400) / 100,
                "min_volume": round(capacity * real(0.7, 0.95)),
                "loss": between(2, 12) / 100,
                "staff": between(6, 8) + 3 * (number == 1),
                "existing": int(draw.random.random() < 0.7),
                "docks": between(1, 2),
            }
            for number in range(draw.size["depots"])
        ]
        feeds = [
            {
                "plant": plant["plant"],
                "depot": depot["depot"],
                "freight": between(300, 1000) / 100,
                "hours": between(1, 4),
            }
            for plant in plants
            for depot in depots
        ]
        lanes = [
            {
                "depot": depot["depot"],
                "customer": customer["customer"],
                "freight": between(200, 1100) / 100,
                "hours": between(1, 5),
                "fee": between(60, 480),
                "limit": between(20, 42),
            }
            for depot in depots
            for customer in customers
        ]
        if draw.overloaded:
            stretch = 1 + draw.params.get("extra_shifts", {}).get("share", 0)
            supply = stretch * sum(plant["capacity"] for plant in plants)
            for customer in customers:
                customer["firm"] = math.ceil(1.02 * supply * customer["demand"] / demand)
                customer["demand"] = customer["firm"] + between(3, 12)
        return {
            "plants": plants,
            "depots": depots,
            "customers": customers,
            "feeds": feeds,
            "lanes": lanes,
        }

    def shape(self, data: Data) -> Fields:
        return Fields(
            {
                "open": ListOf(OneOf(data["depots"]), distinct=True),
                "inbound": Each(data["plants"], Each(data["depots"], AMOUNT, 0), {}),
                "outbound": Each(data["depots"], Each(data["customers"], AMOUNT, 0), {}),
            }
        )

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        state.sent = {(d, c): state.outbound[d][c] for d, c in state.lanes}
        state.used = [lane for lane, tonnes in state.sent.items() if exceeds(tonnes, 0)]
        state.output = {name: sum(sent.values()) for name, sent in state.inbound.items()}
        state.intake = {d: sum(sent[d] for sent in state.inbound.values()) for d in state.depots}
        state.received = {
            c: sum(sent[c] for sent in state.outbound.values()) for c in state.customers
        }
        state.lost = dict.fromkeys(state.depots, 0)
        state.most_output = {name: row["capacity"] for name, row in state.plants.items()}
        state.room = {
            name: row["capacity"] if name in state.open else 0 for name, row in state.depots.items()
        }

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        capacity, balance = audit.rule("capacity", "Capacity"), audit.rule("balance", "Balance")
        demand = audit.rule("demand", "Firm and full demand")
        for name, plant in state.plants.items():
            capacity.at_most(
                state.output[name], state.most_output[name], f"{state.words.plant} {name}"
            )
            audit.objective += plant["unit_cost"] * state.output[name]
        for name, depot in state.depots.items():
            place, intake = f"{state.words.depot} {name}", state.intake[name]
            capacity.at_most(intake, state.room[name], place)
            balance.equal(sum(state.outbound[name].values()) + state.lost[name], intake, place)
            audit.objective += depot["handling"] * intake + depot["fixed_cost"] * (
                name in state.open
            )
        for name, customer in state.customers.items():
            place, received = f"{state.words.customer} {name}", state.received[name]
            demand.at_least(received, customer["firm"], place)
            demand.at_most(received, customer["demand"], place)
            audit.objective += customer["penalty"] * (customer["demand"] - received)
        for (source, target), feed in state.feeds.items():
            audit.objective += feed["freight"] * state.inbound[source][target]
        for lane, tonnes in state.sent.items():
            audit.objective += state.lanes[lane]["freight"] * tonnes
