"""The views of M-MDCE on a floor."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..core.arrays import Floats
from ..pictures import rewards, svg, weights
from ..pictures.palette import INK, Scale, round_up
from ..pictures.rewards import blank_sheet
from ..pictures.views import Options, Sheet
from . import board
from .world import DIRECTIONS, PIXELS_PER_STRIDE

if TYPE_CHECKING:
    from .fits import FloorRewards
    from .lattice import Planner

__all__ = ["VIEWS", "blank_sheet", "extent", "sheet"]
VIEWS = {name: rewards.VIEWS[name] for name in ("Reward", "Policy", "Value")}


def extent(fit: "FloorRewards", view: str) -> float:
    return max(float(np.abs(values).max()) for values in _pictures(fit, view))


def sheet(fit: "FloorRewards", view: str, reach: float, options: Options = Options()) -> Sheet:
    from ..learn.posterior import margin

    limit, floor = round_up(reach), fit.ground.floor
    scale = Scale(-limit, limit, low_label="worse", high_label="better") if view == "Value" else Scale(-limit, limit)
    arrows = [_arrows(planner) for planner in fit.planners] if view == "Policy" else [""] * len(floor.agents)
    maps = []
    for n, values in enumerate(_pictures(fit, view)):
        caption = weights.caption(fit.named_weights[n], fit.uncertain_weights[n] if options.checked else None)
        plain = board.plain_map(
            floor, n, f"Agent {n + 1}", values, scale, "value" if view == "Value" else "reward", caption
        )
        if view != "Value" and options.checked and fit.posteriors and (deviations := fit.map_deviations(n)) is not None:
            plain = replace(plain, margins=margin() * deviations[:, :, None])
        maps.append(replace(plain, overlay=arrows[n] + plain.overlay, active=rewards.whose_turn(fit, n, options)))
    shown = {"Reward": ("reward",), "Policy": ("arrows", "reward"), "Value": ("value",)}[view]
    terms, footnote = (*shown, "step", "±", "error", "agreement"), weights.footnote(fit.named_weights[0])
    return Sheet(maps, scale, rewards.charts(fit), rewards.margin_keys(fit, options), "", terms, footnote)


def _pictures(fit: "FloorRewards", view: str) -> list[Floats]:
    if view == "Value":
        return [planner.value(fit.ground.floor.pixels) for planner in fit.planners]
    return list(fit.maps.values())


def _arrows(planner: "Planner") -> str:
    """The mean move, about once in each stride."""
    floor, gap = planner.lattice.floor, max(PIXELS_PER_STRIDE, max(planner.lattice.floor.pixels.shape) // 16)
    points = floor.pixels[gap // 2 :: gap, gap // 2 :: gap].reshape(-1, 2)
    points = points[floor.is_free(points) & ~floor.has_arrived(planner.lattice.agent, points)]
    tails, moves = points * board.zoom(floor), 20 * planner.policy(points) @ DIRECTIONS
    pieces = (
        svg.arrow(tail, tip, 9) for tail, tip in zip((tails - moves).tolist(), (tails + moves).tolist(), strict=True)
    )
    return svg.stroke(pieces, INK, 3, class_="ml-policy")
