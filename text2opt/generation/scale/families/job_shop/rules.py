"""The side rules of the job shop. Each can be met by waiting, so a schedule is easy to find."""

import math

from text2opt.generation.rules.rule import Params, State
from text2opt.generation.scale.families.job_shop.planting import LONGEST_AIRING
from text2opt.generation.scale.families.job_shop.timeline import overloaded_times
from text2opt.generation.scale.family import ScaleRule
from text2opt.plans.audit import RuleCheck


class Release(ScaleRule):
    title = "release times"
    wordings = (
        "No operation of a {{ job }} may start before the {{ job }}'s `release` minute.",
        """A {{ job }} becomes available at its `release`. Its first operation may start in that
        very minute, or later.""",
        "Start each {{ job }}'s first operation at or after the minute given as its `release`.",
    )
    code = """
        for j, route in routes.items():
            model.add(start[route[0]] >= jobs[j]["release"])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for job, route in state.routes.items():
            is_released = state.start[route[0]] >= state.jobs[job]["release"]
            check.require(is_released, f"{state.words.job} {job}")


class Lateness(ScaleRule):
    title = "lateness"
    choices = {"weight": (1, 2, 3)}
    wordings = (
        """A {{ job }} may end after its `due` minute, but each minute by which its last operation
        ends later than that adds {{ weight }} to the objective. Ending early earns nothing.""",
        """For every {{ job }}, add {{ weight }} times its lateness to the objective. Lateness is
        the end of its last operation less its `due`, or 0 if that is negative.""",
        """`due` is a soft deadline for the end of a {{ job }}'s last operation. Add up the minutes
        by which the deadlines are overrun, multiply by {{ weight }}, and add that to the objective.
        A {{ job }} that is on time or early counts 0.""",
    )
    code = """
        for j, route in routes.items():
            late = model.new_int_var(0, horizon, f"late_{j}")
            model.add(late >= end[route[-1]] - jobs[j]["due"])
            objective += {{ weight }} * late
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for job, route in state.routes.items():
            check.add(params["weight"] * max(0, state.end[route[-1]] - state.jobs[job]["due"]))


class Resting(ScaleRule):
    title = "resting"
    wordings = (
        """After an operation, the {{ job }} must rest for that operation's `rest` minutes before
        its transfer begins, so the two times add up. It occupies no {{ machine }} meanwhile.""",
        """The least time from the end of an operation to the start of the {{ job }}'s next one is
        the transfer time plus the `rest` of the earlier operation. The {{ machine }} is free for
        other work during the rest.""",
        """Some operations have a `rest` above 0. The {{ job }} then lies aside for so many minutes
        once that operation ends, away from any {{ machine }}, and only then is it transferred.""",
    )
    code = """
        for o in delay:
            delay[o] += operations[o]["rest"]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for earlier, later, arrival in state.moves:
            is_rested = state.start[later] >= arrival + state.operations[earlier]["rest"]
            check.require(is_rested, f"after operation {earlier}")


class Airing(ScaleRule):
    title = "airing"
    choices = {"minutes": (60, 90, LONGEST_AIRING)}
    wordings = (
        """When an operation whose `kind` is `dirty` ends, no `delicate` operation may start on that
        {{ machine }} until {{ minutes }} minutes have passed. Other kinds may run meanwhile.""",
        """If a `delicate` operation (see `kind`) comes anywhere after a `dirty` one on the same
        {{ machine }}, it must start at least {{ minutes }} minutes after the dirty one ends. It
        makes no difference whether the {{ machine }} works or stands idle in between.""",
        """A {{ machine }} is unfit for operations of `kind` `delicate` for {{ minutes }} minutes
        from the end of each `dirty` operation on it. It stays fit for all other operations.""",
    )
    code = """
        for queue in queues.values():
            delicate = [interval[o] for o in queue if operations[o]["kind"] == "delicate"]
            for o in queue:
                if operations[o]["kind"] == "dirty":
                    airing = model.new_fixed_size_interval_var(end[o], {{ minutes }}, f"airing_{o}")
                    model.add_no_overlap([airing, *delicate])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for machine, sequence in state.sequences.items():
            aired = -math.inf
            for name in sequence:
                if state.operations[name]["kind"] == "delicate":
                    place = f"operation {name} on {state.words.machine} {machine}"
                    check.require(state.start[name] >= aired, place)
                elif state.operations[name]["kind"] == "dirty":
                    aired = max(aired, state.end[name] + params["minutes"])


class Service(ScaleRule):
    title = "servicing"
    wordings = (
        """Each {{ machine }} is serviced from its `service_start` to its `service_end`. Each of its
        operations must end by the former, or start at or after the latter.""",
        """No operation may run on a {{ machine }} between its `service_start` and `service_end`,
        nor be paused for that time. One may end exactly at `service_start`, and one may start
        exactly at `service_end`.""",
        """Treat the time from `service_start` to `service_end` as a fixed booking of the
        {{ machine }}. Operations may touch it at either end, but may not overlap or span it.""",
    )
    code = """
        for m, row in machines.items():
            length = row["service_end"] - row["service_start"]
            service = model.new_fixed_size_interval_var(row["service_start"], length, "service")
            bookings[m].append(service)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, row in state.operations.items():
            machine = state.machines[row["machine"]]
            is_before = state.end[name] <= machine["service_start"]
            place = f"operation {name} on {state.words.machine} {row['machine']}"
            check.require(is_before or state.start[name] >= machine["service_end"], place)


class Crew(ScaleRule):
    title = "{{ worker }}s"
    wordings = (
        """An operation with `attended` = 1 needs one {{ worker }} from its start to its end. There
        are `crew` of them. Any can attend any operation, and they change over in no time.""",
        """At no moment may more than `crew` operations with `attended` = 1 be running, as each
        takes a {{ worker }}. One that ends at a minute does not overlap one that starts then.""",
        """We have only `crew` {{ worker }}s, which caps how many operations with `attended` = 1 run
        at once across the site. A {{ worker }} is free again as soon as an operation ends.""",
    )
    code = """
        attended = [interval[o] for o, row in operations.items() if row["attended"]]
        model.add_cumulative(attended, [1] * len(attended), site["main"]["crew"])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        uses = ((state.start[o], state.end[o], r["attended"]) for o, r in state.operations.items())
        for minute in overloaded_times(uses, state.site["main"]["crew"]):
            check.require(False, f"minute {minute}")
