"""ORMind's options, under the names that its paper's code gives them."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

from text2opt.strategies.base import Strategy

SWITCHES = (
    "with_terminology_interpreter",
    "with_code_reviewer",
    "with_conductor",
    "without_semantic_encoder",
    "without_formalization",
    "without_counterfactual",
    "without_syntax_analysis",
)


class ORMindOptions(Strategy):
    """The options of `--strategy ormind`. See docs/ormind.md."""

    mode: Literal["paper", "standard", "extended"] = "paper"
    max_repair_rounds: NonNegativeInt = 1

    with_terminology_interpreter: bool = False
    with_code_reviewer: bool = False
    with_conductor: bool = False
    without_semantic_encoder: bool = False
    without_formalization: bool = False
    without_counterfactual: bool = False
    without_syntax_analysis: bool = False

    num_candidates: int = Field(default=2, ge=2)
    """The most programs that extended mode drafts for a problem."""
    memory_file: Path | None = None
    """A file that keeps extended mode's experience from run to run."""

    @field_validator(*SWITCHES, "num_candidates", "memory_file")
    @classmethod
    def _suits_the_mode(cls, value: Any, info: ValidationInfo) -> Any:
        mode = "paper" if info.field_name in SWITCHES else "extended"
        is_set = value != cls.model_fields[str(info.field_name)].default
        if is_set and info.data.get("mode") != mode:
            raise PydanticCustomError("mode", "it needs mode={mode}", {"mode": mode})
        return value
