"""Both pipelines on every kind of task, from the command line, and with a real small model."""

import json
import random
import shutil

import pytest

import text2opt
from tests.programs import fenced, worth
from tests.strategies.scripted import Scripted, write_questions
from tests.strategies.team import (
    CRASHES,
    FORGETFUL,
    RIGHT,
    STRICT,
    WORKSHOP,
    Team,
    math_model,
    plan,
)
from text2opt.benchmarks.formats.contracts import Sample, to_row
from text2opt.benchmarks.loading import load_rows
from text2opt.commands.traces import read_traces
from text2opt.errors import InputError
from text2opt.labels import Label
from text2opt.models.providers import load_model

PIPELINES = {
    "paper": {"strategy": "ormind"},
    "extended": {"strategy": "ormind", "options": {"mode": "extended"}},
    "semopt": {"strategy": "semopt"},
}
each_pipeline = pytest.mark.parametrize("pipeline", PIPELINES)


def team_that_writes(program, condition="True"):
    check = f"def check(solution, objective, data):\n    return [dict(holds={condition})]"
    return Team(
        {
            **dict.fromkeys(("supervisor", "candidate *", "code *"), program),
            "checker*": fenced(check),
            "strategy *": plan("profit"),
            "model *": math_model("c <= 2"),
            "rate *": '{"rating": 1}',
            "compare *": '{"rating": 1}',
            "forward *": '{"requirements": [{"met": true}]}',
        }
    )


def assert_solved_at_once(team, summary, *words):
    """The pipeline saw that its program works, and whoever wrote it was told these words."""
    (row,) = summary["rows"]
    assert row["verdict"] == "correct", row["reason"]
    assert not any(step.startswith("repair") for step in team.steps)
    assert row.get("checker") == "clean" or row["reward"] == 1
    (step,) = {"supervisor", "candidate 1", "code 1.1"} & set(team.steps)
    assert all(word in team.prompt(step) for word in words)


@each_pipeline
def test_a_task_with_data(evaluate, pipeline):
    row = load_rows("bind")[0]
    condition = f"data.keys() == {set(json.loads(row['data']))} and objective is not None"
    team = team_that_writes(fenced(row["solution"]), condition)
    summary = evaluate(team, dataset="bind", ids=[row["id"]], **PIPELINES[pipeline])
    assert_solved_at_once(team, summary, "data.json")


@each_pipeline
def test_a_task_that_asks_for_a_function(evaluate, tmp_path, pipeline):
    samples = [Sample({"cap": 4321}, Label((4321.0,)))]
    row = to_row("p", "most", "Take all you may.", "def most(cap):\n    ...", samples, None)
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    body = "".join(f"    {line}\n" for line in worth("cap").splitlines())
    team = team_that_writes(fenced(f"def most(cap):\n{body}"), "solution['x'] == data['cap']")
    summary = evaluate(team, dataset=tmp_path / "rows.jsonl", **PIPELINES[pipeline])
    assert_solved_at_once(team, summary, "def most(cap)", "called for you")


@pytest.fixture
def puzzle(tmp_path):
    """Its answer is printed, and needs no solver."""
    code = (
        "import cpmpy as cp\nx = cp.intvar(0, 9)\nmodel = cp.Model(x * x == 49)\nmodel.solve()\n"
        "print(x.value())"
    )
    row = {"id": "root", "description": "Whose square is 49?", "model": code}
    (tmp_path / "puzzle.jsonl").write_text(json.dumps(row | {"decision_variables": ["x"]}))
    return tmp_path / "puzzle.jsonl"


@each_pipeline
def test_a_task_whose_answer_is_printed(evaluate, puzzle, pipeline):
    team = team_that_writes(fenced("""print('{"x": 7}')"""), "solution == {'x': 7}")
    summary = evaluate(team, dataset=puzzle, **PIPELINES[pipeline])
    assert_solved_at_once(team, summary, 'exactly these keys: "x"')


