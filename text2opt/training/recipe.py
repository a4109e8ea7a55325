"""A training job's settings: a few of our own, and any of the TRL trainer's."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from text2opt.benchmarks.held_out import Policy
from text2opt.errors import InputError
from text2opt.files.records import column_name, read_text

Names = Annotated[list[str], BeforeValidator(lambda x: [x] if isinstance(x, str) else x or [])]

_INCIDENTAL = {
    *("eval_dataset", "eval_split", "eval_limit", "eval_max_tokens", "unconfined", "workers"),
    *("ray", "logging_steps", "report_to", "save_steps", "save_total_limit"),
    "test_problems",  # its effect is in the fingerprint of the rows
}


class Recipe(BaseModel):
    """A training job's settings. Every key that is not a field goes to the trainer's config."""

    model_config = ConfigDict(extra="allow", frozen=True, coerce_numbers_to_str=True)

    command: ClassVar[str]

    model: str
    dataset: str
    split: str = "train"
    lora_rank: NonNegativeInt = 0
    """0 trains all weights."""
    skip_long: bool = False
    """Leave out and count the examples that do not fit, rather than refuse them."""
    test_problems: Policy = "refuse"
    eval_dataset: Names = []
    eval_split: str = "test"
    eval_limit: PositiveInt | None = None
    eval_max_tokens: PositiveInt | None = None
    unconfined: bool = False

    @classmethod
    def read(cls, path: Path | None, overrides: Mapping[str, Any]) -> Self:
        """Read the YAML file at `path`, if there is one. `overrides` set or replace its keys."""
        settings = {} if path is None else parse_yaml(read_text(path), str(path))
        if not isinstance(settings, dict):
            raise InputError(f"{path} must hold lines of the form KEY: VALUE.")
        merged = [*settings.items(), *overrides.items()]
        try:
            return cls.model_validate({column_name(str(k)): v for k, v in merged})
        except ValidationError as invalid:
            error = invalid.errors()[0]
            key = error["loc"][0]
            if error["type"] == "missing":
                raise InputError(f"Name a {key}, with --{key} or in the recipe.") from None
            raise InputError(f"Bad setting {key!r}: {error['msg']}.") from None

    @property
    def trainer_settings(self) -> dict[str, Any]:
        """The keys that go to the trainer's config."""
        return dict(self.model_extra or {})

    def identity(self) -> dict[str, Any]:
        """The settings that affect the weights. A resumed job must not change them."""
        return {"command": self.command, **self.model_dump(mode="json", exclude=_INCIDENTAL)}


class SftRecipe(Recipe):
    """The settings of `text2opt train sft`."""

    command: ClassVar[str] = "train sft"

    dataset: str = "binding"
    task: Literal["binding", "end_to_end"] | None = None
    """By default `binding`, unless the dataset is the `end_to_end` config."""


class GrpoRecipe(Recipe):
    """The settings of `text2opt train grpo`."""

    command: ClassVar[str] = "train grpo"

    dataset: str = "bind"
    bind: bool = True
    """Put generated problems in their `bind` form, in which a twin catches a guessed optimum."""
    shaped: bool = False
    partial_credit: float = 0.0
    timeout: PositiveFloat = 60.0
    workers: PositiveInt | None = None
    ray: str | None = None

    def identity(self) -> dict[str, Any]:
        """It names `shaped` only if that is set, as a job of format 1 has no such key."""
        return {key: value for key, value in super().identity().items() if value or key != "shaped"}


class _Loader(yaml.SafeLoader):  # type: ignore[misc]
    """Refuses a repeated key, and reads 1e-4 as a number and 010 as ten.

    TrlParser's own reader, plain PyYAML, would keep the last key, and read text and eight.
    """

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if (name := column_name(str(key.value))) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{name} is set twice", key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)

    def construct_yaml_int(self, node: yaml.ScalarNode) -> int:
        return int(node.value) if node.value.isdecimal() else super().construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_yaml_int)
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), None
)


def parse_yaml(text: str, where: str) -> Any:
    """Read `text` as YAML. An error calls the text `where`."""
    try:
        # Text that was copied from a web page has no-break spaces.
        return yaml.load(text.replace("\xa0", " "), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{where} is not valid YAML{line}: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{where} is not valid YAML: {' '.join(str(error).split())}") from None
