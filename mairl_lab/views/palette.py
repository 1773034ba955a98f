"""Colours that colour-blind people can tell apart: Okabe and Ito's for agents, ColorBrewer's for scales."""

import math
from typing import NamedTuple

import numpy as np

from ..basics import Flags, Floats, Ints

AGENT_COLOURS: tuple[str, ...] = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#B8568F",
    "#B07A00",
    "#3A9AD0",
    "#6A4C93",
    "#666666",
)
# Dark enough for white numbers, and no nearer to any other than those eight are, in each kind of colour blindness.
AGENT_COLOURS += ("#991133", "#333399", "#668844", "#EE4444", "#7755DD", "#005533", "#773300", "#7777DD")
AGENT_DASHES = ("solid", "dashed", "dotted", "dash_dotted")
DIVERGING = ("#762a83", "#af8dc3", "#e7d4e8", "#f7f7f7", "#d9f0d3", "#7fbf7b", "#1b7837")
BLUES = ("#f7fbff", "#c6dbef", "#6baed6", "#2171b5", "#08306b")
PURPLES = ("#f7f7f7", "#e7d4e8", "#af8dc3", "#762a83", "#40004b")
INK, PAPER, WALL_COLOUR = "#1f2933", "#ffffff", "#4a5360"


class Scale(NamedTuple):
    low: float
    high: float
    colours: tuple[str, ...] = DIVERGING
    low_label: str = "avoids"
    high_label: str = "likes"

    def colour(self, value: float) -> str:
        stops = np.linspace(self.low, self.high, len(self.colours))
        by_channel = np.transpose([channels(colour) for colour in self.colours])
        return "#" + bytes(round(np.interp(value, stops, channel)) for channel in by_channel).hex()

    def is_dark(self, values: Floats | float) -> Flags:
        """Whether cells of these values need light ink."""
        return np.abs(values) > 0.72 * max(abs(self.low), abs(self.high))


def channels(colour: str) -> Ints:
    """Red, green and blue, from 0 to 255."""
    return np.array(list(bytes.fromhex(colour[1:])))


def round_up(extent: float, least: float = 1.0) -> float:
    """A round limit for a scale."""
    extent = max(extent, least)
    power = 10.0 ** math.floor(math.log10(extent))
    return next(step * power for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if step * power >= extent * (1 - 1e-9))


def number(value: float, decimals: int = 1) -> str:
    """With a real minus sign, and never "−0.0"."""
    return f"{value:z.{decimals}f}".replace("-", "−")


def short(value: float) -> str:
    return number(value, 3 if abs(value) >= 1e-3 else 8).rstrip("0").rstrip(".")
