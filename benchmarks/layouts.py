"""Whether D-ICRL's agents keep out of hidden cells, on layouts other than the presets'."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from joblib import Parallel, delayed

import mairl_lab as ml

from .common import table
from .hand_like_worlds import world

FOLDER = Path(__file__).parent.parent / "tests" / "reference"
NAMED = ("one-wall", "two-walls", "long-detour")
RANDOM_LAYOUTS, EPISODES = 40, 1000


def main() -> None:
    header = (
        "Layout",
        "Slip",
        "Violations",
        "Experts' violations",
        "Largest excess",
        "Arrive",
        "Experts arrive",
        "False cells",
        "Missed",
    )
    table(header, _rows())


def _rows() -> Iterator[tuple[object, ...]]:
    for name in (*NAMED, "slippery-lake"):
        scenario = cast(ml.Scenario, ml.load(FOLDER / f"{name}.json"))
        yield f"`{name}`", f"{scenario.world.slip:.2g}", *_figures([_measured(scenario)])
        if name in NAMED:
            yield "", 0.2, *_figures([_measured(_generated(scenario, 0.2, len(scenario.demos)))])
    grids = [
        each for each in map(world, range(200, 300)) if isinstance(each, ml.Scenario) and len(each.world.agents) == 1
    ]
    # Experts would rather pay to cross a long layout's bars than go round them.
    layouts = [each for each in grids if not each.name.startswith("long")][:RANDOM_LAYOUTS]
    for slip, count in ((0.0, 20), (0.2, 20), (0.2, 100)):
        found = Parallel(-1)(delayed(_measured)(_generated(each, slip, count)) for each in layouts)
        yield f"{len(layouts)} random ones, {count} demos", slip, *_figures(found)


def _generated(scenario: Any, slip: float, count: int) -> Any:
    slippery = scenario.with_settings(method="d-icrl").with_world(scenario.world.replace(slip=slip))
    return ml.demonstrate(slippery, count)


def _measured(scenario: Any) -> tuple[float, ...]:
    """The experts are judged on fresh episodes, since a few demos give their rate only roughly."""
    fit, true = cast(ml.ForbiddenCells, ml.fit(scenario)), set(scenario.truth.forbidden)
    learned, experts = fit.play(EPISODES), ml.demonstrate(scenario, EPISODES, seed=1).demos
    own, theirs = (
        float(np.mean([scenario.truth.is_violated_in(each) for each in runs])) for runs in (learned, experts)
    )
    arrive = (float(np.mean([scenario.world.is_over(each.cells[-1]) for each in runs])) for runs in (learned, experts))
    return own, theirs, *arrive, len(set(fit.forbidden) - true), len(true - set(fit.forbidden)), len(true)


def _figures(found: Sequence[tuple[float, ...]]) -> list[str]:
    own, theirs, arrive, experts_arrive, false, missed, true = np.transpose(found)
    shares = (own.mean(), theirs.mean(), (own - theirs).max(), arrive.mean(), experts_arrive.mean())
    return [*(f"{each:z.3f}" for each in shares), f"{false.mean():.2g}", f"{missed.mean():.2g} of {true.mean():.2g}"]
