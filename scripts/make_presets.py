"""Generate the demos of the `door` and `puddles` presets from their true rewards."""

from pathlib import Path

import mairl_lab as ml
from mairl_lab.core.game import Game
from mairl_lab.learn import experts

FOLDER = Path(ml.__file__).parent / "files" / "presets"


def costs(world: ml.World, cells: list[tuple[int, int]], cost: float) -> tuple[tuple[float, ...], ...]:
    rows, cols = world.shape
    return tuple(tuple(cost if (r, c) in cells else 0.0 for c in range(cols)) for r in range(rows))


def write(key: str, name: str, world: ml.World, rewards: tuple[ml.Reward, ...], count: int) -> None:
    found = experts.soft_experts(Game(world, True, 0.95), rewards)
    assert found.settled
    demos = experts.play(world, experts.following(found.game, found.policies), count, seed=0)
    ml.save(ml.Scenario(world, tuple(demos), truth=ml.Truth(rewards), name=name), FOLDER / f"{key}.json")


door = ml.World(
    ("...#...", "...#...", ".......", "...#...", "...#..."),
    (ml.Agent((2, 0), (2, 6)), ml.Agent((2, 6), (2, 0))),
)
write(
    "door",
    "Narrow door",
    door,
    (ml.Reward(step=-2.5, bump=-0.5), ml.Reward(step=-1.5, bump=-5.0, near=-1.0)),
    100,
)

puddles = ml.World(("......", "......", "......", "......", "......"), (ml.Agent((2, 0), (2, 5)),))
wet = [(1, 2), (2, 2), (2, 3), (3, 4)]
write("puddles", "Puddles (one agent)", puddles, (ml.Reward(costs(puddles, wet, -4.0), step=-1.5),), 100)
