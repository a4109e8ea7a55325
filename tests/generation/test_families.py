"""What every registered family must satisfy. Run one with `-k NAME`."""

import json
import re
from functools import cache
from itertools import combinations, islice
from random import Random

import pytest

from text2opt.benchmarks.bind import bind_row
from text2opt.benchmarks.bundled import bundled_rows
from text2opt.benchmarks.generated import problem_row
from text2opt.benchmarks.verification import verify
from text2opt.families import DEFAULT_FAMILIES
from text2opt.generation.certification import Certification
from text2opt.generation.families import get_family
from text2opt.generation.family import Draw
from text2opt.generation.outcomes import differ
from text2opt.generation.problems import candidates, draw_problem
from text2opt.generation.program import Kind, standalone
from text2opt.generation.recipe import SPLITS, Recipe
from text2opt.generation.solving import build, optimum
from text2opt.grading.grader import Grader
from text2opt.grading.settings import GradingSettings
from text2opt.problem import Reference
from text2opt.prompts import dataset_prompt

pytestmark = pytest.mark.parametrize("name", list(DEFAULT_FAMILIES))

REBUILD = "the bundled files are stale; run: python -m dataset_scripts.build FAMILY"
rows_of = cache(bundled_rows)


@pytest.fixture(scope="module")
def grader():
    with Grader(GradingSettings(workers=1)) as grader:
        yield grader


def notes(row):
    return json.loads(row["reference"])["notes"]


def one_sample_per_rule_set(name):
    family = get_family(name)
    for seed, rules in enumerate(family.rule_sets()):
        size = {key: Random(seed).randint(*span) for key, span in family.sizes["small"].items()}
        yield rules, family.sample(Draw(size, rules, Random(seed), Random(-seed - 1)))


def leaves(value):
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, list) else [value]


def numbers_in(text):
    text = text.replace(" \N{MULTIPLICATION SIGN} 10⁻⁸", "e-8")
    shares = {int(percent) / 100 for percent in re.findall(r"(\d+)%", text)}
    return shares | set(map(float, re.findall(r"\d+(?:\.\d+)?(?:e-8)?", text)))


def test_declarations(name):
    family = get_family(name)
    rules = family.program.side_rules
    assert len(rules) >= 3
    assert family.held_out
    assert all(len(held) >= 2 and held <= set(rules) for held in family.held_out)
    assert all(spans.keys() == family.limits.keys() for spans in family.sizes.values())
    for spans in family.sizes.values():
        for key, (low, high) in spans.items():
            assert family.limits[key][0] <= low <= high <= family.limits[key][1]
    counts = [len(family.wording.scenarios(split)) for split in SPLITS]
    assert min(counts) >= 2
    assert sum(counts) >= 5
    assert all(family.exempt.values())


def test_every_integrality_requirement_has_a_mutant(name):
    family = get_family(name)
    whole = re.compile(r"GRB\.(?:BINARY|INTEGER)")
    edits = [edit for edit in family.edits if edit.kind is Kind.INTEGRALITY]
    relaxed = sum(len(whole.findall(e.old)) - len(whole.findall(e.new)) for e in edits)
    assert relaxed == len(whole.findall(family.program.code))


def test_sampler_gives_the_rules_asked_for_and_every_scenario_states_all_data(name):
    family = get_family(name)
    scenarios = [scenario for split in SPLITS for scenario in family.wording.scenarios(split)]
    samples = list(one_sample_per_rule_set(name))
    for turn, (rules, sample) in enumerate(samples):
        assert set(family.program.active_rules(sample.instance())) == rules
        assert family.schema.model_validate(sample.instance()) == sample
        layout = family.layouts[turn % len(family.layouts)]
        for scenario in scenarios:
            text = family.wording.describe(scenario, sample, layout)
            assert not re.search(r"[{}]|`data|None", text), text
            written = numbers_in(text)
            for entry in sample.entries():
                if not entry.shown and not entry.about.refers:
                    values = (v for v in leaves(entry.value) if type(v) in (int, float))
                    # Zero and one may be put in words, as "cannot" or "one".
                    assert {abs(v) for v in values} - {0, 1} <= written, entry.path


def test_test_and_train_share_no_wording(name):
    family = get_family(name)
    phrases = {split: set() for split in SPLITS}
    for _, sample in one_sample_per_rule_set(name):
        for split in SPLITS:
            for scenario in family.wording.scenarios(split):
                memo = family.wording.describe_schema(scenario, sample)
                memo = memo.removesuffix(sample.schema_text())
                for piece in re.split(r"[.\n]|`data.*?`|for each \[.*?\]", memo):
                    words = re.findall(r"[a-z]+", piece.lower())
                    phrases[split] |= {" ".join(words[n : n + 8]) for n in range(len(words) - 7)}
    assert not phrases["test"] & phrases["train"]


