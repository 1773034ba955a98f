"""The top of the page: presets, files, links, lessons, Undo."""

from collections.abc import Callable
from functools import partial
from html import escape

import ipywidgets as w

from ...basics import LabError
from ...files import lessons, links, scenarios
from ...server import addresses
from ...views import html, svg
from ..state import sharing
from ..state.session import EMPTY, Session
from .browser import Browser
from .panel import Panel, Read, attribute, unless
from .settings import method_tabs

_EARLIER = "Earlier work"
_HIDEABLE = {part: part.title() for part in links.PARTS}
_DOWNLOADS: list[tuple[str, str, Callable[[Session], sharing.Download]]] = [
    ("Picture of the result", "The maps and curves on view", sharing.result_picture),
    ("Picture of the board", "The world and its demos", sharing.board_picture),
    ("Weights (CSV)", "Every learned weight", sharing.weights_file),
    ("Demos (CSV)", "The demos in use, one row for each agent and step", sharing.demos_file),
    ("Export as Python", "A script that reproduces the result on view", sharing.script_file),
]


def header(lab: Panel, session: Session, browser: Browser) -> None:
    row, workspace = lab.row("ml-header"), session.workspace
    row.markup(lambda: "MAIRL Lab", "ml-brand")

    def shows(part: str) -> Read:
        return lambda: part not in session.hidden

    _world_menu(row, session, browser)
    titles = [(f"{n}. {each.title}", key) for n, (key, each) in enumerate(lessons.built_in().items(), 1)]

    def begin(key: str) -> None:
        session.guide.begin(lessons.built_in()[key])

    tip, look = "Short guided lessons, over the live tool", "ml-lessons ml-opens ml-sr-label"
    row.menu("Lessons", tip, [("Lessons…", ""), *titles], lambda: "", begin, look, shows("presets"))
    method_tabs(row, session, shows("settings"))
    row = row.row("ml-right ml-files")
    tip = "Take back the last change (Ctrl+Z)"
    row.button("Undo", tip, workspace.undo, why_not=unless(lambda: workspace.past, "there is nothing to undo"))
    tip = "Make it again (Ctrl+Shift+Z)"
    row.button("Redo", tip, workspace.redo, why_not=unless(lambda: workspace.future, "there is nothing to redo"))
    row.add(browser.opener)
    row.button(
        "Save", "Download the whole scenario as a file", lambda: browser.download(sharing.scenario_file(session))
    )
    row.drawer_button("Download", "Pictures, weights, demos, or a Python script")
    row.drawer_button("Share", "Make a link to this scenario")
    lab.drawer("Download", "top", lambda panel: _downloads(panel, session, browser))
    lab.drawer("Share", "top", lambda panel: _share(panel, session, browser))
    lab.drawer(_EARLIER, "top", lambda panel: _earlier_work(panel, browser))


def _world_menu(row: Panel, session: Session, browser: Browser) -> None:
    workspace = session.workspace

    def offered() -> list[tuple[str, str]]:
        name = workspace.scenario.name[:40]
        options = [(f"{name}, edited" if workspace.work.edited else name, "")]
        if "presets" not in session.hidden:
            options += [(title, key) for key, title in scenarios.PRESETS.items()]
            options += [(empty.name, key) for key, empty in EMPTY.items()]
        if browser.earlier:
            options.append(("Delete earlier work…", _EARLIER))
        return options + [(f"Earlier: {label}", slot) for label, slot in browser.earlier]

    def choose(key: str) -> None:
        if key == _EARLIER:
            row.page.drawer = _EARLIER
        elif key in scenarios.PRESETS or key in EMPTY:
            session.open_preset(key)
        else:
            browser.restore(key)

    tip = "Open a preset, or earlier work. Undo comes back."
    row.menu("World", tip, offered, lambda: "", choose, "ml-presets ml-opens")


def _earlier_work(panel: Panel, browser: Browser) -> None:
    asked: set[str] = set()

    def listing() -> str:
        rows = []
        for label, slot in browser.earlier:
            if slot in asked:
                delete = html.button("Delete for good", "Undo cannot bring it back", "forget", slot)
            else:
                delete = html.button("Delete…", "Remove it from this browser", "ask", slot)
            name = svg.element("span", escape(label))
            rows.append(svg.element("li", name + html.button("Open", "Put it on the board", "open", slot) + delete))
        remark = html.paragraph("This browser keeps your own work until you delete it here.", "ml-quiet")
        return remark + svg.element("ul", "".join(rows))

    panel.markup(listing, "ml-earlier", {"open": browser.restore, "ask": asked.add, "forget": browser.forget})


def banner(session: Session) -> str:
    if not session.banner:
        return ""
    words, is_error = session.banner
    inside = svg.element("span", escape(words)) + html.button("×", "Dismiss this message", "dismiss")
    return svg.element("div", inside, class_="ml-banner ml-error" if is_error else "ml-banner")


def _downloads(panel: Panel, session: Session, browser: Browser) -> None:
    pictures, others = panel.row(), panel.row()
    pictures.tabs(sharing.PICTURE_FORMATS, *attribute(session, "picture_format"))
    for number, (label, tip, make) in enumerate(_DOWNLOADS):
        row = pictures if number < 2 else others
        row.button(label, tip, partial(lambda make: browser.download(make(session)), make))


def _share(panel: Panel, session: Session, browser: Browser) -> None:
    hidden: dict[links.Part, bool] = {}
    made: dict[object, str] = {}

    def is_needed(part: str) -> bool:
        return bool(session.guide.lesson and part in session.guide.lesson.parts_needed)

    def is_hidden(part: links.Part) -> bool:
        return hidden.get(part, False) and not is_needed(part)

    def needed() -> str:
        labels = ", ".join(label for part, label in _HIDEABLE.items() if is_needed(part))
        return html.paragraph(f"This lesson needs {labels}, so a link cannot hide that.", "ml-quiet") if labels else ""

    def link() -> str:
        hide = tuple(part for part in links.PARTS if is_hidden(part))
        key = (session.workspace.work, hide, session.guide.bookmark)
        if key not in made:
            made.clear()
            made[key] = _link_box(session, browser.address, hide)
        return made[key]

    panel.markup(link, "", {"save": lambda _: browser.download(sharing.scenario_file(session))})
    row = panel.row()
    row.markup(lambda: "Hide:")
    for part, label in _HIDEABLE.items():
        tip = f"Whoever opens the link does not see {label}"
        why_not = unless(partial(lambda part: not is_needed(part), part), "this lesson needs it")
        row.field(w.Checkbox, label, tip, partial(is_hidden, part), partial(hidden.__setitem__, part), why_not=why_not)
    panel.markup(needed)
    tip = "Paste a link that was made on another server, and press Enter"
    panel.row().field(w.Text, "Open a link", tip, lambda: "", lambda text: sharing.open_link(session, text), "ml-grow")


def _link_box(session: Session, address: str, hide: tuple[links.Part, ...]) -> str:
    try:
        link = addresses.link_to(address, sharing.fragment(session, hide))
    except LabError as error:
        return html.paragraph(f"{str(error).capitalize()}.") + html.button(
            "Save the file", "Download the scenario", "save"
        )
    box = f'<input type="text" readonly aria-label="The link" value="{escape(link)}">'
    lesson = ", and opens this step of the lesson" if session.guide.lesson else ""
    remark = html.paragraph(
        f"The link holds the world, demos, settings and seed{lesson}. It holds no token.", "ml-quiet"
    )
    return svg.element("div", box + html.button("Copy", "Copy the link", "copy"), class_="ml-share-link") + remark
