"""Single-source capacitated facility location, with an outside carrier for any customer."""

from typing import Any

from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State, Terms
from text2opt.generation.rules.tables import Data, Table
from text2opt.generation.scale.families.depots import rules as side_rules
from text2opt.generation.scale.families.depots.planting import plant_depots
from text2opt.generation.scale.family import Planted, ScaleFamily
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Each, Fields, OneOf


class Depots(ScaleFamily):
    """Choose the depots to rent, and the one that serves each customer."""

    summary = "Rent depots and serve each customer from one of them, at the least cost."
    sizes = {
        "example": {"customers": (5, 6)},
        "small": {"customers": (16, 19)},
        "medium": {"customers": (240, 260)},
        "large": {"customers": (1450, 1550)},
    }
    limits = {"customers": (5, 5000)}
    size_wording = (
        "{{ customers }} {{ customer }}s, {{ customers * 6 // 25 + 1 }} {{ depot }}s, and up to 9 "
        "lanes for each {{ customer }}"
    )
    settings = trades(
        "depot, customer, unit, outside",
        wholesale=(
            "We are a wholesaler, and are redrawing our distribution network.",
            "depot, shop, pallets, the outside carrier",
        ),
        hospitals=(
            "Our health service buys supplies centrally and rents space to hold them.",
            "storehouse, clinic, cages, the private distributor",
        ),
        relief=(
            "Our relief agency is setting up its supply lines for the coming season.",
            "hub, camp, tonnes, the air charter",
        ),
        farming=(
            "Our cooperative supplies its member farms from rented yards.",
            "yard, farm, bulk bags, the local merchant",
        ),
        hotels=(
            "We supply hotels under yearly contracts, and our leases are all running out.",
            "warehouse, hotel, crates, the subcontractor",
        ),
    )
    tables = (
        Table(
            "depots",
            "a {{ depot }} that can be rented",
            key=["depot"],
            columns={
                "depot": "its name",
                "capacity": "the {{ unit }} that it can handle",
                "rent": "its rent, in dollars",
                "docks": "its number of docks",
                "cold_space": "the chilled boxes that it can hold",
            },
        ),
        Table(
            "customers",
            "a {{ customer }}",
            key=["customer"],
            columns={
                "customer": "its name",
                "demand": "the {{ unit }} that it needs",
                "outside_cost": "what {{ outside }} charges for all of that, in dollars",
                "chilled": "the chilled boxes that it needs",
                "group": "the group that it belongs to",
                "goods": "what it mainly takes: `food`, `chemical` or `general`",
                "deadline": "the hours within which it wants an order",
            },
        ),
        Table(
            "lanes",
            "a lane from a {{ depot }} to a {{ customer }}",
            key=["depot", "customer"],
            columns={
                "depot": "the {{ depot }}",
                "customer": "the {{ customer }}",
                "cost": "the cost of carrying the {{ customer }}'s whole demand, in dollars",
                "hours": "the hours on the road",
                "haulier": "the firm that drives it",
            },
        ),
    )
    wordings = (
        """
        Each {{ customer }} gets its whole `demand` either from exactly one {{ depot }} or from
        {{ outside }}. A {{ depot }} can serve a {{ customer }} only if `lanes.csv` lists that pair,
        and then we pay the lane's `cost` once. The `demand` that a {{ depot }} serves may add up to
        its `capacity` at most. We pay the full `rent` of each {{ depot }} that serves at least one
        {{ customer }}, and nothing for the others. For a {{ customer }} left to {{ outside }}, who
        can take any number, we pay its `outside_cost`. Minimise the sum of all these payments.
        """,
        """
        Assign every {{ customer }} to a single {{ depot }}, or leave it to {{ outside }}, who has
        no limit. Demand cannot be split. Only pairs that have a row in `lanes.csv` may be assigned,
        and the total `demand` assigned to a {{ depot }} must not exceed its `capacity`.

        We want the lowest total cost, which has three parts: the `rent` of every {{ depot }} with
        one or more {{ customer }}s, the `cost` of every lane in use (a lump sum), and the
        `outside_cost` of every {{ customer }} that no {{ depot }} serves.
        """,
        """
        Find the cheapest way to supply all {{ customer }}s. Using a {{ depot }} at all costs its
        `rent`, and lets it serve {{ customer }}s whose `demand` totals no more than its `capacity`.
        An unused one is free. A {{ customer }} is served in full by one {{ depot }}, over a listed
        lane, for that lane's flat `cost`; where no lane is listed, it cannot be. Any {{ customer }}
        may instead be handed in full to {{ outside }}, for its `outside_cost`.
        """,
    )
    plan_wording = """
        - `served_by`: an object from each `customer` to the `depot` that serves it, or to null if it is left to {{ outside }}. One that is left out counts as null.
    """  # noqa: E501
    rules = rules_in(side_rules)
    imports = """
        import time
        from collections import defaultdict

        from ortools.sat.python import cp_model
    """
    opening = """
        model = cp_model.CpModel()
        serve = {(d, c): model.new_bool_var(f"serve_{d}_{c}") for d, c in lanes}
        rented = {d: model.new_bool_var(f"rented_{d}") for d in depots}
        outside = {c: model.new_bool_var(f"outside_{c}") for c in customers}
        reached = {d: [] for d in depots}
        sources = {c: [] for c in customers}
        for d, c in lanes:
            reached[d].append(c)
            sources[c].append(d)
    """
    closing = """
        # One source for each {{ customer }}, within each {{ depot }}'s capacity
        for c in customers:
            model.add_exactly_one(outside[c], *(serve[d, c] for d in sources[c]))
        for d in depots:
            load = sum(customers[c]["demand"] * serve[d, c] for c in reached[d])
            model.add(load <= depots[d]["capacity"] * rented[d])
        model.minimize(
            sum(depots[d]["rent"] * rented[d] for d in depots)
            + sum(lanes[lane]["cost"] * serve[lane] for lane in lanes)
            + sum(customers[c]["outside_cost"] * outside[c] for c in customers)
        )
    """
    planning = """
        def full_cost(d, c):
            share = customers[c]["demand"] / depots[d]["capacity"]
            return lanes[d, c]["cost"] + share * depots[d]["rent"]

        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 2
        if len(customers) > 50:
            # Too many for a proof. Use local search, on the cheaper half of the lanes.
            solver.parameters.use_ls_only = solver.parameters.interleave_search = True
            room = {d: depots[d]["capacity"] for d in depots}
            for c in sorted(customers, key=lambda c: -customers[c]["demand"]):
                ranked = sorted(sources[c], key=lambda d: full_cost(d, c))
                half, demand = len(ranked) // 2, customers[c]["demand"]
                for d in ranked[half:]:
                    model.add(serve[d, c] == 0)
                # The hint puts the largest first, where there is most room.
                fitting = [d for d in ranked[:half] if room[d] >= demand]
                if roomiest := max(fitting, key=room.get, default=None):
                    room[roomiest] -= demand
                model.add_hint(outside[c], not fitting)
                for d in ranked:
                    model.add_hint(serve[d, c], d == roomiest)
            for d in depots:
                model.add_hint(rented[d], room[d] < depots[d]["capacity"])
        solver.parameters.max_time_in_seconds = max(1, 12 - time.process_time())
        plan = {}
        if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            plan = {"served_by": {c: d for d, c in lanes if solver.value(serve[d, c])}}
    """

    def sample(self, draw: Draw) -> Planted:
        return plant_depots(draw)

    def bound(self, data: Data, certificate: Any, terms: Terms) -> float:
        """The Lagrangian bound, with the certificate's rate on each depot's capacity.

        A rented depot's load is within its capacity. So at any rate of 0 or more, charging each
        customer for its demand and refunding each rented depot for its capacity cannot raise a
        plan's cost. After that, a customer costs at least its cheapest option, and a depot at least
        its rent less the refund, or nothing.
        """
        rates = {name: max(0, certificate.get(name, 0)) for name in data["depots"]}
        cheapest = {name: row["outside_cost"] for name, row in data["customers"].items()}
        for (depot, customer), lane in data["lanes"].items():
            charge = rates[depot] * data["customers"][customer]["demand"]
            cheapest[customer] = min(cheapest[customer], lane["cost"] + charge)
        net_rents = (row["rent"] - rates[d] * row["capacity"] for d, row in data["depots"].items())
        return float(sum(cheapest.values()) + sum(min(0, rent) for rent in net_rents))

    def shape(self, data: Data) -> Fields:
        source = OneOf(data["depots"], optional=True)
        return Fields({"served_by": Each(data["customers"], source, absent=None)})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """Group the customers and their lanes by depot."""
        listed, words = audit.rule("lanes", "Listed lanes"), state.words
        state.groups = {}
        for customer, depot in state.served_by.items():
            if depot is None:
                audit.objective += state.customers[customer]["outside_cost"]
                continue
            place, lane = f"{words.depot} {depot}", state.lanes.get((depot, customer))
            listed.require(lane, f"{place} to {words.customer} {customer}")
            if lane:
                empty = {"depots": [state.depots[depot]], "customers": [], "lanes": []}
                group = state.groups.setdefault(place, empty)
                group["customers"].append(state.customers[customer])
                group["lanes"].append(lane)

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        """Test each capacity, and add the rents and the lanes' costs."""
        capacity = audit.rule("capacity", "Capacity")
        for place, group in state.groups.items():
            (depot,) = group["depots"]
            load = sum(customer["demand"] for customer in group["customers"])
            capacity.at_most(load, depot["capacity"], place)
            audit.objective += depot["rent"] + sum(lane["cost"] for lane in group["lanes"])
