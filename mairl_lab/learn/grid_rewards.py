"""An M-MDCE fit on a grid, read cell by cell."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core import rules, soft
from ..core.arrays import Flags, Floats
from ..core.demos import Demo
from ..core.errors import LabError
from ..core.lazy import cached_property
from ..core.world import Cells, World
from . import experts
from .evidence import Tally, grid_evidence
from .problem import GridProblem
from .rewards import RewardFit
from .scores import reward_scores
from .snapshot import WeightRow, moved_to

# Under this weight, and this many expected visits in all the demos together, nothing is known of a cell.
FAINT_WEIGHT = 0.05
FAINT_VISITS = 0.1


@dataclass(frozen=True, repr=False, eq=False)
class GridRewards(RewardFit):
    problem: GridProblem

    @property
    def agents(self) -> list["AgentFit"]:
        return [AgentFit(self, n) for n in self.problem.agents]

    @property
    def maps(self) -> dict[str, Floats]:
        """Each agent's reward by cell. For rewards by action, that of the action which the agent would take."""
        by_cell = (a.reward if a.reward.ndim == 2 else (a.reward * a.policy).sum(axis=2) for a in self.agents)
        return {f"Agent {n}": reward for n, reward in enumerate(by_cell, 1)}

    @property
    def named_weights(self) -> list[dict[str, float]]:
        return [agent.named for agent in self.agents]

    def weight_rows(self) -> Iterator[WeightRow]:
        for agent in self.agents:
            owner, family = f"agent {agent.index + 1}", agent.family
            yield from ((owner, name, "", "", weight) for name, weight in agent.named.items())
            table, actions = family.table(agent.weights), self.scenario.world.actions
            joint = len(agent.states.team) if family.name == "state-joint-action" else int(family.name != "cell")
            names = [" ".join(each) for each in itertools.product(actions, repeat=joint)]
            for s, row in enumerate(table.reshape(len(table), len(names)).tolist()):
                place = " ".join(str(list(cell)) for _, cell in sorted(agent.placement(s).items()))
                yield from ((owner, family.name, place, *pair) for pair in zip(names, row, strict=True))

    def log_chances(self, demos: Sequence[Demo]) -> list[tuple[float, float]]:
        tally, game = Tally(demos, 1.0), self.problem.game
        return [grid_evidence(game.states[n], tally, [n]).judged(self.policies[n]) for n in game.agents]

    def scores(self) -> dict[str, float]:
        return reward_scores(self.scenario, self.problem.game, self.policies)

    def report(self) -> dict[str, Any]:
        return {**super().report(), "error": list(self.error), "agents": [a.report() for a in self.agents]}

    def play(self, count: int = 1, seed: int = 0, start: Cells | None = None) -> list[Demo]:
        game = self.problem.game
        limit = experts.episode_limit(game.world, self.learned.scenario.used_demos)
        return experts.play(game.world, experts.following(game, self.policies), count, seed, start, limit)

    def pay(self, agent: int, cells: Cells, actions: rules.Actions, outcome: rules.Outcome) -> float:
        """The learned reward of one step."""
        return self.problem.families[agent].pay(self.estimates[agent].weights, cells, actions, outcome)

    def what_if(self, world: World) -> "GridRewards":
        scenario = moved_to(self.scenario, world)
        problem = GridProblem(scenario, self.problem.extra)
        weights = [
            new.carried_over(old, estimate.weights)
            for new, old, estimate in zip(problem.families, self.problem.families, self.estimates, strict=True)
        ]
        found = experts.soft_equilibrium(problem.families, weights)
        return self.carried_over(problem, found.estimates, found.settled)


