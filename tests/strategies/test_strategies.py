import json

import pytest

from tests.programs import fenced, worth
from tests.strategies.scripted import CONFLICTS, CRASHES, RIGHT, WRONG, Scripted
from text2opt.benchmarks.bind import bind_row
from text2opt.benchmarks.loading import load_rows
from text2opt.errors import InputError
from text2opt.grading.executor import Executor
from text2opt.grading.extraction import MAX_REPLY_CHARACTERS
from text2opt.models.base import ContextError, Reply
from text2opt.strategies import STRATEGIES

UNBOUNDED = fenced(worth("gp.GRB.INFINITY").replace("'x'", "'runaway'"))


@pytest.mark.parametrize("name", list(STRATEGIES))
def test_no_label_reaches_a_prompt(evaluate, name):
    """Two labels give the same calls, though the model is right by only one of them."""
    asked = []
    for label in (7, 918273.5):
        model = Scripted(CRASHES, CONFLICTS, WRONG)
        question = {"answer": label, "data": {"n": 1}, "solution": "SECRET"}
        if name == "two-phase":  # it takes only problems of our own families
            row = load_rows("transportation")[0]
            reference = json.dumps(json.loads(row["reference"]) | {"answer": label})
            question |= {"category": row["category"], "data": row["data"], "reference": reference}
        evaluate(model, f"run-{label}", question, strategy=name)
        asked.append(sorted(model.prompts))
    assert asked[0] == asked[1] != []
    assert not any("918273" in prompt or "SECRET" in prompt for prompt in asked[1])


def test_one_sample_is_greedy_and_several_are_not(evaluate):
    one, several = Scripted(RIGHT), Scripted(RIGHT)
    evaluate(one, "one")
    evaluate(several, "several", samples=3)
    assert [request.temperature for request in one.requests] == [0]
    assert [request.temperature for request in several.requests] == [0.7] * 3
    assert len({request.seed for request in several.requests}) == 3


def test_best_of_k_reports_pass_at_k_and_reuses_a_baseline(evaluate, tmp_path):
    evaluate(Scripted(RIGHT), "first")
    model = Scripted(WRONG)
    summary = evaluate(model, strategy="best-of-k", baseline=tmp_path / "first")
    assert len(model.requests) == 4
    assert [row["reused"] for row in summary["rows"]] == [True] + [False] * 4
    assert (summary["accuracy"], summary["pass@5"]) == (0.2, 1)
    with pytest.raises(InputError, match="no reply of Scripted/other"):
        evaluate(Scripted(name="other"), "third", baseline=tmp_path / "first")


@pytest.mark.parametrize(
    ("replies", "verdict", "agreed"),
    [
        ((WRONG, RIGHT, fenced(worth(10.0001)), CRASHES, CRASHES), "correct", 2),
        ((RIGHT, WRONG, WRONG, "No idea.", CRASHES), "wrong_objective", 2),
        ((CRASHES, WRONG, RIGHT, RIGHT, WRONG), "wrong_objective", 2),
        ((CONFLICTS, CONFLICTS, CONFLICTS, RIGHT, CRASHES), "correct", 1),
        ((CRASHES, CONFLICTS), "no_optimum", 4),
        ((CRASHES,), "runtime_error", 0),
    ],
)
def test_vote_follows_the_majority(evaluate, replies, verdict, agreed):
    (row,) = evaluate(Scripted(*replies), strategy="vote")["rows"]
    assert (row["verdict"], row["agreed"], row["voters"]) == (verdict, agreed, 5)


