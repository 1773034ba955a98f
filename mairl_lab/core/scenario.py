"""A whole experiment: a world, demos, settings and, if known, the truth."""

import math
from collections.abc import Iterable
from typing import Any

from .demos import Demo, why_impossible
from .errors import LabError
from .settings import Resolved, Settings
from .values import Value
from .world import Cells, World

MAX_DEMO_STEPS = 1_000_000
MAX_REWARD = 1e6


class Reward(Value):
    """One agent's pay for each cell entered, each step, each bump and each step beside another agent."""

    cells: tuple[tuple[float, ...], ...] = ()
    step: float = 0.0
    bump: float = 0.0
    near: float = 0.0

    def _check(self) -> None:
        for weight in (self.step, self.bump, self.near, *(weight for row in self.cells for weight in row)):
            if math.isnan(weight) or abs(weight) > MAX_REWARD:
                raise LabError(f"a true reward must lie within ±{MAX_REWARD:,.0f}, and {weight} does not")


class Truth(Value):
    """What the experts really want. It is for making experts and for scoring: no learner reads it."""

    rewards: tuple[Reward, ...] = ()
    forbidden: Cells = ()


class Scenario(Value):
    world: World
    demos: tuple[Demo, ...] = ()
    settings: Settings = Settings()
    truth: Truth | None = None
    name: str = "Untitled"

    @property
    def used_demos(self) -> tuple[Demo, ...]:
        return tuple(demo for demo in self.demos if not demo.left_out)

    @property
    def resolved(self) -> Resolved:
        return self.settings.resolved(len(self.used_demos), len(self.world.agents))

    def with_settings(self, **changes: Any) -> "Scenario":
        return self.replace(settings=self.settings.replace(**changes)) if changes else self

    def with_demos(self, demos: Iterable[Demo]) -> "Scenario":
        return self.replace(demos=tuple(demos))

    def check_has_demos(self) -> None:
        if not self.demos:
            raise LabError("there are no demos to learn from; record or generate at least one")
        if not any(demo.actions for demo in self.used_demos):
            raise LabError(
                "there are no demos to learn from: each is left out, set aside or has no steps; add one"
            )

    def _repr_svg_(self) -> str:
        from ..pictures.sheets import scenario_picture

        return scenario_picture(self)

    def __repr__(self) -> str:
        rows, cols = self.world.shape
        return f"<Scenario {self.name!r}: {rows} × {cols}, {len(self.world.agents)} agents, {len(self.demos)} demos>"

    def _check(self) -> None:
        if (steps := sum(len(demo.cells) for demo in self.demos)) > MAX_DEMO_STEPS:
            raise LabError(f"the demos have {steps:,} steps, and the limit is {MAX_DEMO_STEPS:,}; use fewer")
        for number, demo in enumerate(self.demos, 1):
            if not demo.left_out and (fault := why_impossible(self.world, demo)):
                raise LabError(f"demo {number}, {fault}. Correct it, or mark the demo left_out")
        if self.truth:
            self._check_truth(self.truth)

    def _check_truth(self, truth: Truth) -> None:
        rows, cols = self.world.shape
        if truth.rewards and len(truth.rewards) != len(self.world.agents):
            raise LabError(f"truth has {len(truth.rewards)} rewards for {len(self.world.agents)} agents")
        for number, reward in enumerate(truth.rewards, 1):
            if reward.cells and [len(row) for row in reward.cells] != [cols] * rows:
                raise LabError(
                    f"agent {number}'s true cells must be {rows} rows of {cols} numbers, like the map"
                )
        for cell in truth.forbidden:
            if cell not in self.world.floor:
                raise LabError(f"the forbidden cell {self.world.why_not_floor(cell)}")
