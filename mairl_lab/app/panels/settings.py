"""Controls for the settings: the few that are always on view, and the drawer with all of them."""

from typing import Any

import ipywidgets as w

from ...core import settings
from ...core.scenario import Truth
from ...core.settings import ABOUT
from ..state import roster
from ..state.session import Session
from .panel import Panel, attribute

_ON_VIEW = ("schedule", "complement", "network", "tracking", "learners")
_SCHEDULE_TIPS = {"Cyclic": "Fit one agent in each iteration", "Parallel": "Fit all the agents in each iteration"}


def applicable(session: Session) -> list[str]:
    """The settings that make a difference to this scenario."""
    now = session.workspace.scenario.settings
    idle = session.desk.kind.idle_settings(now)
    default = settings.Settings()
    return [
        name
        for name, about in ABOUT.items()
        if about.method in (None, now.method) and (name not in idle or getattr(now, name) != getattr(default, name))
    ]


def schedule_controls(row: Panel, session: Session) -> None:
    read, write = _setting(session, "schedule")
    row.tabs(_SCHEDULE_TIPS, lambda: read().title(), lambda name: write(name.lower()))
    row.field(w.Checkbox, "Complement", ABOUT["complement"].help, *_setting(session, "complement"))


def network_controls(row: Panel, session: Session) -> None:
    learning, (read, _) = session.learning, _setting(session, "network")

    def choose(name: str) -> None:
        learning.drawing_links = name == "drawn"
        session.workspace.set_settings(network=() if name == "drawn" else name, changes=())
        if name == "drawn":
            learning.reset()

    def is_drawn() -> bool:
        return not isinstance(read(), str)

    kinds = [*settings.choices("network"), "drawn"]
    row.menu("Network", ABOUT["network"].help, kinds, lambda: "drawn" if is_drawn() else read(), choose)
    tip = "Clicks on the network add and remove links, instead of cutting and mending them"
    row.field(
        w.Checkbox,
        "Edit",
        tip,
        *attribute(learning, "drawing_links"),
        when=lambda: is_drawn() or learning.drawing_links,
    )
    tracks = lambda: roster.conditions(learning).tracking  # noqa: E731
    row.field(w.Checkbox, "Tracking", ABOUT["tracking"].help, tracks, lambda on: roster.set_tracking(learning, on))


def settings_drawer(panel: Panel, session: Session) -> None:
    form, workspace = panel.row("ml-form"), session.workspace
    for name in ABOUT:
        if name not in (*_ON_VIEW, "changes"):
            _control(form, session, name)

    _expert_controls(form, session)

    def shares_demos() -> bool:
        return workspace.scenario.settings.method == "d-icrl"

    def count() -> int:
        return len(roster.learners(workspace)) or workspace.scenario.settings.learners or 4

    form.menu(
        "Learners",
        "Deal the demos out evenly to this many",
        lambda: sorted({*range(1, 9), count()}),
        count,
        lambda number: roster.deal_evenly(workspace, number),
        when=shares_demos,
    )
    form.field(
        w.Text,
        "Shares",
        "Deal the demos out in these proportions, such as 1, 2, 3, 4",
        lambda: roster.shares(workspace),
        lambda text: roster.deal_in_shares(workspace, text),
        when=shares_demos,
    )
    panel.row(when=lambda: shares_demos() and workspace.scenario.settings.changes).button(
        "Forget cuts and switches",
        "Forget the links cut and the tracking switched in mid-run",
        lambda: workspace.set_settings(changes=()),
    )


def _expert_controls(form: Panel, session: Session) -> None:
    """These belong to the truth, so a change to the learner's settings leaves them alone."""
    workspace = session.workspace

    def write(name: str, text: str) -> None:
        workspace.set_truth(workspace.scenario.truth.replace(**{name: settings.typed(name, text)}))

    def has_a_choice() -> bool:
        return isinstance(workspace.scenario.truth, Truth) and len(workspace.scenario.world.agents) > 1

    form.field(
        w.Text,
        "Experts' γ",
        "The discount of the true experts, who make generated demos and by whom a fit is scored",
        lambda: f"{workspace.scenario.expert_gamma:.6g}",
        lambda text: write("gamma", text),
        when=lambda: workspace.scenario.truth,
    )
    form.menu(
        "Experts",
        "Whether soft experts plan around each other, or each as if alone",
        ["default", *settings.choices("coupling")],
        lambda: settings.written(workspace.scenario.truth.coupling),
        lambda text: write("coupling", text),
        when=has_a_choice,
    )


def _control(form: Panel, session: Session, name: str) -> None:
    about, (read, write), words = ABOUT[name], _setting(session, name), settings.choices(name)

    def applies() -> bool:
        return name in applicable(session)

    if words and not about.values:
        options = ["default"] * bool(about.default) + list(words)
        form.menu(
            about.label,
            about.help,
            options,
            lambda: settings.written(read()),
            lambda text: write(settings.typed(name, text)),
            when=applies,
        )
    else:
        tip = f"{about.help} It takes {about.values}." + f" Default: {about.default}." * bool(about.default)
        form.field(
            w.Text,
            about.label,
            tip,
            lambda: "" if read() is None else settings.written(read()),
            lambda text: write(settings.typed(name, text)),
            when=applies,
            placeholder="default",
        )


def _setting(session: Session, name: str) -> tuple[Any, Any]:
    workspace = session.workspace
    return lambda: getattr(workspace.scenario.settings, name), lambda value: workspace.set_settings(**{name: value})
