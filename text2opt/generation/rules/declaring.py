"""Helpers with which a `RuleFamily` declares its `settings` and its `rules`."""

from types import ModuleType
from typing import Any

from text2opt.generation.rules.rule import Rule


def trades(names: str, /, **settings: tuple[str, str]) -> dict[str, dict[str, str]]:
    """Make each setting from its story and its words. They are listed with commas, like `names`."""
    return {
        setting: {"story": story, **dict(zip(names.split(", "), words.split(", "), strict=True))}
        for setting, (story, words) in settings.items()
    }


def rules_in(*modules: ModuleType) -> list[Any]:
    """One of each rule that `modules` define. A base class, which has no `title`, is left out.

    They apply in the order in which they are written, so moving one changes what a seed gives.
    """
    return [
        kind()
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Rule)
        if kind.__module__ == module.__name__ and hasattr(kind, "title")
    ]
