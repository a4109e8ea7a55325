"""`text2opt ablate`: ORMind as it is, under each switch, and as a single prompt."""

import csv
import io
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from text2opt.commands.asking.model_roles import open_model
from text2opt.commands.evaluation import run_eval
from text2opt.commands.grade import no_progress
from text2opt.commands.grid import asks_for_grid
from text2opt.errors import InputError
from text2opt.files.atomic_write import replacing
from text2opt.models.base import Model, ModelSettings
from text2opt.runs.grid import is_grid
from text2opt.runs.run import Run
from text2opt.strategies.ormind.options import SWITCHES

TABLE = "ablation.csv"
VARIANTS: dict[str, dict[str, Any]] = {
    "full": {},
    **{switch: {switch: True} for switch in SWITCHES},
    "standard": {"mode": "standard"},
}
_FAILURES = {
    "wrong": ("wrong_objective", "wrong_solution"),
    "no_optimum": ("no_optimum",),
    "error": ("no_code", "syntax_error", "runtime_error", "timeout", "resource_limit", "no_solve"),
}


def run_ablation(
    model: str | Model,
    output: str | Path,
    *,
    options: Mapping[str, Any] | None = None,
    progress: Callable[..., Any] | None = None,
    **settings: Any,
) -> list[dict[str, Any]]:
    """One `run_eval` with these `settings` for each variant, into a folder of its name.

    A variant takes the full pipeline's reply wherever its prompt is the same. That saves calls, and
    leaves the switch as the only cause of a difference. Returns the table's rows.
    """
    output, options = Path(output), options or {}
    if fixed := options.keys() & {"mode", *SWITCHES}:
        raise InputError(f"The ablation sets {min(fixed)} itself; leave that option out.")
    if asks_for_grid({"model": model, **settings}) or is_grid(output):
        raise InputError("An ablation takes one model and one dataset, and a folder of its own.")
    rows: list[dict[str, Any]] = []
    with ExitStack() as stack:
        if isinstance(model, str):
            model = stack.enter_context(open_model(model, _model_settings(settings)))
        for name, switches in VARIANTS.items():
            summary = run_eval(
                model,
                output / name,
                strategy="ormind",
                options={**options, **switches},
                baseline=(output / "full").resolve() if rows else None,
                progress=partial(progress, label=name) if progress else no_progress,
                **settings,
            )
            rows.append(_row(name, summary))
            if not summary["complete"] and not summary["usage"]["calls"]:
                break  # the model is down
    writer = csv.DictWriter(table := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    with replacing(output / TABLE) as file:
        file.write(table.getvalue().encode())
    return rows


def _model_settings(settings: Mapping[str, Any]) -> ModelSettings:
    given = {
        k: settings[k] for k in ("base_url", "concurrency", "request_timeout") if k in settings
    }
    return ModelSettings(**given, options=settings.get("model_options", {}))


def _row(name: str, summary: Run) -> dict[str, Any]:
    verdicts, usage = summary["verdicts"], summary["usage"]
    return {
        "variant": name,
        "accuracy": summary["accuracy"],
        "stderr": summary["stderr"],
        "problems": summary["problems"],
        **{kind: sum(verdicts.get(v, 0) for v in names) for kind, names in _FAILURES.items()},
        "ungraded": verdicts.get("ungraded", 0),
        "calls_mean": usage["calls"] / sum(verdicts.values()),
        "tokens_mean": usage["tokens_mean"],
        "tokens_stdev": usage["tokens_stdev"],
        "benchmark": summary.benchmark,
    }
