"""Rules on when each session is held, by itself and in relation to others."""

from typing import Any

from text2opt.generation.rules.rule import Params, Rule, State
from text2opt.plans.audit import RuleCheck


def place(state: State, session: str) -> str:
    """Names a session in the problem's words."""
    return f"{state.words.session} {session}"


def grouped(state: State, *columns: str) -> dict[tuple[Any, ...], list[State]]:
    """The sessions that are held, in order of time, by their values in these columns."""
    groups: dict[tuple[Any, ...], list[State]] = {}
    for held in sorted(state.held.values(), key=lambda held: held.slot):
        groups.setdefault(tuple(getattr(held, column) for column in columns), []).append(held)
    return groups


class Prerequisites(Rule):
    title = "order of {{ session }}s"
    wordings = (
        """
        A {{ session }} whose `builds_on` names another may be held only if that other one is held
        too, in an earlier slot.
        """,
        """
        Where `builds_on` is not `none`, the {{ session }} shall come in a strictly later slot than
        the one named there, and shall be cancelled if that one is cancelled.
        """,
        """
        You cannot run a {{ session }} until the one in its `builds_on` is over, so not in the same
        slot either. If we cancel the first, the follow-up goes as well.
        """,
    )
    code = """
        sequels = {
            s: sessions[s]["builds_on"] for s in sessions if sessions[s]["builds_on"] != "none"
        }
        for s, first in sequels.items():
            for t in slots:
                started = gp.quicksum(at[s, u] for u in slots if u <= t)
                prepared = gp.quicksum(at[first, u] for u in slots if u < t)
                model.addConstr(started <= prepared, name="sequence")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, held in state.held.items():
            if held.builds_on in state.sessions:
                first = state.held.get(held.builds_on)
                check.require(first and first.slot < held.slot, place(state, name))


class Recap(Rule):
    title = "recap after a night"
    requires = ("prerequisites",)
    choices = {"fee": (20, 25, 35)}
    wordings = (
        """
        If a {{ session }} is held on a later day than the one that it `builds_on`, add {{ fee }}
        dollars for each day of difference between the two.
        """,
        """
        A recap fee is due for each {{ session }} held whose `builds_on` names another: {{ fee }}
        dollars times its `day` less the `day` of that other.
        """,
        """
        People forget overnight. Every night that falls between a follow-up {{ session }} and the
        one it `builds_on` costs {{ fee }} dollars. A cancelled follow-up costs nothing here.
        """,
    )
    code = """
        for s, first in sequels.items():
            for d in days[:-1]:
                waits = model.addVar(name="waits")
                first_done = gp.quicksum(at[first, t] for t in slots if slots[t]["day"] <= d)
                still_to_come = gp.quicksum(at[s, t] for t in slots if slots[t]["day"] > d)
                model.addConstr(waits >= first_done + still_to_come - held[first], name="recap")
                cost += {{ fee }} * waits
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for held in state.held.values():
            if first := state.held.get(held.builds_on):
                check.add(params["fee"] * max(0, held.day - first.day))


class Deadlines(Rule):
    title = "due slots"
    wordings = (
        """
        A {{ session }} that is held must be in the slot numbered `due` or an earlier one.
        """,
        """
        No {{ session }} shall take place in a slot whose number exceeds its `due`.
        """,
        """
        `due` is the last slot that is any use for a {{ session }}, so do not put it later than
        that.
        """,
    )
    code = """
        for s, t, r in place:
        {% if "grace" in rules %}
            if t > sessions[s]["due"] + {{ rules.grace.slots }}:
        {% else %}
            if t > sessions[s]["due"]:
        {% endif %}
                place[s, t, r].UB = 0
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        grace = state.rules["grace"]["slots"] if "grace" in state.rules else 0
        for name, held in state.held.items():
            check.at_most(held.slot - held.due, grace, place(state, name))


class Grace(Rule):
    title = "late {{ session }}s"
    requires = ("deadlines",)
    choices = {"slots": (2, 3), "fee": (8, 12, 15)}
    wordings = (
        """
        As an exception to the due slots, a {{ session }} may be up to {{ slots }} slots later than
        `due`, at {{ fee }} dollars for each slot of delay. Count by slot numbers, across days too.
        """,
        """
        Notwithstanding `due`, a {{ session }}'s slot number may exceed it by at most {{ slots }},
        against a charge of {{ fee }} dollars times the excess.
        """,
        """
        We can live with a {{ session }} slipping past its `due` slot, by {{ slots }} slot numbers
        at the very most. Each slot that it slips costs {{ fee }} dollars.
        """,
    )
    code = """
        for s, t in timing:
            cost += {{ fee }} * max(0, t - sessions[s]["due"]) * at[s, t]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for held in state.held.values():
            if held.slot > held.due:
                check.add(params["fee"] * (held.slot - held.due))


