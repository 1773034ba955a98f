"""A scenario made ready for M-MDCE: tables, features and evidence for each agent."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core import soft
from ..core.arrays import Floats
from ..core.errors import LabError
from ..core.features import NAMED, Family, FeatureFunction, Features
from ..core.game import Game
from ..core.scenario import Scenario
from .evidence import Evidence, Tally


class Estimate(NamedTuple):
    """One agent's weights θ, with the soft values and the policy that they gave."""

    weights: Floats
    value: Floats
    policy: Floats


class Task(NamedTuple):
    """One agent's ordinary inverse problem, with the others fixed."""

    mdp: soft.Mdp
    features: Features
    family: Family
    evidence: Evidence
    l2: float


class Problem:
    def __init__(self, scenario: Scenario, extra: Mapping[str, FeatureFunction] | None = None) -> None:
        self.scenario, self.extra = scenario, dict(extra or {})
        self.resolved = scenario.resolved
        if self.extra and not self.resolved.joint:
            raise LabError("features of your own see every agent's cell, so they need coupling: joint")
        if taken := set(self.extra) & {*NAMED, "cells", "agreement"}:
            raise LabError(f"the name {min(taken)!r} is taken; call your feature something else")
        self.game = Game(scenario.world, self.resolved.joint, self.resolved.gamma)
        self.agents = self.game.agents
        self.tally = Tally(scenario.used_demos, self.resolved.gamma)
        self.families = [Family(self.game, n, scenario.settings.features, extra) for n in self.agents]
        self.evidence = [Evidence(states, self.tally) for states in self.game.states]

    def first_estimate(self, agent: int) -> Estimate:
        """θ = 0, which gives V = 0 and the uniform policy."""
        value = np.zeros(len(self.game.states[agent]) + 1)
        return Estimate(np.zeros(self.families[agent].size), value, self.game.uniform_policy(agent))

    def task(self, agent: int, policies: Sequence[Floats]) -> Task:
        mdp, family = self.game.mdp(agent, policies), self.families[agent]
        return Task(mdp, family.features(mdp, policies), family, self.evidence[agent], self.resolved.l2)

    def estimation_error(self, estimates: Sequence[Estimate]) -> float:
        """The paper's measure, Σₙ ‖Fᵀμ − Fᵀvisits‖, with every agent on its learned policy."""
        policies = [estimate.policy for estimate in estimates]
        error = 0.0
        for n in self.agents:
            mdp, features, _, evidence, _ = self.task(n, policies)
            gap = evidence.visits(policies[n]) - soft.visits(mdp, policies[n], evidence.starts, 1e-9)
            error += float(np.linalg.norm(features.totals(gap)))
        return error
