"""Checks the mode and the start time of each activity of a project."""

from collections.abc import Mapping
from typing import Any

from text2opt.plans.audit import Audit, exceeds, snapped
from text2opt.plans.shapes import AMOUNT, Fields, OneOf, array


def plan_shape(instance: Any) -> Fields:
    """See `Checker`."""
    count, mode = instance["n_activities"], OneOf(range(instance["n_modes"]))
    return Fields({"mode": array(mode, count), "start": array(AMOUNT, count)})


def check_plan(instance: Any, plan: Mapping[str, Any], audit: Audit) -> None:
    """See `Checker`."""
    modes, starts = list(enumerate(plan["mode"])), list(map(snapped, plan["start"]))
    ends = [starts[i] + instance["mode_durations"][i][m] for i, m in modes]
    audit.objective += max(ends)
    cost = sum(instance["mode_costs"][i][m] for i, m in modes)
    audit.rule("budget", "Budget for the chosen modes").at_most(cost, instance["budget"])
    _check_times(instance, starts, ends, audit)

    # Use rises only when an activity starts.
    rule = audit.rule("resources", "Most of a resource in use at any moment")
    all_count = audit.premise("resources_beyond_pairs", "The use of three or more adds up too")
    for now in sorted(set(starts)):
        running = [(i, m) for i, m in modes if starts[i] <= now and exceeds(ends[i] - now, 0)]
        for r, capacity in enumerate(instance["resource_capacities"]):
            held = sorted(instance["mode_resource_requirements"][i][m][r] for i, m in running)
            rule.at_most(
                sum(held if all_count else held[-2:]), capacity, f"resource {r}, time {now:g}"
            )


def _check_times(instance: Any, starts: list[float], ends: list[float], audit: Audit) -> None:
    rule = audit.rule("precedence", "An activity starts after its predecessor ends")
    for a, b in instance["precedences"]:
        rule.at_least(starts[b] - ends[a], 0, f"activities {a} and {b}")
    if "release_dates" in instance:
        rule = audit.rule("release_dates", "Earliest start of an activity")
        for i, earliest in instance["release_dates"]:
            rule.at_least(starts[i], earliest, f"activity {i}")
    if "deadlines" in instance:
        rule = audit.rule("deadlines", "Latest end of an activity")
        for i, latest in instance["deadlines"]:
            rule.at_most(ends[i], latest, f"activity {i}")
    if "min_lags" in instance:
        rule = audit.rule("min_lags", "Least time from one activity's end to another's start")
        for a, b, least in instance["min_lags"]:
            rule.at_least(starts[b] - ends[a], least, f"activities {a} and {b}")
    if "max_lags" in instance:
        rule = audit.rule("max_lags", "Most time from one activity's end to another's start")
        for a, b, most in instance["max_lags"]:
            rule.at_most(starts[b] - ends[a], most, f"activities {a} and {b}")
