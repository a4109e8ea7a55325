"""Packing: which items go into which vehicles, and which stay behind."""

from text2opt.generation.composed.families.close_calls import Option, price_close_calls
from text2opt.generation.composed.families.packing import service, stowage, tariffs
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Data, Record, Table, Tables
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Each, Fields, OneOf

_KINDS = ("food", "general", "chemical", "general")


class Packing(ComposedFamily):
    """Whole items go into hired vehicles of several types, or stay behind at a penalty."""

    summary = "Load items into hired vehicles of several types, or leave them behind at a penalty."
    sizes = {
        "tiny": {"items": (4, 5), "vehicles": (2, 2)},
        "small": {"items": (7, 8), "vehicles": (3, 3)},
    }
    limits = {"items": (4, 14), "vehicles": (2, 5)}
    settings = trades(
        "item, vehicle",
        wholesale=("We are a wholesaler, and today's orders wait at the dock.", "pallet, truck"),
        export=("Our forwarding office consolidates goods for export.", "crate, container"),
        island=("We supply the shops on a chain of islands by water.", "consignment, boat"),
        rail=("Our yard sends mixed freight up a branch line.", "shipment, wagon"),
        events=("We send supplies to festivals around the county.", "cage, trailer"),
    )
    tables = (
        Table(
            "items",
            "a {{ item }}",
            key=["item"],
            columns={
                "item": "its code",
                "customer": "who ordered it",
                "weight": "its weight, in kg",
                "volume": "its volume, in cubic metres",
                "urgent": "1 if it is urgent, else 0",
                "penalty": "the dollars that it costs to leave it behind",
                "kind": "food, chemical or general",
                "fragile": "1 if it is fragile, else 0",
                "worth": "its value, in dollars",
                "distance": "the km to its destination",
                "ready": "the hour of the day at which it is ready",
                "due": "the hour of the day at which it is due to leave",
                "handling": "the minutes that it takes to load",
                "companion": "the {{ item }} that it belongs with, or `none`",
            },
            units={"weight": "kg", "penalty": "dollars", "worth": "dollars", "distance": "km"},
        ),
        Table(
            "vehicles",
            "one {{ vehicle }} that we can hire",
            key=["vehicle"],
            columns={
                "vehicle": "its code",
                "type": "its type, whose figures in `types.csv` apply to it",
                "carrier": "the firm that runs it",
                "departure": "the hour of the day at which it leaves",
                "lift": "1 if it has lifting gear, else 0",
            },
        ),
        Table(
            "quotes",
            "one {{ item }} in one {{ vehicle }}; every pair has a row",
            key=["item", "vehicle"],
            columns={
                "item": "the {{ item }}",
                "vehicle": "the {{ vehicle }}",
                "charge": "the carrier's quote, in dollars",
            },
            units={"charge": "dollars"},
        ),
        Table(
            "types",
            "a type of {{ vehicle }}",
            key=["type"],
            columns={
                "type": "its name",
                "payload": "the kg that one can carry",
                "space": "the cubic metres that one holds",
                "hire": "the dollars that it costs to use one",
                "rate": "its dollars per kg",
                "anchors": "its number of anchor points",
                "cover": "its insurance cover, in dollars",
            },
            units={"payload": "kg", "hire": "dollars", "cover": "dollars"},
        ),
    )
    wordings = (
        """
        Put each {{ item }}, whole, into one {{ vehicle }}, or leave it behind. A {{ item }} with
        `urgent` 1 must be loaded. In each {{ vehicle }}, the total `weight` may not exceed the
        `payload` of its type, nor the total `volume` its `space`. A {{ vehicle }} is used if it
        carries anything, and makes one trip.

        Minimise the total of `hire` for each used {{ vehicle }}, its `rate` for each kg that it
        carries, the `charge` for each loaded {{ item }} in its {{ vehicle }}, and the `penalty` of
        each {{ item }} that stays behind.
        """,
        """
        We need the cheapest loading plan. Any {{ vehicle }} that carries something counts as used:
        it goes once, and costs the `hire` of its type plus `rate` per kg of cargo, plus the
        `charge` quoted for each {{ item }} in it. Any {{ item }} that we do not load costs its
        `penalty`, but those with `urgent` 1 have to go.

        A {{ item }} cannot be split. What we put in a {{ vehicle }} has to stay within its
        `payload` by `weight`, and within its `space` by `volume`; shapes do not matter.
        """,
        """
        The plan shall assign each {{ item }}, undivided, to at most one {{ vehicle }}, and each
        {{ item }} whose `urgent` is 1 to exactly one. The summed `weight` and `volume` of a load
        shall not exceed, respectively, the `payload` and `space` of the {{ vehicle }}'s type.

        For every used {{ vehicle }}, meaning one with at least one {{ item }}, `hire` is payable
        once, along with `rate` on each kg of its cargo and the `charge` of each {{ item }} in it.
        For every {{ item }} left behind, its `penalty` is payable. The total is to be as low as
        possible.
        """,
    )
    plan_wording = """
        - `vehicle`: for each `item`, the code of its {{ vehicle }}, as in
          `{"I1": "V2", "I2": null}`. A {{ item }} that stays behind has `null`, or is left out.
    """
    rules = rules_in(stowage, tariffs, service)
    opening = """
        spec = {v: types[vehicles[v]["type"]] for v in vehicles}
        customers = sorted({items[i]["customer"] for i in items})
        orders = {c: [i for i in items if items[i]["customer"] == c] for c in customers}

        model = gp.Model()
        put = model.addVars(items, vehicles, vtype=GRB.BINARY, name="put")
        used = model.addVars(vehicles, vtype=GRB.BINARY, name="used")
        weight = {v: gp.quicksum(items[i]["weight"] * put[i, v] for i in items) for v in vehicles}
        filled = {v: gp.quicksum(items[i]["volume"] * put[i, v] for i in items) for v in vehicles}
        payload = {v: spec[v]["payload"] * used[v] for v in vehicles}
        space = {v: spec[v]["space"] * used[v] for v in vehicles}
        freight = {v: spec[v]["rate"] * weight[v] for v in vehicles}
        cost = gp.quicksum(spec[v]["hire"] * used[v] for v in vehicles)
        cost += gp.quicksum(quotes[i, v]["charge"] * put[i, v] for i, v in put)
    """
    closing = """
        # Each item goes at most once, and each load fits
        for i in items:
            model.addConstr(put.sum(i, "*") <= 1, name="once")
            model.addConstr(put.sum(i, "*") >= items[i]["urgent"], name="urgent")
            cost += items[i]["penalty"] * (1 - put.sum(i, "*"))
        for v in vehicles:
            model.addConstrs((put[i, v] <= used[v] for i in items), name="is_used")
            model.addConstr(used[v] <= put.sum("*", v), name="not_empty")
            model.addConstr(weight[v] <= payload[v], name="payload")
            model.addConstr(filled[v] <= space[v], name="space")
            cost += freight[v]
        model.setObjective(cost, GRB.MINIMIZE)
    """
    planning = """
        plan = {"vehicle": {i: v for i, v in put if put[i, v].X > 0.5}}
    """

    def sample(self, draw: Draw) -> Tables:
        between, random = draw.random.randint, draw.random
        count = draw.size["items"]
        items: list[Record] = [
            {
                "item": f"I{number + 1}",
                "customer": f"K{between(1, count - 2)}",
                "weight": between(100, 380),
                "volume": between(10, 35) / 10,
                "urgent": 0,
                "penalty": 0,
                "kind": _KINDS[number % 4],
                "fragile": int(random.random() < 0.55),
                "worth": 10 * between(30, 220),
                "distance": between(10, 140),
                "ready": (ready := between(5, 12)),
                "due": max(ready, between(8, 14)),
                "handling": between(8, 30),
                "companion": "none",
            }
            for number in range(count)
        ]
        follower, leader = random.sample(items[1:], 2)
        follower["companion"] = leader["item"]
        types: list[Record] = [
            {
                "type": name,
                "payload": 10 * between(70, 85) + 100 * rank - 250 * ("overweight" in draw.rules),
                "space": between(7, 8) + rank - 2 * ("extension" in draw.rules),
                "hire": between(30, 45) + 5 * rank,
                "rate": between(6, 12) / 100,
                "anchors": between(2, 3),
                "cover": 100 * between(14, 30),
            }
            for rank, name in enumerate(("small", "medium", "large"))
        ]
        vehicles = [
            {
                "vehicle": f"V{number + 1}",
                "type": random.choice(types)["type"],
                "carrier": ("Arrow", "Beacon")[number % 2],
                "departure": between(8, 9) + 3 * (number % 3),
                "lift": between(0, 1),
            }
            for number in range(draw.size["vehicles"])
        ]
        tables: Tables = {"items": items, "vehicles": vehicles, "types": types, "quotes": []}
        self._price(draw, tables)
        if draw.overloaded:
            stretch = 1 + draw.params.get("overweight", {}).get("share", 0)
            payloads = {row["type"]: row["payload"] for row in types}
            room = stretch * sum(payloads[vehicle["type"]] for vehicle in vehicles)
            scale = 0.98 * room / sum(item["weight"] for item in items)
            for item in items:
                item.update(urgent=1, weight=round(scale * item["weight"]))
        return tables

    def _price(self, draw: Draw, tables: Tables) -> None:
        """Set the quotes and penalties round a hidden plan, and make one item urgent."""
        options = {}
        for item in tables["items"]:
            quotes = [
                {"item": item["item"], "vehicle": vehicle["vehicle"], "charge": 0}
                for vehicle in tables["vehicles"]
            ]
            tables["quotes"] += quotes
            options[item["item"]] = [
                Option([None], item, "penalty"),
                *(Option([quote["vehicle"]], quote, "charge") for quote in quotes),
            ]
        exceptions = ("overweight", "extension", "overpack", "rush")
        hidden = price_close_calls(
            self, draw, tables, options, lambda picks: {"vehicle": picks}, exceptions
        )
        for item in [item for item in tables["items"] if hidden[item["item"]]][:1]:
            item["urgent"] = 1

    def shape(self, data: Data) -> Fields:
        return Fields(
            {"vehicle": Each(data["items"], OneOf(data["vehicles"], optional=True), None)}
        )

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """`state.loads`, and all that is derived from it, has only the vehicles that are used."""
        state.loads = {}
        for name, item in state.items.items():
            state.loads.setdefault(state.vehicle[name], []).append(item)
        state.left = state.loads.pop(None, [])
        state.type_of = {name: state.types[state.vehicles[name]["type"]] for name in state.loads}
        state.weight = {
            name: sum(item["weight"] for item in load) for name, load in state.loads.items()
        }
        state.filled = {
            name: sum(item["volume"] for item in load) for name, load in state.loads.items()
        }
        state.billed = dict(state.weight)
        state.most_weight = {name: row["payload"] for name, row in state.type_of.items()}
        state.most_volume = {name: row["space"] for name, row in state.type_of.items()}

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        payload, space = audit.rule("payload", "Payload"), audit.rule("space", "Space")
        urgent = audit.rule("urgent", "Urgent goods")
        for name, row in state.type_of.items():
            place = f"{state.words.vehicle} {name}"
            payload.at_most(state.weight[name], state.most_weight[name], place)
            space.at_most(state.filled[name], state.most_volume[name], place)
            audit.objective += row["hire"] + row["rate"] * state.billed[name]
            audit.objective += sum(
                state.quotes[item["item"], name]["charge"] for item in state.loads[name]
            )
        for item in state.left:
            urgent.require(not item["urgent"], f"{state.words.item} {item['item']}")
            audit.objective += item["penalty"]
