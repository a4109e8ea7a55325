"""Timetabling: which slot and room each session gets, or whether it is cancelled."""

from text2opt.generation.composed.families.close_calls import Option, Picks, price_close_calls
from text2opt.generation.composed.families.timetabling import people, rooms, sessions
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Data, Record, Table, Tables
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Each, Fields, OneOf

_EXCEPTIONS = ("grace", "portable_kit", "overflow")


class Timetabling(ComposedFamily):
    """Sessions compete for their teachers, their groups and a few hired rooms."""

    summary = "Give each session a slot and a room, without clashes and at the lowest cost."
    sizes = {
        "tiny": {"sessions": (4, 4), "days": (2, 2), "periods": (3, 3), "rooms": (2, 2)},
        "small": {"sessions": (8, 8), "days": (3, 3), "periods": (3, 3), "rooms": (2, 2)},
    }
    limits = {"sessions": (4, 12), "days": (2, 4), "periods": (3, 5), "rooms": (2, 4)}
    settings = trades(
        "session, teacher, group, room, kit",
        college=(
            "Our college runs a short block of teaching for part-time students, in rented rooms.",
            "lecture, lecturer, cohort, room, laboratory equipment",
        ),
        company=(
            "We are bringing our new hires together for their induction at a business park.",
            "workshop, trainer, team, meeting room, video equipment",
        ),
        music=(
            "Our youth music festival has a few days of preparation before its opening concert.",
            "rehearsal, conductor, choir, hall, recording equipment",
        ),
        sport=(
            "Our sports federation is planning a training camp for its junior squads.",
            "practice, trainer, squad, gym, timing equipment",
        ),
        hospital=(
            "Our teaching hospital holds study days for its junior doctors, and must pay for the "
            "space.",
            "seminar, consultant, year group, seminar room, simulation equipment",
        ),
    )
    tables = (
        Table(
            "sessions",
            "a {{ session }}",
            key=["session"],
            columns={
                "session": "its code",
                "teacher": "the {{ teacher }} who leads it",
                "group": "the {{ group }} that it is for",
                "size": "the number of people who attend it",
                "required": "1 if it is compulsory, else 0",
                "cancel_cost": "the dollars that it costs to cancel it",
                "technical": "1 if it uses {{ kit }}, else 0",
                "effort": "how demanding it is, in points",
                "layout": "the way that its furniture stands",
                "messy": "1 if it leaves a mess, else 0",
                "builds_on": "the {{ session }} whose content it continues, or `none`",
                "partner": "a {{ session }} with which it shares materials, or `none`",
                "due": "the number of the slot by which it is wanted",
                "old_slot": "the slot that it had in the first draft",
            },
            units={"cancel_cost": "dollars"},
        ),
        Table(
            "slots",
            "a time slot",
            key=["slot"],
            columns={
                "slot": "its number; they run 1, 2, 3 and so on in order of time, across the days",
                "day": "the number of its day, from 1",
                "period": "its position in that day, from 1; all days have equally many periods",
                "headcount": "the number of people for whom stewards are on hand",
            },
        ),
        Table(
            "rooms",
            "a {{ room }}",
            key=["room"],
            columns={
                "room": "its code",
                "capacity": "the number of people that it holds",
                "equipped": "1 if it has {{ kit }}, else 0",
                "site": "the site on which it lies",
                "caretaker": "the dollars that its caretaker costs for a day",
            },
            units={"caretaker": "dollars"},
        ),
        Table(
            "teachers",
            "a {{ teacher }}",
            key=["teacher"],
            columns={
                "teacher": "the {{ teacher }}'s code",
                "per_day": "the {{ teacher }}'s agreed number of {{ session }}s for a day",
                "meeting": "the slot in which the {{ teacher }} has a meeting",
                "fare": "the price of the {{ teacher }}'s return journey, in dollars",
            },
            units={"fare": "dollars"},
        ),
        Table(
            "hire",
            "one {{ room }} in one slot",
            key=["room", "slot"],
            columns={
                "room": "the {{ room }}",
                "slot": "the slot",
                "price": "the price of hiring it, in dollars",
                "closed": "1 if it is closed, else 0",
            },
            units={"price": "dollars"},
        ),
        Table(
            "timing",
            "one {{ session }} in one slot",
            key=["session", "slot"],
            columns={
                "session": "the {{ session }}",
                "slot": "the slot",
                "disruption": "the dollars of other work lost by holding it then",
            },
            units={"disruption": "dollars"},
        ),
    )
    wordings = (
        """
        Either hold each {{ session }} once, in one slot and one {{ room }}, or cancel it. One with
        `required` 1 must be held. In any one slot, a {{ room }}, a {{ teacher }} and a {{ group }}
        can each have at most one {{ session }}. A {{ session }}'s `size` may not exceed its
        {{ room }}'s `capacity`, and a {{ room }} cannot be used in a slot where `closed` is 1.

        Minimise the total cost: for each {{ session }} held, the `price` of its {{ room }} in its
        slot and its `disruption` in that slot, and for each one cancelled, its `cancel_cost`. A
        cancelled {{ session }} takes no part in any rule unless the rule says so.
        """,
        """
        We need the cheapest timetable. Every {{ session }} fills exactly one slot in one
        {{ room }}, and costs us the hire `price` for that {{ room }} and slot plus its own
        `disruption` for that slot. We may instead cancel it and pay its `cancel_cost`, unless
        `required` is 1. Where we do not mention cancelled {{ session }}s, we mean only those that
        are held.

        No {{ teacher }} and no {{ group }} can be in two places at once, and two {{ session }}s
        cannot share a {{ room }} in the same slot. The {{ room }} must not be `closed` then, and
        its `capacity` must be at least the {{ session }}'s `size`.
        """,
        """
        The timetable shall assign to each {{ session }} a single slot and a single {{ room }}, or
        else cancel it, which is permitted only where `required` is 0. (a) No two {{ session }}s in
        one slot shall have the same {{ room }}, `teacher` or `group`. (b) No {{ room }} shall take
        a {{ session }} whose `size` is above its `capacity`, nor any in a slot for which `closed`
        is 1. (c) Provisions concern only the {{ session }}s held, save where they refer to
        cancellation.

        The sum of the following shall be as low as possible: the `price` of each {{ room }} for
        each slot in which it is used, the `disruption` of each {{ session }} in its slot, and the
        `cancel_cost` of each cancelled {{ session }}.
        """,
    )
    plan_wording = """
        Leave a cancelled {{ session }} out of both objects, or give it null in both.

        - `slot`: an object from `session` to its `slot`, as in `{"S1": 4, "S3": 1}`.
        - `room`: an object from `session` to its `room`, as in `{"S1": "R2", "S3": "R1"}`.
    """
    rules = rules_in(sessions, people, rooms)
    opening = """
        model = gp.Model()
        place = model.addVars(sessions, slots, rooms, vtype=GRB.BINARY, name="place")
        days = sorted({slot["day"] for slot in slots.values()})
        slots_of = {d: [t for t in slots if slots[t]["day"] == d] for d in days}
        adjacent = [pair for d in days for pair in itertools.pairwise(slots_of[d])]
        groups = sorted({session["group"] for session in sessions.values()})
        of_group = {g: [s for s in sessions if sessions[s]["group"] == g] for g in groups}
        led_by = {p: [s for s in sessions if sessions[s]["teacher"] == p] for p in teachers}
        at = {(s, t): gp.quicksum(place[s, t, r] for r in rooms) for s, t in timing}
        held = {s: gp.quicksum(at[s, t] for t in slots) for s in sessions}
        in_use = {(r, t): gp.quicksum(place[s, t, r] for s in sessions) for r, t in hire}
        attends = {
            (g, t): gp.quicksum(at[s, t] for s in of_group[g]) for g in groups for t in slots
        }
        leads = {(p, t): gp.quicksum(at[s, t] for s in led_by[p]) for p in teachers for t in slots}
        capacity = {r: rooms[r]["capacity"] for r in rooms}
        cost = gp.quicksum(hire[key]["price"] * in_use[key] for key in hire)
        cost += gp.quicksum(timing[key]["disruption"] * at[key] for key in timing)
        cost += gp.quicksum(sessions[s]["cancel_cost"] * (1 - held[s]) for s in sessions)
    """
    closing = """
        # Each session at most once, in a room that holds it, and no clashes
        for s, session in sessions.items():
            model.addConstr(held[s] <= 1, name="once")
            if session["required"]:
                model.addConstr(held[s] >= 1, name="required")
        for s, t, r in place:
            if sessions[s]["size"] > capacity[r]:
                place[s, t, r].UB = 0
        for key in hire:
            model.addConstr(in_use[key] <= 1 - hire[key]["closed"], name="room_clash")
        for busy in (*leads.values(), *attends.values()):
            model.addConstr(busy <= 1, name="people_clash")
        model.setObjective(cost, GRB.MINIMIZE)
    """
    planning = """
        chosen = [key for key in place if place[key].X > 0.5]
        plan = {"slot": {s: t for s, t, _ in chosen}, "room": {s: r for s, _, r in chosen}}
    """

    def sample(self, draw: Draw) -> Tables:
        """The costs are set round a hidden timetable, which holds every compulsory session."""
        random, periods = draw.random, draw.size["periods"]
        numbers = range(1, draw.size["days"] * periods + 1)
        slots = [
            {
                "slot": slot,
                "day": (slot - 1) // periods + 1,
                "period": (slot - 1) % periods + 1,
                "headcount": random.randint(22, 38),
            }
            for slot in numbers
        ]
        teachers = [
            {
                "teacher": f"T{number + 1}",
                "per_day": random.choice((1, 1, 2)),
                "meeting": random.choice(numbers),
                "fare": random.randint(15, 35),
            }
            for number in range(max(2, (draw.size["sessions"] + 1) // 3))
        ]
        courses = _sessions(draw, [str(row["teacher"]) for row in teachers], len(numbers))
        equipped = random.randrange(draw.size["rooms"])
        spaces = [
            {
                "room": f"R{number + 1}",
                "capacity": random.randint(20, 23) if number else random.randint(32, 36),
                "equipped": int(number == equipped),
                "site": ("north", "south")[number % 2],
                "caretaker": random.randint(15, 30),
            }
            for number in range(draw.size["rooms"])
        ]
        hire: list[Record] = [
            {"room": row["room"], "slot": slot, "price": random.randint(20, 65), "closed": 0}
            for number, row in enumerate(spaces)
            for slot in numbers
        ]
        random.choice(hire[len(numbers) :])["closed"] = 1
        timing = [
            {"session": row["session"], "slot": slot, "disruption": 0}
            for row in courses
            for slot in numbers
        ]
        tables: Tables = {
            "sessions": courses,
            "slots": slots,
            "rooms": spaces,
            "teachers": teachers,
            "hire": hire,
            "timing": timing,
        }
        self._price(draw, tables)
        if draw.overloaded:
            _overload(draw, courses, hire[: len(numbers)])
        return tables

    def _price(self, draw: Draw, tables: Tables) -> None:
        """Set the costs of disruption and of cancelling, and make some sessions compulsory."""
        data = self.indexed(tables)
        options = {
            name: [Option([None], row, "cancel_cost")] for name, row in data["sessions"].items()
        }
        for (name, slot), row in data["timing"].items():
            options[name].append(
                Option([(slot, room) for room in data["rooms"]], row, "disruption")
            )

        def as_plan(picks: Picks) -> Record:
            return {
                key: {name: pick and pick[position] for name, pick in picks.items()}
                for position, key in enumerate(("slot", "room"))
            }

        picks = price_close_calls(self, draw, tables, options, as_plan, _EXCEPTIONS)
        held = [name for name, pick in picks.items() if pick]
        for name in draw.random.sample(held, len(held) // 3):
            data["sessions"][name]["required"] = 1

    def shape(self, data: Data) -> Fields:
        """A slot and a room for each session, or neither."""
        return Fields(
            {
                "slot": Each(data["sessions"], OneOf(data["slots"], optional=True), None),
                "room": Each(data["sessions"], OneOf(data["rooms"], optional=True), None),
            }
        )

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """Make `held`, which has the row, room, slot, day and period of each session held."""
        complete = audit.rule("slot_and_room", "Both a slot and a room, or neither")
        state.held = {}
        for name, row in state.sessions.items():
            slot, room = state.slot[name], state.room[name]
            complete.require((slot is None) == (room is None), sessions.place(state, name))
            if slot and room:
                state.held[name] = State(**row, **state.slots[slot], room=room)
        state.capacity = {name: row["capacity"] for name, row in state.rooms.items()}

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        """Test compulsory sessions, rooms and clashes, and add the basic costs."""
        required = audit.rule("required", f"Compulsory {state.words.session}s")
        fits, is_open = audit.rule("capacity", "Capacity"), audit.rule("closed", "Closures")
        clashes = audit.rule("clashes", "No clashes")
        for name, row in state.sessions.items():
            where = sessions.place(state, name)
            if held := state.held.get(name):
                booking = state.hire[held.room, held.slot]
                fits.at_most(held.size, state.capacity[held.room], where)
                is_open.require(not booking["closed"], where)
                audit.objective += booking["price"] + state.timing[name, held.slot]["disruption"]
            else:
                required.require(not row["required"], where)
                audit.objective += row["cancel_cost"]
        for column in ("room", "teacher", "group"):
            for (name, slot), together in sessions.grouped(state, column, "slot").items():
                where = f"{getattr(state.words, column)} {name}, slot {slot}"
                clashes.at_most(len(together), 1, where)


def _sessions(draw: Draw, teachers: list[str], slots: int) -> list[Record]:
    random, count = draw.random, draw.size["sessions"]
    leaders = random.sample([teachers[number % len(teachers)] for number in range(count)], count)
    rows: list[Record] = [
        {
            "session": f"S{number + 1}",
            "teacher": leaders[number],
            "group": f"G{number % len(teachers) + 1}",
            "size": random.randint(12, 27),
            "required": 0,
            "cancel_cost": 0,
            "technical": int(random.random() < 0.4),
            "effort": random.randint(1, 4),
            "layout": random.choice(("rows", "circle")),
            "messy": int(random.random() < 0.4),
            "builds_on": "none",
            "partner": "none",
            "due": random.randint(2, slots - 2) if number and random.random() < 0.5 else slots,
            "old_slot": random.randint(1, slots),
        }
        for number in range(count)
    ]
    linked = random.sample(rows[1:], count - 1)
    for row in linked[: max(1, count // 4)]:
        earlier = [other for other in rows[: rows.index(row)] if other["builds_on"] == "none"]
        row.update(builds_on=random.choice(earlier)["session"], due=slots)
    linked[-1]["partner"], linked[-2]["partner"] = linked[-2]["session"], linked[-1]["session"]
    return rows


def _overload(draw: Draw, courses: list[Record], large_room: list[Record]) -> None:
    """Make one more compulsory session need the large room than that has open slots."""
    count = min(len(courses) - 1, len(large_room))
    for row in draw.random.sample(courses, count):
        row.update(required=1, size=draw.random.randint(30, 32))
    for row in draw.random.sample(large_room, len(large_room) - count + 1):
        row["closed"] = 1
