"""SemOPT: a tree search over strategy, model and code, steered by execution and audits."""

from typing import ClassVar

from text2opt.errors import import_extra
from text2opt.grading.execution import Execution
from text2opt.grading.programs import Detail
from text2opt.problem import Task
from text2opt.strategies.base import TASK_PROMPT, Log, Solver
from text2opt.strategies.briefing import Briefing
from text2opt.strategies.semopt.audits import Score, audit
from text2opt.strategies.semopt.judging import JUDGE
from text2opt.strategies.semopt.options import SemOPTOptions
from text2opt.strategies.semopt.search import Search
from text2opt.strategies.session import Answer, Session


class SemOPT(SemOPTOptions):
    """The SemOPT strategy. See docs/semopt.md."""

    roles: ClassVar[tuple[str, ...]] = (JUDGE,)
    reads: ClassVar[tuple[Detail, ...]] = ()

    def start(self, memory: Log, concurrency: int) -> Solver:
        """Check that Z3 is installed, and return `solve`."""
        import_extra("z3", "semopt")
        return self.solve

    def _templates(self) -> set[str]:
        return {TASK_PROMPT, "feedback", "semopt/*"}

    async def solve(self, task: Task, session: Session) -> Answer:
        """Search for a program for `task`, and return the one with the highest reward."""
        if self.seed is not None:
            session.reseed(self.seed)
        return await Search(Briefing(session, "semopt"), self, self.score).run()

    async def score(self, team: Briefing, code: str, execution: Execution, step: str) -> Score:
        """The reward of `code`, which ran as `execution`. Override this to use a reward model."""
        return await audit(team, code, execution, step)
