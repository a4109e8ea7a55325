"""Rules on which room suits a session, and on what rooms cost to run."""

from collections import Counter
from itertools import pairwise

from text2opt.generation.composed.families.timetabling.sessions import grouped, place
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


def _without_equipment(state: State) -> list[State]:
    """The technical sessions in rooms that are not equipped."""
    return [
        held
        for held in state.held.values()
        if held.technical and not state.rooms[held.room]["equipped"]
    ]


class Equipment(Rule):
    title = "{{ kit }}"
    wordings = (
        """
        A {{ session }} with `technical` 1 must be in a {{ room }} with `equipped` 1. Other
        {{ session }}s may use any {{ room }}.
        """,
        """
        No {{ room }} whose `equipped` is 0 shall be assigned to a {{ session }} whose `technical`
        is 1.
        """,
        """
        The `technical` {{ session }}s need {{ kit }}, so they go in an `equipped` {{ room }}. Such
        a {{ room }} is not reserved for them, though.
        """,
    )
    code = """
        unequipped = [
            (s, t, r) for s, t, r in place if sessions[s]["technical"] and not rooms[r]["equipped"]
        ]
        {% if "portable_kit" in rules %}
        for d in days:
            loans = gp.quicksum(place[s, t, r] for s, t, r in unequipped if slots[t]["day"] == d)
            model.addConstr(loans <= 1, name="one_loan_a_day")
        {% else %}
        for key in unequipped:
            place[key].UB = 0
        {% endif %}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        if "portable_kit" not in state.rules:
            for held in _without_equipment(state):
                check.require(False, place(state, held.session))


class PortableKit(Rule):
    title = "the portable set"
    requires = ("equipment",)
    choices = {"fee": (4, 8, 12)}
    wordings = (
        """
        As an exception, on each day one `technical` {{ session }} at most may be in a {{ room }}
        that is not `equipped`, for {{ fee }} dollars.
        """,
        """
        Portable {{ kit }} may be hired at {{ fee }} dollars per {{ session }}, which lets a
        `technical` {{ session }} use a {{ room }} with `equipped` 0. This is limited to one
        {{ session }} a day in total.
        """,
        """
        There is one portable set of {{ kit }}, and its battery lasts for one {{ session }} a day.
        For {{ fee }} dollars a time, it lets a `technical` {{ session }} run in a {{ room }} that
        is not `equipped`.
        """,
    )
    code = """
        cost += {{ fee }} * gp.quicksum(place[key] for key in unequipped)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for day, loans in Counter(held.day for held in _without_equipment(state)).items():
            check.at_most(loans, 1, f"day {day}")
            check.add(params["fee"] * loans)


class Overflow(Rule):
    title = "squeezing in"
    choices = {"extra": (4, 5, 6), "fee": (1, 1.5, 2)}
    wordings = (
        """
        A {{ session }}'s `size` may exceed its {{ room }}'s `capacity` by up to {{ extra }} people,
        at {{ fee }} dollars for each person above `capacity`.
        """,
        """
        Each {{ room }} may admit at most {{ extra }} persons beyond its `capacity` to a
        {{ session }}. Each such person is charged at {{ fee }} dollars.
        """,
        """
        We can squeeze as many as {{ extra }} more people into any {{ room }} than its `capacity`
        says. It costs {{ fee }} dollars for each extra person, each time.
        """,
    )
    code = """
        capacity = {r: capacity[r] + {{ extra }} for r in rooms}
        for s, t, r in place:
            cost += {{ fee }} * max(0, sessions[s]["size"] - rooms[r]["capacity"]) * place[s, t, r]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name in state.capacity:
            state.capacity[name] += params["extra"]
        for held in state.held.values():
            check.add(params["fee"] * max(0, held.size - state.rooms[held.room]["capacity"]))


class EmptyPlaces(Rule):
    title = "empty places"
    choices = {"free": (2, 4, 6), "fee": (1.5, 2, 2.5)}
    wordings = (
        """
        For each {{ session }}, the empty places are its {{ room }}'s listed `capacity` less its
        `size`. Each empty place beyond the first {{ free }} costs {{ fee }} dollars.
        """,
        """
        Where the listed `capacity` of a {{ room }} exceeds the `size` of a {{ session }} in it by
        more than {{ free }}, {{ fee }} dollars are charged for every place of the excess over
        {{ free }}.
        """,
        """
        We get billed for wasted space. Each {{ session }} may leave {{ free }} places of the listed
        `capacity` unfilled by its `size` for free, and every further one is {{ fee }} dollars.
        """,
    )
    code = """
        for s, t, r in place:
            wasted = max(0, rooms[r]["capacity"] - sessions[s]["size"] - {{ free }})
            cost += {{ fee }} * wasted * place[s, t, r]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for held in state.held.values():
            empty = state.rooms[held.room]["capacity"] - held.size
            if empty > params["free"]:
                check.add(params["fee"] * (empty - params["free"]))


