"""What an episode on a grid shows, in the terms that `cautions.py` compares. `floor/conduct.py` is its twin."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from ..core import rules
from ..core.demos import Demo
from ..core.scenario import AnyScenario
from ..core.world import Cells, World
from .cautions import Trip

MISCOUNTED = "Check that rows and columns count from 0, and that the row comes first."


def trips(world: World, demo: Demo) -> list[Trip | None]:
    """None for an agent with no goal. An episode that another's arrival ends has ended well for all."""
    over, found = world.is_over(demo.cells[-1]), list[Trip | None]()
    for n, goal in enumerate(world.goals):
        steps = sum(actions[n] is not None for actions in demo.actions)
        found.append(Trip(steps, over or demo.cells[-1][n] == goal) if goal else None)
    return found


def beginning(world: World, demo: Demo) -> Cells:
    return demo.cells[0]


def passes_start(world: World, demo: Demo, agent: int) -> bool:
    return any(cells[agent] == world.starts[agent] for cells in demo.cells)


def violates(scenario: AnyScenario, demo: Demo) -> bool:
    """Whether any agent enters what the truth forbids."""
    return enters(demo, scenario.truth.forbidden if scenario.truth else ())


def enters(demo: Demo, places: Sequence[tuple[int, int]]) -> bool:
    return bool(places) and not {cell for cells in demo.cells[1:] for cell in cells}.isdisjoint(places)


def bumps(world: World, demo: Demo) -> bool:
    return len(world.agents) > 1 and any(any(bumped(world, *step)) for step in demo.steps())


@lru_cache(maxsize=2**14)
def bumped(world: World, cells: Cells, actions: rules.Actions, after: Cells) -> tuple[bool, ...]:
    """For each agent, whether a bump is the likeliest reason why it did not move."""
    ways = rules.ways_to(world, cells, actions, after)
    return max(ways, key=lambda way: way[1])[0].bumped


def waits(demo: Demo, agent: int) -> int:
    """The most steps in a row for which the agent stood still before arriving."""
    stood = (cells[agent] for cells, actions, _ in demo.steps() if actions[agent])
    return max((len(list(run)) - 1 for _, run in groupby(stood)), default=0)


def take_turns(demos: Sequence[Demo]) -> bool:
    """Whether the experts often stand alike and then go on in one of two ways, which no demo mixes.

    Agents that each draw their own move would mix them.
    """
    seen: dict[Cells, Counter[Cells]] = defaultdict(Counter)
    for demo in demos:
        for cells, after in {(cells, after) for cells, _, after in demo.steps()}:
            seen[cells][after] += 1
    for ways in seen.values():
        usual = [after for after, count in ways.most_common(2) if count >= len(demos) / 5]
        if len(usual) == 2 and all(
            (*usual[0][:n], cell, *usual[0][n + 1 :]) not in ways for n, cell in _changed(*usual)
        ):
            return True
    return False


def _changed(one: Cells, other: Cells) -> list[tuple[int, tuple[int, int]]]:
    return [(n, cell) for n, cell in enumerate(other) if cell != one[n]]
