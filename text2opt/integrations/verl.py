"""The reward as verl's custom reward function, which it loads from `pkg://text2opt`."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from text2opt.errors import InputError
from text2opt.grading.results import Verdict
from text2opt.grading.reward import SolverReward, solver_reward
from text2opt.grading.reward_values import Score

_SETTINGS = tuple(field.name for field in fields(SolverReward))
_UNREAD = ("data_sources", "extra_infos", "reward_router_address", "reward_model_tokenizer")


def compute_score(
    data_source: str | None = None,
    solution_str: str | None = None,
    ground_truth: Any = None,
    extra_info: Any = None,
    *,
    solution_strs: Sequence[str] | None = None,
    ground_truths: Sequence[Any] | None = None,
    **settings: Any,
) -> dict[str, Any] | list[dict[str, Any]]:
    """Return `score`, `acc`, `verdict`, `rules_kept`, `gap`, `variables` and `constraints`.

    `solution_str` is the reply, and `ground_truth` the problem's `reference` cell. verl's batch
    manager passes the plural keywords instead, and gets a list. `settings` are those of
    `SolverReward`. A problem that cannot be judged scores 0, with the verdict `ungraded`.
    """
    if unknown := [name for name in settings if name not in (*_SETTINGS, *_UNREAD)]:
        raise InputError(
            f"compute_score has no setting {unknown[0]}; it has {', '.join(_SETTINGS)}."
        )
    given = {name: value for name, value in settings.items() if name in _SETTINGS}
    reward = SolverReward(**given) if given else solver_reward
    if solution_strs is not None and ground_truths is not None:
        return list(map(verl_fields, reward.score_all(solution_strs, ground_truths)))
    if solution_str is None:
        raise InputError("compute_score needs solution_str, or solution_strs and ground_truths.")
    return verl_fields(reward.score(solution_str, ground_truth))


def verl_fields(score: Score) -> dict[str, Any]:
    """Return `score` as verl takes it. It stacks each key over a batch, so none may be None."""
    return {
        "score": score.reward or 0.0,
        "acc": float(score.verdict is Verdict.CORRECT),
        "verdict": score.verdict.value,
        **score.figures(),
    }
