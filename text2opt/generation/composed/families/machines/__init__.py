"""Machine scheduling: which jobs to do, on which machine, and from which hour."""

from collections import Counter

from text2opt.generation.composed.families.close_calls import Option, Picks, price_close_calls
from text2opt.generation.composed.families.machines import equipment, resources, timing
from text2opt.generation.composed.families.machines.runs import Run, running_in
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Data, Record, Table, Tables
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Each, Fields, OneOf


class Machines(ComposedFamily):
    """Optional jobs run on unrelated machines, in the whole hours of one day."""

    summary = "Choose which jobs to do, on which machine and from which hour, for the most profit."
    maximise = True
    sizes = {
        "tiny": {"jobs": (3, 4), "machines": (2, 2), "hours": (5, 5)},
        "small": {"jobs": (4, 5), "machines": (2, 2), "hours": (7, 8)},
    }
    limits = {"jobs": (3, 10), "machines": (2, 4), "hours": (5, 14)}
    settings = trades(
        "job, machine",
        turning=("Our workshop turns metal parts to order.", "job, lathe"),
        printing=("We run a print shop, and are planning tomorrow.", "booklet, printer"),
        laboratory=("Our laboratory tests soil for builders.", "sample, spectrometer"),
        dyeing=("We dye cloth for fashion houses.", "lot, vat"),
        joinery=("Our joinery cuts furniture for shopfitters.", "cabinet, router"),
    )
    tables = (
        Table(
            "jobs",
            "a {{ job }} on offer",
            key=["job"],
            columns={
                "job": "its code",
                "firm": "1 if we have promised it, else 0",
                "customer": "who ordered it",
                "family": "its product family",
                "release": "the hour for which its materials are expected",
                "due": "the hour in which it is due",
                "late_fee": "its dollars per hour of delay",
                "follows": "the {{ job }} that it builds on, or `none`",
                "crew": "the people that it occupies",
                "power": "its power, in kW",
                "tool": "the tool that it uses",
                "grade": "its precision grade",
            },
            units={"late_fee": "dollars"},
        ),
        Table(
            "machines",
            "a {{ machine }}",
            key=["machine"],
            columns={
                "machine": "its code",
                "rate": "the dollars that it costs to run for an hour",
                "service_hour": "the hour that the fitter has pencilled in",
                "grade": "its precision grade",
            },
            units={"rate": "dollars"},
        ),
        Table(
            "times",
            "one {{ job }} on one {{ machine }}; every pair has a row",
            key=["job", "machine"],
            columns={
                "job": "the {{ job }}",
                "machine": "the {{ machine }}",
                "duration": "the whole hours that it normally takes there",
            },
        ),
        Table(
            "offers",
            "the offer for one {{ job }} if it starts in one hour; every pair has a row",
            key=["job", "hour"],
            columns={
                "job": "the {{ job }}",
                "hour": "its starting hour",
                "revenue": "the dollars that it then earns",
            },
            units={"revenue": "dollars"},
        ),
        Table(
            "hours",
            "an hour of the day",
            key=["hour"],
            columns={
                "hour": "its number; they run 1, 2, 3 and so on",
                "staff": "the people on duty",
                "tariff": "the price of a kWh, in dollars",
            },
            units={"tariff": "dollars"},
        ),
    )
    wordings = (
        """
        Decide which {{ job }}s to do and, for each, its {{ machine }} and starting hour. Those with
        `firm` 1 must be done; the rest may be declined at no cost. A {{ job }} runs once, without a
        break, for its `duration` on that {{ machine }}: one of 2 hours that starts in hour 3 runs
        in hours 3 and 4, and its last hour is 4. Every run must end within the day's hours, and a
        {{ machine }} runs at most one {{ job }} in any hour.

        Maximise profit: the `revenue` of each {{ job }} done, which depends on its starting hour,
        less each {{ machine }}'s `rate` for every hour in which it runs.
        """,
        """
        We want the most profitable day. Each {{ job }} that we do brings in the `revenue` offered
        for the hour in which it starts, and a {{ machine }} costs its `rate` for each hour that it
        is running. We are free to turn down any {{ job }}, unless its `firm` is 1.

        A {{ job }} goes on a single {{ machine }}, begins at the top of an hour, and keeps that
        {{ machine }} to itself for `duration` hours straight. So a 3-hour run begun in hour 2 has
        hour 4 as its last hour, and the {{ machine }} is free again for hour 5. Nothing may run
        past the final hour of the day.
        """,
        """
        The schedule shall give each {{ job }} either no run, which is not permitted where `firm` is
        1, or one run on one {{ machine }}. A run occupies `duration` consecutive whole hours, of
        which the first is its starting hour and the final one its last hour (a one-hour run starts
        and ends in the same hour). All of them shall be hours of the day, and no two runs on a
        {{ machine }} shall share an hour.

        Profit, which is to be as high as possible, is the `revenue` of each {{ job }} performed, as
        offered for its starting hour, less `rate` for each running hour of each {{ machine }}.
        """,
    )
    plan_wording = """
        - `schedule`: for each `machine`, an object from each `job` that it does to its starting
          hour, as in `{"M1": {"J2": 1, "J4": 5}, "M2": {}}`. Leave out what is declined.
    """
    rules = rules_in(timing, equipment, resources)
    opening = """
        families = sorted({jobs[j]["family"] for j in jobs})
        length = {(j, m, s): times[j, m]["duration"] for j, m in times for s in hours}
        {% if "cold_start" in rules or "deterioration" in rules %}
        for j, m, s in length:
            {% if "cold_start" in rules %}
            if s <= {{ rules.cold_start.until }}:
                length[j, m, s] += 1
            {% endif %}
            {% if "deterioration" in rules %}
            if s >= jobs[j]["release"] + {{ rules.deterioration.wait }}:
                length[j, m, s] += 1
            {% endif %}
        {% endif %}

        # A run is a job, its machine and its starting hour.
        last = {(j, m, s): s + length[j, m, s] - 1 for j, m, s in length}
        runs = [run for run in last if last[run] in hours]
        during = {h: [run for run in runs if run[2] <= h <= last[run]] for h in hours}
        running = {(m, h): [r for r in during[h] if r[1] == m] for m in machines for h in hours}

        model = gp.Model()
        start = model.addVars(runs, vtype=GRB.BINARY, name="start")
        busy = {slot: gp.quicksum(start[run] for run in running[slot]) for slot in running}
        margin = {(j, m, s): offers[j, s]["revenue"] for j, m, s in runs}
        profit = gp.LinExpr()
    """
    closing = """
        # Each job runs at most once, and each machine does one at a time
        for j in jobs:
            model.addConstr(start.sum(j) <= 1, name="once")
            model.addConstr(start.sum(j) >= jobs[j]["firm"], name="firm")
        for m, h in busy:
            model.addConstr(busy[m, h] <= 1, name="one_at_a_time")
        for run in runs:
            margin[run] -= machines[run[1]]["rate"] * length[run]
        model.setObjective(profit + start.prod(margin), GRB.MAXIMIZE)
    """
    planning = """
        chosen = [run for run in runs if start[run].X > 0.5]
        plan = {"schedule": {m: {j: s for j, on, s in chosen if on == m} for m in machines}}
    """

    def sample(self, draw: Draw) -> Tables:
        between, random = draw.random.randint, draw.random
        day = draw.size["hours"]
        jobs: list[Record] = [
            {
                "job": f"J{number + 1}",
                "firm": 0,
                "customer": f"K{between(1, 3)}",
                "family": "AB"[number % 2],
                "release": (release := between(1, day // 2)),
                "due": max(release, between(2, day - 1)),
                "late_fee": between(8, 16),
                "follows": "none",
                "crew": between(1, 3),
                "power": between(10, 45),
                "tool": random.choice(("jig", "gauge", "clamp")),
                "grade": between(1, 3),
            }
            for number in range(draw.size["jobs"])
        ]
        follower, leader = random.sample(jobs[1:], 2)
        follower["follows"] = leader["job"]
        machines = [
            {
                "machine": f"M{number + 1}",
                "rate": between(600, 1400) / 100,
                "service_hour": between(2, day - 1),
                "grade": 1 + 2 * (number % 2),
            }
            for number in range(draw.size["machines"])
        ]
        times: list[Record] = [
            {"job": job["job"], "machine": machine["machine"], "duration": random.choice((1, 2, 2))}
            for job in jobs
            for machine in machines
        ]
        hours = [
            {"hour": hour + 1, "staff": between(3, 5), "tariff": between(5, 45) / 100}
            for hour in range(day)
        ]
        tables: Tables = {
            "jobs": jobs,
            "machines": machines,
            "times": times,
            "offers": [],
            "hours": hours,
        }
        self._price(draw, tables)
        if draw.overloaded:
            for job in jobs:
                job["firm"] = 1
            for time in times:
                time["duration"] = day * len(machines) // len(jobs) + between(1, 2)
        return tables

    def _price(self, draw: Draw, tables: Tables) -> None:
        """Set the revenues round a hidden plan, and make one of its jobs firm."""
        machines = [machine["machine"] for machine in tables["machines"]]
        options = {job["job"]: [Option([None])] for job in tables["jobs"]}
        for job, offered in options.items():
            for hour in range(1, draw.size["hours"] + 1):
                tables["offers"].append(offer := {"job": job, "hour": hour, "revenue": 0})
                offered.append(Option([(machine, hour) for machine in machines], offer, "revenue"))

        def as_plan(picks: Picks) -> Record:
            schedule = {machine: dict.fromkeys(picks) for machine in machines}
            for job, pick in picks.items():
                if pick:
                    schedule[pick[0]][job] = pick[1]
            return {"schedule": schedule}

        exceptions = ("expediting", "late_fee_cap", "postponement", "quick_change", "agency")
        hidden = price_close_calls(self, draw, tables, options, as_plan, exceptions)
        for job in [job for job in tables["jobs"] if hidden[job["job"]]][:1]:
            job["firm"] = 1

    def shape(self, data: Data) -> Fields:
        starts = Each(data["jobs"], OneOf(data["hours"], optional=True), None)
        return Fields({"schedule": Each(data["machines"], starts, {})})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        state.runs = []
        for (job, machine), time in state.times.items():
            if (first := state.schedule[machine][job]) is not None:
                last, place = first + time["duration"] - 1, f"{state.words.job} {job}"
                state.runs.append(Run(state.jobs[job], machine, first, last, place))

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        once, firm = audit.rule("once", "One run each"), audit.rule("firm", "Firm work")
        day, overlap = audit.rule("day", "End of the day"), audit.rule("overlap", "One at a time")
        counts = Counter(run.job["job"] for run in state.runs)
        for name, job in state.jobs.items():
            once.at_most(counts[name], 1, f"{state.words.job} {name}")
            firm.at_least(counts[name], job["firm"], f"{state.words.job} {name}")
        for run in state.runs:
            day.at_most(run.last, len(state.hours), run.place)
            rate = state.machines[run.machine]["rate"]
            revenue = state.offers[run.job["job"], run.first]["revenue"]
            audit.objective += revenue - rate * (run.last - run.first + 1)
        for hour in state.hours:
            for name, count in Counter(run.machine for run in running_in(state, hour)).items():
                overlap.at_most(count, 1, f"{state.words.machine} {name}, hour {hour}")
