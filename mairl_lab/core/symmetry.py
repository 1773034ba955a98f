"""The flips and turns under which a two-agent game looks the same, perhaps with the agents' parts exchanged."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Ints
from .scenario import Reward
from .world import OFFSETS, Cell, World


class Mirror(NamedTuple):
    """The number that each floor cell, each action and each agent has in the image."""

    cells: Ints
    actions: Ints
    agents: tuple[int, ...]


def mirrors(world: World, rewards: Sequence[Reward]) -> Iterator[Mirror]:
    """Every one but the game itself."""
    positions = np.array(list(world.floor))
    offsets = [OFFSETS[action] for action in world.actions]
    for axes, signs in list(itertools.product(([0, 1], [1, 0]), itertools.product((1, -1), repeat=2)))[1:]:
        turned = positions[:, axes] * signs
        turned += positions.min(axis=0) - turned.min(axis=0)
        image = {cell: (row, col) for cell, (row, col) in zip(world.floor, turned.tolist(), strict=True)}
        if not _keeps_the_map(world, image):
            continue
        cells = np.array([world.floor[cell] for cell in image.values()])
        actions = np.array([offsets.index(tuple(offset)) for offset in (np.array(offsets)[:, axes] * signs).tolist()])
        for agents in ((0, 1), (1, 0)):
            if all(_becomes(world, rewards, image, n, other) for n, other in enumerate(agents)):
                yield Mirror(cells, actions, agents)


def _keeps_the_map(world: World, image: dict[Cell, Cell]) -> bool:
    blocks = {edge: block for edge, block in world.blocks.items() if block and set(edge) <= image.keys()}
    moved = {(image[source], image[to]): block for (source, to), block in blocks.items()}
    return set(image.values()) == image.keys() and moved == blocks


def _becomes(world: World, rewards: Sequence[Reward], image: dict[Cell, Cell], agent: int, other: int) -> bool:
    one, two = world.agents[agent], world.agents[other]
    if (image[one.start], one.goal and image[one.goal]) != (two.start, two.goal):
        return False
    own, theirs = (rewards[agent], rewards[other]) if rewards else (Reward(), Reward())
    own_cells, their_cells = (np.array(each.cells or np.zeros(world.shape)) for each in (own, theirs))
    same_cells = all(own_cells[cell] == their_cells[image[cell]] for cell in image)
    return same_cells and own.replace(cells=()) == theirs.replace(cells=())
