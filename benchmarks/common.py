"""The worlds that are measured, a stopwatch, and tables."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

import mairl_lab as ml


def crossing(side: int, agents: int = 2, **rules: Any) -> ml.Scenario:
    """An open square that agents cross from its edges. A tenth of the cells are costly."""
    last, half = side - 1, side // 2
    starts = [(last, 0), (last, last), (0, 0), (0, last), (half, 0), (0, half), (half, last), (last, half)][:agents]
    if agents > 8:  # two more on each side
        quarters = [(place, edge) for place in (side // 4, last - side // 4) for edge in (0, last)]
        starts += [*quarters, *(cell[::-1] for cell in quarters)][: agents - 8]
    world = ml.World(("." * side,) * side, tuple(ml.Agent((r, c), (last - r, last - c)) for r, c in starts), **rules)
    costs = np.where(np.random.default_rng(0).random((side, side)) < 0.1, -4.0, 0.0)
    rewards = (ml.Reward(costs.tolist(), step=-2.0, bump=-3.0),) * agents
    return ml.Scenario(world, truth=ml.Truth(rewards))


def with_lone_experts(scenario: ml.Scenario, count: int) -> Any:
    """With generated demos of experts who plan alone, which any size of world allows."""
    assert scenario.truth
    return ml.demonstrate(scenario.replace(truth=scenario.truth.replace(coupling="independent")), count)


def drawn(scenario: ml.Scenario, count: int = 3) -> ml.Scenario:
    """For one or two agents, generated routes like those that people draw: shortest ones, with no noise."""
    rng, demos = np.random.default_rng(0), list[ml.Demo]()
    while len(demos) < count:
        routes = []
        for (row, col), goal in zip(scenario.world.starts, scenario.world.goals, strict=True):
            down, across = np.subtract(goal or (row, col), (row, col))
            moves = [(np.sign(down), 0)] * abs(down) + [(0, np.sign(across))] * abs(across)
            routes.append(np.cumsum([(row, col), *rng.permutation(np.array(moves))], axis=0).tolist())
        try:
            demos.append(ml.follow_routes(scenario.world, routes, rng))
        except ml.LabError:
            continue
    return scenario.with_demos(demos)


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The least seconds, since other load only adds to them, and the answer."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - began)
    return min(seconds), answer


def raced(theirs: Callable[[], Any], ours: Callable[[], Any], rounds: int) -> list[tuple[float, Any]]:
    """`timed` for both, in turns, so that a busy spell of the machine slows both."""
    turns = [(timed(theirs), timed(ours)) for _ in range(rounds)]
    return [min(own, key=lambda turn: turn[0]) for own in zip(*turns, strict=True)]


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they come."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
