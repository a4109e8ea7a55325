"""The reward's speed, and whether `text2opt serve` holds up.

python perf/reward.py [ROUNDS]         a batch, against fresh interpreters and one sample a call
python perf/reward.py loops [TIMEOUT]  256 clients at once, of which a tenth send endless loops
python perf/reward.py soak [REQUESTS]  the server's memory, descriptors, processes and folders
"""

import asyncio
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import aiohttp
from harness import WORKERS, fresh_interpreters, side_by_side

sys.path.append(str(Path(__file__).resolve().parents[1]))

from tests.programs import fenced, worth
from tests.serving import Served, openrlhf_request, served
from text2opt import SolverReward, compute_score
from text2opt.benchmarks.bind import bind_row
from text2opt.benchmarks.bundled import bundled_rows
from text2opt.benchmarks.generated import generated_rows
from text2opt.benchmarks.loading import load_rows
from text2opt.generation.recipe import Recipe

PROBLEMS, GROUP = 8, 8
VERL_PROCESSES, CLIENTS = 8, 256
ENDLESS = fenced("import gurobipy\nwhile True: pass")
SMALL = {"num_sources": "3..4", "num_destinations": "4..5"}


def compare(title: str, rows: list[dict], rounds: int) -> None:
    reward = SolverReward(workers=WORKERS)
    batch = [row for row in rows for _ in range(GROUP)]
    # No two completions are the same, and the baseline too runs a program on each twin.
    programs = [f"{row['solution']}# sample {n}\n" for n, row in enumerate(batch)]
    references = [json.loads(row["reference"]) for row in batch]
    runs = [
        (program, case.get("data"))
        for program, reference in zip(programs, references, strict=True)
        for case in (reference, *reference.get("twins", ()))
    ]
    columns = {
        "completions": [[{"role": "assistant", "content": f"```python\n{p}```"}] for p in programs],
        "reference": [row["reference"] for row in batch],
    }

    def call() -> None:
        assert reward(**columns) == [1] * len(batch)

    call()
    print(f"{title}: {len(batch)} completions, {len(runs)} runs, {WORKERS} workers")
    side_by_side({"fresh interpreters": lambda: fresh_interpreters(runs), "reward": call}, rounds)


def verl_worker(pairs: list[tuple[str, str]]) -> list[float]:
    with ThreadPoolExecutor(GROUP) as threads:
        return list(threads.map(lambda pair: compute_score("", *pair)["score"], pairs))


async def as_openrlhf(url: str, reply: str, label: object) -> float | None:
    """Ask as OpenRLHF does: a new session each time, five tries of 180 s, and then no reward."""
    for _ in range(5):
        with suppress(aiohttp.ClientError, TimeoutError):
            async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=180)) as session:
                answer = await session.post(
                    f"{url}/get_reward", json=openrlhf_request(reply, label)
                )
                answer.raise_for_status()
                return (await answer.json())["rewards"]
        await asyncio.sleep(1)
    return None


