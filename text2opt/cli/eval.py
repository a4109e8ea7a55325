import sys
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from text2opt.cli import asking, options
from text2opt.errors import RESUME, InputError
from text2opt.strategies import STRATEGIES

if TYPE_CHECKING:
    from text2opt.commands.costs import Estimate
    from text2opt.runs.run import Runs

_CUTS = {
    "truncated": "Cut off at the token limit (see --max-tokens)",
    "limited": "Stopped by the model's context or a budget",
}
_CAUTIONS = _CUTS | {
    "refused": "Refused, and counted as wrong",
    "unsupported": "Unsupported here, and counted as wrong (results.jsonl has the remedies)",
}


def _prices(texts: tuple[str, ...]) -> str | dict[str, str] | None:
    named = {model: rates for model, _, rates in (text.rpartition("=") for text in texts)}
    if len(named) < len(texts) or ("" in named and len(named) > 1):
        raise InputError("Give --price once for each model, as MODEL=IN,OUT.")
    return named.get("", named or None)


@click.command("eval")
@asking.models
@options.run_folder
@asking.problems(grid=True)
@asking.strategy(default="direct", grid=True)
@asking.calls(grid=True)
@asking.framing
@click.option(
    "--oracle", is_flag=True, help="Let the label guide repairs. Marked: it is no fair score."
)
@click.option("--baseline", metavar="DIR", help="An earlier run to reuse as sample 0.")
@click.option("--dry-run", is_flag=True, help="Show the calls, tokens and likely cost, and stop.")
@click.option("--max-cost", type=float, metavar="DOLLARS", help="Stop at this cost in all.")
@options.repeated(
    "--price",
    read=_prices,
    metavar="[MODEL=]IN,OUT[,CACHED]",
    help="Dollars for a million tokens, in place of the listed price.",
)
@asking.provider()
@options.protocol
@options.running
@options.ray
def evaluate(output: Path, **keywords: Any) -> None:
    """Ask a model for each problem's program, and grade it.

    Repeat --model, --dataset, --strategy or --seed to run every combination into one folder.
    Every reply is saved as it arrives. Run the same command again to resume.
    """
    from text2opt.cli import display
    from text2opt.commands.evaluation import run_eval
    from text2opt.runs.run import Runs

    progress = partial(display.progress, label="Evaluating")
    made: Any = run_eval(output=output, **keywords, progress=progress)
    advice = RESUME + " If --max-cost stopped it, raise that." * bool(keywords["max_cost"])
    if keywords["dry_run"]:
        _show_estimates(made)
    elif isinstance(made, Runs):
        _finish_grid(made, output, advice)
    else:
        print(display.printable("\n".join(_remarks(made))), end="\n\n")
        is_in_grid = made.path != output.expanduser().absolute()
        display.finish(made, output / made.name if is_in_grid else output, advice)


def _show_estimates(estimates: "list[Estimate]") -> None:
    """A row for each model, and one for all."""
    from text2opt.cli.display import print_table, printable
    from text2opt.commands.costs import REPLY_TOKENS
    from text2opt.models.prices import dollars

    counts = ("answers", "calls", "input_tokens", "output_tokens")
    by_model = {e.model: [own for own in estimates if own.model == e.model] for e in estimates}
    table = [["model", "runs", "answers", "calls", "tokens in", "tokens out", "likely cost"]]
    for name, own in (by_model | ({"all": estimates} if len(by_model) > 1 else {})).items():
        sums = (f"{sum(getattr(each, count) for each in own):,}" for count in counts)
        cost = dollars(*(each.cost for each in own))
        table.append([printable(name), f"{len(own):,}", *sums, cost])
    print_table(table)
    if (most := sum(e.calls_if_failing for e in estimates)) > sum(e.calls for e in estimates):
        cost = dollars(*(each.cost_if_failing for each in estimates))
        print(f"That is if each program works at once. If none does: {most:,} calls, cost {cost}.")
    if any(each.calls_if_failing > each.answers for each in estimates):
        print("A strategy that branches on what the replies say may take more calls, or fewer.")
    for name, (first, *_) in by_model.items():
        basis = "as its stored replies do" if first.measured else "which is a guess"
        print(printable(f"A reply of {name} counts {first.reply_tokens:,} tokens, {basis}."))
    if any(not each.measured and each.reply_tokens == REPLY_TOKENS for each in estimates):
        print(
            "Reasoning can make it many times that; after a start with --max-cost it is measured."
        )
    if any(each.cost is None for each in estimates):
        print("For a price that is unknown, give --price.")
    print("Nothing was asked, and nothing written.")


