"""Runs programs in the sandbox. It knows no label."""

from functools import lru_cache

from text2opt.grading.execution import Execution, interpret
from text2opt.grading.protocols import PROTOCOLS
from text2opt.grading.results import Verdict
from text2opt.grading.settings import GradingSettings
from text2opt.problem import Entry
from text2opt.sandbox.jobs import Outcome, ServerDiedError, ServerUnavailableError
from text2opt.sandbox.limits import Limits
from text2opt.sandbox.pool import Sandbox
from text2opt.solvers.frameworks import server_profile, watched_modules
from text2opt.solvers.recognition import GUROBI_MATRICES, imported_names


class Executor:
    """Safe to share between threads; at most `settings.workers` programs run at once."""

    def __init__(self, settings: GradingSettings) -> None:
        self._gaps = PROTOCOLS[settings.protocol].gaps
        limits = Limits(cpu_seconds=settings.timeout)
        self.sandbox = Sandbox(limits, settings.worker_count, confined=settings.confined)
        self._profile = lru_cache(maxsize=256)(server_profile)
        self._has_met_matrices = False

    def run(
        self,
        code: str,
        data: str | None = None,
        *,
        details: bool = False,
        entry: Entry | None = None,
    ) -> Execution:
        """`data` is JSON text. `details` adds variable values, or why there is no optimum."""
        imports = imported_names(code)
        outcome = self._launch(code, imports, data, details, entry)
        return outcome if isinstance(outcome, Execution) else interpret(outcome, imports)

    def run_to_end(self, code: str, data: str | None) -> tuple[Execution, bool]:
        """For a program that is judged by what it prints, so that its solver needs no adapter.
        Also tells whether it ended cleanly, whatever its last solve came to."""
        imports = imported_names(code)
        outcome = self._launch(code, imports, data, False, None)
        if isinstance(outcome, Execution):
            return outcome, False
        execution = interpret(outcome, imports.intersection(watched_modules()))
        return execution, outcome.exit_status == 0 and not outcome.breach

    def _launch(
        self,
        code: str,
        imports: frozenset[str],
        data: str | None,
        details: bool,
        entry: Entry | None,
    ) -> Outcome | Execution:
        """An `Execution` if the sandbox itself failed."""
        job = {"code": code, "data": data, "entry": entry, "details": details, **self._gaps}
        if GUROBI_MATRICES in imports and not self._has_met_matrices:
            # One such program imports SciPy in less time than a server for it takes to start.
            self._has_met_matrices, imports = True, imports - {GUROBI_MATRICES}
        try:
            return self.sandbox.run(self._profile(imports), job)
        except ServerUnavailableError as error:
            return Execution(Verdict.UNGRADED, f"the program could not be run: {error}")
        except ServerDiedError as error:
            # It outlasted several new servers, so the program may well be the cause.
            return Execution(Verdict.UNGRADED, f"the sandbox failed: {error}", avoidable=True)

    def prestart(self, code: str) -> None:
        """Start the servers that a program like this one needs, without waiting for them."""
        self.sandbox.prestart(self._profile(imported_names(code)))

    def close(self) -> None:
        self.sandbox.close()
