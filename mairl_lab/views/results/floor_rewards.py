"""The views of rewards on a floor."""

from dataclasses import replace

import numpy as np

from ...basics import Floats
from ...methods import FloorRewards, margin
from ...worlds.floor import DIRECTIONS, Floor, Planner
from .. import svg, weights
from ..boards import floor as board
from ..boards.board import plain_map
from ..boards.frames import PIXELS_PER_STRIDE
from ..palette import INK
from ..picture import Options, Picture
from .view import TABS, TERMS, AgentsView


class FloorRewardsView(AgentsView):
    fit: FloorRewards
    world: Floor

    tabs = {name: TABS[name] for name in ("Reward", "Policy", "Value")}

    def extent(self, tab: str) -> float:
        return max(float(np.abs(values).max()) for values in self._values(tab))

    def picture(self, tab: str, reach: float, options: Options) -> Picture:
        fit, scale, maps = self.fit, self.scale(tab, reach), []
        for n, values in enumerate(self._values(tab)):
            caption = weights.caption(fit.named_weights[n], fit.uncertain_weights[n] if options.checked else None)
            plain = plain_map(self.world, n, f"Agent {n + 1}", values, scale, TERMS[tab][-1], caption)
            deviations = fit.map_deviations(n) if tab != "Value" and options.checked and fit.posteriors else None
            margins = None if deviations is None else margin() * deviations[:, :, None]
            arrows = _arrows(fit.planners[n]) if tab == "Policy" else ""
            maps.append(replace(plain, overlay=arrows + plain.overlay, active=self.badge(n, options), margins=margins))
        terms, footnote = (*TERMS[tab], "step", "±", "error", "agreement"), weights.footnote(fit.named_weights[0])
        return Picture(maps, scale, self.charts(), self.margin_keys(options), terms, footnote=footnote)

    def agent_lines(self, agent: int) -> list[str]:
        return [", ".join([self.heading(agent, self.fit.agreement[-1][agent]), *self.written_weights(agent)])]

    def _values(self, tab: str) -> list[Floats]:
        if tab == "Value":
            return [planner.value(self.world.pixels) for planner in self.fit.planners]
        return list(self.fit.maps.values())


def _arrows(planner: Planner) -> str:
    """The mean move, about once in each stride."""
    floor, gap = planner.lattice.floor, max(PIXELS_PER_STRIDE, max(planner.lattice.floor.pixels.shape) // 16)
    points = floor.pixels[gap // 2 :: gap, gap // 2 :: gap].reshape(-1, 2)
    points = points[floor.is_free(points) & ~floor.has_arrived(planner.lattice.agent, points)]
    tails, moves = points * board.zoom(floor), 20 * planner.policy(points) @ DIRECTIONS
    ends = zip((tails - moves).tolist(), (tails + moves).tolist(), strict=True)
    return svg.stroke((svg.arrow(tail, tip, 9) for tail, tip in ends), INK, 3, class_="ml-policy")
