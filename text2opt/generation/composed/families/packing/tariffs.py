"""Rules on what the carriers charge for a load."""

from collections import Counter

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck, exceeds


class VolumetricWeight(Rule):
    title = "volumetric weight"
    choices = {"density": (150, 200, 250)}
    wordings = (
        """
        A {{ vehicle }}'s `rate` is charged on the larger of its cargo's weight and {{ density }} kg
        for each cubic metre of the cargo's total listed `volume`.
        """,
        """
        For the `rate` alone, each load is deemed to weigh no less than {{ density }} kg per cubic
        metre of the summed `volume` of its {{ item }}s, as given in the file.
        """,
        """
        Carriers bill bulky loads by size. Add up the `volume` on file for the {{ item }}s in a
        {{ vehicle }} and take {{ density }} kg a cubic metre: if that beats the real weight, `rate`
        applies to it instead.
        """,
    )
    code = """
        billed = model.addVars(vehicles, name="billed")
        for v in vehicles:
            volume = gp.quicksum(items[i]["volume"] * put[i, v] for i in items)
            model.addConstr(billed[v] >= weight[v], name="billed_weight")
            model.addConstr(billed[v] >= {{ density }} * volume, name="billed_volume")
            freight[v] = spec[v]["rate"] * billed[v]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, load in state.loads.items():
            state.billed[name] = max(
                state.weight[name], params["density"] * sum(item["volume"] for item in load)
            )


class DeadFreight(Rule):
    title = "dead freight"
    choices = {"share": (0.6, 0.65, 0.7), "rate": (0.05, 0.06, 0.08)}
    wordings = (
        """
        Each used {{ vehicle }} pays {{ rate }} dollars for every kg by which its cargo's actual
        weight is below {{ share | percent }} of its `payload`.
        """,
        """
        Dead freight of {{ rate }} dollars per kg is due on any shortfall of the actual cargo weight
        against {{ share | percent }} of `payload`. It is not due for an unused {{ vehicle }}.
        """,
        """
        Half-empty runs are penalised: if a {{ vehicle }} goes out with less than
        {{ share | percent }} of its `payload` on the scales, each missing kg costs {{ rate }}
        dollars.
        """,
    )
    code = """
        unfilled = model.addVars(vehicles, name="unfilled")
        for v in vehicles:
            expected = {{ share }} * spec[v]["payload"] * used[v]
            model.addConstr(weight[v] + unfilled[v] >= expected, name="dead_freight")
        cost += {{ rate }} * unfilled.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, weight in state.weight.items():
            check.add(
                params["rate"] * max(0, params["share"] * state.type_of[name]["payload"] - weight)
            )


