"""The choices that every way of grading shares."""

import os
from dataclasses import dataclass

from text2opt.errors import InputError
from text2opt.grading.protocols import PROTOCOLS

MAX_TIMEOUT = 86_400
MAX_WORKERS = 1024


@dataclass(frozen=True, slots=True)
class GradingSettings:
    """How programs are run and judged. `text2opt.grade` explains each field."""

    protocol: str = "default"
    timeout: float = 60.0
    """Seconds of CPU time for one run of a program."""
    workers: int | None = None
    """Programs run at once; by default, one per core."""
    confined: bool = True
    ray: str | None = None
    """The address of a Ray cluster to grade on. `workers` then counts for each of its nodes."""

    def __post_init__(self) -> None:
        PROTOCOLS.admit(self.protocol)
        if isinstance(self.timeout, str) or not 0 < self.timeout <= MAX_TIMEOUT:
            raise InputError(
                f"The timeout must be above 0 and at most {MAX_TIMEOUT} s, not {self.timeout!r}."
            )
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(f"Workers must number from 1 to {MAX_WORKERS}, not {self.workers}.")

    @property
    def worker_count(self) -> int:
        """How many programs run at once on this machine."""
        return self.workers or len(os.sched_getaffinity(0))

    def identity(self) -> dict[str, object]:
        """The settings that can change a verdict."""
        return {"protocol": self.protocol, "timeout": self.timeout, "confined": self.confined}
