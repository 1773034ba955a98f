"""A whole experiment: a world, demos, settings and, if known, the truth."""

import math
from collections.abc import Iterable
from itertools import groupby
from typing import Any, ClassVar, Literal, Self

from .demos import Demo, why_impossible
from .errors import LabError
from .lazy import cached_property
from .settings import Resolved, Settings
from .values import Value
from .world import ACTIONS, Cells, World

MAX_DEMO_STEPS = 1_000_000
MAX_REWARD = 1e6
# The longest route, in steps, for which the usual prior will do.
SHORT_ROUTE = 5
# The widest priors, as multiples of the usual one: for sureness alone, of all, and for agents that plan jointly.
SURE_PRIOR, WIDEST_PRIOR, WIDEST_JOINT_PRIOR = 8.0, 100.0, 3.0
# What experts pay for entering what is forbidden, and for a step where the truth gives no reward.
FORBIDDEN_COST, CONSTRAINED_STEP = -30.0, -0.6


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


class AnyTruth(Value, kw_only=True):
    """What the experts really want. It is for making experts and for scoring: no learner reads it.

    `gamma` is the experts' own discount. While it is None, it is the learner's before any demo is seen, with
    D-ICRL's default for experts that only keep out of places.
    """

    gamma: float | None = None

    @property
    def only_forbids(self) -> bool:
        return True

    def _check(self) -> None:
        if self.gamma is not None and not 0 < self.gamma < 1:
            raise LabError(f"the experts' gamma must be a number above 0 and below 1, not {self.gamma}")


class Truth(AnyTruth):
    """The truth on a grid. `coupling` says whether soft experts plan around each other, if not as is usual.

    With an `equilibrium`, from 1, the experts are not soft, but play that Nash equilibrium.
    """

    rewards: tuple[Reward, ...] = ()
    forbidden: Cells = ()
    coupling: Literal["joint", "independent"] | None = None
    equilibrium: int | None = None

    @property
    def only_forbids(self) -> bool:
        return bool(self.forbidden) and not self.rewards

    def _check(self) -> None:
        super()._check()
        if self.coupling not in (None, "joint", "independent"):
            raise LabError(f"the experts' coupling must be joint or independent, not {self.coupling!r}")
        if self.equilibrium is not None and self.equilibrium < 1:
            raise LabError(f"equilibria are numbered from 1, so {self.equilibrium} is not one")


