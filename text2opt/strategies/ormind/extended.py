"""Extended mode: recall, encode, formalize from two views, draft programs, select, and refine."""

import ast
import re
from dataclasses import asdict
from itertools import cycle
from typing import Any, NamedTuple

from text2opt.files.surrogates import encodable
from text2opt.grading.extraction import extract_program, without_reasoning
from text2opt.grading.python_source import parse_python
from text2opt.models.base import Reply
from text2opt.solvers.recognition import imported_names, is_minizinc
from text2opt.strategies.briefing import Briefing, as_reply
from text2opt.strategies.loose_json import as_list, read_object
from text2opt.strategies.ormind import preference
from text2opt.strategies.ormind.consistency import consistency
from text2opt.strategies.ormind.experience import Experience
from text2opt.strategies.ormind.memory import MemorySnapshot
from text2opt.strategies.ormind.options import ORMindOptions
from text2opt.strategies.ormind.planning import LOW_CONSISTENCY, SearchPlan
from text2opt.strategies.ormind.preference import Candidate
from text2opt.strategies.ormind.refining import Refinement
from text2opt.strategies.session import Answer

MAX_LESSONS, SHOWN_LESSONS = 10, 6
# A bare fence opens a block only if code follows it; otherwise it closes the JSON's block.
_OPENING_FENCE = re.compile(r"^`{3,}(?:(?!json)\w|\s+(?=import |from |#))", re.MULTILINE)
_TOPICS = {
    "capacity": "capacit|resource",
    "flow": "flow|rout(e|ing)",
    "scheduling": r"\btime|schedul",
}


class Selection(NamedTuple):
    """The supervisor's choice among the candidates, and what it says must be fixed."""

    candidate: Candidate
    reply: Reply
    must_fix: list[str]
    rewritten: bool
    """The reply holds the supervisor's corrected program, so the candidate itself is never run."""


