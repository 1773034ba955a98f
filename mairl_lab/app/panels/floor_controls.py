"""The controls that only a floor has."""

from functools import partial
from typing import cast

from ...basics import LabError
from ...worlds.floor import Floor
from ..state.session import Session
from .panel import Panel, attribute, world_field

SHAPE_TIPS = {"Round": "Drag from its centre", "Box": "Drag from a corner"}


def _shapes(row: Panel, session: Session) -> None:
    row.tabs(SHAPE_TIPS, *attribute(session.editor.tool, "shape"))


def _world(panel: Panel, session: Session) -> None:
    workspace, row = session.workspace, panel.row()

    def resize(side: int, length: float) -> None:
        floor = cast(Floor, workspace.world)
        for number, agent in enumerate(floor.agents, 1):
            if 0 < length < max(agent.start[side], agent.goal[side]):
                raise LabError(f"agent {number} or its flag would be off the floor; drag it further in first")
        size = (floor.size[0], length) if side else (length, floor.size[1])
        workspace.set_world(floor.replace(size=size, stride=floor.step_length))

    row.field(float, "Width", "The floor's width", lambda: workspace.world.shape[1], partial(resize, 0), step=1)
    row.field(float, "Height", "The floor's height", lambda: workspace.world.shape[0], partial(resize, 1), step=1)
    row.field(float, "Noise", "How far a step strays, in strides", *world_field(session, "noise"), step=0.02)


CONTROLS = {"Draw": _shapes, "Experts": _shapes, "World": _world}
