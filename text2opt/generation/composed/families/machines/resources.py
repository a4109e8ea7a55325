"""Rules on the people, power and tools that jobs share, and on customers."""

from collections import Counter

from text2opt.generation.composed.families.machines.runs import hours_of, running_in
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


class Crew(Rule):
    title = "crew"
    wordings = (
        """
        In each hour, the `crew` of all running {{ job }}s together may be at most that hour's
        `staff`.
        """,
        """
        The summed `crew` of the {{ job }}s in progress shall not exceed `staff` in any hour.
        """,
        """
        A {{ job }} ties up its `crew` for as long as it runs, and each hour has only `staff` people
        to go round.
        """,
    )
    code = """
        needed = {h: gp.quicksum(jobs[r[0]]["crew"] * start[r] for r in during[h]) for h in hours}
        {% if "agency" not in rules %}
        model.addConstrs((needed[h] <= hours[h]["staff"] for h in hours), name="crew")
        {% endif %}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.lacking = {
            hour: sum(run.job["crew"] for run in running_in(state, hour)) - row["staff"]
            for hour, row in state.hours.items()
        }
        if "agency" not in state.rules:
            for hour, people in state.lacking.items():
                check.at_most(people, 0, f"hour {hour}")


class Agency(Rule):
    title = "agency staff"
    choices = {"rate": (6, 9, 12)}
    requires = ("crew",)
    wordings = (
        """
        Any hour may use more people than its `staff` after all. Each extra person costs {{ rate }}
        dollars for that hour.
        """,
        """
        By way of exception, any excess of `crew` over `staff` may be hired in, at {{ rate }}
        dollars per person and hour.
        """,
        """
        When an hour's `staff` is not enough, the agency sends as many people as we like, by the
        hour, for {{ rate }} dollars each.
        """,
    )
    code = """
        hired = model.addVars(hours, name="hired")
        model.addConstrs((needed[h] <= hours[h]["staff"] + hired[h] for h in hours), name="crew")
        profit -= {{ rate }} * hired.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["rate"] * sum(people for people in state.lacking.values() if people > 0))


class Energy(Rule):
    title = "energy"
    wordings = (
        """
        In each hour of its run, a {{ job }} costs its `power` times that hour's `tariff`.
        """,
        """
        Electricity is payable for every running hour of every {{ job }}, at the `tariff` of the
        hour on the `power` of the {{ job }}.
        """,
        """
        A {{ job }} draws its `power` the whole time that it runs, and we pay each hour's own
        `tariff` for it.
        """,
    )
    code = """
        for h in hours:
            for run in during[h]:
                margin[run] -= hours[h]["tariff"] * jobs[run[0]]["power"]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for run in state.runs:
            prices = [state.hours[hour]["tariff"] for hour in hours_of(run) if hour in state.hours]
            check.add(-run.job["power"] * sum(prices))


class PeakPower(Rule):
    title = "peak power"
    choices = {"rate": (0.9, 1.1, 1.3)}
    wordings = (
        """
        For each hour, add up the `power` of the running {{ job }}s. The highest of these totals
        costs {{ rate }} dollars per kW, once.
        """,
        """
        A demand charge of {{ rate }} dollars per kW is levied on the greatest combined `power` of
        the {{ job }}s in progress in any one hour.
        """,
        """
        The utility looks at our worst hour, the one when the running {{ job }}s draw the most
        `power` together, and bills {{ rate }} dollars for each of those kW.
        """,
    )
    code = """
        peak = model.addVar(name="peak")
        for h in hours:
            drawn = gp.quicksum(jobs[run[0]]["power"] * start[run] for run in during[h])
            model.addConstr(peak >= drawn, name="peak")
        profit -= {{ rate }} * peak
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        draws = (sum(run.job["power"] for run in running_in(state, h)) for h in state.hours)
        check.add(-params["rate"] * max(draws))


