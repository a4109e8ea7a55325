"""A specialist extracts the data, and the family's reference program or a second model solves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal

from text2opt.benchmarks.instance_extraction import (
    UnusableError,
    binding_fields,
    binding_prompt,
    key_meanings,
    whole_instance,
)
from text2opt.errors import InputError
from text2opt.families import DEFAULT_FAMILIES
from text2opt.generation.families import get_family
from text2opt.generation.program import standalone
from text2opt.generation.schema import Instance
from text2opt.grading.extraction import extract_program, without_reasoning
from text2opt.grading.python_source import with_preamble
from text2opt.grading.solutions.answers import find_answer
from text2opt.problem import Task
from text2opt.strategies.base import Scorer, Strategy
from text2opt.strategies.session import Answer, Session
from text2opt.strategies.two_phase.figures import extraction_figures, extraction_lines
from text2opt.strategies.two_phase.scoring import ExtractionScorer, Solver, TwoPhaseAnswer


class TwoPhase(Strategy):
    """Extracts the instance as JSON, and then solves it with a program that is written apart."""

    roles: ClassVar[tuple[str, ...]] = ("coder",)
    scorer: ClassVar[Scorer] = ExtractionScorer()

    solver: Literal["template", "coder"] = "template"
    meanings: bool = False
    """Explain each key, for an extractor that was not trained on them."""
    family: str | None = None
    """For `solve`, whose problem has no category."""

    def _templates(self) -> set[str]:
        return {"extract", "code_for_data"} if self.solver == "coder" else {"extract"}

    async def solve(self, task: Task, session: Session) -> Answer:
        """Ask for the instance as JSON, and answer with a program that solves it."""
        family = self._family_of(task)
        if self.solver == "template" and "coder" in session.models:
            raise InputError('The coder is asked only with `options={"solver": "coder"}`.')
        session.details["template_assisted"] = self.solver == "template"
        session.best = answer = TwoPhaseAnswer("", family=family, fault="there was no reply")
        session.best = answer = replace(answer, solver=await self._solver(task, family, session))
        prompt = binding_prompt(
            task.description, family, meanings=self.meanings, render=session.prompts.render
        )
        reply = await session.ask(prompt, step="extract")
        extracted, text, fault = _find_instance(reply.text, family), "", None
        if extracted is None:
            fault = "the reply holds no JSON object with the family's keys"
        elif answer.solver is None:
            fault = "the coder's reply holds no program"
        else:
            try:
                text = answer.solver(whole_instance(extracted, family))
            except UnusableError as error:
                fault = str(error)
        session.report = f"Nothing was solved: {fault}." if fault else ""
        return replace(answer, reply=replace(reply, text=text), extracted=extracted, fault=fault)

    def figures(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """Whether our program solved the instances, and how well they were extracted."""
        return {"template_assisted": self.solver == "template", **extraction_figures(rows)}

    @classmethod
    def describe(cls, summary: Mapping[str, Any]) -> Iterator[str]:
        """Those figures in words."""
        return extraction_lines(summary)

    def _family_of(self, task: Task) -> str:
        family = self.family or task.category
        if family not in DEFAULT_FAMILIES:
            raise InputError(
                'two-phase needs `options={"family": NAME}`, '
                f"one of {', '.join(DEFAULT_FAMILIES)}."
            )
        if task.category not in ("", family):
            raise InputError(f"{task.id!r} is of the family {task.category}, not {family}.")
        if task.data is not None:
            raise InputError("two-phase reads the numbers from the description, and takes no data.")
        return family

    async def _solver(self, task: Task, family: str, session: Session) -> Solver | None:
        if self.solver == "template":
            return partial(_from_template, family)
        prompt = session.prompts.render(
            "code_for_data", description=task.description, meanings=key_meanings(family)
        )
        code = extract_program((await session.ask(prompt, role="coder", step="code")).text)
        return partial(_from_code, code) if code else None


def _find_instance(reply: str, family: str) -> Instance | None:
    keys = {name.partition(".")[0] for name in binding_fields(family)}
    found = find_answer(without_reasoning(reply), keys)
    return found if found and keys & found.keys() else None


def _from_template(family: str, instance: Instance) -> str:
    """The extracted instance alone decides which side rules the program has."""
    return f"```python\n{standalone(get_family(family).program.solution(instance), instance)}```"


def _from_code(code: str, instance: Instance) -> str:
    program = with_preamble(code, f"data = {instance!r}\n")
    return f"```python\n{program}```"
