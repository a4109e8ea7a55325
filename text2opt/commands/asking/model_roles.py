"""Loads the model for each role of a strategy."""

import gc
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from text2opt.commands.asking.loop import run_blocking
from text2opt.commands.asking.settings import AskingSettings, label_of
from text2opt.models.base import Model, ModelSettings
from text2opt.models.calls import CallLog, RecordedModel, Recording
from text2opt.models.providers import load_model
from text2opt.models.spending import CostLimit, Meter
from text2opt.strategies.session import MAIN_ROLE


@contextmanager
def open_model(spec: str, settings: ModelSettings) -> Iterator[Model]:
    """Load the model that `spec` names, and close it afterwards."""
    model = load_model(spec, settings)
    try:
        yield model
    finally:
        run_blocking(model.close())


class ModelPool:
    """The models of one command. Each is loaded once, and all share one cost limit.

    Models that were given as objects are left open afterwards.
    """

    def __init__(self, limit: CostLimit | None = None) -> None:
        self._limit = limit
        self._loaded: list[tuple[str, ModelSettings, Model]] = []

    def roles(
        self, asking: AskingSettings, log: CallLog, baseline: Recording | None = None
    ) -> dict[str, RecordedModel]:
        """The model of each role, with its calls recorded in `log`."""

        def recorded(choice: str | Model) -> RecordedModel:
            model = self._load(choice, asking) if isinstance(choice, str) else choice
            label = label_of(choice)
            return RecordedModel(label, model, log, meter=Meter(asking.tariffs[label], limit))

        limit = None if asking.is_replay else self._limit
        if asking.is_replay:
            # The record has every role's replies, and a replay must cost nothing.
            return {MAIN_ROLE: recorded(asking.model)}
        fallback = None if asking.fallback_model is None else recorded(asking.fallback_model)
        models = {role: recorded(choice) for role, choice in asking.roles.items()}
        models[MAIN_ROLE] = replace(recorded(asking.model), baseline=baseline)
        return {role: replace(model, fallback=fallback) for role, model in models.items()}

    def _load(self, spec: str, asking: AskingSettings) -> Model:
        settings = asking.settings_for(spec)
        for known, loaded_with, model in self._loaded:
            if (known, loaded_with) == (spec, settings):
                return model
        self._loaded.append((spec, settings, model := load_model(spec, settings)))
        return model

    def unload(self, spec: str | Model) -> None:
        """Close a model that no run needs any longer, and free its memory for the next."""
        self._close([entry for entry in self._loaded if entry[0] == spec])
        gc.collect()

    def close(self) -> None:
        """Close all the models."""
        self._close(list(self._loaded))

    def _close(self, entries: list[tuple[str, ModelSettings, Model]]) -> None:
        for entry in entries:
            self._loaded.remove(entry)
            run_blocking(entry[2].close())


@contextmanager
def open_roles(asking: AskingSettings, log: CallLog) -> Iterator[dict[str, RecordedModel]]:
    """Load the model of each role for one run, and close them afterwards."""
    with closing(ModelPool()) as pool:
        yield pool.roles(asking, log)
