"""An approximate Hessian of the pairwise loss. As in `mdp/curvature.py`, an error here costs steps, not accuracy.

A step x in the weights changes the lone values by v, and the worth of entering cell c by u(c) = x(c) + γ v(c).
In a row of the evidence, an action's Q then changes by the u of the cell that it enters, or of its own if it bumps,
and by its own weight and those of EVENTS. What bumps further ahead do to u is left out.
"""

import numpy as np

from ....basics import Floats, Ints, kernel, scipy
from ....mdp import curvature
from ..events import EVENTS
from ..tables import Moves
from .plans import Planner


@kernel
def by_own_cell(moves: Moves, cells: Ints, weight: Floats, policy: Floats, bumps: Floats, events: Floats) -> Floats:
    """Σ weight Cov_π[∇Q] for each floor cell (C, L, L), over the N rows of the evidence that stand on it.

    ∇Q has L parts: u of each move's target, u of the cell itself, each action's own weight, and each event's.
    `bumps` (N, K) is each move's chance of one, and `events` (EVENTS, N, A) the slopes of Q in their weights.
    """
    _, targets, move, chance = moves
    own, actions = targets.shape[1], move.shape[1]
    parts = own + 1 + actions + len(events)
    sums, slope = np.zeros((len(targets), parts, parts)), np.empty((actions, parts))
    for row in range(len(cells)):
        c = cells[row]
        for a in range(actions):
            for i in range(parts):
                slope[a, i] = i == own + 1 + a
            for j in range(move.shape[2]):
                k = move[c, a, j]
                slope[a, k] += chance[c, a, j] * (1 - bumps[row, k])
                slope[a, own] += chance[c, a, j] * bumps[row, k]
            for e in range(len(events)):
                slope[a, own + 1 + actions + e] = events[e, row, a]
        for i in range(parts):
            mean = 0.0
            for a in range(actions):
                mean += policy[row, a] * slope[a, i]
            for a in range(actions):
                slope[a, i] -= mean
        for a in range(actions):
            for i in range(parts):
                for j in range(parts):
                    sums[c, i, j] += weight[row] * policy[row, a] * slope[a, i] * slope[a, j]
    return sums


def inverse_hessian(planner: Planner, lone_policy: Floats, sums: Floats, ridge: float) -> curvature.Divide:
    """From the `sums` of `by_own_cell`, where v = Σ π (F x + γ T v) under the `lone_policy` (S, A)."""
    states, features, mdp, family = planner.states, planner.features, planner.mdp, planner.family
    size, count, actions = features.size, len(states), mdp.shape[1]
    seen = np.flatnonzero(sums.any(axis=(1, 2)))
    entered = np.column_stack([states.moves.targets[seen], seen])
    # Each of the L parts is up to two of the unknowns (x, v): a weight, and γ times a value. The last is for "none".
    none = size + count
    by_action = np.full((len(seen), actions), none)
    by_cell, by_event = entered, np.tile(np.arange(size - len(EVENTS), size), (len(seen), 1))
    if family.by_action:
        by_cell, by_action = np.full(entered.shape, none), actions * seen[:, None] + np.arange(actions)
    weights = np.hstack([by_cell, by_action, by_event])
    values = np.full(weights.shape, none)
    values[:, : entered.shape[1]] = size + states.rows[entered]
    rows, columns, amounts = [], [], []
    for one, one_share in ((weights, 1.0), (values, mdp.gamma)):
        for other, other_share in ((weights, 1.0), (values, mdp.gamma)):
            rows.append(np.broadcast_to(one[:, :, None], sums[seen].shape).ravel())
            columns.append(np.broadcast_to(other[:, None], sums[seen].shape).ravel())
            amounts.append(one_share * other_share * sums[seen].ravel())
    # The constraint, and its transpose.
    after = mdp.successors[np.arange(count)[:, None, None], mdp.own.move[mdp.own.row], 0]
    equation = np.arange(count)[:, None, None] + none + 1
    for unknown, amount in (
        (features.columns, lone_policy[:, :, None] * features.amounts),
        (size + after, mdp.gamma * lone_policy[:, :, None] * mdp.own.chance[mdp.own.row]),
        (size + np.arange(count)[:, None, None], -np.ones((count, 1, 1))),
    ):
        own = np.broadcast_to(equation, unknown.shape).ravel()
        rows += [own, unknown.ravel()]
        columns += [unknown.ravel(), own]
        amounts += [amount.ravel()] * 2
    r, c, x = map(np.concatenate, (rows, columns, amounts))
    kept = (r != none) & (c != none) & (x != 0)
    diagonal = np.repeat([ridge, 1e-6 * ridge, -1e-7], [size, count + 1, count])
    every = np.arange(len(diagonal))
    system = scipy.sparse.csc_array((np.append(x[kept], diagonal), (np.append(r[kept], every), np.append(c[kept], every))))
    factors = scipy.sparse.linalg.splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0.0, options={"SymmetricMode": True})
    return lambda vector: factors.solve(np.append(vector, np.zeros(2 * count + 1)))[:size]