def test_repair_shows_what_a_user_would_see_in_a_sliding_window(evaluate):
    model = Scripted(CRASHES, CONFLICTS, UNBOUNDED, Reply("Let me", truncated=True), RIGHT)
    summary = evaluate(model, question={"category": "toy"}, strategy="repair")
    feedback = [request.messages[-1]["content"] for request in model.requests[1:]]
    assert "NameError" in feedback[0]
    assert "floor" in feedback[1]
    assert "ceiling" in feedback[1]
    assert "runaway" in feedback[2]
    assert "cut off" in feedback[3]
    assert [len(request.messages) for request in model.requests] == [1, 3, 3, 3, 3]
    assert summary["solved_by_round"] == [0, 0, 0, 0, 1]
    assert summary["solved_by_round_by_category"] == {"toy": [0, 0, 0, 0, 1]}


def test_repair_keeps_to_its_rounds_and_window(evaluate):
    model = Scripted(CRASHES)
    evaluate(model, strategy="repair", options={"rounds": "4", "window": "2"})
    assert [len(request.messages) for request in model.requests] == [1, 3, 5, 5]


def test_a_model_may_stand_by_a_problem_without_an_optimum(evaluate):
    model = Scripted(CONFLICTS)
    summary = evaluate(model, question={"answer": "No Best Solution"}, strategy="repair")
    assert (len(model.requests), summary["solved_by_round"]) == (2, [1, 1])


def test_only_the_oracle_repairs_a_wrong_optimum_and_it_is_marked(evaluate):
    fair = evaluate(Scripted(WRONG, RIGHT), "fair", strategy="repair")
    model = Scripted(WRONG, RIGHT)
    guided = evaluate(model, "guided", strategy="repair", oracle=True)
    assert (fair["accuracy"], fair["oracle"], fair["rows"][0]["oracle"]) == (0, False, False)
    assert (guided["accuracy"], guided["oracle"], guided["rows"][0]["oracle"]) == (1, True, True)
    assert "The optimum is 10, and your objective is 30% below it." in model.prompts[-1]
    assert len(model.requests) == 2


def test_an_overflow_in_a_later_round_keeps_the_earlier_answer(evaluate):
    (row,) = evaluate(Scripted(CRASHES, ContextError("Too long.")), strategy="repair")["rows"]
    assert (row["verdict"], row["limit"]) == ("runtime_error", "Too long.")


def test_bind_hides_the_values_and_catches_a_guess_with_the_twin(evaluate):
    row = load_rows("text2opt")[0]
    bound = bind_row(row)
    honest, guesser = Scripted(fenced(bound["solution"])), Scripted(fenced(worth(row["objective"])))
    options = {"dataset": "text2opt", "ids": [row["id"]], "strategy": "bind"}
    assert evaluate(honest, "honest", **options)["accuracy"] == 1
    assert honest.requests[0].messages == bound["prompt"] != row["prompt"]
    (guessed,) = evaluate(guesser, "guess", **options)["rows"]
    assert guessed["verdict"] == "wrong_objective"
    assert "twin" in guessed["reason"]


def test_bind_works_on_any_file_with_data(evaluate):
    model = Scripted(CRASHES, fenced(worth("data['cap'] - 4311")))
    summary = evaluate(model, question={"data": json.dumps({"cap": 4321})}, strategy="bind")
    assert summary["solved_by_round"] == [0, 1]
    assert "cap" in model.prompts[0]
    assert "4321" not in model.prompts[0]


def test_prompt_variants(evaluate):
    stepwise = Scripted(RIGHT)
    evaluate(stepwise, "steps", options={"prompt": "step-by-step"})
    assert "step by step" in stepwise.prompts[0]
    review = {"prompt": "self-review"}
    assert evaluate(Scripted(WRONG, RIGHT), "fixed", options=review)["accuracy"] == 1
    assert evaluate(Scripted(RIGHT, "It is fine."), "kept", options=review)["accuracy"] == 1


