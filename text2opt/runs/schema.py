"""What readers rely on in a run folder's files. Other fields pass through unchecked."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictFloat, ValidationError

from text2opt.errors import InputError
from text2opt.grading.results import Verdict

Count = Annotated[int, Field(ge=0, lt=2**53, strict=True)]
Model = TypeVar("Model", bound=BaseModel)


def checked(shape: type[Model], fields: Mapping[str, Any], where: str) -> Model:
    """Validate `fields`, or raise an `InputError` that starts with `where`."""
    try:
        return shape.model_validate(fields)
    except ValidationError as invalid:
        error = invalid.errors(include_input=False)[0]
        name, why = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
        fault = "is missing" if error["type"] == "missing" else f"is wrong ({why})"
        raise InputError(f"{where}: `{name:.80}` {fault}.") from None


class Shape(BaseModel):
    """Fields in which infinity and NaN are faults."""

    model_config = ConfigDict(allow_inf_nan=False)


class Settings(Shape):
    """run.json."""

    protocol: str
    confined: bool
    dataset: str | None = None
    split: str = "test"
    model: str | None = None
    samples: Count = 1
    strategy: str | None = None
    strategy_options: dict[str, Any] = {}


class Erratum(Shape):
    id: str


class Totals(Shape):
    cost: Annotated[float, Field(ge=0, strict=True)] | None = None


class Summary(Settings):
    """summary.json."""

    usage: Totals = Totals()
    responses: Count
    fallback: dict[str, Count] = {}
    flags: dict[str, list[str]] = {}
    errata: list[Erratum] = []
    rates: dict[str, float] = {}
    versions: dict[str, str] = {}


class Usage(Shape):
    calls: Count = 0
    input_tokens: Count
    output_tokens: Count


class Twin(Shape):
    """The outcome on one instance."""

    verdict: Verdict
    reason: str
    objective: StrictFloat | None
    expected: float | list[float] | str | None
    failure: Verdict | None = None
    decimals: int | None = None


class Result(Twin):
    """A row of results.jsonl."""

    id: str
    sample: Count
    protocol: str
    category: str | None = None
    usage: dict[str, Usage] = {}
    correct_by_round: Annotated[list[StrictBool], Field(min_length=1)] = [False]
    twins: list[Twin | None] = []


class Answer(Shape):
    """A row of an `eval` run's responses.jsonl."""

    id: str
    sample: Count
    response: str
    trace: list[dict[str, Any]] = []
