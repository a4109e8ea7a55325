"""Rules on what the team's own members are paid."""

from collections import Counter

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


class WeekendPremium(Rule):
    title = "weekend premium"
    choices = {"rate": (0.15, 0.2, 0.25)}
    wordings = (
        """
        A shift on a day whose `weekday` is `Sat` or `Sun` earns a {{ person }} a premium of
        {{ rate | percent }} of its basic pay, on top of all else.
        """,
        """
        Basic pay for each shift that starts on a Saturday or Sunday (see `weekday`) is supplemented
        by {{ rate | percent }}. The supplement enters no other calculation of pay.
        """,
        """
        Our own people get an extra {{ rate | percent }} of their plain `wage` for every hour of a
        shift whose `weekday` is `Sat` or `Sun`.
        """,
    )
    code = """
        for p, d in diary:
            if days[d]["weekday"] in ("Sat", "Sun"):
                cost += {{ rate }} * staff[p]["wage"] * hours[p, d]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, worked in state.worked.items():
            weekend = [
                h for day, h in worked.items() if state.days[day]["weekday"] in {"Sat", "Sun"}
            ]
            check.add(params["rate"] * state.staff[name]["wage"] * sum(weekend))


class NightAllowance(Rule):
    title = "rising night allowance"
    choices = {"first": (15, 20, 25), "further": (35, 40, 50)}
    wordings = (
        """
        A {{ person }} gets {{ first }} dollars extra for their first night shift of the roster, and
        {{ further }} dollars extra for each further one.
        """,
        """
        The night allowance is {{ further }} dollars for each night shift that a {{ person }} works
        from day 1 on, save the first, for which it is {{ first }} dollars.
        """,
        """
        Nights pay a bonus, counted per {{ person }} from day 1: {{ first }} dollars for night
        number one, then {{ further }} dollars a night.
        """,
    )
    code = """
        further_nights = model.addVars(staff, name="further_nights")
        for p in staff:
            night_count = work.sum(p, "*", "night")
            model.addConstr(further_nights[p] >= night_count - 1, name="further_nights")
            cost += {{ first }} * night_count + {{ further - first }} * further_nights[p]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for line in state.roster.values():
            if nights := list(line.values()).count("night"):
                check.add(params["first"] + params["further"] * (nights - 1))


class Overtime(Rule):
    title = "overtime"
    choices = {"rate": (0.2, 0.25, 0.3)}
    wordings = (
        """
        Each hour by which a {{ person }}'s total hours in the roster exceed `contract_hours` costs
        an extra {{ rate | percent }} of `wage`, on top of basic pay.
        """,
        """
        Hours worked beyond `contract_hours`, taken over the whole roster, attract in addition to
        basic pay a supplement of {{ rate | percent }} of the {{ person }}'s plain `wage`.
        """,
        """
        Add up each {{ person }}'s hours over all days. Whatever is above `contract_hours` is
        overtime, and we add {{ rate | percent }} of the plain `wage` for each such hour.
        """,
    )
    code = """
        overtime = model.addVars(staff, name="overtime")
        for p in staff:
            beyond = total_hours[p] - staff[p]["contract_hours"]
            model.addConstr(overtime[p] >= beyond, name="overtime")
            cost += {{ rate }} * staff[p]["wage"] * overtime[p]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.staff.items():
            beyond = sum(state.worked[name].values()) - row["contract_hours"]
            check.add(params["rate"] * row["wage"] * max(0, beyond))


class GuaranteedHours(Rule):
    title = "guaranteed hours"
    choices = {"rate": (0.2, 0.25, 0.3)}
    wordings = (
        """
        If a {{ person }}'s total hours in the roster fall short of `contract_hours`, we pay
        {{ rate | percent }} of `wage` for each missing hour. Leave counts for no hours.
        """,
        """
        Each of the `contract_hours` that a {{ person }} is not given to work, over the roster as a
        whole, shall be paid at {{ rate | percent }} of `wage`. No hours are credited for leave.
        """,
        """
        Idle time is not free: for every hour by which the shifts actually worked, all days
        together, stay below someone's `contract_hours`, they still get {{ rate | percent }} of
        their `wage`.
        """,
    )
    code = """
        idle = model.addVars(staff, name="idle")
        for p in staff:
            missing = staff[p]["contract_hours"] - total_hours[p]
            model.addConstr(idle[p] >= missing, name="idle_hours")
            cost += {{ rate }} * staff[p]["wage"] * idle[p]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.staff.items():
            missing = row["contract_hours"] - sum(state.worked[name].values())
            check.add(params["rate"] * row["wage"] * max(0, missing))


class ExtraShift(Rule):
    title = "one extra shift"
    choices = {"fee": (15, 25, 40)}
    wordings = (
        """
        A {{ person }} with `volunteer` 1 may work one shift more than `max_shifts`, for a bonus of
        {{ fee }} dollars on top of the usual pay.
        """,
        """
        Where `volunteer` is 1, `max_shifts` may be exceeded by a single shift. Each {{ person }}
        who exceeds it receives {{ fee }} dollars besides all other pay.
        """,
        """
        Those marked as a `volunteer` will go one shift over their `max_shifts`, but no further. If
        they do, it costs us {{ fee }} dollars more than that shift normally would.
        """,
    )
    code = """
        extra = model.addVars(staff, ub={p: staff[p]["volunteer"] for p in staff}, name="extra")
        allowed = {p: allowed[p] + extra[p] for p in staff}
        cost += {{ fee }} * extra.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.staff.items():
            state.allowed[name] += row["volunteer"]
            if len(state.worked[name]) > row["max_shifts"]:
                check.add(params["fee"])


class LeaveBuyBack(Rule):
    title = "buying back leave"
    choices = {"fee": (20, 30, 45)}
    wordings = (
        """
        A {{ person }} with `volunteer` 1 may work on a day with `leave` 1 after all, for {{ fee }}
        dollars on top of the usual pay. It is then a working day like any other.
        """,
        """
        Leave may be bought back from {{ person }}s whose `volunteer` is 1, at {{ fee }} dollars a
        day in addition to all other pay. The shift worked on such a day counts as any other does.
        """,
        """
        Anyone marked as a `volunteer` will give up a day of `leave` and work a normal shift if we
        add {{ fee }} dollars for that day. The others will not.
        """,
    )
    code = """
        cost += {{ fee }} * gp.quicksum(on_duty[key] for key in diary if diary[key]["leave"])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, worked in state.worked.items():
            for day in worked:
                if state.staff[name]["volunteer"] and (name, day) in state.on_leave:
                    state.on_leave.remove((name, day))
                    check.add(params["fee"])


