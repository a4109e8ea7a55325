"""Generated problems as rows, and as files."""

import hashlib
import inspect
import json
from collections.abc import Generator, Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from text2opt.benchmarks.rows import DIFFICULTY, FORMAT_VERSION, make_row
from text2opt.benchmarks.rule_rows import rule_row
from text2opt.errors import InputError
from text2opt.files.table_writer import Rows, write_table
from text2opt.generation.families import get_family
from text2opt.generation.family import Family
from text2opt.generation.parallel import Workers, ordered_map
from text2opt.generation.problems import Problem, generate
from text2opt.generation.program import standalone
from text2opt.generation.recipe import Recipe
from text2opt.generation.rewriting import Rewrite
from text2opt.generation.rules.family import RuleFamily
from text2opt.labels import Label
from text2opt.problem import COLUMNS, Reference, Row

_MESSAGES = pa.list_(pa.struct({"role": pa.string(), "content": pa.string()}))
_TYPES = {"prompt": _MESSAGES, "objective": pa.float64()}
_SCHEMA = pa.schema({column: _TYPES.get(column, pa.string()) for column in COLUMNS})


def generated_rows(
    recipes: Iterable[Recipe], count: int, workers: Workers = 1, *, described: bool = True
) -> Generator[Row, None, None]:
    """Yield the first `count` problems of each recipe as rows, with text if `described`."""
    for recipe in recipes:
        if isinstance(get_family(recipe.family), RuleFamily):
            if not described:
                raise InputError(f"The rules of {recipe.family} exist only in its description.")
            few = min(workers, count) if isinstance(workers, int) else workers
            yield from ordered_map(partial(rule_row, recipe), range(count), few)
        else:
            for problem in generate(recipe, count, workers):
                yield problem_row(problem, described=described)


def problem_row(problem: Problem, *, described: bool = True, rewrite: Rewrite | None = None) -> Row:
    """Make the row of `problem`, with the text of any `rewrite`, or none unless `described`."""
    recipe = problem.recipe
    twin = Reference(Label((problem.twin_proof.value,)), json.dumps(problem.twin))
    notes = {
        "format_version": FORMAT_VERSION,
        "family": recipe.family,
        "size": recipe.size,
        "seed": recipe.seed,
        "params": {name: str(value) for name, value in sorted(recipe.params.items())},
        "attempt": problem.attempt,
        "scenario": problem.scenario,
        "layout": problem.layout,
        "side_rules": problem.side_rules,
        "proved_by": [problem.proof.proved_by, problem.proof.confirmed_by],
        "caught": problem.caught,
        "bind": {
            "description": problem.bind_description if described else "",
            "solution": problem.solution,
            "twins": [twin.to_dict()],
        },
    }
    if rewrite:
        notes["model_written"] = {
            "model": rewrite.model,
            "ambiguity": rewrite.ambiguity,
            "realism": rewrite.realism,
        }
    row = make_row(
        problem.id,
        rewrite.text if rewrite else problem.description,
        Reference(Label((problem.proof.value,)), notes=notes),
        category=recipe.family,
        data=json.dumps(problem.data),
        solution=standalone(problem.solution, problem.data),
    )
    return row if described else {**row, "description": "", "prompt": []}


def save_rows(rows: Rows, path: Path) -> None:
    """Write generated rows as Parquet or JSONL, by the file's ending."""
    remaining = iter(rows)
    first = list(islice(remaining, 1))
    has_difficulty = any(DIFFICULTY in row for row in first)
    schema = _SCHEMA.append(pa.field(DIFFICULTY, pa.int64())) if has_difficulty else _SCHEMA
    write_table(chain(first, remaining), path, schema=schema, group_size=256, compression_level=15)


def generator_fingerprint(families: Iterable[type] = ()) -> str:
    """Hash every source file that shapes generated rows, for use as a cache key.

    Give it the `families` in use, since those may lie outside the package.
    """
    package = Path(__file__).parents[1]
    files = [
        *package.glob("generation/**/*.py"),
        *package.glob("generation/**/*.jinja"),
        package / "problem.py",
        package / "prompts/__init__.py",
        *package.glob("prompts/*.jinja"),
        *package.glob("plans/*.py"),
        *package.glob("benchmarks/*rows.py"),
        *(package / f"benchmarks/{name}.py" for name in ("bind", "forms", "plan")),
        Path(__file__),
        *(file for family in families for file in _files_of(family)),
    ]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()[:16]


def _files_of(family: type) -> set[Path]:
    """The code and the wordings in the folders of a family and of those that it extends."""
    kinds = (kind for kind in family.__mro__ if issubclass(kind, Family) and kind is not Family)
    folders = {Path(inspect.getfile(kind)).parent for kind in kinds}
    return {
        file for folder in folders for end in ("py", "jinja") for file in folder.glob(f"*.{end}")
    }
