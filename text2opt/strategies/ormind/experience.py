"""The lessons kept from each solved problem, and the file that stores them between runs."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from text2opt.errors import InputError
from text2opt.models.base import digest
from text2opt.problem import Task
from text2opt.strategies.briefing import statement_of
from text2opt.strategies.ormind.planning import tokens
from text2opt.strategies.ormind.preference import FEATURES
from text2opt.strategies.session import SOLE_PROBLEM

FORMAT_VERSION = 1

# Words that nearly every problem has, and that so say nothing of which are alike.
_COMMON = tokens("""
    about after all also and any are been before between both but can could data decision does
    each either every find for from given has have how into its least less make many maximize
    maximum may minimize minimum more most much must name need needs not number one only optimal
    other per person problem read same should solution stands such than that the their them then
    there these they this three total two use used variable want wants what when where which while
    will with would you your
""")

_Vector = Annotated[tuple[FiniteFloat, ...], Field(min_length=FEATURES, max_length=FEATURES)]


class ProblemSignature(BaseModel):
    """A problem's id, fingerprint and keywords, by which it and similar problems are found."""

    model_config = ConfigDict(frozen=True)

    id: str
    fingerprint: str
    words: tuple[str, ...]

    @classmethod
    def of(cls, task: Task) -> Self:
        """Make the signature of `task`."""
        statement = statement_of(task)
        words = sorted(word for word in tokens(statement) - _COMMON if len(word) > 2)
        fingerprint = digest(re.findall(r"\w+", statement.lower()))
        return cls(id=task.id, fingerprint=fingerprint, words=tuple(words))

    def is_same_as(self, other: "ProblemSignature") -> bool:
        """Whether the text or the id matches, as ids vary by dataset and texts by edition."""
        return self.fingerprint == other.fingerprint or self.id == other.id != SOLE_PROBLEM


class Experience(BaseModel):
    """What extended mode remembers of one problem."""

    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    problem: ProblemSignature
    family: str
    accepted: bool
    """The final program solved and the checkers found nothing. No label is involved."""
    lessons: tuple[str, ...]
    tags: tuple[str, ...]
    examples: tuple[tuple[_Vector, bool], ...]
    """Training examples. Replaying them in order gives the preference verifier's weights."""
    encoding: str = ""
    formalizations: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()


class _Versioned(BaseModel):
    format_version: int


class MemoryFile:
    """A JSONL file of experiences. Several runs may append to it at once."""

    def __init__(self, path: Path) -> None:
        self._path = path.expanduser()

    def read(self) -> list[Experience]:
        """Read every experience. A missing file is created, so a bad path fails before any call."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a+", encoding="utf-8-sig", errors="replace") as file:
                file.seek(0)
                lines = [self._parse(line.lstrip("\ufeff")) for line in file if line.strip()]
        except OSError as error:
            raise InputError(f"Cannot use {self._path} as memory: {error.strerror}.") from error
        if lines and not any(lines):
            raise InputError(f"{self._path} is not a memory file of ormind; name a new file.")
        return [line for line in lines if line]

    def _parse(self, line: str) -> Experience | None:
        """None for a damaged line, such as one that a kill cut short."""
        try:
            if _Versioned.model_validate_json(line).format_version > FORMAT_VERSION:
                raise InputError(f"{self._path} is from a newer text2opt; upgrade to open it.")
            return Experience.model_validate_json(line)
        except ValidationError:
            return None

    def append(self, experience: Experience) -> None:
        """Add `experience` as a new line, even if the last line was cut short."""
        with self._path.open("a+b", buffering=0) as file:
            file.seek(max(file.tell() - 1, 0))
            gap = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(gap + experience.model_dump_json().encode() + b"\n")
