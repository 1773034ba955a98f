"""Running a method, for scripts and notebooks."""

from collections import deque
from collections.abc import Iterator

from ..worlds import AnyScenario, OwnFeatures, as_scenario
from .dicrl.floor import AvoidedRegion
from .dicrl.grid import ForbiddenCells
from .method import method_of
from .results.floor import FloorRewards
from .results.grid import GridPolicies, GridRewards
from .results.result import Result

AnyResult = GridRewards | GridPolicies | FloorRewards | ForbiddenCells | AvoidedRegion | Result
"""Which it is depends on the method and the kind of world. They are spelt out for an editor's completions."""


def steps(
    scenario: AnyScenario, *, extra_features: OwnFeatures | None = None, **settings: object
) -> Iterator[AnyResult]:
    """Learn as `fit` does, and yield each snapshot on the way, from before learning."""
    scenario = as_scenario(scenario).with_settings(**settings)
    if extra_features and scenario.resolved.coupling == "pairwise" and scenario.settings.coupling != "pairwise":
        scenario = scenario.with_settings(coupling="joint")  # such features see every agent's cell
    method_of(scenario).check(scenario, extra_features or {})
    return method_of(scenario).steps(scenario, extra_features or {})


def fit(scenario: AnyScenario, *, extra_features: OwnFeatures | None = None, **settings: object) -> AnyResult:
    """Learn from the scenario's demos, and return the result.

    Keywords override its `Settings`. `method` may be a name, such as "d-icrl", or a `Method` of your own.
    `extra_features` maps names to functions of (every agent's cell, this agent's index, its action).
    """
    return deque(steps(scenario, extra_features=extra_features, **settings), maxlen=1)[0]
