"""Points the bare names `text2opt` and `opt_exec_match` at the installed files.

Neither library has a registry for local names, so the function that resolves a name is wrapped,
whenever its module comes to be imported.
"""

import sys
from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from types import ModuleType
from typing import Any

DATASET, METRIC = "text2opt", "opt_exec_match"

_Resolver = Callable[..., Any]
_LIBRARIES = ("datasets", "evaluate")
_PACKAGE = Path(__file__).resolve().parent


def metric_folder() -> Path:
    """Return the metric's folder: inside the package in a wheel, or beside it in a checkout."""
    installed = _PACKAGE / METRIC
    return installed if installed.is_dir() else _PACKAGE.parent / "metrics" / METRIC


class _Lookout:
    """An import finder that adds the hooks only once a library loads, as wrapt imports slowly."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in _LIBRARIES:
            _add_hooks()


def register() -> None:
    """Make the bare names work in `datasets` and `evaluate`, now or when they are imported."""
    if any(name in sys.modules for name in _LIBRARIES):
        _add_hooks()
    else:
        sys.meta_path.insert(0, _Lookout())


@cache
def _add_hooks() -> None:
    from wrapt import register_post_import_hook

    for module, resolver, name, find in (
        ("datasets.load", "dataset_module_factory", DATASET, _find_dataset),
        ("datasets.inspect", "dataset_module_factory", DATASET, _find_dataset),
        ("evaluate.loading", "evaluation_module_factory", METRIC, _find_metric),
    ):
        register_post_import_hook(partial(_redirect, resolver, name, find), module)


def _redirect(resolver: str, name: str, find: _Resolver, module: ModuleType) -> None:
    resolve = getattr(module, resolver, None)
    if resolve is None:
        import logging

        # The rest of text2opt works without the bare name, so the import must go on.
        logging.getLogger(__name__).warning(
            "The bare name %r may not load: this %s has no %s.", name, module.__name__, resolver
        )
        return

    @wraps(resolve)
    def redirected(path: str, *args: Any, **options: Any) -> Any:
        if path != name:
            return resolve(path, *args, **options)
        _check_revision(name, options.get("revision"))
        return find(resolve, *args, **options)

    setattr(module, resolver, redirected)


def _check_revision(name: str, revision: object) -> None:
    from text2opt.errors import InputError

    if revision not in (None, "main"):
        raise InputError(
            f"{name!r} is the copy that came with this installation, and has no revision "
            f"{revision!r}; install that version, or give the id of a copy on the Hub."
        )


def _find_dataset(resolve: _Resolver, *args: Any, **options: Any) -> Any:
    if options.get("data_dir") or options.get("data_files"):
        return resolve(str(_PACKAGE), *args, **options)
    from text2opt.benchmarks.configs import dataset_module

    return dataset_module(DATASET)


def _find_metric(resolve: _Resolver, *args: Any, **options: Any) -> Any:
    return resolve(str(metric_folder()), *args, **options)
