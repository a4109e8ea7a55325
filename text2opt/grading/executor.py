"""Runs programs in the sandbox, without access to any label."""

import threading
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from text2opt.files.problem_files import Files, NotCachedError, paths_and_texts
from text2opt.grading.execution import Execution, interpret
from text2opt.grading.protocols import PROTOCOLS
from text2opt.grading.results import Verdict
from text2opt.grading.settings import GradingSettings
from text2opt.problem import Entry, PlanContract
from text2opt.sandbox.jobs import (
    NoRoomError,
    Outcome,
    Profile,
    ServerDiedError,
    ServerUnavailableError,
)
from text2opt.sandbox.limits import Limits
from text2opt.sandbox.pool import Sandbox
from text2opt.solvers.frameworks import install_hint, is_installed, server_profile, watched_modules
from text2opt.solvers.recognition import GUROBI_MATRICES, imported_names

# Loaded by the server, so that importing them takes none of a program's CPU time.
_SLOW_TO_IMPORT = {
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy.optimize",
    "networkx": "networkx",
    "ortools": "ortools.sat.python.cp_model",
    "highspy": "highspy",
    "pyscipopt": "pyscipopt",
}

LICENCE_CHECK = """
import gurobipy as gp
with gp.Env() as env, gp.Model(env=env) as model:
    model.addVar()
    model.optimize()
"""


@dataclass
class Launch:
    """One run of a program. Running and reading are separate steps, so callers can batch each."""

    sandbox: Sandbox
    profile: Profile
    job: dict[str, Any]  # a `runner.ProgramJob`
    files: Files | None
    imports: frozenset[str]
    confined: bool
    prints_answer: bool = False
    outcome: Outcome | Execution = field(init=False)
    """Set by `complete`. An `Execution` if the sandbox itself failed."""

    def complete(self) -> Self:
        """Start the program, and wait for its end."""
        try:
            self.outcome = self._with_licence()
        except ServerUnavailableError as error:
            self.outcome = self._without_server(error)
        except NotCachedError as error:
            self.outcome = Execution(Verdict.UNGRADED, str(error))
        except ServerDiedError as error:
            # It failed on several new servers, so the program is probably the cause.
            self.outcome = Execution(Verdict.UNSUPPORTED, f"the sandbox failed: {error}")
        return self

    def _with_licence(self) -> Outcome | Execution:
        """Run the job. On a licence error, retry on a new server, which fetches a new token."""
        sandbox, given = self.sandbox, paths_and_texts(self.files) if self.files else None
        if not _lacks_licence(outcome := sandbox.run(self.profile, self.job, given)):
            return outcome
        sandbox.retire(self.profile)
        outcome = sandbox.run(self.profile, self.job, given)
        # The program may have forged the error, or asked for a licence server of its own.
        control = self.job | {"code": LICENCE_CHECK, "entry": None}
        if _lacks_licence(outcome) and _lacks_licence(ours := sandbox.run(self.profile, control)):
            return Execution(Verdict.UNGRADED, ours.report["obstacle"])
        return outcome

    def _without_server(self, error: ServerUnavailableError) -> Execution:
        """Give `ungraded` if a framework fails to start, or `unsupported` if two imports clash."""
        used = sorted(self.imports.intersection(watched_modules()))
        if len(used) > 1 and not isinstance(error, NoRoomError) and all(map(self._starts, used)):
            reason = f"{' and '.join(used)} cannot be loaded together here: {error}"
            return Execution(Verdict.UNSUPPORTED, reason)
        return Execution(Verdict.UNGRADED, f"the program could not be run: {error}")

    def _starts(self, module: str) -> bool:
        try:
            self.sandbox.run(server_profile(frozenset({module})), self.job | {"code": ""})
        except (ServerUnavailableError, ServerDiedError):
            return False
        return True

    def read(self) -> Execution:
        """Return the `Execution` of the finished program."""
        if isinstance(self.outcome, Execution):
            return self.outcome
        code = None if self.prints_answer else self.job["code"]
        return interpret(self.outcome, code, self.imports, confined=self.confined)


