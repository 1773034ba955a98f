"""The views of an M-MDCE fit."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ..core.arrays import Floats
from ..core.world import Cells, World, shifted
from . import cells as marks
from . import markers, svg
from .palette import AGENT_COLOURS, AGENT_DASHES, BLUES, INK, Scale, number, round_up
from .views import Chart, MapView, Series, Sheet

if TYPE_CHECKING:
    from ..learn.rewards import AgentFit, RewardFit

VIEWS = {
    "Reward": "What each agent seems to like and avoid",
    "Policy": "Which way each agent goes from each cell",
    "Value": "How good it is to stand on each cell, counting all that follows",
    "Visits": "Where the learned agents go, beside where the experts went",
}
ERROR_TITLE = "Estimation error"
AGREEMENT_TITLE = "Agreement with the demos"
_TURN = {"choose": "its turn", "fit": "fitting", "solve": "solving", "complement": "stands in"}


def blank_sheet(world: World) -> Sheet:
    """Before anything is learned."""
    nothing = np.zeros(world.shape)
    maps = [
        MapView(
            f"Agent {n + 1}", world.shape, nothing, marks.landmarks(world, [n]), "not learned yet", agent=n
        )
        for n in range(len(world.agents))
    ]
    return Sheet(maps, Scale(-1, 1), [Chart(ERROR_TITLE), Chart(AGREEMENT_TITLE)])


def extent(fit: "RewardFit", view: str) -> float:
    """How far the colour scale must reach."""
    if view == "Visits":
        return max(float(agent.expert_visits.max()) for agent in fit.agents)
    arrays = (agent.value if view == "Value" else agent.family.table(agent.weights) for agent in fit.agents)
    return max(float(np.abs(array).max(initial=0.0)) for array in arrays)


def sheet(
    fit: "RewardFit",
    view: str,
    reach: float,
    placement: Cells | None = None,
    phases: bool = False,
    what_if: bool = False,
) -> Sheet:
    """With a `placement`, each agent's map is exact for the others standing there. `phases` marks complement."""
    limit = round_up(reach)
    scale = {
        "Reward": Scale(-limit, limit),
        "Policy": Scale(-limit, limit),
        "Value": Scale(-limit, limit, low_label="worse", high_label="better"),
        "Visits": Scale(0, limit, BLUES, "never", "often"),
    }[view]
    complemented = phases and fit.scenario.settings.complement
    maps = []
    for agent in fit.agents:
        if view == "Visits":
            maps += _visit_maps(agent, scale, what_if)
        else:
            maps.append(agent_map(fit, agent, view, scale, placement, complemented))
    keys = [] if view == "Visits" else [marks.NO_EVIDENCE_KEY, *[marks.COMPLEMENT_KEY] * complemented]
    return Sheet(maps, scale, charts(fit), keys, _top_pairs_table(fit) if view == "Reward" else "")


