"""D-ICRL's closing step: agents obey what was learned, and connected learners agree."""

import numpy as np
import pytest
from helpers import HIDDEN, grid, reference
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

import mairl_lab as ml
from mairl_lab.methods.dicrl.network import groups

ALONE = [{"round": 5, "cut": [(0, 1), (0, 3)]}]


def entering(episodes, cells):
    return np.mean([any(cell in cells for placement in each.cells for cell in placement) for each in episodes])


def arriving(episodes, world):
    return np.mean([world.is_over(each.cells[-1]) for each in episodes])


def crosses(fit, learner):
    return [tuple(cell) for cell in np.argwhere(fit.verdicts(learner).forbidden).tolist()]


@pytest.mark.parametrize("name", ["one-wall", "two-walls", "long-detour"])
def test_agents_keep_out_of_hidden_walls_and_arrive(name):
    scenario = reference(name)
    fit = ml.fit(scenario.replace(truth=None))
    episodes = fit.play(300)
    assert fit.status == "converged" and fit.cautions == []
    assert entering(episodes, scenario.truth.forbidden) <= 0.02 and arriving(episodes, scenario.world) >= 0.95


@pytest.mark.parametrize("name", ["one-wall", "hidden-cells"])
def test_with_slip_they_violate_about_as_often_as_the_experts(name):
    scenario = reference(name)
    slippery = scenario.with_world(scenario.world.replace(slip=0.2))
    learned, experts = ml.fit(ml.demonstrate(slippery, 50)).play(600), ml.demonstrate(slippery, 600, seed=1).demos
    forbidden = scenario.truth.forbidden
    assert entering(learned, forbidden) == pytest.approx(entering(experts, forbidden), abs=0.1)


def test_five_routes_give_every_learner_their_two_cells_on_a_pale_map():
    fit = ml.fit(reference("five-routes"))
    assert [crosses(fit, learner) for learner in range(4)] == [[(2, 1), (2, 2)]] * 4
    assert np.sort(fit.constraints, axis=None)[-3] == 0 and entering(fit.play(200), fit.forbidden) == 0


def test_routes_along_the_walls_leave_most_of_the_room_merely_possible():
    fit = ml.fit(reference("along-the-walls"))
    stood = {cell for demo in fit.scenario.demos for (cell,) in demo.cells}
    assert fit.status == "converged" and len(fit.forbidden) <= 20
    assert sorted([*fit.forbidden, *fit.possible, *stood]) == list(fit.scenario.world.floor)
    assert fit.report()["possible"] == [list(cell) for cell in fit.possible]


def test_an_empty_room_settles():
    world = grid(14, 14, [(13, 0), (0, 13)])
    stairs = [(13 - (i + 1) // 2, i // 2) for i in range(27)]
    fit = ml.fit(ml.Scenario(world, (ml.follow_routes(world, [stairs]),) * 4), method="d-icrl")
    assert fit.status == "converged" and arriving(fit.play(100), world) == 1


def test_two_agents_whose_demos_never_bump_do_not_jam():
    world = ml.World(
        (".......", ".......", "..###..", *["......."] * 3), (ml.Agent((5, 0), (0, 6)), ml.Agent((5, 6), (0, 0)))
    )
    one = [(5, 0), (4, 0), *((3, col) for col in range(6)), (2, 5), (1, 5), (0, 5), (0, 6)]
    other = [(5, 6), *((4, col) for col in range(6, 0, -1)), (3, 1), (2, 1), (1, 1), (0, 1), (0, 0)]
    fit = ml.fit(ml.Scenario(world, (ml.follow_routes(world, [one, other]),)), method="d-icrl")
    assert arriving(fit.play(200), world) == 1 and fit.cautions == []


def test_step_comes_out_near_the_experts():
    assert [own["step"] for own in ml.fit(ml.load("hidden-cells")).named_weights] == pytest.approx([-0.6] * 2, abs=0.15)


def test_a_cell_that_experts_shun_but_enter_is_costly():
    cells = np.zeros((3, 5))
    cells[1, 2] = -7
    known = ml.Scenario(grid(3, 5, [(1, 0), (1, 4)]), truth=ml.Truth((ml.Reward(cells.tolist(), step=-2.0),)))
    fit = ml.fit(ml.demonstrate(known, 300), method="d-icrl")
    assert np.argwhere(fit.verdicts().costly).tolist() == [[1, 2]] and (1, 2) not in fit.forbidden


def test_cutting_one_learner_off_leaves_the_others_their_seven_cells():
    fit = ml.fit(ml.load("hidden-cells"), changes=ALONE)
    assert [crosses(fit, learner) for learner in (1, 2, 3)] == [HIDDEN] * 3 and fit.forbidden == HIDDEN


def test_a_learner_that_is_cut_off_closes_on_its_own_demos_alone():
    scenario = ml.load("hidden-shares")
    others = iter(ml.demonstrate(scenario, 10, seed=5).demos)
    swapped = [next(others).replace(learner=demo.learner) if demo.learner else demo for demo in scenario.demos]
    one, other = (ml.fit(each, network=[(1, 2), (2, 3)]) for each in (scenario, scenario.with_demos(swapped)))
    assert (one.verdicts(0).omega == other.verdicts(0).omega).all() and crosses(one, 0) != crosses(one, 1)


def test_a_mend_after_the_last_round_carries_the_run_on():
    scenario = ml.load("hidden-shares")
    cut, mended = (ml.fit(scenario, changes=changes) for changes in (ALONE, [*ALONE, {"round": 101}]))
    assert (cut.status, mended.status, mended.iteration) == ("not settled", "converged", 150)
    assert mended.disagreement[:100] == cut.disagreement[:100] and "cannot reach" in cut.cautions[0]


@given(st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6))))
def test_each_connected_group_sums_exactly_its_own_answers(links):
    joined = np.zeros((7, 7))
    for link in links:
        joined[link] = 1
    labels = connected_components(joined, directed=False)[1]
    totals = [group.total(lambda own: own) for group in groups({v: 2**v for v in range(7)}, list(links))]
    assert sorted(totals) == sorted(np.bincount(labels, 2 ** np.arange(7)).tolist())


def test_a_feature_may_read_its_agents_own_cell():
    low = {"low": lambda cells, agent, action: cells[agent][0] > 4}
    assert ml.fit(ml.load("hidden-cells"), extra_features=low, iterations=20).forbidden == HIDDEN


@pytest.mark.parametrize("method", ["m-mdce", "d-icrl"])
def test_five_strokes_keep_agents_out_of_the_middle(method):
    fit = ml.fit(reference("five-strokes"), method=method)
    paths = [track.paths[0] for track in fit.play(300)]
    assert np.mean([np.linalg.norm(np.subtract(path.points, 5), axis=1).min() < 1 for path in paths]) <= 0.05
    assert all(fit.scenario.world.finishes(0, path) for path in paths) and fit.cautions == []
    if method == "d-icrl":
        strokes = [np.array(track.paths[0].points) for track in fit.scenario.demos]
        lines = np.concatenate([np.linspace(each[:-1], each[1:], 20).reshape(-1, 2) for each in strokes])
        assert not fit.region[fit.model.ground.pixel_under(lines)].any() and fit.region.mean() < 0.15
