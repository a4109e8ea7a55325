"""Unit commitment and dispatch: generators, batteries and a grid connection, hour by hour."""

from text2opt.generation.composed.families.energy import generators, grid, storage
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Data, Record, Table, Tables
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import AMOUNT, Each, Fields

_MW_PER_GENERATOR = 24
# For each kind of hour, the spans of the load and of the renewable power, both as shares of the
# generators' rating, and of the price.
_HOUR_KINDS = {
    "peak": ((0.85, 1.1), (0, 0.12), (105, 160)),
    "middle": ((0.5, 0.8), (0.05, 0.25), (60, 110)),
    "trough": ((0.3, 0.45), (0.4, 0.75), (35, 60)),
}


class Energy(ComposedFamily):
    """A site meets its demand from its own generators, renewables, batteries and the grid."""

    summary = "Commit and dispatch generators, batteries and purchases of power at the least cost."
    sizes = {
        "tiny": {"generators": (2, 2), "hours": (4, 4), "batteries": (1, 1)},
        "small": {"generators": (2, 2), "hours": (4, 5), "batteries": (1, 1)},
    }
    limits = {"generators": (2, 4), "hours": (4, 12), "batteries": (1, 2)}
    settings = trades(
        "generator, renewable, grid",
        island=(
            "We run the power system of an island, which a single cable ties to the mainland.",
            "generator, wind, the mainland",
        ),
        mine=(
            "Our copper mine has its own power house and solar field, at the far end of a weak "
            "utility line.",
            "genset, solar, the utility",
        ),
        port=(
            "The port authority supplies cranes, cold stores and berthed ships over its private "
            "network.",
            "generating set, wind, the city grid",
        ),
        data_centre=(
            "Our data centre has outgrown its grid connection, and makes much of its power on "
            "site.",
            "turbine, solar, the grid",
        ),
        valley=(
            "Our cooperative powers a mountain valley, with a run-of-river hydro plant and a "
            "small thermal station.",
            "thermal unit, hydro, the regional network",
        ),
    )
    tables = (
        Table(
            "generators",
            "a {{ generator }}",
            key=["generator"],
            columns={
                "generator": "its code",
                "fuel": "`gas` or `diesel`",
                "min_output": "its lowest output, in MW",
                "max_output": "its rated output, in MW",
                "energy_cost": "the dollars that one MWh from it costs",
                "running_cost": "its fixed cost for an hour of running, in dollars",
                "start_cost": "the dollars that one start costs",
                "was_on": "1 if it was on for the whole day before hour 1, 0 if off for all of it",
                "ramp": "its ramp rate, in MW per hour",
                "emission": "its tonnes of CO2 per MWh",
            },
            units={"max_output": "MW", "min_output": "MW", "energy_cost": "dollars"},
        ),
        Table(
            "batteries",
            "a battery",
            key=["battery"],
            columns={
                "battery": "its code",
                "capacity": "its size, in MWh",
                "initial": "the MWh in it at the start",
                "power": "its rating, in MW",
                "efficiency": "its one-way efficiency, as a fraction",
            },
            units={"capacity": "MWh", "initial": "MWh", "power": "MW"},
        ),
        Table(
            "hours",
            "an hour",
            key=["hour"],
            columns={
                "hour": "its number; they run 1, 2, 3 and so on",
                "demand": "the load, in MW",
                "flexible": "the part of the load that is not essential, in MW",
                "renewable": "the {{ renewable }} power available, in MW",
                "price": "the dollars that a MWh from {{ grid }} costs",
                "buy_limit": "the MW that {{ grid }} can supply",
                "temperature": "the air temperature, in degrees Celsius",
                "permit": "our CO2 permits dated for it, in tonnes",
                "notice": "`quiet`, `alert` or `none`: the authorities' notice for it",
            },
            units={"demand": "MW", "renewable": "MW", "price": "dollars", "permit": "tonnes"},
        ),
    )
    wordings = (
        """
        Plan each hour. Power is steady within an hour, so a MW gives a MWh, and any fraction is
        possible. A {{ generator }} is either off, with no output, or runs at `min_output` to
        `max_output`. It starts when it runs after an hour off; `was_on` tells about the time before
        hour 1. We can buy up to `buy_limit` from {{ grid }}, and use any part of the free
        `renewable` power.

        A battery can charge up to `power` and discharge up to `power`, even in the same hour. Its
        level begins at `initial`, rises by the charge, falls by the discharge, and must end every
        hour between 0 and `capacity`.

        In each hour, {{ generator }} output, `renewable` power used, purchases and discharge must
        add up to exactly `demand` plus charge. We neither sell power nor shed load unless a rule
        allows it. Minimise the total of `energy_cost` per MWh of output, `running_cost` per hour
        that a {{ generator }} runs, `start_cost` per start, and `price` per MWh bought.
        """,
        """
        The control room needs the cheapest schedule. We pay `price` for each MWh bought from
        {{ grid }}, and for each {{ generator }} its `energy_cost` on every MWh of output, its
        `running_cost` for every hour on, and its `start_cost` whenever it goes from off to on (for
        hour 1, go by `was_on`). Settings hold for a whole hour, so MW and MWh are the same figure,
        and need not be whole.

        Supply has to match `demand` plus battery charging exactly, every hour. It comes from four
        places: the {{ generator }}s, each of which gives 0 when off and between `min_output` and
        `max_output` when on; purchases, up to `buy_limit`; the `renewable` power, which is free and
        may be turned down as far as we like; and battery discharge. Selling power and shedding load
        are out, unless a rule says otherwise.

        A battery holds `initial` to begin with, and gains what we charge and loses what we
        discharge. Each of the two is limited to `power`, and an hour may have both. At the end of
        an hour it can be neither below empty nor above `capacity`.
        """,
        """
        The operator shall set constant, divisible power levels for each hour, one MW yielding one
        MWh. (a) The output of a {{ generator }} is nil when it is off, and from `min_output` to
        `max_output` when it runs. (b) Purchases from {{ grid }} do not exceed `buy_limit`. (c) The
        charge and the discharge of a battery, which may coincide, are each at most its `power`. Its
        closing level, being the previous level (at first `initial`) plus charge less discharge,
        lies from 0 to `capacity`. (d) Output, purchases, discharge and the `renewable` power used,
        which is free and may be any part of that available, together equal `demand` plus charge.
        (e) Save as a rule provides, no power is sold and no load is shed.

        Total cost shall be minimised. It comprises `price` per MWh bought and, for each
        {{ generator }}, `energy_cost` per MWh of output, `running_cost` per hour run, and
        `start_cost` per start. A start is an hour run that follows an hour off, with `was_on`
        giving the state before hour 1.
        """,
    )
    plan_wording = """
        All figures are in MW. Zeros may be left out, but give all six keys, and do not round.

        - `output`: an object from `generator` to an object from `hour` to its full output, as in
          `{"G1": {"1": 12.5, "2": 20}}`. An output of 0 means that it is off.
        - `charge` and `discharge`: the same by `battery`, for the power that it draws from our
          network and the power that it delivers to it.
        - `buy`, `sell` and `shed`: each an object from `hour` to the power bought, the power sold
          and the load shed, as in `{"2": 7.5}`, or `{}` for none.
    """
    rules = rules_in(generators, storage, grid)
    opening = """
        model = gp.Model()
        output = model.addVars(generators, hours, name="output")
        on = model.addVars(generators, hours, vtype=GRB.BINARY, name="on")
        start = model.addVars(generators, hours, name="start")
        charge = model.addVars(batteries, hours, name="charge")
        discharge = model.addVars(batteries, hours, name="discharge")
        level = model.addVars(batteries, hours, name="level")
        buy = model.addVars(hours, ub={t: hours[t]["buy_limit"] for t in hours}, name="buy")
        green = model.addVars(hours, ub={t: hours[t]["renewable"] for t in hours}, name="green")
        ceiling = {(g, t): generators[g]["max_output"] for g, t in output}
        generated = {t: output.sum("*", t) for t in hours}
        load = {t: hours[t]["demand"] for t in hours}
        carried = {(b, t): level.get((b, t - 1), batteries[b]["initial"]) for b, t in level}
        stored = {key: charge[key] - discharge[key] for key in level}
        cost = gp.quicksum(hours[t]["price"] * buy[t] for t in hours)

        def running(g, t):
            return on[g, t] if t >= 1 else generators[g]["was_on"]

        def emitted(t):
            return gp.quicksum(generators[g]["emission"] * output[g, t] for g in generators)
    """
    closing = """
        # Generators, batteries and the balance of power
        for g, t in output:
            unit = generators[g]
            model.addConstr(output[g, t] >= unit["min_output"] * on[g, t], name="min_output")
            model.addConstr(output[g, t] <= ceiling[g, t] * on[g, t], name="max_output")
            model.addConstr(start[g, t] >= on[g, t] - running(g, t - 1), name="start")
            cost += unit["energy_cost"] * output[g, t] + unit["running_cost"] * on[g, t]
            cost += unit["start_cost"] * start[g, t]
        for b, t in level:
            charge[b, t].UB = discharge[b, t].UB = batteries[b]["power"]
            level[b, t].UB = batteries[b]["capacity"]
            model.addConstr(level[b, t] == carried[b, t] + stored[b, t], name="level")
        for t in hours:
            supply = generated[t] + green[t] + buy[t] + discharge.sum("*", t)
            model.addConstr(supply == load[t] + charge.sum("*", t), name="balance")
        model.setObjective(cost, GRB.MINIMIZE)
    """
    planning = """
        plan = {
            "output": {g: {t: output[g, t].X for t in hours} for g in generators},
            "charge": {b: {t: charge[b, t].X for t in hours} for b in batteries},
            "discharge": {b: {t: discharge[b, t].X for t in hours} for b in batteries},
            "buy": {t: buy[t].X for t in hours},
            "sell": {{ '{t: sell[t].X for t in hours}' if "sales" in rules else '{}' }},
            "shed": {{ '{t: shed[t].X for t in hours}' if "shedding" in rules else '{}' }},
        }
    """

    def sample(self, draw: Draw) -> Tables:
        """Demand has peaks and troughs, so that generators start and stop and batteries cycle."""
        random = draw.random
        fleet = _MW_PER_GENERATOR * draw.size["generators"]
        batteries = []
        for number in range(draw.size["batteries"]):
            capacity = random.randint(12, 22)
            batteries.append(
                {
                    "battery": f"B{number + 1}",
                    "capacity": capacity,
                    "initial": round(capacity * random.uniform(0.3, 0.6)),
                    "power": random.randint(6, 10),
                    "efficiency": random.randint(88, 96) / 100,
                }
            )
        kinds = [
            ("peak", "trough", "middle", "peak", "middle")[n % 5] for n in range(draw.size["hours"])
        ]
        random.shuffle(kinds)
        hours = [_hour(draw, number + 1, kind, fleet) for number, kind in enumerate(kinds)]
        hours[kinds.index("middle")]["notice"] = "quiet"
        hours[random.choice([n for n, kind in enumerate(kinds) if kind == "peak"])]["notice"] = (
            "alert"
        )
        units = [_generator(draw, number) for number in range(draw.size["generators"])]
        return {"generators": units, "batteries": batteries, "hours": hours}

    def shape(self, data: Data) -> Fields:
        """Power by hour: for each generator and battery, and for the whole site."""
        hourly = Each(data["hours"], AMOUNT, 0)
        return Fields(
            {
                "output": Each(data["generators"], hourly, {}),
                **dict.fromkeys(("charge", "discharge"), Each(data["batteries"], hourly, {})),
                **dict.fromkeys(("buy", "sell", "shed"), hourly),
            }
        )

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """Derive each generator's spells of running, and the limits that rules may change."""
        state.spells = {name: generators.spells(state, name) for name in state.generators}
        state.running = {
            hour: [name for name, output in state.output.items() if output[hour] > generators.TRACE]
            for hour in state.hours
        }
        state.ceiling = {
            name: dict.fromkeys(state.hours, row["max_output"])
            for name, row in state.generators.items()
        }
        state.load = {hour: row["demand"] for hour, row in state.hours.items()}
        state.sell_limit = 0
        state.shed_limit = dict.fromkeys(state.hours, 0)
        state.efficiency = dict.fromkeys(state.batteries, 1)
        state.leak = 0

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        """Test the generators, the batteries and the balance of power, and add the basic costs."""
        output = audit.rule("output", "Output limits")
        for name, row in state.generators.items():
            for hour, power in state.output[name].items():
                audit.objective += row["energy_cost"] * power
                if name in state.running[hour]:
                    where = generators.place(state, name, hour)
                    output.at_least(power, row["min_output"], where)
                    output.at_most(power, state.ceiling[name][hour], where)
                    audit.objective += row["running_cost"]
            audit.objective += row["start_cost"] * len(generators.starts(state, name))
        battery = audit.rule("battery", "Battery limits")
        for (name, hour), level in storage.closing_levels(state).items():
            row, where = state.batteries[name], f"battery {name}, hour {hour}"
            battery.at_most(
                max(state.charge[name][hour], state.discharge[name][hour]), row["power"], where
            )
            battery.at_least(level, 0, where)
            battery.at_most(level, row["capacity"], where)
        trade = audit.rule("trade", "Limits on buying, selling and shedding")
        balance = audit.rule("balance", "Balance of power")
        for hour, row in state.hours.items():
            where = f"hour {hour}"
            trade.at_most(state.buy[hour], row["buy_limit"], where)
            trade.at_most(state.sell[hour], state.sell_limit, where)
            trade.at_most(state.shed[hour], state.shed_limit[hour], where)
            needed = grid.renewable_needed(state, hour)
            balance.at_least(needed, 0, where)
            balance.at_most(needed, row["renewable"], where)
            audit.objective += row["price"] * state.buy[hour]


