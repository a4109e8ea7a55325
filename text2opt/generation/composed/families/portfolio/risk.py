"""Rules on risk, on emissions, and on the balance of the whole programme."""

from collections import Counter

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


def _scenario_losses(state: State) -> dict[str, float]:
    losses: dict[str, float] = {}
    for (name, scenario), row in state.outcomes.items():
        losses[scenario] = losses.get(scenario, 0) + (row["loss"] if name in state.chosen else 0)
    return losses


class WorstCase(Rule):
    title = "the worst scenario"
    choices = {"rate": (0.4, 0.5, 0.6)}
    wordings = (
        """
        For each `scenario`, add up the `loss` of the chosen {{ project }}s. Deduct
        {{ rate | percent }} of the largest of these totals from the net value, or nothing if none
        is positive.
        """,
        """
        A provision of {{ rate | percent }} of the programme's greatest loss is charged to the net
        value. That loss is the highest sum of `loss` over the chosen {{ project }}s in any one
        `scenario`, and is never taken as less than zero.
        """,
        """
        We plan for the worst: find the one `scenario` in which our chosen {{ project }}s together
        have the biggest `loss`, gains netted off, and knock {{ rate | percent }} of it off the net
        value. If even that one is a gain, ignore it.
        """,
    )
    code = """
        worst_loss = model.addVar(name="worst_loss")
        for scenario in sorted({scenario for _, scenario in outcomes}):
            loss = gp.quicksum(outcomes[p, scenario]["loss"] * chosen[p] for p in projects)
            model.addConstr(worst_loss >= loss, name="worst_case")
        value -= {{ rate }} * worst_loss
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(-params["rate"] * max(0, *_scenario_losses(state).values()))


class StressTest(Rule):
    title = "stress test"
    choices = {"share": (0.07, 0.08, 0.09)}
    wordings = (
        """
        In every `scenario`, the total `loss` of the chosen {{ project }}s may be at most
        {{ share | percent }} of the `funding` of all {{ period }}s together.
        """,
        """
        The programme shall pass each `scenario`: the sum of `loss` over its {{ project }}s, gains
        included, shall not exceed {{ share | percent }} of total `funding`.
        """,
        """
        Our lenders try each `scenario` in turn, netting the `loss` figures of everything that we
        choose. The result must never be above {{ share | percent }} of the `funding` column's sum.
        """,
    )
    code = """
        tolerable = {{ share }} * sum(period["funding"] for period in periods.values())
        for scenario in sorted({scenario for _, scenario in outcomes}):
            loss = gp.quicksum(outcomes[p, scenario]["loss"] * chosen[p] for p in projects)
            model.addConstr(loss <= tolerable, name="stress_test")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        funding = sum(row["funding"] for row in state.periods.values())
        for scenario, loss in _scenario_losses(state).items():
            check.at_most(loss, params["share"] * funding, f"scenario {scenario}")


class OneRiskAtATime(Rule):
    title = "one risk at a time"
    wordings = (
        """
        In each {{ period }}, at most one {{ project }} with `risky` 1 may be running.
        """,
        """
        No two {{ project }}s whose `risky` is 1 shall run in the same {{ period }}.
        """,
        """
        We can only nurse one `risky` {{ project }} at a time, so they must never overlap, even by a
        single {{ period }}.
        """,
    )
    code = """
        for t in periods:
            risks = gp.quicksum(running[p, t] for p in projects if projects[p]["risky"])
            model.addConstr(risks <= 1, name="one_risk")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for period, running in state.running.items():
            check.at_most(sum(each.risky for each in running), 1, f"{state.words.period} {period}")


class Carbon(Rule):
    title = "carbon allowance"
    choices = {"fee": (3, 4, 5)}
    wordings = (
        """
        Each running {{ project }} emits its `carbon` in every {{ period }}. Unused `allowance` is
        saved for later {{ period }}s, starting from none. Whatever a {{ period }}'s emissions
        exceed its `allowance` and the savings by must be bought then, at {{ fee }} thousand dollars
        of net value a tonne.
        """,
        """
        Emissions, being the `carbon` of each {{ project }} for each {{ period }} in which it runs,
        are set against that {{ period }}'s `allowance` and any left from earlier ones. Each tonne
        not so covered is charged once, at {{ fee }} thousand dollars. No allowance may be borrowed
        from the future or sold.
        """,
        """
        Every {{ period }} we get its `allowance`, and use up the `carbon` of whatever is running.
        Leftovers keep, but earn nothing. When we run out, we buy just the missing tonnes for
        {{ fee }} thousand dollars each, off the net value, and begin the next {{ period }} with no
        debt.
        """,
    )
    code = """
        credits = model.addVars(periods, name="credits")
        banked = model.addVars(periods, name="banked")
        for t in periods:
            emitted = gp.quicksum(projects[p]["carbon"] * running[p, t] for p in projects)
            cover = periods[t]["allowance"] + credits[t] + (banked[t - 1] if t > 1 else 0)
            model.addConstr(banked[t] == cover - emitted, name="carbon")
        value -= {{ fee }} * credits.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        saved = 0
        for period, running in state.running.items():
            saved += state.periods[period]["allowance"] - sum(each.carbon for each in running)
            if saved < 0:
                check.add(params["fee"] * saved)
                saved = 0


