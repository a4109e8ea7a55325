"""Rules on the account, and on what projects cost."""

from collections import Counter
from itertools import pairwise

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


def place(state: State, project: str) -> str:
    """Names a project in the problem's words."""
    return f"{state.words.project} {project}"


def balances(state: State) -> dict[int, float]:
    """Each period's closing balance, under the rules that have been applied so far."""
    closing, balance = {}, 0.0
    for period, flow in state.flow.items():
        balance += balance * state.interest + flow
        closing[period] = balance
    return closing


class Reinvestment(Rule):
    title = "income from finished {{ project }}s"
    wordings = (
        """
        In every {{ period }} after the last one in which it runs, a chosen {{ project }} pays its
        `income` into the account. That cash can be spent at once, and is also added to the net
        value. Nothing counts after the last {{ period }}.
        """,
        """
        The account is credited with a {{ project }}'s `income` in each {{ period }} of the plan
        that follows its completion. All income so credited is added to the net value.
        """,
        """
        Once a {{ project }} is finished, its `income` lands in the account each {{ period }}, from
        the next one on, up to the last, and helps to pay for others. Count it as value too, on top
        of the `benefit`.
        """,
    )
    code = """
        for t in periods:
            income = gp.quicksum(
                projects[p]["income"] * start[p, u] for p, u in starts if finish[p, u] < t
            )
            cash_flow[t] += income
            value += income
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for period in state.periods:
            income = sum(each.income for each in state.chosen.values() if each.final < period)
            state.flow[period] += income
            check.add(income)


class Deposits(Rule):
    title = "deposits"
    choices = {"amount": (100, 120, 150)}
    wordings = (
        """
        Each chosen {{ project }} takes a deposit of {{ amount }} thousand dollars out of the
        account in its first {{ period }}. It is paid back in the {{ period }} after its last, if
        there is one. Deposits do not affect the net value, even if still out at the end.
        """,
        """
        A bond of {{ amount }} thousand dollars per {{ project }} is debited to the account in the
        {{ period }} of its start, and credited again in the {{ period }} following its completion,
        where the plan has one. It is neither spending nor a charge on the net value.
        """,
        """
        For as long as a {{ project }} runs, {{ amount }} thousand dollars from the account are tied
        up as security. We have them back for the first {{ period }} in which it no longer runs.
        This only squeezes cash, and is never a cost.
        """,
    )
    code = """
        for p, t in starts:
            cash_flow[t] -= {{ amount }} * start[p, t]
            if finish[p, t] < last:
                cash_flow[finish[p, t] + 1] += {{ amount }} * start[p, t]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for each in state.chosen.values():
            state.flow[each.first] -= params["amount"]
            if each.final + 1 in state.flow:
                state.flow[each.final + 1] += params["amount"]


class Grants(Rule):
    title = "green grants"
    choices = {"amount": (20, 30, 40), "until": (2, 3)}
    wordings = (
        """
        A {{ project }} with `green` 1 that starts in {{ period }} {{ until }} or earlier gets a
        grant of {{ amount }} thousand dollars. It is paid into the account in the {{ period }} of
        the start, and also adds to the net value.
        """,
        """
        For each {{ project }} whose `green` is 1 and whose start is no later than {{ period }}
        {{ until }}, {{ amount }} thousand dollars are both credited to the account, in its starting
        {{ period }}, and added to the net value.
        """,
        """
        The grant scheme closes after {{ period }} {{ until }}. Start a `green` {{ project }} by
        then and {{ amount }} thousand dollars reach the account that same {{ period }}. Count them
        in the net value too.
        """,
    )
    code = """
        for p, t in starts:
            if projects[p]["green"] and t <= {{ until }}:
                cash_flow[t] += {{ amount }} * start[p, t]
                value += {{ amount }} * start[p, t]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for each in state.chosen.values():
            if each.green and each.first <= params["until"]:
                state.flow[each.first] += params["amount"]
                check.add(params["amount"])


class Interest(Rule):
    title = "interest"
    choices = {"rate": (0.03, 0.04, 0.05)}
    wordings = (
        """
        The closing balance of each {{ period }} but the last earns {{ rate | percent }} interest,
        which is paid into the account in the next {{ period }} and is also added to the net
        value.{% if "overdraft" in rules %} A negative balance earns negative interest in the same
        way, besides the overdraft's own charge.{% endif %}
        """,
        """
        From {{ period }} 2 on, the account is credited with {{ rate | percent }} of the previous
        closing balance, and the net value with the same sum. The final balance bears no
        interest.{% if "overdraft" in rules %} On a negative balance both entries are negative, in
        addition to the charge for the overdraft.{% endif %}
        """,
        """
        Cash that we carry from one {{ period }} into the next grows by {{ rate | percent }}, and
        that interest stays in the account and counts as net value. There is none after the last
        {{ period }}.{% if "overdraft" in rules %} A debt grows alike, and that interest comes off
        the net value on top of the overdraft charge.{% endif %}
        """,
    )
    code = """
        interest = {t: {{ rate }} * balance[t - 1] for t in periods if t > 1}
        for t in interest:
            cash_flow[t] += interest[t]
            value += interest[t]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.interest = params["rate"]
        *carried, _ = balances(state).values()
        check.add(params["rate"] * sum(carried))


