"""`text2opt report`: from run folders to one page, and to tables."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from text2opt.analysis.causes import Cause
from text2opt.benchmarks.remarks import remark_lines
from text2opt.commands.grade import Progress, no_progress
from text2opt.commands.traces import keyed_traces
from text2opt.errors import InputError, Text2OptError
from text2opt.files.memory_tables import MemoryTable
from text2opt.grading.settings import GradingSettings
from text2opt.models.replay import CALLS
from text2opt.reports import formats, tables
from text2opt.reports.charts import Chart, accuracy_chart, gap_chart
from text2opt.reports.comparison import UNLIKE_MACHINES, Comparison, compare, mark_unlike_machines
from text2opt.reports.diagnoses import Diagnoses
from text2opt.reports.listing import CompressedTexts, listing
from text2opt.reports.pages import render_page
from text2opt.reports.problems import ProblemFinder, find_types
from text2opt.reports.results_table import ResultsTable
from text2opt.reports.results_text import cost_charts, results_texts, shown_table, terminal_text
from text2opt.reports.study import Study
from text2opt.runs.loading import read_runs
from text2opt.runs.run import Run

_SECONDS_TO_BUILD_A_MODEL = 10.0
_ERRORS_SHOWN = 12
_RULES_SHOWN_FOR_A_RUN = 8
_NAME_START, _NAME_END = 8, 18
_SETTINGS_SHOWN = (
    *("model", "strategy", "strategy_options", "framework", "samples", "temperature"),
    *("max_tokens", "reasoning_effort", "seed", "responses_file", "dataset", "split"),
    *("dataset_fingerprint", "protocol", "timeout", "versions"),
)


class Report:
    """A report on run folders, which `text2opt.report` makes and writes.

    `studies` has each run with its figures, in the order given, and `comparisons` tests each
    against the first that has its problems. `results` is the table of models against benchmarks.
    `faults` has a message for each folder that was left out, `notices` has warnings, and `written`
    lists the files.
    """

    def __init__(
        self,
        folders: Iterable[Path],
        settings: GradingSettings,
        dataset: str | Path | MemoryTable | None = None,
    ) -> None:
        runs, self.faults = read_runs(folders)
        self.notices: list[str] = []
        self.studies: list[Study] = []
        self.written: list[Path] = []
        self._settings, self._texts = settings, CompressedTexts()
        finder = ProblemFinder(dataset)
        for run in runs:
            try:
                self._add(run, finder)
            except InputError as error:
                self.faults.append(str(error))
        if mark_unlike_machines(self.studies):
            self.notices.append(UNLIKE_MACHINES)
        marks = {study.run.name: study.marks for study in self.studies}
        self.results = ResultsTable((study.run for study in self.studies), marks)
        _shorten_names(self.studies, self.results)
        self.comparisons: list[Comparison] = []
        baselines = self.studies[:1]
        for other in self.studies[1:]:
            if found := next(filter(None, (compare(each, other) for each in baselines)), None):
                self.comparisons.append(found)
                continue
            baselines.append(other)
            if not self.results.is_grid:
                self.notices.append(
                    f"{other.run.name} shares no scored problem with {baselines[0].run.name}, "
                    "so they are not compared."
                )

    def __repr__(self) -> str:
        """The scores, the comparisons and the files that were written."""
        lines = [terminal_text(self.results)] if self.results.has_breakdown else []
        lines += [] if self.results.is_grid else self._score_lines()
        if count := self.unanalysed:
            lines.append(f"Add `analyse=True` to compare models with the reference's ({count:,}).")
        return "\n".join([*lines, *(f"Wrote {file}" for file in self.written)])

    def _score_lines(self) -> list[str]:
        lines = []
        for study in self.ranked:
            score = study.score
            figures = score and f"{score.value:.1%} ({score.low:.1%} to {score.high:.1%})"
            if study.by_size and study.accuracy:
                figures = f"score {figures}, accuracy {study.accuracy.value:.1%}"
            edition = f" on {study.run.benchmark}" if "@" in str(study.run.benchmark) else ""
            lines.append(f"{study.label}: {figures or 'no reply was scored'}{edition}")
        return lines + [
            f"{pair.other.label} against {pair.baseline.label}: "
            f"{100 * pair.difference.value:+.1f} points on {pair.difference.problems:,} shared, "
            f"p = {pair.p_value:.2g}"
            for pair in self.comparisons
        ]

    @property
    def ranked(self) -> list[Study]:
        """The studies from the highest score to the lowest. In a grid, benchmark by benchmark."""
        ranked = sorted(self.studies, key=lambda study: -study.score.value if study.score else 1)
        is_grid = self.results.is_grid
        return sorted(ranked, key=lambda study: self.results.editions(study.run) * is_grid)

    def _add(self, run: Run, finder: ProblemFinder) -> None:
        problems, notice = finder.problems(run)
        study = Study(run, problems)
        has_traces = run.replies and (run.path / CALLS).exists()
        traces = keyed_traces(run.path) if has_traces else ()
        study.traces = {key: self._texts.add(trace) for key, trace in traces}
        self.studies.append(study)
        self.notices += [notice] if notice else []
        answered = [r.key for results in run.scored.values() for r in results]
        if lacking := sum(key not in run.replies for key in answered):
            self.notices.append(f"{run.name}: the folder lacks {lacking:,} of the replies.")

    def analyse(self, progress: Progress = no_progress) -> None:
        """Run the programs that need it again, to compare their models with the reference's."""
        Diagnoses.analyse([study.diagnoses for study in self.studies], self._settings, progress)

    @property
    def unanalysed(self) -> int:
        """How many replies `analyse` would give their first diagnosis."""
        return sum(study.diagnoses.pending for study in self.studies)

    @property
    def has_causes(self) -> bool:
        """Whether to show counts of causes. Before any analysis, they would mislead."""
        found = {each.cause for study in self.studies for each in study.diagnoses.found.values()}
        is_settled = not any(study.causes["failed"][Cause.UNKNOWN] for study in self.studies)
        return bool(found - {Cause.EXECUTION} or (found and is_settled))

    @property
    def is_judged_by_plan(self) -> bool:
        """Whether a checker judged every reply, so that there are no models to compare."""
        return all(r.checked_by == "plan" for study in self.studies for r in study.run.results)

    def files(self, stem: str, table_formats: Collection[str] = ()) -> dict[str, bytes]:
        """The page, and the tables in `table_formats`, under file names that start with `stem`."""
        self._find_types()
        files = {f"{stem}.html": self._page()}
        if not table_formats:
            return files
        summary = tables.summary_tables(self.ranked, self.comparisons)
        note = f"Problems: {'; '.join(self.results.benchmarks.values())}."
        noted = [shown_table(self.results), *(table._replace(note=note) for table in summary)]
        texts = results_texts(self.results, f"{stem}-results", table_formats)
        if "markdown" in table_formats:
            texts[f"{stem}-tables.md"] = formats.markdown(noted)
        if "latex" in table_formats:
            texts[f"{stem}-tables.tex"] = formats.latex(noted)
        if "csv" in table_formats:
            editions = {study.label: self.results.editions(study.run) for study in self.studies}
            for table in (*summary, tables.replies_table(self.studies)):
                whole = tables.with_editions(table, editions)
                texts[f"{stem}-{table.name}.csv"] = formats.comma_separated(whole)
        return files | {name: text.encode() for name, text in texts.items()}

    def _find_types(self) -> None:
        """This is left until they are needed, since `analyse` finds most types on its way."""
        problems = (problem for study in self.studies for problem in study.problems.values())
        try:
            find_types(problems, replace(self._settings, timeout=_SECONDS_TO_BUILD_A_MODEL))
        except Text2OptError as error:
            self.notices.append(f"Problem types are not shown. {error}")

    def _page(self) -> bytes:
        studies = self.ranked
        errors = sum((s.common_errors for s in studies), Counter[tuple[str, str, str, str]]())
        rules = sum((study.broken_rules for study in studies), Counter[tuple[str, str]]())
        worst = {
            rule for s in studies for rule, _ in s.broken_rules.most_common(_RULES_SHOWN_FOR_A_RUN)
        }
        pairs = (compare(lower, higher) for higher, lower in combinations(studies, 2))
        return render_page(
            "report.html.jinja",
            script="report.js",
            report=self,
            studies=studies,
            results=shown_table(self.results)
            if len(studies) > 1 or self.results.has_breakdown
            else None,
            row_colours=_row_colours(self.results, studies),
            cost_charts=cost_charts(self.results),
            marks=list(dict.fromkeys(mark for study in studies for mark in study.marks)),
            measure=tables.measure(studies),
            verdicts=tables.verdicts_seen(studies),
            breakdowns={
                heading: groups
                for aspect, heading in tables.ASPECTS.items()
                if (groups := tables.breakdown(studies, aspect))
            },
            charts=list(filter(None, _charts(studies))),
            gap_chart=gap_chart([study.by_size for study in studies]),
            errors=[error for error, _ in errors.most_common(_ERRORS_SHOWN)],
            rules=[rule for rule, _ in rules.most_common() if rule in worst],
            settings=_settings_shown(studies),
            listing=listing(studies, filter(None, pairs), self._texts),
            chunks=self._texts.chunks(),
        )


