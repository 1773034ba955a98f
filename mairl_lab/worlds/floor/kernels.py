"""The compiled loops behind `world.py` and `lattice.py`. Points are (P, 2), and A counts the headings."""

import math
from typing import NamedTuple

import numpy as np

from ...basics import Flags, Floats, Ints, borrowing, kernel, strict
from .geometry import Room, crosses, is_stopped, is_within, rounded, shape_in


class Nodes(NamedTuple):
    """A lattice as kernels take it. `numbers` (across, down) has −1 for "over", and `furthest` is the last of them."""

    numbers: Ints
    furthest: int
    spacing: tuple[float, float]
    goal: tuple[float, float, float]


@strict
def _unless_stopped(room: Room, x: float, y: float, to_x: float, to_y: float) -> tuple[float, float]:
    return (x, y) if is_stopped(room, x, y, to_x, to_y) else (to_x, to_y)


@kernel
def landings(room: Room, points: Floats, moves: Floats) -> Floats:
    """(P, A, 2): where each of `moves` (A, 2) leads from each point."""
    ends = np.empty((len(points), len(moves), 2))
    for p in range(len(points)):
        x, y = points[p, 0], points[p, 1]
        for a in range(len(moves)):
            ends[p, a, 0], ends[p, a, 1] = _unless_stopped(room, x, y, x + moves[a, 0], y + moves[a, 1])
    return ends


@strict
def _noisy(start: float, stride: float, direction: float, noise: float, draw: float) -> float:
    return start + stride * (direction + noise * draw)


@kernel
def stepped(
    room: Room, points: Floats, directions: Floats, draws: Floats, stride: float, noise: float,
    scale: tuple[float, float],
) -> Floats:  # fmt: skip
    """Each point after a stride in its own of `directions` (P, 2), with standard normal `draws` (P, 2) for noise."""
    ends = np.empty((len(points), 2))
    for p in range(len(points)):
        x, y = points[p, 0], points[p, 1]
        to_x = rounded(_noisy(x, stride, directions[p, 0], noise, draws[p, 0]), scale)
        to_y = rounded(_noisy(y, stride, directions[p, 1], noise, draws[p, 1]), scale)
        ends[p, 0], ends[p, 1] = _unless_stopped(room, x, y, to_x, to_y)
    return ends


@strict
def _corner(room: Room, nodes: Nodes, x: float, y: float, i: int, j: int, nearness: float) -> float:
    """The weight of node (i, j), which is 0 if a solid hides it from the point."""
    for row in range(len(room.solids)):
        if crosses(shape_in(room.solids, row), x, y, i * nodes.spacing[0], j * nodes.spacing[1]):
            return 0.0
    return max(nearness, 0.0) + 1e-12


@strict
def _around(room: Room, nodes: Nodes, x: float, y: float) -> tuple[tuple[int, ...], tuple[float, ...]]:
    """The four nodes round a point, and their bilinear weights, which do not yet sum to 1."""
    numbers, across, down = nodes.numbers, x / nodes.spacing[0], y / nodes.spacing[1]
    i, j = max(min(int(across), numbers.shape[0] - 2), 0), max(min(int(down), numbers.shape[1] - 2), 0)
    left, right, top, bottom = 1 - abs(across - i), 1 - abs(across - i - 1), 1 - abs(down - j), 1 - abs(down - j - 1)
    weights = (
        _corner(room, nodes, x, y, i, j, left * top),
        _corner(room, nodes, x, y, i + 1, j, right * top),
        _corner(room, nodes, x, y, i, j + 1, left * bottom),
        _corner(room, nodes, x, y, i + 1, j + 1, right * bottom),
    )
    if weights[0] + weights[1] + weights[2] + weights[3] == 0:
        # In a crack that sees no node, the value is that of the node furthest from the goal.
        return (nodes.furthest, nodes.furthest, nodes.furthest, nodes.furthest), (1.0, 1.0, 1.0, 1.0)
    if is_within(nodes.goal, x, y):
        return (-1, -1, -1, -1), weights
    return (numbers[i, j], numbers[i + 1, j], numbers[i, j + 1], numbers[i + 1, j + 1]), weights


