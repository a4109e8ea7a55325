"""Rules of the generators: starts and stops, ramps, ratings, emissions and reserve."""

from itertools import groupby, pairwise
from typing import NamedTuple

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck

TRACE = 1e-3
"""So few MW are a solver's rounding, and count as none."""
_HOURS_BEFORE = 24


class Spell(NamedTuple):
    """Consecutive hours in which a generator is on, or is off. It may begin before hour 1."""

    is_on: bool
    first: int
    length: int


def spells(state: State, generator: str) -> list[Spell]:
    """A generator's spells on and off, from the day before the plan to the plan's end."""
    history = [bool(state.generators[generator]["was_on"])] * _HOURS_BEFORE
    history += [power > TRACE for power in state.output[generator].values()]
    found, first = [], 1 - _HOURS_BEFORE
    for is_on, hours in groupby(history):
        found.append(Spell(is_on, first, len(list(hours))))
        first += found[-1].length
    return found


def starts(state: State, generator: str) -> list[int]:
    """The hours of the plan in which a generator starts."""
    return [spell.first for spell in state.spells[generator][1:] if spell.is_on]


def place(state: State, generator: str, hour: int) -> str:
    """Names a generator and an hour in the problem's words."""
    return f"{state.words.generator} {generator}, hour {hour}"


def _emitted(state: State) -> list[float]:
    return [
        sum(row["emission"] * state.output[name][hour] for name, row in state.generators.items())
        for hour in state.hours
    ]


def _check_finished_spells(state: State, check: RuleCheck, least: int, *, is_on: bool) -> None:
    for name, history in state.spells.items():
        for spell in history[1:-1]:
            if spell.is_on == is_on:
                check.at_least(spell.length, least, place(state, name, spell.first))


class Heat(Rule):
    title = "derating in the heat"
    choices = {"above": (18, 20, 24), "share": (0.01, 0.015)}
    wordings = (
        """
        For each degree by which an hour's `temperature` is above {{ above }}, every
        {{ generator }}'s highest output in that hour falls by {{ share|percent }} of its
        `max_output`. Cooler hours bring no gain, and `min_output` stays as it is.
        """,
        """
        Where `temperature` exceeds {{ above }}, the upper limit on each {{ generator }}'s output
        shall be lowered by {{ share|percent }} of `max_output` per degree of excess, without
        compounding. The lower limit is unchanged.
        """,
        """
        Hot air costs us power. Up to {{ above }} degrees a {{ generator }} can reach its
        `max_output`; each further degree of `temperature` takes another {{ share|percent }} of that
        rating off the top for the hour, and nothing off `min_output`.
        """,
    )
    code = """
        for g, t in output:
            ceiling[g, t] *= 1 - {{ share }} * max(0, hours[t]["temperature"] - {{ above }})
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for hour, row in state.hours.items():
            if (degrees := row["temperature"] - params["above"]) > 0:
                for name, unit in state.generators.items():
                    state.ceiling[name][hour] -= degrees * params["share"] * unit["max_output"]


class OwnUse(Rule):
    title = "station load"
    choices = {"share": (0.03, 0.05, 0.08), "fixed": (0.3, 0.5, 1)}
    wordings = (
        """
        A running {{ generator }} uses {{ fixed }} MW plus {{ share|percent }} of its output itself,
        and only the rest helps to meet the load. Everywhere else, "output" means the full figure.
        """,
        """
        In the hourly balance alone, the output of each {{ generator }} that runs shall be reduced
        by {{ share|percent }} and then by a further {{ fixed }} MW. Limits, costs and all other
        terms apply to the unreduced output.
        """,
        """
        Pumps and fans eat {{ share|percent }} of what a {{ generator }} puts out, and another
        {{ fixed }} MW whenever it is on. That power never reaches our network, but for every other
        purpose it is still output.
        """,
    )
    code = """
        for t in hours:
            generated[t] = (1 - {{ share }}) * generated[t] - {{ fixed }} * on.sum("*", t)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for hour, names in state.running.items():
            for name in names:
                state.load[hour] += params["fixed"] + params["share"] * state.output[name][hour]


