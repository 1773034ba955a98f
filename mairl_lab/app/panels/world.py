"""The World drawer, and the places where each kind of world puts controls of its own."""

from functools import partial

import ipywidgets as w

from ...worlds.floor import FloorScenario
from ...worlds.grid import Scenario
from ..state.session import Session
from . import floor_controls, grid_controls  # keep
from .panel import Panel

OWN_CONTROLS = {Scenario: grid_controls.CONTROLS, FloorScenario: floor_controls.CONTROLS}


def own_controls(panel: Panel, session: Session, place: str, classes: str) -> None:
    def is_open(kind: type) -> bool:
        return type(session.workspace.scenario) is kind

    for kind, controls in OWN_CONTROLS.items():
        if place in controls:
            panel.group(classes, partial(is_open, kind), partial(controls[place], session=session))


def world_drawer(panel: Panel, session: Session) -> None:
    workspace, editor = session.workspace, session.editor

    def rename(name: str) -> None:
        workspace.change(scenario=workspace.scenario.replace(name=name))

    def agents() -> list[tuple[str, int]]:
        return [(str(n + 1), n) for n in range(len(workspace.world.agents))]

    tip = "What this scenario is called"
    panel.row().field(w.Text, "Name", tip, lambda: workspace.scenario.name, rename, "ml-grow")
    own_controls(panel, session, "World", "ml-stack")
    row = panel.row()
    row.menu("Agent", "The agent to change", agents, lambda: editor.agent, editor.choose_agent)
    own_controls(row, session, "Agent", "ml-row")
    tip = "Take it out of the world. Undo brings it back."
    row.button(lambda: f"Remove agent {editor.agent + 1}", tip, lambda: workspace.remove_agent(editor.agent), "ml-once")
    row.button("Add agent", "Add one more agent", editor.add_agent)
