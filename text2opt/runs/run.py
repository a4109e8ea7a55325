"""A run, as `grade` and `run_eval` return it and as `load_run` reads it from its folder.

Results and replies are read on first use, and so are the modules that read them. Grading therefore
starts quickly, and its memory does not grow with the number of replies.
"""

import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from text2opt.benchmarks.loading import IN_MEMORY, benchmark_name, stream_rows
from text2opt.benchmarks.sources import with_edition
from text2opt.errors import Text2OptError
from text2opt.grading.scores import Scores
from text2opt.grading.tallies import LEFT_OUT
from text2opt.intervals import accuracy_text, score_text
from text2opt.runs.folder import DATASET_COPY
from text2opt.runs.results import Key

if TYPE_CHECKING:
    from pandas import DataFrame  # type: ignore[import-untyped]

    from text2opt.grading.stored_results import StoredResult
    from text2opt.runs.marks import Mark
    from text2opt.runs.reading import StoredReply


class Run(dict[str, Any]):
    """One model's graded replies. As a dict it is the run's summary: `run["verdicts"]`.

    Attributes:
        path: The run's folder.
        name: What reports call the run.
        finished: False if the run was interrupted.
    """

    def __init__(self, path: Path, summary: Mapping[str, Any], *, finished: bool = True) -> None:
        super().__init__(summary)
        self.path, self.finished = path, finished
        self.name = os.path.basename(os.path.abspath(path))

    @property
    def summary(self) -> dict[str, Any]:
        """The scores and the settings, as a plain dict."""
        return dict(self)

    @property
    def accuracy(self) -> float | None:
        """The share of correct replies, in which each problem weighs the same."""
        return self.get("accuracy")

    @property
    def stderr(self) -> float | None:
        """The standard error of the accuracy."""
        return self.get("stderr")

    @property
    def score(self) -> float | None:
        """The mean score. It equals the accuracy, except on `scale`."""
        return self.get("score")

    @property
    def cost(self) -> float | None:
        """What its answers cost in US dollars, or None if that is unknown."""
        cost: float | None = self.get("usage", {}).get("cost")
        return cost

    @cached_property
    def results(self) -> "list[StoredResult]":
        """A `StoredResult` for each reply."""
        from text2opt.runs.reading import read_results

        return list(read_results(self.path, finished=self.finished).values())

    @property
    def failures(self) -> "list[StoredResult]":
        """The results that count as wrong."""
        return [each for results in self.scored.values() for each in results if not each.correct]

    @cached_property
    def replies(self) -> "dict[Key, StoredReply]":
        """Each reply under its result's `key`, with its `text` and its row's other `fields`."""
        from text2opt.runs.reading import read_replies

        return dict(read_replies(self.path, finished=self.finished))

    @cached_property
    def scored(self) -> "dict[str, list[StoredResult]]":
        """The results that count towards accuracy, by problem."""
        problems = defaultdict(list)
        for result in self.results:
            if result.verdict not in LEFT_OUT:
                problems[result.id].append(result)
        return dict(problems)

    @cached_property
    def shares(self) -> dict[str, float]:
        """For each scored problem, the share of its samples that are correct."""
        return {id: sum(r.correct for r in each) / len(each) for id, each in self.scored.items()}

    @cached_property
    def figures(self) -> dict[str, Any]:
        """Accuracy, pass@k and the counts of verdicts, computed from the results."""
        return Scores(result.row for result in self.results).metrics()

    @cached_property
    def marks(self) -> "list[Mark]":
        """Why the score cannot be set beside an ordinary run's, each as a label and a meaning."""
        from text2opt.runs.marks import marks_of

        rows = [*(r.row for r in self.results), *(r.fields for r in self.replies.values())]
        return marks_of(self, rows, complete=self.finished and self.figures["complete"])

    @property
    def dataset(self) -> str | Path | None:
        """What `load_benchmark` takes to give the run's problems, if it had a dataset."""
        name: str | None = self.get("dataset")
        return self.path / DATASET_COPY if name == IN_MEMORY else name

    @property
    def benchmark(self) -> str | None:
        """The dataset's name, with its edition if it has editions, as in "nl4opt@sirl"."""
        name: str | None = self.get("dataset")
        return name and with_edition(benchmark_name(name) or name)

    def to_pandas(self) -> "DataFrame":
        """A row for each reply: run, model, dataset, seed, family, its result and its text."""
        import pandas

        settings = {name: self.get(name) for name in ("model", "dataset", "strategy", "seed")}
        families, rows = self._families(), []
        for result in self.results:
            text, fields = self.replies.get(result.key, (None, dict[str, Any]()))
            family = result.category or families.get(result.id)
            family = family or fields.get("category") or fields.get("family")
            first = {"run": self.name, **settings, "family": family}
            last = {"correct": result.correct, "score": result.score, "response": text}
            rows.append(first | result.row | first | last)
        return pandas.DataFrame(rows).drop(columns="category", errors="ignore")

    def _families(self) -> dict[str, str]:
        """From the dataset, for a run whose results do not name them."""
        if self.dataset and all(result.category is None for result in self.results):
            with suppress(Text2OptError):
                rows = stream_rows(self.dataset, self["split"])
                return {row["id"]: row["category"] for row in rows}
        return {}

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r}, accuracy={self.accuracy}, verdicts={self.get('verdicts')})"

    def _repr_html_(self) -> str:
        return Runs({self.name: self})._repr_html_()


class Runs(dict[str, Run]):
    """Several runs by name. `grade` returns one, keyed by model, for the replies of several."""

    def to_pandas(self) -> "DataFrame":
        """The rows of `Run.to_pandas` for all the runs."""
        import pandas

        return pandas.concat([run.to_pandas() for run in self.values()], ignore_index=True)

    def _repr_html_(self) -> str:
        from html import escape

        columns = [_overview(name, run) for name, run in self.items()]
        rows = (
            f"<tr><th>{escape(heading)}</th>"
            + "".join(f"<td>{escape(column.get(heading, ''))}</td>" for column in columns)
            + "</tr>"
            for heading in dict.fromkeys(heading for column in columns for heading in column)
        )
        # The classes keep a notebook from reading dollar signs in the text as formulas.
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'


def _overview(name: str, run: Run) -> dict[str, str]:
    cells = {"run": name, **{key: run.get(key) for key in ("model", "strategy")}}
    cells["dataset"] = run.benchmark
    if run.accuracy is not None:
        cells["accuracy"] = accuracy_text(run)
    if run.score != run.accuracy:
        cells["score"] = score_text(run)
    cells["marks"] = ", ".join(mark.label for mark in run.marks) or None
    cells |= {"problems": run["problems"], **run["verdicts"]}
    return {heading: str(cell) for heading, cell in cells.items() if cell is not None}
