"""Selects the problems whose labels are in doubt, and settles them. See docs/labels.md."""

import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import click

from text2opt.benchmarks import errata, proofs
from text2opt.benchmarks.errata import Entry, corrected, problem_keys, text_key
from text2opt.benchmarks.loading import load_rows
from text2opt.benchmarks.sources import EDITIONS
from text2opt.files.records import read_records
from text2opt.labels import NO_OPTIMUM, Label, parse_label
from text2opt.problem import Reference, Row

Editions = Mapping[str, Sequence[Row]]
"""The rows of each edition, as published."""

REVIEWED = ("nl4opt", "mamo-easy", "mamo-complex", "industryor")
SHARING_TEXTS = ("optibench@original", "optibench@sirl", "optibench@llm4or", "nlp4lp@llm4or")
ORLM_RESULTS = {"nl4opt": "NL4OPT", "mamo-complex": "MAMO.ComplexLP", "industryor": "IndustryOR"}
"""ORLM's published results hold the first editions, in the order of its recorded replies."""
ANSWERED = {
    "gurobipy.jsonl": {"mamo-complex": "sirl", "industryor": "sirl"},
    "coptpy.jsonl": dict.fromkeys(ORLM_RESULTS, "orlm"),
}
"""The edition that each file of recorded replies answers. An id ends in the row's position."""
FEWEST_MODELS = 3
OUTCOMES = ("Stands", "Wrong", "Several readings", "Was missing", "Ill-posed")


def published(row: Row) -> Label:
    """The label that `row` holds."""
    return Reference.from_json(row["reference"]).label


def recorded(replies: Path, editions: Editions) -> Iterator[tuple[str, str, Row, Label]]:
    """Yield the model, the edition, the problem and the outcome of each reply in `replies`."""
    for file, answered in ANSWERED.items():
        for where, reply in read_records(replies / file, ("id", "model")):
            benchmark, _, position = reply["id"].rpartition("-")
            edition = f"{benchmark}@{answered[benchmark]}"
            row = editions[edition][int(position) - 1]
            if parse_label(reply["answer"]) != published(row):
                raise click.ClickException(f"{where} does not answer {edition}.")
            outcome = Label(no_optimum=reply["expected_status"] != "none")
            if reply["expected_status"] == "optimal":
                # A program that raises after its solve is wrong, whatever it found.
                outcome = Label(
                    () if reply["expected_exception"] else (reply["expected_objective"],)
                )
            yield reply["model"], edition, row, outcome


def is_right(outcome: Label, label: Label) -> bool:
    """Whether `label` accepts `outcome`, which is one objective, no optimum, or no solve."""
    return outcome.usable and proofs.accepts(label, next(iter(outcome.values), None))


def select(editions: Editions, replies: Path) -> dict[str, Row]:
    """Return a row for each text whose editions differ, or whose label several models dispute."""
    rows: dict[str, Row] = {}
    labels: dict[str, list[Label]] = defaultdict(list)
    outcomes: dict[str, dict[str, Label]] = defaultdict(dict)
    for edition in editions.values():
        for row in edition:
            rows.setdefault(key := text_key(row), row)
            labels[key].append(published(row))
    for model, _, row, outcome in recorded(replies, editions):
        outcomes[text_key(row)][model] = outcome
    return {
        key: row
        for key, row in rows.items()
        if _differ(labels[key]) or _is_disputed(labels[key], list(outcomes[key].values()))
    }


def _differ(labels: list[Label]) -> bool:
    first = labels[0]
    return any(
        (label.no_optimum, len(label.values)) != (first.no_optimum, len(first.values))
        or not all(map(math.isclose, sorted(label.values), sorted(first.values)))
        for label in labels
    )


def _is_disputed(labels: list[Label], outcomes: list[Label]) -> bool:
    return any(
        sum(is_right(other, outcome) for other in outcomes) >= FEWEST_MODELS
        and not all(is_right(outcome, label) for label in labels)
        for outcome in outcomes
    )


