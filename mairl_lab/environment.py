"""Any world as a PettingZoo ParallelEnv. It needs the `pettingzoo` extra."""

from abc import ABC, abstractmethod
from collections import deque
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from . import rendering
from .core import rules
from .core.demos import Demo
from .core.errors import LabError
from .core.lazy import cached_property
from .core.scenario import CONSTRAINED_STEP, FORBIDDEN_COST, AnyScenario, Reward
from .core.values import as_generator, as_type
from .files.notes import counted, warn
from .floor.world import DIRECTIONS, Path, Track, inside_any
from .kinds import GRID, kind_of
from .learn import experts
from .learn.snapshot import Snapshot

RENDER_MODES = ("ansi", "rgb_array", "human")
KEPT_EPISODES = 1000


class LabEnv(ParallelEnv, ABC):
    """Agents are "agent_1" and so on, and each sees where all stand. One that arrives leaves `agents`.

    `demos` holds the latest episodes, the one under way included.
    """

    metadata = {"name": "mairl_lab_v0", "render_modes": list(RENDER_MODES), "render_fps": 4}  # noqa: RUF012

    def __init__(
        self, scenario: AnyScenario, learned: Any, max_steps: int, render_mode: str | None, keep: int | None
    ) -> None:
        self.scenario, self.world, self.learned, self.max_steps = scenario, scenario.world, learned, max_steps
        self.render_mode = render_mode
        self.possible_agents = [f"agent_{n + 1}" for n in range(len(self.world.agents))]
        self.agents: list[str] = []
        self._spaces = {name: self._make_spaces() for name in self.possible_agents}
        self.state_space = self._make_spaces()[0]
        self._rng = np.random.default_rng(scenario.settings.seed)
        # The episode under way: where the agents have stood, and what they did.
        self._places: list[Any] = [self.world.starts]
        self._taken: list[Any] = []
        self._kept: deque[tuple[list[Any], list[Any]]] = deque(maxlen=keep)
        self._begun = 0

    @property
    def demos(self) -> list[Any]:
        if self._begun > len(self._kept):
            kept = counted(len(self._kept), "episode")
            warn(f"These are the last {kept} of {self._begun:,}; pass keep=None to parallel_env to keep them all.")
        return [self._demo(places, taken) for places, taken in self._kept]

    def observation_space(self, agent: str) -> Any:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> Any:
        return self._spaces[agent][1]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
        if seed is not None:
            self._rng = as_generator(seed)
        self._places, self._taken = [self.world.starts], []
        self.agents = [name for n, name in enumerate(self.possible_agents) if not self._is_done(n, self.world.starts)]
        self._show()
        return self._observations(self.agents), {name: {} for name in self.agents}

    def step(self, actions: dict[str, int]) -> tuple[dict[str, Any], ...]:
        acting = {self.possible_agents.index(name): name for name in self.agents}
        if not acting:
            return {}, {}, {}, {}, {}
        for name in acting.values():
            if name not in actions or not self.action_space(name).contains(actions[name]):
                raise LabError(f"{name} needs an action from 0 to {self.action_space(name).n - 1}")
        places, taken = self._places, self._taken
        if not taken:
            self._kept.append((places, taken))
            self._begun += 1
        chosen = [int(actions[acting[n]]) if n in acting else None for n in range(len(self.possible_agents))]
        after, pay = self._move(places[-1], chosen)
        places.append(after)
        taken.append(chosen)
        ended = {name: self._is_done(n, after) for n, name in acting.items()}
        cut = {name: len(taken) >= self.max_steps and not ended[name] for name in ended}
        self.agents = [name for name in ended if not ended[name] and not cut[name]]
        rewards = {name: pay[n] for n, name in acting.items()}
        self._show()
        return self._observations(list(ended)), rewards, ended, cut, {name: {} for name in ended}

    def state(self) -> np.ndarray:
        """Where all stand, which is also what each agent observes."""
        return np.array(self._places[-1], self.state_space.dtype).ravel()

    def render(self) -> np.ndarray | str | None:
        if self.render_mode == "rgb_array":
            return rendering.as_pixels(self.world, self._places[-1])
        if self.render_mode == "ansi":
            return rendering.as_text(self.world, self._places[-1])
        if self.render_mode is None:
            warn(f"There is nothing to render: give parallel_env a render_mode, one of {', '.join(RENDER_MODES)}.")
        self._show()
        return None

    def _show(self) -> None:
        """In the mode "human", every reset and step is shown without being asked for."""
        if self.render_mode == "human":
            print(rendering.as_text(self.world, self._places[-1]), end="\n\n")

    def _observations(self, names: list[str]) -> dict[str, Any]:
        return {name: self.state() for name in names}

    @abstractmethod
    def _make_spaces(self) -> tuple[Any, Any]: ...

    @abstractmethod
    def _is_done(self, agent: int, places: Any) -> bool: ...

    @abstractmethod
    def _move(self, places: Any, chosen: list[int | None]) -> tuple[Any, dict[int, float]]: ...

    @abstractmethod
    def _demo(self, places: list[Any], actions: list[Any]) -> Any: ...


