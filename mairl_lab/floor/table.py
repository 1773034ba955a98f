"""Tracks on a floor as rows of a table, and back."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..core.errors import LabError
from ..files.rows import Row, at_its_row
from .strokes import stroke_to_path
from .world import HEADINGS, Floor, Path, Track, why_impossible

PLACE_COLUMNS = ("x", "y")


def rows_of(track: Track) -> Iterator[tuple[Any, ...]]:
    for n, path in enumerate(track.paths, 1):
        for step, point in enumerate(path.points):
            yield step, n, *point, HEADINGS[path.headings[step]] if step < len(path.headings) else None


def demo_of(floor: Floor, by_agent: Sequence[Sequence[Row]]) -> Track:
    """Rows that give headings are steps already. Without them, the rows are a line, at any rate of sampling."""
    paths = []
    for n, rows in enumerate(by_agent):
        points = [row.place for row in rows]
        if not (free := floor.is_free(np.array(points).reshape(-1, 2))).all():
            size = " × ".join(f"{side:g}" for side in floor.size)
            raise LabError(
                f"row {rows[int(free.argmin())].number}: the point is off the {size} floor, or in a solid obstacle"
            )
        if any(row.action for row in rows):
            paths.append(Path(tuple(points), tuple(map(_heading, rows[:-1]))))
        else:
            paths.append(stroke_to_path(floor, n, points))
    track = Track(tuple(paths))
    if fault := why_impossible(floor, track):
        raise at_its_row(fault, by_agent)
    return track


def _heading(row: Row) -> int:
    if row.action.upper() not in HEADINGS:
        raise LabError(f"row {row.number}: action must be one of {', '.join(HEADINGS)}, not {row.action[:30]!r}")
    return HEADINGS.index(row.action.upper())
