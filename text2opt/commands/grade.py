"""Grades responses into a run folder, or into one for each model."""

import atexit
import filecmp
import hashlib
import os
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from text2opt.benchmarks.loading import hub_table, is_hub_id, may_be_adjusted
from text2opt.errors import InputError
from text2opt.files.atomic_write import copy_file
from text2opt.files.disk_dict import DiskDict
from text2opt.files.memory_tables import MemoryTable, Source
from text2opt.files.records import format_suffix
from text2opt.grading.extraction import extract_program
from text2opt.grading.grader import Grader
from text2opt.grading.graders import open_grader
from text2opt.grading.results import Result, Verdict
from text2opt.grading.scores import Scores
from text2opt.grading.settings import GradingSettings
from text2opt.grading.solutions.metrics import solution_metrics
from text2opt.grading.tallies import LEFT_OUT
from text2opt.responses.reader import ResponseFile
from text2opt.runs.calibration import calibration_summary, note_machine
from text2opt.runs.folder import RESPONSES_COPY, RUN, RunFolder
from text2opt.runs.results import Key, ResultLog
from text2opt.runs.run import Run, Runs

Progress = Callable[[int, int], AbstractContextManager[Callable[[], None]]]
"""Given the total and the number already done, provides a function to call after each more."""


def no_progress(total: int, done: int) -> AbstractContextManager[Callable[[], None]]:
    """A `Progress` that shows nothing."""
    return nullcontext(lambda: None)


class _Batch(NamedTuple):
    """One model's replies, with the open folder of their run."""

    model: str | None
    order: DiskDict[Key, bool]
    copy: Path
    folder: RunFolder
    log: ResultLog


def grade(
    responses: Source,
    *,
    dataset: Source | None = None,
    split: str = "test",
    output: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    protocol: str = "default",
    timeout: float = 60.0,
    workers: int | None = None,
    confined: bool = True,
    ray: str | None = None,
    progress: Progress = no_progress,
) -> Run | Runs:
    """Run the program in each reply, and judge it against its problem's label.

    Returns a `Run`. If a `model` column names several models, it returns `Runs`, a dict from each
    model to its run, and each run gets a folder inside `output`.

    Args:
        responses: A path, a Hub id, a `datasets.Dataset`, a data frame or a list of rows. Each row
            has a `response`, and either an `id` or a `question` in the dataset, or an `answer`.
        dataset: The problems, in any of those forms or by a config's or a benchmark's name. By
            default a row's own answer is used, and other rows are looked up in "text2opt".
        split: The dataset's split.
        output: The run's folder. Use it again to resume. By default it is a temporary folder, which
            is deleted when Python exits.
        columns: For a role (response, id, question, answer, data or model), the column that has it.
        protocol: Whose tolerance decides a match.
        timeout: Seconds of CPU time for each program.
        workers: How many programs run at once. By default, one per core.
        confined: Pass False to run programs outside the sandbox, with all of your own access.
        ray: The address of a Ray cluster to grade on. `workers` then counts for each node.
        progress: Called with the total and the number already done. It returns a context manager
            that gives a function, which is called after each further reply.
    """
    settings = GradingSettings(protocol, timeout, workers, confined, ray)
    table: Path | MemoryTable
    if is_hub_id(responses):
        table = hub_table(str(responses), split)
    elif isinstance(responses, str | Path):
        table = Path(responses).expanduser()
    else:
        table = MemoryTable(responses, "the responses", split)
    if output is None:
        scratch = tempfile.mkdtemp(prefix="text2opt-")
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        output = Path(scratch, "run")
    file = ResponseFile(table, dataset, split, columns)
    return grade_file(file, Path(output).expanduser(), settings, progress)


def grade_file(
    responses: ResponseFile,
    output: Path,
    settings: GradingSettings,
    progress: Progress = no_progress,
) -> Run | Runs:
    """The work of `grade`. Responses that have a verdict in `output` are not run again."""
    with (
        open_grader(settings) as grader,
        tempfile.TemporaryDirectory(prefix="text2opt-") as scratch,
        ExitStack() as folders,
    ):
        orders = _check_all(responses, grader)
        files, batches = responses.copies(Path(scratch)), []
        for (model, order), path in zip(orders.items(), _paths([*orders], output), strict=True):
            identity = _identity(responses, files[model], settings)
            folder = folders.enter_context(RunFolder(path, identity))
            folder.keep_dataset(responses.dataset)
            copy = _keep_copy(files[model], folder)
            batches.append(_Batch(model, order, copy, folder, folder.results()))
            _update_labels(responses, batches[-1])
        _grade(responses, batches, grader, progress)
        runs = Runs((str(batch.model), _finish(responses, batch)) for batch in batches)
    return runs if len(runs) > 1 else runs.popitem()[1]


def _paths(models: list[str | None], output: Path) -> list[Path]:
    if len(models) == 1:
        return [output]
    if os.path.exists(output / RUN):
        raise InputError(
            f"{output} holds one run, but each of the {len(models)} models in the responses "
            "needs its own; choose another `output=`."
        )
    return [output / name for name in folder_names([str(model) for model in models])]