class AnyScenario(Value, dict=True):
    """What scenarios share, whatever their kind of world. Each kind narrows the types of the fields."""

    world: Any
    demos: tuple[Any, ...] = ()
    settings: Settings = Settings()
    truth: Any = None
    name: str = "Untitled"

    agents_meet: ClassVar[bool] = True

    @cached_property
    def used_demos(self) -> tuple[Any, ...]:
        return tuple(demo for demo in self.demos if not demo.left_out)

    @cached_property
    def resolved(self) -> Resolved:
        shortest, walked = [trip or 0 for trip in self.world.trips], self.walked_trips()
        # Experts who go a long way round must be looking that far ahead.
        longest = max(long if long > 1.5 * short else short for long, short in zip(walked, shortest, strict=True))
        found = self.settings.resolved(
            len(self.used_demos), len(shortest), longest, self._prior_width(walked, shortest)
        )
        return found._replace(joint=found.joint and self.agents_meet)

    def _prior_width(self, walked: list[int], shortest: list[int]) -> float:
        """As a multiple of the usual one."""
        return 1.0

    def walked_trips(self) -> list[int]:
        """Each agent's fewest steps to its goal over the ground that its demos cover, or 0 if there is no way."""
        raise NotImplementedError

    @property
    def expert_gamma(self) -> float:
        return (self.truth and self.truth.gamma) or self._discount_under(self.settings)

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some fields changed. New settings are the learner's: the experts keep their discount."""
        if self.truth and "settings" in changes and "truth" not in changes:
            theirs, implied = self.expert_gamma, self._discount_under(changes["settings"])
            if implied != self._discount_under(self.settings):
                changes["truth"] = self.truth.replace(gamma=None if theirs == implied else theirs)
        return super().replace(**changes)

    def _discount_under(self, settings: Settings) -> float:
        if self.truth and self.truth.only_forbids:
            settings = settings.replace(method="d-icrl")
        return settings.discount(max(trip or 0 for trip in self.world.trips))

    @staticmethod
    def why_impossible(world: Any, demo: Any, /) -> str | None:
        """The first reason why a world of this kind cannot produce the demo."""
        raise NotImplementedError

    @staticmethod
    def agents_in(demo: Any, /) -> int:
        """How many agents the world had when the demo was made."""
        raise NotImplementedError

    @staticmethod
    def stops_short(world: Any, demo: Any, agent: int, /) -> bool:
        """Whether the demo shows this agent, and leaves it anywhere but on its goal."""
        raise NotImplementedError

    def why_untrue(self, world: Any, demo: Any) -> str | None:
        """Why the demo is no evidence about this world's agents: they are others, or it could not happen there."""
        if demo.agent_removed:
            return "one of its agents has been removed"
        if demo.set_aside and self.agents_in(demo) < len(world.agents):
            return f"it was made without agent {self.agents_in(demo) + 1}"
        for n, (then, now) in enumerate(zip(demo.goals, world.agents[: self.agents_in(demo)], strict=False)):
            if then != now.goal and self.stops_short(world, demo, n):
                aim = f"was making for {list(then)}" if then else "had no goal"
                return f"agent {n + 1} {aim}, and its flag has changed since"
        return self.why_impossible(world, demo)

    def is_unfinished(self, demo: Any) -> bool:
        """Whether a demo of this world stops before an agent that it shows has arrived, with the episode still on."""
        agents = self.world.agents[: self.agents_in(demo)]
        short = [self.stops_short(self.world, demo, n) for n, agent in enumerate(agents) if agent.goal]
        first_to_arrive_ends_it = getattr(self.world, "ends", "all") == "any"
        return any(short) and (all(short) or not first_to_arrive_ends_it)

    def with_settings(self, **changes: Any) -> Self:
        return self.replace(settings=self.settings.replace(**changes)) if changes else self

    def with_demos(self, demos: Iterable[Any]) -> Self:
        return self.replace(demos=tuple(demos))

    def with_world(self, world: Any) -> Self:
        """Demos that are not true of the new world are set aside, and those that are so again return."""
        demos = tuple(self.sorted_out(world, self._carried(demo, world)) for demo in self.demos)
        return self.replace(world=world, demos=demos, truth=self.truth and self._truth_in(world))

    def without_agent(self, index: int) -> Self:
        """The later agents move up, each with its own true reward. No demo passes to an agent that was not in it."""
        agents = self.world.agents
        if len(agents) == 1 or not 0 <= index < len(agents):
            raise LabError("a world needs at least one agent" if len(agents) == 1 else f"there is no agent {index + 1}")
        world, truth = self.world.replace(agents=without(agents, index)), self.truth
        if getattr(truth, "rewards", ()):
            truth = truth.replace(rewards=without(truth.rewards, index))
        demos = (self._leaving_out(demo, index) if index < self.agents_in(demo) else demo for demo in self.demos)
        return self.replace(world=world, demos=tuple(self.sorted_out(world, demo) for demo in demos), truth=truth)

    def _carried(self, demo: Any, world: Any) -> Any:
        """The demo, with a note of the goals that it was made for if those of `world` are others."""
        count = self.agents_in(demo)
        then = demo.goals or tuple(agent.goal for agent in self.world.agents[:count])
        note = () if then == tuple(agent.goal for agent in world.agents[:count]) else then
        return demo if note == demo.goals or demo.agent_removed else demo.replace(goals=note)

    def _leaving_out(self, demo: Any, agent: int) -> Any:
        """A demo, once an agent in it has gone. The others moved as they did because it was there."""
        return demo.replace(agent_removed=True)

    def carried_to(self, world: Any) -> Self:
        """The same learner and experts, each with the discount that it has here, in another world with no demos."""
        truth = self.truth and self._truth_in(world).replace(gamma=self.expert_gamma)
        return self.replace(
            world=world, demos=(), truth=truth, settings=self.settings.replace(gamma=self.resolved.gamma)
        )

    def sorted_out(self, world: Any, demo: Any) -> Any:
        """The demo, set aside if and only if it is not true of the world. One left out by choice stays so."""
        if demo.left_out and not demo.set_aside:
            return demo
        broken = self.why_untrue(world, demo) is not None
        return demo if broken == demo.set_aside else demo.replace(left_out=broken, set_aside=broken)

    def check_has_demos(self) -> None:
        if not self.demos:
            raise LabError("there are no demos to learn from; record or generate at least one")
        if not any(demo.length for demo in self.used_demos):
            raise LabError("there are no demos to learn from: each is left out, set aside or empty; add one")

    def _truth_in(self, world: Any) -> Any:
        return self.truth

    def _repr_svg_(self) -> str:
        from ..pictures.sheets import scenario_picture

        return scenario_picture(self)

    def __repr__(self) -> str:
        size = " × ".join(f"{side:g}" for side in self.world.shape)
        counts = f"{len(self.world.agents)} agents, {len(self.demos)} demos"
        return f"<{type(self).__name__} {self.name!r}: {size}, {counts}>"

    def _check(self) -> None:
        if (steps := sum(demo.length + 1 for demo in self.demos)) > MAX_DEMO_STEPS:
            raise LabError(f"the demos have {steps:,} steps, and the limit is {MAX_DEMO_STEPS:,}; use fewer")
        for number, demo in enumerate(self.demos, 1):
            if not demo.left_out and (fault := self.why_untrue(self.world, demo)):
                raise LabError(f"demo {number}, {fault}. Correct it, or mark the demo left_out")


