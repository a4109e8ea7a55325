"""Run folders with made-up verdicts, for testing the figures that are computed from them."""

from text2opt.grading.results import Result, Verdict
from text2opt.grading.settings import GradingSettings
from text2opt.runs.folder import RunFolder

_SETTINGS = {"command": "eval", "model": "m", "strategy": "direct", "dataset": "small.jsonl"}
_SETTINGS["own_prompts"] = None  # Without it, a run is read as the first release's.


def write_run(path, solved, count, *, label=10, cost=None, **settings):
    """The first `solved` of `count` problems are right. `cost` is for one answer."""
    with RunFolder(path, _SETTINGS | GradingSettings().identity() | settings) as folder:
        results = folder.results()
        for number in range(count):
            verdict = Verdict.CORRECT if number < solved else Verdict.WRONG_OBJECTIVE
            results.add(Result(verdict, "", "default", label).to_row(f"q{number}", 0))
        usage = {"cost": None if cost is None else cost * count}
        folder.write_summary({"responses": count, "usage": usage})


def write_grid(path):
    """Two models on two datasets with two seeds, and one that has begun on one dataset."""
    for seed in (0, 1):
        for model, cost, large, small in (("strong", 0.02, 16 + 2 * seed, 2), ("weak", 5e-4, 4, 3)):
            common = {"model": model, "seed": seed, "cost": cost}
            write_run(path / f"{model}-large-{seed}", large, 20, dataset="large.jsonl", **common)
            write_run(path / f"{model}-small-{seed}", small, 4, **common)
    write_run(path / "late", 1, 10, model="late", dataset="large.jsonl")
    return path
