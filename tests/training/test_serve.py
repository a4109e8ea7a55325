import asyncio
import json
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import aiohttp
import pytest
import urllib3

import text2opt
from tests.policies import first_rows, without_one_rule
from tests.programs import fenced, worth
from tests.serving import openrlhf_request, served
from text2opt import InputError, SolverReward, Text2OptError
from text2opt.files.problem_files import cache_files
from text2opt.grading import graders, reward_client
from text2opt.integrations import reward_queue
from text2opt.integrations.openrlhf import reply_in
from text2opt.integrations.reward_server import serve
from text2opt.problem import Reference

TOKEN = "a-token-of-16-or-more"
RIGHT = f"```python\n{worth(1)}```"
ASLEEP = fenced("import gurobipy, time\ntime.sleep(2)")
READS_FILE = fenced(worth("int(open('limit.txt').read())"))


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    (folder / "limit.txt").write_text("7")
    (folder / "own.jsonl").write_text('{"question": "?", "answer": 7, "files": ["limit.txt"]}')
    return folder / "own.jsonl"


@pytest.fixture(scope="module")
def url(dataset):
    limits = ("--workers", 1, "--max-queue", 6, "--max-request-mb", 1)
    with served(*limits, "--dataset", dataset) as server:
        yield server.url


def post(url, body, **headers):
    content = body if isinstance(body, str) else json.dumps(body)
    headers = {"Content-Type": "application/json", **headers}
    return urllib3.request(
        "POST", f"{url}/get_reward", body=content, headers=headers, retries=False
    )


def health_once(url, queued):
    deadline = time.monotonic() + 60
    while (health := urllib3.request("GET", f"{url}/health").json())["queued"] != queued:
        assert time.monotonic() < deadline, health
        time.sleep(0.02)
    return health


def test_one_query_gets_numbers_and_several_get_lists(url):
    one = post(url, openrlhf_request(RIGHT, "1")).json()
    assert (one["rewards"], one["scores"], one["extra_logs"]["verdict/correct"]) == (1, 1, 1)
    # The program in the prompt is right, and must not be graded.
    several = {"query": [f"{RIGHT}\nNo.", RIGHT, RIGHT], "prompts": [RIGHT, "", ""]}
    answer = post(url, several | {"labels": [1, 1, None]}).json()
    assert answer["rewards"] == [0, 1, 0]
    assert answer["extra_logs"]["verdict/ungraded"] == [0, 0, 1]
    assert answer["extra_logs"].keys() == one["extra_logs"].keys()


PROMPT = (
    f"<s>[INST] For example:\n{RIGHT}\nNow plan the deliveries for the cafe\u0301 , please. [/INST]"
)


@pytest.mark.parametrize(
    "decoded",
    [PROMPT, PROMPT[9:], f"<s> {PROMPT}".replace(" ,", ","), PROMPT.replace("e\u0301", "é")],
)
@pytest.mark.parametrize("end", ["", "</s>", "<|im_end|>\n<|endoftext|>", "<end_of_turn>\n"])
def test_the_reply_is_found_however_the_prompt_was_decoded(decoded, end):
    assert reply_in(f"{decoded} <code>x</code>{end}", PROMPT) == " <code>x</code>"


