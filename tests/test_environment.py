import pickle

import numpy as np
import pytest
from helpers import worlds
from hypothesis import given, settings
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, state_test
from pettingzoo.utils import parallel_to_aec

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
    task, rng = fit.model.problem(0, fit.policies), np.random.default_rng(0)
    rows = [states.row_of(fit.scenario.world.starts) for states in fit.model.game.states]
    env, paid = parallel_env(fit), []
    for other, chance in enumerate(fit.policies[1][rows[1]]):
        env.reset(seed=int(rng.integers(99)))
        paid.append(chance * env.step({"agent_1": 0, "agent_2": other})[1]["agent_1"])
    assert sum(paid) == pytest.approx(task.features.reward(fit.agents[0].weights)[rows[0], 0])


def at_random(env, steps):
    """The rewards of some steps whose actions follow from their number."""
    return [env.step({name: (t + n) % 4 for n, name in enumerate(env.agents)})[1] for t in range(steps)]


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
@pytest.mark.parametrize("name", ["crossing", "floor"])
def test_pettingzoos_tests_of_state_rendering_seeds_and_turns_pass(name, capsys):
    def make(**options):
        return parallel_env(ml.load(name), max_steps=15, **options)

    state_test(parallel_to_aec(make()), make())
    render_test(lambda render_mode: parallel_to_aec(make(render_mode=render_mode)))
    assert "A" in capsys.readouterr().out
    parallel_seed_test(make)
    api_test(parallel_to_aec(make()), num_cycles=30)


def test_the_state_and_the_frames_show_where_the_agents_are():
    scenario = ml.Scenario(ml.World(["..#", "..."], [ml.Agent((0, 0), (1, 2))]))
    text, pixels = (parallel_env(scenario, render_mode=mode) for mode in ("ansi", "rgb_array"))
    for env in (text, pixels):
        env.reset()
        env.step({"agent_1": 2})
    assert text.state().tolist() == [0, 1] and text.render() == ".1#\n..A"
    top = pixels.render()[0]
    assert [bytes(top[len(top) * sixths // 6]).hex() for sixths in (1, 3, 5)] == ["ffffff", "0072b2", "4a5360"]


@pytest.mark.parametrize("name", ["crossing", "floor"])
@pytest.mark.parametrize("method", [None, "m-mdce", "d-icrl"])
def test_a_pickled_environment_goes_on_as_the_original_does(name, method):
    env = parallel_env(ml.fit(ml.load(name), method=method, iterations=1) if method else ml.load(name))
    env.reset(seed=1)
    at_random(env, 2)
    copy = pickle.loads(pickle.dumps(env))
    assert at_random(copy, 3) == at_random(env, 3) and copy.demos == env.demos and env.demos[0].length == 5


def test_only_the_latest_episodes_are_kept_and_that_is_said():
    few, every = (parallel_env(ml.load("puddles"), keep=keep) for keep in (2, None))
    for env in (few, every):
        for steps in (1, 2, 0, 3, 4):
            env.reset(seed=0)
            at_random(env, steps)
    assert [demo.length for demo in every.demos] == [1, 2, 3, 4]
    with pytest.warns(ml.LabWarning, match="last 2 episodes of 4"):
        assert few.demos == every.demos[2:]
