"""Several turns on one problem: the tools that a model gets, and the reward of an episode."""

from text2opt.environment.episode import Environment, episode_score
from text2opt.environment.workspace import DEFAULT_CALLS, SPARE_TURNS, TOOLS, call_tool

__all__ = ["DEFAULT_CALLS", "SPARE_TURNS", "TOOLS", "Environment", "call_tool", "episode_score"]
