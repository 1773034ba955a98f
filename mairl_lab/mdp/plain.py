"""The soft solver in plain NumPy, to be read. `soft.py` gives the same answers fast, and is tested against this.

Equations are numbered as in Namikoshi and Arai's paper. There are S states and A actions. `reward` is (S, A).
`transitions[s, a, t]` is T(t | s, a), as `Mdp.dense()` gives it. What a row lacks of 1 is the chance that the episode
ends, after which V is 0.
"""

import numpy as np

from ..basics import Floats


def backup(reward: Floats, transitions: Floats, gamma: float, value: Floats) -> tuple[Floats, Floats]:
    """One soft Bellman backup of `value` (S,). Returns the new V (S,), and the policy π (S, A).

    The paper has log Σ where we have log mean. If its end state loops for ever with no reward, its V is ours plus
    log A / (1 − γ), and π is the same. With log Σ and V = 0 at the end, entropy would pay for never arriving.
    """
    actions = reward.shape[1]
    q = reward + gamma * transitions @ value  # Eq. 9
    softmax = np.logaddexp.reduce(q, axis=1)  # Eq. 10: log Σ exp Q
    policy = np.exp(q - softmax[:, None])  # Eq. 11
    return softmax - np.log(actions), policy


def solve(reward: Floats, transitions: Floats, gamma: float, tolerance: float = 1e-10) -> tuple[Floats, Floats]:
    """Back up from V = 0 until no value moves by more than `tolerance`. Returns V (S,) and π (S, A)."""
    value = np.zeros(len(reward))
    while True:
        new_value, policy = backup(reward, transitions, gamma, value)
        if not (np.abs(new_value - value) > tolerance).any():
            return new_value, policy
        value = new_value


def visits(policy: Floats, transitions: Floats, gamma: float, start: Floats) -> Floats:
    """Σₜ γᵗ P(Sₜ = s, Aₜ = a), as (S, A), for episodes that begin in each state with the chance `start` (S,).

    The expected features of Eq. 7 are these visits times the features.
    """
    onward = np.einsum("sa,sat->st", policy, transitions)
    by_state = np.linalg.solve(np.eye(len(start)) - gamma * onward.T, start)  # d = start + γ Pᵀ d
    return by_state[:, None] * policy
