"""The `agent` strategy. The replies are scripted, and the programs and the SDKs are real."""

import json

import pytest

import text2opt
from tests.models.asking import in_turn
from tests.models.server import Fault, completion, message
from tests.programs import INFEASIBLE, fenced, worth
from tests.strategies.scripted import RIGHT, Scripted
from text2opt.commands.traces import read_traces
from text2opt.environment import TOOLS
from text2opt.errors import InputError
from text2opt.models.base import OutageError, Reply
from text2opt.strategies.agent import Agent

RUN, SUBMIT = json.dumps({"code": worth(7)}), json.dumps({"code": worth(10)})
RESULT = "The solver's status is optimal, with objective 7."


def calling(name, /, **arguments):
    call = {"id": "call-1", "name": name, "arguments": json.dumps(arguments)}
    return Reply("", 100, 20, tool_calls=(call,))


TRIES, SUBMITS = calling("run_code", code=INFEASIBLE), calling("submit", code=worth(10))


@pytest.fixture
def agent(evaluate):
    return lambda model, **options: evaluate(model, strategy="agent", **options)


def test_the_model_sees_each_result_and_the_trace_shows_it_once(agent, tmp_path):
    model = Scripted(calling("read_file", name="data.json"), TRIES, SUBMITS)
    run = agent(model, question={"data": {"limit": 10}})
    assert (run["accuracy"], run["agent"]) == (1, {"answers": 1, "submitted": 1, "tool_calls": 3})
    assert [request.tools for request in model.requests] == [TOOLS] * 3
    assert model.requests[1].messages[-1]["content"] == '{"limit": 10}'
    assert "floor (x >= 2); ceiling (x <= 1)" in model.requests[2].messages[-1]["content"]
    (trace,) = read_traces(tmp_path / "run")
    for part in ("Question number 0", "Result of 'read_file'", "Call of 'submit'", "ub=10"):
        assert trace.count(part) == 1


def test_a_system_message_and_examples_open_every_turn(tmp_path):
    model = Scripted(calling("read_file", name=""), SUBMITS)
    framing = {"system": "Be brief.", "few_shot": 1, "dataset": "composed", "limit": 1}
    text2opt.run_eval(model, tmp_path / "run", strategy="agent", workers=1, **framing)
    first, second = (request.messages for request in model.requests)
    assert second[: len(first)] == first
    roles = ["system", "user", "assistant", "user", "assistant", "tool"]
    assert [turn["role"] for turn in second] == roles
    assert next(read_traces(tmp_path / "run")).count("Be brief.") == 1


def test_the_label_changes_no_request(agent):
    models = [Scripted(calling("run_code", code=worth(10)), SUBMITS) for _ in range(2)]
    assert agent(models[0], output="a")["accuracy"] == 1
    assert agent(models[1], output="b", question={"answer": 7})["accuracy"] == 0
    assert models[0].requests == models[1].requests


def test_a_program_in_the_text_gets_one_reminder_and_is_not_graded(agent):
    assert agent(Scripted(RIGHT, SUBMITS), output="a")["accuracy"] == 1
    run = agent(model := Scripted(RIGHT), output="b")
    assert (run["rows"][0]["verdict"], len(model.requests)) == ("no_code", 2)
    assert "its server parses it" in list(Agent.describe(run))[-1]


@pytest.mark.parametrize(
    ("limit", "calls"), [({"options": {"max_calls": 2}}, 5), ({"call_budget": 3}, 3)]
)
def test_a_model_that_never_submits_is_stopped_and_wrong(agent, limit, calls):
    run = agent(model := Scripted(calling("run_code", code=worth(10))), **limit)
    assert (run["accuracy"], run["agent"]["submitted"], len(model.requests)) == (0, 0, calls)


def test_an_interrupted_episode_resumes_and_replays_without_paying_again(agent, tmp_path):
    varies = calling("run_code", code="import os; print(os.urandom(8))")
    assert agent(Scripted(varies, OutageError("Down.")))["rows"][0]["verdict"] == "ungraded"
    assert agent(resumed := Scripted(SUBMITS))["accuracy"] == 1
    assert len(resumed.requests) == 1
    agent(Scripted(TRIES, SUBMITS), output="first")
    assert agent(f"replay/{tmp_path / 'first'}", output="again")["accuracy"] == 1


def test_solve_checks_the_plan_of_the_submitted_program():
    printed = {"objective": 10, "plan": {"made": [{"chairs": 10}]}}
    code = f"{worth(10)}print({json.dumps(printed)!r})"
    checker = fenced(
        "def check(plan, data, rules):\n    rules.at_most('Saw', 10, 10, 'saw')\n    return 10"
    )
    model = Scripted(TRIES, calling("submit", code=code), checker)
    solution = text2opt.solve("Make chairs.", model, strategy="agent")
    assert (solution.status, solution.plan) == ("optimal", printed["plan"])
    assert solution.check.outcome == "passed"
    assert "ceiling" in model.requests[1].messages[-1]["content"]


def chat_call(id, name, arguments, **fields):
    function = {"name": name, "arguments": arguments}
    return {"id": id, "type": "function", "function": function, **fields}


