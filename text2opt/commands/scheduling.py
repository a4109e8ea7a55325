"""Carries out the runs of an `eval` side by side, with one grader and each model loaded once.

The calling thread opens and finishes runs and loads models, while the event loop goes on asking.
"""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from pathlib import Path

from text2opt.commands.asking.loop import started
from text2opt.commands.asking.model_roles import ModelPool
from text2opt.commands.asking.programs import AsyncGrader
from text2opt.commands.asking.settings import is_local, label_of
from text2opt.commands.grade import Progress
from text2opt.commands.open_run import OpenRun
from text2opt.commands.planning import Plan
from text2opt.errors import InputError
from text2opt.grading.settings import GradingSettings
from text2opt.models.spending import CostLimit
from text2opt.runs.run import Run

_OPEN_RUNS = 64
"""Each holds six files open, and a process may usually have 1,024."""
_LOCAL = "local"
_log = logging.getLogger(__name__)


class _Lane:
    """The runs of one served model, or those of all local models, which take turns in memory."""

    def __init__(self, plans: Sequence[Plan], most_open: int) -> None:
        self.waiting, self.most_open = deque(plans), most_open
        self.model = plans[0].asking.model
        self.running: dict[Future[None], OpenRun] = {}
        self.slots = asyncio.Semaphore(plans[0].asking.open_problems)
        self.resources = ExitStack()

    def drop_model(self, error: InputError) -> None:
        """Close the current model's runs as `error` would, and open no more of them."""
        self.resources.__exit__(type(error), error, error.__traceback__)
        self.running.clear()
        self.waiting = deque(plan for plan in self.waiting if plan.asking.model != self.model)


def carry_out(
    plans: Sequence[Plan], grading: GradingSettings, limit: CostLimit | None, progress: Progress
) -> list[Run]:
    """Finish every run. An `InputError`, such as a bad key, stops only its own model, since the
    others have paid calls under way. It is raised when they have finished."""
    lanes, runs, errors = _lanes(plans), dict[Path, Run](), list[InputError]()
    helpers = [model for plan in plans for model in plan.asking.helpers]
    with ExitStack() as stack:
        grader = stack.enter_context(AsyncGrader(grading))
        pool = stack.enter_context(closing(ModelPool(limit)))
        total = sum(len(plan.order) for plan in plans)
        overall = stack.enter_context(progress(total, 0)) if len(plans) > 1 else None
        for lane in lanes:
            stack.enter_context(lane.resources)

        def collect(lane: _Lane) -> None:
            for future in [future for future in lane.running if future.done()]:
                future.result()
                run = lane.running.pop(future)
                runs[run.plan.path] = run.finish()

        def fill(lane: _Lane) -> None:
            while lane.waiting and len(lane.running) < lane.most_open:
                if (model := lane.waiting[0].asking.model) != lane.model:
                    if lane.running:
                        return
                    if lane.model not in helpers:
                        pool.unload(lane.model)
                    lane.model = model
                plan, resources = lane.waiting.popleft(), lane.resources.enter_context(ExitStack())
                run = OpenRun(plan, grader, resources)
                if work := run.prepare(pool, lane.slots, progress, overall):
                    lane.running[resources.enter_context(started(work))] = run
                else:
                    runs[plan.path] = run.finish()

        while busy := [lane for lane in lanes if lane.waiting or lane.running]:
            if all(lane.running for lane in busy):
                wait([future for lane in busy for future in lane.running], None, FIRST_COMPLETED)
            for lane in busy:
                try:
                    collect(lane)
                    fill(lane)
                except InputError as error:
                    lane.drop_model(error)
                    errors.append(error)
                    if any(other.waiting or other.running for other in lanes):
                        cause = "".join(filter(str.isprintable, str(error)))
                        _log.warning("The grid goes on without %s. %s", label_of(lane.model), cause)
    if errors:
        raise errors[0]
    return [runs[plan.path] for plan in plans]


def _lanes(plans: Sequence[Plan]) -> list[_Lane]:
    """The local lane is last, so that the servers are at work while weights are loaded."""
    groups = defaultdict(list)
    for plan in sorted(plans, key=lambda plan: is_local(plan.asking.model)):
        groups[_LOCAL if is_local(plan.asking.model) else label_of(plan.asking.model)].append(plan)
    return [_Lane(group, max(2, _OPEN_RUNS // len(groups))) for group in groups.values()]
