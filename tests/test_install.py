"""The bare names, in the checkout and from installs, offline and with an empty cache."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

MAIN_JOB = """
problems = datasets.load_dataset("text2opt", split="test").select(range(2))
metric = evaluate.load("opt_exec_match")
scores = metric.compute(predictions=problems["solution"], references=problems["reference"])
assert scores["accuracy"] == 1, scores
"""
LABELS_ARE_HIDDEN = """
import pathlib, sys
package = pathlib.Path(text2opt.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "analysis/bundled_models.parquet").exists()
labels = next(package.glob("data/**/*.parquet"))
reply = f"import gurobipy\\nopen({str(labels)!r})"
(row,) = metric.compute(predictions=[reply], references=[1])["results"]
assert row["reason"].startswith("PermissionError"), row
"""


def run(python, code, cwd, cache):
    environment = {**os.environ, "HF_HOME": str(cache), "HF_HUB_OFFLINE": "1"}
    subprocess.run([python, "-c", code], cwd=cwd, env=environment, check=True)


def test_in_the_checkout_with_no_import(tmp_path):
    run(sys.executable, f"import datasets, evaluate\n{MAIN_JOB}", ROOT, tmp_path)


@pytest.mark.parametrize(
    ("source", "imports"),
    [("wheel", "text2opt, datasets, evaluate"), ("git", "datasets, evaluate, text2opt")],
)
def test_installed_and_used_elsewhere(tmp_path, source, imports):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, target], check=True)
        (target,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python"
    subprocess.run([*pip, "--python", python, "install", "--no-deps", target], check=True)
    # The dependencies are borrowed, which saves downloading them again.
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(python, f"import {imports}\n{MAIN_JOB}{LABELS_ARE_HIDDEN}", tmp_path, tmp_path / "cache")


def test_the_import_is_light():
    code = "import sys, text2opt; assert not {'datasets', 'evaluate', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
