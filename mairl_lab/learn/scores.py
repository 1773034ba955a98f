"""Learned behaviour against the true experts'. Only policies are compared, so shaping cannot fool it."""

from collections.abc import Sequence

import numpy as np

from ..core import soft
from ..core.arrays import Floats
from ..core.budget import estimate, limit_bytes
from ..core.features import Family
from ..core.game import Game
from ..core.scenario import AnyScenario
from . import experts


def reward_scores(scenario: AnyScenario, game: Game, policies: Sequence[Floats]) -> dict[str, float]:
    """The means over agents of `policy_divergence` and `return_lost`, and each agent's own.

    Divergence is KL(true expert ‖ learned), per step of the expert. Return lost is what the agent gives
    up under its true reward by following its learned policy among true experts. Empty without a truth,
    or where the true experts do not settle.
    """
    if not (rewards := experts.true_rewards(scenario)):
        return {}
    game, policies = in_company(scenario, game, policies)
    truth = experts.soft_experts(game, rewards)
    if not truth.settled:
        return {}
    divergences, losses = [], []
    for n in game.agents:
        mdp, true, start = game.mdp(n, truth.policies), truth.policies[n], start_of(game, n)
        reward = Family(game, n, "cell").features(mdp, truth.policies).reward(truth.estimates[n].weights)
        true_visits, learned_visits = (soft.visits(mdp, policy, start) for policy in (true, policies[n]))
        log_ratio = np.log(np.maximum(true, 1e-300)) - np.log(np.maximum(policies[n], 1e-300))
        divergences.append(float((true_visits * log_ratio).sum() / max(true_visits.sum(), 1e-300)))
        losses.append(float(((true_visits - learned_visits) * reward).sum()))
    scores = {"policy_divergence": float(np.mean(divergences)), "return_lost": float(np.mean(losses))}
    for n, (divergence, loss) in enumerate(zip(divergences, losses, strict=True), 1):
        scores |= {f"policy_divergence_{n}": divergence, f"return_lost_{n}": loss}
    return scores


def in_company(scenario: AnyScenario, game: Game, policies: Sequence[Floats]) -> tuple[Game, Sequence[Floats]]:
    """Independent agents' policies on joint states, where bumps count, if memory allows."""
    if game.joint or estimate(scenario.with_settings(coupling="joint", features="cell")).bytes > limit_bytes():
        return game, policies
    joint = Game(game.world, True, game.gamma)
    return joint, [policies[n][joint.states[n].rows_in(game.states[n])] for n in game.agents]


def start_of(game: Game, agent: int) -> Floats:
    """One episode, begun with every agent on its start."""
    states = game.states[agent]
    return (np.arange(len(states)) == states.row_of(game.world.starts)).astype(float)
