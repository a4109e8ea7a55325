import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from text2opt.cli import asking, options
from text2opt.errors import InputError

_COUNT, _SCORE = click.IntRange(min=1), click.IntRange(0, 100)


@click.command()
@click.argument("family", required=False, help="A family, or a group: all, composed or scale.")
@click.option("-n", "count", type=_COUNT, default=10, help="Problems per family.")
@click.option("--size", default="small", help="small or large.")
@click.option("--seed", default=42, help="Seed 0 gives the bundled problems.")
@click.option("--split", default="train", help="Whose wording to use: train or test.")
@click.option("--level", help="For composed: a level from 1 to 5, or a range such as 1..3.")
@click.option(
    "--form", default="text", help="text, or bind or plan, which have a hidden instance for RL."
)
@options.pairs("--params", form="NAME=VALUE", help="As in --list. May be repeated.")
@options.output("A new .jsonl or .parquet file. Default: standard output.")
@click.option("--workers", type=_COUNT, help="Default: one per core.")
@options.ray
@click.option("--description/--no-description", default=True, help="Write each problem in words.")
@click.option(
    "--describe-with", metavar="PROVIDER/NAME", help="A model that words each problem afresh."
)
@asking.base_url
@asking.max_tokens
@click.option(
    "--max-ambiguity",
    type=_SCORE,
    default=20,
    help="Reject wording that the model scores above this.",
)
@click.option(
    "--min-realism", type=_SCORE, default=0, help="Reject wording that the model scores below this."
)
@click.option(
    "--list", "list_families", is_flag=True, help="Show the families and their parameters."
)
@click.pass_context
def generate(
    context: click.Context,
    family: str | None,
    count: int,
    size: str,
    seed: int,
    split: str,
    level: str | None,
    form: str,
    params: dict[str, str],
    output: Path | None,
    workers: int | None,
    ray: str | None,
    description: bool,
    describe_with: str | None,
    base_url: str | None,
    max_tokens: int | None,
    max_ambiguity: int,
    min_realism: int,
    list_families: bool,
) -> None:
    """Make fresh problems with proved labels.

    The same options always give the same bytes, except for what a model writes. Its replies are
    kept in OUTPUT.calls, so run the same command again to resume.
    """
    from text2opt.benchmarks.forms import check_form, in_form
    from text2opt.benchmarks.generated import generated_rows, save_rows
    from text2opt.cli.tables import save_table
    from text2opt.files.table_writer import check_new_table, write_jsonl
    from text2opt.generation.outcomes import ShortfallError
    from text2opt.generation.parallel import open_workers
    from text2opt.generation.recipe import recipes

    if list_families:
        print("\n".join(_listing(family)))
        return
    if family is None:
        raise InputError("Name a family; --list shows them.")
    wanted = recipes(family, split, size, seed, params | {"level": level} if level else params)
    check_form(form, "text")
    if form != "text" and (describe_with or not description):
        raise InputError(f"--form {form} cannot go with --describe-with or --no-description.")
    if output:
        check_new_table(output)
    total = count * len(wanted)
    pool = context.with_resource(open_workers(workers, ray))
    made, shortfall = 0, None
    if describe_with is None:
        if base_url or max_tokens is not None:
            raise InputError("--base-url and --max-tokens are for the model of --describe-with.")
        source = generated_rows(wanted, count, pool, described=description)
    elif output is None or not description:
        raise InputError("--describe-with needs --output, and cannot go with --no-description.")
    else:
        from text2opt.commands.describing import described_rows
        from text2opt.generation.rewriting import RewriteSettings

        settings = RewriteSettings(describe_with, base_url, max_tokens, max_ambiguity, min_realism)
        calls = output.with_name(f"{output.name}.calls")
        source = described_rows(wanted, count, pool, settings, calls)

    def rows() -> Iterator[dict[str, Any]]:
        """Ends early rather than fail, so that the problems made so far are saved."""
        nonlocal made, shortfall
        try:
            for row in source:
                made += 1
                yield in_form(row, form)
        except ShortfallError as error:
            shortfall = error

    if output is None:
        write_jsonl(rows(), sys.stdout.buffer)
    else:
        with closing(source):
            save_table(save_rows, rows(), total, output)
        if not made:
            output.unlink()
    if shortfall:
        raise ShortfallError(f"Made only {made} of {total} problems: {shortfall}.")
    print(f"Made {made} certified problems.", file=sys.stderr)


def _listing(only: str | None) -> Iterator[str]:
    from text2opt.generation.composed.family import ComposedFamily
    from text2opt.generation.families import FAMILIES, get_family
    from text2opt.generation.recipe import recipes
    from text2opt.generation.rules.family import RuleFamily

    names = (
        [recipe.family for recipe in recipes(only, "train", "small", 0, {})] if only else FAMILIES
    )
    for name in names:
        family = get_family(name)
        yield f"{name}: {family.summary}"
        is_composed = isinstance(family, ComposedFamily)
        if is_composed or not isinstance(family, RuleFamily):
            for param, (least, most) in family.limits.items():
                tiers = (f"{size} {s[param][0]}..{s[param][1]}" for size, s in family.sizes.items())
                yield f"  {param}: {least}..{most} ({', '.join(tiers)})"
        if isinstance(family, RuleFamily):
            yield f"  rules: none, or any of {','.join(family.rules_by_name)}"
            yield from ["  level: 1..5"] * is_composed
            continue
        yield f"  rules: none, or any of {','.join(family.program.side_rules)}"
        scenarios = (*family.wording.scenarios("train"), *family.wording.scenarios("test"))
        yield f"  scenario: {', '.join(scenarios)}"
        yield f"  layout: {', '.join(family.layouts)}"