class SharedTools(Rule):
    title = "shared tools"
    wordings = (
        """
        Two {{ job }}s with the same `tool` may not run in the same hour.
        """,
        """
        Each `tool` exists once, and is held by a {{ job }} for its whole run. Runs that need the
        same one shall not overlap.
        """,
        """
        We own just one of each `tool`, so {{ job }}s that need the same one have to take turns,
        even on different {{ machine }}s.
        """,
    )
    code = """
        for tool, h in itertools.product(sorted({jobs[j]["tool"] for j in jobs}), hours):
            users = gp.quicksum(start[run] for run in during[h] if jobs[run[0]]["tool"] == tool)
            model.addConstr(users <= 1, name="tool")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for hour in state.hours:
            for tool, users in Counter(run.job["tool"] for run in running_in(state, hour)).items():
                check.at_most(users, 1, f"{tool}, hour {hour}")


class OneSetter(Rule):
    title = "one setter"
    wordings = (
        """
        At most one {{ job }} may start in any hour, over all {{ machine }}s.
        """,
        """
        No two {{ job }}s shall have the same starting hour, whichever {{ machine }}s perform them.
        """,
        """
        Our only setter has to see each {{ job }} off, and can manage just one start an hour across
        the whole site.
        """,
    )
    code = """
        model.addConstrs((start.sum("*", "*", h) <= 1 for h in hours), name="one_setter")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for hour, starts in Counter(run.first for run in state.runs).items():
            check.at_most(starts, 1, f"hour {hour}")


class LoneRunning(Rule):
    title = "lone running"
    choices = {"fee": (8, 10, 12)}
    test_only = True
    wordings = (
        """
        Each hour in which exactly one {{ machine }} runs costs {{ fee }} dollars.
        """,
        """
        A lone-working allowance of {{ fee }} dollars is payable for every hour with precisely one
        {{ job }} in progress. Hours with none, or several, are free of it.
        """,
        """
        Nobody likes to work alone. Whenever one {{ machine }} is running and all the others are
        idle, that hour costs {{ fee }} dollars extra.
        """,
    )
    code = """
        alone = model.addVars(hours, name="alone")
        for m, h in busy:
            others = gp.quicksum(busy[other, h] for other in machines if other != m)
            model.addConstr(alone[h] >= busy[m, h] - others, name="alone")
        profit -= {{ fee }} * alone.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["fee"] * sum(len(running_in(state, hour)) == 1 for hour in state.hours))


class CompleteOrders(Rule):
    title = "complete orders"
    choices = {"bonus": (15, 20, 30)}
    wordings = (
        """
        Each `customer` in the file all of whose {{ job }}s are done pays a bonus of {{ bonus }}
        dollars.
        """,
        """
        A premium of {{ bonus }} dollars is earned for every `customer` that has {{ job }}s and has
        none of them declined.
        """,
        """
        Do everything that a `customer` has asked for, on time or not, and it tips us {{ bonus }}
        dollars.
        """,
    )
    code = """
        customers = sorted({jobs[j]["customer"] for j in jobs})
        complete = model.addVars(customers, name="complete")
        for j in jobs:
            model.addConstr(complete[jobs[j]["customer"]] <= start.sum(j), name="complete")
        profit += {{ bonus }} * complete.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        asked = Counter(job["customer"] for job in state.jobs.values())
        done = Counter(run.job["customer"] for run in state.runs)
        check.add(
            params["bonus"] * sum(done[customer] == count for customer, count in asked.items())
        )


class Inspection(Rule):
    title = "inspections"
    choices = {"fee": (12, 15, 20)}
    test_only = True
    wordings = (
        """
        Each hour that is the last hour of at least one {{ job }} costs {{ fee }} dollars, however
        many end in it.
        """,
        """
        An inspection fee of {{ fee }} dollars is due once for every distinct hour in which any
        {{ job }} is completed.
        """,
        """
        The inspector comes at the end of any hour in which a {{ job }} finishes. A visit is
        {{ fee }} dollars, and covers all that finish in that hour.
        """,
    )
    code = """
        visit = model.addVars(hours, name="visit")
        for m, h in busy:
            ending = gp.quicksum(start[run] for run in running[m, h] if last[run] == h)
            model.addConstr(visit[h] >= ending, name="inspection")
        profit -= {{ fee }} * visit.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["fee"] * len({run.last for run in state.runs}))
