"""Grades a program by the answer that it prints, with a CPMpy model or a family's checker."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any

from text2opt.errors import Text2OptError
from text2opt.families import family_named
from text2opt.grading.execution import Execution
from text2opt.grading.executor import Executor
from text2opt.grading.results import Result, Verdict
from text2opt.grading.settings import GradingSettings
from text2opt.grading.solutions.answers import answer_in
from text2opt.grading.solutions.optima import Optimum
from text2opt.grading.solutions.plans import rule_on_plan, share_of_marks, with_instance
from text2opt.grading.solutions.referee import Referee, Ruling
from text2opt.labels import Label
from text2opt.plans.audit import Audit
from text2opt.problem import PlanContract, Reference, ReferenceModel

_MISSING_DATA = (
    "NameError: name 'data' is not defined",
    "No such file or directory: 'data.json'",
    "did you forget to specify a data file",  # MiniZinc
)


@dataclass(frozen=True, slots=True)
class CheckedResult(Result):
    """The result for a printed answer."""

    checked_by: str = "solution"
    """`solution` for a CPMpy model, and `plan` for a family's checker."""
    ran: bool = False
    """The program ended cleanly, whatever it printed."""
    instances: int = 1
    """How many the program was run on."""
    gap: float | None = None
    audit: Audit | None = None
    """What the checker found in a well-formed plan: on the first instance that fails, if any."""
    sizes: tuple[dict[str, Any], ...] = ()
    """For a problem that is scored by its gaps, the outcome at each size."""

    @property
    def score(self) -> float:
        """See `Result.score`."""
        if self.sizes:
            return fmean(size["score"] for size in self.sizes)
        return float(self.verdict is Verdict.CORRECT)

    def to_row(self, id: str, sample: int) -> dict[str, Any]:
        """A line of results.jsonl."""
        row = Result.to_row(self, id, sample)
        row |= {"checked_by": self.checked_by, "instances": self.instances}
        if self.checked_by == "solution":
            return row | {"ran": self.ran}
        audit = self.audit or Audit()
        row |= {"gap": self.gap, "broken_rules": list(map(str, audit.broken))}
        row["rules_checked"] = len(audit.rules)
        row["rules_broken"] = [name for name, places in audit.rules.items() if places]
        return row | {"score": self.score, "sizes": list(self.sizes)} if self.sizes else row