class Scenario(AnyScenario):
    """An experiment on a grid."""

    world: World
    demos: tuple[Demo, ...] = ()
    truth: Truth | None = None

    why_impossible = staticmethod(why_impossible)

    @staticmethod
    def agents_in(demo: Demo, /) -> int:
        return len(demo.cells[0])

    @staticmethod
    def stops_short(world: World, demo: Demo, agent: int, /) -> bool:
        return demo.cells[-1][agent] != world.goals[agent]

    def _prior_width(self, walked: list[int], shortest: list[int]) -> float:
        """Two things take larger weights than the usual prior allows.

        A shortcut that no expert took must cost as much as the steps that it saves. And to keep to a route with
        never a wasted move, as a drawn one does, an agent must be sure of each step: the longer it is, the surer.
        Agents that plan around each other get little of this: the surer they are, the longer their stand-ins swing.
        """
        saved = max(long - short for long, short in zip(walked, shortest, strict=True))
        steps = max(*walked, *shortest)
        drawn = steps > SHORT_ROUTE and all(map(self._wastes_no_move, self.used_demos))
        for_shortcuts = max(1.0, 2.0 * saved if drawn else saved / 2)
        if len(walked) > 1 and self.settings.coupling != "independent":
            return min(for_shortcuts, WIDEST_JOINT_PRIOR)
        for_sureness = min(steps - SHORT_ROUTE + 1, SURE_PRIOR) if drawn else 1.0
        return min(max(for_shortcuts, for_sureness), WIDEST_PRIOR)

    def _wastes_no_move(self, demo: Demo) -> bool:
        """No agent turns back, or walks into a wall."""
        routes = ([cell for cell, _ in groupby(own)] for own in zip(*demo.cells, strict=True))
        moves = (pair for cells, actions, _ in demo.steps() for pair in zip(cells, actions, strict=True))
        return all(len(set(route)) == len(route) for route in routes) and not any(
            action in ACTIONS[:4] and self.world.neighbour(cell, action) == cell for cell, action in moves
        )

    def walked_trips(self) -> list[int]:
        placements = {cells for demo in self.used_demos for cells in demo.cells}
        return [
            self.world.distances_to(agent.goal, {cells[n] for cells in placements}).get(agent.start, 0)
            if agent.goal
            else 0
            for n, agent in enumerate(self.world.agents)
        ]

    def _truth_in(self, world: World) -> Truth:
        truth, (rows, cols) = self.truth or Truth(), world.shape
        rewards = (truth.rewards + truth.rewards[-1:] * len(world.agents))[: len(world.agents)]

        def resized(reward: Reward) -> Reward:
            if not reward.cells or (len(reward.cells), len(reward.cells[0])) == world.shape:
                return reward
            padded = (*reward.cells, *[()] * rows)[:rows]
            return reward.replace(cells=tuple((*row, *[0.0] * cols)[:cols] for row in padded))

        forbidden = tuple(cell for cell in truth.forbidden if cell in world.floor)
        return truth.replace(rewards=tuple(map(resized, rewards)), forbidden=forbidden)

    def _check(self) -> None:
        super()._check()
        truth, (rows, cols) = self.truth or Truth(), self.world.shape
        if truth.rewards and len(truth.rewards) != len(self.world.agents):
            raise LabError(f"truth has {len(truth.rewards)} rewards for {len(self.world.agents)} agents")
        for number, reward in enumerate(truth.rewards, 1):
            if reward.cells and [len(row) for row in reward.cells] != [cols] * rows:
                raise LabError(f"agent {number}'s true cells must be {rows} rows of {cols} numbers, like the map")
        for cell in truth.forbidden:
            if cell not in self.world.floor:
                raise LabError(f"the forbidden cell {self.world.why_not_floor(cell)}")


def without(items: tuple[Any, ...], index: int) -> tuple[Any, ...]:
    return items[:index] + items[index + 1 :]
