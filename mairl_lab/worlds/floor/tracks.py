"""A demo on a floor: how a drawn line becomes one, and the check that a floor can produce it."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ...basics import Flags, Floats, checkpoint
from .. import AnyDemo, Places, Trip, without
from .geometry import is_within, length
from .world import HEADINGS, Floor, Path, Point, x_and_y

POINTS_AT_ONCE = 20_000


class Track(AnyDemo[Floor], dict=True):
    """A demo on a floor: `paths` has one for each agent. Agents do not meet there, so each is true by itself."""

    paths: tuple[Path, ...]

    @property
    def length(self) -> int:
        return max((len(path.headings) for path in self.paths), default=0)

    @property
    def shows(self) -> tuple[bool, ...]:
        return tuple(bool(path.points) for path in self.paths)

    @property
    def landed_on(self) -> Floats:
        """(steps, 2): where each step of each agent ended."""
        return np.array([point for path in self.paths for point in path.points[1:]]).reshape(-1, 2)

    def with_paths(self, paths: tuple[Path, ...]) -> Self:
        """A copy with other paths, whose types are taken on trust."""
        return self._unchecked(paths=paths)

    def why_impossible(self, floor: Floor) -> str | None:
        if len(self.paths) != len(floor.agents):
            return f"step 0: it has {len(self.paths)} agents and the world has {len(floor.agents)}"
        fault = first_fault(floor, self)
        return f"step {fault.step}: agent {fault.agent + 1} {fault.deed}" if fault else None

    def stops_short(self, floor: Floor, agent: int) -> bool:
        return bool(self.paths[agent].points) and not floor.finishes(agent, self.paths[agent])

    def trips(self, floor: Floor) -> list[Trip | None]:
        paths = enumerate(self.paths)
        return [Trip(len(path.headings), floor.finishes(n, path)) if path.points else None for n, path in paths]

    def beginning(self, floor: Floor) -> Places:
        firsts = [path.points[0] if path.points else floor.starts[n] for n, path in enumerate(self.paths)]
        return tuple(floor.starts[n] if floor.is_at_start(n, np.array(at)) else at for n, at in enumerate(firsts))

    def passes_start(self, floor: Floor, agent: int) -> bool:
        return bool(floor.is_at_start(agent, np.array(self.paths[agent].points).reshape(-1, 2)).any())

    def carried(self, old: Floor, new: Floor) -> Self:
        """A new agent gets an empty path."""
        added = new.goals[len(self.paths) :]
        if not added or self.agent_removed:
            return super().carried(old, new)
        then = self.goals or old.goals[: len(self.paths)]
        return self.replace(paths=(*self.paths, *(Path() for _ in added)), goals=(*then, *added)).carried(old, new)

    def without_agent(self, agent: int) -> Self:
        """A track that shows no other agent is set aside."""
        paths = without(self.paths, agent)
        if self.agent_removed or not any(path.points for path in paths):
            return self.replace(agent_removed=True)
        return self.replace(paths=paths, goals=without(self.goals, agent))


class Fault(NamedTuple):
    """What an agent, counted from 0, does at a step of its path that the floor does not allow."""

    step: int
    agent: int
    deed: str


def first_fault(floor: Floor, track: Track) -> Fault | None:
    """For a track with a path for each of the floor's agents."""
    if not _was_checked_in(floor, track):
        _check_batch(floor, [track])
    return vars(track)["verdict"][1]


def check_together(floor: Floor, tracks: Sequence[Track]) -> None:
    """Find `first_fault` for all these tracks, which then remember it: every copy of a scenario asks again."""
    new = [track for track in tracks if len(track.paths) == len(floor.agents) and not _was_checked_in(floor, track)]
    batches = np.cumsum([track.length + 1 for track in new]) * (1 + len(floor.obstacles)) // POINTS_AT_ONCE
    for _, batch in itertools.groupby(zip(batches.tolist(), new, strict=True), key=lambda pair: pair[0]):
        checkpoint()
        _check_batch(floor, [track for _, track in batch])


def _was_checked_in(floor: Floor, track: Track) -> bool:
    checked_in, _ = vars(track).get("verdict", (None, None))
    return checked_in is floor or checked_in == floor


