"""Project scheduling with renewable resources, a choice of modes and a budget."""

from dataclasses import replace
from itertools import accumulate
from typing import Annotated, ClassVar

from text2opt.generation.families.rcpsp import checker
from text2opt.generation.family import Draw, Family
from text2opt.generation.program import Edit, Kind, Mutant
from text2opt.generation.schema import About, Data, Instance


class ProjectData(Data):
    n_activities: Annotated[int, About("Number of activities.", counts="activity")]
    n_modes: Annotated[int, About("Number of ways to do each activity.", counts="mode")]
    n_resources: Annotated[int, About("Number of renewable resources.", counts="resource")]
    resource_capacities: Annotated[list[int], About("Most in use at any moment.", "resource")]
    mode_durations: Annotated[list[list[int]], About("Time taken.", "activity mode")]
    mode_resource_requirements: Annotated[
        list[list[list[int]]], About("Amount held from start to end.", "activity mode resource")
    ]
    mode_costs: Annotated[list[list[int]], About("Cost of the whole activity.", "activity mode")]
    budget: Annotated[int, About("Most that the chosen modes cost together.")]
    precedences: Annotated[
        list[list[int]], About("Activities [a, b]: a ends before b starts.", "link", "activity")
    ]
    release_dates: Annotated[
        list[list[int]] | None, About("[activity, its earliest start].", "release", "activity -")
    ] = None
    deadlines: Annotated[
        list[list[int]] | None, About("[activity, its latest end].", "deadline", "activity -")
    ] = None
    min_lags: Annotated[
        list[list[int]] | None,
        About("[a, b, least time from a's end to b's start].", "wait", "activity activity -"),
    ] = None
    max_lags: Annotated[
        list[list[int]] | None,
        About("[a, b, most time from a's end to b's start].", "limit", "activity activity -"),
    ] = None


class ProjectScheduling(Family):
    summary = "Schedule a project's activities on shared resources, within a budget (MILP)."
    schema = ProjectData
    sizes = {"small": {"n_activities": (7, 9), "n_modes": (2, 2), "n_resources": (2, 2)}}
    limits = {"n_activities": (5, 10), "n_modes": (2, 3), "n_resources": (1, 4)}
    held_out = ({"release_dates", "max_lags"}, {"deadlines", "min_lags"})
    edits = (
        Edit("whole_modes", Kind.INTEGRALITY, 'GRB.BINARY, name="mode"', "GRB.CONTINUOUS, ub=1"),
        Edit("either_order", Kind.INTEGRALITY, 'GRB.BINARY, name="before"', "GRB.CONTINUOUS, ub=1"),
        Edit("resources_beyond_pairs", Kind.CONSTRAINT, "range(1, len(activities) + 1)", "[1, 2]"),
    )
    checker: ClassVar = checker
    plan_wording = """
        - `"mode"`: a list, where `mode[i]` is the position of the mode chosen for activity i.
        - `"start"`: a list, where `start[i]` is the time at which activity i starts.
    """
    planning = """
        plan = {
            "mode": [max(modes, key=lambda m: mode[i, m].X) for i in activities],
            "start": [start[i].X for i in activities],
        }
    """

    def mutants(self, data: Instance) -> list[Mutant]:
        # Linked activities need no resource rows, but do once they are free to overlap.
        unlinked = self.program.solution(data).replace('data["precedences"]', "[]")
        # No group need be larger than the smallest that can never run at once.
        unlinked = unlinked.replace("len(activities) + 1", str(_most_at_once(data) + 2))
        return [
            replace(mutant, code=unlinked) if mutant.rule == "precedence" else mutant
            for mutant in super().mutants(data)
        ]

    def sample(self, draw: Draw) -> ProjectData:
        activities, modes = range(draw.size["n_activities"]), draw.size["n_modes"]
        random = draw.random
        capacities = draw.integers(7, 12, draw.size["n_resources"])
        # A quicker mode costs more, and needs no less.
        durations = [sorted(random.sample(range(2, 11), modes)) for _ in activities]
        costs = [sorted(random.sample(range(5, 26), modes), reverse=True) for _ in activities]
        cheapest, dearest = sum(map(min, costs)), sum(map(max, costs))
        # Most pairs fit together and few triples do, so checking pairs alone is not enough.
        needs = []
        for _ in activities:
            shares = [sorted(draw.reals(0.25, 0.58, modes), reverse=True) for _ in capacities]
            needs.append(
                [
                    [round(most * share[m]) for most, share in zip(capacities, shares, strict=True)]
                    for m in range(modes)
                ]
            )
        # Links join consecutive phases only, so that none is implied by the others.
        phase = random.sample([3 * i // len(activities) for i in activities], len(activities))
        possible = [[a, b] for a in activities for b in activities if phase[b] == phase[a] + 1]
        links = sorted(random.sample(possible, len(activities) - 2))
        data = ProjectData(
            n_activities=len(activities),
            n_modes=modes,
            n_resources=len(capacities),
            resource_capacities=capacities,
            mode_durations=durations,
            mode_resource_requirements=needs,
            mode_costs=costs,
            budget=round(cheapest + (dearest - cheapest) * random.uniform(0.25, 0.5)),
            precedences=links,
        )
        if "release_dates" in draw.rules:
            opening = [i for i in activities if phase[i] == 0]
            data.release_dates = sorted(
                [i, random.randint(3, 9)] for i in random.sample(opening, 2)
            )
        waiting, *others = random.sample(links, len(links))
        if "min_lags" in draw.rules:
            data.min_lags = [[*waiting, random.randint(5, 10)]]
        if "max_lags" in draw.rules:
            data.max_lags = sorted([*link, random.randint(0, 2)] for link in others[:3])
        if "deadlines" in draw.rules:
            # Activities on which little else waits are those that a best schedule would put off.
            ends = _earliest_ends(data, sorted(activities, key=lambda i: phase[i]))
            idle = sorted(activities, key=lambda i: (sum(a == i for a, _ in links), ends[i]))
            data.deadlines = sorted([i, ends[i] + random.randint(2, 7)] for i in idle[:2])
        return data


def _earliest_ends(data: ProjectData, order: list[int]) -> dict[int, int]:
    """With no limit on resources or money. `order` has predecessors first."""
    ends: dict[int, int] = {}
    for i in order:
        waits = [
            *(ends[a] for a, b in data.precedences if b == i),
            *(ends[a] + lag for a, b, lag in data.min_lags or () if b == i),
            *(date for a, date in data.release_dates or () if a == i),
        ]
        ends[i] = max(waits, default=0) + min(data.mode_durations[i])
    return ends


def _most_at_once(data: Instance) -> int:
    """A bound on how many activities can run together: those that need least, in any mode."""
    counts = []
    for r, capacity in enumerate(data["resource_capacities"]):
        least = (min(need[r] for need in modes) for modes in data["mode_resource_requirements"])
        counts.append(sum(total <= capacity for total in accumulate(sorted(least))))
    return min(counts)
