"""The few SVG elements that the pictures are made of."""

from collections.abc import Iterable
from html import escape

UNIT = 100
Point = tuple[float, float]


def element(tag: str, inside: str = "", /, **attributes: object) -> str:
    """`inside` is markup. Attribute names take hyphens for underscores, and their values stay text."""
    values = (f"{value:.5g}" if isinstance(value, float) else str(value) for value in attributes.values())
    names = (name.rstrip("_").replace("_", "-") for name in attributes)
    written = "".join(f' {name}="{escape(value)}"' for name, value in zip(names, values, strict=True))
    return f"<{tag}{written}>{inside}</{tag}>"


def text(words: str, x: float, y: float, size: float, anchor: str = "middle", **attributes: object) -> str:
    placed = {"x": x, "y": y, "font_size": size, "text_anchor": anchor, "dominant_baseline": "central"}
    return element("text", escape(words), **placed, **attributes)


def path(pieces: Iterable[str], **attributes: object) -> str:
    """Many shapes in one element, which keeps large boards quick."""
    outline = "".join(pieces)
    return element("path", d=outline, **attributes) if outline else ""


def stroke(pieces: Iterable[str], colour: str, width: float, **attributes: object) -> str:
    rounded = {"stroke_linecap": "round", "stroke_linejoin": "round"}
    return path(pieces, fill="none", stroke=colour, stroke_width=width, **{**rounded, **attributes})


def line(*points: Point) -> str:
    return "M" + "L".join(f"{x:.0f} {y:.0f}" for x, y in points)


def square(row: int, col: int) -> str:
    return f"M{col * UNIT} {row * UNIT}h{UNIT}v{UNIT}h-{UNIT}z"


def arrow(tail: Point, tip: Point, head: float) -> str:
    dx, dy = tip[0] - tail[0], tip[1] - tail[1]
    size = head / max((dx * dx + dy * dy) ** 0.5, 1e-9)
    dx, dy = dx * size, dy * size
    barbs = [(tip[0] - dx + side * dy, tip[1] - dy - side * dx) for side in (0.7, -0.7)]
    return line(tail, tip) + line(barbs[0], tip, barbs[1])


def ring(at: Point, radius: int) -> str:
    return f"M{at[0] - radius:.0f} {at[1]:.0f}a{radius} {radius} 0 1 0 0-.1"


def centre(cell: tuple[float, float], shift: float = 0.0) -> Point:
    return (cell[1] + 0.5) * UNIT + shift, (cell[0] + 0.5) * UNIT + shift


def placed(inside: str, at: Point, scale: float = 1.0, **attributes: object) -> str:
    return element("g", inside, transform=f"translate({at[0]:.1f} {at[1]:.1f}) scale({scale:.4g})", **attributes)
