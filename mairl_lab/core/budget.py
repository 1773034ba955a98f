"""What a fit will cost in memory, worked out before anything is built."""

import math
import os
from typing import NamedTuple

from .errors import LabError
from .scenario import Scenario
from .world import World

LIMIT_VARIABLE = "MAIRL_LAB_MEMORY_GB"
# Python, numba and the widgets, the run's history and the demos, before any table.
BASE_BYTES = 400e6


class Cost(NamedTuple):
    states: int
    bytes: float


def move_count(world: World) -> int:
    """Own moves from a cell: the four directions, and standing still if more than walls can cause it."""
    return 5 if world.stay or any(0 < block < 1 for block in world.blocks.values()) else 4


def estimate(scenario: Scenario) -> Cost:
    """The states in each agent's table, and an upper estimate of the whole process's memory."""
    world, settings = scenario.world, scenario.settings
    agents, floor, actions, moves = len(world.agents), len(world.floor), len(world.actions), move_count(world)
    team = agents if scenario.resolved.joint else 1
    placements = floor**team
    states = _placements_without_clash(floor, team)
    options = 1 + (2 if world.slip else 0) + (moves == 5)
    by_state = settings.features.startswith("state")
    width = {"cell": options + 4, "cell-action": 4, "state-action": 1}.get(
        settings.features, actions ** (team - 1)
    )
    weights = actions * width if by_state else 0
    # Kept for every agent: its table, its feature columns, its policies and its weights.
    kept = 5 * moves**team + 4 * actions * width + 8 * (5 * actions + 4 + 4 * weights)
    # Held for one agent at a time: two MDPs and their features, the solver's arrays, the optimiser's memory.
    working = 24 * moves ** (team - 1) + 16 * actions * width + 8 * (10 * actions + 16 + 32 * weights)
    return Cost(
        states, BASE_BYTES + states * (agents * kept + working) + placements * (4 * agents + 12 * team)
    )


def limit_bytes() -> float:
    text = os.environ.get(LIMIT_VARIABLE, "1")
    try:
        return float(text) * 1e9
    except ValueError:
        raise LabError(f"{LIMIT_VARIABLE} must be a number of gigabytes, not {text!r}") from None


def check_affordable(scenario: Scenario) -> None:
    cost, limit = estimate(scenario), limit_bytes()
    if cost.bytes > limit:
        cure = "coupling: independent, " if scenario.resolved.joint else ""
        raise LabError(
            f"this world has {cost.states:,} states and needs about {size_text(cost.bytes)}; the limit is "
            f"{size_text(limit)}. Use {cure}a smaller world or fewer agents, or raise {LIMIT_VARIABLE}"
        )


def size_text(size: float) -> str:
    return f"{size / 1e6:.0f} MB" if size < 1e9 else f"{size / 1e9:,.1f} GB"


def _placements_without_clash(floor: int, team: int) -> int:
    """At most this many: any of the others may have arrived, and the rest stand on different cells."""
    count = sum(math.comb(team - 1, gone) * math.perm(floor, team - gone) for gone in range(team))
    return min(count, floor**team)
