"""ORMind's paper and standard modes, with scripted replies and real solvers."""

import csv
import json

import pytest

from tests.programs import fenced
from tests.strategies.scripted import write_questions
from tests.strategies.team import (
    CRASHES,
    FORGETFUL,
    INFEASIBLE,
    LENIENT,
    RIGHT,
    STRICT,
    WORKSHOP,
    Team,
    workshop,
)
from text2opt.commands.ablation import VARIANTS, run_ablation
from text2opt.errors import InputError
from text2opt.models.base import OutageError
from text2opt.strategies.ormind.options import SWITCHES

ROLES = ["semantic encoder", "formalization", "executive compiler", "supervisor"]


@pytest.fixture
def ormind(evaluate):
    def run(script, output="run", question=WORKSHOP, options=None, **settings):
        team = Team(script)
        summary = evaluate(
            team, output, question, strategy="ormind", options=options or {}, **settings
        )
        return team, summary["rows"][0]

    return run


def test_a_clean_run_takes_five_calls_and_each_role_sees_what_it_should(ormind):
    team, row = ormind({"supervisor": RIGHT, "executive compiler": FORGETFUL, "checker": STRICT})
    assert team.steps == [*ROLES, "checker"]
    assert (row["verdict"], row["mode"], row["checker"]) == ("correct", "paper", "clean")
    assert "Notes of the semantic encoder." in team.prompt("formalization")
    assert "Notes of the formalization." in team.prompt("executive compiler")
    supervisor, checker = team.prompt("supervisor"), team.prompt("checker")
    assert FORGETFUL in supervisor
    assert "uses gurobipy" in supervisor
    assert WORKSHOP["question"] not in supervisor
    assert WORKSHOP["question"] in checker
    assert '"chairs": 2' in checker
    assert "addConstr" not in checker
    assert "Notes of" not in checker


@pytest.mark.parametrize(
    ("checker", "verdict", "status"),
    [
        (STRICT, "correct", "discrepancy"),
        (LENIENT, "wrong_objective", "clean"),
        (STRICT.replace("'chairs'", "'stools'"), "wrong_objective", "checker_failed"),
        ("I see nothing to check.", "wrong_objective", "checker_failed"),
        (
            fenced("def check(*_): return {'ok': False}"),
            "wrong_objective",
            "checker_invalid_output",
        ),
    ],
)
def test_the_same_wrong_program_is_revised_only_if_a_checker_objects(
    ormind, checker, verdict, status
):
    team, row = ormind({"supervisor": FORGETFUL, "checker": checker, "*revision": RIGHT})
    assert (row["verdict"], row["checker"]) == (verdict, status)
    assert team.steps[5:] == ["counterfactual revision"] * (status == "discrepancy")
    if row["revised"]:
        assert "- chairs <= 2: relax it" in team.prompt("counterfactual revision")
        assert row["recheck"] == "clean"


def test_the_supervisor_may_correct_what_no_note_points_out(ormind):
    team, _ = ormind({"supervisor": RIGHT})
    assert "any that you find yourself" in team.prompt("supervisor")


@pytest.mark.parametrize(("hours", "status"), [(3_000_000, "clean"), (3_000_100, "discrepancy")])
def test_the_prompt_s_slack_admits_cbc_s_rounding_and_no_more(ormind, tmp_path, hours, status):
    program = fenced(
        "import pulp\n"
        "model = pulp.LpProblem('shop', pulp.LpMaximize)\n"
        "desks, shelves = pulp.LpVariable('desks', 0), pulp.LpVariable('shelves', 0)\n"
        "model += desks + shelves\n"
        f"model += 2 * desks + 3 * shelves <= {hours}\n"
        "model += desks == 2 * shelves\n"
        "model.solve(pulp.PULP_CBC_CMD(msg=False))"
    )

    def copies_the_example(request):
        example = request.messages[0]["content"].split("```python\n")[1].partition("```")[0]
        return fenced(example.replace("40", "3_000_000"))

    _, row = ormind({"supervisor": program, "checker": copies_the_example})
    assert row["checker"] == status
    run = json.loads((tmp_path / "run/executions.jsonl").read_text().splitlines()[0])
    values = run["outcome"]["variables"]
    assert 2 * values["desks"] + 3 * values["shelves"] > 3_000_000 + 1e-4


def test_the_checker_is_confined(ormind, tmp_path):
    nosy = STRICT.replace("def check", f"open({str(tmp_path / 'questions.jsonl')!r})\ndef check")
    _, row = ormind({"supervisor": FORGETFUL, "checker": nosy, "*revision": RIGHT})
    assert (row["checker"], row["revised"]) == ("checker_failed", False)
    assert "PermissionError" in (tmp_path / "run/executions.jsonl").read_text()


@pytest.mark.parametrize("worse", [CRASHES, INFEASIBLE, workshop("chairs + tables <= 9")])
def test_a_revision_that_is_worse_is_rolled_back(ormind, worse):
    script = {"supervisor": FORGETFUL, "checker": STRICT, "*revision": worse, "repair *": worse}
    _, row = ormind(script)
    assert (row["objective"], row["revised"], row["rolled_back"]) == (12, True, True)


def test_a_revision_that_crashes_may_use_a_repair_round(ormind):
    script = {"supervisor": FORGETFUL, "checker": STRICT, "*revision": CRASHES, "repair 1": RIGHT}
    _, row = ormind(script)
    assert (row["verdict"], row["repairs"], row["rolled_back"]) == ("correct", 1, False)