class GreenShare(Rule):
    title = "green share"
    choices = {"share": (40, 50, 60), "fee": (30, 40, 50)}
    wordings = (
        """
        Take {{ share }}% of the number of chosen {{ project }}s, without rounding. If fewer than
        that have `green` 1, deduct {{ fee }} thousand dollars times the shortfall, which may be a
        fraction.
        """,
        """
        The chosen {{ project }}s with `green` 1 should make up {{ share }}% of all those chosen, by
        number. A levy of {{ fee }} thousand dollars per {{ project }} lacking is charged to the net
        value, pro rata for fractions.
        """,
        """
        We promised that {{ share }}% of the {{ project }}s that we do would be `green`. Work out
        that figure unrounded and subtract our green count. Anything above zero costs {{ fee }}
        thousand dollars a unit.
        """,
    )
    code = """
        green_shortfall = model.addVar(name="green_shortfall")
        wanted = {{ share / 100 }} * gp.quicksum(chosen.values())
        green_count = gp.quicksum(chosen[p] for p in projects if projects[p]["green"])
        model.addConstr(green_shortfall >= wanted - green_count, name="green_share")
        value -= {{ fee }} * green_shortfall
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        green = sum(each.green for each in state.chosen.values())
        check.add(-params["fee"] * max(0, params["share"] * len(state.chosen) / 100 - green))


class Evenness(Rule):
    title = "a fair deal for each {{ division }}"
    choices = {"fee": (15, 20, 25)}
    wordings = (
        """
        Count the chosen {{ project }}s of each `division` in the data, including any with none.
        Deduct {{ fee }} thousand dollars times the highest count less the lowest.
        """,
        """
        A charge of {{ fee }} thousand dollars is made for each {{ project }} by which the
        `division` with the most chosen is ahead of the one with the fewest, be that zero.
        """,
        """
        Favouritism costs goodwill: {{ fee }} thousand dollars of net value for each step of the
        gap, in chosen {{ project }}s, between the best-served `division` and the worst-served,
        which may have none.
        """,
    )
    code = """
        most_chosen = model.addVar(name="most_chosen")
        fewest_chosen = model.addVar(name="fewest_chosen")
        for division in sorted({project["division"] for project in projects.values()}):
            count = gp.quicksum(chosen[p] for p in projects if projects[p]["division"] == division)
            model.addConstr(most_chosen >= count, name="most_chosen")
            model.addConstr(fewest_chosen <= count, name="fewest_chosen")
        value -= {{ fee }} * (most_chosen - fewest_chosen)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        counts = Counter(each.division for each in state.chosen.values())
        served = [counts[row["division"]] for row in state.projects.values()]
        check.add(params["fee"] * (min(served) - max(served)))


class Exposure(Rule):
    title = "exposure to one supplier"
    test_only = True
    choices = {"share": (0.3, 0.35, 0.4)}
    wordings = (
        """
        For each `vendor`, `spend` times `length`, summed over its chosen {{ project }}s, may be at
        most {{ share | percent }} of the `funding` of all {{ period }}s together.
        """,
        """
        No `vendor` shall be awarded more than {{ share | percent }} of total `funding`, each of its
        chosen {{ project }}s being counted at `spend` times `length`, before any adjustment.
        """,
        """
        We will not depend on one `vendor` for over {{ share | percent }} of the `funding` column's
        sum. Go by the plain `spend` times `length` of what we give them.
        """,
    )
    code = """
        ceiling = {{ share }} * sum(period["funding"] for period in periods.values())
        for vendor in sorted({project["vendor"] for project in projects.values()}):
            awarded = gp.quicksum(
                project["spend"] * project["length"] * chosen[p]
                for p, project in projects.items()
                if project["vendor"] == vendor
            )
            model.addConstr(awarded <= ceiling, name="exposure")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        limit = params["share"] * sum(row["funding"] for row in state.periods.values())
        awarded: Counter[str] = Counter()
        for each in state.chosen.values():
            awarded[each.vendor] += each.spend * each.length
        for vendor, total in awarded.items():
            check.at_most(total, limit, f"vendor {vendor}")


class PeakSpending(Rule):
    title = "the dearest {{ period }}"
    test_only = True
    choices = {"rate": (0.1, 0.12, 0.15)}
    wordings = (
        """
        Find the {{ period }} in which the running {{ project }}s have the highest total listed
        `spend`. Deduct {{ rate | percent }} of that total from the net value, once.
        """,
        """
        A single guarantee fee is charged to the net value, equal to {{ rate | percent }} of the
        largest sum of listed `spend` that falls in any one {{ period }}.
        """,
        """
        The insurer prices us on our heaviest {{ period }}, by the plain `spend` of all that is
        running. We lose {{ rate | percent }} of that peak, one time only.
        """,
    )
    code = """
        peak = model.addVar(name="peak")
        model.addConstrs((peak >= spending[t] for t in periods), name="peak")
        value -= {{ rate }} * peak
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        peak = max(sum(each.spend for each in running) for running in state.running.values())
        check.add(-params["rate"] * peak)


class Showcase(Rule):
    title = "something to show"
    test_only = True
    choices = {"bonus": (15, 20, 30)}
    wordings = (
        """
        Add {{ bonus }} thousand dollars to the net value for each {{ period }} that is the last
        running {{ period }} of at least one chosen {{ project }}.
        """,
        """
        A bonus of {{ bonus }} thousand dollars accrues for every {{ period }} at the end of which
        one or more {{ project }}s are completed, regardless of how many.
        """,
        """
        Investors like steady news. Each {{ period }} in which we finish something, meaning that it
        runs then for the last time, is worth {{ bonus }} thousand dollars; a second finish in that
        {{ period }} adds nothing.
        """,
    )
    code = """
        has_news = model.addVars(periods, ub=1, name="has_news")
        for t in periods:
            completions = gp.quicksum(start[key] for key in starts if finish[key] == t)
            model.addConstr(has_news[t] <= completions, name="showcase")
        value += {{ bonus }} * has_news.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(params["bonus"] * len({each.final for each in state.chosen.values()}))
