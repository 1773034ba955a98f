"""Controls for the settings: the few that are always on view, and the drawer with all of them."""

from functools import lru_cache, partial
from html import escape
from typing import Any

import ipywidgets as w

from ...core import budget, settings
from ...core.errors import LabError
from ...core.scenario import AnyScenario, Scenario, Truth
from ...core.settings import ABOUT
from ...kinds import GRID
from ...learn.network import DEFAULT_LEARNERS
from ..state import roster
from ..state.session import Session
from .panel import Panel, Read, WhyNot, attribute, unless

_ON_VIEW = ("method", "schedule", "complement", "network", "tracking", "learners")
_SCHEDULE_TIPS = {"Cyclic": "Fit one agent in each iteration", "Parallel": "Fit all the agents in each iteration"}
METHODS = {"m-mdce": "Rewards", "d-icrl": "Constraints"}
_METHOD_TIPS = {
    "Rewards": "Learn what each agent likes and avoids (M-MDCE IRL)",
    "Constraints": "Learn which places are forbidden, by several learners who talk (D-ICRL)",
}


def method_tabs(row: Panel, session: Session, when: Read) -> None:
    read, write = _setting(session, "method")
    by_name = {name: method for method, name in METHODS.items()}
    row.tabs(_METHOD_TIPS, lambda: METHODS[read()], lambda name: write(by_name[name]), "ml-method", when)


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
    """Every control keeps its place. Those that do not apply are greyed, and the line above says why."""
    workspace, reasons = session.workspace, dict[str, WhyNot]()
    panel.markup(lambda: _greyed(reasons), "ml-quiet")
    form = panel.row("ml-form")
    for name, about in ABOUT.items():
        if name not in (*_ON_VIEW, "changes"):
            reasons[about.label] = partial(_why_idle, session, name)
            _control(form, session, name, reasons[about.label])
    reasons |= _expert_controls(form, session)
    reasons["Learners"] = reasons["Shares"] = why_no_learners = partial(_why_idle, session, "learners")

    def count() -> int:
        return len(roster.learners(workspace)) or workspace.scenario.settings.learners or DEFAULT_LEARNERS

    form.menu(
        "Learners",
        "Deal the demos out evenly to this many",
        lambda: sorted({*range(1, 9), count()}),
        count,
        lambda number: roster.deal_evenly(workspace, number),
        why_not=why_no_learners,
    )
    form.field(
        w.Text,
        "Shares",
        "Deal the demos out in these proportions, such as 1, 2, 3, 4",
        lambda: "" if why_no_learners() else roster.shares(workspace),
        lambda text: roster.deal_in_shares(workspace, text),
        why_not=why_no_learners,
    )
    form.button(
        "Forget cuts and switches",
        "Forget the links cut and the tracking switched in mid-run",
        lambda: workspace.set_settings(changes=()),
        why_not=unless(lambda: workspace.scenario.settings.changes, "no link has been cut, and nothing switched"),
    )


def _why_idle(session: Session, name: str) -> str:
    if name in applicable(session):
        return ""
    if (method := ABOUT[name].method) not in (None, session.workspace.scenario.settings.method):
        return f"only for {METHODS[method or '']}"
    if name in session.desk.kind.fixed_settings:
        return "only on a floor" if session.desk.kind is GRID else "only on a grid"
    return "only for the matching and sampled solvers"


def _greyed(reasons: dict[str, WhyNot]) -> str:
    by_reason: dict[str, list[str]] = {}
    for label, why_not in reasons.items():
        by_reason.setdefault(why_not(), []).append(label)
    return escape(" ".join(f"{', '.join(labels)}: {reason}." for reason, labels in by_reason.items() if reason))


def _expert_controls(form: Panel, session: Session) -> dict[str, WhyNot]:
    """These belong to the truth, so a change to the learner's settings leaves them alone."""
    workspace = session.workspace
    why_no_truth = unless(lambda: workspace.scenario.truth, "only with a truth, which is painted under Experts")

    def write(name: str, text: str) -> None:
        workspace.set_truth(workspace.scenario.truth.replace(**{name: settings.typed(name, text)}))

    def why_no_coupling() -> str:
        meet = isinstance(workspace.scenario.truth, Truth) and len(workspace.world.agents) > 1
        return why_no_truth() or ("" if meet else "only for two or more agents on a grid")

    def couplings() -> list[tuple[str, str]]:
        scenario = workspace.scenario
        if why_no_coupling():
            return [("", "default")]
        # Without the demos, which a copy of the scenario would check again at every frame.
        jointly = budget.experts_plan_jointly(Scenario(scenario.world, truth=scenario.truth.replace(coupling=None)))
        return _with_default("coupling", "joint" if jointly else "independent")

    form.field(
        w.Text,
        "Experts' γ",
        "The discount of the true experts, who make generated demos and by whom a fit is scored",
        lambda: "" if why_no_truth() else f"{workspace.scenario.expert_gamma:.6g}",
        lambda text: write("gamma", text),
        why_not=why_no_truth,
    )
    form.menu(
        "Experts",
        "Whether soft experts plan around each other, or each as if alone",
        couplings,
        lambda: "default" if why_no_coupling() else settings.written(workspace.scenario.truth.coupling),
        lambda text: write("coupling", text),
        why_not=why_no_coupling,
    )
    return {"Experts' γ": why_no_truth, "Experts": why_no_coupling}


def _control(form: Panel, session: Session, name: str, why_not: WhyNot) -> None:
    about, (read, write), words = ABOUT[name], _setting(session, name), settings.choices(name)

    def typed(text: str) -> None:
        try:
            value = settings.typed(name, text)
        except LabError:  # in the words of the screen, not of a file
            raise LabError(f"{about.label} must be {settings.allowed_values(name)}, not {text[:30]!r}") from None
        write(value)

    def options() -> list[tuple[str, str]]:
        return _with_default(name, _default_here(session, name)) if about.default else [(word, word) for word in words]

    if words and not about.values:
        form.menu(about.label, about.help, options, lambda: settings.written(read()), typed, why_not=why_not)
        return
    form.field(
        w.Text,
        about.label,
        f"{about.help} It takes {about.values}." + (f" Default: {about.default}." if about.default else ""),
        lambda: "" if read() in (None, "auto") else settings.written(read()),
        typed,
        why_not=why_not,
        placeholder=lambda: f"{_default_here(session, name)} (default)",
    )


def _with_default(name: str, default: str) -> list[tuple[str, str]]:
    return [(f"{default} (default)", "default"), *((word, word) for word in settings.choices(name))]


def _default_here(session: Session, name: str) -> str:
    """What a setting comes to in this scenario, when it is left alone."""
    scenario, default = session.workspace.scenario, getattr(settings.Settings(), name)
    if default not in (None, "auto"):
        return settings.written(default)
    resolved = _resolved_without(scenario, name)
    if name == "coupling":
        return "joint" if resolved.joint else "independent"
    return f"{getattr(resolved, name):.4g}"


@lru_cache(maxsize=4)
def _resolved_without(scenario: AnyScenario, name: str) -> settings.Resolved:
    default = getattr(settings.Settings(), name)
    if getattr(scenario.settings, name) != default:
        scenario = scenario.with_settings(**{name: default})
    return scenario.resolved


def _setting(session: Session, name: str) -> tuple[Any, Any]:
    workspace = session.workspace
    return lambda: getattr(workspace.scenario.settings, name), lambda value: workspace.set_settings(**{name: value})
