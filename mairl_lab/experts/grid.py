"""Soft experts on a grid."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ..basics import Floats, LabError
from ..mdp import Estimate, soft
from ..worlds import Reward
from ..worlds.grid import Demo, Family, Game, Scenario, budget, reward_weights
from ..worlds.grid.lockstep import play_in_lockstep
from ..worlds.grid.pairwise import PairwisePolicy, Planner
from ..worlds.grid.play import episode_limit, following, play_episodes

# Symmetric worlds take hundreds of passes. Experts are given up on once the change has not halved for this many.
PATIENCE = 200
# The mean change of a policy, where the agent goes, at which to stop; and that which will do if it falls no further.
SETTLED, NEARLY_SETTLED = 1e-6, 1e-4
# The experts' own, so that a learner's setting does not change whom it is compared with.
LOOKAHEAD = 4


class Equilibrium(NamedTuple):
    """An estimate for each agent, whose policy is a soft best response to the others' if they have `settled`."""

    estimates: tuple[Estimate, ...]
    settled: bool


def soft_equilibrium(families: Sequence[Family], weights: Sequence[Floats]) -> Equilibrium:
    """Each agent in turn moves halfway to its soft best response, until nothing changes where the agents go.

    With three agents, policies can swing for ever in states that nobody reaches.
    """
    game = families[0].game
    policies = [game.uniform_policy(n) for n in game.agents]
    values: list[Floats | None] = [None] * len(policies)
    mark, waited = 1.0, 0
    while waited < PATIENCE:
        estimates, change = [], 0.0
        for n, family in enumerate(families):
            mdp = game.mdp(n, policies)
            best = soft.solve(mdp, family.features(mdp, policies).reward(weights[n]), values[n], SETTLED / 100)
            # Action by action, since NumPy is slow to reduce along so short an axis.
            visits = reduce(np.add, soft.visits(mdp, best.policy, game.start(n), SETTLED / 100).T)
            moved = reduce(np.maximum, np.abs(best.policy - policies[n]).T)
            change = max(change, visits @ moved / max(visits.sum(), 1.0))
            policies[n], values[n] = (policies[n] + best.policy) / 2, best.value
            estimates.append(Estimate(weights[n], best.value, best.policy))
        if change < SETTLED or not game.others_of(0):
            return Equilibrium(tuple(estimates), True)
        mark, waited = (change, 0) if change < mark / 2 else (mark, waited + 1)
    return Equilibrium(tuple(estimates), change < NEARLY_SETTLED)


def soft_experts(game: Game, rewards: Sequence[Reward]) -> list[Floats]:
    """Each agent's policy (S, A) in the soft equilibrium of these rewards."""
    families = [Family(game, n, "cell") for n in game.agents]
    estimates, settled = soft_equilibrium(families, [reward_weights(game.world, reward) for reward in rewards])
    if not settled:
        raise LabError("soft experts do not settle for this reward; try smaller weights or truth.coupling: pairwise")
    return [estimate.policy for estimate in estimates]


def pairwise_experts(scenario: Scenario) -> PairwisePolicy:
    """Soft experts for the scenario's truth, who plan pairwise."""
    game = Game(scenario.world, False, scenario.expert_gamma)
    planners = [Planner(Family(game, n, "cell")) for n in game.agents]
    weights = (reward_weights(game.world, reward) for reward in scenario.true_rewards)
    return PairwisePolicy(planners, list(map(Planner.solve, planners, weights)), LOOKAHEAD)


def soft_player(scenario: Scenario) -> Callable[[int, int], list[Demo]]:
    """Soft experts for the scenario's truth, as a function from a count and a seed to their demos."""
    if not scenario.truth or not scenario.true_rewards:
        raise LabError("soft experts need a truth: paint a reward or forbidden cells, or add truth to the file")
    world, coupling = scenario.world, scenario.expert_coupling
    limit = episode_limit(world, avoided=scenario.truth.forbidden)
    if coupling == "pairwise":
        return partial(play_in_lockstep, world, pairwise_experts(scenario).chances, limit=limit)
    if coupling == "joint":
        budget.estimate(world, joint=True)._replace(cure="truth.coupling: pairwise").check()
    game = Game(world, coupling == "joint", scenario.expert_gamma)
    return partial(play_episodes, world, following(game, soft_experts(game, scenario.true_rewards)), limit=limit)
