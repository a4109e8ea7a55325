"""Rules of the line: set-ups, hours, yields and the pattern of lots."""

from itertools import pairwise

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck

TRACE = 1e-3
"""A lot or an order this small is a solver's rounding, and counts as none."""


def place(state: State, product: str, period: int) -> str:
    """Names a product and a period in the problem's words."""
    return f"{state.words.product} {product}, {state.words.period} {period}"


class CarryOver(Rule):
    title = "set-up carry-over"
    wordings = (
        """
        A lot needs no set-up if the same {{ product }} was also made in the {{ period }} just
        before. This can hold for several {{ product }}s at once and for any number of {{ period }}s
        running. Every lot in {{ period }} 1 needs its set-up.
        """,
        """
        A set-up is due only for a lot whose {{ product }} was not made in the immediately preceding
        {{ period }}, which is so for all lots of {{ period }} 1. Any other lot is free of the
        set-up and of all that comes with it.
        """,
        """
        Each {{ product }} has its own tooling, which stays ready as long as we make that
        {{ product }} every {{ period }}. So count a set-up only in {{ period }} 1 or after a
        {{ period }} without a lot of it.
        """,
    )
    code = """
        setup = model.addVars(products, periods, name="setup")
        for p, t in orders:
        {% if "strip_down" in rules %}
            ready = runs[p, t - 1] if t > 1 and not periods[t]["service"] else 0
        {% else %}
            ready = runs[p, t - 1] if t > 1 else 0
        {% endif %}
            model.addConstr(setup[p, t] >= runs[p, t] - ready, name="setup_needed")
            model.addConstr(setup[p, t] <= runs[p, t], name="setup_has_lot")
            model.addConstr(setup[p, t] <= 1 - ready, name="setup_saved")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for before, period in pairwise(state.periods):
            state.setups[period] = [n for n in state.lots[period] if n not in state.lots[before]]


class StripDown(Rule):
    title = "fitters' visits"
    requires = ("carry_over",)
    choices = {"hours": (2, 3, 5)}
    wordings = (
        """
        No set-up carries over into a {{ period }} whose `service` is 1, so every lot there needs
        one. The fitters also take {{ hours }} hours off that {{ period }}'s regular `hours`.
        """,
        """
        By way of exception to the carry-over, each lot in a {{ period }} with `service` 1 requires
        a set-up, whatever was made before. The regular `hours` of such a {{ period }} are reduced
        by {{ hours }}.
        """,
        """
        When `service` is 1, the fitters strip the {{ line }} down first thing. That {{ period }}
        has {{ hours }} fewer regular `hours`, and anything we make in it must be set up afresh,
        even if it ran the {{ period }} before.
        """,
    )
    code = """
        available = {t: available[t] - {{ hours }} * periods[t]["service"] for t in periods}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for period, row in state.periods.items():
            if row["service"]:
                state.setups[period] = list(state.lots[period])
                state.limit[period] -= params["hours"]


class SetupTime(Rule):
    title = "set-up time"
    wordings = (
        """
        Each set-up takes the {{ product }}'s `setup_hours`, which count as hours used in that
        {{ period }}.
        """,
        """
        The hours used in a {{ period }} shall include `setup_hours` for every set-up that is done
        in it.
        """,
        """
        Setting up is not instant: add the {{ product }}'s `setup_hours` to the {{ period }}'s hours
        used whenever we do a set-up.
        """,
    )
    code = """
        for p, t in orders:
            used[t] += products[p]["setup_hours"] * setup[p, t]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for period, names in state.setups.items():
            state.used[period] += sum(state.products[name]["setup_hours"] for name in names)


class WashOut(Rule):
    title = "wash-out between groups"
    choices = {"hours": (3, 4, 6), "fee": (20, 35, 50)}
    wordings = (
        """
        A {{ period }} with lots from both `group` A and `group` B needs one wash-out. It costs
        {{ fee }} dollars and adds {{ hours }} hours to the hours used.
        """,
        """
        If a {{ product }} of `group` A and one of `group` B are made in the same {{ period }}, then
        {{ hours }} further hours count as used and {{ fee }} dollars are charged, once for that
        {{ period }}.
        """,
        """
        Mixing the two values of `group` in one {{ period }}'s production means washing the
        {{ line }}, just once however many lots there are: {{ fee }} dollars, and {{ hours }} more
        hours used.
        """,
    )
    code = """
        wash = model.addVars(periods, name="wash")
        for t in periods:
            for p, q in itertools.combinations(products, 2):
                if products[p]["group"] != products[q]["group"]:
                    model.addConstr(wash[t] >= runs[p, t] + runs[q, t] - 1, name="wash")
            used[t] += {{ hours }} * wash[t]
        cost += {{ fee }} * wash.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for period, names in state.lots.items():
            if len({state.products[name]["group"] for name in names}) > 1:
                state.used[period] += params["hours"]
                check.add(params["fee"])


