"""A scenario made ready for M-MDCE: tables, features and evidence for each agent."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core import soft
from ..core.arrays import Floats
from ..core.errors import LabError
from ..core.features import NAMED, Family, FeatureFunction, Features
from ..core.game import Game
from ..core.scenario import AnyScenario
from .evidence import Evidence, Tally, grid_evidence

# What `step` is taken to be, before the demos are heard, for an agent that is presumed to want its goal.
PRESUMED_STEP = -8.0


class Estimate(NamedTuple):
    """One agent's weights θ, with the soft values and the policy that they gave."""

    weights: Floats
    value: Floats
    policy: Floats


class Task(NamedTuple):
    """One planner's ordinary inverse problem, with any other agents fixed.

    `named` counts the weights after the table, for features that `curvature.py` can lump by cell. The prior pulls
    the weights towards `centre`.
    """

    mdp: soft.Mdp
    features: Features
    evidence: Evidence
    l2: float = 0.0
    named: int | None = None
    centre: Floats | float = 0.0


class Problem(ABC):
    """What Algorithm 1 needs of a scenario, whatever its kind of world."""

    evidence: list[Evidence]

    def __init__(self, scenario: AnyScenario) -> None:
        self.scenario, self.resolved = scenario, scenario.resolved
        self.agents = range(len(scenario.world.agents))
        self.centres: dict[int, Floats] = {}

    @abstractmethod
    def weight_count(self, agent: int) -> int: ...

    @abstractmethod
    def task(self, agent: int, policies: Sequence[Floats]) -> Task:
        """The agent's problem while the others follow `policies`."""

    @abstractmethod
    def unit_step(self, agent: int) -> Floats | None:
        """The weights that are 1 for `step` and 0 for all else, if there is a `step`."""

    def stand_in(self, agent: int, policy: Floats) -> Floats:
        """What the others take an agent with this policy to do."""
        return self.evidence[agent].complemented(policy) if self.scenario.settings.complement else policy

    def presume_goals(self, estimates: Sequence[Estimate]) -> bool:
        """A few demos, above all ones that stop short, fit as well to an agent that lingers for ever on their route.

        If the fit has come out so, move that agent's prior to a cost on every step. Say whether any was moved.
        """
        policies, gamma, moved = [estimate.policy for estimate in estimates], self.resolved.gamma, False
        longest = max(demo.length for demo in self.scenario.used_demos)
        for n, trip in enumerate(self.scenario.world.trips):
            if not trip or n in self.centres or (unit := self.unit_step(n)) is None:
                continue
            task = self.task(n, policies)
            steps = soft.visits(task.mdp, policies[n], task.evidence.starts, 1e-7).sum()
            arriving = 1 - (1 - gamma) * steps  # the mean of γ to the power of an episode's length
            if arriving < 0.8 * gamma ** max(trip, longest):
                self.centres[n], moved = PRESUMED_STEP * unit, True
        return moved

    def first_estimate(self, agent: int) -> Estimate:
        """θ = 0, which gives V = 0 and the uniform policy."""
        states, actions = self.evidence[agent].shape
        uniform = np.full((states, actions), 1 / actions)
        return Estimate(np.zeros(self.weight_count(agent)), np.zeros(states + 1), uniform)

    def estimation_error(self, estimates: Sequence[Estimate]) -> float:
        """The paper's measure, Σₙ ‖Fᵀμ − Fᵀvisits‖, with every agent on its learned policy."""
        policies = [estimate.policy for estimate in estimates]
        return sum(_feature_gap(self.task(n, policies), policies[n]) for n in self.agents)


class GridProblem(Problem):
    def __init__(self, scenario: AnyScenario, extra: Mapping[str, FeatureFunction] | None = None) -> None:
        super().__init__(scenario)
        self.extra = dict(extra or {})
        if self.extra and not self.resolved.joint:
            raise LabError("features of your own see every agent's cell, so they need coupling: joint")
        if taken := set(self.extra) & {*NAMED, "cells", "agreement", "intervals"}:
            raise LabError(f"the name {min(taken)!r} is taken; call your feature something else")
        self.game = Game(scenario.world, self.resolved.joint, self.resolved.gamma)
        self.tally = Tally(scenario.used_demos, self.resolved.gamma)
        self.families = [Family(self.game, n, scenario.settings.features, extra) for n in self.agents]
        self.evidence = [grid_evidence(self.game.states[n], self.tally, [n]) for n in self.agents]

    def weight_count(self, agent: int) -> int:
        return self.families[agent].size

    def unit_step(self, agent: int) -> Floats | None:
        family = self.families[agent]
        return None if family.by_state else (np.arange(family.size) == family.table_size).astype(float)

    def task(self, agent: int, policies: Sequence[Floats]) -> Task:
        mdp, family = self.game.mdp(agent, policies), self.families[agent]
        named = None if family.by_state and self.game.others_of(agent) else len(family.names)
        features, centre = family.features(mdp, policies), self.centres.get(agent, 0.0)
        return Task(mdp, features, self.evidence[agent], self.resolved.l2, named, centre)


def _feature_gap(task: Task, policy: Floats) -> float:
    gap = task.evidence.visits(policy) - soft.visits(task.mdp, policy, task.evidence.starts, 1e-7)
    return float(np.linalg.norm(task.features.totals(gap)))
