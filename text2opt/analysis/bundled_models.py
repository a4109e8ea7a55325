"""The models of the default test split's reference programs, so that a report need not run them.

`python -m dataset_scripts.build` writes the file. A model is found by the text of its program and
of its reference, so a problem that has been changed is run like any other.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from text2opt.analysis.extraction import Extractor, Structure
from text2opt.files.table_writer import write_table
from text2opt.models.base import digest
from text2opt.problem import Reference, Row

FILE = Path(__file__).with_suffix(".parquet")


class BundledModel(NamedTuple):
    """What `Extractor` gives for a reference program: its problem's type, and its solved model."""

    type: str
    json: str

    @property
    def structure(self) -> Structure:
        """The model, with an optimal solution."""
        return Structure.model_validate_json(self.json)


def reference_key(problem: Row) -> str:
    """A hash of all that the reference program's model depends on."""
    return digest(problem["solution"], problem["reference"])


def bundled_model(problem: Row) -> BundledModel | None:
    """The model of the problem's reference program, if it comes with the package."""
    if not Reference.from_json(problem["reference"]).is_generated:
        return None  # which spares other datasets the file, and pyarrow
    return _by_key().get(reference_key(problem))


@cache
def _by_key() -> dict[str, BundledModel]:
    import pyarrow.parquet as pq

    rows = pq.ParquetFile(FILE).read().to_pylist()
    return {row["key"]: BundledModel(row["type"], row["model"]) for row in rows}


def write_bundled_models(problems: Iterable[Row], extractor: Extractor) -> None:
    """Run each problem's reference program, and replace the file with their models."""

    def row(problem: Row) -> dict[str, str | None]:
        model = extractor.structure(problem["solution"], Reference.from_json(problem["reference"]))
        return {"key": reference_key(problem), "type": model.type, "model": model.model_dump_json()}

    write_table(map(row, problems), FILE, group_size=1024, compression_level=19)
