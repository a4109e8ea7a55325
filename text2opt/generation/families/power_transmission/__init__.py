"""Build power lines, trading their cost against losses that grow with the square of the flow."""

import math
from collections.abc import Iterable
from itertools import combinations
from typing import Annotated, ClassVar, Literal

from text2opt.generation.families.power_transmission import checker
from text2opt.generation.family import Draw, Family
from text2opt.generation.program import Edit, Kind
from text2opt.generation.schema import About, Data

GENERATORS = 2
RESISTIVITIES = (1.68e-8, 2.65e-8, 2.82e-8, 3.28e-8)
"""Copper, and grades of aluminium."""


class PowerTransmissionData(Data):
    n_nodes: Annotated[int, About("Number of nodes.", counts="node")]
    n_generators: Annotated[int, About("How many are generators; they come first.", shown=True)]
    n_consumers: Annotated[int, About("How many are consumers.", shown=True)]
    node_coordinates: Annotated[list[list[int]], About("Position as [x, y], in km.", "node")]
    node_types: Annotated[list[Literal["generator", "consumer"]], About("Its role.", "node")]
    power_demands: Annotated[list[int], About("MW that it must get; 0 at generators.", "node")]
    generator_capacities: Annotated[
        list[int], About("MW that it can make; 0 at consumers.", "node")
    ]
    wire_resistivity: Annotated[float, About("In ohm-metres.")]
    wire_cross_section: Annotated[int, About("In square millimetres.")]
    operating_voltage: Annotated[int, About("In kV.")]
    line_capacity: Annotated[int, About("Most MW on one line.")]
    build_cost_per_km: Annotated[int, About("Cost of each km of new line.")]
    loss_cost_rate: Annotated[int, About("Cost of each MW lost.")]
    blocked_lines: Annotated[
        list[list[int]] | None,
        About("Pairs of nodes, the lower first, that no line may join.", "pair", "node"),
    ] = None
    backup_node: Annotated[
        int | None, About("A consumer that must have two lines or more.", refers="node")
    ] = None
    switchgear_cost: Annotated[int | None, About("Further cost of each new line.")] = None
    existing_line: Annotated[
        list[int] | None,
        About("Two nodes, the lower first, that a line already joins.", refers="node"),
    ] = None


class PowerTransmission(Family):
    summary = "Build power lines at least cost of construction and resistive losses (MIQP)."
    schema = PowerTransmissionData
    sizes = {"small": {"n_nodes": (5, 7)}}
    # Even a program with a binary for each direction then fits the pip licence.
    limits = {"n_nodes": (5, 10)}
    held_out = ({"blocked_lines", "backup_node"}, {"switchgear_cost", "existing_line"})
    edits = (
        Edit(
            "line_capacity", Kind.CONSTRAINT, 'data["line_capacity"]', 'sum(data["power_demands"])'
        ),
        Edit("built_or_not", Kind.INTEGRALITY, "vtype=GRB.BINARY", "ub=1"),
        Edit("build_cost", Kind.OBJECTIVE, 'data["build_cost_per_km"]', "0"),
        Edit("loss_cost", Kind.OBJECTIVE, 'data["loss_cost_rate"]', "0"),
        Edit(
            "straight_line_distance",
            Kind.DERIVED,
            "math.dist(place[i], place[j])",
            "abs(place[i][0] - place[j][0]) + abs(place[i][1] - place[j][1])",
        ),
        Edit("resistance_units", Kind.DERIVED, " * 1000 /", " /"),
        Edit("voltage_squared", Kind.DERIVED, '"operating_voltage"] ** 2', '"operating_voltage"]'),
        Edit("flow_squared", Kind.DERIVED, "flow[arc] ** 2", "flow[arc]"),
    )
    ill_conditioned = ("voltage_squared",)
    least_squared_share = 0.01
    checker: ClassVar = checker
    plan_wording = """
        - `"lines"`: a list with one pair of nodes `[a, b]`, in either order, for each line that
          is built, even if it carries nothing. A line that already exists may be listed or left
          out.
        - `"flow"`: nested lists, where `flow[a][b]` is the MW sent from node a to node b. Power
          that goes the other way is in `flow[b][a]`, and `flow[a][a]` is 0.
    """
    planning = """
        plan = {
            "lines": [list(line) for line in lines if built[line].X > 0.5],
            "flow": [[flow[i, j].X if i != j else 0 for j in nodes] for i in nodes],
        }
    """

    def sample(self, draw: Draw) -> PowerTransmissionData:
        random, nodes = draw.random, draw.size["n_nodes"]
        consumers = range(GENERATORS, nodes)
        # One node to a cell of a coarse grid, so that no two are close together.
        cells = random.sample([(x, y) for x in range(4) for y in range(4)], nodes)
        places = [[25 * at + random.randint(3, 21) for at in cell] for cell in cells]
        demands = [0] * GENERATORS + draw.integers(15, 45, len(consumers))

        def nearest(node: int, others: Iterable[int]) -> int:
            return min(set(others) - {node}, key=lambda i: (math.dist(places[i], places[node]), i))

        # The generator with more demand around it cannot cover that demand alone.
        local = [0] * GENERATORS
        for node in consumers:
            local[nearest(node, range(GENERATORS))] += demands[node]
        capacities = [round(sum(demands) * random.uniform(0.8, 1.1)) for _ in local]
        capacities[local.index(max(local))] = round(max(local) * random.uniform(0.55, 0.85))
        voltage, area = random.choice([(66, 400), (66, 500), (110, 150), (110, 240), (132, 150)])
        data = PowerTransmissionData(
            n_nodes=nodes,
            n_generators=GENERATORS,
            n_consumers=len(consumers),
            node_coordinates=places,
            node_types=["generator" if i < GENERATORS else "consumer" for i in range(nodes)],
            power_demands=demands,
            generator_capacities=capacities + [0] * len(consumers),
            wire_resistivity=random.choice(RESISTIVITIES),
            wire_cross_section=area,
            operating_voltage=voltage,
            line_capacity=round(max(*demands, sum(demands) / 3) * random.uniform(1, 1.2)),
            # Costs are daily: yearly ones are large enough to cause solvers numerical trouble.
            build_cost_per_km=random.randint(40, 80),
            loss_cost_rate=random.randrange(700, 1400, 10),
        )
        blocked = []
        if "blocked_lines" in draw.rules:
            # One consumer's shortest line, and one of the generators' shortest.
            node, source = random.choice(consumers), random.randrange(GENERATORS)
            first = sorted([node, nearest(node, range(nodes))])
            second = [source, nearest(source, [i for i in consumers if [source, i] != first])]
            data.blocked_lines = blocked = sorted([first, second])
        if "backup_node" in draw.rules:
            # The consumer farthest from the others would otherwise be the end of a spur.
            data.backup_node = max(
                consumers, key=lambda i: sum(math.dist(places[i], place) for place in places)
            )
        if "switchgear_cost" in draw.rules:
            data.switchgear_cost = random.randrange(300, 1100, 10)
        if "existing_line" in draw.rules:
            pairs = map(list, combinations(range(nodes), 2))
            data.existing_line = random.choice(
                [p for p in pairs if p not in blocked and p[1] in consumers]
            )
        return data
