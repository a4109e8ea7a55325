"""Facility location under three policies: on how many sites, on which pairs, and on their loads."""

import math
from itertools import product
from random import Random
from typing import Annotated, ClassVar

from text2opt.generation.families.facility_location import FacilityLocation, SiteData, draw_sites
from text2opt.generation.families.modified_facility_location import checker
from text2opt.generation.family import Draw, Family
from text2opt.generation.outcomes import UnprovedError
from text2opt.generation.program import Edit, Kind
from text2opt.generation.schema import About, Data
from text2opt.generation.solving import solved

ALTERNATIVES = (
    ("max_open", "budget_cap"),
    ("facility_linking", "anti_affinity"),
    ("min_throughput", "demand_cap"),
)
"""A problem has one modifier from each pair."""

Loads = dict[int, int]
"""What each open facility ships."""


class ModifierParams(Data):
    max_open_K: Annotated[int | None, About("Most facilities that may be open.")] = None  # noqa: N815
    budget_cap_B: Annotated[int | None, About("Most that fixed costs may total.")] = None  # noqa: N815
    linking_pair: Annotated[
        list[int] | None,
        About("Facilities [a, b]: a may be open only if b is.", refers="facility"),
    ] = None
    anti_affinity_pair: Annotated[
        list[int] | None, About("Two facilities that may not both be open.", refers="facility")
    ] = None
    min_throughput_T: Annotated[int | None, About("Least that an open facility ships.")] = None  # noqa: N815
    demand_cap_P: Annotated[  # noqa: N815
        int | None, About("Most that one facility ships, in percent of total demand.")
    ] = None


class ModifiedFacilityLocationData(SiteData):
    modifiers: Annotated[list[str], About("The further rules that apply.", shown=True)]
    modifier_params: ModifierParams


class ModifiedFacilityLocation(Family):
    summary = "Choose sites under three further policies that interact (MILP)."
    schema = ModifiedFacilityLocationData
    sizes = {"small": {"n_facilities": (6, 9), "n_customers": (8, 16)}}
    limits = {"n_facilities": (5, 20), "n_customers": (5, 60)}
    held_out = ({"budget_cap", "anti_affinity"}, {"facility_linking", "min_throughput"})
    edits = (
        *(edit for edit in FacilityLocation.edits if edit.rule != "all_or_none"),
        Edit("share_of_total_demand", Kind.DERIVED, "sum(demand) / 100", "sum(capacity) / 100"),
    )
    checker: ClassVar = checker
    plan_wording = FacilityLocation.plan_wording
    planning = FacilityLocation.planning

    def rule_sets(self) -> list[frozenset[str]]:
        return [frozenset(rules) for rules in product(*ALTERNATIVES)]

    def sample(self, draw: Draw) -> ModifiedFacilityLocationData:
        # Cheap, roomy sites: more would open than are needed, which leaves room for the policies.
        sites = draw_sites(draw, spare=3.0, fixed_costs=(100, 500))
        data = ModifiedFacilityLocationData(
            **dict(sites), modifiers=[], modifier_params=ModifierParams()
        )
        # Modifiers drawn blindly seldom all matter, so each is set to forbid the best plan so far.
        for name in self.program.side_rules:
            if name in draw.rules:
                _forbid(self._best_loads(data), name, data, draw.random)
                data.modifiers.append(name)
        return data

    def _best_loads(self, data: ModifiedFacilityLocationData) -> Loads:
        instance = data.instance()
        try:
            with solved(self.program.solution(instance), instance) as model:
                plan = dict(zip(model.getAttr("VarName"), model.getAttr("X"), strict=True))
        except UnprovedError:
            # The draw will be rejected, so any plan will do.
            return dict(enumerate(data.facility_capacities))
        return {
            i: round(sum(plan[f"ship[{i},{j}]"] for j in range(data.n_customers)))
            for i in range(data.n_facilities)
            if plan[f"open[{i}]"] > 0.5
        }


def _forbid(loads: Loads, name: str, data: ModifiedFacilityLocationData, random: Random) -> None:
    params, demand = data.modifier_params, sum(data.customer_demands)
    mean = demand / len(loads)
    # Open facilities first, and closed ones last.
    order = random.sample(range(data.n_facilities), data.n_facilities)
    order.sort(key=lambda i: i not in loads)
    match name:
        case "max_open":
            params.max_open_K = max(2, len(loads) - 1)
        case "budget_cap":
            spent = sum(data.fixed_costs[i] for i in loads)
            params.budget_cap_B = 10 * round(spent * random.uniform(0.7, 0.9) / 10)
        case "facility_linking":
            params.linking_pair = [order[0], order[-1]]
        case "anti_affinity":
            params.anti_affinity_pair = sorted(order[:2])
        case "min_throughput":
            params.min_throughput_T = math.ceil(_towards(min(loads.values()), mean, random))
        case "demand_cap":
            params.demand_cap_P = int(100 * _towards(max(loads.values()), mean, random) / demand)


def _towards(load: int, mean: float, random: Random) -> float:
    return load + (mean - load) * random.uniform(0.25, 0.6)