class ExtendedSearch:
    """Solves one problem in extended mode, and leaves its experience in `turn`."""

    def __init__(self, team: Briefing, options: ORMindOptions, turn: MemorySnapshot) -> None:
        self._team, self._session, self._options, self._turn = team, team.session, options, turn
        self._notes = self._recall()
        self._plan = SearchPlan.initial(team.problem, len(self._notes), options.num_candidates)
        self._encoding = ""
        self._views: list[str] = []
        self._consistency = 1.0

    async def solve(self) -> Answer:
        """Return the selected program, once it is refined."""
        await self._encode()
        await self._formalize()
        candidates = await self._compile()
        selection = await self._select(candidates)
        refinement = Refinement(
            self._team,
            rounds=max(self._options.max_repair_rounds, self._plan.repairs),
            diagnoses=True,
            emphases=("resources", "relations"),
            background="\n\n".join([self._encoding, *self._views]),
        )
        answer = await refinement.refine(selection.reply)
        self._turn.experience = self._experience(candidates, selection, refinement)
        return answer

    def _recall(self, family: str | None = None) -> list[dict[str, Any]]:
        notes = [
            each.model_dump(include={"accepted", "family", "tags"})
            | {"id": each.problem.id, "lessons": each.lessons[:SHOWN_LESSONS]}
            for each in self._turn.recall(family)
        ]
        # Memory will have grown by the time a run resumes, and the prompts must not change.
        return self._session.pin(f"memories by {'family' if family else 'wording'}", notes)

    async def _ask(self, template: str, step: str, **values: Any) -> Reply:
        shared = {"notes": self._notes, "encoding": self._encoding, "views": self._views}
        return await self._team.ask(f"extended/{template}", step, **shared, **values)

    async def _encode(self) -> None:
        self._encoding = _text(await self._ask("encoder", "semantic encoder"))
        notes = self._recall(_family(self._encoding))
        if notes and notes != self._notes:
            self._notes = notes
            self._encoding = _text(await self._ask("encoder", "semantic encoder, with memories"))
        self._session.details["memories"] = [note["id"] for note in self._notes]

    async def _formalize(self) -> None:
        plan, was_dual = self._plan, self._plan.dual
        await self._add_views("constraints", *["objective"] * was_dual)
        plan.refine(read_object(self._encoding), self._consistency, self._options.num_candidates)
        if plan.dual and not was_dual:
            await self._add_views("objective")
            plan.synthesis |= self._consistency < LOW_CONSISTENCY
        if plan.synthesis:
            await self._add_views("synthesis")
        self._session.details["consistency"] = self._consistency
        self._session.note(plan=asdict(plan), consistency=self._consistency)

    async def _add_views(self, *lenses: str) -> None:
        asks = (self._ask("formalization", f"formalization {lens}", lens=lens) for lens in lenses)
        views = list(map(_text, await self._session.gather(*asks)))
        if lenses != ("synthesis",) or views[0] not in self._views:
            self._views += views
        self._consistency = consistency(self._views, self._encoding)

    async def _compile(self) -> list[Candidate]:
        async def compile_one(number: int, style: str, view: str) -> Candidate:
            reply = await self._ask("compiler", f"candidate {number}", style=style, view=view)
            code = extract_program(reply.text) or ""
            if code:
                self._session.best = self._session.best or Answer(reply)
            features = preference.features(
                self._team.problem, view, code, style, len(self._notes), self._consistency
            )
            return Candidate(style, reply, code, features)

        briefs = enumerate(zip(self._plan.styles, cycle(self._views)), 1)
        return await self._session.gather(*(compile_one(n, *brief) for n, brief in briefs))

    async def _select(self, candidates: list[Candidate]) -> Selection:
        weights = self._session.pin("preference weights", list(self._turn.weights))
        ranking = preference.ranked(candidates, weights, self._plan.exploration)
        top = [candidate for _, candidate in ranking[:2]]
        self._session.best = Answer(top[0].reply)
        scores = [(candidate.style, round(score, 3)) for score, candidate in ranking]
        reply = await self._ask(
            "selection",
            "selection",
            candidates=[_text(candidate.reply) for candidate in top],
            scores=scores[:3],
            consistency=self._consistency,
            plan=self._plan,
        )
        verdict, fix = _verdict_and_fix(reply)
        names_b = re.fullmatch(r"(candidate)?\W*b\W*", str(verdict.get("selected")).lower())
        chosen = top[1] if names_b and top[1].code else top[0]
        self._session.note(scores=scores, selected=chosen.style)
        must_fix = list(map(str, as_list(verdict.get("must_fix"))))
        if not fix:
            return Selection(chosen, chosen.reply, must_fix, rewritten=False)
        return Selection(chosen, as_reply(fix, reply), must_fix, not _is_same(fix, chosen.code))

    def _experience(
        self, candidates: list[Candidate], selection: Selection, refinement: Refinement
    ) -> Experience:
        accepted = refinement.check.status == "clean"
        # The verifier ranks candidates as they were drafted, so no later fix is to their credit.
        was_sound = accepted and not refinement.complaints
        examples = preference.examples(candidates, selection.candidate, was_sound)
        lessons = [*selection.must_fix, *refinement.complaints, *self._plan.rationale]
        tags = {
            **{tag: re.search(words, self._encoding.lower()) for tag, words in _TOPICS.items()},
            "valid-candidate": any(preference.is_valid(each.code) for each in candidates),
            "verification-style": "verification" in self._plan.styles,
        }
        return Experience(
            problem=self._turn.subject,
            family=_cut(_family(self._encoding), 100),
            accepted=accepted,
            lessons=tuple(_cut(lesson, 1000) for lesson in lessons[:MAX_LESSONS]),
            tags=tuple(tag for tag in tags if tags[tag]),
            examples=() if selection.rewritten else tuple(examples),
            encoding=_cut(self._encoding, 2500),
            formalizations=tuple(_cut(view, 2500) for view in self._views[:2]),
            candidates=tuple(_cut(_text(c.reply).partition("```")[0], 500) for c in candidates[:4]),
        )


def _verdict_and_fix(reply: Reply) -> tuple[dict[str, Any], str]:
    """The supervisor's JSON, and its corrected program, from `final_code` or a block after it.

    The program is empty if there is none.
    """
    text = _text(reply)
    key = text.rfind('"selected"')
    fence = _OPENING_FENCE.search(text, key) if key >= 0 else None
    # The program's own dicts would be taken for the verdict, so the JSON is read without it.
    before, after = (text[: fence.start()], text[fence.start() :]) if fence else (text, "")
    verdict = read_object(before)
    inside = extract_program(str(verdict.get("final_code"))) or ""
    following = extract_program(after) or ""
    if imported_names(following) or is_minizinc(following):  # a few quoted lines are no program
        inside = following
    # Mended JSON, or an open block, would pass off the first half of a program as the whole.
    return verdict, inside if preference.is_valid(inside) and not reply.truncated else ""


def _is_same(code: str, other: str) -> bool:
    """Whether two programs differ only in comments and layout."""
    first, second = parse_python(code), parse_python(other)
    return ast.dump(first) == ast.dump(second) if first and second else code == other


def _text(reply: Reply) -> str:
    return without_reasoning(reply.text).strip()


def _cut(text: str, length: int) -> str:
    return encodable(text[:length])


def _family(encoding: str) -> str:
    fields = read_object(encoding)
    clues = [*as_list(fields.get("entities"))[:2], *as_list(fields.get("objective_signals"))[:1]]
    return str(fields.get("problem_family") or "|".join(map(str, clues)) or "generic").lower()[:100]