class ShortNotice(Rule):
    title = "changes to the provisional roster"
    choices = {"moved": (15, 20, 25), "called": (30, 35, 45)}
    wordings = (
        """
        Compare each {{ person }}'s day with `published`. Working a different shift from the one
        shown costs {{ moved }} dollars, and working where it shows `none` costs {{ called }}
        dollars. A day off is always free.
        """,
        """
        Short-notice pay is {{ called }} dollars for each shift worked on a day for which
        `published` is `none`, and {{ moved }} dollars for each shift worked in place of another
        `published` shift. Nothing is due for a cancelled shift.
        """,
        """
        People have already seen the `published` roster. Cancelling a shift costs nothing, but each
        time we swap someone to another shift that day it is {{ moved }} dollars, and each time we
        call them in on a day shown as `none` it is {{ called }}.
        """,
    )
    code = """
        for p, d, s in claims:
            if diary[p, d]["published"] == "none":
                cost += {{ called }} * work[p, d, s]
            elif diary[p, d]["published"] != s:
                cost += {{ moved }} * work[p, d, s]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (name, day), row in state.diary.items():
            if state.roster[name][day] not in (None, row["published"]):
                check.add(params["moved" if row["published"] in state.shifts else "called"])


class DailyBudget(Rule):
    title = "daily budget"
    wordings = (
        """
        On each day, the basic pay of all our {{ person }}s together may not exceed that day's
        `budget`. No other cost counts against it.
        """,
        """
        A day's `budget` caps the sum of `wage` times `hours` over the shifts that our own staff
        work that day. Expenses, fees and any supplements fall outside it.
        """,
        """
        Finance checks every day's basic pay for the team, and only basic pay, against the day's
        `budget`. We cannot go over, or carry anything to another day.
        """,
    )
    code = """
        for d in days:
            basic_pay = gp.quicksum(staff[p]["wage"] * hours[p, d] for p in staff)
            model.addConstr(basic_pay <= days[d]["budget"], name="daily_budget")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for day, row in state.days.items():
            pay = sum(
                state.staff[name]["wage"] * hours.get(day, 0)
                for name, hours in state.worked.items()
            )
            check.at_most(pay, row["budget"], f"day {day}")


class FairShare(Rule):
    title = "sharing unsocial shifts"
    choices = {"fee": (15, 20, 30)}
    wordings = (
        """
        Count each {{ person }}'s late and night shifts together over the roster. Add {{ fee }}
        dollars times the difference between the highest count and the lowest, over all
        {{ person }}s.
        """,
        """
        A fairness charge of {{ fee }} dollars applies to each shift by which the {{ person }} with
        the most unsocial shifts (late or night) in the roster is ahead of the one with the fewest,
        even if that one has none.
        """,
        """
        Lates and nights should be spread evenly. Total them for each {{ person }}, idle ones too,
        take the smallest total from the largest, and charge {{ fee }} dollars for each shift of
        that gap.
        """,
    )
    code = """
        most_unsocial = model.addVar(name="most_unsocial")
        fewest_unsocial = model.addVar(name="fewest_unsocial")
        for p in staff:
            unsocial = work.sum(p, "*", "late") + work.sum(p, "*", "night")
            model.addConstr(most_unsocial >= unsocial, name="most_unsocial")
            model.addConstr(fewest_unsocial <= unsocial, name="fewest_unsocial")
        cost += {{ fee }} * (most_unsocial - fewest_unsocial)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        counts = [
            sum(shift in {"late", "night"} for shift in line.values())
            for line in state.roster.values()
        ]
        check.add(params["fee"] * (max(counts) - min(counts)))


class CarShare(Rule):
    title = "shared journeys"
    test_only = True
    choices = {"saving": (20, 30, 40)}
    wordings = (
        """
        Each time that two {{ person }}s from the same `town` work the same shift on the same day,
        the total cost falls by {{ saving }} dollars for that pair, whatever their `expenses`.
        """,
        """
        A travel grant of {{ saving }} dollars is deducted from the cost for each pair of
        {{ person }}s with the same `town` and each shift of each day that both of them work.
        """,
        """
        Two people from one `town` share a car if they are on the very same shift. Take a flat
        {{ saving }} dollars off the bill for each pair and each day on which that happens.
        """,
    )
    code = """
        for p, q in itertools.combinations(staff, 2):
            if staff[p]["town"] == staff[q]["town"]:
                for d, s in slots:
                    shared = model.addVar(ub=int(slots[d, s]["need"] > 1), name="shared")
                    model.addConstr(shared <= work[p, d, s], name="first_rider")
                    model.addConstr(shared <= work[q, d, s], name="second_rider")
                    cost -= {{ saving }} * shared
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for crew in state.crew.values():
            towns = Counter(state.staff[name]["town"] for name in crew)
            check.add(-params["saving"] * sum(count * (count - 1) / 2 for count in towns.values()))