@contextmanager
def on_cores(cores: set[int]) -> Iterator[None]:
    """Keep this thread, and the threads and processes that it starts, to `cores`."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def one_a_call(
    rows: list[dict], server: Served, verl: list[ProcessPoolExecutor], client_cores: set[int]
) -> dict:
    """The ways to score a reply to each row. HTTP clients run on `client_cores`."""
    pairs = [(fenced(f"{row['solution']}# {n}"), row["reference"]) for n, row in enumerate(rows)]

    def in_verl() -> list[float]:
        shares = [one.submit(verl_worker, pairs[n :: len(verl)]) for n, one in enumerate(verl)]
        return [reward for share in shares for reward in share.result()]

    async def in_openrlhf() -> list[float | None]:
        async def client(own: list[tuple[str, str]]) -> list[float | None]:
            return [await as_openrlhf(server.url, *pair) for pair in own]

        shares = await asyncio.gather(*(client(pairs[n::CLIENTS]) for n in range(CLIENTS)))
        return [reward for share in shares for reward in share]

    def checked(way, cores=None):
        def run() -> None:
            with on_cores(cores or os.sched_getaffinity(0)):
                assert way() == [1] * len(rows)

        run()
        return run

    columns = list(zip(*pairs, strict=True))
    return {
        "batch reward": checked(lambda: SolverReward()(*columns)),
        f"compute_score, {len(verl)} processes": checked(in_verl),
        "serve, as OpenRLHF asks": checked(lambda: asyncio.run(in_openrlhf()), client_cores),
        "serve, by url=": checked(lambda: SolverReward(url=server.url)(*columns), client_cores),
    }


def workloads() -> dict[str, list[dict]]:
    rows = list(generated_rows([Recipe("transportation", seed=1, params=SMALL)], PROBLEMS))
    composed = [row for row in bundled_rows("composed") if row["difficulty"] == 1]
    bind = list(load_rows("bind", "train"))
    named = {
        "Tiny, with the numbers in the program": (rows, 96),
        "Tiny, with a twin": (list(map(bind_row, rows)), 48),
        "bind, one of each family": (list({row["category"]: row for row in bind}.values()), 8),
        "composed, level 1": (composed[:: len(composed) // PROBLEMS][:PROBLEMS], 16),
    }
    return {
        title: [row for row in problems for _ in range(samples)]
        for title, (problems, samples) in named.items()
    }


def verl_processes() -> list[ProcessPoolExecutor]:
    spawning = multiprocessing.get_context("spawn")
    return [ProcessPoolExecutor(1, spawning) for _ in range(VERL_PROCESSES)]


def speed(rounds: int = 3) -> None:
    named, cores = workloads(), os.sched_getaffinity(0)
    for title in list(named)[:2]:
        compare(title, named[title][:: len(named[title]) // PROBLEMS], rounds)
    own = {max(cores)}
    places = {"the programs' cores": (cores, cores), "a core of their own": (cores - own, own)}
    for place, (grading, clients) in places.items():
        with on_cores(grading), served() as server, ExitStack() as stack:
            verl = list(map(stack.enter_context, verl_processes()))
            for title, rows in named.items():
                print(f"{title}, one a call, with HTTP clients on {place}. The target is 0.80x")
                side_by_side(one_a_call(rows, server, verl, clients), rounds)


async def loops(server: Served) -> None:
    """The loops are sent first. Each other client then asks four times, for optima of its own."""
    waits, outcomes = [], Counter()

    async def honest(client: int) -> None:
        for turn in range(4):
            start, label = time.perf_counter(), 10 * client + turn % 2
            reward = await as_openrlhf(server.url, fenced(worth(10 * client)), label)
            waits.append(time.perf_counter() - start)
            outcomes[
                "lost" if reward is None else "right" if reward == 1 - turn % 2 else "wrong"
            ] += 1

    start, count = time.perf_counter(), round(CLIENTS / 10)
    endless = asyncio.gather(*(as_openrlhf(server.url, ENDLESS, 1) for _ in range(count)))
    await asyncio.sleep(0.5)
    await asyncio.gather(*map(honest, range(count, CLIENTS)))
    print(f"{CLIENTS - count} other clients: {dict(outcomes)}")
    print(f"  waits: median {statistics.median(waits):.1f} s, longest {max(waits):.1f} s")
    try:
        rewards = await asyncio.wait_for(endless, 60)
        print(f"{count} loops: {dict(Counter(rewards))} in {time.perf_counter() - start:.0f} s")
    except TimeoutError:
        print(f"{count} loops: not all had used up their time a minute later, and they hung up")
    assert set(outcomes) == {"right"}


SOAK_MIX = {"solves": 6, "crashes": 2, "leaves files": 1, "hangs up": 2, "refused": 9, "prose": 80}
"""In percent. Half of those that hang up do so in the middle of the body."""


async def soak(server: Served, requests: int) -> None:
    draw, outcomes = random.Random(0), Counter()
    address = server.url.removeprefix("http://").split(":")

    async def hang_up(number: int) -> None:
        body = json.dumps(openrlhf_request(fenced(worth(number)), number))
        head = "POST /get_reward HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        _, writer = await asyncio.open_connection(*address)
        sent = body if number % 2 else body[:50]
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{sent}".encode())
        await asyncio.sleep(draw.random() / 100)
        writer.close()

    async def client(session: aiohttp.ClientSession, numbers: range) -> None:
        for number in numbers:
            (kind,) = draw.choices(list(SOAK_MIX), list(SOAK_MIX.values()))
            outcomes[kind] += 1
            if kind == "hangs up":
                await hang_up(number)
                continue
            reply = {
                "solves": fenced(worth(number)),
                "crashes": fenced(f"import gurobipy\nraise Exception({number})"),
                "leaves files": fenced(f"open('{number}', 'w').write('x')\n{worth(number)}"),
            }.get(kind, f"It is {number}.")
            body = openrlhf_request(reply, "{" if kind == "refused" else number)
            async with session.post(f"{server.url}/get_reward", json=body) as answer:
                got = (await answer.json()).get("rewards", answer.status)
            assert got == {"refused": 400, "solves": 1, "leaves files": 1}.get(kind, 0), (kind, got)

    print("  requests  memory MB  with children  descriptors  threads  processes  scratch entries")
    step, readings = requests // 10, []
    for first in range(0, 10 * step, step):
        async with aiohttp.ClientSession() as session:
            ranges = (range(first + n, first + step, 32) for n in range(32))
            await asyncio.gather(*(client(session, numbers) for numbers in ranges))
        await asyncio.sleep(1)
        process, children = server.process, server.process.children(recursive=True)
        memory = [one.memory_info().rss / 2**20 for one in (process, *children)]
        counts = process.num_fds(), process.num_threads(), len(children)
        readings.append((memory[0], sum(memory), *counts, len(list(server.scratch.rglob("*")))))
        print(f"{first + step:10,}", *(f"{value:12.1f}" for value in readings[-1]), flush=True)
    print(dict(outcomes))
    assert readings[-1][2:] == readings[1][2:]
    assert readings[-1][1] < readings[1][1] + 3


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["loops", *timeout]:
            with served("--timeout", *timeout or [60]) as server:
                asyncio.run(loops(server))
        case ["soak", *requests]:
            with served(stderr=subprocess.DEVNULL) as server:
                asyncio.run(soak(server, int(requests[0]) if requests else 100_000))
        case rounds:
            speed(*map(int, rounds))
