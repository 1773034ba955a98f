"""The views of an M-MDCE fit."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..core.arrays import Floats
from ..core.scenario import AnyScenario
from ..core.world import Cells, shifted
from ..kinds import kind_of
from . import board, html, markers, svg, weights
from . import cells as marks
from .glossary import NAMED_WEIGHTS
from .palette import AGENT_COLOURS, AGENT_DASHES, BLUES, INK, PAPER, Scale, number, round_up
from .views import Chart, MapView, Options, Series, Sheet, round_of_ten

if TYPE_CHECKING:
    from ..learn.agent_fit import AgentFit
    from ..learn.grid_rewards import GridRewards
    from ..learn.rewards import RewardFit

VIEWS = {
    "Reward": "What each agent seems to like and avoid",
    "Policy": "Which way each agent goes from each cell",
    "Value": "How good it is to stand on each cell, counting all that follows",
    "Visits": "Where the learned agents go, beside where the experts went",
}
ERROR_TITLE = "Estimation error"
AGREEMENT_TITLE = "Agreement"
_ERROR_ABOUT, _AGREEMENT_ABOUT = "distance from the demos", "chance of the demos' moves"
_BADGE_KEY = (
    svg.element("circle", cx=50, cy=50, r=42, fill="#1b7837") + svg.text("+", 50, 50, 90, fill=PAPER),
    "worth of arriving",
)
_TURN = {"choose": "its turn", "fit": "fitting", "solve": "solving", "complement": "stands in"}


def blank_sheet(scenario: AnyScenario, options: Options) -> Sheet:
    """Before anything is learned."""
    world, draw = scenario.world, kind_of(scenario).module("board")
    maps = [draw.blank_map(world, n, f"Agent {n + 1}", "not learned yet") for n in range(len(world.agents))]
    return Sheet(
        maps,
        Scale(-1, 1),
        [Chart(ERROR_TITLE, about=_ERROR_ABOUT), Chart(AGREEMENT_TITLE, about=_AGREEMENT_ABOUT)],
        terms=("error", "agreement"),
    )


def extent(fit: "GridRewards", view: str) -> float:
    """How far the colour scale must reach."""
    if view == "Visits":
        return max(float(agent.expert_visits.max()) for agent in fit.agents)
    arrays = (agent.value if view == "Value" else _drawn_weights(agent) for agent in fit.agents)
    return max(float(np.abs(array).max(initial=0.0)) for array in arrays)


def _drawn_weights(agent: "AgentFit") -> Floats:
    return agent.family.table(agent.weights) if agent.family.by_state else agent.reward_map


def sheet(fit: "GridRewards", view: str, reach: float, options: Options = Options()) -> Sheet:
    limit = round_up(reach)
    scale = {
        "Reward": Scale(-limit, limit),
        "Policy": Scale(-limit, limit),
        "Value": Scale(-limit, limit, low_label="worse", high_label="better"),
        "Visits": Scale(0, limit, BLUES, "never", "often"),
    }[view]
    complemented = options.phases and fit.scenario.settings.complement
    maps = []
    for agent in fit.agents:
        if view == "Visits":
            maps += _visit_maps(agent, scale, options.what_if)
        else:
            maps.append(agent_map(fit, agent, view, scale, options))
    keys = [] if view == "Visits" else [marks.NO_EVIDENCE_KEY, *[marks.COMPLEMENT_KEY] * complemented]
    terms = {"Reward": ["reward"], "Policy": ["arrows", "reward"], "Value": ["value"], "Visits": ["visits"]}[view]
    if view in ("Reward", "Policy") and any(_goal_worth(agent) is not None for agent in fit.agents):
        keys, terms = [_BADGE_KEY, *keys], [*terms, "badge"]
    if view != "Visits":
        terms.append("no evidence")
    if view != "Reward":
        return Sheet(maps, scale, charts(fit), keys, terms=(*terms, "error", "agreement"))
    named, pairs = list(_named_weights(fit.agents[0])), _top_pairs_table(fit)
    terms += (
        [name for name in named if name in NAMED_WEIGHTS] + (["±"] if named else []) + (["top pairs"] if pairs else [])
    )
    keys += margin_keys(fit, options)
    return Sheet(maps, scale, charts(fit), keys, pairs, (*terms, "error", "agreement"), weights.footnote(named))


def margin_keys(fit: "RewardFit", options: Options) -> list[tuple[str, str]]:
    return [weights.MARGIN_KEY] if options.checked and any(fit.uncertain_weights) else []


def charts(fit: "RewardFit") -> list[Chart]:
    """A changed world has no demos to measure anything by."""
    if not fit.error:
        return [Chart(f"{title}: none under What if") for title in (ERROR_TITLE, AGREEMENT_TITLE)]
    x_high = round_of_ten(fit.iteration)
    agreements = tuple(
        Series(
            f"agent {n + 1}", AGENT_COLOURS[n], tuple(np.nan if v is None else v for v in values), AGENT_DASHES[n % 4]
        )
        for n, values in enumerate(zip(*fit.agreement, strict=True))
    )
    error = Series("error", "#7b8794", fit.error)
    return [
        Chart(f"{ERROR_TITLE}: {fit.error[-1]:.2f}", (error,), x_high, round_up(max(fit.error)), about=_ERROR_ABOUT),
        Chart(AGREEMENT_TITLE, agreements, x_high, about=_AGREEMENT_ABOUT),
    ]


def agent_map(fit: "GridRewards", agent: "AgentFit", view: str, scale: Scale, options: Options) -> MapView:
    world, n = fit.scenario.world, agent.index
    others = agent.states.team[1:]
    depends_on_others = bool(others) and (agent.family.by_state or view != "Reward")
    complemented = options.phases and fit.scenario.settings.complement
    exact = options.placement if depends_on_others else None
    reward, policy, value = agent.at(exact) if exact else (agent.reward_map, agent.policy, agent.value)
    if exact and not agent.family.by_state:
        reward = agent.reward_map
    acts, unknown = policy.sum(axis=2) > 0, agent.no_evidence
    shown = {"Reward": reward, "Policy": policy, "Value": value}[view]
    colours = value if view == "Value" else reward if reward.ndim == 2 else np.zeros(world.shape)
    if view == "Policy":
        overlay = marks.arrows(policy, acts, np.abs(colours) > 0.72 * scale.high)
    elif shown.ndim == 3:
        overlay = marks.triangles(shown, acts & ~unknown, scale)
    else:
        overlay = marks.numbers(shown, acts & ~unknown, scale)
    worth = None if view == "Value" else _goal_worth(agent)
    overlay = marks.hatch(unknown) + overlay + (marks.dots(agent.seen) if complemented else "")
    overlay += board.landmarks(world, [n], "" if worth is None else f"{worth:+z.0f}".replace("-", "−"))
    if view == "Reward" and shown.ndim == 3:
        overlay += _top_pair_marks(agent, exact)
    if exact:
        overlay += "".join(svg.placed(markers.token(m), svg.centre(exact[m]), 0.9) for m in others)
    numbers = np.where(unknown[:, :, None] & (view == "Reward"), np.nan, shown.reshape(*world.shape, -1))
    how = ("others as placed" if exact else "mean over the others' cells") if depends_on_others else ""
    uncertain = fit.uncertain_weights[n] if options.checked else None
    caption = (view == "Reward" and weights.caption(_named_weights(agent), uncertain)) or how
    drawn = MapView(
        f"Agent {n + 1}", world.shape, colours, overlay, caption,
        numbers, world.actions if shown.ndim == 3 else (view.lower(),), n,
        whose_turn(fit, n, options),
    )  # fmt: skip
    return _with_margins(drawn, numbers, agent) if view == "Reward" and options.checked else drawn


def _with_margins(drawn: MapView, numbers: Floats, agent: "AgentFit") -> MapView:
    from ..learn.posterior import margin

    # With features of the user's own, the map has their pay in it too.
    if agent.family.extra or (deviations := agent.cell_deviations) is None:
        return drawn
    names, deviations = drawn.number_names, deviations.reshape(numbers.shape)
    if against := agent.against_neighbours:
        names = (*names, "against its neighbours")
        numbers, deviations = np.dstack([numbers, against[0]]), np.dstack([deviations, against[1]])
    return replace(drawn, numbers=numbers, number_names=names, margins=margin() * deviations)


def _goal_worth(agent: "AgentFit") -> float | None:
    """None until something is learned, and for a goal that cannot be reached."""
    reachable = agent.states.world.trips[agent.index] is not None
    return agent.goal_worth if reachable and agent.weights.any() else None


def _named_weights(agent: "AgentFit") -> dict[str, float]:
    alone = len(agent.states.team) == 1
    return {name: weight for name, weight in agent.named.items() if not (alone and name in ("bump", "near"))}


def whose_turn(fit: "RewardFit", agent: int, options: Options) -> str:
    return _TURN.get(fit.phase, "") if options.phases and agent in fit.turn and fit.status == "running" else ""


def _visit_maps(agent: "AgentFit", scale: Scale, what_if: bool) -> list[MapView]:
    world, n = agent.states.world, agent.index
    both = {"Agent": agent.visits} if what_if else {"Agent": agent.visits, "Expert": agent.expert_visits}
    return [board.plain_map(world, n, f"{who} {n + 1}", visits, scale, "visits") for who, visits in both.items()]


def _top_pairs(agent: "AgentFit") -> list[tuple[dict[int, tuple[int, int]], str, float]]:
    return [] if agent.family.name == "cell" else [pair for pair in agent.top_pairs() if pair[2] > 0]


def _top_pair_marks(agent: "AgentFit", placement: Cells | None) -> str:
    """The top pairs as numbered arrows, as in the paper's Figure 6."""
    parts, ranks = [], dict[svg.Point, list[str]]()
    for rank, (cells, action, _) in enumerate(_top_pairs(agent), 1):
        if placement is None or all(placement[n] == cell for n, cell in cells.items() if n != agent.index):
            (x, y), (to_x, to_y) = (svg.centre(cells[agent.index]), svg.centre(shifted(cells[agent.index], action)))
            parts.append(svg.stroke([svg.arrow((x, y), (x + 0.5 * (to_x - x), y + 0.5 * (to_y - y)), 11)], INK, 4))
            ranks.setdefault((x + 0.17 * (to_x - x), y + 0.17 * (to_y - y)), []).append(str(rank))
    parts += [markers.label(",".join(names), at, 17, INK) for at, names in ranks.items()]
    return svg.element("g", "".join(parts), class_="ml-top-pairs")


def _top_pairs_table(fit: "GridRewards") -> str:
    """Where each agent stands, as row,column; the action; and its weight."""
    tables = []
    for agent in fit.agents:
        if not (pairs := _top_pairs(agent)):
            continue
        placed = sorted({n for cells, _, _ in pairs for n in cells})
        rows = [
            (rank, *("{},{}".format(*cells[n]) if n in cells else None for n in placed), action, number(weight))
            for rank, (cells, action, weight) in enumerate(pairs, 1)
        ]
        header = ["", *(f"{n + 1} at" for n in placed), "goes", "weight"]
        tables.append(html.table(header, rows, f"Agent {agent.index + 1}'s top pairs (row,col)"))
    return svg.element("div", "".join(tables), class_="ml-pairs") if tables else ""