def _finish_grid(runs: "Runs", output: Path, advice: str) -> None:
    """Print models against benchmarks, and exit with status 1 if any run is incomplete."""
    from text2opt.cli import display
    from text2opt.reports.results_table import ResultsTable
    from text2opt.reports.results_text import terminal_text

    print(display.printable(terminal_text(ResultsTable(runs.values()))))
    print(f"{len(runs):,} run{'s' * (len(runs) > 1)}: {_usage(*runs.values())}")
    for line in _cautions(runs):
        print(display.printable(line))
    print(f"Results: a folder for each run in {output}. For a page, run: text2opt report {output}")
    if incomplete := [run.path for run in runs.values() if not run["complete"]]:
        display.explain_incomplete(incomplete, advice)
        sys.exit(1)


def _cautions(runs: "Runs") -> Iterator[str]:
    """What may have lowered a model's scores, through no fault in its programs."""
    for model in dict.fromkeys(run["model"] for run in runs.values()):
        own = [run | run["verdicts"] for run in runs.values() if run["model"] == model]
        for key, meaning in _CAUTIONS.items():
            if count := sum(run.get(key, 0) for run in own):
                yield f"{model}: {meaning}: {count:,}"
        if ignored := sorted({name for run in own for name in run["ignored_settings"]}):
            yield f"{model}: Not taken by the model: {', '.join(ignored)}"
    yield from (f"{name}: {notice}" for name, run in runs.items() for notice in run["notices"])


def _usage(*summaries: Mapping[str, Any]) -> str:
    from text2opt.models.prices import dollars

    def total(name: str) -> int:
        return sum(summary["usage"].get(name, 0) for summary in summaries)

    def part(name: str, meaning: str) -> str:
        return f" ({total(name):,} {meaning})" if total(name) else ""

    return (
        f"{total('calls'):,} calls{part('discarded', 'more gave no usable reply')}, "
        f"{total('input_tokens'):,} tokens in{part('cached_tokens', 'cached')}, "
        f"{total('output_tokens'):,} out{part('reasoning_tokens', 'reasoning')}, "
        f"cost {dollars(*(summary['usage']['cost'] for summary in summaries))}"
    )


def _remarks(summary: Mapping[str, Any]) -> Iterator[str]:
    usage = summary["usage"]
    yield f"{summary['model']}, {summary['strategy']}: {_usage(summary)}"
    if usage["tokens_mean"] is not None:
        yield f"Tokens for an answer: {usage['tokens_mean']:,.0f} ± {usage['tokens_stdev']:,.0f}"
    yield from STRATEGIES[summary["strategy"]].describe(summary)
    if summary["oracle"]:
        yield "ORACLE RUN: the labels guided the repairs, so this is an upper bound, not a score."
    if curve := summary.get("solved_by_round"):
        yield "Solved by round: " + "  ".join(f"{share:.1%}" for share in curve)
    for model, count in summary["fallback"].items():
        yield f"Answered with the help of the fallback {model}: {count:,}"
    if summary["baseline"]:
        yield f"Reused from the baseline: {summary['reused']:,}"
    yield from (f"{meaning}: {summary[key]:,}" for key, meaning in _CUTS.items() if summary[key])
    if summary["ignored_settings"]:
        yield f"Not taken by the model: {', '.join(summary['ignored_settings'])}"
