"""The World drawer: size, agents and rules."""

from typing import Any

import ipywidgets as w

from ...core import edits
from ...core.errors import LabError
from ...kinds import GRID
from ..state.session import Session
from .panel import Panel


def world_drawer(panel: Panel, session: Session) -> None:
    workspace, desk = session.workspace, session.desk
    chosen = {"agent": 0}

    def agent() -> int:
        return min(chosen["agent"], len(workspace.world.agents) - 1)

    def rule(name: str) -> tuple[Any, Any]:
        return lambda: getattr(workspace.world, name), lambda value: workspace.set_world(
            workspace.world.replace(**{name: value})
        )

    def grid(inner: Panel) -> None:
        def resize(rows: int, cols: int) -> None:
            if min(rows, cols) < 1:
                raise LabError("a world needs at least one row and one column")
            workspace.set_world(edits.resize(workspace.world, rows, cols))

        def shape(side: int) -> int:
            return int(workspace.world.shape[side])

        row = inner.row()
        row.field(
            w.IntText, "Rows", "The world's height in cells", lambda: shape(0), lambda rows: resize(rows, shape(1))
        )
        row.field(w.IntText, "Columns", "Its width in cells", lambda: shape(1), lambda cols: resize(shape(0), cols))
        row.field(w.FloatText, "Slip", "The chance that a move goes sideways instead", *rule("slip"), step=0.05)
        row = inner.row()
        row.field(w.Checkbox, "Agents may stand still", "Adds the action stay", *rule("stay"))
        row.field(w.Checkbox, "May swap cells", "Two agents may pass through each other", *rule("swaps"))
        endings = [("all have arrived", "all"), ("any has arrived", "any")]
        inner.row().menu("An episode ends when", "Whether the first to arrive ends it for all", endings, *rule("ends"))

    def floor(inner: Panel) -> None:
        def resize(side: int, length: float) -> None:
            size = list(workspace.world.size)
            size[side] = length
            for number, agent in enumerate(workspace.world.agents, 1):
                if 0 < length < max(agent.start[side], agent.goal[side]):
                    raise LabError(f"agent {number} or its flag would be off the floor; drag it further in first")
            workspace.set_world(workspace.world.replace(size=size, stride=workspace.world.step_length))

        row = inner.row()
        for side, name in enumerate(("Width", "Height")):
            read, write = (
                (lambda side=side: workspace.world.size[side]),
                (lambda length, side=side: resize(side, length)),
            )
            row.field(w.FloatText, name, f"The floor's {name.lower()}", read, write, step=1)
        row.field(w.FloatText, "Noise", "How far a step strays, in strides", *rule("noise"), step=0.02)

    def add_agent() -> None:
        desk.add_agent()
        chosen["agent"] = len(workspace.world.agents) - 1

    def rename(name: str) -> None:
        workspace.change(scenario=workspace.scenario.replace(name=name))

    panel.row().field(
        w.Text, "Name", "What this scenario is called", lambda: workspace.scenario.name, rename, "ml-grow"
    )
    panel.group("ml-stack", lambda: desk.kind is GRID, grid)
    panel.group("ml-stack", lambda: desk.kind is not GRID, floor)
    row = panel.row()

    def agents() -> list[tuple[str, int]]:
        return [(str(n + 1), n) for n in range(len(workspace.world.agents))]

    row.menu("Agent", "The agent to change", agents, agent, lambda n: chosen.update(agent=n))
    row.field(
        w.Checkbox,
        "has a goal",
        "An agent with no goal never arrives",
        lambda: workspace.world.agents[agent()].goal is not None,
        lambda on: workspace.set_world(edits.with_goal(workspace.world, agent(), on)),
        when=lambda: desk.kind is GRID,
    )
    row.button(
        lambda: f"Remove agent {agent() + 1}",
        "Take it out of the world. Undo brings it back.",
        lambda: workspace.remove_agent(agent()),
        "ml-once",
    )
    row.button("Add agent", "Add one more agent", add_agent)
