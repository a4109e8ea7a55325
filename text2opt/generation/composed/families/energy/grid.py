"""Rules of the trade in power: tariffs, sales, shed load and unused renewables."""

from itertools import pairwise

from text2opt.generation.composed.families.energy.generators import TRACE
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck, exceeds


def renewable_needed(state: State, hour: int) -> float:
    """The renewable power with which an hour balances. A plan does not state it."""
    taken = state.load[hour] + state.sell[hour] - state.shed[hour]
    taken += sum(state.charge[b][hour] - state.discharge[b][hour] for b in state.batteries)
    return float(taken - state.buy[hour] - sum(output[hour] for output in state.output.values()))


class Sales(Rule):
    title = "sales of power"
    choices = {"most": (5, 8, 10), "share": (0.6, 0.7, 0.8)}
    wordings = (
        """
        In each hour we may sell up to {{ most }} MW to {{ grid }}, on top of meeting our own load,
        and even while we buy. Each MWh sold takes {{ share|percent }} of that hour's `price` off
        our cost.
        """,
        """
        Sales to {{ grid }} of at most {{ most }} MW per hour are permitted, and add to the power
        that must be supplied. They are credited at {{ share|percent }} of `price`, and are never
        netted against purchases, which may fall in the same hour.
        """,
        """
        Spare power from any source can go to {{ grid }}, {{ most }} MW at most in an hour, and
        earns us {{ share|percent }} of the `price`. It has a meter of its own, so it does not
        change what counts as bought, and both meters can run at once.
        """,
    )
    code = """
        sell = model.addVars(hours, ub={{ most }}, name="sell")
        load = {t: load[t] + sell[t] for t in hours}
        cost -= {{ share }} * gp.quicksum(hours[t]["price"] * sell[t] for t in hours)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.sell_limit = params["most"]
        check.add(
            -params["share"] * sum(row["price"] * state.sell[t] for t, row in state.hours.items())
        )


class Shedding(Rule):
    title = "load shedding"
    choices = {"rate": (40, 55, 70)}
    wordings = (
        """
        In each hour we may shed up to `flexible` MW of the `demand`, at {{ rate }} dollars per MWh
        shed.
        """,
        """
        The load to be met in an hour may be reduced by any amount up to its `flexible`, against
        compensation of {{ rate }} dollars per MWh.
        """,
        """
        Some users will switch off if we pay them {{ rate }} dollars a MWh. The hour's `flexible` is
        the most that we can shed in this way.
        """,
    )
    code = """
        shed = model.addVars(hours, ub={t: hours[t]["flexible"] for t in hours}, name="shed")
        load = {t: load[t] - shed[t] for t in hours}
        cost += {{ rate }} * shed.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.shed_limit = {hour: row["flexible"] for hour, row in state.hours.items()}
        check.add(params["rate"] * sum(state.shed.values()))


class Rebound(Rule):
    title = "rebound"
    requires = ("shedding",)
    choices = {"share": (0.3, 0.5, 0.6)}
    wordings = (
        """
        Of the load shed in an hour, {{ share|percent }} comes back as extra load in the next hour,
        if the plan has one. It changes neither `flexible` nor anything that is measured against
        `demand`.
        """,
        """
        The load to be met in each hour after the first is increased by {{ share|percent }} of the
        load shed in the hour before. The figures `demand` and `flexible` remain as listed for all
        other purposes.
        """,
        """
        Users who were switched off catch up: we must supply {{ share|percent }} of the shed MW on
        top an hour later, except after the last hour. Only the balance of power is affected.
        """,
    )
    code = """
        load = {t: load[t] + {{ share }} * shed.get(t - 1, 0) for t in hours}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for hour, following in pairwise(state.hours):
            state.load[following] += params["share"] * state.shed[hour]


class PeakCharge(Rule):
    title = "capacity charge"
    choices = {"rate": (25, 40, 60)}
    wordings = (
        """
        We pay {{ rate }} dollars, once, for each MW of our highest hourly purchase from {{ grid }}.
        """,
        """
        A single charge of {{ rate }} dollars per MW is levied on the largest amount bought in any
        one hour.
        """,
        """
        The bill from {{ grid }} also depends on our worst hour: the most MW that we ever buy, times
        {{ rate }} dollars.
        """,
    )
    code = """
        peak = model.addVar(name="peak")
        model.addConstrs((peak >= buy[t] for t in hours), name="peak")
        cost += {{ rate }} * peak
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(params["rate"] * max(state.buy.values()))


