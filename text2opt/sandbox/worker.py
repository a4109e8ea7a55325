"""Starts one fork server and sends it jobs, from the grader's process."""

import fcntl
import json
import marshal
import math
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from typing import Any

from text2opt.sandbox import server
from text2opt.sandbox.jobs import (
    Breach,
    FailedStartError,
    InputFiles,
    NoRoomError,
    Outcome,
    Profile,
    ServerDiedError,
    ServerUnavailableError,
)
from text2opt.sandbox.limits import MEGABYTE, Limits
from text2opt.sandbox.paths import PACKAGE, build_ruleset, package_folders
from text2opt.sandbox.scratch import Scratch, lack_of_room, met_full_disk
from text2opt.sandbox.script import BY_SIGNAL, OUTSIDE_SIGNALS
from text2opt.sandbox.speed import heap
from text2opt.sandbox.syscalls import build_filter
from text2opt.sandbox.watchdog import TICK_SECONDS, Watchdog, out_of_cpu, started_by

_START_SECONDS = 300
_REPORT_BYTES = 16 * MEGABYTE
_STDOUT_BYTES = 16 * MEGABYTE
_STDERR_BYTES = 4096

# A bare stand-in for the package keeps its __init__, and all that it imports, out of the server.
_BOOTSTRAP = """
import marshal, sys
setup = marshal.loads(sys.stdin.buffer.read())
sys.path += setup["path"]
package = sys.modules["text2opt"] = type(sys)("text2opt")
package.__path__ = [setup["package"]]
from text2opt.sandbox.server import serve
serve(setup)
"""
_INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE")
_ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "LD_BIND_NOW": "1",  # resolve symbols once, not in every child
    "MPLBACKEND": "Agg",
    **heap.ENVIRONMENT,
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}


