"""Fitting and generating, for scripts and notebooks."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from .core.budget import check_affordable
from .core.demo_limits import STEP_LIMIT, DemoLimit, play_within
from .core.errors import LabError
from .core.scenario import AnyScenario, Truth
from .core.settings import Settings
from .core.values import as_type
from .kinds import GRID, Extra, as_scenario, kind_of

if TYPE_CHECKING:
    from .learn.nash import NashEquilibrium

MAX_GENERATED = 10_000


def steps(scenario: AnyScenario, *, extra_features: Extra | None = None, **settings: Any) -> Iterator[Any]:
    """Learn one snapshot at a time. Keywords override the scenario's settings."""
    scenario = as_scenario(scenario).with_settings(**settings)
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
    return demonstrate_within([STEP_LIMIT], scenario, count, seed, experts, equilibrium)


def demonstrate_within(
    limits: Sequence[DemoLimit], scenario: AnyScenario, count: int, seed: int, experts: str, equilibrium: int
) -> AnyScenario:
    """`demonstrate`, which refuses a count whose demos would pass one of `limits`."""
    kind = kind_of(scenario)
    count, seed = as_type(count, int, "count"), as_type(seed, int, "seed")
    if not 1 <= count <= MAX_GENERATED or seed < 0:
        raise LabError(f"the count must be from 1 to {MAX_GENERATED:,}, and the seed a whole number from 0")
    if experts == "nash":
        number, found = as_type(equilibrium, int, "equilibrium"), nash_equilibria(scenario)
        if not 1 <= number <= len(found):
            raise LabError(f"the start has {len(found)} equilibria, so choose from 1 to {len(found)}")
        play = found[number - 1].play
    elif experts == "soft":
        check_affordable(kind.cost(scenario.replace(demos=(), settings=Settings(coupling="independent"))))
        number, play = None, kind.module("experts").soft_player(scenario)
    else:
        raise LabError(f"experts must be soft or nash, not {experts!r}")
    truth = scenario.truth.replace(equilibrium=number) if isinstance(scenario.truth, Truth) else scenario.truth
    return scenario.replace(demos=play_within(limits, play, count, seed), truth=truth)


def nash_equilibria(scenario: AnyScenario) -> list["NashEquilibrium"]:
    """Two agents' equilibria at the start: for the true rewards, or without them for Hu and Wellman's pay."""
    if kind_of(scenario) is not GRID:
        raise LabError("Nash experts need a grid: on a floor, agents do not meet. Use soft experts")
    from .learn import nash

    return nash.equilibria(scenario)
