"""The views of D-ICRL on a floor."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.arrays import Floats
from ..pictures import learners, svg
from ..pictures.learners import EACH, SCALE, VIEWS, blank_sheet, extent
from ..pictures.palette import INK
from ..pictures.views import MapView, Options, Sheet
from . import board

if TYPE_CHECKING:
    from .regions import AvoidedRegion

__all__ = ["VIEWS", "blank_sheet", "extent", "sheet"]
OUTLINE_KEY = (svg.element("circle", cx=50, cy=50, r=34, fill="none", stroke=INK, stroke_width=12), "forbidden")


def sheet(fit: "AvoidedRegion", view: str, reach: float, options: Options = Options()) -> Sheet:
    if view == EACH:
        shown = zip(learners.shown_learners(fit), fit.omegas, strict=False)
        maps = [_map(fit, v, fit.ground.picture(omega), learners.title(v), caption) for (v, caption), omega in shown]
    else:
        area = f"{fit.region.mean():.0%} of the floor is forbidden"
        maps = [_map(fit, None, fit.constraints, "Mean over learners", area), learners.episodes_map(fit)]
    return learners.sheet_of(fit, maps, [OUTLINE_KEY], options)


def _map(fit: "AvoidedRegion", learner: int | None, values: Floats, title: str, caption: str) -> MapView:
    floor, region = fit.ground.floor, fit.region if learner is None else fit.region_of(values, [learner])
    plain = board.plain_map(floor, None, title, values, SCALE, "ω", caption)
    return replace(plain, overlay=board.outline(floor, region) + plain.overlay)