def test_by_url_the_scores_are_those_of_this_machine(url):
    row = next(first_rows("composed", 1))
    replies = [*map(fenced, [row["solution"], *without_one_rule(row)]), "No.", RIGHT]
    cells = [row["reference"]] * (len(replies) - 1) + [None]
    here, there = SolverReward(shaped=True), SolverReward(shaped=True, url=url)
    with pytest.warns(UserWarning, match="no usable label"):
        both = [one.score_all(replies, cells) for one in (here, pickle.loads(pickle.dumps(there)))]
    local, remote = ([(s.reward, s.reason, s.metrics()) for s in scores] for scores in both)
    assert local == remote
    assert 0 < remote[1][0] < 1
    assert text2opt.compute_score("", replies[1], cells[1], url=url)["score"] == 0


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        ("{", {}, 400, "not valid JSON"),
        ("[" * 100_000, {}, 400, "not valid JSON"),
        ("[]", {}, 400, "must be a JSON object"),
        ({"query": "x"}, {}, 400, "query: Input should be a valid list"),
        ({"query": ["x"], "prompts": [], "labels": []}, {}, 400, "same length"),
        ({"query": ["x"], "prompts": ["y"], "labels": [1]}, {}, 400, "end of its prompt"),
        (openrlhf_request("", '{"answer": 1, "twins": 5}'), {}, 400, "malformed"),
        (openrlhf_request("", {"answer": 1, "files": ["a.csv"]}), {}, 400, "by path"),
        (openrlhf_request("x" * 2**20, 1), {}, 413, "--max-request-mb"),
        (dict.fromkeys(("query", "prompts", "labels"), ("1",) * 7), {}, 413, "6 samples"),
        (openrlhf_request(RIGHT, 1), {"Content-Type": "text/plain"}, 415, "application/json"),
        (openrlhf_request(RIGHT, 1), {"Host": "example.com"}, 403, "only as localhost"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_requests_are_refused_with_their_cause(url, body, headers, status, cause):
    response = post(url, body, **headers)
    assert response.status == status
    assert cause in response.json()["error"]
    health_once(url, queued=0)


def test_a_reference_gets_only_the_files_and_the_time_that_the_server_offers(url, dataset):
    reward, cell = SolverReward(url=url), text2opt.load_benchmark(dataset)[0]["reference"]
    assert reward([READS_FILE], [cell]) == [1]
    (dataset.parent / "private.txt").write_text("8")
    private = Reference(files=cache_files(dataset.parent, {"limit.txt": "private.txt"}))
    with pytest.raises(InputError, match="--dataset"):
        reward([READS_FILE], [Reference(twins=(private,))])
    checker = {"family": "auction", "cpu_seconds": 3600}
    with pytest.raises(InputError, match="asks for 3600 s"):
        reward([RIGHT], [{"answer": 1, "checker": checker}])


def test_overload_is_retried_and_clients_that_hang_up_leave_the_queue(url):
    before = health_once(url, queued=0)["verdicts"]
    clients = [HTTPConnection(url.removeprefix("http://")) for _ in range(6)]
    for client in clients:
        body = json.dumps(openrlhf_request(ASLEEP, 1))
        client.request("POST", "/get_reward", body, {"Content-Type": "application/json"})
    assert health_once(url, queued=6)["status"] == "full"
    refused = post(url, openrlhf_request(RIGHT, 1))
    assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
    with ThreadPoolExecutor() as pool:
        patient = pool.submit(SolverReward(url=url), [RIGHT], [1])
        time.sleep(0.2)
        for client in clients:
            client.close()
        assert patient.result() == [1]
    after = health_once(url, queued=0)["verdicts"]
    assert after == before | {"correct": before.get("correct", 0) + 1}


def test_a_slow_program_gets_the_full_limit_and_holds_nobody_up(monkeypatch):
    monkeypatch.setattr(reward_queue, "QUICK_SECONDS", 0.2)
    queue = reward_queue.RewardQueue(SolverReward(workers=1, timeout=30))
    slow = fenced(f"import time\ntime.sleep(2)\n{worth(1)}")

    async def score(reply):
        return reply, (await queue.score(reply, queue.admit(1), {})).reward

    async def in_order_of_ending():
        tasks = [asyncio.create_task(score(reply)) for reply in (slow, RIGHT)]
        return [await task for task in asyncio.as_completed(tasks)]

    assert asyncio.run(in_order_of_ending()) == [(RIGHT, 1), (slow, 1)]


def test_a_score_does_not_wait_for_the_slow_programs_queued_behind_it():
    queue = reward_queue.RewardQueue(SolverReward(workers=1, timeout=2.5))
    endless = fenced("import gurobipy, time\ntime.sleep(60)")

    async def first_to_end():
        replies = (RIGHT, *[endless] * 5)
        tasks = [asyncio.create_task(queue.score(one, queue.admit(1), {})) for one in replies]
        reward = (await tasks[0]).reward
        await asyncio.sleep(0.01)
        return reward, any(task.done() for task in tasks[1:])

    try:
        assert asyncio.run(first_to_end()) == (1, False)
    finally:
        queue.close()
        graders._cached_grader.cache_clear()


def test_headers_without_end_are_refused(url):
    client = HTTPConnection(url.removeprefix("http://"))
    with pytest.raises(ConnectionError):
        client.request("GET", "/health", headers={"Padding": "x" * 2**25})
    client.close()


def test_a_token_is_demanded_and_fits_in_the_url(monkeypatch):
    monkeypatch.delenv("TEXT2OPT_TOKEN", raising=False)
    with pytest.raises(InputError, match="set TEXT2OPT_TOKEN"):
        serve(SolverReward(), "0.0.0.0", 0, (), "train", 1, 1)

    async def with_aiohttp(url):
        async with aiohttp.ClientSession() as session:
            response = await session.post(f"{url}/get_reward", json=openrlhf_request(RIGHT, 1))
            return response.status, (await response.json()).get("rewards")

    with served("--timeout", 2, token=TOKEN) as server:
        right, wrong = (server.url.replace("//", f"//:{one}@") for one in (TOKEN, TOKEN[1:]))
        got = [asyncio.run(with_aiohttp(url)) for url in (right, wrong, server.url)]
        assert got == [(200, 1), (401, None), (401, None)]
        assert SolverReward(url=f"{right}/get_reward")([RIGHT], [1]) == [1]
        with pytest.raises(InputError, match="401: give the server's TEXT2OPT_TOKEN"):
            SolverReward(url=wrong)([RIGHT], [1])
        monkeypatch.setenv("TEXT2OPT_TOKEN", TOKEN)
        assert SolverReward(url=server.url)([RIGHT], [1]) == [1]
    # A server that is gone is an error, never a reward of 0.
    monkeypatch.setattr(reward_client, "_pool", lambda _: urllib3.PoolManager(retries=0))
    with pytest.raises(Text2OptError, match="does not answer") as raised:
        SolverReward(url=right)([RIGHT], [1])
    assert TOKEN not in f"{raised.value} {SolverReward(url=right)}"


@pytest.mark.parametrize(
    "settings", [{"url": "localhost:80"}, {"url": "http://a:b"}, {"url": "http://a", "ray": "auto"}]
)
def test_bad_urls_are_refused(settings):
    with pytest.raises(InputError, match="`url=`"):
        SolverReward(**settings)