def _generator(draw: Draw, number: int) -> Record:
    random = draw.random
    is_gas = number % 2 == 0
    rating = _MW_PER_GENERATOR + random.randint(-3, 5)
    return {
        "generator": f"G{number + 1}",
        "fuel": "gas" if is_gas else "diesel",
        "min_output": round(rating * random.uniform(0.3, 0.5)),
        "max_output": rating,
        "energy_cost": round(random.uniform(45, 65) if is_gas else random.uniform(60, 85), 2),
        "running_cost": random.randrange(80, 260, 10),
        "start_cost": random.randrange(40, 160, 10),
        "was_on": int(random.random() < 0.35),
        "ramp": random.randint(3, 6),
        "emission": (random.randint(38, 50) if is_gas else random.randint(65, 80)) / 100,
    }


def _hour(draw: Draw, number: int, kind: str, fleet: int) -> Record:
    """An hour of a site whose generators are together rated at about `fleet` MW."""
    random = draw.random
    load, renewable, price = (random.uniform(*span) for span in _HOUR_KINDS[kind])
    if draw.overloaded and kind == "peak":
        load *= random.uniform(1.9, 2.3)
    return {
        "hour": number,
        "demand": round(fleet * load, 1),
        "flexible": round(fleet * load * random.uniform(0.05, 0.12), 1),
        "renewable": round(fleet * renewable, 1),
        "price": round(price, 2),
        "buy_limit": round(fleet * random.uniform(0.6, 0.8)),
        "temperature": random.randint(16, 36),
        "permit": round(fleet * random.uniform(0.24, 0.36), 1),
        "notice": "none",
    }
