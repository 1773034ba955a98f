"""Learned behaviour against the true experts'. Only policies are compared, so shaping cannot fool it."""

from collections.abc import Sequence

import numpy as np

from ..core import budget, soft
from ..core.arrays import Floats
from ..core.errors import LabError
from ..core.features import Family
from ..core.game import Game
from ..core.scenario import AnyScenario
from . import experts, nash

# Tables this small fit in the slack of any memory estimate.
SLIGHT_BYTES = 20e6


def reward_scores(scenario: AnyScenario, game: Game, policies: Sequence[Floats]) -> dict[str, float]:
    """The means over agents of `policy_divergence` and `return_lost`, and each agent's own.

    Divergence is KL(true expert ‖ learned), per step of the expert. Return lost is what the agent gives
    up under its true reward by following its learned policy among true experts. Empty without a truth,
    or where the true experts do not settle or do not fit in memory: no others are put in their place.
    """
    if not (rewards := experts.true_rewards(scenario)):
        return {}
    try:
        game, policies = in_company(scenario, game, policies)
        true_policies = _true_policies(scenario, game)
    except LabError:
        return {}
    divergences, losses = [], []
    for n in game.agents:
        mdp, true, start = game.mdp(n, true_policies), true_policies[n], game.start(n)
        weights = experts.reward_weights(game.world, rewards[n])
        reward = Family(game, n, "cell").features(mdp, true_policies).reward(weights)
        true_visits, learned_visits = (soft.visits(mdp, policy, start) for policy in (true, policies[n]))
        log_ratio = np.log(np.maximum(true, 1e-300)) - np.log(np.maximum(policies[n], 1e-300))
        divergences.append(float((true_visits * log_ratio).sum() / max(true_visits.sum(), 1e-300)))
        losses.append(float(((true_visits - learned_visits) * reward).sum()))
    scores = {"policy_divergence": float(np.mean(divergences)), "return_lost": float(np.mean(losses))}
    for n, (divergence, loss) in enumerate(zip(divergences, losses, strict=True), 1):
        scores |= {f"policy_divergence_{n}": divergence, f"return_lost_{n}": loss}
    return scores


def in_company(scenario: AnyScenario, game: Game, policies: Sequence[Floats]) -> tuple[Game, Sequence[Floats]]:
    """The game in which learned agents are judged, and their policies in it.

    It has the experts' discount. It is joint, so that bumps count, unless both they and the experts plan alone.
    """
    joint = game.joint or bool(scenario.truth.equilibrium) or budget.experts_plan_jointly(scenario)
    if joint and not game.joint and (cost := budget.joint_cost(game.world)).bytes > budget.BASE_BYTES + SLIGHT_BYTES:
        budget.check_affordable(cost._replace(cure="a smaller world"))
    if (joint, scenario.expert_gamma) == (game.joint, game.gamma):
        return game, policies
    judged = Game(game.world, joint, scenario.expert_gamma)
    return judged, judged.lifted(game, policies)


def _true_policies(scenario: AnyScenario, game: Game) -> list[Floats]:
    """Of the experts whom the truth describes, on the states of `game`."""
    if number := scenario.truth.equilibrium:
        if number > len(found := nash.equilibria(scenario)):
            raise LabError(f"this world has no equilibrium {number}")
        played = found[number - 1]
        return [played.strategies[n][game.states[n].rows_in(played.team.states)] for n in game.agents]
    own = game if game.joint == budget.experts_plan_jointly(scenario) else Game(game.world, False, game.gamma)
    truth = experts.soft_experts(own, experts.true_rewards(scenario))
    if not truth.settled:
        raise LabError("the true experts do not settle")
    return game.lifted(own, truth.policies)
