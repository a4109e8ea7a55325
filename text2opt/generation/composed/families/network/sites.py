"""Rules on the plants and depots of a network."""

from text2opt.generation.family import Draw
from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.generation.rules.tables import Tables
from text2opt.plans.audit import RuleCheck, exceeds


class HandlingLoss(Rule):
    title = "losses at {{ depot }}s"
    wordings = (
        """
        Each {{ depot }} loses the fraction `loss` of its intake, so it sends out exactly the rest.
        Its capacity and costs still count the whole intake.
        """,
        """
        What leaves a {{ depot }} shall equal its intake less the fraction `loss` of that intake.
        Every limit and charge on intake applies before this loss.
        """,
        """
        Some {{ goods }} always gets spoiled in a {{ depot }}: `loss` of every tonne that comes in.
        Only the remainder goes out, though the full tonnage counts as intake.
        """,
    )
    code = """
        usable = {d: (1 - depots[d]["loss"]) * intake[d] for d in depots}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, depot in state.depots.items():
            state.lost[name] = depot["loss"] * state.intake[name]


class Annex(Rule):
    title = "annex"
    choices = {"share": (0.25, 0.3, 0.4), "fee": (40, 60, 90)}
    wordings = (
        """
        An open {{ depot }} may take in up to {{ share | percent }} more than its `capacity`. Each
        one whose intake is above its `capacity` pays a flat {{ fee }} dollars for an annex.
        """,
        """
        For a lump sum of {{ fee }} dollars per {{ depot }}, an annex may be rented that lets the
        intake of an open {{ depot }} exceed its `capacity` by at most {{ share | percent }}.
        """,
        """
        If an open {{ depot }} is too small, we can go over its `capacity` by as much as
        {{ share | percent }}. That costs {{ fee }} dollars at each such site, however little of the
        extra room we use.
        """,
    )
    code = """
        annex = model.addVars(depots, vtype=GRB.BINARY, name="annex")
        for d in depots:
            model.addConstr(annex[d] <= is_open[d], name="annex_if_open")
            depot_limit[d] += {{ share }} * depots[d]["capacity"] * annex[d]
        cost += {{ fee }} * annex.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, depot in state.depots.items():
            state.room[name] *= 1 + params["share"]
            check.add(params["fee"] * exceeds(state.intake[name], depot["capacity"]))


class ExtraShifts(Rule):
    title = "extra shifts"
    choices = {"share": (0.15, 0.2, 0.3), "premium": (2, 3, 4)}
    wordings = (
        """
        Each {{ plant }} may produce up to {{ share | percent }} more than its `capacity`. Every
        tonne above `capacity` costs {{ premium }} dollars on top of its `unit_cost`.
        """,
        """
        Output beyond the `capacity` of a {{ plant }} is permitted, to at most {{ share | percent }}
        of that `capacity`, at a surcharge of {{ premium }} dollars per excess tonne.
        """,
        """
        With extra shifts any {{ plant }} can beat its `capacity` by as much as
        {{ share | percent }}, but the tonnes over `capacity` are each {{ premium }} dollars dearer.
        """,
    )
    code = """
        extra = model.addVars(plants, name="extra")
        for p in plants:
            extra[p].UB = {{ share }} * plants[p]["capacity"]
            plant_limit[p] += extra[p]
        cost += {{ premium }} * extra.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, plant in state.plants.items():
            state.most_output[name] *= 1 + params["share"]
            check.add(params["premium"] * max(0, state.output[name] - plant["capacity"]))


class TakeOrPay(Rule):
    title = "take or pay"
    choices = {"rate": (12, 15, 19)}
    wordings = (
        """
        For each tonne by which the output of a {{ plant }} falls short of its `contract`, we pay
        {{ rate }} dollars.
        """,
        """
        Each {{ plant }} is owed {{ rate }} dollars per tonne on any part of its `contract` tonnage
        that it is not asked to produce.
        """,
        """
        We have signed for `contract` tonnes from every {{ plant }}. We can take less, or nothing,
        but each tonne not taken still costs {{ rate }} dollars.
        """,
    )
    code = """
        untaken = model.addVars(plants, name="untaken")
        for p in plants:
            model.addConstr(made[p] + untaken[p] >= plants[p]["contract"], name="take_or_pay")
        cost += {{ rate }} * untaken.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, plant in state.plants.items():
            check.add(params["rate"] * max(0, plant["contract"] - state.output[name]))


