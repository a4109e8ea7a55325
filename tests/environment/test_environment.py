"""What a model can see and earn in an episode. The calls are scripted, and the programs run."""

import asyncio
import json
from dataclasses import replace

import pytest

from tests.programs import INFEASIBLE, worth
from text2opt import Environment, InputError, SolverReward
from text2opt.benchmarks.loading import load_rows
from text2opt.environment import call_tool, episode_score
from text2opt.files.problem_files import cache_files
from text2opt.labels import parse_label
from text2opt.problem import Reference

REWARD = SolverReward(workers=1)
LOOK_AROUND = """
import gc, os, pathlib, sys
texts = [str(os.environ), str(sys.argv), str(globals().get("data"))]
texts += [path.read_text() for path in pathlib.Path().rglob("*") if path.is_file()]
texts += [part for each in gc.get_objects() for part in gc.get_referents(each) if type(part) is str]
print(sorted({word for word in ("shown", "hidden") for text in texts if word + "-mark" in text}))
"""


def play(reference, *calls, **options):
    """The observations of an episode, its opening first, and its reward."""

    async def main():
        environment = Environment(REWARD, **options)
        seen = [environment.reset(reference=reference, prompt=[], other="ignored")]
        seen += [await call_tool(environment, name, arguments) for name, arguments in calls]
        return seen, await environment.get_reward()

    return asyncio.run(main())


def run(code):
    return "run_code", {"code": code}


def submit(code):
    return "submit", {"code": code}


def read(name, **options):
    return "read_file", {"name": name, **options}


@pytest.fixture(scope="module")
def composed():
    row = load_rows("composed", "test")[0]
    return Reference.from_json(row["reference"]), row["solution"]


def test_an_episode_reads_the_same_whatever_the_label_and_the_hidden_instances(composed):
    reference, solution = composed
    calls = read(""), read(min(reference.files)), run(solution), run("1 / 0"), submit(solution)
    seen, reward = play(reference, *calls)
    relabelled = replace(reference, label=parse_label(1), twins=reference.twins[:1], notes={})
    assert play(relabelled, *calls) == (seen, 0.0)
    assert reward == 1.0
    assert seen[2] == reference.files[min(reference.files)]
    assert "status is optimal" in seen[3]
    assert "ZeroDivisionError" in seen[4]


def test_a_program_finds_its_own_instance_and_no_hidden_one():
    twin = {"answer": 2, "data": {"name": "hidden-mark"}, "files": {"twin.txt": "hidden-mark"}}
    own = {"answer": 1, "data": {"name": "shown-mark"}, "notes": {"note": "hidden-mark"}}

    async def main():
        environment = Environment(REWARD)
        # The servers that it forks from have graded the hidden instance before.
        for _ in range(2):
            environment.reset(json.dumps(own | {"twins": [twin]}))
            seen = await environment.run_code(worth(1) + LOOK_AROUND)
            assert await environment.read_file("twin.txt") == "The files are: data.json"
            await environment.submit(worth(1))
            assert (await episode_score(environment)).verdict != "correct"
        return seen

    assert "['shown']" in asyncio.run(main())


def test_a_plan_copied_from_the_output_earns_nothing(composed):
    reference, solution = composed
    plan = play(reference, run(solution))[0][1].splitlines()[1]
    copied = submit(f"print({plan!r})")
    assert play(replace(reference, twins=()), copied)[1] == 1.0
    assert play(reference, copied)[1] == 0.0


def test_only_the_first_submission_is_graded():
    assert play(10, run(worth(10)))[1] == 0.0
    assert play(10, run(worth(10)), submit(worth(7)), submit(worth(10)))[1] == 0.0
    seen, reward = play(10, submit(" "), submit(f"```python\n{worth(10)}```"), run(worth(7)))
    assert reward == 1.0
    assert "no program" in seen[1]
    assert "already submitted" in seen[3]


def test_a_reset_forgets_the_last_episode():
    async def main():
        environment = Environment(REWARD, max_calls=1)
        environment.reset(10)
        await environment.read_file("")
        await environment.submit(worth(10))
        assert await environment.get_reward() == 1.0
        environment.reset(10)
        assert await environment.get_reward() == 0.0
        assert "objective 7." in await environment.run_code(worth(7))

    asyncio.run(main())


def test_conflicting_constraints_are_named_for_scripts_and_for_plans(composed):
    gives_up = INFEASIBLE + "print('{\"infeasible\": true}')"
    for reference, code in ((10, INFEASIBLE), (composed[0], INFEASIBLE), (composed[0], gives_up)):
        assert "floor (x >= 2); ceiling (x <= 1)" in play(reference, run(code))[0][1]


def test_a_problem_without_a_label_has_no_reward():
    with pytest.warns(UserWarning, match="no usable label"):
        assert play({"answer": None}, submit(worth(10)))[1] is None


def test_calls_run_out_but_a_submission_is_still_taken():
    seen, reward = play(10, read(""), read(""), run(worth(7)), submit(worth(10)), max_calls=2)
    assert ["last call" in text for text in seen[1:3]] == [False, True]
    assert seen[3].startswith("No calls are left")
    assert reward == 1.0


@pytest.mark.parametrize(
    ("name", "arguments", "answer"),
    [
        ("get_reward", {}, "There is no tool 'get_reward'"),
        ("submit", '{"code": "print(', "not a JSON object"),
        ("submit", "[" * 100_000, "not a JSON object"),
        ("submit", {"code": None}, "'code': Input should be a valid string"),
        ("run_code", {"program": "1"}, "'code': Missing required argument"),
        ("run_code", {"code": "1", "self": 1}, "Bad arguments"),
        ("run_code", {"code": "print('a' * 10**6, 'end')"}, "characters left out"),
        ("run_code", {"code": "print('\ud83d')"}, "Output"),
        ("read_file", {"name": "../data.json"}, "The files are: data.json"),
        ("read_file", {"name": "data.json", "start": -1}, "from 0 to 3"),
        ("read_file", '{"name": "./data.json", "start": "1"}', "5]"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_any_call_gets_a_short_answer_in_words(name, arguments, answer):
    (_, seen), reward = play({"answer": 10, "data": [5]}, (name, arguments))
    assert answer in seen
    assert len(seen.encode()) < 5000
    assert reward == 0.0


def test_the_pages_of_a_file_join_up(tmp_path, monkeypatch):
    monkeypatch.setattr("text2opt.files.problem_files._cache", lambda: tmp_path)
    text = "€" * 2000
    (tmp_path / "a.csv").write_text(text)
    (tmp_path / "b.xlsx").write_bytes(b"PK\0")
    files = cache_files(tmp_path, {name: name for name in ("a.csv", "b.xlsx")})
    reference = Reference(parse_label(1), files=files)
    seen, _ = play(reference, read("a.csv"), read("a.csv", start=3999), read("b.xlsx"))
    assert seen[1].replace("\n[Read on with start=3999, of 6000 bytes.]", "") + seen[2] == text
    assert "not text" in seen[3]


def test_misuse_names_its_cause():
    with pytest.raises(InputError, match="`reference` column"):
        Environment().reset(prompt=[])
    with pytest.raises(InputError, match="reset"):
        asyncio.run(Environment().get_reward())
    with pytest.raises(InputError, match="max_calls"):
        Environment(max_calls=-1)
