"""`text2opt eval`: asks models for each problem's program, and grades replies as they come."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal, overload

from text2opt.benchmarks.loading import DEFAULT_DATASET
from text2opt.commands.costs import Estimate, cost_limit, estimate
from text2opt.commands.grade import Progress, no_progress
from text2opt.commands.grid import asks_for_grid, plan_runs
from text2opt.commands.planning import Planner
from text2opt.commands.scheduling import carry_out
from text2opt.errors import InputError
from text2opt.files.memory_tables import Source
from text2opt.grading.settings import GradingSettings
from text2opt.models.base import Model
from text2opt.runs.grid import is_grid, marked_as_grid, refuse_single_run, stored_runs
from text2opt.runs.run import Run, Runs
from text2opt.strategies.base import Strategy

Models = str | Model | Sequence[str | Model]


@overload
def run_eval(
    model: Models, output: str | Path, *, dry_run: Literal[True], **keywords: Any
) -> list[Estimate]: ...
@overload
def run_eval(
    model: str | Model,
    output: str | Path,
    *,
    dataset: str | Path = ...,
    strategy: str | Strategy = ...,
    seed: int = ...,
    **keywords: Any,
) -> Run: ...
@overload
def run_eval(model: Models, output: str | Path, **keywords: Any) -> Run | Runs: ...
def run_eval(  # type: ignore[misc]  # the overloads do not repeat every keyword
    model: str | Model | Sequence[str | Model],
    output: str | Path,
    *,
    dataset: Source | Sequence[Source] = DEFAULT_DATASET,
    split: str = "test",
    ids: Sequence[str] | None = None,
    limit: int | None = None,
    strategy: str | Strategy | Sequence[str | Strategy] = "direct",
    options: Mapping[str, Any] | None = None,
    roles: Mapping[str, str | Model] | None = None,
    fallback_model: str | Model | None = None,
    samples: int | None = None,
    oracle: bool = False,
    baseline: str | Path | Run | None = None,
    framework: str | None = None,
    prompts: str | Path | None = None,
    system: str | None = None,
    few_shot: int = 0,
    examples: Source | None = None,
    temperature: float | None = None,
    max_tokens: int | None = None,
    reasoning_effort: str | None = None,
    seed: int | Sequence[int] = 0,
    call_budget: int | None = None,
    token_budget: int | None = None,
    price: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
    max_cost: float | None = None,
    dry_run: bool = False,
    protocol: str = "default",
    timeout: float = 60.0,
    workers: int | None = None,
    confined: bool = True,
    ray: str | None = None,
    base_url: str | None = None,
    model_options: Mapping[str, Any] | None = None,
    concurrency: int = 32,
    request_timeout: float = 900.0,
    progress: Progress = no_progress,
) -> Run | Runs | list[Estimate]:
    """Ask a model for each problem's program, grade the replies, and return the `Run`.

    Given a list as `model`, `dataset`, `strategy` or `seed`, it runs every combination into a
    folder of its own inside `output`, and returns `Runs`. The keywords that are not listed here
    mean what they do in `grade`.

    Args:
        model: PROVIDER/NAME, or a `Model`.
        output: The run's folder. Use it again to resume; nothing that was answered is asked again.
        dataset: A config, a benchmark, a Hub id, a path, a `datasets.Dataset`, a data frame or a
            list of rows. "standard" is a list of the six benchmarks that papers report.
        ids: Only these problems.
        limit: Only so many problems, sampled across the families with a fixed seed.
        strategy: How to ask: a name, or a `Strategy`.
        options: The options of a strategy that is given by name.
        roles: Another model for each of these roles of the strategy.
        fallback_model: Answers when the model is down. The run is marked if it does.
        samples: Replies for each problem. By default 1, or 5 for best-of-k and vote.
        oracle: Let the label guide repairs. The run is marked, as it is no fair score.
        baseline: An earlier run, whose replies are reused as sample 0.
        framework: What the prompt asks for, such as "pulp", in place of the dataset's choice.
        prompts: A folder of templates that replace ours.
        system: A system message for every call.
        few_shot: How many worked examples every call is shown, from the dataset's train split.
        examples: A dataset with a `solution` column, to take those examples from instead.
        temperature: By default 0 for one sample, and 0.7 for several.
        max_tokens: The longest reply, reasoning included.
        reasoning_effort: Such as "low", "medium" or "high".
        seed: Each call's seed is derived from this.
        call_budget: The most calls for one answer.
        token_budget: The tokens after which an answer gets no further call.
        price: Dollars for a million input, output and perhaps cached tokens, in place of the
            listed price. For several models, a dict of those by model.
        max_cost: Stop when all the runs together, with their earlier calls, have cost so many
            dollars. A higher one resumes them.
        dry_run: Ask nothing and write nothing, and return an `Estimate` for each run.
        base_url: A compatible server. Its key is TEXT2OPT_API_KEY.
        model_options: Arguments of a local model's loader, or extra fields of an API request.
        concurrency: How many API requests are under way at once.
        request_timeout: Seconds to wait for a whole reply from an API.
    """
    arguments = dict(locals())
    if few_shot < 0 or (examples is not None and not few_shot):
        raise InputError("`few_shot=` must say how many examples to show: 1 or more.")
    output, is_list = Path(output).expanduser(), asks_for_grid(arguments)
    if in_grid := is_list or is_grid(output):
        refuse_single_run(output)
    planner = Planner(
        grading=GradingSettings(protocol, timeout, workers, confined, ray),
        ids=ids,
        limit=limit,
        oracle=oracle,
        baseline=baseline.path if isinstance(baseline, Run) else baseline,
        system=system or "",
        few_shot=few_shot,
        neighbours=stored_runs(output) if in_grid else {},
    )
    plans = plan_runs(arguments, planner, output, in_grid=in_grid)
    spending = None if max_cost is None else cost_limit(plans, max_cost)
    if dry_run:
        return estimate(plans)
    with marked_as_grid(output) if in_grid else nullcontext():
        runs = carry_out(plans, planner.grading, spending, progress)
    return Runs({run.name: run for run in runs}) if is_list else runs[0]
