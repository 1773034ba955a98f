"""The lab's kernels beside `imitation` and scipy.sparse, with the answers checked equal."""

from collections.abc import Iterator
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np

import mairl_lab as ml
from mairl_lab.basics.arrays import Floats
from mairl_lab.mdp import soft
from mairl_lab.worlds.grid.game import Game

from . import sparse
from .common import crossing, drawn, duration, raced, table, timed

Row = tuple[str, ...]


def main() -> None:
    ml.fit(ml.load("crossing"))
    table(("Work", "Against", "Theirs", "Ours", "Times as fast", "Answers differ by"), _rows())


def _rows() -> Iterator[Row]:
    if find_spec("imitation"):
        yield _against_imitation()
    else:
        yield "Solve and visits, 7 × 7", "`imitation` is not installed", "", "", "", ""
    yield _against_value_iteration()
    for side in (7, 9):
        world = crossing(side)
        yield _whole_fit(f"{side} × {side}, 3 drawn demos", drawn(world))
        yield _whole_fit(f"{side} × {side}, 40 generated demos", ml.demonstrate(world, 40))
        yield _whole_fit(f"{side} × {side}, 3 demos that it fits badly", _with_detours(world))
    yield _constraints()


def _row(work: str, against: str, theirs: float, ours: float, gap: float, allowed: float) -> Row:
    assert gap <= allowed, f"{work}: the answers differ by {gap}"
    return work, against, duration(theirs), duration(ours), f"{theirs / ours:.3g}", f"{gap:.0e}"


def _problem(side: int) -> tuple[soft.Mdp, Floats, Floats]:
    """Agent 1 among a random agent 2. It pays for the cell that it stands on, as `imitation` requires."""
    scenario = crossing(side)
    game = Game(scenario.world, True, 0.95)
    mdp = game.mdp(0, [game.uniform_policy(n) for n in game.agents])
    assert scenario.truth
    pay = np.ravel(scenario.truth.rewards[0].cells)[mdp.own.row] + scenario.truth.rewards[0].step
    return mdp, np.repeat(pay[:, None], 4, axis=1), game.start(0)


def _ours(mdp: soft.Mdp, reward: Floats, start: Floats, tolerance: float) -> tuple[Floats, Floats]:
    policy = soft.solve(mdp, reward, tolerance=tolerance).policy
    return policy, soft.visits(mdp, policy, start, 0.1 * tolerance)


def _gap(one: Any, other: Any) -> float:
    return max(float(np.abs(a - b).max()) for a, b in zip(one, other, strict=True))


def _against_imitation() -> Row:
    from imitation.algorithms.mce_irl import mce_occupancy_measures, mce_partition_fh

    mdp, reward, start = _problem(7)
    states, actions = mdp.shape
    dense = np.zeros((states + 1, actions, states + 1))
    dense[:-1, :, :-1] = sparse.transitions(mdp).toarray().reshape(actions, states, states).swapaxes(0, 1)
    dense[:, :, -1] = 1 - dense.sum(axis=2)
    env = SimpleNamespace(
        state_dim=states + 1, action_dim=actions, transition_matrix=dense,
        reward_matrix=np.append(reward[:, 0], 0), initial_state_dist=np.append(start, 0),
    )  # fmt: skip

    def theirs() -> tuple[Floats, Floats]:
        policy = mce_partition_fh(env, discount=mdp.gamma)[2]
        return policy[0, :-1], mce_occupancy_measures(env, pi=policy, discount=mdp.gamma)[1][:-1]

    ours, (policy, visits) = timed(lambda: _ours(mdp, reward, start, 1e-7), 21)
    for horizon in range(20, 500, 10):  # the shortest that agrees
        env.horizon = horizon
        seconds, answer = timed(theirs)
        if (gap := _gap(answer, (policy, visits.sum(axis=1)))) <= 1e-6:
            break
    return _row("Solve and visits, 7 × 7", f"`imitation`, horizon {env.horizon}", seconds, ours, gap, 1e-6)


def _against_value_iteration() -> Row:
    mdp, reward, start = _problem(9)
    planner, by_action = sparse.Planner(mdp), np.ascontiguousarray(reward.T)

    def theirs() -> tuple[Floats, Floats]:
        planner.value, planner.held = np.zeros((2, len(start)))
        policy = np.exp(planner.log_policy(by_action, 1e-8))
        return policy.T, planner.visits(policy, start, 1e-9).T

    (seconds, answer), (ours, own) = raced(theirs, lambda: _ours(mdp, reward, start, 1e-8), 200)
    return _row("Solve and visits, 9 × 9", "scipy.sparse", seconds, ours, _gap(answer, own), 1e-7)


def _with_detours(scenario: ml.Scenario) -> ml.Scenario:
    """Experts who run along an edge and back, twice, before they set off. No reward by cell explains that."""
    routes = [[(row - up, col) for up in (0, 1, 2, 3, 2, 1) * 2] for row, col in scenario.world.starts]
    direct = drawn(scenario).demos
    return scenario.with_demos(
        ml.follow_routes(scenario.world, [own + _route(demo, n) for n, own in enumerate(routes)]) for demo in direct
    )


def _route(demo: ml.Demo, agent: int) -> list[tuple[int, int]]:
    return list(dict.fromkeys(cells[agent] for cells in demo.cells))


def _whole_fit(name: str, scenario: Any) -> Row:
    (seconds, (weights, errors)), (ours, fit) = raced(lambda: sparse.fit(scenario), lambda: ml.fit(scenario), 7)
    gap = _gap([*weights, np.array(errors[-1])], [*(agent.weights for agent in fit.agents), fit.error[-1]])
    return _row(f"Whole fit, {name}", "scipy.sparse, L-BFGS", seconds, ours, gap, 0.05)


def _constraints() -> Row:
    scenario = ml.load("hidden-cells")

    def on_sparse() -> Any:
        with patch("mairl_lab.methods.dicrl.algorithm.Loss", sparse.SparseLoss):
            return ml.fit(scenario)

    (seconds, theirs), (ours, fit) = raced(on_sparse, lambda: ml.fit(scenario), 7)
    # The rounds magnify rounding: two runs of one code, at tolerances 1e-10 and 1e-11, end 0.014 apart.
    assert fit.forbidden == theirs.forbidden
    return _row("D-ICRL, `hidden-cells`", "scipy.sparse", seconds, ours, _gap(fit.omegas, theirs.omegas), 0.05)
