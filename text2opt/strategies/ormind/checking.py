"""The counterfactual check: which stated conditions would have to change for a solution to hold?"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from text2opt.benchmarks.bind import inferred_schema
from text2opt.grading.execution import Execution
from text2opt.grading.extraction import extract_program
from text2opt.grading.solutions.answers import find_answer
from text2opt.strategies.briefing import Briefing
from text2opt.strategies.session import Session

MAX_FEEDBACK_LINES, MAX_TEXT = 20, 300
_SHOWN_FAMILIES, _SHOWN_MEMBERS = 40, 4
_SENTENCE_START = re.compile(r"^(?=[ \t]*\S)|(?<=[^\n]{2}[.?!] )(?=[A-Z])", re.MULTILINE)

# Runs in the sandbox. The checker is not the main module, so an example under a guard stays unrun.
_HARNESS = """\
import json
given = data
with open("data.json", "w") as file:
    json.dump(given["data"], file)
checker = {"__name__": "checker", "data": given["data"]}
exec(compile(given["checker"], "checker.py", "exec"), checker)
report = checker["check"](given["solution"], given["objective"], given["data"])
if isinstance(report, list):  # output is capped, so broken conditions go first
    report = sorted(report, key=lambda item: isinstance(item, dict) and bool(item.get("holds")))
    del report[500:]
print()
print(json.dumps(report, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v)))
"""


def _size(value: Any) -> float:
    return abs(value) if isinstance(value, int | float) and abs(value) < 1e300 else 0.0


_Text = Annotated[str, BeforeValidator(lambda value: str(value or "")[:MAX_TEXT])]


class ConditionResult(BaseModel):
    """A checker's result for one condition of the problem."""

    holds: bool
    condition: _Text = ""
    suggestion: _Text = ""
    sentence: _Text = ""
    violated_by: Annotated[float, BeforeValidator(_size)] = 0.0

    @property
    def wording(self) -> str:
        """The condition without case or spaces, for comparing."""
        return "".join((self.condition or self.suggestion).lower().split())

    @property
    def keys(self) -> set[str]:
        """Its wording and cited sentences. Results that share one mean the same condition."""
        cited = (f"[{number}]" for number in re.findall(r"\d+", self.sentence))
        return {self.wording, *cited} - {""}


_REPORT = TypeAdapter[list[ConditionResult]](Annotated[list[ConditionResult], Field(min_length=1)])


@dataclass(frozen=True, slots=True)
class CheckerResult:
    """The combined result of the checkers. docs/ormind.md lists the statuses."""

    status: str
    findings: tuple[ConditionResult, ...] = ()
    """The conditions that the solution breaks, worst first."""

    @property
    def feedback(self) -> str:
        """The broken conditions, as a list for a prompt."""
        lines = (": ".join(filter(None, (f.condition, f.suggestion))) for f in self.findings)
        return "\n".join(f"- {line}" for line in list(dict.fromkeys(lines))[:MAX_FEEDBACK_LINES])


async def write_checkers(
    team: Briefing, execution: Execution, emphases: Sequence[str]
) -> list[str]:
    """Ask for one checker for each of `emphases`, and return their code.

    The prompt shows the problem and a sample of the solution in `execution`, but no program.
    """
    task, solution = team.session.task, _solution(team.session, execution)
    if not solution:
        return []
    values = {
        "numbered": _numbered(team.problem) if len(emphases) > 1 else None,
        "solution": _outline_answer(solution) if task.answer_keys else _outline(solution),
        "printed": task.answer_keys is not None,
        "schema": task.data and inferred_schema(json.loads(task.data)),
    }
    replies = await team.session.gather(
        *(team.ask("checker", f"checker {e}".strip(), emphasis=e, **values) for e in emphases)
    )
    return [extract_program(reply.text) or "" for reply in replies]


async def run_checkers(
    session: Session, checkers: Sequence[str], execution: Execution
) -> CheckerResult:
    """Run the `checkers` on the solution in `execution`, confined, and combine their results."""
    given = {
        "solution": _solution(session, execution),
        "objective": execution.objective,
        "data": json.loads(session.task.data or "null"),
    }
    outcomes = await session.gather(*(_report(session, code, given) for code in checkers))
    if reports := [outcome for outcome in outcomes if isinstance(outcome, list)]:
        check = _consensus(reports)
    else:
        check = CheckerResult(str(outcomes[0]) if outcomes else "skipped_unsupported_output")
    session.note(checker=check.status, objections=check.feedback)
    return check


async def _report(
    session: Session, code: str, given: dict[str, Any]
) -> list[ConditionResult] | str:
    """The broken conditions, or a status if the checker gave no usable report."""
    if not code:
        return "checker_failed"
    execution = await session.run_script(_HARNESS, json.dumps(given | {"checker": code}), "checker")
    if execution.failure:
        return "checker_failed"
    try:
        report = _REPORT.validate_json(execution.output.rstrip().rpartition("\n")[2])
    except ValidationError:
        return "checker_invalid_output"
    return [finding for finding in report if not finding.holds]


def _consensus(reports: list[list[ConditionResult]]) -> CheckerResult:
    """Keep a broken condition only if every checker that reported found it."""
    cited = [{key for finding in report for key in finding.keys} for report in reports]
    findings = [finding for report in reports for finding in report]
    confirmed = [f for f in findings if all(f.keys & keys for keys in cited)]
    if not confirmed:
        return CheckerResult("unconfirmed_only" if findings else "clean")
    if len(reports) > 1:
        by_size = sorted(confirmed, key=lambda finding: finding.violated_by)
        confirmed = list({finding.wording: finding for finding in by_size}.values())
    return CheckerResult("discrepancy", tuple(sorted(confirmed, key=lambda f: -f.violated_by)))


def _solution(session: Session, execution: Execution) -> dict[str, Any]:
    if keys := session.task.answer_keys:
        return find_answer(execution.output, keys) or {}
    # Solvers give an integer as 2.9999999998, which a checker would use as an index or a count.
    return {
        name: round(value) if math.isclose(value, round(value), rel_tol=0, abs_tol=1e-9) else value
        for name, value in execution.variables.items()
    }


def _outline(solution: dict[str, Any]) -> str:
    """A few names from each family of variables, such as `ship[0,0]` to `ship[3,7]`."""
    families = defaultdict(list)
    for name in solution:
        families[re.split(r"[\[(\d]", name)[0]].append(name)
    lines = []
    for names in list(families.values())[:_SHOWN_FAMILIES]:
        shown = dict.fromkeys([*names[:_SHOWN_MEMBERS], names[-1]])
        line = ", ".join(f"{json.dumps(name[:MAX_TEXT])}: {solution[name]:g}" for name in shown)
        lines.append(f"- {line}" + f" ({len(names):,} such keys)" * (len(names) > len(shown)))
    if len(families) > _SHOWN_FAMILIES:
        lines.append(f"- and {len(families) - _SHOWN_FAMILIES:,} more kinds of key")
    return "\n".join(lines)


def _outline_answer(answer: dict[str, Any]) -> str:
    return "\n".join(f"- {json.dumps(k)}: {json.dumps(v):.{MAX_TEXT}}" for k, v in answer.items())


def _numbered(problem: str) -> str:
    sentences = filter(str.strip, _SENTENCE_START.split(problem))
    return "".join(f"[{number}] {sentence}" for number, sentence in enumerate(sentences, 1))
