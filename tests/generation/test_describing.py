"""`generate --describe-with`. The server's replies are scripted: they test control flow."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.models.fixtures import no_keys, server
from tests.models.server import STALL, CutOff, Fault
from text2opt.benchmarks.bundled import bundled_rows
from text2opt.cli.app import app
from text2opt.commands import describing
from text2opt.errors import InputError
from text2opt.families import DEFAULT_FAMILIES
from text2opt.files.records import read_records
from text2opt.generation.families import get_family
from text2opt.generation.outcomes import ShortfallError
from text2opt.generation.placeholders import Draft, Slot, make_draft
from text2opt.generation.problems import candidates
from text2opt.generation.recipe import SPLITS, Recipe
from text2opt.models.base import OutageError

__all__ = ["no_keys", "server"]

BUNDLED = ("transportation", "--seed", "0", "--split", "test", "--workers", "1")
DRAFT = Draft(
    "Ship from {NUMBER} mills at {RATE} per m², in two lots.\n\n{COSTS}",
    {"NUMBER": Slot("", "3"), "RATE": Slot("", "4.5"), "COSTS": Slot("", "| a |\n| 7 |")},
)
SOUND = "The {NUMBER} mills charge {RATE} a m² for two lots: {COSTS} Thanks."


def is_review(seen):
    return "<rewrite>" in seen.prompt


def memo(seen, extra=""):
    original = re.search(r"<original>\n(.*)\n</original>", seen.prompt, re.DOTALL)[1]
    return f"I will use <memo> tags. <memo>{' '.join(reversed(original.split()))}{extra}</memo>"


def review(seen, **fields):
    rules = dict.fromkeys(re.findall(r"(?m)^- (\w+) \(", seen.prompt), True)
    answer = {"rules": rules, "changes": [], "ambiguity": 5, "realism": 70, **fields}
    return f"<review>```json\n{json.dumps(answer)}\n```</review>"


def obliging(seen):
    return review(seen) if is_review(seen) else memo(seen)


def arguments(server, *more, n=1, output="out.jsonl"):
    model = ("--describe-with", "openai/writer", "--base-url", server.url)
    return ["generate", *BUNDLED, "-n", str(n), "-o", output, *model, *more]


def run(server, *more, **options):
    return CliRunner().invoke(app, arguments(server, *more, **options)).exception


def saved(path="out.jsonl"):
    return [row for _, row in read_records(Path(path))]


@pytest.mark.parametrize("name", list(DEFAULT_FAMILIES))
def test_a_draft_has_no_numerals_and_fills_back_to_the_description(name):
    family = get_family(name)
    scenarios = [scenario for split in SPLITS for scenario in family.wording.scenarios(split)]
    for index, scenario in enumerate(scenarios):
        data = next(next(candidates(Recipe(name, "test"), index)).samples)
        layout = family.layouts[index % len(family.layouts)]
        draft = make_draft(family.wording, scenario, data, layout)
        described = family.wording.describe(scenario, data, layout)
        assert draft.fill(draft.text).split() == described.split()
        assert not re.search(r"\b\d+\b", draft.text)
        assert [fault.cause for fault in draft.faults(draft.text)] == ["it copies the original"]


def test_a_table_gets_its_own_paragraph():
    assert list(DRAFT.faults(SOUND)) == []
    filled = "The 3 mills charge 4.5 a m² for two lots:\n\n| a |\n| 7 |\n\nThanks."
    assert DRAFT.fill(SOUND) == filled


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (SOUND.replace("{RATE}", "little"), "missing: {RATE}"),
        (SOUND + " {BUDGET}", "made up: {BUDGET}"),
        (SOUND + " {COSTS}", "repeated: {COSTS}"),
        (SOUND + " Spend 90.", "its own: 90"),
        (SOUND.replace("{RATE}", "{RATE}0"), "its own: 0"),
        (SOUND + " Twelve trucks, ½ full.", "its own: twelve, ½"),
        (SOUND + " {{ self.__init__ }}", "braces"),
        (SOUND + " {% raw %}", "braces"),
        (SOUND + " {RATE.__class__}", "braces"),
        (SOUND + "\n```\nimport os\n```", "code"),
        (SOUND + " \x1b[m", "control"),
        (SOUND + " \ud83d", "control"),
    ],
)
def test_faults(text, fault):
    (found,) = DRAFT.faults(text)
    assert fault in str(found)


def test_only_the_wording_changes_and_it_is_marked(server):
    server.respond = obliging
    assert run(server, n=2, output="out.parquet") is None
    assert len(server.seen) == 4
    for row, usual in zip(saved("out.parquet"), bundled_rows("transportation")[:2], strict=True):
        reference = json.loads(row["reference"])
        mark = reference["notes"].pop("model_written")
        assert mark == {"model": "openai/writer", "ambiguity": 5, "realism": 70}
        assert reference == json.loads(usual["reference"])
        assert all(row[key] == usual[key] for key in ("id", "data", "objective", "solution"))
        assert row["description"] != usual["description"]
        assert row["description"] in row["prompt"][0]["content"]
        assert sorted(row["description"].split()) == sorted(usual["description"].split())
        costs = json.loads(row["data"])["cost_matrix"][0]
        assert not any(str(cost) in seen.prompt for cost in costs for seen in server.seen)


def test_a_fault_is_sent_back_and_a_garbled_review_is_asked_again(server):
    replies = [
        lambda seen: memo(seen, " 99 \ud83d"),
        memo,
        lambda seen: "<review>{</review>",
        review,
    ]
    server.respond = lambda seen: replies.pop(0)(seen)
    assert run(server) is None
    assert "numbers of its own: 99" in server.seen[1].prompt
    assert (len(saved()), replies) == (1, [])


@pytest.mark.parametrize(
    ("fields", "options", "cause"),
    [
        ({"rules": {"supply": True}}, (), "rules left out"),
        ({"changes": ["It adds a toll."]}, (), "problem changed"),
        ({"ambiguity": 21}, (), "too ambiguous"),
        ({}, ("--min-realism", "71"), "too unrealistic"),
        ({"realism": 700}, (), "could not be read"),
    ],
)
def test_the_review_filters(server, fields, options, cause):
    server.respond = lambda seen: review(seen, **fields) if is_review(seen) else memo(seen)
    error = run(server, *options)
    assert isinstance(error, ShortfallError)
    assert re.match(f"Made only 0 of 1 .*{cause}", str(error))
    assert sum(not is_review(seen) for seen in server.seen) == 2 * 3
    assert not Path("out.jsonl").exists()


def test_a_looser_filter_reuses_the_replies(server):
    server.respond = obliging
    assert isinstance(run(server, "--max-ambiguity", "0"), ShortfallError)
    server.seen.clear()
    assert run(server) is None
    assert (len(saved()), server.seen) == (1, [])


def test_a_rejected_problem_gives_way_to_the_next(server):
    too_long = Fault(400, "This exceeds the context length.")
    server.respond = lambda seen: too_long if len(server.seen) == 1 else obliging(seen)
    assert run(server) is None
    assert [row["id"] for row in saved()] == ["transportation-test-0001"]


def test_what_was_made_is_saved_when_the_rest_falls_short(server, monkeypatch):
    monkeypatch.setattr(describing, "BATCH", 1)
    server.respond = lambda seen: obliging(seen) if len(server.seen) <= 2 else CutOff("<memo>To")
    assert re.match("Made only 1 of 2 .*3 x it was cut off", str(run(server, n=2)))
    assert len(saved()) == 1


def test_a_model_that_never_succeeds_is_given_up_early(server, monkeypatch):
    monkeypatch.setattr(describing, "BATCH", 2)
    assert "no <memo>" in str(run(server, n=1000))
    assert len(server.seen) == 2 * 3


def test_an_outage_waits_for_the_other_replies_and_resumes(server):
    def respond(seen):
        if seen is server.seen[0]:
            return Fault(400)
        time.sleep(0.05)
        return obliging(seen)

    server.respond = respond
    error = run(server, n=2)
    assert isinstance(error, OutageError)
    assert "again to resume" in str(error)
    assert run(server, n=2) is None
    assert (len(saved()), len(server.seen)) == (2, 1 + 4)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_asks_for_no_reply_again(server, stop):
    def respond(seen):
        if not is_review(seen):
            return memo(seen)
        command.send_signal(stop)
        return STALL

    server.respond = respond
    command = subprocess.Popen([Path(sys.executable).with_name("text2opt"), *arguments(server)])
    assert command.wait(20) != 0
    server.respond, server.seen = obliging, []
    assert run(server) is None
    assert [is_review(seen) for seen in server.seen] == [True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--describe-with openai/writer", "needs --output"),
        ("--describe-with openai/writer -o a.jsonl --no-description", "cannot go with"),
        ("--describe-with openai/writer -o a.jsonl --max-tokens 0", "at least 1"),
        ("--describe-with writer -o a.jsonl", "PROVIDER/NAME"),
        ("--max-tokens 9", "are for the model"),
    ],
)
def test_bad_input(no_keys, options, message):
    error = CliRunner().invoke(app, ["generate", *BUNDLED, *options.split()]).exception
    assert isinstance(error, InputError)
    assert message in str(error)
    assert [path.name for path in Path().iterdir()] == [".env"]
