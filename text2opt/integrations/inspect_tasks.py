"""Inspect's tasks and scorer. It loads this module through the `inspect_ai` entry point."""

from typing import Any

import inspect_ai
from anyio import CapacityLimiter, to_thread
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Score, Scorer, Target, accuracy, mean, scorer, stderr
from inspect_ai.solver import TaskState

from text2opt.benchmarks.bundled import CONFIGS
from text2opt.benchmarks.loading import dataset_name, load_rows
from text2opt.benchmarks.sampling import sampling_order
from text2opt.files.memory_tables import Source
from text2opt.grading.graders import warm_grader
from text2opt.grading.references import as_reference
from text2opt.grading.replies import as_reply
from text2opt.grading.settings import GradingSettings
from text2opt.grading.tallies import LEFT_OUT
from text2opt.problem import Row


@scorer(metrics={"correct": [accuracy(), stderr()], "score": [mean(), stderr()]})
def solver_scorer(
    protocol: str = "default",
    timeout: float = 60.0,
    workers: int | None = None,
    confined: bool = True,
    ray: str | None = None,
) -> Scorer:
    """Grade the model's last reply as `text2opt.grade` does, with the same keywords.

    The label is the `reference` in a sample's metadata, or else its target.
    """
    grader = warm_grader(GradingSettings(protocol, timeout, workers, confined, ray))
    threads = CapacityLimiter(grader.concurrency)

    async def score(state: TaskState, target: Target) -> Score:
        reference = as_reference(state.metadata.get("reference") or target.text)
        reply = as_reply(state.output.completion)
        result = await to_thread.run_sync(grader.grade, reply, reference, limiter=threads)
        row = result.to_row(str(state.sample_id), state.epoch - 1)
        details = {"answer": row["verdict"], "explanation": result.reason, "metadata": row}
        if result.verdict in LEFT_OUT:
            return Score.unscored(reason=row["verdict"], **details)
        value = {"correct": int(row["verdict"] == "correct"), "score": result.score}
        return Score(value=value, **details)

    return score


@inspect_ai.task
def benchmark(dataset: Source, split: str = "test", **grading: Any) -> inspect_ai.Task:
    """Ask once for each problem of any dataset, as `text2opt eval` does by default.

    `grading` holds the keywords of `solver_scorer`.
    """
    rows = load_rows(dataset, split)
    # Inspect's --limit takes the first samples, which are thus those that ours picks.
    samples = [_sample(rows[index]) for index in sampling_order(rows)]
    return inspect_ai.Task(
        dataset=MemoryDataset(samples, name=dataset_name(dataset)),
        scorer=solver_scorer(**grading),
        config=GenerateConfig(temperature=0),
    )


def _sample(row: Row) -> Sample:
    return Sample(
        id=row["id"],
        input=row["prompt"],
        target=str(as_reference(row["reference"]).label.answer),
        metadata={key: row[key] for key in ("reference", "category", "difficulty") if key in row},
    )


def _register(config: str) -> None:
    @inspect_ai.task(name=config)
    def bundled(split: str = "test", **grading: Any) -> inspect_ai.Task:
        return benchmark(config, split, **grading)


for _config in CONFIGS:
    _register(_config)
