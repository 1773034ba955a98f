"""The bar over many agents' maps, and the table of their named weights, as HTML."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from ...views import MapView, html, markers, svg, weights
from ..state.gallery import Gallery, Spread
from .panel import Actions


def actions(gallery: Gallery) -> Actions:
    return {
        "all": lambda _: gallery.enlarge(None),
        "agent": lambda number: gallery.enlarge(int(number)),
        "table": lambda _: gallery.show_table(),
        "page": lambda number: gallery.turn_to(int(number)),
    }


def bar(gallery: Gallery, spread: Spread) -> str:
    if not (agents := gallery.agents):
        return ""
    enlarged, shows_table = gallery.enlarged, gallery.shows_table
    parts = [html.button("All", "Every agent's maps", "all", kind=_lit(enlarged is None and not shows_table))]
    for n in agents:
        tip = f"Enlarge agent {n + 1}"
        clicks = {"type": "button", "data_action": "agent", "data_value": n, "title": tip, "aria_label": tip}
        parts.append(svg.element("button", markers.icon(n), **clicks, class_=f"ml-agent {_lit(n == enlarged)}"))
    if gallery.named and (shows_table or not spread.with_table):
        parts.append(html.button("Weights", "Every agent's named weights, as a table", "table", kind=_lit(shows_table)))
    if spread.pages > 1:
        before, after = ((spread.page + step) % spread.pages for step in (-1, 1))
        pager = html.button("‹", "The page before", "page", before, "ml-repeats")
        pager += f"page {spread.page + 1} of {spread.pages}"
        pager += html.button("›", "The next page", "page", after, "ml-repeats")
        parts.append(svg.element("span", pager, class_="ml-pager"))
    return "".join(parts)


def table(maps: Sequence[MapView]) -> str:
    """A row for each map, in two blocks side by side. An agent's rows stay together."""
    names = list(dict.fromkeys(name for view in maps for name in weights.weights_in(view.caption)))
    header = svg.element("tr", "".join(svg.element("th", escape(name)) for name in ("", *names)))
    by_agent = ["".join(_row(view, names) for view in own) for _, own in groupby(maps, lambda view: view.agent)]
    half = (len(by_agent) + 1) // 2
    return "".join(svg.element("table", header + "".join(rows)) for rows in (by_agent[:half], by_agent[half:]))


def _row(view: MapView, names: Sequence[str]) -> str:
    icon, own = "" if view.agent is None else markers.icon(view.agent), weights.weights_in(view.caption)
    cells = "".join(svg.element("td", escape(own.get(name, "–"))) for name in names)
    return svg.element("tr", svg.element("th", icon + escape(view.title), scope="row") + cells)


def _lit(is_chosen: bool) -> str:
    return "ml-on" if is_chosen else ""