class Overtime(Rule):
    title = "overtime"
    choices = {"hours": (10, 12, 15), "rate": (4, 6, 8)}
    wordings = (
        """
        The hours used in a {{ period }} may exceed its regular hours by up to {{ hours }}. Each
        such hour of overtime costs {{ rate }} dollars, pro rata.
        """,
        """
        Overtime, meaning hours used beyond a {{ period }}'s regular hours, is permitted up to
        {{ hours }} hours per {{ period }} and is paid at {{ rate }} dollars an hour, fractions in
        proportion.
        """,
        """
        The crew will stay on past the regular hours for {{ rate }} dollars an hour (part hours pro
        rata), but for no more than {{ hours }} hours of overtime in any one {{ period }}.
        """,
    )
    code = """
        overtime = model.addVars(periods, ub={{ hours }}, name="overtime")
        available = {t: available[t] + overtime[t] for t in periods}
        cost += {{ rate }} * overtime.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.overtime = {t: max(0, used - state.limit[t]) for t, used in state.used.items()}
        state.limit = {t: regular + params["hours"] for t, regular in state.limit.items()}
        check.add(params["rate"] * sum(state.overtime.values()))


class OvertimeWindow(Rule):
    title = "rest from overtime"
    requires = ("overtime",)
    choices = {"hours": (7, 8, 9), "span": (2, 3)}
    wordings = (
        """
        In any {{ span }} consecutive {{ period }}s of the plan, overtime may add up to at most
        {{ hours }} hours.
        """,
        """
        In addition to the limit per {{ period }}, total overtime shall not exceed {{ hours }} hours
        in any run of {{ span }} {{ period }}s that lies within the plan.
        """,
        """
        The union also watches a rolling total: take any {{ span }} planned {{ period }}s in a row,
        and their overtime together must be {{ hours }} hours or less.
        """,
    )
    code = """
        for first in range(1, last - {{ span }} + 2):
            window = range(first, first + {{ span }})
            model.addConstr(gp.quicksum(overtime[t] for t in window) <= {{ hours }}, name="rest")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        hours = list(state.overtime.values())
        for end in range(params["span"], len(hours) + 1):
            total = sum(hours[end - params["span"] : end])
            check.at_most(total, params["hours"], f"up to {state.words.period} {end}")


class Power(Rule):
    title = "power"
    wordings = (
        """
        Every hour used on the {{ line }}, for whatever purpose, costs that {{ period }}'s `tariff`.
        """,
        "Power is billed for each {{ period }} as its `tariff` times all the hours used in it.",
        """
        The meter runs whenever the {{ line }} is in use, so add the {{ period }}'s `tariff` for
        each of its hours used, of any kind.
        """,
    )
    code = """
        cost += gp.quicksum(periods[t]["tariff"] * used[t] for t in periods)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(sum(row["tariff"] * state.used[t] for t, row in state.periods.items()))


class BusiestPeriod(Rule):
    title = "crew retainer"
    choices = {"rate": (3, 5, 7)}
    wordings = (
        """
        We pay a one-off retainer of {{ rate }} dollars for each hour used in the busiest
        {{ period }}, the one with the most hours used.
        """,
        """
        A single charge is due of {{ rate }} dollars times the largest number of hours used, for all
        purposes, in any one {{ period }}.
        """,
        """
        The agency sizes our crew for the worst {{ period }}. Take the highest total of hours used
        in a {{ period }}, and add {{ rate }} dollars per hour, once.
        """,
    )
    code = """
        busiest = model.addVar(name="busiest")
        model.addConstrs((busiest >= used[t] for t in periods), name="busiest")
        cost += {{ rate }} * busiest
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(params["rate"] * max(state.used.values()))


