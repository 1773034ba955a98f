"""The seam between the two kinds of world. Everything that differs by kind is reached from here.

Imports are late, so that a page can draw, and a bad file be refused, before numba loads.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from importlib import import_module
from os import PathLike
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .core import budget
from .core.errors import LabError
from .core.scenario import AnyScenario
from .core.settings import ABOUT, Settings
from .floor.world import FloorScenario

if TYPE_CHECKING:
    from .core.features import FeatureFunction
    from .learn.constraints import ConstraintModel
    from .learn.rewards import RewardFit
    from .learn.snapshot import Snapshot

Extra = Mapping[str, "FeatureFunction"]


class Kind(ABC):
    """`modules` names, for each job, the module that does it for this kind.

    "board" draws the world, "m-mdce" and "d-icrl" draw results, "table" turns CSV rows into demos and
    back, "experts" has `soft_player`, and "conduct" reads episodes for the cautions.
    `fixed_settings` are those that this kind gives no choice in.
    """

    name: str
    modules: Mapping[str, str]
    fixed_settings: tuple[str, ...]

    def module(self, job: str) -> ModuleType:
        return import_module(self.modules[job], __package__)

    def learn(self, scenario: AnyScenario, extra: Extra) -> Iterator["Snapshot"]:
        from .learn import dicrl, mdce

        if scenario.settings.method == "d-icrl":
            return dicrl.learn(self.constraint_model(scenario, extra))
        return mdce.learn(self.first_rewards(scenario, extra))

    def check(self, scenario: AnyScenario, extra: Extra) -> None:
        """Refuse what cannot be learned, before any work is done."""
        if not isinstance(extra, Mapping) or not all(map(callable, extra.values())):
            raise LabError("extra_features must be a dict from names to functions of (cells, agent, action)")
        budget.check_affordable(self.cost(scenario))
        scenario.check_has_demos()

    def idle_settings(self, settings: Settings) -> set[str]:
        """Those that make no difference, given the others."""
        idle = {name for name, about in ABOUT.items() if about.method not in (None, settings.method)}
        return idle | {*self.fixed_settings, *(("updates", "step_size") if settings.solver == "likelihood" else ())}

    @abstractmethod
    def cost(self, scenario: AnyScenario) -> budget.Cost: ...

    @abstractmethod
    def first_rewards(self, scenario: AnyScenario, extra: Extra) -> "RewardFit": ...

    @abstractmethod
    def constraint_model(self, scenario: AnyScenario, extra: Extra) -> "ConstraintModel": ...


class GridKind(Kind):
    name = "grid"
    modules = {  # noqa: RUF012
        "board": ".pictures.board",
        "m-mdce": ".pictures.rewards",
        "d-icrl": ".pictures.forbidden",
        "table": ".files.grid_table",
        "experts": ".learn.experts",
        "conduct": ".learn.conduct",
    }
    fixed_settings = ("lattice",)

    def cost(self, scenario: AnyScenario) -> budget.Cost:
        return budget.estimate(scenario)

    def first_rewards(self, scenario: AnyScenario, extra: Extra) -> Any:
        from .learn.grid_rewards import GridRewards
        from .learn.problem import GridProblem

        return GridRewards.before_learning(GridProblem(scenario, extra))

    def constraint_model(self, scenario: AnyScenario, extra: Extra) -> Any:
        from .learn.forbidden import GridModel

        return GridModel(scenario, extra)


class FloorKind(Kind):
    name = "floor"
    modules = {  # noqa: RUF012
        "board": ".floor.board",
        "m-mdce": ".floor.reward_pictures",
        "d-icrl": ".floor.region_pictures",
        "table": ".floor.table",
        "experts": ".floor.experts",
        "conduct": ".floor.conduct",
    }
    fixed_settings = ("solver", "features", "coupling", "updates", "step_size")

    def check(self, scenario: AnyScenario, extra: Extra) -> None:
        settings = scenario.settings
        if extra or (settings.solver, settings.features, settings.coupling or "independent") != _ON_A_FLOOR:
            raise LabError("a floor has its own smooth features, the likelihood solver and independent coupling only")
        super().check(scenario, extra)

    def cost(self, scenario: AnyScenario) -> budget.Cost:
        floor, agents = scenario.world, len(scenario.world.agents)
        nodes = math.prod(math.ceil(side / floor.step_length * scenario.settings.lattice) + 1 for side in floor.size)
        copies = budget.learner_count(scenario) if scenario.settings.method == "d-icrl" else 1
        steps = sum(demo.length for demo in scenario.used_demos)
        # Tables take 1.6 kB for each state that is kept, and four times that while they are made.
        size = budget.BASE_BYTES + 1600 * (agents * (copies * nodes + steps) + 4 * (agents * nodes + steps))
        size += 150 * agents * sum(demo.length + 1 for demo in scenario.demos)  # the points, of those left out too
        return budget.Cost(nodes + steps, size, "a longer stride, a coarser lattice or fewer demos")

    def first_rewards(self, scenario: AnyScenario, extra: Extra) -> Any:
        from .floor.fits import FloorProblem, FloorRewards

        return FloorRewards.before_learning(FloorProblem(scenario))

    def constraint_model(self, scenario: AnyScenario, extra: Extra) -> Any:
        from .floor.regions import FloorModel

        return FloorModel(scenario)


_ON_A_FLOOR = ("likelihood", "cell", "independent")
GRID, FLOOR = GridKind(), FloorKind()


def kind_of(scenario: AnyScenario) -> Kind:
    return FLOOR if isinstance(as_scenario(scenario), FloorScenario) else GRID


def as_scenario(given: Any) -> AnyScenario:
    """The argument itself, or an error that says how to get a scenario from what was given."""
    if isinstance(given, AnyScenario):
        return given
    if isinstance(getattr(given, "scenario", None), AnyScenario):
        cure = "pass its .scenario"
    elif isinstance(given, str | PathLike):
        cure = "read one with ml.load"
    else:
        cure = "build one with ml.Scenario(world, demos), or read one with ml.load"
    raise LabError(f"this takes a scenario, not {given!r:.70}; {cure}")


def artist(scenario: AnyScenario) -> ModuleType:
    """The module that draws this scenario's results. Each has VIEWS, blank_sheet, extent and sheet."""
    return kind_of(scenario).module(scenario.settings.method)
