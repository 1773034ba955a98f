"""The default solver: make the demos as likely as possible.

    loss     = −Σ μ log π + l2/2 ‖θ‖²
    gradient = Fᵀ(visits(b) − μ) + l2 θ,     b = Σ_a μ − γ Tᵀμ

If the demos are complete and exactly as lucky as the model expects, b is where they start and this is
the paper's feature matching. A few drawn demos never are, and then no policy matches their features.

The minimiser is L-BFGS, started from the Hessian that `curvature.py` approximates. It is written here
because SciPy's takes no such start, cannot be stepped, and needs an exact loss at every trial point.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core import soft
from ..core.arrays import Floats
from . import curvature
from .problem import Estimate, Task

WEIGHT_TOLERANCE = 5e-4
MAX_STEPS = 2000
MEMORY = 12
# No weight moves further in one step, nor in total before the Hessian is worked out again.
LONGEST_STEP = 3.0
STALE_AFTER = 0.3
# On a large map, a Hessian takes as long as ten or twenty steps do.
STEPS_PER_FACTORISATION = 5


class Point(NamedTuple):
    estimate: Estimate
    loss: float
    gradient: Floats
    visits: Floats


class Loss:
    """The loss and its gradient, with values solved to `tolerance`, starting from `value`."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._expert: tuple[Floats, Floats] | None = None

    def at(self, weights: Floats, value: Floats | None = None, tolerance: float = 1e-11) -> Point:
        mdp, features, evidence, l2, _, centre = self.task
        solution = soft.solve(mdp, features.reward(weights), value, tolerance)
        if self._expert is None or evidence.ambiguous:
            expert_visits = evidence.visits(solution.policy)
            self._expert = features.totals(expert_visits), evidence.source(mdp, expert_visits)
        expert_totals, source = self._expert
        visits = soft.visits(mdp, solution.policy, source, 0.01 * tolerance)
        return Point(
            Estimate(weights, solution.value, solution.policy),
            float(l2 / 2 * np.sum((weights - centre) ** 2) - evidence.log_likelihood(solution)),
            features.totals(visits) - expert_totals + l2 * (weights - centre),
            visits,
        )


@dataclass
class Curvature:
    """What one agent's fits have learned of its loss's shape. The next fit's loss is much the same."""

    inverse_hessian: curvature.Divide | None = None
    travelled: float = np.inf


def fit(task: Task, start: Estimate, known: Curvature) -> Iterator[Estimate]:
    """Yield each step towards the best weights. The last is the answer."""
    loss = Loss(task)
    finest = float(np.clip(task.l2 * WEIGHT_TOLERANCE, 1e-9, 1e-5))
    point = loss.at(start.weights, start.value, 10 * finest)
    memory: deque[tuple[Floats, Floats]] = deque(maxlen=MEMORY)
    costly = curvature.is_sparse(task.mdp)
    for number in range(MAX_STEPS):
        slope = _size(point.gradient)
        if slope < max(finest * 0.1, 1e-7):
            break
        if known.travelled > STALE_AFTER and not (costly and number % STEPS_PER_FACTORISATION):
            known.inverse_hessian = curvature.inverse_hessian(task, point.estimate.policy, point.visits)
            known.travelled = 0.0
            if known.inverse_hessian:
                memory = deque(list(memory)[-2:], maxlen=MEMORY)
        step = _direction(point.gradient, memory, known.inverse_hessian)
        # Without a Hessian, a short step may only mean that the memory is poor.
        if _size(step) < WEIGHT_TOLERANCE and (known.inverse_hessian or slope < 10 * finest):
            break
        better = _search(loss, point, step, float(np.clip(1e-3 * slope, finest, 1e-3)))
        if better is None:
            if not memory:
                break
            memory.clear()
            continue
        moved, bent = better.estimate.weights - point.estimate.weights, better.gradient - point.gradient
        if moved @ bent > 0:
            memory.append((moved, bent))
        point, known.travelled = better, known.travelled + _size(moved)
        yield point.estimate
    yield point.estimate


def _direction(
    gradient: Floats, memory: deque[tuple[Floats, Floats]], inverse_hessian: curvature.Divide | None
) -> Floats:
    """L-BFGS's two loops (Nocedal and Wright, Numerical Optimization, Algorithm 7.4)."""
    step, shares = -gradient, []
    for moved, bent in reversed(memory):
        shares.append(moved @ step / (moved @ bent))
        step -= shares[-1] * bent
    if inverse_hessian:
        step = inverse_hessian(step)
    elif memory:
        moved, bent = memory[-1]
        step *= moved @ bent / (bent @ bent)
    for (moved, bent), share in zip(memory, reversed(shares), strict=True):
        step += (share - bent @ step / (moved @ bent)) * moved
    return step


def _search(loss: Loss, point: Point, step: Floats, tolerance: float) -> Point | None:
    """Shorten the step until the loss falls or, where it is too flat to tell, until its slope does."""
    step = step * min(1.0, LONGEST_STEP / _size(step))
    for _ in range(12):
        try:
            trial = loss.at(point.estimate.weights + step, point.estimate.value, tolerance)
        except soft.OutOfSight:  # a step so long that it pays to circle for ever
            step = step / 4
            continue
        promised, gained = -(point.gradient @ step), point.loss - trial.loss
        too_close_to_tell = abs(gained) < 10 * tolerance and trial.gradient @ step < 0.8 * promised
        if gained > 1e-4 * promised or too_close_to_tell:
            return trial
        step = step * np.clip(promised / (2 * (promised - gained)), 0.1, 0.5)
    return None


def _size(vector: Floats) -> float:
    return float(np.abs(vector).max(initial=0.0))