def test_an_optimum_that_is_not_printed_is_no_answer(evaluate, puzzle):
    model = Scripted(RIGHT, fenced("""print('{"y": 7}')"""), fenced("""print('{"x": 7}')"""))
    assert evaluate(model, dataset=puzzle, strategy="repair")["solved_by_round"] == [0, 0, 1]
    assert "printed no JSON object" in model.prompts[1]
    assert "lacks 'x'" in model.prompts[2]


PULP = """import pulp
model = pulp.LpProblem("p", pulp.LpMaximize)
model += 1 * pulp.LpVariable("x", 0, 10)
model.solve(pulp.PULP_CBC_CMD(msg=False))"""
MINIZINC = "```minizinc\nvar 0..10: x; % all\nsolve maximize x;\n```"


@each_pipeline
@pytest.mark.parametrize("framework", ["PuLP", "MiniZinc"])
def test_another_framework(evaluate, pipeline, framework):
    if framework == "MiniZinc" and not shutil.which("minizinc"):
        pytest.skip("MiniZinc is not installed")
    team = team_that_writes(
        fenced(PULP) if framework == "PuLP" else MINIZINC, "solution['x'] == 10"
    )
    summary = evaluate(team, framework=framework, **PIPELINES[pipeline])
    assert_solved_at_once(team, summary, framework)
    assert not any("gurobi" in request.messages[0]["content"] for request in team.requests)


def mangled(value, rng):
    """The JSON with some parts swapped for others of any type."""
    odd = [None, True, 7, 1e999, 10**400, "", "x y", "\ud800", "{{ 1 }}", [], {}, [[]], {"a": {}}]
    if rng.random() < 0.08:
        return rng.choice(odd)
    if isinstance(value, dict):
        return {key: mangled(item, rng) for key, item in value.items()}
    return [mangled(item, rng) for item in value] if isinstance(value, list) else value


@each_pipeline
def test_malformed_replies_crash_nothing(tmp_path, pipeline):
    everything = {
        **json.loads(plan("profit")),
        **json.loads(math_model("c <= 2", sets=[{"name": "P", "value": [1]}])),
        "rating": 0.5,
        "groups": [[1], [2]],
        "requirements": [{"met": True}],
        "term": "t",
        "problem_family": "f",
        "ambiguities": [1, 2],
        "must_fix": ["x"],
        "final_code": RIGHT,
    }

    def babble(request):
        rng = random.Random(request.seed)
        text = json.dumps(mangled(everything, rng))
        junk = (
            "",
            "{" * 50,
            '{"a":' * 2000,
            "```",
            "\0",
            "\ud800",
            "<think>",
            "[1, 2",
            RIGHT,
            STRICT,
        )
        return rng.choice([text, text, text[: rng.randrange(len(text))], rng.choice(junk)])

    settings = PIPELINES[pipeline] | {"workers": 1, "concurrency": 2}
    if pipeline == "paper":
        settings["options"] = {"with_conductor": True, "with_terminology_interpreter": True}
    dataset = write_questions(tmp_path / "q.jsonl", 8 if pipeline == "semopt" else 30)
    assert text2opt.run_eval(Team({"*": babble}), tmp_path / "run", dataset=dataset, **settings)[
        "complete"
    ]
    assert all("## Result" in trace for trace in read_traces(tmp_path / "run"))


