"""A floor as a sparse MDP. Values live on a lattice, and bilinear weights are the transition table.

The places where experts stood are added as states that nothing leads to, so a demo is judged where it
really was. Moved to the lattice, a path that skirts an obstacle would seem to cut its edge.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ...basics import Floats, Ints, as_count, as_generator, checkpoint
from ...mdp import Evidence, Features, InverseProblem, Mdp, OwnMoves, soft
from .. import Places
from ..scenario import LONGEST_MATCHED
from .tracks import Track
from .world import HEADINGS, Floor, Path, Point

# In strides, and for the width in spacings.
GAUSSIAN_SPACING, GAUSSIAN_WIDTH = 0.75, 0.55
_CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])

Basis = Callable[[Floats], tuple[Ints, Floats]]
"""The numbers and heights (..., K) of the features at each of some points (..., 2)."""
Pay = Callable[[Floats], Floats]
"""The reward (...) for landing on each of some points (..., 2)."""


class Gaussians:
    """Gaussians on a square pattern, cut off at 1.5 spacings and normalised to sum to 1 everywhere."""

    def __init__(self, floor: Floor) -> None:
        self.counts = np.ceil(np.divide(floor.size, GAUSSIAN_SPACING * floor.step_length)).astype(int) + 1
        self.spacing = np.divide(floor.size, self.counts - 1)
        self.size = int(self.counts.prod())

    @property
    def places(self) -> list[str]:
        """Each one's centre, written out."""
        return [f"[{x:.4g}, {y:.4g}]" for x, y in np.indices(self.counts).reshape(2, -1).T * self.spacing]

    def at(self, points: Floats) -> tuple[Ints, Floats]:
        """The numbers and heights (..., 9) of those that reach each of the `points` (..., 2)."""
        scaled = (points / self.spacing)[..., None]
        near = np.rint(scaled).astype(int) + np.array([-1, 0, 1])
        heights = np.exp(-0.5 * ((scaled - near) / GAUSSIAN_WIDTH) ** 2) - np.exp(-0.5 * (1.5 / GAUSSIAN_WIDTH) ** 2)
        heights = np.maximum(heights, 0.0) / heights.sum(axis=-1, keepdims=True)
        near = near.clip(0, self.counts[:, None] - 1)
        numbers = near[..., 0, :, None] * self.counts[1] + near[..., 1, None, :]
        shape = (*points.shape[:-1], 9)
        return numbers.reshape(shape), (heights[..., 0, :, None] * heights[..., 1, None, :]).reshape(shape)


class Lattice:
    """One agent's nodes, nearest its goal first. Those in the goal disc are "over", with value 0."""

    def __init__(self, floor: Floor, agent: int, per_stride: float, gamma: float) -> None:
        self.floor, self.agent, self.gamma = floor, agent, gamma
        self.counts = np.ceil(np.divide(floor.size, floor.step_length / per_stride) - 1e-9).astype(int) + 1
        self.spacing = np.divide(floor.size, self.counts - 1)
        every = np.minimum(np.indices(self.counts).reshape(2, -1).T * self.spacing, floor.size)
        live = np.flatnonzero(floor.is_free(every) & ~floor.has_arrived(agent, every))
        live = live[np.argsort(np.linalg.norm(every[live] - floor.agents[agent].goal, axis=1), kind="stable")]
        self.nodes = every[live]
        self._numbers = np.full(len(every), -1)
        self._numbers[live] = np.arange(len(live))

    def around(self, points: Floats) -> tuple[Ints, Floats]:
        """The nodes (..., 4) round `points` (..., 2), −1 for "over", and their weights. Solids hide nodes."""
        scaled = points / self.spacing
        corners = np.minimum(scaled.astype(int), self.counts - 2)[..., None, :] + _CORNERS
        weights = np.prod(1 - np.abs(scaled[..., None, :] - corners), axis=-1).clip(0) + 1e-12
        for obstacle in self.floor.obstacles:
            weights[obstacle.crossed(points[..., None, :], corners * self.spacing)] = 0.0
        numbers = self._numbers[corners[..., 0] * self.counts[1] + corners[..., 1]]
        numbers[self.floor.has_arrived(self.agent, points)] = -1
        # In a crack that sees no node, the value is that of the node furthest from the goal.
        hidden = weights.sum(axis=-1) == 0
        numbers[hidden], weights[hidden] = len(self.nodes) - 1, 1.0
        return numbers, weights / weights.sum(axis=-1, keepdims=True)

    def mdp(self, landings: Floats) -> Mdp:
        """For states whose headings lead to `landings` (S, A, 2): the nodes, then any others."""
        numbers, weights = self.around(landings)
        states = len(landings)
        successors = np.where(numbers < 0, states, numbers).astype(np.uint32).reshape(states, 4 * len(HEADINGS), 1)
        move = np.tile(np.arange(successors.shape[1], dtype=np.uint32), states).reshape(weights.shape)
        return Mdp(
            OwnMoves(np.arange(states, dtype=np.uint32), move, weights), successors, np.ones((states, 1)), self.gamma
        )

    def landings(self, tracks: Sequence[Track]) -> Floats:
        """(S, A, 2): where each heading leads from the nodes, then from the places where it stood in `tracks`."""
        return self.floor.landings(np.vstack([self.nodes, _steps_of(tracks, self.agent)[0]]))

    def problem(self, tracks: Sequence[Track], at: Basis, step_column: int, first: int, size: int) -> InverseProblem:
        """The agent's inverse problem, with the `landing_features` that these arguments give."""
        stood, headings, times = _steps_of(tracks, self.agent)
        landings = self.landings(tracks)
        rows, demos = len(self.nodes) + np.arange(len(stood)), max(len(tracks), 1)
        starts = np.append(np.zeros(len(self.nodes)), (times == 0) / demos)
        chances = np.eye(len(HEADINGS))[headings]
        evidence = Evidence(rows, chances, np.ones(len(rows)), self.gamma**times / demos, starts, len(tracks))
        return InverseProblem(self.mdp(landings), landing_features(landings, at, step_column, first, size), evidence)


