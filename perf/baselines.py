"""Scores of the two baselines of `scale`: the plain models, and a strong model's programs.

Usage: python perf/baselines.py [ROUNDS] [strong|plain]. A round of both takes about four minutes on
two cores.
"""

import sys
from pathlib import Path
from statistics import fmean

from text2opt.benchmarks.loading import load_rows
from text2opt.grading.grader import Grader
from text2opt.problem import Reference

PROGRAMS = Path(__file__).with_name("scale_baselines")


def main(rounds: str = "3", *only: str) -> None:
    rows = [row for row in load_rows("scale") if (PROGRAMS / f"{row['id']}.py").exists()]
    baselines = {
        "strong": [(PROGRAMS / f"{row['id']}.py").read_text() for row in rows],
        "plain": [row["solution"] for row in rows],
    }
    references = [Reference.from_json(row["reference"]) for row in rows]
    with Grader() as grader:
        for _ in range(int(rounds)):
            for name in only or baselines:
                replies = (f"````python\n{program}\n````" for program in baselines[name])
                results = grader.grade_all(zip(replies, references, strict=True))
                print(f"{name}: {fmean(result.score for result in results):.3f}")
                for row, result in zip(rows, results, strict=True):
                    gaps = (
                        size["verdict"] if size["gap"] is None else f"{size['gap']:.2%}"
                        for size in result.sizes
                    )
                    print(f"  {row['category']:15} {result.score:.2f}", *gaps, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
