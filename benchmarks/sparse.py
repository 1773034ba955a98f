"""The same methods on scipy.sparse, as a careful person would write them. They are handed the lab's tables."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

import mairl_lab as ml
from mairl_lab.basics.arrays import Floats
from mairl_lab.mdp import Estimate, InverseProblem, Loss, LossPoint
from mairl_lab.mdp.process import Mdp
from mairl_lab.methods.mdce.algorithm import complement
from mairl_lab.worlds.grid.model import GridModel


def transitions(mdp: Mdp) -> Any:
    """T as (A · S, S), action by action, since sums over the first axis are NumPy's fastest."""
    states, actions = mdp.shape
    after = mdp.successors[np.arange(states)[:, None, None], mdp.own.move[mdp.own.row]].swapaxes(0, 1)
    chances = (mdp.own.chance[mdp.own.row][..., None] * mdp.others_policy[:, None, None]).swapaxes(0, 1)
    rows = np.repeat(np.arange(actions * states), after[0, 0].size)
    matrix = sparse.csr_array((chances.ravel(), (rows, after.ravel())), (actions * states, states + 1))[:, :-1]
    matrix.eliminate_zeros()
    return matrix


class Planner:
    """Value iteration and visits, each starting from its last answer. Arrays over pairs are (A, S)."""

    def __init__(self, mdp: Mdp) -> None:
        self.ahead = mdp.gamma * transitions(mdp)
        self.behind = self.ahead.T.tocsr()
        self.value, self.held = np.zeros((2, mdp.shape[0]))

    def log_policy(self, reward: Floats, tolerance: float) -> Floats:
        while True:
            q = reward + (self.ahead @ self.value).reshape(reward.shape)
            best = q.max(axis=0)
            before, self.value = self.value, best + np.log(np.exp(q - best).mean(axis=0))
            if np.abs(self.value - before).max() <= tolerance:
                return q - self.value - np.log(len(q))

    def visits(self, policy: Floats, source: Floats, tolerance: float) -> Floats:
        while True:
            before, self.held = self.held, source + self.behind @ (policy * self.held).ravel()
            if np.abs(self.held - before).max() <= tolerance:
                return policy * self.held


class SparseLoss(Loss):
    """A stand-in for the lab's own Loss, for demos whose actions were all seen."""

    def __init__(self, task: InverseProblem) -> None:
        self.task, self.planner, features = task, Planner(task.mdp), task.features
        columns, amounts = (part.swapaxes(0, 1) for part in (features.columns, features.amounts))
        rows = np.repeat(np.arange(columns[..., 0].size), columns.shape[2])
        self.features = sparse.csr_array((amounts.ravel(), (rows, columns.ravel())), (rows[-1] + 1, features.size))
        self.features.eliminate_zeros()
        self.totals = self.features.T.tocsr()
        self.seen = np.ascontiguousarray(task.evidence.visits(np.ones(task.mdp.shape)).T)
        self.source = self.seen.sum(axis=0) - self.planner.behind @ self.seen.ravel()

    def at(self, weights: Floats, value: Floats | None = None, tolerance: float = 1e-7) -> LossPoint:
        log_policy = self.planner.log_policy((self.features @ weights).reshape(self.seen.shape), tolerance)
        policy, l2 = np.exp(log_policy), self.task.l2
        visits = self.planner.visits(policy, self.source, 0.01 * tolerance)
        loss = l2 / 2 * weights @ weights - np.vdot(self.seen, log_policy)
        gradient = self.totals @ (visits - self.seen).ravel() + l2 * weights
        return LossPoint(Estimate(weights, self.planner.value, policy.T), float(loss), gradient, visits.T)


def fit(scenario: ml.Scenario) -> tuple[list[Floats], list[float]]:
    """The default fit's weights and error curve, with SciPy's L-BFGS. Each agent starts from where it was."""
    model = GridModel(scenario)
    weights = [np.zeros(model.weight_counts[n]) for n in model.agents]
    policies = [model.game.uniform_policy(n) for n in model.agents]
    stand_ins = [complement(policies[n], model.evidence[n]) for n in model.agents]
    last: dict[int, Planner] = {}
    errors = [_error(model, policies)]
    for number in range(100):
        before = np.array(weights)
        for n in model.agents:
            loss = SparseLoss(model.problem(n, stand_ins))
            if n in last:
                loss.planner.value, loss.planner.held = last[n].value, last[n].held
            weights[n], last[n] = _minimised(loss, weights[n]), loss.planner
            policies[n] = np.ascontiguousarray(loss.at(weights[n]).estimate.policy)
            new = complement(policies[n], model.evidence[n])
            stand_ins[n] = (stand_ins[n] + new) / 2 if number else new
            errors.append(_error(model, policies))
        if np.abs(before - weights).max() <= 0.01:
            break
    return weights, errors


def _error(model: GridModel, policies: list[Floats]) -> float:
    total = 0.0
    for n in model.agents:
        task, policy = model.problem(n, policies), policies[n]
        visits = Planner(task.mdp).visits(np.ascontiguousarray(policy.T), task.evidence.starts, 1e-7)
        total += float(np.linalg.norm(task.features.totals(task.evidence.visits(policy) - visits.T)))
    return total


def _minimised(loss: SparseLoss, start: Floats) -> Floats:
    # In the flattest direction, this slope leaves a weight 0.005 from its best.
    options = {"gtol": 0.005 * loss.task.l2, "ftol": 1e-12, "maxcor": 20}
    return np.asarray(minimize(lambda x: loss.at(x)[1:3], start, jac=True, method="L-BFGS-B", options=options).x)