@kernel
def around(room: Room, nodes: Nodes, points: Floats) -> tuple[Ints, Floats]:
    """The nodes (P, 4) round each point, and their weights (P, 4)."""
    numbers, weights = np.empty((len(points), 4), np.int64), np.empty((len(points), 4))
    for p in range(len(points)):
        near, shares = _around(room, nodes, points[p, 0], points[p, 1])
        total = shares[0] + shares[1] + shares[2] + shares[3]
        for k in range(4):
            numbers[p, k], weights[p, k] = near[k], shares[k] / total
    return numbers, weights


@borrowing
def _value_at(room: Room, nodes: Nodes, values: Floats, x: float, y: float) -> float:
    near, shares = _around(room, nodes, x, y)
    total = weight = 0.0
    for k in range(4):
        total += shares[k] * values[near[k]]
        weight += shares[k]
    return total / weight


@kernel
def values_at(room: Room, nodes: Nodes, values: Floats, points: Floats) -> Floats:
    """(P,): the nodes' `values`, which end with the 0 of "over", read between them."""
    found = np.empty(len(points))
    for p in range(len(points)):
        found[p] = _value_at(room, nodes, values, points[p, 0], points[p, 1])
    return found


@kernel
def look_ahead(points: Floats, ends: Floats, pay: Floats, ahead: Floats, gamma: float) -> Floats:
    """Q (P, A), from where each heading `ends` (P, A, 2), and the `pay` and the value `ahead` (P, A) there.

    Between nodes, a place may seem better than any move from it. An agent would then push at a wall for ever.
    So being stopped is worth no more than the best way of moving on.
    """
    q, stopped = np.empty(pay.shape), np.empty(pay.shape[1], np.bool_)
    for p in range(len(points)):
        moving_on = -math.inf
        for a in range(len(stopped)):
            q[p, a] = pay[p, a] + gamma * ahead[p, a]
            stopped[a] = ends[p, a, 0] == points[p, 0] and ends[p, a, 1] == points[p, 1]
            if not stopped[a]:
                moving_on = max(moving_on, q[p, a])
        for a in range(len(stopped)):
            if stopped[a] and moving_on > -math.inf:
                q[p, a] = pay[p, a] + gamma * min(ahead[p, a], moving_on)
    return q


@kernel
def drawn_from(chances: Floats, draws: Floats) -> Ints:
    """(P,): the heading that each of the uniform `draws` (P,) picks from its row of `chances` (P, A)."""
    chosen = np.zeros(len(draws), np.int64)
    for p in range(len(draws)):
        so_far = 0.0
        for a in range(chances.shape[1] - 1):
            so_far += chances[p, a]
            chosen[p] += so_far < draws[p]
    return chosen


@kernel
def outside(disc: tuple[float, float, float], points: Floats) -> Flags:
    flags = np.empty(len(points), np.bool_)
    for p in range(len(points)):
        flags[p] = not is_within(disc, points[p, 0], points[p, 1])
    return flags


@strict
def _pixel(x: float, side: float, count: int) -> int:
    return min(int(x / side * count), count - 1)


@kernel
def spots(room: Room, rows: int, columns: int, points: Floats) -> Ints:
    """(P,): the number of the pixel under each point, in reading order."""
    numbers = np.empty(len(points), np.int64)
    for p in range(len(points)):
        numbers[p] = _pixel(points[p, 1], room.height, rows) * columns + _pixel(points[p, 0], room.width, columns)
    return numbers


def in_rows(points: Floats) -> Floats:
    """Points (..., 2) as kernels take them. Any other type of array would be compiled for afresh."""
    return np.ascontiguousarray(points, float).reshape(-1, 2)
