"""What a result looks like, apart from who draws it: the app, with bqplot, or `sheets.py`, as one SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.arrays import Floats
from .palette import Scale, round_up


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
    """`about` says in a few words what is plotted. With `log`, the ends of the y axis are powers of ten."""

    title: str
    series: tuple[Series, ...] = ()
    x_high: float = 10
    y_high: float = 1
    y_low: float = 0
    x_label: str = "iteration"
    about: str = ""
    log: bool = False

    def height(self, y: float) -> float:
        """Where a value is drawn, from 0 at the bottom to 1 at the top."""
        stretch = math.log10 if self.log else float
        low, high = stretch(self.y_low), stretch(self.y_high)
        return (stretch(min(max(y, self.y_low), self.y_high)) - low) / (high - low) if math.isfinite(y) else math.nan

    @property
    def ticks(self) -> list[float]:
        if not self.log:
            return [self.y_low, (self.y_low + self.y_high) / 2, self.y_high]
        return [10.0**power for power in range(round(math.log10(self.y_low)), round(math.log10(self.y_high)) + 1)]


@dataclass(frozen=True, eq=False)
class Sheet:
    """`keys` explain marks on the maps, as (SVG of one cell, words). `aside` is HTML to stand by the charts.

    `terms` are the words of the glossary that the sheet uses, and `footnote` explains its captions in one line.
    """

    maps: list[MapView]
    scale: Scale | None
    charts: list[Chart] = field(default_factory=list)
    keys: list[tuple[str, str]] = field(default_factory=list)
    aside: str = ""
    terms: tuple[str, ...] = ()
    footnote: str = ""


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


def round_ends(values: Sequence[float]) -> tuple[float, float]:
    """Round ends for an axis, close about these values."""
    unit = 2 * round_up((max(values) - min(values)) / 4, max(abs(max(values)), abs(min(values))) / 50 or 1.0)
    return unit * math.floor(min(values) / unit), unit * (math.floor(max(values) / unit) + 1)
