"""Sets extractions against the true data. The runner calls this once the strategy has answered."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from text2opt.benchmarks.binding import flat_fields, stated_instance, whole_instance
from text2opt.grading.results import Result
from text2opt.problem import Row
from text2opt.strategies.base import Strategy
from text2opt.strategies.session import Answer
from text2opt.strategies.two_phase import TwoPhase, TwoPhaseAnswer


def check_problems(strategy: Strategy, rows: Iterable[Row]) -> None:
    for row in rows if isinstance(strategy, TwoPhase) else ():
        stated_instance(row)


async def extraction_columns(
    answer: Answer | None,
    problem: Row,
    result: Result,
    grade: Callable[[str], Awaitable[Result]],
) -> dict[str, Any]:
    if not isinstance(answer, TwoPhaseAnswer):
        return {}
    stated = stated_instance(problem)
    true, found = (flat_fields(one, answer.family) for one in (stated, answer.extracted or {}))
    # Descriptions give every digit, so nothing short of equal is a match.
    fields = {name: found.get(name) == value for name, value in true.items()}
    ideal = answer.solver(whole_instance(stated, answer.family)) if answer.solver else ""
    if ideal != answer.text:
        result = await grade(ideal)
    extraction = {
        "parsed": answer.extracted is not None,
        "fields": fields,
        "all_fields": found == true,
        "fault": answer.fault,
        "ceiling": result.verdict.value,
    }
    return {"extraction": extraction}