class WeightBand(Rule):
    title = "weight band"
    choices = {"kg": (350, 450, 550), "fee": (25, 30, 40)}
    wordings = (
        """
        Each {{ vehicle }} whose cargo actually weighs more than {{ kg }} kg pays a toll of
        {{ fee }} dollars.
        """,
        """
        A flat toll of {{ fee }} dollars applies to every {{ vehicle }} with an actual cargo weight
        above {{ kg }} kg. At exactly {{ kg }} kg none is due.
        """,
        """
        Up to {{ kg }} kg of real cargo weight, a {{ vehicle }} travels toll-free. Any heavier and
        it is {{ fee }} dollars.
        """,
    )
    code = """
        tolled = model.addVars(vehicles, vtype=GRB.BINARY, name="tolled")
        for v in vehicles:
            beyond = 2 * spec[v]["payload"] - {{ kg }}
            model.addConstr(weight[v] <= {{ kg }} * used[v] + beyond * tolled[v], name="band")
        cost += {{ fee }} * tolled.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        check.add(
            params["fee"] * sum(exceeds(weight, params["kg"]) for weight in state.weight.values())
        )


class CarrierRebate(Rule):
    title = "carrier rebate"
    choices = {"kg": (700, 800, 900), "rate": (0.03, 0.04, 0.05)}
    wordings = (
        """
        If the {{ vehicle }}s of one `carrier` together carry at least {{ kg }} kg of actual weight,
        that carrier refunds {{ rate }} dollars on every one of those kg.
        """,
        """
        Each `carrier` grants a rebate of {{ rate }} dollars per kg on the whole actual weight in
        its {{ vehicle }}s, provided that this totals {{ kg }} kg or more.
        """,
        """
        Give a `carrier` {{ kg }} kg or more of real weight, over all its {{ vehicle }}s, and we get
        {{ rate }} dollars a kg back from it, right from the first kg.
        """,
    )
    code = """
        total_weight = sum(items[i]["weight"] for i in items)
        for carrier in sorted({vehicles[v]["carrier"] for v in vehicles}):
            fleet = [v for v in vehicles if vehicles[v]["carrier"] == carrier]
            earned = model.addVar(vtype=GRB.BINARY, name="earned")
            rebated = model.addVar(name="rebated")
            model.addConstr(rebated <= gp.quicksum(weight[v] for v in fleet), name="rebated")
            model.addConstr(rebated >= {{ kg }} * earned, name="rebate_least")
            model.addConstr(rebated <= total_weight * earned, name="rebate_most")
            cost -= {{ rate }} * rebated
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        given: Counter[str] = Counter()
        for name, weight in state.weight.items():
            given[state.vehicles[name]["carrier"]] += weight
        check.add(
            -params["rate"] * sum(kg for kg in given.values() if not exceeds(params["kg"], kg))
        )


class CarrierShare(Rule):
    title = "spreading the work"
    choices = {"share": (0.5, 0.55, 0.6), "rate": (0.1, 0.12, 0.15)}
    test_only = True
    wordings = (
        """
        Each kg of actual weight that one `carrier` takes beyond {{ share | percent }} of all the
        weight loaded costs {{ rate }} dollars.
        """,
        """
        For each `carrier`, a levy of {{ rate }} dollars per kg applies to the actual weight in its
        {{ vehicle }}s in excess of {{ share | percent }} of the total in all {{ vehicle }}s.
        """,
        """
        We do not like to lean on one `carrier`. If it hauls more than {{ share | percent }} of the
        real weight that goes out, count {{ rate }} dollars for each kg above that share.
        """,
    )
    code = """
        dependence = model.addVar(name="dependence")
        for carrier in sorted({vehicles[v]["carrier"] for v in vehicles}):
            hauled = gp.quicksum(weight[v] for v in vehicles if vehicles[v]["carrier"] == carrier)
            model.addConstr(dependence >= hauled - {{ share }} * sum(weight.values()), name="share")
        cost += {{ rate }} * dependence
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        hauled: Counter[str] = Counter()
        for name, weight in state.weight.items():
            hauled[state.vehicles[name]["carrier"]] += weight
        fair = params["share"] * hauled.total()
        check.add(params["rate"] * sum(max(0, weight - fair) for weight in hauled.values()))


class DropFees(Rule):
    title = "drop fees"
    choices = {"fee": (20, 25, 30)}
    wordings = (
        """
        Each {{ vehicle }} pays {{ fee }} dollars for every different `customer` among its
        {{ item }}s.
        """,
        """
        A drop fee of {{ fee }} dollars is charged per `customer` and per {{ vehicle }} that carries
        anything for that customer.
        """,
        """
        Every call costs {{ fee }} dollars: one for each `customer` that a {{ vehicle }} has goods
        for, however many {{ item }}s that is.
        """,
    )
    code = """
        calls = model.addVars(orders, vehicles, name="calls")
        for i, v in put:
            model.addConstr(put[i, v] <= calls[items[i]["customer"], v], name="call")
        cost += {{ fee }} * calls.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for load in state.loads.values():
            check.add(params["fee"] * len({item["customer"] for item in load}))


