"""A program's reward, from its run and from a judge's forward and backward audits."""

import ast
import re
from contextlib import suppress
from statistics import fmean
from typing import Any, NamedTuple

from text2opt.grading.execution import Execution
from text2opt.grading.extraction import without_reasoning
from text2opt.grading.python_source import parse_python
from text2opt.strategies.briefing import Briefing
from text2opt.strategies.feedback import has_no_optimum, is_solved
from text2opt.strategies.loose_json import as_list
from text2opt.strategies.semopt.judging import JUDGE, UNDECIDED, consult, rate

_MINIZINC_COMMENT = re.compile(r"%.*|/\*(?s:.*?)(?:\*/|\Z)")
_MARKS = {"true": True, "yes": True, "false": False, "no": False}


class Score(NamedTuple):
    """A reward from 0 to 1, and the three scores that it was computed from."""

    reward: float
    execution: float | None = None
    forward: float | None = None
    backward: float | None = None

    @classmethod
    def of(cls, execution: float, forward: float, backward: float) -> "Score":
        """Combine the execution score and the two audits' scores into a reward."""
        return cls(execution * (0.2 + 0.4 * forward + 0.4 * backward), execution, forward, backward)


def execution_score(execution: Execution | None) -> float:
    """1 for a solution, 0.3 for a proof that there is none, and otherwise 0."""
    return 1.0 if is_solved(execution) else 0.3 if has_no_optimum(execution) else 0.0


async def audit(team: Briefing, code: str, execution: Execution, step: str) -> Score:
    """Have the judge audit `code`, unless it crashed. `step` names the calls in the trace."""
    if not (ran := execution_score(execution)):
        return Score(0.0, ran)
    # A comment can claim a requirement that the code does not meet.
    bare = _without_comments(code)
    forward, backward = await team.session.gather(
        _forward(team, bare, step), _backward(team, bare, step)
    )
    return Score.of(ran, forward, backward)


async def _forward(team: Briefing, code: str, step: str) -> float:
    share = await consult(team, "forward", f"forward audit {step}", _share_met, code=code)
    return UNDECIDED if share is None else share


def _share_met(verdict: dict[str, Any]) -> float | None:
    entries = [each for each in as_list(verdict.get("requirements")) if isinstance(each, dict)]
    marks = [str(each.get("met")).lower() for each in entries]
    met = [_MARKS[mark] for mark in marks if mark in _MARKS]
    return fmean(met) if met else None


async def _backward(team: Briefing, code: str, step: str) -> float:
    prompt = team.render("reconstruct", code=code)
    reply = await team.session.ask(prompt, role=JUDGE, step=f"reconstruct {step}", temperature=0.0)
    retold = without_reasoning(reply.text).strip()
    return await rate(team, "compare", f"compare {step}", retold=retold)


def _without_comments(code: str) -> str:
    if tree := parse_python(code):
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = ...  # a docstring
        with suppress(ValueError, RecursionError):
            return ast.unparse(tree)
    return _MINIZINC_COMMENT.sub("", code)
