"""Whole pictures: a scenario or a result as one SVG, for a notebook or a download."""

import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..core.scenario import AnyScenario
from ..kinds import artist, kind_of
from . import svg
from .palette import INK, PAPER, Scale, short
from .svg import UNIT
from .views import Chart, MapView, Options, Sheet

if TYPE_CHECKING:
    from ..learn.snapshot import Snapshot

SIDE, GAP, PER_ROW, CHART_HEIGHT = 260, 24, 4, 170
DASHES = {"solid": "none", "dashed": "8 5", "dotted": "2 5", "dash_dotted": "8 5 2 5"}
_SHADES = 63


def scenario_picture(scenario: AnyScenario) -> str:
    world, draw = scenario.world, kind_of(scenario).module("board")
    height = draw.size(world)[0]
    zoom = 1.3 * SIDE / UNIT / max(draw.size(world))
    layers = draw.ground(world) + draw.traffic(world, scenario.used_demos) + draw.flags(world)
    title = svg.text(f"{short_name(scenario)}: {len(scenario.used_demos)} demos", GAP, GAP, 15, "start")
    picture = title + svg.placed(layers + draw.tokens(world, world.starts), (GAP, 2 * GAP), zoom)
    return svg.document(picture, 1.3 * SIDE + 2 * GAP, height * UNIT * zoom + 3 * GAP, INK, PAPER)


def fit_picture(snapshot: "Snapshot") -> str:
    drawing = artist(snapshot.scenario)
    view = next(iter(drawing.VIEWS))
    sheet = drawing.sheet(snapshot, view, drawing.extent(snapshot, view), Options(checked=True))
    return sheet_picture(sheet, f"{short_name(snapshot.scenario)}. {snapshot.headline}", snapshot.cautions)


def sheet_picture(sheet: Sheet, title: str, cautions: Sequence[str] = ()) -> str:
    scale, columns = sheet.scale or Scale(-1, 1), max(2, min(PER_ROW, len(sheet.maps)))
    width = GAP + columns * (SIDE + GAP)
    parts, top = [svg.text(title, GAP, GAP, 15, "start")], 2.0 * GAP
    for line in (line for words in cautions for line in textwrap.wrap(f"Caution: {words}", int(width / 7.5))):
        parts.append(svg.text(line, GAP, top, 13, "start", fill="#8a5a00"))
        top += 18
    for first in range(0, len(sheet.maps), columns):
        row = sheet.maps[first : first + columns]
        parts += [svg.placed(_map(view, scale), (GAP + i * (SIDE + GAP), top)) for i, view in enumerate(row)]
        top += SIDE * row[0].size[0] / max(row[0].size) + 2 * GAP + 14 * max(len(_caption_lines(view)) for view in row)
    if sheet.maps:
        parts.append(svg.placed(_legend(scale, sheet.keys), (GAP, top)))
        top += 1.5 * GAP
    share = (width - GAP) / 2
    for first in range(0, len(sheet.charts), 2):
        pair = sheet.charts[first : first + 2]
        parts += [svg.placed(_chart(chart, share - GAP), (GAP + i * share, top)) for i, chart in enumerate(pair)]
        top += CHART_HEIGHT + 2 * GAP + 16 * math.ceil(max(len(chart.series) for chart in pair) / 2)
    return svg.document("".join(parts), width, top, INK, PAPER)


def short_name(scenario: AnyScenario) -> str:
    return scenario.name if len(scenario.name) <= 32 else f"{scenario.name[:31]}…"


def _map(view: MapView, scale: Scale) -> str:
    shades = np.rint(np.clip((view.values - scale.low) / (scale.high - scale.low), 0, 1) * (_SHADES - 1)).astype(int)
    levels = np.linspace(scale.low, scale.high, _SHADES)
    squares = "".join(
        svg.path(
            (svg.square(r, c) for r, c in np.argwhere(shades == shade).tolist()),
            fill=scale.colour(float(levels[shade])),
        )
        for shade in np.unique(shades)
    )
    stretch = f"scale({view.size[1] / shades.shape[1]:.5g} {view.size[0] / shades.shape[0]:.5g})"
    heat = svg.element("g", squares, transform=stretch, shape_rendering="crispEdges")
    zoom = SIDE / UNIT / max(view.size)
    middle, bottom = view.size[1] * UNIT * zoom / 2, GAP + view.size[0] * UNIT * zoom
    title = svg.text(view.title, max(middle, 40), GAP / 2, 14, font_weight="bold")
    lines = _caption_lines(view)
    caption = "".join(
        svg.text(line, max(middle, 3.2 * len(line)), bottom + 12 + 14 * i, 12) for i, line in enumerate(lines)
    )
    return title + svg.placed(heat + view.overlay, (0, GAP), zoom) + caption


def _caption_lines(view: MapView) -> list[str]:
    return [line.strip() for line in textwrap.wrap(view.caption, 42)] or [""]


def _legend(scale: Scale, keys: list[tuple[str, str]]) -> str:
    parts = [svg.text(f"{scale.low_label} {short(scale.low)}", 74, 8, 12, "end")]
    for i, level in enumerate(np.linspace(scale.low, scale.high, 30)):
        parts.append(svg.element("rect", x=80 + 4 * i, width=5, height=16, fill=scale.colour(level)))
    parts.append(svg.text(f"{short(scale.high)} {scale.high_label}", 208, 8, 12, "start"))
    for i, (mark, words) in enumerate(keys):
        parts += [svg.placed(mark, (290 + 95 * i, 0), 0.16), svg.text(words, 310 + 95 * i, 8, 11, "start")]
    return "".join(parts)


def _chart(chart: Chart, width: float) -> str:
    left, top, bottom = 34, 22, CHART_HEIGHT

    def at(x: float, y: float) -> svg.Point:
        return left + (width - left) * x / chart.x_high, bottom - (bottom - top) * chart.height(y)

    parts = [svg.text(chart.title, left, 6, 13, "start", font_weight="bold")]
    for y in chart.ticks:
        parts.append(svg.stroke([svg.line(at(0, y), at(chart.x_high, y))], "#d0d5db", 1))
        parts.append(svg.text(short(y), left - 5, at(0, y)[1], 11, "end"))
    for x, words in ((0, "0"), (chart.x_high / 2, chart.x_label), (chart.x_high, short(chart.x_high))):
        parts.append(svg.text(words, at(x, 0)[0], bottom + 11, 11))
    for i, series in enumerate(chart.series):
        points = [at(x, y) for x, y in enumerate(series.y) if math.isfinite(y)]
        if series.spread:
            band = [at(x, y) for x, y in zip(*series.band, strict=True) if math.isfinite(y)]
            parts.append(svg.path([svg.line(*band)], fill=series.colour, opacity=0.18))
        pieces = [svg.line(*points)] if points else []
        if len(chart.series) > 1 and series.label:
            x, y = left + (width - left) / 2 * (i % 2), bottom + 28 + 16 * (i // 2)
            pieces.append(svg.line((x, y), (x + 18, y)))
            parts.append(svg.text(series.label, x + 23, y, 11, "start"))
        parts.append(svg.stroke(pieces, series.colour, 2, stroke_dasharray=DASHES[series.dash]))
    return "".join(parts)
