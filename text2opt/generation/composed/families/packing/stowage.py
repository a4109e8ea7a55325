"""Rules on what fits in a vehicle, and on which items may travel together."""

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck, exceeds


class Padding(Rule):
    title = "padding"
    choices = {"share": (0.6, 0.8, 1)}
    wordings = (
        """
        Each {{ item }} with `fragile` 1 is padded, and takes up {{ share | percent }} more than its
        `volume`. This affects only whether a load fits the `space`.
        """,
        """
        For the limit on `space`, and for no other purpose, the `volume` of a {{ item }} whose
        `fragile` is 1 shall be increased by {{ share | percent }}.
        """,
        """
        Anything with `fragile` 1 gets wrapped, so allow {{ share | percent }} on top of its
        `volume` when you check the `space`. Charges still go by the plain `volume`.
        """,
    )
    code = """
        for i, v in put:
            filled[v] += {{ share }} * items[i]["fragile"] * items[i]["volume"] * put[i, v]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, load in state.loads.items():
            state.filled[name] += params["share"] * sum(
                item["volume"] for item in load if item["fragile"]
            )


class Overweight(Rule):
    title = "overweight permits"
    choices = {"share": (0.15, 0.2, 0.3), "rate": (0.03, 0.05, 0.08)}
    wordings = (
        """
        The cargo of a {{ vehicle }} may weigh up to {{ share | percent }} more than its `payload`.
        Each kg above `payload` costs {{ rate }} dollars.
        """,
        """
        The `payload` of any {{ vehicle }} may be exceeded by at most {{ share | percent }}, against
        a permit fee of {{ rate }} dollars per excess kg.
        """,
        """
        We can get away with {{ share | percent }} over `payload` on any {{ vehicle }}, no more, if
        we pay {{ rate }} dollars for each kg that it is over.
        """,
    )
    code = """
        overweight = model.addVars(vehicles, name="overweight")
        for v in vehicles:
            model.addConstr(overweight[v] <= {{ share }} * payload[v], name="permit")
            payload[v] += overweight[v]
        cost += {{ rate }} * overweight.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, weight in state.weight.items():
            payload = state.type_of[name]["payload"]
            state.most_weight[name] += params["share"] * payload
            check.add(params["rate"] * max(0, weight - payload))


class Extension(Rule):
    title = "extra room"
    choices = {"room": (2, 3), "fee": (8, 12, 15)}
    wordings = (
        """
        For {{ fee }} dollars, a {{ vehicle }} can be given {{ room }} cubic metres beyond its
        `space`, at most once. Each {{ vehicle }} whose load would not fit otherwise pays this.
        """,
        """
        One extension of {{ room }} cubic metres may be added to the `space` of each {{ vehicle }}.
        It is charged at a flat {{ fee }} dollars wherever it is needed.
        """,
        """
        If a load is too bulky, we can bolt on one box that adds {{ room }} cubic metres of `space`.
        That is {{ fee }} dollars for each {{ vehicle }} that needs it.
        """,
    )
    code = """
        extended = model.addVars(vehicles, vtype=GRB.BINARY, name="extended")
        for v in vehicles:
            model.addConstr(extended[v] <= used[v], name="extended_if_used")
            space[v] += {{ room }} * extended[v]
        cost += {{ fee }} * extended.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, filled in state.filled.items():
            check.add(params["fee"] * exceeds(filled, state.most_volume[name]))
            state.most_volume[name] += params["room"]


class Segregation(Rule):
    title = "segregation"
    wordings = (
        """
        No {{ vehicle }} may carry a {{ item }} of `kind` `food` together with one of `kind`
        `chemical`.
        """,
        """
        Goods whose `kind` is `food` shall not share a {{ vehicle }} with goods whose `kind` is
        `chemical`.
        """,
        """
        Check the `kind`: `food` and `chemical` never go in the same {{ vehicle }}. Either can go
        with `general`.
        """,
    )
    code = """
        foods = [i for i in items if items[i]["kind"] == "food"]
        chemicals = [i for i in items if items[i]["kind"] == "chemical"]
        {% if "overpack" not in rules %}
        for i, j, v in itertools.product(foods, chemicals, vehicles):
            model.addConstr(put[i, v] + put[j, v] <= used[v], name="segregation")
        {% endif %}
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        state.unsafe = [
            name
            for name, load in state.loads.items()
            if {"food", "chemical"} <= {item["kind"] for item in load}
        ]
        if "overpack" not in state.rules:
            for name in state.unsafe:
                check.require(False, f"{state.words.vehicle} {name}")


