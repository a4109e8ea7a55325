"""Replies here are scripted. They show how extractions are judged, not what a model can do."""

import json

import pytest

import text2opt
from tests.programs import fenced
from tests.strategies.scripted import Scripted, write_questions
from text2opt.benchmarks.bundled import bundled_rows
from text2opt.benchmarks.instance_extraction import binding_target, stated_instance
from text2opt.benchmarks.loading import load_rows
from text2opt.benchmarks.sampling import across_families
from text2opt.benchmarks.sft import sft_example
from text2opt.families import DEFAULT_FAMILIES
from text2opt.generation.families import get_family
from text2opt.models.base import ContextError, Model, OutageError, Reply


class Truthful(Model):
    def __init__(self, rows):
        super().__init__("truth")
        self.examples = {row["id"]: sft_example(row, "binding") for row in rows}

    async def generate(self, request):
        example = self.examples[request.problem]
        assert request.messages == example["prompt"]
        return Reply(example["completion"][0]["content"])


@pytest.fixture
def row(problems):
    return across_families(load_rows(problems["test"]), 1)[0]


@pytest.fixture
def evaluate(problems, tmp_path, read_jsonl):
    def run(model, output="run", **options):
        usual = {"dataset": problems["test"], "limit": 1, "strategy": "two-phase", "workers": 1}
        summary = text2opt.run_eval(model, tmp_path / output, **usual | options)
        return summary, read_jsonl(tmp_path / output / "results.jsonl")[0]

    return run


def test_true_extractions_score_100_percent_in_every_family(evaluate):
    rows = [row for family in DEFAULT_FAMILIES for row in bundled_rows(family)[:2]]
    ids = [row["id"] for row in rows]
    summary, first = evaluate(Truthful(rows), dataset="default", ids=ids, limit=None, workers=2)
    fields = summary["extraction"].pop("fields")
    assert set(fields) == set(DEFAULT_FAMILIES)
    assert {summary["accuracy"], *summary["extraction"].values()} == {1}
    assert summary["template_assisted"] is first["template_assisted"] is True


@pytest.mark.parametrize(
    ("change", "verdict", "wrong", "fault"),
    [
        ({"closed_lanes": [], "handling_costs": None}, "correct", set(), None),
        ({"demands": [1, 1, 1]}, "wrong_objective", {"demands"}, None),
        ({"handling_costs": [5, 5]}, "wrong_objective", set(), None),
        ({"demands": [1]}, "no_code", {"demands"}, "length of the destination axis"),
        ({"supplies": "__import__('os')"}, "no_code", {"supplies"}, "supplies: Input should be"),
        ({"closed_lane": [[0, 0]]}, "no_code", set(), "'closed_lane' is no key"),
    ],
)
def test_each_kind_of_mistake_is_told_apart(evaluate, row, change, verdict, wrong, fault):
    written = json.dumps(stated_instance(row) | change, indent=1)
    summary, result = evaluate(Scripted(f'<think>{{"demands": 1}}</think>```json\n{written}\n```'))
    extraction, figures = result["extraction"], summary["extraction"]
    assert result["verdict"] == verdict
    assert {name for name, matches in extraction["fields"].items() if not matches} == wrong
    assert fault in extraction["fault"] if fault else extraction["fault"] is None
    assert figures["field_match"] == pytest.approx(1 - len(wrong) / 6)
    assert figures["all_fields_match"] == (verdict == "correct")
    assert figures["parse_rate"] == figures["ceiling"] == 1


@pytest.mark.parametrize("reply", ['{"supplies": [1, 2', '{"other": 1}', ContextError("Too long.")])
def test_no_extraction_is_a_failure_under_the_same_ceiling(evaluate, reply):
    summary, _ = evaluate(Scripted(reply))
    figures = summary["extraction"]
    assert (summary["accuracy"], figures["parse_rate"], figures["ceiling"]) == (0, 0, 1)


def test_an_extractor_cannot_write_the_program(evaluate, row):
    assert evaluate(Scripted(fenced(row["solution"])))[1]["verdict"] == "no_code"


def test_an_outage_is_not_a_failed_extraction(evaluate):
    summary, _ = evaluate(Scripted(OutageError("Down.")))
    assert not summary["complete"]
    assert "extraction" not in summary


def test_a_second_model_can_write_the_program(evaluate, row, tmp_path):
    code = get_family("transportation").program.code
    extractor = Scripted(binding_target(stated_instance(row)))
    options = {"solver": "coder", "meanings": True}
    for name, program, score in (("good", code, 1), ("bad", code.replace(">=", "<="), 0)):
        coder = Scripted(fenced(program), name="coder")
        summary, _ = evaluate(extractor, name, options=options, roles={"coder": coder})
        assert summary["accuracy"] == summary["extraction"]["ceiling"] == score
        assert summary["template_assisted"] is False
    assert "Most that each source can ship" in extractor.prompts[0]
    assert evaluate(f"replay/{tmp_path / 'good'}", options=options)[0]["accuracy"] == 1
    with pytest.raises(text2opt.InputError, match='"solver": "coder"'):
        evaluate(extractor, "idle", roles={"coder": coder})


def test_the_closing_table_carries_the_mark(evaluate, row, problems, cli):
    evaluate(Truthful([row]))
    options = ("--dataset", problems["test"], "--limit", 1, "--strategy", "two-phase")
    printed = cli("eval", "--model", "replay/run", "-o", "again", *options).stdout
    assert "TEMPLATE-ASSISTED" in printed
    assert "Ceiling, with the true data: 100.0%" in printed


def test_solve_takes_a_specialist(row):
    model, options = Scripted(binding_target(stated_instance(row))), {"family": "transportation"}
    solution = text2opt.solve(row["description"], model, strategy="two-phase", options=options)
    assert solution.objective == pytest.approx(row["objective"])
    assert model.prompts[0].startswith(row["description"])
    with pytest.raises(text2opt.InputError, match=r'needs `options={"family": NAME}`'):
        text2opt.solve(row["description"], model, strategy="two-phase")


def test_other_problems_are_refused_before_any_call(evaluate, tmp_path):
    model, questions = Scripted(""), write_questions(tmp_path / "q.jsonl", category="jssp")
    for dataset, message in (("bind", "numbers in the description"), (questions, "own families")):
        with pytest.raises(text2opt.InputError, match=message):
            evaluate(model, dataset=dataset)
    assert not model.requests
