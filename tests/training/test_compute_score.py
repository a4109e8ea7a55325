import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from tests.policies import first_rows, without_one_rule
from tests.programs import fenced, worth
from text2opt import InputError, compute_score, solver_reward
from text2opt.grading import graders


@pytest.mark.filterwarnings("ignore:solver_reward gives None")
def test_single_and_plural_forms_agree_and_every_key_is_always_there():
    row = next(row for row in first_rows("composed", 1) if row["category"] == "production")
    replies = [fenced(row["solution"]), fenced(without_one_rule(row)[0]), "No.", "No."]
    cells = [*[row["reference"]] * 3, None]
    singles = [
        compute_score(data_source="", solution_str=a, ground_truth=b, extra_info={}, shaped=True)
        for a, b in zip(replies, cells, strict=True)
    ]
    unread = {"data_sources": np.array([""] * 4), "extra_infos": np.array([{}] * 4)}
    assert singles == compute_score(
        solution_strs=replies, ground_truths=cells, shaped=True, **unread
    )
    right, near, nothing, unlabelled = singles
    assert right.items() >= {"score": 1, "acc": 1, "rules_kept": 1, "gap": 0}.items()
    assert near["acc"] == 0 < near["score"] < 1
    assert 0 < near["gap"] < 1
    assert min(near["variables"], near["constraints"]) > 10
    assert (nothing["score"], nothing["verdict"], nothing["gap"]) == (0, "no_code", 1)
    assert unlabelled == nothing | {"verdict": "ungraded"}
    assert right.keys() == near.keys() == nothing.keys()


def test_trl_gets_columns_and_means():
    columns, means = {}, {}
    replies = [fenced(worth(10)), fenced(worth(9))]
    solver_reward(replies, [10, 10], log_extra=columns.__setitem__, log_metric=means.__setitem__)
    assert columns == {
        "verdict": ["correct", "wrong_objective"],
        "rules_kept": [1, 0],
        "gap": [0, 0.1],
        "variables": [1, 1],
        "constraints": [0, 0],
    }
    assert (means["solver_reward/gap"], means["solver_reward/verdict/correct"]) == (0.05, 0.5)


def test_a_misspelt_or_clashing_setting_is_named():
    with pytest.raises(InputError, match="no setting shape;"):
        compute_score("", "", 1, shape=True)
    with pytest.raises(InputError, match="not both"):
        compute_score("", "", 1, shaped=True, partial_credit=0.1)


def test_threads_that_start_together_share_one_grader():
    settings = graders.GradingSettings(timeout=58)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(graders.warm_grader, [settings] * 8))) == 1


WORKER = """
import json, os, sys
from concurrent.futures import ThreadPoolExecutor
import text2opt
os.sched_setaffinity(0, {int(sys.argv[1])})
code = "import time\\nstart = time.time()\\ntime.sleep(0.1)\\nraise Exception([start, time.time()])"
run = lambda _: text2opt.solver_reward.score(f"```python\\n{code}\\n```", 1).reason
for reason in ThreadPoolExecutor(3).map(run, range(3)):
    print(reason[reason.index("["):reason.index("]") + 1])
"""


def test_processes_that_share_one_core_run_one_program_at_a_time(tmp_path):
    command = [sys.executable, "-c", WORKER, str(min(os.sched_getaffinity(0)))]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    workers = [subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) for _ in range(3)]
    spans = sorted(
        json.loads(line) for one in workers for line in one.communicate()[0].splitlines()
    )
    assert len(spans) == 9
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
