"""Capital budgeting: which projects to start in which period, within the cash that there is."""

from text2opt.generation.composed.families.close_calls import Option, Picks, price_close_calls
from text2opt.generation.composed.families.portfolio import delivery, finance, risk
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.family import Draw
from text2opt.generation.rules.declaring import rules_in, trades
from text2opt.generation.rules.rule import Params, State
from text2opt.generation.rules.tables import Data, Record, Table, Tables
from text2opt.plans.audit import Audit
from text2opt.plans.shapes import Each, Fields, OneOf

_EXCEPTIONS = ("overdraft", "fast_track", "freelancers")
_DIVISIONS = ("east", "north", "west")


class Portfolio(ComposedFamily):
    """Projects draw on one cash account while they run, and their worth depends on their start."""

    summary = "Choose which projects to start in which period, under cash flow and risk."
    maximise = True
    sizes = {
        "tiny": {"projects": (4, 5), "periods": (3, 3)},
        "small": {"projects": (12, 13), "periods": (5, 5)},
    }
    limits = {"projects": (4, 40), "periods": (3, 12)}
    settings = trades(
        "project, period, expert, division",
        utility=(
            "Our water company is drawing up its programme of network upgrades.",
            "scheme, year, engineer, district",
        ),
        retail=(
            "We run a chain of garden centres, and have more ideas for refits than money to pay "
            "for them.",
            "refit, quarter, shopfitter, region",
        ),
        research=(
            "Our seed company must decide which of its proposed field trials to fund, and when.",
            "trial, season, agronomist, station",
        ),
        software=(
            "The technology board of our bank is settling its roadmap from a long list of "
            "proposals.",
            "project, quarter, developer, branch office",
        ),
        property=(
            "Our property fund owns a number of old buildings that could be converted into flats.",
            "conversion, year, surveyor, region",
        ),
    )
    tables = (
        Table(
            "projects",
            "a proposed {{ project }}",
            key=["project"],
            columns={
                "project": "its code",
                "division": "the {{ division }} that proposes it",
                "length": "the number of {{ period }}s for which it runs",
                "spend": "its spending per {{ period }} of work, in thousands of dollars",
                "mandatory": "1 if we are committed to it, else 0",
                "income": "its possible income per {{ period }}, in thousands of dollars",
                "staff": "the number of {{ expert }}s that it occupies",
                "risky": "1 if it is rated as risky, else 0",
                "green": "1 if it is rated as green, else 0",
                "carbon": "the tonnes of carbon that it emits in a {{ period }} of work",
                "vendor": "its main supplier",
                "needs": "the {{ project }} that lays its groundwork, or `none`",
                "rival": "a {{ project }} that serves the same purpose, or `none`",
                "ally": "a {{ project }} that complements it, or `none`",
                "permit": "the {{ period }} in which its permit is issued",
                "target": "the {{ period }} by the end of which its sponsor wants it",
            },
            units={"carbon": "tonnes"},
        ),
        Table(
            "periods",
            "a {{ period }}",
            key=["period"],
            columns={
                "period": "its number; they run 1, 2, 3 and so on",
                "funding": "the thousands of dollars paid into our account at its start",
                "reserve": "the treasurer's reserve figure, in thousands of dollars",
                "experts": "the number of {{ expert }}s on our payroll",
                "allowance": "the tonnes of carbon allowed to us",
                "freeze": "1 if the auditors are in, else 0",
            },
            units={"allowance": "tonnes"},
        ),
        Table(
            "starts",
            "one {{ project }} started in one {{ period }}",
            key=["project", "period"],
            columns={
                "project": "the {{ project }}",
                "period": "the {{ period }} of the start",
                "benefit": "its worth then, before spending, in thousands of dollars",
            },
        ),
        Table(
            "outcomes",
            "one {{ project }} in one scenario",
            key=["project", "scenario"],
            columns={
                "project": "the {{ project }}",
                "scenario": "the scenario",
                "loss": "its loss there, in thousands of dollars; a gain is negative",
            },
        ),
    )
    wordings = (
        """
        Start each {{ project }} in one {{ period }}, or reject it; one with `mandatory` 1 cannot be
        rejected. A {{ project }} runs for `length` consecutive {{ period }}s, beginning with that
        of its start, and must finish by the end of the last {{ period }}. It pays out `spend` in
        each {{ period }} in which it runs.

        Our account starts empty. A {{ period }}'s closing balance is the previous one, plus its
        `funding`, less its spending, and may never be negative. Maximise the net value: the
        `benefit` of each chosen {{ project }} for its start, less all `spend` paid. Cash left over
        adds nothing. Benefits, and the charges and bonuses of any rule, do not pass through the
        account unless the rule says so.
        """,
        """
        We want the programme with the highest net value, meaning the `benefit` of every
        {{ project }} that we choose, which depends on when it starts, minus all the `spend` that we
        pay. Each is done once and in full or not at all, and those marked `mandatory` have to be
        done. Once started, a {{ project }} runs without a pause for `length` {{ period }}s, the
        starting one included, and costs `spend` in each of them. Nothing may run past the last
        {{ period }}.

        The spending comes out of one account, which opens at zero, receives each {{ period }}'s
        `funding` and carries over what is left. Its balance at the close of a {{ period }} must not
        be below zero, and what remains at the end is worth nothing to us. Nothing else goes in or
        out, not the benefits and not any charge or bonus, except where we say that it does.
        """,
        """
        The board shall either reject each {{ project }}, which is barred where `mandatory` is 1, or
        choose it and fix one starting {{ period }}. (a) A chosen {{ project }} runs in that
        {{ period }} and those directly after it, `length` in all, none of which may lie beyond the
        last. (b) Its `spend` is debited to the account in every {{ period }} in which it runs. (c)
        The account opens at nil and is credited with each {{ period }}'s `funding`. Its balance is
        carried forward, and shall not be negative at the close of any {{ period }}. (d) No benefit,
        charge or bonus is booked to the account save by express provision.

        The net value shall be as high as possible. It is the sum of `benefit` over the chosen
        starts, less the total `spend` debited. The final balance is no part of it.
        """,
    )
    plan_wording = """
        - `start`: an object from `project` to the `period` in which it starts, as in
          `{"P01": 1, "P04": 3}`. Leave out a rejected {{ project }}, or give it as null.
    """
    rules = rules_in(finance, delivery, risk)
    opening = """
        model = gp.Model()
        last = max(periods)
        finish = {(p, t): t + projects[p]["length"] - 1 for p, t in starts}
        in_time = {key: int(finish[key] <= last) for key in starts}
        start = model.addVars(starts, ub=in_time, vtype=GRB.BINARY, name="start")
        chosen = {p: gp.quicksum(start[p, t] for t in periods) for p in projects}
        running = {
            (p, t): gp.quicksum(start[p, u] for u in periods if u <= t <= finish[p, u])
            for p, t in starts
        }
        spending = {
            t: gp.quicksum(projects[p]["spend"] * running[p, t] for p in projects) for t in periods
        }
        balance = model.addVars(periods, lb=-GRB.INFINITY, name="balance")
        cash_flow = {t: periods[t]["funding"] - spending[t] for t in periods}
        value = gp.quicksum(starts[key]["benefit"] * start[key] for key in starts)
        value -= gp.quicksum(spending.values())
    """
    closing = """
        # At most one start each, and the account
        for p, project in projects.items():
            model.addConstr(chosen[p] <= 1, name="one_start")
            if project["mandatory"]:
                model.addConstr(chosen[p] >= 1, name="mandatory")
        for t in periods:
            brought_forward = balance[t - 1] if t > 1 else 0
            model.addConstr(balance[t] == brought_forward + cash_flow[t], name="account")
        {% if "overdraft" in rules %}
            model.addConstr(balance[t] + overdrawn[t] >= 0, name="solvent")
        {% else %}
            model.addConstr(balance[t] >= 0, name="solvent")
        {% endif %}
        model.setObjective(value, GRB.MAXIMIZE)
    """
    planning = """
        plan = {"start": {p: t for p, t in starts if start[p, t].X > 0.5}}
    """

    def sample(self, draw: Draw) -> Tables:
        """The benefits are set round a hidden programme, which holds every mandatory project."""
        random, projects = draw.random, _projects(draw)
        numbers = range(1, draw.size["periods"] + 1)
        spend, staff, carbon = (
            sum(row[column] * row["length"] for row in projects) / len(numbers)
            for column in ("spend", "staff", "carbon")
        )
        frozen = random.choice(numbers[1:])
        periods = [
            {
                "period": period,
                "funding": round(spend * random.uniform(0.5, 0.8)),
                "reserve": round(spend * random.uniform(0.6, 1.2)),
                "experts": round(staff * random.uniform(0.7, 1.15)),
                "allowance": round(carbon * random.uniform(0.2, 0.45)),
                "freeze": int(period == frozen),
            }
            for period in numbers
        ]
        names = [row["project"] for row in projects]
        tables: Tables = {
            "projects": projects,
            "periods": periods,
            "starts": [
                {"project": name, "period": period, "benefit": 0}
                for name in names
                for period in numbers
            ],
            "outcomes": [
                {"project": name, "scenario": scenario, "loss": random.randint(-30, 90)}
                for name in names
                for scenario in ("strike", "recession", "shortage")
            ],
        }
        self._price(draw, tables)
        if draw.overloaded:
            _overload(draw, tables)
        return tables

    def _price(self, draw: Draw, tables: Tables) -> None:
        """Set the benefits, and commit us to a few projects of the hidden programme."""
        data = self.indexed(tables)
        options = {name: [Option([None])] for name in data["projects"]}
        for (name, period), row in data["starts"].items():
            options[name].append(Option([period], row, "benefit"))

        def as_plan(picks: Picks) -> Record:
            return {"start": picks}

        picks = price_close_calls(self, draw, tables, options, as_plan, _EXCEPTIONS)
        chosen = [name for name, period in picks.items() if period]
        for name in draw.random.sample(chosen, len(chosen) // 4):
            data["projects"][name]["mandatory"] = 1

    def shape(self, data: Data) -> Fields:
        """A starting period, or none, for each project."""
        return Fields(
            {"start": Each(data["projects"], OneOf(data["periods"], optional=True), None)}
        )

    def open_check(self, state: State, audit: Audit, core: Params) -> None:
        """Derive the chosen projects with their first and last periods, and the basic cash flow."""
        state.chosen = {
            name: State(**row, first=first, final=first + row["length"] - 1)
            for name, row in state.projects.items()
            if (first := state.start[name])
        }
        state.running = {
            period: [each for each in state.chosen.values() if each.first <= period <= each.final]
            for period in state.periods
        }
        state.flow = {
            period: row["funding"] - sum(each.spend for each in state.running[period])
            for period, row in state.periods.items()
        }
        state.interest = state.overdraft = 0

    def close_check(self, state: State, audit: Audit, core: Params) -> None:
        """Test the commitments, the horizon and the account, and add benefits less spending."""
        mandatory = audit.rule("mandatory", f"Mandatory {state.words.project}s")
        in_time, solvent = audit.rule("horizon", "Finishing in time"), audit.rule("cash", "Cash")
        for name, row in state.projects.items():
            mandatory.require(
                name in state.chosen or not row["mandatory"], finance.place(state, name)
            )
        for name, each in state.chosen.items():
            in_time.require(each.final in state.periods, finance.place(state, name))
            audit.objective += state.starts[name, each.first]["benefit"] - each.spend * each.length
        for period, balance in finance.balances(state).items():
            solvent.at_least(balance, -state.overdraft, f"{state.words.period} {period}")


def _projects(draw: Draw) -> list[Record]:
    random, count, periods = draw.random, draw.size["projects"], draw.size["periods"]
    rows: list[Record] = [
        {
            "project": f"P{number + 1:02}",
            "division": _DIVISIONS[number % len(_DIVISIONS)],
            "length": random.choice((1, 1, 2)),
            "spend": random.randint(180, 360),
            "mandatory": 0,
            "income": random.randint(5, 25),
            "staff": random.randint(1, 4),
            "risky": int(random.random() < 0.4),
            "green": int(random.random() < 0.4),
            "carbon": random.randint(2, 9),
            "vendor": random.choice(("Arden", "Birch", "Corvo")),
            "needs": "none",
            "rival": "none",
            "ally": "none",
            "permit": random.choice((1, random.randint(2, periods - 1))),
            "target": random.randint(2, periods),
        }
        for number in range(count)
    ]
    pairs = max(1, count // 3)
    for column in ("needs", "rival", "ally"):
        linked = random.sample(rows, 2 * pairs)
        for first, second in zip(linked[:pairs], linked[pairs:], strict=True):
            first[column] = second["project"]
            if column != "needs":
                second[column] = first["project"]
    return rows


def _overload(draw: Draw, tables: Tables) -> None:
    """Commit us to projects until their spending passes what the account is likely to bear."""
    means = 1.15 * sum(row["funding"] for row in tables["periods"])
    for row in draw.random.sample(tables["projects"], len(tables["projects"])):
        if means >= 0:
            row["mandatory"] = 1
            means -= row["spend"] * row["length"]
