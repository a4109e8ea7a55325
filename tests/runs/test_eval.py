import json
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import text2opt
from tests.models.fixtures import no_keys, server
from tests.models.server import STALL, TRICKLE, CutOff, Fault, completion
from tests.strategies.scripted import CRASHES, RIGHT, WRONG, Scripted, write_questions
from text2opt.errors import InputError
from text2opt.models.providers import load_model

__all__ = ["no_keys", "server"]

KEY = "sk-canary-0123456789abcdef"


@pytest.fixture
def evaluate(server, tmp_path):
    def run(model="openai/m", output="run", count=4, **options):
        dataset = write_questions(tmp_path / "questions.jsonl", count)
        options = {"base_url": server.url, "workers": 1, **options}
        return text2opt.run_eval(model, tmp_path / output, dataset=dataset, **options)

    return run


@pytest.fixture
def arguments(server, tmp_path):
    write_questions(tmp_path / "questions.jsonl", 4)
    return ["eval", "--dataset=questions.jsonl", f"--base-url={server.url}", "--output=run"]


def test_the_command_from_end_to_end(server, arguments, cli, tmp_path, read_jsonl):
    replies = {"0": RIGHT, "1": CutOff("Let me think \ud83d"), "2": Fault(400, "context length")}
    server.respond = lambda seen: replies[seen.prompt.split()[2][0]]
    (tmp_path / ".env").write_text(f"TEXT2OPT_API_KEY={KEY}")
    options = ["--model=anthropic/m", "--ids=q0, q1", "--ids=q2", "--max-tokens=50", "--seed=3"]
    done = cli(*arguments, *options, "--strategy=repair", "-O", "rounds=1", "--oracle")
    for words in ("accuracy 33.3%", "ORACLE", "Cut off", "context", "Not taken by the model"):
        assert words in done.stdout
    rows = read_jsonl(tmp_path / "run/results.jsonl")
    assert [(row["verdict"], row["truncated"]) for row in rows] == [
        ("correct", False),
        ("no_code", True),
        ("no_code", False),
    ]
    assert "exceeds the model's context" in rows[2]["reason"]
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert (summary["seed"], summary["max_tokens"], summary["usage"]["input_tokens"]) == (3, 50, 22)
    assert KEY in str(server.seen)
    written = "".join(path.read_text() for path in (tmp_path / "run").iterdir())
    assert KEY not in written + done.stdout + done.stderr
    regraded = cli("grade", "run/responses.jsonl", "--dataset=questions.jsonl", "--output=again")
    assert "accuracy 33.3%" in regraded.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_and_asks_nothing_twice(server, arguments, cli, tmp_path, stop):
    """Two problems are finished, and two are waiting for their repair."""

    def first_time(seen):
        if "number 0" in seen.prompt or "number 1" in seen.prompt:
            return RIGHT
        return CRASHES if len(seen.body["messages"]) == 1 else STALL

    server.respond = first_time
    arguments += ["--model=openai/m", "--strategy=repair"]
    command = [Path(sys.executable).with_name("text2opt"), *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        calls, deadline = tmp_path / "run/calls.jsonl", time.monotonic() + 120
        while len(server.seen) < 6 or calls.read_text().count("\n") < 4:
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.02)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    with calls.open("a") as file:
        file.write('{"key": "half a li')
    server.seen.clear()
    server.respond = lambda seen: RIGHT
    assert "accuracy 100.0%" in cli(*arguments).stdout
    assert [len(seen.body["messages"]) for seen in server.seen] == [3, 3]
    assert (tmp_path / "run/responses.jsonl").read_text().count("\n") == 4


def test_faults_are_ungraded_and_only_they_are_asked_again(server, evaluate):
    faults = {"1": STALL, "2": TRICKLE, "3": Fault(503)}
    server.respond = lambda seen: faults.get(seen.prompt.split()[2][0], RIGHT)
    summary = evaluate(request_timeout=3)
    assert (summary["verdicts"], summary["complete"]) == ({"ungraded": 3, "correct": 1}, False)
    server.seen.clear()
    server.respond = lambda seen: WRONG
    summary = evaluate(concurrency=2)
    assert (summary["accuracy"], summary["complete"], len(server.seen)) == (0.25, True, 3)
    assert evaluate() == summary
    assert len(server.seen) == 3


