"""All the agents as one planner over joint actions: D-ICRL's joint coupling, and the stage games of Nash."""

from functools import reduce

import numpy as np

from .arrays import Floats, Ints
from .lazy import cached_property
from .soft import Mdp
from .tables import States
from .world import World


class Team:
    """Joint action `a` is numbered with agent 1's action first. It has `J` ways to turn out, by slip and
    barriers, and `mdp.chances[s, a, j]` is the chance of way j."""

    def __init__(self, world: World, gamma: float) -> None:
        self.world = world
        self.states = states = States(world, tuple(range(len(world.agents))), until_over=True)
        moves, count = states.moves, states.moves.targets.shape[1]
        slots = reduce(lambda a, b: _paired(a * count, b, np.add), (moves.slots[c] for c in states.cells.T))
        chances = reduce(lambda a, b: _paired(a, b, np.multiply), (moves.chances[c] for c in states.cells.T))
        # Placements tell the cells entered even by the move that ends the episode, which states do not.
        placements = np.arange(states.rows.size, dtype=np.uint32).reshape(states.rows.shape)
        shape = (len(states), count ** len(world.agents))
        self._placements, self._events = (table.reshape(shape) for table in states.tabulated(placements))
        successors = states.rows.reshape(-1)[self._placements][:, :, None]
        place = np.arange(len(states), dtype=np.uint32)
        self.mdp = Mdp(place, slots, chances, successors, np.ones((len(states), 1)), gamma)

    @cached_property
    def acting(self) -> Floats:
        """(S, agents): 1 where the agent has not arrived."""
        return (self.states.cells != self.states.goals).astype(float)

    def entered(self, agent: int) -> Ints:
        """(S, A, J): the floor cell on which each way leaves the agent."""
        floor = len(self.world.floor)
        return self._by_way(self._placements) // floor ** (len(self.world.agents) - 1 - agent) % floor

    def chance_of(self, event: int) -> Floats:
        """(S, A): the chance that BUMP or NEAR befalls agent 1."""
        return (self.mdp.chances * (self._by_way(self._events) & event != 0)).sum(axis=2)

    def _by_way(self, by_move: Ints) -> Ints:
        return by_move[self.mdp.place[:, None, None], self.mdp.slots]


def _paired(first: np.ndarray, second: np.ndarray, combine: np.ufunc) -> np.ndarray:
    """Two agents' (S, A, J) tables as one, for their joint actions and joint ways."""
    both = combine(first[:, :, None, :, None], second[:, None, :, None, :])
    return both.reshape(len(first), first.shape[1] * second.shape[1], first.shape[2] * second.shape[2])