def _lacks_licence(outcome: Outcome) -> bool:
    return isinstance(outcome.report, dict) and bool(outcome.report.get("lacks_licence"))


class Executor:
    """Runs programs, at most `settings.workers` at once. It is thread-safe."""

    def __init__(self, settings: GradingSettings) -> None:
        self._settings, self._gaps = settings, PROTOCOLS[settings.protocol].gaps
        self.confined = settings.confined
        self._sandboxes: dict[float, Sandbox] = {}
        self._lock = threading.Lock()
        self.sandbox = self.sandbox_for(settings.timeout)
        self._profile = lru_cache(maxsize=256)(server_profile)
        self._has_met_matrices = False

    def sandbox_for(self, cpu_seconds: float) -> Sandbox:
        """Return the sandbox with this CPU time limit, creating it on first use."""
        with self._lock:
            if cpu_seconds not in self._sandboxes:
                limits, workers = Limits(cpu_seconds=cpu_seconds), self._settings.worker_count
                self._sandboxes[cpu_seconds] = Sandbox(limits, workers, confined=self.confined)
            return self._sandboxes[cpu_seconds]

    def run(
        self,
        code: str,
        data: str | None = None,
        *,
        details: bool = False,
        entry: Entry | None = None,
        files: Files | None = None,
    ) -> Execution:
        """Run a program that is judged by its solve.

        `data` is JSON text, and `files` go in the program's folder. `details` adds the values of
        the variables, or why there is no optimum.
        """
        return self.prepare(code, data, details=details, entry=entry, files=files).complete().read()

    def run_to_end(
        self,
        code: str,
        data: str | None,
        *,
        details: bool = False,
        files: Files | None = None,
        plan: PlanContract | None = None,
    ) -> tuple[Execution, bool]:
        """Run a program that is judged by what it prints, so that its solver needs no adapter.

        Also tells whether it ended cleanly, whatever its last solve came to.
        """
        launch = self.prepare(code, data, details=details, files=files)
        job = launch.job | {"own_settings": plan is not None}
        if plan and plan.cpu_seconds:
            if lacking := next(filter(None, map(install_hint, plan.packages)), ""):
                return Execution(Verdict.UNGRADED, f"the problem needs a package: {lacking}"), False
            job["packages"] = plan.packages
            sandbox = self.sandbox_for(plan.cpu_seconds)
            launch = replace(launch, sandbox=sandbox, profile=_bare_profile(launch.imports))
        watched = launch.imports.intersection(watched_modules())
        launch = replace(launch, job=job, imports=watched, prints_answer=True)
        outcome = launch.complete().outcome
        ended = isinstance(outcome, Outcome) and outcome.exit_status == 0 and not outcome.breach
        return launch.read(), ended

    def prepare(
        self,
        code: str,
        data: str | None,
        *,
        details: bool = False,
        entry: Entry | None = None,
        files: Files | None = None,
    ) -> Launch:
        """Make a program ready to run. The arguments are those of `run`."""
        imports = loaded = imported_names(code)
        if GUROBI_MATRICES in imports and not self._has_met_matrices:
            # One such program imports SciPy in less time than a server for it takes to start.
            self._has_met_matrices, loaded = True, imports - {GUROBI_MATRICES}
        job = {"code": code, "data": data, "entry": entry, "details": details, **self._gaps}
        return Launch(self.sandbox, self._profile(loaded), job, files, imports, self.confined)

    def prestart(self, code: str) -> None:
        """Start the servers that a program like this one needs, without waiting for them."""
        self.sandbox.prestart(self._profile(imported_names(code)))

    def close(self) -> None:
        """End every server."""
        for sandbox in list(self._sandboxes.values()):
            sandbox.close()


def _bare_profile(imports: frozenset[str]) -> Profile:
    """Return a profile with no solver adapters, in which a program cannot start a compiler."""
    loaded = [module for word, module in _SLOW_TO_IMPORT.items() if word in imports]
    arguments = tuple(filter(is_installed, loaded))
    return Profile("text2opt.solvers.runner:prepare", arguments, may_execute=False)
