"""Checks how many people of each staff type a plan pays for at each station."""

import math
from collections.abc import Mapping
from typing import Any

from text2opt.plans.audit import Audit, exceeds
from text2opt.plans.shapes import AMOUNT, Fields, array

_STANDARDS = {
    "min_staff": "Fewest people on duty",
    "utilization": "Most of their time that those on duty are busy",
    "service_level": "Enough arrivals are served within the acceptable wait",
    "max_mean_wait_seconds": "Longest mean wait",
}


def plan_shape(instance: Any) -> Fields:
    """See `Checker`."""
    return Fields({"staff": array(AMOUNT, instance["n_staff_types"], instance["n_stations"])})


def check_plan(instance: Any, plan: Mapping[str, Any], audit: Audit) -> None:
    """See `Checker`."""
    whole = audit.rule("whole_roster", "People are whole numbers")
    teams = [
        {s: people for s, x in enumerate(row) if x and (people := whole.whole(x, _place(k, s)))}
        for k, row in enumerate(plan["staff"])
    ]
    staffed = audit.rule("one_team", "Every station has a team")
    unmixed = audit.rule("single_type", "A station's team is of one staff type")
    qualified = audit.rule("qualification", "A staff type works only where it can")
    for s in range(instance["n_stations"]):
        types = [k for k, sizes in enumerate(teams) if s in sizes]
        staffed.require(types, f"station {s}")
        unmixed.require(len(types) <= 1, f"station {s}")
        for k in types:
            qualified.require(able := instance["handling_times"][k][s] > 0, _place(k, s))
            if able and len(types) == 1:
                _check_team(instance, k, s, teams[k][s], audit)

    rule = audit.rule("availability", "Most people of a staff type")
    for k, sizes in enumerate(teams):
        rule.at_most(sum(sizes.values()), instance["available_staff"][k], f"staff type {k}")
        audit.objective += instance["hourly_costs"][k] * sum(sizes.values())
        if sizes and "overhead_costs" in instance:
            audit.objective += instance["overhead_costs"][k]
    if "max_stations_per_type" in instance:
        rule = audit.rule("max_stations_per_type", "Most stations that one staff type works at")
        for k, sizes in enumerate(teams):
            rule.at_most(len(sizes), instance["max_stations_per_type"], f"staff type {k}")


def _place(staff_type: int, station: int) -> str:
    return f"staff type {staff_type}, station {station}"


def _check_team(instance: Any, k: int, s: int, paid: float, audit: Audit) -> None:
    on_duty, absent = paid, instance.get("shrinkage_percent")
    if absent and audit.premise(
        "shrinkage_percent", "Enough people remain on duty after shrinkage"
    ):
        of_paid = audit.premise("roster_size", "Shrinkage is a share of those who are paid")
        on_duty = paid * (100 - absent) // 100 if of_paid else paid * 100 // (100 + absent)
    queueing = audit.premise("erlang_c", "Arrivals who find everyone busy join a queue")
    for name, holds in _standards_met(instance, k, s, int(on_duty), queueing).items():
        audit.rule(name, _STANDARDS[name]).require(holds, f"station {s}")


def _standards_met(instance: Any, k: int, s: int, servers: int, queueing: bool) -> dict[str, bool]:
    """Whether so many people of type k on duty meet each standard of station s."""
    seconds_each = 60 * instance["handling_times"][k][s]
    busy = instance["arrival_rates"][s] * seconds_each / 3600
    in_time, mean_wait = 0.0, math.inf  # those of a queue that grows without end
    if servers > busy:
        delayed, mean_delay = _erlang_c(servers, busy), seconds_each / (servers - busy)
        if not queueing:  # Erlang B, from Erlang C
            delayed *= (servers - busy) / (servers - busy * delayed)
        in_time = 1 - delayed * math.exp(-instance["answer_seconds"][s] / mean_delay)
        mean_wait = delayed * mean_delay
    met = {
        "min_staff": servers >= instance["min_staff_per_station"][s],
        "utilization": not exceeds(100 * busy, servers * instance["max_utilization_percents"][s]),
        "service_level": not exceeds(instance["service_percents"][s], 100 * in_time),
    }
    if "max_mean_wait_seconds" in instance:
        met["max_mean_wait_seconds"] = not exceeds(mean_wait, instance["max_mean_wait_seconds"])
    return met


def _erlang_c(servers: int, busy: float) -> float:
    """The chance that an arrival waits, from the weights of the queue's states.

    The state in which just every server is busy has weight 1.
    """
    weight, some_idle = 1.0, 0.0
    for present in range(servers, 0, -1):
        weight *= present / busy
        some_idle += weight
        if some_idle > 1e18:  # so that a huge team is checked at once
            return 0.0
    all_busy = servers / (servers - busy)
    return all_busy / (all_busy + some_idle)
