"""The side rules of rostering. A roster in which nobody works meets them all."""

from collections.abc import Iterator
from itertools import groupby

from text2opt.generation.rules.rule import Params, State
from text2opt.generation.scale.family import ScaleRule
from text2opt.plans.audit import RuleCheck


def _runs(state: State, *, working: bool) -> Iterator[tuple[int, bool, str]]:
    """For each run of working days or days off: its length, whether it is inner, and its place.

    An inner run includes neither the first day nor the last.
    """
    for person, line in state.roster.items():
        first = 1
        for is_working, run in groupby(shift is not None for shift in line):
            length = len(list(run))
            if is_working == working:
                is_inner = first > 1 and first + length <= len(line)
                yield length, is_inner, f"{state.words.person} {person}, day {first}"
            first += length


class LongestRun(ScaleRule):
    title = "days in a row"
    choices = {"days": (4, 5, 6)}
    wordings = (
        "Nobody works on more than {{ days }} days in a row. Days outside the roster do not count.",
        """Among any {{ days + 1 }} consecutive days of the roster, each {{ person }} has at least
        one without a shift.""",
        """After {{ days }} working days in a row, a {{ person }} must have the next day off. The
        count starts afresh on day 1.""",
    )
    code = """
        for p in staff:
            for first in days[:-{{ days }}]:
                model.add(sum(works[p, first + k] for k in range({{ days + 1 }})) <= {{ days }})
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for length, _, place in _runs(state, working=True):
            check.require(length <= params["days"], place)


class PairedDaysOff(ScaleRule):
    title = "no single day off"
    wordings = (
        """A {{ person }} may not have just one day off between two working days. A single day off
        on the roster's first or last day is fine.""",
        """The pattern work, off, work on three consecutive days of the roster is forbidden for
        every {{ person }}.""",
        """Days off come two or more in a row, unless the break includes the first or the last day
        of the roster, when it may have any length.""",
    )
    code = """
        for p in staff:
            for d in days[1:-1]:
                model.add_bool_or(~works[p, d - 1], works[p, d], ~works[p, d + 1])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for length, is_inner, place in _runs(state, working=False):
            check.require(length > 1 or not is_inner, place)


class PairedWorkdays(ScaleRule):
    title = "no single working day"
    wordings = (
        """A {{ person }} may not work just one day between two days off. A single working day on
        the roster's first or last day is fine.""",
        """The pattern off, work, off on three consecutive days of the roster is forbidden for every
        {{ person }}.""",
        """Working days come two or more in a row, on any shifts, unless the run includes the first
        or the last day of the roster, when it may have any length.""",
    )
    code = """
        for p in staff:
            for d in days[1:-1]:
                model.add_bool_or(works[p, d - 1], ~works[p, d], works[p, d + 1])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for length, is_inner, place in _runs(state, working=True):
            check.require(length > 1 or not is_inner, place)


class Weekends(ScaleRule):
    title = "weekends"
    wordings = (
        """Days 6 and 7, 13 and 14, and so on are weekends. A {{ person }} works a weekend by having
        a shift on one or both of its days, and may do so at most `weekends` times.""",
        """Day 1 is a Monday. For each {{ person }}, count the weeks with a shift that starts on the
        Saturday, the Sunday or both. That count may not pass their `weekends`.""",
        """`weekends` caps the weekends (days 7k - 1 and 7k) on which a {{ person }} starts any
        shift. Working both days counts once, and a Friday shift never counts.""",
    )
    code = """
        for p, row in staff.items():
            on_duty = {sunday: model.new_bool_var("weekend") for sunday in days[6::7]}
            for sunday, is_on_duty in on_duty.items():
                model.add_max_equality(is_on_duty, [works[p, sunday - 1], works[p, sunday]])
            model.add(sum(on_duty.values()) <= row["weekends"])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for person, line in state.roster.items():
            worked = sum(any(line[saturday : saturday + 2]) for saturday in range(5, len(line), 7))
            check.at_most(worked, state.staff[person]["weekends"], f"{state.words.person} {person}")


class Nights(ScaleRule):
    title = "night shifts"
    wordings = (
        "Over the whole roster, a {{ person }} works at most `nights` shifts with `night` = 1.",
        """Add up `night` over all the shifts that a {{ person }} is given. The total may not pass
        their `nights`.""",
        """Shifts marked `night` (1) are rationed: each {{ person }} may have up to `nights` of them
        in all, every day's shift counting once.""",
    )
    code = """
        for p, row in staff.items():
            nights = [assign[p, d, s] for d in days for s in able[p] if shifts[s]["night"]]
            model.add(sum(nights) <= row["nights"])
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for person, line in state.roster.items():
            nights = sum(state.shifts[shift]["night"] for shift in line if shift)
            check.at_most(nights, state.staff[person]["nights"], f"{state.words.person} {person}")
