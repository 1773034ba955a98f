"""D-ICRL on a grid: a cost feature for each cell, and the cells that come out forbidden."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..core import rules, soft
from ..core.arrays import Flags, Floats, Ints
from ..core.demos import Demo
from ..core.errors import LabError
from ..core.features import Family, FeatureFunction, Features
from ..core.game import Game
from ..core.lazy import cached_property
from ..core.scenario import AnyScenario
from ..core.team import Team
from ..core.world import Cell, Cells, World
from . import experts
from .constraints import ConstraintFit, ConstraintModel, side_by_side
from .evidence import Tally, grid_evidence
from .network import Network, hands
from .problem import Task
from .snapshot import moved_to

FORBIDDEN_ABOVE = 0.5
SCORED_RUNS = 500


class GridModel(ConstraintModel):
    """The weights are each agent's `step`, each agent's features of the user's own, then the floor's cells."""

    def __init__(self, scenario: AnyScenario, extra: Mapping[str, FeatureFunction] | None = None) -> None:
        super().__init__(scenario)
        self.world: World = scenario.world
        self.extra, resolved = dict(extra or {}), scenario.resolved
        self.game = Game(self.world, False, resolved.gamma)
        self.team = Team(self.world, resolved.gamma) if resolved.joint else None
        if self.extra and self.team:
            raise LabError("with d-icrl, features of your own need coupling: independent")
        self.rewards = len(self.world.agents) * (1 + len(self.extra))
        self.size = self.rewards + len(self.world.floor)
        ends = {*self.world.starts, *self.world.goals}
        self.candidates: Flags = np.array([cell not in ends for cell in self.world.floor])

    def first_rewards(self, step: float) -> Floats:
        steps = super().first_rewards(step)
        return np.append(steps, np.zeros(self.rewards - len(steps)))

    def task(self, demos: Sequence[Demo]) -> Task:
        tally = Tally(demos, self.game.gamma)
        if self.team:
            return Task(self.team.mdp, self._team_features, grid_evidence(self.team.states, tally, self.game.agents))
        evidence = [grid_evidence(self.game.states[n], tally, [n]) for n in self.game.agents]
        return side_by_side([Task(*planner, seen) for planner, seen in zip(self._alone, evidence, strict=True)])

    def snapshot(self, network: Network, omegas: Floats, etas: Floats) -> "ForbiddenCells":
        return ForbiddenCells(network, omegas, etas, model=self)

    def on_grid(self, by_floor_cell: Floats | Flags) -> Floats:
        return self.game.states[0].on_grid(np.asarray(by_floor_cell, float))

    def chooser(self, policy: Floats) -> experts.Chooser:
        """Agents that follow a policy of `task`'s MDP."""
        if not self.team:
            sizes = np.cumsum([len(states) for states in self.game.states])
            return experts.following(self.game, np.split(policy, sizes[:-1]))
        return experts.as_a_team(self.team, policy)

    @cached_property
    def whole(self) -> Task:
        """With all the demos. It is for showing and scoring a result; no learner has it."""
        return self.task(self.scenario.used_demos)

    @cached_property
    def footprints(self) -> dict[int, tuple[Flags, Flags]]:
        """For each learner, the cells that its experts stood on, and those that they chose to move into."""
        return {learner: self._footprint(demos) for learner, demos in hands(self.scenario).items()}

    def _footprint(self, demos: Sequence[Demo]) -> tuple[Flags, Flags]:
        world = self.world
        chosen = {cell for demo in demos for cell in demo.cells[0]}
        stood = set(chosen)
        for cells, actions, after in Tally(demos, 1.0).steps:
            stood.update(after)
            for here, action, there in zip(cells, actions, after, strict=True):
                # With slip, a move whose action was not seen may have been an accident.
                if action == rules.UNKNOWN:
                    aim = here if world.slip else there
                else:
                    aim = world.neighbour(here, action or "stay")
                chosen.update([aim] if aim != here else [])
        return np.array([c in stood for c in world.floor]), np.array([c in chosen for c in world.floor])

    @cached_property
    def _alone(self) -> list[tuple[soft.Mdp, Features]]:
        planners, agents = [], len(self.world.agents)
        for n, states in enumerate(self.game.states):
            mdp, moves = self.game.mdp(n, []), states.moves
            entered = moves.targets[states.place[:, None, None], moves.slots[states.place]]
            columns, amounts = self._costs(entered, moves.chances[states.place])
            own = np.ones((*mdp.shape, 1 + len(self.extra)))
            own[:, :, 1:] = Family(self.game, n, "cell", self.extra).extra_amounts if self.extra else 0
            own_columns = np.broadcast_to(n + agents * np.arange(own.shape[2]), own.shape)
            planners.append((mdp, self._features([own_columns, columns], [own, amounts])))
        return planners

    @cached_property
    def _team_features(self) -> Features:
        assert self.team
        shape = (*self.team.mdp.shape, len(self.world.agents))
        columns: list[Ints] = [np.broadcast_to(np.arange(shape[2], dtype=np.uint32), shape)]
        amounts: list[Floats] = [np.broadcast_to(self.team.acting[:, None], shape)]
        for n in self.game.agents:
            cell_columns, cell_amounts = self._costs(self.team.entered(n), self.team.mdp.chances)
            columns.append(cell_columns)
            amounts.append(cell_amounts)
        return self._features(columns, amounts)

    def _costs(self, entered: Ints, chances: Floats) -> tuple[Ints, Floats]:
        return self.rewards + entered, chances * self.candidates[entered]

    def _features(self, columns: Sequence[Ints], amounts: Sequence[Floats]) -> Features:
        joined = np.concatenate(columns, axis=2, dtype=np.uint32, casting="unsafe")
        return Features(np.ascontiguousarray(joined), np.ascontiguousarray(np.concatenate(amounts, axis=2)), self.size)


