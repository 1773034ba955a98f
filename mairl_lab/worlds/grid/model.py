"""A scenario on a grid, made ready for learning: each agent's tables, features and evidence."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...basics import Floats, LabError, checkpoint
from ...mdp import Evidence, InverseProblem
from .. import Model, OwnFeatures
from .demos import Demo, action_chances
from .events import NAMED
from .features import Family
from .game import Game, jointly
from .rules import Actions
from .scenario import Scenario
from .tables import States
from .world import Cells

Step = tuple[Cells, Actions, Cells]


class GridModel(Model):
    """Each agent's states say where all the agents stand or, if they plan independently, where it does."""

    scenario: Scenario

    def __init__(self, scenario: Scenario, extra: OwnFeatures | None = None) -> None:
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
        self.weight_counts = [family.size for family in self.families]
        self.step_columns = [None if family.by_state else family.table_size for family in self.families]

    def problem(self, agent: int, policies: Sequence[Floats]) -> InverseProblem:
        mdp, family = self.game.mdp(agent, policies), self.families[agent]
        named = None if family.by_state and self.game.others_of(agent) else len(family.names)
        features, centre = family.features(mdp, policies), self.centres.get(agent, 0.0)
        return InverseProblem(mdp, features, self.evidence[agent], self.resolved.l2, named, centre)


class Tally:
    """Each distinct step of some demos: how often it occurs, plainly and discounted by γᵗ."""

    def __init__(self, demos: Sequence[Demo], gamma: float) -> None:
        self.demo_count = len(demos)
        self.first_cells = [demo.cells[0] for demo in demos]
        self.steps: dict[Step, list[float]] = {}
        for demo in demos:
            checkpoint()
            discount = 1.0
            for step in demo.steps():
                totals = self.steps.setdefault(step, [0.0, 0.0])
                totals[0] += 1
                totals[1] += discount
                discount *= gamma


def grid_evidence(states: States, tally: Tally, actors: Sequence[int]) -> Evidence:
    """Of one agent or, with several `actors`, of a planner that picks their joint action."""
    world = states.world
    known: dict[str | None, tuple[float, ...]] = {
        name: tuple(float(name == other) for other in world.actions) for name in world.actions
    }
    known[None] = (1.0,) * len(world.actions)  # once an agent has arrived, all its actions are alike
    seen: dict[tuple[int, tuple[tuple[float, ...], ...]], list[float]] = defaultdict(lambda: [0.0, 0.0])
    for (cells, actions, after), (count, weight) in tally.steps.items():
        if any(actions[n] for n in actors):
            own = tuple(known.get(actions[n]) or action_chances(world, cells, actions, after, n) for n in actors)
            totals = seen[states.row_of(cells), own]
            totals[0] += count
            totals[1] += weight / tally.demo_count
    own_chances = np.array([own for _, own in seen]).reshape(-1, len(actors), len(world.actions))
    chances = jointly(own_chances[:, n] for n in range(len(actors)))
    counts, weights = np.array(list(seen.values())).reshape(-1, 2).T
    first_rows = np.array([states.row_of(cells) for cells in tally.first_cells], np.intp)
    starts = np.bincount(first_rows, minlength=len(states) + 1)[:-1] / max(tally.demo_count, 1)
    rows = np.array([row for row, _ in seen], np.intp)
    return Evidence(rows, chances, counts.copy(), weights.copy(), starts, tally.demo_count)