class ColdStart(Rule):
    title = "cold starts"
    choices = {"off": (2, 3), "fee": (200, 350, 500)}
    wordings = (
        """
        A start after {{ off }} or more hours off in a row costs {{ fee }} dollars on top of
        `start_cost`. A {{ generator }} with `was_on` 0 has already been off that long before hour
        1.
        """,
        """
        If a {{ generator }} starts and was off in all of the {{ off }} preceding hours, a further
        {{ fee }} dollars are due. Hours before the plan count as run or not according to `was_on`.
        """,
        """
        Leave a {{ generator }} standing for {{ off }} hours or longer and it goes cold, which adds
        {{ fee }} dollars to its next start. One with `was_on` 0 is cold from the outset.
        """,
    )
    code = """
        cold = model.addVars(generators, hours, name="cold")
        for g, t in output:
            warm = sum(running(g, s) for s in range(t - {{ off }}, t))
            model.addConstr(cold[g, t] >= on[g, t] - warm, name="cold_start")
        cost += {{ fee }} * cold.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for history in state.spells.values():
            rests = [spell.length for spell in history[:-1] if not spell.is_on]
            check.add(params["fee"] * sum(length >= params["off"] for length in rests))


class StopCost(Rule):
    title = "stops"
    choices = {"share": (1.5, 2, 2.5)}
    wordings = (
        """
        Each stop costs {{ share|percent }} of the {{ generator }}'s `start_cost`. A stop is an hour
        off after an hour on, which can be hour 1 if `was_on` is 1. Still running at the end is no
        stop.
        """,
        """
        Whenever a {{ generator }} is off in an hour of the plan, having run in the hour before (for
        hour 1, see `was_on`), {{ share|percent }} of its `start_cost` is charged.
        """,
        """
        Shutting a {{ generator }} down is not free either: count {{ share|percent }} of
        `start_cost` each time, also for one that has `was_on` 1 and is off in hour 1. Ignore what
        happens after the last hour.
        """,
    )
    code = """
        for g, t in output:
            stop = start[g, t] - on[g, t] + running(g, t - 1)
            cost += {{ share }} * generators[g]["start_cost"] * stop
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.generators.items():
            stops = sum(spell.is_on for spell in state.spells[name][:-1])
            check.add(params["share"] * row["start_cost"] * stops)


class MinimumUp(Rule):
    title = "shortest run"
    choices = {"least": (3, 4)}
    wordings = (
        """
        Once started, a {{ generator }} must run for at least {{ least }} hours in a row, or to the
        end of the plan if that comes sooner. One with `was_on` 1 may stop at any time.
        """,
        """
        Every run that begins with a start in the plan shall last {{ least }} hours or more, the
        hour of the start included, unless it continues through the last hour.
        """,
        """
        No short bursts: if we start a {{ generator }}, it stays on for {{ least }} hours, counting
        the first, or until the plan runs out. A run that began before hour 1 has already done its
        time.
        """,
    )
    code = """
        for g, t in output:
            recent_starts = gp.quicksum(start[g, s] for s in hours if t - {{ least }} < s <= t)
            model.addConstr(recent_starts <= on[g, t], name="shortest_run")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        _check_finished_spells(state, check, params["least"], is_on=True)


class MinimumDown(Rule):
    title = "shortest rest"
    choices = {"least": (2, 3)}
    wordings = (
        """
        After a {{ generator }} stops, it must be off for at least {{ least }} hours in a row before
        it starts again. That includes a stop in hour 1, but one with `was_on` 0 has rested enough.
        """,
        """
        Between two hours in which a {{ generator }} runs there shall be either no hour off or at
        least {{ least }}. If `was_on` is 1, the hour before hour 1 counts as run.
        """,
        """
        A {{ generator }} that we switch off, even right at the start of the plan, cannot come back
        until it has had {{ least }} full hours off. Those with `was_on` 0 are ready whenever we
        want.
        """,
    )
    code = """
        for g, t in output:
            recent_starts = gp.quicksum(start[g, s] for s in hours if t - {{ least }} < s <= t)
            model.addConstr(recent_starts + running(g, t - {{ least }}) <= 1, name="shortest_rest")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        _check_finished_spells(state, check, params["least"], is_on=False)


class Ramp(Rule):
    title = "ramping"
    wordings = (
        """
        If a {{ generator }} runs in two consecutive hours of the plan, its output may rise or fall
        between them by at most its `ramp`. This does not limit starts, stops or hour 1.
        """,
        """
        The outputs of a {{ generator }} in successive planned hours shall differ by no more than
        `ramp`, unless it is off in either of them.
        """,
        """
        While a {{ generator }} stays on, we can move it just `ramp` MW up or down from one hour to
        the next. That has no bearing on the level at which it starts or from which it stops, or on
        its level in hour 1.
        """,
    )
    code = """
        for g, unit in generators.items():
            for before, t in itertools.pairwise(hours):
                most_up = unit["ramp"] * on[g, before] + ceiling[g, t] * (1 - on[g, before])
                most_down = unit["ramp"] * on[g, t] + ceiling[g, before] * (1 - on[g, t])
                model.addConstr(output[g, t] - output[g, before] <= most_up, name="ramp_up")
                model.addConstr(output[g, before] - output[g, t] <= most_down, name="ramp_down")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.generators.items():
            for (_, before), (hour, after) in pairwise(state.output[name].items()):
                if min(before, after) > TRACE:
                    check.at_most(abs(after - before), row["ramp"], place(state, name, hour))


class SoftStart(Rule):
    title = "gentle starts"
    choices = {"extra": (4, 6, 8)}
    wordings = (
        """
        In the hour in which a {{ generator }} starts, its output may be at most {{ extra }} MW
        above its `min_output`.
        """,
        """
        Output in the hour of a start, hour 1 included where `was_on` is 0, shall not exceed
        `min_output` plus {{ extra }} MW. All other limits still hold.
        """,
        """
        A {{ generator }} has to warm through: for its first hour after any start, keep it within
        {{ extra }} MW of `min_output`.
        """,
    )
    code = """
        for g, t in output:
            gentle = generators[g]["min_output"] + {{ extra }}
            rest = max(0, ceiling[g, t] - gentle) * running(g, t - 1)
            model.addConstr(output[g, t] <= gentle * on[g, t] + rest, name="gentle_start")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.generators.items():
            for hour in starts(state, name):
                above = state.output[name][hour] - row["min_output"]
                check.at_most(above, params["extra"], place(state, name, hour))


