import asyncio
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import text2opt
from tests.models.fixtures import no_keys, server
from tests.models.server import STALL, Fault
from tests.programs import fenced, worth
from tests.strategies.scripted import CONFLICTS, CRASHES, RIGHT, WRONG, Scripted
from text2opt.benchmarks.instance_extraction import binding_target, stated_instance
from text2opt.benchmarks.loading import load_rows
from text2opt.commands.solving.standalone import standalone
from text2opt.models.base import ModelSettings, OutageError
from text2opt.models.providers import load_model
from text2opt.strategies import STRATEGIES

__all__ = ["no_keys", "server"]

PLAN = """
import gurobipy as gp
model = gp.Model()
rows = data["products"]
make = [model.addVar(ub=row["Demand"], name=f"make[{row['Product']}]") for row in rows]
model.addConstr(gp.quicksum(make) <= data["plant"]["capacity"])
model.setObjective(gp.quicksum(r["Profit"] * x for r, x in zip(rows, make)), gp.GRB.MAXIMIZE)
model.optimize()
import json
mix = [{"Product": r["Product"], "units": x.X} for r, x in zip(rows, make) if x.X]
print(json.dumps({"objective": model.ObjVal, "plan": {"production": mix}}))
"""
CHECKER = """
def check(plan, data, rules):
    units = {row["Product"]: row["units"] for row in plan["production"]}
    rules.at_most("Capacity", sum(units.values()), data["plant"]["capacity"])
    return sum(row["Profit"] * units.get(row["Product"], 0) for row in data["products"])
"""


def run_alone(path, cwd):
    done = subprocess.run([sys.executable, path], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_an_analyst_gets_a_table_and_a_program_that_runs_alone(server, cli, tmp_path):
    (tmp_path / "problem.txt").write_text("Make the most profit.")
    (tmp_path / "plant.json").write_text('{"capacity": 50}')
    table = "Product;Profit;Demand\nchairs;2,5;40\n[b]desks\x1b[2J;4;30\nstools;1;99\n"
    (tmp_path / "products.csv").write_text(f"Profit in euros\n{table}Summe;;169\n")
    server.respond = lambda seen: fenced(CHECKER if "a checker" in seen.prompt else PLAN)
    command = ["solve", "--file=problem.txt", "--data=products.csv", "--data=plant.json"]
    command += ["--model=openai/m", f"--base-url={server.url}", "--samples=2"]
    shown = cli(*command).stdout
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert lines[:2] == [
        'Read data["products"] from products.csv, lines 3 to 5',
        "3 rows: Product (text), Profit (number), Demand (number)",
    ]
    assert lines[2] == "line 6 is a total, and is left out: Summe | 169"
    assert lines[3] == "not data: Profit in euros"
    assert "Profit in euros" in server.seen[0].prompt
    assert lines[5:8] == ["Status: optimal", "Objective: 170", "Agreement: 2 of 2 samples"]
    assert lines[8].startswith("Check: a model-written checker found no broken rule")
    assert lines[9:14] == ["It tested: Capacity", "", "production", "Product units", "chairs 20"]
    assert "[b]desks" in shown
    assert "\x1b" not in shown
    assert '"Profit": 2.5' in server.seen[0].prompt
    program = tmp_path / lines[-1].removeprefix("Program: ")
    assert "1.700000000e+02" in run_alone(program, program.parent)

    program.write_text("# edited")
    solution = json.loads(cli(*command, "--json", f"--output={program.parent}").stdout)
    assert (solution["objective"], solution["variables"]["make[stools]"]) == (170, 0)
    assert (solution["tables"][0]["rows"], solution["local"]) == (3, False)
    assert solution["plan"]["production"][0] == {"Product": "chairs", "units": 20}
    assert solution["check"]["outcome"] == "passed"
    assert (len(server.seen), program.read_text()) == (4, "# edited")


def test_a_minizinc_model_s_data_is_not_saved_over_the_user_s(tmp_path):
    mine = tmp_path / "program.json"
    mine.write_text('{"n": 3, "note": "mine"}')
    reply = "```minizinc\nint: n;\nvar 0..n: x;\nsolve maximize x;\n```"
    solution = text2opt.solve("Plan it.", Scripted(reply), data=mine, output=tmp_path)
    assert Path(solution.program_file).name == "program-2.mzn"
    assert "mine" in mine.read_text()
    assert json.loads((tmp_path / "program-2.json").read_text()) == {"n": 3}


def test_the_command_says_that_an_optimum_is_only_local(server, cli):
    code = "from scipy.optimize import minimize\nminimize(lambda x: (x[0] - 1) ** 2 + 3, [0])"
    server.respond = lambda seen: fenced(code)
    done = cli("solve", "Plan it.", "--model=openai/m", f"--base-url={server.url}")
    assert "Status: locally optimal\nObjective: 3\nThe optimum is only local" in done.stdout


def test_bind_is_shown_no_note_of_a_table(tmp_path):
    (tmp_path / "t.csv").write_text("Budget:,987\nk,v\na,1\n")
    model = Scripted(RIGHT)
    solution = text2opt.solve("Plan it.", model, data=tmp_path / "t.csv", strategy="bind")
    assert solution.tables[0].notes == ("Budget: | 987",)
    assert "987" not in model.prompts[0]


def test_the_command_says_why_nothing_solved(server, cli):
    server.respond = lambda seen: CRASHES
    done = cli("solve", "Plan it.", "--model=openai/m", f"--base-url={server.url}", status=1)
    assert "not solved" in done.stdout
    assert "NameError" in done.stdout


@pytest.mark.parametrize("words", [[], ["Plan it.", "--file=x"], [" "], ["--file=missing.txt"]])
def test_the_command_needs_one_problem(server, cli, words):
    cli("solve", "--model=openai/m", f"--base-url={server.url}", *words, status=2)
    assert not server.seen


@pytest.mark.parametrize("strategy", sorted({*STRATEGIES} - {"two-phase", "agent"}))
def test_any_strategy_that_asks_for_a_program_solves(strategy):
    solution = text2opt.solve("Plan it.", Scripted(RIGHT), strategy=strategy)
    assert (solution.status, solution.objective, solution.variables) == ("optimal", 10, {"x": 10})


def test_two_phase_solves_with_a_coder():
    row = load_rows("transportation")[0]
    extractor = Scripted(binding_target(stated_instance(row)))
    options = {"options": {"family": "transportation", "solver": "coder"}}
    coder = Scripted(fenced(f"from __future__ import annotations\n{worth(10)}"), name="coder")
    options |= {"strategy": "two-phase", "roles": {"coder": coder}}
    solution = text2opt.solve(row["description"], extractor, **options)
    assert (solution.status, solution.objective, solution.variables) == ("optimal", 10, {"x": 10})


@pytest.mark.parametrize("strategy", ["direct", "vote"])
def test_samples_say_how_many_agreed(strategy):
    model = Scripted(WRONG, RIGHT, CRASHES, RIGHT)
    solution = text2opt.solve("Plan it.", model, strategy=strategy, samples=4)
    assert (solution.objective, solution.agreed, solution.samples) == (10, 2, 4)


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        (CONFLICTS, "infeasible", "ceiling"),
        ("I cannot.", "none", "holds no program"),
        (fenced(worth(3) + "1 / 0"), "none", "ZeroDivisionError"),
    ],
)
def test_no_optimum_comes_with_its_reason(reply, status, words):
    solution = text2opt.solve("Plan it.", Scripted(reply))
    assert (solution.status, solution.objective) == (status, None)
    assert words in solution.reason


