"""Which models to ask, and how: the settings that `eval` and `solve` share."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from text2opt.errors import InputError
from text2opt.models.base import Model, ModelSettings, Request, digest
from text2opt.models.prices import Price, Tariff
from text2opt.models.providers import parse_spec
from text2opt.prompts import Prompts
from text2opt.solvers.frameworks import FRAMEWORKS, install_hint
from text2opt.strategies import STRATEGIES
from text2opt.strategies.base import TASK_PROMPT, Strategy, make_strategy

SAMPLING_TEMPERATURE = 0.7

# Left out of a run's identity: they may change when it resumes, or are secret.
_UNRECORDED_OPTIONS = frozenset(
    {"batch_size", "gpu_memory_utilization", "tensor_parallel_size", "api_key", "token", "hf_token"}
)


@dataclass(frozen=True, kw_only=True)
class AskingSettings:
    """The keywords of `run_eval` and `solve` that concern the models. See `run_eval`."""

    model: str | Model
    strategy: str | Strategy = "direct"
    options: Mapping[str, Any] = field(default_factory=dict)
    roles: Mapping[str, str | Model] = field(default_factory=dict)
    fallback_model: str | Model | None = None
    samples: int | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    seed: int = 0
    framework: str | None = None
    prompts: str | Path | None = None
    call_budget: int | None = None
    token_budget: int | None = None
    base_url: str | None = field(default=None, repr=False)
    concurrency: int = 32
    request_timeout: float = 900.0
    model_options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    prices: Mapping[str, Price] = field(default_factory=dict)
    """The user's own, by the model's label."""

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """Pick the settings out of a function's `locals()`. None stands for the default."""
        given = ((each.name, arguments.get(each.name)) for each in fields(cls))
        return cls(**{name: value for name, value in given if value is not None})

    def __post_init__(self) -> None:
        for name in ("samples", "max_tokens", "call_budget", "token_budget"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError(f"`{name}=` must be at least 1.")
        if not 0 <= (self.temperature or 0) < math.inf:
            raise InputError("`temperature=` must be 0 or more.")
        if self.options and not isinstance(self.strategy, str):
            raise InputError("Give a strategy object its options as arguments.")
        if unknown := self.roles.keys() - self.method.roles:
            known = ", ".join(self.method.roles) or "none"
            raise InputError(f"{self.strategy_name} has no role {min(unknown)!r}; it has {known}.")
        if self.fallback_model is not None:
            label_of(self.fallback_model)
        if not isinstance(self.seed, Integral):
            raise InputError(f"`seed=` must be a whole number, not {self.seed!r}.")

    @cached_property
    def method(self) -> Strategy:
        """The strategy as an object."""
        if isinstance(self.strategy, str):
            return make_strategy(self.strategy_name, self.options)
        return self.strategy

    @cached_property
    def strategy_name(self) -> str:
        """How run.json names the strategy."""
        if not isinstance(self.strategy, str):
            return type(self.strategy).__name__
        return STRATEGIES.admit(self.strategy)

    @cached_property
    def framework_name(self) -> str | None:
        """The framework to ask for. Raises `InputError` if it is not installed."""
        if self.framework is None:
            return None
        name = FRAMEWORKS.admit(self.framework).replace("or-tools", "ortools")
        if lacking := install_hint(FRAMEWORKS[name].module):
            raise InputError(lacking)
        return name

    @cached_property
    def templates(self) -> Prompts:
        """The prompt templates, with the user's replacements."""
        wording = FRAMEWORKS[self.framework_name].wording if self.framework_name else {}
        return Prompts(self.prompts, **wording)

    def refuse_unused_templates(self, asking: Iterable[str], *others: str) -> None:
        """Raise `InputError` if `prompts` holds an edited template that this run never renders.

        `asking` names the templates with which its problems are asked, and `others` those that the
        command itself renders.
        """
        if self.templates.replaced and (used := self.method.rendered_templates()) is not None:
            self.templates.refuse_unused({*used, *others, *(asking if TASK_PROMPT in used else ())})

    @cached_property
    def model_settings(self) -> ModelSettings:
        """What the main model is loaded with."""
        return ModelSettings(
            self.base_url, self.concurrency, self.request_timeout, self.model_options
        )

    def settings_for(self, spec: str) -> ModelSettings:
        """Another model of the main one's provider is on the same server, unless it names one."""
        main, settings = self.model, replace(self.model_settings, options={})
        if spec == main:
            return self.model_settings
        if not label_of(main).startswith(f"{parse_spec(spec).provider}/"):
            return replace(settings, base_url=None)
        if isinstance(main, str):
            url, custom_key = parse_spec(main).url, False
        else:
            url, custom_key = main.settings.base_url, main.settings.custom_key
        return replace(settings, base_url=url, custom_key=custom_key) if url else settings

    @property
    def helpers(self) -> list[str | Model]:
        """The models beside the main one."""
        return [*self.roles.values(), *filter(None, [self.fallback_model])]

    @property
    def is_replay(self) -> bool:
        """Whether every reply, those of the other roles too, comes from an earlier run."""
        return label_of(self.model).startswith("replay/")

    @cached_property
    def tariffs(self) -> dict[str, Tariff]:
        """What prices each model, by its label."""
        found = {}
        for model in (*self.helpers, self.model):
            if isinstance(model, str):
                url = parse_spec(model).url or self.settings_for(model).base_url
            else:
                url = model.settings.base_url
            label = label_of(model)
            found[label] = Tariff.find(label, url, self.prices.get(label))
        return found

    @property
    def open_problems(self) -> int:
        """Enough to keep the model busy while some of them wait for the grader."""
        return 2 * self.concurrency + 256

    @property
    def draws(self) -> int:
        """How many samples are drawn for each problem."""
        return self.samples or self.method.default_samples

    @property
    def answers(self) -> int:
        """How many answers each problem gets."""
        return 1 if self.method.pools_samples else self.draws

    @cached_property
    def sampling(self) -> Request:
        """An empty request with the run's sampling settings."""
        usual = SAMPLING_TEMPERATURE if self.draws > 1 else 0.0
        temperature = usual if self.temperature is None else float(self.temperature)
        return Request([], temperature, self.max_tokens, self.reasoning_effort, self.seed)

    def identity(self) -> dict[str, Any]:
        """All that decides what the models are asked."""
        options, replaced = self.model_settings.options, self.templates.replaced
        recorded = {k: v for k, v in options.items() if k not in _UNRECORDED_OPTIONS}
        return {
            "model": label_of(self.model),
            # From Python an option may be an object, such as a dtype.
            "model_options": json.loads(json.dumps(recorded, default=str)),
            "roles": {role: label_of(model) for role, model in self.roles.items()},
            "strategy": self.strategy_name,
            "strategy_options": self.method.model_dump(mode="json"),
            "framework": self.framework_name,
            "prompts": {name: digest(text) for name, text in replaced.items()},
            "samples": self.draws,
            "temperature": self.sampling.temperature,
            "max_tokens": self.max_tokens,
            "reasoning_effort": self.reasoning_effort,
            "seed": self.seed,
            "call_budget": self.call_budget,
            "token_budget": self.token_budget,
        }


def is_local(model: str | Model) -> bool:
    """Whether this names a model whose weights are loaded into this process."""
    return isinstance(model, str) and parse_spec(model).provider in ("hf", "vllm")


def label_of(model: str | Model) -> str:
    """How results name a model: PROVIDER/NAME, without any server's address."""
    return str(parse_spec(model)) if isinstance(model, str) else model.label
