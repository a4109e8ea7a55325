"""The side rules of project scheduling. Each can be met by waiting."""

from text2opt.generation.rules.rule import Params, State
from text2opt.generation.scale.families.job_shop.timeline import overloaded_times
from text2opt.generation.scale.families.projects.planting import PERIOD
from text2opt.generation.scale.family import ScaleRule
from text2opt.plans.audit import RuleCheck


class Permits(ScaleRule):
    title = "earliest starts"
    wordings = (
        "A task may start at its `earliest` hour or later, but not before.",
        "Some tasks wait for approval: each task's start must be at least its `earliest`.",
        "`earliest` is a hard lower limit on the task's start. Starting exactly then is allowed.",
    )
    code = """
        for t, row in tasks.items():
            model.add(start[t] >= row["earliest"])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.tasks.items():
            check.require(state.start[name] >= row["earliest"], f"task {name}")


class Milestones(ScaleRule):
    title = "milestones"
    choices = {"weight": (1, 2)}
    wordings = (
        """A task with a `due` above 0 is a milestone. It may end later than that, but each hour of
        delay adds {{ weight }} to the objective. Ending early earns nothing.""",
        """For each task whose `due` is not 0, add {{ weight }} times max(0, its end - `due`) to the
        objective. Tasks with a `due` of 0 are never late.""",
        """`due` is a soft deadline for a task's end, and 0 means that it has none. The objective
        grows by {{ weight }} for every hour by which a task overruns its deadline, summed over the
        tasks, with no credit for early ones.""",
    )
    code = """
        for t, row in tasks.items():
            if row["due"]:
                delay = model.new_int_var(0, horizon, f"delay_{t}")
                model.add(delay >= end[t] - row["due"])
                objective += {{ weight }} * delay
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.tasks.items():
            if 0 < row["due"] < state.end[name]:
                check.add(params["weight"] * (state.end[name] - row["due"]))


class Lags(ScaleRule):
    title = "waiting times"
    wordings = (
        """For each link, at least `lag` hours must pass from the end of `before` to the start of
        `after`. No resource is held meanwhile.""",
        """A link's `after` task may start no earlier than the end of its `before` task plus the
        link's `lag`. The wait itself uses nothing.""",
        """Links carry a minimum wait, which takes no resources: the start of `after` less the end
        of `before` must be `lag` hours or more.""",
    )
    code = """
        for (before, after), row in links.items():
            model.add(start[after] >= end[before] + row["lag"])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (before, after), row in state.links.items():
            waited = state.start[after] - state.end[before]
            check.require(waited >= row["lag"], f"tasks {before} and {after}")


class Zones(ScaleRule):
    title = "one task in a {{ zone }}"
    wordings = (
        """Tasks with the same `zone` may not overlap in time, whichever {{ project }} they belong
        to. One may start at the hour at which another ends.""",
        """A {{ zone }} (`zone`) has room for one task at a time, across all {{ project }}s. It is
        free again the moment that the task ends.""",
        """Of any two tasks that share a `zone`, one must end at or before the start of the other,
        even if they belong to different {{ project }}s.""",
    )
    code = """
        zones = {}
        for t, row in tasks.items():
            zones.setdefault(row["zone"], []).append(interval[t])
        for intervals in zones.values():
            model.add_no_overlap(intervals)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        free_at: dict[str, int] = {}
        for name in sorted(state.tasks, key=state.start.get):
            zone = state.tasks[name]["zone"]
            place = f"task {name} in {state.words.zone} {zone}"
            check.require(state.start[name] >= free_at.get(zone, 0), place)
            free_at[zone] = max(free_at.get(zone, 0), state.end[name])


class Periods(ScaleRule):
    title = "reporting periods"
    choices = {"hours": (PERIOD,)}
    wordings = (
        """Time is divided into periods of {{ hours }} hours, the first starting at 0. A task with
        `one_period` = 1 must lie within one period. It may start or end exactly on a boundary.""",
        """No multiple of {{ hours }} may lie strictly between the start and the end of a task whose
        `one_period` is 1. Other tasks may run across those hours.""",
        """The books close every {{ hours }} hours, and tasks with `one_period` = 1 may not run
        across a closing: for them, (start mod {{ hours }}) + `duration` is at most {{ hours }}.""",
    )
    code = """
        for t, row in tasks.items():
            if row["one_period"]:
                period = model.new_int_var(0, horizon // {{ hours }}, f"period_{t}")
                model.add(start[t] >= {{ hours }} * period)
                model.add(end[t] <= {{ hours }} * (period + 1))
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.tasks.items():
            if row["one_period"]:
                hours_left = params["hours"] - state.start[name] % params["hours"]
                check.require(row["duration"] <= hours_left, f"task {name}")


class Noise(ScaleRule):
    title = "disruptive tasks"
    choices = {"most": (1, 2)}
    wordings = (
        """Of the tasks with `noisy` = 1, at most {{ most }} may be running at any moment. A task no
        longer runs at the hour at which it ends.""",
        """Treat disruption as one more resource, with a capacity of {{ most }}. Each task uses
        `noisy` units of it while it runs.""",
        """The number of tasks with `noisy` = 1 that are in progress together may never pass
        {{ most }}, over all {{ project }}s. Tasks that run back to back are not together.""",
    )
    code = """
        noisy = [interval[t] for t, row in tasks.items() if row["noisy"]]
        model.add_cumulative(noisy, [1] * len(noisy), {{ most }})
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        noisy = (name for name, row in state.tasks.items() if row["noisy"])
        uses = ((state.start[name], state.end[name], 1) for name in noisy)
        for hour in overloaded_times(uses, params["most"]):
            check.require(False, f"hour {hour}")
