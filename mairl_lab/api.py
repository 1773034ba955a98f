"""Fitting and generating, for scripts and notebooks."""

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .core.budget import check_affordable
from .core.errors import LabError
from .core.scenario import AnyScenario, Truth
from .core.settings import Settings
from .kinds import GRID, Extra, kind_of

if TYPE_CHECKING:
    from .learn.nash import NashEquilibrium

MAX_GENERATED = 10_000


def steps(scenario: AnyScenario, *, extra_features: Extra | None = None, **settings: Any) -> Iterator[Any]:
    """Learn one snapshot at a time. Keywords override the scenario's settings."""
    scenario = scenario.with_settings(**settings)
    kind_of(scenario).check(scenario, extra_features or {})
    return kind_of(scenario).learn(scenario, extra_features or {})


def fit(scenario: AnyScenario, **options: Any) -> Any:
    """Learn to the end, and return the last snapshot of `steps`."""
    return deque(steps(scenario, **options), maxlen=1)[0]


def demonstrate(
    scenario: AnyScenario, count: int = 100, seed: int = 0, experts: str = "soft", equilibrium: int = 1
) -> AnyScenario:
    """The scenario with generated demos in place of its own.

    Soft experts follow its truth. Nash experts play the `equilibrium`-th of `nash_equilibria`, from 1.
    The truth notes which it was, so that a fit is scored against the experts who made its demos.
    """
    if not 1 <= count <= MAX_GENERATED or seed < 0:
        raise LabError(f"the count must be from 1 to {MAX_GENERATED:,}, and the seed a whole number from 0")
    if experts == "nash":
        found = nash_equilibria(scenario)
        if not 1 <= equilibrium <= len(found):
            raise LabError(f"the start has {len(found)} equilibria, so choose from 1 to {len(found)}")
        truth = scenario.truth and scenario.truth.replace(equilibrium=equilibrium)
        return scenario.replace(demos=found[equilibrium - 1].play(count, seed), truth=truth)
    if experts != "soft":
        raise LabError(f"experts must be soft or nash, not {experts!r}")
    kind = kind_of(scenario)
    check_affordable(kind.cost(scenario.replace(demos=(), settings=Settings(coupling="independent"))))
    truth = scenario.truth.replace(equilibrium=None) if isinstance(scenario.truth, Truth) else scenario.truth
    return scenario.replace(demos=kind.module("experts").soft_demos(scenario, count, seed), truth=truth)


def nash_equilibria(scenario: AnyScenario) -> list["NashEquilibrium"]:
    """Two agents' equilibria at the start: for the true rewards, or without them for Hu and Wellman's pay."""
    if kind_of(scenario) is not GRID:
        raise LabError("Nash experts need a grid: on a floor, agents do not meet. Use soft experts")
    from .learn import nash

    return nash.equilibria(scenario)
