"""Packs a run folder into a submission. Fields are picked one by one, so nothing else can leak."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from text2opt.errors import InputError
from text2opt.leaderboard.splits import Split, split_variants
from text2opt.leaderboard.submission import MARKS, MAX_BYTES, Provenance, encode
from text2opt.runs.calibration import Calibration, recorded_machines
from text2opt.runs.folder import RESULTS
from text2opt.runs.loading import load_run
from text2opt.runs.run import Run
from text2opt.runs.schema import checked

_SETTINGS = (
    *("framework", "temperature", "max_tokens", "reasoning_effort", "seed"),
    *("call_budget", "token_budget", "few_shot"),
)
_PLAIN_NAME = re.compile(r"\w[\w.:+-]*(/\w[\w.:+-]*)?")
_PLAIN_WORD = re.compile(r"[a-z][a-z_-]{0,30}")
_SECRET = re.compile(r"key|token|secret|password|auth|url|path|file", re.IGNORECASE)


@dataclass(frozen=True)
class PackedRun:
    """A run that is ready to submit. `content` is the submission file."""

    provenance: Provenance
    split: Split
    content: bytes
    machines: list[Calibration]
    """Those that graded the run, if its score depends on them."""

    @cached_property
    def name(self) -> str:
        """A folder name from the model, the strategy, the split and a hash of the content."""
        split = self.split.dataset + " bind" * self.split.bound
        words = f"{self.provenance.model} {self.provenance.strategy or ''} {split}"
        slug = "-".join(re.findall(r"[a-z0-9]+", words.lower()))[:120]
        return f"{slug}-{sha256(self.content).hexdigest()[:8]}"


def pack(folder: Path, model: str | None = None) -> PackedRun:
    """Pack a finished run that answers a whole test split. `model` replaces the model's name."""
    run = load_run(folder)
    if not run["complete"]:
        raise InputError(f"{folder} is incomplete; run its command again to finish it.")
    split = _split_of(run)
    samples = _samples_of(run)
    replies = {
        id: [_reply(run, row["id"], sample) for sample in range(samples)]
        for id, row in split.problems.items()
    }
    provenance = checked(Provenance, _provenance(run, split, samples, model), str(folder))
    content = b"".join(encode(provenance, replies))
    if len(content) > MAX_BYTES:
        raise InputError(f"The replies in {folder} are over the limit of {MAX_BYTES // 2**20} MB.")
    return PackedRun(provenance, split, content, recorded_machines(run.path))


def _split_of(run: Run) -> Split:
    dataset = run.summary.get("dataset")
    if dataset is None or run.summary.get("split") != "test":
        raise InputError(f"{run.path} is not a run on a dataset's test split, which is ranked.")
    answered = {result.id for result in run.results}
    for split in split_variants(dataset):
        ids = {row["id"] for row in split.rows}
        if answered < ids:
            raise InputError(
                f"{run.path} answers {len(answered):,} of the {len(ids):,} problems of {dataset}, "
                f"and a submission needs them all, such as {min(ids - answered)!r}."
            )
        if split.fingerprint == run.summary.get("dataset_fingerprint"):
            if answered != ids:
                raise InputError(f"{run.path} answers {min(answered - ids)!r}, not in {dataset}.")
            return split
    raise InputError(f"{run.path} was run on another version of {dataset}; run it again.")


def _samples_of(run: Run) -> int:
    counts = Counter(result.id for result in run.results).most_common()
    (fullest, most), (barest, fewest) = counts[0], counts[-1]
    if most != fewest:
        raise InputError(
            f"{run.path} has {most} replies to {fullest!r} but {fewest} to {barest!r}; "
            "a submission needs the same number for every problem."
        )
    return most


def _reply(run: Run, id: str, sample: int) -> str:
    if (id, sample) not in run.replies:
        raise InputError(f"{run.path} has lost the text of reply {sample} to {id!r}.")
    return run.replies[id, sample].text


def _provenance(run: Run, split: Split, samples: int, model: str | None) -> dict[str, Any]:
    summary, label = run.summary, run.summary.get("model") or ""
    if not model and (not label or label.startswith("replay/")):
        raise InputError(f"{run.path} does not say which model replied; name it with --model.")
    usage = [result.usage for result in run.results]
    costs = [cost for by_model in usage for cost in by_model.values()]
    others = {other for by_model in usage for other in by_model} - {label}
    marks = [name for name, mark in MARKS.items() if mark in run.marks]
    is_eval = summary["command"] == "eval"
    settings = {name: summary.get(name) for name in _SETTINGS} | summary.get("strategy_options", {})
    if summary.get("prompts") or summary.get("own_prompts") or summary.get("system"):
        settings["own_prompts"] = True
    tokens = sum(result.tokens for result in run.results)
    return {
        "model": model or _model_name(label if is_eval else f"file/{label}"),
        "other_models": sorted(set(map(_model_name, others))),
        "strategy": summary.get("strategy"),
        "settings": _harmless(settings),
        # Replies that were only graded unconfined were written before any program ran.
        "marks": [name for name in marks if is_eval or name != "unconfined"],
        "dataset": split.dataset,
        "dataset_fingerprint": split.fingerprint,
        "protocol": summary["protocol"],
        "samples": samples,
        "pooled": max(1, summary.get("samples", 1) // samples),
        "calls": sum(cost.get("calls", 0) for cost in costs) / len(usage) or None,
        "tokens": tokens / len(usage) or None,
        "claimed_accuracy": run.accuracy,
        "claimed_score": run.score if split.is_timed else None,
        "date": datetime.fromtimestamp((run.path / RESULTS).stat().st_mtime, UTC).date(),
        "versions": summary.get("versions", {}),
    }


def _model_name(label: str) -> str:
    """Without the provider and, for a checkpoint on disk, without its folders."""
    name = label.partition("/")[2] or label
    return name if _PLAIN_NAME.fullmatch(name) and not Path(name).exists() else Path(name).name


def _harmless(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Numbers, switches and plain words. Other text may be a path, an address or a key."""
    return {
        name: value
        for name, value in settings.items()
        if isinstance(value, int | float)
        or (isinstance(value, str) and _PLAIN_WORD.fullmatch(value) and not _SECRET.search(name))
    }
