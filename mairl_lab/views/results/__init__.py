"""A view for each type of result."""

from ...methods import AvoidedRegion, FloorRewards, ForbiddenCells, GridPolicies, GridRewards, Result, method_of
from ...worlds import AnyScenario
from .constraints import AvoidedRegionView, ForbiddenCellsView
from .floor_rewards import FloorRewardsView
from .grid import GridPoliciesView, GridRewardsView
from .view import View

VIEWS: dict[type, type[View]] = {
    GridRewards: GridRewardsView,
    GridPolicies: GridPoliciesView,
    FloorRewards: FloorRewardsView,
    ForbiddenCells: ForbiddenCellsView,
    AvoidedRegion: AvoidedRegionView,
}


def view_of(fit: Result) -> View:
    return view_type(fit.scenario)(fit)


def view_type(scenario: AnyScenario) -> type[View]:
    """For the type of result that the scenario's method gives. If it gives none here, another's will do for a blank."""
    results = method_of(scenario).results
    result_type = results.get(type(scenario)) or next(iter(results.values()))
    return next(VIEWS[each] for each in result_type.__mro__ if each in VIEWS)