@dataclass(frozen=True)
class CellVerdicts:
    """Maps of ω_c and of what it means. A `costly` cell has a high ω_c, but an expert chose to enter it."""

    omega: Floats
    forbidden: Flags
    costly: Flags
    no_evidence: Flags


@dataclass(frozen=True, repr=False, eq=False)
class ForbiddenCells(ConstraintFit):
    model: GridModel = field(kw_only=True)

    @property
    def scenario(self) -> AnyScenario:
        return self.model.scenario

    @property
    def constraints(self) -> Floats:
        return self.model.on_grid(self.omegas.mean(axis=0))

    @property
    def places(self) -> list[str]:
        return [str(list(cell)) for cell in self.model.world.floor]

    @cached_property
    def forbidden(self) -> list[Cell]:
        chosen = np.any([chosen for _, chosen in self.model.footprints.values()], axis=0)
        high = (self.omegas.mean(axis=0) > FORBIDDEN_ABOVE) & ~chosen
        return [(r, c) for r, c in self.model.game.states[0].moves.positions[high].tolist()]

    def forbids_the_same_as(self, other: "ForbiddenCells") -> bool:
        return self.forbidden == other.forbidden

    def verdicts(self, learner: int | None = None) -> CellVerdicts:
        """Of the learners together, or of the one with this number, which knows only its own demos."""
        model, holders = self.model, self.network.learners if learner is None else [learner]
        rows = [self.network.learners.index(holder) for holder in holders]
        omega, eta = self.omegas[rows].mean(axis=0), self.etas[rows].mean(axis=0)
        stood, chosen = np.any([model.footprints[holder] for holder in holders if holder in model.footprints], axis=0)
        high = omega > FORBIDDEN_ABOVE
        # Lifting a cell's cost c multiplies the odds of entering it by about exp c.
        _, entries = self._behaviour(np.append(eta[:-1], -eta[-1] * omega))
        lifted = entries * np.exp(np.minimum(eta[-1] * omega, 100))
        unknown = ~stood & ~high & model.candidates & (lifted / (1 + lifted) * len(self.scenario.used_demos) < 1)
        return CellVerdicts(
            model.on_grid(omega), *(model.on_grid(f) > 0 for f in (high & ~chosen, high & chosen, unknown))
        )

    def report(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "agents": [{"step": step} for step in self.weights[: len(self.model.world.agents)].tolist()],
            "constraints": self.constraints.tolist(),
            "forbidden": [list(cell) for cell in self.forbidden],
            "disagreement": self.disagreement[-1],
        }

    def log_chances(self, demos: Sequence[Demo]) -> list[tuple[float, float]]:
        return [self.model.task(demos).evidence.judged(self._behaviour(self.weights)[0])]

    def scores(self) -> dict[str, float]:
        truth = self.scenario.truth
        if not truth or not truth.forbidden:
            return {}
        runs = self.play(SCORED_RUNS, self.scenario.settings.seed)
        return cell_scores(self.scenario, self.forbidden, runs)

    def play(self, count: int = 1, seed: int = 0, start: Cells | None = None) -> list[Demo]:
        choose = self.model.chooser(self._behaviour(self.weights)[0])
        return experts.play(self.model.world, choose, count, seed, start)

    def pay(self, agent: int, cells: Cells, actions: rules.Actions, outcome: rules.Outcome) -> float:
        """The learned reward of one step."""
        model, weights = self.model, self.weights
        step, *own = weights[agent : model.rewards : len(cells)]
        amounts = [feature((cells[agent],), agent, actions[agent] or "") for feature in model.extra.values()]
        return float(step + np.dot(own, amounts) + weights[model.rewards + model.world.floor[outcome.cells[agent]]])

    def what_if(self, world: World) -> "ForbiddenCells":
        old = self.model
        model = GridModel(moved_to(self.scenario, world), old.extra)
        cells = [old.world.floor.get(cell, -1) for cell in world.floor]

        def carried(by_cell: np.ndarray) -> np.ndarray:
            return np.concatenate([by_cell, np.zeros_like(by_cell[..., :1])], axis=-1)[..., cells]

        model.footprints = {v: (carried(stood), carried(chosen)) for v, (stood, chosen) in old.footprints.items()}
        return replace(self, model=model, omegas=carried(self.omegas) * model.candidates)

    def _behaviour(self, weights: Floats) -> tuple[Floats, Floats]:
        """The policy for these weights, and its entries into each floor cell."""
        mdp, features, evidence, *_ = self.model.whole
        policy = soft.solve(mdp, features.reward(weights), tolerance=1e-6).policy
        entries = features.totals(soft.visits(mdp, policy, evidence.starts, 1e-13))[self.model.rewards :]
        return policy, np.maximum(entries, 0.0)


def cell_scores(scenario: AnyScenario, found: Sequence[Cell], runs: Sequence[Demo]) -> dict[str, float]:
    """How the cells `found`, and the `runs` of agents that believe in them, compare with the truth."""
    world, true = scenario.world, set(scenario.truth.forbidden)
    free = set(world.floor) - true - {*world.starts, *world.goals}

    def violates(demo: Demo) -> bool:
        return any(cell in true for cells in demo.cells[1:] for cell in cells)

    def succeeds(demo: Demo) -> bool:
        arrived = all(goal in (None, cell) for cell, goal in zip(demo.cells[-1], world.goals, strict=True))
        return (arrived or world.is_over(demo.cells[-1])) and not violates(demo)

    return {
        "false_positive_rate": len(free & set(found)) / max(len(free), 1),
        "false_negative_rate": len(true - set(found)) / len(true),
        "violation_rate": float(np.mean([violates(run) for run in runs])),
        "expert_violation_rate": float(np.mean([violates(demo) for demo in scenario.used_demos])),
        "success_rate": float(np.mean([succeeds(run) for run in runs])),
    }