class FarthestDrop(Rule):
    title = "farthest drop"
    choices = {"rate": (0.35, 0.4, 0.5)}
    wordings = (
        """
        Each used {{ vehicle }} pays {{ rate }} dollars per km of the largest `distance` among its
        {{ item }}s.
        """,
        """
        Mileage is charged for each {{ vehicle }} at {{ rate }} dollars times the greatest
        `distance` of any {{ item }} on board, and is nil for an unused one.
        """,
        """
        The {{ item }} with the longest `distance` sets how far its {{ vehicle }} goes, and we pay
        {{ rate }} dollars for each of those km, one way only.
        """,
    )
    code = """
        reach = model.addVars(vehicles, name="reach")
        model.addConstrs((reach[v] >= items[i]["distance"] * put[i, v] for i, v in put), name="far")
        cost += {{ rate }} * reach.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for load in state.loads.values():
            check.add(params["rate"] * max(item["distance"] for item in load))


class Guard(Rule):
    title = "guards"
    choices = {"worth": (1500, 1700), "fee": (25, 30, 40)}
    wordings = (
        """
        Each {{ vehicle }} that carries at least one {{ item }} whose `worth` is {{ worth }} dollars
        or more needs one guard, for {{ fee }} dollars.
        """,
        """
        An escort fee of {{ fee }} dollars is due once per {{ vehicle }} in which any single
        {{ item }} has a `worth` of at least {{ worth }} dollars.
        """,
        """
        A {{ item }} whose `worth` reaches {{ worth }} dollars never travels unguarded. A guard
        costs {{ fee }} dollars and can watch everything in one {{ vehicle }}.
        """,
    )
    code = """
        guarded = model.addVars(vehicles, name="guarded")
        for i, v in put:
            if items[i]["worth"] >= {{ worth }}:
                model.addConstr(put[i, v] <= guarded[v], name="guard")
        cost += {{ fee }} * guarded.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for load in state.loads.values():
            check.add(params["fee"] * any(item["worth"] >= params["worth"] for item in load))


class TailLift(Rule):
    title = "lifting gear"
    choices = {"kg": (180, 220, 260), "fee": (20, 30, 40)}
    wordings = (
        """
        Each {{ item }} of {{ kg }} kg or more costs {{ fee }} dollars to load into a {{ vehicle }}
        whose `lift` is 0.
        """,
        """
        Where `lift` is 0, a forklift charge of {{ fee }} dollars applies to every {{ item }} in
        that {{ vehicle }} with a `weight` of at least {{ kg }} kg.
        """,
        """
        A {{ vehicle }} with `lift` 0 cannot hoist anything from {{ kg }} kg up, so we hire a
        forklift: {{ fee }} dollars for each such {{ item }} that we put in it.
        """,
    )
    code = """
        for i, v in put:
            if items[i]["weight"] >= {{ kg }} and not vehicles[v]["lift"]:
                cost += {{ fee }} * put[i, v]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, load in state.loads.items():
            if state.vehicles[name]["lift"] == 0:
                check.add(params["fee"] * sum(item["weight"] >= params["kg"] for item in load))


class EvenLoads(Rule):
    title = "even loads"
    choices = {"rate": (0.04, 0.05, 0.06)}
    wordings = (
        """
        Take the actual cargo weights of the heaviest and the lightest {{ vehicle }}, counting an
        unused one as 0. Each kg of difference costs {{ rate }} dollars.
        """,
        """
        A charge of {{ rate }} dollars per kg applies to the spread between the greatest and the
        least actual cargo weight, over all {{ vehicle }}s, empty ones included.
        """,
        """
        The crews want equal work. Add {{ rate }} dollars for each kg of real weight that the
        fullest {{ vehicle }} carries more than the emptiest, even if that one stays home.
        """,
    )
    code = """
        heaviest = model.addVar(name="heaviest")
        lightest = model.addVar(name="lightest")
        model.addConstrs((heaviest >= weight[v] for v in vehicles), name="heaviest")
        model.addConstrs((lightest <= weight[v] for v in vehicles), name="lightest")
        cost += {{ rate }} * (heaviest - lightest)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        weights = [state.weight.get(name, 0) for name in state.vehicles]
        check.add(params["rate"] * (max(weights) - min(weights)))
