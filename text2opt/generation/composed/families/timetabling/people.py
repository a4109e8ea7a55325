"""Rules on the days of teachers and of groups."""

from itertools import pairwise

from text2opt.generation.composed.families.timetabling.sessions import grouped, place
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


def _back_to_back(state: State, column: str) -> list[tuple[State, State]]:
    """The sessions that one teacher, group or room has in successive periods of a day."""
    return [
        (first, second)
        for day in grouped(state, column, "day").values()
        for first, second in pairwise(day)
        if second.period == first.period + 1
    ]


class DailyLoad(Rule):
    title = "daily load"
    wordings = (
        """
        On each day a {{ teacher }} may lead at most `per_day` {{ session }}s.
        """,
        """
        The {{ session }}s of one {{ teacher }} on any one day shall not outnumber that
        {{ teacher }}'s `per_day`.
        """,
        """
        Do not give any {{ teacher }} more {{ session }}s in a day than the `per_day` that we agreed
        with them.
        """,
    )
    code = """
        for p in teachers:
            for d in days:
                load = gp.quicksum(leads[p, t] for t in slots_of[d])
                model.addConstr(load <= teachers[p]["per_day"], name="daily_load")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (name, day), led in grouped(state, "teacher", "day").items():
            where = f"{state.words.teacher} {name}, day {day}"
            check.at_most(len(led), state.teachers[name]["per_day"], where)


class Meetings(Rule):
    title = "meetings"
    wordings = (
        """
        A {{ teacher }} cannot lead a {{ session }} in the slot given by their `meeting`. The
        meeting itself counts for nothing in any other rule.
        """,
        """
        Each {{ teacher }}'s `meeting` slot shall be kept free of that {{ teacher }}'s
        {{ session }}s. It has no bearing on any other provision.
        """,
        """
        Every {{ teacher }} is on a call during their `meeting` slot, so keep their {{ session }}s
        out of it. Apart from that, treat it as an ordinary free slot.
        """,
    )
    code = """
        for p in teachers:
            model.addConstr(leads[p, teachers[p]["meeting"]] == 0, name="meeting")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, held in state.held.items():
            check.require(held.slot != state.teachers[held.teacher]["meeting"], place(state, name))


class Stamina(Rule):
    title = "demanding {{ session }}s in a row"
    choices = {"most": (4, 5)}
    wordings = (
        """
        If a {{ teacher }} leads {{ session }}s in two successive periods of one day, their `effort`
        may add up to at most {{ most }}.
        """,
        """
        Over any two consecutive periods of the same day, the total `effort` of one {{ teacher }}'s
        {{ session }}s shall not exceed {{ most }}.
        """,
        """
        Back-to-back {{ session }}s are fine for a {{ teacher }} only if the two `effort` figures
        come to {{ most }} or less. A free period or a night in between removes the problem.
        """,
    )
    code = """
        for s, other in itertools.permutations(sessions, 2):
            is_too_much = sessions[s]["effort"] + sessions[other]["effort"] > {{ most }}
            if is_too_much and sessions[s]["teacher"] == sessions[other]["teacher"]:
                for t, u in adjacent:
                    model.addConstr(at[s, t] + at[other, u] <= 1, name="stamina")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for first, second in _back_to_back(state, "teacher"):
            check.at_most(
                first.effort + second.effort, params["most"], place(state, second.session)
            )


class Fares(Rule):
    title = "{{ teacher }}s' fares"
    wordings = (
        """
        Pay a {{ teacher }}'s `fare` once for each day on which they lead at least one
        {{ session }}.
        """,
        """
        Each {{ teacher }} is reimbursed one `fare` per day of attendance, being a day with one or
        more of their {{ session }}s.
        """,
        """
        Our {{ teacher }}s go home every night. Any day that we use one costs their `fare`, however
        many {{ session }}s they lead; a day with none costs nothing.
        """,
    )
    code = """
        comes_in = model.addVars(teachers, days, name="comes_in")
        for p, d in comes_in:
            for s in led_by[p]:
                that_day = gp.quicksum(at[s, t] for t in slots_of[d])
                model.addConstr(comes_in[p, d] >= that_day, name="comes_in")
            cost += teachers[p]["fare"] * comes_in[p, d]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, _ in grouped(state, "teacher", "day"):
            check.add(state.teachers[name]["fare"])


