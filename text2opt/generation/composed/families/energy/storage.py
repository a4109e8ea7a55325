"""Rules of the batteries: losses, wear, and what must stay in them."""

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


def closing_levels(state: State) -> dict[tuple[str, int], float]:
    """The MWh in each battery at the end of each hour."""
    levels = {}
    for name, row in state.batteries.items():
        level = row["initial"]
        for hour in state.hours:
            level -= state.leak * level
            level += state.charge[name][hour] * state.efficiency[name]
            level -= state.discharge[name][hour] / state.efficiency[name]
            levels[name, hour] = level
    return levels


class ConversionLoss(Rule):
    title = "conversion losses"
    wordings = (
        """
        A battery's level rises by only `efficiency` times the charge, and falls by the discharge
        divided by `efficiency`. Charge and discharge always mean the power on our network's side.
        """,
        """
        Each MWh charged adds `efficiency` MWh to a battery's level, and each MWh taken from the
        level yields `efficiency` MWh of discharge. Limits and costs on charge and discharge refer
        to what is drawn from and delivered to our network.
        """,
        """
        We lose power both ways. Of what a battery draws, the fraction `efficiency` gets stored, and
        of what leaves its cells, the same fraction reaches us. "Charge" is what it draws, and
        "discharge" is what reaches us.
        """,
    )
    code = """
        efficiency = {b: batteries[b]["efficiency"] for b in batteries}
        stored = {
            (b, t): efficiency[b] * charge[b, t] - discharge[b, t] / efficiency[b] for b, t in level
        }
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.efficiency = {name: row["efficiency"] for name, row in state.batteries.items()}


class Leakage(Rule):
    title = "self-discharge"
    choices = {"share": (0.02, 0.03, 0.05)}
    wordings = (
        """
        At the start of every hour, hour 1 included, a battery loses {{ share|percent }} of what it
        holds, before that hour's charge and discharge. This loss is not counted as discharge.
        """,
        """
        The level that a battery carries into an hour (for hour 1, `initial`) shall first be reduced
        by {{ share|percent }}. The reduction supplies no power and bears no charge.
        """,
        """
        Stored energy leaks away, at no use and no fee. Take {{ share|percent }} off the previous
        level, or off `initial` in hour 1, and only then book the hour's charge and discharge.
        """,
    )
    code = """
        carried = {key: (1 - {{ share }}) * carried[key] for key in level}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.leak = params["share"]


class Refill(Rule):
    title = "level at the end"
    choices = {"share": (0.4, 0.5, 0.6)}
    wordings = (
        """
        Each battery must end the last hour at least {{ share|percent }} full, measured against its
        `capacity`.
        """,
        "The final level of every battery shall be no less than {{ share|percent }} of `capacity`.",
        """
        Leave something for the next shift: {{ share|percent }} of `capacity` or more in each
        battery when the plan ends.
        """,
    )
    code = """
        for b, battery in batteries.items():
            least = {{ share }} * battery["capacity"]
            model.addConstr(level[b, max(hours)] >= least, name="refill")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        levels = closing_levels(state)
        for name, row in state.batteries.items():
            least = params["share"] * row["capacity"]
            check.at_least(levels[name, len(state.hours)], least, f"battery {name}")


class Wear(Rule):
    title = "battery wear"
    choices = {"share": (0.2, 0.3, 0.5), "rate": (8, 12, 18)}
    wordings = (
        """
        Over the whole plan, a battery may discharge {{ share|percent }} of its `capacity` for free.
        Each further MWh of discharge costs {{ rate }} dollars.
        """,
        """
        For each battery, {{ rate }} dollars are due per MWh by which total discharge in all hours
        exceeds {{ share|percent }} of `capacity`.
        """,
        """
        The lease on each battery covers discharge of up to {{ share|percent }} of its `capacity`,
        all hours added up. Beyond that we pay {{ rate }} dollars a MWh.
        """,
    )
    code = """
        for b, battery in batteries.items():
            worn = model.addVar(name="worn")
            covered = {{ share }} * battery["capacity"]
            model.addConstr(discharge.sum(b, "*") <= covered + worn, name="wear")
            cost += {{ rate }} * worn
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.batteries.items():
            beyond = sum(state.discharge[name].values()) - params["share"] * row["capacity"]
            check.add(params["rate"] * max(0, beyond))


class DeepDischarge(Rule):
    title = "deep discharge"
    choices = {"share": (0.25, 0.3, 0.4), "rate": (15, 25, 40)}
    wordings = (
        """
        Take each battery's lowest end-of-hour level in the plan. Every MWh by which it is below
        {{ share|percent }} of `capacity` costs {{ rate }} dollars, once.
        """,
        """
        Per battery, a single charge is due of {{ rate }} dollars times the greatest shortfall, in
        MWh, of any closing level against {{ share|percent }} of `capacity`. There is none without a
        shortfall.
        """,
        """
        Running a battery under {{ share|percent }} of `capacity` ages it. Only the deepest dip at
        the end of an hour matters, at {{ rate }} dollars for each MWh below that mark.
        """,
    )
    code = """
        depth = model.addVars(batteries, name="depth")
        for b, t in level:
            healthy = {{ share }} * batteries[b]["capacity"]
            model.addConstr(level[b, t] + depth[b] >= healthy, name="depth")
        cost += {{ rate }} * depth.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        levels = closing_levels(state)
        for name, row in state.batteries.items():
            lowest = min(levels[name, hour] for hour in state.hours)
            check.add(params["rate"] * max(0, params["share"] * row["capacity"] - lowest))


class BatteryReserve(Rule):
    title = "batteries as reserve"
    requires = ("reserve",)
    wordings = (
        """
        Batteries add to the spinning reserve too. Each provides the smaller of its level at the end
        of the hour and its `power` less that hour's discharge.
        """,
        """
        In addition to the {{ generator }}s, every battery counts towards an hour's reserve with
        `power` minus its discharge, but with no more MW than the MWh of its closing level.
        """,
        """
        We may also count each battery's unused discharge rating (`power` less the discharge,
        whatever the charge) as reserve, up to one MW for each MWh that it holds when the hour ends.
        """,
    )
    code = """
        for b, t in level:
            unused_power = batteries[b]["power"] - discharge[b, t]
            model.addConstr(standby[b, t] <= unused_power, name="standby_power")
            model.addConstr(standby[b, t] <= level[b, t], name="standby_energy")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        standby = dict.fromkeys(state.hours, 0.0)
        for (name, hour), level in closing_levels(state).items():
            standby[hour] += min(
                level, state.batteries[name]["power"] - state.discharge[name][hour]
            )
        for hour, gap in state.reserve_gap.items():
            check.add(-state.rules["reserve"]["rate"] * min(standby[hour], max(0, gap)))
