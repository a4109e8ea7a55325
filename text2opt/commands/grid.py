"""Turns the lists that `run_eval` is given into combinations, each with a folder of its own."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from text2opt.benchmarks.sources import STANDARD
from text2opt.commands.asking.settings import AskingSettings, is_local, label_of
from text2opt.commands.planning import Plan, Planner, Problems
from text2opt.errors import InputError
from text2opt.models.base import digest
from text2opt.models.prices import Price
from text2opt.runs.folder import refuse_other_run
from text2opt.runs.grid import run_name, stored_identity
from text2opt.strategies import STRATEGIES

STANDARD_NAME = "standard"
_COMPARABLE = ("split", "ids", "limit", "protocol", "oracle", "framework", "few_shot")
"""What a grid's runs on one dataset must have in common, to stand in one column of a table."""


def asks_for_grid(arguments: Mapping[str, Any]) -> bool:
    """Whether the arguments of `run_eval` hold a list, even one of a single item."""
    dataset = arguments.get("dataset")
    has_list = any(_is_list(arguments.get(name)) for name in ("model", "strategy", "seed"))
    return has_list or _is_list_of_datasets(dataset) or _is_standard(dataset)


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range)


def _is_list_of_datasets(value: Any) -> bool:
    """A list of rows is one dataset. A row is a dict of cells, and a `DatasetDict` is none."""

    def is_row(item: object) -> bool:
        return isinstance(item, Mapping) and not hasattr(item, "column_names")

    return _is_list(value) and bool(value) and not any(map(is_row, value))


def _is_standard(dataset: object) -> bool:
    return isinstance(dataset, str) and dataset == STANDARD_NAME


def _values(arguments: Mapping[str, Any], name: str) -> list[Any]:
    values = list(arguments[name]) if _is_list(arguments[name]) else [arguments[name]]
    if not values:
        raise InputError(f"`{name}=` is an empty list.")
    return values


def plan_runs(
    arguments: Mapping[str, Any], planner: Planner, output: Path, *, in_grid: bool
) -> list[Plan]:
    """A plan for each combination in `run_eval`'s arguments, checked against what is stored."""
    datasets, plans = _datasets(arguments), dict[Path, Plan]()
    for settings in _asking_settings(arguments):
        for problems, asking in product(datasets, settings):
            path = output / _folder_name(asking, problems) if in_grid else output
            if (same := plans.get(path)) is None:
                plans[path] = planner.plan(asking, problems, path)
            elif (same.asking, same.problems) != (asking, problems):
                raise InputError(
                    f"Two different runs would share the folder {path}; "
                    "give each model and each dataset a name of its own."
                )
    for plan in plans.values():
        if stored := stored_identity(plan.path):
            refuse_other_run(plan.path, stored, plan.identity)
        _refuse_unlike(plan, planner.neighbours)
    return list(plans.values())


def _datasets(arguments: Mapping[str, Any]) -> list[Problems]:
    given = arguments["dataset"]
    found: dict[str, Problems] = {}
    for each in given if _is_list_of_datasets(given) else [given]:
        for dataset in STANDARD if _is_standard(each) else [each]:
            problems = Problems(dataset, arguments["split"], arguments["examples"])
            found.setdefault(problems.short_name, problems)
    return list(found.values())


def _asking_settings(arguments: Mapping[str, Any]) -> list[list[AskingSettings]]:
    """For each model, the settings of each strategy and seed."""
    models, strategies, seeds = (_values(arguments, name) for name in ("model", "strategy", "seed"))
    others = [*(arguments["roles"] or {}).values(), *filter(None, [arguments["fallback_model"]])]
    shared = {
        **arguments,
        "prices": _prices(arguments["price"], list(map(label_of, models + others))),
    }
    ways = _ways_of_asking(strategies, arguments["options"] or {}, arguments["roles"] or {})
    found = []
    for model in models:
        own = {"model": model}
        if is_local(model) and not all(map(is_local, models)):
            own["base_url"] = None  # it is meant for the others
        combinations = (shared | own | way | {"seed": seed} for way, seed in product(ways, seeds))
        found.append(list(map(AskingSettings.from_arguments, combinations)))
    return found


def _ways_of_asking(
    strategies: Sequence[Any], options: Mapping[str, Any], roles: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """Each strategy with the options and roles that it has. One that none has is left to fail."""
    kinds = [STRATEGIES[STRATEGIES.admit(s)] if isinstance(s, str) else None for s in strategies]
    fields = [kind.model_fields.items() if kind else () for kind in kinds]
    known_options = [{field.alias or name for name, field in own} for own in fields]
    known_roles = [set((kind or each).roles) for kind, each in zip(kinds, strategies, strict=True)]

    def share(given: Mapping[str, Any], known: list[set[str]], index: int) -> dict[str, Any]:
        foreign = set().union(*known) - known[index]
        return {key: given[key] for key in given if key.replace("-", "_") not in foreign}

    return [
        {
            "strategy": strategy,
            "options": share(options, known_options, index),
            "roles": share(roles, known_roles, index),
        }
        for index, strategy in enumerate(strategies)
    ]


def _prices(given: Any, labels: Iterable[str]) -> dict[str, Price]:
    """The user's prices by model. A price without a model's name is for the only model."""
    known = list(dict.fromkeys(labels))
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        if len(known) > 1:
            raise InputError(
                f'Say which model the price is for, as in `price={{"{known[0]}": "1.25,10"}}`.'
            )
        given = {known[0]: given}
    prices = {name if name in known else label_of(name): Price.read(given[name]) for name in given}
    if unknown := prices.keys() - known:
        raise InputError(f"`price=` names {min(unknown)}, which is none of {', '.join(known)}.")
    return prices


def _folder_name(asking: AskingSettings, problems: Problems) -> str:
    strategy = asking.strategy_name
    if not isinstance(asking.strategy, str):  # objects of one class differ only in their options
        strategy += f"-{digest(asking.method.model_dump(mode='json'))[:8]}"
    return run_name(label_of(asking.model), problems.short_name, strategy, asking.seed)


def _refuse_unlike(plan: Plan, neighbours: Mapping[Path, Mapping[str, Any]]) -> None:
    own = plan.identity
    for folder, stored in neighbours.items():
        for key in _COMPARABLE if stored["dataset"] == own["dataset"] else ():
            if stored.get(key) != own.get(key):
                raise InputError(
                    f"The grid's runs on {own['dataset']} must be comparable, but {folder.name} "
                    f"has the {key} {stored.get(key)!r:.200}, not {own.get(key)!r:.200}; "
                    "give the same, or choose another `output=`."
                )
