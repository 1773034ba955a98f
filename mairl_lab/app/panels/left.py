"""The left side: the board, the tools of each mode, and the demos."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w

from ...views import board_of, svg
from ..state import status
from ..state.editor import MODES
from ..state.session import Session
from ..state.tool import Tool
from .demo_list import DemoList
from .elements import Board
from .panel import Panel, attribute, unless
from .world import own_controls, world_drawer


def left_side(main: Panel, session: Session) -> None:
    side, editor = main.group("ml-left"), session.editor
    top = side.row()
    top.tabs(partial(session.not_hidden, MODES), lambda: editor.mode, editor.set_mode, "ml-tabs")
    _board(side, session)
    options = side.group("ml-options")
    for mode, build in (("Draw", _draw), ("Record", _record), ("Experts", _experts), ("Watch", _watch)):
        options.group("ml-stack", partial(lambda mode: editor.mode == mode, mode), partial(build, session=session))
    side.markup(lambda: escape(editor.hint), "ml-hint", announced=True)
    demos, below = DemoList(session), side.group("ml-below")
    below.markup(demos.html, "ml-demos", demos.actions)
    below.markup(lambda: _cost(session), "ml-cost")
    side.drawer("World", "left", lambda panel: world_drawer(panel, session))


def _board(side: Panel, session: Session) -> None:
    editor, board = session.editor, side.page.make(Board, "ml-board")

    def gesture(message: dict[str, Any], tool: Tool) -> None:
        if message["event"] == "key":
            tool.key(message["key"])
        elif message["event"] == "release":
            tool.release()
        for down, across in message["points"]:
            (tool.press if message["event"] == "press" else tool.drag)((down, across))

    def update() -> None:
        with board.hold_sync():
            board.extent = list(session.workspace.world.shape)
            board.size = list(board_of(session.workspace.world).size(session.workspace.world))
            board.target, board.steers = editor.tool.target, editor.tool.steers
            board.ground, board.paths, board.actors, board.players = editor.layers()

    def on_message(_: object, message: dict[str, Any], __: object) -> None:
        goes_on = message["event"] in ("drag", "release")
        side.page.act(lambda: editor.use(lambda tool: gesture(message, tool)), keeps_banner=goes_on)

    board.on_msg(on_message)
    side.add(board, update=update)


def _draw(panel: Panel, session: Session) -> None:
    row = panel.row()
    own_controls(row, session, "Draw", "ml-row")
    row.drawer_button("World", "Size, agents and rules", "ml-right")


def _record(panel: Panel, session: Session) -> None:
    own_controls(panel, session, "Record", "ml-stack")


def _experts(panel: Panel, session: Session) -> None:
    generating = session.generating
    own_controls(panel, session, "Truth", "ml-stack")
    row = panel.row()
    own_controls(row, session, "Experts", "ml-row")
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
    tip = "The placements that an agent plans over, and the memory that the whole lab then needs"
    return svg.element("span", escape(words), class_="ml-over" if over else "", title=tip)
