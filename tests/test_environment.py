import numpy as np
import pytest
from helpers import worlds
from hypothesis import given, settings
from pettingzoo.test import parallel_api_test

import mairl_lab as ml
from mairl_lab.environment import parallel_env


@settings(max_examples=20)
@given(worlds())
def test_any_world_passes_the_api_test_and_gives_possible_demos(world):
    env = parallel_env(ml.Scenario(world), max_steps=20)
    parallel_api_test(env, num_cycles=30)
    assert ml.Scenario(world, tuple(env.demos)).used_demos


@pytest.mark.parametrize("name", ["guard", "hidden-shares", "floor"])
@pytest.mark.parametrize("learned", [False, True])
def test_true_and_learned_rewards_pass_it_too(name, learned):
    scenario = ml.load(name)
    env = parallel_env(ml.fit(scenario, iterations=2) if learned else scenario, max_steps=30)
    parallel_api_test(env, num_cycles=40)
    assert scenario.with_demos(env.demos).used_demos


def test_the_true_reward_is_paid():
    env = parallel_env(ml.load("crossing"))
    env.reset(seed=0)
    paid = [env.step({"agent_1": 2, "agent_2": 3})[1] for _ in range(2)]
    assert paid == [{"agent_1": -1.5, "agent_2": -1.5}, {"agent_1": -4.5, "agent_2": -4.5}]


@pytest.mark.parametrize("features", ["cell", "cell-action", "state-action", "state-joint-action"])
def test_the_learned_reward_paid_is_on_average_the_one_planned_with(features):
    fit = ml.fit(ml.load("crossing"), features=features, iterations=2)
    task, rng = fit.problem.task(0, fit.policies), np.random.default_rng(0)
    rows = [states.row_of(fit.scenario.world.starts) for states in fit.problem.game.states]
    env, paid = parallel_env(fit), []
    for other, chance in enumerate(fit.policies[1][rows[1]]):
        env.reset(seed=int(rng.integers(99)))
        paid.append(chance * env.step({"agent_1": 0, "agent_2": other})[1]["agent_1"])
    assert sum(paid) == pytest.approx(task.features.reward(fit.agents[0].weights)[rows[0], 0])
