"""The step rule, written once for the recorder, the simulator, the tables and the demo check.

A step has two stages. Each agent's own move meets slip, walls and barriers (`moves`), whatever the
others do. Then agents that clash go back (`settle_clashes`), which involves no chance.
"""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...basics import Flags, Ints, inlined
from .world import Cell, Cells, World

UNKNOWN = "?"
Actions = tuple[str | None, ...]
SIDEWAYS = {"up": ("right", "left"), "down": ("right", "left"), "right": ("up", "down"), "left": ("up", "down")}


class Outcome(NamedTuple):
    """Where a step leaves each agent, and whether it bumped into another."""

    cells: Cells
    bumped: tuple[bool, ...]


def moves(world: World, cell: Cell, action: str) -> dict[Cell, float]:
    """Where an action takes an agent that is alone, with each cell's chance."""
    if action == "stay":
        return {cell: 1.0}
    chances: dict[Cell, float] = defaultdict(float)
    for direction, chance in ((action, 1 - world.slip), *((side, world.slip / 2) for side in SIDEWAYS[action])):
        target = world.neighbour(cell, direction)
        block = world.blocks.get((cell, target), 0.0)
        chances[target] += chance * (1 - block)
        chances[cell] += chance * block
    return {target: chance for target, chance in chances.items() if chance > 0}


@inlined
def settle_clashes(
    here: Cells | Ints,
    there: list[Cell] | Ints,
    goals: Sequence[Cell | None] | Ints,
    swaps: bool,
    bumped: list[bool] | Flags,
) -> None:
    """Send clashing agents back from `there` to `here`, in place, and mark them in `bumped`.

    Cells are only compared, so this runs as Python on tuples and, compiled, on cell numbers.
    """
    count = len(here)
    went_back = True
    while went_back:
        for i in range(count):
            for j in range(i + 1, count):
                takes_room = there[i] != goals[i] and there[j] != goals[j]
                swapping = not swaps and there[i] == here[j] and there[j] == here[i]
                if takes_room and (there[i] == there[j] or swapping):
                    bumped[i] = True
                    bumped[j] = True
        went_back = False
        for i in range(count):
            if bumped[i] and there[i] != here[i]:
                there[i] = here[i]
                went_back = True


def sample(world: World, cells: Cells, actions: Actions, rng: np.random.Generator) -> Outcome:
    """Play one joint action."""
    aims = [_draw(options, rng) for options in _own_moves(world, cells, actions)]
    return _settled(world, cells, aims)


def ways_to(world: World, cells: Cells, actions: Actions, after: Cells) -> Iterator[tuple[Outcome, float]]:
    """The ways in which a joint action ends on `after`, without going through all its outcomes."""
    options = _own_moves(world, cells, actions)
    # An agent that moved aimed where it got to, and so did one that has no other aim.
    sure = [there != here or own.keys() == {here} for here, there, own in zip(cells, after, options, strict=True)]
    if all(sure):
        chance = math.prod(map(dict.get, options, after, [0.0] * len(after)))
        outcome = _settled(world, cells, after)
        return iter([(outcome, chance)] if chance and outcome.cells == after else [])
    narrowed = []
    for agent, own in enumerate(options):
        if sure[agent]:
            kept = [after[agent]]
        else:
            # It was stopped, or it aimed at a cell where another could have sent it back.
            rivals = [n for n in range(len(cells)) if n != agent]
            kept = [cells[agent], *(aim for aim in own if any(aim in (cells[n], *options[n]) for n in rivals))]
        narrowed.append({aim: own[aim] for aim in kept if aim in own})
    return (way for way in _combine(world, cells, narrowed) if way[0].cells == after)


def _own_moves(world: World, cells: Cells, actions: Actions) -> list[dict[Cell, float]]:
    trios = zip(cells, world.goals, actions, strict=True)
    return [_meant_moves(world, cell, None if cell == goal else action) for cell, goal, action in trios]


@lru_cache(maxsize=2**14)
def _meant_moves(world: World, cell: Cell, action: str | None) -> dict[Cell, float]:
    """`moves`, also for an agent that has arrived or whose action was not seen."""
    chances: dict[Cell, float] = defaultdict(float)
    meant = world.actions if action == UNKNOWN else (action or "stay",)
    for name in meant:
        for target, chance in moves(world, cell, name).items():
            chances[target] += chance / len(meant)
    return dict(chances)


def _combine(world: World, cells: Cells, options: list[dict[Cell, float]]) -> Iterator[tuple[Outcome, float]]:
    for aims in itertools.product(*options):
        yield (_settled(world, cells, aims), math.prod(own[aim] for own, aim in zip(options, aims, strict=True)))


def _settled(world: World, cells: Cells, aims: Sequence[Cell]) -> Outcome:
    there, bumped = list(aims), [False] * len(cells)
    stood = sum(map(operator.eq, cells, aims))
    if len({*cells, *aims}) < 2 * len(cells) - stood:  # otherwise no cell has to do with two agents
        settle_clashes(cells, there, world.goals, world.swaps, bumped)
    return Outcome(tuple(there), tuple(bumped))


def _draw(chances: dict[Cell, float], rng: np.random.Generator) -> Cell:
    roll = rng.random()
    for cell, chance in chances.items():
        roll -= chance
        if roll < 0:
            return cell
    return cell
