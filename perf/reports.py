"""How long a report on 10,000 results takes to build and to open, and how often the failure
analysis gives a mutant its known cause.

Usage: python perf/reports.py speed [RESULTS]
       python perf/reports.py analysis [WORKLOAD [ROUNDS]]
       python perf/reports.py mutants [PROBLEMS_PER_FAMILY]
       python perf/reports.py reversed|held-out [PROBLEMS_PER_FAMILY]
       python perf/reports.py miscopied [train|test [SLIPS_PER_PROGRAM]]

The workloads are split, split-wrong, three-runs, bind, mixed, wrong, samples, blind and recorded.
"""

import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random

from harness import SHARED, TEXT2OPT, WORKERS, side_by_side

sys.path.append(str(Path(__file__).resolve().parents[1]))

from tests.programs import fenced
from tests.reports.edits import held_out, mistyped, reversals
from tests.reports.mutants import STYLES, Mutant, diagnosed, has_rewrite, is_named
from tests.reports.mutants import mutants as made_mutants
from tests.reports.rewrites import REWRITES
from text2opt.analysis.extraction import Extractor
from text2opt.benchmarks.loading import fingerprint, load_rows
from text2opt.generation.families import get_family
from text2opt.generation.program import standalone
from text2opt.grading.extraction import extract_program
from text2opt.grading.graders import open_grader
from text2opt.grading.results import Result, Verdict
from text2opt.grading.settings import GradingSettings
from text2opt.labels import parse_label
from text2opt.problem import Reference
from text2opt.runs.folder import RESPONSES_COPY, RunFolder
from text2opt.runs.loading import load_run

BLIND_PROGRAMS = Path(__file__).resolve().parents[1] / "tests/generation/blind_programs"
RECORDED = SHARED / "data/responses/gurobipy.jsonl"
BROWSER_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


