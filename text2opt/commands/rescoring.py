"""Scores a finished run again into a new folder. No program runs and no model is asked."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from text2opt.benchmarks.bundled import ALL_CONFIGS
from text2opt.benchmarks.flags import LABEL_FLAGS
from text2opt.benchmarks.loading import DEFAULT_DATASET, stream_rows
from text2opt.commands.new_labels import adjusted_references
from text2opt.commands.ruler import refuse_ruler_run
from text2opt.errors import InputError, Text2OptError
from text2opt.files.atomic_write import copy_file
from text2opt.grading.protocols import PROTOCOLS
from text2opt.grading.references import as_reference, has_reference
from text2opt.grading.rescoring import relabelled, rescore, with_label
from text2opt.grading.scores import Scores
from text2opt.labels import parse_label
from text2opt.problem import Reference
from text2opt.runs.folder import RESPONSES_COPY, RESULTS, RUN, SUMMARY, RunFolder, read_document
from text2opt.runs.grid import is_grid, marked_as_grid, refuse_single_run
from text2opt.runs.loading import read_folder, runs_inside
from text2opt.runs.run import Run, Runs

_OUTDATED = ("pass@", "rates", "solved_by_round", "labels_not_read")


def finished_run(path: Path) -> Run:
    """Read a run that must have finished."""
    refuse_ruler_run(path)
    if not all((path / name).is_file() for name in (RUN, RESULTS, SUMMARY)):
        raise InputError(f"{path} is not a finished run, which has {RUN}, {RESULTS} and {SUMMARY}.")
    return read_folder(path)


def _references_of(run: Run, *, errata: bool) -> dict[str, Reference]:
    """The rounded or corrected references of a run, from its responses and its dataset."""
    references = {}
    for (id, sample), (_, fields) in run.replies.items() if run["command"] == "grade" else ():
        if sample == 0 and has_reference(fields):
            with suppress(InputError):  # the dataset's label was used, and this one never read
                references[id] = replace(as_reference(fields), data=None)
    if run.dataset and run.dataset not in (DEFAULT_DATASET, *ALL_CONFIGS):
        for problem in stream_rows(run.dataset, run["split"], errata=errata):
            references.pop(problem["id"], None)
            references |= adjusted_references([problem])
    return references


def _update_label_flags(summary: dict[str, Any], references: dict[str, Reference | None]) -> None:
    flags = dict(summary.pop("flags", {}))
    for flag in LABEL_FLAGS:
        flags[flag] = [
            id for id, known in references.items() if known and flag in known.notes.get("flags", ())
        ]
    if flags := {flag: ids for flag, ids in flags.items() if ids}:
        summary["flags"] = flags


def rescore_runs(path: Path, output: Path, protocol: str, *, errata: bool = True) -> Runs:
    """`rescore_run` for each run in a folder of runs, such as a grid, under the same names."""
    refuse_single_run(output)
    with marked_as_grid(output) if is_grid(path) else nullcontext():
        names = [run.name for run in runs_inside(path)]
        return Runs({n: rescore_run(path / n, output / n, protocol, errata=errata) for n in names})


def rescore_run(path: Path, output: Path, protocol: str, *, errata: bool = True) -> Run:
    """Judge the run in `path` again under `protocol`, with its labels as they are read today.

    `output` becomes the run that the first command would have made under this protocol, so that
    command, pointed at it, runs just the programs whose record settles nothing.
    """
    PROTOCOLS[protocol := PROTOCOLS.admit(protocol)]
    run = finished_run(path)
    if output.resolve() == path.resolve():
        raise InputError("The first run is kept as it is; choose another `output=`.")
    identity = read_document(path / RUN) | {"protocol": protocol}
    del identity["format_version"]
    carried = {key: value for key, value in run.items() if not key.startswith(_OUTDATED)}
    stored = run.results
    if not errata and "errata" in carried:
        identity["labels"] = "published"
        old = {erratum["id"]: parse_label(erratum["old"]) for erratum in carried.pop("errata")}
        stored = [with_label(each, old[each.id]) if each.id in old else each for each in stored]
    try:
        references = _references_of(run, errata=errata and "labels" not in identity)
    except Text2OptError as error:
        references, carried["labels_not_read"] = {}, str(error)
    if "labels_not_read" not in carried:
        _update_label_flags(carried, {each.id: references.get(each.id) for each in stored})
    results = []
    for result in stored:
        reference = references.get(result.id)
        updated = (relabelled(result, reference) if reference else None) or result
        if reference and updated.expected != result.expected and result.sample == 0:
            erratum = {"id": result.id, **reference.notes["erratum"]}
            carried["errata"] = [*carried.get("errata", ()), erratum]
        results.append(rescore(updated, protocol))
    with RunFolder(output, identity) as folder:
        for journal in (*path.glob("*.jsonl"), *path.glob(f"{RESPONSES_COPY}*")):
            if journal.name != RESULTS and not (output / journal.name).exists():
                copy_file(journal, output / journal.name)
        log = folder.results()
        for result in results:
            if not log.is_graded(result.key):
                log.add(result.row)
        origin = {"protocol": run["protocol"], "versions": run.get("versions")}
        figures = Scores(log.finish(result.key for result in results)).metrics()
        return Run(output, folder.write_summary(carried | figures | {"rescored_from": origin}))
