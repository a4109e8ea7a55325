"""ORMind: several roles write a program, and a model-written checker tests its solution."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from text2opt.problem import Task
from text2opt.strategies.base import TASK_PROMPT, Log, Solver
from text2opt.strategies.briefing import Briefing
from text2opt.strategies.ormind.extended import ExtendedSearch
from text2opt.strategies.ormind.memory import Memory
from text2opt.strategies.ormind.options import ORMindOptions
from text2opt.strategies.ormind.paper import solve_paper
from text2opt.strategies.session import Answer, Session


class ORMind(ORMindOptions):
    """The ORMind strategy, in its paper, standard and extended modes. See docs/ormind.md."""

    def start(self, memory: Log, concurrency: int) -> Solver:
        """Return the function that solves a task. Extended mode keeps experience in `memory`."""
        if self.mode != "extended":
            return self.solve
        return partial(self.solve, memory=Memory(memory, self.memory_file, lag=concurrency))

    def _templates(self) -> set[str]:
        if self.mode == "standard":
            return {TASK_PROMPT}
        is_paper = self.mode == "paper"
        takes_part = {
            "extended/*": not is_paper,
            "terminology_interpreter": self.with_terminology_interpreter,
            "code_reviewer": self.with_code_reviewer,
            "conductor": self.with_conductor,
            "semantic_encoder": is_paper and not self.without_semantic_encoder,
            "formalization": is_paper and not self.without_formalization,
            "executive_compiler": is_paper,
            "supervisor": is_paper,
            "checker": not self.without_counterfactual,
            "diagnosis": not self.without_syntax_analysis,
            "revision": True,
        }
        return {
            TASK_PROMPT,
            "outcome",
            *(f"ormind/{role}" for role in takes_part if takes_part[role]),
        }

    async def solve(self, task: Task, session: Session, memory: Memory | None = None) -> Answer:
        """Answer `task` in the chosen mode. Only extended mode uses `memory`."""
        session.details |= {"mode": self.mode, "checker": "not_run"}
        if self.mode == "standard":
            return Answer(await session.ask(task.prompt, step="standard"))
        team = Briefing(session, "ormind")
        if self.mode == "paper":
            return await solve_paper(team, self)
        async with (memory or Memory([], self.memory_file, lag=1)).turn(task) as turn:
            return await ExtendedSearch(team, self, turn).solve()

    def figures(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """The mode, the count of each checker status, and the rollbacks in these result `rows`."""
        return {
            "mode": self.mode,
            "checker": dict(Counter(row["checker"] for row in rows)),
            "rolled_back": sum(row.get("rolled_back", False) for row in rows),
        }

    @classmethod
    def describe(cls, summary: Mapping[str, Any]) -> Iterator[str]:
        """The lines about ORMind that follow the score of a run with this `summary`."""
        if summary["mode"] == "extended":
            yield "EXTENDED MODE: not the paper's algorithm, and problems learn from earlier ones."
        yield "Checker: " + ", ".join(f"{name} {n:,}" for name, n in summary["checker"].items())
