"""A world with its agents, as the frames that PettingZoo's `render` gives: text, or an array of pixels."""

from functools import singledispatch

import numpy as np
from numpy.typing import NDArray

from ...files.typed_maps import GOALS, STARTS
from ...worlds import AnyWorld, Places
from ...worlds.floor import Floor
from ...worlds.grid import OPEN, WALL, Cells, World
from .. import palette

# A picture's longer side is about this many pixels.
PIXELS_ACROSS = 320
# A floor is shown in this many squares to a stride: as text, and as pixels.
TEXT_PER_STRIDE, PIXELS_PER_STRIDE = 2, 10


def as_text(world: AnyWorld, places: Places) -> str:
    """In the marks of a typed map: agents are 1 to 8, and their goals A to H."""
    return "\n".join(map("".join, _marks(world, places, TEXT_PER_STRIDE)))


def as_pixels(world: AnyWorld, places: Places) -> NDArray[np.uint8]:
    """(height, width, 3). Agents have their colours, and goals a paler shade of the same."""
    marks = _marks(world, places, PIXELS_PER_STRIDE)
    picture = np.full((*marks.shape, 3), _channels(palette.PAPER))
    picture[marks == WALL] = _channels(palette.WALL_COLOUR)
    for agent, goal, colour in zip(STARTS, GOALS, palette.AGENT_COLOURS, strict=True):
        picture[marks == goal] = (_channels(colour) + 2 * _channels(palette.PAPER)) // 3
        picture[marks == agent] = _channels(colour)
    zoom = max(1, PIXELS_ACROSS // max(marks.shape))
    return picture.astype(np.uint8).repeat(zoom, axis=0).repeat(zoom, axis=1)


@singledispatch
def _marks(world: AnyWorld, places: Places, per_stride: int) -> NDArray[np.str_]:
    raise NotImplementedError


@_marks.register
def _grid_marks(world: World, cells: Cells, per_stride: int) -> NDArray[np.str_]:
    marks = np.array([list(row) for row in world.map])
    for mark, cell in (*zip(GOALS, world.goals, strict=False), *zip(STARTS, cells, strict=False)):
        if cell:
            marks[cell] = mark
    return marks


@_marks.register
def _floor_marks(floor: Floor, points: Places, per_stride: int) -> NDArray[np.str_]:
    counts = np.rint(np.divide(floor.size, floor.step_length) * per_stride).astype(int)
    centres = (np.indices(counts).T + 0.5) * floor.size / counts
    marks = np.where(floor.is_free(centres), OPEN, WALL)
    for n in range(len(floor.agents)):
        marks[floor.has_arrived(n, centres)] = GOALS[n]
    for mark, point in zip(STARTS, points, strict=False):
        distances = np.linalg.norm(centres - point, axis=-1)
        marks[distances <= max(distances.min(), floor.step_length / 4)] = mark
    return marks


def _channels(colour: str) -> NDArray[np.int64]:
    return np.array(list(bytes.fromhex(colour[1:])))
