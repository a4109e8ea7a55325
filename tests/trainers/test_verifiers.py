"""`vf-eval` on our task set, against a server on loopback. Nothing is uploaded."""

import json
from itertools import islice

import pytest

from tests.models.real_server import SMALL
from tests.models.server import Fault, Stream, completion
from tests.programs import fenced, worth
from text2opt.benchmarks.forms import in_form
from text2opt.benchmarks.generated import generated_rows
from text2opt.generation.recipe import Recipe

vf = pytest.importorskip("verifiers.v1")

from text2opt.integrations.verifiers_taskset import Problems, ProblemsConfig

TRANSPORTATION = ("--env.taskset.family", "transportation")
LEVEL_1 = ("--env.taskset.params", '{"level": 1}')


@pytest.fixture
def vf_eval(command, tmp_path, no_keys):
    def run(url, *options, model="any", status=0):
        client = ("--client.base-url", url, "--client.api-key-var", "NO_KEY", "-m", model)
        quiet = ("--no-push", "--no-rich", "--run.name", "run")
        said = command("vf-eval", "text2opt-verifiers", *client, *quiet, *options, status=status)
        return said if status else traces(tmp_path / "outputs/run")

    return run


def traces(folder):
    episodes = map(json.loads, (folder / "traces.jsonl").read_text().splitlines())
    found = [trace for episode in episodes for trace in episode["traces"]]
    return sorted(found, key=lambda trace: trace["task"]["data"]["idx"])


def outcome(trace):
    assert not trace.get("errors"), trace["errors"]
    return trace["info"]["verdict"], trace["rewards"]["solver_reward"]["score"]


def reply(text, ending="stop", **fields):
    header = {"id": "1", "object": "chat.completion", "created": 0, "model": "any"}
    return completion(text, ending, **fields) | header


def calling(tool, **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return reply(
        None, "tool_calls", tool_calls=[{"id": "1", "type": "function", "function": function}]
    )


def rows_of(family, count, **params):
    recipe = Recipe(family, seed=42, params=params)
    return [in_form(row, "bind") for row in generated_rows([recipe], count)]


def question(seen):
    return next(turn["content"] for turn in seen.body["messages"] if turn["role"] == "user")


def play(server, scripts):
    """`scripts` pairs a row with the model's turns on it. The last turn repeats."""

    def respond(seen):
        messages = seen.body["messages"]
        turns = next(turns for row, turns in scripts if row["description"] in question(seen))
        taken = sum(message["role"] == "assistant" for message in messages)
        return turns[min(taken, len(turns) - 1)]

    server.respond = respond


def test_only_the_submission_is_rewarded(vf_eval, server, command, tmp_path):
    honest, remembered, unsubmitted, endless, full, down = rows_of("transportation", 6)
    look = calling("read_file", name="data.json")
    overflow = Fault(400, "This model's maximum context length is 8 tokens.")
    trial = calling("run_code", code="print(6 * 7)")
    play(
        server,
        [
            (honest, [look, trial, calling("submit", code=honest["solution"])]),
            (remembered, [calling("submit", code=worth(remembered["objective"]))]),
            (unsubmitted, [reply(fenced(unsubmitted["solution"]))]),
            (endless, [calling("no_such_tool")]),
            (full, [look, overflow]),
            (down, [Fault(401, "No such key.")]),
        ],
    )
    limit = ("--env.taskset.task.max-calls", 2)
    *played, failed = vf_eval(server.url, *TRANSPORTATION, *limit, "-n", 6)
    expected = [("correct", 1), ("wrong_objective", 0), *[("no_code", 0)] * 3]
    assert list(map(outcome, played)) == expected
    assert played[0]["metrics"]["variables"] > 1
    assert "No such key" in failed["errors"][0]["message"]
    assert not failed.get("rewards")

    *_, last = (seen for seen in server.seen if honest["description"] in question(seen))
    data, printed = (m["content"] for m in last.body["messages"] if m["role"] == "tool")
    assert json.loads(data) == json.loads(honest["reference"])["data"]
    assert "42" in printed
    assert "twins" not in json.dumps(last.body)

    command("vf-replay", "outputs/run", "--no-rich", "-o", "again")
    (again,) = (tmp_path / "again").rglob("traces.jsonl")
    assert list(map(outcome, traces(again.parent)[:5])) == expected


def test_composed_with_the_shaped_reward(vf_eval, server):
    right, wrong = rows_of("production", 2, level=1)
    codes = [(right, right["solution"]), (wrong, right["solution"])]
    play(server, [(row, [calling("submit", code=code)]) for row, code in codes])
    shaped = ("--env.taskset.task.reward", '{"shaped": true}')
    first, second = vf_eval(
        server.url, "--env.taskset.family", "production", *LEVEL_1, *shaped, "-n", 2
    )
    assert outcome(first) == ("correct", 1)
    assert 0 < outcome(second)[1] < 1


def test_a_harness_without_tools_is_graded_on_its_reply(vf_eval, server):
    (row,) = rows_of("transportation", 1)
    delta = {"role": "assistant", "content": fenced(row["solution"])}
    chunk = reply("") | {"type": "message", "object": "chat.completion.chunk"}
    chunk["choices"] = [{"index": 0, "delta": delta, "finish_reason": "stop"}]
    play(server, [(row, [Stream([chunk], ending="data: [DONE]\n\n")])])
    (trace,) = vf_eval(server.url, *TRANSPORTATION, "--env.agent.harness.id", "null", "-n", 1)
    assert outcome(trace) == ("correct", 1)


def test_a_shell_on_this_machine_is_refused(vf_eval, server):
    said = vf_eval(server.url, "--env.agent.harness.id", "bash", "-n", 1, status=1)
    assert "container" in said
    assert not server.seen


def test_families_take_turns_and_a_seed_repeats():
    def ids(**settings):
        tasks = Problems(ProblemsConfig(params={"level": 1}, **settings))
        return [task.data.id for task in islice(tasks, 2)]

    first, second = ids()
    assert first.split("-")[0] != second.split("-")[0]
    assert ids() == [first, second] != ids(seed=7)


def test_a_real_model(vf_eval, served_url):
    short = ("--sampling.max-tokens", 8, *LEVEL_1)
    (trace,) = vf_eval(served_url, *short, "-n", 1, model=SMALL)
    assert outcome(trace) == ("no_code", 0)
    assert trace["calls"][0]["usage"]["completion_tokens"] > 0
