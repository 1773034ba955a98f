"""The left side: the board, the tools of each mode, and the demos."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w

from ...core.errors import LabError
from ...kinds import GRID
from ...pictures import svg
from ..state import status
from ..state.desk import MODES
from ..state.drawing import BRUSHES
from ..state.session import Session
from .demo_list import DemoList
from .elements import Board
from .panel import Panel, attribute, unless
from .world import world_drawer

TOOL_TIPS = {
    "Wall": "Paint and erase walls, and move starts and goals",
    "Barrier": "Put a barrier on an edge: it stops a move with some chance",
    "Steps": "Play one move at a time, by clicks or keys",
    "Routes": "Draw each agent's whole route, then run them together",
}
SHAPE_TIPS = {"Round": "Drag from its centre", "Box": "Drag from a corner"}


def left_side(main: Panel, session: Session) -> None:
    side, desk = main.group("ml-left"), session.desk
    top = side.row()
    top.tabs(
        lambda: {m: tip for m, tip in MODES.items() if m.lower() not in session.hidden},
        lambda: desk.mode,
        desk.set_mode,
        "ml-tabs",
    )
    _board(side, session)
    options = side.group("ml-options")
    for mode, build in (("Draw", _draw), ("Record", _record), ("Experts", _experts), ("Watch", _watch)):
        options.group("ml-stack", partial(lambda mode: desk.mode == mode, mode), partial(build, session=session))
    side.markup(lambda: escape(desk.hint), "ml-hint", announced=True)
    demos, below = DemoList(session), side.group("ml-below")
    below.markup(demos.html, "ml-demos", demos.actions)
    below.markup(lambda: _cost(session), "ml-cost")
    side.drawer("World", "left", lambda panel: world_drawer(panel, session))


def _board(side: Panel, session: Session) -> None:
    desk, board = session.desk, side.page.make(Board, "ml-board")

    def gesture(message: dict[str, Any], tool: Any) -> None:
        if message["event"] == "key":
            tool.key(message["key"])
        elif message["event"] == "release":
            tool.release()
        for down, across in message["points"]:
            (tool.press if message["event"] == "press" else tool.drag)((down, across))

    def update() -> None:
        with board.hold_sync():
            board.extent = list(session.workspace.world.shape)
            board.size = list(desk.draw.size(session.workspace.world))
            board.target, board.steers = desk.tool.target, desk.tool.steers
            board.ground, board.paths, board.actors, board.players = desk.layers()

    def on_message(_: Any, message: dict[str, Any], __: Any) -> None:
        goes_on = message["event"] in ("drag", "release")
        side.page.act(lambda: desk.use(lambda tool: gesture(message, tool)), keeps_banner=goes_on)

    board.on_msg(on_message)
    side.add(board, update=update)


def _tool_tabs(row: Panel, session: Session) -> None:
    desk = session.desk

    def tips() -> dict[str, str]:
        return {name: TOOL_TIPS.get(name, name) for name in desk.tools}

    row.tabs(tips, lambda: desk.tool_name, desk.choose_tool, when=lambda: len(desk.tools) > 1)


def _shape_tabs(row: Panel, session: Session) -> None:
    desk = session.desk
    read, write = (lambda: getattr(desk.tool, "shape", "")), (lambda shape: setattr(desk.tool, "shape", shape))
    row.tabs(SHAPE_TIPS, read, write)


def _draw(panel: Panel, session: Session) -> None:
    row, desk = panel.row(), session.desk
    _tool_tabs(row, session)
    row.row(when=lambda: desk.kind is not GRID, build=lambda inner: _shape_tabs(inner, session))

    def barrier(inner: Panel) -> None:
        chances = [(f"{tenths}0%", tenths / 10) for tenths in range(1, 11)]
        inner.menu(
            "Blocks",
            "The chance that the barrier stops a move",
            chances,
            *attribute(desk.barriers, "chance"),
            "ml-sr-label",
        )
        inner.field(
            w.Checkbox,
            "One way",
            "Stop only moves out of the cell that you click in",
            *attribute(desk.barriers, "one_way"),
        )

    row.row(when=lambda: desk.tool is desk.barriers, build=barrier)
    row.drawer_button("World", "Size, agents and rules", "ml-right")


def _record(panel: Panel, session: Session) -> None:
    """Here and under Experts, a row that comes and goes stands above the tabs that bring it, which so stay put."""
    desk, workspace = session.desk, session.workspace
    runs = panel.row(when=lambda: desk.tool is desk.routes)
    runs.button("Record once", "Run the routes together under the world's rules", lambda: desk.routes.record(1))
    runs.button("Record 100 times", "Barriers and slip are rolled afresh each time", lambda: desk.routes.record(100))
    row = panel.row(when=lambda: desk.kind is GRID)
    _tool_tabs(row, session)
    steps = row.row(when=lambda: desk.tool is desk.steps)
    why_not = unless(lambda: desk.steps.can_take_back, "no demo is being recorded, so there is no step to take back")
    steps.button("Take back", "Take the last step back (Backspace)", desk.steps.take_back, why_not=why_not)
    why_not = unless(lambda: workspace.work.take, "no demo is being recorded; make a move first")
    steps.button("Finish here", "Keep this demo although it has not ended", workspace.keep_take, why_not=why_not)
    drawn = row.row(when=lambda: desk.tool is desk.routes)
    drawn.button("Take back", "Shorten the route by one cell", desk.routes.take_back)
    drawn.button("Clear", "Rub out the routes", desk.routes.clear)


def _experts(panel: Panel, session: Session) -> None:
    desk, truth, generating = session.desk, session.desk.truth, session.generating

    def paints_rewards() -> bool:
        return desk.kind is GRID and session.workspace.scenario.settings.method == "m-mdce"

    def rewards(inner: Panel) -> None:
        row = inner.row()
        row.menu("Paint", "What entering a painted cell pays", list(BRUSHES.items()), *attribute(truth, "brush"))

        def agents() -> list[tuple[str, int]]:
            return [("all agents", -1), *((f"agent {n + 1}", n) for n in range(len(truth.rewards)))]

        def choose(agent: int) -> None:
            truth.agent = None if agent < 0 else agent

        row.menu(
            "for", "Whose true reward this is", agents, lambda: -1 if truth.chosen is None else truth.chosen, choose
        )
        row = inner.row()
        for name, tip in (("step", "every step"), ("bump", "each bump"), ("near", "each step beside another agent")):
            read, write = partial(weight_in_words, name), partial(set_weight, name)
            row.field(w.Text, name, f"The true pay for {tip}", read, write, "ml-short", placeholder=lambda: "differ")

    def weight_in_words(name: str) -> str:
        return "" if (weight := truth.weight(name)) is None else f"{weight:g}"

    def set_weight(name: str, text: str) -> None:
        try:
            weight = float(text.replace("−", "-"))
        except ValueError:
            raise LabError(f"{name} must be a number, such as -1.5, not {text[:20]!r}") from None
        truth.set_weight(name, weight)

    def found() -> list[tuple[str, int]]:
        return [(words, n) for n, words in enumerate(generating.equilibria or ["searching…"], 1)]

    tip = "The first moves of each equilibrium, and what it is worth to each agent"
    nash = panel.row(when=lambda: generating.experts == "nash")
    nash.menu("Equilibrium", tip, found, lambda: generating.chosen, attribute(generating, "equilibrium")[1], "ml-grow")
    panel.group("ml-stack", paints_rewards, rewards)
    row = panel.row()
    row.row(when=lambda: desk.kind is not GRID, build=lambda inner: _shape_tabs(inner, session))
    kinds = {
        "Soft": "Experts who prefer better moves, but make all of them",
        "Nash": "Two experts in a Nash equilibrium",
    }
    read, write = (lambda: generating.experts.title()), (lambda name: setattr(generating, "experts", name.lower()))
    row.tabs(kinds, read, write, when=lambda: desk.kind is GRID)
    row.field(w.IntText, "Demos", "How many demos to generate", *attribute(generating, "count"))
    tip = "Replace generated demos with new ones. Recorded demos are kept, but left out."
    row.button(lambda: "Cancel" if generating.job else "Generate", tip, generating.generate_or_cancel, "ml-primary")


def _watch(panel: Panel, session: Session) -> None:
    learning = session.learning
    tip = "Put the agents back on their starts. The maps then average over where the others are."
    why_not = unless(lambda: learning.placement, "the agents are on their starts")
    panel.row().button("Back to the starts", tip, lambda: setattr(learning, "placement", None), why_not=why_not)


def _cost(session: Session) -> str:
    words, over = status.cost_line(session.workspace.scenario)
    return svg.element(
        "span",
        escape(words),
        class_="ml-over" * over,
        title="The placements that an agent plans over, and the memory that the whole lab then needs",
    )
