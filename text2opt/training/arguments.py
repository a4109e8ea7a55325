"""From a recipe to the trainer's config, with defaults that suit the machine."""

from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_type_hints

import torch
from pydantic import TypeAdapter, ValidationError

from text2opt.errors import InputError
from text2opt.training.recipe import Recipe

_USUAL = {"report_to": "none", "logging_first_step": True, "save_steps": 100, "save_total_limit": 2}


def trainer_config(
    kind: Any, recipe: Recipe, output: Path, defaults: Mapping[str, Any], fixed: Mapping[str, Any]
) -> Any:
    """`kind` is a config class of TRL's. A recipe may change `defaults`, but not `fixed`."""
    fixed = {"output_dir": str(output), "resume_from_checkpoint": None, **fixed}
    if reserved := recipe.trainer_settings.keys() & fixed.keys():
        raise InputError(f"{recipe.command} sets {min(reserved)} itself; leave it out.")
    # Settings are saved beside the weights, and get published with them.
    loading = recipe.trainer_settings.get("model_init_kwargs")
    if "hub_token" in recipe.trainer_settings or (isinstance(loading, dict) and "token" in loading):
        raise InputError("A token in the settings would be saved with the model; set HF_TOKEN.")
    if isinstance(loading, dict) and isinstance(loading.get("trust_remote_code"), str):
        raise InputError("Write trust_remote_code without quotes; any text would count as true.")
    chosen = {
        key: _checked(kind, recipe, key, value) for key, value in recipe.trainer_settings.items()
    }
    on_cpu = chosen.get("use_cpu") or not torch.accelerator.is_available()
    usual = {**_USUAL, **defaults}
    if on_cpu:
        usual |= {"use_cpu": True, "bf16": False, "activation_checkpointing": False}
    try:
        return kind(**(usual | chosen | fixed))
    except (ImportError, TypeError, ValueError) as error:
        raise InputError(f"{kind.__name__} refuses the settings: {error}") from error


def _checked(kind: Any, recipe: Recipe, key: str, value: Any) -> Any:
    """TRL's configs check few types, and YAML reads `no` as false."""
    known = [field.name for field in fields(kind) if field.init]
    if key not in known:
        similar = get_close_matches(key, [*known, *type(recipe).model_fields], n=1)
        hint = f"; did you mean {similar[0]}?" if similar else "."
        raise InputError(f"{key!r} is no setting of {recipe.command} or of {kind.__name__}{hint}")
    annotation = get_type_hints(kind)[key]
    types = {annotation, *get_args(annotation)}
    if value is False and str in types and bool not in types:
        return "no"
    if not types & {int, float, bool}:
        return value
    try:
        return TypeAdapter(annotation).validate_python(value)
    except ValidationError as invalid:
        raise InputError(f"Bad setting {key!r}: {invalid.errors()[0]['msg']}.") from None
