"""Results beside each other: a pinned run and the present one, or the runs of a sweep."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.arrays import Floats
from ..core.scenario import AnyScenario
from ..core.settings import ABOUT, written
from ..kinds import artist, kind_of
from . import html
from .palette import AGENT_COLOURS, AGENT_DASHES, DIVERGING, Scale, round_up
from .views import Chart, MapView, Series, Sheet, round_ends, round_of_ten

if TYPE_CHECKING:
    from ..learn.snapshot import Snapshot
    from ..study.sweeps import Sweep, Trial

MOST_CURVES = 8
# These fall towards 0 within a few iterations, and on an even axis all that follows would lie flat.
_GAPS, _MOST_DECADES = ("error", "disagreement"), 4
# These stay far from 0, so their axes leave it out.
_FITS = ("agreement", "log-likelihood")
_SWEEP_COLUMNS = {
    "iterations_run": "iterations",
    "error": "error",
    "agreement": "agreement",
    "policy_divergence": "divergence",
    "disagreement": "disagreement",
    "forbidden_cells": "cells forbidden",
    "forbidden_share": "floor forbidden",
    "overlap": "overlap",
    "false_positive_rate": "false positives",
    "false_negative_rate": "false negatives",
    "violation_rate": "violations",
}


def scale_for(scenario: AnyScenario, arrays: Iterable[Floats]) -> Scale:
    """One scale for maps and their differences. Purple is avoided under both methods."""
    if scenario.settings.method == "d-icrl":
        return Scale(-1, 1, DIVERGING[::-1], "less", "more forbidden")
    limit = round_up(max(float(np.abs(array).max()) for array in (np.zeros(1), *arrays)))
    return Scale(-limit, limit)


def map_of(fit: "Snapshot", index: int, which: str, values: Floats, scale: Scale, caption: str = "") -> MapView:
    """A picture that is laid out like the fit's `index`-th map."""
    rewards = fit.scenario.settings.method == "m-mdce"
    title = f"Agent {index + 1}, {which}" if rewards else which.capitalize()
    draw = kind_of(fit.scenario).module("board")
    return draw.plain_map(fit.scenario.world, index if rewards else None, title, values, scale, which, caption)


def overlaid(
    name: str, curves: Mapping[str, tuple[Sequence[float] | Floats, Sequence[float] | Floats]], unit: str = "iteration"
) -> Chart:
    """One measure's curves, each with its label and its spread."""
    series = tuple(
        Series(label, AGENT_COLOURS[i], tuple(y), AGENT_DASHES[i % 4], tuple(spread))
        for i, (label, (y, spread)) in enumerate(list(curves.items())[:MOST_CURVES])
    )
    values = [y for each in series for y in each.y if np.isfinite(y)] or [0.0]
    x_high = round_of_ten(max((len(each.y) - 1 for each in series), default=0))
    above_0 = [y for y in values if y > 0] or [1.0]
    if name in _GAPS and max(above_0) > 20 * min(above_0):
        top = math.ceil(math.log10(max(above_0)))
        bottom = max(math.floor(math.log10(min(above_0) / 2)), top - _MOST_DECADES)
        about = "log scale" if min(values) > 0 else "log scale, with 0 on the bottom line"
        return Chart(name.capitalize(), series, x_high, 10.0**top, 10.0**bottom, unit, about, log=True)
    low, high = round_ends(values) if name in _FITS else (0.0, round_up(max(values), 0.1))
    return Chart(name.capitalize(), series, x_high, high, low, unit)


def pinned_sheet(pinned: "Snapshot", now: "Snapshot") -> Sheet:
    before, after = pinned.maps, now.maps
    alike = list(before) == list(after) and all(before[name].shape == after[name].shape for name in after)
    methods = {fit.scenario.settings.method: fit for fit in (pinned, now)}
    rewards = methods.get("m-mdce", now)
    scale = scale_for(rewards.scenario, [each for fit in (pinned, now) for each in fit.maps.values()])
    maps = []
    if alike:
        for i, name in enumerate(after):
            maps += [map_of(pinned, i, "pinned", before[name], scale), map_of(now, i, "now", after[name], scale)]
            maps.append(map_of(now, i, "difference", after[name] - before[name], scale))
    else:
        for which, fit in (("pinned", pinned), ("now", now)):
            for i, values in enumerate(fit.maps.values()):
                if len(methods) > 1 and fit is not rewards:
                    maps.append(_constraints_as_rewards(fit, which, scale))
                else:
                    maps.append(map_of(fit, i, which, values, scale))
    runs = {"pinned": pinned.curves, "now": now.curves}
    charts = [
        overlaid(name, {which: (own[name], ()) for which, own in runs.items() if len(own.get(name, ()))}, now.unit)
        for name in now.curves
    ]
    terms = (*(["difference"] if alike else []), *now.curves)
    remark = "" if alike else html.paragraph("The maps differ in size or kind, so there is no difference map.")
    return Sheet(maps, scale, charts, aside=_what_changed(pinned, now) + remark, terms=terms)


