"""The views of D-ICRL on a grid."""

from typing import TYPE_CHECKING

import numpy as np

from . import board, learners
from . import cells as marks
from .learners import EACH, VIEWS, blank_sheet, extent
from .views import MapView, Options, Sheet

if TYPE_CHECKING:
    from ..learn.forbidden import ForbiddenCells

__all__ = ["VIEWS", "blank_sheet", "extent", "sheet", "verdict_map"]
POSSIBLE = "possible: no expert stood here,\nbut the demos do not need it forbidden"


def sheet(fit: "ForbiddenCells", view: str, reach: float, options: Options = Options()) -> Sheet:
    if view == EACH:
        maps = [verdict_map(fit, v, learners.title(v), caption) for v, caption in learners.shown_learners(fit)]
    else:
        count = (
            f"{len(fit.forbidden)} forbidden, {len(fit.possible)} possible"
            if fit.closures
            else f"{len(fit.forbidden)} suspected"
        )
        maps = [verdict_map(fit, None, learners.together_title(fit), count), learners.episodes_map(fit)]
    if fit.closures:
        keys = [marks.FORBIDDEN_KEY, marks.COSTLY_KEY, marks.POSSIBLE_KEY]
    else:
        keys = [marks.SUSPECTED_KEY, marks.COSTLY_KEY, marks.NO_EVIDENCE_KEY]
    return learners.sheet_of(fit, maps, keys, options)


def verdict_map(fit: "ForbiddenCells", learner: int | None, title: str, caption: str) -> MapView:
    world, verdicts = fit.model.world, fit.verdicts(learner)
    hatched, words = (verdicts.possible, POSSIBLE) if fit.closures else (verdicts.no_evidence, "no evidence")
    overlay = marks.hatch(hatched) + marks.crosses(verdicts.forbidden) + marks.dashes(verdicts.costly)
    overlay += board.landmarks(world, range(len(world.agents)))
    numbers = np.where(hatched, np.nan, verdicts.omega)[:, :, None]
    return MapView(title, world.shape, verdicts.omega, overlay, caption, numbers, ("ω",), missing=words)
