"""Draws a `composed` problem: rules that each matter, on instances whose optima are proved."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import islice
from random import Random

from text2opt.errors import InputError
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.composed.levels import LEVELS, Level, split_of
from text2opt.generation.composed.proving import Case, Prover
from text2opt.generation.family import Draw, Span
from text2opt.generation.outcomes import NoOptimumError, ShortfallError, UnprovedError, differ
from text2opt.generation.rules.exports import Export, untidy_export
from text2opt.generation.rules.rule import Terms
from text2opt.generation.rules.tables import Tables
from text2opt.generation.rules.text import describe

ATTEMPTS = 40
FEWEST_INSTANCES, MOST_INSTANCES = 3, 4
INFEASIBLE_SHARE = 0.04
MATTERING_SHARE = 0.9
_INSTANCE_DRAWS = 8
_RULE_DRAWS = 2000
_DECOY_SHARE = 0.3


@dataclass(frozen=True)
class Problem:
    """A problem, whose first instance is the one that the prompt shows."""

    terms: Terms
    level: int
    description: str
    solution: str
    cases: Sequence[Case]
    files: Sequence[Mapping[str, str]]
    """For each instance, the text of each file."""
    matters: Mapping[str, bool]
    """For each rule, whether dropping it changes the answer on some instance."""
    rejections: Mapping[str, int]
    """How many draws were rejected before this one, by cause."""


def draw_problem(
    family: ComposedFamily,
    seed: str,
    level: int,
    split: str,
    *,
    spans: Mapping[str, Span] | None = None,
    rules: Sequence[str] | None = None,
) -> Problem:
    """The problem that `seed` stands for. `spans` and `rules` fix what is otherwise drawn."""
    rejections: Counter[str] = Counter()
    spans = {**family.sizes[LEVELS[level].size], **(spans or {})}
    is_overloaded = Random(seed).random() < INFEASIBLE_SHARE
    for attempt in range(ATTEMPTS):
        random = Random(f"{seed}/{attempt}")
        names = _draw_rules(family, level, split, random) if rules is None else rules
        terms = family.draw_terms(names, random)
        samples = _samples(family, terms, spans, f"{seed}/{attempt}")
        try:
            prover = Prover(family, terms)
            cases, shown = _cover(prover, samples)
            if rules is None and len(shown) < len(terms.rules):
                prover, cases, shown = _without_idle(prover, cases, shown, LEVELS[level], split)
            if is_overloaded:
                overloaded = _samples(family, prover.terms, spans, seed, overloaded=True)
                cases = [*islice(_infeasible(prover, overloaded), 1), *cases]
            for case in cases:
                prover.confirm(case)
        except UnprovedError as error:
            rejections[str(error)] += 1
            continue
        terms = prover.terms
        exports = _draw_exports(family, terms, LEVELS[level], random)
        return Problem(
            terms=terms,
            level=level,
            description=describe(family, terms, exports, random, as_thread=LEVELS[level].as_thread),
            solution=family.solution(terms, exports),
            cases=cases,
            files=[_files(exports, case.tables, random) for case in cases],
            matters={name: name in shown for name in terms.rules},
            rejections=rejections,
        )
    ((reason, times),) = rejections.most_common(1)
    raise ShortfallError(f"all {ATTEMPTS} draws for {seed} were rejected ({times} times: {reason})")


def _draw_rules(family: ComposedFamily, level: int, split: str, random: Random) -> list[str]:
    fewest, most, spare = LEVELS[level][:3]
    if not family.rules:
        return []
    offered = [rule for rule in family.rules if split == "test" or not rule.test_only]
    for _ in range(_RULE_DRAWS):
        # Larger sets are likelier, as there are many more of them.
        count = min(most, max(random.randint(fewest, most - spare) for _ in range(3)) + spare)
        chosen = family.draw_rules(offered, count, random)
        if len(chosen) >= fewest and split_of(family, chosen) == split:
            return chosen
    raise InputError(f"{type(family).__name__} has too few rules for level {level} of {split}.")


def _samples(
    family: ComposedFamily,
    terms: Terms,
    spans: Mapping[str, Span],
    seed: str,
    *,
    overloaded: bool = False,
) -> Iterator[Tables]:
    for number in range(_INSTANCE_DRAWS):
        random = Random(f"{seed}/instance/{number}")
        size = {name: random.randint(*span) for name, span in spans.items()}
        rules = frozenset(terms.rules)
        draw = Draw(size, rules, random, Random(seed), terms.core, terms.rules, overloaded)
        yield family.adapted(draw, family.sample(draw))


def _cover(prover: Prover, samples: Iterator[Tables]) -> tuple[list[Case], dict[str, int]]:
    """Choose instances on which as many rules as possible matter. Says on which each does."""
    cases: list[Case] = []
    shown: dict[str, int] = {}
    failures, cause = 0, "the instances have the same optimum"
    for tables in samples:
        try:
            case = prover.solve(tables)
        except UnprovedError as error:
            failures, cause = failures + 1, str(error)
            if failures > 2 + len(cases):
                break
            continue
        if not all(differ(case.value or 0, other.value or 0) for other in cases):
            continue
        new = [name for name in prover.terms.rules if name not in shown]
        new = [name for name in new if prover.matters(name, case)]
        if new or len(cases) < FEWEST_INSTANCES:
            shown |= dict.fromkeys(new, len(cases))
            cases.append(case)
        is_covered = len(shown) == len(prover.terms.rules)
        if len(cases) >= FEWEST_INSTANCES and (
            is_covered or not new or len(cases) == MOST_INSTANCES
        ):
            break
    if len(cases) < FEWEST_INSTANCES:
        raise UnprovedError(cause)
    return cases, shown


def _without_idle(
    prover: Prover, cases: list[Case], shown: dict[str, int], level: Level, split: str
) -> tuple[Prover, list[Case], dict[str, int]]:
    """Drop the rules that did not matter. They may have masked each other, so solve again."""
    family = prover.family
    terms = family.without(prover.terms, prover.terms.rules.keys() - shown.keys())
    if len(terms.rules) < level.fewest_rules or split_of(family, terms.rules) != split:
        raise UnprovedError("too few of the rules matter")
    prover = Prover(family, terms)
    cases = [prover.solve(case.tables) for case in cases]
    still_shown = {}
    for name in terms.rules:
        order = sorted(range(len(cases)), key=lambda position: position != shown[name])
        if (where := next((n for n in order if prover.matters(name, cases[n])), None)) is not None:
            still_shown[name] = where
    if len(still_shown) < MATTERING_SHARE * len(terms.rules):
        raise UnprovedError("too few of the rules matter")
    return prover, cases, still_shown


def _infeasible(prover: Prover, samples: Iterator[Tables]) -> Iterator[Case]:
    for tables in samples:
        try:
            prover.solve(tables)
        except NoOptimumError:
            yield Case(tables, None)
        except UnprovedError:
            continue


def _draw_exports(
    family: ComposedFamily, terms: Terms, level: Level, random: Random
) -> list[Export]:
    tidy = [Export(table, list(table.columns)) for table in family.tables]
    if not level.untidy_tables:
        return list(_thinned(tidy, family.solution(terms, []), random))
    today = date(2026, 1, 5) + timedelta(random.randrange(300))
    untidy = random.sample(family.tables, max(1, round(level.untidy_tables * len(tidy))))
    return [
        untidy_export(export.table, today, random.randint(1, level.untidiness), random)
        if export.table in untidy
        else export
        for export in tidy
    ]


def _thinned(exports: Sequence[Export], program: str, random: Random) -> Iterator[Export]:
    """Only what the program reads, and some decoys so that the columns do not tell the rules."""
    words = set(re.findall(r"\w+", program))
    for export in exports:
        columns = [
            column
            for column in export.columns
            if column in words or column in export.table.key or random.random() < _DECOY_SHARE
        ]
        if export.table.name in words or random.random() < _DECOY_SHARE:
            yield replace(export, columns=columns)


def _files(exports: Sequence[Export], tables: Tables, random: Random) -> dict[str, str]:
    written = (export.files(tables[export.table.name], random) for export in exports)
    return {name: text for files in written for name, text in files.items()}