def landing_features(landings: Floats, at: Basis, step_column: int, first: int, size: int) -> Features:
    """A weight for `step`, and from column `first` on, those that `at` gives for each of `landings` (S, A, 2)."""
    numbers, heights = at(landings)
    columns = np.insert(numbers + first, 0, step_column, axis=2).astype(np.uint32)
    return Features(columns, np.insert(heights, 0, 1.0, axis=2), size)


def _steps_of(tracks: Sequence[Track], agent: int) -> tuple[Floats, Ints, Ints]:
    """Where the agent stood (steps, 2), which way it went (steps,), and how far into its demo that was (steps,)."""
    paths = [track.paths[agent] for track in tracks]
    stood = np.array([point for path in paths for point in path.points[:-1]]).reshape(-1, 2)
    headings = np.array([heading for path in paths for heading in path.headings], int)
    return stood, headings, np.array([t for path in paths for t in range(len(path.headings))], int)


class Planner:
    """An agent that moves on the floor itself. Wherever it stands, it looks one step ahead to the lattice."""

    def __init__(self, lattice: Lattice, pay: Pay) -> None:
        self.lattice, self.pay = lattice, pay
        landings = lattice.floor.landings(lattice.nodes)
        self._values = soft.solve(lattice.mdp(landings), pay(landings), tolerance=1e-6).value

    def value(self, points: Floats) -> Floats:
        """V (...) at `points` (..., 2)."""
        numbers, weights = self.lattice.around(points)
        return (self._values[numbers] * weights).sum(axis=-1)

    def policy(self, points: Floats) -> Floats:
        """The chances (P, A) of each heading at `points` (P, 2)."""
        landings, gamma = self.lattice.floor.landings(points), self.lattice.gamma
        pay, ahead = self.pay(landings), self.value(landings)
        # Between nodes, a place may seem better than any move from it. An agent would then push at a wall for ever.
        stopped = (landings == points[:, None]).all(axis=2)
        stopped &= ~stopped.all(axis=1, keepdims=True)
        moving_on = np.where(stopped, -np.inf, pay + gamma * ahead).max(axis=1, keepdims=True)
        q = pay + gamma * np.where(stopped, np.minimum(ahead, moving_on), ahead)
        odds = np.exp(q - q.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def judged(self, tracks: Sequence[Track]) -> tuple[float, float]:
        """The log-likelihood of this agent's headings in some tracks, and how many there are."""
        stood, headings, _ = _steps_of(tracks, self.lattice.agent)
        chances = self.policy(stood)[np.arange(len(stood)), headings]
        return float(np.log(np.maximum(chances, 1e-300)).sum()), float(len(stood))

    def walk(self, start: Point, count: int, rng: np.random.Generator, limit: int) -> list[Path]:
        """Episodes of at most `limit` steps."""
        floor, agent = self.lattice.floor, self.lattice.agent
        points, headings, lengths = [np.tile(np.array(start, float), (count, 1))], [], np.zeros(count, int)
        for _ in range(limit):
            checkpoint()
            if not (going := ~floor.has_arrived(agent, points[-1])).any():
                break
            here, chosen, after = points[-1][going], np.zeros(count, int), points[-1].copy()
            chosen[going] = (self.policy(here).cumsum(axis=1)[:, :-1] < rng.random((len(here), 1))).sum(axis=1)
            after[going] = floor.stepped(here, chosen[going], rng)
            points.append(after)
            headings.append(chosen)
            lengths += going
        by_run = np.stack(points, axis=1), np.array(headings, int).reshape(-1, count).T
        return [Path(run[: t + 1].tolist(), turns[:t].tolist()) for run, turns, t in zip(*by_run, lengths, strict=True)]


def walk_together(
    planners: Sequence[Planner], count: int, seed: int, start: Places | None = None, demos: Sequence[Track] = ()
) -> list[Track]:
    """Episodes, cut off well after one could have gone round two sides, or the longest of `demos` would be over."""
    floor, count, rng = planners[0].lattice.floor, as_count(count), as_generator(seed)
    start = floor.checked_start(start)
    longest = max((demo.length for demo in demos), default=0)
    limit = max(round(5 * sum(floor.size) / floor.step_length), min(2 * longest, LONGEST_MATCHED))
    paths = [planner.walk(at, count, rng, limit) for planner, at in zip(planners, start, strict=True)]
    return [Track(own, generated=True) for own in zip(*paths, strict=True)]
