"""Checks vehicles' routes by driving each one, starting every service as early as it may."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Fields, ListOf, OneOf


def plan_shape(instance: Any) -> Fields:
    """See `Checker`."""
    return Fields({"routes": ListOf(ListOf(OneOf(range(instance["n_customers"]))))})


def check_plan(instance: Any, plan: Mapping[str, Any], audit: Audit) -> None:
    """See `Checker`."""
    routes = {number: route for number, route in enumerate(plan["routes"]) if route}
    visits = Counter(customer for route in routes.values() for customer in route)
    rule = audit.rule("arrive", "Every customer is visited exactly once")
    for customer in range(instance["n_customers"]):
        rule.require(visits[customer] == 1, f"customer {customer}")
    rule = audit.rule("capacity", "Most that one vehicle carries")
    for number, route in routes.items():
        load = sum(instance["customer_demands"][customer] for customer in route)
        rule.at_most(load, instance["vehicle_capacity"], f"route {number}")
    _drive(instance, routes, audit)

    if "n_vehicles" in instance:
        audit.rule("n_vehicles", "Most vehicles").at_most(len(routes), instance["n_vehicles"])
    if "closed_roads" in instance:
        rule = audit.rule("closed_roads", "No vehicle takes a closed road")
        legs = {frozenset(leg) for route in routes.values() for leg in pairwise(route)}
        for a, b in instance["closed_roads"]:
            rule.require(frozenset((a, b)) not in legs, f"customers {a} and {b}")
    if "first_stop" in instance:
        first = instance["first_stop"]
        rule = audit.rule("first_stop", "A customer comes first on its route")
        rule.require(all(first not in route[1:] for route in routes.values()), f"customer {first}")
    if "kept_apart" in instance:
        a, b = instance["kept_apart"]
        rule = audit.rule("kept_apart", "Two customers need different vehicles")
        together = any(a in route and b in route for route in routes.values())
        rule.require(not together, f"customers {a} and {b}")


def _drive(instance: Any, routes: Mapping[int, list[int]], audit: Audit) -> None:
    in_window = audit.rule("window_closes", "Service starts within the customer's time window")
    back = audit.rule("back_by_closing", "A vehicle is back before the depot closes")
    waits = audit.premise("window_opens", "A vehicle waits until the time window opens")
    serves = audit.premise("service_time", "Serving a customer takes time")
    exact = audit.premise("unrounded_distance", "Distances are not rounded")
    (opening, closing), *windows = instance["time_windows"]
    depot = complex(*instance["depot_coordinates"])
    for number, route in routes.items():
        stops = [depot, *(complex(*instance["customer_coordinates"][c]) for c in route), depot]
        legs = [abs(b - a) if exact else round(abs(b - a)) for a, b in pairwise(stops)]
        clock = opening
        for customer, leg in zip(route, legs, strict=False):
            earliest, latest = windows[customer]
            clock = max(clock + leg, earliest if waits else 0)
            in_window.at_most(clock, latest, f"route {number}, customer {customer}")
            clock += instance["service_times"][customer] if serves else 0
        back.at_most(clock + legs[-1], closing, f"route {number}")
        audit.objective += instance["vehicle_fixed_cost"] + sum(legs)