class VolumeDiscount(Rule):
    title = "volume discount"
    choices = {"share": (0.15, 0.2, 0.25), "cut": (8, 12, 16)}
    wordings = (
        """
        If our purchases over the whole plan come to at least {{ share|percent }} of the total
        listed `demand`, every MWh bought is {{ cut }} dollars cheaper.
        """,
        """
        Where total MWh bought reach or exceed {{ share|percent }} of the sum of `demand`, as given
        in the file, a rebate of {{ cut }} dollars applies to all MWh bought, from the first.
        """,
        """
        Buy {{ share|percent }} or more of the `demand` column's total, all hours together, and
        {{ grid }} refunds {{ cut }} dollars a MWh on everything that we bought, not just the
        excess.
        """,
    )
    code = """
        qualifies = model.addVar(vtype=GRB.BINARY, name="qualifies")
        discounted = model.addVar(name="discounted")
        threshold = {{ share }} * sum(hour["demand"] for hour in hours.values())
        most_bought = sum(hour["buy_limit"] for hour in hours.values())
        model.addConstr(discounted >= threshold * qualifies, name="volume")
        model.addConstr(discounted <= most_bought * qualifies, name="no_volume")
        model.addConstr(discounted <= buy.sum(), name="discounted")
        cost -= {{ cut }} * discounted
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        bought = sum(state.buy.values())
        if not exceeds(
            sum(params["share"] * row["demand"] for row in state.hours.values()), bought
        ):
            check.add(-params["cut"] * bought)


class SteadyDraw(Rule):
    title = "steady purchases"
    choices = {"free": (3, 5, 8), "rate": (5, 8, 12)}
    wordings = (
        """
        From one hour to the next, purchases may rise or fall by {{ free }} MW for free. Each MW of
        change beyond that costs {{ rate }} dollars. Nothing is charged for hour 1.
        """,
        """
        For each pair of consecutive hours in the plan, {{ rate }} dollars are due per MW by which
        the amounts bought differ, in either direction, by more than {{ free }} MW.
        """,
        """
        Sudden swings upset {{ grid }}. From hour 2 on, compare what we buy with the hour before; up
        or down, the step costs {{ rate }} dollars a MW, apart from the first {{ free }} MW.
        """,
    )
    code = """
        for before, t in itertools.pairwise(hours):
            step = model.addVar(name="step")
            model.addConstr(buy[t] - buy[before] <= {{ free }} + step, name="step_up")
            model.addConstr(buy[before] - buy[t] <= {{ free }} + step, name="step_down")
            cost += {{ rate }} * step
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        steps = (abs(after - before) for before, after in pairwise(state.buy.values()))
        check.add(
            params["rate"] * sum(step - params["free"] for step in steps if step > params["free"])
        )


class Islanding(Rule):
    title = "grid alerts"
    test_only = True
    choices = {"bonus": (300, 450, 600)}
    wordings = (
        """
        For each hour whose `notice` is alert and in which we buy nothing at all, {{ bonus }}
        dollars come off our cost.
        """,
        """
        A credit of {{ bonus }} dollars is earned per hour with `notice` alert, provided that
        purchases in that hour are nil.
        """,
        """
        When `notice` says alert, {{ grid }} pays us {{ bonus }} dollars for getting through the
        hour without buying. Any purchase, however small, forfeits it.
        """,
    )
    code = """
        for t, hour in hours.items():
            if hour["notice"] == "alert":
                abstains = model.addVar(vtype=GRB.BINARY, name="abstains")
                model.addConstr(buy[t] <= hour["buy_limit"] * (1 - abstains), name="alert")
                cost -= {{ bonus }} * abstains
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for hour, row in state.hours.items():
            if row["notice"] == "alert" and state.buy[hour] <= TRACE:
                check.add(-params["bonus"])


class Curtailment(Rule):
    title = "unused {{ renewable }} power"
    choices = {"rate": (40, 60, 90)}
    wordings = (
        "Each MWh of the `renewable` power that we leave unused costs {{ rate }} dollars.",
        """
        Compensation of {{ rate }} dollars per MWh is due on the difference between `renewable` and
        the {{ renewable }} power used, in every hour.
        """,
        """
        Turning the {{ renewable }} power down is allowed, but its owners get {{ rate }} dollars for
        every MWh of `renewable` that we do not take.
        """,
    )
    code = """
        cost += {{ rate }} * gp.quicksum(hours[t]["renewable"] - green[t] for t in hours)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for hour, row in state.hours.items():
            check.add(params["rate"] * (row["renewable"] - renewable_needed(state, hour)))


class Stability(Rule):
    title = "stability"
    test_only = True
    choices = {"share": (0.5, 0.6, 0.7)}
    wordings = (
        """
        In an hour in which no {{ generator }} runs, we may use {{ renewable }} power only up to
        {{ share|percent }} of the listed `demand`.
        """,
        """
        In every hour, either at least one {{ generator }} shall run, or the `renewable` power used,
        for whatever purpose, shall be at most {{ share|percent }} of `demand` as given in the file.
        """,
        """
        The frequency wobbles with nothing spinning. To take more `renewable` power than
        {{ share|percent }} of the hour's `demand` figure, we need some {{ generator }} on.
        """,
    )
    code = """
        for t, hour in hours.items():
            safe = {{ share }} * hour["demand"]
            rest = max(0, hour["renewable"] - safe) * on.sum("*", t)
            model.addConstr(green[t] <= safe + rest, name="stability")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for hour, row in state.hours.items():
            if not state.running[hour]:
                most = params["share"] * row["demand"]
                check.at_most(renewable_needed(state, hour), most, f"hour {hour}")
