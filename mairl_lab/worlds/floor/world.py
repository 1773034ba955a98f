"""A continuous floor, and its step rule. Points are (x, y): across and down from the top left corner."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np

from ...basics import Flags, Floats, Ints, LabError, Value, as_type, cached_property
from .. import AnyWorld, Places

Point = tuple[float, float]

HEADINGS = ("E", "SE", "S", "SW", "W", "NW", "N", "NE")
DIRECTIONS = np.array([(math.cos(k * math.pi / 4), math.sin(k * math.pi / 4)) for k in range(len(HEADINGS))])
STRIDES_ACROSS, MAX_STRIDES_ACROSS = 16, 64
MAX_OBSTACLES = 100
PIXELS_PER_STRIDE = 5
HAIR = 1e-9
# In strides: a hand does not begin exactly on the start.
AT_THE_START = 1.5


class Obstacle(Value):
    """Round its `centre` (x, y): a disc with a `radius`, or a rectangle of `size` (width, height)."""

    centre: Point
    radius: float | None = None
    size: Point | None = None

    def clearance(self, points: Floats) -> Floats:
        """The distance (...) of `points` (..., 2) from the obstacle's edge, which is negative inside it."""
        offset = np.abs(points - self.centre)
        if self.radius is not None:
            return np.hypot(offset[..., 0], offset[..., 1]) - self.radius
        beyond = offset - np.divide(self.size or 0, 2)
        return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)

    def crossed(self, tails: Floats, tips: Floats) -> Flags:
        """Which (...) of the straight moves from `tails` to `tips`, both (..., 2), touch the inside."""
        tails, moves = tails - self.centre, tips - tails
        if self.radius is not None:
            along = np.clip(-(tails * moves).sum(axis=-1) / np.maximum((moves**2).sum(axis=-1), 1e-300), 0, 1)
            return np.linalg.norm(tails + along[..., None] * moves, axis=-1) < self.radius
        # A move along a side counts, or there would be a way between a solid and whatever it touches.
        half = np.divide(self.size or 0, 2) + np.where(np.abs(moves) < HAIR, HAIR, 0.0)
        moves = np.where(moves == 0, 1e-30, moves)
        one, other = (-half - tails) / moves, (half - tails) / moves
        enters, leaves = np.minimum(one, other).max(axis=-1), np.maximum(one, other).min(axis=-1)
        return np.maximum(enters, 0) < np.minimum(leaves, 1)

    def _check(self) -> None:
        if (self.radius is None) == (self.size is None):
            raise LabError("an obstacle has either a radius or a size [width, height]")
        if not all(0 < length < math.inf for length in self.size or (self.radius or 0,)):
            raise LabError("an obstacle's radius or size must be above 0")
        if not all(map(math.isfinite, self.centre)):
            raise LabError("an obstacle's centre must be two numbers")


class Walker(Value):
    """An agent on a floor. `start` and `goal` are (x, y), and it has arrived once within `radius` of the goal."""

    start: Point
    goal: Point
    radius: float


class _KindIsOptional(msgspec.StructMeta):
    """Lets a program name the kind, as a file does: `Floor("floor", size, agents)` is `Floor(size, agents)`."""

    def __call__(cls, *fields: object, **named: object) -> object:
        kind = named.pop("kind", "floor")
        if fields and isinstance(fields[0], str):
            kind, fields = fields[0], fields[1:]
        if kind != "floor":
            raise LabError(f"a Floor takes its size and its agents, and its only kind is 'floor', not {kind!r:.40}")
        return super().__call__(*fields, **named)