class HomeRoom(Rule):
    title = "one {{ room }} for each {{ teacher }}"
    choices = {"fee": (15, 20, 30)}
    wordings = (
        """
        For each {{ teacher }}, count the different {{ room }}s that they use over the whole
        timetable. Each one beyond the first costs {{ fee }} dollars.
        """,
        """
        A {{ teacher }} whose {{ session }}s, all days together, lie in more than one {{ room }}
        receives {{ fee }} dollars for every additional {{ room }}.
        """,
        """
        Our {{ teacher }}s like to leave their things in one place. One {{ room }} each is free, and
        every further {{ room }} that they ever use is {{ fee }} dollars, paid once.
        """,
    )
    code = """
        for p in teachers:
            uses = model.addVars(rooms, name="uses")
            further_rooms = model.addVar(name="further_rooms")
            for s in led_by[p]:
                for r in rooms:
                    model.addConstr(uses[r] >= place.sum(s, "*", r), name="uses")
            model.addConstr(further_rooms >= uses.sum() - 1, name="further_rooms")
            cost += {{ fee }} * further_rooms
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for led in grouped(state, "teacher").values():
            check.add(params["fee"] * (len({held.room for held in led}) - 1))


class Blocks(Rule):
    title = "discount for blocks"
    test_only = True
    choices = {"saving": (15, 20, 25)}
    wordings = (
        """
        Take {{ saving }} dollars off the cost for each two successive periods of one day in both of
        which the same {{ teacher }} leads a {{ session }}. Three in a row earn it twice.
        """,
        """
        A {{ teacher }} grants a rebate of {{ saving }} dollars for every {{ session }} that
        directly follows another of their own on the same day, in whatever {{ room }}.
        """,
        """
        Our {{ teacher }}s prefer to work straight through: each time one goes from a {{ session }}
        to another in the very next period of that day, we save {{ saving }} dollars.
        """,
    )
    code = """
        for p in teachers:
            for t, u in adjacent:
                block = model.addVar(name="block")
                model.addConstr(block <= leads[p, t], name="block_begins")
                model.addConstr(block <= leads[p, u], name="block_continues")
                cost -= {{ saving }} * block
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["saving"] * len(_back_to_back(state, "teacher")))


class DailyEffort(Rule):
    title = "a {{ group }}'s daily effort"
    choices = {"most": (4, 5, 6)}
    wordings = (
        """
        The `effort` of one {{ group }}'s {{ session }}s on one day may total at most {{ most }}.
        """,
        """
        On no day shall the sum of `effort` over the {{ session }}s of any one {{ group }} be
        greater than {{ most }}.
        """,
        """
        A {{ group }} can take {{ most }} points of `effort` in a day, all its {{ session }}s
        together, and no more.
        """,
    )
    code = """
        for g in groups:
            for d in days:
                effort = gp.quicksum(
                    sessions[s]["effort"] * at[s, t] for s in of_group[g] for t in slots_of[d]
                )
                model.addConstr(effort <= {{ most }}, name="daily_effort")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (name, day), attended in grouped(state, "group", "day").items():
            where = f"{state.words.group} {name}, day {day}"
            check.at_most(sum(held.effort for held in attended), params["most"], where)


class Lunch(Rule):
    title = "time for lunch"
    choices = {"first": (1, 2)}
    wordings = (
        """
        On each day, every {{ group }} must be free in period {{ first }} or in period
        {{ first + 1 }}, or in both.
        """,
        """
        No {{ group }} shall have {{ session }}s in both period {{ first }} and period
        {{ first + 1 }} of the same day.
        """,
        """
        Food is served in periods {{ first }} and {{ first + 1 }}. Each day, leave every {{ group }}
        at least one of the two without a {{ session }}.
        """,
    )
    code = """
        for t, u in adjacent:
            if slots[t]["period"] == {{ first }}:
                for g in groups:
                    model.addConstr(attends[g, t] + attends[g, u] <= 1, name="lunch")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for first, _ in _back_to_back(state, "group"):
            where = f"{state.words.group} {first.group}, day {first.day}"
            check.require(first.period != params["first"], where)


