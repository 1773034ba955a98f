"""What agents who plan pairwise do, in any placement."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ....basics import Floats, Ints, cached_property, checkpoint
from ....mdp import Estimate, kernels
from ..world import World
from .lookahead import look_ahead, stand_ins_of
from .meetings import Meeting, Pair
from .plans import Plan, Planner

# Up to this size, the corrections for all pairs of cells are worked out once. Beyond it, as they are needed.
MOST_TABLE_BYTES = 50e6


class Shown(NamedTuple):
    """The `codes` of the cells on which the demos show a pair, in order, and each one's shares (2, codes, A) there."""

    codes: Ints
    shares: Floats


def pairs_of(world: World, lookahead: int) -> list[Pair]:
    return [Pair(world, agents, lookahead) for agents in combinations(range(len(world.agents)), 2)]


def meet(pair: Pair, meeting: Meeting, plans: Sequence[Plan], gamma: float, shown: Shown | None) -> tuple[Floats, Floats]:
    """`stand_ins_of` the pair, given every agent's lone plan, and complemented by what is `shown`."""
    checkpoint()
    (one, other), (first, second) = (plans[n] for n in pair.agents), meeting.sides
    believed = np.stack([one.policy.take(first.cells, axis=0), other.policy.take(second.cells, axis=0)])
    copies_demos = np.zeros(len(first.cells), bool)
    if shown:
        codes = pair.code(first.cells, second.cells)
        found = np.minimum(shown.codes.searchsorted(codes), len(shown.codes) - 1)
        copies_demos = shown.codes[found] == codes
        believed[:, copies_demos] = shown.shares[:, found[copies_demos]]
    pays = (one.pay, other.pay)
    return stand_ins_of(meeting.sides, meeting.backups, pair.rule.moves, gamma, pays, believed, copies_demos)


class PairwisePolicy:
    """Of all the agents, each with its lone estimate. Their stand-ins copy what is `shown` of each pair."""

    def __init__(
        self, planners: Sequence[Planner], estimates: Sequence[Estimate], lookahead: int,
        shown: Mapping[tuple[int, int], Shown] | None = None,
    ) -> None:  # fmt: skip
        self.world, self.gamma = planners[0].states.world, planners[0].mdp.gamma
        self.plans = [planner.plan(estimate) for planner, estimate in zip(planners, estimates, strict=True)]
        self._pairs, self._shown = pairs_of(self.world, lookahead), shown or {}
        self._lone_q, self._agents = np.array([plan.q for plan in self.plans]), np.arange(len(planners))

    def chances(self, placements: Ints) -> Floats:
        """(P, agents, A): every agent's policy in each of the `placements` (P, agents). It is for many calls."""
        if self._table is None:
            q = self.action_values(placements)
        else:
            q, own = self._lone_q[self._agents, placements], placements.T[:, None]
            q += self._table[self._agents[:, None, None], self._agents[:, None], own, placements.T].sum(axis=1).swapaxes(0, 1)
        return kernels.soften(q.reshape(-1, q.shape[2]))[1].reshape(q.shape)

    def action_values(self, placements: Ints, only: int | None = None) -> Floats:
        """Q (P, agents, A). With `only`, that agent's alone is right."""
        q = self._lone_q[self._agents, placements]
        for pair in self._pairs:
            if only in (None, *pair.agents) and (meeting := pair.meeting(*placements.T[list(pair.agents)])):
                for n, correction in zip(pair.agents, self._corrections(pair, meeting), strict=True):
                    q[meeting.rows, n] += correction
        return q

    def pay_for_events(self, agent: int, placements: Ints) -> Floats:
        """(P, A): what the agent expects the others to add to the reward of each action."""
        added, pay = np.zeros((len(placements), self._lone_q.shape[2])), self.plans[agent].pay
        for pair in self._pairs:
            if agent in pair.agents and (meeting := pair.meeting(*placements.T[list(pair.agents)])):
                i, others = pair.agents.index(agent), meet(pair, meeting, self.plans, self.gamma, self._shown.get(pair.agents))[0]
                tables, policies = (meeting.sides[i], meeting.backups, pair.rule.moves), np.empty((len(others[i]), added.shape[1]))
                rewards = look_ahead(*tables, 0.0, pay, others[i], policies, False)[meeting.roots]
                moves, own = pair.rule.moves, placements[meeting.rows, agent]
                added[meeting.rows] += rewards - pay.by_action[own]
        return added

    def _corrections(self, pair: Pair, meeting: Meeting) -> list[Floats]:
        """Each one's Qᴴ − Q_alone, for the meeting's `rows`."""
        q = meet(pair, meeting, self.plans, self.gamma, self._shown.get(pair.agents))[1]
        alone = (self._lone_q[n, side.cells[: q.shape[1]]] for n, side in zip(pair.agents, meeting.sides, strict=True))
        return [(own - lone)[meeting.roots] for own, lone in zip(q, alone, strict=True)]

    @cached_property
    def _table(self) -> Floats | None:
        """[n, m, n's cell, m's cell, action]: n's correction for m."""
        agents, floor, actions = self._lone_q.shape
        if 4 * agents**2 * floor**2 * actions > MOST_TABLE_BYTES:
            return None
        table = np.zeros((agents, agents, floor, floor, actions), np.float32)
        cells = np.indices((floor, floor), np.int32).reshape(2, -1)
        for pair in self._pairs:
            if meeting := pair.meeting(*cells):
                (n, m), (one, other) = pair.agents, cells[:, meeting.rows]
                table[n, m, one, other], table[m, n, other, one] = self._corrections(pair, meeting)
        return table
