"""A job shop with transfer times between machines."""

from collections import Counter
from itertools import pairwise
from typing import Any

from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State, Terms
from text2opt.generation.rules.tables import Data, Table
from text2opt.generation.scale.families.job_shop import rules as side_rules
from text2opt.generation.scale.families.job_shop.planting import plant
from text2opt.generation.scale.family import Planted, ScaleFamily
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import COUNT, Each, Fields


class JobShop(ScaleFamily):
    summary = "Schedule jobs through machines, with transfer times, to finish soonest."
    sizes = {
        "example": {"machines": (2, 2), "operations_per_machine": (3, 3)},
        "small": {"machines": (6, 6), "operations_per_machine": (7, 8)},
        "medium": {"machines": (20, 22), "operations_per_machine": (29, 31)},
        "large": {"machines": (35, 37), "operations_per_machine": (82, 88)},
    }
    limits = {"machines": (2, 50), "operations_per_machine": (2, 150)}
    size_wording = """
        {{ machines * operations_per_machine }} operations on {{ machines }} {{ machine }}s, in
        about {{ 3 * machines }} {{ job }}s
    """
    settings = trades(
        "job, machine, worker",
        machining=(
            "Our machine shop has a backlog of workpieces, each with its own routing.",
            "workpiece, machine, setter",
        ),
        laboratory=(
            "Our materials laboratory has to take samples through long series of tests.",
            "sample, tester, technician",
        ),
        wafers=(
            "Our wafer fab is planning how its current lots will pass through the tools.",
            "lot, tool, process engineer",
        ),
        joinery=(
            "Our joinery builds custom cabinets, which move from station to station.",
            "cabinet, station, master joiner",
        ),
        textiles=(
            "Our textile mill washes, dyes and finishes rolls of cloth to order.",
            "roll, line, colourist",
        ),
    )
    tables = (
        Table(
            "jobs",
            "a {{ job }}",
            key=["job"],
            columns={
                "job": "its id",
                "release": "the minute at which it is announced to arrive",
                "due": "the minute at which the customer would like it",
            },
        ),
        Table(
            "operations",
            "one operation on a {{ job }}",
            key=["operation"],
            columns={
                "operation": "its id",
                "job": "its {{ job }}",
                "step": "its position in the {{ job }}'s route, from 1",
                "machine": "the {{ machine }} that does it",
                "duration": "the whole minutes that it takes, above 0",
                "rest": "the resting time listed for it, in whole minutes; 0 for a last step",
                "kind": "`plain`, `dirty` or `delicate`",
                "attended": "1 if it is listed as work for a {{ worker }}, else 0",
            },
        ),
        Table(
            "machines",
            "a {{ machine }}",
            key=["machine"],
            columns={
                "machine": "its id",
                "service_start": "the minute at which its proposed service begins",
                "service_end": "the minute at which that ends",
            },
        ),
        Table(
            "transfers",
            "an ordered pair of {{ machine }}s, and every pair is listed",
            key=["origin", "target"],
            columns={
                "origin": "the {{ machine }} that is left",
                "target": "the {{ machine }} that is reached",
                "minutes": "the transfer time, in whole minutes",
            },
        ),
        Table(
            "site",
            "the whole site, so there is one row",
            key=["site"],
            columns={"site": "always `main`", "crew": "the number of {{ worker }}s"},
        ),
    )
    wordings = (
        """
        Choose a start for every operation, as a whole minute from 0 on. An operation runs on its
        `machine` for its `duration` without a break, and a {{ machine }} does one operation at a
        time, though one may start in the minute at which another ends. The operations of a
        {{ job }} follow the order of `step`, and may return to a {{ machine }}. Between two steps
        the {{ job }} needs at least the transfer `minutes` from the one {{ machine }} to the next.
        Transfers and waiting block nothing, and there is no transfer before the first step or
        after the last.

        Minimise the minute at which the last operation ends, plus any penalty named below.
        """,
        """
        Each {{ job }} is a chain of operations, ordered by `step`; it may visit a {{ machine }}
        several times or never. An operation holds its `machine` alone from its start until start +
        `duration`, when the {{ machine }} is free again, and cannot be interrupted. The next step
        may start no earlier than that end plus the `minutes` in `transfers.csv` from this
        {{ machine }} to that of the next step. Any number of {{ job }}s may wait or travel at once.

        Give every operation a start in whole minutes, 0 or later. The objective, to be minimised,
        is the makespan (the latest end of any operation) plus any penalty that a rule adds.
        """,
        """
        We want all the work finished as early as possible: the objective is the latest end of an
        operation, counted from minute 0, plus penalties if a rule below has any. Lower is better.

        You set each operation's start, a whole number of minutes that is not negative. It then
        takes its `duration` on its `machine`, in one piece. Operations on one {{ machine }} may
        run back to back but never overlap. A {{ job }} goes through its operations by rising
        `step`, perhaps using a {{ machine }} more than once, and from the end of one step to the
        start of the next at least the transfer `minutes` between their {{ machine }}s must pass.
        Transport and waiting space are unlimited.
        """,
    )
    plan_wording = """
        - `start`: an object from every `operation` id to its start, a whole number of minutes.
    """
    rules = rules_in(side_rules)
    imports = """
        import time
        from itertools import pairwise

        from ortools.sat.python import cp_model
    """
    opening = """
        routes = {j: [] for j in jobs}
        queues = {m: [] for m in machines}
        for o, row in sorted(operations.items(), key=lambda entry: entry[1]["step"]):
            routes[row["job"]].append(o)
            queues[row["machine"]].append(o)
        steps = [pair for route in routes.values() for pair in pairwise(route)]
        delay = {
            a: transfers[operations[a]["machine"], operations[b]["machine"]]["minutes"]
            for a, b in steps
        }
        horizon = 3 * sum(row["duration"] for row in operations.values()) + sum(delay.values())

        model = cp_model.CpModel()
        start = {o: model.new_int_var(0, horizon, f"start_{o}") for o in operations}
        end = {o: start[o] + row["duration"] for o, row in operations.items()}
        interval = {
            o: model.new_fixed_size_interval_var(start[o], row["duration"], o)
            for o, row in operations.items()
        }
        bookings = {m: [interval[o] for o in queue] for m, queue in queues.items()}
        makespan = model.new_int_var(0, horizon, "makespan")
        objective = makespan
    """
    closing = """
        for a, b in steps:
            model.add(start[b] >= end[a] + delay[a])
        for intervals in bookings.values():
            model.add_no_overlap(intervals)
        for route in routes.values():
            model.add(makespan >= end[route[-1]])
        model.minimize(objective)
    """
    planning = """
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 0  # an LP adds little to a scheduling model
        solver.parameters.max_time_in_seconds = 12 - time.process_time()
        plan = {}
        if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            plan = {"start": {o: solver.value(start[o]) for o in operations}}
    """

    def sample(self, draw: Draw) -> Planted:
        return plant(draw)

    def bound(self, data: Data, certificate: Any, terms: Terms) -> float:
        """The load of the busiest machine, which does one operation at a time from minute 0.

        Where machines are serviced, one whose load does not fit before its service also loses the
        whole length of the service. Lateness only adds to the objective.
        """
        loads = Counter[str]()
        for row in data["operations"].values():
            loads[row["machine"]] += row["duration"]
        if "service" in terms.rules:
            for name, row in data["machines"].items():
                if loads[name] > row["service_start"]:
                    loads[name] += row["service_end"] - row["service_start"]
        return max(loads.values())

    def shape(self, data: Data) -> Fields:
        return Fields({"start": Each(data["operations"], COUNT)})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        rows = state.operations
        state.end = {name: state.start[name] + row["duration"] for name, row in rows.items()}
        state.routes = {job: [] for job in state.jobs}
        for name in sorted(rows, key=lambda name: rows[name]["step"]):
            state.routes[rows[name]["job"]].append(name)
        state.sequences = {machine: [] for machine in state.machines}
        for name in sorted(rows, key=state.start.get):
            state.sequences[rows[name]["machine"]].append(name)
        state.moves = []
        for route in state.routes.values():
            for earlier, later in pairwise(route):
                transfer = state.transfers[rows[earlier]["machine"], rows[later]["machine"]]
                state.moves.append((earlier, later, state.end[earlier] + transfer["minutes"]))

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        order = audit.rule("route", "Order of steps and transfer times")
        for earlier, later, arrival in state.moves:
            order.require(state.start[later] >= arrival, f"operations {earlier} and {later}")
        overlap = audit.rule("overlap", "One operation at a time")
        for machine, sequence in state.sequences.items():
            for earlier, later in pairwise(sequence):
                place = f"operations {earlier} and {later} on {state.words.machine} {machine}"
                overlap.require(state.start[later] >= state.end[earlier], place)
        audit.objective += max(state.end.values())
