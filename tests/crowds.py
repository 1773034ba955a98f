"""Scenarios with many agents."""

from functools import cache

import numpy as np

import mairl_lab as ml
from mairl_lab.worlds.grid import edits


def crowd(agents, rows=8, cols=8):
    world = ml.World(("." * cols,) * rows, (ml.Agent((rows - 1, 0), (0, cols - 1)),))
    for _ in range(agents - 1):
        world = edits.add_agent(world)
    return world


@cache
def shown_crowd(agents, rows=8, cols=8):
    """With demos of experts who plan alone."""
    costs = np.where(np.random.default_rng(0).random((rows, cols)) < 0.12, -4.0, 0.0)
    truth = ml.Truth((ml.Reward(costs.tolist(), step=-2.0, bump=-3.0),) * agents, coupling="independent")
    scenario = ml.Scenario(crowd(agents, rows, cols), truth=truth, name=f"{agents} agents")
    return ml.demonstrate(scenario.with_settings(coupling="independent"), 10)
