"""D-ICRL on the continuous floor: five seeds on each layout, and the lattice's spacing halved."""

from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import Any

import numpy as np
from joblib import Parallel, delayed

import mairl_lab as ml

from .common import duration, table, timed

# The settings were chosen on the preset and the first two. The last two were not looked at until afterwards.
LAYOUTS: dict[str, list[tuple[tuple[float, float], float]]] = {
    "Triangle": [((3, 4), 1.1), ((7, 4), 1.1), ((5, 7.4), 1.1)],
    "Diagonal": [((5, 5), 1.3), ((2.8, 7), 0.9), ((7.2, 2.8), 0.9)],
    "Column (held out)": [((5, 2.5), 1.0), ((5, 5.2), 0.9), ((5, 7.8), 1.0)],
    "Scattered (held out)": [((2.9, 3.4), 0.9), ((6.2, 4.6), 1.2), ((3.8, 7.2), 1.0)],
}


def main() -> None:
    preset = ml.load("floor")
    header = ("Layout", "Overlap", "Violations", "Experts' violations", "Largest excess", "Converged")
    table(header, _rows(preset))
    ml.fit(preset, iterations=1)
    (seconds, usual), (finer_seconds, finer) = timed(lambda: ml.fit(preset)), timed(lambda: ml.fit(preset, lattice=3))
    shared = (usual.region & finer.region).sum() / (usual.region | finer.region).sum()
    rows = []
    for fit, took in ((usual, seconds), (finer, finer_seconds)):
        overlap, violations = map(fit.scores().get, ("overlap", "violation_rate"))
        rows.append((fit.scenario.settings.lattice, duration(took), f"{overlap:.2f}", f"{violations:.2f}"))
    table(("`lattice`", "Time", "Overlap", "Violations"), rows)
    gap = np.abs(usual.constraints - finer.constraints)
    print(f"\nThe regions overlap by {shared:.2f}. The maps differ by {gap.mean():.3f} on average.")


def _rows(preset: Any) -> Iterator[tuple[str, ...]]:
    truths = {name: ml.FloorTruth(tuple(starmap(ml.Obstacle, discs))) for name, discs in LAYOUTS.items()}
    for name, truth in {"The preset's": preset.truth, **truths}.items():
        runs = Parallel(-1)(delayed(_scores)(preset.replace(truth=truth), seed) for seed in range(5))
        overlap, violations, experts, converged = np.transpose(runs)
        excess = f"{(violations - experts).max():.2f}"
        yield name, _span(overlap), _span(violations), _span(experts), excess, f"{converged.sum():.0f} of 5"


def _scores(scenario: Any, seed: int) -> tuple[float, ...]:
    fit = ml.fit(ml.demonstrate(scenario, 100, seed), seed=seed)
    scores = fit.scores()
    return scores["overlap"], scores["violation_rate"], scores["expert_violation_rate"], fit.status == "converged"


def _span(values: Sequence[float]) -> str:
    return f"{min(values):.2f} to {max(values):.2f}"
