"""The runs of a sweep beside each other."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ..basics import Figure, LabError, counted, figure_of, listed
from ..views import AGENT_COLOURS, AGENT_DASHES, Chart, Picture, Series, TextTable, as_figure, html, overlaid
from ..worlds.grid import NAMED
from .sweeps import Sweep, Trial, in_a_label, mean_curve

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


@figure_of.register(Sweep)
def _sweep_figure(sweep: Sweep, column: str | None) -> Figure:
    picture = sweep_picture(sweep)
    if column:
        picture = Picture(charts=[_column_chart(sweep, column)], remark=picture.remark)
    return as_figure(picture, f"{counted(len(sweep.trials), 'run')}, by {listed(sweep.names or ['seed'])}")


def sweep_picture(sweep: Sweep) -> Picture:
    """Mean curves, and a row of figures for each combination."""
    groups = sweep.groups
    names = list(dict.fromkeys(name for trial in sweep.trials for name in trial.curves))[:2]
    drawn = {label: trials for label, trials in groups.items() if any(trial.curves for trial in trials)}
    curves = {name: {label: mean_curve(trials, name) for label, trials in drawn.items()} for name in names}
    measured = dict.fromkeys(name for trial in sweep.trials for name in trial.measures)
    columns = {name: words for name, words in _SWEEP_COLUMNS.items() if name in measured}
    rows = [[label, _statuses(own), *(_spread(own, name) for name in columns)] for label, own in groups.items()]
    tables = [TextTable(["", "runs", *columns.values()], rows)]
    if named := [name for name in measured if name.rpartition("_")[0] in NAMED]:
        weighed = {label: own for label, own in groups.items() if _values(own, named[0])}
        rows = [[label, *(_spread(own, name) for name in named)] for label, own in weighed.items()]
        tables.append(TextTable(["weights", *(name.replace("_", " of agent ") for name in named)], rows))
    reasons = {trial.measures.get("reason"): label for label, own in groups.items() for trial in own}
    failures = "".join(html.paragraph(f"{label} failed: {why}.", "ml-failed") for why, label in reasons.items() if why)
    remark = "Mean ± standard deviation over seeds."
    if not any(trial.seeded for trial in sweep.trials):
        remark = "Seeds change nothing in these runs, so there is no spread."
    terms = ["baselines"] if "approach" in sweep.names else []
    terms += [*names, *columns.values(), *(name.rpartition("_")[0] for name in named)]
    charts = [overlaid(name, curves[name], sweep.unit) for name in names]
    return Picture(charts=charts, terms=terms, tables=tables, remark=remark, markup=failures)


def _column_chart(sweep: Sweep, column: str) -> Chart:
    """One column against the first thing varied, with a line for each combination of the rest."""
    figures = list(sweep.summary.columns.unique(0)) if sweep.trials else []
    if column not in figures:
        raise LabError(f"this sweep has no column {column!r:.40} to plot; it has {', '.join(figures)}")
    first, lines = next(iter(sweep.names), ""), defaultdict[str, dict[str, list[Trial]]](dict)
    for trial in sweep.trials:
        rest = {name: value for name, value in trial.varied.items() if name != first}
        lines[in_a_label(rest)].setdefault(str(trial.varied.get(first, "")), []).append(trial)
    x_names, series = tuple(next(iter(lines.values()))), []
    for i, (label, points) in enumerate(lines.items()):
        values = [_values(points.get(x, []), column) or [np.nan] for x in x_names]
        spreads = tuple(float(np.std(each, ddof=1)) if len(each) > 1 else 0.0 for each in values)
        colour, dash = AGENT_COLOURS[i % len(AGENT_COLOURS)], AGENT_DASHES[i // 2 % 4]
        series.append(Series(label, colour, tuple(float(np.mean(each)) for each in values), dash, spreads))
    return Chart("", tuple(series), x_label=first, about=column.replace("_", " "), x_names=x_names)


def _values(trials: Sequence[Trial], name: str) -> list[float]:
    return [float(trial.measures[name]) for trial in trials if name in trial.measures]


def _statuses(trials: Sequence["Trial"]) -> str:
    return ", ".join(f"{count} {status}" for status, count in Counter(t.measures["status"] for t in trials).items())


def _spread(trials: Sequence["Trial"], name: str) -> str:
    if not (values := _values(trials, name)):
        return "–"
    brief = (lambda value: f"{value:.3g}") if name in ("iterations_run", "forbidden_cells") else html.figure
    mean = brief(float(np.mean(values)))
    if len(values) == 1 or not any(trial.seeded for trial in trials):
        return mean
    return f"{mean} ± {brief(float(np.std(values, ddof=1)))}"
