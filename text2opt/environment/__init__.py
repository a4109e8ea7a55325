"""Several turns on one problem: the tools that a model gets, and the reward of an episode."""

from text2opt.environment.episode import Environment
from text2opt.environment.workspace import TOOLS, call_tool

__all__ = ["TOOLS", "Environment", "call_tool"]
