"""Rules on the make-up of each shift, and on the outside cover that fills its gaps."""

from itertools import pairwise

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


def _temps_by_day(state: State) -> list[int]:
    return [sum(state.temps[day, shift] for shift in state.shifts) for day in state.days]


class Supervision(Rule):
    title = "supervision of juniors"
    wordings = (
        """
        A junior (`senior` 0) may work a shift with `critical` 1 only if one of our own senior
        {{ person }}s works the same shift that day.
        """,
        """
        On any shift whose `critical` is 1, the presence of a {{ person }} with `senior` 0 requires
        that of at least one with `senior` 1. A {{ temp }} is neither junior nor senior.
        """,
        """
        Never put juniors (`senior` 0) on a `critical` shift without one of our own seniors beside
        them. Leaving such a shift entirely to {{ temp }}s does not break this rule.
        """,
    )
    code = """
        for p, d, s in claims:
            if slots[d, s]["critical"] and not staff[p]["senior"]:
                seniors = gp.quicksum(work[q, d, s] for q in staff if staff[q]["senior"])
                model.addConstr(work[p, d, s] <= seniors, name="supervision")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (day, shift), crew in state.crew.items():
            if crew and state.slots[day, shift]["critical"]:
                has_senior = any(state.staff[name]["senior"] for name in crew)
                check.require(has_senior, f"day {day}, {shift} shift")


class Specialist(Rule):
    title = "{{ skill }} cover"
    choices = {"fee": (25, 35, 50)}
    wordings = (
        """
        Each shift with `critical` 1 on which none of our own {{ person }}s has `certified` 1 costs
        {{ fee }} dollars for a stand-by specialist, who fills no place.
        """,
        """
        A charge of {{ fee }} dollars arises for each day's shift whose `critical` is 1, unless at
        least one {{ person }} with `certified` 1 works it. No {{ temp }} counts as certified.
        """,
        """
        A `critical` shift wants one of our own `certified` people on it. Each time it has none, we
        pay {{ fee }} dollars for telephone support, on top of all other costs.
        """,
    )
    code = """
        for d, s in slots:
            if slots[d, s]["critical"]:
                stand_by = model.addVar(name="stand_by")
                holders = gp.quicksum(work[p, d, s] for p in staff if staff[p]["certified"])
                model.addConstr(holders + stand_by >= 1, name="specialist")
                cost += {{ fee }} * stand_by
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for key, crew in state.crew.items():
            if not any(state.staff[name]["certified"] for name in crew):
                check.add(params["fee"] * state.slots[key]["critical"])


