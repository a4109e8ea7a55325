"""Generated problems in a model's words. Replies are kept in a folder, and never paid for twice."""

import asyncio
import signal
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from itertools import islice
from pathlib import Path

from text2opt.benchmarks.generated import problem_row
from text2opt.commands.asking.calls import open_call_log, open_folder
from text2opt.commands.asking.loop import run_blocking
from text2opt.commands.asking.model_roles import open_model
from text2opt.errors import RESUME
from text2opt.generation.outcomes import ShortfallError
from text2opt.generation.parallel import Workers
from text2opt.generation.placeholders import Fault
from text2opt.generation.problems import Problem, generate
from text2opt.generation.recipe import Recipe
from text2opt.generation.rewriting import Rewrite, Rewriter, RewriteSettings
from text2opt.models.base import ModelSettings, OutageError
from text2opt.models.calls import RecordedModel
from text2opt.problem import Row

BATCH = 32


def described_rows(
    recipes: Sequence[Recipe], count: int, workers: Workers, settings: RewriteSettings, calls: Path
) -> Generator[Row, None, None]:
    """`count` rows for each recipe. One that falls short is reported after the others are made."""
    # A call is found by its content, so the folder serves whatever the other options are.
    with (
        open_folder(calls, {"command": "generate"}) as folder,
        open_call_log(folder) as log,
        open_model(settings.model, ModelSettings(settings.base_url)) as model,
    ):
        recorded, shortfalls = RecordedModel(model.label, model, log), []
        try:
            for recipe in recipes:
                try:
                    yield from _rows(recipe, count, workers, recorded, settings)
                except ShortfallError as error:
                    shortfalls.append(str(error))
        except OutageError as error:
            raise OutageError(f"{error} {RESUME}") from error
    if shortfalls:
        raise ShortfallError("; ".join(shortfalls))


def _rows(
    recipe: Recipe, count: int, workers: Workers, model: RecordedModel, settings: RewriteSettings
) -> Iterator[Row]:
    """A problem whose wording is rejected gives way to the next, up to twice `count` in all."""
    made, rejections = 0, Counter[str]()
    problems = generate(recipe, 2 * count, workers)
    while batch := list(islice(problems, min(BATCH, count - made))):
        # Gurobi leaves SIGINT set to restart system calls, so Ctrl-C would not end this wait.
        signal.siginterrupt(signal.SIGINT, True)
        outcomes = run_blocking(_rewrite_all(batch, model, settings))
        for problem, outcome in zip(batch, outcomes, strict=True):
            if isinstance(outcome, Rewrite):
                made += 1
                yield problem_row(problem, rewrite=outcome)
            else:
                rejections[outcome.cause] += 1
        if not made and rejections.total() >= BATCH:
            break
    if made < count:
        ((cause, times),) = rejections.most_common(1)
        raise ShortfallError(
            f"the model's wording failed on {rejections.total()} {recipe.family} problems "
            f"({times} x {cause})"
        )


async def _rewrite_all(
    batch: Sequence[Problem], model: RecordedModel, settings: RewriteSettings
) -> list[Rewrite | Fault]:
    tasks = [asyncio.create_task(Rewriter(p, model, settings).rewrite()) for p in batch]
    # An error waits for the other calls, which are already being paid for.
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]
