"""Defaults follow the world, and the true experts do not follow the learner."""

import numpy as np
import pytest
from helpers import grid, reference

import mairl_lab as ml
from benchmarks import hand_like_worlds
from benchmarks.common import crossing, drawn
from mairl_lab.files.scenarios import dumps
from mairl_lab.mdp import soft
from mairl_lab.worlds.cost import LIMIT_VARIABLE
from mairl_lab.worlds.grid.game import Game

CROSSING, PUDDLES = ml.load("crossing"), ml.load("puddles")


@pytest.mark.parametrize(("steps", "gamma"), [(3, 0.95), (20, 0.95), (21, 20 / 21), (100, 0.99)])
def test_the_discount_follows_the_longest_shortest_path(steps, gamma):
    world = grid(2, steps + 1, [(1, 0), (1, 1)], [(0, 0), (0, steps)])
    assert ml.Scenario(world).resolved.gamma == pytest.approx(gamma)
    assert ml.Scenario(world).with_settings(gamma=0.5).resolved.gamma == 0.5


def test_in_a_long_maze_all_agents_arrive():
    scenario = reference("long-maze")
    assert all(scenario.world.is_over(each.cells[-1]) for each in ml.fit(scenario).play(200))


@pytest.mark.parametrize("seed", [14, 114, 429, 464, 529])
def test_after_one_unfinished_demo_the_agent_goes_on_to_its_goal(seed):
    scenario = hand_like_worlds.world(seed)
    (demo,), is_over = scenario.demos, scenario.world.is_over
    assert not is_over(demo.cells[-1]) and all(is_over(each.cells[-1]) for each in ml.fit(scenario).play(100))


def test_two_agents_keep_to_a_small_drawn_detour():
    world = grid(5, 8, [(0, 1), (4, 4)], [(0, 6), (4, 3)])
    first = [(0, 1), *((row, 0) for row in range(5)), *((4, col) for col in range(1, 5))]
    second = [(0, 6), *((row, 7) for row in range(5)), (4, 6), (4, 5), (3, 5), (3, 4), (3, 3), (4, 3)]
    demo = ml.follow_routes(world, [first, second], np.random.default_rng(0))
    episodes = ml.fit(ml.Scenario(world, (demo, demo))).play(500)
    middle = {(row, col) for row in (1, 2) for col in (2, 3, 4)}
    assert np.mean([any(middle & set(cells) for cells in each.cells) for each in episodes]) <= 0.05


def test_two_agents_on_long_drawn_routes_settle():
    assert ml.fit(drawn(crossing(15)), iterations=30).status == "converged"


@pytest.mark.parametrize("gamma", [0.9999, 1 - 1e-12])
@pytest.mark.parametrize("name", ["door", "crossing", "guard"])
def test_a_discount_near_1_ends_with_a_good_fit(name, gamma):
    usual, far = (ml.fit(ml.load(name), gamma=each) for each in (None, gamma))
    assert far.status == "converged" and far.curves["agreement"][-1] > usual.curves["agreement"][-1] - 0.02


@pytest.mark.parametrize("forwards", [False, True])
def test_elimination_gives_what_the_sweeps_do(monkeypatch, forwards):
    game = Game(CROSSING.world, True, 0.99)
    policies = [game.uniform_policy(n) for n in game.agents]
    mdp, amounts = game.mdp(0, policies), np.random.default_rng(0).normal(size=len(policies[0]))
    solve = soft.visits if forwards else soft.evaluate
    swept = solve(mdp, policies[0], amounts)
    monkeypatch.setattr(soft, "_CYCLES_BEFORE_ELIMINATION", 0)
    assert solve(mdp, policies[0], amounts) == pytest.approx(swept, abs=1e-6)


def test_three_soft_experts_settle_where_they_go():
    scenario = reference("three-agents")
    assert sum(scenario.world.is_over(demo.cells[-1]) for demo in ml.demonstrate(scenario, 20).demos) == 20


def test_a_learner_with_another_discount_is_scored_against_the_same_experts():
    fit = ml.fit(ml.demonstrate(PUDDLES, 2000), gamma=0.8)
    assert fit.scenario.truth.gamma == 0.95 and fit.scores()["policy_divergence"] < 0.01
    assert ml.loads(dumps(fit.scenario)).with_settings(gamma=0.6).expert_gamma == 0.95


@pytest.mark.parametrize("name", ["crossing", "hidden-cells"])
@pytest.mark.parametrize("changes", [{"gamma": 0.7}, {"method": "d-icrl"}, {"method": "m-mdce"}, {"coupling": "joint"}])
def test_the_learners_settings_do_not_change_generated_demos(name, changes):
    scenario = ml.load(name)
    assert ml.demonstrate(scenario.with_settings(**changes), 10).demos == ml.demonstrate(scenario, 10).demos


def test_scores_do_not_depend_on_memory(monkeypatch):
    few = CROSSING.with_demos(CROSSING.demos[:20])
    roomy = ml.fit(few, coupling="independent").scores()
    monkeypatch.setenv(LIMIT_VARIABLE, "0.4006")
    assert ml.fit(few, coupling="independent").scores() == roomy


def test_nash_demos_are_scored_against_nash_experts():
    nash = ml.demonstrate(ml.load("door"), 50, experts="nash")
    as_if_soft = nash.replace(truth=nash.truth.replace(equilibrium=None))
    assert ml.fit(nash).scores()["policy_divergence"] < 0.05 < ml.fit(as_if_soft).scores()["policy_divergence"]
    assert ml.demonstrate(nash, 5).truth.equilibrium is None
