"""The sets of problems that entries are ranked on."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from text2opt.benchmarks.bind import bind_row, with_schema
from text2opt.benchmarks.bundled import CONFIGS
from text2opt.benchmarks.loading import fingerprint, load_rows, public_name
from text2opt.benchmarks.rows import DIFFICULTY
from text2opt.benchmarks.sources import with_edition
from text2opt.errors import InputError
from text2opt.families import FAMILIES
from text2opt.problem import Reference, Row

PUBLISHED = tuple(config for config in CONFIGS if config != "large")
"""The configs that are on the Hub."""
MAIN = ("default", "bind", "discrete", "composed", "scale")
"""The configs that always have a board, and a catalogue of their problems."""
PRIVATE = "private"


@dataclass(frozen=True, eq=False)
class Split:
    """The test problems of one dataset."""

    dataset: str
    """A config, a benchmark or `PRIVATE`: never a path."""
    rows: list[Row]
    bound: bool = False
    """The dataset's problems as the `bind` strategy poses them."""

    @property
    def private(self) -> bool:
        """Whether the problems are unpublished, so that nothing of them may be shown."""
        return self.dataset == PRIVATE

    @property
    def published(self) -> bool:
        """Whether the split is a config of our dataset on the Hub."""
        return self.dataset in PUBLISHED and not self.bound

    @property
    def title(self) -> str:
        """The split's name on the site, with its edition if it has editions."""
        return with_edition(self.dataset) + " (bind)" * self.bound

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the problems, which identifies this version of them."""
        return fingerprint(self.rows)

    @cached_property
    def problems(self) -> dict[str, Row]:
        """The rows, by the id that a submission uses."""
        return {self._public_id(row): row for row in self.rows}

    @cached_property
    def references(self) -> dict[str, Reference]:
        """Each problem's reference, by the id that a submission uses."""
        return {id: Reference.from_json(row["reference"]) for id, row in self.problems.items()}

    @cached_property
    def is_timed(self) -> bool:
        """Whether a problem is scored by its gaps, so that scores depend on the machine."""
        cells = (row["reference"] for row in self.rows if '"cpu_seconds"' in row["reference"])
        return any((plan := Reference.from_json(cell).plan) and plan.cpu_seconds for cell in cells)

    def difficulty(self, id: str) -> str:
        """A problem's level, or "". Only a number is shown, as text could give a problem away."""
        level = self.problems[id].get(DIFFICULTY)
        return str(level) if isinstance(level, int) else ""

    def family(self, id: str) -> str:
        """A problem's family. A private file's own categories could give it away, and become ""."""
        category = self.problems[id]["category"] or ""
        return category if category in FAMILIES or not self.private else ""

    def _public_id(self, row: Row) -> str:
        if not self.private:
            return str(row["id"])
        # A generated id spells out the seed, from which anyone could make the labels.
        return hashlib.sha256(f"{row['id']}\n{row['description']}".encode()).hexdigest()[:16]


@cache
def public_split(name: str) -> Split:
    """The test split of a config or a benchmark. It is loaded once."""
    return Split(name, load_rows(name))


def split_variants(dataset: str) -> Iterator[Split]:
    """The test split of any dataset as it is, and then as the `bind` strategy poses it."""
    if name := public_name(dataset):
        plain = public_split(name)
    else:
        plain = Split(PRIVATE, load_rows(dataset))
        # Our own problems are public by any other name, such as their Hub id.
        originals = map(public_split, (*MAIN, "plan"))
        plain = next(
            (split for split in originals if split.fingerprint == plain.fingerprint), plain
        )
    yield plain
    if plain.dataset == "default":
        yield public_split("bind")
    elif (rows := [with_schema(bind_row(row)) for row in plain.rows]) != plain.rows:
        yield Split(plain.dataset, rows, bound=True)


class Splits:
    """The splits that a leaderboard accepts: the published configs, `datasets` and `private`.

    A submission can pick one, and cannot add to them.
    """

    def __init__(self, datasets: Iterable[str] = (), private: Iterable[Path] = ()) -> None:
        self._variants = cache(lambda dataset: list(split_variants(dataset)))
        self._public = list(PUBLISHED)
        for dataset in datasets:
            if not (name := public_name(dataset)):
                raise InputError(
                    f"--dataset takes a config or a benchmark's name, and {dataset!r} is neither; "
                    "give a file with --private."
                )
            self._variants(name)
            self._public.append(name)
        self._private = {
            split: number
            for number, path in enumerate(private, 1)
            for split in split_variants(str(path.absolute()))
        }

    def title(self, split: Split) -> str:
        """A private split goes by a number, since its file may be named after its seed."""
        number = self._private.get(split, 1)
        return split.title if number == 1 else split.title.replace(PRIVATE, f"{PRIVATE} {number}")

    def find(self, dataset: str, version: str) -> Split:
        """The accepted split with this name and fingerprint. Raises `InputError` if none has."""
        if dataset != PRIVATE and dataset not in self._public:
            raise InputError(f"it is for {dataset!r}, which this leaderboard does not rank")
        candidates = list(self._private) if dataset == PRIVATE else self._variants(dataset)
        for split in candidates:
            if split.fingerprint == version:
                return split
        if dataset == PRIVATE:
            raise InputError("it is for a private split that was not given with --private")
        raise InputError(
            f"it is for another version of {dataset} ({version}, not {candidates[0].fingerprint})"
        )
