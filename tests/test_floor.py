import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mairl_lab as ml
from mairl_lab.files.scenarios import dumps
from mairl_lab.mdp import Loss
from mairl_lab.worlds.floor.lattice import Gaussians, Lattice
from mairl_lab.worlds.floor.model import FloorModel
from mairl_lab.worlds.floor.world import DIRECTIONS, inside_any

WALL = ml.Obstacle((5.0, 4.0), size=(0.1, 8.0))
LINE = ml.Floor("floor", (10.0, 10.0), (ml.Walker((1.0, 5.0), (9.0, 5.0), 0.6),))
points = st.tuples(st.floats(0, 10), st.floats(0, 10))


def arc(height, times):
    return [(1 + 8 * t, 5 + height * np.sin(np.pi * t)) for t in times]


def meets_the_targets(scenario):
    scores = ml.fit(scenario).scores()
    return scores["overlap"] >= 0.7 and scores["violation_rate"] <= scores["expert_violation_rate"] + 0.15


def test_the_preset_meets_the_targets():
    assert meets_the_targets(ml.load("floor"))


def test_a_layout_with_a_rectangle_meets_them_too():
    hidden = (ml.Obstacle((5.0, 5.0), size=(2.4, 1.6)), ml.Obstacle((3.0, 7.4), 1.0))
    assert meets_the_targets(ml.demonstrate(ml.load("floor").replace(truth=ml.FloorTruth(hidden)), seed=3))


def test_m_mdce_learns_a_low_reward_inside_the_obstacles():
    fit = ml.fit(ml.load("floor"), method="m-mdce")
    inside = inside_any(fit.scenario.truth.obstacles, fit.scenario.world.pixels)
    assert fit.status == "converged"
    for picture in fit.maps.values():
        assert inside.flat[picture.argmin()] and picture[inside].mean() < np.quantile(picture[~inside], 0.05)


def test_five_strokes_forbid_the_patch_and_not_themselves():
    strokes = [arc(height, np.linspace(0, 1, 50)) for height in (2, -2, 2.2, -2.3, 2.5)]
    demos = tuple(ml.Track((ml.stroke_to_path(LINE, 0, stroke),)) for stroke in strokes)
    fit = ml.fit(ml.FloorScenario(LINE, demos), method="d-icrl")
    assert fit.region[fit.model.ground.pixel_under(np.array([[5.0, 5.0], [4.0, 5.5], [6.0, 4.5]]))].all()
    assert not fit.region[fit.model.ground.pixel_under(np.concatenate(strokes))].any()
    walked = np.concatenate([track.paths[0].points for track in fit.play(50)])
    assert np.linalg.norm(walked - (5, 5), axis=1).min() > 0.7
    assert len(np.unique(walked[:, 0].round(2))) > 200, "they move on the floor, not on the lattice"


def test_steps_do_not_depend_on_how_fast_the_hand_moved():
    even = np.linspace(0, 1, 400)
    steady, hesitant = (ml.stroke_to_path(LINE, 0, arc(2, t)) for t in (even[::7], np.repeat(even**3, 2)))
    assert steady.headings == hesitant.headings
    assert np.array(steady.points) == pytest.approx(np.array(hesitant.points), abs=0.01)


@given(st.lists(points, max_size=6))
def test_any_stroke_becomes_possible_steps_of_one_stride(stroke):
    path = ml.stroke_to_path(LINE, 0, stroke)
    assert ml.Track((path,)).why_impossible(LINE) is None
    lengths = np.linalg.norm(np.diff(np.reshape(path.points, (-1, 2)), axis=0), axis=1)
    whole = lengths[:-1] if LINE.finishes(0, path) else lengths
    assert whole == pytest.approx(0.625, abs=0.005) and (lengths < 0.63).all()


def test_a_line_between_two_headings_uses_both():
    path = ml.stroke_to_path(LINE, 0, [(0, 0), (9.5, 3.0)])
    across, down = DIRECTIONS[list(path.headings)].sum(axis=0)
    assert down / across == pytest.approx(3.0 / 9.5, abs=0.04)