class DutyManager(Rule):
    title = "duty manager"
    choices = {"fee": (30, 40, 50)}
    wordings = (
        """
        Each day on which none of our {{ person }}s with `senior` 1 works any shift costs {{ fee }}
        dollars.
        """,
        """
        An outside duty manager, who fills no place, shall be paid {{ fee }} dollars for every day
        that is a day off for all {{ person }}s whose `senior` is 1.
        """,
        """
        If a whole day goes by without one of our own seniors (`senior` 1) on any of its shifts,
        head office bills us {{ fee }} dollars for that day.
        """,
    )
    code = """
        no_senior = model.addVars(days, name="no_senior")
        for d in days:
            seniors = gp.quicksum(on_duty[p, d] for p in staff if staff[p]["senior"])
            model.addConstr(seniors + no_senior[d] >= 1, name="duty_manager")
        cost += {{ fee }} * no_senior.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        led = {
            day for name, row in state.staff.items() if row["senior"] for day in state.worked[name]
        }
        check.add(params["fee"] * (len(state.days) - len(led)))


class Handover(Rule):
    title = "handovers between outsiders"
    choices = {"fee": (20, 25, 35)}
    wordings = (
        """
        Shifts run early, late, night, then the next day's early. Add {{ fee }} dollars for each two
        successive shifts in the roster of which neither has any of our own {{ person }}s.
        """,
        """
        A briefing fee of {{ fee }} dollars is due at each handover (early to late, late to night,
        or night to the next day's early) where both shifts are staffed by {{ temp }}s alone.
        Handovers into and out of the roster are exempt.
        """,
        """
        Whenever a shift with none of our own people is directly followed by another such shift,
        overnight too, someone must phone in, at {{ fee }} dollars a time. Only shifts within the
        roster count.
        """,
    )
    code = """
        in_order = sorted(slots, key=lambda slot: (slot[0], shifts[slot[1]]["start"]))
        for outgoing, incoming in itertools.pairwise(in_order):
            briefing = model.addVar(name="briefing")
            model.addConstr(crew[outgoing] + crew[incoming] + briefing >= 1, name="handover")
            cost += {{ fee }} * briefing
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        crews = [
            state.crew[day, shift] for day in state.days for shift in ("early", "late", "night")
        ]
        check.add(params["fee"] * list(pairwise(crews)).count(([], [])))


class CoverSurcharge(Rule):
    title = "surcharge on heavy days"
    choices = {"free": (1, 2), "fee": (20, 25, 40)}
    wordings = (
        """
        On each day, every {{ temp }} beyond the first {{ free }}, counted over all three shifts,
        costs {{ fee }} dollars on top of the `cover_fee`.
        """,
        """
        Where a day's shifts together use more than {{ free }}
        {{ temp }}{{ "s" if free > 1 else "" }}, a surcharge of {{ fee }} dollars applies to each
        one in excess of that number.
        """,
        """
        The plain `cover_fee` only gets us {{ free }} {{ temp }}{{ "s" if free > 1 else "" }} a day,
        all shifts together. Each further one that day is {{ fee }} dollars dearer.
        """,
    )
    code = """
        excess = model.addVars(days, name="excess")
        for d in days:
            booked = gp.quicksum(temps[d, s] for s in shifts)
            model.addConstr(excess[d] >= booked - {{ free }}, name="excess_temps")
        cost += {{ fee }} * excess.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for count in _temps_by_day(state):
            check.add(params["fee"] * max(0, count - params["free"]))


class CoverRebate(Rule):
    title = "volume rebate"
    choices = {"least": (2, 3), "rate": (0.025, 0.03, 0.04)}
    wordings = (
        """
        On a day that uses at least {{ least }} {{ temp }}s over its three shifts, every `cover_fee`
        that we pay for that day is cut by {{ rate | percent }}. No other charge is cut.
        """,
        """
        A rebate of {{ rate | percent }} is granted on a day's whole sum of `cover_fee` paid, and on
        nothing else, provided that {{ temp }}s fill {{ least }} or more places that day, all shifts
        together.
        """,
        """
        Once we book {{ least }} or more {{ temp }}s in total for one day, the supplier knocks
        {{ rate | percent }} off the `cover_fee` of all of them, right from the first. Other days
        and other charges stay as they are.
        """,
    )
    code = """
        has_rebate = model.addVars(days, vtype=GRB.BINARY, name="has_rebate")
        rebated = model.addVars(slots, name="rebated")
        for d in days:
            model.addConstr(rebated.sum(d, "*") >= {{ least }} * has_rebate[d], name="threshold")
        for (d, s), slot in slots.items():
            model.addConstr(rebated[d, s] <= temps[d, s], name="rebate_on_temps")
            model.addConstr(rebated[d, s] <= slot["need"] * has_rebate[d], name="rebate_earned")
            cost -= {{ rate }} * slot["cover_fee"] * rebated[d, s]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        by_day = _temps_by_day(state)
        for (day, shift), row in state.slots.items():
            if by_day[day - 1] >= params["least"]:
                check.add(-params["rate"] * row["cover_fee"] * state.temps[day, shift])


class Retainer(Rule):
    title = "retainer for the busiest day"
    test_only = True
    choices = {"fee": (25, 35, 50)}
    wordings = (
        """
        Find the day that uses the most {{ temp }}s over its three shifts. We pay a retainer, once,
        of {{ fee }} dollars times that number.
        """,
        """
        A single retainer is payable for the roster, at {{ fee }} dollars for each {{ temp }}
        engaged on the day on which the most are engaged, all shifts together.
        """,
        """
        The supplier keeps a pool as large as our worst day's total of {{ temp }}s, and charges a
        one-off {{ fee }} dollars a head for it, besides the fees.
        """,
    )
    code = """
        pool = model.addVar(name="pool")
        for d in days:
            model.addConstr(pool >= gp.quicksum(temps[d, s] for s in shifts), name="pool")
        cost += {{ fee }} * pool
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(params["fee"] * max(_temps_by_day(state)))
