"""D-ICRL on a floor: a cost feature for each bump, and the region that comes out forbidden."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import ndimage

from ..core.arrays import Flags, Floats, Ints
from ..core.features import Features
from ..core.lazy import cached_property
from ..core.scenario import FORBIDDEN_COST, AnyScenario
from ..learn.closing import Spots
from ..learn.constraints import ConstraintFit, ConstraintModel, side_by_side
from ..learn.network import Network, hands
from ..learn.problem import Task
from ..learn.witness import Footprint
from .conduct import landed_on
from .ground import SCORED_RUNS, Ground
from .lattice import Planner, landing_features, walk_together
from .world import PIXELS_PER_STRIDE, Floor, Point, Track, inside_any

# Lower than on a grid, since bumps blur an edge.
AVOIDED_ABOVE = 0.3
# In strides from a path: the ground that counts as walked, and the most that counts as chosen. The second narrows as
# a learner has more paths, since between them they show where the edge is.
WALKED_WITHIN, CHOSEN_WITHIN = 0.5, 0.4
# The log-likelihood that a patch must be worth. It is more than a cell's, since its very shape was cut to the demos.
PATCH_NEEDED = 10.0


class FloorModel(ConstraintModel):
    """In the rounds, the weights are each agent's `step`, then the bumps. The spots are the pixels."""

    # At the grid's rate, λ sinks while a cost spreads over the whole floor in place of `step`.
    inner_rate = 0.002
    tolerance = 1e-3

    def __init__(self, scenario: AnyScenario) -> None:
        super().__init__(scenario)
        self.ground = ground = Ground(scenario)
        floor, self._hands = ground.floor, hands(scenario)
        at_a_goal = np.any([floor.has_arrived(n, floor.pixels) for n in range(len(floor.agents))], axis=0)
        candidates = floor.is_free(floor.pixels) & ~at_a_goal
        self.spots = Spots(candidates.ravel(), self.patches, self._blurred, -FORBIDDEN_COST, needed=PATCH_NEEDED)
        self.footprints = {v: self._footprint(own) for v, own in self._hands.items()}

    def _footprint(self, demos: Sequence[Track]) -> Footprint:
        paths = [path for demo in demos for path in demo.paths]
        away = np.minimum(self.ground.strides_from_lines(paths), self.ground.strides_from_landings(paths)).ravel()
        return Footprint(away <= WALKED_WITHIN, away <= CHOSEN_WITHIN * min(1, 4 / len(demos)))

    def task(self, demos: Sequence[Track]) -> Task:
        bumps, agents = self.ground.bumps, len(self.ground.lattices)
        tasks = [each.task(demos, bumps.at, each.agent, agents, agents + bumps.size) for each in self.ground.lattices]
        return side_by_side(tasks)

    def by_spot(self, task: Task, learner: int) -> Task:
        def pixel_at(points: Floats) -> tuple[Ints, Floats]:
            return self.ground.spot_under(points)[..., None], np.ones((*points.shape[:-1], 1))

        lattices, demos = self.ground.lattices, self._hands[learner]
        size = len(lattices) + len(self.spots.candidates)
        parts = [landing_features(each.landings(demos), pixel_at, each.agent, len(lattices), size) for each in lattices]
        columns, amounts = np.concatenate([p.columns for p in parts]), np.concatenate([p.amounts for p in parts])
        return task._replace(features=Features(columns, amounts, size))

    def spread(self, omega: Floats) -> Floats:
        return self.ground.picture(omega).ravel()

    def as_map(self, by_spot: np.ndarray) -> np.ndarray:
        return by_spot.reshape(self.ground.floor.pixels.shape[:2])

    def patches(self, high: Flags) -> Ints:
        """Each patch of these pixels with a number from 1, but for specks under a square stride, which chance makes."""
        patches = ndimage.label(self.as_map(high))[0].ravel()
        return np.where(np.bincount(patches)[patches] >= PIXELS_PER_STRIDE**2, patches, 0)

    def snapshot(self, network: Network, omegas: Floats, etas: Floats) -> "AvoidedRegion":
        return AvoidedRegion(network, omegas, etas, model=self)

    def _blurred(self, costs: Floats) -> Floats:
        """Noise may carry a step that is aimed beside a region into it."""
        return ndimage.gaussian_filter(self.as_map(costs), self.ground.floor.noise * PIXELS_PER_STRIDE).ravel()


@dataclass(frozen=True, repr=False, eq=False)
class AvoidedRegion(ConstraintFit):
    model: FloorModel = field(kw_only=True)

    @property
    def ground(self) -> Ground:
        return self.model.ground

    @property
    def places(self) -> list[str]:
        return self.ground.bumps.places

    @cached_property
    def region(self) -> Flags:
        """The pixels of `constraints` that are forbidden."""
        return self.region_of(None)

    def region_of(self, learner: int | None) -> Flags:
        """Until the run is closed: where ω_c is high, but for the ground that the learner's own experts chose."""
        if closure := self.closure(learner):
            return self.model.as_map(closure.forbidden)
        high = (self.shades(learner) > AVOIDED_ABOVE) & ~self.footprint(learner).chosen
        return self.model.as_map(self.model.patches(high) > 0)

    @cached_property
    def planners(self) -> list[Planner]:
        ground, weights = self.ground, self.weights
        by_spot = weights[len(ground.lattices) :]

        def pay(agent: int, points: Floats) -> Floats:
            return weights[agent] + by_spot[ground.spot_under(points)]

        return [Planner(lattice, partial(pay, lattice.agent)) for lattice in ground.lattices]

    def report(self) -> dict[str, Any]:
        return {
            **super().report(),
            "agents": self.named_weights,
            "map": self.constraints.round(4).tolist(),
            "disagreement": self.disagreement[-1],
        }

    def trespasses(self, episode: Track) -> bool:
        return bool(self._well_inside[self.ground.pixel_under(landed_on(episode))].any())

    @cached_property
    def _well_inside(self) -> Flags:
        """An outline may run as close to the strokes as noise carries a step."""
        return ndimage.binary_erosion(self.region, border_value=1)

    def log_chances(self, demos: Sequence[Track]) -> list[tuple[float, float]]:
        return [planner.judged(demos) for planner in self.planners]

    def scores(self) -> dict[str, float]:
        if not self.scenario.truth or not self.scenario.truth.obstacles:
            return {}
        true = inside_any(self.scenario.truth.obstacles, self.ground.floor.pixels)
        overlap = (true & self.region).sum() / max((true | self.region).sum(), 1)
        runs = self.play(SCORED_RUNS, self.scenario.settings.seed)
        return {"overlap": float(overlap), **self.ground.run_scores(runs)}

    def play(self, count: int = 1, seed: int = 0, start: Sequence[Point] | None = None) -> list[Track]:
        return walk_together(self.planners, count, seed, start, self.learned.scenario.used_demos)

    def what_if(self, world: Floor) -> "AvoidedRegion":
        model = FloorModel(self.ground.moved_to(world))
        model.footprints = self.model.footprints
        return replace(self, model=model, origin=self.learned)