def test_800_problems_end_when_nothing_is_listening(evaluate):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        summary = evaluate(count=800, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert (summary["verdicts"], summary["accuracy"]) == ({"ungraded": 800}, None)


def test_a_slow_problem_holds_up_no_other(server, evaluate):
    graded, others_done = [], threading.Event()

    class Progress:
        def __init__(self, total, done): ...
        def __exit__(self, *_): ...
        def __enter__(self):
            return lambda: graded.append(1) or (len(graded) == 9 and others_done.set())

    server.respond = lambda s: (
        WRONG if "number 0" in s.prompt and not others_done.wait(60) else RIGHT
    )
    assert evaluate(count=10, concurrency=2, progress=Progress)["accuracy"] == 1


@pytest.mark.parametrize("status", [401, 404])
def test_a_bad_key_or_model_stops_the_run_and_leaves_the_folder_free(server, evaluate, status):
    server.respond = lambda seen: Fault(status)
    with pytest.raises(InputError):
        evaluate("openai/mistyped", count=200, concurrency=2)
    assert len(server.seen) < 10
    server.respond = lambda seen: RIGHT
    assert evaluate()["accuracy"] == 1


def test_a_key_that_is_revoked_midway_loses_nothing(server, evaluate):
    server.respond = lambda seen: RIGHT if len(server.seen) <= 2 else Fault(401)
    with pytest.raises(InputError):
        evaluate(concurrency=1)
    server.seen.clear()
    server.respond = lambda seen: RIGHT
    assert (evaluate()["accuracy"], len(server.seen)) == (1, 2)


def test_a_bad_key_costs_no_results_where_the_calls_were_deleted(server, evaluate, tmp_path):
    server.respond = lambda seen: RIGHT if "number 0" in seen.prompt else Fault(400, "Flagged.")
    assert evaluate()["verdicts"] == {"ungraded": 3, "correct": 1}
    (tmp_path / "run/calls.jsonl").unlink()
    server.respond = lambda seen: Fault(401)
    with pytest.raises(InputError):
        evaluate()
    server.respond = lambda seen: WRONG
    assert evaluate()["verdicts"] == {"wrong_objective": 3, "correct": 1}


@pytest.mark.parametrize("as_object", [False, True])
def test_a_second_model_is_on_the_first_one_s_server(server, evaluate, as_object):
    server.respond = lambda seen: Fault(400, "Flagged.") if seen.body["model"] == "m" else RIGHT
    spec = f"openai/m@{server.url}"
    model = load_model(spec) if as_object else spec
    summary = evaluate(model, count=1, base_url=None, fallback_model="openai/spare")
    assert summary["fallback"] == {"openai/spare": 1}


def test_a_folder_with_another_run_is_refused(evaluate, tmp_path):
    evaluate()
    before = (tmp_path / "run/results.jsonl").read_bytes()
    changes = {
        "model": "openai/other",
        "strategy": "repair",
        "samples": 2,
        "temperature": 0.5,
        "max_tokens": 9,
        "reasoning_effort": "low",
        "seed": 1,
        "split": "train",
        "ids": ["q0"],
        "limit": 2,
        "count": 5,
    }
    for name, value in changes.items():
        with pytest.raises(InputError, match="different run"):
            evaluate(**{name: value})
    assert (tmp_path / "run/results.jsonl").read_bytes() == before


def test_a_user_s_own_responses_file_is_left_alone(evaluate, tmp_path):
    (tmp_path / "responses.jsonl").write_text("mine")
    with pytest.raises(InputError, match=r"responses\.jsonl"):
        evaluate(output=".")
    assert (tmp_path / "responses.jsonl").read_text() == "mine"


def test_a_fallback_is_opt_in_and_marked(server, evaluate, tmp_path, read_jsonl):
    server.respond = lambda s: Fault(503) if s.body["model"] == "m" and "r 2" in s.prompt else RIGHT
    assert not evaluate()["complete"]
    summary = evaluate(fallback_model="openai/spare")
    assert (summary["complete"], summary["fallback"]) == (True, {"openai/spare": 1})
    marks = [row["fallback"] for row in read_jsonl(tmp_path / "run/results.jsonl")]
    assert marks == [None, None, "openai/spare", None]


def test_replay_repeats_a_run_by_content(evaluate, tmp_path, read_jsonl):
    model = Scripted(CRASHES, WRONG, RIGHT, CRASHES, RIGHT, WRONG, RIGHT, "None.", RIGHT, WRONG)
    options = {"strategy": "repair", "samples": 2}
    first = evaluate(model, "first", seed=5, **options)
    replay = f"replay/{tmp_path / 'first'}"
    evaluate(replay, "second", **options)
    outcomes = [
        [(row["id"], row["verdict"], row["correct_by_round"]) for row in read_jsonl(path)]
        for path in (tmp_path / "first/results.jsonl", tmp_path / "second/results.jsonl")
    ]
    assert outcomes[0] == outcomes[1]
    more = evaluate(replay, "more", count=5, **options)
    assert more["verdicts"] == first["verdicts"] | {"ungraded": 2}

    renamed = tmp_path / "renamed.jsonl"
    renamed.write_text(json.dumps({"id": "new", "question": "Question number 1.", "answer": 10}))
    assert text2opt.run_eval(replay, tmp_path / "third", dataset=renamed, **options)["complete"]


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--model=gpt-5", "PROVIDER/NAME"),
        ("--model=replay/nowhere", "Cannot read nowhere"),
        ("--model=replay/questions.jsonl", "not a call"),
        ("--option=rounds", "KEY=VALUE"),
    ],
)
def test_bad_input_exits_with_status_2(arguments, cli, option, words):
    assert words in cli(*arguments, "--model=openai/m", option, status=2).stderr


