"""What a fit will cost in memory, worked out before anything is built."""

import math
import os
from typing import NamedTuple

from .errors import LabError
from .scenario import AnyScenario, Scenario, Truth
from .world import World

LIMIT_VARIABLE = "MAIRL_LAB_MEMORY_GB"
# Python, numba and the widgets, and the run's history, before any table or demo.
BASE_BYTES = 400e6
DEFAULT_LIMIT_GB = 1


class Cost(NamedTuple):
    """The states in each planner's table, an upper estimate of the whole process's memory, and how to cut it."""

    states: int
    bytes: float
    cure: str

    @property
    def summary(self) -> str:
        """The one way in which a cost is put to the user, whether or not it is refused."""
        return f"{self.states:,} states and about {size_text(self.bytes)}"

    @property
    def is_over_limit(self) -> bool:
        return self.bytes > limit_bytes()


def move_count(world: World) -> int:
    """Own moves from a cell: the four directions, and standing still if more than walls can cause it."""
    return 5 if world.stay or any(0 < block < 1 for block in world.blocks.values()) else 4


def learner_count(scenario: AnyScenario) -> int:
    """At most this many."""
    named = {demo.learner for demo in scenario.used_demos}
    return len(named - {None}) + (None in named) * (scenario.settings.learners or 4)


def estimate(scenario: AnyScenario) -> Cost:
    """For a scenario on a grid."""
    world, joint = scenario.world, scenario.resolved.joint
    agents, floor = len(world.agents), len(world.floor)
    team = agents if joint else 1
    states = _placements_without_clash(floor, team)
    per_state = (_constraint_bytes if scenario.settings.method == "d-icrl" else _reward_bytes)(scenario, team)
    tables, demos = states * per_state + floor**team * (4 * agents + 12 * team), demo_bytes(scenario)
    cures = ["coupling: independent"] if joint and agents > 1 else []
    if demos > tables / 10:
        cures.insert(0 if demos > tables else len(cures), "fewer demos")
    return Cost(states, BASE_BYTES + tables + demos, ", ".join([*cures, "a smaller world or fewer agents"]))


def demo_bytes(scenario: AnyScenario) -> float:
    """For reading a grid's demos, holding them and counting their steps. Those left out are held too."""
    world, agents = scenario.world, len(scenario.world.agents)
    steps = [demo.length + 1 for demo in scenario.demos]
    held = 300 * len(steps) + (130 + 45 * agents) * sum(steps)
    # A file's demos are packed one at a time, and until then each is lists and strings.
    unpacked = (100 + 90 * agents) * max(steps, default=0)
    possible_steps = (len(world.floor) * len(world.actions) * _ways(world)) ** agents
    tallied = 300 * min(sum(demo.length for demo in scenario.used_demos), possible_steps)
    return held + max(unpacked, tallied)


def joint_cost(world: World) -> Cost:
    """Of agents that plan around each other, with `cell` features."""
    return estimate(Scenario(world))


def experts_plan_jointly(scenario: AnyScenario) -> bool:
    """This follows from the truth and the world alone: neither the learner's settings nor this machine has a say."""
    truth = scenario.truth or Truth()
    if truth.coupling:
        return truth.coupling == "joint"
    if truth.forbidden and not any(reward.bump or reward.near for reward in truth.rewards):
        return False
    return joint_cost(scenario.world).bytes <= DEFAULT_LIMIT_GB * 1e9


def limit_bytes() -> float:
    text = os.environ.get(LIMIT_VARIABLE, str(DEFAULT_LIMIT_GB))
    try:
        return float(text) * 1e9
    except ValueError:
        raise LabError(f"{LIMIT_VARIABLE} must be a number of gigabytes, not {text!r}") from None


def check_affordable(cost: Cost) -> None:
    if cost.is_over_limit:
        raise LabError(
            f"this needs {cost.summary}; the limit is {size_text(limit_bytes())}. "
            f"Use {cost.cure}, or raise {LIMIT_VARIABLE}"
        )


def size_text(size: float) -> str:
    return f"{size / 1e6:.0f} MB" if size < 1e9 else f"{size / 1e9:,.2f} GB"


def _ways(world: World) -> int:
    """The most ways in which one action can turn out."""
    return 1 + (2 if world.slip else 0) + any(0 < block < 1 for block in world.blocks.values())


def _reward_bytes(scenario: AnyScenario, team: int) -> int:
    world, features = scenario.world, scenario.settings.features
    actions, moves = len(world.actions), move_count(world)
    width = {"cell": _ways(world) + 4, "cell-action": 4, "state-action": 1}.get(features, actions ** (team - 1))
    weights = actions * width if features.startswith("state") else 0
    # Kept for every agent: its table, its feature columns, its policies and its weights.
    kept = 5 * moves**team + 4 * actions * width + 8 * (5 * actions + 4 + 4 * weights)
    # Held for one agent at a time: two MDPs and their features, the solver's arrays, the optimiser's memory.
    working = 24 * moves ** (team - 1) + 16 * actions * width + 8 * (10 * actions + 16 + 32 * weights)
    if team == 1:  # the sparse Hessian's factors, and pictures of a map that may be large
        working, kept = working + (5000 if features == "cell" else 15_000), kept + 2000
    return len(world.agents) * kept + working


def _constraint_bytes(scenario: AnyScenario, team: int) -> int:
    world, learners = scenario.world, learner_count(scenario)
    actions, moves, ways = len(world.actions) ** team, move_count(world) ** team, _ways(world) ** team
    tables = 13 * moves + 12 * actions * ways + 12 * actions * team * (ways + 1)
    if team > 1:  # learners share the team's tables
        return 2 * tables + 64 * actions + 48 * learners
    return len(world.agents) * ((learners + 2) * (tables + 48) + 64 * actions)


def _placements_without_clash(floor: int, team: int) -> int:
    """At most this many: any of the others may have arrived, and the rest stand on different cells."""
    count = sum(math.comb(team - 1, gone) * math.perm(floor, team - gone) for gone in range(team))
    return min(count, floor**team)
