"""What the app and the studies ask of the view of any result."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from ...basics import Floats
from ...methods import Result
from ...worlds import FORBIDDEN_COST, AnyScenario, Reward
from ..boards.board import board_of, plain_map
from ..palette import Scale, round_up
from ..picture import MapView, Options, Picture


class View(ABC):
    """`tabs` names the ways of looking at the result, each with its tip. `term` is the glossary's word for its maps."""

    tabs: ClassVar[dict[str, str]]
    term = "reward"

    def __init__(self, fit: Result) -> None:
        self.fit, self.world = fit, fit.scenario.world

    @classmethod
    @abstractmethod
    def blank(cls, scenario: AnyScenario, options: Options) -> Picture:
        """Before anything is learned."""

    @abstractmethod
    def picture(self, tab: str, reach: float, options: Options) -> Picture:
        """With a colour scale that goes at least as far as `reach`."""

    def extent(self, tab: str) -> float:
        """How far the colour scale must reach."""
        return 1.0

    @classmethod
    def true_maps(cls, scenario: AnyScenario) -> list[Floats]:
        """The truth, laid out like the result's `maps`. Empty if there is none for this type of result."""
        if not (truth := scenario.truth):
            return []
        forbidden = board_of(scenario.world).forbidden(scenario.world, truth)
        rewards = truth.rewards or [Reward() for _ in scenario.world.agents if forbidden.any()]
        return [np.where(forbidden, FORBIDDEN_COST, reward.cells or 0.0) for reward in rewards]

    def scale_for(self, arrays: Iterable[Floats]) -> Scale:
        """One scale for maps like the result's, and for their differences."""
        return reward_scale(arrays)

    def map_like(self, index: int, which: str, values: Floats, scale: Scale, caption: str = "") -> MapView:
        """Other `values`, laid out like the result's `index`-th map."""
        return plain_map(self.world, index, f"Agent {index + 1}, {which}", values, scale, which, caption)

    def own_maps(self, which: str, scale: Scale) -> list[MapView]:
        return [self.map_like(i, which, values, scale) for i, values in enumerate(self.fit.maps.values())]

    def beside_rewards(self, which: str, scale: Scale) -> list[MapView]:
        """Its maps, to stand among others on a scale of rewards."""
        return self.own_maps(which, scale)

    def beside_truth(self, true: list[Floats]) -> tuple[Scale, list[MapView]]:
        """A scale for `true_maps`, and the result's own on it."""
        ordinary = [np.where(values == FORBIDDEN_COST, 0, values) for values in true]
        scale = reward_scale([*self.fit.maps.values(), *ordinary])
        return scale, self.beside_rewards("learned", scale)


def reward_scale(arrays: Iterable[Floats]) -> Scale:
    limit = round_up(max((float(np.abs(array).max()) for array in arrays), default=0.0))
    return Scale(-limit, limit)
