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
from .pictures.weights import in_words

WIDEST_LINE = 112


def summary(fit: Snapshot, scores: dict[str, float]) -> str:
    lines = [f"{fit.scenario.name}: {fit.headline}"]
    lines += [f"Caution: {words}" for words in fit.cautions]
    if isinstance(fit, RewardFit):
        lines.append(f"Estimation error: {fit.error[0]:.3f} before learning, {fit.error[-1]:.3f} after.")
    if isinstance(fit, ConstraintFit):
        several = f"{len(fit.omegas)} learners, within {fit.disagreement[-1]:.3f} of each other."
        lines.append(several if len(fit.omegas) > 1 else "One learner.")
    lines += _details(fit)
    if isinstance(fit, RewardFit) and any(fit.uncertain_weights):
        lines += ["", "± gives 90% intervals."]
    overall = [f"{name.replace('_', ' ')} {value:z.3f}" for name, value in scores.items() if not name[-1].isdigit()]
    return "\n".join(lines + ["", f"Against the truth: {', '.join(overall)}."] * bool(overall))


@singledispatch
def _details(fit: Snapshot) -> list[str]:
    raise NotImplementedError


@_details.register
def _(fit: GridRewards) -> list[str]:
    return [line for agent in fit.agents for line in ("", *_agent_lines(agent, _named(fit, agent.index)))]


@_details.register
def _(fit: ForbiddenCells) -> list[str]:
    verdicts = fit.verdicts()

    def written(cell: Cell) -> str:
        marks = {"x": verdicts.forbidden, "-": verdicts.costly, "?": verdicts.possible}
        return next((mark for mark, where in marks.items() if where[cell]), ".")

    cells = " ".join(str(list(cell)) for cell in fit.forbidden) or "none"
    keys = {
        "-": "- marks costly",
        "?": "? marks possible: no expert stood there, but the demos do not need it forbidden",
    }
    return ["", f"Forbidden (x): {cells}", *_grid_lines(fit.model.world, written, 2, keys)]


@_details.register
def _(fit: FloorRewards) -> list[str]:
    agreements = enumerate(fit.agreement[-1])
    return [f"Agent {n + 1}: {_agreement(agreement)}, {', '.join(_named(fit, n))}" for n, agreement in agreements]


@_details.register
def _(fit: AvoidedRegion) -> list[str]:
    gap = -(-fit.region.shape[1] // 40)
    picture = ["  " + "".join(np.where(row, "x", ".")) for row in fit.region[gap :: 2 * gap, gap // 2 :: gap]]
    return ["", f"Forbidden (x): {fit.region.mean():.0%} of the floor", *picture]


def _agreement(agreement: float | None) -> str:
    return "no demo shows it acting" if agreement is None else f"agreement {agreement:.3f}"


def _named(fit: RewardFit, agent: int) -> list[str]:
    known = fit.uncertain_weights[agent]
    return [
        f"{name} {in_words(known[name], 2).replace('−', '-') if name in known else format(weight, 'z.2f')}"
        for name, weight in fit.named_weights[agent].items()
    ]


def _agent_lines(agent: AgentFit, named: list[str]) -> list[str]:
    lines = [f"Agent {agent.index + 1}: {_agreement(agent.agreement)}"]
    if agent.goal_worth is not None:
        named.append(f"arriving is worth {agent.goal_worth:z.1f}")
    lines += [f"  {', '.join(named)}"] if named else []
    if agent.family.name == "cell":
        unknown, cells = agent.no_evidence, agent.cells
        return lines + _grid_lines(
            agent.states.world,
            lambda cell: "?" if unknown[cell] else f"{cells[cell]:z.2f}",
            7,
            {"?": "? marks no evidence"},
        )
    for placement, action, weight in agent.top_pairs():
        lines.append(f"  {weight:6.2f}  {action:5} at {' '.join(str(list(placement[n])) for n in sorted(placement))}")
    return lines


def _grid_lines(world: World, written: Callable[[Cell], str], width: int, keys: dict[str, str]) -> list[str]:
    """The map, then the `keys` of the marks that it has."""
    rows, cols = world.shape
    if cols * width > WIDEST_LINE:
        return ["  The map is too wide to print; --json has every cell."]
    marks = [[written((r, c)) if (r, c) in world.floor else "#" for c in range(cols)] for r in range(rows)]
    lines = ["".join(mark.rjust(width) for mark in row) for row in marks]
    return lines + [f"  {words}" for mark, words in keys.items() if any(mark in row for row in marks)]
