"""How good an answer is when no truth is known: demos held out of the fit, and intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import api
from ..core.arrays import Floats
from ..core.errors import LabError
from ..core.scenario import AnyScenario
from ..learn.network import without_loose_links
from ..learn.posterior import LEVEL, margin
from ..learn.rewards import RewardFit
from ..learn.snapshot import Snapshot

FEWEST_TO_HOLD_OUT, FEWEST_TO_RESAMPLE = 5, 10

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class HeldOut:
    """Agreement by agent: on the demos that each fit saw, and on those that it did not."""

    seen: list[float]
    unseen: list[float]


@dataclass(frozen=True)
class Intervals:
    """The low and the high ends, at `level`, of a fit's `weight_rows` and of its `maps`.

    With no `resamples` they are from the Hessian. Then a world too large for the whole of it has no maps, and NaN for
    all but the named weights.
    """

    fit: Any
    level: float
    weights: tuple[Floats, Floats]
    maps: dict[str, tuple[Floats, Floats]]
    resamples: int = 0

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
        fit = api.fit(without_loose_links(scenario.with_demos(seen)), **options)
        sums.append([fit.log_chances(seen), fit.log_chances(unseen)])
        if progress:
            progress(fold + 1, folds)
    total = np.sum(sums, axis=0)
    return HeldOut(*np.exp(total[:, :, 0] / np.where(total[:, :, 1] > 0, total[:, :, 1], np.nan)).tolist())


def intervals(fit: Snapshot, level: float = LEVEL) -> Intervals:
    """From the Hessian of a `likelihood` fit: at once, and from any number of demos."""
    if not 0 < level < 1:
        raise LabError("the level of an interval is between 0 and 1")
    if not isinstance(fit, RewardFit) or not fit.posteriors:
        raise LabError("intervals from the Hessian are for a finished fit by the likelihood solver; use bootstrap")
    weights = np.array([row[-1] for row in fit.weight_rows()])
    by_agent = [margin(level) * fit.row_deviations(n) for n in fit.problem.agents]
    ends = weights + np.array([[-1], [1]]) * np.concatenate(by_agent)
    for first, named in zip(np.cumsum([0, *map(len, by_agent)]), fit.uncertain_weights, strict=False):
        for row, weight in enumerate(named.values(), first):  # an agent's rows begin with its named weights
            ends[:, row] = weight.interval(level)
    maps = {
        name: (values - margin(level) * deviations, values + margin(level) * deviations)
        for n, (name, values) in enumerate(fit.maps.items())
        if (deviations := fit.map_deviations(n)) is not None
    }
    return Intervals(fit, level, (ends[0], ends[1]), maps)


def bootstrap(
    scenario: AnyScenario, resamples: int = 100, level: float = LEVEL, progress: Progress | None = None, **options: Any
) -> Intervals:
    """Refit to demos drawn with replacement, each keeping its place in the deal. `options` go to `fit`.

    Refits show how much the answer depends on which demos were drawn, but they all share the prior's pull towards 0,
    and alone would miss the truth too often. So where the Hessian gives an interval, the ends reach at least as far.
    """
    demos = _enough(scenario, FEWEST_TO_RESAMPLE, "resample them")
    if resamples < 2 or not 0 < level < 1:
        raise LabError("a bootstrap takes at least 2 resamples, and a level between 0 and 1")
    fit, rng = api.fit(scenario, **options), np.random.default_rng(scenario.settings.seed)
    weights, maps, options = [], [], options | {"gamma": fit.scenario.resolved.gamma}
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

    nowhere = (np.array(np.nan), np.array(np.nan))
    known = intervals(fit, level) if getattr(fit, "posteriors", None) else Intervals(fit, level, nowhere, {})

    def ends(samples: Sequence[Any], at_least: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
        low, high = np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=0)
        return np.fmin(low, at_least[0]), np.fmax(high, at_least[1])

    by_map = {name: ends([each[name] for each in maps], known.maps.get(name, nowhere)) for name in fit.maps}
    return Intervals(fit, level, ends(weights, known.weights), by_map, resamples)


def _enough(scenario: AnyScenario, fewest: int, purpose: str) -> tuple[Any, ...]:
    if (count := len(scenario.used_demos)) < fewest:
        raise LabError(
            f"too few demos to {purpose}: there {'is' if count == 1 else 'are'} {count}, and it takes {fewest}"
        )
    return scenario.used_demos
