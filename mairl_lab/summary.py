"""A result in plain text, for the command line."""

import numpy as np

from .core.arrays import Floats
from .core.world import World
from .learn.rewards import AgentFit, RewardFit
from .learn.snapshot import Snapshot

WIDEST_GRID = 16


def summary(snapshot: Snapshot) -> str:
    assert isinstance(snapshot, RewardFit)
    lines = [
        f"{snapshot.scenario.name}: {snapshot.headline}",
        f"Estimation error: {snapshot.error[0]:.3f} before learning, {snapshot.error[-1]:.3f} after.",
    ]
    for agent in snapshot.agents:
        lines += ["", *_agent_lines(agent)]
    return "\n".join(lines)


def _agent_lines(agent: AgentFit) -> list[str]:
    agreement = "no demo shows it acting" if agent.agreement is None else f"agreement {agent.agreement:.3f}"
    lines = [f"Agent {agent.index + 1}: {agreement}"]
    named = [f"{name} {weight:z.2f}" for name, weight in agent.named.items()]
    if agent.goal_worth is not None:
        named.append(f"arriving is worth {agent.goal_worth:z.1f}")
    lines += [f"  {', '.join(named)}"] if named else []
    if agent.family.name == "cell":
        return lines + _grid_lines(agent.states.world, np.where(agent.no_evidence, np.nan, agent.cells))
    for cells, action, weight in agent.top_pairs():
        lines.append(f"  {weight:6.2f}  {action:5} at {' '.join(str(list(cells[n])) for n in sorted(cells))}")
    return lines


def _grid_lines(world: World, values: Floats) -> list[str]:
    rows, cols = world.shape
    if cols > WIDEST_GRID:
        return ["  The map is too wide to print; --json has every cell."]

    def written(row: int, col: int) -> str:
        return (
            "#"
            if (row, col) not in world.floor
            else "?"
            if np.isnan(values[row, col])
            else f"{values[row, col]:z.2f}"
        )

    lines = ["".join(f"{written(row, col):>7}" for col in range(cols)) for row in range(rows)]
    return lines + ["  ? marks no evidence"] * bool(np.isnan(values).any())
