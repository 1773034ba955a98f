"""Soft experts: how agents with known rewards behave, and demos of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core import budget, edits, rules, soft
from ..core.arrays import Floats
from ..core.demo_limits import LONGEST_MATCHED
from ..core.demos import Demo, placement_fault
from ..core.errors import LabError
from ..core.features import Family
from ..core.game import Game
from ..core.interrupt import checkpoint
from ..core.scenario import CONSTRAINED_STEP, FORBIDDEN_COST, AnyScenario, Reward, Truth
from ..core.team import Team
from ..core.values import as_count, as_generator, as_type
from ..core.world import Cell, Cells, World
from .problem import Estimate

# Symmetric worlds take hundreds of passes. Experts are given up on once the change has not halved for this many.
PATIENCE = 200
# The mean change of a policy, where the agent goes, at which to stop; and that which will do if it falls no further.
SETTLED, NEARLY_SETTLED = 1e-6, 1e-4

Chooser = Callable[[Cells, np.random.Generator], rules.Actions]
"""Picks every agent's action, given where they stand."""


@dataclass(frozen=True)
class Equilibrium:
    """Policies of which each is a soft best response to the others, if `settled`."""

    game: Game
    estimates: tuple[Estimate, ...]
    settled: bool

    @property
    def policies(self) -> list[Floats]:
        return [estimate.policy for estimate in self.estimates]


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
            visits = soft.visits(mdp, best.policy, game.start(n), SETTLED / 100).sum(axis=1)
            moved = np.abs(best.policy - policies[n]).max(axis=1)
            change = max(change, visits @ moved / max(visits.sum(), 1.0))
            policies[n], values[n] = (policies[n] + best.policy) / 2, best.value
            estimates.append(Estimate(weights[n], best.value, best.policy))
        if change < SETTLED or not game.others_of(0):
            return Equilibrium(game, tuple(estimates), True)
        mark, waited = (change, 0) if change < mark / 2 else (mark, waited + 1)
    return Equilibrium(game, tuple(estimates), change < NEARLY_SETTLED)


def true_rewards(scenario: AnyScenario) -> tuple[Reward, ...]:
    """The truth as one reward for each agent, with forbidden cells as costs. Empty if there is no truth."""
    world, truth = scenario.world, scenario.truth or Truth()
    if not truth.forbidden:
        return truth.rewards
    rewards = []
    for reward in truth.rewards or [Reward(step=CONSTRAINED_STEP)] * len(world.agents):
        cells = np.array(reward.cells or np.zeros(world.shape), float)
        cells[tuple(np.transpose(truth.forbidden))] = FORBIDDEN_COST
        rewards.append(reward.replace(cells=cells))
    return tuple(rewards)


def reward_weights(world: World, reward: Reward) -> Floats:
    """A true reward as weights of the `cell` family."""
    cells = [reward.cells[r][c] if reward.cells else 0.0 for r, c in world.floor]
    return np.array([*cells, reward.step, reward.bump, reward.near], float)


def soft_experts(game: Game, rewards: Sequence[Reward]) -> Equilibrium:
    families = [Family(game, n, "cell") for n in game.agents]
    return soft_equilibrium(families, [reward_weights(game.world, reward) for reward in rewards])


def soft_player(scenario: AnyScenario) -> Callable[[int, int], list[Demo]]:
    """Soft experts for the scenario's truth, as a function from a count and a seed to their demos."""
    if not (rewards := true_rewards(scenario)):
        raise LabError("soft experts need a truth: paint a reward or forbidden cells, or add truth to the file")
    world, joint = scenario.world, budget.experts_plan_jointly(scenario)
    if joint:
        budget.check_affordable(budget.joint_cost(world)._replace(cure="truth.coupling: independent"))
    found = soft_experts(Game(world, joint, scenario.expert_gamma), rewards)
    if not found.settled:
        raise LabError("soft experts do not settle for this reward; try smaller weights or truth.coupling: independent")
    limit = episode_limit(world, avoided=scenario.truth.forbidden)
    return partial(play, world, following(found.game, found.policies), limit=limit)


def following(game: Game, policies: Sequence[Floats]) -> Chooser:
    """Agents that each draw from their own policy."""
    names = game.world.actions

    def choose(cells: Cells, rng: np.random.Generator) -> rules.Actions:
        rows = [states.row_of(cells) for states in game.states]
        return tuple(
            names[draw(policy[row], rng)] if row < len(policy) else None
            for policy, row in zip(policies, rows, strict=True)
        )

    return choose


def as_a_team(team: Team, policy: Floats) -> Chooser:
    """Agents that draw one joint action."""
    world = team.world

    def choose(cells: Cells, rng: np.random.Generator) -> rules.Actions:
        joint = draw(policy[team.states.row_of(cells)], rng)
        actions = np.unravel_index(joint, [len(world.actions)] * len(cells))
        return tuple(None if cells[n] == world.goals[n] else world.actions[a] for n, a in enumerate(actions))

    return choose


def draw(chances: Floats, rng: np.random.Generator) -> int:
    return min(int(chances.cumsum().searchsorted(rng.random(), side="right")), len(chances) - 1)


def episode_limit(world: World, demos: Sequence[Demo] = (), avoided: Sequence[Cell] = ()) -> int:
    """Episodes may never end, so they are cut: well after the way round `avoided`, or a usual demo, would be over."""
    trips = world.trips + (edits.paint(world, avoided, wall=True).trips if avoided else ())
    finished = [demo.length for demo in demos if world.is_over(demo.cells[-1])]
    longest = max((demo.length for demo in demos), default=0)
    like_demos = min(max(3 * int(np.median(finished or 0)), longest), LONGEST_MATCHED)
    return max(50, 5 * max(trip or 0 for trip in trips), like_demos)


def play(
    world: World, choose: Chooser, count: int, seed: int, start: Cells | None = None, limit: int | None = None
) -> list[Demo]:
    """Episodes under the world's rules, of at most `limit` steps."""
    rng, start, limit = as_generator(seed), _checked_start(world, start), limit or episode_limit(world)
    demos = []
    for _ in range(as_count(count)):
        checkpoint()
        cells, actions = [start], list[rules.Actions]()
        while len(actions) < limit and not world.is_over(cells[-1]):
            actions.append(choose(cells[-1], rng))
            cells.append(rules.sample(world, cells[-1], actions[-1], rng).cells)
        demos.append(Demo(tuple(cells), tuple(actions), generated=True))
    return demos


def _checked_start(world: World, start: Cells | None) -> Cells:
    if start is None:
        return world.starts
    cells: Cells = as_type(start, Cells, "start")
    if len(cells) != len(world.agents):
        raise LabError(f"start needs one cell for each of the {len(world.agents)} agents, not {len(cells)}")
    if fault := placement_fault(world, cells):
        raise LabError(f"the agents cannot start there: {fault}")
    return cells