class Cleaning(Rule):
    title = "cleaning up"
    wordings = (
        """
        After a {{ session }} with `messy` 1, its {{ room }} must stay empty in the next period of
        the same day. That period is not paid for, and nothing is needed after a day's last period.
        """,
        """
        No {{ session }} shall directly follow, in the same {{ room }} and on the same day, one
        whose `messy` is 1. The {{ room }} is not charged for while it is cleaned.
        """,
        """
        The cleaners need the {{ room }} for one period straight after any `messy` {{ session }}, at
        no cost to us. If it ends the day, they do it overnight.
        """,
    )
    code = """
        for r in rooms:
            for t, u in adjacent:
                mess = gp.quicksum(place[s, t, r] for s in sessions if sessions[s]["messy"])
                model.addConstr(mess + in_use[r, u] <= 1, name="cleaning")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (room, day), hosted in grouped(state, "room", "day").items():
            for first, second in pairwise(hosted):
                is_dirty = first.messy and second.period == first.period + 1
                check.require(
                    not is_dirty, f"{state.words.room} {room}, day {day}, period {second.period}"
                )


class Layouts(Rule):
    title = "setting up the furniture"
    choices = {"fee": (15, 20, 25)}
    wordings = (
        """
        Each {{ session }} costs {{ fee }} dollars to set up, unless the same {{ room }} had a
        {{ session }} with the same `layout` in the period just before, on the same day.
        """,
        """
        A set-up fee of {{ fee }} dollars is due for every {{ session }}. It is waived only where
        the {{ session }} directly follows one of identical `layout` in its {{ room }}, with neither
        an empty period nor a night between them.
        """,
        """
        Porters charge {{ fee }} dollars to lay out a {{ room }} for a {{ session }}, and clear it
        whenever it stands empty and each evening. So we only escape the charge by running the same
        `layout` in that {{ room }} back to back.
        """,
    )
    code = """
        for layout in sorted({session["layout"] for session in sessions.values()}):
            alike = [s for s in sessions if sessions[s]["layout"] == layout]
            stands = {(r, t): gp.quicksum(place[s, t, r] for s in alike) for r, t in hire}
            for r, t in hire:
                if slots[t]["period"] == 1:
                    cost += {{ fee }} * stands[r, t]
                else:
                    set_up = model.addVar(name="set_up")
                    model.addConstr(set_up >= stands[r, t] - stands[r, t - 1], name="set_up")
                    cost += {{ fee }} * set_up
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        standing = {(held.room, held.day, held.period): held.layout for held in state.held.values()}
        for held in state.held.values():
            if standing.get((held.room, held.day, held.period - 1)) != held.layout:
                check.add(params["fee"])


class Caretakers(Rule):
    title = "caretakers"
    wordings = (
        """
        Pay a {{ room }}'s `caretaker` once for each day on which it has at least one {{ session }}.
        """,
        """
        For each {{ room }} and each day of its use, however brief, the sum in `caretaker` is
        payable in addition to the hire.
        """,
        """
        Unlocking a {{ room }} costs its `caretaker` fee for that day, whether we hold one
        {{ session }} there or several. On a day when we stay out of it we pay none.
        """,
    )
    code = """
        unlocked = model.addVars(rooms, days, name="unlocked")
        for r, t in hire:
            model.addConstr(unlocked[r, slots[t]["day"]] >= in_use[r, t], name="unlocked")
        cost += gp.quicksum(rooms[r]["caretaker"] * unlocked[r, d] for r, d in unlocked)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for room, _ in grouped(state, "room", "day"):
            check.add(state.rooms[room]["caretaker"])


class BulkHire(Rule):
    title = "discount for regular hire"
    choices = {"least": (3, 4), "rate": (0.15, 0.2, 0.25)}
    wordings = (
        """
        If a {{ room }} has at least {{ least }} {{ session }}s over the whole timetable, the
        `price` of every one of its hires is cut by {{ rate | percent }}. Each {{ room }} qualifies
        separately.
        """,
        """
        A discount of {{ rate | percent }} applies to the entire sum of `price` paid for a
        {{ room }}, and to nothing else, where that {{ room }} is used in {{ least }} or more slots
        in all.
        """,
        """
        Book the same {{ room }} {{ least }} times or more, on any days, and its owner takes
        {{ rate | percent }} off the `price` of all those bookings, the first ones too.
        """,
    )
    code = """
        for r in rooms:
            is_regular = model.addVar(vtype=GRB.BINARY, name="is_regular")
            discounted = model.addVars(slots, name="discounted")
            model.addConstr(discounted.sum() >= {{ least }} * is_regular, name="bulk_threshold")
            for t in slots:
                model.addConstr(discounted[t] <= in_use[r, t], name="discount_on_hire")
                model.addConstr(discounted[t] <= is_regular, name="discount_earned")
                cost -= {{ rate }} * hire[r, t]["price"] * discounted[t]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (room,), hosted in grouped(state, "room").items():
            if len(hosted) >= params["least"]:
                check.add(
                    -params["rate"] * sum(state.hire[room, held.slot]["price"] for held in hosted)
                )


class SecondSite(Rule):
    title = "staffing several sites"
    test_only = True
    choices = {"fee": (15, 25, 35)}
    wordings = (
        """
        For each day, count the different values of `site` among the {{ room }}s used. Each site
        beyond the first costs {{ fee }} dollars that day.
        """,
        """
        A shuttle fee of {{ fee }} dollars is payable per day for each `site`, other than one, on
        which any {{ session }} is held that day.
        """,
        """
        Keeping a whole day on one `site` costs nothing extra. Each further site that we use that
        day, even for a single {{ session }}, is {{ fee }} dollars.
        """,
    )
    code = """
        sites = sorted({room["site"] for room in rooms.values()})
        site_open = model.addVars(sites, days, name="site_open")
        further_sites = model.addVars(days, name="further_sites")
        for r, t in hire:
            site, d = rooms[r]["site"], slots[t]["day"]
            model.addConstr(site_open[site, d] >= in_use[r, t], name="site_open")
        for d in days:
            model.addConstr(further_sites[d] >= site_open.sum("*", d) - 1, name="further_sites")
        cost += {{ fee }} * further_sites.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for day in grouped(state, "day").values():
            check.add(params["fee"] * (len({state.rooms[held.room]["site"] for held in day}) - 1))
