"""A Picture as a matplotlib figure, as wide as a paper's two columns. Sizes are in inches."""

import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from ..basics import as_svg
from . import html, svg
from .palette import INK
from .picture import Chart, Picture, Series, TextTable
from .shapes import paint
from .svg import UNIT

WIDTH, LARGEST_MAP, MAPS_PER_ROW, CHART_HEIGHT, LINE = 7.0, 2.7, 4, 1.9, 0.17
# Users' text stays text, whatever dollar signs it has.
STYLE: dict[Any, object] = {"font.size": 8, "axes.titlesize": 9, "text.parse_math": False, "legend.frameon": False}
# Journals refuse Type 3 fonts, and text in an SVG should be there to edit.
SAVING: dict[Any, object] = {"pdf.fonttype": 42, "svg.fonttype": "none", "savefig.dpi": 200}


class LabFigure(Figure):
    """A notebook shows it without pyplot, which would keep every figure alive."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(SAVING):
            super().savefig(*arguments, **options)

    def _repr_svg_(self) -> str:
        return as_svg(self)


def draw(picture: Picture, title: str, cautions: Sequence[str] = ()) -> Figure:
    rows = list(_rows(picture, cautions))
    heights, width = [height for height, _ in rows], WIDTH if picture.scale or not picture.maps else WIDTH / 2
    with matplotlib.rc_context(STYLE):
        figure = LabFigure((width, sum(heights) + 0.3), layout="constrained")
        figure.suptitle(textwrap.fill(title, int(12 * width), max_lines=2), x=0.01, ha="left")
        parts = figure.subfigures(len(rows), squeeze=False, height_ratios=heights)
        for part, (_, fill) in zip(parts.flat, rows, strict=True):
            fill(part)
    return figure


def _rows(picture: Picture, cautions: Sequence[str]) -> Iterator[tuple[float, Callable[[SubFigure], object]]]:
    """From the top: each part's height, and how to fill it."""
    for caution in cautions:
        yield _paragraph(f"Caution: {caution}", "#8a5a00")
    if maps := picture.maps:
        rows = math.ceil(len(maps) / MAPS_PER_ROW)
        columns, (down, across) = math.ceil(len(maps) / rows), maps[0].size
        map_width = min((WIDTH - 1) / columns, LARGEST_MAP * across / down, LARGEST_MAP * (3 if across > down else 1))
        captions = [textwrap.fill(view.caption, int(15 * (WIDTH - 1) / columns)) for view in maps]
        labels = LINE * (2 + max(len(caption.splitlines()) for caption in captions))
        height = rows * (max(map_width * down / across, 0.8) + labels)
        yield height, partial(_maps, picture=picture, shape=(rows, columns), captions=captions)
    if picture.keys:
        yield 1.5 * LINE, partial(_keys, keys=picture.keys)
    if picture.charts:
        yield CHART_HEIGHT * (1 if maps else 1.4), partial(_charts, charts=picture.charts)
    for table in picture.tables:
        yield LINE * (len(table.rows) + 3), partial(_table, table=table)
    if picture.remark:
        yield _paragraph(picture.remark, INK)


def _paragraph(words: str, colour: str) -> tuple[float, Callable[[SubFigure], object]]:
    lines = textwrap.wrap(words, 115)
    return LINE * len(lines), lambda part: part.text(0.01, 0.5, "\n".join(lines), color=colour, va="center")


def _maps(part: SubFigure, picture: Picture, shape: tuple[int, int], captions: list[str]) -> None:
    grid = part.subplots(*shape, squeeze=False)
    for axes in grid.flat[len(captions) :]:
        axes.set_axis_off()
    for axes, view, caption in zip(grid.flat, picture.maps, captions, strict=False):
        height, width = UNIT * view.size[0], UNIT * view.size[1]
        axes.set(title=view.title, xlabel=caption, xticks=[], yticks=[], frame_on=False)
        if scale := picture.scale:
            y, x = np.linspace(0, height, len(view.values) + 1), np.linspace(0, width, view.values.shape[1] + 1)
            colours, norm = LinearSegmentedColormap.from_list("", scale.colours), Normalize(scale.low, scale.high)
            mesh = axes.pcolormesh(x, y, view.values, cmap=colours, norm=norm, rasterized=view.values.size > 1000)
        paint(axes, view.overlay, width, height)
    if scale := picture.scale:
        part.colorbar(mesh, ax=grid, label=f"{scale.low_label} – {scale.high_label}", shrink=0.8, aspect=15 * shape[0])


def _keys(part: SubFigure, keys: Sequence[tuple[str, str]]) -> None:
    axes, x, drawn = part.subplots(), 0.0, ""
    for mark, words in keys:
        drawn += svg.placed(mark, (x, 0)) + svg.text(words, x + 140, 50, 80, "start")
        x += 280 + 45 * len(words)
    axes.set_axis_off()
    paint(axes, drawn, x, UNIT)


def _charts(part: SubFigure, charts: Sequence[Chart]) -> None:
    for axes, chart in zip(part.subplots(1, len(charts), squeeze=False).flat, charts, strict=True):
        axes.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.about, yscale="log" if chart.log else "linear")
        axes.spines[["top", "right"]].set_visible(False)
        for series in chart.series:
            _series(axes, series, chart)
        if chart.x_names:
            axes.set_xticks(range(len(chart.x_names)), chart.x_names)
        else:
            axes.set(xmargin=0, ylim=(chart.y_low, chart.y_high))
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        if len(chart.series) > 1:
            axes.legend(ncols=math.ceil(len(chart.series) / 4))


def _series(axes: Axes, series: Series, chart: Chart) -> None:
    x, dash = range(len(series.y)), series.dash.replace("dash_dotted", "dashdot")
    y = np.maximum(series.y, chart.y_low) if chart.log else np.array(series.y)
    if chart.x_names:
        axes.errorbar(x, y, series.spread, color=series.colour, ls=dash, marker="o", capsize=3, label=series.label)
        return
    axes.plot(x, y, color=series.colour, linestyle=dash, label=series.label)
    if any(series.spread):
        axes.fill_between(x, y - series.spread, y + series.spread, color=series.colour, alpha=0.18, linewidth=0)


def _table(part: SubFigure, table: TextTable) -> None:
    axes = part.subplots()
    axes.set(title=table.caption)
    axes.set_axis_off()
    header = [textwrap.fill(name, 12) if len(table.header) > 5 else name for name in table.header]
    cells = [header, *([html.figure(cell) for cell in row] for row in table.rows)]
    drawn = axes.table(cells, edges="open", loc="center")
    drawn.auto_set_column_width(range(len(header)))
    for column in range(len(header)):
        drawn[0, column].visible_edges = "B"
        drawn[0, column].set(height=1.6 * drawn[0, column].get_height())
