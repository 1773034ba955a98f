"""What D-ICRL's views share on any kind of world: the scale, the curves and the network."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING

from ..core.scenario import AnyScenario
from ..kinds import kind_of
from ..learn.network import Network, hands
from . import svg
from .palette import INK, PAPER, PURPLES, Scale, round_up
from .views import Chart, MapView, Options, Series, Sheet, round_ends

if TYPE_CHECKING:
    from ..learn.constraints import ConstraintFit

EACH, TOGETHER = "Each learner", "Together"
VIEWS = {
    EACH: "What each learner thinks is forbidden",
    TOGETHER: "What the learners think together, and where agents that believe it go",
}
SCALE = Scale(0, 1, PURPLES, "free", "forbidden")
MOST_MAPS = 8
GAP_TITLE, LIKELIHOOD_TITLE = "Disagreement", "Log-likelihood per demo"
_GAP_ABOUT, _LIKELIHOOD_ABOUT = "widest gap between learners", "nearer 0 fits better"
_TERMS = ("ω", "disagreement", "log-likelihood", "network")
LIT, CUT = "#E69F00", "#B3261E"


def blank_sheet(scenario: AnyScenario, options: Options) -> Sheet:
    held, draw = hands(scenario), kind_of(scenario).module("board")
    counts = {learner: len(demos) for learner, demos in held.items()} or {0: 0}
    maps = [draw.blank_map(scenario.world, None, title(v), demo_count(n)) for v, n in list(counts.items())[:MOST_MAPS]]
    rounds = scenario.resolved.iterations
    blank = [
        Chart(name, (), rounds, x_label="round", about=about)
        for name, about in ((GAP_TITLE, _GAP_ABOUT), (LIKELIHOOD_TITLE, _LIKELIHOOD_ABOUT))
    ]
    network = network_picture(Network(scenario.settings, list(counts)), 0, options)
    return Sheet(maps, SCALE, blank, aside=network, terms=_TERMS)


def extent(fit: "ConstraintFit", view: str) -> float:
    return 1.0


def title(learner: int) -> str:
    return f"Learner {learner + 1}"


def together_title(fit: "ConstraintFit") -> str:
    if not fit.closures:
        return "Mean over learners"
    return "Every learner" if len(set(fit.closures.values())) == 1 else "The group with most demos"


def demo_count(count: int) -> str:
    return f"{count} demo{'' if count == 1 else 's'}"


def shown_learners(fit: "ConstraintFit") -> list[tuple[int, str]]:
    """The learners that get a map, each with its caption."""
    held = hands(fit.learned.scenario)
    return [(v, demo_count(len(held[v])) if v in held else "") for v in fit.network.learners[:MOST_MAPS]]


def episodes_map(fit: "ConstraintFit") -> MapView:
    world, draw = fit.scenario.world, kind_of(fit.scenario).module("board")
    blank = draw.blank_map(world, None, "Where learned agents go", "20 episodes")
    return replace(blank, overlay=draw.traffic(world, tuple(fit.play(20))) + blank.overlay)


def sheet_of(fit: "ConstraintFit", maps: list[MapView], keys: Sequence[tuple[str, str]], options: Options) -> Sheet:
    rounds, likelihood = fit.scenario.resolved.iterations, fit.likelihood or (0.0,)
    gap = Series("disagreement", "#7b8794", fit.disagreement)
    fitted = Series("log-likelihood", "#0072B2", tuple(fit.curves["log-likelihood"]))
    low, high = round_ends(likelihood)
    widest = round_up(max(fit.disagreement), 0.1)
    charts = [
        Chart(f"{GAP_TITLE}: {fit.disagreement[-1]:.3f}", (gap,), rounds, widest, 0, "round", _GAP_ABOUT),
        Chart(LIKELIHOOD_TITLE, (fitted,), rounds, high, low, "round", _LIKELIHOOD_ABOUT),
    ]
    terms = (*(words for _, words in keys), *_TERMS)
    return Sheet(maps, SCALE, charts, list(keys), network_picture(fit.network, fit.iteration, options), terms)


def network_picture(network: Network, number: int, options: Options) -> str:
    """The learners on a circle, with round `number`'s links lit. Links and learners are buttons."""
    learners, possible = network.learners, network.possible
    lit = network.links(number, 0) if number else ()
    cut = network.settings.in_round(number + 1).cut
    turn = 2 * math.pi / len(learners)
    at = {v: (66 * math.sin(turn * (i - 0.5)), -66 * math.cos(turn * (i - 0.5))) for i, v in enumerate(learners)}
    parts = []
    for link in combinations(learners, 2) if options.drawing_links else possible:
        (x, y), (to_x, to_y) = at[link[0]], at[link[1]]
        line, names = [svg.line((x, y), (to_x, to_y))], f"{link[0] + 1} and {link[1] + 1}"
        if link not in possible:
            state, drawn = ("absent", svg.stroke(line, "currentColor", 1.5, opacity=0.3, stroke_dasharray="2 5"))
        elif link in cut or link[::-1] in cut:
            state, drawn = "cut", svg.stroke(line, CUT, 3, stroke_dasharray="3 9")
        else:
            state = "lit" if link in lit else "idle"
            drawn = svg.stroke(line, LIT, 7) if link in lit else svg.stroke(line, "currentColor", 3, opacity=0.4)
        verb = (
            ("Add" if state == "absent" else "Remove") if options.drawing_links else "Mend" if state == "cut" else "Cut"
        )
        # A box, so that the link is a target of some size even where it is level or upright.
        length, angle = math.dist((x, y), (to_x, to_y)), math.degrees(math.atan2(to_y - y, to_x - x))
        box = {"y": -8, "width": length, "height": 16, "transform": f"translate({x:.1f} {y:.1f}) rotate({angle:.1f})"}
        drawn += svg.element("rect", fill="transparent", **box)
        parts.append(_button(drawn, f"{verb} the link between learners {names}", "link", f"{link[0]},{link[1]}", state))
    radius = min(17.0, 200 / len(learners))
    for v, (x, y) in at.items():
        disc = svg.element("circle", cx=x, cy=y, r=radius, fill=INK, stroke=PAPER)
        disc += svg.text(str(v + 1), x, y, radius * 1.15, fill=PAPER, font_weight="bold")
        parts.append(_button(disc, f"Isolate learner {v + 1}, or let it rejoin", "learner", v, "learner"))
    caption = "Who talks to whom" if len(learners) > 1 else "One learner, so no links"
    parts.append(svg.text(caption, 0, 97, 17, fill="currentColor"))
    label = "The learners' network. Click a link to cut it, or a learner to isolate it."
    return svg.element(
        "svg", "".join(parts), viewBox="-108 -88 216 196", class_="ml-network", role="group", aria_label=label
    )


def _button(drawn: str, tip: str, action: str, value: object, state: str) -> str:
    attributes = {"role": "button", "tabindex": 0, "aria_label": tip, "data_action": action, "data_value": value}
    return svg.element("g", svg.element("title", tip) + drawn, class_=f"ml-{state}", **attributes)
