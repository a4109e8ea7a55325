"""Winner determination in a combinatorial auction, which is weighted set packing."""

from collections import Counter
from typing import Any

from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State, Terms
from text2opt.generation.rules.tables import Data, Table
from text2opt.generation.scale.families.auction import rules as side_rules
from text2opt.generation.scale.families.auction.planting import plant_bids
from text2opt.generation.scale.family import Planted, ScaleFamily
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Fields, ListOf, OneOf


class Auction(ScaleFamily):
    """Accept bids on bundles of lots, with no lot sold twice."""

    summary = "Accept bids on bundles of lots, for the most revenue."
    maximise = True
    sizes = {
        "example": {"lots": (12, 14), "bids_per_lot": (3, 3)},
        "small": {"lots": (36, 44), "bids_per_lot": (18, 20)},
        "medium": {"lots": (190, 210), "bids_per_lot": (38, 42)},
        "large": {"lots": (880, 920), "bids_per_lot": (38, 42)},
    }
    limits = {"lots": (12, 3000), "bids_per_lot": (2, 60)}
    size_wording = (
        "{{ lots }} {{ lot }}s and {{ lots * bids_per_lot * 5 // 22 }} bids, each for up to 5 "
        "{{ lot }}s"
    )
    settings = trades(
        "lot",
        spectrum=("Our agency is auctioning local radio licences.", "licence"),
        timber=("The state forest is selling this year's felling rights.", "stand"),
        billboards=("We let advertising space through a yearly sealed auction.", "panel"),
        seabed=("The ministry is leasing seabed for wind farms.", "block"),
        receiver=("As receivers, we are selling a failed group's equipment.", "machine"),
    )
    tables = (
        Table(
            "lots", "a {{ lot }}", key=["lot"], columns={"lot": "its name", "region": "its region"}
        ),
        Table(
            "bids",
            "a bid",
            key=["bid"],
            columns={
                "bid": "its name",
                "bidder": "the firm that made it",
                "lots": "the {{ lot }}s that it asks for, separated by spaces",
                "amount": "what it offers for all of them together, in dollars",
                "day": "the day on which they would be handed over",
                "hours": "the staff hours that the handover would take",
                "export": "1 if it is made for a client abroad, else 0",
                "agent": "the agent who filed it",
            },
        ),
        Table(
            "bidders",
            "a bidder",
            key=["bidder"],
            columns={
                "bidder": "its name",
                "most_wins": "the number of contracts that it registered for",
                "credit": "its bank guarantee, in dollars",
            },
        ),
        Table(
            "days",
            "a day",
            key=["day"],
            columns={"day": "its number", "crew_hours": "the staff hours on the rota"},
        ),
        Table(
            "regions",
            "a region",
            key=["region"],
            columns={"region": "its name", "export_quota": "the export permits that it holds"},
        ),
    )
    wordings = (
        """
        Choose which bids to accept. A bid is accepted whole or not at all: it gets all its `lots`
        and pays its `amount`. No {{ lot }} may be in two accepted bids, and any may stay unsold,
        which earns nothing. A bidder may win several bids. Maximise the total `amount` accepted.
        """,
        """
        Each bid offers one `amount` for a bundle of {{ lot }}s, and cannot be split. We want the
        set of bids with the highest total `amount` in which each {{ lot }} is sold at most once.
        Unsold {{ lot }}s neither cost nor earn anything, and one firm can win several bids.
        """,
        """
        Pick the winning bids so that our revenue, the sum of their `amount`, is as high as
        possible. Winners take exactly the `lots` that they list, so two bids that share a {{ lot }}
        cannot both win. We need not sell everything, and a firm may win more than once.
        """,
    )
    plan_wording = """
        - `accepted`: a list of the `bid` names that are accepted, each once, in any order.
    """
    rules = rules_in(side_rules)
    imports = """
        import time
        from collections import defaultdict

        from ortools.sat.python import cp_model
    """
    opening = """
        model = cp_model.CpModel()
        accept = {b: model.new_bool_var(f"accept_{b}") for b in bids}
        wanted_by = {lot: [] for lot in lots}
        for b in bids:
            for lot in bids[b]["lots"].split():
                wanted_by[lot].append(b)

        def grouped(column):
            groups = defaultdict(list)
            for b in bids:
                groups[bids[b][column]].append(b)
            return groups
    """
    closing = """
        # No {{ lot }} is sold twice
        for rivals in wanted_by.values():
            model.add_at_most_one(accept[b] for b in rivals)
        model.maximize(sum(bids[b]["amount"] * accept[b] for b in bids))
    """
    planning = """
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 2
        if len(lots) > 100:  # too many for a proof, and local search finds better plans
            solver.parameters.use_ls_only = solver.parameters.interleave_search = True
        solver.parameters.max_time_in_seconds = max(1, 12 - time.process_time())
        plan = {}
        if solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            plan = {"accepted": [b for b in bids if solver.value(accept[b])]}
    """

    def sample(self, draw: Draw) -> Planted:
        return plant_bids(draw)

    def bound(self, data: Data, certificate: Any, terms: Terms) -> float:
        """The Lagrangian bound, with the certificate's price on each lot.

        A bid pays its lots' prices plus a surplus. No lot is sold twice, so at prices of 0 or more
        the revenue is at most all prices plus all positive surpluses.
        """
        prices = {lot: max(0, certificate.get(lot, 0)) for lot in data["lots"]}
        surpluses = (
            bid["amount"] - sum(prices[lot] for lot in bid["lots"].split())
            for bid in data["bids"].values()
        )
        return float(sum(prices.values()) + sum(max(0, surplus) for surplus in surpluses))

    def shape(self, data: Data) -> Fields:
        return Fields({"accepted": ListOf(OneOf(data["bids"]), distinct=True)})

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """Look up the accepted bids."""
        state.winners = [state.bids[name] for name in state.accepted]

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        """Test that no lot is sold twice, and add the revenue."""
        once = audit.rule("sold_once", "Sold at most once")
        sales = Counter(lot for bid in state.winners for lot in bid["lots"].split())
        for lot, count in sales.items():
            once.at_most(count, 1, f"{state.words.lot} {lot}")
        audit.objective += sum(bid["amount"] for bid in state.winners)
