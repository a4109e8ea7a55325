"""A pool of fork servers that any number of threads can run jobs on."""

import os
import resource
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from text2opt.sandbox.jobs import (
    FailedStartError,
    InputFiles,
    NoRoomError,
    Outcome,
    Profile,
    SandboxClosedError,
    ServerDiedError,
    ServerUnavailableError,
)
from text2opt.sandbox.limits import Limits
from text2opt.sandbox.scratch import lack_of_room, met_full_disk, remove_abandoned
from text2opt.sandbox.support import require_support
from text2opt.sandbox.worker import Worker

_ATTEMPTS = 4
_IDLE_SERVERS_PER_WORKER = 6
_DESCRIPTORS_PER_WORKER = 32  # three for each of its servers, and those of a job or a start

_sandboxes: "weakref.WeakSet[Sandbox]" = weakref.WeakSet()


class Sandbox:
    """Runs up to `workers` jobs at once under `limits`, each in a fork of a reused server."""

    def __init__(self, limits: Limits, workers: int, *, confined: bool = True) -> None:
        require_support(confined=confined)
        remove_abandoned()
        _allow_descriptors(1024 + _DESCRIPTORS_PER_WORKER * workers)
        self._limits, self._workers, self._confined = limits, workers, confined
        self._closed = False
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._slots, self._lock = threading.Semaphore(workers), threading.Lock()
        self._turnstile = threading.Lock()
        self._close_idle = weakref.finalize(self, _close_all, self._idle)
        _sandboxes.add(self)

    def run(self, profile: Profile, job: Any, given: InputFiles | None = None) -> Outcome:
        """Run `job` in its own process, with the `given` files. Retry if the machine is at
        fault.
        """
        for attempt in range(_ATTEMPTS - 1):
            with self._turnstile:
                self._slots.acquire()
            try:
                return self._run_once(profile, job, given, is_retry=attempt > 0)
            except (ServerDiedError, FailedStartError, NoRoomError):
                continue
            finally:
                self._slots.release()
        # It may be the other programs that use up the machine's memory or disk.
        with self._alone():
            return self._run_once(profile, job, given, is_retry=True)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with ExitStack() as slots:
            with self._turnstile:
                for _ in range(self._workers):
                    slots.enter_context(self._slots)
            yield

    def prestart(self, profile: Profile) -> None:
        """Start one server per worker now, so that their start-up overlaps with the caller's."""
        with self._lock, suppress(ServerUnavailableError):  # the first job will report it
            for _ in range(self._workers):
                self._idle.append(self._start(profile))

    def retire(self, profile: Profile) -> None:
        """Run no further job on the servers of this profile that exist now."""
        with self._lock:
            idle = [worker for worker in self._idle if worker.profile == profile]
            self._idle[:] = [worker for worker in self._idle if worker.profile != profile]
            for worker in self._busy:
                worker.alive &= worker.profile != profile
        _close_all(idle)

    def _run_once(
        self, profile: Profile, job: Any, given: InputFiles | None, *, is_retry: bool
    ) -> Outcome:
        # Check before a retry, so that a disk that is already full is not blamed on the program.
        if is_retry:
            self._require_room()
        worker = self._check_out(profile)
        try:
            outcome = worker.run(job, given)
        except BaseException:
            worker.kill()
            raise
        finally:
            self._check_in(worker)
        if self._closed:
            raise SandboxClosedError("The sandbox was closed while a program ran.")
        return outcome

    def _require_room(self) -> None:
        if fault := lack_of_room(tempfile.gettempdir(), self._limits):
            raise NoRoomError(fault)

    def _start(self, profile: Profile) -> Worker:
        self._require_room()
        try:
            return Worker(profile, self._limits, confined=self._confined)
        except OSError as error:
            if fault := met_full_disk(str(error)):
                raise NoRoomError(fault) from error
            raise ServerUnavailableError(str(error)) from error

    def _check_out(self, profile: Profile) -> Worker:
        with self._lock:
            if self._closed:
                raise SandboxClosedError("The sandbox is closed.")
            worker = next((idle for idle in reversed(self._idle) if idle.profile == profile), None)
            if worker is None:
                worker = self._start(profile)
            else:
                self._idle.remove(worker)
            self._busy.add(worker)
            return worker

    def _check_in(self, worker: Worker) -> None:
        with self._lock:
            self._busy.remove(worker)
            if worker.alive and not self._closed:
                self._idle.append(worker)
                if len(self._idle) <= _IDLE_SERVERS_PER_WORKER * self._workers:
                    return
                worker = self._idle.pop(0)
        worker.close()

    def close(self) -> None:
        """Kill running jobs and stop every server."""
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
        with self._alone():  # each running job cleans up after itself
            self._close_idle()

    def _start_afresh(self) -> None:
        for worker in (*self._idle, *self._busy):
            worker.disown()
        self._idle.clear()
        self._busy.clear()
        self._slots, self._lock = threading.Semaphore(self._workers), threading.Lock()
        self._turnstile = threading.Lock()


def _allow_descriptors(wanted: int) -> None:
    """The usual soft limit, 1,024, is too low for a worker on each core of a large machine."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard), hard))


def _close_all(workers: list[Worker]) -> None:
    for worker in workers:
        worker.kill()
    while workers:
        workers.pop().close()


def _after_fork() -> None:
    """A forked grader, as in `Dataset.map(num_proc=...)`, must not share its parent's servers."""
    for sandbox in _sandboxes:
        sandbox._start_afresh()


os.register_at_fork(after_in_child=_after_fork)
