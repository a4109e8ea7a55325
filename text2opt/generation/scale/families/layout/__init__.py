"""Facility layout on a grid, which is a sparse quadratic assignment problem."""

from collections import Counter
from typing import Any

from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State, Terms
from text2opt.generation.rules.tables import Data, Table
from text2opt.generation.scale.families.layout import rules as side_rules
from text2opt.generation.scale.families.layout.planting import plant_layout
from text2opt.generation.scale.family import Planted, ScaleFamily
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Each, Fields, OneOf


class Layout(ScaleFamily):
    """Give each unit a slot, so that the trips between units are short."""

    summary = "Place units on a grid of slots, for the least travel between them."
    sizes = {
        "example": {"rows": (2, 2), "columns": (3, 3)},
        "small": {"rows": (3, 3), "columns": (4, 5)},
        "medium": {"rows": (14, 16), "columns": (16, 18)},
        "large": {"rows": (23, 25), "columns": (26, 28)},
    }
    limits = {"rows": (2, 50), "columns": (2, 50)}
    size_wording = (
        "{{ rows * columns }} {{ unit }}s and {{ slot }}s, and {{ (rows - 1) * columns }} flows"
    )
    settings = trades(
        "unit, slot",
        factory=("We are moving our machine shop to a new hall.", "machine, bay"),
        laboratory=("Our testing laboratory is being refitted.", "workstation, booth"),
        kitchen=("We are laying out a central catering plant.", "station, berth"),
        repairs=("Our railway works is getting a new repair shed.", "rig, pad"),
        printing=("We are merging our print shops on one floor.", "machine, cell"),
    )
    tables = (
        Table(
            "units",
            "a {{ unit }}",
            key=["unit"],
            columns={
                "unit": "its name",
                "weight": "its weight, in tonnes",
                "needs_drain": "1 if it uses water, else 0",
                "power": "the kW that it draws",
                "fumes": "1 if it gives off fumes, else 0",
            },
        ),
        Table(
            "slots",
            "a {{ slot }}",
            key=["slot"],
            columns={
                "slot": "its name",
                "x": "its column in the floor's grid, from 1",
                "y": "its row in the floor's grid, from 1",
                "strength": "the tonnes that its floor is rated for",
                "has_drain": "1 if it has a drain, else 0",
            },
        ),
        Table(
            "flows",
            "the flow between two {{ unit }}s, which is listed only once",
            key=["first", "second"],
            columns={
                "first": "one {{ unit }}",
                "second": "the other",
                "trips": "the trips between them, both directions together",
                "bulky": "1 if the loads are bulky, else 0",
            },
        ),
    )
    wordings = (
        """
        Give each {{ unit }} a {{ slot }} of its own. There are as many {{ slot }}s as {{ unit }}s,
        in a full rectangular grid. The distance between two {{ slot }}s is the absolute difference
        in `x` plus that in `y`. Each flow costs its `trips` times the distance between its two
        {{ unit }}s. Minimise the total cost, including any extra named below.
        """,
        """
        The {{ slot }}s form a full rectangular grid, and each must hold exactly one {{ unit }}. A
        trip costs 1 for each step in `x` and 1 for each step in `y` between the two {{ slot }}s.
        Only the pairs in `flows.csv` make trips. We want the placement with the lowest cost over
        all `trips`, with any extra named below.
        """,
        """
        Match the {{ unit }}s one to one with the {{ slot }}s, which fill a rectangular grid. For
        every row of `flows.csv`, multiply `trips` by the Manhattan distance, |x1 - x2| + |y1 - y2|,
        between the {{ slot }}s of `first` and `second`. Make the sum, plus any extra named below,
        as small as possible.
        """,
    )
    plan_wording = """
        - `slot_of`: an object from every `unit` to its `slot`.
    """
    rules = rules_in(side_rules)
    imports = """
        import time

        from ortools.sat.python import cp_model
    """
    opening = """
        width = max(row["x"] for row in slots.values())
        height = max(row["y"] for row in slots.values())
        number = {s: (row["y"] - 1) * width + row["x"] - 1 for s, row in slots.items()}
        model = cp_model.CpModel()
        x = {u: model.new_int_var(0, width - 1, f"x_{u}") for u in units}
        y = {u: model.new_int_var(0, height - 1, f"y_{u}") for u in units}
        position = {u: model.new_int_var(0, len(slots) - 1, f"position_{u}") for u in units}
        across = {f: model.new_int_var(0, width, "") for f in flows}
        along = {f: model.new_int_var(0, height, "") for f in flows}
        cost = sum(flows[f]["trips"] * (across[f] + along[f]) for f in flows)

        def limit_rows(column, average):
            in_row = {u: [model.new_bool_var("") for _ in range(height)] for u in units}
            for u in units:
                model.add_map_domain(y[u], in_row[u])
            for row in range(height):
                total = sum(units[u][column] * in_row[u][row] for u in units)
                model.add(total <= int(average * width))
    """
    closing = """
        # One {{ unit }} in each {{ slot }}, and the distances
        for u in units:
            model.add(position[u] == width * y[u] + x[u])
        model.add_all_different(position.values())
        for a, b in flows:
            model.add_abs_equality(across[a, b], x[a] - x[b])
            model.add_abs_equality(along[a, b], y[a] - y[b])
            model.add(across[a, b] + along[a, b] >= 1)
        model.minimize(cost)
    """
    planning = """
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.max_time_in_seconds = max(1, 12 - time.process_time())
        plan = {}
        if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            slot_at = {number[s]: s for s in slots}
            plan = {"slot_of": {u: slot_at[solver.value(position[u])] for u in units}}
    """

    def sample(self, draw: Draw) -> Planted:
        return plant_layout(draw)

    def bound(self, data: Data, certificate: Any, terms: Terms) -> float:
        """The termwise bound. Slots at distinct points of the grid are at least 1 apart."""
        points = {(slot["x"], slot["y"]) for slot in data["slots"].values()}
        shortest = 1 if len(points) == len(data["slots"]) else 0
        return float(shortest * sum(f["trips"] for (a, b), f in data["flows"].items() if a != b))

    def shape(self, data: Data) -> Fields:
        return Fields({"slot_of": Each(data["units"], OneOf(data["slots"]))})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """Look up each unit's slot, and group the units by row."""
        state.placed = {unit: state.slots[slot] for unit, slot in state.slot_of.items()}
        state.groups = {}
        for unit, slot in state.placed.items():
            group = state.groups.setdefault(f"row {slot['y']}", {"units": []})
            group["units"].append(state.units[unit])

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        """Test that no slot is shared, and add the travel."""
        alone = audit.rule("one_each", f"One {state.words.unit} in each {state.words.slot}")
        for slot, count in Counter(state.slot_of.values()).items():
            alone.at_most(count, 1, f"{state.words.slot} {slot}")
        for (first, second), flow in state.flows.items():
            one, other = state.placed[first], state.placed[second]
            distance = abs(one["x"] - other["x"]) + abs(one["y"] - other["y"])
            audit.objective += flow["trips"] * distance
