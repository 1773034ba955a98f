"""The compiled loops behind `soft.py`. Each takes the arrays of an `Mdp`, which explains them.

`mix[s, k]` is a policy over own moves: the chance that the agent makes move k in state s. Arrays over
states that successors index have one more entry, for "over".
"""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from .arrays import Floats, Ints
from .jit import inlined, kernel

# Sweeps between extrapolations.
CYCLE = 6


@kernel
def mix_moves(place: Ints, slots: Ints, chances: Floats, by_action: Floats, moves: int) -> Floats:
    """Turn amounts by action (S, A) into amounts by own move (S, K)."""
    mix = np.zeros((len(place), moves))
    for s in range(len(place)):
        p = place[s]
        for a in range(slots.shape[1]):
            for j in range(slots.shape[2]):
                mix[s, slots[p, a, j]] += by_action[s, a] * chances[p, a, j]
    return mix


@inlined
def _ahead(successors: Ints, others: Floats, value: Floats, s: int, k: int, width: int) -> float:
    """The expected value after own move k."""
    total = 0.0
    for w in range(width):
        total += others[s, w] * value[successors[s, k, w]]
    return total


@kernel
def action_values(
    place: Ints, slots: Ints, chances: Floats, successors: Ints, others: Floats,
    gamma: float, reward: Floats, value: Floats, q: Floats,
) -> None:  # fmt: skip
    """Q = r + γ T V."""
    states, moves, width = successors.shape
    ahead = np.empty(moves)
    for s in range(states):
        if width == 4:
            for k in range(moves):
                ahead[k] = _ahead(successors, others, value, s, k, 4)
        elif width == 1:
            for k in range(moves):
                ahead[k] = _ahead(successors, others, value, s, k, 1)
        else:
            for k in range(moves):
                ahead[k] = _ahead(successors, others, value, s, k, width)
        p = place[s]
        for a in range(slots.shape[1]):
            total = chances[p, a, 0] * ahead[slots[p, a, 0]]
            for j in range(1, slots.shape[2]):
                total += chances[p, a, j] * ahead[slots[p, a, j]]
            q[s, a] = reward[s, a] + gamma * total


@kernel
def first_guess(
    place: Ints, slots: Ints, chances: Floats, successors: Ints, others: Floats, gamma: float, reward: Floats
) -> Floats:
    """Values from one pass outwards from the goal, in which states not yet reached look as bad as any can."""
    states, moves, width = successors.shape
    value = np.full(states + 1, min(reward.min() - math.log(slots.shape[1]), 0.0) / (1 - gamma))
    value[states] = 0.0
    ahead = np.empty(moves)
    for s in range(states):
        for k in range(moves):
            ahead[k] = _ahead(successors, others, value, s, k, width)
        best = -np.inf
        p = place[s]
        for a in range(slots.shape[1]):
            total = 0.0
            for j in range(slots.shape[2]):
                total += chances[p, a, j] * ahead[slots[p, a, j]]
            best = max(best, reward[s, a] + gamma * total)
        value[s] = best - 0.5 * math.log(slots.shape[1])
    return value


@intrinsic
def _as_float(_context: Any, _bits: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(types.float64))

    return types.float64(types.int64), generate


@kernel
def exponentiate(x: Floats) -> None:
    """exp of numbers up to 0, in place. Unlike a call to the C library's, this loop vectorises."""
    for i in range(len(x)):
        clipped = max(x[i], -300.0)
        twos = np.floor(clipped * (1 / math.log(2)) + 0.5)
        rest = clipped - twos * math.log(2)
        series = 1.0
        for order in range(12, 0, -1):
            series = 1.0 + series * rest * (1.0 / order)
        x[i] = series * _as_float((np.int64(np.int32(twos)) + 1023) << 52)


@inlined
def _soften(q: Floats, policy: Floats, value: Floats, actions: int) -> None:
    for s in range(len(q)):
        best = q[s, 0]
        for a in range(1, actions):
            best = max(best, q[s, a])
        value[s] = best
        for a in range(actions):
            policy[s, a] = q[s, a] - best
    exponentiate(policy.reshape(-1))
    for s in range(len(q)):
        total = 0.0
        for a in range(actions):
            total += policy[s, a]
        for a in range(actions):
            policy[s, a] *= 1 / total
        value[s] += math.log(total / actions)


@kernel
def soften(q: Floats, policy: Floats, value: Floats) -> None:
    """π ∝ exp Q and V = log mean exp Q."""
    if q.shape[1] == 4:
        _soften(q, policy, value, 4)
    else:
        _soften(q, policy, value, q.shape[1])


@inlined
def _pull(
    successors: Ints, others: Floats, mix: Floats, gamma: float,
    source: Floats, x: Floats, change: Floats, moves: int, width: int,
) -> None:  # fmt: skip
    for s in range(len(successors)):
        total = 0.0
        for k in range(moves):
            total += mix[s, k] * _ahead(successors, others, x, s, k, width)
        total = source[s] + gamma * total
        change[s] = total - x[s]
        x[s] = total


