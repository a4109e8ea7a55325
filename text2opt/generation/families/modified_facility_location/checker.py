"""Checks a choice of facilities against the policies that the instance lists."""

from collections.abc import Mapping
from typing import Any

from text2opt.generation.families.facility_location.checker import check_sites
from text2opt.generation.families.facility_location.checker import plan_shape as plan_shape
from text2opt.plans.audit import Audit


def check_plan(instance: Any, plan: Mapping[str, Any], audit: Audit) -> None:
    """See `Checker`."""
    opened = check_sites(instance, plan, audit)
    policies, params = instance["modifiers"], instance["modifier_params"]
    loads = [sum(row) for row in plan["ship"]]
    if "max_open" in policies:
        audit.rule("max_open", "Most open facilities").at_most(sum(opened), params["max_open_K"])
    if "budget_cap" in policies:
        spent = sum(cost * flag for cost, flag in zip(instance["fixed_costs"], opened, strict=True))
        audit.rule("budget_cap", "Budget for fixed costs").at_most(spent, params["budget_cap_B"])
    if "facility_linking" in policies:
        a, b = params["linking_pair"]
        rule = audit.rule("facility_linking", "One facility may be open only if another is")
        rule.require(opened[b] or not opened[a], f"facility {a} without facility {b}")
    if "anti_affinity" in policies:
        a, b = params["anti_affinity_pair"]
        rule = audit.rule("anti_affinity", "Two facilities may not both be open")
        rule.require(not (opened[a] and opened[b]), f"facilities {a} and {b}")
    if "min_throughput" in policies:
        rule = audit.rule("min_throughput", "Least that an open facility ships")
        for i, load in enumerate(loads):
            if opened[i]:
                least = params["min_throughput_T"]
                rule.at_least(load, least, f"facility {i}", big_m=least)
    if "demand_cap" in policies:
        rule = audit.rule("demand_cap", "Largest share of total demand from one facility")
        of_demand = audit.premise("share_of_total_demand", "The share is of demand, not capacity")
        total = sum(instance["customer_demands" if of_demand else "facility_capacities"])
        limit = total * params["demand_cap_P"] / 100
        for i, load in enumerate(loads):
            rule.at_most(load, limit, f"facility {i}")
