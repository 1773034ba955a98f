"""Tools on a continuous floor."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from ...basics import LabError
from ...views import PURPLES, WALL_COLOUR, svg
from ...views.boards import floor as board
from ...worlds import Place, Places
from ...worlds.floor import Floor, FloorScenario, FloorTruth, Obstacle, Path, Point, Track, stroke_to_path
from .tool import Marker, Placing, Position, Tool

# How near, in the board's units, a press must be to pick a marker up.
REACH = 0.4


class FloorTool(Tool[Floor, Point]):
    target = "point"

    def place_at(self, at: Position) -> Point:
        point = self.world.rounded(np.array(at[::-1]) * svg.UNIT / board.zoom(self.world)).clip(0, self.world.size)
        return float(point[0]), float(point[1])

    def agent_at(self, at: Position, places: Sequence[Place | None]) -> int | None:
        return self.nearby(self.place_at(at), cast(Places, places))  # on a floor, every agent has a goal

    def nearby(self, point: Point, places: Places) -> int | None:
        gaps = [math.dist(point, place) * board.zoom(self.world) / svg.UNIT for place in places]
        on_top = len(gaps) - 1 - gaps[::-1].index(min(gaps))
        return on_top if min(gaps) < REACH else None

    def over(self) -> str:
        if not self.held:
            return ""
        return svg.placed(self.held.picture, board.at(self.world, self.places[-1]), 1.3, opacity=0.85)


class Obstacles(FloorTool):
    """Solid ones, and the agents' starts and goals."""

    hint = "Drag out a solid obstacle, or click one to remove it. Drag an agent or a flag to move it."
    moves_agents = True
    shape, colour = "Round", WALL_COLOUR

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return self.world.obstacles

    def set_obstacles(self, obstacles: tuple[Obstacle, ...]) -> None:
        self.workspace.set_world(self.world.replace(obstacles=obstacles))

    def finish(self, points: Places) -> None:
        hit = [each for each in self.obstacles if each.clearance(np.array(points[0])) < 0]
        if hit and self._is_click(points):
            self.set_obstacles(tuple(each for each in self.obstacles if each is not hit[-1]))
        else:
            self.set_obstacles((*self.obstacles, self._drawn(points)))

    def under(self) -> str:
        drawing = self.places and not self.held and not self._is_click(self.places)
        return board.shapes(self.world, [self._drawn(self.places)], fill=self.colour, opacity=0.5) if drawing else ""

    def _is_click(self, points: Places) -> bool:
        return math.dist(points[0], points[-1]) < 0.3 * self.world.step_length

    def _drawn(self, points: Places) -> Obstacle:
        """A disc grows from its centre, and a rectangle from a corner. A click gives one three strides wide."""
        first, last, stride = np.array(points[0]), np.array(points[-1]), self.world.step_length
        click = self._is_click(points)
        if self.shape == "Round":
            radius = 1.5 * stride if click else self.world.rounded(np.array(math.dist(first, last)))
            return Obstacle(points[0], radius=float(radius))
        size = np.full(2, 3 * stride) if click else np.maximum(np.abs(last - first), 0.3 * stride)
        return Obstacle(tuple(self.world.rounded((first + last) / 2)), size=tuple(self.world.rounded(size)))


class HiddenObstacles(Obstacles):
    hint = "Drag out hidden obstacles for experts to avoid, then generate their demos. Click one to remove it."
    shows_demos = False
    colour = PURPLES[3]

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return cast(FloorScenario, self.workspace.scenario).hidden

    def set_obstacles(self, obstacles: tuple[Obstacle, ...]) -> None:
        self.workspace.set_truth((self.workspace.scenario.truth or FloorTruth()).replace(obstacles=obstacles))

    def under(self) -> str:
        hidden = board.shapes(self.world, self.obstacles, fill=self.colour, opacity=0.7, class_="ml-hidden-obstacles")
        return hidden + super().under()


class Strokes(FloorTool):
    hint = "Draw a path from an agent to its flag, around whatever you want it to avoid."

    def finish(self, points: Places) -> None:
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
        return board.line(self.world, self._whose(self.places), self.places, 8) if self.places else ""

    def _whose(self, points: Places) -> int:
        """The agent on whose start it begins; failing that, on whose start it ends, or whose goal it ends nearest."""
        if (agent := self.nearby(points[0], self.world.starts)) is not None:
            return agent
        backwards = self.nearby(points[-1], self.world.starts)
        if backwards is not None and self.nearby(points[-1], self.world.goals) is None:
            return backwards
        return int(np.argmin([math.dist(points[-1], goal) for goal in self.world.goals]))


class FloorPlacing(Placing[Floor, Point], FloorTool):
    def marker_at(self, at: Position) -> Marker:
        """A press away from every agent picks up agent 1."""
        return super().marker_at(at) or self.token(0)

    def check(self, placement: Places, moved_to: Place) -> None:
        if not self.world.is_free(np.array(moved_to)):
            raise LabError("an agent cannot stand inside a solid obstacle")
