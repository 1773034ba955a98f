"""A grid world: its map, agents, barriers and rules."""

from collections.abc import Container, Iterable
from typing import Literal

import msgspec
import numpy as np

from ...basics import Flags, LabError, Value, cached_property
from .. import AnyWorld

Cell = tuple[int, int]
Cells = tuple[Cell, ...]

ACTIONS = ("up", "down", "right", "left", "stay")
OFFSETS = {"up": (-1, 0), "down": (1, 0), "right": (0, 1), "left": (0, -1), "stay": (0, 0)}
OPEN, WALL = ".", "#"
MAX_SIDE = 128


class Agent(Value):
    """Its `start` and its `goal`, as (row, col). With no goal, it never arrives."""

    start: Cell
    goal: Cell | None


class Barrier(Value):
    """Stops a move from `source` to its neighbour `to`, both (row, col), with chance `block`. It is one-way."""

    source: Cell = msgspec.field(name="from")
    to: Cell
    block: float


class World(AnyWorld):
    """A grid. `map` holds the rows, top first: "." is floor and "#" is wall. Cells are (row, col).

    A move goes sideways with the chance `slip`. `stay` adds that action, and `swaps` lets two agents exchange cells.
    An episode `ends` when "all" the `agents` have arrived, or "any".
    """

    kind = "grid"

    map: tuple[str, ...]
    agents: tuple[Agent, ...]
    barriers: tuple[Barrier, ...] = ()
    slip: float = 0.0
    stay: bool = False
    swaps: bool = False
    ends: Literal["all", "any"] = "all"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.map), len(self.map[0])

    @property
    def actions(self) -> tuple[str, ...]:
        return ACTIONS if self.stay else ACTIONS[:4]

    @cached_property
    def starts(self) -> Cells:
        return tuple(agent.start for agent in self.agents)

    @cached_property
    def goals(self) -> tuple[Cell | None, ...]:
        return tuple(agent.goal for agent in self.agents)

    @cached_property
    def floor(self) -> dict[Cell, int]:
        """Every floor cell, in reading order, with its number."""
        cells = ((r, c) for r, row in enumerate(self.map) for c, mark in enumerate(row) if mark == OPEN)
        return {cell: number for number, cell in enumerate(cells)}

    @cached_property
    def blocks(self) -> dict[tuple[Cell, Cell], float]:
        return {(barrier.source, barrier.to): barrier.block for barrier in self.barriers}

    @cached_property
    def trips(self) -> tuple[int | None, ...]:
        return tuple(self.distances_to(agent.goal).get(agent.start) if agent.goal else 0 for agent in self.agents)

    @property
    def stranded(self) -> tuple[int, ...]:
        return tuple(n for n, trip in enumerate(self.trips) if trip is None)

    @cached_property
    def solids(self) -> Cells:
        return tuple((r, c) for r, row in enumerate(self.map) for c, mark in enumerate(row) if mark == WALL)

    @property
    def move_count(self) -> int:
        """Own moves from a cell: the four directions, and standing still if more than walls can cause it."""
        return 5 if self.stay or any(0 < block < 1 for block in self.blocks.values()) else 4

    def marked(self, cells: Iterable[Cell]) -> Flags:
        """(rows, columns): True on these cells."""
        marks = np.zeros(self.shape, bool)
        marks.flat[[row * self.shape[1] + col for row, col in cells]] = True
        return marks

    def numbered(self, cells: Iterable[Cell | None]) -> list[int]:
        """Each one's number among the floor cells, or −1 for a wall or for None."""
        return [self.floor.get(cell, -1) if cell else -1 for cell in cells]

    def differs_only_in_walls(self, other: AnyWorld) -> bool:
        others = (name for name in self.__struct_fields__ if name != "map")
        return self.shape == other.shape and all(getattr(self, name) == getattr(other, name, None) for name in others)

    def contains(self, cell: Cell) -> bool:
        rows, cols = self.shape
        return 0 <= cell[0] < rows and 0 <= cell[1] < cols

    def neighbour(self, cell: Cell, direction: str) -> Cell:
        """The next cell that way, or `cell` itself at the edge, a wall or a barrier that never yields."""
        target = shifted(cell, direction)
        return target if target in self.floor and self.blocks.get((cell, target), 0) < 1 else cell

    def distances_to(self, goal: Cell, ground: Container[Cell] | None = None) -> dict[Cell, int]:
        """The fewest moves to `goal`, over `ground` or all the floor, from each cell that can, nearest first."""
        ground = self.floor if ground is None else ground
        distances, queue, offsets = {goal: 0}, [goal], [OFFSETS[direction] for direction in ACTIONS[:4]]
        for cell in queue:  # breadth first: the queue grows as it is read
            for down, right in offsets:
                source = cell[0] + down, cell[1] + right
                if source not in distances and source in ground and self.blocks.get((source, cell), 0) < 1:
                    distances[source] = distances[cell] + 1
                    queue.append(source)
        return distances

    def is_over(self, cells: Cells) -> bool:
        arrived = [cell == goal for cell, goal in zip(cells, self.goals, strict=True)]
        return any(arrived) if self.ends == "any" else all(arrived)

    def _check(self) -> None:
        self._check_map()
        super()._check()
        self._check_agents()
        self._check_barriers()
        if not 0 <= self.slip <= 1:
            raise LabError(f"slip is a chance, so it must be from 0 to 1, not {self.slip}")

    def _check_map(self) -> None:
        if not self.map or not self.map[0]:
            raise LabError("the map must be a list of rows with at least one cell, such as ['...', '.#.']")
        check_size(*self.shape)
        for number, row in enumerate(self.map):
            if len(row) != self.shape[1]:
                raise LabError(f"map row {number} has {len(row)} cells, but row 0 has {self.shape[1]}")
            if strange := set(row) - {OPEN, WALL}:
                raise LabError(f"map row {number} holds {min(strange)!r}; use '.' for floor and '#' for wall")

    def _check_agents(self) -> None:
        for number, agent in enumerate(self.agents, 1):
            for role, cell in (("start", agent.start), ("goal", agent.goal)):
                if cell is not None and cell not in self.floor:
                    raise LabError(f"agent {number}'s {role} {self.why_not_floor(cell)}; put it on the floor")
            if (first := self.starts.index(agent.start) + 1) != number:
                raise LabError(f"agents {first} and {number} both start on {list(agent.start)}; move one")

    def _check_barriers(self) -> None:
        seen = set()
        for barrier in self.barriers:
            edge = (barrier.source, barrier.to)
            name = f"the barrier from {list(barrier.source)} to {list(barrier.to)}"
            if not all(map(self.contains, edge)) or not adjacent(*edge):
                raise LabError(f"{name} must join two cells of the map that share an edge")
            if not 0 <= barrier.block <= 1:
                raise LabError(f"{name} has block {barrier.block}; a chance must be from 0 to 1")
            if edge in seen:
                raise LabError(f"{name} is listed twice; keep one")
            seen.add(edge)

    def why_not_floor(self, cell: Cell) -> str:
        return f"{list(cell)} is {'a wall' if self.contains(cell) else 'off the map'}"


def check_size(rows: int, cols: int) -> None:
    if max(rows, cols) > MAX_SIDE:
        raise LabError(f"the map is {rows} × {cols}, and the limit is {MAX_SIDE} × {MAX_SIDE}; crop it")


def shifted(cell: Cell, direction: str) -> Cell:
    down, right = OFFSETS[direction]
    return cell[0] + down, cell[1] + right


def steps_apart(one: Cell, other: Cell) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def adjacent(one: Cell, other: Cell) -> bool:
    return steps_apart(one, other) == 1


def direction_between(source: Cell, to: Cell) -> str | None:
    """The action that aims from one cell at the other, if there is one."""
    return next((action for action in ACTIONS if shifted(source, action) == to), None)
