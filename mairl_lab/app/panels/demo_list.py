"""The list of demos, newest first, a page at a time."""

from collections.abc import Callable
from html import escape
from typing import Any

from ...learn import network
from ...pictures import html, svg
from ..state import roster
from ..state.session import Session

PER_PAGE = 20


class DemoList:
    def __init__(self, session: Session) -> None:
        self._session, self._page = session, 0
        self._made: tuple[Any, str] = (None, "")
        workspace, desk = session.workspace, session.desk
        self.actions: dict[str, Callable[[str], object]] = {
            "show": lambda index: desk.pick(int(index)),
            "replay": lambda index: desk.pick(int(index), replay=True),
            "leave out": self._on(lambda index: roster.toggle_left_out(workspace, index)),
            "pass on": self._on(lambda index: roster.pass_on(workspace, index)),
            "delete": self._on(workspace.replace_demo),
            "clear": lambda _: workspace.set_demos(()),
            "turn": lambda page: setattr(self, "_page", int(page)),
        }

    def html(self) -> str:
        scenario, desk = self._session.workspace.scenario, self._session.desk
        self._page = min(self._page, max(len(scenario.demos) - 1, 0) // PER_PAGE)
        key = (scenario, self._page, id(desk.picked), self._session.hidden)
        if key != self._made[0]:
            self._made = key, self._heading() + svg.element("ol", "".join(self._rows()))
        return self._made[1]

    def _on(self, act: Callable[[int], object]) -> Callable[[str], object]:
        """A second click may arrive after the first has shortened the list."""
        return lambda index: int(index) < len(self._session.workspace.scenario.demos) and act(int(index))

    def _heading(self) -> str:
        scenario = self._session.workspace.scenario
        count, aside = len(scenario.demos), sum(demo.set_aside for demo in scenario.demos)
        left_out = count - len(scenario.used_demos) - aside
        words = f"{len(scenario.used_demos)} demo{'s' * (len(scenario.used_demos) != 1)}" if count else "No demos yet"
        words += f", {aside} set aside" * bool(aside) + f", {left_out} left out" * bool(left_out)
        buttons = html.button("‹", "Newer demos", "turn", self._page - 1) * (self._page > 0)
        buttons += html.button("›", "Older demos", "turn", self._page + 1) * ((self._page + 1) * PER_PAGE < count)
        buttons += html.button("Delete all", "Delete every demo. Undo brings them back.", "clear") * bool(count)
        return svg.element("header", f"<b>{escape(words)}</b>{buttons}")

    def _rows(self) -> list[str]:
        scenario, picked = self._session.workspace.scenario, self._session.desk.picked
        in_use = (index for index, demo in enumerate(scenario.demos) if not demo.left_out)
        owners = (
            dict(zip(in_use, network.owners(scenario), strict=True)) if scenario.settings.method == "d-icrl" else {}
        )
        rows = []
        for index in range(len(scenario.demos))[::-1][self._page * PER_PAGE :][:PER_PAGE]:
            demo = scenario.demos[index]
            about = f"{demo.length} step{'s' * (demo.length != 1)}{', generated' * demo.generated}"
            if demo.set_aside:
                about = f"set aside: {scenario.why_impossible(scenario.world, demo)}"
            name = f"{index + 1}. {about}"
            cells = [
                html.button(name, f"Show only demo {name}", "show", index, "ml-name" + " ml-on" * (demo is picked))
            ]
            if index in owners:
                cells.append(
                    html.button(
                        f"L{owners[index] + 1}",
                        f"Learner {owners[index] + 1} holds it. Pass it on to the next.",
                        "pass on",
                        index,
                    )
                )
            cells.append(html.button("Replay", f"Play demo {index + 1} on the board", "replay", index))
            use = (
                ("Use", "Learn from it again")
                if demo.left_out and not demo.set_aside
                else ("Leave out", "Keep it, but do not learn from it")
            )
            cells += [
                html.button(*use, "leave out", index),
                html.button("×", f"Delete demo {index + 1}", "delete", index),
            ]
            rows.append(svg.element("li", "".join(cells), class_="ml-left-out" * demo.left_out))
        return rows
