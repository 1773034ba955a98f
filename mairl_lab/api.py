"""Fitting, for scripts and notebooks."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from .core.budget import check_affordable
from .core.scenario import Scenario

if TYPE_CHECKING:
    from .core.features import FeatureFunction


def steps(
    scenario: Scenario, *, extra_features: "Mapping[str, FeatureFunction] | None" = None, **settings: Any
) -> Iterator[Any]:
    """Learn one snapshot at a time. Keywords override the scenario's settings."""
    scenario = scenario.with_settings(**settings)
    check_affordable(scenario)
    scenario.check_has_demos()
    # Imported here so that a page can draw, and a bad file be refused, before numba loads.
    from .learn import mdce

    return mdce.learn(scenario, extra_features)


def fit(scenario: Scenario, **options: Any) -> Any:
    """Learn to the end, and return the last snapshot of `steps`."""
    return deque(steps(scenario, **options), maxlen=1)[0]
