"""The soft Bellman kernel against closed forms, a dense solution, and faults reported of other IRL tools."""

import itertools

import numpy as np
import pytest
from helpers import grid, wandering, worlds
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import outcomes
from scipy.special import logsumexp

import mairl_lab as ml
from mairl_lab.basics.interrupt import Stopped, watched_by
from mairl_lab.mdp import kernels, plain, soft
from mairl_lab.worlds.grid.game import Game
from mairl_lab.worlds.grid.model import GridModel


def uniform_mdp(world, gamma=0.9):
    game = Game(world, True, gamma)
    return game.mdp(0, [game.uniform_policy(n) for n in game.agents])


def dense(world):
    """Agent 1's T(t | s, a) while the others act at random: from the step rule itself, with no table or kernel."""
    states, count = Game(world, True, 0.9).states[0], len(world.actions)
    table = np.zeros((len(states), count, len(states) + 1))
    for s in range(len(states)):
        cells = tuple(cell for _, cell in sorted(states.placement(s).items()))
        for actions in itertools.product(world.actions, repeat=len(cells)):
            for outcome, chance in outcomes(world, cells, actions).items():
                after = states.row_of(outcome.cells)
                table[s, world.actions.index(actions[0]), after] += chance / count ** (len(cells) - 1)
    return table[:, :, :-1]


@settings(max_examples=25)
@given(worlds(most_agents=2), st.integers(0, 99))
def test_the_tuned_solver_agrees_with_the_plain_one(world, seed):
    mdp, rng, transitions = uniform_mdp(world), np.random.default_rng(seed), dense(world)
    reward, start = 3 * rng.normal(size=mdp.shape), rng.random(mdp.shape[0])
    value, policy = plain.solve(reward, transitions, 0.9)
    tuned = soft.solve(mdp, reward)
    assert mdp.dense() == pytest.approx(transitions)
    assert tuned.value[:-1] == pytest.approx(value, abs=1e-7) and tuned.policy == pytest.approx(policy, abs=1e-7)
    assert soft.visits(mdp, policy, start) == pytest.approx(plain.visits(policy, transitions, 0.9, start), abs=1e-7)


def test_the_plain_solver_in_closed_form():
    # One state. The first action ends the episode, and the second stays: V = log(½ e^1 + ½ e^(γV)).
    transitions = np.array([[[0.0], [1.0]]])
    (value,), policy = plain.solve(np.array([[1.0, 0.0]]), transitions, 0.5)
    assert value == pytest.approx(np.log((np.e + np.exp(0.5 * value)) / 2))
    assert plain.visits(policy, transitions, 0.5, np.ones(1)).sum() == pytest.approx(1 / (1 - 0.5 * policy[0, 1]))


def test_one_step_from_the_goal_in_closed_form():
    # Three of four actions stay put: V = log(¼ e^r + ¾ e^(r + γV)).
    solution = soft.solve(uniform_mdp(grid(1, 2, [(0, 0), (0, 1)])), np.full((1, 4), -1.0))
    value = solution.value[0]
    assert value == pytest.approx(-1 + np.log(0.25 + 0.75 * np.exp(0.9 * value)))
    assert solution.policy[0, 2] == pytest.approx(1 / (1 + 3 * np.exp(0.9 * value)))


def test_with_no_goal_a_constant_reward_is_a_geometric_series():
    mdp = uniform_mdp(grid(2, 3, [(0, 0), None]), 0.99)
    solution = soft.solve(mdp, np.full(mdp.shape, 2.0))
    assert solution.value[:-1] == pytest.approx(200)
    assert soft.visits(mdp, solution.policy, np.eye(6)[0]).sum() == pytest.approx(100)


@settings(max_examples=25)
@given(worlds(most_agents=2), st.integers(0, 99))
def test_values_and_visits_match_dense_algebra(world, seed):
    mdp, rng = uniform_mdp(world), np.random.default_rng(seed)
    discounted, reward, source = 0.9 * dense(world), 3 * rng.normal(size=mdp.shape), rng.normal(size=mdp.shape[0])
    value = np.zeros(mdp.shape[0])
    for _ in range(300):
        value = logsumexp(reward + discounted @ value, axis=1) - np.log(mdp.shape[1])
    solution = soft.solve(mdp, reward)
    assert solution.value[:-1] == pytest.approx(value, abs=1e-7)
    chain = np.einsum("sa,sat->st", solution.policy, discounted)
    wanted = np.linalg.solve(np.eye(len(value)) - chain.T, source)[:, None] * solution.policy
    assert soft.visits(mdp, solution.policy, source) == pytest.approx(wanted, abs=1e-7)


@pytest.mark.parametrize("rewards", [(-1000, 1000), (-1000, -1), (-5, -3)])
def test_extreme_and_all_negative_rewards_give_a_proper_policy(rewards):
    mdp = uniform_mdp(ml.load("crossing").world, 0.95)
    solution = soft.solve(mdp, np.random.default_rng(0).choice(rewards, mdp.shape).astype(float))
    assert np.isfinite(solution.value).all() and (solution.policy >= 0).all()
    assert solution.policy.sum(axis=1) == pytest.approx(1)


def test_a_three_step_demo_at_gamma_one_half_has_mass_1_75():
    world = grid(1, 4, [(0, 0), (0, 3)])
    scenario = ml.Scenario(world, (ml.follow_routes(world, [[(0, c) for c in range(4)]]),), ml.Settings(gamma=0.5))
    assert GridModel(scenario).evidence[0].discounted.sum() == pytest.approx(1.75)


def test_long_work_can_be_stopped_from_outside():
    def stop():
        raise Stopped

    world = grid(3, 3, [(0, 0), (2, 2)])
    scenario = ml.Scenario(world, tuple(wandering(world)))
    with watched_by(stop), pytest.raises(Stopped):
        ml.fit(scenario)


def test_the_vectorised_logarithm_is_the_c_librarys():
    x, sums = np.geomspace(1e-6, 1, 10_001), np.zeros(10_001)
    kernels.add_logarithms(x, sums)
    assert sums == pytest.approx(np.log(x), abs=4e-15)