class Yields(Rule):
    title = "yields"
    wordings = (
        """
        Only `first_yield` of a lot gets through processing, and only `second_yield` of that gets
        through finishing. That remainder is the output that enters stock. Lot sizes, hours, costs
        and all else that goes by the amount made still refer to the full lot.
        """,
        """
        The output that enters stock is the amount made times `first_yield` times `second_yield`;
        the rest is rejected. "Made" continues to mean the quantity started, before these losses.
        """,
        """
        We get rejects twice over: a lot shrinks to `first_yield` of itself, and what is left
        shrinks to `second_yield` of that, which is our output for stock. Wherever we speak of what
        is made, we mean the lot before it shrinks.
        """,
    )
    code = """
        good_share = {p: products[p]["first_yield"] * products[p]["second_yield"] for p in products}
        output = {(p, t): good_share[p] * make[p, t] for p, t in orders}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, period in state.orders:
            state.output[name][period] *= state.products[name]["first_yield"]
            state.output[name][period] *= state.products[name]["second_yield"]


class Rework(Rule):
    title = "rework"
    requires = ("yields",)
    choices = {"share": (0.5, 0.6, 0.8)}
    wordings = (
        """
        Of what a lot loses to `first_yield` (not what it loses in finishing), {{ share|percent }}
        is always reworked. It counts as output of the next {{ period }}, with no further loss, cost
        or hours. Rework from the last {{ period }} comes too late to count.
        """,
        """
        Exactly {{ share|percent }} of the rejects from processing, the step with `first_yield`,
        shall be recovered and added in full to the following {{ period }}'s output of that
        {{ product }}, if there is such a {{ period }}. Recovery is free and takes no hours. Rejects
        from finishing are not recovered.
        """,
        """
        Finishing rejects are gone for good, but we always save {{ share|percent }} of what fails at
        `first_yield`. It joins the output one {{ period }} later (never, after the last), skips
        both yields, and needs no money, hours or set-up.
        """,
    )
    code = """
        for p, t in orders:
            if t > 1:
                output[p, t] += {{ share }} * (1 - products[p]["first_yield"]) * make[p, t - 1]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            for period, following in pairwise(state.periods):
                made = state.make[name][period]
                state.output[name][following] += params["share"] * (
                    made - made * row["first_yield"]
                )


class WarmUp(Rule):
    title = "warm-up waste"
    choices = {"amount": (2, 3, 4)}
    wordings = (
        """
        Each set-up wastes {{ amount }} {{ unit }}s, which come off that lot's
        output{% if "yields" in rules %} after both yields have been applied{% endif %}. The waste
        still counts as made, and is never recovered.
        """,
        """
        For every set-up, {{ amount }} {{ unit }}s shall be deducted from the output of that
        {{ product }} in that {{ period }}{% if "yields" in rules %}, the deduction being taken
        after the yields{% endif %}. The amount made is unaffected.
        """,
        """
        Right after a set-up the first {{ amount }} {{ unit }}s of
        output{% if "yields" in rules %} (counted after the yields){% endif %} go in the bin for
        good. We have made and paid for them, but they never reach stock.
        """,
    )
    code = """
        output = {key: output[key] - {{ amount }} * setup[key] for key in orders}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for period, names in state.setups.items():
            for name in names:
                state.output[name][period] -= params["amount"]


class Quarantine(Rule):
    title = "quarantine"
    test_only = True
    choices = {"group": ("A", "B")}
    wordings = (
        """
        Our own output of a {{ product }} in `group` {{ group }} waits for laboratory results, and
        enters stock one {{ period }} later than it otherwise would. Until then it is not stock for
        any purpose, and output of the last {{ period }} never arrives. Purchases are not affected.
        """,
        """
        For `group` {{ group }}, all output of a {{ period }} (but no purchase) shall enter stock
        only in the following {{ period }}, or not at all if none follows. While it waits it does
        not count as stock, and neither ages nor costs anything.
        """,
        """
        The laboratory sits on all our output in `group` {{ group }} for one {{ period }}, so treat
        it as fresh stock of the next {{ period }} and ignore it until then. The last {{ period }}'s
        output is of no use to this plan. Bought goods skip the laboratory.
        """,
    )
    code = """
        delay = {p: int(products[p]["group"] == "{{ group }}") for p in products}
        output = {(p, t): output.get((p, t - delay[p]), 0) for p, t in orders}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            if row["group"] == params["group"]:
                state.output[name] = a_period_later(state.output[name])


def a_period_later(amounts: dict[int, float]) -> dict[int, float]:
    """Moves each period's amount to the next period. The last period's amount drops out."""
    return dict(zip(amounts, [0, *amounts.values()], strict=False))


