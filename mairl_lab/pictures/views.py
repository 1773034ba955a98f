"""What a result looks like, apart from who draws it: the app, with bqplot, or `sheets.py`, as one SVG."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.arrays import Floats
from .palette import Scale


@dataclass(frozen=True, eq=False)
class MapView:
    """`values` colour the cells, and `overlay` is SVG on top, for a world of `size` (rows, columns).

    Hovering shows `numbers` (rows, columns, k), named by `number_names`, each ± its entry in `margins`. For a NaN
    it shows the words `missing`.
    """

    title: str
    size: tuple[float, float]
    values: Floats
    overlay: str
    caption: str = ""
    numbers: Floats | None = None
    number_names: tuple[str, ...] = ("",)
    agent: int | None = None
    active: str = ""
    smooth: bool = False
    margins: Floats | None = None
    missing: str = "no evidence"


class Series(NamedTuple):
    """`y` is by iteration, from 0. A band is shaded `spread` to either side of it."""

    label: str
    colour: str
    y: tuple[float, ...]
    dash: str = "solid"
    spread: tuple[float, ...] = ()

    @property
    def band(self) -> tuple[list[float], list[float]]:
        """The x and y of the band's outline."""
        edges = [
            (x, y, spread) for x, (y, spread) in enumerate(zip(self.y, self.spread, strict=False)) if math.isfinite(y)
        ]
        outline = [(x, y + spread) for x, y, spread in edges] + [(x, y - spread) for x, y, spread in edges[::-1]]
        return [x for x, _ in outline], [y for _, y in outline]


class Chart(NamedTuple):
    title: str
    series: tuple[Series, ...] = ()
    x_high: float = 10
    y_high: float = 1
    y_low: float = 0
    x_label: str = "iteration"


@dataclass(frozen=True, eq=False)
class Sheet:
    """`keys` explain marks on the maps, as (SVG of one cell, words). `aside` is HTML to stand by the charts."""

    maps: list[MapView]
    scale: Scale | None
    charts: list[Chart] = field(default_factory=list)
    keys: list[tuple[str, str]] = field(default_factory=list)
    aside: str = ""


class Options(NamedTuple):
    """With a `placement`, each agent's map is exact for the others standing there. `phases` is slow motion.

    Intervals take a moment, so they are drawn only once the result is `checked`.
    """

    placement: Any = None
    phases: bool = False
    what_if: bool = False
    drawing_links: bool = False
    checked: bool = False


def round_of_ten(iterations: int) -> int:
    """An axis that grows in few jumps."""
    return max(10, 10 * -(-iterations // 10))
