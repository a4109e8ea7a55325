import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from text2opt.cli import options
from text2opt.errors import InputError

if TYPE_CHECKING:
    from text2opt.generation.certification import Certification
    from text2opt.grading.settings import GradingSettings


@click.command()
@click.argument(
    "targets",
    nargs=-1,
    metavar="[DATASET] [RUN]...",
    help="A config, a benchmark, a Hub id or a path, and the folders of finished runs.  "
    "[default: text2opt]",
)
@options.split
@click.option("--limit", type=click.IntRange(min=1), help="Check only the first N problems.")
@click.option("--errata", is_flag=True, help="Run the proof of every erratum. It needs no dataset.")
@options.running
def verify(
    targets: tuple[str, ...],
    split: str,
    limit: int | None,
    errata: bool,
    timeout: float,
    workers: int | None,
    confined: bool,
) -> None:
    """Check a dataset's labels against its reference programs, and ours where they apply.

    Given runs, list the problems where independent programs agree with one another against the
    label. The exit status is 1 if any problem has a fault; such agreement is not counted as one.
    """
    from text2opt.grading.settings import GradingSettings
    from text2opt.runs.folder import RUN
    from text2opt.runs.loading import refuse_several_runs

    for target in targets:
        refuse_several_runs(Path(target), "those of one benchmark")
    settings = GradingSettings(timeout=timeout, workers=workers, confined=confined)
    runs = [Path(target) for target in targets if Path(target, RUN).is_file()]
    named = targets if targets or errata else ["text2opt"]
    datasets = [target for target in named if Path(target) not in runs]
    if len(datasets) > 1:
        raise InputError(f"Name one dataset; {' and '.join(datasets)} are not folders of runs.")
    if runs:
        _list_suspects(runs)
    faults = _count_unproved_errata() if errata else 0
    if datasets:
        faults += _count_faults(datasets[0], split, limit, settings)
    if faults:
        sys.exit(1)


def _count_unproved_errata() -> int:
    from text2opt.benchmarks.proofs import errata_faults

    checked = list(errata_faults())
    faults = [f"{each['benchmark']} {each['id']}: {fault}" for each, fault in checked if fault]
    count = f"Errata proved by two solvers: {len(checked) - len(faults)} of {len(checked)}."
    print(*faults, count, sep="\n")
    return len(faults)


def _list_suspects(runs: list[Path]) -> None:
    from text2opt.cli.display import printable
    from text2opt.commands.agreement import suspects

    found = suspects(runs)
    for suspect in found:
        print(printable(str(suspect)))
    print(f"Labels that independent programs agree against: {len(found)}.")


def _count_faults(dataset: str, split: str, limit: int | None, settings: "GradingSettings") -> int:
    from text2opt.benchmarks import audit, verification
    from text2opt.benchmarks.loading import load_rows
    from text2opt.cli import display
    from text2opt.grading.graders import open_grader
    from text2opt.grading.results import Verdict

    rows = load_rows(dataset, split, errata=False, described=False)[:limit]
    generated = {row["id"]: row for row in rows if audit.is_generated(row)}
    with open_grader(settings) as grader, display.progress(len(rows), 0, "Verifying") as advance:
        report = verification.Verification()
        if generated:
            report = verification.verify(list(generated.values()), grader, advance)
        findings = audit.audit([row for row in rows if row["id"] not in generated], grader, advance)

    if report.certification.mutants:
        _print_certification(report.certification)
    faults = report.faults + [(each.id, fault) for each in findings for fault in each.faults]
    for id, fault in faults:
        print(display.printable(f"{id}: {fault}"))
    for each in (each for each in findings if each.flaw):
        print(display.printable(f"{each.id}: it is ill-posed. {each.flaw}"))
    for family, count in report.uncertified.items():
        print(display.printable(f"Could not certify {count} problems: {family}."))
    solved = sum(each.own.verdict is Verdict.CORRECT for each in findings if each.own)
    ours = [each.ours.verdict is Verdict.CORRECT for each in findings if each.ours]
    proved = [each.proved for each in findings if each.proved is not None]
    unchecked = sum(not (each.own or each.ours) and each.proved is None for each in findings)
    faulty = len({id for id, _ in faults})
    counts = {
        "Problems": len(rows),
        **({"Labels proved by two solvers": report.proved} if generated else {}),
        **({"Confirmed by our reference": f"{sum(ours)} of {len(ours)}"} if ours else {}),
        **({"Proofs that hold": f"{sum(proved)} of {len(proved)}"} if proved else {}),
        "Solutions correct": report.solved + solved,
        "Not checkable": report.unchecked + unchecked,
        "Faults": faulty,
    }
    print(" ".join(f"{name}: {count}." for name, count in counts.items()))
    return faulty


def _print_certification(certification: "Certification") -> None:
    from rich.table import Table

    from text2opt.cli.display import plain_console

    table = Table(*certification.HEADER, box=None, pad_edge=False)
    for cells in certification.rows():
        table.add_row(*cells)
    console = plain_console()
    console.width = max(console.width, 120)
    console.print(table)
    for exemption in certification.exemptions():
        print(f"Exempt: {exemption}")
