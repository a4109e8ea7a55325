"""Rebuild bundled files, and then the card: python -m dataset_scripts.build [FAMILY]..."""

import argparse
import time

from dataset_scripts.card import write_card
from text2opt.analysis.bundled_models import write_bundled_models
from text2opt.analysis.extraction import Extractor
from text2opt.benchmarks.bundled import DATA, bundled_rows
from text2opt.benchmarks.forms import FORMS
from text2opt.benchmarks.generated import generated_rows, save_rows
from text2opt.families import COMPOSED_FAMILIES, DEFAULT_FAMILIES, FAMILIES, SCALE_FAMILIES
from text2opt.generation.families import get_family
from text2opt.generation.recipe import Recipe
from text2opt.grading.settings import GradingSettings

GROUPS = {"default": DEFAULT_FAMILIES, "composed": COMPOSED_FAMILIES, "scale": SCALE_FAMILIES}


def build(family: str, workers: int) -> None:
    """Draw, prove and save a family's bundled problems."""
    for split, count in get_family(family).bundled.items():
        started = time.perf_counter()
        rows = list(generated_rows([Recipe(family, split)], count, workers))
        config = next(config for config, names in GROUPS.items() if family in names)
        save_rows(rows, DATA / config / split / f"{family}.parquet")
        print(f"{family} {split}: {count} problems in {time.perf_counter() - started:.1f} s")


def derive(family: str) -> None:
    """Save the other forms of a family's bundled `default` problems. Nothing is solved."""
    for split in get_family(family).bundled:
        rows = bundled_rows(family, split)
        for config, form in FORMS.items():
            save_rows(map(form, rows), DATA / config / split / f"{family}.parquet")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES), help="default: all")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument(
        "--derived-only", action="store_true", help="only make what follows from default"
    )
    arguments = parser.parse_args()
    for name in arguments.families:
        if not arguments.derived_only:
            build(name, arguments.workers)
        if name in DEFAULT_FAMILIES:
            derive(name)
    if set(arguments.families) & set(DEFAULT_FAMILIES):
        with Extractor(GradingSettings(workers=1)) as extractor:
            write_bundled_models(bundled_rows(), extractor)
    write_card()