class Worker:
    """Runs one job at a time. A breach kills the server too, which ends all the job's processes."""

    def __init__(self, profile: Profile, limits: Limits, *, confined: bool) -> None:
        self.profile, self._limits, self._confined = profile, limits, confined
        self.alive, self._ready = True, False
        with ExitStack() as own, ExitStack() as handed_over:
            self._scratch = Scratch()
            own.callback(self._scratch.remove)
            self._control, remote = socket.socketpair(type=socket.SOCK_SEQPACKET)
            own.enter_context(self._control)
            handed_over.enter_context(remote)
            lifeline, self._lifeline = os.pipe()
            own.callback(os.close, self._lifeline)
            handed_over.callback(os.close, lifeline)
            ruleset = None
            if confined:
                rules = build_ruleset(self._scratch.path, profile.readable)
                ruleset = handed_over.enter_context(rules).fileno()
            self._process = self._spawn(remote.fileno(), lifeline, ruleset)
            _kill_group_on_hangup(lifeline, self._process.pid)
            self._resources = own.pop_all()
        self._poll = select.poll()
        self._poll.register(self._control, select.POLLIN)

    def _spawn(self, control: int, lifeline: int, ruleset: int | None) -> subprocess.Popen[bytes]:
        setup = {
            "path": [*package_folders(), *self.profile.path],
            "package": str(PACKAGE),
            "prepare": self.profile.prepare,
            "arguments": self.profile.arguments,
            "control": control,
            "ruleset": ruleset,
            "filter": build_filter(self.profile.may_execute) if self._confined else None,
            # A backstop: the watchdog keeps exact time.
            "cpu_seconds": math.ceil(self._limits.cpu_seconds) + 1,
            "memory_bytes": self._limits.memory_bytes,
            "file_bytes": self._limits.file_bytes,
        }
        environment = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **_ENVIRONMENT,
            **dict.fromkeys(("HOME", "TMPDIR"), self._scratch.path),
            **dict(self.profile.environment),
        }
        process = subprocess.Popen(
            [sys.executable, "-S", "-P", "-c", _BOOTSTRAP],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=self._scratch.path,
            env=environment,
            pass_fds=[fd for fd in (control, lifeline, ruleset) if fd is not None],
            start_new_session=True,
        )
        assert process.stdin is not None
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(marshal.dumps(setup))
        return process

    def run(self, job: Any, given: InputFiles | None = None) -> Outcome:
        """Run one job, with the `given` files in its folder."""
        if not self._ready:
            self._await_start()
        if given:
            try:
                self._scratch.fill(given)
            except OSError as error:
                raise NoRoomError(f"the problem's files could not be copied: {error}") from error
        files: list[int] = []
        try:
            files.extend(map(server.memory_file, (b"stdout", b"stderr", b"report")))
            stdout, stderr, report = files
            os.write(report, marshal.dumps(job))  # the child reads it, then reports over it
            exit_status, cpu_seconds, breach = self._exchange(files)
            outcome = Outcome(
                exit_status,
                cpu_seconds,
                breach,
                _read_report(report),
                _read_tail(stdout, _STDOUT_BYTES),
                _read_tail(stderr, _STDERR_BYTES) if exit_status else "",
            )
            if exit_status and (fault := met_full_disk(f"{outcome.report}{outcome.stderr}")):
                raise ServerDiedError(fault)
            return outcome
        finally:
            for file in files:
                os.close(file)

    def _await_start(self) -> None:
        if not self._poll.poll(_START_SECONDS * 1000):
            raise ServerUnavailableError(f"it did not start within {_START_SECONDS} s")
        greeting = self._control.recv(4096)
        if not greeting:
            raise FailedStartError("the sandbox's server died as it started")
        if fault := self._scratch.write_fault() or met_full_disk(str(greeting)):
            raise NoRoomError(fault)
        if greeting != server.READY:
            raise ServerUnavailableError(greeting.decode(errors="replace"))
        self._scratch.empty()
        self._ready = True

    def _exchange(self, files: list[int]) -> tuple[int, float, Breach | None]:
        watchdog = Watchdog(self._process.pid, self._scratch.path, self._limits)
        try:
            attached = (socket.SOL_SOCKET, socket.SCM_RIGHTS, server.JOB_FILES.pack(*files))
            self._control.sendmsg([b"j"], [attached])
            while not self._poll.poll(TICK_SECONDS * 1000):
                if breach := watchdog.check():
                    self.kill()
                    return -signal.SIGKILL, watchdog.cpu_seconds, breach
                if fault := lack_of_room(self._scratch.path, self._limits):
                    raise ServerDiedError(fault)
            answer = self._control.recv(server.STATUS.size)
        except ConnectionError:
            answer = b""
        if not answer:
            raise ServerDiedError("it died while the program ran")
        exit_status, cpu_seconds, left_processes = server.STATUS.unpack(answer)
        breach = self._breach_at_exit(exit_status, cpu_seconds)
        if not breach and (fault := self._hindrance(exit_status)):
            raise ServerDiedError(fault)
        if left_processes:
            self.kill()
        else:
            self._scratch.empty()
        return exit_status, cpu_seconds, breach

    def _hindrance(self, exit_status: int) -> str | None:
        """Return an outside cause that may have ended the program: a kill or a full disk."""
        number = -exit_status if exit_status < 0 else exit_status - BY_SIGNAL
        if number in OUTSIDE_SIGNALS:
            name = signal.Signals(number).name
            return f"the program was ended by {name}, as when the machine runs out of memory"
        fault = lack_of_room(self._scratch.path, self._limits)
        return fault or (self._scratch.write_fault() if exit_status else None)

    def _breach_at_exit(self, exit_status: int, cpu_seconds: float) -> Breach | None:
        if cpu_seconds > self._limits.cpu_seconds:
            return out_of_cpu(self._limits)
        if exit_status == -signal.SIGXFSZ:
            size = self._limits.file_bytes // MEGABYTE
            return Breach("other", f"wrote more than {size} MB of output or to one file")
        return None

    def kill(self) -> None:
        """End the server and all that it started. Any thread may call this."""
        self.alive = False
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        """Kill the server, wait for its processes to end, and delete its scratch folder."""
        self.kill()
        deadline = time.monotonic() + 5
        # The server is reaped last, so that its id cannot be reused while we look for its session.
        while time.monotonic() < deadline and any(
            process.state not in "ZX" for process in started_by(self._process.pid)
        ):
            time.sleep(0.002)
        self._process.wait()
        self._resources.close()

    def disown(self) -> None:
        """Close our descriptors in a forked grader, and leave the server running for the parent."""
        self._resources.pop_all()
        self._control.close()
        os.close(self._lifeline)
        os.close(self._scratch.fd)
        self._process.returncode = 0


def _kill_group_on_hangup(pipe: int, group: int) -> None:
    """Have the kernel kill the group when our end of the pipe closes, however we come to die."""
    fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
    fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def _read_report(file: int) -> Any:
    """Parse the child's report. If it wrote none, the file still holds the job, which is not
    JSON.
    """
    content = os.pread(file, min(os.lseek(file, 0, os.SEEK_END), _REPORT_BYTES), 0)
    try:
        return json.loads(content.partition(b"\n")[0].decode())
    except (ValueError, RecursionError):
        return None


def _read_tail(file: int, limit: int) -> str:
    size = os.lseek(file, 0, os.SEEK_END)
    tail = os.pread(file, min(size, limit), max(0, size - limit)) if size else b""
    return tail.decode(errors="replace")
