"""Checks what a relief plan ships each day, and the vehicles that carry it."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from text2opt.plans.audit import Audit
from text2opt.plans.shapes import AMOUNT, Fields, array


def plan_shape(instance: Any) -> Fields:
    """See `Checker`."""
    routes, days = (instance["n_depots"], instance["n_units"]), instance["n_days"]
    ship = array(AMOUNT, *routes, instance["n_supplies"], days)
    return Fields({"ship": ship, "vehicles": array(AMOUNT, *routes, days)})


def check_plan(instance: Any, plan: Mapping[str, Any], audit: Audit) -> None:
    """See `Checker`."""
    _check_stock(instance, plan["ship"], audit)
    _check_deliveries(instance, plan["ship"], audit)
    _check_vehicles(instance, plan, audit)


def _axes(instance: Any, *names: str) -> Iterator[tuple[int, ...]]:
    return product(*(range(instance[f"n_{name}"]) for name in names))


def _check_stock(instance: Any, ship: Any, audit: Audit) -> None:
    stock = audit.rule("stock", "A depot ships no more than it has in stock")
    lapses = "stock_carries_over" not in instance and audit.premise(
        "stock_lapses", "Stock is not kept for later days"
    )
    for d, k in _axes(instance, "depots", "supplies"):
        left = 0.0
        for t, arriving in enumerate(instance["depot_supplies"][d][k]):
            place = f"depot {d}, supply {k}, day {t}"
            sent = sum(to_unit[k][t] for to_unit in ship[d])
            left = arriving if lapses else left + arriving
            if sent:
                stock.at_most(sent, left, place)
            left -= sent


def _check_deliveries(instance: Any, ship: Any, audit: Audit) -> None:
    service = None
    if "min_service_percent" in instance:
        service = audit.rule("min_service_percent", "Least share of a demand that is delivered")
    for u, k, t in _axes(instance, "units", "supplies", "days"):
        demand = instance["demands"][u][k][t]
        delivered = sum(from_depot[u][k][t] for from_depot in ship)
        audit.objective += instance["penalty_costs"][k] * max(0, demand - delivered)
        if service:
            least = demand * instance["min_service_percent"] / 100
            service.at_least(delivered, least, f"unit {u}, supply {k}, day {t}")


def _check_vehicles(instance: Any, plan: Mapping[str, Any], audit: Audit) -> None:
    whole = audit.rule("whole_vehicles", "Vehicles are whole numbers")
    capacity = audit.rule("vehicle_capacity", "The cargo fits in the vehicles")
    by_volume = audit.premise("cargo_volume", "Cargo counts by its volume")
    leaving = [[0.0] * instance["n_days"] for _ in plan["vehicles"]]
    for d, u, t in _axes(instance, "depots", "units", "days"):
        count = whole.whole(plan["vehicles"][d][u][t], place := _route(d, u, t))
        cargo = [by_day[t] for by_day in plan["ship"][d][u]]
        volume = sum(size * cargo[k] for k, size in enumerate(instance["supply_volumes"]))
        hold = instance["vehicle_capacity"]
        capacity.at_most(volume if by_volume else sum(cargo), count * hold, place, big_m=hold)
        leaving[d][t] += count
        audit.objective += instance["transport_costs"][d][u] * sum(cargo)
        if count:
            audit.objective += count * instance["vehicle_cost"] + instance["risk_costs"][d][u]

    rule = audit.rule("fleet", "Most vehicles on one day")
    for t, by_depot in enumerate(zip(*leaving, strict=True)):
        rule.at_most(sum(by_depot), instance["total_vehicles"], f"day {t}")
    if "closed_routes" in instance:
        rule = audit.rule("closed_routes", "No vehicle takes a closed route")
        for d, u, t in instance["closed_routes"]:
            rule.at_most(plan["vehicles"][d][u][t], 0, _route(d, u, t))
    if "depot_dispatch_limits" in instance:
        rule = audit.rule("depot_dispatch_limits", "Most vehicles that leave a depot on one day")
        for d, t in _axes(instance, "depots", "days"):
            rule.at_most(leaving[d][t], instance["depot_dispatch_limits"][d], f"depot {d}, day {t}")


def _route(depot: int, unit: int, day: int) -> str:
    return f"depot {depot}, unit {unit}, day {day}"
