"""Tools that change a grid: walls, barriers, starts, goals and the truth."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from ...basics import LabError
from ...methods import method_of
from ...views import PURPLES, WALL_COLOUR, Scale, markers, svg
from ...views.boards import grid as board
from ...views.boards import marks
from ...worlds import Reward
from ...worlds.grid import ACTIONS, OFFSETS, Cell, Cells, Scenario, Truth, World, edits, placement_fault, shifted
from .learning import Learning
from .tool import Position, Tool
from .workspace import Workspace

FORBIDDEN = "forbidden"
BRUSHES: dict[str, float | str] = {"−8": -8.0, "−4": -4.0, "−2": -2.0, "−1": -1.0, "+1": 1.0, "Forbidden": FORBIDDEN}
FIRST_REWARD = Reward(step=-1.5, bump=-3.0)


def cell_at(world: World, at: Position) -> Cell:
    rows, cols = world.shape
    return min(max(int(at[0]), 0), rows - 1), min(max(int(at[1]), 0), cols - 1)


def marker_under(places: Sequence[Cell | None], cell: Cell, at: Position) -> int | None:
    """Whose marker the pointer is on. Those that share a cell stand side by side in it."""
    sharing = [agent for agent, place in enumerate(places) if place == cell]
    return sharing[min(max(int((at[1] - cell[1]) * len(sharing)), 0), len(sharing) - 1)] if sharing else None


class Brush(Tool[World]):
    """Collects the cells that a drag passes over, however fast it goes."""

    cells: tuple[Cell, ...] = ()

    def press(self, at: Position) -> None:
        self.cells = (cell_at(self.world, at),)

    def drag(self, at: Position) -> None:
        if self.cells:
            last, cell = self.cells[-1], cell_at(self.world, at)
            count = max(abs(cell[0] - last[0]), abs(cell[1] - last[1]))
            self.cells += tuple((r, c) for r, c in np.rint(np.linspace(last, cell, count + 1)[1:]).astype(int).tolist())

    def release(self) -> None:
        cells, self.cells = self.cells, ()
        if cells:
            self.paint(cells)

    def drop(self) -> None:
        self.cells = ()

    def paint(self, cells: tuple[Cell, ...]) -> None:
        raise NotImplementedError


class Carrier:
    """A marker on its way to another cell: dragged there, or picked up by one click and put down by the next."""

    def __init__(self, marker: str, source: Cell, put: Callable[[Cell], None]) -> None:
        self.marker, self.source, self.cell, self.put = marker, source, source, put
        self._clicked = False

    def release(self) -> "Carrier | None":
        """Itself, if it is still held."""
        if self.cell == self.source and not self._clicked:
            self._clicked = True
            return self
        self.put(self.cell)
        return None

    def picture(self, world: World) -> str:
        lifted = svg.placed(self.marker, svg.centre(self.cell), 1.3 * board.marker_scale(world), opacity=0.85)
        return board.highlight([self.cell], "#E69F00", 0.35) + lifted


class Carrying(Brush):
    """A brush that picks up a marker when the press is on one."""

    carrier: Carrier | None = None

    def marker_at(self, cell: Cell, at: Position) -> Carrier | None:
        raise NotImplementedError

    def press(self, at: Position) -> None:
        self.carrier = self.carrier or self.marker_at(cell_at(self.world, at), at)
        if self.carrier:
            self.drag(at)
        else:
            super().press(at)

    def drag(self, at: Position) -> None:
        if self.carrier:
            self.carrier.cell = cell_at(self.world, at)
        super().drag(at)

    def release(self) -> None:
        carrier, self.carrier = self.carrier, None
        self.carrier = carrier.release() if carrier else None
        super().release()

    def drop(self) -> None:
        self.carrier = None
        super().drop()

    def over(self) -> str:
        return self.carrier.picture(self.world) if self.carrier else ""


class Walls(Carrying):
    @property
    def hint(self) -> str:
        if self.carrier:
            return "Now choose the cell where it should go."
        return "Drag to paint walls, or start on a wall to erase. Drag an agent or a flag to move it."

    def marker_at(self, cell: Cell, at: Position) -> Carrier | None:
        for role, places, marker in (
            ("start", self.world.starts, markers.token),
            ("goal", self.world.goals, markers.flag),
        ):
            if (agent := marker_under(places, cell, at)) is not None:
                return Carrier(marker(agent), cell, lambda to: self._move(agent, role, to))  # noqa: B023
        return None

    def paint(self, cells: tuple[Cell, ...]) -> None:
        self.workspace.set_world(edits.paint(self.world, cells, wall=cells[0] in self.world.floor))

    def under(self) -> str:
        erasing = self.cells and self.cells[0] not in self.world.floor
        return board.highlight(set(self.cells), "#ffffff" if erasing else WALL_COLOUR, 0.8)

    def _move(self, agent: int, role: str, to: Cell) -> None:
        self.workspace.set_world(edits.with_agent(self.world, agent, **{role: to}))


class Barriers(Tool[World]):
    target = "edge"
    chance, one_way = 0.5, False

    @property
    def hint(self) -> str:
        where = "just inside the cell that it should hold back" if self.one_way else "between two cells"
        return f"Click an edge, {where}, for a barrier. Click it again to remove it."

    def press(self, at: Position) -> None:
        world, cell = self.world, cell_at(self.world, at)
        down, across = at[0] - cell[0] - 0.5, at[1] - cell[1] - 0.5
        inner = [side for side in ACTIONS[:4] if world.contains(shifted(cell, side))]
        if inner:
            other = shifted(cell, max(inner, key=lambda side: OFFSETS[side][0] * down + OFFSETS[side][1] * across))
            edges = [(cell, other)] if self.one_way else [(cell, other), (other, cell)]
            there = {world.blocks[edge] for edge in edges if edge in world.blocks} == {self.chance}
            self.workspace.set_world(edits.with_barriers(world, dict.fromkeys(edges, 0.0 if there else self.chance)))


class TruthBrush(Brush):
    """`agent` is None for all of them."""

    agent: int | None = None
    _brush: float | str = -4.0

    @property
    def paints_rewards(self) -> bool:
        return not method_of(self.workspace.scenario).can("constraints", self.workspace.scenario)

    @property
    def brush(self) -> float | str:
        return self._brush if self.paints_rewards else FORBIDDEN

    @brush.setter
    def brush(self, value: float | str) -> None:
        self._brush = value

    @property
    def hint(self) -> str:
        if self.brush != FORBIDDEN and len({reward.cells for reward in self.edited}) > 1:
            return "The agents' true rewards differ: a split cell shows each one's. Paint, then generate their demos."
        what = "the cells that experts must avoid" if self.brush == FORBIDDEN else "what each cell really costs"
        return f"Paint {what}, then generate their demos. The learners never see this."

    @property
    def shows_demos(self) -> bool:
        return False

    @property
    def truth(self) -> Truth:
        return cast(Scenario, self.workspace.scenario).truth or Truth()

    @property
    def chosen(self) -> int | None:
        return self.agent if self.agent is not None and self.agent < len(self.world.agents) else None

    @property
    def rewards(self) -> tuple[Reward, ...]:
        """The true rewards, or those that painting would begin with."""
        return self.truth.rewards or (FIRST_REWARD,) * len(self.world.agents)

    @property
    def edited(self) -> tuple[Reward, ...]:
        """The rewards that the brush shows and changes."""
        return self.rewards if self.chosen is None else (self.rewards[self.chosen],)

    def weight(self, name: str) -> float | None:
        """None if the agents differ in it."""
        weights = {float(getattr(reward, name)) for reward in self.edited}
        return weights.pop() if len(weights) == 1 else None

    def before_generating(self) -> None:
        if self.paints_rewards:
            self.workspace.set_truth(self.truth.replace(rewards=self.rewards))

    def set_weight(self, name: str, weight: float) -> None:
        self._edit_rewards(lambda reward: reward.replace(**{name: weight}))

    def paint(self, cells: tuple[Cell, ...]) -> None:
        floor = [cell for cell in cells if cell in self.world.floor]
        if self.brush == FORBIDDEN:
            now, painted = set(self.truth.forbidden), set(floor) - {*self.world.starts, *self.world.goals}
            forbidden = now - painted if cells[0] in now else now | painted
            self.workspace.set_truth(self.truth.replace(forbidden=sorted(forbidden)))
            return
        value = 0.0 if all(self._cells_of(each)[cells[0]] == self.brush for each in self.edited) else self.brush

        def painted_on(reward: Reward) -> Reward:
            values = self._cells_of(reward)
            for cell in floor:
                values[cell] = value
            return reward.replace(cells=values)

        self._edit_rewards(painted_on)

    def under(self) -> str:
        by_agent, scale = np.array([self._cells_of(reward) for reward in self.edited]), Scale(-10, 10)
        shared = (by_agent == by_agent[0]).all(axis=0)
        values = np.where(shared, by_agent[0], 0.0)
        forbidden = self.world.marked(self.truth.forbidden)
        shades = (
            board.highlight(((r, c) for r, c in np.argwhere(values == v).tolist()), scale.colour(v), 1)
            for v in np.unique(values)
            if v
        )
        picture = "".join(shades) + marks.numbers(values, (values != 0) & ~forbidden, scale, 0)
        picture += marks.bands(by_agent, ~shared & ~forbidden, scale)
        picture += board.highlight(self.truth.forbidden, PURPLES[3], 1) + marks.crosses(forbidden)
        return picture + board.highlight(set(self.cells), "#E69F00", 0.4)

    def _cells_of(self, reward: Reward) -> np.ndarray:
        return np.array(reward.cells or np.zeros(self.world.shape), float)

    def _edit_rewards(self, edit: Callable[[Reward], Reward]) -> None:
        rewards = tuple(edit(each) if self.chosen in (None, n) else each for n, each in enumerate(self.rewards))
        self.workspace.set_truth(self.truth.replace(rewards=rewards))


class Placing(Carrying):
    """Watch: the user puts the agents somewhere, to see the maps for that, and to play from there."""

    def __init__(self, workspace: Workspace, learning: Learning) -> None:
        super().__init__(workspace)
        self.learning = learning

    @property
    def standing(self) -> Cells:
        return cast(Cells, self.learning.placement) or self.world.starts

    def marker_at(self, cell: Cell, at: Position) -> Carrier | None:
        if (agent := marker_under(self.standing, cell, at)) is None:
            return None
        return Carrier(markers.token(agent), cell, lambda to: self._place(agent, to))

    def paint(self, cells: tuple[Cell, ...]) -> None:
        """A click on a free cell puts agent 1 there."""
        self._place(0, cells[-1])

    def _place(self, agent: int, cell: Cell) -> None:
        cells = (*self.standing[:agent], cell, *self.standing[agent + 1 :])
        if fault := placement_fault(self.world, cells):
            raise LabError(fault)
        self.learning.placement = cells
