"""The top of the page: presets, files, links, lessons, Undo."""

from collections.abc import Callable
from html import escape

import ipywidgets as w

from ...core.errors import LabError
from ...files import lessons, links, scenarios
from ...pictures import html, svg
from ...server import addresses
from ..state import transfers
from ..state.session import EMPTY, Session
from .browser import Browser
from .panel import Panel

_HIDEABLE = dict(
    zip(links.PARTS, ("Presets", "Draw", "Record", "Experts", "Settings", "Check", "Compare"), strict=True)
)
_DOWNLOADS: list[tuple[str, str, Callable[[Session], transfers.Download]]] = [
    ("Picture of the result", "The maps and curves on view, as SVG", transfers.sheet_picture),
    ("Picture of the board", "The world and its demos, as SVG", transfers.board_picture),
    ("Weights (CSV)", "Every learned weight", transfers.weights_file),
    ("Demos (CSV)", "The demos in use, one row for each agent and step", transfers.demos_file),
    ("Export as Python", "A script that reproduces the result on view", transfers.script_file),
]


def header(lab: Panel, session: Session, browser: Browser) -> None:
    row, workspace = lab.row("ml-header"), session.workspace
    row.markup(lambda: "MAIRL Lab", "ml-brand")

    def offered() -> list[tuple[str, str]]:
        presets = [(name, key) for key, name in scenarios.PRESETS.items()] + [(s.name, key) for key, s in EMPTY.items()]
        earlier = [(f"Earlier: {label}", slot) for label, slot in browser.earlier]
        return [(workspace.scenario.name[:40] + ", edited" * workspace.work.edited, ""), *presets, *earlier]

    def choose(key: str) -> None:
        (session.open_preset if key in scenarios.PRESETS or key in EMPTY else browser.restore)(key)

    def shows_presets() -> bool:
        return "presets" not in session.hidden

    row.menu(
        "World",
        "Open a preset, or earlier work. Undo comes back.",
        offered,
        lambda: "",
        choose,
        "ml-presets",
        shows_presets,
    )
    titles = [(f"{n}. {each.title}", key) for n, (key, each) in enumerate(lessons.built_in().items(), 1)]
    row.menu(
        "Lessons",
        "Short guided lessons, over the live tool",
        [("Choose…", ""), *titles],
        lambda: "",
        lambda key: session.guide.begin(lessons.built_in()[key]),
        "ml-lessons",
        shows_presets,
    )
    row.button("Undo", "Take back the last change (Ctrl+Z)", workspace.undo, "ml-right", enabled=lambda: workspace.past)
    row.button("Redo", "Make it again (Ctrl+Shift+Z)", workspace.redo, enabled=lambda: workspace.future)
    row.add(browser.opener)
    row.button(
        "Save", "Download the whole scenario as a file", lambda: browser.download(transfers.scenario_file(session))
    )
    row.drawer_button("Download", "Pictures, weights, demos, or a Python script")
    row.drawer_button("Share", "Make a link to this scenario")
    lab.drawer("Download", "top", lambda panel: _downloads(panel, session, browser))
    lab.drawer("Share", "top", lambda panel: _share(panel, session, browser))


def banner(session: Session) -> str:
    if not session.banner:
        return ""
    words, is_error = session.banner
    inside = svg.element("span", escape(words)) + html.button("×", "Dismiss this message", "dismiss")
    return svg.element("div", inside, class_="ml-banner" + " ml-error" * is_error)


def _downloads(panel: Panel, session: Session, browser: Browser) -> None:
    row = panel.row()
    for label, tip, make in _DOWNLOADS:
        row.button(label, tip, lambda make=make: browser.download(make(session)))  # type: ignore[misc]


def _share(panel: Panel, session: Session, browser: Browser) -> None:
    hidden: dict[links.Part, bool] = {}
    made: dict[object, str] = {}

    def link() -> str:
        hide = tuple(part for part in links.PARTS if hidden.get(part))
        key = (session.workspace.work, hide, id(session.guide.lesson))
        if key not in made:
            made.clear()
            made[key] = _link_box(session, browser.address, hide)
        return made[key]

    panel.markup(link, "", {"save": lambda _: browser.download(transfers.scenario_file(session))})
    row = panel.row()
    row.markup(lambda: "Hide:")
    for part, label in _HIDEABLE.items():
        read, write = (lambda part=part: hidden.get(part, False)), (lambda on, part=part: hidden.update({part: on}))
        row.field(w.Checkbox, label, f"Whoever opens the link does not see {label}", read, write)
    tip = "Paste a link that was made on another server, and press Enter"
    panel.row().field(
        w.Text, "Open a link", tip, lambda: "", lambda text: transfers.open_link(session, text), "ml-grow"
    )


def _link_box(session: Session, address: str, hide: tuple[links.Part, ...]) -> str:
    try:
        link = addresses.link_to(address, transfers.fragment(session, hide))
    except LabError as error:
        return html.paragraph(f"{str(error).capitalize()}.") + html.button(
            "Save the file", "Download the scenario", "save"
        )
    box = f'<input type="text" readonly aria-label="The link" value="{escape(link)}">'
    lesson = ", and opens this lesson" * bool(session.guide.lesson)
    remark = html.paragraph(
        f"The link holds the world, demos, settings and seed{lesson}. It holds no token.", "ml-quiet"
    )
    return svg.element("div", box + html.button("Copy", "Copy the link", "copy"), class_="ml-share-link") + remark
