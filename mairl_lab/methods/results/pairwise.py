"""Rewards of agents that plan pairwise. Their estimates are lone plans, which `together` corrects for the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from ...basics import cached_property
from ...mdp import kernels
from ...worlds import AnyDemo
from ...worlds.grid import Demo
from ...worlds.grid.pairwise import PairwiseModel, PairwisePolicy
from ...worlds.grid.pairwise.steps import SeenSteps
from .grid import GridRewards


@dataclass(frozen=True, repr=False, eq=False)
class PairwiseRewards(GridRewards):
    model: PairwiseModel
    gaps: tuple[float, ...] = ()

    model_type = PairwiseModel

    @cached_property
    def together(self) -> PairwisePolicy:
        return self.model.policy(self.estimates)

    def log_chances(self, demos: Sequence[AnyDemo]) -> list[tuple[float, float]]:
        seen = SeenSteps(self.model.game.world, cast(Sequence[Demo], demos), 1.0)
        q = self.together.action_values(seen.placements)
        return [seen.evidence[n].judged(kernels.soften(q[seen.acting[:, n], n])[1]) for n in self.model.agents]

    def measured(self) -> Self:
        return replace(self, error=(*self.error, 0.0), agreement=(*self.agreement, (0.5,)*len(self.estimates)))