class EvenOutput(Rule):
    title = "even use of {{ plant }}s"
    choices = {"rate": (6, 8, 11)}
    wordings = (
        """
        Take the largest and the smallest output among all {{ plant }}s, idle ones included. Each
        tonne of difference costs {{ rate }} dollars.
        """,
        """
        A charge of {{ rate }} dollars per tonne applies to the gap between the highest and the
        lowest output of any {{ plant }}. One that produces nothing counts as 0.
        """,
        """
        Uneven work upsets the {{ plant }}s, so add {{ rate }} dollars for every tonne by which the
        busiest one out-produces the quietest, even if that one stands still.
        """,
    )
    code = """
        top_output = model.addVar(name="top_output")
        least_output = model.addVar(name="least_output")
        model.addConstrs((top_output >= made[p] for p in plants), name="top_output")
        model.addConstrs((least_output <= made[p] for p in plants), name="least_output")
        cost += {{ rate }} * (top_output - least_output)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(params["rate"] * (max(state.output.values()) - min(state.output.values())))


class Blend(Rule):
    title = "blended grade"
    choices = {"least": (64, 65, 66)}
    wordings = (
        """
        At each {{ depot }}, the `grade` of the {{ plant }}s that feed it, averaged by the tonnes
        that they send there, must be at least {{ least }}. A {{ depot }} with no intake is exempt.
        """,
        """
        The intake of every {{ depot }} that has any shall have a tonnage-weighted mean `grade` of
        {{ least }} or more, each tonne having the `grade` of its {{ plant }}.
        """,
        """
        Everything that enters a {{ depot }} gets mixed. Weighted by tonnes, the `grade` of that mix
        may not be below {{ least }}. Empty sites do not matter.
        """,
    )
    code = """
        for d in depots:
            surplus = gp.quicksum((plants[p]["grade"] - {{ least }}) * feed[p, d] for p in plants)
            model.addConstr(surplus >= 0, name="blend")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, tonnes in state.intake.items():
            points = sum(row["grade"] * state.inbound[p][name] for p, row in state.plants.items())
            check.at_least(points / params["least"], tonnes, f"{state.words.depot} {name}")


class LeastIntake(Rule):
    title = "least intake"
    wordings = (
        """
        Every open {{ depot }} must have an intake of at least its `min_volume`.
        """,
        """
        No {{ depot }} shall be open with an intake below its `min_volume`.
        """,
        """
        A {{ depot }} is not worth running on less than `min_volume` tonnes coming in: reach that,
        or keep it shut.
        """,
    )
    code = """
        for d in depots:
            model.addConstr(intake[d] >= depots[d]["min_volume"] * is_open[d], name="least_intake")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name in state.open:
            least = state.depots[name]["min_volume"]
            check.at_least(state.intake[name], least, f"{state.words.depot} {name}")


class Congestion(Rule):
    title = "congestion"
    choices = {"share": (0.55, 0.6, 0.7), "rate": (12, 16, 20)}
    wordings = (
        """
        At each {{ depot }}, every tonne of intake beyond {{ share | percent }} of its `capacity`,
        as given in the file, costs an extra {{ rate }} dollars.
        """,
        """
        A surcharge of {{ rate }} dollars per tonne applies to that part of the intake of a
        {{ depot }} which exceeds {{ share | percent }} of its listed `capacity`.
        """,
        """
        Once a {{ depot }} is fuller than {{ share | percent }} of the `capacity` in the file,
        trucks queue. Add {{ rate }} dollars for each tonne of intake past that mark.
        """,
    )
    code = """
        crowded = model.addVars(depots, name="crowded")
        for d in depots:
            calm = {{ share }} * depots[d]["capacity"] * is_open[d]
            model.addConstr(intake[d] <= calm + crowded[d], name="congestion")
        cost += {{ rate }} * crowded.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, depot in state.depots.items():
            check.add(
                params["rate"] * max(0, state.intake[name] - params["share"] * depot["capacity"])
            )


