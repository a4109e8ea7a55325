"""The forms in which a generated problem can be posed."""

from text2opt.benchmarks.bind import bind_row
from text2opt.benchmarks.plan import plan_row
from text2opt.errors import InputError
from text2opt.problem import Reference, Row

FORMS = {"bind": bind_row, "plan": plan_row}
"""Those with a hidden instance. In the remaining one, `text`, the numbers stand in the words."""


def check_form(form: str, *others: str) -> None:
    """Raise `InputError` unless `form` is in `FORMS` or among `others`."""
    if form not in (known := (*others, *FORMS)):
        raise InputError(f"Unknown form {form!r}; choose from {', '.join(known)}.")


def in_form(row: Row, form: str) -> Row:
    """Return `row` in this form, or in `bind` if it has no checker, or else as it is.

    Only our generators make hidden instances, and without a text to pose them in they are no use.
    """
    reference = Reference.from_json(row["reference"])
    if form == "text" or not reference.is_generated:
        return row
    has_text = reference.notes.get("bind", {}).get("description") != ""
    return FORMS[form](bind_row(row)) if has_text else row
