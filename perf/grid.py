"""A grid of 36 small runs against one run of the same total size. The goal is 1.2 times at most.

Three models answer six datasets under two seeds. The replies are scripted and come from a loopback
server; their programs really run. Both sides may have the same number of requests under way. With
a slow server the waiting dominates, and with an instant one the cost of each run's folder shows.

Usage: python perf/grid.py [PROBLEMS_IN_EACH_RUN [ROUNDS]]
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import TEXT2OPT, side_by_side

sys.path.append(str(Path(__file__).parents[1]))
from tests.models.server import ChatServer
from tests.strategies.scripted import RIGHT, write_questions

MODELS, DATASETS, SEEDS, CONCURRENCY = 3, 6, 2, 32
RUNS = MODELS * DATASETS * SEEDS


def evaluate(url: str, options: list[str], answers: int, cpu: list[float]) -> None:
    """Run `text2opt eval` into a new folder, and note the CPU time of its processes."""
    with tempfile.TemporaryDirectory() as folder:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [TEXT2OPT, "eval", f"--base-url={url}", f"--output={folder}", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        cpu.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        summaries = [json.loads(path.read_text()) for path in Path(folder).rglob("summary.json")]
    assert sum(summary["verdicts"]["correct"] for summary in summaries) == answers


def compare(folder: Path, size: int, rounds: int, reply_seconds: float) -> None:
    whole = write_questions(folder / "whole.jsonl", RUNS * size)
    one = ["--model=openai/m", f"--dataset={whole}", f"--concurrency={MODELS * CONCURRENCY}"]
    grid = [f"--model=openai/m{n}" for n in range(MODELS)] + [f"--seed={n}" for n in range(SEEDS)]
    grid += [f"--dataset={write_questions(folder / f'{n}.jsonl', size)}" for n in range(DATASETS)]
    commands = {"one run": one, f"{RUNS} runs": [*grid, f"--concurrency={CONCURRENCY}"]}
    cpu: dict[str, list[float]] = {name: [] for name in commands}
    print(f"{RUNS * size} answers, each after {reply_seconds:g} s")
    with ChatServer(lambda seen: time.sleep(reply_seconds) or RIGHT) as server:
        methods = {
            name: partial(evaluate, server.url, options, RUNS * size, cpu[name])
            for name, options in commands.items()
        }
        alone, together = side_by_side(methods, rounds).values()
    least_alone, least_together = map(min, cpu.values())
    print(
        f"  The grid takes {together / alone:.2f} times as long, and "
        f"{least_together / least_alone:.2f} times the CPU ({least_together:.1f} s)."
    )


if __name__ == "__main__":
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 3
    with tempfile.TemporaryDirectory() as scratch:
        for reply_seconds in (1.0, 0.0):
            compare(Path(scratch), size, rounds, reply_seconds)
