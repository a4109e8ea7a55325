"""Compares two models, to name a failure's cause or to check a pass."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from text2opt.analysis.differences import Difference, DifferenceKind
from text2opt.analysis.extraction import Structure
from text2opt.analysis.forms import Domain, Form, normal_form, without_fixed
from text2opt.analysis.isomorphism import are_close, are_isomorphic
from text2opt.analysis.model_diff import find_differences
from text2opt.analysis.overlay import Overlay
from text2opt.analysis.transcription import (
    Transcription,
    check_transcription,
    fields,
    numbers_in,
    reordered_list,
)

_DIFFERENCES_SHOWN = 6
_OF_THE_MODEL = (
    *(
        DifferenceKind.DIRECTION,
        DifferenceKind.INTEGRALITY,
        DifferenceKind.MISSING_FAMILY,
        DifferenceKind.MISSING_TERM,
        DifferenceKind.REVERSED,
    ),
)
_OF_THE_NUMBERS = (DifferenceKind.COEFFICIENT, DifferenceKind.LIMIT, DifferenceKind.MISPLACED)
_MISCOPIED, _FORMULA, _FOREIGN = "miscopied data", "wrong formula", "another formulation"
_MOST_STUB_VARIABLES, _LEAST_TIMES_A_STUB = 2, 4


class Cause(StrEnum):
    """The class of a diagnosis. docs/reports.md explains each."""

    SAME = "same"
    """It passed, with the reference's own model."""
    DIFFERENT = "different"
    """It passed with another model, which may be as good, or right only on this instance."""
    EXECUTION = "execution"
    MODELLING = "modelling"
    BINDING = "binding"
    UNKNOWN = "unknown"
    """The models could not be compared, or the evidence does not decide."""
    # The rest are for replies that are judged by their plan.
    OPTIMAL = "optimal"
    NOT_OPTIMAL = "not_optimal"
    BROKEN_RULE = "broken_rule"
    MALFORMED = "malformed"
    NO_PLAN = "no_plan"


class Note(NamedTuple):
    """One remark in a diagnosis: its kind, the rule or variable that it is about, and its text."""

    kind: str
    subject: str
    text: str


@dataclass(frozen=True)
class Diagnosis:
    """Why a reply failed, or how it passed."""

    cause: Cause
    notes: tuple[Note, ...] = ()
    """What differs, with the likeliest reason first."""


class _Comparison(NamedTuple):
    differences: list[Difference]
    is_foreign: bool
    """The models share too little for the differences to be trusted."""


def check_pass(reference: Structure, candidate: Structure) -> Diagnosis:
    """Whether a correct program has the reference's model, and if not, how they differ."""
    differences, is_foreign = _compare(reference, candidate)
    if is_foreign:
        return Diagnosis(Cause.DIFFERENT, (_foreign_note(reference, candidate),))
    # Another big M, say, is not wrong.
    notes = tuple(n._replace(kind=n.kind.replace("wrong", "other")) for n in _notes(differences))
    return Diagnosis(Cause.DIFFERENT if differences else Cause.SAME, notes)


def explain_failure(
    reference: Structure, candidate: Structure, instance: Any, code: str | None
) -> Diagnosis:
    """Why the candidate's model gave a wrong answer.

    `instance` is the problem's data, if known. Give `code` if the program had to copy those numbers
    from the description, so that its text is checked for slips.
    """
    ours, theirs = len(reference.names), len(candidate.names)
    if theirs <= _MOST_STUB_VARIABLES and ours >= _LEAST_TIMES_A_STUB * max(theirs, 2):
        text = f"the model has {theirs} variable{'s' * (theirs != 1)}, and the reference's {ours:,}"
        return Diagnosis(Cause.MODELLING, (Note("stub", "", text),))
    differences, is_foreign = _compare(reference, candidate)
    if not differences and not is_foreign:
        text = "the model is the reference's, so the fault lies in how it was solved"
        return Diagnosis(Cause.EXECUTION, (Note("same model", "", text),))
    copied = Transcription([], False)
    if code and instance:
        changes = [] if is_foreign else [each for found in differences for each in found.changes]
        copied = check_transcription(code, instance, changes)
    slips = tuple(Note(_MISCOPIED, slip.path, str(slip)) for slip in copied.slips[:2])
    if is_foreign:
        cause = Cause.BINDING if slips else Cause.UNKNOWN
        return Diagnosis(cause, (*slips, _foreign_note(reference, candidate)))
    telling = [found for found in differences if found.matters] or differences
    if telling[0].kind == DifferenceKind.MISSING_VARIABLES:
        # No solution can break rows whose variables went with them.
        telling = [
            found for found in differences if found.kind == DifferenceKind.MISSING_FAMILY
        ] + telling
    notes = _notes(telling)
    numeric = [found for found in telling if found.kind in _OF_THE_NUMBERS]
    is_misbuilt = telling[0].kind in _OF_THE_MODEL
    if slips and (numeric or not is_misbuilt or not telling[0].matters):
        return Diagnosis(Cause.BINDING, (*slips, *_notes(numeric)))
    if is_misbuilt:
        return Diagnosis(Cause.MODELLING, (*notes, *slips))
    if numeric and (copied.is_doubtful or not instance):
        return Diagnosis(Cause.BINDING, notes)
    if formula := next((found for found in numeric if _is_formula(found, instance)), None):
        if code and (path := reordered_list(code, instance)):
            text = f"it has {path} in another order, which may be the mistake"
            return Diagnosis(Cause.UNKNOWN, (Note("reordered data", path, text), *notes))
        rest = _notes([found for found in telling if found is not formula])
        return Diagnosis(Cause.MODELLING, (Note(_FORMULA, formula.subject, formula.text), *rest))
    return Diagnosis(Cause.BINDING if numeric else Cause.MODELLING, notes)


