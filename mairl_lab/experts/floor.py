"""Soft experts on a floor: each pays for every step, and for its chance of landing in a hidden obstacle."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..basics import Floats, LabError, scipy
from ..worlds import CONSTRAINED_STEP, FORBIDDEN_COST
from ..worlds.floor import FloorScenario, Lattice, Planner, Track, walk_together

# The experts' own lattice, so that a learner's setting does not change whom it is compared with.
PER_STRIDE = 3.0
SCORED_RUNS = 1000


def soft_player(scenario: FloorScenario) -> Callable[[int, int], list[Track]]:
    """The experts, as a function from a count and a seed to their demos."""
    floor, hidden = scenario.world, scenario.hidden
    if not hidden:
        raise LabError("experts on a floor need a truth: place a hidden obstacle, or add truth to the file")

    def pay(points: Floats) -> Floats:
        clearance = np.min([obstacle.clearance(points) for obstacle in hidden], axis=0)
        spread = max(floor.noise * floor.step_length, 1e-9)
        return CONSTRAINED_STEP + FORBIDDEN_COST * scipy.special.ndtr(-clearance / spread)

    lattices = [Lattice(floor, n, PER_STRIDE, scenario.expert_gamma) for n in range(len(floor.agents))]
    return partial(walk_together, [Planner(lattice, pay) for lattice in lattices])


def run_scores(scenario: FloorScenario, play: Callable[[int, int], list[Track]]) -> dict[str, float]:
    """How often the episodes that `play` gives enter a hidden obstacle, beside the experts'. Empty with no truth."""
    if not scenario.hidden:
        return {}
    runs = play(SCORED_RUNS, scenario.settings.seed)
    experts = soft_player(scenario)(SCORED_RUNS, scenario.settings.seed + 1)
    return scenario.violation_scores(runs, experts)