class HighLoad(Rule):
    title = "running hard"
    choices = {"share": (0.6, 0.7, 0.8), "extra": (0.15, 0.25, 0.4)}
    wordings = (
        """
        The part of a {{ generator }}'s hourly output that lies above {{ share|percent }} of its
        listed `max_output` costs {{ extra|percent }} more than `energy_cost`.
        """,
        """
        A surcharge of {{ extra|percent }} of `energy_cost` applies to each MWh by which a
        {{ generator }}'s output in an hour exceeds {{ share|percent }} of `max_output`, as given in
        the file.
        """,
        """
        Fuel burn climbs near the top. Past {{ share|percent }} of the nameplate `max_output`, every
        further MWh in that hour, and only those, is {{ extra|percent }} dearer than `energy_cost`.
        """,
    )
    code = """
        for g, t in output:
            hard = model.addVar(name="hard")
            easy = {{ share }} * generators[g]["max_output"] * on[g, t]
            model.addConstr(output[g, t] <= easy + hard, name="running_hard")
            cost += {{ extra }} * generators[g]["energy_cost"] * hard
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.generators.items():
            knee = params["share"] * row["max_output"]
            above = sum(power - knee for power in state.output[name].values() if power > knee)
            check.add(params["extra"] * row["energy_cost"] * above)


class GasContract(Rule):
    title = "gas contract"
    choices = {"share": (0.45, 0.55, 0.65)}
    wordings = (
        """
        Over the whole plan, each {{ generator }} whose `fuel` is gas may put out at most
        {{ share|percent }} of what it would at its listed `max_output` in every hour.
        """,
        """
        For each {{ generator }} with `fuel` gas, total output shall not exceed {{ share|percent }}
        of `max_output`, as given in the file, times the number of hours in the plan.
        """,
        """
        We have only booked so much gas. Averaged over all hours, those off included, a
        {{ generator }} on that `fuel` has to stay at or under {{ share|percent }} of its nameplate
        `max_output`.
        """,
    )
    code = """
        for g, unit in generators.items():
            if unit["fuel"] == "gas":
                booked = {{ share }} * unit["max_output"] * len(hours)
                model.addConstr(output.sum(g, "*") <= booked, name="gas")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.generators.items():
            if row["fuel"] == "gas":
                mean = sum(state.output[name].values()) / len(state.hours)
                check.at_most(
                    mean, params["share"] * row["max_output"], f"{state.words.generator} {name}"
                )


class QuietHours(Rule):
    title = "quiet hours"
    choices = {"fine": (250, 400, 600)}
    wordings = (
        """
        Each {{ generator }} that runs in an hour whose `notice` is quiet is fined {{ fine }}
        dollars for that hour.
        """,
        """
        A charge of {{ fine }} dollars is due per {{ generator }} and hour of running while `notice`
        is quiet.
        """,
        """
        We may run when `notice` says quiet, but the neighbours then get {{ fine }} dollars an hour
        for every {{ generator }} that is on.
        """,
    )
    code = """
        cost += {{ fine }} * gp.quicksum(on[g, t] for g, t in on if hours[t]["notice"] == "quiet")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for hour, row in state.hours.items():
            if row["notice"] == "quiet":
                check.add(params["fine"] * len(state.running[hour]))


class CarbonTax(Rule):
    title = "carbon tax"
    choices = {"free": (15, 25, 35), "rate": (30, 45, 60)}
    wordings = (
        """
        A {{ generator }} emits `emission` tonnes of CO2 per MWh of output. The first {{ free }}
        tonnes of the whole plan are free, and each further tonne costs {{ rate }} dollars.
        """,
        """
        Tax of {{ rate }} dollars per tonne is due on the amount by which total CO2, being output
        times `emission` over all {{ generator }}s and hours, exceeds {{ free }} tonnes.
        """,
        """
        Add up all the CO2 from our own output, using `emission`. We pay {{ rate }} dollars a tonne
        on anything over {{ free }} tonnes, and get nothing back for staying under.
        """,
    )
    code = """
        taxed = model.addVar(name="taxed")
        model.addConstr(taxed >= gp.quicksum(emitted(t) for t in hours) - {{ free }}, name="carbon")
        cost += {{ rate }} * taxed
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(params["rate"] * max(0, sum(_emitted(state)) - params["free"]))