class Overdraft(Rule):
    title = "overdraft"
    choices = {"limit": (100, 150, 200), "rate": (0.05, 0.08, 0.1)}
    wordings = (
        """
        The closing balance may go as low as minus {{ limit }} thousand dollars, in any {{ period }}
        including the last. For each {{ period }}, {{ rate | percent }} of the amount overdrawn at
        its close is deducted from the net value, but not from the account.
        """,
        """
        Notwithstanding the bar on negative balances, the account may close any {{ period }}, the
        last too, up to {{ limit }} thousand dollars overdrawn. Each negative closing balance bears
        a charge of {{ rate | percent }} of its size, against the net value only.
        """,
        """
        The bank lets us be up to {{ limit }} thousand dollars in the red, and we need not clear
        that by the end. Every {{ period }} that closes in the red costs {{ rate | percent }} of the
        debt, which head office pays, so it lowers the net value and leaves the account alone.
        """,
    )
    code = """
        overdrawn = model.addVars(periods, ub={{ limit }}, name="overdrawn")
        value -= {{ rate }} * overdrawn.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.overdraft = params["limit"]
        check.add(params["rate"] * sum(min(0, balance) for balance in balances(state).values()))


class Reserve(Rule):
    title = "cash reserve"
    choices = {"rate": (0.05, 0.06, 0.08)}
    wordings = (
        """
        For each {{ period }}, the last included, deduct from the net value {{ rate | percent }} of
        the amount by which the closing balance is below `reserve`.{% if "overdraft" in rules %} An
        overdraft makes that amount larger.{% endif %}
        """,
        """
        Where a {{ period }} closes with a balance under its `reserve`, a charge of
        {{ rate | percent }} of the difference{% if "overdraft" in rules %}, any overdraft
        included,{% endif %} is made against the net value. This applies to every {{ period }}.
        """,
        """
        The treasurer likes to see `reserve` in the account at the close of every {{ period }}. We
        may go lower, but each dollar short{% if "overdraft" in rules %}, counting on below
        zero,{% endif %} takes {{ rate }} of a dollar off the net value, each time.
        """,
    )
    code = """
        below_reserve = model.addVars(periods, name="below_reserve")
        for t in periods:
            model.addConstr(balance[t] + below_reserve[t] >= periods[t]["reserve"], name="reserve")
        value -= {{ rate }} * below_reserve.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for period, balance in balances(state).items():
            check.add(-params["rate"] * max(0, state.periods[period]["reserve"] - balance))


class SteadySpending(Rule):
    title = "steady spending"
    choices = {"step": (50, 100, 150), "rate": (0.08, 0.1, 0.12)}
    wordings = (
        """
        From {{ period }} 2 on, if the total `spend` of the running {{ project }}s is more than
        {{ step }} thousand dollars above that of the {{ period }} before, deduct
        {{ rate | percent }} of the part of the rise beyond {{ step }} thousand. Falls are free.
        """,
        """
        A ramp-up charge of {{ rate | percent }} applies to the amount by which a {{ period }}'s
        total `spend` exceeds the previous {{ period }}'s total plus {{ step }} thousand dollars.
        None applies to {{ period }} 1.
        """,
        """
        Total `spend` can climb by {{ step }} thousand dollars from one {{ period }} to the next, or
        drop, at no cost. Every dollar of climb above that takes {{ rate }} of a dollar off the net
        value. The first {{ period }} is compared with nothing.
        """,
    )
    code = """
        for before, t in itertools.pairwise(periods):
            surge = model.addVar(name="surge")
            model.addConstr(surge >= spending[t] - spending[before] - {{ step }}, name="surge")
            value -= {{ rate }} * surge
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        totals = [sum(each.spend for each in running) for running in state.running.values()]
        for before, total in pairwise(totals):
            check.add(-params["rate"] * max(0, total - before - params["step"]))


class Inflation(Rule):
    title = "rising prices"
    choices = {"rate": (0.03, 0.04, 0.05)}
    wordings = (
        """
        Prices rise by {{ rate | percent }} a {{ period }}, compounded, with {{ period }} 1 as the
        base. The extra over the listed `spend` of each {{ period }} is deducted from the net value.
        The account and all other rules still use the listed `spend`.
        """,
        """
        An indexation charge is made against the net value: each {{ period }}'s total `spend`,
        compounded at {{ rate | percent }} for every {{ period }} since the first, less that `spend`
        itself. For every other purpose `spend` stays as listed.
        """,
        """
        Work in {{ period }} 2 really costs {{ rate | percent }} more than its `spend`, work in
        {{ period }} 3 another {{ rate | percent }} on top of that, and so on. Head office pays the
        difference, so take it off the net value and change nothing else.
        """,
    )
    code = """
        value -= gp.quicksum(((1 + {{ rate }}) ** (t - 1) - 1) * spending[t] for t in periods)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        index = 1.0
        for running in state.running.values():
            check.add((1 - index) * sum(each.spend for each in running))
            index += index * params["rate"]


