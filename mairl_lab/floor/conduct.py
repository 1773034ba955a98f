"""What an episode on a floor shows, in the terms that `learn/cautions.py` compares."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.scenario import AnyScenario
from ..learn.cautions import Trip
from .world import AT_THE_START, Floor, Point, Track, inside_any

MISCOUNTED = "Check that the tracks are in the floor's units, with x across and y down."


def trips(floor: Floor, track: Track) -> list[Trip | None]:
    """None for an agent that was not seen."""
    return [
        Trip(len(path.headings), floor.finishes(n, path)) if path.points else None for n, path in enumerate(track.paths)
    ]


def beginning(floor: Floor, track: Track) -> tuple[Point, ...]:
    return tuple(
        path.points[0] if path.points and not _near(floor, path.points[0], start) else start
        for path, start in zip(track.paths, floor.starts, strict=True)
    )


def passes_start(floor: Floor, track: Track, agent: int) -> bool:
    return any(_near(floor, point, floor.starts[agent]) for point in track.paths[agent].points)


def violates(scenario: AnyScenario, track: Track) -> bool:
    """Whether any agent lands in a hidden obstacle."""
    return bool(scenario.truth and inside_any(scenario.truth.obstacles, landed_on(track)).any())


def landed_on(track: Track) -> Floats:
    return np.array([point for path in track.paths for point in path.points[1:]]).reshape(-1, 2)


def bumps(floor: Floor, track: Track) -> bool:
    """Agents pass through each other."""
    return False


def waits(track: Track, agent: int) -> int:
    """Every step is a stride."""
    return 0


def take_turns(tracks: Sequence[Track]) -> bool:
    return False


def _near(floor: Floor, one: Point, other: Point) -> bool:
    return math.dist(one, other) <= AT_THE_START * floor.step_length
