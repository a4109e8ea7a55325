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

_LIBRARIES = ("datasets", "evaluate")
_PACKAGE = Path(__file__).resolve().parent


def metric_folder() -> Path:
    """A wheel has it inside the package, and a checkout beside it."""
    installed = _PACKAGE / METRIC
    return installed if installed.is_dir() else _PACKAGE.parent / "metrics" / METRIC


class _Lookout:
    """An import finder that finds nothing. It spares wrapt's slow import to a program that uses
    neither library."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in _LIBRARIES:
            _add_hooks()


def register() -> None:
    if any(name in sys.modules for name in _LIBRARIES):
        _add_hooks()
    else:
        sys.meta_path.insert(0, _Lookout())


@cache
def _add_hooks() -> None:
    from wrapt import register_post_import_hook

    for module, resolver, name, folder in (
        ("datasets.load", "dataset_module_factory", DATASET, _PACKAGE),
        ("datasets.inspect", "dataset_module_factory", DATASET, _PACKAGE),
        ("evaluate.loading", "evaluation_module_factory", METRIC, metric_folder()),
    ):
        register_post_import_hook(partial(_redirect, resolver, name, folder), module)
    register_post_import_hook(_load_from_files, "datasets.load")


def _redirect(resolver: str, name: str, folder: Path, module: ModuleType) -> None:
    resolve: Callable[..., Any] = getattr(module, resolver)

    @wraps(resolve)
    def redirected(path: str, *args: Any, **kwargs: Any) -> Any:
        return resolve(str(folder) if path == name else path, *args, **kwargs)

    setattr(module, resolver, redirected)


def _load_from_files(module: Any) -> None:
    """The card cannot list the files of `large`, and parsing it doubles the time of a warm load."""
    load_builder: Callable[..., Any] = module.load_dataset_builder

    @wraps(load_builder)
    def from_files(path: str, name: str | None = None, *args: Any, **kwargs: Any) -> Any:
        if path != DATASET or args or kwargs.get("data_dir") or kwargs.get("data_files"):
            return load_builder(path, name, *args, **kwargs)
        from text2opt.benchmarks.bundled import data_files

        name = name or "default"
        kwargs["data_files"] = data_files(name)
        # Otherwise each load of these local files would send a request, to be counted.
        counted, module.config.HF_UPDATE_DOWNLOAD_COUNTS = (
            module.config.HF_UPDATE_DOWNLOAD_COUNTS,
            False,
        )
        try:
            return load_builder("parquet", name, **kwargs)
        finally:
            module.config.HF_UPDATE_DOWNLOAD_COUNTS = counted

    module.load_dataset_builder = from_files
