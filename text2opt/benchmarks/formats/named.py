"""Readers for the named benchmarks whose files alone do not say how to read them."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from text2opt.benchmarks.formats import questions
from text2opt.benchmarks.sources import NEXTOR_FILES
from text2opt.files.records import Record, read_json, read_records, read_text
from text2opt.problem import Row

_OPT_ENGINE_VARIANTS = {
    "wording": "linguistic_complexity",
    "objective": "objective_type",
    "constraints": "constraint_type",
}


def _nl4opt_folders(root: Path, _split: str) -> Iterator[Row]:
    """Pose the statements alone, as other editions do: the test inputs are the optimal plan."""
    folders = sorted(root.glob("prob_*"), key=lambda folder: int(folder.name.removeprefix("prob_")))
    records = (
        Record(
            str(folder),
            {
                "id": folder.name,
                "question": read_text(folder / "description.txt").strip(),
                "answer": read_json(folder / "sample.json")[0]["output"],
            },
        )
        for folder in folders
    )
    return questions.to_rows(records, root)


def _retailopt(path: Path, _split: str) -> Iterator[Row]:
    """An id such as retail_f1_base_v0 holds the scenario's family."""
    records = (
        Record(where, {**fields, "id": id, "category": id.split("_")[1]})
        for where, fields in read_records(path)
        for id in [fields["scenario_id"]]
    )
    return questions.to_rows(records, path)


def _opt_engine(path: Path, split: str) -> Iterator[Row]:
    """A split of variants holds the originals too, and the category tells them apart."""
    column = _OPT_ENGINE_VARIANTS.get(split)
    records = (
        Record(where, {**fields, "type": f"{fields['problem_class']}/{fields[column]}"})
        if column
        else Record(where, fields)
        for where, fields in read_records(path)
    )
    return questions.to_rows(records, path)


def _nextor(root: Path, split: str) -> Iterator[Row]:
    """Both files number their problems from 0."""
    for kind in NEXTOR_FILES if split == "test" else [split]:
        path = root / NEXTOR_FILES[kind]
        for row in questions.to_rows(read_records(path, questions.COLUMNS), path):
            yield row | {"id": f"{kind}-{row['id']}", "category": kind}


READERS: dict[str, Callable[[Path, str], Iterable[Row]]] = {
    "nl4opt@llm4or": _nl4opt_folders,
    "retailopt-190": _retailopt,
    "opt-engine": _opt_engine,
    "nextor": _nextor,
}
