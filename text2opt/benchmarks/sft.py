"""Problems as examples in TRL's prompt and completion form. They are derived, never bundled."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from text2opt.benchmarks.bundled import SFT_CONFIGS, bundled_files
from text2opt.benchmarks.instance_extraction import binding_prompt, binding_target, stated_instance
from text2opt.benchmarks.loading import load_rows
from text2opt.benchmarks.sft_splits import SPLITS, split_problems
from text2opt.errors import InputError
from text2opt.files.table_writer import write_table
from text2opt.problem import Message, Row

if TYPE_CHECKING:
    from datasets import Dataset


def sft_example(row: Row, task: str) -> Row:
    """The row with the task's `prompt`, and a `completion`."""
    if task not in SFT_CONFIGS:
        raise InputError(f"Unknown task {task!r}; choose from {', '.join(SFT_CONFIGS)}.")
    if task == "binding":
        reply = binding_target(stated_instance(row))
        row = row | {"prompt": binding_prompt(row["description"], row["category"])}
    elif not row["solution"]:
        raise InputError(f"end_to_end needs a `solution` column, and {row['id']!r} has none.")
    else:
        reply = f"```python\n{row['solution'].strip()}\n```"
    return row | {"completion": [Message(role="assistant", content=reply)]}


def sft_dataset(name_or_path: str | Path, task: str = "binding", split: str = "train") -> "Dataset":
    """Any problems, such as a file from `text2opt generate`, ready for SFTTrainer."""
    from datasets import Dataset

    return Dataset.from_list([sft_example(row, task) for row in load_rows(name_or_path, split)])


def config_files(task: str) -> dict[str, list[str]]:
    """Return each split's Parquet file for `task`, cached until the data or code changes."""
    from huggingface_hub import cached_assets_path

    package = Path(__file__).parents[1]
    sources = [
        *bundled_files("default", "train"),
        *bundled_files("default", "test"),
        *sorted(package.glob("generation/families/*/__init__.py")),
        package / "benchmarks/instance_extraction.py",
        package / "prompts/extract.jinja",
        *sorted(package.glob("benchmarks/sft*.py")),
    ]
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
    folder = cached_assets_path("text2opt", task, version)
    for split in SPLITS:
        if not (path := folder / f"{split}.parquet").exists():
            write_table((sft_example(row, task) for row in split_problems(split)), path)
    return {split: [str(folder / f"{split}.parquet")] for split in SPLITS}
