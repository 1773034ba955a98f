"""An M-MDCE fit on a grid."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core import rules
from ..core.arrays import Floats
from ..core.demos import Demo
from ..core.world import Cells, World
from . import conduct, experts
from .agent_fit import AgentFit
from .evidence import Tally, grid_evidence
from .posterior import Uncertain
from .problem import GridProblem
from .rewards import RewardFit
from .scores import reward_scores
from .snapshot import WeightRow, moved_to


@dataclass(frozen=True, repr=False, eq=False)
class GridRewards(RewardFit):
    problem: GridProblem

    @property
    def agents(self) -> list[AgentFit]:
        return [AgentFit(self, n) for n in self.problem.agents]

    @property
    def maps(self) -> dict[str, Floats]:
        """Each agent's `reward_map`. For rewards by action, that of the action which the agent would take."""
        pairs = ((agent.reward_map, agent) for agent in self.agents)
        by_cell = (own if own.ndim == 2 else (own * agent.policy).sum(axis=2) for own, agent in pairs)
        return {f"Agent {n}": reward for n, reward in enumerate(by_cell, 1)}

    @property
    def named_weights(self) -> list[dict[str, float]]:
        return [agent.named for agent in self.agents]

    def _uncertain(self, agent: int) -> dict[str, Uncertain]:
        family, posterior, paid = self.problem.families[agent], self.posteriors[agent], self._times_paid(agent)
        return {
            name: posterior.of_weight(column, paid.get(name, np.inf))
            for column, name in enumerate(family.names, family.table_size)
        }

    def _times_paid(self, agent: int) -> dict[str, float]:
        """How often the demos show each event that a named weight prices."""
        world, family, evidence = self.scenario.world, self.problem.families[agent], self.problem.evidence[agent]
        steps = [(step, count) for step, (count, _) in self.problem.tally.steps.items()]
        paid = {
            "bump": sum(count for step, count in steps if conduct.bumped(world, *step)[agent]),
            "near": sum(count for (_, _, after), count in steps if rules.is_near(world, after, agent)),
        }
        for i, name in enumerate(family.extra):
            if (amounts := family.extra_amounts[:, :, i]).min() >= 0:
                paid[name] = float(evidence.counts @ (amounts[evidence.rows] * evidence.chances).any(axis=1))
        return paid

    def map_deviations(self, agent: int) -> Floats | None:
        family = self.problem.families[agent]
        return self.agents[agent].cell_deviations if family.name == "cell" and not family.extra else None

    def row_deviations(self, agent: int) -> Floats:
        family = self.problem.families[agent]
        return np.roll(self.posteriors[agent].every_deviation(range(family.table_size, family.size)), len(family.names))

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
        agents = [agent.report() | self.reported_intervals(agent.index) for agent in self.agents]
        return {**super().report(), "error": list(self.error), "agents": agents}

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
