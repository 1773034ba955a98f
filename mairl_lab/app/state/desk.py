"""The board: which tool is in hand, which demo is picked out, and the layers that are drawn."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

from ...core import edits
from ...kinds import FLOOR, GRID, Kind, kind_of
from ...pictures import board as grid_board
from ...pictures import svg
from . import drawing, floor_tools, recording, status
from .jobs import Latest
from .learning import Learning
from .tool import Tool
from .workspace import Work, Workspace

MODES = {
    "Draw": "Change the world: walls, barriers, starts and goals",
    "Record": "Show what the experts do",
    "Experts": "Set a hidden truth, and generate experts who follow it",
    "Watch": "See the learned agents play",
}
EPISODES = 6


class Layers(NamedTuple):
    """SVG, from the bottom up. They are sent apart, since they change at different times."""

    ground: str
    paths: str
    actors: str
    players: str


class Desk:
    def __init__(self, workspace: Workspace, learning: Learning) -> None:
        self.workspace, self.learning = workspace, learning
        self.mode = "Draw"
        self.walls, self.barriers = drawing.Walls(workspace), drawing.Barriers(workspace)
        self.steps, self.routes = recording.Steps(workspace), recording.Routes(workspace)
        self.truth = drawing.TruthBrush(workspace)
        self._tools: dict[Kind, dict[str, dict[str, Tool]]] = {
            GRID: {
                "Draw": {"Wall": self.walls, "Barrier": self.barriers},
                "Record": {"Steps": self.steps, "Routes": self.routes},
                "Experts": {"Truth": self.truth},
                "Watch": {"Place": drawing.Placing(workspace, learning)},
            },
            FLOOR: {
                "Draw": {"Obstacle": floor_tools.Obstacles(workspace)},
                "Record": {"Stroke": floor_tools.Strokes(workspace)},
                "Experts": {"Hidden": floor_tools.HiddenObstacles(workspace)},
                "Watch": {"Place": floor_tools.FloorPlacing(workspace, learning)},
            },
        }
        self._adders: dict[Kind, Callable[[Any], Any]] = {GRID: edits.add_agent, FLOOR: floor_tools.add_walker}
        self._chosen: dict[str, str] = {}
        self._seen: Work = workspace.work
        self.picked: Any = None
        self.replaying = False
        self._played: Latest[str] = Latest()

    @property
    def kind(self) -> Kind:
        return kind_of(self.workspace.scenario)

    @property
    def draw(self) -> ModuleType:
        return self.kind.module("board")

    @property
    def tools(self) -> dict[str, Tool]:
        return self._tools[self.kind][self.mode]

    @property
    def tool_name(self) -> str:
        return name if (name := self._chosen.get(self.mode, "")) in self.tools else next(iter(self.tools))

    @property
    def tool(self) -> Tool:
        return self.tools[self.tool_name]

    @property
    def busy(self) -> bool:
        return self._played.busy

    @property
    def hint(self) -> str:
        if self.picked and (fault := self.workspace.scenario.why_untrue(self.workspace.world, self.picked)):
            return f"This demo is not true of this world: {fault}."
        if (stuck := status.stranded(self.workspace.world)) and self.mode == "Draw":
            return f"Agent {stuck[0] + 1} cannot reach its goal. Open a way, or move the flag."
        if self.mode != "Watch":
            return self.tool.hint
        if not self._played.value:
            return "Once the learning is done, the learned agents play here."
        experts = " Hollow ones are experts." * self._shows_experts
        return f"The learned agents play.{experts} Drag a faint one to begin elsewhere."

    def set_mode(self, mode: str) -> None:
        self.tool.drop()
        self.mode, self.picked = mode, None

    def choose_tool(self, name: str) -> None:
        self.tool.drop()
        self._chosen[self.mode], self.picked = name, None

    def pick(self, index: int, replay: bool = False) -> None:
        """Show one demo alone, or all again."""
        demo = self.workspace.scenario.demos[index]
        self.picked = None if demo is self.picked and replay == self.replaying else demo
        self.replaying = replay

    def add_agent(self) -> None:
        self.workspace.set_world(self._adders[self.kind](self.workspace.world))

    def use(self, gesture: Callable[[Tool], None]) -> None:
        """Do something with the tool in hand."""
        self.picked = None
        try:
            gesture(self.tool)
        finally:
            self._seen = self.workspace.work

    def tick(self) -> None:
        if self._seen is not self.workspace.work:
            self._seen = self.workspace.work
            for tool in (tool for modes in self._tools.values() for tools in modes.values() for tool in tools.values()):
                tool.drop()
            if not any(demo is self.picked for demo in self.workspace.scenario.demos):
                self.picked = None
        snapshot, start = self.learning.snapshot, self.learning.placement
        wanted = (self.mode == "Watch" or (self.learning.what_if and self.mode == "Draw")) and not self.learning.playing
        if wanted and snapshot and snapshot.scenario.world == self.workspace.world:
            experts = self.workspace.scenario.used_demos[:EPISODES] if self._shows_experts else ()
            draw = self.draw
            self._played.want((snapshot, start, experts), lambda: _playing(draw, snapshot, start, experts))
        else:
            self._played.forget()

    def layers(self) -> Layers:
        scenario, tool, draw = self.workspace.scenario, self.tool, self.draw
        world, players = scenario.world, self._played.fresh or ""
        if self.picked:
            paths = draw.trail(world, self.picked)
            players = draw.players(world, [self.picked], [self.picked.length]) if self.replaying else ""
        else:
            paths = draw.traffic(world, scenario.used_demos) if tool.shows_demos and not players else ""
            paths += tool.under()
        notes = (grid_board.note(world, world.goals[n], "out of reach") for n in status.stranded(world))
        tokens = svg.element("g", draw.tokens(world, tool.standing), opacity=0.35 if players else 1)
        return Layers(draw.ground(world), paths, draw.flags(world) + tokens + "".join(notes) + tool.over(), players)

    @property
    def _shows_experts(self) -> bool:
        return not self.learning.placement and not self.learning.what_if


def _playing(draw: ModuleType, snapshot: Any, start: Any, experts: tuple[Any, ...]) -> str:
    """Learned episodes, each begun together with a demo."""
    world, runs = snapshot.scenario.world, snapshot.play(EPISODES, snapshot.scenario.settings.seed, start)
    demos = (experts * EPISODES)[:EPISODES]
    steps = [max(each.length for each in (run, *demos[i : i + 1])) for i, run in enumerate(runs)]
    picture = svg.element("g", draw.traffic(world, tuple(runs)), opacity=0.6)
    return (
        picture + (draw.players(world, demos, steps, hollow=True) if demos else "") + draw.players(world, runs, steps)
    )