class AirPermit(Rule):
    title = "air permit"
    choices = {"span": (2, 3)}
    wordings = (
        """
        In any {{ span }} consecutive hours of the plan, the CO2 from all {{ generator }}s, at
        `emission` per MWh of output, may not exceed the sum of those hours' `permit`.
        """,
        """
        For every window of {{ span }} successive hours that lies wholly within the plan, output
        times `emission`, in total, shall be at most the total `permit` of the window.
        """,
        """
        The inspector looks at rolling {{ span }}-hour totals, within the plan only. One hour may go
        over its `permit`, as long as no such stretch emits more (output times `emission`) than its
        permits together.
        """,
    )
    code = """
        for first in range(1, len(hours) - {{ span }} + 2):
            window = range(first, first + {{ span }})
            permitted = sum(hours[t]["permit"] for t in window)
            model.addConstr(gp.quicksum(emitted(t) for t in window) <= permitted, name="permit")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        over = [
            tonnes - row["permit"]
            for tonnes, row in zip(_emitted(state), state.hours.values(), strict=True)
        ]
        for end in range(params["span"], len(over) + 1):
            check.at_most(sum(over[end - params["span"] : end]), 0, f"up to hour {end}")


class Insurance(Rule):
    title = "cover for a trip"
    test_only = True
    choices = {"rate": (8, 12, 20)}
    wordings = (
        """
        Every hour, we pay {{ rate }} dollars per MW of the largest output of any one
        {{ generator }} in that hour.
        """,
        """
        For each hour, a premium is due of {{ rate }} dollars times the highest output among the
        {{ generator }}s, which is nil if none runs.
        """,
        """
        We insure against losing whichever {{ generator }} is working hardest. That costs {{ rate }}
        dollars for each MW that it puts out, worked out afresh each hour, and only once in a tie.
        """,
    )
    code = """
        largest = model.addVars(hours, name="largest")
        model.addConstrs((largest[t] >= output[g, t] for g, t in output), name="largest")
        cost += {{ rate }} * largest.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for hour in state.hours:
            check.add(params["rate"] * max(output[hour] for output in state.output.values()))


class Reserve(Rule):
    title = "spinning reserve"
    choices = {"share": (0.1, 0.15, 0.2), "rate": (20, 30, 50)}
    wordings = (
        """
        Each hour we should hold a reserve of {{ share|percent }} of the listed `demand`. Every
        running {{ generator }} provides its `max_output`{% if "heat" in rules %}, lowered for the
        heat,{% endif %} less its output, whatever other limits it is under. Each MW missing in an
        hour costs {{ rate }} dollars.
        """,
        """
        The reserve of an hour is the sum, over the {{ generator }}s that run, of the gap between
        output and `max_output`{% if "heat" in rules %} as derated for that hour{% endif %}; no
        other limit is considered. Any shortfall against {{ share|percent }} of `demand`, as given
        in the file, is charged at {{ rate }} dollars per MW and hour.
        """,
        """
        We want spare capacity turning, {{ share|percent }} of the hour's `demand` figure. A
        {{ generator }} counts only when it is on, with all the room that it has left below
        `max_output`{% if "heat" in rules %} after derating{% endif %}, however fast it could get
        there. Falling short costs {{ rate }} dollars a MW each hour.
        """,
    )
    code = """
        {% if "battery_reserve" in rules %}
        standby = model.addVars(batteries, hours, name="standby")
        {% endif %}
        missing = model.addVars(hours, name="missing")
        for t, hour in hours.items():
            spare = gp.quicksum(ceiling[g, t] * on[g, t] - output[g, t] for g in generators)
        {% if "battery_reserve" in rules %}
            spare += standby.sum("*", t)
        {% endif %}
            model.addConstr(spare + missing[t] >= {{ share }} * hour["demand"], name="reserve")
        cost += {{ rate }} * missing.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.reserve_gap = {
            hour: params["share"] * state.hours[hour]["demand"]
            - sum(state.ceiling[name][hour] - state.output[name][hour] for name in names)
            for hour, names in state.running.items()
        }
        check.add(params["rate"] * sum(max(0, gap) for gap in state.reserve_gap.values()))
