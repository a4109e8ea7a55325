"""Rules on when projects can run, who staffs them, and how they depend on each other."""

from collections import Counter

from text2opt.generation.composed.families.portfolio.finance import place
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


class Groundwork(Rule):
    title = "groundwork"
    wordings = (
        """
        A {{ project }} whose `needs` names another may be chosen only if that other is chosen too,
        and may start no earlier than the {{ period }} after that other's last.
        """,
        """
        Where `needs` is not `none`, the {{ project }} named there shall have been chosen and have
        ceased to run before the {{ period }} in which this one starts.
        """,
        """
        We cannot begin a {{ project }} until the one that it `needs` is completely finished, so the
        next {{ period }} at the soonest. If we reject that one, this one goes too.
        """,
    )
    code = """
        for p, t in starts:
            base = projects[p]["needs"]
            if base != "none":
                begun = gp.quicksum(start[p, u] for u in periods if u <= t)
        {% if "fast_track" in rules %}
                ready = gp.quicksum(start[base, u] for u in periods if finish[base, u] <= t)
        {% else %}
                ready = gp.quicksum(start[base, u] for u in periods if finish[base, u] < t)
        {% endif %}
                model.addConstr(begun <= ready, name="groundwork")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        wait = 0 if "fast_track" in state.rules else 1
        for name, each in state.chosen.items():
            if each.needs in state.projects:
                base = state.chosen.get(each.needs)
                check.require(base and each.first >= base.final + wait, place(state, name))


class FastTrack(Rule):
    title = "fast-tracking"
    requires = ("groundwork",)
    choices = {"fee": (15, 20, 25)}
    wordings = (
        """
        As an exception, a {{ project }} may start in the last running {{ period }} of the one that
        it `needs`, but no sooner. Each such overlap costs {{ fee }} thousand dollars of net value.
        """,
        """
        The rule on groundwork is relaxed by one {{ period }}: a start may coincide with the final
        {{ period }} of the {{ project }} named in `needs`, against a charge of {{ fee }} thousand
        dollars.
        """,
        """
        For {{ fee }} thousand dollars off the net value each time, we can get a {{ project }} going
        while the one that it `needs` is still in its last {{ period }}. Any earlier is still out.
        """,
    )
    code = """
        for p, t in starts:
            base = projects[p]["needs"]
            if base != "none":
                overlap = model.addVar(name="overlap")
                ending = gp.quicksum(start[base, u] for u in periods if finish[base, u] == t)
                model.addConstr(overlap >= start[p, t] + ending - 1, name="overlap")
                value -= {{ fee }} * overlap
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for each in state.chosen.values():
            if each.needs in state.chosen and state.chosen[each.needs].final == each.first:
                check.add(-params["fee"])


class Rivals(Rule):
    title = "alternatives"
    wordings = (
        """
        A {{ project }} and its `rival` may not both be chosen, whatever their timing.
        """,
        """
        Of two {{ project }}s that name each other in `rival`, at least one shall be rejected.
        """,
        """
        There is no point in doing a {{ project }} as well as its `rival`, even at different times.
        Pick one or neither.
        """,
    )
    code = """
        for p, project in projects.items():
            if project["rival"] != "none" and p < project["rival"]:
                model.addConstr(chosen[p] + chosen[project["rival"]] <= 1, name="rivals")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, each in state.chosen.items():
            check.require(each.rival not in state.chosen, place(state, name))


class Synergy(Rule):
    title = "synergies"
    choices = {"bonus": (15, 20, 30), "apart": (1, 2)}
    wordings = (
        """
        If a {{ project }} and its `ally` are both chosen, and the numbers of their starting
        {{ period }}s differ by at most {{ apart }}, add {{ bonus }} thousand dollars to the net
        value, once for the pair.
        """,
        """
        Each pair of {{ project }}s that name each other in `ally` earns a single bonus of
        {{ bonus }} thousand dollars, provided that both are chosen and their starts lie no more
        than {{ apart }} {{ period }}{{ "s" if apart > 1 else "" }} apart.
        """,
        """
        A {{ project }} and its `ally` feed off each other if we launch them together or within
        {{ apart }} {{ period }}{{ "s" if apart > 1 else "" }}, in either order. That is worth
        {{ bonus }} thousand dollars for the two of them together.
        """,
    )
    code = """
        for p, t in starts:
            ally = projects[p]["ally"]
            if ally != "none" and p < ally:
                synergy = model.addVar(name="synergy")
                nearby = gp.quicksum(start[ally, u] for u in periods if abs(u - t) <= {{ apart }})
                model.addConstr(synergy <= start[p, t], name="synergy_start")
                model.addConstr(synergy <= nearby, name="synergy_ally")
                value += {{ bonus }} * synergy
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for each in state.chosen.values():
            if (
                each.ally in state.chosen
                and abs(state.chosen[each.ally].first - each.first) <= params["apart"]
            ):
                check.add(params["bonus"] / 2)  # the other half comes with the ally


