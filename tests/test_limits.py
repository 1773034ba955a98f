"""Limits are checked before the work, hold for writing as for reading, and count the demos."""

import re
import tracemalloc

import pytest
from helpers import grid, wandering

import mairl_lab as ml
from mairl_lab.experts.generating import SOFT_EXPERTS, DemoLimit, play_within
from mairl_lab.experts.grid import soft_player
from mairl_lab.files import json_objects, scenarios, text
from mairl_lab.worlds.cost import LIMIT_VARIABLE
from mairl_lab.worlds.grid import budget
from mairl_lab.worlds.grid.play import episode_limit
from mairl_lab.worlds.scenario import LONGEST_MATCHED

# With no goals, every episode runs until it is cut.
CROWD = grid(16, 16, *([(2 * n, 8), None] for n in range(8)))
BUSY = ml.Scenario(CROWD, wandering(CROWD, 100, steps=50)).with_settings(coupling="independent")


@pytest.mark.parametrize(
    "scenario",
    [
        ml.Scenario(grid(1, 128, [(0, 0), (0, 127)]), truth=ml.Truth([ml.Reward(step=-5.0)], gamma=0.999)),
        ml.FloorScenario(
            ml.Floor((10, 10), [ml.Walker((1, 5), (9, 5), 0.6)], stride=0.4),
            truth=ml.FloorTruth([ml.Obstacle((5, 1), 0.5)], gamma=0.1),
        ),
    ],
    ids=["grid", "floor"],
)
def test_a_count_that_is_too_large_is_refused_after_a_small_trial(scenario, monkeypatch):
    play, asked = SOFT_EXPERTS[type(scenario)](scenario), []
    monkeypatch.setitem(SOFT_EXPERTS, type(scenario), lambda _: lambda n, seed: asked.append(n) or play(n, seed))
    with pytest.raises(ml.LabError, match=r"limit of 1,000,000 steps; ask for [\d,]+ or fewer"):
        ml.demonstrate(scenario, 10_000)
    assert 0 < sum(asked) < 200


def test_the_count_that_is_offered_fits_and_trials_change_no_demo():
    play = soft_player(ml.load("crossing"))
    limit = DemoLimit(lambda demo: demo.length, 2000, "2,000 steps")
    with pytest.raises(ml.LabError) as refusal:
        play_within([limit], play, 1000, 0)
    offered = int(re.search(r"ask for (\d+)", str(refusal.value))[1])
    demos = play_within([limit], play, offered, 0)
    assert demos == play(offered, 0) and 1000 < sum(map(limit.size_of, demos)) <= 2000


def test_one_very_long_demo_does_not_set_the_length_of_every_episode():
    world = grid(1, 2, [(0, 0), None], stay=True)
    endless = ml.Demo([[(0, 0)]] * 50_001, [["stay"]] * 50_000)
    assert episode_limit(world, [endless]) == LONGEST_MATCHED


@pytest.mark.parametrize(("save", "name"), [(ml.save, "mine.json"), (ml.save_demos, "mine.csv")])
def test_a_file_is_written_if_and_only_if_it_would_be_read(save, name, tmp_path, monkeypatch):
    scenario, path = ml.load("gw2"), tmp_path / name
    save(scenario, path)
    monkeypatch.setattr(text, "MAX_FILE_BYTES", size := path.stat().st_size)
    save(scenario, path)
    assert len(text.read_bytes(path)) == size
    monkeypatch.setattr(text, "MAX_FILE_BYTES", size - 1)
    for refused in (lambda: save(scenario, path), lambda: text.read_bytes(path)):
        with pytest.raises(ml.LabError, match="over the limit"):
            refused()
    assert path.stat().st_size == size


def test_a_scenario_file_is_given_up_at_the_step_that_passes_the_limit(monkeypatch):
    monkeypatch.setattr(json_objects, "MAX_DEMO_STEPS", 100)
    with pytest.raises(ml.LabError, match="limit of 100 steps"):
        ml.loads(scenarios.dumps(BUSY)[:-999])


def test_reading_a_file_takes_no_more_memory_than_is_estimated_for_its_demos():
    written = scenarios.dumps(BUSY).encode()
    tracemalloc.start()
    try:
        again = ml.loads(written)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert again == BUSY and peak < budget.demo_bytes(BUSY.world, BUSY.demos) < 10 * len(written)
    cells = [cell for demo in again.demos for joint in demo.replace(learner=1).cells for cell in joint]
    assert len(set(map(id, cells))) <= len(CROWD.floor)


def test_the_estimate_counts_demos_and_a_refusal_gives_the_same_figure(monkeypatch):
    many = BUSY.with_demos(BUSY.demos * 100)
    cost = many.cost()
    assert cost.bytes > BUSY.cost().bytes + 200e6
    monkeypatch.setenv(LIMIT_VARIABLE, "0.5")
    with pytest.raises(ml.LabError, match=f"{cost.summary}; the limit is 500 MB. Use fewer demos"):
        ml.fit(many)
