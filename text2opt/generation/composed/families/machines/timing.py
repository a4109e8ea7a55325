"""Rules on how long jobs take, and on when they may run."""

import math

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


class ColdStart(Rule):
    title = "cold start"
    choices = {"until": (1, 2)}
    wordings = (
        """
        A {{ job }} that starts in hour {{ until }} or earlier takes one hour longer. The added hour
        counts like any other hour of its run.
        """,
        """
        The run of every {{ job }} whose starting hour is at most {{ until }} is extended by one
        hour, for all purposes.
        """,
        """
        Everything is cold first thing, so add an hour to the run of any {{ job }} begun before hour
        {{ until + 1 }}. It is a running hour like the rest.
        """,
    )
    code = """
        # This is part of `length` above.
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for run in state.runs:
            if run.first <= params["until"]:
                run.last += 1


class Deterioration(Rule):
    title = "work that has waited"
    choices = {"wait": (4, 5)}
    wordings = (
        """
        A {{ job }} that starts {{ wait }} or more hours after its `release` takes one hour longer,
        on top of any other lengthening. The added hour counts like any other.
        """,
        """
        Where the starting hour less `release` is at least {{ wait }}, the run of the {{ job }} is
        extended by one further hour, for all purposes.
        """,
        """
        Leave a {{ job }} lying until {{ wait }} hours past its `release`, or later, and it needs
        reworking: its run gains one ordinary running hour, whatever else was added.
        """,
    )
    code = """
        # This is part of `length` above.
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for run in state.runs:
            if run.first - run.job["release"] >= params["wait"]:
                run.last += 1


class ReleaseTimes(Rule):
    title = "release times"
    wordings = (
        """
        No {{ job }} may start before the hour given by its `release`.
        """,
        """
        The starting hour of a {{ job }} shall be its `release` or later.
        """,
        """
        Materials for a {{ job }} turn up in time for hour `release`, and we cannot begin it any
        sooner.
        """,
    )
    code = """
        for j, m, s in runs:
            {% if "expediting" in rules %}
            if s < jobs[j]["release"] - {{ rules.expediting.early }}:
            {% else %}
            if s < jobs[j]["release"]:
            {% endif %}
                start[j, m, s].UB = 0
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        allowed = state.rules["expediting"]["early"] if "expediting" in state.rules else 0
        for run in state.runs:
            check.at_least(run.first + allowed, run.job["release"], run.place)


class Expediting(Rule):
    title = "expediting"
    choices = {"early": (2, 3), "rate": (4, 7, 10)}
    requires = ("release_times",)
    wordings = (
        """
        A {{ job }} may start up to {{ early }} hours before its `release` after all, at {{ rate }}
        dollars for each hour that it is early.
        """,
        """
        By way of exception, the start of a {{ job }} may precede its `release` by at most
        {{ early }} hours, for {{ rate }} dollars per hour.
        """,
        """
        A courier can bring the materials for any {{ job }} forward by as much as {{ early }} hours.
        Each hour that we start ahead of `release` costs {{ rate }} dollars.
        """,
    )
    code = """
        for j, m, s in runs:
            margin[j, m, s] -= {{ rate }} * max(0, jobs[j]["release"] - s)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(
            -params["rate"] * sum(max(0, run.job["release"] - run.first) for run in state.runs)
        )


class Lateness(Rule):
    title = "late work"
    wordings = (
        """
        A {{ job }} that is done costs its `late_fee` for each hour by which its last hour is after
        its `due`.
        """,
        """
        For every {{ job }} performed, `late_fee` is payable per hour of the excess, if any, of its
        last hour over `due`.
        """,
        """
        A {{ job }} should be finished by the end of hour `due`. If we take it on and finish later,
        each hour over costs its `late_fee`.
        """,
    )
    code = """
        for j, m, s in runs:
            late = max(0, last[j, m, s] - jobs[j]["due"])
            margin[j, m, s] -= jobs[j]["late_fee"] * late
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for run in state.runs:
            check.add(-run.job["late_fee"] * max(0, run.last - run.job["due"]))


class LateFeeCap(Rule):
    title = "cap on late fees"
    choices = {"most": (10, 12, 15)}
    requires = ("lateness",)
    wordings = (
        """
        The `late_fee` charges for any one {{ job }} are capped at {{ most }} dollars in total.
        """,
        """
        However late a {{ job }} is, its accumulated `late_fee` shall not exceed {{ most }} dollars.
        """,
        """
        Once the hourly `late_fee` on a {{ job }} has run up to {{ most }} dollars, the meter stops.
        """,
    )
    code = """
        for j, m, s in runs:
            fees = jobs[j]["late_fee"] * (last[j, m, s] - jobs[j]["due"])
            margin[j, m, s] += max(0, fees - {{ most }})
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for run in state.runs:
            owed = run.job["late_fee"] * max(0, run.last - run.job["due"])
            check.add(owed - min(owed, params["most"]))


