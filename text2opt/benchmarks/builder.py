"""The problem generators as a `datasets` builder."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import datasets

from text2opt.benchmarks.forms import check_form, in_form
from text2opt.benchmarks.generated import generated_rows, generator_fingerprint
from text2opt.benchmarks.rows import features
from text2opt.errors import InputError, Text2OptError
from text2opt.generation.composed.family import ComposedFamily
from text2opt.generation.families import FAMILIES, get_family
from text2opt.generation.recipe import recipes
from text2opt.problem import Row


class ProblemBuilder(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """Builds `n` certified problems of a family, or of each family for "all"."""

    def __init__(
        self,
        family: str,
        n: int,
        *,
        seed: int,
        split: str = "train",
        size: str = "small",
        params: Mapping[str, object] | None = None,
        form: str = "text",
        workers: int = 1,
        **options: Any,
    ) -> None:
        if n < 1:
            raise InputError(f"n must be at least 1, not {n}.")
        check_form(form, "text")
        self._recipes = recipes(family, split, size, seed, params or {})
        self._split, self._count, self._form, self._workers = split, n, form, workers
        # The description is part of the cache key.
        code = generator_fingerprint(FAMILIES[recipe.family] for recipe in self._recipes)
        identity = " ".join([code, str(n), form, *(recipe.name for recipe in self._recipes)])
        super().__init__(config_name=family, description=identity, **options)

    def _info(self) -> datasets.DatasetInfo:
        has_difficulty = isinstance(get_family(self._recipes[0].family), ComposedFamily)
        return datasets.DatasetInfo(features=features(has_difficulty=has_difficulty), license="MIT")

    def _split_generators(self, dl_manager: object) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(self._split)]

    def _generate_examples(self) -> Iterator[tuple[str, Row]]:
        for row in generated_rows(self._recipes, self._count, self._workers):
            yield row["id"], in_form(row, self._form)


def generate_dataset(
    family: str,
    n: int,
    *,
    seed: int = 42,
    split: str = "train",
    size: str = "small",
    params: Mapping[str, object] | None = None,
    form: str = "text",
    workers: int = 1,
    cache_dir: str | Path | None = None,
) -> datasets.Dataset:
    """Make fresh problems with proved labels, as a cached `datasets.Dataset`.

    Args:
        family: A family, or a group: "all", "composed" or "scale".
        n: The number of problems for each family.
        seed: The same seed gives the same problems. Seed 0 gives the bundled ones.
        split: Whose wording to use: "train" or "test".
        size: "small" or "large".
        params: The family's parameters, as `text2opt generate --list` shows them.
        form: "text", or "bind" or "plan", whose hidden instance catches a guessed answer.
        workers: The number of processes that make problems.
        cache_dir: The cache's folder, if not that of `datasets`.
    """
    options: dict[str, Any] = {"size": size, "params": params, "form": form, "workers": workers}
    builder = ProblemBuilder(family, n, seed=seed, split=split, cache_dir=cache_dir, **options)
    try:
        builder.download_and_prepare()
    except datasets.exceptions.DatasetGenerationError as error:
        if isinstance(error.__cause__, Text2OptError):
            raise error.__cause__ from None
        raise
    return builder.as_dataset(split=split)