@kernel
def pull(
    successors: Ints, others: Floats, mix: Floats, gamma: float, source: Floats, x: Floats, change: Floats
) -> None:
    """One Gauss-Seidel sweep of x = source + γ P x, outwards from the goal."""
    _, moves, width = successors.shape
    if moves == 4 and width == 4:
        _pull(successors, others, mix, gamma, source, x, change, 4, 4)
    elif moves == 4 and width == 1:
        _pull(successors, others, mix, gamma, source, x, change, 4, 1)
    elif width == 1:
        _pull(successors, others, mix, gamma, source, x, change, moves, 1)
    else:
        _pull(successors, others, mix, gamma, source, x, change, moves, width)


@inlined
def _spread(
    successors: Ints, others: Floats, mix: Floats, s: int, amount: float, into: Floats, moves: int, width: int
) -> None:
    for k in range(moves):
        share = amount * mix[s, k]
        for w in range(width):
            into[successors[s, k, w]] += share * others[s, w]


@kernel
def push(successors: Ints, others: Floats, mix: Floats, gamma: float, least: float, x: Floats, waiting: Floats) -> None:
    """One sweep of x = source + γ Pᵀ x, towards the goal, with `waiting` the part of it still to pass on.

    Most joint states are hardly ever visited, so skipping amounts under `least` saves most of the work.
    """
    states, moves, width = successors.shape
    for s in range(states - 1, -1, -1):
        amount = waiting[s]
        if abs(amount) > least:
            waiting[s] = 0.0
            x[s] += amount
            if moves == 4 and width == 4:
                _spread(successors, others, mix, s, gamma * amount, waiting, 4, 4)
            elif width == 1:
                _spread(successors, others, mix, s, gamma * amount, waiting, moves, 1)
            else:
                _spread(successors, others, mix, s, gamma * amount, waiting, moves, width)
    waiting[states] = 0.0


@kernel
def inflow(successors: Ints, others: Floats, mass: Floats) -> Floats:
    """Tᵀ applied to amounts by own move (S, K)."""
    states, moves, width = successors.shape
    into = np.zeros(states + 1)
    for s in range(states):
        for k in range(moves):
            if mass[s, k] != 0.0:
                for w in range(width):
                    into[successors[s, k, w]] += mass[s, k] * others[s, w]
    return into[:states]


@kernel
def largest(x: Floats) -> float:
    size = 0.0
    for i in range(len(x)):
        size = max(size, abs(x[i]))
    return size


@kernel
def extrapolate(iterates: Floats, residuals: Floats, x: Floats, residual: Floats) -> None:
    """Replace x by the blend of recent iterates with the least residual (reduced rank extrapolation).

    Sweeps alone shrink the error only by γ where agents circle, as those without a goal do.
    """
    gram = np.empty((CYCLE, CYCLE))
    for i in range(CYCLE):
        for j in range(i + 1):
            total = 0.0
            for s in range(len(x)):
                total += residuals[i, s] * residuals[j, s]
            gram[i, j] = total
            gram[j, i] = total
        gram[i, i] = gram[i, i] * (1 + 1e-12) + 1e-200
    blend = np.ones(CYCLE)
    for i in range(CYCLE):
        for j in range(CYCLE):
            if j != i:
                factor = gram[j, i] / gram[i, i]
                blend[j] -= factor * blend[i]
                for k in range(CYCLE):
                    gram[j, k] -= factor * gram[i, k]
    total = 0.0
    for i in range(CYCLE):
        blend[i] /= gram[i, i]
        total += blend[i]
    if not 0 < total < np.inf:
        return
    for s in range(len(x)):
        new_x = new_residual = 0.0
        for i in range(CYCLE):
            new_x += blend[i] * iterates[i, s]
            new_residual += blend[i] * residuals[i, s]
        x[s] = new_x / total
        residual[s] = new_residual / total


@kernel
def relax(
    successors: Ints, others: Floats, mix: Floats, gamma: float, forwards: bool,
    source: Floats, x: Floats, tolerance: float, cycles: int, accelerate: bool,
) -> bool:  # fmt: skip
    """Sweep x = source + γ P x, or forwards x = source + γ Pᵀ x; say whether `tolerance` was reached.

    Forwards, `source` is used up as x grows. Either way, another call carries on from this one.
    """
    iterates = np.empty((CYCLE, len(x)))
    residuals = np.empty((CYCLE, len(x)))
    residual = source if forwards else np.zeros(len(x))
    for _ in range(cycles):
        for i in range(CYCLE):
            if forwards:
                push(successors, others, mix, gamma, 0.1 * tolerance, x, residual)
            else:
                pull(successors, others, mix, gamma, source, x, residual)
            if not largest(residual) > tolerance:
                return True
            for s in range(len(x)):
                iterates[i, s] = x[s]
                residuals[i, s] = residual[s]
        if accelerate:
            extrapolate(iterates, residuals, x, residual)
    return False
