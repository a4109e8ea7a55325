"""Draws problems until they are proved and certified, and streams them in order."""

import gc
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from random import Random

from text2opt.generation.families import get_family
from text2opt.generation.family import Draw, Family
from text2opt.generation.mutation import Original
from text2opt.generation.outcomes import Proof, ShortfallError, UnprovedError, differ
from text2opt.generation.parallel import Workers, ordered_map
from text2opt.generation.recipe import Recipe
from text2opt.generation.schema import Data, Instance
from text2opt.generation.solving import optimum_in_full, prove, prove_solution

ATTEMPTS = 200
TWIN_ATTEMPTS = 20
CERTIFIED_SHARE = 0.75


@dataclass(frozen=True)
class Problem:
    """A generated problem, with its proved optimum, mutation results and hidden twin."""

    id: str
    recipe: Recipe
    scenario: str
    layout: str
    side_rules: tuple[str, ...]
    description: str
    bind_description: str
    solution: str
    """A program over the global `data`."""
    data: Instance
    proof: Proof
    caught: Mapping[str, bool]
    """For each rule, whether the mutant that breaks it gets another answer."""
    twin: Instance
    twin_proof: Proof
    attempt: int
    """How many draws were rejected before this one."""


@dataclass(frozen=True)
class Candidate:
    """One draw for a problem, before any solver has seen it."""

    id: str
    scenario: str
    layout: str
    samples: Iterator[Data]
    """The instance, then candidates for its twin."""


def generate(recipe: Recipe, count: int, workers: Workers = 1) -> Iterator[Problem]:
    """Yield the first `count` problems of `recipe`, in order, using `workers`."""
    if isinstance(workers, int):
        workers = min(workers, count)
    return ordered_map(partial(draw_problem, recipe), range(count), workers)


def candidates(recipe: Recipe, index: int) -> Iterator[Candidate]:
    """Yield the successive draws for problem number `index` of `recipe`."""
    family = get_family(recipe.family)
    id = f"{recipe.name}-{index:04d}"
    # Rule sets rotate by index and stay fixed over redraws, so hard ones keep their share.
    rule_sets = Random(recipe.name).sample(recipe.rule_sets, len(recipe.rule_sets))
    rules = rule_sets[index % len(rule_sets)]
    random = Random(id)
    scenario, layout = random.choice(recipe.scenarios), random.choice(recipe.layouts)
    for attempt in range(ATTEMPTS):
        size = {name: random.randint(*span) for name, span in recipe.spans.items()}
        yield Candidate(id, scenario, layout, _samples(family, size, rules, f"{id}/{attempt}"))


def draw_problem(recipe: Recipe, index: int) -> Problem:
    """Return the first draw for `index` that is proved and certified, or raise `ShortfallError`."""
    family = get_family(recipe.family)
    rejections: Counter[str] = Counter()
    for attempt, candidate in enumerate(candidates(recipe, index)):
        sample = next(candidate.samples)
        data = sample.instance()
        solution = family.program.solution(data)
        share = 1.0 if attempt < family.perfect_attempts else CERTIFIED_SHARE
        bind_text = partial(family.wording.describe_schema, candidate.scenario)
        try:
            with _collector_paused(), closing(Original(solution, data)) as original:
                caught = _certify(family, original, share)
                proof = prove_solution(original.model, original.solution)
            _vet(family, data, proof)
            shown = bind_text(sample)
            alike = (other for other in candidate.samples if bind_text(other) == shown)
            twin, twin_proof = _twin(family, alike, solution, proof.value)
        except UnprovedError as error:
            rejections[str(error)] += 1
            continue
        return Problem(
            id=candidate.id,
            recipe=recipe,
            scenario=candidate.scenario,
            layout=candidate.layout,
            side_rules=family.program.active_rules(data),
            description=family.wording.describe(candidate.scenario, sample, candidate.layout),
            bind_description=shown,
            solution=solution,
            data=data,
            proof=proof,
            caught=caught,
            twin=twin,
            twin_proof=twin_proof,
            attempt=attempt,
        )
    ((reason, times),) = rejections.most_common(1)
    raise ShortfallError(
        f"all {ATTEMPTS} draws for {candidate.id} were rejected ({times} times: {reason})"
    )


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A model is many short-lived objects. Scanning them took a tenth of the time of large ones."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _samples(
    family: Family, size: Mapping[str, int], rules: frozenset[str], seed: str
) -> Iterator[Data]:
    for number in range(1 + TWIN_ATTEMPTS):
        yield family.sample(Draw(size, rules, Random(f"{seed}/{number}"), Random(seed)))


def _certify(family: Family, original: Original, share: float) -> dict[str, bool]:
    if not differ(original.solution.value, 0):
        raise UnprovedError("the optimum is 0, which an empty model also gets")
    mutants = family.mutants(original.data)
    caught = {mutant.rule: True for mutant in mutants}
    seconds, misses = _history(family)
    # The cheapest ways to a rejection go first, which changes no outcome.
    for mutant in sorted(mutants, key=lambda m: seconds[m.rule] / (misses[m.rule] + 0.1)):
        started = time.process_time()
        if mutant.rule in family.ill_conditioned:
            is_caught = differ(optimum_in_full(mutant.code, original.data), original.solution.value)
        else:
            is_caught = original.is_changed_by(mutant.code)
        seconds[mutant.rule] += time.process_time() - started
        if not is_caught:
            caught[mutant.rule] = False
            misses[mutant.rule] += 1
            if sum(caught.values()) < share * len(caught):
                raise UnprovedError(f"breaking the rule {mutant.rule} leaves the answer unchanged")
    return caught


@cache
def _history(family: Family) -> tuple[dict[str, float], Counter[str]]:
    """How long this process has spent on each rule's mutant, and how often it was not caught."""
    return defaultdict(float), Counter()


def _vet(family: Family, data: Instance, proof: Proof) -> None:
    if (least := family.least_squared_share) and proof.squared_share < least:
        raise UnprovedError(f"quadratic terms are under {least:.0%} of the objective")
    family.vet(data)


def _twin(
    family: Family, candidates: Iterator[Data], solution: str, answer: float
) -> tuple[Instance, Proof]:
    for candidate in candidates:
        data = candidate.instance()
        try:
            with _collector_paused():
                proof = prove(solution, data)
            _vet(family, data, proof)
        except UnprovedError:
            continue
        if differ(proof.value, answer) and differ(proof.value, 0):
            return data, proof
    raise UnprovedError("no twin has the same schema and another optimum")
