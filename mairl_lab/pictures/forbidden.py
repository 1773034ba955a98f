"""The views of D-ICRL on a grid."""

from typing import TYPE_CHECKING

import numpy as np

from . import board, learners
from . import cells as marks
from .learners import EACH, VIEWS, blank_sheet, extent
from .views import MapView, Options, Sheet

if TYPE_CHECKING:
    from ..learn.forbidden import ForbiddenCells

__all__ = ["VIEWS", "blank_sheet", "extent", "sheet"]


def sheet(fit: "ForbiddenCells", view: str, reach: float, options: Options = Options()) -> Sheet:
    if view == EACH:
        maps = [_map(fit, v, learners.title(v), caption) for v, caption in learners.shown_learners(fit)]
    else:
        maps = [_map(fit, None, "Mean over learners", f"{len(fit.forbidden)} forbidden"), learners.episodes_map(fit)]
    return learners.sheet_of(fit, maps, [marks.FORBIDDEN_KEY, marks.COSTLY_KEY, marks.NO_EVIDENCE_KEY], options)


def _map(fit: "ForbiddenCells", learner: int | None, title: str, caption: str) -> MapView:
    world, verdicts = fit.model.world, fit.verdicts(learner)
    overlay = marks.hatch(verdicts.no_evidence) + marks.crosses(verdicts.forbidden) + marks.dashes(verdicts.costly)
    overlay += board.landmarks(world, range(len(world.agents)))
    numbers = np.where(verdicts.no_evidence, np.nan, verdicts.omega)[:, :, None]
    return MapView(title, world.shape, verdicts.omega, overlay, caption, numbers, ("ω",))
