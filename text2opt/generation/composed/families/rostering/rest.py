"""Rules on rest, and on the pattern of each person's shifts."""

from itertools import groupby, pairwise

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


def place(state: State, person: str, day: int | None = None) -> str:
    """Names a person, and perhaps a day, in the problem's words."""
    return f"{state.words.person} {person}" + (f", day {day}" if day else "")


def _rests(state: State, person: str) -> dict[int, int]:
    """The hours of rest before each shift that follows a working day."""
    rests, before = {}, state.shifts.get(state.staff[person]["last_shift"])
    for day, name in state.roster[person].items():
        shift = state.shifts.get(name)
        if before and shift:
            rests[day] = shift["start"] - (before["start"] + before["hours"] - 24)
        before = shift
    return rests


def _inner_runs(state: State, person: str) -> list[tuple[bool, int]]:
    """Whether each run of days is worked, and its length, but for the first run and the last."""
    runs = groupby(state.roster[person].values(), key=bool)
    return [(is_worked, len(list(run))) for is_worked, run in runs][1:-1]


class DailyRest(Rule):
    title = "rest between shifts"
    choices = {"least": (9, 11, 12)}
    wordings = (
        """
        A {{ person }} needs at least {{ least }} hours between the end of one shift (`start` plus
        `hours`) and the `start` of a shift on the next day. That also holds between `last_shift`
        and day 1.
        """,
        """
        No fewer than {{ least }} hours shall pass from the end of a {{ person }}'s shift, `hours`
        after its `start`, until that {{ person }}'s shift of the following day begins. The
        `last_shift` counts as worked on the day before day 1.
        """,
        """
        Work out from `start` and `hours` when people clock off, and do not bring them back the next
        day less than {{ least }} hours later. For day 1, go by the `last_shift` that they did the
        day before.
        """,
    )
    code = """
        rest = {
            (s, t): 24 + shifts[t]["start"] - shifts[s]["start"] - shifts[s]["hours"]
            for s in shifts
            for t in shifts
        }
        least_rest = {{ rules.quick_returns.floor if "quick_returns" in rules else least }}
        for p, d, s in claims:
            before = work[p, d - 1, s] if d > 1 else int(staff[p]["last_shift"] == s)
            too_soon = [work[p, d, t] for t in shifts if rest[s, t] < least_rest]
            if too_soon:
                model.addConstr(before + gp.quicksum(too_soon) <= 1, name="daily_rest")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        exception = state.rules.get("quick_returns")
        least = exception["floor"] if exception else params["least"]
        for name in state.staff:
            for day, hours in _rests(state, name).items():
                check.at_least(hours, least, place(state, name, day))


class QuickReturns(Rule):
    title = "quick returns"
    requires = ("daily_rest",)
    choices = {"floor": (7, 8), "fee": (15, 20, 30)}
    wordings = (
        """
        As an exception to the rest between shifts, a rest may be shorter than that rule asks, as
        long as it is at least {{ floor }} hours. Each such short rest costs {{ fee }} dollars, the
        one before day 1 included.
        """,
        """
        The required rest between shifts may be reduced, but never below {{ floor }} hours, against
        a payment of {{ fee }} dollars for each reduced rest. This extends to the rest after
        `last_shift`.
        """,
        """
        People will come back sooner than the normal rest between shifts allows, even on day 1, if
        they get {{ fee }} dollars each time. They still need {{ floor }} hours or more.
        """,
    )
    code = """
        quick = model.addVars(diary, name="quick")
        for p, d, s in claims:
            before = work[p, d - 1, s] if d > 1 else int(staff[p]["last_shift"] == s)
            soon = [work[p, d, t] for t in shifts if rest[s, t] < {{ rules.daily_rest.least }}]
            if soon:
                model.addConstr(quick[p, d] >= before + gp.quicksum(soon) - 1, name="quick_return")
        cost += {{ fee }} * quick.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        normal = state.rules["daily_rest"]["least"]
        for name in state.staff:
            check.add(params["fee"] * sum(hours < normal for hours in _rests(state, name).values()))