class Material(Rule):
    title = "supply of {{ material }}"
    wordings = (
        """
        Each {{ unit }} made takes `usage` kg of {{ material }}. We start with none, receive
        `supply` at the start of each {{ period }}, and keep what is left for later at no cost. It
        must never run short.
        """,
        """
        By the end of any {{ period }}, the {{ material }} consumed so far by all {{ product }}s, at
        `usage` per {{ unit }} made, shall not exceed the total `supply` of that and all earlier
        {{ period }}s.
        """,
        """
        All {{ product }}s draw on one store of {{ material }}, `usage` kg for every {{ unit }}
        made. The store is empty until the first `supply` comes. Leftovers keep for free, but we
        cannot borrow from a later {{ period }}'s delivery.
        """,
    )
    code = """
        for t in periods:
            consumed = gp.quicksum(products[p]["usage"] * make[p, s] for p, s in orders if s <= t)
            supplied = sum(periods[s]["supply"] for s in periods if s <= t)
            model.addConstr(consumed <= supplied, name="material")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        left = 0
        for period, row in state.periods.items():
            need = sum(p["usage"] * state.make[name][period] for name, p in state.products.items())
            check.at_most(need, left + row["supply"], f"{state.words.period} {period}")
            left += row["supply"] - need


class Smoothing(Rule):
    title = "steady running"
    choices = {"free": (3, 5, 10), "rate": (1.2, 1.5, 2)}
    wordings = (
        """
        From one {{ period }} to the next, the total made of all {{ product }}s may rise or fall by
        {{ free }} {{ unit }}s for free. Each {{ unit }} of change beyond that costs {{ rate }}
        dollars. Nothing is charged for {{ period }} 1.
        """,
        """
        For each pair of consecutive {{ period }}s in the plan, {{ rate }} dollars are due per
        {{ unit }} by which the difference between their total amounts made, in either direction,
        exceeds {{ free }}.
        """,
        """
        Swings upset the {{ line }}. Starting with {{ period }} 2, compare everything made with the
        total of the {{ period }} before; up or down, the gap costs {{ rate }} dollars a {{ unit }},
        apart from the first {{ free }}.
        """,
    )
    code = """
        for before, t in itertools.pairwise(periods):
            swing = model.addVar(name="swing")
            change = make.sum("*", t) - make.sum("*", before)
            model.addConstr(swing >= change - {{ free }}, name="rise")
            model.addConstr(swing >= -change - {{ free }}, name="fall")
            cost += {{ rate }} * swing
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        totals = [sum(lots[period] for lots in state.make.values()) for period in state.periods]
        for before, after in pairwise(totals):
            check.add(params["rate"] * max(0, abs(after - before) - params["free"]))


class RunWindow(Rule):
    title = "tool rest"
    choices = {"group": ("A", "B")}
    wordings = (
        """
        A {{ product }} in `group` {{ group }} may be made in at most two of any three consecutive
        {{ period }}s of the plan.
        """,
        """
        No {{ product }} of `group` {{ group }} shall have lots in three successive {{ period }}s.
        The time before {{ period }} 1 is disregarded.
        """,
        """
        The tools for `group` {{ group }} need a break: once such a {{ product }} has run two
        planned {{ period }}s in a row, it cannot be made in the next.
        """,
    )
    code = """
        for p, t in orders:
            if products[p]["group"] == "{{ group }}" and t >= 3:
                model.addConstr(runs[p, t - 2] + runs[p, t - 1] + runs[p, t] <= 2, name="tool_rest")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            streak = 0
            for period, names in state.lots.items():
                streak = streak + 1 if name in names and row["group"] == params["group"] else 0
                check.at_most(streak, 2, place(state, name, period))


class LongRuns(Rule):
    title = "wear on long runs"
    choices = {"share": (0.4, 0.5, 0.6), "rate": (1.5, 2, 3)}
    wordings = (
        """
        The part of a lot above {{ share|percent }} of its `max_lot` costs an extra {{ rate }}
        dollars per {{ unit }}.
        """,
        """
        A surcharge of {{ rate }} dollars applies to each {{ unit }} by which the amount made of a
        {{ product }} in a {{ period }} exceeds {{ share|percent }} of its `max_lot`.
        """,
        """
        Long runs wear the {{ line }}. Up to {{ share|percent }} of `max_lot` a lot costs the usual;
        every {{ unit }} past that point, and only those, costs {{ rate }} dollars more.
        """,
    )
    code = """
        for p, t in orders:
            worn = model.addVar(name="worn")
            easy = {{ share }} * products[p]["max_lot"] * runs[p, t]
            model.addConstr(worn >= make[p, t] - easy, name="wear")
            cost += {{ rate }} * worn
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.products.items():
            for made in state.make[name].values():
                check.add(params["rate"] * max(0, made - params["share"] * row["max_lot"]))


class Shutdown(Rule):
    title = "overhaul"
    test_only = True
    choices = {"fee": (250, 400, 600)}
    wordings = (
        """
        Either leave at least one {{ period }} without any lot, so that our own staff can overhaul
        the {{ line }}, or pay a contractor {{ fee }} dollars, once.
        """,
        """
        If something is made in every {{ period }} of the plan, a single fee of {{ fee }} dollars is
        due for an overhaul out of hours.
        """,
        """
        The {{ line }} is due an overhaul. It is free if there is some {{ period }} in which we make
        nothing at all, and otherwise it costs {{ fee }} dollars in total.
        """,
    )
    code = """
        idle = model.addVars(periods, vtype=GRB.BINARY, name="idle")
        model.addConstrs((runs[p, t] + idle[t] <= 1 for p, t in orders), name="idle")
        model.addConstr(idle.sum() <= 1, name="one_overhaul")
        cost += {{ fee }} * (1 - idle.sum())
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        if all(state.lots.values()):
            check.add(params["fee"])
