"""What the demos say about one agent, in terms of its states and actions."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.demos import Demo, action_chances
from ..core.rules import UNKNOWN, Actions
from ..core.soft import Mdp
from ..core.tables import States
from ..core.world import Cells

Step = tuple[Cells, Actions, Cells]


class Tally:
    """Each distinct step of some demos: how often it occurs, plainly and discounted by γᵗ."""

    def __init__(self, demos: Sequence[Demo], gamma: float) -> None:
        self.demo_count = len(demos)
        self.first_cells = [demo.cells[0] for demo in demos]
        self.steps: dict[Step, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for demo in demos:
            discount = 1.0
            for step in demo.steps():
                totals = self.steps[step]
                totals[0] += 1
                totals[1] += discount
                discount *= gamma


class Evidence:
    """One row for each distinct thing that the agent was seen to do.

    Row i is state `rows[i]`, seen `counts[i]` times, with the share `weights[i]` of μ. `chances[i, a]`
    is the chance of what was seen if the action was a: 1 for a recorded action and 0 for the rest.
    """

    def __init__(self, states: States, tally: Tally) -> None:
        world, agent = states.world, states.team[0]
        self.shape = (len(states), len(world.actions))
        self.demo_count = tally.demo_count
        known = {name: tuple(float(name == other) for other in world.actions) for name in world.actions}
        seen: dict[tuple[int, tuple[float, ...]], list[float]] = defaultdict(lambda: [0.0, 0.0])
        for (cells, actions, after), (count, weight) in tally.steps.items():
            if action := actions[agent]:
                chances = (
                    action_chances(world, cells, actions, after, agent)
                    if action == UNKNOWN
                    else known[action]
                )
                totals = seen[states.row_of(cells), chances]
                totals[0] += count
                totals[1] += weight / tally.demo_count
        self.rows = np.array([row for row, _ in seen], np.intp)
        self.chances = np.array([chances for _, chances in seen]).reshape(-1, self.shape[1])
        self.counts, self.weights = np.array(list(seen.values())).reshape(-1, 2).T
        self.ambiguous = bool(np.count_nonzero(self.chances) > len(self.chances))
        first_rows = [states.row_of(cells) for cells in tally.first_cells]
        self.starts = np.bincount(first_rows, minlength=len(states) + 1)[:-1] / tally.demo_count

    def visits(self, policy: Floats) -> Floats:
        """μ. The policy matters only for steps whose action was not seen, which it shares out."""
        return self._spread(self.weights, policy)

    def source(self, mdp: Mdp, expert_visits: Floats) -> Floats:
        """b = Σ_a μ − γ Tᵀμ: where the demos begin, plus where they were luckier than the model expects."""
        return np.bincount(self.rows, self.weights, self.shape[0]) - mdp.gamma * mdp.inflow(expert_visits)

    def log_chances(self, log_policy: Floats) -> Floats:
        """The log-likelihood of each row, from log π on `rows`."""
        if not self.ambiguous:
            return log_policy[self.chances > 0]
        with np.errstate(divide="ignore"):
            return np.logaddexp.reduce(log_policy + np.log(self.chances), axis=1)

    def agreement(self, policy: Floats) -> float | None:
        """The geometric mean of the chance that the policy gives to what was seen, if anything was."""
        if not len(self.rows):
            return None
        chances = np.maximum((policy[self.rows] * self.chances).sum(axis=1), 1e-300)
        return float(np.exp(self.counts @ np.log(chances) / self.counts.sum()))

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
