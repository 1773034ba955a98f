"""The floor's geometry, written once for x and y apart: NumPy runs it on arrays, and kernels on single points.

Opening a file asks only NumPy, so it does not load numba. The two must agree on a step that ends just on an edge,
so all of it is `strict`.
"""

from typing import Any, NamedTuple

import numpy as np

from ...basics import Floats, strict

HAIR = 1e-9

Each = Any
"""One number or flag in a kernel, and an array of them under NumPy."""
Shape = tuple[float, float, float, float, float]
"""An obstacle: its centre's x and y, its radius, and half its width and height. A rectangle's radius is 0."""


class Room(NamedTuple):
    """A floor as kernels take it. `solids` (obstacles, 5) has a `Shape` in each row."""

    width: float
    height: float
    solids: Floats


@strict
def shape_in(shapes: Floats, row: int) -> Shape:
    return shapes[row, 0], shapes[row, 1], shapes[row, 2], shapes[row, 3], shapes[row, 4]


@strict
def length(x: Each, y: Each) -> Each:
    return np.sqrt(x * x + y * y)


@strict
def is_within(disc: tuple[float, float, float], x: Each, y: Each) -> Each:
    """Whether a point is in a disc, given as its centre's x and y and its radius."""
    return length(x - disc[0], y - disc[1]) <= disc[2]


@strict
def clearance(shape: Shape, x: Each, y: Each) -> Each:
    """The distance from an obstacle's edge, which is negative inside it."""
    centre_x, centre_y, radius, half_width, half_height = shape
    if radius:
        return np.hypot(x - centre_x, y - centre_y) - radius
    beside, beyond = np.abs(x - centre_x) - half_width, np.abs(y - centre_y) - half_height
    return length(np.maximum(beside, 0.0), np.maximum(beyond, 0.0)) + np.minimum(np.maximum(beside, beyond), 0.0)


@strict
def crosses(shape: Shape, x: Each, y: Each, to_x: Each, to_y: Each) -> Each:
    """Whether a straight move touches the inside of an obstacle."""
    centre_x, centre_y, radius, half_width, half_height = shape
    x, y, across, down = x - centre_x, y - centre_y, to_x - x, to_y - y
    if radius:
        nearest = -(x * across + y * down) / np.maximum(across * across + down * down, 1e-300)
        along = np.minimum(np.maximum(nearest, 0.0), 1.0)
        return length(x + along * across, y + along * down) < radius
    enters_x, leaves_x = _between_sides(half_width, x, across)
    enters_y, leaves_y = _between_sides(half_height, y, down)
    return np.maximum(np.maximum(enters_x, enters_y), 0.0) < np.minimum(np.minimum(leaves_x, leaves_y), 1.0)


@strict
def _between_sides(half: float, start: Each, move: Each) -> tuple[Each, Each]:
    """The shares of a move at which it enters and leaves the band from −`half` to `half`."""
    # A move along a side counts, or there would be a way between a solid and whatever it touches.
    reach = half + HAIR * (np.abs(move) < HAIR)
    never_zero = move + 1e-30 * (move == 0)
    one, other = (-reach - start) / never_zero, (reach - start) / never_zero
    return np.minimum(one, other), np.maximum(one, other)


@strict
def contains(room: Room, x: Each, y: Each) -> Each:
    return (x >= 0) & (x <= room.width) & (y >= 0) & (y <= room.height)


@strict
def is_stopped(room: Room, x: Each, y: Each, to_x: Each, to_y: Each) -> Each:
    """Whether an edge of the floor or a solid is in the way of a straight move."""
    stopped = np.logical_not(contains(room, to_x, to_y))
    for row in range(len(room.solids)):
        stopped = stopped | crosses(shape_in(room.solids, row), x, y, to_x, to_y)
    return stopped


@strict
def rounded(x: Each, scale: tuple[float, float]) -> Each:
    """To a multiple of `scale[0]` / `scale[1]`. Both are whole powers of ten, since 0.1 is not exact."""
    return np.rint(x * scale[1] / scale[0]) * scale[0] / scale[1]
