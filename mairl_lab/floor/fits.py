"""Both methods on a floor: their problems, and their results as smooth maps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import ndimage

from ..core.arrays import Flags, Floats, Ints
from ..core.errors import LabError
from ..core.lazy import cached_property
from ..core.scenario import FORBIDDEN_COST, AnyScenario
from ..learn.constraints import ConstraintFit, ConstraintModel, side_by_side
from ..learn.network import Network, hands
from ..learn.problem import Problem, Task
from ..learn.rewards import RewardFit
from ..learn.snapshot import WeightRow
from .experts import true_planners, violates
from .lattice import Bumps, Lattice, Planner, walk_together
from .world import PIXELS_PER_STRIDE, Floor, Point, Track, inside_any

SCORED_RUNS = 1000
# Lower than on a grid, since bumps blur an edge.
AVOIDED_ABOVE = 0.3
# A place is walked often if this share of the demos pass it.
OFTEN = 0.1


class Ground:
    """A floor with its bumps and lattices, and the pixels on which its maps are drawn and scored."""

    def __init__(self, scenario: AnyScenario) -> None:
        self.scenario = scenario
        self.floor: Floor = scenario.world
        self.bumps = Bumps(self.floor)
        fineness, gamma = scenario.settings.lattice, scenario.resolved.gamma
        self.lattices = [Lattice(self.floor, n, fineness, gamma) for n in range(len(self.floor.agents))]

    def picture(self, weights: Floats) -> Floats:
        """The bumps' weighted sum at each pixel, rows from the top."""
        numbers, heights = self._pixel_bumps
        return (weights[numbers] * heights).sum(axis=-1)

    def pixel_under(self, points: Floats) -> tuple[Ints, Ints]:
        counts = np.array(self.floor.pixels.shape[1::-1])
        under = np.minimum((points / self.floor.size * counts).astype(int), counts - 1)
        return under[..., 1], under[..., 0]

    def passes(self, tracks: Sequence[Track]) -> Ints:
        """For each pixel, how many paths come within half a stride of it."""
        counts = np.zeros(self.floor.pixels.shape[:2], int)
        reach = np.hypot(*np.ogrid[-2:3, -2:3]) <= PIXELS_PER_STRIDE / 2
        for path in (path for track in tracks for path in track.paths if path.headings):
            points, crossed = np.array(path.points), np.zeros(counts.shape, bool)
            crossed[self.pixel_under(np.linspace(points[:-1], points[1:], PIXELS_PER_STRIDE))] = True
            counts += ndimage.binary_dilation(crossed, reach)
        return counts

    def avoided(self, high: Flags) -> Flags:
        """The pixels, less specks under a square stride, which chance alone makes."""
        patches, _ = ndimage.label(high)
        areas = np.bincount(patches.ravel()) * np.prod(self.floor.size) / high.size
        return high & (areas >= self.floor.step_length**2)[patches]

    def moved_to(self, floor: Floor) -> AnyScenario:
        old = self.floor
        if (old.size, len(old.agents), old.step_length) != (floor.size, len(floor.agents), floor.step_length):
            raise LabError("learned rewards carry over only to a floor of the same size, agents and stride")
        return self.scenario.replace(world=floor, demos=(), truth=None)

    def run_scores(self, runs: Sequence[Track]) -> dict[str, float]:
        hidden = self.scenario.truth.obstacles
        experts = walk_together(true_planners(self.scenario), len(runs), self.scenario.settings.seed + 1)
        violated = np.array([violates(run, hidden) for run in runs])
        arrived = [all(self.floor.has_arrived(n, np.array(p.points[-1])) for n, p in enumerate(r.paths)) for r in runs]
        return {
            "violation_rate": float(violated.mean()),
            "expert_violation_rate": float(np.mean([violates(run, hidden) for run in experts])),
            "success_rate": float((~violated & arrived).mean()),
        }

    @cached_property
    def _pixel_bumps(self) -> tuple[Ints, Floats]:
        return self.bumps.at(self.floor.pixels)


class FloorProblem(Problem):
    """Each agent's weights are `step`, then its bumps."""

    def __init__(self, scenario: AnyScenario) -> None:
        super().__init__(scenario)
        self.ground = ground = Ground(scenario)
        tasks = (each.task(scenario.used_demos, ground.bumps, 0, 1, self.weight_count(0)) for each in ground.lattices)
        self._tasks = [task._replace(l2=self.resolved.l2) for task in tasks]
        self.evidence = [task.evidence for task in self._tasks]

    def weight_count(self, agent: int) -> int:
        return 1 + self.ground.bumps.size

    def task(self, agent: int, policies: Sequence[Floats]) -> Task:
        return self._tasks[agent]