class Permits(Rule):
    title = "permits"
    wordings = (
        """
        A {{ project }} may not start before the {{ period }} given by its `permit`.
        """,
        """
        The starting {{ period }} of each chosen {{ project }} shall be its `permit` or later.
        """,
        """
        No work without paperwork: `permit` is the first {{ period }} in which a {{ project }} can
        begin.
        """,
    )
    code = """
        for p, t in starts:
            if t < projects[p]["permit"]:
                start[p, t].UB = 0
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, each in state.chosen.items():
            check.at_least(each.first, each.permit, place(state, name))


class Lateness(Rule):
    title = "late delivery"
    choices = {"fee": (15, 20, 30)}
    wordings = (
        """
        If the last {{ period }} in which a chosen {{ project }} runs is after its `target`, deduct
        {{ fee }} thousand dollars for each {{ period }} of the difference. A rejected one pays
        nothing.
        """,
        """
        Damages of {{ fee }} thousand dollars are charged to the net value for every {{ period }} by
        which a chosen {{ project }}'s final {{ period }} exceeds its `target`. Early completion
        earns nothing.
        """,
        """
        Sponsors expect a {{ project }}, if we do it at all, to be over by the end of its `target`
        {{ period }}. Each {{ period }} that it finishes later than that costs {{ fee }} thousand
        dollars.
        """,
    )
    code = """
        for p, t in starts:
            value -= {{ fee }} * max(0, finish[p, t] - projects[p]["target"]) * start[p, t]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for each in state.chosen.values():
            if each.final > each.target:
                check.add(params["fee"] * (each.target - each.final))


class Freeze(Rule):
    title = "audit freeze"
    wordings = (
        """
        No {{ project }} may start in a {{ period }} with `freeze` 1. Those already running carry
        on.
        """,
        """
        A {{ period }} whose `freeze` is 1 shall see no new start, though work begun earlier
        continues through it.
        """,
        """
        While the auditors are in (`freeze` 1), we launch nothing. It does not hold up anything that
        is under way.
        """,
    )
    code = """
        for p, t in starts:
            if periods[t]["freeze"]:
                start[p, t].UB = 0
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, each in state.chosen.items():
            check.require(not state.periods[each.first]["freeze"], place(state, name))


class Staffing(Rule):
    title = "{{ expert }}s"
    wordings = (
        """
        In each {{ period }}, the `staff` of all running {{ project }}s together may not exceed
        `experts`.
        """,
        """
        The sum of `staff` over the {{ project }}s that run in a {{ period }} shall be at most that
        {{ period }}'s `experts`.
        """,
        """
        A {{ project }} ties up its `staff` in every {{ period }} in which it runs, and we only have
        that {{ period }}'s `experts` to go round.
        """,
    )
    code = """
        {% if "freelancers" in rules %}
        hired = model.addVars(periods, ub={{ rules.freelancers.most }}, name="hired")
        {% endif %}
        for t in periods:
            occupied = gp.quicksum(projects[p]["staff"] * running[p, t] for p in projects)
        {% if "freelancers" in rules %}
            model.addConstr(occupied <= periods[t]["experts"] + hired[t], name="staffing")
        {% else %}
            model.addConstr(occupied <= periods[t]["experts"], name="staffing")
        {% endif %}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        hired = state.rules["freelancers"]["most"] if "freelancers" in state.rules else 0
        for period, running in state.running.items():
            limit = state.periods[period]["experts"] + hired
            check.at_most(
                sum(each.staff for each in running), limit, f"{state.words.period} {period}"
            )


