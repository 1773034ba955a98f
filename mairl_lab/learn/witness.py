"""What one learner tells its group while a D-ICRL run is closed: sums over its own demos, and nothing else."""

from typing import NamedTuple

import numpy as np

from ..core import soft
from ..core.arrays import Flags, Floats
from .likelihood import Loss, Point
from .problem import Task

TOLERANCE = 1e-7


class Footprint(NamedTuple):
    """The spots, cells or pixels, on which experts stood, and those that they chose to move into."""

    stood: Flags
    chosen: Flags


class Witness:
    """`task` has the reward features, then one for entering each spot. `omega` is the learner's map, by spot."""

    def __init__(self, task: Task, footprint: Footprint, omega: Floats, rewards: Floats) -> None:
        self.footprint, self.omega, self.rewards = footprint, omega, rewards
        self.demos = task.evidence.demo_count
        self._task, self._loss = task, Loss(task)
        self._last: Point | None = None

    def loss_and_gradient(self, weights: Floats) -> Floats:
        """Minus the log-likelihood of this learner's demos, followed by its slope in each weight."""
        point = self._at(weights)
        return self.demos * np.append(point.loss, point.gradient)

    def expected(self, weights: Floats) -> Floats:
        """Each feature's discounted total, in as many episodes as this learner has demos."""
        return self._task.features.totals(self._visits(weights))

    def shown(self, weights: Floats) -> Floats:
        """The same, in the demos."""
        return self.demos * self._task.features.totals(self._task.evidence.visits(self._at(weights).estimate.policy))

    def temptation(self, weights: Floats) -> Floats:
        """For each weight, roughly how often agents would take its feature if it alone cost nothing.

        Lifting a cost c multiplies the odds of a move by exp c. A hard cost leaves no slope to tell that by.
        """
        mdp, features = self._task.mdp, self._task.features
        value = self._at(weights).estimate.value
        log_policy = mdp.action_values(features.reward(weights), value) - value[:-1, None] - np.log(mdp.shape[1])
        standing = self._visits(weights).sum(axis=1)
        reached = standing > 0
        columns, amounts = features.columns[reached], features.amounts[reached]
        odds = np.exp(np.minimum(log_policy[reached, :, None] - weights[columns] * amounts, 50.0))
        taken = standing[reached, None, None] * odds * amounts
        return np.bincount(columns.ravel(), taken.ravel(), features.size).astype(float)

    def _visits(self, weights: Floats) -> Floats:
        visits = soft.visits(self._task.mdp, self._at(weights).estimate.policy, self._task.evidence.starts, 1e-9)
        return self.demos * np.maximum(visits, 0.0)

    def _at(self, weights: Floats) -> Point:
        if self._last is None or not np.array_equal(weights, self._last.estimate.weights):
            self._last = self._loss.at(weights, self._last.estimate.value if self._last else None, TOLERANCE)
        return self._last