def _constraints_as_rewards(fit: "Snapshot", which: str, scale: Scale) -> MapView:
    """With their own marks and numbers, and coloured so that forbidden is the most avoided."""
    drawn = artist(fit.scenario).verdict_map(fit, None, which.capitalize(), "constraints: darkest is forbidden")
    return replace(drawn, values=scale.low * drawn.values)


def sweep_sheet(sweep: "Sweep", unit: str) -> Sheet:
    from ..study.sweeps import mean_curve

    groups = sweep.groups
    names = list(dict.fromkeys(name for trial in sweep.trials for name in trial.curves))
    drawn = {label: trials for label, trials in groups.items() if any(trial.curves for trial in trials)}
    charts = [
        overlaid(name, {label: mean_curve(trials, name) for label, trials in drawn.items()}, unit) for name in names[:2]
    ]
    measured = dict.fromkeys(name for trial in sweep.trials for name in trial.measures)
    columns = {name: words for name, words in _SWEEP_COLUMNS.items() if name in measured}
    rows = [
        [label, _statuses(trials), *(_spread(trials, name) for name in columns)] for label, trials in groups.items()
    ]
    aside = html.table(["", "runs", *columns.values()], rows)
    if named := [name for name in measured if name.rpartition("_")[0] in ("step", "bump", "near")]:
        weighed_runs = {label: own for label, own in groups.items() if any(named[0] in trial.measures for trial in own)}
        rows = [[label, *(_spread(trials, name) for name in named)] for label, trials in weighed_runs.items()]
        aside += html.table(["weights", *(name.replace("_", " of agent ") for name in named)], rows)
    reasons = {
        trial.measures["reason"]: label for label, own in groups.items() for trial in own if "reason" in trial.measures
    }
    aside += "".join(html.paragraph(f"{label} failed: {reason}.", "ml-failed") for reason, label in reasons.items())
    remark = "Mean ± standard deviation over seeds."
    if not any(trial.seeded for trial in sweep.trials):
        remark = "Seeds change nothing in these runs, so there is no spread."
    weighed = (name.rpartition("_")[0] for name in named)
    terms = (*(["baselines"] if "approach" in sweep.names else []), *names[:2], *columns.values(), *weighed)
    return Sheet([], None, charts, aside=aside + html.paragraph(remark, "ml-quiet"), terms=terms)


def _statuses(trials: Sequence["Trial"]) -> str:
    return ", ".join(f"{count} {status}" for status, count in Counter(t.measures["status"] for t in trials).items())


def _spread(trials: Sequence["Trial"], name: str) -> str:
    values = [trial.measures[name] for trial in trials if name in trial.measures]
    if not values:
        return "–"
    brief = (lambda value: f"{value:.3g}") if name in ("iterations_run", "forbidden_cells") else html.figure
    mean = brief(float(np.mean(values)))
    if len(values) == 1 or not any(trial.seeded for trial in trials):
        return mean
    return f"{mean} ± {brief(float(np.std(values, ddof=1)))}"


def _what_changed(pinned: "Snapshot", now: "Snapshot") -> str:
    one, other = pinned.scenario, now.scenario
    settings = ((name, getattr(one.settings, name), getattr(other.settings, name)) for name in ABOUT)
    facts: list[tuple[str, Any, Any]] = [(name, _setting(a), _setting(b)) for name, a, b in settings if a != b]
    if one.used_demos != other.used_demos:
        facts.append(("demos", len(one.used_demos), len(other.used_demos)))
    if one.world != other.world:
        facts.append(("world", "as it was", "changed"))
    lengths = (f"{fit.iteration} {fit.unit}s" for fit in (pinned, now))
    return html.table(["", "pinned", "now"], [*facts, ("ran for", *lengths)])


def _setting(value: Any) -> str:
    """Lists of links are counted, since settings number the learners from 0 and the screen from 1."""
    return f"{len(value)} listed" if isinstance(value, tuple) else written(value)
