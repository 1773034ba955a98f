"""Demos on a grid as rows of a table, and back."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from ..core.demos import Demo, action_chances, why_impossible
from ..core.errors import LabError
from ..core.rules import UNKNOWN, Actions
from ..core.world import Cells, World
from .rows import Row, at_its_row

PLACE_COLUMNS = ("row", "col")


def rows_of(demo: Demo) -> Iterator[tuple[Any, ...]]:
    for step, (cells, actions) in enumerate(zip(demo.cells, (*demo.actions, None), strict=True)):
        for n, cell in enumerate(cells):
            yield step, n + 1, *cell, actions and actions[n]


def demo_of(world: World, by_agent: Sequence[Sequence[Row]]) -> Demo:
    """An agent's rows may stop once it has arrived. Missing actions are read off the moves."""
    every = [row for rows in by_agent for row in rows]
    for row in every:
        if any(number % 1 for number in (row.step, *row.place)):
            raise LabError(f"row {row.number}: step, row and col must be whole numbers")
        if _cell(row) not in world.floor:
            raise LabError(
                f"row {row.number}: the cell {world.why_not_floor(_cell(row))}; rows and columns count from 0"
            )
    first, last = int(min(row.step for row in every)), int(max(row.step for row in every))
    for n, rows in enumerate(by_agent):
        gap = next((first + t for t, row in enumerate(rows) if row.step != first + t), first + len(rows))
        if gap <= last and not (rows and gap > rows[-1].step and _cell(rows[-1]) == world.goals[n]):
            near = min(every, key=lambda row: abs(row.step - gap))
            raise LabError(f"near row {near.number}: demo {near.demo[:30]} has no row for agent {n + 1} at step {gap}")
    steps = [[rows[min(t, len(rows) - 1)] for rows in by_agent] for t in range(last - first + 1)]
    cells = tuple(tuple(map(_cell, rows)) for rows in steps)
    given = [
        tuple(
            None if _cell(row) == goal else row.action or UNKNOWN for row, goal in zip(rows, world.goals, strict=True)
        )
        for rows in steps[:-1]
    ]
    demo = Demo(cells, tuple(given))
    if fault := why_impossible(world, demo):
        raise at_its_row(fault, by_agent)
    return demo.replace(actions=tuple(_read_off(world, *step) for step in demo.steps()))


def unknown_actions(demos: Sequence[Any]) -> int:
    return sum(actions.count(UNKNOWN) for demo in demos for actions in getattr(demo, "actions", ()))


def _cell(row: Row) -> tuple[int, int]:
    return int(row.place[0]), int(row.place[1])


@lru_cache(maxsize=2**14)
def _read_off(world: World, cells: Cells, actions: Actions, after: Cells) -> Actions:
    """Each unseen action that alone explains the step."""
    read = list(actions)
    for n in (n for n, action in enumerate(actions) if action == UNKNOWN):
        chances = action_chances(world, cells, actions, after, n)
        if sum(chance > 0 for chance in chances) == 1:
            read[n] = world.actions[chances.index(1.0)]
    return tuple(read)
