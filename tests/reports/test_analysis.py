import json

import pytest

from tests.programs import worth
from tests.reports.mutants import STYLES, diagnosed, disguised, has_rewrite, is_named
from tests.solvers.dialects import DIALECTS, Problem
from text2opt.analysis.analyst import Analyst
from text2opt.analysis.bundled_models import bundled_model
from text2opt.analysis.causes import check_pass
from text2opt.analysis.extraction import UnreadableError
from text2opt.analysis.transcription import check_transcription
from text2opt.benchmarks.bind import bind_row
from text2opt.families import DEFAULT_FAMILIES
from text2opt.generation.program import standalone
from text2opt.problem import Reference
from text2opt.solvers.frameworks import FRAMEWORKS, install_hint

CORRECT, WRONG = {"verdict": "correct"}, {"verdict": "wrong_objective"}


def smallest(problems, family, fits=lambda problem: True):
    members = (problem for problem in problems if problem["category"] == family and fits(problem))
    return min(members, key=lambda problem: len(problem["data"]))


@pytest.mark.parametrize("family", list(DEFAULT_FAMILIES))
def test_every_family_is_recognised_in_disguise(extractor, problems, family):
    problem = smallest(problems, family)
    analyst = Analyst(extractor, problem)
    assert analyst.diagnose(disguised(problem["solution"]), CORRECT).cause == "same"


def test_few_mutants_get_a_wrong_cause_and_most_get_the_right_one(grader, extractor, problems):
    """A sample. perf/reports.py measures every family."""
    found = [
        pair
        for family in ("facility_location", "jssp", "stochastic_transportation")
        for pair in diagnosed(smallest(problems, family, has_rewrite), grader, extractor)
    ]
    assert {(mutant.style, mutant.cause) for mutant, _ in found} == {
        (style, cause) for style in STYLES for cause in ("modelling", "binding")
    }
    missed = [(m.style, m.change, d) for m, d in found if d.cause != m.cause]
    unknown = sum(diagnosis.cause == "unknown" for *_, diagnosis in missed)
    assert max(unknown, len(missed) - unknown) <= len(found) / 10, missed
    named = [is_named(*pair) for pair in found if pair[0].finding]
    assert sum(named) >= 0.9 * len(named) > 0


def test_a_miscopied_number_is_found_in_the_model_and_in_the_program(extractor, problems):
    problem = smallest(problems, "transportation")
    data = json.loads(problem["data"])
    right = data["demands"][2]
    data["demands"][2] = right - 3
    code = disguised(standalone(bind_row(problem)["solution"], data))
    found = Analyst(extractor, problem).diagnose(code, WRONG)
    texts = [note.text for note in found.notes]
    assert found.cause == "binding"
    assert any(text.endswith(f"demand[2] has {right - 3}, not {right}") for text in texts)
    line = next(n for n, text in enumerate(code.splitlines(), 1) if '"demands"' in text)
    assert texts[0] == f'{right} became {right - 3} in data["demands"] (line {line})'


def test_a_miscopied_scalar_is_named():
    code = "cost = [12, 31]\nbudget = 58\nbig_m = 1000"
    (slip,) = check_transcription(code, {"cost": [12, 31], "budget": 55}).slips
    assert str(slip) == '55 became 58 in data["budget"] (line 2)'


@pytest.mark.parametrize(
    ("code", "instance", "changes", "slips"),
    [
        # The model's own change tells the slip from a big M.
        ("a = 58; b = 500", {"a": 55, "b": 42}, [(110, 116)], ["55 became 58"]),
        ("a = 58; b = 500", {"a": 55, "b": 42}, [], []),
        (
            "on = [[1, 2, 3, 4], [2, 1, 4, 3], [2, 1, 9, 3]]",
            {"on": [[0, 1, 2, 3], [1, 0, 3, 2], [1, 0, 3, 2]]},
            [],
            ["4 became 9"],
        ),
        ("on = [1, 2, 1, 1]", {"on": [1, 2, 1, 2]}, [], []),
        ("present = 73", {"absent_percent": 27}, [], []),
        ("late = [0, 106, 45, 139, 72]", {"late": [204, 106, 45, 139, 72]}, [], []),
    ],
)
def test_a_slip_is_named_only_on_evidence(code, instance, changes, slips):
    found = check_transcription(code, instance, changes).slips
    assert [str(slip).partition(" in ")[0] for slip in found] == slips


def test_wrong_coefficients_beside_a_reordered_list_decide_nothing(extractor, problems):
    problem = next(p for p in problems if p["id"] == "queuing_staffing-test-0001")
    data = json.loads(problem["data"])
    data["hourly_costs"].reverse()
    code = standalone(bind_row(problem)["solution"], data)
    found = Analyst(extractor, problem).diagnose(code, WRONG)
    assert (found.cause, found.notes[0].subject) == ("unknown", 'data["hourly_costs"]')


def test_a_pass_is_compared_without_solving(extractor, problems):
    problem = smallest(problems, "transportation")
    assert extractor.structure(problem["solution"], None, solve=False).values is None
    analyst, once = Analyst(extractor, problem), CORRECT | {"solves": 1}
    assert analyst.diagnose(disguised(problem["solution"]), once).cause == "same"
    assert analyst.diagnose(worth(1), once).cause == "different"