class Floor(AnyWorld, tag_field="kind", tag="floor", metaclass=_KindIsOptional):
    """A floor of `size` (width, height). Its `agents` pass through each other, and its `obstacles` are solid.

    A move is one `stride` along a heading, by default a sixteenth of the longer side, plus Gaussian
    noise of `noise` strides in x and in y.

    `is_free`, `has_arrived` and the other questions take points (..., 2), and give a flag (...) for each.
    """

    kind = "floor"

    size: Point
    agents: tuple[Walker, ...]
    obstacles: tuple[Obstacle, ...] = ()
    stride: float | None = None
    noise: float = 0.12

    @property
    def shape(self) -> Point:
        return self.size[1], self.size[0]

    @property
    def step_length(self) -> float:
        return self.stride or max(self.size) / STRIDES_ACROSS

    @cached_property
    def starts(self) -> tuple[Point, ...]:
        return tuple(agent.start for agent in self.agents)

    @cached_property
    def goals(self) -> tuple[Point, ...]:
        return tuple(agent.goal for agent in self.agents)

    @property
    def solids(self) -> tuple[Obstacle, ...]:
        return self.obstacles

    @cached_property
    def pixels(self) -> Floats:
        """(rows, columns, 2): the (x, y) at which maps of this floor are drawn and scored."""
        counts = np.rint(np.divide(self.size, self.step_length) * PIXELS_PER_STRIDE).astype(int)
        return (np.indices(counts).T + 0.5) * self.size / counts

    @cached_property
    def trips(self) -> tuple[int | None, ...]:
        """About how many strides each agent needs to reach its goal, or None if no way there is found."""
        return tuple(self._strides_to_goal(n) for n in range(len(self.agents)))

    def _strides_to_goal(self, agent: int) -> int | None:
        """A breadth-first search by whole strides, which goes on from one point in each small square."""
        square = self.step_length / 3
        reached = np.zeros(np.floor_divide(self.size, square).astype(int) + 2, bool)
        front, strides = np.array([self.starts[agent]], float), 0
        while len(front):
            if self.has_arrived(agent, front).any():
                return strides
            landings = self.landings(front).reshape(-1, 2)
            landings = landings[np.argsort(np.linalg.norm(landings - self.agents[agent].goal, axis=1))]
            squares, first = np.unique((landings / square).astype(int) @ (reached.shape[1], 1), return_index=True)
            front, strides = landings[first[~reached.flat[squares]]], strides + 1
            reached.flat[squares] = True
        return None

    def contains(self, points: Floats) -> Flags:
        return np.asarray(((points >= 0) & (points <= self.size)).all(axis=-1))

    def is_free(self, points: Floats) -> Flags:
        return self.contains(points) & ~inside_any(self.obstacles, points)

    def is_stopped(self, tails: Floats, tips: Floats) -> Flags:
        stopped = ~self.contains(tips)
        for obstacle in self.obstacles:
            stopped = stopped | obstacle.crossed(tails, tips)
        return stopped

    def stepped(self, points: Floats, headings: Ints, rng: np.random.Generator) -> Floats:
        """The step rule: `points` (P, 2) after a noisy stride on `headings` (P,), unless an edge or solid stops it."""
        moves = self.step_length * (DIRECTIONS[headings] + self.noise * rng.normal(size=points.shape))
        return self._unless_stopped(points, self.rounded(points + moves))

    def landings(self, points: Floats) -> Floats:
        """(P, headings, 2): where each heading leads from `points` (P, 2), before noise."""
        return self._unless_stopped(points[:, None], points[:, None] + self.step_length * DIRECTIONS)

    def rounded(self, points: Floats) -> Floats:
        """To under a hundredth of a stride, which keeps files small."""
        return np.round(points, 2 - math.floor(math.log10(self.step_length)))

    def _unless_stopped(self, tails: Floats, tips: Floats) -> Floats:
        return np.where(self.is_stopped(tails, tips)[..., None], tails, tips)

    def has_arrived(self, agent: int, points: Floats) -> Flags:
        walker = self.agents[agent]
        return np.linalg.norm(points - walker.goal, axis=-1) <= walker.radius

    def is_at_start(self, agent: int, points: Floats) -> Flags:
        return np.linalg.norm(points - self.starts[agent], axis=-1) <= AT_THE_START * self.step_length

    def finishes(self, agent: int, path: "Path") -> bool:
        return bool(path.points) and bool(self.has_arrived(agent, np.array(path.points[-1])))

    def checked_start(self, start: Places | None) -> tuple[Point, ...]:
        """Where a caller wants the agents to begin, or their own starts for None."""
        if start is None:
            return self.starts
        points = as_type(start, tuple[Point, ...], "start")
        if len(points) != len(self.agents):
            raise LabError(f"start needs one point for each of the {len(self.agents)} agents, not {len(points)}")
        for number, point in enumerate(points, 1):
            if not self.is_free(np.array(point)):
                raise LabError(f"agent {number}'s start {list(point)} is off the floor or in an obstacle")
        return points

    def _check(self) -> None:
        if not all(0 < side < math.inf for side in self.size):
            raise LabError(f"a floor's size is its width and height, both above 0, not {list(self.size)}")
        if not max(self.size) / MAX_STRIDES_ACROSS <= self.step_length <= min(self.size):
            raise LabError(f"stride must fit on the floor, and cross it in at most {MAX_STRIDES_ACROSS} steps")
        if not 0 <= self.noise <= 1:
            raise LabError(f"noise is a share of a stride, so it must be from 0 to 1, not {self.noise}")
        super()._check()
        check_obstacle_count(self.obstacles)
        for number, agent in enumerate(self.agents, 1):
            if not self.step_length / 2 <= agent.radius < math.inf:
                raise LabError(f"agent {number}'s goal radius must be at least half a stride, or it is stepped over")
            for role, point in (("start", agent.start), ("goal", agent.goal)):
                if not self.is_free(np.array(point)):
                    raise LabError(f"agent {number}'s {role} {list(point)} is off the floor or in an obstacle")


class Path(Value):
    """One agent's T + 1 `points` (x, y) and T `headings`, from 0, east, clockwise to 7. Empty if it was not seen."""

    points: tuple[Point, ...] = ()
    headings: tuple[int, ...] = ()

    def _check(self) -> None:
        if len(self.headings) != max(len(self.points) - 1, 0):
            raise LabError(f"a path of {len(self.points)} points cannot have {len(self.headings)} headings")
        if not all(0 <= heading < len(HEADINGS) for heading in self.headings):
            raise LabError(f"headings are numbered from 0, east, clockwise to {len(HEADINGS) - 1}")


def inside_any(obstacles: Sequence[Obstacle], points: Floats) -> Flags:
    """Which (...) of the `points` (..., 2) lie inside one of the obstacles."""
    return np.any([np.zeros(points.shape[:-1], bool), *(each.clearance(points) < 0 for each in obstacles)], axis=0)


def check_obstacle_count(obstacles: Sequence[Obstacle]) -> None:
    if len(obstacles) > MAX_OBSTACLES:
        raise LabError(f"a floor takes at most {MAX_OBSTACLES} solid and {MAX_OBSTACLES} hidden obstacles")
