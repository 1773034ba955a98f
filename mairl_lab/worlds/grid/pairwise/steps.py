"""The demos' steps, as each agent's evidence and as what they show of each pair."""

from collections.abc import Sequence

import numpy as np

from ....basics import Ints
from ....mdp import Evidence
from ..demos import Demo, action_chances
from ..episodes import NO_ACTION, UNSEEN, numbered
from ..rules import UNKNOWN
from ..world import World
from .meetings import Pair
from .policy import Shown


class SeenSteps:
    """The T distinct steps of some demos. `placements` is (T, agents), and `acting` says who had not yet arrived."""

    def __init__(self, world: World, demos: Sequence[Demo], gamma: float) -> None:
        episodes, self.world, self.demo_count = numbered(world, demos), world, len(demos)
        steps = np.hstack(episodes.steps)
        distinct, which = np.unique(steps.view(f"V{steps.shape[1] * steps.itemsize}").ravel(), return_inverse=True)
        self._steps = distinct.view(steps.dtype).reshape(-1, 3, len(world.agents))
        self.placements, self.acting = np.ascontiguousarray(self._steps[:, 0]), self._steps[:, 1] != NO_ACTION
        self._counts = np.bincount(which).astype(float)
        self._discounted = np.bincount(which, gamma**episodes.times) / max(len(demos), 1)
        self.evidence = [self._evidence(n) for n in range(len(world.agents))]

    def shown(self, pair: Pair) -> Shown | None:
        """Algorithm 3's shares, by the pair's cells. An action that was not seen is shared out by its chances."""
        cells = self.placements.T[list(pair.agents)]
        if not len(rows := np.flatnonzero(pair.can_meet(*cells))):
            return None
        codes, which = np.unique(pair.code(*cells[:, rows]), return_inverse=True)
        counts = np.zeros((2, len(codes), len(self.world.actions)))
        for own, n in zip(counts, pair.agents, strict=True):
            chances = self.evidence[n].chances[self.rows_of(n, rows)]
            np.add.at(own, which, self._counts[rows, None] * chances / chances.sum(axis=1, keepdims=True))
        return Shown(codes, counts / counts.sum(axis=2, keepdims=True))

    def rows_of(self, agent: int, steps: Ints) -> Ints:
        """Where the agent's evidence has these steps, in all of which it acts."""
        return (self.acting[:, agent].cumsum() - 1)[steps]

    def _evidence(self, agent: int) -> Evidence:
        """Each step in which the agent acts is a state of its own."""
        acts = self.acting[:, agent]
        actions, rows = self._steps[acts, 1, agent], np.arange(acts.sum())
        chances = np.eye(len(self.world.actions))[np.maximum(actions, 0)]
        floor, names = list(self.world.floor), (*self.world.actions, UNKNOWN, None)
        for row, (here, taken, there) in zip(rows[actions == UNSEEN], self._steps[acts][actions == UNSEEN], strict=True):
            step = tuple(floor[c] for c in here), tuple(names[a] for a in taken), tuple(floor[c] for c in there)
            chances[row] = action_chances(self.world, *step, agent)
        return Evidence(rows, chances, self._counts[acts], self._discounted[acts], np.zeros(len(rows)), self.demo_count)
