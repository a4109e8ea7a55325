"""Where the formulation is unchanged, our reference finds Text2Opt-Bench's published optimum."""

import json
from pathlib import Path

import pytest

from text2opt.benchmarks.audit import SAME_FORMULATION
from text2opt.generation.families import get_family
from text2opt.generation.solving import prove


@pytest.mark.parametrize("name", SAME_FORMULATION)
def test_reference_reproduces_the_published_optimum(name, shared):
    records = json.loads((shared / "data/text2opt-bench/reference-optima.json").read_text())
    records = [record for record in records if name in Path(record["source"]).parts]
    assert records
    family = get_family(name)
    for record in records:
        data = family.schema.model_validate(record["instance_data"]).instance()
        published = record.get("corrected_optimum", record["theoretical_optimum"])
        assert prove(family.program.code, data).value == pytest.approx(published, rel=1e-7)
