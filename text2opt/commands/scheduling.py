"""Carries out the runs of an `eval` side by side, with one grader and each model loaded once.

The calling thread opens and finishes runs and loads models, while the event loop goes on asking.
"""

import asyncio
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
from text2opt.grading.settings import GradingSettings
from text2opt.models.spending import CostLimit
from text2opt.runs.run import Run

_OPEN_RUNS = 64
"""Each holds six files open, and a process may usually have 1,024."""
_LOCAL = "local"


class _Lane:
    """The runs of one served model, or those of all local models, which take turns in memory."""

    def __init__(self, plans: Sequence[Plan], most_open: int) -> None:
        self.waiting, self.most_open = deque(plans), most_open
        self.model = plans[0].asking.model
        self.running: dict[Future[None], OpenRun] = {}
        self.slots = asyncio.Semaphore(plans[0].asking.open_problems)


def carry_out(
    plans: Sequence[Plan], grading: GradingSettings, limit: CostLimit | None, progress: Progress
) -> list[Run]:
    """Finish every run. An error or Ctrl-C stops them all, and what was paid for is kept."""
    lanes, runs = _lanes(plans), dict[Path, Run]()
    helpers = [model for plan in plans for model in plan.asking.helpers]
    with ExitStack() as stack:
        grader = stack.enter_context(AsyncGrader(grading))
        pool = stack.enter_context(closing(ModelPool(limit)))
        total = sum(len(plan.order) for plan in plans)
        overall = stack.enter_context(progress(total, 0)) if len(plans) > 1 else None

        def fill(lane: _Lane) -> None:
            while lane.waiting and len(lane.running) < lane.most_open:
                if (model := lane.waiting[0].asking.model) != lane.model:
                    if lane.running:
                        return
                    if lane.model not in helpers:
                        pool.unload(lane.model)
                    lane.model = model
                plan, resources = lane.waiting.popleft(), stack.enter_context(ExitStack())
                run = OpenRun(plan, grader, resources)
                if work := run.prepare(pool, lane.slots, progress, overall):
                    lane.running[resources.enter_context(started(work))] = run
                else:
                    runs[plan.path] = run.finish()

        def collect(lane: _Lane) -> None:
            for future in [future for future in lane.running if future.done()]:
                future.result()
                run = lane.running.pop(future)
                runs[run.plan.path] = run.finish()

        while len(runs) < len(plans):
            for lane in lanes:
                fill(lane)
            wait([future for lane in lanes for future in lane.running], None, FIRST_COMPLETED)
            for lane in lanes:
                collect(lane)
    return [runs[plan.path] for plan in plans]


def _lanes(plans: Sequence[Plan]) -> list[_Lane]:
    """The local lane is last, so that the servers are at work while weights are loaded."""
    groups = defaultdict(list)
    for plan in sorted(plans, key=lambda plan: is_local(plan.asking.model)):
        groups[_LOCAL if is_local(plan.asking.model) else label_of(plan.asking.model)].append(plan)
    return [_Lane(group, max(2, _OPEN_RUNS // len(groups))) for group in groups.values()]
