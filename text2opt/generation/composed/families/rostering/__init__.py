"""Staff rostering: who works which shift on each day, with outside cover for the gaps."""

from text2opt.generation.composed.families.close_calls import Option, Picks, price_close_calls
from text2opt.generation.composed.families.rostering import cover, pay, rest
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Data, Record, Table, Tables
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Each, Fields, OneOf

_SHIFTS = ("early", "late", "night")
_SHIFT_HOURS = ((8, 8, 8), (7, 8, 9), (8, 7, 9), (7, 7, 10), (8, 6, 10))
_EXCEPTIONS = ("quick_returns", "extra_shift", "leave_buy_back")
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


class Rostering(ComposedFamily):
    """A small team covers three shifts a day, and dearer outsiders fill the places left open."""

    summary = "Roster a team to early, late and night shifts, and pay for cover of the gaps."
    sizes = {"tiny": {"staff": (2, 3), "days": (4, 4)}, "small": {"staff": (4, 4), "days": (5, 5)}}
    limits = {"staff": (2, 8), "days": (4, 10)}
    settings = trades(
        "person, temp, skill",
        ward=(
            "Our hospital ward is staffed round the clock, and the next rota is due.",
            "nurse, bank nurse, resuscitation",
        ),
        security=(
            "We guard a container terminal day and night with a small permanent team.",
            "guard, relief guard, dog handling",
        ),
        control_room=(
            "Our control room sends out breakdown trucks at all hours, and must never be left "
            "unattended.",
            "dispatcher, temp, incident command",
        ),
        data_centre=(
            "Our data centre has promised its tenants hands on site at every hour of the week.",
            "technician, contractor, high-voltage",
        ),
        hotel=(
            "The front desk of our airport hotel never closes, and we are drawing up its schedule.",
            "receptionist, casual worker, first aid",
        ),
    )
    tables = (
        Table(
            "staff",
            "a {{ person }} of our own",
            key=["person"],
            columns={
                "person": "the {{ person }}'s code",
                "wage": "the wage for one hour, in dollars",
                "max_shifts": "the {{ person }}'s ceiling on shifts",
                "contract_hours": "the hours in the {{ person }}'s contract",
                "nights": "the number of night shifts agreed with the {{ person }}",
                "senior": "1 for a senior {{ person }}, 0 for a junior",
                "certified": "1 if the {{ person }} holds the {{ skill }} certificate, else 0",
                "volunteer": "1 if the {{ person }} has asked for more work, else 0",
                "town": "the town in which the {{ person }} lives",
                "last_shift": "the shift worked on the day before day 1, or `none`",
                "streak": "the days worked in a row up to and including the day before day 1",
                "fatigue": "the fatigue score just before day 1, in points",
            },
            units={"wage": "dollars", "contract_hours": "hours"},
        ),
        Table(
            "shifts",
            "a kind of shift, which belongs wholly to the day on which it starts",
            key=["shift"],
            columns={
                "shift": "`early`, `late` or `night`",
                "start": "the hour of the day at which it starts, from 0 to 23",
                "hours": "its length, in hours",
                "strain": "how tiring it is, in points",
            },
        ),
        Table(
            "days",
            "a day",
            key=["day"],
            columns={
                "day": "its number; they run 1, 2, 3 and so on",
                "weekday": "`Mon`, `Tue`, `Wed`, `Thu`, `Fri`, `Sat` or `Sun`",
                "budget": "its budget, in dollars",
            },
            units={"budget": "dollars"},
        ),
        Table(
            "slots",
            "one shift on one day",
            key=["day", "shift"],
            columns={
                "day": "the day",
                "shift": "the shift",
                "need": "the number of places to fill",
                "minimum": "how many of those places are reserved for our own staff",
                "cover_fee": "the fee for one {{ temp }} for the whole shift, in dollars",
                "critical": "1 if demanding work is expected, else 0",
            },
            units={"cover_fee": "dollars"},
        ),
        Table(
            "diary",
            "one {{ person }} on one day",
            key=["person", "day"],
            columns={
                "person": "the {{ person }}",
                "day": "the day",
                "leave": "1 if the {{ person }} has booked leave, else 0",
                "published": "the shift shown in the provisional roster, or `none` for a day off",
            },
        ),
        Table(
            "claims",
            "one {{ person }} on one shift of one day",
            key=["person", "day", "shift"],
            columns={
                "person": "the {{ person }}",
                "day": "the day",
                "shift": "the shift",
                "expenses": "the fares, lodging and care costs of working it, in dollars",
            },
            units={"expenses": "dollars"},
        ),
    )
    wordings = (
        """
        Give each {{ person }} at most one shift on each day. Nobody works on a day with `leave` 1,
        or more than their `max_shifts` shifts in total. Each shift of each day must have at least
        `minimum` and at most `need` of our own staff, and every place still open up to `need` is
        filled by one {{ temp }}. These are always available, and rules about {{ person }}s do not
        apply to them.

        Minimise the total cost. A shift that a {{ person }} works costs basic pay, which is `wage`
        times the shift's `hours`, plus its `expenses`. Each {{ temp }} costs that shift's
        `cover_fee`. Any shift may follow any other unless a rule says otherwise, and a day off is
        any day without a shift, leave included.
        """,
        """
        We want the cheapest roster. Every shift of every day has exactly `need` places. At least
        `minimum` of them go to our own {{ person }}s, and for each one that they do not take we
        book a {{ temp }} at that shift's `cover_fee`. We can always get one, and what we say about
        our {{ person }}s never covers them.

        Our own people earn basic pay of `wage` for each of a shift's `hours`, and we refund the
        `expenses` of each shift that they work. Each can do one shift a day at most, no more than
        `max_shifts` over the whole roster, and none on a day when `leave` is 1. Any day without a
        shift, leave included, is a day off. Unless we say otherwise, shifts can follow each other
        in any order.
        """,
        """
        The roster shall satisfy the following. (a) A {{ person }} works one shift or none on each
        day, and none where `leave` is 1; any day with none, leave included, is a day off. (b) A
        {{ person }}'s shifts number at most `max_shifts` in all, and may come in any order unless
        otherwise provided. (c) The {{ person }}s on each shift of each day number from `minimum` to
        `need`, both included. (d) One {{ temp }} is engaged for each place by which they fall short
        of `need`. The supply is unlimited, and no provision on {{ person }}s extends to it.

        The total cost shall be as low as possible. It consists of the `cover_fee` for each
        {{ temp }} and, for each shift worked by a {{ person }}, its `expenses` and basic pay of
        `hours` times `wage`.
        """,
    )
    plan_wording = """
        - `roster`: an object from `person` to an object from `day` to the `shift` worked, as in
          `{"W1": {"1": "early", "3": "night"}}`. Leave out a day off, or give it as null. Do not
          list the {{ temp }}s.
    """
    rules = rules_in(rest, pay, cover)
    opening = """
        model = gp.Model()
        work = model.addVars(staff, days, shifts, vtype=GRB.BINARY, name="work")
        last = max(days)
        on_duty = {(p, d): gp.quicksum(work[p, d, s] for s in shifts) for p, d in diary}
        crew = {(d, s): gp.quicksum(work[p, d, s] for p in staff) for d, s in slots}
        hours = {
            (p, d): gp.quicksum(shifts[s]["hours"] * work[p, d, s] for s in shifts)
            for p, d in diary
        }
        total_hours = {p: gp.quicksum(hours[p, d] for d in days) for p in staff}
        temps = {key: slots[key]["need"] - crew[key] for key in slots}
        allowed = {p: staff[p]["max_shifts"] for p in staff}
        cost = gp.quicksum(slots[key]["cover_fee"] * temps[key] for key in slots)
        cost += gp.quicksum(staff[p]["wage"] * total_hours[p] for p in staff)
        cost += gp.quicksum(claims[key]["expenses"] * work[key] for key in claims)
    """
    closing = """
        # One shift a day, each person's total, and the places on each shift
        for p, d in diary:
        {% if "leave_buy_back" in rules %}
            can_work = staff[p]["volunteer"] if diary[p, d]["leave"] else 1
            model.addConstr(on_duty[p, d] <= can_work, name="one_shift")
        {% else %}
            model.addConstr(on_duty[p, d] <= 1 - diary[p, d]["leave"], name="one_shift")
        {% endif %}
        model.addConstrs((work.sum(p, "*", "*") <= allowed[p] for p in staff), name="max_shifts")
        for key, slot in slots.items():
            model.addConstr(crew[key] <= slot["need"], name="need")
            if slot["minimum"]:
                model.addConstr(crew[key] >= slot["minimum"], name="minimum")
        model.setObjective(cost, GRB.MINIMIZE)
    """
    planning = """
        plan = {"roster": {p: {d: s for d, s in slots if work[p, d, s].X > 0.5} for p in staff}}
    """

    def sample(self, draw: Draw) -> Tables:
        """There are more places than the team can take, and very few that it has to take."""
        random, length = draw.random, draw.size["days"]
        days = range(1, length + 1)
        staff = [_person(draw, number) for number in range(draw.size["staff"])]
        names = [row["person"] for row in staff]
        shifts: list[Record] = []
        start = random.choice((6, 7))
        for shift, hours, strain in zip(
            _SHIFTS, random.choice(_SHIFT_HOURS), (2, 3, 4), strict=True
        ):
            shifts.append(
                {
                    "shift": shift,
                    "start": start,
                    "hours": hours,
                    "strain": strain + random.randint(0, 1),
                }
            )
            start += hours
        saturday = random.randint(1, min(length, 7) - 1)
        calendar = [
            {
                "day": day,
                "weekday": _WEEKDAYS[(day - saturday + 5) % 7],
                "budget": round(len(staff) * random.uniform(95, 165)),
            }
            for day in days
        ]
        slots: list[Record] = [
            {
                "day": day,
                "shift": row["shift"],
                "need": max(1, len(staff) // 3) + int(random.random() < 0.5),
                "minimum": 0,
                "cover_fee": round(row["hours"] * random.uniform(48, 56)),
                "critical": int(random.random() < 0.3),
            }
            for day in days
            for row in shifts
        ]
        diary = []
        for name in names:
            leave = random.sample(days, random.choice((0, 1, 1)))
            for day in days:
                published = "none" if day in leave else random.choice((*_SHIFTS, "none"))
                diary.append(
                    {"person": name, "day": day, "leave": int(day in leave), "published": published}
                )
        claims = [
            {"person": name, "day": day, "shift": shift, "expenses": 0}
            for name in names
            for day in days
            for shift in _SHIFTS
        ]
        tables: Tables = {
            "staff": staff,
            "shifts": shifts,
            "days": calendar,
            "slots": slots,
            "diary": diary,
            "claims": claims,
        }
        self._price(draw, tables)
        if draw.overloaded:
            _overload(draw, staff, slots)
        return tables

    def _price(self, draw: Draw, tables: Tables) -> None:
        """Set the expenses round a hidden roster, and reserve a few of the places that it fills."""
        data = self.indexed(tables)
        options = {key: [Option([None])] for key in data["diary"]}
        for (name, day, shift), row in data["claims"].items():
            options[name, day].append(Option([shift], row, "expenses"))

        def as_plan(picks: Picks) -> Record:
            return {"roster": {p: {d: picks[p, d] for d in data["days"]} for p in data["staff"]}}

        picks = price_close_calls(self, draw, tables, options, as_plan, _EXCEPTIONS)
        filled = [(day, shift) for (_, day), shift in picks.items() if shift]
        for key in draw.random.sample(filled, len(filled) // 6):
            data["slots"][key]["minimum"] = 1

    def shape(self, data: Data) -> Fields:
        """A shift, or none, for each person and day."""
        line = Each(data["days"], OneOf(data["shifts"], optional=True), None)
        return Fields({"roster": Each(data["staff"], line, {})})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """Derive each shift's crew and open places, and each person's days and hours."""
        state.crew = {
            (day, shift): [name for name, line in state.roster.items() if line[day] == shift]
            for day, shift in state.slots
        }
        # Negative on an overfull shift, so that `price_close_calls` sees what a swap would save.
        state.temps = {key: row["need"] - len(state.crew[key]) for key, row in state.slots.items()}
        state.worked = {
            name: {day: state.shifts[shift]["hours"] for day, shift in line.items() if shift}
            for name, line in state.roster.items()
        }
        state.allowed = {name: row["max_shifts"] for name, row in state.staff.items()}
        state.on_leave = {key for key, row in state.diary.items() if row["leave"]}

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        """Test leave, the number of shifts and the crews, and add pay, expenses and fees."""
        leave, total = audit.rule("leave", "Leave"), audit.rule("max_shifts", "Number of shifts")
        staffing = audit.rule("staffing", "Staffing of each shift")
        for name, worked in state.worked.items():
            total.at_most(len(worked), state.allowed[name], rest.place(state, name))
            for day, hours in worked.items():
                leave.require((name, day) not in state.on_leave, rest.place(state, name, day))
                audit.objective += state.staff[name]["wage"] * hours
                audit.objective += state.claims[name, day, state.roster[name][day]]["expenses"]
        for (day, shift), row in state.slots.items():
            is_staffed = row["minimum"] <= len(state.crew[day, shift]) <= row["need"]
            staffing.require(is_staffed, f"day {day}, {shift} shift")
            audit.objective += row["cover_fee"] * state.temps[day, shift]


def _person(draw: Draw, number: int) -> Record:
    random, days = draw.random, draw.size["days"]
    max_shifts = round(days * random.uniform(0.55, 0.9))
    is_volunteer = random.random() < 0.7
    if is_volunteer and "extra_shift" in draw.rules:
        max_shifts = max(1, max_shifts - 1)
    last_shift = random.choice((*_SHIFTS, *_SHIFTS, "none"))
    return {
        "person": f"W{number + 1}",
        "wage": random.randint(2200, 2500) / 100 + number % 2,
        "max_shifts": max_shifts,
        "contract_hours": round(max_shifts * random.uniform(3, 6.5)),
        "nights": random.choice((0, 1, days // 3)),
        "senior": number % 2,
        "certified": int(number == 0 or random.random() < 0.4),
        "volunteer": int(is_volunteer),
        "town": ("Ashby", "Brook", "Colne", "Denby")[number // 2],
        "last_shift": last_shift,
        "streak": 0 if last_shift == "none" else random.choice((1, 2, 2)),
        "fatigue": random.randint(2, 7),
    }


def _overload(draw: Draw, staff: list[Record], slots: list[Record]) -> None:
    """Reserve one place more than the whole team can work."""
    capacity = sum(row["max_shifts"] for row in staff)
    if "extra_shift" in draw.rules:
        capacity += sum(row["volunteer"] for row in staff)
    order = draw.random.sample(slots, len(slots))
    for number in range(capacity + 1 - sum(slot["minimum"] for slot in slots)):
        slot = order[number % len(order)]
        slot["minimum"] += 1
        slot["need"] = max(slot["need"], slot["minimum"])
