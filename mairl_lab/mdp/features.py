"""Features as a sparse matrix F, with a row for each state and action, and a column for each weight."""

from dataclasses import dataclass

import numpy as np
from numpy import uint64

from ..basics import Floats, Ints, as_floats, inlined, kernel


@dataclass(frozen=True)
class Features:
    """Pair (s, a) has `amounts[s, a, i]` of the feature `columns[s, a, i]`. There are `size` features in all."""

    columns: Ints
    amounts: Floats
    size: int

    def reward(self, weights: Floats) -> Floats:
        """F θ, as (S, A), for `weights` θ (size,)."""
        return _weigh(self.columns, self.amounts, as_floats(weights, (self.size,), "the weights"))

    def totals(self, visits: Floats) -> Floats:
        """Fᵀ x: how much of each feature (size,) the `visits` x (S, A) collect. This is the f̄ of Eq. 7."""
        visits = as_floats(visits, self.columns.shape[:2], "the visits")
        return _total(self.columns, self.amounts, visits, self.size).sum(axis=1)


@inlined
def _weigh_rows(columns: Ints, amounts: Floats, weights: Floats, reward: Floats, width: int) -> None:
    for pair in range(len(reward)):
        total = 0.0
        for i in range(width):
            total += amounts[uint64(pair * width + i)] * weights[columns[uint64(pair * width + i)]]
        reward[pair] = total


@kernel
def _weigh(columns: Ints, amounts: Floats, weights: Floats) -> Floats:
    states, actions, width = columns.shape
    reward = np.empty(states * actions)
    if width == 5:  # `cell` features, where nothing slips
        _weigh_rows(columns.reshape(-1), amounts.reshape(-1), weights, reward, 5)
    else:
        _weigh_rows(columns.reshape(-1), amounts.reshape(-1), weights, reward, width)
    return reward.reshape(states, actions)


@inlined
def _total_rows(columns: Ints, amounts: Floats, visits: Floats, totals: Floats, width: int, lanes: int) -> None:
    for pair in range(len(visits)):
        share, lane = visits[pair], pair & (lanes - 1)
        if share != 0.0:
            for i in range(width):
                entry = uint64(pair * width + i)
                totals[uint64(columns[entry] * lanes + lane)] += amounts[entry] * share


@kernel
def _total(columns: Ints, amounts: Floats, visits: Floats, size: int) -> Floats:
    """Each weight's total, in parts. Every pair adds to `step`; with eight parts, no addition waits for the last."""
    width = columns.shape[2]
    lanes = 8 if width == 5 else 1
    parts = np.zeros(size * lanes)
    if width == 5:
        _total_rows(columns.reshape(-1), amounts.reshape(-1), visits.reshape(-1), parts, 5, 8)
    else:
        _total_rows(columns.reshape(-1), amounts.reshape(-1), visits.reshape(-1), parts, width, 1)
    return parts.reshape(size, lanes)
