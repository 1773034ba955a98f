"""The views of D-ICRL on a floor."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..pictures import learners, svg
from ..pictures.learners import EACH, SCALE, VIEWS, blank_sheet, extent
from ..pictures.palette import INK
from ..pictures.views import MapView, Options, Sheet
from . import board

if TYPE_CHECKING:
    from .regions import AvoidedRegion

__all__ = ["VIEWS", "blank_sheet", "extent", "sheet", "verdict_map"]
OUTLINE = svg.element("circle", cx=50, cy=50, r=34, fill="none", stroke=INK, stroke_width=12)
PALE = svg.element("rect", width=100, height=100, fill=SCALE.colour(0.15))
WHITE = svg.element("rect", width=100, height=100, fill=SCALE.colour(0.0))


def sheet(fit: "AvoidedRegion", view: str, reach: float, options: Options = Options()) -> Sheet:
    verdict = "forbidden" if fit.closures else "suspected"
    if view == EACH:
        maps = [verdict_map(fit, v, learners.title(v), caption) for v, caption in learners.shown_learners(fit)]
    else:
        area = f"{fit.region.mean():.0%} of the floor is {verdict}"
        maps = [verdict_map(fit, None, learners.together_title(fit), area), learners.episodes_map(fit)]
    shades = [(PALE, "possible"), (WHITE, "open ground")] if fit.closures else []
    return learners.sheet_of(fit, maps, [(OUTLINE, verdict), *shades], options)


def verdict_map(fit: "AvoidedRegion", learner: int | None, title: str, caption: str) -> MapView:
    floor, values = fit.ground.floor, fit.model.as_map(fit.shades(learner))
    plain = board.plain_map(floor, None, title, values, SCALE, "ω", caption)
    return replace(plain, overlay=board.outline(floor, fit.region_of(learner)) + plain.overlay)
