"""The options of the commands that ask a model, named as the keywords of the Python functions."""

import json
from typing import Any

import click

from text2opt.cli import options
from text2opt.strategies import STRATEGIES


def _ids(texts: tuple[str, ...]) -> list[str] | None:
    return [id.strip() for id in ",".join(texts).split(",") if id.strip()] if texts else None


def _typed(text: str) -> object:
    try:
        return json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except ValueError:
        return text


def _axis(name: str, *, grid: bool, help: str, **settings: Any) -> options.Decorator:
    """An option that `eval` may repeat. It then gets a list, as `run_eval` does for a grid."""
    if not grid:
        return click.option(name, help=help, **settings)
    if "default" in settings:
        settings["default"] = [settings["default"]]
    return options.repeated(name, read=_one_or_list, help=f"{help} May be repeated.", **settings)


def _one_or_list(values: tuple[object, ...]) -> object:
    return list(values) if len(values) > 1 else values[0] if values else None


def _model(*, grid: bool) -> options.Decorator:
    help = "The provider is hf, vllm, openai, anthropic or replay."
    return _axis("--model", grid=grid, required=True, metavar="PROVIDER/NAME", help=help)


model, models = _model(grid=False), _model(grid=True)
max_tokens = click.option("--max-tokens", type=int, help="The longest reply, reasoning included.")
reasoning_effort = click.option("--reasoning-effort", help="Such as low, medium or high.")
base_url = click.option(
    "--base-url", metavar="URL", help="A compatible server. Its key is TEXT2OPT_API_KEY."
)


def problems(*, grid: bool = False) -> options.Decorator:
    """The options that choose the problems."""
    help = "A config, a benchmark, a Hub id or a path." + ' "standard" is the usual six.' * grid
    return options.together(
        _axis("--dataset", grid=grid, default="text2opt", help=help),
        options.split,
        options.repeated("--ids", read=_ids, metavar="ID,ID,...", help="Only these problems."),
        click.option("--limit", type=int, help="Only so many problems, sampled across families."),
    )


def strategy(default: str, *, grid: bool = False) -> options.Decorator:
    """The options that choose a strategy and its models."""
    return options.together(
        _axis(
            "--strategy", grid=grid, default=default, help=f"How to ask: {', '.join(STRATEGIES)}."
        ),
        options.pairs(
            "--role",
            "roles",
            form="ROLE=MODEL",
            help="Another model for one of the strategy's roles.",
        ),
        click.option(
            "--fallback-model",
            metavar="PROVIDER/NAME",
            help="Answers when the model is down. Marked.",
        ),
        click.option(
            "--samples",
            type=int,
            help="Replies for each problem.  [default: 1; 5 for best-of-k and vote]",
        ),
    )


def calls(*, grid: bool = False) -> options.Decorator:
    """The options that shape each call."""
    return options.together(
        options.pairs("--option", "-O", "options", help="An option of the strategy."),
        click.option("--temperature", type=float, help="[default: 0 for one sample, else 0.7]"),
        max_tokens,
        reasoning_effort,
        _axis("--seed", grid=grid, default=0, help="Each call's seed is derived from this."),
        click.option(
            "--framework",
            help="What to ask for, such as pulp, cpmpy or minizinc. `doctor` lists them all.",
        ),
        click.option("--prompts", metavar="DIR", help="A folder of templates that replace ours."),
        click.option("--call-budget", type=int, help="The most calls for one answer."),
        click.option(
            "--token-budget", type=int, help="The tokens after which an answer gets no call."
        ),
    )


framing = options.together(
    click.option("--system", metavar="TEXT", help="A system message for every call."),
    click.option("--few-shot", default=0, help="Worked examples to show, from the train split."),
    click.option("--examples", metavar="FILE", help="Problems with a `solution`, to show instead."),
)


def provider(concurrent: str = "API requests") -> options.Decorator:
    """The options for reaching a model. `concurrent` names what --concurrency counts."""
    return options.together(
        base_url,
        options.pairs(
            "--model-option",
            "-M",
            "model_options",
            read=_typed,
            help="Such as tensor_parallel_size=4.",
        ),
        click.option("--concurrency", default=32, help=f"{concurrent} under way at once."),
        click.option(
            "--request-timeout",
            default=900.0,
            help="Seconds to wait for a whole reply from an API.",
        ),
    )
