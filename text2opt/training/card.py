"""The model card, from a training job's summary."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined

from text2opt.files.atomic_write import replacing
from text2opt.intervals import accuracy_text
from text2opt.reports.formats import markdown_text
from text2opt.reports.pages import percent

_TEMPLATE = Path(__file__).with_name("card.md.jinja")
_NOT_SETTINGS = {
    *("format_version", "training", "evaluations", "versions"),
    *("command", "dataset_fingerprint", "processes"),
}


def write_card(output: Path, summary: Mapping[str, Any]) -> None:
    """Write `output`/README.md from the job's `summary`."""
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"public": _public, "cell": markdown_text, "percent": percent}
    environment.filters["accuracy"] = accuracy_text
    settings = {key: value for key, value in summary.items() if key not in _NOT_SETTINGS}
    settings |= {key: _public(summary[key]) for key in ("model", "dataset")}
    text = environment.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        name=output.resolve().name,
        header=yaml.safe_dump(_metadata(output, summary), sort_keys=False),
        recipe=yaml.safe_dump(settings, sort_keys=False),
        summary=summary,
    )
    with replacing(output / "README.md") as file:
        file.write(text.encode())


def _metadata(output: Path, summary: Mapping[str, Any]) -> dict[str, Any]:
    """What the Hub reads. It refuses a `base_model` that is no Hub id."""
    results = [
        {
            "task": {"type": "text-generation"},
            "dataset": dict.fromkeys(("name", "type"), _public(measured["dataset"])),
            "metrics": [
                {
                    "type": "opt_exec_match",
                    "name": f"accuracy ({measured['strategy']})",
                    "value": measured["after"]["accuracy"],
                }
            ],
        }
        for measured in summary["evaluations"].values()
        if measured["after"]["accuracy"] is not None
    ]
    metadata = {
        "library_name": "transformers",
        "pipeline_tag": "text-generation",
        "base_model": None if _is_path(summary["model"]) else summary["model"],
        "tags": ["text2opt", "trl", summary["command"].split()[-1]],
        "model-index": results and [{"name": output.resolve().name, "results": results}],
    }
    return {key: value for key, value in metadata.items() if value}


def _public(name: str) -> str:
    """A card gets published, so it names a file without the folders above it."""
    return Path(name).resolve().name if _is_path(name) else name


def _is_path(name: str) -> bool:
    """The file of an earlier evaluation may be gone by now. A Hub id has one slash."""
    return name.startswith(("/", "~", ".")) or name.count("/") > 1 or Path(name).exists()
