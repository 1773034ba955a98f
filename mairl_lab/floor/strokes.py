"""A drawn or tracked line as steps. Only its shape counts, not how fast it was made."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from .world import HEADINGS, Floor, Path, Point


def stroke_to_path(floor: Floor, agent: int, stroke: Sequence[Point]) -> Path:
    """Step off the line with dividers one stride wide, until it ends or reaches the agent's goal.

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
