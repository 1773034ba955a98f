"""Which of a picture's maps are on view, when there are too many to read at once, and in how many columns."""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from ...views import MapView, weights
from ...views.picture import maps_per_agent
from .workspace import Workspace

# In pixels: the room for maps on a projector, and the least that cautions, tables and the gallery's bar leave of it.
WIDTH, HEIGHT, LEAST_HEIGHT = 860, 400, 320
# What a map's title and caption take of that, and what a title, a badge and a short table each take.
LABELS, TITLE, BADGE, TABLE = 56, 24, 18, 96
# A square map with a caption, and one without, is at least this wide. Other shapes have the same area.
CAPTIONED_SIDE, SMALL_SIDE = 120, 78
# In any more columns, a caption, a title such as "Agent 16, difference", or a short one would not fit.
CAPTIONED_COLUMNS, TITLED_COLUMNS, MOST_COLUMNS = 3, 6, 8
SHORT_TITLE = len("Expert 16")
# So few maps need no bar, and in one row leave room for a caption of several lines.
FEW_MAPS = 4


class Spread(NamedTuple):
    """The maps on view. `small` ones have no captions, and come `per_agent` at a time. `page` counts from 0.

    `with_table` is whether the table of named weights is on view too.
    """

    maps: Sequence[MapView]
    columns: int
    small: bool = False
    per_agent: int = 1
    page: int = 0
    pages: int = 1
    with_table: bool = False


class Gallery:
    """It shows all the maps, a page of small ones, one agent's enlarged, or a table of all the captions."""

    def __init__(self, workspace: Workspace, maps: Callable[[], Sequence[MapView]]) -> None:
        self._workspace, self._maps = workspace, maps
        self._chosen: tuple[object, int | None] = (None, None)  # in which scenario, and which agent
        self._page, self._wants_table = 0, False

    @property
    def agents(self) -> list[int]:
        """Those whose maps can be enlarged. None, where all the maps are large already."""
        maps = self._maps()
        agents = sorted({view.agent for view in maps if view.agent is not None})
        is_of_many = len(agents) > 2 and all(view.agent is not None for view in maps)
        return agents if is_of_many and (len(maps) > FEW_MAPS or not _fit_with_captions(maps)) else []

    @property
    def enlarged(self) -> int | None:
        opened, agent = self._chosen
        return agent if opened == self._workspace.work.opened and agent in self.agents else None

    @property
    def named(self) -> list[MapView]:
        """The maps that have named weights for the table."""
        return [view for view in self._maps() if weights.weights_in(view.caption)] if self.agents else []

    @property
    def shows_table(self) -> bool:
        return self._wants_table and bool(self.named)

    def enlarge(self, agent: int | None) -> None:
        """For None, go back to all the maps."""
        self._chosen, self._wants_table = (self._workspace.work.opened, agent), False

    def click(self, agent: int | None) -> None:
        """A map that is already enlarged stays so, since a finger reads its numbers by tapping."""
        if agent in self.agents:
            self.enlarge(agent)

    def show_table(self) -> None:
        self.enlarge(None)
        self._wants_table = True

    def turn_to(self, page: int) -> None:
        self.enlarge(None)
        self._page = page

    @property
    def spread(self) -> Spread:
        maps, agents = self._maps(), self.agents
        if not maps or self.shows_table:
            return Spread([], 1, with_table=self.shows_table)
        if (agent := self.enlarged) is not None:
            maps = [view for view in maps if view.agent == agent]
        if not agents or agent is not None:
            return Spread(maps, _columns(maps))
        if _fit_with_captions(maps):
            return Spread(maps, _best(maps, captioned=True)[1])
        if self.named and len(maps) <= MOST_COLUMNS:
            side, columns = _best(maps, captioned=False, height=LEAST_HEIGHT - TABLE)
            if side >= SMALL_SIDE:
                return Spread(maps, columns, True, maps_per_agent(maps), with_table=True)
        return _page_of([[view for view in maps if view.agent == n] for n in agents], self._page)


def _columns(maps: Sequence[MapView]) -> int:
    """For a few maps: as many as makes them largest, and full rows if that costs little."""

    def width(columns: int) -> float:
        return _width(maps[0], len(maps), columns, HEIGHT, LABELS) * (1.15 if len(maps) % columns == 0 else 1)

    return max(range(1, len(maps) + 1), key=width)


def _width(view: MapView, count: int, columns: int, height: float, labels: float) -> float:
    return min(WIDTH / columns, (height / math.ceil(count / columns) - labels) * view.size[1] / view.size[0])


def _best(maps: Sequence[MapView], captioned: bool, height: float = LEAST_HEIGHT) -> tuple[float, int]:
    """The largest side that these maps can have, and the columns for that. An agent's maps share a row."""
    if captioned:
        most, labels = len(maps) if len(maps) <= FEW_MAPS else CAPTIONED_COLUMNS, LABELS
    else:
        most = MOST_COLUMNS if all(len(view.title) <= SHORT_TITLE for view in maps) else TITLED_COLUMNS
        labels = TITLE + BADGE if most == MOST_COLUMNS else TITLE
    step = maps_per_agent(maps)
    widths = {n: _width(maps[0], len(maps), n, height, labels) for n in range(step, max(most, step) + 1, step)}
    columns = max(widths, key=widths.__getitem__)
    return widths[columns] * math.sqrt(maps[0].size[0] / maps[0].size[1]), columns


def _fit_with_captions(maps: Sequence[MapView]) -> bool:
    return _best(maps, captioned=True)[0] >= CAPTIONED_SIDE


def _page_of(by_agent: Sequence[Sequence[MapView]], page: int) -> Spread:
    """The agents are dealt evenly to as few pages as leave their maps large enough."""
    for count in range(1, len(by_agent) + 1):
        length = math.ceil(len(by_agent) / count)
        pages = [list(chain(*by_agent[first : first + length])) for first in range(0, len(by_agent), length)]
        side, columns = _best(pages[0], captioned=False)
        if side >= SMALL_SIDE:
            break
    page = min(page, len(pages) - 1)
    return Spread(pages[page], columns, True, len(by_agent[0]), page, len(pages))
