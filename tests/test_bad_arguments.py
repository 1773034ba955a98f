"""A wrong argument from Python is a LabError that says what is wanted, and a right one in another type is taken."""

import numpy as np
import pytest
from helpers import grid

import mairl_lab as ml
from mairl_lab.environment import parallel_env
from mairl_lab.files.scenarios import dumps

WORLD = ml.World(["...", ".#."], [ml.Agent((0, 0), (0, 2))])
SCENARIO = ml.demonstrate(ml.Scenario(WORLD, truth=ml.Truth([ml.Reward(step=-2.0)])), 3)
WALKERS = [ml.Walker((1, 5), (9, 5), 0.6)]
FLOOR = ml.Floor((10, 10), WALKERS)
ON_A_FLOOR = ml.FloorScenario(FLOOR, [ml.Track([ml.stroke_to_path(FLOOR, 0, [(1, 5), (9, 5)])])])


@pytest.fixture(scope="module", params=["m-mdce", "d-icrl"])
def fits(request):
    return [ml.fit(scenario, method=request.param, iterations=1) for scenario in (SCENARIO, ON_A_FLOOR)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ml.Agent((0, 0), [(0, 1), (0, 2)]), r"goal must be two whole numbers, or None, not \[\(0, 1\)"),
        (lambda: ml.Agent((0.5, 0), None), "start must be two whole numbers"),
        (lambda: ml.World(["..."], [[(0, 0), (0, 2)]]), "agents must be a list in which each is an ml.Agent"),
        (lambda: ml.World("...", WORLD.agents), "map must be a list"),
        (lambda: WORLD.replace(slip="high"), "slip must be a number"),
        (lambda: WORLD.replace(slipp=0.1), "no 'slipp'"),
        (lambda: ml.Walker((1, 5), [(9, 5)], 0.6), "goal must be two numbers"),
        (lambda: ml.Floor("grid", (10, 10), WALKERS), "only kind is 'floor'"),
        (lambda: ml.Scenario(FLOOR), "world must be an ml.World"),
        (lambda: ml.Scenario(WORLD, ON_A_FLOOR.demos), "each is an ml.Demo"),
        (lambda: ml.Settings(gamma="high"), "gamma must be a number above 0"),
        (lambda: ml.fit("crossing"), "read one with ml.load"),
        (lambda: ml.fit(SCENARIO, extra_features=[len]), "extra_features must be a dict"),
        (lambda: ml.demonstrate(WORLD), "ml.Scenario"),
        (lambda: ml.demonstrate(SCENARIO, 2.5), "count must be a whole number"),
        (lambda: ml.follow_routes(WORLD, [(0, 0), (0, 1)]), "routes must be a list in which each is a list"),
        (lambda: ml.load(SCENARIO), "name of a file"),
        (lambda: ml.loads({"format": 1}), "text of a scenario file"),
        (lambda: ml.loads("demo,step", "log.csv"), "not a scenario; read demos with"),
        (lambda: ml.load_demos("log.csv", SCENARIO), "name of a file"),
        (lambda: ml.save(SCENARIO, "no/such/folder/mine.json"), "cannot write"),
        (lambda: ml.merge([]), "one or more scenarios"),
        (lambda: parallel_env(WORLD), "takes a scenario"),
        (lambda: parallel_env(SCENARIO, render_mode="video"), "ansi, rgb_array, human"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(ml.LabError, match=message):
        call()


def test_a_result_refuses_wrong_arguments_and_is_not_a_scenario(fits, tmp_path):
    on_grid, on_floor = fits
    for call, message in [
        (lambda: on_grid.play(start=[(9, 9)]), r"\[9, 9\] is off the map"),
        (lambda: on_grid.play(start=[(1, 1)]), "is a wall"),
        (lambda: on_grid.play(start=(0, 1)), "start must be a list in which each is two whole numbers"),
        (lambda: on_grid.play(start=[(0, 0), (0, 1)]), "one cell for each"),
        (lambda: on_grid.play(seed=-1), "seed must be"),
        (lambda: on_grid.what_if(SCENARIO), "world must be an ml.World"),
        (lambda: on_floor.play(start=[(11, 5)]), "off the floor"),
        (lambda: on_floor.play(count=-1), "count must be"),
        (lambda: on_floor.what_if(WORLD), "world must be an ml.Floor"),
        (lambda: ml.save(on_grid, tmp_path / "mine.json"), r"pass its \.scenario"),
        (lambda: ml.save_demos(on_floor, tmp_path / "mine.csv"), r"pass its \.scenario"),
    ]:
        with pytest.raises(ml.LabError, match=message):
            call()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_start_may_be_lists_or_an_array(fits, kind):
    assert [fit.play(2, 0, kind([[1, 0]])) for fit in fits] == [fit.play(2, 0, ((1, 0),)) for fit in fits]
    assert fits[0].play(start=kind([[1, 0]]))[0].cells[0] == ((1, 0),)


def test_numpys_types_are_taken_and_saved_as_pythons():
    world = ml.World((np.str_("..."),), [ml.Agent(np.array([0.0, 0.0]), (np.int64(0), 2))], slip=np.float32(0.5))
    assert ml.loads(dumps(ml.Scenario(world))).world == grid(1, 3, [(0, 0), (0, 2)], slip=0.5)


def test_a_floor_needs_no_kind_and_may_still_name_it():
    assert FLOOR == ml.Floor("floor", (10, 10), WALKERS) == ml.Floor(kind="floor", size=(10, 10), agents=WALKERS)
    written = dumps(ON_A_FLOOR)
    assert '{"kind": "floor", "size"' in written and ml.loads(written.replace('"kind": "floor", ', "")) == ON_A_FLOOR
