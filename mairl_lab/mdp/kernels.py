"""The compiled loops behind `soft.py`. Each takes the arrays of an `Mdp` and its `OwnMoves`, which explain them.

`others` is its `others_policy`, and `width` their W joint moves. `mix[s, k]` is the chance that the agent makes its
own move k in state s. Arrays over states that successors index have one more entry, for "over".

The hottest loops read flattened arrays at unsigned offsets, and are compiled once more for the usual
widths. That spares them index checks, and lets them unroll.
"""

import math

import numpy as np
from numpy import uint64

from ..basics import Floats, Ints, inlined, kernel

# Sweeps between extrapolations.
CYCLE = 6


@kernel
def mix_moves(row: Ints, move: Ints, chance: Floats, by_action: Floats, moves: int) -> Floats:
    """Turn amounts by action (S, A) into amounts by own move (S, K)."""
    mix = np.zeros((len(row), moves))
    for s in range(len(row)):
        p = row[s]
        for a in range(move.shape[1]):
            for j in range(move.shape[2]):
                mix[s, move[p, a, j]] += by_action[s, a] * chance[p, a, j]
    return mix


@inlined
def _ahead(successors: Ints, others: Floats, value: Floats, s: int, k: int, moves: int, width: int) -> float:
    """The expected value after own move k, from flattened tables."""
    total = 0.0
    for w in range(width):
        total += others[uint64(s * width + w)] * value[successors[uint64((s * moves + k) * width + w)]]
    return total


@inlined
def _move_values(
    successors: Ints, others: Floats, gamma: float, value: Floats, ahead: Floats, moves: int, width: int
) -> None:
    for s in range(len(value) - 1):
        for k in range(moves):
            ahead[uint64(s * moves + k)] = gamma * _ahead(successors, others, value, s, k, moves, width)


@kernel
def move_values(successors: Ints, others: Floats, gamma: float, value: Floats) -> Floats:
    """γ T V, by own move (S, K)."""
    states, moves, width = successors.shape
    after, chances, ahead = successors.reshape(-1), others.reshape(-1), np.empty(states * moves)
    if moves == 4 and width == 4:
        _move_values(after, chances, gamma, value, ahead, 4, 4)
    elif moves == 4 and width == 1:
        _move_values(after, chances, gamma, value, ahead, 4, 1)
    elif width == 1:
        _move_values(after, chances, gamma, value, ahead, moves, 1)
    elif width == 5:
        _move_values(after, chances, gamma, value, ahead, moves, 5)
    else:
        _move_values(after, chances, gamma, value, ahead, moves, width)
    return ahead.reshape(states, moves)


@kernel
def mean_by_action(row: Ints, move: Ints, chance: Floats, by_move: Floats) -> Floats:
    """Turn values by own move (S, K) into expected values by action (S, A)."""
    means = np.empty((len(row), move.shape[1]))
    for s in range(len(row)):
        p = row[s]
        for a in range(move.shape[1]):
            total = 0.0
            for j in range(move.shape[2]):
                total += chance[p, a, j] * by_move[s, move[p, a, j]]
            means[s, a] = total
    return means


@kernel
def first_guess(
    row: Ints, move: Ints, chance: Floats, successors: Ints, others: Floats, gamma: float, reward: Floats
) -> Floats:
    """Values from one pass outwards from the goal, in which states not yet reached look as bad as any can."""
    states, moves, width = successors.shape
    value = np.full(states + 1, min(reward.min() - math.log(move.shape[1]), 0.0) / (1 - gamma))
    value[states] = 0.0
    after, theirs, ahead = successors.reshape(-1), others.reshape(-1), np.empty(moves)
    for s in range(states):
        if moves == 4 and width == 4:
            for k in range(4):
                ahead[k] = _ahead(after, theirs, value, s, k, 4, 4)
        else:
            for k in range(moves):
                ahead[k] = _ahead(after, theirs, value, s, k, moves, width)
        best = -np.inf
        p = row[s]
        for a in range(move.shape[1]):
            total = 0.0
            for j in range(move.shape[2]):
                total += chance[p, a, j] * ahead[move[p, a, j]]
            best = max(best, reward[s, a] + gamma * total)
        value[s] = best - 0.5 * math.log(move.shape[1])
    return value


@inlined
def _as_float(bits: int | np.integer) -> float:
    return float(np.int64(bits).view(np.float64))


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


@kernel
def add_logarithms(x: Floats, sums: Floats) -> None:
    """sums += log x, for x above 0, in a loop that vectorises."""
    bits = x.view(np.int64)
    for i in range(len(x)):
        twos = (bits[i] - 0x3FE6_A09E_667F_3BCD) >> 52  # so that the rest lies between √½ and √2
        rest = _as_float(bits[i] - (twos << 52))
        ratio = (rest - 1) / (rest + 1)
        series = 0.0
        for order in range(19, 0, -2):
            series = series * ratio * ratio + 1.0 / order
        sums[i] += 2 * ratio * series + np.int32(twos) * math.log(2)