def _compare(reference: Structure, candidate: Structure) -> _Comparison:
    """Compare the models as written, and with helper variables substituted. The closer counts."""
    written = normal_form(reference), normal_form(candidate)
    if are_isomorphic(*map(without_fixed, written)):
        return _Comparison([], is_foreign=False)
    reduced = _reduced(reference, written[0]), _reduced(candidate, written[1])
    sizes = [[len(form.columns) for form in forms] for forms in (written, reduced)]
    pairs = [written] if sizes[0] == sizes[1] else [written, reduced]
    if any(are_isomorphic(*map(without_fixed, forms)) for forms in pairs[1:]):
        return _Comparison([], is_foreign=False)
    has_too_many = all(len(theirs.columns) > 2 * len(ours.columns) for ours, theirs in pairs)
    if reference.unread or candidate.unread or has_too_many:
        return _Comparison([], is_foreign=True)
    overlay = _closest(pairs)
    is_foreign = _is_foreign(overlay)
    return _Comparison([] if is_foreign else find_differences(overlay), is_foreign)


def _closest(pairs: list[tuple[Form, Form]]) -> Overlay:
    """The overlay that leaves least unpaired. A pair is not aligned if its sizes rule it out."""
    likeliest = min(pairs, key=_least_unpaired)
    first = Overlay(*likeliest)
    rivals = (forms for forms in pairs if _least_unpaired(forms) <= _unpaired(first))
    return min(
        (first if forms is likeliest else Overlay(*forms) for forms in rivals), key=_unpaired
    )


def _least_unpaired(forms: tuple[Form, Form]) -> int:
    ours, theirs = forms
    return abs(len(ours.columns) - len(theirs.columns)) + abs(len(ours.rows) - len(theirs.rows))


def _reduced(model: Structure, written: Form) -> Form:
    """Only a continuous variable in an equality can be substituted."""
    equalities = (entries for _, entries, sense, _ in model.rows if sense == "=")
    has_helpers = any(not model.integer[j] for entries in equalities for j, _ in entries)
    return normal_form(model, substitute=True) if has_helpers else written


def _is_foreign(overlay: Overlay) -> bool:
    """The candidate has other variables in place of a whole family, or far more of its own."""
    columns = overlay.reference.columns
    # Amounts in the reference may be shares or switches in the candidate.
    largest = defaultdict[str, tuple[float, float]](lambda: (0.0, 0.0))
    for j, partner in overlay.partners.items():
        ours, theirs = largest[family := columns[j].family]
        largest[family] = max(ours, columns[j].value), max(theirs, partner.value)
    shares = {f for f, (ours, theirs) in largest.items() if ours > 2 and 0 < theirs < 1.001}
    mistaken = [
        j
        for j, partner in overlay.partners.items()
        if columns[j].domain == Domain.CONTINUOUS
        and (partner.domain == Domain.BINARY or columns[j].family in shares)
    ]
    totals = Counter(column.family for column in columns)
    lost = Counter(columns[j].family for j in (*overlay.missing_columns, *mistaken))
    own = len(overlay.extra_columns) + len(mistaken)
    return own > len(columns) or any(2 * min(lost[f], own) > totals[f] for f in totals)


def _unpaired(overlay: Overlay) -> int:
    columns = len(overlay.missing_columns) + len(overlay.extra_columns)
    return columns + len(overlay.missing_rows) + len(overlay.extra_rows)


def _is_formula(found: Difference, instance: Any) -> bool:
    """Whether wrong numbers were worked out wrongly, rather than put in the wrong places."""

    def spelt(numbers: Any) -> list[str]:
        return sorted(f"{abs(number):.7g}" for number in numbers)

    if found.kind == DifferenceKind.MISPLACED or len(found.changes) < 2:
        return False
    if all(are_close(ours, -theirs) for ours, theirs in found.changes):
        return True
    right, wrong = map(spelt, zip(*found.changes, strict=True))
    given = set(spelt(numbers_in(instance)))
    scalars = [value for _, value in fields(instance) if not isinstance(value, list)]
    is_given = given.issuperset(right)
    is_one_scalar = len(set(right)) == len(set(wrong)) == 1 and right[0] in spelt(
        numbers_in(scalars)
    )
    is_another_field = is_given and given.issuperset(wrong) and len(set(wrong)) > 1
    is_another_entry = set(spelt(found.peers)).issuperset(wrong) and len(set(wrong)) > 2
    if right == wrong or is_one_scalar or is_another_field or is_another_entry:
        return False
    return not is_given or 2 * len(found.changes) >= len(found.peers)


def _notes(differences: list[Difference]) -> tuple[Note, ...]:
    return tuple(Note(f.kind, f.subject, f.text) for f in differences[:_DIFFERENCES_SHOWN])


def _foreign_note(reference: Structure, candidate: Structure) -> Note:
    text = (
        f"its {len(candidate.names):,} variables and {len(candidate.rows):,} rows cannot be set "
        f"against the reference's {len(reference.names):,} and {len(reference.rows):,}"
    )
    if reference.unread or candidate.unread:
        text = "one of the models has constraints that are not linear"
    return Note(_FOREIGN, "", text)
