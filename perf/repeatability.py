"""The same replies get the same results, whatever the number of workers and the machine's load.

Usage: python perf/repeatability.py [RESPONSES.jsonl ...]; by default, both recorded files.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import SHARED, TEXT2OPT, WORKERS

CONDITIONS = [(1, False), (2, False), (8, False), (8, True)]


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
    with ExitStack() as stack:
        for _ in range(count):
            # Linux may share the CPU out by session, and each fork server has its own.
            process = subprocess.Popen([sys.executable, "-c", spin], start_new_session=True)
            stack.callback(stack.enter_context(process).kill)
        yield


def results(responses: Path, workers: int) -> list[dict]:
    """Every field of every row, except the time."""
    with tempfile.TemporaryDirectory() as folder:
        command = [TEXT2OPT, "grade", responses, "-o", folder, "--workers", str(workers)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        files = sorted(Path(folder).rglob("results.jsonl"))  # one for each model in the file
        lines = [line for file in files for line in file.read_bytes().splitlines()]
    return [json.loads(line) | {"seconds": None} for line in lines]


def repeats(responses: Path) -> bool:
    first, same = None, True
    for workers, loaded in CONDITIONS:
        start = time.perf_counter()
        with busy_cores(2 * WORKERS if loaded else 0):
            rows = results(responses, workers)
        if first is None:
            first = rows
            print(f"{responses.name}: {dict(Counter(row['verdict'] for row in rows))}")
        changed = [(old, new) for old, new in zip(first, rows, strict=True) if old != new]
        verdicts = sum(old["verdict"] != new["verdict"] for old, new in changed)
        print(
            f"  --workers {workers}{', every core busy' * loaded}: {verdicts} verdicts and "
            f"{len(changed)} rows of {len(rows):,} differ ({time.perf_counter() - start:.0f} s)",
            flush=True,
        )
        for old, new in changed[:3]:
            differences = {key: (old[key], new[key]) for key in old if old[key] != new[key]}
            print(f"    {old['id']}, sample {old['sample']}: {differences}")
        same &= not verdicts
    return same


if __name__ == "__main__":
    files = list(map(Path, sys.argv[1:])) or sorted(SHARED.glob("data/responses/*.jsonl"))
    if not files:
        sys.exit("Name a file of responses.")
    sys.exit(False in list(map(repeats, files)))
