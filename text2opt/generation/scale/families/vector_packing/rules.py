"""The side rules of vector packing. Each limits what may share a bin."""

from abc import abstractmethod

from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Record
from text2opt.generation.scale.family import ScaleRule
from text2opt.plans.audit import RuleCheck


class _BinRule(ScaleRule):
    """A rule that each bin meets or breaks by itself."""

    @abstractmethod
    def allows(self, items: list[Record], bin_type: Record, params: Params) -> bool:
        """Whether these items, of which there is at least one, may share a bin."""

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for place, items in state.contents.items():
            check.require(self.allows(items, state.bin_type["standard"], params), place)


class Slots(_BinRule):
    title = "number of {{ item }}s"
    wordings = (
        "A {{ bin }} holds at most `slots` {{ item }}s, however small they are.",
        "Each {{ item }} takes one of its {{ bin }}'s `slots`, and no slot can be shared.",
        "The count of {{ item }}s in any one {{ bin }} may reach `slots`, but not pass it.",
    )
    code = """
        for put in contents:
            model.add(sum(put.values()) <= standard["slots"])
        tests.append(lambda rows: len(rows) <= standard["slots"])
    """

    def allows(self, items: list[Record], bin_type: Record, params: Params) -> bool:
        return len(items) <= int(bin_type["slots"])


class Labels(_BinRule):
    title = "red and blue labels"
    wordings = (
        """No {{ bin }} may hold both a {{ item }} whose `label` is `red` and one whose `label` is
        `blue`. Those labelled `plain` go with either.""",
        """Keep the `label`s `red` and `blue` in separate {{ bin }}s. Several of one colour may
        share a {{ bin }}, and `plain` {{ item }}s are not restricted.""",
        """Leaving aside {{ item }}s with the `label` `plain`, all those in one {{ bin }} must have
        the same `label`.""",
    )
    code = """
        for put in contents:
            is_red = model.new_bool_var("is_red")
            for i in put:
                if items[i]["label"] != "plain":
                    model.add_implication(put[i], is_red if items[i]["label"] == "red" else ~is_red)
        tests.append(lambda rows: len({r["label"] for r in rows} - {"plain"}) <= 1)
    """

    def allows(self, items: list[Record], bin_type: Record, params: Params) -> bool:
        return not {"red", "blue"} <= {item["label"] for item in items}


class Fragile(_BinRule):
    title = "sensitive {{ item }}s"
    choices = {"most": (1, 2)}
    wordings = (
        "Of the {{ item }}s with `fragile` = 1, each {{ bin }} may hold at most {{ most }}.",
        "In every {{ bin }}, the `fragile` values of its {{ item }}s add up to {{ most }} or less.",
        """A {{ bin }} has protected room for no more than {{ most }} of the {{ item }}s marked
        `fragile` (1). Others may join them as usual.""",
    )
    code = """
        for put in contents:
            model.add(sum(put[i] for i in put if items[i]["fragile"]) <= {{ most }})
        tests.append(lambda rows: sum(r["fragile"] for r in rows) <= {{ most }})
    """

    def allows(self, items: list[Record], bin_type: Record, params: Params) -> bool:
        return bool(sum(item["fragile"] for item in items) <= params["most"])


class Owners(_BinRule):
    title = "customers per {{ bin }}"
    choices = {"most": (3, 4)}
    wordings = (
        "The {{ item }}s in one {{ bin }} may have at most {{ most }} different values of `owner`.",
        """No {{ bin }} may serve more than {{ most }} customers (`owner`). A customer's {{ item }}s
        may be spread over any number of {{ bin }}s.""",
        """Count the distinct `owner`s in each {{ bin }}, each once however many {{ item }}s it has
        there. The count must be {{ most }} or less.""",
    )
    code = """
        for put in contents:
            owners = sorted({items[i]["owner"] for i in put})
            serves = {owner: model.new_bool_var(f"serves_{owner}") for owner in owners}
            for i in put:
                model.add_implication(put[i], serves[items[i]["owner"]])
            model.add(sum(serves.values()) <= {{ most }})
        tests.append(lambda rows: len({r["owner"] for r in rows}) <= {{ most }})
    """

    def allows(self, items: list[Record], bin_type: Record, params: Params) -> bool:
        return len({item["owner"] for item in items}) <= int(params["most"])


class Grades(_BinRule):
    title = "similar {{ grade }}"
    choices = {"spread": (15, 18, 20)}
    wordings = (
        "Within a {{ bin }}, the highest and the lowest `grade` differ by {{ spread }} at most.",
        """Two {{ item }}s may share a {{ bin }} only if their `grade`s are no more than
        {{ spread }} apart. Exactly {{ spread }} is allowed.""",
        """For each {{ bin }} there must be some number g such that all its {{ item }}s have a
        `grade` from g to g + {{ spread }}, both included.""",
    )
    code = """
        for put in contents:
            lowest = model.new_int_var(0, max(items[i]["grade"] for i in put), "lowest")
            for i in put:
                above = items[i]["grade"] - lowest
                model.add_linear_constraint(above, 0, {{ spread }}).only_enforce_if(put[i])
        tests.append(lambda rows: np.ptp([r["grade"] for r in rows]) <= {{ spread }})
    """

    def allows(self, items: list[Record], bin_type: Record, params: Params) -> bool:
        grades = [item["grade"] for item in items]
        return bool(max(grades) - min(grades) <= params["spread"])
