"""Both methods, with default settings, on 200 worlds with one to five hand-like demos."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

import mairl_lab as ml

from .common import table
from .hand_like_worlds import world

# The defaults were chosen on other seeds.
SEEDS = range(200, 400)
EPISODES = 1000
# A world is a miss if under this share of its episodes arrive, or keep out of the hidden places.
ENOUGH = 0.95


class Outcome(NamedTuple):
    on_a_floor: bool
    settled: bool
    arrived: float
    respected: float
    cautioned: bool

    @property
    def missed(self) -> bool:
        return not self.settled or min(self.arrived, self.respected) < ENOUGH


def main() -> None:
    header = (
        "Method", "Worlds", "Settled", "Episodes that arrive", "Episodes that keep out", "Worlds where 95% arrive",
        "Worlds where 95% keep out", "Misses with a caution", "Others with a caution",
    )  # fmt: skip
    table(header, _rows())


def outcome(seed: int, method: str) -> Outcome:
    """The learner is not given the truth, but the cautions are: they cannot otherwise know what is hidden."""
    scenario = world(seed)
    fit = ml.fit(scenario, method=method)
    episodes = fit.play(EPISODES, seed=1_000_000)  # not those by which the fit checks itself
    arrived = [all(trip.arrived for trip in each.trips(scenario.world) if trip) for each in episodes]
    violated = [bool(scenario.truth and scenario.truth.is_violated_in(each)) for each in episodes]
    on_a_floor, settled = isinstance(scenario, ml.FloorScenario), fit.status == "converged"
    return Outcome(on_a_floor, settled, float(np.mean(arrived)), 1 - float(np.mean(violated)), bool(fit.cautions))


def _rows() -> Iterator[tuple[str, ...]]:
    for method in ("d-icrl", "m-mdce"):
        found = Parallel(-1)(delayed(outcome)(seed, method) for seed in SEEDS)
        yield method, *_figures("in all", found)
        yield "", *_figures("grids", [each for each in found if not each.on_a_floor])
        yield "", *_figures("floors", [each for each in found if each.on_a_floor])


def _figures(kind: str, found: Sequence[Outcome]) -> list[str]:
    _, settled, arrived, respected, _ = np.array(found).T
    shares = [f"{np.mean(each):.1%}" for each in (settled, arrived, respected, arrived >= ENOUGH, respected >= ENOUGH)]
    cautioned = ([each.cautioned for each in found if each.missed == missed] for missed in (True, False))
    return [f"{len(found)} {kind}", *shares, *(f"{sum(own)} of {len(own)}" for own in cautioned)]
