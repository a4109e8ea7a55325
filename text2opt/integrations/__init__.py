"""Thin modules through which other trainers and harnesses use the reward and the environment."""