def test_a_user_s_templates_replace_ours_and_belong_to_the_run(evaluate, tmp_path):
    (tmp_path / "direct.jinja").write_text("Solve: {{ description }}")
    model = Scripted(CRASHES, RIGHT)
    evaluate(model, strategy="repair", prompts=tmp_path)
    assert model.prompts[0] == "Solve: Question number 0."
    assert "NameError" in model.prompts[1]
    (tmp_path / "direct.jinja").write_text("Model: {{ description }}")
    with pytest.raises(InputError, match="different run"):
        evaluate(model, strategy="repair", prompts=tmp_path)
    (tmp_path / "direct.jinja").write_text("{{ answer }}")
    with pytest.raises(InputError, match=r"direct\.jinja .* 'answer' is undefined"):
        evaluate(model, "other", prompts=tmp_path)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"strategy": "magic"}, "Unknown strategy 'magic'"),
        ({"options": {"rounds": 2}}, "direct has no option 'rounds'"),
        ({"strategy": "repair", "options": {"rounds": "0"}}, "Bad option 'rounds'"),
        ({"strategy": "bind"}, "needs a `data` column"),
        ({"oracle": True}, "no use for `oracle=`"),
        ({"roles": {"judge": "hf/x"}}, "no role 'judge'"),
        ({"ids": ["q9"]}, "no id 'q9'"),
        ({"samples": 0}, "`samples=`"),
        ({"limit": -1}, "`limit=`"),
        ({"temperature": float("nan")}, "`temperature=`"),
        ({"concurrency": 0}, "concurrency"),
        ({"prompts": "no-such-folder"}, "no-such-folder"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(evaluate, tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        evaluate(Scripted(), **options)
    assert not (tmp_path / "run").exists()


def test_the_help_lists_every_strategy(cli):
    shown = "".join(cli("eval", "--help").stdout.split())
    assert ",".join(STRATEGIES) in shown


@pytest.fixture
def runs(monkeypatch):
    """For each program that the sandbox runs, whether details were asked for."""
    seen, run = [], Executor.run

    def counted(self, code, data=None, **options):
        seen.append(options.get("details", False))
        return run(self, code, data, **options)

    monkeypatch.setattr(Executor, "run", counted)
    return seen


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (RIGHT, "correct"),
        (WRONG, "wrong_objective"),
        (CONFLICTS, "no_optimum"),
        (CRASHES, "runtime_error"),
        (fenced("import gurobipy\nwhile True: pass"), "timeout"),
    ],
)
def test_a_strategy_s_run_is_graded_as_a_run_of_the_grader_s_own(evaluate, runs, reply, verdict):
    (voted,) = evaluate(Scripted(reply), strategy="vote", samples=2, timeout=0.2)["rows"]
    assert (voted["verdict"], runs) == (verdict, [False])
    (direct,) = evaluate(Scripted(reply), "direct", timeout=0.2)["rows"]
    assert {key for key in direct if direct[key] != voted[key]} <= {"seconds", "usage"}


def test_repair_runs_a_program_again_only_for_its_diagnosis(evaluate, runs):
    model = Scripted(CRASHES, CONFLICTS, WRONG, RIGHT)
    (row,) = evaluate(model, strategy="repair", oracle=True)["rows"]
    assert row["correct_by_round"] == [False, False, False, True]
    assert runs == [False, False, True, False, False]
    assert "ceiling" in model.prompts[2]


def test_a_reply_too_long_to_grade_gains_nothing_from_having_run(evaluate):
    padded = Scripted("word " * (MAX_REPLY_CHARACTERS // 5) + RIGHT)
    assert evaluate(padded, strategy="repair")["verdicts"] == {"resource_limit": 1}


def test_a_recorded_run_is_not_graded(evaluate, tmp_path):
    """The record may have come with a run that was scored again under another protocol."""
    evaluate(Scripted(RIGHT), strategy="repair")
    record = tmp_path / "run/executions.jsonl"
    record.write_text(record.read_text().replace('"objective": 10.0', '"objective": 9.0', 1))
    (tmp_path / "run/results.jsonl").unlink()
    assert "9.0" in record.read_text()
    assert evaluate(Scripted(RIGHT), strategy="repair")["verdicts"] == {"correct": 1}