def folder_names(labels: list[str]) -> list[str]:
    """A folder name for each label, such as a model's. Names differ even without letter case."""
    names = [re.sub(r"[^\w.+-]+", "-", label, flags=re.ASCII).strip(".-")[:100] for label in labels]
    uses = Counter(name.lower() for name in names)
    return [
        name
        if name and uses[name.lower()] == 1 and name != RUN
        else f"{name or 'run'}-{hashlib.sha256(ascii(label).encode()).hexdigest()[:8]}"
        for name, label in zip(names, labels, strict=True)
    ]


def _check_all(responses: ResponseFile, grader: Grader) -> dict[str | None, DiskDict[Key, bool]]:
    """Read every row before any is graded, so that a bad one costs nothing."""
    responses.load_named_dataset()
    orders: defaultdict[str | None, DiskDict[Key, bool]] = defaultdict(DiskDict)
    for number, (model, response) in enumerate(responses.with_models()):
        if number == 0 and (code := extract_program(response.reply[:100_000])):
            grader.executor.prestart(code)
        orders[model][response.id, response.sample] = True
    return orders


def _identity(responses: ResponseFile, file: Path, settings: GradingSettings) -> dict[str, Any]:
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()[:16]
    return {
        "command": "grade",
        "responses_fingerprint": digest,
        **responses.dataset_identity(),
        **settings.identity(),
    }


def _keep_copy(file: Path, folder: RunFolder) -> Path:
    """With its own copy, a report can show the replies wherever the file has gone by then."""
    digest = folder.identity["responses_fingerprint"]
    copy = folder.path / f"{RESPONSES_COPY}{digest}{format_suffix(file)}"
    if not (copy.exists() and filecmp.cmp(file, copy, shallow=False)):
        copy_file(file, copy)
    return copy


def _update_labels(responses: ResponseFile, batch: _Batch) -> None:
    """Judge stored results again where an erratum has changed their label since."""
    if not any(map(batch.log.is_graded, batch.order)):
        return
    asked = responses.references(lambda id: (id, 0) in batch.order)
    if problems := [each for each in asked if may_be_adjusted(each["reference"])]:
        from text2opt.commands.new_labels import with_new_labels
        from text2opt.runs.reading import read_results

        stored = read_results(batch.folder.path, finished=False).values()
        standing = [result for result in stored if batch.log.is_graded(result.key)]
        for result in with_new_labels(standing, problems):
            batch.log.add(result.row, stands=result.verdict is not Verdict.UNGRADED)


def _grade(
    responses: ResponseFile, batches: list[_Batch], grader: Grader, progress: Progress
) -> None:
    """Grade all models' replies as one stream, so that no core waits for a model's last one."""
    pending = (
        ((batch, (each.id, each.sample)), each.reply, each.reference)
        for batch in batches
        for each in responses.of_model(batch.model, batch.copy)
        if not batch.log.is_graded((each.id, each.sample))
    )
    total = sum(len(batch.order) for batch in batches)
    done = sum(batch.log.is_graded(key) for batch in batches for key in batch.order)
    with progress(total, done) as advance:

        def keep(tag: tuple[_Batch, Key], result: Result) -> None:
            batch, key = tag
            note_machine(batch.folder.path, row := result.to_row(*key), grader.settings.ray)
            batch.log.add(row | responses.category(key[0]))
            advance()

        grader.grade_each(pending, keep, are_programs=responses.is_submission)


def _finish(responses: ResponseFile, batch: _Batch) -> Run:
    path, figures = batch.folder.path, _figures(responses, batch, batch.log.finish(batch.order))
    return Run(path.absolute(), batch.folder.write_summary(figures | calibration_summary(path)))


def _figures(
    responses: ResponseFile, batch: _Batch, results: Iterable[dict[str, Any]]
) -> dict[str, Any]:
    size = responses.dataset_size
    outside: DiskDict[str, tuple[int, int]] = DiskDict()  # how many samples are right, of how many

    def noted(result: dict[str, Any]) -> dict[str, Any]:
        if result["verdict"] not in LEFT_OUT and not responses.is_in_dataset(id := result["id"]):
            right, count = outside.get(id) or (0, 0)
            outside[id] = right + (result["verdict"] == Verdict.CORRECT), count + 1
        return result

    scores = Scores(map(noted, results) if size or responses.benchmarks else results)
    optional = {
        "problems_outside_dataset": size and len(outside),
        "benchmarks": _by_benchmark(outside, responses.benchmarks),
        "skipped_ids": sorted(responses.skipped_ids),
        "notices": responses.notices[batch.model],
        "model": batch.model,
    }
    return {
        **scores.metrics(),
        "dataset_problems": size or None,
        **responses.dataset_remarks(lambda id: (id, 0) in batch.order),
        **solution_metrics(scores.problems, size),
        **{key: value for key, value in optional.items() if value},
        "responses_file": responses.path.name,
    }


def _by_benchmark(
    problems: DiskDict[str, tuple[int, int]], names: DiskDict[str, str]
) -> dict[str, dict[str, float]]:
    """The accuracy on each benchmark that the rows name."""
    totals: dict[str, tuple[float, int]] = {}
    for id, (right, count) in problems.items():
        if name := names.get(id):
            shares, seen = totals.get(name, (0.0, 0))
            totals[name] = shares + right / count, seen + 1
    return {name: {"accuracy": total / n, "problems": n} for name, (total, n) in totals.items()}
