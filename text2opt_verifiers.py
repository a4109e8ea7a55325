"""`vf-eval text2opt-verifiers`. verifiers finds a task set only in a top-level module."""

from text2opt.integrations.verifiers_taskset import LocalEnv, Problems, ToolHarness

__all__ = ["LocalEnv", "Problems", "ToolHarness"]