def _shorten_names(studies: list[Study], results: ResultsTable) -> None:
    """Leave out the middle of each long name, unless it would then look like another.

    In a grid the middle is what differs, so a run goes by its row, its benchmark and its seed.
    """

    def shortened(run: Run) -> str:
        if len(run.name) <= _NAME_START + _NAME_END + 1:
            return run.name
        if results.is_grid and "seed" in run:
            model = results.row_of(run).name.rpartition("/")[2]
            return f"{model}, {results.editions(run)}, seed {run['seed']}"
        return f"{run.name[:_NAME_START]}…{run.name[-_NAME_END:]}"

    short = [shortened(study.run) for study in studies]
    uses = Counter(short)
    for study, name in zip(studies, short, strict=True):
        study.short_name = name if uses[name] == 1 else study.run.name


def _row_colours(results: ResultsTable, studies: list[Study]) -> list[int]:
    """A row that is one run has that run's colour."""
    names = [study.run.name for study in studies]
    own = [names.index(row.runs[0].name) for row in results.rows]
    return list(range(len(own))) if results.is_grid else own


def _settings_shown(studies: list[Study]) -> dict[str, list[str]]:
    def shown(value: object) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{key} {item}" for key, item in value.items())
        return "" if value is None else str(value)

    rows = {key: [shown(study.run.get(key)) for study in studies] for key in _SETTINGS_SHOWN}
    rows["dataset"] = [shown(study.run.benchmark) for study in studies]
    rows["machine"] = ["; ".join(map(str, study.machines)) for study in studies]
    rows["remarks"] = ["; ".join(remark_lines(study.run.summary)) for study in studies]
    return {key.replace("_", " "): values for key, values in rows.items() if any(values)}


def _charts(studies: list[Study]) -> list[Chart | None]:
    tokens = [study.accuracy_against(study.tokens) for study in studies]
    lengths = [[] if study.tokens else study.accuracy_against(study.lengths) for study in studies]
    bands = "in bands of problems"
    return [
        accuracy_chart("pass@k", "Samples, k", [s.pass_at_k for s in studies], counts=True),
        accuracy_chart("Repair", "Rounds", [study.repair for study in studies], counts=True),
        accuracy_chart("Accuracy against tokens", f"Tokens per answer, {bands}", tokens),
        accuracy_chart("Accuracy against length", f"Characters per reply, {bands}", lengths),
    ]
