"""Tools on a continuous floor."""

import math
from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from ...basics import LabError
from ...views import PURPLES, WALL_COLOUR, markers, svg
from ...views.boards import floor as board
from ...worlds import Place, Places
from ...worlds.floor import Floor, FloorScenario, FloorTruth, Obstacle, Path, Point, Track, stroke_to_path
from .learning import Learning
from .tool import Position, Tool
from .workspace import Workspace

# How near, in the board's units, a press must be to pick a marker up.
REACH = 0.4
Held = tuple[str, Callable[[Point], None]]


class FloorTool(Tool[Floor]):
    """Collects a gesture's points. One that begins on a marker carries it."""

    target = "point"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.points: list[Point] = []
        self.held: Held | None = None

    def marker_at(self, point: Point) -> Held | None:
        return None

    def finish(self, points: list[Point]) -> None:
        return

    def press(self, at: Position) -> None:
        self.points = [self._point(at)]
        self.held = self.marker_at(self.points[0])

    def drag(self, at: Position) -> None:
        if self.points:
            self.points.append(self._point(at))

    def release(self) -> None:
        points, held = self.points, self.held
        self.drop()
        if held:
            held[1](points[-1])
        elif points:
            self.finish(points)

    def drop(self) -> None:
        self.points, self.held = [], None

    def over(self) -> str:
        return svg.placed(self.held[0], board.at(self.world, self.points[-1]), 1.3, opacity=0.85) if self.held else ""

    def nearby(self, point: Point, places: Sequence[Place]) -> int | None:
        gaps = [math.dist(point, place) * board.zoom(self.world) / svg.UNIT for place in places]
        on_top = len(gaps) - 1 - gaps[::-1].index(min(gaps))
        return on_top if min(gaps) < REACH else None

    def _point(self, at: Position) -> Point:
        point = self.world.rounded(np.array(at[::-1]) * svg.UNIT / board.zoom(self.world)).clip(0, self.world.size)
        return float(point[0]), float(point[1])


class Obstacles(FloorTool):
    """Solid ones, and the agents' starts and goals."""

    shape, colour = "Round", WALL_COLOUR

    @property
    def hint(self) -> str:
        return "Drag out a solid obstacle, or click one to remove it. Drag an agent or a flag to move it."

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return self.world.obstacles

    def set_obstacles(self, obstacles: tuple[Obstacle, ...]) -> None:
        self.workspace.set_world(self.world.replace(obstacles=obstacles))

    def marker_at(self, point: Point) -> Held | None:
        agents = self.world.agents
        for role, marker in (("start", markers.token), ("goal", markers.flag)):
            if (n := self.nearby(point, [getattr(agent, role) for agent in agents])) is not None:
                return marker(n), lambda to: self._move(n, role, to)  # noqa: B023
        return None

    def finish(self, points: list[Point]) -> None:
        hit = [each for each in self.obstacles if each.clearance(np.array(points[0])) < 0]
        if hit and self._is_click(points):
            self.set_obstacles(tuple(each for each in self.obstacles if each is not hit[-1]))
        else:
            self.set_obstacles((*self.obstacles, self._drawn(points)))

    def under(self) -> str:
        drawing = self.points and not self.held and not self._is_click(self.points)
        return board.shapes(self.world, [self._drawn(self.points)], fill=self.colour, opacity=0.5) if drawing else ""

    def _is_click(self, points: list[Point]) -> bool:
        return math.dist(points[0], points[-1]) < 0.3 * self.world.step_length

    def _drawn(self, points: list[Point]) -> Obstacle:
        """A disc grows from its centre, and a rectangle from a corner. A click gives one three strides wide."""
        first, last, stride = np.array(points[0]), np.array(points[-1]), self.world.step_length
        click = self._is_click(points)
        if self.shape == "Round":
            radius = 1.5 * stride if click else self.world.rounded(np.array(math.dist(first, last)))
            return Obstacle(points[0], radius=float(radius))
        size = np.full(2, 3 * stride) if click else np.maximum(np.abs(last - first), 0.3 * stride)
        return Obstacle(tuple(self.world.rounded((first + last) / 2)), size=tuple(self.world.rounded(size)))

    def _move(self, agent: int, role: str, to: Point) -> None:
        agents = list(self.world.agents)
        agents[agent] = agents[agent].replace(**{role: to})
        self.workspace.set_world(self.world.replace(agents=tuple(agents)))


class HiddenObstacles(Obstacles):
    colour = PURPLES[3]

    @property
    def hint(self) -> str:
        return "Drag out hidden obstacles for experts to avoid, then generate their demos. Click one to remove it."

    @property
    def shows_demos(self) -> bool:
        return False

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return cast(FloorScenario, self.workspace.scenario).hidden

    def set_obstacles(self, obstacles: tuple[Obstacle, ...]) -> None:
        self.workspace.set_truth((self.workspace.scenario.truth or FloorTruth()).replace(obstacles=obstacles))

    def under(self) -> str:
        hidden = board.shapes(self.world, self.obstacles, fill=self.colour, opacity=0.7, class_="ml-hidden-obstacles")
        return hidden + super().under()


class Strokes(FloorTool):
    @property
    def hint(self) -> str:
        return "Draw a path from an agent to its flag, around whatever you want it to avoid."

    def finish(self, points: list[Point]) -> None:
        floor, agent = self.world, self._whose(points)
        line = np.array(points)
        if floor.is_stopped(line[:-1], line[1:]).any():
            raise LabError("that path crosses a solid obstacle; draw around it")
        if floor.has_arrived(agent, line[0]) and not floor.has_arrived(agent, line[-1]):
            raise LabError(f"that path begins at agent {agent + 1}'s flag; draw from the agent to the flag")
        if not (path := stroke_to_path(floor, agent, points)).headings:
            raise LabError("that path is shorter than one step; hold the button down and draw")
        track = Track(tuple(path if n == agent else Path() for n in range(len(floor.agents))))
        self.workspace.add_demos([self.workspace.scenario.sorted_out(floor, track)])

    def under(self) -> str:
        return board.line(self.world, self._whose(self.points), self.points, 8) if self.points else ""

    def _whose(self, points: list[Point]) -> int:
        """The agent on whose start it begins; failing that, on whose start it ends, or whose goal it ends nearest."""
        if (agent := self.nearby(points[0], self.world.starts)) is not None:
            return agent
        backwards = self.nearby(points[-1], self.world.starts)
        if backwards is not None and self.nearby(points[-1], self.world.goals) is None:
            return backwards
        return int(np.argmin([math.dist(points[-1], goal) for goal in self.world.goals]))


class FloorPlacing(FloorTool):
    def __init__(self, workspace: Workspace, learning: Learning) -> None:
        super().__init__(workspace)
        self.learning = learning

    @property
    def standing(self) -> Places:
        return self.learning.placement or self.world.starts

    def marker_at(self, point: Point) -> Held | None:
        agent = self.nearby(point, self.standing) or 0
        return markers.token(agent), lambda to: self._place(agent, to)

    def _place(self, agent: int, point: Point) -> None:
        if not self.world.is_free(np.array(point)):
            raise LabError("an agent cannot stand inside a solid obstacle")
        self.learning.placement = (*self.standing[:agent], point, *self.standing[agent + 1 :])