class DaysInARow(Rule):
    title = "days in a row"
    choices = {"most": (2, 3)}
    wordings = (
        """
        No {{ person }} may work more than {{ most }} days in a row. A run that includes day 1 also
        counts the `streak` days worked just before it.
        """,
        """
        Consecutive working days shall not exceed {{ most }} for any {{ person }}, the `streak`
        brought into the roster being counted with any run that starts on day 1.
        """,
        """
        After {{ most }} working days running, a {{ person }} must have a day off. Remember that
        people arrive at day 1 with `streak` days already behind them.
        """,
    )
    code = """
        for p in staff:
            for first in range(1 - staff[p]["streak"], last - {{ most }} + 1):
                window = range(first, first + {{ most + 1 }})
                run = gp.quicksum(on_duty[p, d] if d >= 1 else 1 for d in window)
                model.addConstr(run <= {{ most }}, name="days_in_a_row")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, line in state.roster.items():
            run = state.staff[name]["streak"]
            for day, shift in line.items():
                run = run + 1 if shift else 0
                check.at_most(run, params["most"], place(state, name, day))


class RollingHours(Rule):
    title = "rolling limit on hours"
    choices = {"span": (2, 3), "most": (15, 16, 17)}
    wordings = (
        """
        In any {{ span }} consecutive days that lie wholly within the roster, each {{ person }} may
        work at most {{ most }} hours.
        """,
        """
        The `hours` of a {{ person }}'s shifts shall total no more than {{ most }} in every window
        of {{ span }} consecutive roster days. Work before day 1 is disregarded.
        """,
        """
        Take any {{ span }} days running, from day 1 on, and add up the `hours` that one
        {{ person }} works on them. It must never come to more than {{ most }}.
        """,
    )
    code = """
        for p in staff:
            for end in range({{ span }}, last + 1):
                recent = gp.quicksum(hours[p, d] for d in range(end - {{ span - 1 }}, end + 1))
                model.addConstr(recent <= {{ most }}, name="rolling_hours")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, worked in state.worked.items():
            for end in list(state.days)[params["span"] - 1 :]:
                total = sum(
                    hours for day, hours in worked.items() if 0 <= end - day < params["span"]
                )
                check.at_most(total, params["most"], place(state, name, end))


class NightLimit(Rule):
    title = "number of nights"
    wordings = (
        """
        Each {{ person }} works at most `nights` night shifts in the whole roster.
        """,
        """
        The night shifts assigned to a {{ person }} from day 1 to the last day shall not outnumber
        that {{ person }}'s `nights`.
        """,
        """
        People have told us in `nights` how many night shifts they will do in this roster
        altogether. Fewer is fine, more is not.
        """,
    )
    code = """
        for p in staff:
            model.addConstr(work.sum(p, "*", "night") <= staff[p]["nights"], name="night_limit")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, line in state.roster.items():
            nights = list(line.values()).count("night")
            check.at_most(nights, state.staff[name]["nights"], place(state, name))


class NightRecovery(Rule):
    title = "recovery after nights"
    choices = {"off": (1, 2, 2)}
    wordings = (
        """
        If a {{ person }} works a night shift and does not work the night shift of the next day, the
        next {{ off }} day{{ "s" if off > 1 else "" }} must be off, as far as the roster reaches. A
        night before day 1 does not count.
        """,
        """
        A run of one or more night shifts shall be followed directly by at least {{ off }}
        day{{ "s" if off > 1 else "" }} off, cut short only by the end of the roster. Nights before
        day 1 give no such right.
        """,
        """
        Nights can come back to back, but once they stop, the {{ person }} gets {{ off }} clear
        day{{ "s" if off > 1 else "" }} off straight away. Ignore any night before day 1 and any day
        after the last.
        """,
    )
    code = """
        for p, d in diary:
            for later in range(d + 1, min(d + {{ off }}, last) + 1):
                nights_end = work[p, d, "night"] - work[p, d + 1, "night"]
                model.addConstr(nights_end + on_duty[p, later] <= 1, name="night_recovery")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, line in state.roster.items():
            for day, shift in line.items():
                if shift == "night" and line.get(day + 1) != "night":
                    after = [line.get(day + step + 1) for step in range(params["off"])]
                    check.require(not any(after), place(state, name, day))


