"""What the demos say about one agent, in terms of its states and actions."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.demos import Demo, action_chances
from ..core.interrupt import checkpoint
from ..core.lazy import cached_property
from ..core.rules import Actions
from ..core.soft import Mdp, Solution
from ..core.tables import States
from ..core.world import Cells

Step = tuple[Cells, Actions, Cells]


class Tally:
    """Each distinct step of some demos: how often it occurs, plainly and discounted by γᵗ."""

    def __init__(self, demos: Sequence[Demo], gamma: float) -> None:
        self.demo_count = len(demos)
        self.first_cells = [demo.cells[0] for demo in demos]
        self.steps: dict[Step, list[float]] = {}
        for demo in demos:
            checkpoint()
            discount = 1.0
            for step in demo.steps():
                totals = self.steps.setdefault(step, [0.0, 0.0])
                totals[0] += 1
                totals[1] += discount
                discount *= gamma


@dataclass(frozen=True)
class Evidence:
    """One row for each distinct thing that a planner was seen to do.

    Row i is state `rows[i]`, seen `counts[i]` times, with the share `weights[i]` of μ. `chances[i, a]`
    is the chance of what was seen if the action was a: 1 for a recorded action and 0 for the rest.
    `starts[s]` is the share of demos that begin in state s.
    """

    rows: Ints
    chances: Floats
    counts: Floats
    weights: Floats
    starts: Floats
    demo_count: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts), self.chances.shape[1]

    @cached_property
    def ambiguous(self) -> bool:
        return bool(np.count_nonzero(self.chances) > len(self.chances))

    def visits(self, policy: Floats) -> Floats:
        """μ. The policy matters only for steps whose action was not seen, which it shares out."""
        return self._spread(self.weights, policy)

    def source(self, mdp: Mdp, expert_visits: Floats) -> Floats:
        """b = Σ_a μ − γ Tᵀμ: where the demos begin, plus where they were luckier than the model expects."""
        return np.bincount(self.rows, self.weights, self.shape[0]) - mdp.gamma * mdp.inflow(expert_visits)

    def log_likelihood(self, solution: Solution) -> float:
        """Σ μ log π. A step whose action was not seen has the chance of its move, summed over actions."""
        if self.ambiguous:
            with np.errstate(divide="ignore"):
                q = np.logaddexp.reduce(solution.q[self.rows] + np.log(self.chances), axis=1)
        else:
            q = solution.q.take(self._pairs)
        return float(self.weights @ (q - solution.value.take(self.rows) - math.log(self.shape[1])))

    @cached_property
    def _pairs(self) -> Ints:
        return self.rows * self.shape[1] + self.chances.argmax(axis=1)

    def agreement(self, policy: Floats) -> float | None:
        """The geometric mean of the chance that the policy gives to what was seen, if anything was."""
        total, steps = self.judged(policy)
        return math.exp(total / steps) if steps else None

    def judged(self, policy: Floats) -> tuple[float, float]:
        """The undiscounted log-likelihood of what was seen, and the number of steps."""
        chances = np.maximum((policy[self.rows] * self.chances).sum(axis=1), 1e-300)
        return float(self.counts @ np.log(chances)), float(self.counts.sum())

    def complemented(self, policy: Floats) -> Floats:
        """Algorithm 3: the policy, but with the demos' share of each action wherever the agent was seen."""
        counts = self._spread(self.counts, policy)[self.rows]
        result = policy.copy()
        result[self.rows] = counts / counts.sum(axis=1, keepdims=True)
        return result

    def _spread(self, amounts: Floats, policy: Floats) -> Floats:
        shares = self.chances
        if self.ambiguous:
            shares = shares * policy[self.rows]
            shares /= shares.sum(axis=1, keepdims=True)
        spread = np.zeros(self.shape)
        np.add.at(spread, self.rows, amounts[:, None] * shares)
        return spread


def grid_evidence(states: States, tally: Tally, actors: Sequence[int]) -> Evidence:
    """Of one agent or, with several `actors`, of a planner that picks their joint action."""
    world = states.world
    known: dict[str | None, tuple[float, ...]] = {
        name: tuple(float(name == other) for other in world.actions) for name in world.actions
    }
    known[None] = (1.0,) * len(world.actions)  # once an agent has arrived, all its actions are alike
    seen: dict[tuple[int, tuple[tuple[float, ...], ...]], list[float]] = defaultdict(lambda: [0.0, 0.0])
    for (cells, actions, after), (count, weight) in tally.steps.items():
        if any(actions[n] for n in actors):
            own = tuple(known.get(actions[n]) or action_chances(world, cells, actions, after, n) for n in actors)
            totals = seen[states.row_of(cells), own]
            totals[0] += count
            totals[1] += weight / tally.demo_count
    own_chances = np.array([own for _, own in seen]).reshape(-1, len(actors), len(world.actions))
    chances = own_chances[:, 0]
    for n in range(1, len(actors)):
        joint = chances[:, :, None] * own_chances[:, None, n]
        chances = joint.reshape(len(seen), len(world.actions) ** (n + 1))
    counts, weights = np.array(list(seen.values())).reshape(-1, 2).T
    first_rows = np.array([states.row_of(cells) for cells in tally.first_cells], np.intp)
    starts = np.bincount(first_rows, minlength=len(states) + 1)[:-1] / max(tally.demo_count, 1)
    rows = np.array([row for row, _ in seen], np.intp)
    return Evidence(rows, chances, counts.copy(), weights.copy(), starts, tally.demo_count)