def write_run(path: Path, count: int) -> None:
    """Made-up verdicts on the default config, with replies as long as real ones and all unlike."""
    rows, random = load_rows("text2opt"), Random(0)
    identity = {"command": "grade", "dataset": "text2opt", "dataset_fingerprint": fingerprint(rows)}
    with RunFolder(path, identity | GradingSettings().identity()) as folder:
        results, replies = folder.results(), folder.journal(f"{RESPONSES_COPY}0.jsonl")
        for number, row in enumerate(islice(cycle(rows), count)):
            prose = " ".join(random.choices(row["description"].split(), k=350))
            response = f"{prose}\n\n```python\n# {number}\n{row['solution']}```"
            replies.append({"id": row["id"], "response": response})
            verdict = random.choice([Verdict.CORRECT, Verdict.WRONG_OBJECTIVE, Verdict.TIMEOUT])
            label = Reference.from_json(row["reference"]).label.answer
            result = Result(verdict, f"the objective is {random.random()}", "default", label)
            results.add(result.to_row(row["id"], number // len(rows)))
        folder.write_summary({"responses": count})


def speed(count: int = 10_000) -> None:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder:
        write_run(Path(folder), count)
        start = time.perf_counter()
        subprocess.run([TEXT2OPT, "report", folder], check=True, stdout=subprocess.DEVNULL)
        file = Path(folder, "report.html")
        print(f"{count:,} results, {WORKERS} cores, {file.stat().st_size / 1e6:.1f} MB")
        print(f"  built in  {time.perf_counter() - start:5.2f} s (target: 10)")
        with sync_playwright() as playwright:
            chromium = shutil.which("chromium")
            page = playwright.chromium.launch(
                executable_path=chromium, args=BROWSER_FLAGS
            ).new_page()
            start = time.perf_counter()
            page.goto(file.as_uri())
            page.fill("#search", "vrptw timeout")
            page.click("#list summary")
            page.wait_for_selector("#list pre:not(:empty)")
            elapsed = time.perf_counter() - start
        print(f"  opened, filtered and a problem read in {elapsed:5.2f} s (target: 2)")


def made_replies(
    per_family: float, samples: int, share_wrong: float, seed: int = 0
) -> Iterator[dict]:
    """Mutants, and right programs. These are in another formulation, if we have one."""
    random = Random(seed)
    for problem in first_of_each_family(per_family):
        data = json.loads(problem["data"])
        plain = [
            m for m in made_mutants(problem) if m.style != "disguised" and m.problem is problem
        ]
        for sample in range(samples):
            code = problem["solution"]
            if random.random() < share_wrong:
                code = random.choice(plain).code
            elif has_rewrite(problem):
                code = standalone(REWRITES[problem["category"]].code, data)
            # A model's samples are seldom the very same text, which would be analysed only once.
            yield {"id": problem["id"], "response": fenced(code + "\n#" * sample + "\n##" * seed)}


def bind_replies(share_wrong: float) -> Iterator[dict]:
    random = Random(0)
    for problem in load_rows("bind"):
        code = problem["solution"]
        if random.random() < share_wrong:
            mutants = get_family(problem["category"]).mutants(json.loads(problem["data"]))
            code = random.choice(list(mutants)).code
        yield {"id": problem["id"], "response": fenced(code)}


def blind_replies() -> Iterator[dict]:
    for file in sorted(BLIND_PROGRAMS.glob("*-test-????.py")):
        yield {"id": file.stem, "response": fenced(file.read_text())}


def recorded_replies(dataset: Path) -> Iterator[dict]:
    """Real replies. Their problems have no reference program, so a right reply serves as one."""
    problems = {}
    for row in map(json.loads, RECORDED.read_bytes().splitlines()):
        code = f"data = {row['data']!r}\n{extract_program(row['response'])}"
        label, found = parse_label(row["answer"]), row["expected_objective"]
        if row["id"] in problems:
            yield {"id": row["id"], "response": fenced(code)}
        elif found is not None and any(math.isclose(found, value) for value in label.values):
            problem = {"id": row["id"], "question": row["id"], "answer": found, "solution": code}
            problems[row["id"]] = json.dumps(problem)
    dataset.write_text("\n".join(problems.values()))


def analysis(workload: str = "split", rounds: int = 5) -> None:
    """`report --analyse` against `grade`, as commands, by the clock and by CPU time."""
    with tempfile.TemporaryDirectory() as folder:
        dataset, runs = Path(folder, "problems.jsonl"), []
        for number, replies in enumerate(
            {
                "split": [made_replies(math.inf, 1, 0.3)],
                "split-wrong": [made_replies(math.inf, 1, 1.0)],
                "three-runs": [made_replies(math.inf, 1, n / 5, seed=n) for n in (1, 2, 3)],
                "bind": [bind_replies(0.3)],
                "mixed": [made_replies(10, 1, 0.3)],
                "wrong": [made_replies(10, 1, 1.0)],
                "samples": [made_replies(2, 8, 0.3)],
                "blind": [blind_replies()],
                "recorded": [recorded_replies(dataset)],
            }[workload]
        ):
            runs.append(run := Path(folder, f"run{number}"))
            run.with_suffix(".jsonl").write_text("\n".join(map(json.dumps, replies)))
        problems = {"recorded": dataset, "bind": "bind"}.get(workload, "text2opt")
        spent = {"grade": [], "report": []}

        def command(name: str, *calls: list) -> None:
            for run in runs if name == "grade" else ():
                shutil.rmtree(run, ignore_errors=True)
            start = sum(os.times()[2:4])
            for arguments in calls:
                subprocess.run([TEXT2OPT, name, *arguments], check=True, stdout=subprocess.DEVNULL)
            spent[name].append(sum(os.times()[2:4]) - start)

        gradings = ([run.with_suffix(".jsonl"), "-o", run, "--dataset", problems] for run in runs)
        methods = {
            "grade": partial(command, "grade", *gradings),
            "report --analyse": partial(command, "report", [*runs, "--analyse", "-o", folder]),
        }
        print(f"{workload}, {WORKERS} cores")
        by_the_clock = side_by_side(methods, rounds).values()
        results = [result for run in runs for result in load_run(run).results]
    print(f"  {len(results)} replies, of which {sum(not r.correct for r in results)} are wrong")
    by_cpu = map(statistics.median, spent.values())
    for name, (grading, analysing) in {"wall clock": by_the_clock, "CPU": by_cpu}.items():
        share = f"{analysing / grading:.2f} of grading's time (target: at most 1)"
        print(f"  {name:10} {analysing:5.2f} s against {grading:5.2f} s, {share}")


def first_of_each_family(count: float) -> list[dict]:
    seen = Counter[str]()
    return [
        r
        for r in load_rows("text2opt")
        if seen.update([r["category"]]) or seen[r["category"]] <= count
    ]


def mutants(per_family: int = 3) -> None:
    """On the last test problems of each family that the other formulations cover."""
    rows, settings = load_rows("text2opt"), GradingSettings(timeout=5)
    right, unknown, total = (Counter[tuple[str, ...]]() for _ in range(3))
    with open_grader(settings) as grader, Extractor(settings) as extractor:
        for family in dict.fromkeys(row["category"] for row in rows):
            members = [row for row in rows if row["category"] == family]
            for problem in (list(filter(has_rewrite, members)) or members)[-per_family:]:
                for mutant, found in diagnosed(problem, grader, extractor):
                    for group in (("all",), (mutant.style, mutant.cause), (family,)):
                        total[group] += 1
                        right[group] += found.cause == mutant.cause
                        unknown[group] += found.cause == "unknown"
                    if mutant.finding:
                        total["named"] += 1
                        right["named"] += is_named(mutant, found)
                    if found.cause != mutant.cause:
                        miss = [problem["id"], mutant.style, mutant.change, found.cause]
                        print(json.dumps([*miss, *found.notes[0]]), file=sys.stderr)
    styles = [(style, cause) for style in STYLES for cause in ("modelling", "binding")]
    families = [group for group in total if len(group) == 1 and group != ("all",)]
    for group in (*families, *styles, ("all",), "named"):
        label = "dropped family or integrality named" if group == "named" else ", ".join(group)
        share = right[group] / max(1, total[group])
        counts = f"{right[group]:4} of {total[group]:4}  {share:6.1%}"
        print(f"  {label:40} {counts}, {unknown[group]} unknown")


def edits(make: Callable[..., object], per_family: int = 1) -> None:
    """For each kind of edit to the first test problems of each family, the causes that it gets."""
    rows, settings = load_rows("text2opt"), GradingSettings(timeout=5)
    counts = Counter[tuple[str, str]]()
    with open_grader(settings) as grader, Extractor(settings) as extractor:
        for family in dict.fromkeys(row["category"] for row in rows):
            for problem in [row for row in rows if row["category"] == family][:per_family]:
                for mutant, found in diagnosed(problem, grader, extractor, make):
                    outcome = "right" if found.cause == mutant.cause else "wrong"
                    outcome = "unknown" if found.cause == "unknown" else outcome
                    counts.update([(mutant.style, outcome), ("all", outcome)])
                    if outcome != "right":
                        miss = [problem["id"], mutant.change, found.cause, *found.notes[0]]
                        print(json.dumps(miss), file=sys.stderr)
    for kind in sorted({kind for kind, _ in counts}):
        cells = (f"{counts[kind, each]:4} {each}" for each in ("right", "wrong", "unknown"))
        print(f"  {kind:40}", *cells)


def miscopied(split: str = "train", each: int = 4) -> None:
    """How often a mistyped digit is named, in model-written programs and in the references."""
    problems, settings = load_rows("text2opt", split), GradingSettings(timeout=5)
    counts = Counter[tuple[str, str]]()

    def make(problem: dict) -> Iterator[Mutant]:
        written = (BLIND_PROGRAMS / f"{problem['id']}.py").read_text()
        yield from mistyped(problem, "model-written", written, each)
        yield from mistyped(problem, "reference", problem["solution"], each)

    with open_grader(settings) as grader, Extractor(settings) as extractor:
        for problem in problems:
            if not (BLIND_PROGRAMS / f"{problem['id']}.py").exists():
                continue
            for mutant, found in diagnosed(problem, grader, extractor, make):
                slips = [note.text for note in found.notes if note.kind == "miscopied data"]
                is_right = found.cause == "binding" and slips[:1] == [found.notes[0].text]
                is_right = is_right and slips[0].startswith(f"{mutant.change} in ")
                outcome = "named" if is_right else "misnamed" if slips else found.cause.value
                counts.update([(mutant.style, outcome), ("all", outcome)])
                if not is_right:
                    miss = [
                        problem["id"],
                        mutant.style,
                        mutant.change,
                        found.cause,
                        *found.notes[0],
                    ]
                    print(json.dumps(miss), file=sys.stderr)
    for style in ("model-written", "reference", "all"):
        outcomes = {outcome: n for (kind, outcome), n in counts.most_common() if kind == style}
        print(f"  {style:16} of {sum(outcomes.values())}: {outcomes}")


if __name__ == "__main__":
    commands = {"reversed": partial(edits, reversals), "held-out": partial(edits, held_out)}
    {"speed": speed, "analysis": analysis, "mutants": mutants, "miscopied": miscopied, **commands}[
        sys.argv[1]
    ](*(int(a) if a.isdigit() else a for a in sys.argv[2:]))
