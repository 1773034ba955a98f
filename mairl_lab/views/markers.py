"""Agents' markers, drawn about the origin. Each agent has its own shape, colour and number."""

import math
from collections.abc import Sequence

from . import svg
from .palette import AGENT_COLOURS, PAPER

# Corners, turn in degrees and radius: circle, square, diamond, triangle, and so on.
_SHAPES = ((32, 0, 28), (4, 45, 36), (4, 0, 35), (3, -90, 39), (5, -90, 32), (6, 0, 31), (3, 90, 39), (8, 22.5, 30))


def outline(agent: int) -> str:
    corners, turn, radius = _SHAPES[agent]
    angles = (math.radians(turn + 360 * i / corners) for i in range(corners))
    return "M" + "L".join(f"{radius * math.cos(a):.1f} {radius * math.sin(a):.1f}" for a in angles) + "z"


def token(agent: int, hollow: bool = False) -> str:
    colour = AGENT_COLOURS[agent]
    fill, ink = (PAPER, colour) if hollow else (colour, PAPER)
    body = svg.path([outline(agent)], fill=fill, stroke=ink, stroke_width=4 if hollow else 3)
    return body + svg.text(str(agent + 1), 0, 1, 32, fill=ink, font_weight="bold")


def flag(agent: int) -> str:
    """An agent's goal."""
    colour = AGENT_COLOURS[agent]
    cloth = svg.path(["M-20 -32h48l-9 18l9 18h-48z"], fill=colour, stroke=PAPER, stroke_width=2)
    number = svg.text(str(agent + 1), -1, -13, 28, fill=PAPER, font_weight="bold")
    return cloth + svg.stroke(["M-20 -33V32"], colour, 6) + number


def icon(agent: int) -> str:
    """The token at the size of text."""
    return svg.element("svg", token(agent), viewBox="-40 -40 80 80", class_="ml-icon", aria_hidden="true")


def player(
    agent: int, hollow: bool, episodes: Sequence[list[svg.Point]], steps: Sequence[int], scale: float, seconds: float
) -> str:
    """A token that plays episodes over and over, in the browser, resting at both ends of each.

    Each episode is held for its number of `steps`, and a step takes `seconds`.
    """
    points: list[svg.Point] = []
    times: list[float] = []
    for episode, length in zip(episodes, steps, strict=True):
        held = [episode[min(t, len(episode) - 1)] for t in range(length + 1)]
        begins = times[-1] if times else 0.0
        points += [held[0], *held, held[-1]]
        times += [begins + step for step in range(len(held) + 2)]
    motion = svg.element(
        "animateTransform",
        attributeName="transform",
        type="translate",
        values=";".join(f"{x:.0f} {y:.0f}" for x, y in points),
        keyTimes=";".join(f"{time / times[-1]:.6f}" for time in times),
        dur=f"{times[-1] * seconds:.2f}s",
        repeatCount="indefinite",
    )
    marker = svg.placed(token(agent, hollow), (0, 0), 0.75 * scale if hollow else scale)
    return svg.element("g", marker + motion, class_="ml-moving")


def label(words: str, at: svg.Point, size: float, colour: str) -> str:
    """Words on a pill, readable on any background."""
    width, height = size * (0.64 * len(words) + 0.9), size * 1.35
    corner = {"x": at[0] - width / 2, "y": at[1] - height / 2}
    pill = svg.element("rect", **corner, width=width, height=height, rx=height / 2, fill=colour, stroke=PAPER)
    return pill + svg.text(words, *at, size, fill=PAPER, font_weight="bold")
