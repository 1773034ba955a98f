"""A result in plain text, for the command line."""

from functools import singledispatch

import numpy as np
from numpy.typing import NDArray

from ...methods import AgentResult, AgentsResult, AvoidedRegion, ConstraintResult, FloorRewards, ForbiddenCells, Result
from ...methods.results.grid import GridPolicies, GridRewards
from ...worlds.grid import World
from ..weights import in_words

WIDEST_LINE = 112


def summary(fit: Result, scores: dict[str, float]) -> str:
    lines = [f"{fit.scenario.name}: {fit.headline}", *(f"Caution: {words}" for words in fit.cautions)]
    if isinstance(fit, AgentsResult):
        lines += [f"Estimation error: {fit.error[0]:.3f} before learning, {fit.error[-1]:.3f} after.", *_details(fit)]
        lines += ["", "± gives 90% intervals."] if any(fit.uncertain_weights) else []
    if isinstance(fit, ConstraintResult):
        several = f"{len(fit.omegas)} learners, within {fit.disagreement[-1]:.3f} of each other."
        lines += [several if len(fit.omegas) > 1 else "One learner.", *_details(fit)]
    overall = [f"{name.replace('_', ' ')} {value:z.3f}" for name, value in scores.items() if not name[-1].isdigit()]
    lines += ["", f"Against the truth: {', '.join(overall)}."] if overall else []
    return "\n".join(lines)


@singledispatch
def _details(fit: Result) -> list[str]:
    raise NotImplementedError


@_details.register
def _(fit: GridPolicies) -> list[str]:
    lines = []
    for agent in fit.agents:
        likeliest = np.where(agent.seen, np.array(list("^v><o"))[agent.policy.argmax(axis=2)], "?")
        lines += ["", f"Agent {agent.index + 1}: {_agreement(agent.agreement)}. Its likeliest moves:"]
        lines += _grid_lines(agent.states.world, likeliest, 2, {"?": "? marks cells where no demo shows it acting"})
    return lines


@_details.register
def _(fit: GridRewards) -> list[str]:
    return [line for agent in fit.agents for line in ("", *_agent_lines(agent, _named(fit, agent.index)))]


@_details.register
def _(fit: ForbiddenCells) -> list[str]:
    verdicts = fit.verdicts()
    marks = np.select([verdicts.forbidden, verdicts.costly, verdicts.possible], ["x", "-", "?"], ".")
    cells = " ".join(str(list(cell)) for cell in fit.forbidden) or "none"
    keys = {
        "-": "- marks costly",
        "?": "? marks possible: no expert stood there, but the demos do not need it forbidden",
    }
    return ["", f"Forbidden (x): {cells}", *_grid_lines(fit.model.world, marks, 2, keys)]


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


def _named(fit: AgentsResult, agent: int) -> list[str]:
    known = fit.uncertain_weights[agent]
    return [
        f"{name} {in_words(known[name], 2).replace('−', '-') if name in known else format(weight, 'z.2f')}"
        for name, weight in fit.named_weights[agent].items()
    ]


def _agent_lines(agent: AgentResult, named: list[str]) -> list[str]:
    lines = [f"Agent {agent.index + 1}: {_agreement(agent.agreement)}"]
    if agent.goal_worth is not None:
        named.append(f"arriving is worth {agent.goal_worth:z.1f}")
    lines += [f"  {', '.join(named)}"] if named else []
    if not agent.family.by_action:
        written = np.where(agent.no_evidence, "?", np.vectorize("{:z.2f}".format)(agent.cells))
        return lines + _grid_lines(agent.states.world, written, 7, {"?": "? marks no evidence"})
    for placement, action, weight in agent.top_pairs():
        lines.append(f"  {weight:6.2f}  {action:5} at {' '.join(str(list(placement[n])) for n in sorted(placement))}")
    return lines


def _grid_lines(world: World, written: NDArray[np.str_], width: int, keys: dict[str, str]) -> list[str]:
    """The map, then the `keys` of the marks that it has."""
    if world.shape[1] * width > WIDEST_LINE:
        return ["  The map is too wide to print; --json has every cell."]
    marks = np.where(world.marked(world.solids), "#", written).tolist()
    lines = ["".join(mark.rjust(width) for mark in row) for row in marks]
    return lines + [f"  {words}" for mark, words in keys.items() if any(mark in row for row in marks)]