@pytest.mark.parametrize("model", ["openai/m", "anthropic/m"])
def test_a_reply_cut_inside_a_character_can_be_repaired(server, evaluate, model):
    server.respond = lambda s: RIGHT if len(s.body["messages"]) > 1 else CutOff("Hm \ud83d")
    assert evaluate(model, count=1, strategy="repair")["verdicts"] == {"correct": 1}


def test_a_key_among_the_model_s_options_is_not_written(evaluate, tmp_path):
    summary = evaluate(count=1, model_options={"api_key": KEY, "top_p": 0.5})
    assert summary["model_options"] == {"top_p": 0.5}
    assert KEY not in "".join(path.read_text() for path in (tmp_path / "run").iterdir())


def test_a_model_s_option_need_not_be_json(evaluate):
    summary = evaluate(Scripted(RIGHT), count=1, model_options={"cache_dir": Path("weights")})
    assert summary["model_options"] == {"cache_dir": "weights"}


def test_a_server_s_words_stay_text(server, arguments, cli):
    server.respond = lambda seen: Fault(404, "No such model.\x1b[2J")
    assert "model.\\x1b[2J" in cli(*arguments, "--model=openai/m", status=2).stderr


def test_refusals_stray_reasoning_and_costs_reach_the_rows_and_the_summary(
    server, evaluate, tmp_path, read_jsonl
):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 35, "cost": 0.5}
    replies = {
        "0": completion(RIGHT, usage=usage, reasoning_content="Hm."),
        "1": completion(RIGHT, "content_filter", usage),
        "2": completion(None, reasoning_content=RIGHT),
        "3": completion(None, "length", reasoning_content="Hm, and"),
    }
    server.respond = lambda seen: replies[seen.prompt.split()[2][0]]
    summary = evaluate()
    rows = read_jsonl(tmp_path / "run/results.jsonl")
    assert [row["verdict"] for row in rows] == ["correct", "no_code", "no_code", "no_code"]
    assert [row["refused"] for row in rows] == [False, True, False, False]
    assert summary["refused"] == 1
    assert [row["usage"]["openai/m"].get("cost") for row in rows] == [0.5, 0.5, None, None]
    assert (summary.cost, summary["usage"]["reasoning_tokens"]) == (None, 40)
    (notice,) = summary["notices"]
    assert notice.startswith("1 of 4 answers had text only in the server's reasoning field")
    kept = {row["id"]: row["reasoning"] for row in read_jsonl(tmp_path / "run/responses.jsonl")}
    assert kept == {"q0": "", "q1": "", "q2": RIGHT, "q3": "Hm, and"}
    replayed = evaluate(f"replay/{tmp_path / 'run'}", output="again")
    assert (replayed["refused"], replayed["notices"]) == (1, [notice])


def test_with_a_larger_context_only_the_prompts_that_did_not_fit_are_asked(
    server, evaluate, tmp_path
):
    too_long = Fault(400, "request exceeds the available context size")
    server.respond = lambda seen: too_long if "number 1" in seen.prompt else RIGHT
    assert "--ctx-size" in evaluate()["notices"][0]
    server.seen.clear()
    server.respond = lambda seen: RIGHT
    summary = evaluate(output="larger", baseline=tmp_path / "run")
    assert (summary["accuracy"], summary["notices"], len(server.seen)) == (1, [], 1)
