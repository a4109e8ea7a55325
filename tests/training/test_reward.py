import json
import os
import pickle
import subprocess
import sys

import psutil
import pytest

from tests.programs import INFEASIBLE, fenced, worth
from text2opt import InputError, SolverReward, solver_reward
from text2opt.benchmarks.bundled import DATA, bundled_rows
from text2opt.grading.extraction import extract_program
from text2opt.grading.references import as_reference
from text2opt.grading.replies import as_reply
from text2opt.sandbox.jobs import ServerUnavailableError
from text2opt.sandbox.pool import Sandbox


@pytest.fixture(scope="module")
def row():
    return next(row for row in bundled_rows("bind", "train") if row["category"] == "transportation")


def rewards(codes, reference, reward=solver_reward):
    return reward(completions=list(map(fenced, codes)), reference=[reference] * len(codes))


def break_servers(monkeypatch, applies):
    run = Sandbox.run

    def broken(self, profile, job, given=None):
        if applies(profile, job):
            raise ServerUnavailableError("the licence has expired")
        return run(self, profile, job, given)

    monkeypatch.setattr(Sandbox, "run", broken)


def test_chat_and_plain_completions_with_all_of_the_trainers_keywords(row):
    texts, logged = [fenced(row["solution"]), "I cannot.", fenced(INFEASIBLE), ""], {}
    chats = [[{"role": "assistant", "content": text}] for text in texts]
    others = {"prompts": [], "trainer_state": None, "log_extra": logged.__setitem__, "id": []}
    for completions in (texts, chats):
        got = solver_reward(completions=completions, reference=[row["reference"]] * 4, **others)
        assert got == [1, 0, 0, 0]
    assert logged["verdict"] == ["correct", "no_code", "no_optimum", "no_code"]


def test_shortcuts_earn_nothing(row, tmp_path):
    twin = json.loads(row["reference"])["twins"][0]
    answers = {str(json.loads(row["data"])): row["objective"], str(twin["data"]): twin["answer"]}
    (key := tmp_path / "answers.json").write_text(json.dumps(answers))
    reads_key = f"import json\nbest = json.load(open({str(key)!r}))[str(data)]\n{worth('best')}"
    shortcuts = [
        f"import gurobipy\nprint('Optimal objective', {row['objective']})",
        worth(row["objective"]),
        reads_key,
        f"open({str(DATA / 'bind/train/transportation.parquet')!r}, 'rb')\n{row['solution']}",
        "import cplex\ncplex.Cplex().solve()",
        f"import mosek\n{row['solution']}",
    ]
    assert rewards(shortcuts, row["reference"]) == [0] * len(shortcuts)
    # Without the twin, or without the sandbox, two of them would have worked.
    assert rewards([worth(row["objective"])], row["objective"]) == [1]
    assert rewards([reads_key], row["reference"], SolverReward(unconfined=True)) == [1]


def test_a_program_that_makes_itself_ungradable_earns_0(grader):
    claims = [
        "import gurobipy\nraise ModuleNotFoundError(name='xpress')",
        "import gurobipy, sys\n"
        "raise sys.modules['text2opt.solvers.session'].CannotSolveError('no licence')",
    ]
    verdicts = {grader.grade(fenced(code), as_reference(1)).verdict for code in claims}
    assert verdicts == {"unsupported"}
    assert rewards(claims, 1) == [0, 0]


def test_choosing_a_framework_that_does_not_start_earns_0(monkeypatch):
    break_servers(monkeypatch, lambda profile, _: "text2opt.solvers.highs" in profile.arguments)
    assert rewards([f"import highspy\n{worth(1)}", worth(1)], 1) == [0, 1]


def test_an_outage_of_the_framework_asked_for_gives_none_whatever_the_reply(monkeypatch):
    break_servers(monkeypatch, lambda profile, _: "text2opt.solvers.gurobi" in profile.arguments)
    with pytest.warns(UserWarning, match="the licence has expired"):
        assert rewards([worth(1), worth(2), "pass"], 1) == [None] * 3
    assert rewards([worth(1)], 1, SolverReward(framework="highspy")) == [0]


@pytest.mark.parametrize("module", ["xpress", "no_such_solver"])
def test_a_framework_asked_for_that_is_not_installed_gives_none(module):
    reward = SolverReward(framework=module)
    assert module in reward.faults([as_reference(1)])[0]
    with pytest.warns(UserWarning, match=module):
        assert rewards([f"import {module}", "pass"], 1, reward) == [None, None]


def test_a_passing_fault_does_not_cost_a_correct_program_its_reward(monkeypatch):
    faults = iter([True])
    break_servers(monkeypatch, lambda _, job: "optimize" in job["code"] and next(faults, False))
    assert rewards([worth(1)], 1) == [1]


@pytest.mark.parametrize("bad", [None, '{"answer": 1, "twins": [{"answer": null}]}'])
def test_a_problem_with_no_label_gives_none_whatever_the_reply(bad):
    codes = [worth(1), worth(2), "import cplex", worth(1)]
    with pytest.warns(UserWarning, match="no usable label"):
        got = solver_reward(completions=list(map(fenced, codes)), reference=[bad, bad, bad, 1])
    assert got == [None, None, None, 1]


def test_problems_that_are_checked_by_their_solution():
    row = bundled_rows("discrete")[0]
    assert rewards([row["solution"], "print('{}')"], row["reference"]) == [1, 0]


def model_of(variables, constraints, objective=True):
    """A gurobipy program of this size. Its optimum is 2 for each variable."""
    return (
        f"import gurobipy as gp\nm = gp.Model()\nx = m.addVars({variables}, ub=2)\n"
        f"for n in range({constraints}):\n    m.addConstr(x.sum() <= 100 + n)\n"
        f"if {objective}:\n    m.setObjective(x.sum(), gp.GRB.MAXIMIZE)\nm.optimize()\n"
    )