class GridEnv(LabEnv):
    def _make_spaces(self) -> tuple[Any, Any]:
        return spaces.MultiDiscrete(self.world.shape * len(self.world.agents)), spaces.Discrete(len(self.world.actions))

    def _is_done(self, agent: int, places: Any) -> bool:
        return bool(places[agent] == self.world.goals[agent] or self.world.is_over(places))

    def _move(self, places: Any, chosen: list[int | None]) -> tuple[Any, dict[int, float]]:
        actions = self._named(chosen)
        outcome = rules.sample(self.world, places, actions, self._rng)
        pay = self.learned.pay if self.learned else self._true_pay
        return outcome.cells, {n: pay(n, places, actions, outcome) for n, action in enumerate(actions) if action}

    def _true_pay(self, agent: int, cells: Any, actions: rules.Actions, outcome: rules.Outcome) -> float:
        reward, (row, col) = self._true_rewards[agent], outcome.cells[agent]
        events = reward.bump * outcome.bumped[agent] + reward.near * rules.is_near(self.world, outcome.cells, agent)
        return reward.step + (reward.cells[row][col] if reward.cells else 0.0) + events

    @cached_property
    def _true_rewards(self) -> tuple[Reward, ...]:
        return experts.true_rewards(self.scenario) or (Reward(),) * len(self.world.agents)

    def _named(self, chosen: list[int | None]) -> rules.Actions:
        return tuple(None if action is None else self.world.actions[action] for action in chosen)

    def _demo(self, places: list[Any], actions: list[Any]) -> Demo:
        return Demo(tuple(places), tuple(map(self._named, actions)), generated=True)


class FloorEnv(LabEnv):
    def _make_spaces(self) -> tuple[Any, Any]:
        high = np.tile(np.array(self.world.size, float), len(self.world.agents))
        return spaces.Box(0 * high, high, dtype=np.float64), spaces.Discrete(len(DIRECTIONS))

    def _is_done(self, agent: int, places: Any) -> bool:
        return bool(self.world.has_arrived(agent, np.array(places[agent])))

    def _move(self, places: Any, chosen: list[int | None]) -> tuple[Any, dict[int, float]]:
        after, pay = list(places), {}
        for n, heading in enumerate(chosen):
            if heading is not None:
                point = self.world.stepped(np.array([places[n]], float), np.array([heading]), self._rng)
                after[n], pay[n] = tuple(point[0].tolist()), float(self._pay(n, point)[0])
        return tuple(after), pay

    def _pay(self, agent: int, points: np.ndarray) -> Any:
        if self.learned:
            return self.learned.planners[agent].pay(points)
        hidden = self.scenario.truth.obstacles if self.scenario.truth else ()
        return CONSTRAINED_STEP + FORBIDDEN_COST * inside_any(hidden, points)

    def _demo(self, places: list[Any], actions: list[Any]) -> Track:
        headings = [[chosen[n] for chosen in actions if chosen[n] is not None] for n in range(len(self.world.agents))]
        paths = (Path(tuple(at[n] for at in places[: len(own) + 1]), tuple(own)) for n, own in enumerate(headings))
        return Track(tuple(paths), generated=True)


def parallel_env(
    source: Any, max_steps: int = 200, render_mode: str | None = None, keep: int | None = KEPT_EPISODES
) -> LabEnv:
    """A scenario pays its true reward, or nothing on a grid that has none. A fit pays what it has learned.

    The last `keep` episodes are kept as demos, or all of them with None.
    """
    scenario, learned = (source.scenario, source) if isinstance(source, Snapshot) else (source, None)
    max_steps, keep = as_type(max_steps, int, "max_steps"), as_type(keep, int | None, "keep")
    if max_steps < 1 or (keep or 0) < 0:
        raise LabError("max_steps must be at least 1, and keep a whole number from 0, or None")
    if render_mode not in (None, *RENDER_MODES):
        raise LabError(f"render_mode must be None or one of {', '.join(RENDER_MODES)}, not {render_mode!r:.40}")
    return (GridEnv if kind_of(scenario) is GRID else FloorEnv)(scenario, learned, max_steps, render_mode, keep)