def test_a_trace_has_every_prompt_reply_program_and_cost(evaluate, cli):
    script = {"supervisor": CRASHES, "repair 1": FORGETFUL, "checker": STRICT, "*revision": RIGHT}
    team = Team(script | {"formalization": "\x1b[2J## Result"})
    evaluate(team, question=WORKSHOP, strategy="ormind")
    trace = cli("trace", "run", "--id", "q0").stdout
    for request in team.requests:
        lines = request.messages[0]["content"].replace("\x1b", r"\x1b").splitlines()
        assert all(line in trace for line in lines)
    outline = [line for line in trace.splitlines() if line.startswith(("Outcome", "Verdict"))]
    assert [line for line in outline if "objective 1" in line] == [
        "Outcome: optimal, objective 12",
        "Outcome: optimal, objective 10",
        "Verdict: correct (the objective 10 matches the label)",
    ]
    assert "runtime_error: NameError" in trace
    assert "Team/team: 8 calls, 800 tokens in, 160 out" in trace
    assert trace.count("\n## Result") == 1
    assert "\x1b" not in trace
    assert "no finished answer to 'q9'" in cli("trace", "run", "--id", "q9", status=2).stderr


def test_a_folder_that_is_no_run_has_no_trace(tmp_path):
    with pytest.raises(InputError, match="not a folder that"):
        list(read_traces(tmp_path))


def test_solve_prints_the_tree_with_a_judge_on_another_model(server, cli):
    def respond(seen):
        if seen.body["model"] == "judge":
            return '{"rating": 1, "requirements": [{"met": true}]}'
        if "## Model" in seen.prompt:
            return RIGHT
        return math_model("c <= 2") if "## Strategy" in seen.prompt else plan("profit")

    server.respond = respond
    models = ("--model", "openai/m", "--base-url", server.url, "--role", "judge=openai/judge")
    printed = cli(
        "solve", WORKSHOP["question"], *models, "--strategy", "semopt", "-o", "out"
    ).stdout
    assert "|- * strategy 1  P=1.00 N=1 Q=1.00" in printed
    assert "`- strategy 4  merged into 1" in printed
    assert "Maximize: 3*c + 2*t" in printed.partition("Best path")[2]
    assert "Objective: 10" in printed
    assert "openai/judge: 5 calls" in cli("trace", "out").stdout


def test_solve_carries_memory_from_one_problem_to_the_next(tmp_path):
    options = {"mode": "extended", "memory_file": tmp_path / "memory.jsonl"}
    solutions = [
        text2opt.solve(words, team_that_writes(RIGHT), strategy="ormind", options=options)
        for words in ("Build chairs.", "Build chairs!", "Paint chairs.")
    ]
    assert [len(each.details["memories"]) for each in solutions] == [0, 0, 1]
    assert (solutions[0].objective, solutions[0].variables) == (10, {"chairs": 2, "tables": 2})
    assert "extended mode" in solutions[0].report


def test_one_command_prints_the_ablation_table(server, cli, tmp_path):
    def respond(seen):
        if "You audit" in seen.prompt:
            return STRICT
        return RIGHT if "needs revising" in seen.prompt else FORGETFUL

    server.respond = respond
    dataset = write_questions(tmp_path / "q.jsonl", **WORKSHOP)
    model = ("--model", "openai/m", "--base-url", server.url)
    printed = cli("ablate", *model, "--dataset", dataset, "--ids", "q0", "-o", "out").stdout
    accuracy = dict(line.split()[:2] for line in printed.splitlines()[1:10])
    assert (accuracy["full"], accuracy["without_counterfactual"]) == ("100.0%", "0.0%")


@pytest.fixture(scope="module")
def small_model():
    return load_model("hf/HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.mark.parametrize(
    ("strategy", "options", "last_step"),
    [
        ("ormind", {}, "repair 1"),
        ("semopt", {"repairs": 1}, "repair 1 of direct"),
    ],
)
def test_a_real_small_model_runs_to_the_end(
    evaluate, tmp_path, small_model, strategy, options, last_step
):
    settings = {"strategy": strategy, "options": options, "max_tokens": 6}
    summary = evaluate(small_model, question=WORKSHOP, **settings)
    assert (summary["complete"], summary["limited"]) == (True, 0)
    assert summary["usage"]["output_tokens"] > 0
    assert f". {last_step}\n" in next(read_traces(tmp_path / "run"))
