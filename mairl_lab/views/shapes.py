"""The lab's SVG marks on matplotlib's axes, so that each marker, wall and arrow is defined once."""

import re
from xml.etree import ElementTree

from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import parse_path
from fontTools.svgLib.path.shapes import PathBuilder
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from .palette import INK

_CODES = {"moveTo": Path.MOVETO, "lineTo": Path.LINETO, "curveTo": Path.CURVE4, "closePath": Path.CLOSEPOLY}


class Shape(PathPatch):
    """Like an SVG's, its line is `stroke_width` wide in the units of its path, however large the axes come out."""

    stroke_width: float | None = None

    def draw(self, renderer: RendererBase) -> None:
        if self.stroke_width:
            (left, _), (right, _) = self.get_transform().transform([(0, 0), (self.stroke_width, 0)])
            self.set_linewidth((right - left) / renderer.points_to_pixels(1.0))
        super().draw(renderer)


def paint(axes: Axes, marks: str, width: float, height: float) -> None:
    """Draw SVG `marks`, for a picture of this size, whose y goes down."""
    axes.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
    _paint(axes, ElementTree.fromstring(f"<g>{marks}</g>"), Affine2D(), {"fill": INK, "stroke": "none"})


def _paint(axes: Axes, element: ElementTree.Element, placing: Affine2D, inherited: dict[str, str]) -> None:
    style = {name: value.replace("currentColor", INK) for name, value in (inherited | element.attrib).items()}
    if element.tag == "g":
        x, y, zoom = map(float, re.findall(r"-?[\d.]+", element.get("transform", "0 0 1")))  # as `svg.placed` has it
        for inner in element:
            _paint(axes, inner, Affine2D(placing.get_matrix() @ [[zoom, 0, x], [0, zoom, y], [0, 0, 1]]), style)
        return
    opacity = float(style.get("opacity", 1))
    shape = Shape(_letters(element) if element.tag == "text" else _outline(element), linewidth=0.5, clip_on=False)
    shape.set(transform=placing + axes.transData, in_layout=False, joinstyle="round", zorder=2)
    shape.set(
        facecolor=(style["fill"], opacity * float(style.get("fill-opacity", 1))), edgecolor=(style["stroke"], opacity)
    )
    shape.set(
        capstyle=style.get("stroke-linecap", "butt"), linestyle=(0, (1.5, 1)) if "stroke-dasharray" in style else "-"
    )
    shape.stroke_width = None if "vector-effect" in style else float(style.get("stroke-width", 1))
    axes.add_artist(shape)


def _outline(element: ElementTree.Element) -> Path:
    builder, pen = PathBuilder(), RecordingPen()
    builder.add_path_from_element(element)
    parse_path(builder.paths[0], pen)
    steps = [(point, _CODES[verb]) for verb, points in pen.value if verb in _CODES for point in points or [(0, 0)]]
    return Path([point for point, _ in steps], [code for _, code in steps])


def _letters(text: ElementTree.Element) -> Path:
    x, y, size = (float(text.attrib[name]) for name in ("x", "y", "font-size"))
    letters = TextPath((0, 0), text.text or " ", 0.9 * size, FontProperties(weight=text.get("font-weight", "normal")))
    across = letters.vertices[:, 0]
    shift = (across.min() + across.max()) / 2 if text.get("text-anchor") == "middle" else 0.0
    return letters.transformed(Affine2D().scale(1, -1).translate(x - shift, y + 0.33 * size))
