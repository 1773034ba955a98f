"""A demonstration, and the check that a world can produce it."""

from collections.abc import Iterator
from functools import lru_cache

from .errors import LabError
from .rules import UNKNOWN, Actions, moves, ways_to
from .values import Value
from .world import Cells, World


class AnyDemo(Value, kw_only=True):
    """What demos share, whatever their kind of world.

    A demo that is `left_out` is kept but not learned from. If it is also `set_aside`, an edit of the
    world broke it, and it returns when it is true again. `generated` marks one that no person made.

    Two things keep a demo with its own agents. `goals` are those that they had when it was made, and is empty while
    the world has the same. `agent_removed` says that one of them has left the world, so that it never returns.
    """

    learner: int | None = None
    left_out: bool = False
    set_aside: bool = False
    generated: bool = False
    goals: tuple[tuple[int | float, int | float] | None, ...] = ()
    agent_removed: bool = False

    def _check(self) -> None:
        if self.learner is not None and self.learner < 0:
            raise LabError(f"learners are numbered from 0, so {self.learner} is not one")
        if self.set_aside and not self.left_out:
            raise LabError("a demo that is set_aside must also be left_out")


class Demo(AnyDemo):
    """T + 1 joint positions on a grid, and the T joint actions between them.

    An action is None once its agent has arrived, and "?" where it was not seen.
    """

    cells: tuple[Cells, ...]
    actions: tuple[Actions, ...]

    @property
    def length(self) -> int:
        return len(self.actions)

    def steps(self) -> Iterator[tuple[Cells, Actions, Cells]]:
        return zip(self.cells, self.actions, self.cells[1:], strict=False)

    def _check(self) -> None:
        if len(self.cells) != len(self.actions) + 1:
            raise LabError(
                f"a demo with {len(self.actions)} actions needs {len(self.actions) + 1} entries in cells, "
                f"not {len(self.cells)}"
            )
        if len({len(entry) for entry in (*self.cells, *self.actions)}) != 1:
            raise LabError("every entry of a demo's cells and actions must list the same number of agents")
        super()._check()


@lru_cache(maxsize=2**12)
def why_impossible(world: World, demo: Demo) -> str | None:
    """The first reason why the world cannot produce this demo. Steps count from 0, agents from 1."""
    if len(demo.cells[0]) != len(world.agents):
        return f"step 0: it has {len(demo.cells[0])} agents and the world has {len(world.agents)}"
    if fault := placement_fault(world, demo.cells[0]):
        return f"step 0: {fault}"
    for number, step in enumerate(demo.steps()):
        if fault := step_fault(world, *step):
            return f"step {number}: {fault}"
    return None


def placement_fault(world: World, cells: Cells) -> str | None:
    """Why the agents cannot stand on these cells, if they cannot."""
    for agent, cell in enumerate(cells):
        if cell not in world.floor:
            return f"agent {agent + 1}'s cell {world.why_not_floor(cell)}"
        for other in range(agent):
            if cell == cells[other] and cell not in (world.goals[agent], world.goals[other]):
                return f"agent {other + 1} and agent {agent + 1} share {list(cell)}"
    return None


@lru_cache(maxsize=2**14)
def step_fault(world: World, cells: Cells, actions: Actions, after: Cells) -> str | None:
    """Why the world cannot produce this one step, if it cannot."""
    if world.is_over(cells):
        arrived = next(n for n, cell in enumerate(cells) if cell == world.goals[n])
        return f"agent {arrived + 1} has arrived and the episode is over, yet the demo goes on"
    for agent, action in enumerate(actions):
        if cells[agent] == world.goals[agent]:
            if after[agent] != cells[agent]:
                return f"agent {agent + 1} has arrived, so it cannot leave {list(cells[agent])}"
            if action is not None:
                return f"agent {agent + 1} has arrived, so its action must be null"
        elif action is None:
            return f"agent {agent + 1} has no action, but {list(cells[agent])} is not its goal"
        elif action != UNKNOWN and action not in world.actions:
            return f"agent {agent + 1}'s action {action[:20]!r} is not one of {', '.join(world.actions)}"
    if fault := placement_fault(world, after):
        return fault
    if next(ways_to(world, cells, actions, after), None):
        return None
    return _blame(world, cells, actions, after)


def _blame(world: World, cells: Cells, actions: Actions, after: Cells) -> str:
    """Name the agent whose own move is wrong or, if none is, the one whose clash is."""
    unexplained = [n for n in range(len(cells)) if not explanations(world, cells, after, n, actions[n])]
    moved = [n for n in unexplained if after[n] != cells[n]]
    swapped = [n for n in range(len(cells)) if after[n] != cells[n] and after[n] in cells]
    agent = (moved or unexplained or swapped)[0]
    result = "stay on" if after[agent] == cells[agent] else f"get from {list(cells[agent])} to"
    cause = "" if unexplained else ", since another agent is in the way"
    how = "in one step" if actions[agent] == UNKNOWN else f"by going {actions[agent]}"
    return f"agent {agent + 1} cannot {result} {list(after[agent])} {how}{cause}"


def explanations(world: World, cells: Cells, after: Cells, agent: int, action: str | None) -> list[str]:
    """The actions, among those that `action` allows, that would make this agent's move if it were alone."""
    allowed = world.actions if action == UNKNOWN else (action or "stay",)
    return [name for name in allowed if after[agent] in moves(world, cells[agent], name)]


@lru_cache(maxsize=2**14)
def action_chances(world: World, cells: Cells, actions: Actions, after: Cells, agent: int) -> tuple[float, ...]:
    """For each action that the agent may have taken, the chance of the step seen; the largest is 1."""
    if actions[agent] != UNKNOWN:
        return tuple(float(name == actions[agent]) for name in world.actions)
    guesses = [(*actions[:agent], name, *actions[agent + 1 :]) for name in world.actions]
    chances = [sum(chance for _, chance in ways_to(world, cells, guess, after)) for guess in guesses]
    return tuple(chance / max(chances) for chance in chances)