class Transfers(Rule):
    title = "moving between sites"
    wordings = (
        """
        If a {{ group }} has {{ session }}s in two successive periods of one day, both {{ room }}s
        must have the same `site`.
        """,
        """
        A {{ group }} shall change `site` within a day only across at least one period in which it
        has no {{ session }}.
        """,
        """
        There is no time to get a {{ group }} to another `site` from one period to the next. With a
        free period or a night in between, it is fine.
        """,
    )
    code = """
        for g in groups:
            for t, u in adjacent:
                for site in sorted({room["site"] for room in rooms.values()}):
                    here = [r for r in rooms if rooms[r]["site"] == site]
                    leaves = gp.quicksum(place[s, t, r] for s in of_group[g] for r in here)
                    stays = gp.quicksum(place[s, u, r] for s in of_group[g] for r in here)
                    model.addConstr(leaves + attends[g, u] - stays <= 1, name="transfer")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for first, second in _back_to_back(state, "group"):
            is_near = state.rooms[first.room]["site"] == state.rooms[second.room]["site"]
            check.require(is_near, place(state, second.session))


class Gaps(Rule):
    title = "waiting between {{ session }}s"
    choices = {"fee": (15, 20, 25)}
    wordings = (
        """
        Each period in which a {{ group }} is free, between its first and its last {{ session }} of
        that day, costs {{ fee }} dollars, whatever the reason for it.
        """,
        """
        A charge of {{ fee }} dollars applies per {{ group }} and idle period, a period being idle
        if the {{ group }} has no {{ session }} in it but has both an earlier and a later one that
        day. No break is exempt.
        """,
        """
        We pay {{ fee }} dollars for every empty period, breaks included, that a {{ group }} has to
        sit through between two of its {{ session }}s on the same day.
        """,
    )
    code = """
        waiting = model.addVars(groups, slots, name="waiting")
        for g in groups:
            for d in days:
                for before, t, after in itertools.combinations(slots_of[d], 3):
                    around = attends[g, before] + attends[g, after]
                    model.addConstr(waiting[g, t] >= around - attends[g, t] - 1, name="waiting")
        cost += {{ fee }} * waiting.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for attended in grouped(state, "group", "day").values():
            periods = {held.period for held in attended}
            check.add(params["fee"] * (max(periods) - min(periods) + 1 - len(periods)))


class ShortDays(Rule):
    title = "days with a single {{ session }}"
    choices = {"fee": (15, 20, 25)}
    wordings = (
        """
        Add {{ fee }} dollars for each {{ group }} and day on which it has exactly one
        {{ session }}. A day with none is free.
        """,
        """
        Compensation of {{ fee }} dollars is due to a {{ group }} for every day on which its
        {{ session }}s number one, no more and no fewer.
        """,
        """
        Calling a {{ group }} in for just one {{ session }} wastes its day, and costs us {{ fee }}
        dollars each time.
        """,
    )
    code = """
        short_day = model.addVars(groups, days, name="short_day")
        for g, d in short_day:
            count = gp.quicksum(attends[g, t] for t in slots_of[d])
            for t in slots_of[d]:
                model.addConstr(short_day[g, d] >= 2 * attends[g, t] - count, name="short_day")
        cost += {{ fee }} * short_day.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        lengths = [len(attended) for attended in grouped(state, "group", "day").values()]
        check.add(params["fee"] * lengths.count(1))


class WorstOff(Rule):
    title = "the worst-off {{ group }}"
    test_only = True
    choices = {"rate": (0.3, 0.4, 0.5)}
    wordings = (
        """
        Total the `disruption` of each {{ group }}'s {{ session }}s in their slots. Add
        {{ rate | percent }} of the highest such total to the cost, on top of the disruption itself.
        """,
        """
        The {{ group }} that bears the greatest sum of `disruption`, over its {{ session }}s held,
        is additionally paid {{ rate | percent }} of that sum. In a tie, only one is paid.
        """,
        """
        To keep things fair, find the largest `disruption` bill that any one {{ group }} runs up
        over the timetable, and count {{ rate | percent }} of it a second time.
        """,
    )
    code = """
        worst = model.addVar(name="worst")
        for g in groups:
            borne = gp.quicksum(
                timing[s, t]["disruption"] * at[s, t] for s in of_group[g] for t in slots
            )
            model.addConstr(worst >= borne, name="worst_off")
        cost += {{ rate }} * worst
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        totals = [
            sum(state.timing[held.session, held.slot]["disruption"] for held in attended)
            for attended in grouped(state, "group").values()
        ]
        check.add(params["rate"] * max(totals, default=0))
