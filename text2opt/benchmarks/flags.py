"""What a reader may find wrong with a published problem."""

from enum import StrEnum


class Flag(StrEnum):
    """A reader lists these under `flags` in a reference's notes."""

    ANSWER_IN_INPUTS = "answer_in_inputs"
    DERIVED_FIELD_WRONG = "derived_field_wrong"
    FILE_MISSING = "file_missing"
    ILL_POSED = "ill_posed"
    NO_DESCRIPTION = "no_description"
    SEVERAL_READINGS = "several_readings"


LABEL_FLAGS = (Flag.ILL_POSED, Flag.SEVERAL_READINGS)
"""The flags that come with the errata, and not from a reader."""