def settle(row: Row, proof: proofs.LabelProof, optima: proofs.Optima) -> tuple[str, Entry | None]:
    """Return one of `OUTCOMES` for the row's label, and the entry that the errata need for it."""
    label, answers = published(row), proofs.answers(optima)
    if proof.flaw:
        return "Ill-posed", {"flaw": proof.flaw}
    if proofs.confirms(optima, label):
        return "Stands", None
    outcome = "Wrong" if label.usable else "Was missing"
    if any(proofs.accepts(label, answer) for answer in answers):
        outcome = "Several readings"
    return outcome, {
        "old": label.answer,
        "new": NO_OPTIMUM if answers == [None] else parse_label(answers).answer,
        "evidence": f"Two solvers find {proofs.in_words(optima)}.",
    }


def write_errata(editions: Editions, selected: Mapping[str, Row]) -> dict[str, Counter[str]]:
    """Add what the proofs show to the errata. Count each edition's `selected` by outcome."""
    optima = {key: proofs.solve_readings(proof.program) for key, proof in proofs.proofs().items()}
    table = errata.entries()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, rows in editions.items():
        for row in rows:
            if (key := text_key(row)) not in optima:
                continue
            outcome, entry = settle(row, proofs.proofs()[key], optima[key])
            counts[name][outcome] += key in selected
            listed = (each for each in table if each["key"] in problem_keys(row))
            if entry and all(each.get("old", "") != entry.get("old", "") for each in listed):
                table.append({"benchmark": name, "id": row["id"], **entry, "key": key})
    lines = ",\n".join(map(json.dumps, table))
    errata.TABLE.write_text(f"[\n{lines}\n]\n", encoding="utf-8")
    return counts


def score_moves(editions: Editions, replies: Path) -> Iterator[list[object]]:
    """Yield each recorded model's accuracy with the published labels and with the errata."""
    marks = defaultdict(list)
    for model, edition, row, outcome in recorded(replies, editions):
        labels = published(row), published(corrected(row))
        marks[edition, model].append([is_right(outcome, x) if x.usable else None for x in labels])
    for (edition, model), pairs in sorted(marks.items()):
        before, after = (
            100 * column.count(True) / (len(column) - column.count(None))
            for column in zip(*pairs, strict=True)
        )
        gained, lost = (sum(bool(p[i]) and not p[1 - i] for p in pairs) for i in (1, 0))
        shares = f"{before:.1f}%", f"{after:.1f}%", f"{after - before:+.1f}"
        yield [f"`{edition}`", model, len(pairs), *shares, gained, lost]


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|")
    print()


@click.command()
@click.argument("replies", type=click.Path(exists=True, path_type=Path))
@click.argument("orlm", type=click.Path(exists=True, path_type=Path))
@click.argument("copies", nargs=-1, metavar="[NAME=PATH]...")
def main(replies: Path, orlm: Path, copies: tuple[str, ...]) -> None:
    """Print the selected texts that have no proof yet or, if none, settle their labels.

    REPLIES is the folder of recorded replies, and ORLM a clone of Cardinal-Operations/ORLM.
    Each NAME=PATH is a further dataset whose labels get errata where it has the same texts.
    """
    names = [f"{benchmark}@{edition}" for benchmark in REVIEWED for edition in EDITIONS[benchmark]]
    sources = {name: name for name in names} | {
        f"{benchmark}@orlm": f"{orlm}/results/{folder}.q2mc_en.ORLM-LLaMA-3-8B/executed.jsonl"
        for benchmark, folder in ORLM_RESULTS.items()
    }
    editions = {name: load_rows(source, errata=False) for name, source in sources.items()}
    selected = select(editions, replies)
    if unproved := sorted(selected.keys() - proofs.proofs().keys()):
        # Whoever writes the programs sees no label, answer, source or reason for the selection.
        random.Random(0).shuffle(unproved)
        print(*(f"## {key}\n{selected[key]['description']}" for key in unproved), sep="\n\n")
        return
    others = {name: name for name in SHARING_TEXTS} | dict(copy.split("=", 1) for copy in copies)
    loaded = {name: load_rows(source, errata=False) for name, source in others.items()}
    counts = write_errata(editions | loaded, selected)
    print(f"{len(selected)} texts are selected.\n")
    _print_table(
        ("Edition", "Problems", "Selected", *OUTCOMES),
        (
            [f"`{name}`", len(rows), counts[name].total(), *(counts[name][x] for x in OUTCOMES)]
            for name, rows in editions.items()
        ),
    )
    header = ("Edition", "Model", "Replies", "Published", "With errata", "Points", "Gained", "Lost")
    _print_table(header, score_moves(editions, replies))


if __name__ == "__main__":
    main()
