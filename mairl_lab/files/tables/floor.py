"""Tracks on a floor as rows of a table, and back."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np

from ...basics import Floats, LabError, Tell, counted
from ...worlds.floor import HEADINGS, Floor, Path, Track, check_together, first_fault, paths_of, stroke_to_path
from ...worlds.scenario import MAX_DEMO_STEPS
from .header import FLOOR_PLACES
from .rows import AgentRows, OtherReading, Table

PLACE_COLUMNS = FLOOR_PLACES
PLACES_IN_WORDS = "Points are in the floor's units, with x across and y down from the top left."
WRONG_COLUMNS = (
    "row and col are for a grid, and this world is a floor; open the grid first, or name the columns x and y"
)
_NOTES = {
    "line": "Read {} with no actions as drawn, and stepped off in strides of {stride:g}.",
    "short": "Found no step in {}: less than one stride long, or all inside the goal.",
    "cut": "Cut {} at the goal, and left out the rows that go on from there.",
    "unfollowed": "Left out the last action of {}, with no row to show the result.",
}
at_start, at_goal = Floor.is_at_start, Floor.has_arrived


def rows_of(track: Track) -> Iterator[tuple[object, ...]]:
    for n, path in enumerate(track.paths, 1):
        for step, (x, y) in enumerate(path.points):
            yield step, n, float(x), float(y), HEADINGS[path.headings[step]] if step < len(path.headings) else None


def other_readings(floor: Floor, corners: Floats) -> list[OtherReading]:
    """Those that leave the `corners` of a box round all the rows on the floor."""
    size = np.array(floor.size)
    multiply = f"multiply x by {size[0]:g} and y by {size[1]:g}"
    flip = f"take y from {size[1]:g}, so that it goes down"
    readings = [
        OtherReading("x and y seem to be scaled from 0 to 1", multiply, lambda at: at * size),
        OtherReading("x and y seem to be percentages", f"divide by 100, and {multiply}", lambda at: at * size / 100),
        OtherReading("x and y seem to be swapped", "swap their names", lambda at: at[:, ::-1]),
        OtherReading("y seems to go up from the bottom", flip, lambda at: at * (1, -1) + (0, size[1])),
    ]
    return [reading for reading in readings if floor.contains(reading.corrected(corners)).all()]


def demos_of(floor: Floor, table: Table, tell: Tell) -> Iterator[Track]:
    """Rows that give headings are steps already. Without them, the rows are a line, at any rate of sampling."""
    _check_table(floor, table)
    notes: Counter[str] = Counter()
    for part in table.in_parts():
        tracks: list[Track] = []
        try:
            for track in _tracks(floor, part, notes):
                tracks.append(track)
        finally:  # a fault in an earlier demo is told before whatever stopped the reading
            _check_tracks(floor, part, tracks)
        yield from tracks
    for name, note in _NOTES.items():
        if notes[name]:
            tell(note.format(counted(notes[name], "path"), stride=floor.step_length))


def _tracks(floor: Floor, table: Table, notes: Counter[str]) -> Iterator[Track]:
    plain, agents, blank = _plain_paths(table), range(len(floor.agents)), Track(())
    for number, learner in enumerate(table.demo_learners()):
        paths = [plain.get((number, n)) for n in agents]
        by_agent = [] if all(paths) else table.by_agent(number, len(agents))
        if learner != blank.learner:
            blank = Track((), learner=learner)
        yield blank.with_paths(tuple(path or _path(floor, n, by_agent[n], notes) for n, path in enumerate(paths)))


def _plain_paths(table: Table) -> dict[tuple[int, int], Path]:
    """By demo and agent, the legs with a heading on every row but the last. They need no note, and no second look."""
    numbers = [HEADINGS.index(name.upper()) if name.upper() in HEADINGS else -1 for name in table.action_names]
    headings, blank = np.array(numbers)[table.actions], np.array([not name for name in table.action_names])
    without_heading = np.add.reduceat(headings < 0, table.firsts, dtype=int)
    plain = blank[table.actions[table.lasts]] & (without_heading == 1)
    if not plain.any():
        return {}
    demos = np.searchsorted(table.demo_edges, table.firsts, "right") - 1
    legs = zip(demos.tolist(), table.agents[table.firsts].tolist(), strict=True)
    paths = paths_of(table.places, headings, [*table.firsts.tolist(), len(headings)])
    return dict(compress(zip(legs, paths, strict=True), plain))


def _check_tracks(floor: Floor, table: Table, tracks: list[Track]) -> None:
    check_together(floor, tracks)
    for number, track in enumerate(tracks):
        if fault := first_fault(floor, track):
            rows = table.by_agent(number, len(floor.agents))[fault.agent]
            point = track.paths[fault.agent].points[fault.step]
            nearest = int(np.linalg.norm(np.subtract(rows.places, point), axis=1).argmin())
            raise rows.error(fault.step if any(rows.actions) else nearest, f"agent {fault.agent + 1} {fault.deed}")


def _check_table(floor: Floor, table: Table) -> None:
    size = " × ".join(f"{side:g}" for side in floor.size)
    if not (free := floor.is_free(table.places)).all():
        index = np.flatnonzero(~free)[table.numbers[~free].argmin()]
        where = "in a solid obstacle" if floor.contains(table.places[index]) else f"off the {size} floor"
        x, y = table.places[index]
        raise LabError(f"row {table.numbers[index]}: the point is {where}, at [{x:g}, {y:g}]; use the floor's units")
    in_a_corner = table.places.max() <= 1 and min(floor.size) >= 2
    arrives = any(at_goal(floor, n, table.places[table.agents == n]).any() for n in range(len(floor.agents)))
    if in_a_corner and not arrives and not table.in_own_form:
        raise LabError(
            f"x and y seem to be scaled from 0 to 1: none is above 1, on a {size} floor; "
            f"multiply x by {floor.size[0]:g} and y by {floor.size[1]:g}"
        )
    strides = np.hypot(*np.diff(table.places, axis=0).T) // floor.step_length
    strides[table.lasts[:-1]] = 0
    drawn = np.array([not name for name in table.action_names])[table.actions[:-1]]
    if strides[drawn].sum() > MAX_DEMO_STEPS * len(floor.agents):
        raise LabError(f"these lines would pass the limit of {MAX_DEMO_STEPS:,} steps; use fewer, or a longer stride")


def _path(floor: Floor, agent: int, rows: AgentRows, notes: Counter[str]) -> Path:
    if any(rows.actions) or len(rows.places) < 2:
        notes["unfollowed"] += any(rows.actions[-1:])
        return Path(tuple(rows.places), tuple(_heading(rows, t) for t in range(len(rows.places) - 1)))
    in_goal = at_goal(floor, agent, np.array(rows.places))
    if in_goal[0] and not in_goal.all():
        raise rows.error(
            0,
            f"this path begins in agent {agent + 1}'s goal and leaves it, but an agent stops on arriving; give the "
            "paths that go the other way to another agent, with its goal at their end, or remove them",
        )
    path = stroke_to_path(floor, agent, rows.places)
    notes["line" if path.headings else "short"] += 1
    notes["cut"] += floor.finishes(agent, path) and not (in_goal.any() and in_goal[in_goal.argmax() :].all())
    return path


def _heading(rows: AgentRows, index: int) -> int:
    if (action := rows.actions[index]).upper() not in HEADINGS:
        raise LabError(f"row {rows.numbers[index]}: action must be one of {', '.join(HEADINGS)}, not {action[:30]!r}")
    return HEADINGS.index(action.upper())
