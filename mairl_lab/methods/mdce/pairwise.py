"""Lines 3 to 5 of Algorithm 1 for agents that plan pairwise. `worlds/grid/pairwise/` has their loss."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...basics import Floats
from ...mdp import Estimate, Loss
from ...worlds import Model
from .likelihood import Curvature, Likelihood, minimise

# A fit ends once its steps are this small a share of how far it has come. The others' next fits undo anything finer.
ROUGHLY = 0.1
# The weights swing if a pass moves them hardly less than the last one did, and not the same way, by the cosine.
HARDLY_LESS, SAME_WAY = 0.75, 0.5
SLOWEST_PACE = 1 / 8


class PairwiseLikelihood(Likelihood):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._pace = 1.0
        self._last_moves: Floats | None = None

    def mdce(self, agent: int, start: Estimate, stand_ins: Sequence[Floats]) -> Iterator[Estimate]:
        if not start.weights.any():  # the lone agent's fit is far cheaper, and most of the way there
            for start in minimise(Loss(self.model.problem(agent, [])), start, Curvature()):  # noqa: B020
                yield start
        before = start.weights
        for estimate in super().mdce(agent, start, stand_ins):
            yield estimate
            if np.abs(estimate.weights - before).max() < ROUGHLY * np.abs(estimate.weights - start.weights).max():
                return
            before = estimate.weights

    def stand_in(self, agent: int, estimate: Estimate) -> Floats:
        """Its weights. From those, each other agent works out its complemented policy wherever the two may meet."""
        return estimate.weights

    def damped(self, last: Floats, new: Floats) -> Floats:
        """The look-ahead halves its own swings, so stand-ins are slowed only once the weights swing."""
        return last + self._pace * (new - last)

    def note_pass(self, moves: Floats) -> None:
        last, self._last_moves = self._last_moves, moves
        if last is not None:
            size, last_size = np.linalg.norm(moves), np.linalg.norm(last)
            if size > HARDLY_LESS * last_size and moves @ last < SAME_WAY * size * last_size:
                self._pace = max(self._pace / 2, SLOWEST_PACE)
