"""The side rules of `layout`."""

from typing import Any, ClassVar

from text2opt.generation.family import Draw
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Tables
from text2opt.generation.scale.family import Planted, ScaleRule
from text2opt.generation.scale.groups import GroupRule, PlantedGroups
from text2opt.plans.audit import RuleCheck


class SlotMustOffer(ScaleRule):
    """A unit's `need` column is at most its slot's `offer` column."""

    need: ClassVar[str]
    offer: ClassVar[str]

    def fit(self, draw: Draw, planted: Planted, params: Params) -> None:
        """Draw both again, so that a planted pair looks like any other that fits."""
        assert isinstance(planted, PlantedGroups)
        for group in planted.groups:
            for unit, slot in zip(group["units"], group["slots"], strict=True):
                while unit[self.need] > slot[self.offer]:
                    unit[self.need] = planted.traits[self.need](draw.random)
                    slot[self.offer] = planted.traits[self.offer](draw.random)

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, slot in state.placed.items():
            place = f"{state.words.unit} {name}"
            check.at_most(state.units[name][self.need], slot[self.offer], place)


class FloorLoad(SlotMustOffer):
    """Heavy units need a strong floor."""

    title = "floor load"
    wordings = (
        "A {{ unit }}'s `weight` may not exceed the `strength` of its {{ slot }}.",
        "Each {{ slot }} bears a `weight` up to and including its `strength`, and no more.",
        "Put every {{ unit }} on a {{ slot }} whose `strength` is at least its `weight`.",
    )
    code = """
        for u in units:
            for s in slots:
                if units[u]["weight"] > slots[s]["strength"]:
                    model.add(position[u] != number[s])
    """
    need, offer = "weight", "strength"


class Drains(SlotMustOffer):
    """Wet units need a drain."""

    title = "drains"
    wordings = (
        "A {{ unit }} whose `needs_drain` is 1 must get a {{ slot }} whose `has_drain` is 1. The "
        "others may stand with or without a drain.",
        "A {{ slot }} with a `has_drain` of 0 may hold only a {{ unit }} with `needs_drain` 0.",
        "No {{ unit }}'s `needs_drain` may be greater than its {{ slot }}'s `has_drain`.",
    )
    code = """
        for u in units:
            for s in slots:
                if units[u]["needs_drain"] and not slots[s]["has_drain"]:
                    model.add(position[u] != number[s])
    """
    need, offer = "needs_drain", "has_drain"


class RowAverage(GroupRule):
    """A column's average over each row of the grid is at most the parameter `most`."""

    table = "units"

    def allows(self, values: list[Any], group: Tables, params: Params) -> bool:
        return bool(sum(values) <= params["most"] * len(values))


class RowPower(RowAverage):
    """Each row of the grid shares one power rail."""

    title = "power rails"
    choices = {"most": (5.5, 5.75)}
    wordings = (
        "The {{ slot }}s with the same `y` share a rail that supplies {{ most }} kW for each of "
        "them. The total `power` of their {{ unit }}s may not exceed that supply.",
        "For each value of `y`, the average `power` of the {{ unit }}s placed there may be "
        "{{ most }} at most.",
        "In every row (the {{ slot }}s of one `y`), the sum of `power` must be no more than "
        "{{ most }} times the number of {{ slot }}s in the row.",
    )
    code = """
        limit_rows("power", {{ most }})
    """
    column = "power"


class RowFumes(RowAverage):
    """Each row of the grid shares one duct."""

    title = "extraction"
    choices = {"most": (0.25,)}
    wordings = (
        "Of the {{ unit }}s on the {{ slot }}s with the same `y`, at most {{ most | percent }} may "
        "have `fumes` of 1. Round the allowed number down.",
        "For each value of `y`, the average of `fumes` over the {{ unit }}s placed there may be "
        "{{ most }} at most.",
        "In every row (the {{ slot }}s of one `y`), the number of {{ unit }}s with `fumes` 1 must "
        "be no more than {{ most }} times the number of {{ slot }}s in the row.",
    )
    code = """
        limit_rows("fumes", {{ most }})
    """
    column = "fumes"


class Corners(ScaleRule):
    """A bulky flow pays extra if its way has a corner. Neighbours never do."""

    title = "bulky loads"
    choices = {"fee": (1, 2)}
    wordings = (
        "If a flow's `bulky` is 1 and its two {{ slot }}s differ in both `x` and `y`, each of its "
        "`trips` costs {{ fee }} more.",
        "A flow with `bulky` 1 adds {{ fee }} times its `trips` to the total, unless its two "
        "{{ unit }}s have the same `x` or the same `y`.",
        "Turning a corner with a bulky load costs {{ fee }} a trip, on top of the distance. It is "
        "paid once per trip by each flow whose `bulky` is 1 and whose ends share neither `x` nor "
        "`y`.",
    )
    code = """
        for f in flows:
            if flows[f]["bulky"]:
                same_x, same_y, turns = (model.new_bool_var("") for _ in range(3))
                model.add(across[f] == 0).only_enforce_if(same_x)
                model.add(along[f] == 0).only_enforce_if(same_y)
                model.add_bool_or(same_x, same_y, turns)
                cost += {{ fee }} * flows[f]["trips"] * turns
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (first, second), flow in state.flows.items():
            one, other = state.placed[first], state.placed[second]
            if flow["bulky"] and one["x"] != other["x"] and one["y"] != other["y"]:
                check.add(params["fee"] * flow["trips"])
