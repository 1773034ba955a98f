"""Demos from drawn routes: every agent follows its own, under the world's rules."""

import itertools
from collections.abc import Sequence

import numpy as np

from .demos import Demo, placement_fault
from .errors import LabError
from .rules import Actions, sample
from .values import as_generator, as_type
from .world import ACTIONS, Cell, Cells, World, direction_between

# Held up this often in a row, a route is taken to be stuck: a barrier of chance 0.95 yields sooner.
PATIENCE = 500


def follow_routes(world: World, routes: Sequence[Sequence[Cell]], seed: int | np.random.Generator = 0) -> Demo:
    """Run one route for each agent, each a list of neighbouring cells that begins where the agent does.

    An agent that is held up tries again, and one that slips walks back to its route. A cell given
    twice in a row is a wait. The demo ends with the episode, or when an agent that has not arrived
    runs out of route; in a world with `stay`, that agent waits for the others instead.
    """
    world, paths = as_type(world, World, "world"), as_type(routes, tuple[Cells, ...], "routes")
    _check_routes(world, paths)
    rng = as_generator(seed)
    reached = [0] * len(paths)
    trail: list[Cells] = [tuple(path[0] for path in paths)]
    actions: list[Actions] = []
    held = 0
    while not world.is_over(cells := trail[-1]):
        acting = [n for n, cell in enumerate(cells) if cell != world.goals[n]]
        spent = [n for n in acting if reached[n] == len(paths[n]) - 1]
        if spent == acting or (spent and not world.stay):
            break
        aims = [path[min(at + 1, len(path) - 1)] for path, at in zip(paths, reached, strict=True)]
        actions.append(tuple(_towards(world, cell, aims[n]) if n in acting else None for n, cell in enumerate(cells)))
        trail.append(sample(world, cells, actions[-1], rng).cells)
        advanced = [n for n in acting if n not in spent and trail[-1][n] == aims[n]]
        for n in advanced:
            reached[n] += 1
        held = 0 if advanced else held + 1
        if held > PATIENCE:
            stuck = " and ".join(f"agent {n + 1} at {list(cells[n])}" for n in acting if n not in spent)
            raise LabError(f"the routes deadlock, with {stuck} held up for good; draw one of them another way")
    return Demo(tuple(trail), tuple(actions))


def waiting_action(world: World, cell: Cell) -> str | None:
    """An action that keeps an agent where it is: `stay`, or walking into a wall."""
    return next((action for action in reversed(world.actions) if world.neighbour(cell, action) == cell), None)


def _towards(world: World, cell: Cell, aim: Cell) -> str:
    if cell == aim:
        return waiting_action(world, cell) or ACTIONS[0]
    action = direction_between(cell, aim)
    if action and world.neighbour(cell, action) == aim:
        return action
    distances = world.distances_to(aim)
    return min(ACTIONS[:4], key=lambda action: distances.get(world.neighbour(cell, action), len(world.floor)))


def _check_routes(world: World, paths: Sequence[Cells]) -> None:
    if len(paths) != len(world.agents) or not all(paths):
        raise LabError(f"give one route for each of the {len(world.agents)} agents")
    if fault := placement_fault(world, tuple(path[0] for path in paths)):
        raise LabError(f"the routes cannot begin there: {fault}")
    for number, path in enumerate(paths, 1):
        for cell, aim in itertools.pairwise(path):
            action = waiting_action(world, cell) if cell == aim else direction_between(cell, aim)
            if action is None or world.neighbour(cell, action) != aim:
                raise LabError(f"agent {number}'s route cannot go from {list(cell)} to {list(aim)} in one move")
