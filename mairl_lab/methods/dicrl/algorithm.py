"""D-ICRL, after Liu and Zhu's slides. They leave η, G and the local gradient open; those are ours.

The reward is `ω_r·φ_r − λ ω_c·φ_c`, with η = (ω_r, λ), ω_r ≤ 0, λ ≥ 0 and ω_c in [0, 1]. Learner v has
m_v of the m demos. From them alone it works out Δ = Fᵀ(visits(b) − μ), split into Δ_r and Δ_c. In
round n, with L learners:

    for k in 0..K−1:   η_v ← clip(Σ_u W_vu η_u − α/(k+1) · m_v · (Δ_r, −ω_c·Δ_c))
    η̄_v   = the mean of those K iterates, weighted 1/(k+1)
    g_v   = λ̄_v · m_v · Δ_c(η̄_v)
    y_v   ← Σ_u W̄_vu y_u + g_v − (last round's g_v)
    ω_c,v ← Σ_u W̄_vu (β clip(ω_c,u + L y_u, 0, 1) + (1 − β) ω_c,u)

The slides print the last line without W̄, which would multiply ω_c by L in each round. They also take the
network to be connected. Here L and m are those of a learner's own group, if cuts have split it.

After the last round, `closing.py` turns the maps into verdicts that agents obey.
"""

from collections.abc import Sequence

import numpy as np

from ...basics import Floats
from ...mdp import InverseProblem, Loss, LossPoint
from .network import Network, groups
from .result import ConstraintModel

INNER_STEPS = 5
FIRST_REWARD, FIRST_MULTIPLIER = -1.6, 10.0

Inbox = Sequence[tuple[float, Floats]]
"""What a learner hears in one exchange: each neighbour's message, and its own, with their weights."""


class Learner:
    """It holds the evidence of its own demos, and hears of the others only through an Inbox."""

    def __init__(
        self, problem: InverseProblem, first_eta: Floats, learners: int, inner_rate: float, tolerance: float
    ) -> None:
        self.problem, self.demos = problem, problem.evidence.demo_count
        self._loss, self._inner_rate, self._tolerance = Loss(problem), inner_rate, tolerance
        self._rewards = len(first_eta) - 1
        self._value: Floats | None = None
        self._iterates: list[Floats] = []
        self.eta = self.mean_eta = first_eta
        self.omega = self.gradient = self.tracker = np.zeros(problem.features.size - self._rewards)
        self.log_likelihood = 0.0
        self.join(learners, learners * self.demos)

    def join(self, learners: int, demos: int) -> None:
        """Be one of a group of this size, with this many demos in all.

        Tracking keeps Σ y = Σ g over whoever began it together. So a new group begins it afresh: otherwise it
        would follow, for ever, what was left in its y of the gradients of those who have gone.
        """
        self._learners, self._alpha = learners, self._inner_rate * learners / demos
        self.tracker = self.gradient

    def inner_gradient(self, eta: Floats) -> Floats:
        """The slope in η of minus the log-likelihood of this learner's demos."""
        excess = self._at(eta).gradient
        return self.demos * np.concatenate((excess[: self._rewards], [-(self.omega @ excess[self._rewards :])]))

    def inner_step(self, k: int, etas: Inbox) -> None:
        """The first line above. `etas` are the η that this learner hears, each (reward features + 1,)."""
        eta = _mixed(etas) - self._alpha / (k + 1) * self.inner_gradient(self.eta)
        self.eta = np.minimum(eta, 0.0)
        self.eta[-1] = max(eta[-1], 0.0)
        self._iterates = [*self._iterates[:k], self.eta]

    def track(self, trackers: Inbox | None) -> None:
        """Work out g, and y from the neighbours' last y. With None, tracking is off and y is g."""
        shares = 1 / np.arange(1, len(self._iterates) + 1)
        self.mean_eta = shares @ np.array(self._iterates) / shares.sum()
        point = self._at(self.mean_eta)
        gradient = self.mean_eta[-1] * self.demos * point.gradient[self._rewards :]
        self.tracker = gradient if trackers is None else _mixed(trackers) + gradient - self.gradient
        self.gradient, self.log_likelihood = gradient, -point.loss * self.demos

    def proposal(self, beta: float) -> Floats:
        """What the last line above mixes: this learner's ω_c, moved a share `beta` of the way to where y points."""
        target = np.clip(self.omega + self._learners * self.tracker, 0.0, 1.0)
        return beta * target + (1 - beta) * self.omega

    def adopt(self, proposals: Inbox) -> None:
        self.omega = _mixed(proposals)

    def _at(self, eta: Floats) -> LossPoint:
        point = self._loss.at(np.concatenate((eta[:-1], -eta[-1] * self.omega)), self._value, self._tolerance)
        self._value = point.estimate.value
        return point


def make_learners(model: ConstraintModel) -> dict[int, Learner]:
    held, first_eta = model.held, np.append(model.first_rewards(FIRST_REWARD), FIRST_MULTIPLIER)
    rate, tolerance = model.inner_rate, model.tolerance
    return {v: Learner(model.problem(own), first_eta, len(held), rate, tolerance) for v, own in held.items()}


def play_round(number: int, learners: Sequence[Learner], network: Network) -> None:
    """Rounds count from 1."""
    if number == 1 or network.uncut(number) != network.uncut(number - 1):
        for group in groups(dict(zip(network.learners, learners, strict=True)), network.uncut(number)):
            size, demos = group.total(lambda each: np.array([1, each.demos]))
            for learner in group.members.values():
                learner.join(size, demos)

    for k in range(INNER_STEPS):
        inboxes = _delivered(network.weights(network.links(number, k + 1)), [each.eta for each in learners])
        for learner, inbox in zip(learners, inboxes, strict=True):
            learner.inner_step(k, inbox)

    weights, tracking = network.weights(network.links(number, 0)), network.settings.in_round(number).tracking
    for learner, inbox in zip(learners, _delivered(weights, [each.tracker for each in learners]), strict=True):
        learner.track(inbox if tracking else None)

    proposals = [each.proposal(beta=1 / (number + 9)) for each in learners]
    for learner, inbox in zip(learners, _delivered(weights, proposals), strict=True):
        learner.adopt(inbox)


def _delivered(weights: Floats, messages: Sequence[Floats]) -> list[Inbox]:
    return [[(weight, messages[u]) for u, weight in enumerate(row) if weight > 0] for row in weights.tolist()]


def _mixed(inbox: Inbox) -> Floats:
    return sum((weight * message for weight, message in inbox[1:]), inbox[0][0] * inbox[0][1])
