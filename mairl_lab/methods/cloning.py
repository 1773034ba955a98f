"""Behavioural cloning: the baseline that copies what the experts did, without asking why."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..basics import Floats
from ..worlds import Coupling, Settings
from ..worlds.grid import GridModel
from .method import PolicyMethod

# How many steps' worth of trust is put in the fallback: those that are tried, least first.
SMOOTHINGS = (0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 100.0)


class Cloning(PolicyMethod):
    """Copy what the experts did wherever they stood, with no reward (behavioural cloning)."""

    name, label, featured = "cloning", "Cloning", False

    def learn(self, model: GridModel) -> Iterator[list[Floats]]:
        yield [cloned(model, agent) for agent in model.agents]

    def couplings(self, settings: Settings) -> tuple[Coupling, Coupling]:
        return "joint", "independent"

    def iteration_limit(self, settings: Settings, agent_count: int) -> int:
        return 1

    def draws_lots(self, settings: Settings) -> bool:
        return False


def cloned(model: GridModel, agent: int) -> Floats:
    """The share of each action in each state (S, A).

    A state that the demos seldom show falls back on the agent's own cell, and a cell on chance. The two smoothings
    are those that best predict each step of the demos from all the other steps.
    """
    states, uniform = model.game.states[agent], model.game.uniform_policy(agent)
    in_state = model.evidence[agent].action_counts(uniform)
    in_cell = states.by_cell(in_state)[tuple(states.moves.positions[states.own_cell].T)]
    seen = np.unique(model.evidence[agent].states)

    def policy(rows: slice | np.ndarray, smoothings: tuple[float, ...], left_out: int) -> Floats:
        shares = uniform[rows]
        for counts, smoothing in zip((in_cell[rows], in_state[rows]), smoothings, strict=True):
            total = np.maximum(counts.sum(axis=1, keepdims=True) - left_out, 0)
            shares = (np.maximum(counts - left_out, 0) + smoothing * shares) / (total + smoothing)
        return shares

    def held_out_score(smoothings: tuple[float, ...]) -> float:
        return round(float((in_state[seen] * np.log(policy(seen, smoothings, left_out=1))).sum()), 9)

    return policy(slice(None), max(itertools.product(SMOOTHINGS, repeat=2), key=held_out_score), left_out=0)
