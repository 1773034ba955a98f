"""The paper as it was run: Soft Q-learning (Algorithm 2) and rollouts, through a simulator alone.

Nothing here reads a table of T. Before each update of θ come 100 episodes of Soft Q-learning, and the
learner's features are the mean of 100 rollouts. The experts' features are those of their own states and
actions, replayed in the simulator.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.interrupt import checkpoint
from ..core.jit import inlined, kernel
from ..core.tables import is_near, settle_clashes
from .matching import has_diverged
from .problem import Estimate, GridProblem, Problem

EPISODES = 100
LONGEST_EPISODE = 50
RATE = 0.1
FAMILIES = CELL, CELL_ACTION, STATE_ACTION, STATE_JOINT_ACTION = range(4)
_CODES = dict(zip(("cell", "cell-action", "state-action", "state-joint-action"), FAMILIES, strict=True))
LEARN, ROLL_OUT, REPLAY = range(3)


class Simulator(NamedTuple):
    """The step rule for a team whose first agent is the one being fitted, and what its features are.

    `rows` numbers a placement as that agent's state, and `cells` undoes it. In state s, other agent i
    draws its action from `stand_ins[s, i]`. `own_features[s, a]` are the user's own.
    """

    goals: Ints
    swaps: bool
    targets: Ints
    positions: Ints
    slots: Ints
    chances: Floats
    rows: Ints
    cells: Ints
    stand_ins: Floats
    family: int
    table_size: int
    own_features: Floats
    gamma: float


def fit(
    problem: Problem, agent: int, start: Estimate, stand_ins: Sequence[Floats], rng: np.random.Generator
) -> Iterator[Estimate]:
    """Yield the weights after 1, 2, 4, ... updates, and the last."""
    assert isinstance(problem, GridProblem)
    settings, evidence = problem.scenario.settings, problem.evidence[agent]
    simulator = _simulator(problem, agent, stand_ins)
    weights, value, policy = start.weights, start.value.copy(), start.policy.copy()
    # Q is kept between fits: V and π hold it.
    q = value[:-1, None] + np.log(np.maximum(policy, 1e-300) * policy.shape[1])
    starts = np.append(evidence.starts, max(0.0, 1 - evidence.starts.sum()))

    def run(mode: int, rows: Ints, actions: Ints, shares: Floats) -> Floats:
        checkpoint()
        return _episodes(simulator, mode, rows, actions, shares, weights, q, value, policy, rng)

    def from_the_starts(mode: int) -> Floats:
        rows = np.minimum(starts.cumsum().searchsorted(rng.random(EPISODES), side="right"), len(policy))
        return run(mode, rows, rows, np.full(EPISODES, 1 / EPISODES))

    seen = evidence.visits(policy)
    rows, actions = np.repeat(np.nonzero(seen), EPISODES, axis=1)
    expert_features = run(REPLAY, rows, actions, seen[rows, actions] / EPISODES)
    for update in range(1, settings.updates + 1):
        from_the_starts(LEARN)
        direction = expert_features - from_the_starts(ROLL_OUT) - problem.resolved.l2 * weights
        weights = weights + settings.step_size * direction
        if has_diverged(weights):
            break
        if update.bit_count() == 1:
            yield Estimate(weights, value.copy(), policy.copy())
    from_the_starts(LEARN)
    yield Estimate(weights, value, policy)


def _simulator(problem: GridProblem, agent: int, stand_ins: Sequence[Floats]) -> Simulator:
    game, family = problem.game, problem.families[agent]
    states, actions = family.states, len(game.world.actions)
    others = np.empty((len(states), len(states.team) - 1, actions))
    for i, n in enumerate(states.team[1:]):
        padded = np.vstack([stand_ins[n], np.full(actions, 1 / actions)])
        others[:, i] = padded[states.rows_in(game.states[n])]
    moves = states.moves
    return Simulator(
        states.goals, game.world.swaps, moves.targets, moves.positions, moves.slots, moves.chances,
        states.rows.reshape(-1), states.cells, others, _CODES[family.name], family.table_size,
        family.extra_amounts if family.extra else np.empty((0, 0, 0)), game.gamma,
    )  # fmt: skip


@inlined
def _draw(chances: Floats, row: int, column: int, roll: float) -> int:
    """An index into `chances[row, column]`."""
    chosen = 0
    for i in range(chances.shape[2]):
        if chances[row, column, i] > 0 and roll >= 0:
            chosen = i
            roll -= chances[row, column, i]
    return chosen


@kernel
def _episodes(
    simulator: Simulator, mode: int, first_rows: Ints, first_actions: Ints, shares: Floats,
    weights: Floats, q: Floats, value: Floats, policy: Floats, rng: np.random.Generator,
) -> Floats:  # fmt: skip
    """Play one episode from each first row, and return the discounted features, weighted by `shares`.

    LEARN also updates Q, V and π in place. REPLAY makes one step only, with the action given.
    """
    goals, swaps, targets, positions, slots, chances, rows, cells, stand_ins = simulator[:9]
    family, table_size, own_features, gamma = simulator[9:]
    agents, (states, actions) = len(goals), policy.shape
    own_policy = policy.reshape(states, 1, actions)
    here, there, bumped = np.empty(agents, np.int32), np.empty(agents, np.int32), np.empty(agents, np.bool_)
    totals = np.zeros(len(weights))
    first_own = len(weights) - own_features.shape[2]
    for episode in range(len(first_rows)):
        s, share = first_rows[episode], shares[episode]
        for _ in range(1 if mode == REPLAY else LONGEST_EPISODE):
            if s == states:
                break
            a = first_actions[episode] if mode == REPLAY else _draw(own_policy, s, 0, rng.random())
            joint_action = 0
            for n in range(agents):
                action = a if n == 0 else _draw(stand_ins, s, n - 1, rng.random())
                joint_action = joint_action * actions + action
                here[n] = cell = cells[s, n]
                option = _draw(chances, cell, action, rng.random()) if chances.shape[2] > 1 else 0
                there[n] = cell if cell == goals[n] else targets[cell, slots[cell, action, option]]
                bumped[n] = False
            settle_clashes(here, there, goals, swaps, bumped)
            placement = 0
            for n in range(agents):
                placement = placement * len(targets) + there[n]
            after = np.int64(rows[placement])

            if family == CELL:
                column = np.int64(there[0])
            elif family == STATE_JOINT_ACTION:
                column = s * actions**agents + joint_action
            else:
                column = (s if family == STATE_ACTION else np.int64(here[0])) * actions + a
            reward = weights[column]
            totals[column] += share
            if family <= CELL_ACTION:
                for i, happened in enumerate((True, bumped[0], is_near(there, goals, positions, 0))):
                    reward += weights[table_size + i] * happened
                    totals[table_size + i] += share * happened
            for i in range(own_features.shape[2]):
                reward += weights[first_own + i] * own_features[s, a, i]
                totals[first_own + i] += share * own_features[s, a, i]

            if mode == LEARN:
                q[s, a] += RATE * (reward + gamma * value[after] - q[s, a])
                best, total = q[s, 0], 0.0
                for b in range(actions):
                    best = max(best, q[s, b])
                for b in range(actions):
                    policy[s, b] = math.exp(q[s, b] - best)
                    total += policy[s, b]
                for b in range(actions):
                    policy[s, b] /= total
                value[s] = best + math.log(total / actions)
            s, share = after, share * gamma
    return totals