class Grant(Rule):
    title = "employment grant"
    choices = {"share": (0.9, 0.95), "rate": (12, 16, 20)}
    test_only = True
    wordings = (
        """
        Each {{ depot }} whose intake is at least {{ share | percent }} of its listed `capacity`
        earns a grant of {{ rate }} dollars per member of its `staff`, which lowers the total cost.
        """,
        """
        Deduct {{ rate }} dollars times `staff` for every {{ depot }} that takes in
        {{ share | percent }} or more of the `capacity` given in the file.
        """,
        """
        The council pays us {{ rate }} dollars a head for the `staff` of a {{ depot }}, but only
        where intake reaches {{ share | percent }} of the `capacity` on file. Count that against our
        costs.
        """,
    )
    code = """
        granted = model.addVars(depots, vtype=GRB.BINARY, name="granted")
        for d in depots:
            busy = {{ share }} * depots[d]["capacity"]
            model.addConstr(intake[d] >= busy * granted[d], name="grant")
            model.addConstr(granted[d] <= is_open[d], name="grant_if_open")
            cost -= {{ rate }} * depots[d]["staff"] * granted[d]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, depot in state.depots.items():
            if not exceeds(params["share"] * depot["capacity"], state.intake[name]):
                check.add(-params["rate"] * depot["staff"])


class Closure(Rule):
    title = "closing a site"
    choices = {"rate": (70, 90, 120)}
    wordings = (
        """
        Each {{ depot }} with `existing` 1 that is not open costs {{ rate }} dollars per member of
        its `staff` in severance.
        """,
        """
        Where `existing` is 1 and the plan does not open the {{ depot }}, severance of {{ rate }}
        dollars times its `staff` falls due.
        """,
        """
        People already work at the {{ depot }}s that have `existing` 1. Leave one of those shut, and
        we owe each of its `staff` {{ rate }} dollars.
        """,
    )
    code = """
        for d in depots:
            cost += {{ rate }} * depots[d]["existing"] * depots[d]["staff"] * (1 - is_open[d])
    """

    def adapt(self, draw: Draw, tables: Tables, params: Params) -> None:
        dearest = max(tables["depots"], key=lambda depot: depot["fixed_cost"])
        dearest["fixed_cost"] += params["rate"] * dearest["staff"]
        for depot in tables["depots"]:
            depot["existing"] = int(depot is dearest)

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, depot in state.depots.items():
            if depot["existing"] and name not in state.open:
                check.add(params["rate"] * depot["staff"])


class Headcount(Rule):
    title = "headcount"
    choices = {"most": (15, 16, 17)}
    wordings = (
        """
        The `staff` of all open {{ depot }}s together may be at most {{ most }}.
        """,
        """
        Summed over the open {{ depot }}s, `staff` shall not exceed {{ most }}.
        """,
        """
        We can employ {{ most }} people and no more, and each {{ depot }} that opens needs its full
        `staff`.
        """,
    )
    code = """
        employed = gp.quicksum(depots[d]["staff"] * is_open[d] for d in depots)
        model.addConstr(employed <= {{ most }}, name="headcount")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.at_most(sum(state.depots[name]["staff"] for name in state.open), params["most"])


class OutageCover(Rule):
    title = "outage cover"
    choices = {"rate": (8, 11, 14)}
    wordings = (
        """
        We insure against losing our busiest {{ depot }}. The premium is {{ rate }} dollars per
        tonne of the largest intake of any one {{ depot }}.
        """,
        """
        An insurance premium is payable once, at {{ rate }} dollars times the highest intake among
        the {{ depot }}s.
        """,
        """
        Look at whichever {{ depot }} takes in the most. Each of its tonnes adds {{ rate }} dollars
        of insurance; if several tie, count only one.
        """,
    )
    code = """
        top_intake = model.addVar(name="top_intake")
        model.addConstrs((top_intake >= intake[d] for d in depots), name="top_intake")
        cost += {{ rate }} * top_intake
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(params["rate"] * max(state.intake.values()))