@given(points)
def test_bumps_sum_to_one_and_the_lattice_reads_a_plane_exactly(point):
    assert Gaussians(LINE).at(np.array([point]))[1].sum() == pytest.approx(1)
    lattice = Lattice(LINE, 0, 1.5, 0.9)
    numbers, weights = lattice.around(np.array([point]))
    if numbers.min() >= 0:
        assert weights[0] @ lattice.nodes[numbers[0]] == pytest.approx(point, abs=1e-6)


def test_the_gradient_matches_finite_differences():
    scenario = ml.load("floor")
    problem = FloorModel(scenario.with_demos(scenario.demos[:3]).with_settings(method="m-mdce"))
    loss = Loss(problem.problem(0, []))
    weights, direction = np.random.default_rng(0).normal(size=(2, problem.weight_counts[0]))
    slope = (loss.at(weights + 1e-5 * direction).loss - loss.at(weights - 1e-5 * direction).loss) / 2e-5
    assert loss.at(weights).gradient @ direction == pytest.approx(slope, rel=1e-4)


def test_experts_go_round_a_thin_solid_wall():
    floor = LINE.replace(obstacles=(WALL,))
    scenario = ml.FloorScenario(
        floor, truth=ml.FloorTruth((ml.Obstacle((2.0, 1.0), 0.5),)), settings=ml.Settings(gamma=0.99)
    )
    for track in ml.demonstrate(scenario, 20).demos:
        walked = np.array(track.paths[0].points)
        assert floor.has_arrived(0, walked[-1]) and not WALL.crossed(walked[:-1], walked[1:]).any()


@pytest.mark.parametrize("share", [0.5, 0.8, 1.0])
def test_rewards_lead_round_what_one_stroke_went_round_even_if_it_stops_short(share):
    stroke = ml.Track((ml.stroke_to_path(LINE, 0, arc(2.0, np.linspace(0, share, 30))),))
    paths = [each.paths[0] for each in ml.fit(ml.FloorScenario(LINE, (stroke,)), method="m-mdce").play(200)]
    assert all(LINE.finishes(0, path) for path in paths)
    assert np.mean([inside_any([ml.Obstacle((4.0, 5.0), 1.0)], np.array(path.points)).any() for path in paths]) <= 0.05


@pytest.mark.parametrize("blocks", [[(6.0, 8.0)], [(3.5, 3.0), (7.5, 5.0)]])
def test_there_is_no_way_between_a_solid_and_what_it_touches(blocks):
    floor = LINE.replace(obstacles=tuple(ml.Obstacle((5.0, y), size=(0.25, height)) for y, height in blocks))
    on_the_seams = np.array([(4.7, 10.0), (4.7, 5.0), (5.3, 10.0), (5.3, 5.0)])
    assert (np.sign(floor.landings(on_the_seams)[..., 0] - 5) == np.sign(on_the_seams[:, :1] - 5)).all()
    along_its_side = ml.stroke_to_path(floor, 0, [(1, 5), (4.875, 8), (4.875, 1.5), (9, 1.5)])
    assert ml.Track((along_its_side,)).why_impossible(floor) is None


def test_a_new_solid_sets_aside_the_tracks_through_it():
    scenario = ml.FloorScenario(LINE, (ml.Track((ml.stroke_to_path(LINE, 0, [(1, 5), (9, 5)]),)),))
    walled = scenario.with_world(LINE.replace(obstacles=(WALL,)))
    assert walled.demos[0].set_aside and walled.with_world(LINE) == scenario
    assert ml.loads(dumps(walled)) == walled


def test_settings_that_a_floor_lacks_are_refused():
    with pytest.raises(ml.LabError, match="independent coupling only"):
        ml.fit(ml.load("floor"), coupling="joint")


def test_a_stroke_that_hugs_a_corner_is_kept():
    floor = LINE.replace(obstacles=(ml.Obstacle((5.0, 4.0), size=(2.0, 4.0)),))
    path = ml.stroke_to_path(floor, 0, [(1, 5), (3.98, 5), (3.98, 6.02), (6.02, 6.02), (6.02, 5), (9, 5)])
    assert floor.is_stopped(np.array(path.points[:-1]), np.array(path.points[1:])).any()
    assert ml.Track((path,)).why_impossible(floor) is None


@given(st.floats(0, 1))
def test_a_stroke_that_ends_in_the_goal_has_arrived(start):
    assert LINE.finishes(0, ml.stroke_to_path(LINE, 0, [(start, 5.0), (8.45, 5.0)]))
