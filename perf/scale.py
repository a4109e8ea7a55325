"""Ten times the input should cost at most 12 times as much, and a long run should leak nothing.

Usage: python perf/scale.py [SHARE] [replies] [dataset] [prompts], where SHARE shrinks every size.
Costs are CPU time, which a busy machine disturbs least. The replies are scripted.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil
from harness import TEXT2OPT

from text2opt.benchmarks.loading import load_rows

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests.models.server import ChatServer
from tests.programs import INFEASIBLE, fenced, worth

MOST_GROWTH = 12
CHARACTERS_PER_TOKEN = 4

# The first whose number divides a reply's own is its program.
MIX = [
    (2003, "correct", "import os, time\nif not os.fork(): time.sleep(999)\n" + worth("data['n']")),
    (1009, "resource_limit", "file = open('f', 'wb', 0); file.seek(2**30); file.write(b'x')"),
    (503, "correct", "import os; os.makedirs('a/b')\n" + worth("data['n']")),
    (101, "runtime_error", "import gurobipy, os; os.abort()"),
    (13, "runtime_error", "import gurobipy\nprint(undefined_name)"),
    (11, "no_optimum", INFEASIBLE),
    (7, "wrong_objective", worth(-1)),
    (1, "correct", worth("data['n']") + "model.write('model.lp')"),
]
LOAD = "import datasets, sys, text2opt; text2opt.load_benchmark(sys.argv[1])"


class Look(NamedTuple):
    processes: int
    descriptors: int
    scratch_files: int
    runner_mb: float
    largest_server_mb: float


def look_at(runner: psutil.Process, temporary: Path) -> Look:
    servers = runner.children()
    return Look(
        len(runner.children(recursive=True)),
        sum(process.num_fds() for process in (runner, *servers)),
        sum(len(folders) + len(files) for _, folders, files in os.walk(temporary)),
        runner.memory_info().rss / 2**20,
        max((server.memory_info().rss for server in servers), default=0) / 2**20,
    )


def measure(*command: object) -> tuple[float, list[Look]]:
    """The CPU time of a command and all that it starts, and what it held as it ran."""
    looks = []
    with tempfile.TemporaryDirectory() as temporary:
        environment = {**os.environ, "TMPDIR": temporary}
        runner = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=environment)
        while runner.status() != psutil.STATUS_ZOMBIE:
            with suppress(psutil.Error):  # one of them ended meanwhile
                looks.append(look_at(runner, Path(temporary)))
            time.sleep(0.25)
        seconds = sum(runner.cpu_times()[:4])
        if runner.wait():
            sys.exit(f"Failed: {command}")
        folders = (process.info["cwd"] or "" for process in psutil.process_iter(["cwd"]))
        if os.listdir(temporary) or any(folder.startswith(temporary) for folder in folders):
            sys.exit(f"Left files or processes behind: {command}")
    return seconds, looks


def run(verdicts: dict[str, int], *arguments: object) -> tuple[float, list[Look]]:
    with tempfile.TemporaryDirectory() as output:
        measured = measure(TEXT2OPT, *arguments, "--output", output)
        found = json.loads(Path(output, "summary.json").read_text())["verdicts"]
    if found != verdicts:
        sys.exit(f"Expected {verdicts}, and found {found}.")
    return measured


def growth(name: str, size: int, cost: Callable[[int], tuple[float, list[Look]]]) -> list[Look]:
    """A run of size one gives the fixed cost, which would otherwise flatter the ratio. The small
    run is the median of three around the large one, as a slow spell could cover all of it."""
    (fixed, _), before, (large, many) = cost(1), cost(size // 10), cost(size)
    small, few = sorted([before, cost(size // 10), cost(size // 10)])[1]
    net = f"{(large - fixed) / (small - fixed):.1f}x" if small > 1.2 * fixed else "too little"
    peaks = " to ".join(f"{max(look.runner_mb for look in looks):.0f}" for looks in (few, many))
    print(
        f"{name}, {size // 10:,} to {size:,}: {small:.1f} to {large:.1f} s, {large / small:.1f}x "
        f"({net} past the first {fixed:.1f} s); peak memory {peaks} MB",
        flush=True,
    )
    if large > MOST_GROWTH * small:
        print(f"  That is over the target of {MOST_GROWTH}x.")
    return many


def write(path: Path, rows: Iterable[dict]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def replies(folder: Path, share: float) -> None:
    def row(n: int) -> dict:
        verdict, code = next(kind[1:] for kind in MIX if n % kind[0] == 0)
        reply = "First, the variables. " * 100 + fenced(code)
        return {"id": f"p{n}", "response": reply, "answer": n, "data": {"n": n}, "due": verdict}

    def grade(count: int) -> tuple[float, list[Look]]:
        numbers = range(1, count + 1)
        file = write(folder / "replies.jsonl", map(row, numbers))
        return run(dict(Counter(row(n)["due"] for n in numbers)), "grade", file)

    looks = growth("grade, replies", int(100_000 * share), grade)
    print("  The most held in each fifth of the longer run, which left nothing behind:")
    fifths = [looks[len(looks) * n // 5 : len(looks) * (n + 1) // 5] for n in range(5)]
    for index, name in enumerate(Look._fields):
        most = (max((look[index] for look in fifth), default=0) for fifth in fifths)
        print(f"  {name:20}", *(f"{value:6.0f}" for value in most), flush=True)


def evaluate(questions: Path, count: int) -> tuple[float, list[Look]]:
    with ChatServer(lambda seen: fenced(worth(1))) as server:
        asking = ("--model=openai/scripted", f"--base-url={server.url}")
        return run({"correct": count}, "eval", "--dataset", questions, *asking)


def dataset(folder: Path, share: float) -> None:
    """The bundled descriptions, over and over."""
    descriptions = [row["description"] for row in load_rows("text2opt")]

    def questions(count: int) -> Path:
        numbered = enumerate(islice(cycle(descriptions), count))
        rows = ({"id": f"p{n}", "question": f"{n}. {text}", "answer": 1} for n, text in numbered)
        return write(folder / "questions.jsonl", rows)

    def grade(count: int) -> tuple[float, list[Look]]:
        rows = ({"id": f"p{n}", "response": fenced(worth(1))} for n in range(count))
        file = write(folder / "replies.jsonl", rows)
        return run({"correct": count}, "grade", file, "--dataset", questions(count))

    size = int(10_000 * share)
    growth("load, problems", size, lambda n: measure(sys.executable, "-c", LOAD, questions(n)))
    growth("grade, problems", size, grade)
    growth("eval, problems", size, lambda count: evaluate(questions(count), count))


def prompts(folder: Path, share: float) -> None:
    count, sentence = max(1, int(500 * share)), "Depot 17 holds 340 crates, at 12.50 each. "

    def ask(tokens: int) -> tuple[float, list[Look]]:
        text = sentence * (tokens * CHARACTERS_PER_TOKEN // len(sentence))
        rows = ({"id": f"p{n}", "question": f"{n}. {text}", "answer": 1} for n in range(count))
        return evaluate(write(folder / "questions.jsonl", rows), count)

    growth(f"eval of {count} prompts, tokens at {CHARACTERS_PER_TOKEN} characters", 48_000, ask)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (replies, dataset, prompts)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[2:] or parts:
            parts[name](Path(folder), float(sys.argv[1]) if sys.argv[1:] else 1.0)
