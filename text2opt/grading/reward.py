"""The grader as a reward function. TRL calls it, and the other trainers' adapters build on it."""

import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import lru_cache
from statistics import fmean
from typing import Any

from text2opt.errors import InputError
from text2opt.files.problem_files import NotCachedError, paths_and_texts
from text2opt.grading.cores import free_core
from text2opt.grading.grader import Grader
from text2opt.grading.graders import warm_grader
from text2opt.grading.references import as_reference
from text2opt.grading.replies import completion_text
from text2opt.grading.results import Result, Verdict
from text2opt.grading.reward_values import (
    ANSWERED,
    FIGURES,
    Score,
    instances_of,
    is_near_miss,
    score_of,
    shaped_value,
)
from text2opt.grading.settings import GradingSettings
from text2opt.grading.tallies import LEFT_OUT
from text2opt.parallel import for_each
from text2opt.problem import Reference

_Pair = tuple[str, Reference]

_cached_reference = lru_cache(maxsize=16)(as_reference)


@dataclass(frozen=True, kw_only=True)
class SolverReward:
    """1 for a correct program and 0 for any other, or None for all where none could be judged.

    It holds only settings, so it can be pickled. Each process keeps its own servers warm, and
    starts them as new interpreters, which share nothing with CUDA.
    """

    __name__ = "solver_reward"

    shaped: bool = False
    """Give a wrong program up to 0.8, by how near its plans come on the hidden instances."""
    partial_credit: float = 0.0
    """For a program that solves a model which is more than a stub, but gets a wrong answer."""
    framework: str = "gurobipy"
    """The module that the prompts ask for, whose failure is therefore not the reply's fault."""
    timeout: float = 60.0
    workers: int | None = None
    """By default, this process's share of the machine's cores."""
    confined: bool = True
    unconfined: bool = False
    """The same as `confined=False`, spelt as in a recipe."""
    ray: str | None = None
    """A Ray cluster to grade on. `workers` then counts for each node, and defaults to its CPUs."""
    url: str | None = field(default=None, repr=False)  # it may hold a token
    """A `text2opt serve` to grade on. Its own `framework`, `timeout` and `workers` then apply."""

    def __post_init__(self) -> None:
        if not isinstance(self.shaped, bool):
            raise InputError(f"shaped must be True or False, not {self.shaped!r:.60}.")
        if not 0 <= self.partial_credit < 1:
            raise InputError(
                f"partial_credit must be from 0 to below 1, not {self.partial_credit}."
            )
        if self.shaped and self.partial_credit:
            raise InputError("Give either `shaped=True` or `partial_credit=`, not both.")
        if not self.framework.isidentifier():
            raise InputError(f"framework must be the name of a module, not {self.framework!r}.")
        settings = self._settings()
        if self.url is not None:
            from text2opt.grading.reward_client import server_of

            server_of(self.url)
            if settings.ray or not settings.confined:
                raise InputError("With `url=`, the server decides where and how programs run.")

    def __call__(
        self,
        completions: Sequence[Any],
        reference: Sequence[Any] | None = None,
        log_extra: Callable[[str, list[Any]], None] | None = None,
        log_metric: Callable[[str, float], None] | None = None,
        **others: Any,
    ) -> list[float | None]:
        """Return a reward for each of `completions`, given the dataset's `reference` column.

        A completion is text or a list of messages, with or without tool calls. `log_extra` gets
        each one's verdict and figures, and `log_metric` their means. Other keywords are ignored.
        """
        if reference is None:
            raise InputError(
                "solver_reward needs a `reference` column; text2opt.load_benchmark makes one."
            )
        scores = self.score_all(completions, reference)
        if log_extra:
            log_extra("verdict", [score.verdict.value for score in scores])
            for name in FIGURES:
                log_extra(name, [getattr(score, name) for score in scores])
        if log_metric and (metrics := [score.metrics() for score in scores]):
            for name in metrics[0]:
                log_metric(f"solver_reward/{name}", fmean(each[name] for each in metrics))
        return [score.reward for score in scores]

    def score(self, completion: Any, reference: Any) -> Score:
        """Return the reward and the figures for one completion, given its `reference` cell.

        It is thread-safe. Unless `workers` is set, the calls of all of this user's processes
        together run one program for each core.
        """
        with nullcontext() if self.url else self.core():
            return self.score_all([completion], [reference])[0]

    def score_all(self, completions: Sequence[Any], references: Sequence[Any]) -> list[Score]:
        """Score a batch in parallel. If a problem cannot be judged, all its rewards are None."""
        if isinstance(references, str) or len(references) != len(completions):
            raise InputError("solver_reward needs a list with one reference for each completion.")
        # A group of completions shares one cell, which is read once.
        keys = [cell if isinstance(cell, str) else n for n, cell in enumerate(references)]
        read = read_reference if self.url is None else _as_cell
        problems = {
            key: read(cell) for key, cell in dict(zip(keys, references, strict=True)).items()
        }
        pairs: list[Any] = [
            (completion_text(one), problems[key])
            for one, key in zip(completions, keys, strict=True)
        ]
        scores = self._score_here(pairs) if self.url is None else self._score_at(self.url, pairs)
        unjudged = {key: one for key, one in zip(keys, scores, strict=True) if one.reward is None}
        for fault in {score.reason for score in unjudged.values()}:
            warnings.warn(f"solver_reward gives None: {fault}", stacklevel=2)
        return [unjudged.get(key, score) for key, score in zip(keys, scores, strict=True)]

    def faults(self, references: Sequence[Reference]) -> list[str]:
        """Return for each reference why no reply to it can be graded, or "" if replies can be."""
        probes = [f"```python\nimport {self.framework}\n```"] * len(references)
        with warnings.catch_warnings(action="ignore"):
            scores = self.score_all(probes, references)
        return [score.reason if score.reward is None else "" for score in scores]

    def _score_at(self, url: str, pairs: list[tuple[str, str]]) -> list[Score]:
        from text2opt.grading.reward_client import CONNECTIONS, remote_score

        scores: dict[int, Score] = {}
        options = {"shaped": self.shaped, "partial_credit": self.partial_credit}

        def ask(number: int) -> None:
            reply, reference = pairs[number]
            scores[number] = remote_score(url, {"reply": reply, "reference": reference, **options})

        if len(pairs) == 1:
            ask(0)
        else:
            for_each(ask, range(len(pairs)), min(CONNECTIONS, len(pairs)))
        return [scores[number] for number in range(len(pairs))]

    def _score_here(self, pairs: list[_Pair]) -> list[Score]:
        grader = self.grader()
        # Neither this nor the control below sees a reply, so no program can earn None for itself.
        problems = {id(reference): reference for _, reference in pairs}
        faults = {key: _fault_in(grader, reference) for key, reference in problems.items()}
        judged = {n: pair for n, pair in enumerate(pairs) if not faults[id(pair[1])]}
        results = self._results(grader, judged)
        if any(self._may_be_outage(each[-1]) for each in results.values()):
            # A framework's server solves a small model as it starts, which proves its licence.
            control = grader.executor.run(f"import {self.framework}")
            if control.failure is not Verdict.NO_SOLVE:
                faults |= {key: control.reason for key, one in problems.items() if not one.model}
        return [
            Score(None, Verdict.UNGRADED, faults[id(reference)])
            if faults[id(reference)]
            else score_of(results[n], self._value_if_wrong(results[n], reference))
            for n, (_, reference) in enumerate(pairs)
        ]

    def _may_be_outage(self, result: Result) -> bool:
        """Only then is the control run, as it costs as much as a small program."""
        if result.verdict is Verdict.RUNTIME_ERROR:
            return self.framework in result.reason or "ImportError" in result.reason
        return result.verdict in (Verdict.UNGRADED, Verdict.UNSUPPORTED)

    def _results(self, grader: Grader, pairs: dict[int, _Pair]) -> dict[int, list[Result]]:
        """Grade each pair once, or for the shaped reward, once for each instance."""
        cases = {n: instances_of(one) if self.shaped else [one] for n, (_, one) in pairs.items()}
        results: dict[int, list[Result]] = {n: [] for n in pairs}
        pending = list(pairs)
        while pending:
            graded = _graded(grader, [(pairs[n][0], cases[n].pop(0)) for n in pending])
            for n, result in zip(pending, graded, strict=True):
                results[n].append(result)
            pending = [n for n in pending if cases[n] and results[n][-1].verdict in ANSWERED]
        return results

    def _value_if_wrong(self, results: list[Result], reference: Reference) -> float:
        if self.shaped:
            return shaped_value(results, reference)
        return float(self.partial_credit) if is_near_miss(results[0], reference) else 0.0

    def grader(self) -> Grader:
        """Return the warm grader with this reward's settings. It takes no notice of `url`."""
        return warm_grader(self._settings())

    def core(self) -> AbstractContextManager[None]:
        """Hold a core as `score` does, for a program that you run on `grader()` yourself."""
        return free_core() if self.workers is None and self.ray is None else nullcontext()

    def _settings(self) -> GradingSettings:
        share = len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
        workers = max(1, share) if self.workers is None and self.ray is None else self.workers
        return GradingSettings(
            timeout=self.timeout,
            workers=workers,
            confined=self.confined and not self.unconfined,
            ray=self.ray,
        )