class Overpack(Rule):
    title = "sealed overpacks"
    choices = {"fee": (5, 8, 10)}
    requires = ("segregation",)
    wordings = (
        """
        A {{ vehicle }} may carry both `food` and `chemical` goods after all, if we pay {{ fee }}
        dollars for each `chemical` {{ item }} in it.
        """,
        """
        By way of exception, `chemical` goods may share a {{ vehicle }} with `food`, at a charge of
        {{ fee }} dollars per `chemical` {{ item }} that does so.
        """,
        """
        There is a way to send `chemical` goods along with `food`: seal every `chemical` {{ item }}
        in that {{ vehicle }}, at {{ fee }} dollars each. Seals take no room.
        """,
    )
    code = """
        sealed = model.addVars(chemicals, vehicles, name="sealed")
        for i, j, v in itertools.product(foods, chemicals, vehicles):
            model.addConstr(put[i, v] + put[j, v] <= used[v] + sealed[j, v], name="segregation")
        cost += {{ fee }} * sealed.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name in state.unsafe:
            check.add(params["fee"] * sum(item["kind"] == "chemical" for item in state.loads[name]))


class Bracing(Rule):
    title = "bracing"
    choices = {"heavy": (200, 250, 300), "fee": (25, 30, 40)}
    wordings = (
        """
        Each {{ item }} with `fragile` 1 costs {{ fee }} dollars to brace if its {{ vehicle }} also
        carries another {{ item }} whose `weight` is {{ heavy }} kg or more.
        """,
        """
        A bracing charge of {{ fee }} dollars is due, once, for every {{ item }} whose `fragile` is
        1 and which shares a {{ vehicle }} with at least one other {{ item }} of at least
        {{ heavy }} kg.
        """,
        """
        Heavy pieces, {{ heavy }} kg and up, can crush their neighbours. When a {{ item }} with
        `fragile` 1 rides with one or more of them (itself aside), add {{ fee }} dollars for that
        fragile {{ item }}.
        """,
    )
    code = """
        braced = model.addVars(items, name="braced")
        for i, j in itertools.permutations(items, 2):
            if items[i]["fragile"] and items[j]["weight"] >= {{ heavy }}:
                for v in vehicles:
                    model.addConstr(put[i, v] + put[j, v] <= used[v] + braced[i], name="bracing")
        cost += {{ fee }} * braced.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for load in state.loads.values():
            for item in load:
                others = [other["weight"] for other in load if other is not item]
                if item["fragile"] and max(others, default=0) >= params["heavy"]:
                    check.add(params["fee"])


class Companions(Rule):
    title = "companions"
    wordings = (
        """
        A {{ item }} whose `companion` is not `none` may be loaded only in a {{ vehicle }} that also
        carries that companion. The companion may go without it.
        """,
        """
        Where `companion` names another {{ item }}, the {{ item }} that names it shall either stay
        behind or travel in the same {{ vehicle }} as that one. The reverse is not required.
        """,
        """
        Some {{ item }}s are useless without their `companion`, so load them only where the
        companion rides too. The companion itself can travel alone.
        """,
    )
    code = """
        for i, v in put:
            if items[i]["companion"] != "none":
                model.addConstr(put[i, v] <= put[items[i]["companion"], v], name="companion")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, item in state.items.items():
            if item["companion"] != "none" and state.vehicle[name] is not None:
                together = state.vehicle[name] == state.vehicle[item["companion"]]
                check.require(together, f"{state.words.item} {name}")


class Anchors(Rule):
    title = "anchor points"
    wordings = (
        """
        A {{ vehicle }} may carry at most as many {{ item }}s as its type has `anchors`.
        """,
        """
        The number of {{ item }}s in each {{ vehicle }} shall not exceed its `anchors`.
        """,
        """
        Every {{ item }} has to be tied to an anchor point of its own, and a {{ vehicle }} has only
        `anchors` of them.
        """,
    )
    code = """
        for v in vehicles:
            model.addConstr(put.sum("*", v) <= spec[v]["anchors"] * used[v], name="anchors")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, load in state.loads.items():
            check.at_most(
                len(load), state.type_of[name]["anchors"], f"{state.words.vehicle} {name}"
            )


class Trim(Rule):
    title = "trim"
    choices = {"share": (0.5, 0.55, 0.6), "rate": (0.15, 0.2, 0.25)}
    test_only = True
    wordings = (
        """
        In each used {{ vehicle }}, every kg by which its heaviest {{ item }} exceeds
        {{ share | percent }} of the whole cargo weight costs {{ rate }} dollars of ballast. This
        holds for a lone {{ item }} too.
        """,
        """
        Ballast is charged for each {{ vehicle }} at {{ rate }} dollars per kg on the `weight` of
        its heaviest {{ item }} less {{ share | percent }} of the weight of all its cargo, if that
        is positive, even when it carries a single {{ item }}.
        """,
        """
        One big piece makes a load lopsided. Where the heaviest {{ item }} in a {{ vehicle }}, alone
        or not, is over {{ share | percent }} of the cargo's weight, we pay {{ rate }} dollars for
        each kg over.
        """,
    )
    code = """
        ballast = model.addVars(vehicles, name="ballast")
        for i, v in put:
            lopsided = items[i]["weight"] * put[i, v] - {{ share }} * weight[v]
            model.addConstr(ballast[v] >= lopsided, name="trim")
        cost += {{ rate }} * ballast.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, load in state.loads.items():
            heaviest = max(item["weight"] for item in load)
            check.add(params["rate"] * max(0, heaviest - params["share"] * state.weight[name]))


class Insurance(Rule):
    title = "insured value"
    choices = {"rate": (0.02, 0.025, 0.03)}
    wordings = (
        """
        Where the total `worth` in a {{ vehicle }} is above its `cover`, each dollar of the excess
        costs {{ rate }} dollars to insure.
        """,
        """
        A premium of {{ rate }} dollars per dollar is payable on that part of the combined `worth`
        of a load which exceeds the `cover` of its {{ vehicle }}.
        """,
        """
        Each {{ vehicle }} is insured up to its `cover`. We may put more `worth` in it than that,
        but every dollar over adds {{ rate }} dollars to the bill.
        """,
    )
    code = """
        uninsured = model.addVars(vehicles, name="uninsured")
        for v in vehicles:
            worth = gp.quicksum(items[i]["worth"] * put[i, v] for i in items)
            model.addConstr(worth <= spec[v]["cover"] * used[v] + uninsured[v], name="insurance")
        cost += {{ rate }} * uninsured.sum()
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, load in state.loads.items():
            worth = sum(item["worth"] for item in load)
            check.add(params["rate"] * max(0, worth - state.type_of[name]["cover"]))