def _check_batch(floor: Floor, tracks: Sequence[Track]) -> None:
    faults: dict[int, Fault] = {}
    for agent in range(len(floor.agents)):
        lines = [track.paths[agent].points for track in tracks]
        points = _as_array(lines)
        owners = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
        for deed, where in _deeds(floor, agent, points, owners[:-1] == owners[1:]).items():
            for row in where.nonzero()[0].tolist():
                if (owner := int(owners[row])) not in faults:
                    faults[owner] = Fault(row - int(owners.searchsorted(owner)), agent, deed)
    for number, track in enumerate(tracks):
        vars(track)["verdict"] = floor, faults.get(number)


def _deeds(floor: Floor, agent: int, points: Floats, goes_on: Flags) -> dict[str, Flags]:
    """At which `points` each fault is made, the gravest first. `goes_on` says if the next is of the same path."""
    on_the_floor = floor.contains(points)
    points = np.where(on_the_floor[:, None], points, 0.0)  # the others may not even be finite
    tails, tips = points[:-1], points[1:]
    return {
        "is off the floor": ~on_the_floor,
        "is inside a solid obstacle": ~floor.is_free(points),
        "goes through a solid obstacle": _pierces(floor, tails, tips, goes_on),
        "goes on after arriving": goes_on & floor.has_arrived(agent, tails),
        "jumps too far": goes_on & (length(*x_and_y(tips - tails)) > floor.step_length * (2 + 8 * floor.noise)),
    }


def _pierces(floor: Floor, tails: Floats, tips: Floats, asked: Flags) -> Flags:
    """Which `asked` steps (T,) no bend gets round a solid. A drawn line's may cut a corner that the hand went round."""
    pierces = asked & (floor.is_stopped(tails, tails) | floor.is_stopped(tails, tips))
    if pierces.any():
        tails, tips = tails[pierces], tips[pierces]
        moves = tips - tails
        aside = moves[:, ::-1] * (1, -1)
        shifts = itertools.product((0, 0.5, 1), (0, 0.25, -0.25, 0.6, -0.6))
        bends = np.array([tails + on * moves + off * aside for on, off in shifts])
        pierces[pierces.nonzero()] = (floor.is_stopped(tails, bends) | floor.is_stopped(bends, tips)).all(axis=0)
    return pierces


def stroke_to_path(floor: Floor, agent: int, stroke: Sequence[Point]) -> Path:
    """An agent's path along the (x, y) points of `stroke`, stepped off in strides until it ends or reaches the goal.

    Each step takes the nearest heading, and passes what that misses on to the next. Otherwise a
    straight line between two headings would seem to shun one of them.
    """
    points, stride, goal = list(stroke[:1]), floor.step_length, floor.agents[agent].goal_disc
    for tail, tip in itertools.pairwise(stroke):
        while math.dist(points[-1], tip) >= stride * (1 - 1e-9):
            tail = _leaves_circle(tail, tip, points[-1], stride)
            points.append(tail)
    if len(stroke) > 1 and is_within(goal, *stroke[-1]):  # in what is left of a stride, perhaps
        points.append(stroke[-1])
    kept = np.minimum(np.maximum(floor.rounded(_as_array([points])), 0.0), floor.size)
    if (arrived := floor.has_arrived(agent, kept)).any():
        kept = kept[: arrived.argmax() + 1]
    places, headings, missed = tuple(zip(*kept.T.tolist(), strict=True)), [], 0.0
    for (x, y), (to_x, to_y) in itertools.pairwise(places):
        wanted = math.atan2(to_y - y, to_x - x) / math.tau * len(HEADINGS) + missed
        nearest = round(wanted)
        headings.append(nearest % len(HEADINGS))
        missed = wanted - nearest
    return Path(places, tuple(headings))


def _as_array(lines: Sequence[Sequence[Point]]) -> Floats:
    """(points, 2): the lines end to end."""
    joined = itertools.chain.from_iterable
    return np.fromiter(joined(joined(lines)), float).reshape(-1, 2)


def _leaves_circle(tail: Point, tip: Point, centre: Point, radius: float) -> Point:
    """Where the segment, which begins inside the circle, crosses it."""
    dx, dy, ox, oy = tip[0] - tail[0], tip[1] - tail[1], tail[0] - centre[0], tail[1] - centre[1]
    square, half_b, c = dx * dx + dy * dy, dx * ox + dy * oy, ox * ox + oy * oy - radius * radius
    along = (math.sqrt(max(half_b * half_b - square * c, 0.0)) - half_b) / square
    return tail[0] + along * dx, tail[1] + along * dy
