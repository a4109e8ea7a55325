"""The job handler inside the sandbox: runs one program and reports on its solves."""

import ast
import builtins
import errno
import json
import os
import sys
import time
from functools import partial
from importlib import import_module
from numbers import Real
from typing import Any, NotRequired, Protocol, TypedDict, runtime_checkable

from text2opt.sandbox import script
from text2opt.sandbox.server import Handler, Report
from text2opt.solvers.contract import ENTRY, NamedContract, SolveProblemContract
from text2opt.solvers.session import CannotSolveError, session

# Enough runs for the interpreter to specialise its hot code, which children then need not rewrite.
_WARM_UP_RUNS = 9
_WARM_UP_SECONDS = 0.1
# data.json is written only for a program that has one of these, and so might read it.
_WAYS_TO_THE_FILE = ("json", "JSON", "open(", "dir", "glob", "walk", "subprocess", "system")

_REFUSALS = (errno.EACCES, errno.EPERM, errno.ENOSYS, errno.EXDEV)
_RETURNED_VALUES = 1000

_decode = json.JSONDecoder().raw_decode


class ProgramJob(TypedDict):
    """A program to run, with its instance and the solver settings to enforce."""

    code: str
    data: str | None
    entry: dict[str, Any] | None
    """See `text2opt.problem.Entry`."""
    relative_gap: float
    absolute_gap: float
    details: bool
    own_settings: NotRequired[bool]
    packages: NotRequired[tuple[str, ...]]
    """If given, all that the program may import beside the standard library."""


@runtime_checkable
class Adapter(Protocol):
    """What an adapter module defines."""

    MODEL_TYPES: tuple[type, ...]
    """The classes of the objects that `solve_problem` may return to name its model."""
    WARM_UP: str
    """A small program that must solve. It proves the licence and fills caches before any fork."""

    def install(self) -> None:
        """Wrap the framework's solve calls, so that each ends in `session.record`."""


def prepare(*modules: str) -> Handler:
    """Import `modules` in the fork server, install and warm up adapters, and return the handler."""
    adapters = [module for module in map(import_module, modules) if isinstance(module, Adapter)]
    handle = partial(_handle, tuple(kind for adapter in adapters for kind in adapter.MODEL_TYPES))
    for adapter in adapters:
        adapter.install()
        _warm_up(handle, adapter.WARM_UP)
    return handle


def _warm_up(handle: Handler, code: str) -> None:
    data = '{"sizes": [2, 3.5, 4]}'
    job = ProgramJob(
        code=code, data=data, entry=None, relative_gap=0.0, absolute_gap=0.0, details=False
    )
    reports: list[Any] = [{}]
    deadline = time.monotonic() + _WARM_UP_SECONDS
    for _ in range(_WARM_UP_RUNS):
        script.main_namespace()
        session.clear()
        handle(job, reports.append)
        if reports[-1].get("failure") or not reports[-1].get("solve"):
            raise RuntimeError(session.obstacle or reports[-1].get("failure", {}).get("message"))
        if time.monotonic() > deadline:
            break
    session.clear()


def _handle(model_types: tuple[type, ...], job: ProgramJob, report: Report) -> int:
    session.begin(job, report)
    code, namespace = job["code"], sys.modules["__main__"].__dict__  # the server left it empty
    if job["data"] is not None:
        namespace["data"] = _provide(job["data"], code)
    if "packages" in job:
        namespace["__builtins__"] = vars(builtins) | {
            "__import__": partial(_import, job["packages"])
        }

    contract: NamedContract | SolveProblemContract | None = None
    try:
        source: str | ast.Module = code
        if job["entry"] and f"def {job['entry']['function']}(" in code:
            contract = NamedContract(namespace, job["data"], **job["entry"])
        elif ENTRY in code:
            source = ast.parse(code, script.FILENAME)
            contract = SolveProblemContract(source, namespace)
        program = compile(source, script.FILENAME, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        report({"failure": script.describe(error, code, "syntax")})
        return 1

    status, failure, cause = 0, None, None
    try:
        exec(program, namespace)
        if contract:
            contract.fulfil()
    except SystemExit as stop:
        status = script.exit_status(stop)
    except BaseException as error:
        kind = "memory" if isinstance(error, MemoryError) else "exception"
        if kind == "memory":
            namespace.clear()  # make room for the report
        status, failure = 1, script.describe(error, code, kind)
        cause = _cause_in_the_installation(error)
        if isinstance(error, CannotSolveError):
            session.obstacle = str(error)
    script.finish()
    if failure or contract or session.obstacle or session.has_stood_in or len(session.solves) > 1:
        solves = _solves_named_by(contract.returned, model_types) if contract else session.report()
        report({**solves, "failure": failure, **(cause or {})})
    return status


def _import(packages: tuple[str, ...], name: str, *args: Any, **kwargs: Any) -> Any:
    """Import only the allowed `packages`, so that what else is installed cannot change a score."""
    if (package := name.partition(".")[0]) not in (*packages, *sys.stdlib_module_names):
        raise ImportError(f"{package} is not among the packages that the problem allows")
    return __import__(name, *args, **kwargs)


def _provide(data: str, code: str) -> Any:
    if any(map(code.__contains__, _WAYS_TO_THE_FILE)):
        file = os.open("data.json", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        os.write(file, data.encode())
        os.close(file)
    # json.loads comes to the same, through three more functions whose pages the child would copy.
    value, end = _decode(text := data.strip())
    if end < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return value


def _cause_in_the_installation(error: BaseException) -> dict[str, Any] | None:
    """The report's fields for an error that a missing package or the confinement caused."""
    inner = error.__cause__ or error.__context__
    # pandas wraps the error for a package that it lacks, and urllib that for a socket.
    wraps_its_like = isinstance(error, ImportError | OSError)
    for each in (error, inner if wraps_its_like else None):
        if isinstance(each, ModuleNotFoundError) and each.name:
            return {"missing": each.name}
        if isinstance(each, OSError) and (
            each.errno in _REFUSALS or type(each).__name__ == "gaierror"
        ):
            return {"refused": True}
    return None


def _solves_named_by(returned: Any, model_types: tuple[type, ...]) -> dict[str, Any]:
    """Build the report when the program's function returned a value. A number counts as printed."""
    if session.record_of(returned):  # SciPy's result is a dict
        named = []
    elif isinstance(returned, dict):
        named = list(returned.items())
    elif isinstance(returned, list | tuple):
        named = [("", part) for part in returned]
    else:
        named = [("objective", returned)]
    parts = [returned, *(part for _, part in named)]
    chosen = next(filter(None, map(session.record_of, parts)), None)
    if not chosen and any(isinstance(part, model_types) for part in parts):
        return {**session.report(), "solve": None, "earlier": []}
    lines = (
        f"{name}: {part}\n"
        for name, part in named[:_RETURNED_VALUES]
        if isinstance(part, Real) and abs(part) < 1e300  # type: ignore[operator]
    )
    return {**session.report(chosen), "returned": "".join(lines)}