class EveOfLeave(Rule):
    title = "the day before leave"
    wordings = (
        """
        On the day before a day with `leave` 1, a {{ person }} may work the early shift or not at
        all.{% if "leave_buy_back" in rules %} That holds even if the leave is bought
        back.{% endif %} Leave on day 1 imposes nothing.
        """,
        """
        Neither a late nor a night shift shall be assigned on a roster day that directly precedes
        one of the {{ person }}'s days with `leave` 1{% if "leave_buy_back" in rules %}, whether or
        not that leave is bought back{% endif %}.
        """,
        """
        If tomorrow is marked as `leave` for someone{% if "leave_buy_back" in rules %} (bought back
        or not){% endif %}, keep them off today's late and night shifts. This only concerns days of
        the roster.
        """,
    )
    code = """
        for p, d in diary:
            if d < last and diary[p, d + 1]["leave"]:
                model.addConstr(work[p, d, "late"] + work[p, d, "night"] == 0, name="eve_of_leave")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (name, day), row in state.diary.items():
            if row["leave"]:
                eve = state.roster[name].get(day - 1)
                check.require(eve in (None, "early"), place(state, name, day - 1))


class SplitWeekends(Rule):
    title = "split weekends"
    choices = {"fee": (20, 30, 45)}
    wordings = (
        """
        Where a Saturday and the Sunday after it both lie in the roster (see `weekday`), add
        {{ fee }} dollars for each {{ person }} who works on exactly one of the two.
        """,
        """
        A {{ person }} who has a shift on a day whose `weekday` is `Sat` but none on the next day,
        or the other way round, receives {{ fee }} dollars for that weekend. A weekend partly
        outside the roster is exempt.
        """,
        """
        Nobody wants half a weekend. If `weekday` shows a Saturday and its Sunday, anyone who works
        one of them and is off on the other gets {{ fee }} dollars. Working both, on any shifts, or
        neither costs nothing here.
        """,
    )
    code = """
        for p, d in diary:
            if days[d]["weekday"] == "Sat" and d < last:
                split = model.addVar(name="split")
                model.addConstr(split >= on_duty[p, d] - on_duty[p, d + 1], name="saturday_only")
                model.addConstr(split >= on_duty[p, d + 1] - on_duty[p, d], name="sunday_only")
                cost += {{ fee }} * split
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for worked in state.worked.values():
            for before, day in pairwise(state.days):
                if state.days[day]["weekday"] == "Sun" and (before in worked) != (day in worked):
                    check.add(params["fee"])


class LongBreak(Rule):
    title = "two days off together"
    wordings = (
        """
        Each {{ person }} must have two consecutive days off at least once, both within the roster.
        """,
        """
        The roster shall grant every {{ person }} at least one break of two or more successive days
        off, counting only days from day 1 to the last.
        """,
        """
        Somewhere between day 1 and the last day, everybody needs two days off back to back. Once is
        enough.
        """,
    )
    code = """
        long_break = model.addVars(staff, range(1, last), vtype=GRB.BINARY, name="long_break")
        model.addConstrs((long_break.sum(p, "*") == 1 for p in staff), name="has_break")
        for p, d in diary:
            resting = long_break.get((p, d - 1), 0) + long_break.get((p, d), 0)
            model.addConstr(on_duty[p, d] + resting <= 1, name="break_is_off")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, line in state.roster.items():
            check.require((None, None) in pairwise(line.values()), place(state, name))


class KindsOfShift(Rule):
    title = "earlies or nights"
    wordings = (
        """
        A {{ person }} who works any early shift in this roster may work no night shift in it. Late
        shifts go with either.
        """,
        """
        Early shifts and night shifts shall not both be assigned to the same {{ person }} between
        day 1 and the last day.
        """,
        """
        Earlies and nights in one roster wreck people's sleep. Each {{ person }} can have one kind
        or the other, plus any lates, whatever they did before day 1.
        """,
    )
    code = """
        on_nights = model.addVars(staff, vtype=GRB.BINARY, name="on_nights")
        for p, d in diary:
            model.addConstr(work[p, d, "night"] <= on_nights[p], name="night_worker")
            model.addConstr(work[p, d, "early"] <= 1 - on_nights[p], name="day_worker")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, line in state.roster.items():
            check.require(not {"early", "night"} <= set(line.values()), place(state, name))


