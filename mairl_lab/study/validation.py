"""How good an answer is when no truth is known: demos held out of the fit, and the bootstrap."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import api
from ..core.arrays import Floats
from ..core.errors import LabError
from ..core.scenario import AnyScenario

FEWEST_TO_HOLD_OUT, FEWEST_TO_RESAMPLE = 5, 10

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class HeldOut:
    """Agreement by agent: on the demos that each fit saw, and on those that it did not."""

    seen: list[float]
    unseen: list[float]


@dataclass(frozen=True)
class Intervals:
    """The middle `level` of refits to resampled demos. `low` and `high` are by the fit's own names."""

    fit: Any
    level: float
    weights: tuple[Floats, Floats]
    maps: dict[str, tuple[Floats, Floats]]

    @property
    def rows(self) -> list[tuple[Any, ...]]:
        """(owner, feature, place, action, weight, low, high) for every weight."""
        return [
            (*row, *ends)
            for row, *ends in zip(self.fit.weight_rows(), *(e.tolist() for e in self.weights), strict=True)
        ]

    @property
    def table(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.rows, columns=INTERVAL_COLUMNS)


INTERVAL_COLUMNS = ["owner", "feature", "place", "action", "weight", "low", "high"]


def held_out(scenario: AnyScenario, folds: int = 5, progress: Progress | None = None, **options: Any) -> HeldOut:
    """Cross-validation: each demo is judged by a fit that did not see it. `options` go to `fit`."""
    demos = _enough(scenario, max(FEWEST_TO_HOLD_OUT, folds), "hold some out")
    if folds < 2:
        raise LabError("holding demos out takes at least 2 folds")
    fold_of = np.random.default_rng(scenario.settings.seed).permutation(len(demos)) % folds
    sums = []
    for fold in range(folds):
        unseen, seen = ([d for d, f in zip(demos, fold_of, strict=True) if (f == fold) == out] for out in (True, False))
        fit = api.fit(scenario.with_demos(seen), **options)
        sums.append([fit.log_chances(seen), fit.log_chances(unseen)])
        if progress:
            progress(fold + 1, folds)
    total = np.sum(sums, axis=0)
    return HeldOut(*np.exp(total[:, :, 0] / np.where(total[:, :, 1] > 0, total[:, :, 1], np.nan)).tolist())


def bootstrap(
    scenario: AnyScenario, resamples: int = 100, level: float = 0.9, progress: Progress | None = None, **options: Any
) -> Intervals:
    """Refit to demos drawn with replacement, each keeping its place in the deal. `options` go to `fit`."""
    demos = _enough(scenario, FEWEST_TO_RESAMPLE, "resample them")
    if resamples < 2 or not 0 < level < 1:
        raise LabError("a bootstrap takes at least 2 resamples, and a level between 0 and 1")
    fit, rng = api.fit(scenario, **options), np.random.default_rng(scenario.settings.seed)
    weights, maps = [], []
    for number in range(resamples):
        drawn = [
            demos[i].replace(learner=d.learner)
            for i, d in zip(rng.integers(len(demos), size=len(demos)), demos, strict=True)
        ]
        refit = api.fit(scenario.with_demos(drawn), **options)
        weights.append(np.array([row[-1] for row in refit.weight_rows()], np.float32))
        maps.append(refit.maps)
        if progress:
            progress(number + 1, resamples)

    def ends(samples: Sequence[Any]) -> tuple[Floats, Floats]:
        low, high = np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=0)
        return low, high

    return Intervals(fit, level, ends(weights), {name: ends([each[name] for each in maps]) for name in fit.maps})


def _enough(scenario: AnyScenario, fewest: int, purpose: str) -> tuple[Any, ...]:
    if (count := len(scenario.used_demos)) < fewest:
        raise LabError(
            f"too few demos to {purpose}: there {'is' if count == 1 else 'are'} {count}, and it takes {fewest}"
        )
    return scenario.used_demos
