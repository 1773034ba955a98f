"""Episodes as arrays, against the plain step rule."""

from types import SimpleNamespace

import numpy as np
from helpers import wandering, worlds
from hypothesis import given
from hypothesis import strategies as st

import mairl_lab as ml
from mairl_lab.worlds.grid import rules
from mairl_lab.worlds.grid.episodes import NO_ACTION, advance, as_demos, numbered
from mairl_lab.worlds.grid.features import events_in

SEEDS = st.integers(0, 99)


@given(worlds(), SEEDS)
def test_advancing_many_episodes_is_the_step_rule(world, seed):
    demos = wandering(world, 4, seed)
    here, actions, _ = numbered(world, demos).steps
    rolls = np.random.default_rng(seed).random(here.shape)
    there, befallen = advance(world, here, actions, rolls)
    for row, (cells, named, _) in enumerate(step for demo in demos for step in demo.steps()):
        outcome = rules.sample(world, cells, named, SimpleNamespace(random=iter(rolls[row]).__next__))
        assert there[row].tolist() == world.numbered(outcome.cells)
        for n, bits in enumerate(befallen[row]):
            assert bits == sum(happened << bit for bit, happened in enumerate(events_in(world, outcome, n)))


@given(worlds(), SEEDS)
def test_demos_come_back_from_their_numbers(world, seed):
    demos = [*wandering(world, 2, seed), ml.Demo((world.starts,), ()), *wandering(world, 1, seed, steps=2)]
    episodes = numbered(world, demos)
    assert episodes.demos(world) == demos
    assert list(map(hash, episodes.demos(world))) == list(map(hash, demos))
    assert episodes.times.tolist() == [t for demo in demos for t in range(demo.length)]
    assert episodes.beginnings.tolist() == [world.numbered(demo.cells[0]) for demo in demos]

    cells, actions = np.zeros((7, 4, len(world.agents)), int), np.full((6, 4, len(world.agents)), NO_ACTION)
    for e, demo in enumerate(demos):
        cells[: demo.length + 1, e], actions[: demo.length, e], _ = numbered(world, [demo])
    assert as_demos(world, cells, actions, episodes.lengths) == [demo.replace(generated=True) for demo in demos]
