"""A world as each of its agents sees it, once the others' policies are fixed."""

from collections.abc import Sequence

import numpy as np

from .arrays import Floats, Ints
from .lazy import cached_property
from .soft import Mdp
from .tables import States
from .world import World


class Game:
    """With `joint` false, every agent's states are its own cells, as if the others were not there."""

    def __init__(self, world: World, joint: bool, gamma: float) -> None:
        self.world, self.joint, self.gamma = world, joint, gamma
        self.agents = range(len(world.agents))
        self.states = [States(world, (n, *self.others_of(n))) for n in self.agents]

    def others_of(self, agent: int) -> list[int]:
        return [n for n in self.agents if n != agent and self.joint]

    def uniform_policy(self, agent: int) -> Floats:
        actions = len(self.world.actions)
        return np.full((len(self.states[agent]), actions), 1 / actions)

    def start(self, agent: int) -> Floats:
        """One episode, begun with every agent on its start, as an amount for each of this agent's states."""
        states = self.states[agent]
        return (np.arange(len(states)) == states.row_of(self.world.starts)).astype(float)

    def lifted(self, source: "Game", policies: Sequence[Floats]) -> list[Floats]:
        """Policies of the game `source`, on this game's states, which may also say where the others are."""
        return [policies[n][self.states[n].rows_in(source.states[n])] for n in self.agents]

    def mdp(self, agent: int, policies: Sequence[Floats]) -> Mdp:
        """The agent's ordinary MDP while the others follow `policies`."""
        by_move = {n: self.states[n].by_move(policies[n]) for n in self.others_of(agent)}
        return self.states[agent].mdp(self.joint_chances(agent, by_move), self.gamma)

    def joint_chances(self, agent: int, chances: Sequence[Floats] | dict[int, Floats]) -> Floats:
        """The product of the others' chances, in each of this agent's states."""
        product = None
        for n, rows in self._rows_of_others[agent].items():
            # An agent that has arrived has the row after the last, where all its choices are alike.
            width = chances[n].shape[1]
            own = np.concatenate([chances[n], np.full((1, width), 1 / width)]).take(rows, axis=0)
            if product is not None:
                own = np.einsum("sw,sk->swk", product, own).reshape(len(own), product.shape[1] * width)
            product = own
        return np.ones((len(self.states[agent]), 1)) if product is None else product

    @cached_property
    def _rows_of_others(self) -> list[dict[int, Ints]]:
        return [{n: self.states[a].rows_in(self.states[n]) for n in self.others_of(a)} for a in self.agents]
