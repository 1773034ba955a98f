"""Soft experts on a floor: each pays for every step, and for its chance of landing in a hidden obstacle."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtr

from ..core.arrays import Floats
from ..core.errors import LabError
from ..core.scenario import CONSTRAINED_STEP, FORBIDDEN_COST, AnyScenario
from .lattice import Lattice, Planner, walk_together
from .world import Track

# The experts' own lattice, so that a learner's setting does not change whom it is compared with.
PER_STRIDE = 3.0


def true_planners(scenario: AnyScenario) -> list[Planner]:
    floor, hidden = scenario.world, scenario.truth.obstacles if scenario.truth else ()
    if not hidden:
        raise LabError("experts on a floor need a truth: place a hidden obstacle, or add truth to the file")

    def pay(points: Floats) -> Floats:
        clearance = np.min([obstacle.clearance(points) for obstacle in hidden], axis=0)
        return CONSTRAINED_STEP + FORBIDDEN_COST * ndtr(-clearance / max(floor.noise * floor.step_length, 1e-9))

    return [Planner(Lattice(floor, n, PER_STRIDE, scenario.expert_gamma), pay) for n in range(len(floor.agents))]


def soft_player(scenario: AnyScenario) -> Callable[[int, int], list[Track]]:
    """The experts, as a function from a count and a seed to their demos."""
    return partial(walk_together, true_planners(scenario))