class VendorRebate(Rule):
    title = "supplier rebate"
    choices = {"least": (2, 3), "rate": (0.03, 0.04, 0.05)}
    wordings = (
        """
        If at least {{ least }} chosen {{ project }}s have the same `vendor`, add to the net value
        {{ rate | percent }} of the whole listed spending (`spend` times `length`) of all that
        vendor's chosen {{ project }}s.
        """,
        """
        Each `vendor` awarded {{ least }} or more {{ project }}s in all grants a rebate of
        {{ rate | percent }} of `spend` times `length` on every one of them. It is added to the net
        value, and does not reach the account.
        """,
        """
        Give one `vendor` {{ least }} {{ project }}s or more, whenever they start, and we gain
        {{ rate | percent }} of `spend` times `length` on each, the first ones too. That is value,
        not cash in the account.
        """,
    )
    code = """
        for vendor in sorted({project["vendor"] for project in projects.values()}):
            supplied = [p for p in projects if projects[p]["vendor"] == vendor]
            has_rebate = model.addVar(vtype=GRB.BINARY, name="has_rebate")
            rebated = model.addVars(supplied, name="rebated")
            model.addConstr(rebated.sum() >= {{ least }} * has_rebate, name="rebate_threshold")
            for p in supplied:
                model.addConstr(rebated[p] <= chosen[p], name="rebate_on_chosen")
                model.addConstr(rebated[p] <= has_rebate, name="rebate_earned")
                value += {{ rate }} * projects[p]["spend"] * projects[p]["length"] * rebated[p]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        awarded = Counter(each.vendor for each in state.chosen.values())
        for each in state.chosen.values():
            if awarded[each.vendor] >= params["least"]:
                check.add(params["rate"] * each.spend * each.length)


class Mobilisation(Rule):
    title = "bringing suppliers on site"
    choices = {"fee": (15, 20, 25)}
    wordings = (
        """
        Deduct {{ fee }} thousand dollars for each `vendor` and {{ period }} in which it has a
        {{ project }} running but had none running in the {{ period }} before. No vendor is on site
        before {{ period }} 1.
        """,
        """
        A mobilisation charge of {{ fee }} thousand dollars is due whenever a `vendor` begins an
        unbroken spell of {{ period }}s in each of which at least one of its {{ project }}s runs, a
        spell from {{ period }} 1 included.
        """,
        """
        Getting a `vendor` on site costs {{ fee }} thousand dollars, for any number of
        {{ project }}s. They stay as long as something of theirs is running; after a {{ period }}
        with nothing, we pay again.
        """,
    )
    code = """
        vendors = sorted({project["vendor"] for project in projects.values()})
        on_site = model.addVars(vendors, periods, ub=1, name="on_site")
        arrives = model.addVars(vendors, periods, name="arrives")
        for p, t in starts:
            model.addConstr(on_site[projects[p]["vendor"], t] >= running[p, t], name="on_site")
        for v, t in on_site:
            work = gp.quicksum(running[p, t] for p in projects if projects[p]["vendor"] == v)
            was_there = on_site[v, t - 1] if t > 1 else 0
            model.addConstr(on_site[v, t] <= work, name="leaves_when_idle")
            model.addConstr(arrives[v, t] >= on_site[v, t] - was_there, name="arrives")
        value -= {{ fee }} * arrives.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        present = [{each.vendor for each in running} for running in state.running.values()]
        for before, now in pairwise([set(), *present]):
            check.add(-params["fee"] * len(now - before))