def test_splits(name):
    family = get_family(name)
    rule_sets = {}
    for split in SPLITS:
        rows = rows_of(name, split)
        assert len(rows) == family.bundled[split], REBUILD
        assert {notes(row)["scenario"] for row in rows} == set(family.wording.scenarios(split))
        assert {notes(row)["layout"] for row in rows} == set(family.layouts)
        rule_sets[split] = [set(notes(row)["side_rules"]) for row in rows]
        assert set().union(*rule_sets[split]) == set(family.program.side_rules)
    for held in family.held_out:
        assert any(held <= rules for rules in rule_sets["test"])
        assert not any(held <= rules for rules in rule_sets["train"])
    instances = [row["data"] for split in SPLITS for row in rows_of(name, split)]
    assert len(set(instances)) == len(instances)


def test_certification_table(name):
    family = get_family(name)
    table = Certification()
    for row in rows_of(name, "test"):
        table.add(name, notes(row)["caught"])
    assert table.share >= 0.9
    assert all(table.caught[rule] >= 0.6 * count for rule, count in table.mutants.items())
    # No declared rule may go without a mutant, unless it is exempt.
    mutated = {rule for _, rule in table.mutants}
    assert family.program.rules.keys() - mutated == family.exempt.keys()


def test_exempt_mutants_are_equivalent(name):
    for row in rows_of(name, "test")[:15]:
        data = json.loads(row["data"])
        for mutant in get_family(name).program.mutants(data, exempt=True):
            assert not differ(optimum(mutant.code, data), row["objective"]), mutant.rule


def test_mutants_are_different_programs(name):
    for row in rows_of(name, "test")[:15]:
        mutants = get_family(name).mutants(json.loads(row["data"]))
        assert all(mutant.code != notes(row)["bind"]["solution"] for mutant in mutants)
        assert all(a.code != b.code for a, b in combinations(mutants, 2))


def test_models_fit_the_pip_licence(name):
    for row in rows_of(name, "test")[:15]:
        with build(notes(row)["bind"]["solution"], json.loads(row["data"])) as model:
            assert model.NumVars <= (200 if model.NumQNZs else 2000)
            assert model.NumConstrs <= 2000
            assert model.NumGenConstrs == model.NumSOS == 0


def test_twins_look_the_same_and_have_another_optimum(name):
    family = get_family(name)
    for row in rows_of(name, "test"):
        bound = bind_row(row)
        (twin,) = Reference.from_json(bound["reference"]).twins
        sample = family.schema.model_validate_json(twin.data)
        scenario = notes(row)["scenario"]
        assert family.wording.describe_schema(scenario, sample) == bound["description"]
        assert differ(twin.label.values[0], row["objective"])


@pytest.mark.parametrize("split", SPLITS)
def test_bundled_rows_have_not_drifted(name, split):
    """Every row is drawn and written again, and the first is also solved again."""
    family, recipe = get_family(name), Recipe(name, split)
    rows = rows_of(name, split)
    assert problem_row(draw_problem(recipe, 0)) == rows[0], REBUILD
    for index, row in enumerate(rows):
        kept = notes(row)
        (drawn,) = islice(candidates(recipe, index), kept["attempt"], kept["attempt"] + 1)
        sample = next(drawn.samples)
        data = sample.instance()
        solution = family.program.solution(data)
        description = family.wording.describe(drawn.scenario, sample, drawn.layout)
        shown = family.wording.describe_schema(drawn.scenario, sample)
        assert (row["id"], row["data"]) == (drawn.id, json.dumps(data)), REBUILD
        assert (row["description"], kept["bind"]["description"]) == (description, shown), REBUILD
        assert row["prompt"] == dataset_prompt(description, Reference()), REBUILD
        assert row["solution"] == standalone(solution, data), REBUILD
        assert list(kept["caught"]) == [mutant.rule for mutant in family.mutants(data)], REBUILD


def test_verify_agrees_with_what_was_recorded(name, grader):
    rows = rows_of(name, "test")[1:3]
    report = verify(rows, grader)
    assert (report.faults, report.proved, report.solved) == ([], 2, 2)
    recorded = Certification()
    for row in rows:
        recorded.add(name, notes(row)["caught"])
    assert list(report.certification.rows()) == list(recorded.rows())


def test_the_smallest_sizes_can_be_sampled(name):
    family = get_family(name)
    size = {key: least for key, (least, _) in family.limits.items()}
    for seed, rules in enumerate(family.rule_sets()):
        data = family.sample(Draw(size, rules, Random(seed), Random(seed))).instance()
        with build(family.program.solution(data), data) as model:
            assert model.NumVars
