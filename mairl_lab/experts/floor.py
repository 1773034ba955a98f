"""Soft experts on a floor: each pays for every step, and for its chance of landing in a hidden obstacle."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ..basics import Floats, LabError, kernel
from ..worlds import CONSTRAINED_STEP, FORBIDDEN_COST
from ..worlds.floor import FloorScenario, Lattice, Planner, Track, shapes_of, walk_together
from ..worlds.floor.geometry import clearance, shape_in
from ..worlds.floor.kernels import in_rows

# The experts' own lattice, so that a learner's setting does not change whom it is compared with.
PER_STRIDE = 3.0
SCORED_RUNS = 1000
# So many standard deviations from an obstacle, the chance of landing in it is lost in rounding.
OUT_OF_REACH = 9.0


def soft_player(scenario: FloorScenario) -> Callable[[int, int], list[Track]]:
    """The experts, as a function from a count and a seed to their demos."""
    floor, hidden = scenario.world, scenario.hidden
    if not hidden:
        raise LabError("experts on a floor need a truth: place a hidden obstacle, or add truth to the file")

    shapes, spread = shapes_of(hidden), max(floor.noise * floor.step_length, 1e-9)

    def pay(points: Floats) -> Floats:
        chances = _chances_inside(shapes, spread, in_rows(points)).reshape(points.shape[:-1])
        return CONSTRAINED_STEP + FORBIDDEN_COST * chances

    lattices = [Lattice(floor, n, PER_STRIDE, scenario.expert_gamma) for n in range(len(floor.agents))]
    return partial(walk_together, [Planner(lattice, pay) for lattice in lattices])


@kernel
def _chances_inside(shapes: Floats, spread: float, points: Floats) -> Floats:
    """(P,): the chance that Gaussian noise leaves each of `points` (P, 2) inside the nearest obstacle's edge."""
    chances, reach = np.zeros(len(points)), OUT_OF_REACH * spread
    for p in range(len(points)):
        x, y, nearest = points[p, 0], points[p, 1], math.inf
        for row in range(len(shapes)):
            centre_x, centre_y, radius, half_width, half_height = shape = shape_in(shapes, row)
            if (x - centre_x) ** 2 + (y - centre_y) ** 2 < (radius + half_width + half_height + reach) ** 2:
                nearest = min(nearest, clearance(shape, x, y))
        if nearest < reach:
            chances[p] = math.erfc(nearest / spread / math.sqrt(2)) / 2
    return chances


def run_scores(scenario: FloorScenario, play: Callable[[int, int], list[Track]]) -> dict[str, float]:
    """How often the episodes that `play` gives enter a hidden obstacle, beside the experts'. Empty with no truth."""
    if not scenario.hidden:
        return {}
    runs = play(SCORED_RUNS, scenario.settings.seed)
    experts = soft_player(scenario)(SCORED_RUNS, scenario.settings.seed + 1)
    return scenario.violation_scores(runs, experts)