class WorstDelay(Rule):
    title = "worst delay"
    choices = {"rate": (10, 12, 15)}
    wordings = (
        """
        Among the {{ job }}s done, take the most hours by which a last hour is after its `due`. Each
        of those hours costs {{ rate }} dollars, once; if none is late, nothing.
        """,
        """
        A single charge applies, of {{ rate }} dollars times the greatest delay of any {{ job }}
        performed. A delay is its last hour less `due`, and never below 0.
        """,
        """
        The most overdue {{ job }} sets our reputation: we lose {{ rate }} dollars for each hour
        that it ends after hour `due`. Count just that one, and ignore {{ job }}s that we decline.
        """,
    )
    code = """
        worst = model.addVar(name="worst")
        for j in jobs:
            delay = {run: max(0, last[run] - jobs[j]["due"]) for run in runs if run[0] == j}
            model.addConstr(worst >= start.prod(delay), name="worst_delay")
        profit -= {{ rate }} * worst
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["rate"] * max([0, *(run.last - run.job["due"] for run in state.runs)]))


class Earliness(Rule):
    title = "early work"
    choices = {"rate": (5, 7, 10)}
    wordings = (
        """
        A {{ job }} that is done costs {{ rate }} dollars for each hour by which its last hour is
        before its `due`.
        """,
        """
        Storage of {{ rate }} dollars an hour is charged on every {{ job }} performed, for `due`
        less its last hour, if that is positive.
        """,
        """
        Finished work gets in the way. When a {{ job }} ends ahead of hour `due`, each hour to spare
        costs {{ rate }} dollars.
        """,
    )
    code = """
        for j, m, s in runs:
            margin[j, m, s] -= {{ rate }} * max(0, jobs[j]["due"] - last[j, m, s])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["rate"] * sum(max(0, run.job["due"] - run.last) for run in state.runs))


class Precedence(Rule):
    title = "follow-on work"
    wordings = (
        """
        A {{ job }} whose `follows` is not `none` may be done only if the {{ job }} named there is
        done too, and must start after that one's last hour.
        """,
        """
        Where `follows` names another {{ job }}, that other one shall be performed and complete, on
        any {{ machine }}, before the hour in which this one starts. Otherwise this one must be
        declined.
        """,
        """
        Some {{ job }}s build on the one in their `follows` column. We can begin such a {{ job }}
        only in an hour after the other has ended, and not at all if we skip the other.
        """,
    )
    code = """
        links = [(jobs[j]["follows"], j) for j in jobs if jobs[j]["follows"] != "none"]
        for (before, after), h in itertools.product(links, hours):
            begun = gp.quicksum(start[r] for r in runs if r[0] == after and r[2] <= h)
            ended = gp.quicksum(start[r] for r in runs if r[0] == before and last[r] < h)
            model.addConstr(begun <= ended, name="precedence")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        ends = {run.job["job"]: run.last for run in state.runs}
        for run in state.runs:
            if run.job["follows"] != "none":
                check.require(ends.get(run.job["follows"], math.inf) < run.first, run.place)


class Collection(Rule):
    title = "early collection"
    choices = {"hour": (4, 5), "count": (2, 3), "bonus": (10, 12, 15)}
    test_only = True
    wordings = (
        """
        If at least {{ count }} {{ job }}s have their last hour in or before hour {{ hour }}, every
        one of them earns {{ bonus }} dollars more. With fewer, none does.
        """,
        """
        A premium of {{ bonus }} dollars is paid on each {{ job }} completed by the end of hour
        {{ hour }}, provided that there are {{ count }} or more such {{ job }}s.
        """,
        """
        A van can call when hour {{ hour }} ends, but only for {{ count }} finished {{ job }}s or
        more. If it comes, we gain {{ bonus }} dollars on each one that is finished by then.
        """,
    )
    code = """
        van = model.addVar(vtype=GRB.BINARY, name="van")
        collected = model.addVar(name="collected")
        finished = gp.quicksum(start[run] for run in runs if last[run] <= {{ hour }})
        model.addConstr(collected <= finished, name="collected")
        model.addConstr(collected >= {{ count }} * van, name="van_least")
        model.addConstr(collected <= len(jobs) * van, name="van_most")
        profit += {{ bonus }} * collected
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        ready = sum(run.last <= params["hour"] for run in state.runs)
        if ready >= params["count"]:
            check.add(params["bonus"] * ready)


class ClosingTime(Rule):
    title = "closing time"
    choices = {"rate": (10, 12, 15)}
    wordings = (
        """
        The site stays open from hour 1 through the last hour in which any {{ job }} runs. Each of
        those hours costs {{ rate }} dollars.
        """,
        """
        Overheads are charged at {{ rate }} dollars times the number of the latest hour in which any
        {{ machine }} runs.
        """,
        """
        We can lock up as soon as the final {{ job }} ends. Until then, counting from hour 1, every
        hour is {{ rate }} dollars, busy or not.
        """,
    )
    code = """
        is_open = model.addVars(hours, name="is_open")
        for h in hours:
            model.addConstrs((is_open[h] >= busy[m, h] for m in machines), name="open_if_busy")
            model.addConstr(is_open[h] >= is_open.get(h + 1, 0), name="open_until_done")
        profit -= {{ rate }} * is_open.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["rate"] * max((run.last for run in state.runs), default=0))
