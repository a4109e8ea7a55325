"""What each of the fork server's optimisations gains: grading with that one switched off.

Usage: python perf/tricks.py [ROUNDS]. It grades the recorded gurobipy replies on warm servers.
"""

import json
import sys
from contextlib import ExitStack
from functools import partial
from unittest import mock

from harness import SHARED, side_by_side

from text2opt.grading.grader import Grader
from text2opt.grading.references import as_reference
from text2opt.sandbox import worker

NOTHING = "lambda *_: None"
# The Python that each variant runs in its servers before they start.
WITHOUT = {
    "all of them on": "",
    "merging mappings, code in huge pages": f"mappings.settle_libraries = {NOTHING}",
    "filling the gaps of Python's allocator": f"heap._fill_python_gaps = {NOTHING}",
    "filling the gaps of malloc": f"heap._fill_malloc_gaps = {NOTHING}",
    "a huge page for the child's heap": f"heap._skip_to_huge_page = {NOTHING}",
    "everything in sandbox/speed": f"heap.settle = mappings.settle_libraries = {NOTHING}",
}


def main(rounds: str = "7") -> None:
    lines = (SHARED / "data/responses/gurobipy.jsonl").read_bytes().splitlines()
    pairs = [(row["response"], as_reference(row)) for row in map(json.loads, lines)]
    methods = {}
    with ExitStack() as stack:
        for name, patch in WITHOUT.items():
            start = f"from text2opt.sandbox.speed import heap, mappings\n{patch}\nserve(setup)"
            with mock.patch.object(
                worker, "_BOOTSTRAP", worker._BOOTSTRAP.replace("serve(setup)", start)
            ):
                grader = stack.enter_context(Grader())
                grader.grade_all(pairs)
            methods[name] = partial(grader.grade_all, pairs)
        side_by_side(methods, int(rounds))


if __name__ == "__main__":
    main(*sys.argv[1:])
