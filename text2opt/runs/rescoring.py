"""Scores a finished run again into a new folder. No program runs and no model is asked."""

from pathlib import Path
from typing import Any

from text2opt.drafts import copy_file
from text2opt.errors import InputError
from text2opt.grading.protocols import PROTOCOLS
from text2opt.grading.rescoring import rescore
from text2opt.grading.scores import Scores
from text2opt.runs.folder import RESULTS, RUN, SUMMARY, RunFolder, read_document
from text2opt.runs.grade import RESPONSES_COPY
from text2opt.runs.journal import read_journal
from text2opt.runs.ruler import refuse_ruler_run

_OUTDATED = ("pass@", "rates", "solved_by_round")


def read_run(run: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A finished run's summary, and the latest row of each response."""
    refuse_ruler_run(run)
    if not all((run / name).is_file() for name in (RUN, RESULTS, SUMMARY)):
        raise InputError(f"{run} is not a finished run, which has {RUN}, {RESULTS} and {SUMMARY}.")
    try:
        rows = {(row["id"], row["sample"]): row for _, row in read_journal(run / RESULTS)}
    except (KeyError, TypeError) as error:
        raise InputError(f"{run / RESULTS} is damaged ({error!r}).") from error
    return read_document(run / SUMMARY), list(rows.values())


def rescore_run(run: Path, output: Path, protocol: str, *, errata: bool = True) -> dict[str, Any]:
    """Returns the new summary.

    `output` becomes the run that the first command would have made under this protocol, so that
    command, pointed at it, runs just the programs whose record settles nothing.
    """
    rule = PROTOCOLS[protocol]
    before, stored = read_run(run)
    if output.resolve() == run.resolve():
        raise InputError("The first run is kept as it is; choose another --output.")
    identity = read_document(run / RUN) | {"protocol": protocol}
    del identity["format_version"]
    carried = {key: value for key, value in before.items() if not key.startswith(_OUTDATED)}
    if not errata and "errata" in carried:
        identity["labels"] = "published"
        published = {
            erratum["id"]: {"expected": erratum["old"]} for erratum in carried.pop("errata")
        }
        stored = [row | published.get(row["id"], {}) for row in stored]
    try:
        rows = {(row["id"], row["sample"]): rescore(row, rule) for row in stored}
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{run / RESULTS} cannot be scored again ({error!r}).") from error
    with RunFolder(output, identity) as folder:
        for journal in (*run.glob("*.jsonl"), *run.glob(f"{RESPONSES_COPY}*")):
            if journal.name != RESULTS and not (output / journal.name).exists():
                copy_file(journal, output / journal.name)
        log = folder.results()
        for key, row in rows.items():
            if not log.is_graded(key):
                log.add(row)
        origin = {"protocol": before["protocol"], "versions": before["versions"]}
        figures = Scores(log.finish(rows)).figures()
        return folder.write_summary(carried | figures | {"rescored_from": origin})
