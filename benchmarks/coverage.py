"""How often 90% intervals hold a planted truth, for two agents on 4 × 4 with a fresh reward and demos in each case."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from joblib import Parallel, delayed

import mairl_lab as ml
from mairl_lab.methods.results.posterior import margin
from mairl_lab.study.validation import bootstrap

from .common import table

NAMED = ("step", "bump", "near")
CASES, BOOTSTRAP_CASES, RESAMPLES = 200, 50, 50
WORLD = ml.World(("....",) * 4, (ml.Agent((3, 0), (0, 3)), ml.Agent((3, 3), (0, 0))))


def main() -> None:
    header = ("Intervals", "Demos", "`step`", "`bump`", "`near`", "A cell", "A cell against its neighbours", "`near` ±")
    table(header, _rows())


def planted(seed: int, demos: int) -> Any:
    """Three cells are costly. A bump may cost far more than the prior expects."""
    rng = np.random.default_rng(seed)

    def reward() -> ml.Reward:
        cells = np.zeros(16)
        cells[rng.choice([1, 2, *range(4, 12), 13, 14], 3, replace=False)] = rng.uniform(-4, -1, 3)
        rows = tuple(map(tuple, cells.reshape(4, 4).tolist()))
        return ml.Reward(rows, rng.uniform(-3, -1), rng.uniform(-8, 0), rng.uniform(-2, 0))

    return ml.demonstrate(ml.Scenario(WORLD, truth=ml.Truth((reward(), reward()))), demos, seed)


def hessian_case(seed: int, demos: int) -> list[float]:
    """Agent 1's: whether each named weight is covered, the shares of cells that are, and the margin of `near`."""
    scenario = planted(seed, demos)
    agent, truth = ml.fit(scenario).agents[0], _truth(scenario)
    true_cells = np.array(truth.cells)
    padded = np.pad(true_cells, 1, constant_values=np.nan)
    around = np.nanmean([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]], axis=0)
    assert agent.against_neighbours and agent.cell_deviations is not None
    against, deviations = agent.against_neighbours
    return [
        *(agent.intervals[name][0] <= getattr(truth, name) <= agent.intervals[name][1] for name in NAMED),
        float(np.mean(np.abs(agent.cells - true_cells) <= margin() * agent.cell_deviations)),
        np.mean(np.abs(against - (true_cells - around)) <= margin() * deviations),
        agent.intervals["near"][1] - agent.near,
    ]


def bootstrap_case(seed: int, demos: int) -> list[float]:
    scenario = planted(seed, demos)
    found, truth = bootstrap(scenario, RESAMPLES), _truth(scenario)
    (low, high), named = found.maps["Agent 1"], found.rows[: len(NAMED)]
    covered = [low <= getattr(truth, name) <= high for _, name, *_, low, high in named]
    return [*covered, float(np.mean((low <= truth.cells) & (truth.cells <= high))), np.nan, named[2][-1] - named[2][-3]]


def _truth(scenario: ml.Scenario) -> ml.Reward:
    assert scenario.truth
    return scenario.truth.rewards[0]


def _rows() -> Iterator[tuple[object, ...]]:
    plans = {
        "Hessian": (hessian_case, CASES, (5, 20, 200)),
        "`bootstrap`": (bootstrap_case, BOOTSTRAP_CASES, (10, 20, 200)),
    }
    for name, (case, cases, counts) in plans.items():
        for demos in counts:
            found = np.array(Parallel(-1)(delayed(case)(seed, demos) for seed in range(cases)), float)
            figures = [*found[:, :-1].mean(axis=0), np.median(found[:, -1])]
            yield name, demos, *("" if np.isnan(figure) else f"{figure:.2f}" for figure in figures)