class AgentFit:
    """One agent's part of a fit. Arrays by cell have the map's shape, with 0 on walls."""

    def __init__(self, fit: GridRewards, index: int) -> None:
        self._fit, self.index = fit, index
        self.family, self.evidence = fit.problem.families[index], fit.problem.evidence[index]
        self.states = self.family.states
        self.weights, self._value, self._policy = fit.estimates[index]

    @property
    def named(self) -> dict[str, float]:
        """The weights of `step`, `bump`, `near` and any features of your own."""
        return self.family.named(self.weights)

    @property
    def step(self) -> float:
        return self.named.get("step", 0.0)

    @property
    def bump(self) -> float:
        return self.named.get("bump", 0.0)

    @property
    def near(self) -> float:
        return self.named.get("near", 0.0)

    @property
    def cells(self) -> Floats:
        """The raw weights by cell: (rows, columns), or (rows, columns, actions) for `cell-action`."""
        if self.family.by_state:
            raise LabError(f"{self.family.name} features have no weight for each cell; read `reward` instead")
        return self.states.on_grid(self.family.table(self.weights))

    @property
    def agreement(self) -> float | None:
        """The geometric mean of the chance given to the demos' actions; None if the agent never acted."""
        return self.evidence.agreement(self._policy)

    @property
    def goal_worth(self) -> float | None:
        """What arriving is worth: the goal cell, plus every step that need not be taken afterwards."""
        goal, gamma = self.states.world.goals[self.index], self.family.game.gamma
        if goal is None or self.family.by_state:
            return None
        return (float(self.cells[goal]) if self.family.name == "cell" else 0.0) - gamma * self.step / (1 - gamma)

    @property
    def reward(self) -> Floats:
        """`cells`, or for features that see the others, the mean by cell and action over `visits`."""
        return self._overview(self.pair_weights) if self.family.by_state else self.cells

    @property
    def policy(self) -> Floats:
        """(rows, columns, actions), averaged over where the others are when the agent is there."""
        return self._overview(self._policy)

    @property
    def value(self) -> Floats:
        """Soft values by cell, averaged like `policy`."""
        return self._overview(self._value[:-1])

    @property
    def visits(self) -> Floats:
        """Discounted visits by cell in one episode, with every agent on its learned policy."""
        return self.states.by_cell(self._state_visits)

    @property
    def expert_visits(self) -> Floats:
        return self.states.by_cell(self.evidence.visits(self._policy).sum(axis=1))

    @property
    def seen(self) -> Flags:
        """The cells on which the agent acted in a demo: there, complement overrides its policy."""
        return self.states.by_cell(np.bincount(self.evidence.rows, minlength=len(self.states)).astype(float)) > 0

    @property
    def no_evidence(self) -> Flags:
        """Floor cells that neither the demos nor the learned policy come near: unknown, not neutral."""
        world = self.states.world
        faint = np.abs(self.reward).reshape(*world.shape, -1).max(axis=2) < FAINT_WEIGHT
        unvisited = self.visits * self.evidence.demo_count < FAINT_VISITS
        acts = self.states.by_cell(np.ones(len(self.states))) > 0
        return faint & unvisited & acts & ~self.seen

    @cached_property
    def pair_weights(self) -> Floats:
        """For the state families, the weight of each state and own action, given the others' policies."""
        table = self.family.table(self.weights)
        if table.ndim == 2:
            return table
        return np.einsum("saw,sw->sa", table, self.family.game.joint_chances(self.index, self._fit.policies))

    def at(self, cells: Cells) -> tuple[Floats, Floats, Floats]:
        """The exact `reward`, `policy` and `value` by own cell, while the others stand on `cells`."""
        world = self.states.world
        others = tuple(world.floor[cells[n]] for n in self.states.team[1:])
        rows = np.moveaxis(self.states.rows, 0, -1)[others]

        def sliced(by_state: Floats) -> Floats:
            return self.states.on_grid(np.concatenate([by_state, np.zeros((1, *by_state.shape[1:]))])[rows])

        reward = sliced(self.pair_weights) if self.family.by_state else self.cells
        return reward, sliced(self._policy), sliced(self._value[:-1])

    def top_pairs(self, count: int = 5) -> list[tuple[dict[int, tuple[int, int]], str, float]]:
        """The pairs with the largest weights, as in the paper's Figure 6: (cells by agent, action, weight)."""
        if self.family.name == "cell":
            raise LabError("cell features have no state-action pairs; fit with features='state-action'")
        world = self.states.world
        table = self.pair_weights if self.family.by_state else self.family.table(self.weights)
        best = zip(*np.unravel_index(np.argsort(-table, axis=None, kind="stable")[:count], table.shape), strict=True)
        return [(self.placement(s), world.actions[a], float(table[s, a])) for s, a in best]

    def placement(self, row: int) -> dict[int, tuple[int, int]]:
        """The cells, by agent, that a row of the family's table stands for."""
        if self.family.by_state:
            return self.states.placement(row)
        return {self.index: tuple(self.states.moves.positions[row].tolist())}

    def report(self) -> dict[str, Any]:
        cells = {"cells": self.cells.tolist()} if self.family.name == "cell" else {}
        return {"agreement": self.agreement, **cells, **self.named}

    @cached_property
    def _state_visits(self) -> Floats:
        mdp = self.family.game.mdp(self.index, self._fit.policies)
        return np.maximum(soft.visits(mdp, self._policy, self.evidence.starts, 1e-9).sum(axis=1), 0.0)

    def _overview(self, by_state: Floats) -> Floats:
        # The sliver makes it a plain mean in cells that the agent never reaches.
        weight = (self._state_visits + 1e-12).reshape(-1, *[1] * (by_state.ndim - 1))
        return self.states.by_cell(weight * by_state) / np.maximum(self.states.by_cell(weight), 1e-300)