CHAT_SUBMITS = completion(None, "tool_calls", tool_calls=[chat_call("z", "submit", SUBMIT)])


def test_chat_completions_get_their_reasoning_back_and_only_valid_arguments(agent, server):
    signed = chat_call("a", "run_code", RUN, extra_content={"google": {"thought_signature": "s"}})
    calls = [signed, chat_call("b", "submit", '{"code": "pri')]
    first = completion(None, "tool_calls", tool_calls=calls, reasoning_content="Hm.")
    server.respond = in_turn(first, CHAT_SUBMITS)
    assert agent("openai/any", base_url=server.url)["accuracy"] == 1
    body = server.seen[1].body
    _, turn, result, refusal = body["messages"]
    assert body["tools"] == list(TOOLS)
    sent_back = {"reasoning_content": "Hm.", "tool_calls": [signed, chat_call("b", "submit", "{}")]}
    assert turn == {"role": "assistant", "content": "", **sent_back}
    assert result.keys() == {"role", "tool_call_id", "content"}
    assert (result["tool_call_id"], result["content"][: len(RESULT)]) == ("a", RESULT)
    assert "not a JSON object" in refusal["content"]


@pytest.mark.parametrize(
    "first",
    [
        completion(None, "length", tool_calls=[chat_call("a", "submit", RUN)]),
        completion(None, "function_call_filter: MALFORMED_FUNCTION_CALL", usage={}),
    ],
)
def test_a_call_that_is_cut_off_or_malformed_costs_a_turn(agent, server, first):
    server.respond = in_turn(first, CHAT_SUBMITS)
    assert agent("openai/any", base_url=server.url)["accuracy"] == 1
    assert "I found no tool call" in server.seen[1].prompt


def test_the_responses_api_gets_its_items_back(agent, server):
    def response(*items):
        return {"status": "completed", "output": list(items), "usage": {"output_tokens": 7}}

    thought = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "x"}
    call = {"type": "function_call", "call_id": "a", "name": "run_code", "arguments": RUN}
    server.respond = in_turn(
        Fault(400, "Function tools are not supported here. Please use /v1/responses instead."),
        response(thought, call),
        response(call | {"name": "submit", "arguments": SUBMIT}),
    )
    assert agent("openai/any", base_url=server.url)["accuracy"] == 1
    body = server.seen[2].body
    _, *echoed, result = body["input"]
    assert (echoed, body["include"]) == ([thought, call], ["reasoning.encrypted_content"])
    assert (result["type"], result["call_id"]) == ("function_call_output", "a")
    assert body["tools"][2] == {"type": "function", "strict": False, **TOOLS[2]["function"]}


def tool_use(id, name, arguments):
    return {"type": "tool_use", "id": id, "name": name, "input": json.loads(arguments)}


def anthropic_turn(*blocks):
    return message("", "tool_use") | {"content": list(blocks)}


def test_anthropic_gets_its_signed_thinking_back_and_all_results_at_once(agent, server):
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    calls = [tool_use("a", "run_code", RUN), tool_use("b", "read_file", '{"name": ""}')]
    first = anthropic_turn(thought, {"type": "text", "text": "\n"}, *calls)
    server.respond = in_turn(first, anthropic_turn(tool_use("c", "submit", SUBMIT)))
    assert agent("anthropic/any", base_url=server.url)["accuracy"] == 1
    body = server.seen[1].body
    _, turn, results = body["messages"]
    assert turn == {"role": "assistant", "content": [thought, *calls]}
    assert [block["tool_use_id"] for block in results["content"]] == ["a", "b"]
    assert results["content"][0]["content"].startswith(RESULT)
    assert body["tools"][0]["input_schema"] == TOOLS[0]["function"]["parameters"]


def test_a_fallback_model_gets_the_calls_without_the_other_models_reasoning(agent, server):
    calls = [chat_call("a", "run_code", RUN)]
    first = completion(None, "tool_calls", tool_calls=calls, reasoning_content="Hm.")
    server.respond = in_turn(first, Fault(400), CHAT_SUBMITS)
    assert agent("openai/a", base_url=server.url, fallback_model="openai/b")["accuracy"] == 1
    turn = server.seen[2].body["messages"][1]
    assert turn == {"role": "assistant", "content": "", "tool_calls": calls}


def test_a_server_without_a_tool_parser_stops_the_run(agent, server):
    server.respond = lambda _: Fault(400, '"auto" tool choice requires --enable-auto-tool-choice')
    with pytest.raises(InputError, match="enable-auto-tool-choice"):
        agent("openai/any", base_url=server.url)


def test_a_key_that_a_server_echoes_in_a_call_is_not_stored(agent, server, monkeypatch, tmp_path):
    monkeypatch.setenv("TEXT2OPT_API_KEY", key := "made-up-key-for-this-test")
    arguments = json.dumps({"code": f"# {key}\n{worth(10)}"})
    server.respond = lambda _: anthropic_turn(tool_use("a", "submit", arguments))
    assert agent("anthropic/any", base_url=server.url)["accuracy"] == 1
    assert all(key not in path.read_text() for path in (tmp_path / "run").glob("*.json*"))
