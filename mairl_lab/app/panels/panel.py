"""A box of controls, each declared once with how to read its state and what to do when it is used."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

import ipywidgets as w
from traitlets import Bunch

from ...basics import LabError
from ..state.status import sentence
from ..state.workspace import Workspace
from .elements import Markup

T = TypeVar("T")
Read = Callable[[], object]
Write = Callable[[Any], object]  # a widget's value is untyped
MenuItems = Sequence[object] | Callable[[], Sequence[object]]
WhyNot = Callable[[], str]
"""Why a control does not apply just now, or nothing if it does."""


class Act(Protocol):
    """Carries out an action and refreshes the page. The last message goes, unless it `keeps_banner`."""

    def __call__(self, action: Callable[[], object], keeps_banner: bool = False) -> None: ...


class Page:
    """What all the panels of one lab share. One layout and one style of each kind keep the page quick to load."""

    def __init__(self, act: Act) -> None:
        self.act, self.layout = act, w.Layout()
        self.refreshing = False
        self.drawer = ""
        self.tips: dict[str, str] = {}
        self._styles: dict[type, w.Style] = {}

    def make(self, kind: type[w.Widget], classes: str = "", /, **traits: object) -> w.Widget:
        if style := getattr(kind.class_traits().get("style"), "klass", None):
            traits["style"] = self._styles.get(style) or self._styles.setdefault(style, style())
        return kind(layout=self.layout, _dom_classes=tuple(classes.split()), **traits)

    def toggle_drawer(self, name: str) -> None:
        self.drawer = "" if self.drawer == name else name


class Panel:
    """With `build`, its contents are made when it is first shown. Hidden panels are not refreshed."""

    def __init__(
        self, page: Page, classes: str, build: Callable[["Panel"], None] | None = None, box: w.Box | None = None
    ) -> None:
        self.page, self._build = page, build
        self.box = box or page.make(w.Box, classes)
        self._parts: list[tuple[w.Widget, Read | None, Callable[[], None]]] = []

    def refresh(self) -> None:
        build, self._build = self._build, None
        if build:
            build(self)
        for widget, when, update in self._parts:
            shown = when is None or bool(when())
            if shown:
                update()
            set_class(widget, "ml-gone", not shown)
        self.box.children = tuple(widget for widget, _, _ in self._parts)

    def add(
        self, widget: w.Widget, when: Read | None = None, update: Callable[[], None] | None = None, **traits: Read
    ) -> w.Widget:
        """Place a widget. Each of `traits` is read afresh, in order, at every refresh."""

        def refresh() -> None:
            with widget.hold_sync():
                for name, read in traits.items():
                    if (value := read()) != getattr(widget, name):
                        setattr(widget, name, value)
            if update:
                update()

        self._parts.append((widget, when, refresh))
        return widget

    def group(self, classes: str, when: Read | None = None, build: Callable[["Panel"], None] | None = None) -> "Panel":
        inner = Panel(self.page, classes, build)
        self._parts.append((inner.box, when, inner.refresh))
        return inner

    def row(
        self, classes: str = "", when: Read | None = None, build: Callable[["Panel"], None] | None = None
    ) -> "Panel":
        return self.group(f"ml-row {classes}", when, build)

    def drawer(self, name: str, side: str, build: Callable[["Panel"], None]) -> None:
        def with_close(panel: Panel) -> None:
            build(panel)
            panel.row().button("Close", "Close this panel (Esc)", lambda: self.page.toggle_drawer(name), "ml-right")

        self.group(f"ml-drawer ml-drawer-{side}", lambda: self.page.drawer == name, with_close)

    def drawer_button(self, name: str, tip: str, classes: str = "", when: Read | None = None) -> None:
        self.button(f"{name}…", tip, lambda: self.page.toggle_drawer(name), classes, when)

    def button(
        self, label: str | Callable[[], str], tip: str, action: Callable[[], object], classes: str = "",
        when: Read | None = None, why_not: WhyNot = str,
    ) -> None:  # fmt: skip
        """One that does not apply is faded, and says why when it is pressed: a finger gets no tooltip."""
        button = self.page.make(w.Button, classes, tooltip=tip, description=_read(label)())

        def pressed() -> None:
            if reason := why_not():
                raise LabError(reason)
            action()

        def fade() -> None:
            reason = why_not()
            button.tooltip = sentence(reason) if reason else tip
            set_class(button, "ml-idle", bool(reason))

        button.on_click(lambda _: self.page.act(pressed))
        self.add(button, when, fade, description=_read(label))

    def tabs(
        self, tips: Mapping[str, str] | Callable[[], Mapping[str, str]], read: Read, write: Callable[[str], object],
        classes: str = "", when: Read | None = None,
    ) -> None:  # fmt: skip
        """One of a few, named by the keys of `tips`."""
        named = _read(tips)
        tabs = self.page.make(w.ToggleButtons, classes, options=tuple(named()), tooltips=tuple(named().values()))
        self._listen(tabs, write)
        self.add(tabs, when, tooltips=lambda: tuple(named().values()), options=lambda: tuple(named()), value=read)

    def menu(
        self, label: str, tip: str, options: MenuItems, read: Read, write: Write,
        classes: str = "", when: Read | None = None, why_not: WhyNot = str,
    ) -> None:  # fmt: skip
        """`options` are words, or pairs of words and a value."""
        listed = _read(options)
        menu = self.page.make(w.Dropdown, classes, description=label, options=tuple(listed()))
        self._listen(menu, write)
        self.add(menu, when, self._explainer(menu, tip, why_not), options=lambda: tuple(listed()), value=read)

    def field(
        self, kind: type, label: str, tip: str, read: Read, write: Write,
        classes: str = "", when: Read | None = None, why_not: WhyNot = str, placeholder: Read | None = None,
        **traits: object,
    ) -> None:  # fmt: skip
        """A checkbox, or a box to type in."""
        usual = {"indent": False} if kind is w.Checkbox else {"continuous_update": False}
        widget = self.page.make(kind, classes, description=label, **usual, **traits)
        self._listen(widget, write)
        reads = {"value": read, "placeholder": placeholder} if placeholder else {"value": read}
        self.add(widget, when, self._explainer(widget, tip, why_not), **reads)

    def markup(
        self, read: Read, classes: str = "", actions: Mapping[str, Callable[[str], object]] | None = None,
        announced: bool = False,
    ) -> w.Widget:  # fmt: skip
        """HTML, whose buttons name one of `actions`."""
        markup = self.page.make(Markup, classes, announced=announced)
        if actions:
            markup.on_msg(lambda _, click, __: self.page.act(lambda: actions[click["action"]](click["value"])))
        return self.add(markup, html=read)

    def _explainer(self, widget: w.Widget, tip: str, why_not: WhyNot) -> Callable[[], None]:
        def explain() -> None:
            reason = why_not()
            widget.disabled = bool(reason)
            self.page.tips[widget.description] = sentence(reason) if reason else tip

        return explain

    def _listen(self, widget: w.Widget, write: Write) -> None:
        def changed(change: Bunch) -> None:
            if not self.page.refreshing:
                self.page.act(lambda: write(change.new))

        widget.observe(changed, "value")


def set_class(widget: w.Widget, name: str, wanted: bool) -> None:
    """Not for an anywidget, whose view stops following its classes once it is drawn."""
    if wanted != (name in widget._dom_classes):
        (widget.add_class if wanted else widget.remove_class)(name)


def attribute(owner: object, name: str) -> tuple[Read, Callable[[object], None]]:
    """How to read and write a plain attribute."""
    return lambda: getattr(owner, name), lambda value: setattr(owner, name, value)


def world_field(workspace: Workspace, name: str) -> tuple[Read, Callable[[object], None]]:
    """The same for a field of the world."""

    def write(value: object) -> None:
        workspace.set_world(workspace.world.replace(**{name: value}))

    return lambda: getattr(workspace.world, name), write


def unless(applies: Read, reason: str) -> WhyNot:
    return lambda: "" if applies() else reason


def _read(given: T | Callable[[], T]) -> Callable[[], T]:
    return given if callable(given) else lambda: given
