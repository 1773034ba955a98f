"""A result in plain text, for the command line."""

from collections.abc import Callable
from functools import singledispatch

import numpy as np

from .core.world import Cell, World
from .floor.fits import FloorRewards
from .floor.regions import AvoidedRegion
from .learn.agent_fit import AgentFit
from .learn.constraints import ConstraintFit
from .learn.forbidden import ForbiddenCells
from .learn.grid_rewards import GridRewards
from .learn.rewards import RewardFit
from .learn.snapshot import Snapshot

WIDEST_GRID = 16


def summary(fit: Snapshot, scores: dict[str, float]) -> str:
    lines = [f"{fit.scenario.name}: {fit.headline}"]
    if isinstance(fit, RewardFit):
        lines.append(f"Estimation error: {fit.error[0]:.3f} before learning, {fit.error[-1]:.3f} after.")
    if isinstance(fit, ConstraintFit):
        lines.append(f"{len(fit.omegas)} learners, within {fit.disagreement[-1]:.3f} of each other.")
    lines += _details(fit)
    overall = [f"{name.replace('_', ' ')} {value:z.3f}" for name, value in scores.items() if not name[-1].isdigit()]
    return "\n".join(lines + ["", f"Against the truth: {', '.join(overall)}."] * bool(overall))


@singledispatch
def _details(fit: Snapshot) -> list[str]:
    raise NotImplementedError


@_details.register
def _(fit: GridRewards) -> list[str]:
    return [line for agent in fit.agents for line in ("", *_agent_lines(agent))]


@_details.register
def _(fit: ForbiddenCells) -> list[str]:
    verdicts = fit.verdicts()

    def written(cell: Cell) -> str:
        return (
            "?" if verdicts.no_evidence[cell] else f"{'x ' * int(verdicts.forbidden[cell])}{verdicts.omega[cell]:.2f}"
        )

    cells = " ".join(str(list(cell)) for cell in fit.forbidden) or "none"
    return ["", f"Forbidden (x): {cells}", *_grid_lines(fit.model.world, written)]


@_details.register
def _(fit: FloorRewards) -> list[str]:
    pairs = enumerate(zip(fit.agreement[-1], fit.step_weights, strict=True), 1)
    return [f"Agent {n}: {_agreement(agreement)}, step {step:z.2f}" for n, (agreement, step) in pairs]


@_details.register
def _(fit: AvoidedRegion) -> list[str]:
    gap = -(-fit.region.shape[1] // 40)
    picture = ["  " + "".join(np.where(row, "x", ".")) for row in fit.region[gap :: 2 * gap, gap // 2 :: gap]]
    return ["", f"Forbidden (x): {fit.region.mean():.0%} of the floor", *picture]


def _agreement(agreement: float | None) -> str:
    return "no demo shows it acting" if agreement is None else f"agreement {agreement:.3f}"


def _agent_lines(agent: AgentFit) -> list[str]:
    lines = [f"Agent {agent.index + 1}: {_agreement(agent.agreement)}"]
    named = [f"{name} {weight:z.2f}" for name, weight in agent.named.items()]
    if agent.goal_worth is not None:
        named.append(f"arriving is worth {agent.goal_worth:z.1f}")
    lines += [f"  {', '.join(named)}"] if named else []
    if agent.family.name == "cell":
        unknown, cells = agent.no_evidence, agent.cells
        return lines + _grid_lines(agent.states.world, lambda cell: "?" if unknown[cell] else f"{cells[cell]:z.2f}")
    for placement, action, weight in agent.top_pairs():
        lines.append(f"  {weight:6.2f}  {action:5} at {' '.join(str(list(placement[n])) for n in sorted(placement))}")
    return lines


def _grid_lines(world: World, written: Callable[[Cell], str]) -> list[str]:
    rows, cols = world.shape
    if cols > WIDEST_GRID:
        return ["  The map is too wide to print; --json has every cell."]
    lines = [
        "".join(f"{written((r, c)) if (r, c) in world.floor else '#':>7}" for c in range(cols)) for r in range(rows)
    ]
    return lines + ["  ? marks no evidence"] * any("?" in line for line in lines)
