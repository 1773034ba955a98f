"""Demos on a grid as rows of a table, and back."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from ...basics import Flags, Floats, LabError, Tell, counted
from ...worlds import Place
from ...worlds.grid import UNKNOWN, Actions, Cell, Cells, World, moves
from ...worlds.grid.demos import Demo, action_chances, explanations, placement_fault, step_fault, why_impossible
from .header import GRID_PLACES
from .rows import AgentRows, OtherReading, Table

PLACE_COLUMNS = GRID_PLACES
PLACES_IN_WORDS = "Rows and columns count from 0, at the top left."
WRONG_COLUMNS = (
    "x and y are for a floor, and this world is a grid; open the floor first, or name the columns row and col, "
    "counted from 0 at the top left"
)


def rows_of(demo: Demo) -> Iterator[tuple[object, ...]]:
    for step, (cells, actions) in enumerate(zip(demo.cells, (*demo.actions, None), strict=True)):
        for n, cell in enumerate(cells):
            yield step, n + 1, *cell, actions and actions[n]


def at_start(world: World, agent: int, places: Floats) -> Flags:
    return np.asarray((places == world.starts[agent]).all(axis=1))


def at_goal(world: World, agent: int, places: Floats) -> Flags:
    return np.asarray((places == (world.goals[agent] or np.nan)).all(axis=1))


def other_readings(world: World, corners: Floats) -> list[OtherReading]:
    """Those that leave the `corners` of a box round all the rows on the map."""

    def upside_down(places: Floats) -> Floats:
        return places * (-1, 1) + (world.shape[0] - 1, 0)

    readings = [
        OtherReading("rows and columns seem to count from 1", "take 1 from each, to count from 0", lambda at: at - 1),
        OtherReading("row and col seem to be swapped", "swap their names", lambda at: at[:, ::-1]),
        OtherReading("rows seem to count from the bottom", "count them from 0 at the top", upside_down),
    ]
    return [reading for reading in readings if all(map(world.contains, reading.corrected(corners)))]


def demos_of(world: World, table: Table, tell: Tell) -> Iterator[Demo]:
    """An agent's rows may stop once it has arrived. Missing actions are read off the moves."""
    if table.counts_steps and (broken := table.steps % 1 != 0).any():
        row = table.numbers[broken].min()
        raise LabError(f"row {row}: steps must be whole numbers; if these are times, name the column time")
    if not table.counts_steps:
        tell("Each time in a demo is one step, however far it is from the last.")
    shared: dict[Place, Cell] = {cell: cell for cell in world.floor}
    read_off = unknown = unfollowed = 0
    for by_agent, learner in table.by_demo(len(world.agents)):
        routes = [_route(world, rows, shared) for rows in by_agent]
        demo = _as_given(world, by_agent, routes, _step_count(world, by_agent, table.counts_steps), learner)
        if why_impossible(world, demo):
            raise _at_its_row(world, demo, by_agent)
        if missing := demo.unseen_actions:
            demo = demo.replace(actions=tuple(_read_off(world, *step) for step in demo.steps()))
            read_off += missing - demo.unseen_actions
            unknown += demo.unseen_actions
        for rows, goal in zip(by_agent, world.goals, strict=True):
            unfollowed += bool(rows.actions[-1]) and rows.places[-1] != goal
        yield demo
    if read_off:
        tell(f"Read {counted(read_off, 'action')} off the moves.")
    if unknown:
        tell(unknown_in_words(unknown))
    if unfollowed:
        tell(f"Left out {counted(unfollowed, 'action')} in the last row of a demo, with no row to show the result.")


def unknown_in_words(count: int) -> str:
    verb = "counts" if count == 1 else "count"
    return f'{counted(count, "action")} could not be told from the moves, and {verb} as "?".'


def _route(world: World, rows: AgentRows, shared: dict[Place, Cell]) -> list[Cell]:
    """The rows' places as the world's own cells, which all the demos then share."""
    try:
        return [shared[place] for place in rows.places]
    except KeyError as error:
        row, col = place = error.args[0]
        number = rows.numbers[rows.places.index(place)]
    if row % 1 or col % 1:
        raise LabError(f"row {number}: row and col must be whole numbers, not {row:g} and {col:g}")
    raise LabError(f"row {number}: the cell {world.why_not_floor((int(row), int(col)))}; rows and columns count from 0")


def _step_count(world: World, by_agent: Sequence[AgentRows], counts_steps: bool) -> int:
    """How many joint positions the demo has. Every agent needs a row for each, until it has arrived."""
    steps = sorted({step for rows in by_agent for step in rows.steps})
    if counts_steps:  # a step that no agent has is missing too
        steps = [steps[0] + t for t in range(len(steps))]
    for n, rows in enumerate(by_agent):
        arrived = bool(rows.places) and rows.places[-1] == world.goals[n]
        if rows.steps == (steps[: len(rows.steps)] if arrived else steps):
            continue
        gap = next((t for t, step in enumerate(rows.steps) if step != steps[t]), len(rows.steps))
        numbered = [pair for own in by_agent for pair in zip(own.steps, own.numbers, strict=True)]
        _, near = min((abs(step - steps[gap]), row) for step, row in numbered)
        when = f"step {steps[gap]:.0f}" if counts_steps else "that time"
        raise LabError(f"near row {near}: demo {rows.demo[:30]} has no row for agent {n + 1} at {when}")
    return len(steps)


def _as_given(
    world: World, by_agent: Sequence[AgentRows], routes: Sequence[list[Cell]], count: int, learner: int | None
) -> Demo:
    cells, actions = [], []
    for rows, route, goal in zip(by_agent, routes, world.goals, strict=True):
        own = [None if cell == goal else action or UNKNOWN for cell, action in zip(route, rows.actions, strict=True)]
        cells.append(route + route[-1:] * (count - len(route)))
        actions.append((own + [None] * (count - len(route)))[:-1])
    return Demo(tuple(zip(*cells, strict=True)), tuple(zip(*actions, strict=True)), learner=learner)


def _at_its_row(world: World, demo: Demo, by_agent: Sequence[AgentRows]) -> LabError:
    """The first fault of an impossible demo, at the row of the agent whose own move is wrong, if there is one."""
    if fault := placement_fault(world, demo.cells[0]):
        return by_agent[0].error(0, fault)
    t, fault = next((t, fault) for t, step in enumerate(demo.steps()) if (fault := step_fault(world, *step)))
    for n, action in enumerate(demo.actions[t]):
        is_an_action = action in (*world.actions, UNKNOWN, None)
        if not is_an_action or not explanations(world, demo.cells[t], demo.cells[t + 1], n, action):
            return by_agent[n].error(t, fault)
    return by_agent[0].error(t, fault)


@lru_cache(maxsize=2**14)
def _read_off(world: World, cells: Cells, actions: Actions, after: Cells) -> Actions:
    """Each unseen action that alone explains the step."""
    read = list(actions)
    for n in (n for n, action in enumerate(actions) if action == UNKNOWN):
        if after[n] != cells[n]:  # it met nobody, so the others need not be thought of
            fitting = _actions_between(world, cells[n], after[n])
        else:
            chances = action_chances(world, cells, actions, after, n)
            fitting = [name for name, chance in zip(world.actions, chances, strict=True) if chance > 0]
        if len(fitting) == 1:
            read[n] = fitting[0]
    return tuple(read)


@lru_cache(maxsize=2**14)
def _actions_between(world: World, cell: Cell, after: Cell) -> list[str]:
    return [name for name in world.actions if after in moves(world, cell, name)]
