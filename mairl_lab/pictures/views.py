"""What a result looks like, apart from who draws it: the app, with bqplot, or `sheets.py`, as one SVG."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.arrays import Floats
from .palette import Scale


@dataclass(frozen=True, eq=False)
class MapView:
    """`values` colour the cells, and `overlay` is SVG on top, for a world of `size` (rows, columns).

    Hovering shows `numbers` (rows, columns, k), named by `number_names`; NaN there means no evidence.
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


class Series(NamedTuple):
    label: str
    colour: str
    y: tuple[float, ...]
    dash: str = "solid"
    x: tuple[float, ...] = ()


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
    scale: Scale
    charts: list[Chart] = field(default_factory=list)
    keys: list[tuple[str, str]] = field(default_factory=list)
    aside: str = ""
