"""Soft experts on a grid, and scores against the true experts. These compare policies, so shaping cannot fool them."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ..basics import Floats, LabError
from ..mdp import Estimate, soft
from ..worlds import BASE_BYTES, Reward
from ..worlds.grid import Cell, Demo, Family, Game, Scenario, budget, reward_weights
from ..worlds.grid.play import episode_limit, following, play_episodes
from . import nash

# Symmetric worlds take hundreds of passes. Experts are given up on once the change has not halved for this many.
PATIENCE = 200
# The mean change of a policy, where the agent goes, at which to stop; and that which will do if it falls no further.
SETTLED, NEARLY_SETTLED = 1e-6, 1e-4
# Tables this small fit in the slack of any memory estimate.
SLIGHT_BYTES = 20e6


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
        raise LabError("soft experts do not settle for this reward; try smaller weights or truth.coupling: independent")
    return [estimate.policy for estimate in estimates]


def soft_player(scenario: Scenario) -> Callable[[int, int], list[Demo]]:
    """Soft experts for the scenario's truth, as a function from a count and a seed to their demos."""
    if not scenario.truth or not scenario.true_rewards:
        raise LabError("soft experts need a truth: paint a reward or forbidden cells, or add truth to the file")
    world, joint = scenario.world, scenario.experts_plan_jointly
    if joint:
        budget.estimate(world, joint)._replace(cure="truth.coupling: independent").check()
    game = Game(world, joint, scenario.expert_gamma)
    limit = episode_limit(world, avoided=scenario.truth.forbidden)
    return partial(play_episodes, world, following(game, soft_experts(game, scenario.true_rewards)), limit=limit)


def reward_scores(scenario: Scenario, game: Game, policies: Sequence[Floats]) -> dict[str, float]:
    """The means over agents of `policy_divergence` and `return_lost`, and each agent's own.

    Divergence is KL(true expert ‖ learned), per step of the expert. Return lost is what the agent gives
    up under its true reward by following its learned policy among true experts. Empty without a truth,
    or where the true experts do not settle or do not fit in memory: no others are put in their place.
    """
    if not (rewards := scenario.true_rewards):
        return {}
    try:
        game, policies = in_company(scenario, game, policies)
        true_policies = _true_policies(scenario, game)
    except LabError:
        return {}
    divergences, losses = [], []
    for n in game.agents:
        mdp, true, start = game.mdp(n, true_policies), true_policies[n], game.start(n)
        weights = reward_weights(game.world, rewards[n])
        reward = Family(game, n, "cell").features(mdp, true_policies).reward(weights)
        true_visits, learned_visits = (soft.visits(mdp, policy, start) for policy in (true, policies[n]))
        log_ratio = np.log(np.maximum(true, 1e-300)) - np.log(np.maximum(policies[n], 1e-300))
        divergences.append(float((true_visits * log_ratio).sum() / max(true_visits.sum(), 1e-300)))
        losses.append(float(((true_visits - learned_visits) * reward).sum()))
    scores = {"policy_divergence": float(np.mean(divergences)), "return_lost": float(np.mean(losses))}
    for n, (divergence, loss) in enumerate(zip(divergences, losses, strict=True), 1):
        scores |= {f"policy_divergence_{n}": divergence, f"return_lost_{n}": loss}
    return scores


def in_company(scenario: Scenario, game: Game, policies: Sequence[Floats]) -> tuple[Game, Sequence[Floats]]:
    """The game in which learned agents are judged, and their policies in it.

    It has the experts' discount. It is joint, so that bumps count, unless both they and the experts plan alone.
    """
    joint = game.joint or bool(scenario.truth and scenario.truth.equilibrium) or scenario.experts_plan_jointly
    if joint and not game.joint and (cost := budget.estimate(game.world, joint)).bytes > BASE_BYTES + SLIGHT_BYTES:
        cost._replace(cure="a smaller world").check()
    if (joint, scenario.expert_gamma) == (game.joint, game.gamma):
        return game, policies
    judged = Game(game.world, joint, scenario.expert_gamma)
    return judged, judged.lifted(game, policies)


def _true_policies(scenario: Scenario, game: Game) -> list[Floats]:
    """Of the experts whom the truth describes, on the states of `game`."""
    if scenario.truth and (number := scenario.truth.equilibrium):
        if number > len(found := nash.equilibria(scenario)):
            raise LabError(f"this world has no equilibrium {number}")
        played = found[number - 1]
        return [played.strategies[n][game.states[n].rows_in(played.team.states)] for n in game.agents]
    own = game if game.joint == scenario.experts_plan_jointly else Game(game.world, False, game.gamma)
    return game.lifted(own, soft_experts(own, scenario.true_rewards))


def cell_scores(scenario: Scenario, found: Sequence[Cell], runs: Sequence[Demo]) -> dict[str, float]:
    """How the cells `found`, and the `runs` of agents that believe in them, compare with the truth."""
    world, true = scenario.world, set(scenario.truth.forbidden if scenario.truth else ())
    free = set(world.floor) - true - {*world.starts, *world.goals}
    return {
        "false_positive_rate": len(free & set(found)) / max(len(free), 1),
        "false_negative_rate": len(true - set(found)) / len(true),
        **scenario.violation_scores(runs, scenario.used_demos),
    }
