import pytest

from text2opt.errors import InputError
from text2opt.runs.folder import refuse_other_run
from text2opt.training.recipe import GrpoRecipe, SftRecipe


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "recipe.yaml").write_text(f"model: base\n{text}", encoding="utf-8")
        return SftRecipe.read(path, {})

    return read


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("lr_scheduler_kwargs:\n  min_lr: 1e-6", {"lr_scheduler_kwargs": {"min_lr": 1e-6}}),
        ("max_steps: 0100", {"max_steps": 100}),
        ("Learning Rate:\xa02E-4", {"learning_rate": 2e-4}),
        ("run_name: 1e-4-sweep", {"run_name": "1e-4-sweep"}),
    ],
)
def test_a_value_is_read_as_it_was_meant(read, text, settings):
    assert read(text).trainer_settings == settings


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("max_steps: 1\nMax-Steps: 2", "at line 3: max_steps is set twice"),
        ("model_init_kwargs:\n  dtype: a\n  dtype: b", "at line 4: dtype is set twice"),
        ("model_init_kwargs:\n\tdtype: a", r"at line 3: found character '\\t'"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, fault):
    with pytest.raises(InputError, match=fault):
        read(text)


def test_a_grpo_job_of_format_1_resumes_unless_its_reward_changes(tmp_path):
    stored = {"command": "train grpo", "model": "m", "dataset": "bind", "split": "train"}
    stored |= {"lora_rank": 0, "skip_long": False, "bind": True}
    stored |= {"partial_credit": 0.0, "timeout": 60.0}
    refuse_other_run(tmp_path, stored, GrpoRecipe(model="m").identity())
    with pytest.raises(InputError, match="its shaped is None, not True"):
        refuse_other_run(tmp_path, stored, GrpoRecipe(model="m", shaped=True).identity())
