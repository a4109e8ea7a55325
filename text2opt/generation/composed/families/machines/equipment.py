"""Rules on the machines, and on what one job means for the next."""

from text2opt.generation.composed.families.machines.runs import back_to_back, worked
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


class Maintenance(Rule):
    title = "maintenance"
    wordings = (
        """
        No {{ job }} may run on a {{ machine }} in that {{ machine }}'s `service_hour`.
        """,
        """
        Each {{ machine }} shall stand idle throughout the hour given by its `service_hour`.
        """,
        """
        The fitter takes each {{ machine }} for the whole of its `service_hour`, so plan its
        {{ job }}s round that.
        """,
    )
    code = """
        clashes = {m: busy[m, machines[m]["service_hour"]] for m in machines}
        {% if "postponement" not in rules %}
        model.addConstrs((clashes[m] == 0 for m in machines), name="maintenance")
        {% endif %}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.unserviced = [
            name
            for name, row in state.machines.items()
            if row["service_hour"] in worked(state, name)
        ]
        if "postponement" not in state.rules:
            for name in state.unserviced:
                check.require(False, f"{state.words.machine} {name}")


class Postponement(Rule):
    title = "postponed service"
    choices = {"fee": (10, 18, 25)}
    requires = ("maintenance",)
    wordings = (
        """
        A {{ machine }} may run in its `service_hour` after all, at {{ fee }} dollars for each
        {{ machine }} that does.
        """,
        """
        By way of exception, the service of a {{ machine }} may be cancelled for {{ fee }} dollars,
        which frees its `service_hour` for work.
        """,
        """
        We can send the fitter away and work through a `service_hour`. His call-out is {{ fee }}
        dollars per {{ machine }} where we do.
        """,
    )
    code = """
        profit -= {{ fee }} * sum(clashes.values())
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["fee"] * len(state.unserviced))


class Changeover(Rule):
    title = "changeovers"
    wordings = (
        """
        Two {{ job }}s of different `family` on the same {{ machine }} must have at least one idle
        hour between them.
        """,
        """
        A {{ job }} shall not start on a {{ machine }} in the hour straight after the last hour
        there of a {{ job }} of another `family`.
        """,
        """
        Switching a {{ machine }} to another `family` takes an idle hour of cleaning. The first
        {{ job }} of the day needs none, nor does one of the same `family` as the last.
        """,
    )
    code = """
        {% if "quick_change" in rules %}
        rushed = model.addVars(machines, hours, name="rushed")
        {% endif %}
        for m, h, f in itertools.product(machines, hours, families):
            ending = [r for r in running[m, h] if last[r] == h and jobs[r[0]]["family"] == f]
            other = [(j, m, h + 1) for j in jobs if jobs[j]["family"] != f]
            both = gp.quicksum(start[run] for run in ending + other if run in start)
            {% if "quick_change" in rules %}
            model.addConstr(both <= 1 + rushed[m, h], name="changeover")
            {% else %}
            model.addConstr(both <= 1, name="changeover")
            {% endif %}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.rushed = [
            second
            for first, second in back_to_back(state)
            if first.job["family"] != second.job["family"]
        ]
        if "quick_change" not in state.rules:
            for run in state.rushed:
                check.require(False, run.place)


class QuickChange(Rule):
    title = "quick changes"
    choices = {"fee": (4, 6, 8)}
    requires = ("changeover",)
    wordings = (
        """
        The idle hour between {{ job }}s of different `family` may be skipped, at {{ fee }} dollars
        each time.
        """,
        """
        By way of exception, a {{ job }} may directly follow one of another `family` on the same
        {{ machine }}, for a fee of {{ fee }} dollars per occasion.
        """,
        """
        For {{ fee }} dollars a go, a contractor switches a {{ machine }} to another `family` in no
        time, so no idle hour is needed.
        """,
    )
    code = """
        profit -= {{ fee }} * rushed.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["fee"] * len(state.rushed))


class Restarts(Rule):
    title = "start-ups"
    choices = {"fee": (12, 16, 20)}
    wordings = (
        """
        Each hour in which a {{ machine }} runs, having not run in the hour before, costs {{ fee }}
        dollars. Every {{ machine }} is off before hour 1.
        """,
        """
        A start-up charge of {{ fee }} dollars applies to each unbroken spell of running hours on
        each {{ machine }}, the first included.
        """,
        """
        Firing up a {{ machine }} is {{ fee }} dollars: once for its first {{ job }}, and again
        after every idle gap. Back-to-back {{ job }}s need no new start.
        """,
    )
    code = """
        fired = model.addVars(machines, hours, name="fired")
        for m, h in busy:
            model.addConstr(fired[m, h] >= busy[m, h] - busy.get((m, h - 1), 0), name="start_up")
        profit -= {{ fee }} * fired.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["fee"] * (len(state.runs) - len(back_to_back(state))))


class Cooling(Rule):
    title = "cooling"
    choices = {"window": (4, 5)}
    wordings = (
        """
        In any {{ window }} consecutive hours of the day, each {{ machine }} may run for at most
        {{ window - 1 }}.
        """,
        """
        Every span of {{ window }} successive hours that lies within the day shall include at least
        one idle hour for each {{ machine }}.
        """,
        """
        A {{ machine }} overheats if it runs {{ window }} hours in a row, whether on one {{ job }}
        or several, so that is not allowed.
        """,
    )
    code = """
        for m, h in busy:
            if h >= {{ window }}:
                recent = gp.quicksum(busy[m, h - back] for back in range({{ window }}))
                model.addConstr(recent <= {{ window - 1 }}, name="cooling")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name in state.machines:
            streak, active = 0, worked(state, name)
            for hour in state.hours:
                streak = streak + 1 if hour in active else 0
                check.require(
                    streak < params["window"], f"{state.words.machine} {name}, hour {hour}"
                )