def charts(fit: "RewardFit") -> list[Chart]:
    x_high = max(10, 5 * -(-fit.iteration // 5))
    agreements = tuple(
        Series(
            f"agent {n + 1}",
            AGENT_COLOURS[n],
            tuple(np.nan if v is None else v for v in values),
            AGENT_DASHES[n % 4],
        )
        for n, values in enumerate(zip(*fit.agreement, strict=True))
    )
    error = Series("error", "#7b8794", fit.error)
    return [
        Chart(f"{ERROR_TITLE}: {fit.error[-1]:.2f}", (error,), x_high, round_up(max(fit.error))),
        Chart(AGREEMENT_TITLE, agreements, x_high),
    ]


def agent_map(
    fit: "RewardFit",
    agent: "AgentFit",
    view: str,
    scale: Scale,
    placement: Cells | None = None,
    complemented: bool = False,
) -> MapView:
    world, n = fit.scenario.world, agent.index
    others = agent.states.team[1:]
    depends_on_others = bool(others) and (agent.family.by_state or view != "Reward")
    exact = placement if depends_on_others else None
    reward, policy, value = agent.at(exact) if exact else (agent.reward, agent.policy, agent.value)
    acts, unknown = policy.sum(axis=2) > 0, agent.no_evidence
    shown = {"Reward": reward, "Policy": policy, "Value": value}[view]
    colours = value if view == "Value" else reward if reward.ndim == 2 else np.zeros(world.shape)
    if view == "Policy":
        overlay = marks.arrows(policy, acts, np.abs(colours) > 0.72 * scale.high)
    elif shown.ndim == 3:
        overlay = marks.triangles(shown, acts & ~unknown, scale) + _top_pair_marks(agent, exact)
    else:
        overlay = marks.numbers(shown, acts & ~unknown, scale)
    worth = agent.goal_worth if view != "Value" and agent.weights.any() else None
    overlay = marks.hatch(unknown) + overlay + (marks.dots(agent.seen) if complemented else "")
    overlay += marks.landmarks(world, [n], "" if worth is None else f"{worth:+z.0f}".replace("-", "−"))
    if exact:
        overlay += "".join(svg.placed(markers.token(m), svg.centre(exact[m]), 0.9) for m in others)
    numbers = np.where(unknown[:, :, None] & (view == "Reward"), np.nan, shown.reshape(*world.shape, -1))
    how = ("others as placed" if exact else "mean over the others' cells") if depends_on_others else ""
    return MapView(
        f"Agent {n + 1}", world.shape, colours, overlay, (view == "Reward" and named_weights(agent)) or how,
        numbers, world.actions if shown.ndim == 3 else (view.lower(),), n,
        _TURN.get(fit.phase, "") if n in fit.turn and fit.status == "running" else "",
    )  # fmt: skip


def named_weights(agent: "AgentFit") -> str:
    alone = len(agent.states.team) == 1
    named = {name: weight for name, weight in agent.named.items() if not (alone and name in ("bump", "near"))}
    return "  ·  ".join(f"{name} {number(weight)}" for name, weight in named.items())


def plain_map(
    world: World, agent: int, title: str, values: Floats, scale: Scale, name: str, caption: str = ""
) -> MapView:
    """One number for each cell."""
    worth_writing = marks.floor_mask(world) & (np.abs(values) >= 0.05)
    overlay = marks.numbers(values, worth_writing, scale) + marks.landmarks(world, [agent])
    return MapView(title, world.shape, values, overlay, caption, values[:, :, None], (name,), agent)


def _visit_maps(agent: "AgentFit", scale: Scale, what_if: bool) -> list[MapView]:
    world, n = agent.states.world, agent.index
    both = {"Agent": agent.visits} if what_if else {"Agent": agent.visits, "Expert": agent.expert_visits}
    return [plain_map(world, n, f"{who} {n + 1}", visits, scale, "visits") for who, visits in both.items()]


def _top_pairs(agent: "AgentFit") -> list[tuple[dict[int, tuple[int, int]], str, float]]:
    return [] if agent.family.name == "cell" else [pair for pair in agent.top_pairs() if pair[2] > 0]


def _top_pair_marks(agent: "AgentFit", placement: Cells | None) -> str:
    """The top pairs as numbered arrows, as in the paper's Figure 6."""
    parts, ranks = [], dict[svg.Point, list[str]]()
    for rank, (cells, action, _) in enumerate(_top_pairs(agent), 1):
        if placement is None or all(placement[n] == cell for n, cell in cells.items() if n != agent.index):
            (x, y), (to_x, to_y) = (
                svg.centre(cells[agent.index]),
                svg.centre(shifted(cells[agent.index], action)),
            )
            parts.append(
                svg.stroke([svg.arrow((x, y), (x + 0.5 * (to_x - x), y + 0.5 * (to_y - y)), 11)], INK, 4)
            )
            ranks.setdefault((x + 0.17 * (to_x - x), y + 0.17 * (to_y - y)), []).append(str(rank))
    parts += [markers.label(",".join(names), at, 17, INK) for at, names in ranks.items()]
    return svg.element("g", "".join(parts), class_="ml-top-pairs")


def _top_pairs_table(fit: "RewardFit") -> str:
    tables = []
    for agent in fit.agents:
        rows = "".join(
            f"<tr><td>{rank}</td><td>{' '.join(f'{r},{c}' for _, (r, c) in sorted(cells.items())).replace(' ', ' | ')}</td>"
            f"<td>{escape(action)}</td><td>{number(weight)}</td></tr>"
            for rank, (cells, action, weight) in enumerate(_top_pairs(agent), 1)
        )
        if rows:
            tip = "The pairs with the largest weights: the agents' cells as row,column, then the action and the weight"
            tables.append(
                f'<table title="{tip}"><caption>{markers.icon(agent.index)} top pairs</caption>{rows}</table>'
            )
    return "".join(tables)
