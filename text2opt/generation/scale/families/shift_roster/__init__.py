"""Rostering staff who have too few contracted minutes to cover every shift."""

from collections import Counter
from typing import Any

from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State, Terms
from text2opt.generation.rules.tables import Data, Table
from text2opt.generation.scale.families.shift_roster import rules as side_rules
from text2opt.generation.scale.families.shift_roster.planting import plant
from text2opt.generation.scale.family import Planted, ScaleFamily
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Each, Fields, ListOf, OneOf


class ShiftRoster(ScaleFamily):
    summary = "Roster staff within their contracts, for the least agency cost and unmet wishes."
    # With many people on each shift, a dive from the LP relaxation finds the optimum. So there are
    # many shifts with few places each, which the people's lines must cover exactly.
    sizes = {
        "example": {"staff": (2, 2), "weeks": (1, 1), "shifts": (2, 2)},
        "small": {"staff": (4, 4), "weeks": (2, 2), "shifts": (3, 3)},
        "medium": {"staff": (38, 42), "weeks": (4, 4), "shifts": (20, 20)},
        "large": {"staff": (115, 125), "weeks": (8, 8), "shifts": (24, 24)},
    }
    limits = {"staff": (2, 300), "weeks": (1, 13), "shifts": (2, 24)}
    size_wording = "{{ staff }} {{ person }}s, {{ 7 * weeks }} days and {{ shifts }} shifts a day"
    choices = {"rest": (10, 11, 12), "rate": (1, 2)}
    settings = trades(
        "person",
        hospital=("We roster the nurses of a busy hospital.", "nurse"),
        airport=("We roster the ground handlers at an airport.", "handler"),
        security=("Our firm guards a campus round the clock.", "guard"),
        transit=("We plan the duties of a city's tram drivers.", "driver"),
        emergency=("We staff an emergency call centre.", "dispatcher"),
    )
    tables = (
        Table(
            "staff",
            "a {{ person }}",
            key=["person"],
            columns={
                "person": "their id",
                "contract": "the most minutes that they may work in the whole roster",
                "nights": "the night shifts that they have offered",
                "weekends": "the weekends that they have offered",
            },
        ),
        Table(
            "shifts",
            "a shift that recurs every day",
            key=["shift"],
            columns={
                "shift": "its id",
                "start": "when it starts, in minutes after the midnight that begins its day",
                "minutes": "its length, at most 720; it may run into the next day",
                "night": "1 for a night shift, else 0",
            },
        ),
        Table(
            "skills",
            "a shift that a {{ person }} is qualified for",
            key=["person", "shift"],
            columns={"person": "the {{ person }}", "shift": "the shift"},
        ),
        Table(
            "demand",
            "a shift on a day, and every such pair is listed",
            key=["day", "shift"],
            columns={
                "day": "the day, from 1; the roster is a whole number of weeks",
                "shift": "the shift",
                "people": "how many people it needs, which may be 0",
            },
        ),
        Table(
            "wishes",
            "a {{ person }}'s wish not to work one shift on one day",
            key=["person", "day", "shift"],
            columns={
                "person": "the {{ person }}",
                "day": "the day",
                "shift": "the shift",
                "penalty": "the whole points that it costs to assign it all the same",
            },
        ),
    )
    wordings = (
        """
        On each day, give each {{ person }} either one shift that `skills.csv` lists for them, or
        the day off. A shift belongs wholly to the day on which it starts. From the end of a shift
        to the start of the same {{ person }}'s shift on the next day, at least {{ rest }} hours
        must pass. The `minutes` of a {{ person }}'s shifts add up to at most their `contract`. A
        shift on a day may have no more than its `people`, and an agency fills any places left.

        Minimise the points: {{ rate }} for each minute of each place that the agency fills, plus
        the `penalty` of each wish whose {{ person }} works that shift on that day.
        """,
        """
        We want the roster with the fewest points. Assigning a shift against a wish costs its
        `penalty`. For each shift and day, every one of the `people` that we do not supply costs
        {{ rate }} times the shift's `minutes`. Supplying more than `people` is forbidden.

        A {{ person }} starts at most one shift a day, and only one in their `skills.csv` rows; a
        day on which they start none is a day off. They may work fewer minutes in all than their
        `contract`, but not more. Between shifts on consecutive days they need {{ rest }} hours of
        rest or more, from end to start. Nothing before or after the roster matters.
        """,
        """
        Decide who works which shift on which day. A shift counts, with all its minutes, for the day
        on which it starts, and a {{ person }} has one a day or is off. It must be one for which
        they are qualified, and their total of `minutes` is capped by their `contract`. Shift b may
        follow shift a of the day before only if 1440 + b's `start` - a's `start` - a's `minutes`
        is at least {{ 60 * rest }}. No shift may be staffed above that day's `people`.

        The objective, to be minimised, is {{ rate }} times the uncovered minutes (missing people
        times `minutes`, over all days and shifts) plus the `penalty` of every row of `wishes.csv`
        that matches an assignment.
        """,
    )
    plan_wording = """
        - `roster`: an object from every `person` id to a list with one entry for each day, from
          day 1. An entry is a `shift` id, or `null` for a day off.
    """
    rules = rules_in(side_rules)
    imports = """
        import time

        from ortools.sat.python import cp_model
    """
    opening = """
        days = sorted({d for d, _ in demand})
        able = {p: [s for s in shifts if (p, s) in skills] for p in staff}

        model = cp_model.CpModel()
        assign = {
            (p, d, s): model.new_bool_var("assign") for p in staff for d in days for s in able[p]
        }
        works = {(p, d): model.new_bool_var("works") for p in staff for d in days}
    """
    closing = """
        for p, d in works:
            model.add_exactly_one(~works[p, d], *(assign[p, d, s] for s in able[p]))
        for p, row in staff.items():
            minutes = sum(shifts[s]["minutes"] * assign[p, d, s] for d in days for s in able[p])
            model.add(minutes <= row["contract"])
            for s in able[p]:
                rested = shifts[s]["start"] + shifts[s]["minutes"] + {{ rest }} * 60 - 24 * 60
                too_early = [t for t in able[p] if shifts[t]["start"] < rested]
                for d in days[:-1]:
                    tomorrow = [assign[p, d + 1, t] for t in too_early]
                    model.add_at_most_one(assign[p, d, s], *tomorrow)

        points = sum(row["penalty"] * assign[key] for key, row in wishes.items())
        for (d, s), row in demand.items():
            missing = model.new_int_var(0, row["people"], "missing")
            present = sum(assign[p, d, s] for p in staff if s in able[p])
            model.add(present + missing == row["people"])
            points += {{ rate }} * shifts[s]["minutes"] * missing
        model.minimize(points)
    """
    planning = """
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 2  # the LP of the whole model guides the search
        if len(staff) > 10:  # too many for a proof, and local search finds better plans
            solver.parameters.use_ls_only = solver.parameters.interleave_search = True
        solver.parameters.max_time_in_seconds = 12 - time.process_time()
        plan = {}
        if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            chosen = {(p, d): s for (p, d, s), var in assign.items() if solver.value(var)}
            plan = {"roster": {p: [chosen.get((p, d)) for d in days] for p in staff}}
    """

    def sample(self, draw: Draw) -> Planted:
        return plant(draw)

    def bound(self, data: Data, certificate: Any, terms: Terms) -> float:
        """The price of the minutes by which demand exceeds all contracts together.

        No roster covers more minutes than the contracts allow, and unmet wishes only add points.
        """
        demand, shifts = data["demand"].values(), data["shifts"]
        needed = sum(row["people"] * shifts[row["shift"]]["minutes"] for row in demand)
        contracted = sum(row["contract"] for row in data["staff"].values())
        return float(terms.core["rate"] * max(0, needed - contracted))

    def shape(self, data: Data) -> Fields:
        day_count = max(day for day, _ in data["demand"])
        line = ListOf(OneOf(data["shifts"], optional=True), day_count)
        return Fields({"roster": Each(data["staff"], line)})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        state.assigned = [
            (person, day, shift)
            for person, line in state.roster.items()
            for day, shift in enumerate(line, 1)
            if shift
        ]

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        skills, rest = audit.rule("skills", "Qualifications"), audit.rule("rest", "Rest")
        worked, present, last_end = Counter[str](), Counter[tuple[int, str]](), dict[str, int]()
        for person, day, shift in state.assigned:
            row, place = state.shifts[shift], f"{state.words.person} {person}, day {day}"
            skills.require((person, shift) in state.skills, place)
            start = 24 * 60 * day + row["start"]
            rest.require(start - last_end.get(person, 0) >= 60 * core["rest"], place)
            last_end[person] = start + row["minutes"]
            worked[person] += row["minutes"]
            present[day, shift] += 1
            if wish := state.wishes.get((person, day, shift)):
                audit.objective += wish["penalty"]
        contract, cover = audit.rule("contract", "Contracts"), audit.rule("cover", "Overstaffing")
        for person, row in state.staff.items():
            contract.require(worked[person] <= row["contract"], f"{state.words.person} {person}")
        for (day, shift), row in state.demand.items():
            missing = row["people"] - present[day, shift]
            cover.require(missing >= 0, f"shift {shift}, day {day}")
            audit.objective += core["rate"] * max(0, missing) * state.shifts[shift]["minutes"]
