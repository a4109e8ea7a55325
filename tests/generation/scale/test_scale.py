"""What every family of `scale` must satisfy, and how its programs are run and scored."""

import json
from dataclasses import replace
from functools import cache

import pytest

from tests.programs import fenced
from text2opt.benchmarks.bundled import bundled_rows
from text2opt.benchmarks.rule_proofs import reprove
from text2opt.families import SCALE_FAMILIES
from text2opt.generation.families import get_family
from text2opt.generation.outcomes import UnprovedError
from text2opt.grading.results import Verdict
from text2opt.grading.scores import Scores
from text2opt.grading.solutions.plans import share_of_marks
from text2opt.problem import Reference


@cache
def problems():
    return {row["id"]: row for row in bundled_rows("scale", "test")}


def reference(name):
    return Reference.from_json(problems()[f"{name}-test-0000"]["reference"])


def test_the_test_split_has_every_family():
    assert len(problems()) >= 96
    assert {row["category"] for row in problems().values()} == set(SCALE_FAMILIES)


@pytest.mark.parametrize("name", list(SCALE_FAMILIES))
def test_stored_seeds_still_give_their_instances_and_bounds(name):
    """A generator that changes would make every stored problem of its family ungradable."""
    family, stored = get_family(name), reference(name)
    assert [case.seeded["size"] for case in stored.twins] == ["small", "medium", "large"]
    assert reprove(family, stored) == {}
    assert len(family.rules) >= 5
    assert all(len(set(rule.wordings)) >= 3 for rule in family.rules)


def test_another_instance_or_label_is_a_fault(grader):
    stored = reference("job_shop")
    small = stored.twins[0]
    moved = replace(stored, twins=(replace(small, seeded={**small.seeded, "seed": "other"}),))
    relabelled = replace(stored, twins=(replace(small, label=stored.label),))
    for broken, message in ((moved, "no longer gives"), (relabelled, "a label is")):
        with pytest.raises(UnprovedError, match=message):
            reprove(get_family("job_shop"), broken)
    assert grader.grade_program("print('{}')", moved).verdict == "ungraded"


def test_the_plain_model_is_optimal_on_a_small_instance_and_the_score_is_a_mean_over_sizes(grader):
    program = problems()["job_shop-test-0000"]["solution"]
    only_small = f"if len(open('operations.csv').readlines()) > 100: exit('too large')\n{program}"
    result = grader.grade(fenced(only_small), reference("job_shop"))
    assert [size["score"] for size in result.sizes] == [1, 0, 0]
    assert result.reason.startswith("on the medium instance")
    figures = Scores([json.loads(json.dumps(result.to_row("p", 0)))]).metrics()
    assert (figures["accuracy"], figures["score"]) == (0, pytest.approx(1 / 3))


@pytest.mark.parametrize(
    ("verdict", "gap", "score"),
    [
        (Verdict.CORRECT, 0, 1),
        (Verdict.WRONG_OBJECTIVE, 0.0005, 0.75),
        (Verdict.WRONG_OBJECTIVE, 0.01, 0.5),
        (Verdict.WRONG_OBJECTIVE, 0.09, 0.25),
        (Verdict.WRONG_OBJECTIVE, 0.11, 0),
        (Verdict.WRONG_SOLUTION, 0, 0),
    ],
)
def test_marks(verdict, gap, score):
    assert share_of_marks(verdict, gap) == score


@pytest.mark.parametrize(
    ("program", "verdict", "reason"),
    [
        ("import subprocess; subprocess.run(['/bin/true'])", "unsupported", "PermissionError"),
        ("import gurobipy", "runtime_error", "not among the packages"),
        ("while True: pass", "timeout", "more than 0.3 s"),
    ],
)
def test_a_program_has_its_own_limit_and_no_compiler(grader, program, verdict, reason):
    stored = reference("job_shop")
    quick = replace(stored, twins=stored.twins[:1], plan=replace(stored.plan, cpu_seconds=0.3))
    result = grader.grade_program(program, quick)
    assert (result.verdict, result.score) == (verdict, 0)
    assert reason in result.reason
