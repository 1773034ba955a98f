"""A Picture on screen: bqplot heatmaps and curves. Figures are kept and reused, since closing one leaks."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from html import escape

import bqplot as bq
import ipywidgets as w
import numpy as np

from ...views import Chart, MapView, Picture, Scale, html, markers, short, svg
from ..state.learners import Learners
from .elements import Markup, Overlay
from .panel import Page, assign, set_class

# The shape of the room for maps on a projector, and what a map's title and caption take of it.
_WIDTH, _HEIGHT, _LABELS = 860, 400, 56
DASHES = {"solid": "none", "dashed": "8 5", "dotted": "2 5", "dash_dotted": "8 5 2 5"}
_BARE = {"display_toolbar": False, "animation_duration": 0, "padding_y": 0.0}
_BAND = {"fill": "inside", "close_path": True, "stroke_width": 0, "fill_opacities": [0.18]}


class Card:
    """One heatmap. A HeatMap is one image, and so paints as fast at 64 × 64 as at 5 × 5."""

    def __init__(self, page: Page, axis: bq.LinearScale, colours: bq.ColorScale) -> None:
        scales = {"x": axis, "y": axis, "color": colours}
        self._heat = bq.HeatMap(x=[0.25, 0.75], y=[0.25, 0.75], color=np.zeros((2, 2)), scales=scales)
        margin = dict.fromkeys(("top", "bottom", "left", "right"), 0)
        figure = page.make(bq.Figure, marks=[self._heat], fig_margin=margin, scale_x=axis, scale_y=axis, **_BARE)
        self._overlay = page.make(Overlay, "ml-overlay")
        self.box = page.make(w.Box, "ml-card", children=(figure, self._overlay))

    def show(self, view: MapView) -> None:
        values = view.values[::-1]
        for side in (0, 1):  # bqplot drops a dimension of length 1
            values = np.repeat(values, 2 if values.shape[side] == 1 else 1, axis=side)
        y, x = ((np.arange(count) + 0.5) / count for count in values.shape)
        assign(self._heat, y=y, x=x, color=values.astype(np.float32))
        icon = "" if view.agent is None else markers.icon(view.agent)
        turn = svg.element("span", escape(view.active), class_="ml-turn") if view.active else ""
        words = {"title": icon + escape(view.title) + turn, "caption": view.caption}
        shape = None if view.numbers is None else list(view.numbers.shape[:2])
        key = {"shape": shape, "names": list(view.number_names), "by_cell": not view.smooth, "missing": view.missing}
        numbers = {"numbers": _packed(view), "layout_of_numbers": key}
        assign(self._overlay, size=list(view.size), marks=view.overlay, **words, **numbers)
        set_class(self.box, "ml-smooth", view.smooth)


class Curves:
    def __init__(self, page: Page) -> None:
        self._scales = {name: bq.LinearScale(min=0, max=1, allow_padding=False) for name in "xy"}
        self._axes = [
            bq.Axis(scale=self._scales["x"], grid_lines="none", num_ticks=6, tick_format="d"),
            bq.Axis(scale=self._scales["y"], side="left"),
        ]
        self._lines: list[bq.Lines] = []
        self._bands: list[bq.Lines] = []
        margin = {"top": 8, "bottom": 22, "left": 42, "right": 14}
        spare = {"scale_x": self._scales["x"], "scale_y": self._scales["y"]}
        self._figure = page.make(bq.Figure, axes=self._axes, fig_margin=margin, **spare, **_BARE)
        self._title = page.make(Markup, "ml-chart-title")
        self.box = page.make(w.Box, "ml-chart", children=(self._title, self._figure))
        self._shown: Chart | None = None

    def show(self, chart: Chart) -> None:
        if chart == self._shown:
            return
        self._shown, self._title.html = chart, _chart_title(chart)
        self._scales["x"].max = float(chart.x_high)
        # The y scale always runs from 0 to 1, so that one figure serves an even axis and a logarithmic one.
        labels = {f"{chart.height(y):g}": short(y) for y in chart.ticks}
        assign(self._axes[1], tick_values=list(map(float, labels)), tick_labels=labels)
        marks, heights = [], partial(map, chart.height)
        for i, series in enumerate(chart.series):
            if np.isfinite(series.y).sum() < 2:
                continue
            if any(series.spread):
                around, edge = series.band
                marks.append(self._mark(self._bands, i, around, heights(edge), fill_colors=[series.colour], **_BAND))
            look = {"colors": [series.colour], "line_style": series.dash, "stroke_width": 2.5}
            marks.append(self._mark(self._lines, i, range(len(series.y)), heights(series.y), **look))
        self._figure.marks = marks

    def _mark(
        self, pool: list[bq.Lines], index: int, x: Sequence[float], y: Iterable[float], **look: object
    ) -> bq.Lines:
        while len(pool) <= index:
            pool.append(bq.Lines(scales=self._scales, **look))
        assign(pool[index], x=np.array(x, float), y=np.fromiter(y, float), **look)
        return pool[index]


class PictureView:
    def __init__(self, page: Page, learners: Learners) -> None:
        def click_link(ends: str) -> None:
            one, other = map(int, ends.split(","))
            learners.click_link((one, other))

        clicks = {"link": click_link, "learner": lambda number: learners.click_learner(int(number))}
        self._page, self._aside = page, page.make_markup("ml-aside", clicks)
        self._axis = bq.LinearScale(min=0, max=1, allow_padding=False)
        self._colours = bq.ColorScale(min=-1, max=1)
        self._cards: list[Card] = []
        self._curves: list[Curves] = []
        self._maps = w.Box(_dom_classes=("ml-maps",))
        self._legend, self._lower = page.make(Markup, "ml-legend"), page.make(w.Box, "ml-lower")
        self._notice = page.make(w.HTML, "ml-stale-notice")
        self.box = page.make(w.Box, "ml-sheet", children=(self._maps, self._legend, self._lower, self._notice))
        self.shown: Picture | None = None

    def show(self, picture: Picture, stale: str) -> None:
        """`stale` is why the picture no longer matches the board, if it does not."""
        set_class(self.box, "ml-stale", bool(stale))
        self._notice.value = escape(f"Stale: {stale}") if stale else ""
        if picture is self.shown:
            return
        self.shown = picture
        if scale := picture.scale:
            assign(self._colours, min=float(scale.low), max=float(scale.high), colors=list(scale.colours))
        self._cards += [Card(self._page, self._axis, self._colours) for _ in picture.maps[len(self._cards) :]]
        self._curves += [Curves(self._page) for _ in picture.charts[len(self._curves) :]]
        for pool, contents in ((self._cards, picture.maps), (self._curves, picture.charts)):
            for i, holder in enumerate(pool):
                if i < len(contents):
                    holder.show(contents[i])  # type: ignore[attr-defined]
                set_class(holder.box, "ml-gone", i >= len(contents))  # type: ignore[attr-defined]
        self._maps.children = tuple(card.box for card in self._cards)
        self._lower.children = (*(curves.box for curves in self._curves), self._aside)
        self._legend.html = _legend(picture, scale) if scale else ""
        self._aside.html = picture.aside
        set_class(self._maps, "ml-gone", not picture.maps)
        set_class(self._lower, "ml-alone", not picture.maps)
        set_class(self._lower, "ml-wide", not picture.maps or not picture.charts)
        if picture.maps:
            self._lay_out(picture.maps)

    def _lay_out(self, maps: Sequence[MapView]) -> None:
        """In as many columns as makes the maps largest."""
        ratio = maps[0].size[1] / maps[0].size[0]

        def width(columns: int) -> float:
            fitted = min(_WIDTH / columns, (_HEIGHT / math.ceil(len(maps) / columns) - _LABELS) * ratio)
            return fitted * (1.15 if len(maps) % columns == 0 else 1)

        self._maps.layout.grid_template_columns = f"repeat({max(range(1, len(maps) + 1), key=width)}, 1fr)"


def _packed(view: MapView) -> bytes:
    """Each number, then its margin."""
    if view.numbers is None:
        return b""
    margins = np.full(view.numbers.shape, np.nan) if view.margins is None else view.margins
    return np.stack([view.numbers, margins], axis=-1).astype("<f4").tobytes()


def _legend(picture: Picture, scale: Scale) -> str:
    gradient = f"background: linear-gradient(90deg, {', '.join(scale.colours)})"
    ramp = svg.element("span", class_="ml-ramp", style=gradient)
    ends = f"{scale.low_label} <b>{short(scale.low)}</b>{ramp}<b>{short(scale.high)}</b> {scale.high_label}"
    keys = [svg.element("svg", mark, viewBox="0 0 100 100") + escape(words) for mark, words in picture.keys]
    footnote = html.paragraph(picture.footnote, "ml-quiet") if picture.footnote else ""
    return footnote + "".join(svg.element("span", inside, class_="ml-key") for inside in (ends, *keys))


def _chart_title(chart: Chart) -> str:
    by = f"by {chart.x_label}"
    about = f"{escape(chart.about)}<span>, {by}</span>" if chart.about else by
    look = "ml-quiet ml-about" if chart.about else "ml-quiet"
    parts = [f"<b>{escape(chart.title)}</b>", svg.element("span", about, class_=look)]
    for series in chart.series if len(chart.series) > 1 else ():
        line = svg.stroke(["M0 4h22"], series.colour, 3, stroke_dasharray=DASHES[series.dash], stroke_linecap="butt")
        parts.append(svg.element("span", svg.element("svg", line, viewBox="0 0 22 8") + escape(series.label)))
    return "".join(parts)
