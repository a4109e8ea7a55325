"""Strategies are ways of asking a model for a program. They load lazily, to keep `--help` fast."""

from typing import Any

from text2opt.registry import Registry

STRATEGIES = Registry[Any](
    "strategy",
    {
        "direct": "text2opt.strategies.direct:Direct",
        "bind": "text2opt.strategies.bind:Bind",
        "best-of-k": "text2opt.strategies.best_of_k:BestOfK",
        "vote": "text2opt.strategies.vote:Vote",
        "repair": "text2opt.strategies.repair:Repair",
        "agent": "text2opt.strategies.agent:Agent",
        "two-phase": "text2opt.strategies.two_phase:TwoPhase",
        "ormind": "text2opt.strategies.ormind:ORMind",
        "semopt": "text2opt.strategies.semopt:SemOPT",
    },
    base="text2opt.strategies.base:Strategy",
)
