"""The feature families. A reward is `r = F θ`, where F holds each state and action's expected features.

An agent's weights are one vector: the family's `table`, then its named weights (`step`, `bump`, `near`
and any of the user's own).
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numba import uint64

from . import rules
from .arrays import Floats, Ints
from .errors import LabError
from .game import Game
from .interrupt import checkpoint
from .jit import inlined, kernel
from .lazy import cached_property
from .soft import Mdp
from .tables import BUMP, NEAR
from .world import Cells

NAMED = ("step", "bump", "near")

FeatureFunction = Callable[[Cells, int, str], float]
"""A feature of the user's own: (every agent's cell, this agent's index, its action) -> a number.

An agent that plans alone does not know where the others are, so every entry is then its own cell."""


@dataclass(frozen=True)
class Features:
    """F with fixed-width rows: pair (s, a) has `amounts[s, a, i]` of feature `columns[s, a, i]`."""

    columns: Ints
    amounts: Floats
    size: int

    def reward(self, weights: Floats) -> Floats:
        """F θ, as (S, A)."""
        return _weigh(self.columns, self.amounts, weights)

    def totals(self, visits: Floats) -> Floats:
        """Fᵀ x, for x over states and actions."""
        return _total(self.columns, self.amounts, np.ascontiguousarray(visits), self.size).sum(axis=1)


class Family:
    """One agent's features in one game."""

    def __init__(self, game: Game, agent: int, name: str, extra: Mapping[str, FeatureFunction] | None = None) -> None:
        self.game, self.agent, self.name = game, agent, name
        self.states = game.states[agent]
        self.extra = dict(extra or {})
        self.by_state = name.startswith("state")
        self.names = (*(() if self.by_state else NAMED), *self.extra)
        floor, actions = len(game.world.floor), len(game.world.actions)
        self.shape: tuple[int, ...] = {
            "cell": (floor,),
            "cell-action": (floor, actions),
            "state-action": (len(self.states), actions),
            "state-joint-action": (len(self.states), actions, actions ** len(game.others_of(agent))),
        }[name]
        self.table_size = math.prod(self.shape)
        self.size = self.table_size + len(self.names)

    def table(self, weights: Floats) -> Floats:
        return weights[: self.table_size].reshape(self.shape)

    def named(self, weights: Floats) -> dict[str, float]:
        return dict(zip(self.names, weights[self.table_size :].tolist(), strict=True))

    def carried_over(self, old: "Family", weights: Floats) -> Floats:
        """The weights of the same family in another world, laid out for this one. What is new gets 0."""
        old_floor = old.game.world.floor
        cells = np.array([old_floor.get(cell, -1) for cell in self.game.world.floor])
        rows = cells
        if self.by_state:
            placements = cells[self.states.cells]
            rows = np.where((placements >= 0).all(axis=1), old.states.rows[tuple(placements.T)].astype(int), -1)
        padded = np.concatenate([old.table(weights), np.zeros((1, *old.shape[1:]))])
        return np.concatenate([padded[rows].reshape(-1), weights[old.table_size :]])

    def pay(self, weights: Floats, cells: Cells, actions: rules.Actions, outcome: rules.Outcome) -> float:
        """θ·f for one step that really happened."""
        world, agent, table = self.game.world, self.agent, self.table(weights)
        taken = [actions[n] for n in self.states.team]
        own, *others = (world.actions.index(action) if action else slice(None) for action in taken)
        if self.name == "cell":
            entry = table[world.floor[outcome.cells[agent]]]
        else:
            entry = table[self.states.row_of(cells) if self.by_state else world.floor[cells[agent]], own]
        if self.name == "state-joint-action":
            entry = entry.reshape([len(world.actions)] * len(others))[tuple(others)].mean()
        amounts = {"step": 1.0, "bump": outcome.bumped[agent], "near": rules.is_near(world, outcome.cells, agent)}
        amounts |= {name: feature(cells, agent, taken[0] or "") for name, feature in self.extra.items()}
        return float(entry + sum(weight * amounts[name] for name, weight in self.named(weights).items()))

    def features(self, mdp: Mdp, policies: Sequence[Floats]) -> Features:
        """F while the others follow `policies`, which `mdp` was made from."""
        amounts = self._fixed_amounts()
        if self.name == "state-joint-action":
            amounts[:, :, : self.shape[2]] = self.game.joint_chances(self.agent, policies)[:, None]
        elif not self.by_state:
            events = self.states.transitions[1]
            _expect_events(mdp.place, mdp.slots, mdp.chances, events, mdp.others, self.name == "cell", amounts)
        return Features(self._columns, amounts, self.size)

    @cached_property
    def _columns(self) -> Ints:
        states, moves = self.states, self.states.moves
        pairs = (len(states), len(self.game.world.actions))
        if self.name == "cell":
            # Each cell that the action may enter, then the agent's own, where a bump leaves it.
            entered = moves.targets[np.arange(len(moves.targets))[:, None, None], moves.slots]
            own = np.broadcast_to(np.arange(len(entered))[:, None, None], (*entered.shape[:2], 1))
            table = np.concatenate([entered, own], axis=2, dtype=np.uint32, casting="unsafe")[states.place]
        else:
            numbers = np.arange(self.table_size, dtype=np.uint32).reshape(*self.shape[:2], math.prod(self.shape[2:]))
            table = numbers if self.by_state else numbers[states.place]
        named = np.arange(self.table_size, self.size, dtype=np.uint32)
        return np.ascontiguousarray(np.concatenate([table, np.broadcast_to(named, (*pairs, len(named)))], axis=2))

    def _fixed_amounts(self) -> Floats:
        amounts = np.ones(self._columns.shape)
        if self.extra:
            amounts[:, :, -len(self.extra) :] = self.extra_amounts
        return amounts

    @cached_property
    def extra_amounts(self) -> Floats:
        amounts = np.empty((*self._columns.shape[:2], len(self.extra)))
        for row in range(len(self.states)):
            checkpoint()
            known = self.states.placement(row)
            cells = tuple(known.get(n, known[self.agent]) for n in self.game.agents)
            for a, action in enumerate(self.game.world.actions):
                amounts[row, a] = [feature(cells, self.agent, action) for feature in self.extra.values()]
        if not np.isfinite(amounts).all():
            raise LabError("a feature of your own gave a value that is not a finite number")
        return amounts


