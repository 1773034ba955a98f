"""M-MDCE on a floor: its problem, and its result as smooth maps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.lazy import cached_property
from ..core.scenario import AnyScenario
from ..learn.posterior import Uncertain
from ..learn.problem import Problem, Task
from ..learn.rewards import RewardFit
from ..learn.snapshot import WeightRow
from .ground import SCORED_RUNS, Ground
from .lattice import Planner, walk_together
from .world import Floor, Point, Track

# The prior that `l2: auto` stands for, as multiples of a grid's standard deviation. A bump is low and shared with its
# neighbours, so it takes a large weight to turn an agent.
STEP_WIDTH, BUMP_WIDTH = 3.0, 10.0
# A few strokes pin the reward only where they run, and noise soon takes an agent off them. So one more weight is paid
# on all the ground that is over so many strides from its strokes. Its width is shared among the demos, and so fades.
UNTRODDEN_WIDTH, UNTRODDEN_FROM = 150.0, 0.4
# Where a step's heading led must be spared too, but narrowly: it can lie inside what the stroke went round.
SPARED_LANDING = 0.15


class FloorProblem(Problem):
    """Each agent's weights are `step`, its bumps and `untrodden`, in units of the prior's `widths`.

    If it is `like` a problem on another floor, weights mean here what they did there.
    """

    def __init__(self, scenario: AnyScenario, like: "FloorProblem | None" = None) -> None:
        super().__init__(scenario)
        self.ground, demos = Ground(scenario), scenario.used_demos
        self.untrodden: list[Floats] = like.untrodden if like else [self._untrodden(n) for n in self.agents]
        self.widths: Floats = like.widths if like else self._widths()
        self._tasks = []
        for n, lattice in enumerate(self.ground.lattices):
            task = lattice.task(demos, partial(self.features_at, n), 0, 1, len(self.widths))
            features = replace(task.features, amounts=task.features.amounts * self.widths[task.features.columns])
            self._tasks.append(task._replace(features=features, l2=self.resolved.l2))
        self.evidence = [task.evidence for task in self._tasks]

    def features_at(self, agent: int, points: Floats) -> tuple[Ints, Floats]:
        """The numbers and heights of the features at each point, `step` apart."""
        numbers, heights = self.ground.bumps.at(points)
        untrodden = self.untrodden[agent][self.ground.pixel_under(points)][..., None]
        return np.insert(numbers, 9, self.ground.bumps.size, axis=-1), np.concatenate([heights, untrodden], axis=-1)

    def _widths(self) -> Floats:
        automatic = (STEP_WIDTH, BUMP_WIDTH, UNTRODDEN_WIDTH / len(self.scenario.used_demos))
        widths = automatic if self.scenario.settings.l2 == "auto" else (1.0, 1.0, 0.0)
        return np.repeat(widths, [1, self.ground.bumps.size, 1])

    def _untrodden(self, agent: int) -> Floats:
        """By pixel, from 0 to 1. If every stroke stops short, the rest of the way is left open."""
        ground, paths = self.ground, [demo.paths[agent] for demo in self.scenario.used_demos]
        from_lines = ground.strides_from_lines(paths)
        away = np.minimum(from_lines / UNTRODDEN_FROM, ground.strides_from_landings(paths) / SPARED_LANDING)
        return np.clip(away - 1, 0, 1) * ~ground.nearer_the_goal(agent, from_lines == 0)

    def weight_count(self, agent: int) -> int:
        return len(self.widths)

    def task(self, agent: int, policies: Sequence[Floats]) -> Task:
        return self._tasks[agent]._replace(centre=self.centres.get(agent, 0.0))

    def unit_step(self, agent: int) -> Floats:
        return np.append(1.0, np.zeros(len(self.widths) - 1))


@dataclass(frozen=True, repr=False, eq=False)
class FloorRewards(RewardFit):
    problem: FloorProblem

    @property
    def ground(self) -> Ground:
        return self.problem.ground

    @property
    def paid(self) -> list[Floats]:
        """Each agent's weights, in units of reward."""
        return [estimate.weights * self.problem.widths for estimate in self.estimates]

    @property
    def step_weights(self) -> list[float]:
        return [float(weights[0]) for weights in self.paid]

    @property
    def named_weights(self) -> list[dict[str, float]]:
        return [{"step": step} for step in self.step_weights]

    @property
    def maps(self) -> dict[str, Floats]:
        return {f"Agent {n + 1}": self._place_pay(n, self.ground.floor.pixels) for n in self.problem.agents}

    @cached_property
    def planners(self) -> list[Planner]:
        def pay(agent: int, points: Floats) -> Floats:
            return self.step_weights[agent] + self._place_pay(agent, points)

        return [Planner(lattice, partial(pay, lattice.agent)) for lattice in self.ground.lattices]

    def _place_pay(self, agent: int, points: Floats) -> Floats:
        numbers, heights = self.problem.features_at(agent, points)
        return (self.paid[agent][1:][numbers] * heights).sum(axis=-1)

    def _uncertain(self, agent: int) -> dict[str, Uncertain]:
        step, width = self.posteriors[agent].of_weight(0), float(self.problem.widths[0])
        return {"step": Uncertain(width * step.value, width * step.deviation, width * step.prior_deviation)}

    def map_deviations(self, agent: int) -> Floats | None:
        numbers, heights = self.problem.features_at(agent, self.ground.floor.pixels)
        return self.posteriors[agent].deviations(1 + numbers, heights * self.problem.widths[1 + numbers])

    def row_deviations(self, agent: int) -> Floats:
        return self.problem.widths * self.posteriors[agent].every_deviation([0])

    def weight_rows(self) -> Iterator[WeightRow]:
        for n, weights in enumerate(self.paid, 1):
            step, *bumps, untrodden = weights.tolist()
            yield f"agent {n}", "step", "", "", step
            for place, weight in zip(self.ground.bumps.places, bumps, strict=True):
                yield f"agent {n}", "gaussian", place, "", weight
            yield f"agent {n}", "untrodden", "", "", untrodden

    def report(self) -> dict[str, Any]:
        agreements = self.agreement[-1] if self.agreement else [None] * len(self.estimates)
        parts = enumerate(zip(agreements, self.step_weights, self.maps.values(), strict=True))
        agents = [
            {"agreement": agreement, "step": step, "map": picture.round(4).tolist(), **self.reported_intervals(n)}
            for n, (agreement, step, picture) in parts
        ]
        return {**super().report(), "error": list(self.error), "agents": agents}

    def log_chances(self, demos: Sequence[Track]) -> list[tuple[float, float]]:
        return [planner.judged(demos) for planner in self.planners]

    def scores(self) -> dict[str, float]:
        if not self.scenario.truth or not self.scenario.truth.obstacles:
            return {}
        return self.ground.run_scores(self.play(SCORED_RUNS, self.scenario.settings.seed))

    def play(self, count: int = 1, seed: int = 0, start: Sequence[Point] | None = None) -> list[Track]:
        return walk_together(self.planners, count, seed, start, self.learned.scenario.used_demos)

    def what_if(self, world: Floor) -> "FloorRewards":
        return self.carried_over(FloorProblem(self.ground.moved_to(world), self.problem), self.estimates)
