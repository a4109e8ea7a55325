"""Projects whose tasks compete for renewable resources."""

from collections import Counter
from typing import Any

from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State, Terms
from text2opt.generation.rules.tables import Data, Table
from text2opt.generation.scale.families.job_shop.timeline import overloaded_times
from text2opt.generation.scale.families.projects import rules as side_rules
from text2opt.generation.scale.families.projects.planting import plant
from text2opt.generation.scale.family import Planted, ScaleFamily
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import COUNT, Each, Fields


class Projects(ScaleFamily):
    summary = "Schedule the linked tasks of projects that share resources, to finish soonest."
    sizes = {
        "example": {"tasks": (5, 5), "resources": (2, 2), "parallel_tasks": (3, 3)},
        "small": {"tasks": (20, 22), "resources": (2, 2), "parallel_tasks": (4, 4)},
        "medium": {"tasks": (140, 160), "resources": (2, 2), "parallel_tasks": (7, 7)},
        "large": {"tasks": (1150, 1250), "resources": (3, 3), "parallel_tasks": (10, 10)},
    }
    limits = {"tasks": (5, 5000), "resources": (1, 8), "parallel_tasks": (3, 20)}
    size_wording = "{{ tasks }} tasks and {{ resources }} resources"
    settings = trades(
        "project, zone",
        construction=(
            "We are putting up a district, and all its buildings draw on the same trades.",
            "building, work area",
        ),
        shipyard=(
            "Our shipyard is refitting a fleet with shared crews, cranes and power.",
            "vessel, berth",
        ),
        refinery=(
            "Our refinery is shut for an overhaul, and contractors are in short supply.",
            "work package, plant section",
        ),
        software=(
            "We are migrating our software products, with shared teams of specialists.",
            "product, test system",
        ),
        film=(
            "Our studio has a slate of productions that share crews and equipment.",
            "production, stage",
        ),
    )
    tables = (
        Table(
            "tasks",
            "a task",
            key=["task"],
            columns={
                "task": "its id",
                "project": "the {{ project }} that it belongs to",
                "duration": "the whole hours that it takes, above 0",
                "earliest": "the hour at which its approval is expected",
                "due": "the hour by which it is wanted, or 0 for none",
                "zone": "its {{ zone }}",
                "one_period": "1 if it is billed as one item, else 0",
                "noisy": "1 if it is disruptive, else 0",
            },
        ),
        Table(
            "resources",
            "a resource",
            key=["resource"],
            columns={"resource": "its id", "capacity": "the whole units that we have of it"},
        ),
        Table(
            "needs",
            "a task and a resource, and every such pair is listed",
            key=["task", "resource"],
            columns={
                "task": "the task",
                "resource": "the resource",
                "units": "the whole units that the task needs, from 0 to the capacity",
            },
        ),
        Table(
            "links",
            "a link between two tasks of one {{ project }}; the links form no cycle",
            key=["before", "after"],
            columns={
                "before": "the earlier task",
                "after": "the later task",
                "lag": "the waiting time suggested for the link, in whole hours",
            },
        ),
    )
    wordings = (
        """
        Choose a start for every task, as a whole hour from 0 on. A task runs for its `duration`
        without a break, and holds its `units` of each resource from its start to its end, when
        another task may take them at once. At no time may the running tasks hold more of a resource
        than its `capacity`. For each link, `after` may start only at or after the end of `before`.

        Minimise the hour at which the last task ends, plus any penalty named below.
        """,
        """
        All tasks of all {{ project }}s must be done. A task that starts at hour s (a whole number,
        0 or more) is active in the hours s to s + `duration` - 1, and ends at s + `duration`. In
        every hour, the `units` of a resource that the active tasks need add up to at most its
        `capacity`. A link means that its `before` task ends no later than its `after` task starts.

        The objective, to be minimised, is the makespan (the latest end of any task) plus any
        penalty that a rule adds.
        """,
        """
        We want everything finished as early as possible: the objective is the latest end of a task,
        counted from hour 0, plus penalties if a rule below has any. Lower is better.

        You set each task's start, a whole number of hours that is not negative. Once begun, it goes
        on for its `duration`. Resources are not used up: a task borrows its `units` of each, and
        returns them the moment that it ends. What is on loan may never pass the `capacity`, which
        all {{ project }}s share. A task may begin as soon as every task that `links.csv` lists
        `before` it has ended, and no sooner.
        """,
    )
    plan_wording = """
        - `start`: an object from every `task` id to its start, a whole number of hours.
    """
    rules = rules_in(side_rules)
    imports = """
        import time

        import networkx as nx
        from ortools.sat.python import cp_model
    """
    opening = """
        horizon = 4 * sum(row["duration"] for row in tasks.values())

        model = cp_model.CpModel()
        start = {t: model.new_int_var(0, horizon, f"start_{t}") for t in tasks}
        end = {t: start[t] + row["duration"] for t, row in tasks.items()}
        interval = {
            t: model.new_fixed_size_interval_var(start[t], row["duration"], t)
            for t, row in tasks.items()
        }
        makespan = model.new_int_var(0, horizon, "makespan")
        objective = makespan
    """
    closing = """
        for before, after in links:
            model.add(start[after] >= end[before])
        for r, row in resources.items():
            units = [needs[t, r]["units"] for t in tasks]
            model.add_cumulative(interval.values(), units, row["capacity"])
        for t in tasks:
            model.add(makespan >= end[t])
        model.minimize(objective)
    """
    planning = """
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 0  # an LP adds little to a scheduling model
        if len(tasks) > 50:
            # Too many for a proof. Start the most urgent first, then search round that schedule.
            last = max(row["due"] for row in tasks.values())
            latest = {t: (row["due"] or last) - row["duration"] for t, row in tasks.items()}
            for t in reversed(list(nx.topological_sort(graph := nx.DiGraph(list(links))))):
                for before in graph.predecessors(t):
                    latest[before] = min(latest[before], latest[t] - tasks[before]["duration"])
            urgent = [start[t] for t in sorted(tasks, key=latest.get)]
            model.add_decision_strategy(urgent, cp_model.CHOOSE_FIRST, cp_model.SELECT_MIN_VALUE)
            solver.parameters.interleave_search = True
            solver.parameters.interleave_batch_size = 6
            solver.parameters.cp_model_probing_level = 0
            solver.parameters.filter_subsolvers.extend(["fixed", "scheduling_*"])
        solver.parameters.max_time_in_seconds = 12 - time.process_time()
        plan = {}
        if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            plan = {"start": {t: solver.value(start[t]) for t in tasks}}
    """

    def sample(self, draw: Draw) -> Planted:
        return plant(draw)

    def bound(self, data: Data, certificate: Any, terms: Terms) -> float:
        """The hours that the scarcest resource needs to supply all its work at full capacity.

        No schedule ends sooner, and late milestones only add to the objective.
        """
        work = Counter[str]()
        for (task, resource), row in data["needs"].items():
            work[resource] += row["units"] * data["tasks"][task]["duration"]
        return max(work[name] / int(row["capacity"]) for name, row in data["resources"].items())

    def shape(self, data: Data) -> Fields:
        return Fields({"start": Each(data["tasks"], COUNT)})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        state.end = {name: state.start[name] + row["duration"] for name, row in state.tasks.items()}

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        links = audit.rule("links", "Order of linked tasks")
        for before, after in state.links:
            links.require(state.end[before] <= state.start[after], f"tasks {before} and {after}")
        capacity = audit.rule("capacity", "Capacity")
        for resource, row in state.resources.items():
            uses = (
                (state.start[task], end, state.needs[task, resource]["units"])
                for task, end in state.end.items()
            )
            for hour in overloaded_times(uses, row["capacity"]):
                capacity.require(False, f"resource {resource}, hour {hour}")
        audit.objective += max(state.end.values())