class LoneShifts(Rule):
    title = "lone working days"
    choices = {"fee": (20, 25, 35)}
    wordings = (
        """
        Add {{ fee }} dollars for each working day of a {{ person }} that has a day off both
        directly before and directly after it. Day 1 and the last day are never charged.
        """,
        """
        A supplement of {{ fee }} dollars is due for each shift that falls between two days off of
        the same {{ person }}, provided that all three days lie within the roster.
        """,
        """
        Coming in for just one day is a nuisance, so every off, on, off pattern within the roster's
        own days costs us {{ fee }} dollars.
        """,
    )
    code = """
        lone = model.addVars(staff, range(2, last), name="lone")
        for p, d in lone:
            neighbours = on_duty[p, d - 1] + on_duty[p, d + 1]
            model.addConstr(lone[p, d] >= on_duty[p, d] - neighbours, name="lone_shift")
        cost += {{ fee }} * lone.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name in state.staff:
            check.add(params["fee"] * _inner_runs(state, name).count((True, 1)))


class SingleDaysOff(Rule):
    title = "single days off"
    choices = {"fee": (20, 25, 35)}
    wordings = (
        """
        Add {{ fee }} dollars for each day off, leave included, that lies directly between two
        working days of the same {{ person }}. Day 1 and the last day are never charged.
        """,
        """
        Where a {{ person }} works, has exactly one day off (or of leave) and works again, all three
        days being roster days, compensation of {{ fee }} dollars is payable on each occasion.
        """,
        """
        One day off is hardly a rest. We pay {{ fee }} dollars for every on, off, on pattern within
        the roster's own days, even if the middle day is leave.
        """,
    )
    code = """
        single = model.addVars(staff, range(2, last), name="single")
        for p, d in single:
            neighbours = on_duty[p, d - 1] + on_duty[p, d + 1]
            model.addConstr(single[p, d] >= neighbours - on_duty[p, d] - 1, name="single_day_off")
        cost += {{ fee }} * single.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name in state.staff:
            check.add(params["fee"] * _inner_runs(state, name).count((False, 1)))


class Rotation(Rule):
    title = "changes of shift"
    choices = {"fee": (15, 20, 30)}
    wordings = (
        """
        It costs {{ fee }} dollars each time that a {{ person }} works two consecutive days on
        different kinds of shift. That includes a change from `last_shift` to day 1. A change across
        a day off is free.
        """,
        """
        A rotation allowance of {{ fee }} dollars is due for every shift that differs in kind from
        the one which the same {{ person }} worked on the previous day (for day 1, `last_shift`).
        None is due after a day off.
        """,
        """
        If you worked yesterday and today's shift is a different one, you get {{ fee }} dollars. On
        day 1, yesterday's shift is `last_shift`, where `none` means that you were off.
        """,
    )
    code = """
        rotates = model.addVars(diary, name="rotates")
        for p, d, s in claims:
            before = work[p, d - 1, s] if d > 1 else int(staff[p]["last_shift"] == s)
            other_shift = on_duty[p, d] - work[p, d, s]
            model.addConstr(rotates[p, d] >= before + other_shift - 1, name="rotation")
        cost += {{ fee }} * rotates.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, line in state.roster.items():
            for pair in pairwise([state.staff[name]["last_shift"], *line.values()]):
                if len(state.shifts.keys() & pair) == 2:
                    check.add(params["fee"])


class Fatigue(Rule):
    title = "fatigue score"
    test_only = True
    choices = {"most": (7, 8, 9), "relief": (2, 3, 4)}
    wordings = (
        """
        A {{ person }}'s score starts at `fatigue`. Each shift worked adds its `strain`, and each
        day off takes away {{ relief }} points, but never takes the score below 0. It may not exceed
        {{ most }} at the end of any day.
        """,
        """
        The fatigue score of each {{ person }} shall be at most {{ most }} after every day.
        Beginning at `fatigue`, it rises on a working day by the shift's `strain`, and falls on a
        day off by {{ relief }} or to zero, whichever fall is smaller.
        """,
        """
        We track tiredness day by day from each person's `fatigue`: up by `strain` for a shift, down
        by {{ relief }} for a day off, with no credit below zero. Reaching {{ most }} is allowed,
        passing it is not.
        """,
    )
    code = """
        score = model.addVars(diary, ub={{ most }}, name="score")
        for p, d in diary:
            before = score[p, d - 1] if d > 1 else staff[p]["fatigue"]
            strain = gp.quicksum(shifts[s]["strain"] * work[p, d, s] for s in shifts)
            relief = {{ relief }} * (1 - on_duty[p, d])
            model.addConstr(score[p, d] >= before + strain - relief, name="fatigue")
            model.addConstr(score[p, d] >= strain, name="fatigue_floor")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, line in state.roster.items():
            score = state.staff[name]["fatigue"]
            for day, shift in line.items():
                change = state.shifts[shift]["strain"] if shift else -params["relief"]
                score = max(0, score + change)
                check.at_most(score, params["most"], place(state, name, day))