@pytest.mark.parametrize(("program", "clue"), [(CRASHES, "NameError"), (INFEASIBLE, "rule1")])
def test_a_crash_or_an_infeasible_model_is_diagnosed_and_repaired(ormind, program, clue):
    team, row = ormind({"supervisor": program, "repair 1": RIGHT, "checker": STRICT})
    assert team.steps[4:] == ["diagnosis 1", "repair 1", "checker"]
    assert clue in team.prompt("diagnosis 1")
    assert "Notes of the diagnosis 1." in team.prompt("repair 1")
    assert row["verdict"] == "correct"


@pytest.mark.parametrize("rounds", [0, 3])
def test_repair_keeps_to_its_rounds(ormind, rounds):
    team, row = ormind({"supervisor": CRASHES}, options={"max_repair_rounds": rounds})
    assert len(team.steps) == 4 + 2 * rounds
    assert (row["verdict"], row["checker"]) == ("runtime_error", "skipped_no_solution")


@pytest.mark.parametrize("repair", [INFEASIBLE, CRASHES])
def test_a_problem_may_truly_be_infeasible(ormind, repair):
    question, script = (
        WORKSHOP | {"answer": "Infeasible"},
        {"supervisor": INFEASIBLE, "repair *": repair},
    )
    _, row = ormind(script, question=question, options={"max_repair_rounds": 2})
    assert (row["verdict"], row["repairs"]) == ("correct", 1 if repair is INFEASIBLE else 2)


def test_each_switch_changes_exactly_its_own_calls(ormind):
    script = {"supervisor": CRASHES, "repair 1": RIGHT, "checker": STRICT}
    usual = [*ROLES, "diagnosis 1", "repair 1", "checker"]

    def without(step):
        return [each for each in usual if each != step]

    expected = {
        "with_terminology_interpreter": ["terminology interpreter", *usual],
        "with_code_reviewer": [*usual[:3], "code reviewer", *usual[3:]],
        "with_conductor": [*(s for role in usual[:3] for s in ("conductor", role)), *usual[3:]],
        "without_semantic_encoder": without("semantic encoder"),
        "without_formalization": without("formalization"),
        "without_counterfactual": without("checker"),
        "without_syntax_analysis": without("diagnosis 1"),
    }
    assert ormind(script)[0].steps == usual
    assert {s: ormind(script, s, options={s: "true"})[0].steps for s in SWITCHES} == expected


def test_switches_combine_and_the_conductor_sets_the_order(ormind):
    glossary = [{"term": f"term{n}", "meaning": "something"} for n in range(4)]
    script = {
        "conductor": "The Executive_Compiler, before the terminology interpreter.",
        "terminology interpreter": json.dumps(glossary),
        "executive compiler": RIGHT,
    }
    switches = ("with_conductor", "with_terminology_interpreter", "without_formalization")
    team, row = ormind(script, options=dict.fromkeys(switches, True))
    assert team.steps[1:6:2] == [
        "executive compiler",
        "terminology interpreter",
        "semantic encoder",
    ]
    assert "term2: something" in team.prompt("supervisor")
    assert "term3" not in team.prompt("supervisor")
    assert row["verdict"] == "correct"  # the supervisor gave no program, so the compiler's stands


def test_standard_mode_is_one_call(ormind):
    team, row = ormind({"standard": CRASHES}, options={"mode": "standard"})
    assert (team.steps, row["verdict"], row["mode"]) == (["standard"], "runtime_error", "standard")


def test_a_budget_ends_with_the_best_program_so_far(ormind):
    script = {"supervisor": FORGETFUL, "checker": STRICT, "*revision": CRASHES, "repair 1": RIGHT}
    team, row = ormind(script, call_budget=6)
    assert (len(team.steps), row["objective"], row["checker"]) == (6, 12, "discrepancy")
    assert "budget" in row["limit"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"mode": "extended", "with_conductor": True}, "'with_conductor'.*needs mode=paper"),
        ({"memory_file": "m.jsonl"}, "'memory_file'.*needs mode=extended"),
        ({"mode": "best", "with_conductor": True}, "'mode'"),
    ],
)
def test_an_option_of_another_mode_is_refused(ormind, options, words):
    with pytest.raises(InputError, match=words):
        ormind({}, options=options)


def test_the_ablation_table_shares_calls_and_resumes(tmp_path):
    script = {"supervisor": FORGETFUL, "standard": CRASHES, "checker": STRICT, "*revision": RIGHT}
    settings = {"dataset": write_questions(tmp_path / "q.jsonl", **WORKSHOP), "workers": 1}
    first = Team(script | {"code reviewer": OutageError("Down.")})
    rows = run_ablation(first, tmp_path, **settings)
    assert [row["variant"] for row in rows if row["ungraded"]] == ["with_code_reviewer"]
    assert first.steps.count("checker") == 1

    second = Team(script)
    run_ablation(second, tmp_path, **settings)
    assert second.steps == ["code reviewer", "supervisor"]
    with (tmp_path / "ablation.csv").open() as file:
        table = {row["variant"]: row for row in csv.DictReader(file)}
    assert list(table) == list(VARIANTS)
    assert table["full"]["benchmark"].endswith("q.jsonl")
    failing = {name for name, row in table.items() if row["accuracy"] == "0.0"}
    assert failing == {"without_counterfactual", "standard"}
    assert (table["without_counterfactual"]["wrong"], table["standard"]["error"]) == ("1", "1")
    assert (table["full"]["calls_mean"], table["full"]["tokens_mean"]) == ("6.0", "720.0")