class SharedMaterials(Rule):
    title = "shared materials"
    wordings = (
        """
        If a {{ session }} and its `partner` are both held, they must be on the same day, in
        different slots. Either may be held alone.
        """,
        """
        Two {{ session }}s of which one names the other as `partner` shall, unless either is
        cancelled, fall on one day but not in one slot.
        """,
        """
        Borrowed materials come for one day and can only be in one place. So when a {{ session }}
        and its `partner` both run, it is the same day and never the same slot. Cancelling one
        leaves the other free.
        """,
    )
    code = """
        for s, t in timing:
            partner = sessions[s]["partner"]
            if partner != "none":
                ruled_out = [u for u in slots if u == t or slots[u]["day"] != slots[t]["day"]]
                clash = gp.quicksum(at[partner, u] for u in ruled_out)
                model.addConstr(at[s, t] + clash <= 1, name="shared_materials")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for name, held in state.held.items():
            if other := state.held.get(held.partner):
                check.require(other.day == held.day and other.slot != held.slot, place(state, name))


class Headcount(Rule):
    title = "stewards"
    wordings = (
        """
        The `size` of all {{ session }}s in one slot, added together, may not exceed that slot's
        `headcount`.
        """,
        """
        Total attendance in each slot, being the sum of `size` over the {{ session }}s held in it,
        shall be at most its `headcount`.
        """,
        """
        We only have stewards for `headcount` people in a slot, all {{ room }}s together. Go by each
        {{ session }}'s `size`, and never go above it.
        """,
    )
    code = """
        for t in slots:
            present = gp.quicksum(sessions[s]["size"] * at[s, t] for s in sessions)
            model.addConstr(present <= slots[t]["headcount"], name="headcount")
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for (slot,), together in grouped(state, "slot").items():
            people = sum(held.size for held in together)
            check.at_most(people, state.slots[slot]["headcount"], f"slot {slot}")


class LastPeriod(Rule):
    title = "the last period"
    choices = {"fee": (1.2, 1.5, 2)}
    wordings = (
        """
        A {{ session }} in the last period of any day costs an extra {{ fee }} dollars for each
        person of its `size`.
        """,
        """
        For each {{ session }} held in a day's final period, a travel allowance of {{ fee }} dollars
        times its `size` is payable.
        """,
        """
        Finishing late means that we pay towards everyone's trip home: {{ fee }} dollars a head, by
        `size`, for any {{ session }} in the last period of a day.
        """,
    )
    code = """
        for d in days:
            final = slots_of[d][-1]
            cost += {{ fee }} * gp.quicksum(sessions[s]["size"] * at[s, final] for s in sessions)
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        final = max(row["period"] for row in state.slots.values())
        check.add(
            params["fee"] * sum(held.size for held in state.held.values() if held.period == final)
        )


class FirstDraft(Rule):
    title = "changes to the first draft"
    choices = {"hour": (10, 15, 20), "day": (30, 35, 40)}
    wordings = (
        """
        A {{ session }} held in another slot than its `old_slot` costs {{ hour }} dollars if it
        stays on that slot's day, and {{ day }} dollars instead if it moves to another day.
        """,
        """
        Rebooking is charged for each {{ session }} held: nothing in its `old_slot`, {{ hour }}
        dollars in any other slot of the same day, and {{ day }} dollars on any other day.
        """,
        """
        The first draft has gone out. Moving a {{ session }} from its `old_slot` to a different day
        costs {{ day }} dollars in all, and moving it within the day only {{ hour }}. There is no
        such charge for cancelling.
        """,
    )
    code = """
        for s, t in timing:
            old = sessions[s]["old_slot"]
            if t != old:
                is_same_day = slots[t]["day"] == slots[old]["day"]
                cost += ({{ hour }} if is_same_day else {{ day }}) * at[s, t]
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        for held in state.held.values():
            if held.day != state.slots[held.old_slot]["day"]:
                check.add(params["day"])
            elif held.slot != held.old_slot:
                check.add(params["hour"])


class BusiestDay(Rule):
    title = "the busiest day"
    choices = {"fee": (0.8, 1.2, 1.5)}
    wordings = (
        """
        Add up the `size` of each day's {{ session }}s. We pay once, for the day with the highest
        total, {{ fee }} dollars times that total.
        """,
        """
        Insurance is a single premium of {{ fee }} dollars per attendance on the busiest day, a
        day's attendances being the sum of `size` over all its {{ session }}s.
        """,
        """
        The caterer's one-off charge goes by our worst day: {{ fee }} dollars times the largest
        daily sum of `size`. People count again for each {{ session }} that they attend.
        """,
    )
    code = """
        peak = model.addVar(name="peak")
        for d in days:
            visits = [sessions[s]["size"] * at[s, t] for s in sessions for t in slots_of[d]]
            model.addConstr(peak >= gp.quicksum(visits), name="peak")
        cost += {{ fee }} * peak
    """

    def check(self, state: State, check: RuleCheck, params: Params) -> None:
        totals = [sum(held.size for held in day) for day in grouped(state, "day").values()]
        check.add(params["fee"] * max(totals, default=0))