@inlined
def _weigh_rows(columns: Ints, amounts: Floats, weights: Floats, reward: Floats, width: int) -> None:
    for pair in range(len(reward)):
        total = 0.0
        for i in range(width):
            total += amounts[uint64(pair * width + i)] * weights[columns[uint64(pair * width + i)]]
        reward[pair] = total


@kernel
def _weigh(columns: Ints, amounts: Floats, weights: Floats) -> Floats:
    states, actions, width = columns.shape
    reward = np.empty(states * actions)
    if width == 5:  # `cell` features, where nothing slips
        _weigh_rows(columns.reshape(-1), amounts.reshape(-1), weights, reward, 5)
    else:
        _weigh_rows(columns.reshape(-1), amounts.reshape(-1), weights, reward, width)
    return reward.reshape(states, actions)


@inlined
def _total_rows(columns: Ints, amounts: Floats, visits: Floats, totals: Floats, width: int, lanes: int) -> None:
    for pair in range(len(visits)):
        share, lane = visits[pair], pair & (lanes - 1)
        if share != 0.0:
            for i in range(width):
                entry = uint64(pair * width + i)
                totals[uint64(columns[entry] * lanes + lane)] += amounts[entry] * share


@kernel
def _total(columns: Ints, amounts: Floats, visits: Floats, size: int) -> Floats:
    """Each weight's total, in parts. Every pair adds to `step`; with eight parts, no addition waits for the last."""
    width = columns.shape[2]
    lanes = 8 if width == 5 else 1
    parts = np.zeros(size * lanes)
    if width == 5:
        _total_rows(columns.reshape(-1), amounts.reshape(-1), visits.reshape(-1), parts, 5, 8)
    else:
        _total_rows(columns.reshape(-1), amounts.reshape(-1), visits.reshape(-1), parts, width, 1)
    return parts.reshape(size, lanes)


@inlined
def _fill_events(
    place: Ints, slots: Ints, chances: Floats, events: Ints, others: Floats, amounts: Floats,
    by_cell: bool, moves: int, width: int, actions: int, options: int,
) -> None:  # fmt: skip
    step = options + 1 if by_cell else 1
    bump, near = np.empty(moves), np.empty(moves)
    for s in range(len(place)):
        for k in range(moves):
            bumps = nears = 0.0
            for w in range(width):
                event = events[uint64((s * moves + k) * width + w)]
                if event:
                    bumps += others[s * width + w] * (event & BUMP != 0)
                    nears += others[s * width + w] * (event & NEAR != 0)
            bump[k], near[k] = bumps, nears
        p = place[s]
        for a in range(actions):
            bumps = nears = 0.0
            for j in range(options):
                move = slots[p, a, j]
                bumps += chances[p, a, j] * bump[move]
                nears += chances[p, a, j] * near[move]
                if by_cell:
                    amounts[s, a, j] = chances[p, a, j] * (1 - bump[move])
            if by_cell:
                amounts[s, a, options] = bumps
            amounts[s, a, step + 1], amounts[s, a, step + 2] = bumps, nears


@kernel
def _expect_events(
    place: Ints, slots: Ints, chances: Floats, events: Ints, others: Floats, by_cell: bool, amounts: Floats
) -> None:
    """Fill in the chances of a bump, of ending near another agent and, `by_cell`, of each cell entered."""
    (_, moves, width), (_, actions, options) = events.shape, slots.shape
    flags, theirs = events.reshape(-1), others.reshape(-1)
    if by_cell and (moves, width, actions, options) == (4, 4, 4, 1):
        _fill_events(place, slots, chances, flags, theirs, amounts, True, 4, 4, 4, 1)
    else:
        _fill_events(place, slots, chances, flags, theirs, amounts, by_cell, moves, width, actions, options)
