"""Times every feature beside its baseline. Run it on a machine that is doing nothing else.

Usage: python perf/all.py [NAME ...], by default all of them. Each is a script with options of its
own. `solutions` downloads DCP-Bench-Open, unless the variable DCP_BENCH names your copy.
"""

import os
import subprocess
import sys
from pathlib import Path

BENCHMARKS = {
    "grading": [],
    "frameworks": [],
    "reward": [],
    "solutions": [os.environ.get("DCP_BENCH", "dcp-bench")],
    "plans": [],
    "files": [],
    "tricks": [],
    "baselines": ["1"],
    "dataset": [],
    "providers": [],
    "pipelines": [],
    "grid": [],
    "ruler": [],
    "reports": ["speed"],
    "cluster": [],
    "repeatability": [],
    "scale": [],
}


def fails(name: str) -> bool:
    print(f"\n== {name}", flush=True)
    script = Path(__file__).with_name(f"{name}.py")
    return subprocess.run([sys.executable, script, *BENCHMARKS[name]]).returncode != 0


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"Unknown benchmark {min(unknown)!r}; choose from {', '.join(BENCHMARKS)}.")
    if failed := list(filter(fails, sys.argv[1:] or BENCHMARKS)):
        sys.exit(f"Did not finish: {', '.join(failed)}")
