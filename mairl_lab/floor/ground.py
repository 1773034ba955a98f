"""What both methods need of a floor: its features, its lattices and its pixels."""

from collections.abc import Iterable, Sequence
from itertools import cycle, starmap

import numpy as np
from scipy import ndimage

from ..core.arrays import Flags, Floats, Ints
from ..core.errors import LabError
from ..core.lazy import cached_property
from ..core.scenario import AnyScenario
from ..core.values import as_type
from .conduct import violates
from .experts import true_planners
from .lattice import Bumps, Lattice, walk_together
from .world import PIXELS_PER_STRIDE, Floor, Path, Track

SCORED_RUNS = 1000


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

    def spot_under(self, points: Floats) -> Ints:
        """The number of the pixel under each point, in reading order."""
        row, col = self.pixel_under(points)
        return row * self.floor.pixels.shape[1] + col

    def strides_from_lines(self, paths: Iterable[Path]) -> Floats:
        """How far each pixel is from the nearest path."""
        lines = (np.array(path.points) for path in paths if path.headings)
        return self._strides_from(np.linspace(line[:-1], line[1:], 2 * PIXELS_PER_STRIDE) for line in lines)

    def strides_from_landings(self, paths: Iterable[Path]) -> Floats:
        """How far each pixel is from where a step's heading led. With eight headings, that is aside from the path."""
        steps = ((np.array(path.points[:-1]), path.headings) for path in paths if path.headings)
        return self._strides_from(self.floor.landings(stood)[range(len(stood)), chosen] for stood, chosen in steps)

    def _strides_from(self, batches: Iterable[Floats]) -> Floats:
        marked = np.zeros(self.floor.pixels.shape[:2], bool)
        for points in batches:
            marked[self.pixel_under(points)] = True
        if not marked.any():
            return np.full(marked.shape, np.inf)
        return ndimage.distance_transform_edt(~marked) / PIXELS_PER_STRIDE

    def nearer_the_goal(self, agent: int, places: Flags) -> Flags:
        """The pixels from which the way to the goal, round any solids, is no longer than from the best of `places`."""
        free, nearer = self.floor.is_free(self.floor.pixels), self.floor.has_arrived(agent, self.floor.pixels)
        # Spreading by sides and by corners in turn makes an octagon, which is close to a circle.
        for reach in cycle((1, 2)):
            wider = ndimage.binary_dilation(nearer, ndimage.generate_binary_structure(2, reach), mask=free)
            if (nearer & places).any() or (wider == nearer).all():
                break
            nearer = wider
        return nearer

    def moved_to(self, floor: Floor) -> AnyScenario:
        old, floor = self.floor, as_type(floor, Floor, "world")
        if (old.size, len(old.agents), old.step_length) != (floor.size, len(floor.agents), floor.step_length):
            raise LabError("learned rewards carry over only to a floor of the same size, agents and stride")
        return self.scenario.carried_to(floor)

    def run_scores(self, runs: Sequence[Track]) -> dict[str, float]:
        experts = walk_together(true_planners(self.scenario), len(runs), self.scenario.settings.seed + 1)
        violated = np.array([violates(self.scenario, run) for run in runs])
        arrived = [all(starmap(self.floor.finishes, enumerate(run.paths))) for run in runs]
        return {
            "violation_rate": float(violated.mean()),
            "expert_violation_rate": float(np.mean([violates(self.scenario, run) for run in experts])),
            "success_rate": float((~violated & arrived).mean()),
        }

    @cached_property
    def _pixel_bumps(self) -> tuple[Ints, Floats]:
        return self.bumps.at(self.floor.pixels)
