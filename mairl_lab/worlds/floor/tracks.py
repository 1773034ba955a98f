"""A demo on a floor: how a drawn line becomes one, and the check that a floor can produce it."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from ...basics import Flags, Floats
from .. import AnyDemo, Places, Trip, without
from .world import HEADINGS, Floor, Path, Point


class Track(AnyDemo[Floor]):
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


@lru_cache(maxsize=2**12)
def first_fault(floor: Floor, track: Track) -> Fault | None:
    for agent, path in enumerate(track.paths):
        points = np.array(path.points).reshape(-1, 2)
        if (off := ~floor.contains(points)).any():
            return Fault(int(off.argmax()), agent, "is off the floor")
        faults = {
            "is inside a solid obstacle": ~floor.is_free(points),
            "goes through a solid obstacle": _pierces(floor, points[:-1], points[1:]),
            "goes on after arriving": floor.has_arrived(agent, points[:-1]),
            "jumps too far": np.linalg.norm(np.diff(points, axis=0), axis=1)
            > floor.step_length * (2 + 8 * floor.noise),
        }
        for deed, where in faults.items():
            if where.any():
                return Fault(int(where.argmax()), agent, deed)
    return None


def _pierces(floor: Floor, tails: Floats, tips: Floats) -> Flags:
    """Which steps (T,) no bend gets round a solid. A drawn line's may cut a corner that the hand went round."""
    if not floor.obstacles:
        return np.zeros(len(tails), bool)
    moves = tips - tails
    aside = moves[:, ::-1] * (1, -1)
    bends = np.array([tails + on * moves + off * aside for on in (0, 0.5, 1) for off in (0, 0.25, -0.25, 0.6, -0.6)])
    return np.asarray((floor.is_stopped(tails, bends) | floor.is_stopped(bends, tips)).all(axis=0))


def stroke_to_path(floor: Floor, agent: int, stroke: Sequence[Point]) -> Path:
    """An agent's path along the (x, y) points of `stroke`, stepped off in strides until it ends or reaches the goal.

    Each step takes the nearest heading, and passes what that misses on to the next. Otherwise a
    straight line between two headings would seem to shun one of them.
    """
    points = list(stroke[:1])
    for tail, tip in itertools.pairwise(stroke):
        while math.dist(points[-1], tip) >= floor.step_length * (1 - 1e-9):
            tail = _leaves_circle(tail, tip, points[-1], floor.step_length)
            points.append(tail)
    if len(stroke) > 1 and floor.has_arrived(agent, np.array(stroke[-1])):  # in what is left of a stride, perhaps
        points.append(stroke[-1])
    kept = floor.rounded(np.array(points).reshape(-1, 2)).clip(0, floor.size)
    if (arrived := floor.has_arrived(agent, kept)).any():
        kept = kept[: arrived.argmax() + 1]
    headings, missed = [], 0.0
    for across, down in np.diff(kept, axis=0).tolist():
        wanted = math.atan2(down, across) / (2 * math.pi) * len(HEADINGS) + missed
        headings.append(round(wanted) % len(HEADINGS))
        missed = wanted - round(wanted)
    return Path(tuple(map(tuple, kept.tolist())), tuple(headings))


def _leaves_circle(tail: Point, tip: Point, centre: Point, radius: float) -> Point:
    """Where the segment, which begins inside the circle, crosses it."""
    dx, dy, ox, oy = tip[0] - tail[0], tip[1] - tail[1], tail[0] - centre[0], tail[1] - centre[1]
    square, half_b, c = dx * dx + dy * dy, dx * ox + dy * oy, ox * ox + oy * oy - radius * radius
    along = (math.sqrt(max(half_b * half_b - square * c, 0.0)) - half_b) / square
    return tail[0] + along * dx, tail[1] + along * dy
