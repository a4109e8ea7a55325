"""The results table as cells and charts, for the page, the terminal and the table files."""

from collections.abc import Collection, Sequence

from text2opt.models.prices import dollars
from text2opt.reports import formats
from text2opt.reports.charts import Chart, cost_chart
from text2opt.reports.formats import Cell, Figures, Share, Table
from text2opt.reports.results_table import Figure, ResultsTable
from text2opt.reports.stats import SIGNIFICANCE, mean_of


def shown_table(results: ResultsTable, best: str = "Bold") -> Table:
    """The table as people read it. `best` is what its note calls the sign of a significant lead."""
    has_seeds = any(figure and figure.seeds > 1 for figure in _figures(results))
    has_costs = any(row.cost is not None for row in results.rows)
    header = ["Model", *(column.heading for column in results.columns)]
    header += ["Seeds"] * has_seeds + ["Cost per 1,000"] * has_costs
    rows: list[Sequence[Cell]] = []
    for position, row in enumerate(results.rows):
        figures = [column.figures[position] for column in results.columns]
        counts = sorted({figure.seeds for figure in figures[: len(results.benchmarks)] if figure})
        seeds = Figures(" to ".join(map(str, counts[:1] + counts[1:][-1:])))
        cost = Figures(dollars(row.cost and 1000 * row.cost) if row.by_seed else "-")
        rows.append([row.label, *map(_cell, figures), *[seeds] * has_seeds, *[cost] * has_costs])
    problems: list[Cell] = ["Problems", *(column.problems for column in results.columns)]
    rows.append([*problems, *[None] * (has_seeds + has_costs)])
    measure = "Score" if results.has_scores else "Accuracy"
    note = " ".join(_notes(results, best, has_costs=has_costs))
    return Table("results", f"{measure} by benchmark (%)", header, rows, note, has_footer=True)


def data_table(results: ResultsTable) -> Table:
    """The same figures unrounded, each in a cell of its own."""
    header = ["Model", *(column.heading for column in results.columns)]
    for part in ("sd", "seeds", "problems", "best"):
        header += [f"{column.heading} {part}" for column in results.columns]
    rows: list[Sequence[Cell]] = []
    for position, row in enumerate(results.rows):
        parts = [
            (Share(each.mean), each.spread, each.seeds, each.problems, int(each.is_best))
            if (each := column.figures[position])
            else (None,) * 5
            for column in results.columns
        ]
        cost = None if row.cost is None else 1000 * row.cost
        rows.append(
            [row.label, *(cell for part in zip(*parts, strict=True) for cell in part), cost]
        )
    return Table("results", "Results", [*header, "USD per 1,000 answers"], rows)


def results_texts(results: ResultsTable, stem: str, names: Collection[str]) -> dict[str, str]:
    """The table alone, in each of the named formats, by file name."""
    texts = {
        "markdown": ("md", formats.markdown([shown_table(results)])),
        "latex": ("tex", formats.latex([shown_table(results)])),
        "csv": ("csv", formats.comma_separated(data_table(results))),
    }
    return {f"{stem}.{suffix}": text for name, (suffix, text) in texts.items() if name in names}


def terminal_text(results: ResultsTable) -> str:
    """The table in aligned columns, with its note."""
    return formats.plain(shown_table(results, best="A star"))


def cost_charts(results: ResultsTable) -> list[tuple[Chart, str]]:
    """The rows' accuracy against dollars and against tokens, each with a note on what it omits.

    Accuracy is the micro average, so only rows that have every benchmark are set side by side.
    """
    rows, measure = results.rows, "Score" if results.has_scores else "Accuracy"
    whole = {
        position: found
        for position, row in enumerate(rows)
        if len(row.scores) == len(results.benchmarks)
        and (found := mean_of([s for scores in row.scores.values() for s in scores.values()]))
    }
    costs = {n: (1000 * c, whole[n]) for n in whole if (c := rows[n].cost) is not None}
    tokens = {n: (count, whole[n]) for n in whole if (count := rows[n].tokens)}

    def note(plotted: Collection[int], unknown: str) -> str:
        omitted = {
            unknown: [rows[n].name for n in whole if n not in plotted],
            "Not run on every benchmark": [r.name for n, r in enumerate(rows) if n not in whole],
        }
        lines = [f"{why}: {'; '.join(names)}." for why, names in omitted.items() if names]
        return " ".join(["Micro average."] * (len(results.benchmarks) > 1) + lines)

    by_cost = cost_chart(f"{measure} against cost", "US dollars per 1,000 answers", costs, "$")
    by_tokens = cost_chart(f"{measure} against tokens used", "Mean tokens per answer", tokens)
    charts = [(by_cost, note(costs, "Cost unknown"))] if by_cost else []
    if by_tokens and len(tokens) > 1:
        charts.append((by_tokens, note(tokens, "Tokens not counted")))
    return charts


def _cell(figure: Figure | None) -> Figures:
    if figure is None:
        return Figures("-")
    spread = f"{100 * (figure.spread or 0):.1f}"
    text = f"{100 * figure.mean:.1f}" + f" ± {spread}" * (spread != "0.0")
    return Figures(text + "†" * figure.is_partial, figure.is_best)


def _figures(results: ResultsTable) -> list[Figure | None]:
    return [figure for column in results.columns for figure in column.figures]


def _notes(results: ResultsTable, best: str, *, has_costs: bool) -> list[str]:
    figures = list(filter(None, _figures(results)))
    protocols = sorted({benchmark.protocol for benchmark in results.benchmarks})
    notes = {
        f"{best} marks a lead over every other row that is significant "
        f"(paired test over problems, p < {SIGNIFICANCE}).": len(results.rows) > 1,
        "± is the standard deviation over seeds, and is left out where they agree.": any(
            figure.seeds > 1 for figure in figures
        ),
        "The macro average weighs each benchmark the same, and the micro average each problem.": (
            len(results.columns) > len(results.benchmarks)
        ),
        "† Scored on only some of the column's problems.": any(f.is_partial for f in figures),
        "The edition follows @.": any("@" in heading for heading in results.benchmarks.values()),
        "Own labels came with the replies, so their edition is not known.": any(
            benchmark.has_own_labels for benchmark in results.benchmarks
        ),
        "The cost is for 1,000 answers, in US dollars.": has_costs,
        f"Protocol: {', '.join(protocols)}.": bool(protocols),
    }
    return [note for note, applies in notes.items() if applies]
