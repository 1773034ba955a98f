"""Tools that change a grid: walls, barriers, starts, goals and the truth."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from ...basics import LabError
from ...methods import method_of
from ...views import PURPLES, WALL_COLOUR, Scale, svg
from ...views.boards import grid as board
from ...views.boards import marks
from ...worlds import Place, Places, Reward
from ...worlds.grid import ACTIONS, OFFSETS, Cell, Cells, Scenario, Truth, World, edits, placement_fault, shifted
from .tool import Placing, Position, Tool

FORBIDDEN, ALL_AGENTS = "forbidden", -1
BRUSHES: dict[str, float | str] = {"−8": -8.0, "−4": -4.0, "−2": -2.0, "−1": -1.0, "+1": 1.0, "Forbidden": FORBIDDEN}
FIRST_REWARD = Reward(step=-1.5, bump=-3.0)


class GridTool(Tool[World, Cell]):
    """Its places are cells. A marker may be dragged, or lifted by one click and put down by the next."""

    _lifted = False

    def place_at(self, at: Position) -> Cell:
        rows, cols = self.world.shape
        return min(max(int(at[0]), 0), rows - 1), min(max(int(at[1]), 0), cols - 1)

    def agent_at(self, at: Position, places: Sequence[Place | None]) -> int | None:
        """Markers that share a cell stand side by side in it."""
        cell = self.place_at(at)
        sharing = [agent for agent, place in enumerate(places) if place == cell]
        return sharing[min(max(int((at[1] - cell[1]) * len(sharing)), 0), len(sharing) - 1)] if sharing else None

    def drag(self, at: Position) -> None:
        """No cell is skipped, however fast the pointer goes."""
        if self.places:
            last, cell = self.places[-1], self.place_at(at)
            count = max(abs(cell[0] - last[0]), abs(cell[1] - last[1]))
            passed = np.rint(np.linspace(last, cell, count + 1)[1:]).astype(int)
            self.places += tuple(map(tuple, passed.tolist()))

    def release(self) -> None:
        self._lifted = self.held is not None and not self._lifted and self.places[-1] == self.places[0]
        if not self._lifted:
            super().release()

    def drop(self) -> None:
        super().drop()
        self._lifted = False

    def over(self) -> str:
        if not self.held:
            return ""
        cell, scale = self.places[-1], 1.3 * board.marker_scale(self.world)
        marker = svg.placed(self.held.picture, svg.centre(cell), scale, opacity=0.85)
        return board.highlight([cell], "#E69F00", 0.35) + marker


class Walls(GridTool):
    moves_agents = True

    @property
    def hint(self) -> str:
        if self.held:
            return "Now choose the cell where it should go."
        return "Drag to paint walls, or start on a wall to erase. Drag an agent or a flag to move it."

    def finish(self, cells: Cells) -> None:
        self.workspace.set_world(edits.paint(self.world, cells, wall=cells[0] in self.world.floor))

    def under(self) -> str:
        erasing = self.places and self.places[0] not in self.world.floor
        return "" if self.held else board.highlight(set(self.places), "#ffffff" if erasing else WALL_COLOUR, 0.8)


class Barriers(GridTool):
    target = "edge"
    chance, one_way = 0.5, False

    @property
    def hint(self) -> str:
        where = "just inside the cell that it should hold back" if self.one_way else "between two cells"
        return f"Click an edge, {where}, for a barrier. Click it again to remove it."

    def press(self, at: Position) -> None:
        world, cell = self.world, self.place_at(at)
        down, across = at[0] - cell[0] - 0.5, at[1] - cell[1] - 0.5
        inner = [side for side in ACTIONS[:4] if world.contains(shifted(cell, side))]
        if inner:
            other = shifted(cell, max(inner, key=lambda side: OFFSETS[side][0] * down + OFFSETS[side][1] * across))
            edges = [(cell, other)] if self.one_way else [(cell, other), (other, cell)]
            there = {world.blocks[edge] for edge in edges if edge in world.blocks} == {self.chance}
            self.workspace.set_world(edits.with_barriers(world, dict.fromkeys(edges, 0.0 if there else self.chance)))


class TruthBrush(GridTool):
    shows_demos = False
    agent = ALL_AGENTS
    brush: float | str = -4.0

    @property
    def paints_rewards(self) -> bool:
        return not method_of(self.workspace.scenario).can("constraints", self.workspace.scenario)

    @property
    def forbids(self) -> bool:
        return self.brush == FORBIDDEN or not self.paints_rewards

    @property
    def hint(self) -> str:
        if not self.forbids and len({reward.cells for reward in self.edited}) > 1:
            return "The agents' true rewards differ: a split cell shows each one's. Paint, then generate their demos."
        what = "the cells that experts must avoid" if self.forbids else "what each cell really costs"
        return f"Paint {what}, then generate their demos. The learners never see this."

    @property
    def truth(self) -> Truth:
        return cast(Scenario, self.workspace.scenario).truth or Truth()

    @property
    def chosen(self) -> int:
        return self.agent if self.agent < len(self.world.agents) else ALL_AGENTS

    @property
    def rewards(self) -> tuple[Reward, ...]:
        """The true rewards, or those that painting would begin with."""
        return self.truth.rewards or (FIRST_REWARD,) * len(self.world.agents)

    @property
    def edited(self) -> tuple[Reward, ...]:
        """The rewards that the brush shows and changes."""
        return self.rewards if self.chosen == ALL_AGENTS else (self.rewards[self.chosen],)

    def weight(self, name: str) -> float | None:
        """None if the agents differ in it."""
        weights = {float(getattr(reward, name)) for reward in self.edited}
        return weights.pop() if len(weights) == 1 else None

    def before_generating(self) -> None:
        if self.paints_rewards:
            self.workspace.set_truth(self.truth.replace(rewards=self.rewards))

    def set_weight(self, name: str, weight: float) -> None:
        self._edit_rewards(lambda reward: reward.replace(**{name: weight}))

    def finish(self, cells: Cells) -> None:
        floor = [cell for cell in cells if cell in self.world.floor]
        if self.forbids:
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
        picture = ""
        for value in np.unique(values[values != 0]):
            cells = [(row, col) for row, col in np.argwhere(values == value).tolist()]
            picture += board.highlight(cells, scale.colour(value), 1)
        picture += marks.numbers(values, (values != 0) & ~forbidden, scale, 0)
        picture += marks.bands(by_agent, ~shared & ~forbidden, scale)
        picture += board.highlight(self.truth.forbidden, PURPLES[3], 1) + marks.crosses(forbidden)
        return picture + board.highlight(set(self.places), "#E69F00", 0.4)

    def _cells_of(self, reward: Reward) -> np.ndarray:
        return np.array(reward.cells or np.zeros(self.world.shape), float)

    def _edit_rewards(self, edit: Callable[[Reward], Reward]) -> None:
        rewards = tuple(edit(each) if self.chosen in (ALL_AGENTS, n) else each for n, each in enumerate(self.rewards))
        self.workspace.set_truth(self.truth.replace(rewards=rewards))


class GridPlacing(Placing[World, Cell], GridTool):
    def finish(self, cells: Cells) -> None:
        """A click on a free cell puts agent 1 there."""
        self.place(0, cells[-1])

    def check(self, placement: Places, moved_to: Place) -> None:
        if fault := placement_fault(self.world, cast(Cells, placement)):
            raise LabError(fault)