def test_an_outage_is_an_error_and_not_an_answer(server):
    server.respond = lambda seen: Fault(503)
    with pytest.raises(OutageError, match="503"):
        text2opt.solve("Plan it.", "openai/m", base_url=server.url)


def test_one_model_serves_many_calls_inside_a_running_loop(server):
    server.respond = lambda seen: RIGHT
    model = load_model("openai/m", ModelSettings(server.url, concurrency=1))

    async def notebook_cell():
        return text2opt.solve("Plan it.", model, samples=2).objective

    assert [asyncio.run(notebook_cell()) for _ in range(2)] == [10, 10]


def test_large_data_is_previewed_and_the_program_gets_all_of_it():
    model = Scripted(fenced(worth("sum(data['loads'])")))
    solution = text2opt.solve("Plan it.", model, data={"loads": list(range(5000))})
    assert solution.objective == sum(range(5000))
    assert '{"loads": [0, 1, 2]}' in model.prompts[0]


@pytest.mark.parametrize(
    "code",
    [
        "from __future__ import annotations\nprint(data['n'])\n",
        "import json\nprint(json.load(open('data.json'))['n'])\n",
        "def solve_problem(data):\n    print(data['n'])\n",
        "def solve_problem():\n    print(data['n'])\n\nsolve_problem()\n",
    ],
)
def test_a_saved_program_gets_what_the_sandbox_gave_it(tmp_path, code):
    (tmp_path / "data.json").write_text("the user's")
    (tmp_path / "program.py").write_text(standalone(code, json.dumps({"n": "a'''\"b", "x": None})))
    assert run_alone("program.py", tmp_path) == "a'''\"b\n"
    assert (tmp_path / "data.json").read_text() == "the user's"


def test_an_interrupted_solve_says_how_to_resume_without_paying_again(server, cli, tmp_path):
    repairing = threading.Event()
    server.respond = lambda s: CRASHES if len(s.body["messages"]) == 1 else repairing.set() or STALL
    arguments = ["solve", "Plan it.", "--model=openai/m", f"--base-url={server.url}"]
    command = [Path(sys.executable).with_name("text2opt"), *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert repairing.wait(120)
        process.send_signal(signal.SIGINT)
        advice = process.communicate(timeout=60)[1]
    (folder,) = Path("runs").iterdir()
    assert advice.endswith(f"--output {folder}\n")
    server.respond = lambda seen: RIGHT
    cli(*arguments, "--output", folder)
    # The last call asks for the plan that RIGHT does not print.
    assert [len(seen.body["messages"]) for seen in server.seen] == [1, 3, 3, 3]
