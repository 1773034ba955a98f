"""What D-ICRL needs of a kind of world."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, cast

import numpy as np

from ...basics import Floats
from ...mdp import InverseProblem
from ...worlds import AnyScenario
from ...worlds.kind import OwnDemo
from .closing import Footprint, Spots
from .network import demos_by_learner


class ConstraintModel(ABC, Generic[OwnDemo]):
    """A scenario made ready for D-ICRL. α is `inner_rate` · L / m, and values are solved to `tolerance`.

    `held` has each learner's demos.
    """

    inner_rate = 0.02
    tolerance = 1e-5
    spots: Spots
    footprints: dict[int, Footprint]

    def __init__(self, scenario: AnyScenario) -> None:
        self.scenario = scenario
        self.held = cast(dict[int, list[OwnDemo]], demos_by_learner(scenario))

    @abstractmethod
    def problem(self, demos: Sequence[OwnDemo]) -> InverseProblem:
        """All the experts' planning, with the evidence of these demos. Reward features precede costs."""

    def by_spot(self, problem: InverseProblem, learner: int) -> InverseProblem:
        """A learner's problem, with a cost feature for each spot. On a grid, it has those already."""
        return problem

    def spread(self, omega: Floats) -> Floats:
        """ω_c at each spot."""
        return omega

    @abstractmethod
    def as_map(self, by_spot: np.ndarray) -> np.ndarray:
        """In rows and columns, from the top left."""

    def first_rewards(self, step: float) -> Floats:
        """ω_r at the start: each agent's `step`, then any further reward features."""
        return np.full(len(self.scenario.world.agents), step)
