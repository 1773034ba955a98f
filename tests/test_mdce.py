import numpy as np
import pytest
from helpers import EXPECTED, grid, reference, wandering, worlds
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import outcomes

import mairl_lab as ml
from mairl_lab.mdp import Loss, soft
from mairl_lab.mdp.curvature import inverse_hessian
from mairl_lab.worlds.grid import edits
from mairl_lab.worlds.grid.model import GridModel
from mairl_lab.worlds.grid.rules import Outcome
from mairl_lab.worlds.grid.world import shifted
from mairl_lab.worlds.settings import typed

FAMILIES = ("cell", "cell-action", "state-action", "state-joint-action")
CURVES = [(name, *pair) for name in ("gw1", "gw2") for pair in EXPECTED[name]["matching: error"].items()]
FITTED = [name for name in EXPECTED if "default settings" in EXPECTED[name]]


@pytest.mark.parametrize(("name", "changes", "curve"), CURVES, ids=[f"{name} {key}" for name, key, _ in CURVES])
def test_reference_error_curves(name, changes, curve):
    changed = {key: typed(key, value) for key, value in (pair.split("=") for pair in changes.split())}
    assert ml.fit(reference(name), iterations=len(curve) - 1, **changed).error == pytest.approx(curve, abs=1e-3)


@pytest.mark.parametrize("name", FITTED)
def test_reference_default_fits(name):
    report = ml.fit(reference(name).replace(settings=ml.Settings())).report()
    assert report["status"] == "converged"
    for found, wanted in zip(report["agents"], EXPECTED[name]["default settings"]["agents"], strict=True):
        assert found["agreement"] == pytest.approx(wanted["agreement"], abs=0.005)
        for key in ("cells", "step", "bump", "near"):
            assert np.array(found[key]) == pytest.approx(np.array(wanted[key]), abs=0.15)


@pytest.mark.parametrize("schedule", ["cyclic", "parallel"])
@pytest.mark.parametrize("name", ["two-drawn-demos", "one-unlucky-demo"])
def test_both_schedules_settle(name, schedule):
    assert ml.fit(reference(name), schedule=schedule).status == "converged"


@settings(max_examples=30)
@given(worlds(), st.sampled_from(FAMILIES), st.booleans())
def test_the_gradient_matches_finite_differences(world, features, unseen):
    demos = wandering(world)
    if unseen:
        demos = [d.replace(actions=[[action and "?" for action in joint] for joint in d.actions]) for d in demos]
    problem = GridModel(ml.Scenario(world, tuple(demos), ml.Settings(features=features)))
    loss = Loss(problem.problem(0, [problem.game.uniform_policy(n) for n in problem.agents]))
    weights, direction = np.random.default_rng(0).normal(size=(2, problem.weight_counts[0]))
    slope = (loss.at(weights + 1e-5 * direction).loss - loss.at(weights - 1e-5 * direction).loss) / 2e-5
    assert loss.at(weights).gradient @ direction == pytest.approx(slope, rel=1e-4, abs=1e-5)


@settings(max_examples=40)
@given(
    worlds(),
    st.sampled_from(FAMILIES),
    st.sampled_from(["likelihood", "matching", "sampled"]),
    st.sampled_from(["joint", "independent"]),
    st.sampled_from(["cyclic", "parallel"]),
)
def test_any_world_fits_and_can_be_drawn(world, features, solver, coupling, schedule):
    chosen = {"features": features, "solver": solver, "coupling": coupling, "schedule": schedule}
    fit = ml.fit(ml.Scenario(world, tuple(wandering(world))), iterations=3, updates=5, **chosen)
    assert len(fit.error) == fit.iteration + 1 and np.isfinite(fit.error).all()
    for agent in fit.agents:
        assert agent.reward.shape[:2] == agent.visits.shape == world.shape
    assert len(list(fit.weight_rows())) == sum(len(agent.weights) for agent in fit.agents)
    drawn = fit._repr_svg_()
    assert drawn.startswith("<svg") and "nan" not in drawn.replace("dominant", "")