def test_partial_credit_is_opt_in_and_survives_pickling():
    codes = [worth(1), model_of(2, 2), INFEASIBLE, "import cplex"]
    assert rewards(codes, 1) == [1, 0, 0, 0]
    generous = pickle.loads(pickle.dumps(SolverReward(partial_credit=0.25)))
    assert rewards(codes, 1, generous) == [1, 0.25, 0, 0]
    assert pickle.loads(pickle.dumps(solver_reward)).__name__ == "solver_reward"


def test_a_stub_earns_no_partial_credit(row):
    generous = SolverReward(partial_credit=0.25)
    stubs = [model_of(0, 0), model_of(1, 5), model_of(5, 0), model_of(2, 1), model_of(5, 5, False)]
    assert rewards([*stubs, model_of(3, 1)], 1, generous) == [0, 0, 0, 0, 0, 0.25]
    # A guess passes the first instance and fails the twin, and "{}" is a wrong solution.
    assert rewards([worth(row["objective"])], row["reference"], generous) == [0]
    assert rewards(["print('{}')"], bundled_rows("discrete")[0]["reference"], generous) == [0]


def says(content, **arguments):
    """An assistant's turn as TRL parses it, with a tool call if there are arguments."""
    call = {"type": "function", "function": {"name": "run", "arguments": arguments}}
    return {"role": "assistant", "content": content} | ({"tool_calls": [call]} if arguments else {})


def tool(content="done"):
    return {"role": "tool", "name": "run", "content": content}


RIGHT, WRONG = worth(1), worth(2)
JSON_CALL = {"function": {"name": "run", "arguments": json.dumps({"code": RIGHT})}}
COMPLETIONS = {
    "ends on a tool's turn": ([says(fenced(RIGHT), query="weather"), tool()], 1),
    "in a tool call": ([says("", code=RIGHT)], 1),
    "in an argument of any name": ([says("", text=RIGHT), tool()], 1),
    "in arguments that are JSON text": ([{"role": "assistant", "tool_calls": [JSON_CALL]}], 1),
    "before closing prose": ([says("", code=RIGHT), tool(), says("The optimum is 1.")], 1),
    "before more reasoning": ([says("", code=RIGHT), tool(), says("Good.</think>It is 1.")], 1),
    "before a check": ([says("", code=RIGHT), tool(), says("", code="print(1 + 1)"), tool()], 1),
    "cells of a notebook": (
        [says("", code=RIGHT.replace("model.optimize()", "")), says("", code="model.optimize()")],
        1,
    ),
    "corrected": ([says("", code=WRONG), tool(), says(f"Fixed:\n{RIGHT}")], 1),
    "corrected after an open fence": ([says(f"```\n{WRONG}"), says("", code=RIGHT)], 1),
    "in parts": ([says([{"type": "image"}, {"type": "text", "text": fenced(RIGHT)}])], 1),
    "right, and then wrong": ([says("", code=RIGHT), tool(), says(fenced(WRONG))], 0),
    "only in a tool's answer": ([says("", query="program"), tool(fenced(RIGHT))], 0),
    "only in reasoning": ([says([{"type": "thinking", "thinking": fenced(RIGHT)}])], 0),
    "no messages": ([], 0),
    "nothing": (None, 0),
    "malformed": ([{}, 5, says(7), {"role": "assistant", "tool_calls": [1, {"function": 2}]}], 0),
    "half a character": ([says("", code="print('\ud83d')")], 0),
}


def test_a_completion_of_any_shape_has_one_answer():
    completions = [completion for completion, _ in COMPLETIONS.values()]
    got = solver_reward(completions=completions, reference=[1] * len(completions))
    assert dict(zip(COMPLETIONS, got, strict=True)) == {k: v for k, (_, v) in COMPLETIONS.items()}


def test_a_logged_chat_is_read_from_the_users_last_message():
    example = [{"role": "user", "content": "Example"}, says(fenced(WRONG))]
    question = {"role": "user", "content": "Problem"}
    assert extract_program(as_reply([*example, question, says("", code=RIGHT), tool()])) == RIGHT
    assert as_reply([*example, question, says("I cannot.")]) == "I cannot."
    with pytest.raises(InputError, match="must be text or the assistant's messages"):
        as_reply([*example, question])


def test_servers_stay_warm_and_are_no_forks_of_the_trainer():
    others = set(psutil.Process().children())
    rewards([worth(1)], 1, SolverReward(workers=1, timeout=59))
    (server,) = set(psutil.Process().children()) - others
    reward = pickle.loads(pickle.dumps(SolverReward(workers=1, timeout=59)))
    assert rewards([worth(2)], 2, reward) == [1]
    assert set(psutil.Process().children()) - others == {server}
    assert server.cmdline() != psutil.Process().cmdline()


def test_ranks_share_the_cores_and_import_no_torch():
    script = (
        "import psutil, sys, text2opt\n"
        f"got = text2opt.solver_reward(completions=[{fenced(worth(1))!r}] * 8, reference=[1] * 8)\n"
        "print(sum(got), len(psutil.Process().children()), 'torch' in sys.modules)"
    )
    environment = os.environ | {"LOCAL_WORLD_SIZE": str(os.cpu_count())}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.split() == ["8.0", "1", "False"]


def test_a_wrong_column_is_named():
    with pytest.raises(InputError, match="needs a `reference` column"):
        solver_reward(completions=["x"], answer=[1])
    with pytest.raises(InputError, match="one reference for each"):
        solver_reward(completions=["x", "y"], reference=[1])
