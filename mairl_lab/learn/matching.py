"""The paper's update, with exact expectations:  θ += step_size · (Fᵀμ − Fᵀvisits(starts) − l2 θ)."""

from collections.abc import Iterator

import numpy as np

from ..core import soft
from .problem import Estimate, Task

WEIGHT_LIMIT = 1000.0
CLOSE_ENOUGH = 1e-6


def fit(task: Task, start: Estimate, updates: int, step_size: float) -> Iterator[Estimate]:
    """Yield the weights after 1, 2, 4, ... updates, which is where a watcher sees change, and the last."""
    mdp, features, evidence, l2, *_ = task
    weights = start.weights
    solution = soft.solve(mdp, features.reward(weights), start.value)
    for update in range(1, updates + 1):
        excess = evidence.visits(solution.policy) - soft.visits(mdp, solution.policy, evidence.starts)
        direction = features.totals(excess) - l2 * weights
        if np.linalg.norm(direction) < CLOSE_ENOUGH:
            break
        weights = weights + step_size * direction
        solution = soft.solve(mdp, features.reward(weights), solution.value)
        if has_diverged(weights):
            break
        if update.bit_count() == 1:
            yield Estimate(weights, solution.value, solution.policy)
    yield Estimate(weights, solution.value, solution.policy)


def has_diverged(weights: np.ndarray) -> bool:
    return not np.abs(weights).max(initial=0.0) <= WEIGHT_LIMIT
