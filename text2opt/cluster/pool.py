"""Keeps checked agents on every node of a Ray cluster, as nodes come and go."""

import atexit
import logging
import os
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from text2opt.cluster.agent import Service
from text2opt.cluster.backlog import Backlog, ClusterError
from text2opt.cluster.connection import connect
from text2opt.cluster.members import Job, Member, dismiss, nodes_with_cpus
from text2opt.cluster.release import release
from text2opt.errors import InputError

Value = TypeVar("Value")

PATIENCE_SECONDS = 60
"""How long work waits when no node is left."""
_LOOK_SECONDS = 1.0

_log = logging.getLogger(__name__)


class Cluster:
    """Safe to share between threads. Calls are run again if their node is lost, so they must
    have no effect but their value.

    Each node runs `workers` calls at once, or one per CPU. With a `service`, they are threads of
    one process, and each call gets `service(workers)` as its first argument. Without one, each has
    a process to itself. Nodes must have our versions of text2opt and of `packages`.
    """

    def __init__(
        self,
        address: str,
        workers: int | None,
        packages: Iterable[str],
        service: Callable[[int], Service] | None = None,
    ) -> None:
        connect(address)
        packages = sorted(packages)
        self._backlog = Backlog()
        self._job = Job(self._backlog, packages, release(packages), service)
        self._workers, self._closing, self._pid = workers, threading.Event(), os.getpid()
        self._members: dict[tuple[str, int], Member] = {}
        self._told: set[str] = set()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        atexit.register(self.close)  # after Ray's own, so it runs while Ray is still there
        try:
            self._enlist()
            self.slots = self._await_members(address)
        except BaseException:
            self.close()
            raise
        self._watcher.start()

    def submit(self, function: Callable[..., Value], *arguments: Any) -> Future[Value]:
        if os.getpid() != self._pid:
            raise InputError("A Ray connection does not survive a fork; use one process.")
        return self._backlog.submit(function, arguments)

    def _enlist(self) -> None:
        """Give an agent to each node that is new, or has lost its own."""
        for node in nodes_with_cpus():
            workers = self._workers or max(1, int(node["Resources"]["CPU"]))
            for index, slots in enumerate([workers] if self._job.service else [1] * workers):
                member = self._members.get((node["NodeID"], index))
                if member is None or member.lost:
                    self._members[node["NodeID"], index] = Member(node, slots, self._job)

    def _await_members(self, address: str) -> int:
        for member in self._members.values():
            member.checked.wait()
            if member.refusal:
                raise InputError(member.refusal)
        if not self._members:
            raise InputError(f"The Ray cluster at {address} has no node with a CPU.")
        if not (slots := self._working_slots()):
            raise ClusterError(f"No node of the Ray cluster at {address} could be put to work.")
        return slots

    def _working_slots(self) -> int:
        return sum(member.slots for member in self._members.values() if member.working)

    def _watch(self) -> None:
        staffed = time.monotonic()
        while not self._closing.wait(_LOOK_SECONDS):
            self._tell()
            try:
                self._enlist()
            except Exception as error:  # the head is away, and the nodes may work on
                _log.debug("Could not list Ray's nodes: %s", error)
            if self._working_slots():
                staffed = time.monotonic()
            elif time.monotonic() - staffed > PATIENCE_SECONDS:
                self._backlog.fail_waiting(
                    f"The Ray cluster has had no working node for {PATIENCE_SECONDS} s; "
                    "start one, and run the same command again."
                )
        self._tell()

    def _tell(self) -> None:
        """Once for a node, though it may have an agent on each CPU."""
        notices = {member.notice for member in self._members.values() if member.notice}
        for notice in notices - self._told:
            _log.warning("%s", notice)
            self._told.add(notice)

    def close(self) -> None:
        """Ends what is running. The nodes themselves are left as they were."""
        if os.getpid() != self._pid or self._closing.is_set():
            return
        atexit.unregister(self.close)
        self._closing.set()
        self._backlog.close()
        with suppress(RuntimeError):  # it never started
            self._watcher.join(5 * _LOOK_SECONDS)
        dismiss(list(self._members.values()))