class Freelancers(Rule):
    title = "freelance {{ expert }}s"
    requires = ("staffing",)
    choices = {"most": (1, 2), "fee": (8, 12, 15)}
    wordings = (
        """
        In any {{ period }} we may go up to {{ most }} beyond `experts` by hiring freelancers. Each
        costs {{ fee }} thousand dollars of net value for that {{ period }}.
        """,
        """
        The limit of `experts` may be exceeded by at most {{ most }} in each {{ period }}, at a
        charge to the net value of {{ fee }} thousand dollars per additional {{ expert }} and
        {{ period }}.
        """,
        """
        If we are short of {{ expert }}s, an agency can lend us no more than {{ most }} at a time,
        for {{ fee }} thousand dollars a head per {{ period }}. That comes off the net value, not
        the account.
        """,
    )
    code = """
        value -= {{ fee }} * hired.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for period, running in state.running.items():
            lacking = sum(each.staff for each in running) - state.periods[period]["experts"]
            check.add(-params["fee"] * max(0, lacking))


class Launches(Rule):
    title = "pace of launches"
    choices = {"most": (3, 4)}
    wordings = (
        """
        In any two consecutive {{ period }}s together, at most {{ most }} {{ project }}s may start.
        """,
        """
        The starts in a {{ period }} and those in the next shall not number more than {{ most }} in
        total.
        """,
        """
        The board can oversee {{ most }} launches at most over any two {{ period }}s running, so
        check {{ period }}s 1 and 2, then 2 and 3, and so on.
        """,
    )
    code = """
        for before, t in itertools.pairwise(periods):
            launches = gp.quicksum(start[p, before] + start[p, t] for p in projects)
            model.addConstr(launches <= {{ most }}, name="launches")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        firsts = Counter(each.first for each in state.chosen.values())
        for period in list(state.periods)[1:]:
            where = f"{state.words.period} {period}"
            check.at_most(firsts[period - 1] + firsts[period], params["most"], where)


class Crowding(Rule):
    title = "parallel work in one {{ division }}"
    choices = {"fee": (15, 20, 30)}
    wordings = (
        """
        For each `division` and {{ period }}, every running {{ project }} of that {{ division }}
        beyond the first costs {{ fee }} thousand dollars of net value.
        """,
        """
        Where several {{ project }}s of one `division` run in the same {{ period }}, a charge of
        {{ fee }} thousand dollars times their number less one is made for that {{ period }}.
        """,
        """
        A {{ division }} copes with one {{ project }} at a time. Each further one running with the
        same `division` takes {{ fee }} thousand dollars off the net value, in every {{ period }} of
        the overlap.
        """,
    )
    code = """
        for division in sorted({project["division"] for project in projects.values()}):
            own = [p for p in projects if projects[p]["division"] == division]
            for t in periods:
                crowding = model.addVar(name="crowding")
                under_way = gp.quicksum(running[p, t] for p in own)
                model.addConstr(crowding >= under_way - 1, name="crowding")
                value -= {{ fee }} * crowding
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for running in state.running.values():
            check.add(-params["fee"] * (len(running) - len({each.division for each in running})))
