"""The side rules of `auction`. Each limits the accepted bids, so accepting none is feasible."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from text2opt.generation.family import Draw
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Record
from text2opt.generation.scale.family import Planted, ScaleRule
from text2opt.plans.audit import RuleCheck


def _winners(planted: Planted) -> list[Record]:
    accepted = set(planted.plan["accepted"])
    return [bid for bid in planted.tables["bids"] if bid["bid"] in accepted]


class Quota(ScaleRule):
    """Accepted bids use up a limit that stands in each row of a table."""

    table: ClassVar[str]
    key: ClassVar[str]
    limit: ClassVar[str]
    step: ClassVar[int] = 1
    """A limit is raised in whole steps, so that it does not tell the planted plan's exact use."""

    def uses(self, bid: Record, lots: Mapping[str, Record]) -> Iterator[tuple[Any, int]]:
        """The key of each row that the bid draws on, and how much it takes."""
        raise NotImplementedError

    def _totals(self, bids: list[Record], lots: Mapping[str, Record]) -> Counter[Any]:
        totals: Counter[Any] = Counter()
        for bid in bids:
            for key, amount in self.uses(bid, lots):
                totals[key] += amount
        return totals

    def fit(self, draw: Draw, planted: Planted, params: Params) -> None:
        used = self._totals(_winners(planted), {row["lot"]: row for row in planted.tables["lots"]})
        for row in planted.tables[self.table]:
            while row[self.limit] < used[row[self.key]]:
                row[self.limit] += self.step * draw.random.randint(1, 2)

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        rows = getattr(state, self.table)
        for key, total in self._totals(state.winners, state.lots).items():
            check.at_most(total, rows[key][self.limit], f"{self.key} {key}")


class MostWins(Quota):
    """A bidder wins a limited number of bids."""

    title = "wins per bidder"
    wordings = (
        "Accept no more bids from a bidder than its `most_wins`.",
        "A bidder's `most_wins` caps the number of its accepted bids, whatever their size.",
        "For each `bidder`, the count of accepted bids may reach `most_wins` but not pass it.",
    )
    code = """
        for bidder, own in grouped("bidder").items():
            model.add(sum(accept[b] for b in own) <= bidders[bidder]["most_wins"])
    """
    table, key, limit = "bidders", "bidder", "most_wins"

    def uses(self, bid: Record, lots: Mapping[str, Record]) -> Iterator[tuple[Any, int]]:
        yield bid["bidder"], 1


class Credit(Quota):
    """A bidder's spending is limited."""

    title = "credit limits"
    wordings = (
        "The `amount`s of a bidder's accepted bids may add up to its `credit` at most.",
        "No bidder may owe us more than its `credit`, summed over its accepted bids' `amount`.",
        "For each `bidder`, the total `amount` accepted may reach `credit` but not pass it.",
    )
    code = """
        for bidder, own in grouped("bidder").items():
            model.add(sum(bids[b]["amount"] * accept[b] for b in own) <= bidders[bidder]["credit"])
    """
    table, key, limit, step = "bidders", "bidder", "credit", 2000

    def uses(self, bid: Record, lots: Mapping[str, Record]) -> Iterator[tuple[Any, int]]:
        yield bid["bidder"], bid["amount"]


class Handover(Quota):
    """Each day has limited staff time."""

    title = "handover days"
    wordings = (
        "The `hours` of the accepted bids with the same `day` may add up to that day's "
        "`crew_hours` at most.",
        "An accepted bid takes its `hours` of staff time on its `day`, which cannot be moved. No "
        "day may need more than its `crew_hours`.",
        "For each `day`, the total `hours` of its accepted bids must not exceed `crew_hours`.",
    )
    code = """
        for day, due in grouped("day").items():
            model.add(sum(bids[b]["hours"] * accept[b] for b in due) <= days[day]["crew_hours"])
    """
    table, key, limit, step = "days", "day", "crew_hours", 5

    def uses(self, bid: Record, lots: Mapping[str, Record]) -> Iterator[tuple[Any, int]]:
        yield bid["day"], bid["hours"]


class ForeignQuota(Quota):
    """Each region sells a limited number of lots abroad."""

    title = "foreign quota"
    wordings = (
        "In each region, at most `export_quota` of its {{ lot }}s may go to accepted bids whose "
        "`export` is 1.",
        "Every {{ lot }} in an accepted bid with an `export` of 1 counts once against the "
        "`export_quota` of that {{ lot }}'s `region`. No quota may be exceeded.",
        "For each `region`, count its {{ lot }}s that are sold through bids with `export` 1. The "
        "count may reach `export_quota` but not pass it.",
    )
    code = """
        exported = defaultdict(list)
        for lot, rivals in wanted_by.items():
            exported[lots[lot]["region"]] += [accept[b] for b in rivals if bids[b]["export"]]
        for region, sales in exported.items():
            model.add(sum(sales) <= regions[region]["export_quota"])
    """
    table, key, limit, step = "regions", "region", "export_quota", 2

    def uses(self, bid: Record, lots: Mapping[str, Record]) -> Iterator[tuple[Any, int]]:
        return ((lots[lot]["region"], bid["export"]) for lot in bid["lots"].split())


class AgentDiary(ScaleRule):
    """An agent attends one handover a day."""

    title = "agents' diaries"
    wordings = (
        "No two accepted bids may have both the same `agent` and the same `day`.",
        "An `agent` can close only one accepted bid on any one `day`. Neither can be changed.",
        "Of the bids that share an `agent` and a `day`, accept at most one.",
    )
    code = """
        for represented in grouped("agent").values():
            for day in days:
                model.add_at_most_one(accept[b] for b in represented if bids[b]["day"] == day)
    """

    def fit(self, draw: Draw, planted: Planted, params: Params) -> None:
        taken: set[tuple[str, int]] = set()
        for bid in _winners(planted):
            while (bid["agent"], bid["day"]) in taken:
                bid["agent"] = draw.random.choice(planted.tables["bids"])["agent"]
            taken.add((bid["agent"], bid["day"]))

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        meetings = Counter((bid["agent"], bid["day"]) for bid in state.winners)
        for (agent, day), count in meetings.items():
            check.at_most(count, 1, f"agent {agent}, day {day}")