class SolutionJudge:
    """Runs programs that print their answer, and checks that answer. It is thread-safe."""

    def __init__(self, settings: GradingSettings, executor: Executor) -> None:
        self._settings, self._executor = settings, executor
        self._referee = Referee(settings, executor)

    def grade(self, program: str | Execution, reference: Reference) -> CheckedResult:
        """Grade `program`, or the failed `Execution` of a reply without code, on `reference`."""
        if reference.plan and reference.plan.cpu_seconds:
            return self._score_sizes(program, reference.plan, reference.twins or (reference,))
        model, data = reference.model, reference.data
        result = self._grade_on(program, reference, reference)
        if model and data is None and model.instances and _lacked_data(result):
            data = model.instances[0]
            result = self._grade_on(program, reference, replace(reference, data=data))
        for twin in reference.twins:
            if result.verdict is Verdict.CORRECT:
                result = _joined(result, self._grade_on(program, reference, twin))
        if model is None or data is None:
            return result
        for instance in model.instances[1:]:
            if result.verdict is Verdict.CORRECT and self._may_have_solution(model, instance):
                hidden = self._grade_on(program, reference, Reference(data=instance))
                result = _joined(result, hidden)
                # A program that stood alone would not have met this instance.
                if result.verdict is Verdict.UNGRADED and reference.data is None:
                    result = replace(result, verdict=Verdict.UNSUPPORTED)
        return result

    def _score_sizes(
        self, program: str | Execution, contract: PlanContract, cases: tuple[Reference, ...]
    ) -> CheckedResult:
        """Every size is run, whatever came of the others. The first to fail gives the verdict."""
        results = [self._grade_plan(program, contract, case) for case in cases]
        sizes = tuple(
            {
                "size": (case.seeded or {}).get("size", "given"),
                "verdict": result.verdict.value,
                "gap": None if result.verdict is Verdict.WRONG_SOLUTION else result.gap,
                "score": share_of_marks(result.verdict, result.gap),
                "seconds": round(result.seconds, 2),
            }
            for case, result in zip(cases, results, strict=True)
        )
        ranks = [(r.verdict is not Verdict.UNGRADED, r.verdict is Verdict.CORRECT) for r in results]
        deciding = results[position := ranks.index(min(ranks))]
        reason = deciding.reason
        if deciding.verdict is Verdict.CORRECT:
            reason = "the plan is optimal at every size"
        elif isinstance(program, str):
            reason = f"on the {sizes[position]['size']} instance, {reason}"
        seconds = sum(result.seconds for result in results)
        return replace(deciding, reason=reason, seconds=seconds, instances=len(cases), sizes=sizes)

    def _may_have_solution(self, model: ReferenceModel, instance: str) -> bool:
        optimum = self._referee.optimum(model, instance)
        return optimum.satisfiable or bool(optimum.fault)

    def _grade_on(
        self, program: str | Execution, reference: Reference, case: Reference
    ) -> CheckedResult:
        if reference.plan:
            return self._grade_plan(program, reference.plan, case)
        assert reference.model is not None
        optimum = self._referee.optimum(reference.model, case.data)
        if fault := _reference_fault(optimum, case.label):
            program = Execution(Verdict.UNGRADED, fault)
        check = partial(self._referee.check, reference.model, case.data, best=optimum.value)
        result = self._run_and_check(program, case, reference.model.keys, check)
        return result if optimum.value is None else replace(result, expected=float(optimum.value))

    def _grade_plan(
        self, program: str | Execution, contract: PlanContract, case: Reference
    ) -> CheckedResult:
        try:
            family_named(contract.family)
            if isinstance(program, str):
                case = with_instance(contract, case)
        except Text2OptError as error:
            program = Execution(Verdict.UNGRADED, f"the plan cannot be checked here: {error}")
        check = partial(rule_on_plan, contract, case)
        return self._run_and_check(program, case, contract.keys, check, contract)

    def _run_and_check(
        self,
        program: str | Execution,
        case: Reference,
        keys: tuple[str, ...],
        check: Callable[[dict[str, Any]], Ruling],
        contract: PlanContract | None = None,
    ) -> CheckedResult:
        execution, ran = (
            self._executor.run_to_end(program, case.data, files=case.files, plan=contract)
            if isinstance(program, str)
            else (program, False)
        )
        answer, fault = answer_in(execution.output, keys, may_be_infeasible=contract is not None)
        failure = execution.failure
        if ran and answer is not None and not fault:
            ruling = check(answer)
        elif failure is Verdict.NO_OPTIMUM and not fault:
            ruling = Ruling(Verdict.RUNTIME_ERROR, "the program printed an answer, and then failed")
        elif failure and failure is not Verdict.NO_SOLVE:
            ruling = Ruling(failure, execution.reason)
        else:
            ruling = Ruling(Verdict.NO_SOLVE if answer is None else Verdict.WRONG_SOLUTION, fault)
        return CheckedResult(
            verdict=ruling.verdict,
            reason=ruling.reason,
            protocol=self._settings.protocol,
            expected=case.label.answer,
            status=execution.status,
            objective=None if ruling.objective is None else float(ruling.objective),
            solver=execution.solver,
            seconds=execution.seconds,
            confined=self._settings.confined,
            solves=execution.solves,
            variable_count=execution.variable_count,
            constraint_count=execution.constraint_count,
            has_objective=execution.has_objective,
            checked_by="plan" if contract else "solution",
            ran=ran,
            gap=ruling.gap,
            audit=ruling.audit,
        )


def _reference_fault(optimum: Optimum, label: Label) -> str:
    if not optimum.satisfiable:
        return optimum.fault or "the reference model has no solution"
    if label.values and optimum.value not in label.values:
        return f"the reference model's optimum is {optimum.value}, but the label is {label.answer}"
    return ""


def _lacked_data(result: Result) -> bool:
    failed = result.verdict is Verdict.RUNTIME_ERROR
    return failed and any(message in result.reason for message in _MISSING_DATA)


def _joined(so_far: CheckedResult, hidden: CheckedResult) -> CheckedResult:
    count = so_far.instances + 1
    both = replace(so_far, seconds=so_far.seconds + hidden.seconds, instances=count)
    if hidden.verdict is Verdict.CORRECT:
        return both
    return replace(
        both,
        verdict=hidden.verdict,
        reason=f"on hidden instance {so_far.instances}, {hidden.reason}",
        ran=hidden.ran,
        **(_findings(hidden) if hidden.checked_by == "plan" else {}),
    )


def _findings(result: CheckedResult) -> dict[str, Any]:
    return {name: getattr(result, name) for name in ("objective", "expected", "gap", "audit")}
