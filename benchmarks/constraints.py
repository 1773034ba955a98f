"""D-ICRL beside its baselines, on fresh demos for each of ten seeds."""

from collections.abc import Iterator

import mairl_lab as ml
from mairl_lab.study.baselines import baselines

from .common import table

SCORES = ("false_positive_rate", "false_negative_rate", "violation_rate", "success_rate")


def main() -> None:
    table(("Demos", "Approach", "False positives", "False negatives", "Violations", "Successes"), _rows())


def _rows() -> Iterator[tuple[str, ...]]:
    hidden = ml.load("hidden-cells")
    slippery = ml.demonstrate(hidden.with_world(hidden.world.replace(slip=0.2)))
    for name, scenario in {"100": hidden, "100, slip 0.2": slippery, "1, 2, 3 and 4": ml.load("hidden-shares")}.items():
        for approach, row in baselines(scenario, 10, fresh_demos=True, jobs=-1, progress=False).summary.iterrows():
            yield name, str(approach), *(f"{row[score]['mean']:.3f} ± {row[score]['std']:.3f}" for score in SCORES)
