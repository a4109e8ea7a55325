"""Bin packing in four dimensions, with conflicts between items."""

from typing import Any

from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State, Terms
from text2opt.generation.rules.tables import Data, Table
from text2opt.generation.scale.families.vector_packing import rules as side_rules
from text2opt.generation.scale.families.vector_packing.planting import DIMENSIONS, plant
from text2opt.generation.scale.family import Planted, ScaleFamily
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Fields, ListOf, OneOf


class VectorPacking(ScaleFamily):
    summary = "Pack items with four sizes and conflicts into bins, or pay a fee, at least cost."
    # With fewer than five items in a bin, the planted bins can be found by listing close fits.
    sizes = {
        "example": {"bins": (2, 2), "items_per_bin": (3, 3)},
        "small": {"bins": (4, 4), "items_per_bin": (6, 6)},
        "medium": {"bins": (68, 76), "items_per_bin": (6, 6)},
        "large": {"bins": (480, 520), "items_per_bin": (6, 6)},
    }
    limits = {"bins": (2, 1000), "items_per_bin": (3, 12)}
    size_wording = "{{ bins * items_per_bin }} {{ item }}s"
    settings = trades(
        "item, bin, outside, grade, a, b, c, d",
        cloud=(
            "We are moving workloads onto rented servers.",
            "workload, server, run in a public cloud, security level, "
            "processor time, memory, disk space, bandwidth",
        ),
        freight=(
            "We are a freight forwarder, and consolidate shipments into containers.",
            "shipment, container, sent by courier, storage temperature, "
            "weight, volume, floor space, insured value",
        ),
        racks=(
            "We are installing devices in the racks of a new data hall.",
            "device, rack, hosted by a partner, inlet temperature, height, power, cooling, weight",
        ),
        kilns=(
            "Our heat-treatment shop combines customers' lots into furnace runs.",
            "lot, furnace run, given to a subcontractor, hardness, "
            "mass, tray area, process gas, quenching oil",
        ),
        balloons=(
            "We fly research payloads on shared high-altitude balloons.",
            "payload, gondola, flown by another operator, preferred altitude, "
            "mass, volume, battery energy, radio bandwidth",
        ),
    )
    tables = (
        Table(
            "items",
            "a {{ item }}",
            key=["item"],
            columns={
                "item": "its id",
                **{f"size_{d}": f"its {{{{ {d} }}}}, a whole number" for d in DIMENSIONS},
                "fee": "the whole dollars that it costs if it is {{ outside }}",
                "owner": "its customer",
                "label": "`plain`, `red` or `blue`",
                "fragile": "1 if it is sensitive, else 0",
                "grade": "its {{ grade }}, a whole number on a scale from 0",
            },
        ),
        Table(
            "bin_type",
            "a type of {{ bin }}, and there is only one",
            key=["type"],
            columns={
                "type": "always `standard`",
                "cost": "the whole dollars that one {{ bin }} costs",
                **{f"capacity_{d}": f"its limit on {{{{ {d} }}}}" for d in DIMENSIONS},
                "slots": "its nominal number of places",
            },
        ),
        Table(
            "conflicts",
            "two {{ item }}s that are in conflict, listed once for both directions",
            key=["first", "second"],
            columns={"first": "one {{ item }}", "second": "the other"},
        ),
    )
    wordings = (
        """
        Each {{ item }} either goes whole into one {{ bin }}, or is {{ outside }} for its `fee`. We
        can have any number of identical {{ bin }}s, at `cost` each. In every {{ bin }}, the sum of
        `size_a` may not exceed `capacity_a`, and likewise for b, c and d. Two {{ item }}s that are
        in conflict may not share a {{ bin }}. No limit or rule applies to those {{ outside }}.

        Minimise the cost of the {{ bin }}s used plus the fees.
        """,
        """
        Group the {{ item }}s into as many {{ bin }}s as you like, paying `cost` for each that is
        not empty. A {{ item }} cannot be split, and is in one {{ bin }} at most. One that you leave
        out is {{ outside }}, which costs its `fee` and is free of all restrictions. A {{ bin }} has
        four limits, `capacity_a` to `capacity_d`, on the totals of `size_a` to `size_d`; reaching a
        limit is fine. It never holds both {{ item }}s of a row of `conflicts.csv`.

        The total paid should be as low as possible.
        """,
        """
        We want the lowest bill: `cost` for every {{ bin }} in use, and the `fee` of every
        {{ item }} that is in no {{ bin }} and is therefore {{ outside }}. Any {{ item }}s may be
        treated that way, and there is no shortage of {{ bin }}s.

        {{ item | capitalize }}s are indivisible. Those in one {{ bin }} must fit together in each
        of four measures (for x in a, b, c, d, their `size_x` adds up to at most `capacity_x`), and
        must include no pair that is listed as a conflict.
        """,
    )
    plan_wording = """
        - `bins`: a list with an entry for each {{ bin }}, which is the list of its `item` ids.
          An `item` that stands in none is {{ outside }}. An empty {{ bin }} costs nothing.
    """
    rules = rules_in(side_rules)
    imports = """
        import math
        import time

        import numpy as np
        from ortools.sat.python import cp_model
    """
    opening = """
        standard = bin_type["standard"]
        capacity = np.array([standard[f"capacity_{d}"] for d in "abcd"])
        sizes = np.array([[row[f"size_{d}"] for d in "abcd"] for row in items.values()])

        # The model has a variable for every item and bin, so it suits only a few items. More are
        # packed greedily, and each rule is also a test of the rows of one bin's items.
        is_small = len(items) <= 50
        bin_count = math.ceil(max(sizes.sum(axis=0) / capacity)) + 1 if is_small else 0
        model = cp_model.CpModel()
        contents = [{i: model.new_bool_var(f"put_{i}") for i in items} for _ in range(bin_count)]
        tests = []
    """
    closing = """
        used = [model.new_bool_var("used") for _ in contents]
        for put, is_used in zip(contents, used):
            for d in "abcd":
                load = sum(items[i][f"size_{d}"] * put[i] for i in put)
                model.add(load <= standard[f"capacity_{d}"] * is_used)
            for first, second in conflicts:
                if first in put and second in put:
                    model.add_at_most_one(put[first], put[second])
        left_out = {i: model.new_bool_var(f"left_out_{i}") for i in items}
        for i in items:
            model.add_exactly_one(left_out[i], *(put[i] for put in contents))
        fees = sum(items[i]["fee"] * left_out[i] for i in items)
        model.minimize(standard["cost"] * sum(used) + fees)
    """
    planning = """
        def pack_greedily():
            \"""Fill one bin after another, each time with the item that best suits the room.\"""
            names, left, bins = list(items), np.ones(len(items), dtype=bool), []
            while left.any():
                members, room = [], capacity
                while True:
                    fitting = np.flatnonzero(left & (sizes <= room).all(axis=1))
                    misfit = (((room - sizes[fitting]) / capacity) ** 2).sum(axis=1)
                    for k in fitting[misfit.argsort()]:
                        rows = [items[i] for i in (*members, names[k])]
                        pairs = [p for i in members for p in ((i, names[k]), (names[k], i))]
                        if not any(p in conflicts for p in pairs) and all(t(rows) for t in tests):
                            members.append(names[k])
                            room, left[k] = room - sizes[k], False
                            break
                    else:
                        break
                bins.append(members)
            return [b for b in bins if sum(items[i]["fee"] for i in b) > standard["cost"]]

        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.max_time_in_seconds = 12 - time.process_time()
        if is_small and solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            plan = {"bins": [[i for i in put if solver.value(put[i])] for put in contents]}
        else:
            plan = {"bins": pack_greedily()}
    """

    def sample(self, draw: Draw) -> Planted:
        return plant(draw)

    def bound(self, data: Data, certificate: Any, terms: Terms) -> float:
        """The least cost of covering the items' total size in one dimension, at the best dimension.

        With k bins, items of at least the total size less k capacities are left out, and each unit
        of that costs at least the lowest fee per unit of any item. The bound tries every k.
        """
        items, bin_type, bounds = data["items"].values(), data["bin_type"]["standard"], []
        for dimension in DIMENSIONS:
            column, capacity = f"size_{dimension}", bin_type[f"capacity_{dimension}"]
            total = sum(item[column] for item in items)
            rate = min(item["fee"] / item[column] for item in items if item[column])
            costs = (
                count * bin_type["cost"] + rate * max(0, total - count * capacity)
                for count in range(total // capacity + 2)
            )
            bounds.append(min(costs))
        return float(max(bounds))

    def shape(self, data: Data) -> Fields:
        return Fields({"bins": ListOf(ListOf(OneOf(data["items"]), distinct=True))})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        state.contents = {
            f"{state.words.bin} {number}": [state.items[name] for name in names]
            for number, names in enumerate(state.bins, 1)
            if names
        }

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        bin_type, words = state.bin_type["standard"], state.words
        once, capacity = audit.rule("once", "One place each"), audit.rule("capacity", "Capacity")
        place_of: dict[str, str] = {}
        for place, items in state.contents.items():
            for item in items:
                once.require(item["item"] not in place_of, f"{words.item} {item['item']}")
                place_of[item["item"]] = place
            for d in DIMENSIONS:
                fits = sum(item[f"size_{d}"] for item in items) <= bin_type[f"capacity_{d}"]
                capacity.require(fits, f"{getattr(words, d)} of {place}")
        conflicts = audit.rule("conflicts", "Conflicts")
        for first, second in state.conflicts:
            if first in place_of:
                place = f"{first} and {second} in {place_of[first]}"
                conflicts.require(place_of[first] != place_of.get(second), place)
        fees = sum(row["fee"] for name, row in state.items.items() if name not in place_of)
        audit.objective += bin_type["cost"] * len(state.contents) + fees