@inlined
def _soften(q: Floats, policy: Floats, value: Floats, actions: int) -> None:
    for s in range(len(value) - 1):
        best = q[uint64(s * actions)]
        for a in range(1, actions):
            best = max(best, q[uint64(s * actions + a)])
        value[s] = best
        for a in range(actions):
            policy[uint64(s * actions + a)] = q[uint64(s * actions + a)] - best
    exponentiate(policy)
    means = np.empty(len(value) - 1)
    for s in range(len(means)):
        total = 0.0
        for a in range(actions):
            total += policy[uint64(s * actions + a)]
        for a in range(actions):
            policy[uint64(s * actions + a)] *= 1 / total
        means[s] = total / actions
    add_logarithms(means, value)


@kernel
def soften(q: Floats) -> tuple[Floats, Floats]:
    """V = log mean exp Q, with its closing 0, and π ∝ exp Q."""
    value, policy = np.zeros(len(q) + 1), np.empty(q.shape)
    if q.shape[1] == 4:
        _soften(q.reshape(-1), policy.reshape(-1), value, 4)
    else:
        _soften(q.reshape(-1), policy.reshape(-1), value, q.shape[1])
    return value, policy


@inlined
def _pull(
    successors: Ints, others: Floats, mix: Floats, gamma: float,
    source: Floats, x: Floats, change: Floats, moves: int, width: int,
) -> None:  # fmt: skip
    for s in range(len(others) // width):
        total = 0.0
        for k in range(moves):
            total += mix[uint64(s * moves + k)] * _ahead(successors, others, x, s, k, moves, width)
        total = source[s] + gamma * total
        change[s] = total - x[s]
        x[s] = total


@kernel
def pull(
    successors: Ints, others: Floats, mix: Floats, gamma: float, source: Floats, x: Floats, change: Floats
) -> None:
    """One Gauss-Seidel sweep of x = source + γ P x, outwards from the goal."""
    _, moves, width = successors.shape
    after, theirs, own = successors.reshape(-1), others.reshape(-1), mix.reshape(-1)
    if moves == 4 and width == 4:
        _pull(after, theirs, own, gamma, source, x, change, 4, 4)
    elif moves == 4 and width == 1:
        _pull(after, theirs, own, gamma, source, x, change, 4, 1)
    elif width == 1:
        _pull(after, theirs, own, gamma, source, x, change, moves, 1)
    elif width == 5:
        _pull(after, theirs, own, gamma, source, x, change, moves, 5)
    else:
        _pull(after, theirs, own, gamma, source, x, change, moves, width)


@inlined
def _push(
    successors: Ints, others: Floats, mix: Floats, gamma: float,
    least: float, x: Floats, waiting: Floats, moves: int, width: int,
) -> None:  # fmt: skip
    for back in range(len(x) - 1):
        s = len(x) - 2 - back
        amount = waiting[uint64(s)]
        if abs(amount) > least:
            waiting[uint64(s)] = 0.0
            x[uint64(s)] += amount
            for k in range(moves):
                share = gamma * amount * mix[uint64(s * moves + k)]
                for w in range(width):
                    waiting[successors[uint64((s * moves + k) * width + w)]] += share * others[uint64(s * width + w)]


@kernel
def push(successors: Ints, others: Floats, mix: Floats, gamma: float, least: float, x: Floats, waiting: Floats) -> None:
    """One sweep of x = source + γ Pᵀ x, towards the goal, with `waiting` the part of it still to pass on.

    Most joint states are hardly ever visited, so skipping amounts under `least` saves most of the work.
    """
    states, moves, width = successors.shape
    after, theirs, own = successors.reshape(-1), others.reshape(-1), mix.reshape(-1)
    if moves == 4 and width == 4:
        _push(after, theirs, own, gamma, least, x, waiting, 4, 4)
    elif moves == 4 and width == 1:
        _push(after, theirs, own, gamma, least, x, waiting, 4, 1)
    elif width == 1:
        _push(after, theirs, own, gamma, least, x, waiting, moves, 1)
    else:
        _push(after, theirs, own, gamma, least, x, waiting, moves, width)
    waiting[states] = 0.0


@kernel
def shared_out(by_state: Floats, policy: Floats) -> Floats:
    """d(s) π(a|s). NumPy is slow to broadcast over so short an axis."""
    shares = np.empty(policy.shape)
    for s in range(len(policy)):
        for a in range(policy.shape[1]):
            shares[s, a] = by_state[s] * policy[s, a]
    return shares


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
    """The largest size. Sizes are in the same order as their bits, and a maximum of whole numbers vectorises."""
    bits, size = x.view(np.int64), 0
    for i in range(len(bits)):
        size = max(size, bits[i] & 0x7FFF_FFFF_FFFF_FFFF)
    return _as_float(size)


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