def read_reference(cell: Any) -> Reference:
    """`as_reference` with a cache, as the samples of one problem may come in separate calls."""
    return _cached_reference(cell) if isinstance(cell, str) else as_reference(cell)


def _as_cell(reference: Any) -> str:
    return reference if isinstance(reference, str) else as_reference(reference).to_json()


def _graded(grader: Grader, pairs: list[_Pair]) -> list[Result]:
    """Grade the pairs, and retry once where the fault was the grader's own."""
    results = grader.grade_all(pairs) if len(pairs) > 1 else [grader.grade(*pairs[0])]
    return [
        grader.grade(*pair) if result.verdict is Verdict.UNGRADED else result
        for pair, result in zip(pairs, results, strict=True)
    ]


def _fault_in(grader: Grader, reference: Reference) -> str:
    """Grade an empty reply, to detect a fault in the problem itself or in one of its twins."""
    for case in (reference, *reference.twins):
        try:
            paths_and_texts(case.files)
        except NotCachedError as error:
            return str(error)
        result = grader.grade_program("", replace(case, twins=(), model=reference.model))
        if result.verdict in LEFT_OUT:
            unlabelled = result.verdict is Verdict.UNLABELLED
            return "the problem has no usable label" if unlabelled else result.reason
    return ""


solver_reward = SolverReward()