class Tooling(Rule):
    title = "tooling"
    choices = {"fee": (15, 20, 25)}
    wordings = (
        """
        Each {{ machine }} costs {{ fee }} dollars for every different `family` among the {{ job }}s
        that it does.
        """,
        """
        A tooling charge of {{ fee }} dollars is due once per {{ machine }} and `family`, if that
        {{ machine }} performs any {{ job }} of that `family`.
        """,
        """
        We rent a kit for each `family` that a {{ machine }} handles during the day, at {{ fee }}
        dollars. Kits cannot move between {{ machine }}s.
        """,
    )
    code = """
        kit = model.addVars(families, machines, name="kit")
        for j, m in times:
            model.addConstr(start.sum(j, m, "*") <= kit[jobs[j]["family"], m], name="tooling")
        profit -= {{ fee }} * kit.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["fee"] * len({(run.machine, run.job["family"]) for run in state.runs}))


class DayRate(Rule):
    title = "day rate"
    choices = {"least": (4, 5), "share": (0.4, 0.5, 0.6)}
    wordings = (
        """
        A {{ machine }} that runs for at least {{ least }} hours in total gets {{ share | percent }}
        off its `rate` for all its hours.
        """,
        """
        Where the running hours of a {{ machine }} total {{ least }} or more, its `rate` is reduced
        by {{ share | percent }}, from the first hour.
        """,
        """
        Keep a {{ machine }} running {{ least }} hours or longer over the day, gaps allowed, and
        {{ share | percent }} comes off its whole `rate` bill.
        """,
    )
    code = """
        cheap = model.addVars(machines, name="cheap")
        qualifies = model.addVars(machines, vtype=GRB.BINARY, name="qualifies")
        for m in machines:
            model.addConstr(cheap[m] <= gp.quicksum(busy[m, h] for h in hours), name="cheap")
            model.addConstr(cheap[m] >= {{ least }} * qualifies[m], name="day_rate_least")
            model.addConstr(cheap[m] <= len(hours) * qualifies[m], name="day_rate_most")
            profit += {{ share }} * machines[m]["rate"] * cheap[m]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, machine in state.machines.items():
            if (total := len(worked(state, name))) >= params["least"]:
                check.add(params["share"] * machine["rate"] * total)


class EvenWork(Rule):
    title = "even work"
    choices = {"rate": (6, 8, 10)}
    wordings = (
        """
        Take the most and the fewest running hours of any {{ machine }}, an unused one counting as
        0. Each hour of difference costs {{ rate }} dollars.
        """,
        """
        A charge of {{ rate }} dollars per hour applies to the spread between the highest and lowest
        total running time, over all {{ machine }}s, used or not.
        """,
        """
        The operators want equal days. Deduct {{ rate }} dollars for each hour that the busiest
        {{ machine }} runs more than the quietest, even if that one does nothing.
        """,
    )
    code = """
        spread = model.addVar(name="spread")
        for m, other in itertools.permutations(machines, 2):
            lead = gp.quicksum(busy[m, h] - busy[other, h] for h in hours)
            model.addConstr(spread >= lead, name="spread")
        profit -= {{ rate }} * spread
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        totals = [len(worked(state, name)) for name in state.machines]
        check.add(-params["rate"] * (max(totals) - min(totals)))


class Precision(Rule):
    title = "precision"
    choices = {"fee": (10, 14, 18)}
    wordings = (
        """
        A {{ job }} costs {{ fee }} dollars for each point by which its `grade` is above the `grade`
        of its {{ machine }}.
        """,
        """
        Where the `grade` of a {{ job }} exceeds that of the {{ machine }} that performs it, rework
        of {{ fee }} dollars times the difference is charged.
        """,
        """
        A {{ machine }} can take work above its own `grade`, but it needs finishing by hand:
        {{ fee }} dollars for every point that the {{ job }}'s `grade` is higher.
        """,
    )
    code = """
        for j, m, s in runs:
            margin[j, m, s] -= {{ fee }} * max(0, jobs[j]["grade"] - machines[m]["grade"])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for run in state.runs:
            if (points := run.job["grade"] - state.machines[run.machine]["grade"]) > 0:
                check.add(-points * params["fee"])
