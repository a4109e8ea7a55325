"""Generation against an earlier checkout, by CPU time, and whether the rows are the same.

Usage: python perf/generation.py CHECKOUT [SMALL] [LARGE]

It makes the first SMALL (20) test problems of each of the twelve families, and the first LARGE (5)
of each family of `large`. That takes about three CPU-minutes. The two versions take turns
problem by problem, so that a slow spell hits both.
"""

import hashlib
import json
import os
import subprocess
import sys
import time
from itertools import product
from pathlib import Path


def serve() -> None:
    """Answer each request with the CPU time that its next row took, and a hash of the row."""
    import highspy  # noqa: F401
    import pyscipopt  # noqa: F401

    from text2opt.benchmarks.generated import generated_rows
    from text2opt.generation.recipe import Recipe

    rows = {}
    for request in sys.stdin:
        family, size, count = request.split()
        started = time.process_time()
        if request not in rows:
            rows[request] = generated_rows([Recipe(family, "test", size)], int(count))
        digest = hashlib.sha256(json.dumps(next(rows[request])).encode()).hexdigest()
        print(time.process_time() - started, digest, flush=True)


def start(checkout: Path) -> subprocess.Popen[str]:
    if not (checkout / "text2opt").is_dir():
        sys.exit(f"{checkout} is not a checkout of text2opt.")
    environment = {**os.environ, "PYTHONPATH": str(checkout.resolve())}
    pipe = subprocess.PIPE
    command = [sys.executable, __file__, "--serve"]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)


def main(checkout: str, small: str = "20", large: str = "5") -> None:
    from text2opt.generation.recipe import recipes

    with start(Path(checkout)) as before, start(Path(__file__).parents[1]) as now:
        for size, count in (("small", small), ("large", large)):
            totals = [0.0, 0.0]
            for recipe in recipes("all", "test", size, 0, {}) if int(count) else ():
                spent, digests = [0.0, 0.0], ([], [])
                for _, (side, version) in product(range(int(count)), enumerate((before, now))):
                    print(recipe.family, size, count, file=version.stdin, flush=True)
                    seconds, digest = version.stdout.readline().split()
                    spent[side] += float(seconds)
                    totals[side] += float(seconds)
                    digests[side].append(digest)
                same = "same rows" if digests[0] == digests[1] else "DIFFERENT ROWS"
                report(f"  {recipe.family}", *spent, same)
            if int(count):
                report(size, *totals)


def report(name: str, before: float, now: float, note: str = "") -> None:
    print(f"{name:32} {before:6.1f} s, now {now:5.1f} s  {before / now:5.2f}x  {note}", flush=True)


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main(*sys.argv[1:])