def test_one_deterministic_demo_keeps_weights_bounded():
    fit = ml.fit(reference("one-lucky-demo").replace(settings=ml.Settings()))
    assert max(np.abs(agent.weights).max() for agent in fit.agents) < 7


def test_a_demo_that_dawdles_for_50_steps_gives_no_nan():
    world = grid(1, 3, [(0, 0), (0, 2)])
    fit = ml.fit(ml.Scenario(world, (ml.follow_routes(world, [[(0, 0)] * 51 + [(0, 1), (0, 2)]]),)))
    assert fit.status == "converged" and np.isfinite(fit.agents[0].weights).all()


def test_a_weight_past_1000_ends_the_run_as_diverged():
    assert ml.fit(reference("one-lucky-demo"), solver="matching", step_size=1e4).status == "diverged"


def test_running_out_of_iterations_is_not_convergence():
    assert ml.fit(ml.load("crossing"), iterations=2).status == "not settled"


def test_snapshots_name_the_phase_and_the_turn_and_never_change():
    snapshots = []
    for snapshot in ml.steps(ml.load("crossing"), iterations=2):
        snapshots.append((snapshot, snapshot.agents[0].weights.copy()))
    assert all((snapshot.agents[0].weights == weights).all() for snapshot, weights in snapshots)
    seen = list(dict.fromkeys((s.iteration, s.phase, s.turn) for s, _ in snapshots[1:]))
    assert seen == [(i, phase, (i - 1,)) for i in (1, 2) for phase in ("choose", "fit", "solve", "complement")]


def test_no_learner_reads_the_truth():
    for name in ("crossing", "hidden-shares"):
        assert ml.fit(ml.load(name)).report() == ml.fit(ml.load(name).replace(truth=None)).report()


def test_the_crossing_gives_up_its_costly_cells_and_who_minds_being_near():
    agents = ml.fit(ml.load("crossing")).agents
    for agent in agents:
        assert {divmod(int(i), 5) for i in agent.cells.argsort(axis=None)[:3]} == {(1, 1), (2, 2), (3, 3)}
        assert agent.goal_worth > 30
    assert agents[0].near < -1 and abs(agents[1].near) < 0.4


def test_runner_and_guard_have_opposite_signs():
    runner, guard = ml.fit(ml.load("guard")).agents
    assert runner.step < 0 < guard.step and runner.bump < 0 < guard.bump


def test_what_if_keeps_the_reward_and_changes_the_way():
    fit = ml.fit(ml.load("puddles"))
    changed = fit.what_if(edits.paint(fit.scenario.world, [(0, 2)], wall=True))
    assert changed.agents[0].cells[2, 2] == fit.agents[0].cells[2, 2]
    assert changed.agents[0].visits[3, 2] > fit.agents[0].visits[3, 2] + 0.1


def test_a_feature_of_ones_own_takes_the_weight_that_it_earns():
    def goes_up(cells, agent, action):
        return float(action == "up" and cells[agent][1] == 0)

    world = grid(3, 3, [(2, 0), None], [(0, 2), None])
    demo = ml.follow_routes(world, [[(2, 0), (1, 0), (0, 0), (0, 0), (0, 0)], [(0, 2), (1, 2), (2, 2), (2, 2), (2, 2)]])
    demo = demo.replace(actions=[("up", other) for _, other in demo.actions])
    for solver in ("likelihood", "sampled"):
        fit = ml.fit(
            ml.Scenario(world, (demo,)), extra_features={"up": goes_up}, solver=solver, iterations=1, gamma=0.5
        )
        assert fit.agents[0].named["up"] > 0.5


def test_the_sampled_solver_follows_the_exact_one_and_its_seed():
    scenario = ml.load("gw1").with_settings(iterations=4)
    sampled = ml.fit(scenario, solver="sampled")
    assert sampled.error == pytest.approx(ml.fit(scenario).error, abs=0.1)
    assert sampled.error == ml.fit(scenario, solver="sampled").error != ml.fit(scenario, solver="sampled", seed=1).error