@pytest.mark.parametrize(("sign", "runs"), [(1, 1), (-1, 2)])
def test_a_failure_is_solved_only_as_far_as_its_graded_optimum(
    grader, extractor, problems, monkeypatch, sign, runs
):
    """A program that reported its optimum negated misleads the short solve, and is run again."""
    problem = next(problem for problem in problems if problem["id"] == "rcpsp-test-0004")
    code = problem["solution"].replace('spent <= data["budget"]', 'spent >= data["budget"]')
    graded = grader.grade_program(code, Reference.from_json(problem["reference"])).to_row("", 0)
    optimum, models, extract = graded["objective"], [], extractor.structure

    def structure(*arguments, **keywords):
        models.append(extract(*arguments, **keywords))
        return models[-1]

    monkeypatch.setattr(extractor, "structure", structure)
    found = Analyst(extractor, problem).diagnose(code, graded | {"objective": sign * optimum})
    assert (found.notes[0].kind, len(models)) == ("reversed constraint", runs)
    assert models[-1].objective == pytest.approx(optimum)


def test_the_bundled_models_are_those_of_the_reference_programs(extractor, problems):
    """If this fails, run `python -m dataset_scripts.build --derived-only`."""
    for problem in problems:
        found = bundled_model(problem).structure.objective
        assert found == pytest.approx(problem["objective"], rel=1e-5), problem["id"]
    for problem in problems[::40]:
        code, bundled = problem["solution"], bundled_model(problem)
        assert bundled.structure.unsolved() == extractor.structure(code, None, solve=False)
        assert bundled.type == extractor.problem_type(code, Reference())
    assert not bundled_model(problem | {"solution": worth(1)})


def test_a_reversed_constraint_is_a_modelling_error(extractor, problems):
    problem = next(problem for problem in problems if problem["id"] == "rcpsp-test-0004")
    code = problem["solution"].replace('spent <= data["budget"]', 'spent >= data["budget"]')
    for program in (code, disguised(code)):
        found = Analyst(extractor, problem).diagnose(program, WRONG)
        assert (found.cause, *found.notes[0][:2]) == ("modelling", "reversed constraint", "budget")


def test_a_stub_is_a_modelling_error_and_a_foreign_model_decides_nothing(extractor, problems):
    analyst = Analyst(extractor, smallest(problems, "transportation"))
    found = analyst.diagnose(worth(1234.5), WRONG)
    assert (found.cause, found.notes[0].kind) == ("modelling", "stub")
    assert analyst.diagnose(smallest(problems, "vrptw")["solution"], WRONG).cause == "unknown"


@pytest.mark.parametrize(
    "code",
    [
        "cost = [[11, 25, 37, 42], [58, 63, 79, 86]]",
        "cost = {(1, 1): 11, (2, 1): 58, (1, 2): 25, (2, 2): 63,\n"
        "        (1, 3): 37, (2, 3): 79, (1, 4): 42, (2, 4): 86}",
        "cost = [[0.11, 0.25, 0.37, 0.42],  # 1st of 2\n [0.58, 0.63, 0.79, 0.86]]",
    ],
)
def test_a_table_may_be_written_in_any_layout(code):
    instance = {"cost": [[11, 25, 37, 42], [58, 63, 79, 86]]}
    assert check_transcription(code, instance) == ([], False)
    assert check_transcription(code.replace("63", "36"), instance).slips


def test_hard_coded_data_fails_on_the_twin_as_a_binding_error(grader, extractor, problems):
    problem = smallest(problems, "transportation")
    bound = bind_row(problem)
    result = grader.grade_program(problem["solution"], Reference.from_json(bound["reference"]))
    found = Analyst(extractor, bound).diagnose(problem["solution"], result.to_row("", 0))
    assert (found.cause, found.notes[0].kind) == ("binding", "hard-coded data")


def test_a_reference_that_misses_its_label_decides_nothing(extractor, problems):
    found = Analyst(extractor, problems[0] | {"solution": worth(1)}).diagnose(worth(2), WRONG)
    assert found.cause == "unknown"


@pytest.mark.parametrize("name", ["coptpy", "highspy", "pulp", "pyomo", "pyscipopt", "pywraplp"])
def test_other_frameworks_give_the_same_model(extractor, name):
    if lacking := install_hint(FRAMEWORKS[DIALECTS[name].framework].module):
        pytest.skip(lacking)
    problem = Problem(
        [3, 5.123456789], [([2, 3.000001], 17), ([-1, 1], 2)], maximise=True, offset=4
    )
    reference = extractor.structure(DIALECTS["gurobipy"].program(problem), None)
    code = DIALECTS[name].program(problem)
    solved, built = extractor.structure(code, None), extractor.structure(code, None, solve=False)
    reached = extractor.structure(code, None, solve=False, optimum=reference.objective)
    assert {check_pass(reference, each).cause for each in (solved, built, reached)} == {"same"}
    assert (built.values, reached.objective) == (None, pytest.approx(reference.objective))


def test_programs_are_confined_and_what_they_send_is_checked(extractor, tmp_path):
    with pytest.raises(UnreadableError, match="no model"):
        extractor.structure(f"open({str(tmp_path / 'escaped')!r}, 'w')\n{worth(1)}", None)
    assert not list(tmp_path.iterdir())
    fields = extractor.structure(worth(1), None).model_dump()
    forged = json.dumps({"solve": {"structure": fields | {"rows": [["r", [[5, 1]], "<", 1]]}}})
    with pytest.raises(UnreadableError, match="not well formed"):
        extractor.structure(f"import os\nos.pwrite(3, {forged.encode()!r} + b'\\n', 0)", None)