@dataclass(frozen=True, repr=False, eq=False)
class FloorRewards(RewardFit):
    problem: FloorProblem

    @property
    def ground(self) -> Ground:
        return self.problem.ground

    @property
    def step_weights(self) -> list[float]:
        return [float(estimate.weights[0]) for estimate in self.estimates]

    @property
    def maps(self) -> dict[str, Floats]:
        return {f"Agent {n}": self.ground.picture(each.weights[1:]) for n, each in enumerate(self.estimates, 1)}

    @property
    def planners(self) -> list[Planner]:
        def pay(weights: Floats, points: Floats) -> Floats:
            return weights[0] + self.ground.bumps.field(weights[1:], points)

        pairs = zip(self.ground.lattices, self.estimates, strict=True)
        return [Planner(lattice, partial(pay, estimate.weights)) for lattice, estimate in pairs]

    def weight_rows(self) -> Iterator[WeightRow]:
        for n, estimate in enumerate(self.estimates, 1):
            step, *bumps = estimate.weights.tolist()
            yield f"agent {n}", "step", "", "", step
            for place, weight in zip(self.ground.bumps.places, bumps, strict=True):
                yield f"agent {n}", "gaussian", place, "", weight

    def report(self) -> dict[str, Any]:
        parts = zip(self.agreement[-1], self.step_weights, self.maps.values(), strict=True)
        agents = [{"agreement": a, "step": step, "map": picture.round(4).tolist()} for a, step, picture in parts]
        return {"status": self.status, "error": list(self.error), "agents": agents}

    def log_chances(self, demos: Sequence[Track]) -> list[tuple[float, float]]:
        return [planner.judged(demos) for planner in self.planners]

    def scores(self) -> dict[str, float]:
        if not self.scenario.truth or not self.scenario.truth.obstacles:
            return {}
        return self.ground.run_scores(self.play(SCORED_RUNS, self.scenario.settings.seed))

    def play(self, count: int = 1, seed: int = 0, start: Sequence[Point] | None = None) -> list[Track]:
        return walk_together(self.planners, count, seed, start)

    def what_if(self, world: Floor) -> "FloorRewards":
        return replace(self, problem=FloorProblem(self.ground.moved_to(world)), turn=())


class FloorModel(ConstraintModel):
    """The weights are each agent's `step`, then the bumps."""

    # At the grid's rate, λ sinks while a cost spreads over the whole floor in place of `step`.
    inner_rate = 0.002
    tolerance = 1e-3

    def __init__(self, scenario: AnyScenario) -> None:
        super().__init__(scenario)
        self.ground = Ground(scenario)
        self.traffic = {v: (self.ground.passes(own), len(own)) for v, own in hands(scenario).items()}

    def task(self, demos: Sequence[Track]) -> Task:
        bumps, agents = self.ground.bumps, len(self.ground.lattices)
        tasks = [each.task(demos, bumps, each.agent, agents, agents + bumps.size) for each in self.ground.lattices]
        return side_by_side(tasks)

    def snapshot(self, network: Network, omegas: Floats, etas: Floats) -> "AvoidedRegion":
        return AvoidedRegion(network, omegas, etas, model=self)


@dataclass(frozen=True, repr=False, eq=False)
class AvoidedRegion(ConstraintFit):
    model: FloorModel = field(kw_only=True)

    @property
    def scenario(self) -> AnyScenario:
        return self.model.scenario

    @property
    def ground(self) -> Ground:
        return self.model.ground

    @property
    def constraints(self) -> Floats:
        return self.ground.picture(self.omegas.mean(axis=0))

    @property
    def places(self) -> list[str]:
        return self.ground.bumps.places

    @cached_property
    def region(self) -> Flags:
        """The pixels of `constraints` that are forbidden."""
        return self.region_of(self.constraints, self.network.learners)

    def region_of(self, constraints: Floats, learners: Sequence[int]) -> Flags:
        """Where ω_c is high, unless these learners' experts often walk there: that is only costly.

        Drawn paths are straighter than any soft agent's, so the fit raises the cost along them too.
        """
        passes, demos = (sum(part) for part in zip(*(self.model.traffic[v] for v in learners), strict=True))
        return self.ground.avoided((constraints > AVOIDED_ABOVE) & (passes < OFTEN * demos))

    @property
    def planners(self) -> list[Planner]:
        """They treat the region as experts treat an obstacle. The smooth cost alone lets them clip its edge."""
        ground, agents, weights = self.ground, len(self.ground.lattices), self.weights

        def pay(agent: int, points: Floats) -> Floats:
            cost = ground.bumps.field(weights[agents:], points)
            return weights[agent] + np.where(self.region[ground.pixel_under(points)], FORBIDDEN_COST, cost)

        return [Planner(lattice, partial(pay, lattice.agent)) for lattice in ground.lattices]

    def forbids_the_same_as(self, other: "AvoidedRegion") -> bool:
        """An outline never stands quite still, so 2% of the area may differ."""
        return bool((self.region != other.region).sum() <= 0.02 * self.region.sum())

    def report(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "agents": [{"step": step} for step in self.weights[: len(self.ground.lattices)].tolist()],
            "map": self.constraints.round(4).tolist(),
            "disagreement": self.disagreement[-1],
        }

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
        return walk_together(self.planners, count, seed, start)

    def what_if(self, world: Floor) -> "AvoidedRegion":
        model = FloorModel(self.ground.moved_to(world))
        model.traffic = self.model.traffic
        return replace(self, model=model)