@pytest.mark.parametrize("features", FAMILIES)
def test_sampled_and_exact_weights_point_the_same_way(features):
    scenario = ml.load("gw2").with_settings(features=features, iterations=1, updates=30)
    exact, sampled = (ml.fit(scenario, solver=solver).agents[0].weights for solver in ("matching", "sampled"))
    assert np.corrcoef(exact, sampled)[0, 1] > 0.9


@pytest.mark.parametrize("features", ["cell", "cell-action", "state-action"])
def test_the_sparse_hessian_of_a_large_map_matches_finite_differences(features):
    world = grid(15, 15, [(14, 0), (0, 14)], slip=0.1)
    problem = GridModel(ml.Scenario(world, wandering(world, steps=30)).with_settings(features=features, l2=0.1))
    task, rng = problem.problem(0, []), np.random.default_rng(0)
    # With visits that are all positive, as the demos' own luck would not leave them, the Hessian is exact.
    starts = np.full(task.mdp.shape[0], 0.01)

    def slope(weights):
        policy = soft.solve(task.mdp, task.features.reward(weights), tolerance=1e-12).policy
        visits = soft.visits(task.mdp, policy, starts, 1e-13)
        return policy, visits, task.features.totals(visits) + task.l2 * weights

    weights, step = rng.normal(size=(2, task.features.size)) * 0.3
    bent = (slope(weights + 1e-4 * step)[2] - slope(weights - 1e-4 * step)[2]) / 2e-4
    assert inverse_hessian(task, *slope(weights)[:2])(bent) == pytest.approx(step, abs=0.01)


@pytest.mark.parametrize("features", ["cell", "cell-action"])
def test_the_exact_reward_is_what_a_step_is_paid(features):
    def wet(cells, agent, action):
        return shifted(cells[agent], action) == (2, 3)

    fit = ml.fit(ml.load("crossing"), features=features, extra_features={"wet": wet})
    world, other = fit.scenario.world, (1, 2)
    reward = fit.agents[0].at(((4, 0), other))[0]
    if features == "cell":
        for cell, action in (
            ((3, 3), "up"),
            ((3, 2), "up"),
            ((4, 0), "right"),
        ):  # into the wet, beside the other, plain
            after = Outcome((shifted(cell, action), other), (False, False))
            assert reward[after.cells[0]] == pytest.approx(fit.pay(0, (cell, other), (action, "up"), after))
    else:
        cells = ((3, 2), other)
        theirs = fit.policies[1][fit.model.game.states[1].row_of(cells)]
        expected = sum(
            share * chance * fit.pay(0, cells, ("up", move), outcome)
            for move, share in zip(world.actions, theirs, strict=True)
            for outcome, chance in outcomes(world, cells, ("up", move)).items()
        )
        assert reward[3, 2, 0] == pytest.approx(expected)


def test_a_puddle_that_is_paid_through_a_feature_is_drawn_at_its_worth():
    scenario = ml.demonstrate(ml.load("puddles"), 1000)
    true = np.array(scenario.truth.rewards[0].cells)
    fit = ml.fit(scenario, extra_features={"puddle": lambda cells, agent, action: true[cells[agent]] < 0})
    drawn, agent = fit.maps["Agent 1"], fit.agents[0]
    assert drawn[2, 2] - drawn[0, 2] == pytest.approx(true[2, 2], abs=0.7) and agent.cells[2, 2] > true[2, 2] / 2
    assert agent.reward == pytest.approx(drawn + agent.step)


@pytest.mark.parametrize(("settings", "status"), [({"iterations": 1}, "not settled"), ({"l2": 0}, "diverged")])
def test_what_if_keeps_a_bad_status_and_the_truth_but_not_the_curves(settings, status):
    door = ml.load("door")
    changed = ml.fit(door, **settings).what_if(door.world.replace(slip=0.1))
    assert changed.status == status and changed.cautions and changed.error == ()
    assert changed.scenario.truth.rewards == door.truth.rewards and "return_lost" in changed.scores()
    assert changed.report()["error"] == [] and "none under What if" in changed._repr_svg_()
