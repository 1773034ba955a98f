"""How good an answer is: against the truth, against demos that it has not seen, and as an equilibrium."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..core.errors import LabError
from ..core.scenario import FORBIDDEN_COST, AnyScenario
from ..kinds import kind_of
from . import board, html, learners, weights
from . import cells as marks
from .comparisons import map_of, scale_for
from .glossary import NAMED_WEIGHTS
from .palette import BLUES, Scale, number, round_up
from .views import MapView, Sheet

if TYPE_CHECKING:
    from ..learn.snapshot import Snapshot
    from ..study.equilibrium import Deviation
    from ..study.validation import HeldOut, Intervals

# Each score's words in the table, and its term in the glossary.
SCORES = {
    "policy_divergence": ("Policy divergence (0 is the same behaviour)", "divergence"),
    "return_lost": ("Return lost under the true reward", "return lost"),
    "overlap": ("Overlap with the true obstacles", "overlap"),
    "false_positive_rate": ("False positives", "false positives"),
    "false_negative_rate": ("False negatives", "false negatives"),
    "violation_rate": ("Violation rate", "violations"),
    "expert_violation_rate": ("Experts' violation rate", "violations"),
    "success_rate": ("Success rate", "success"),
}
NO_SCORES = (
    "There are no scores: the true experts do not settle for this reward, or are too large for the memory limit."
)


def why_no_truth(scenario: AnyScenario) -> str:
    """Why a result cannot be set beside this scenario's truth, or nothing if it can."""
    if kind_of(scenario).module("board").true_maps(scenario):
        return ""
    if getattr(scenario.truth, "rewards", ()):
        return "this truth has rewards, but forbids no cell; paint some under Experts, or choose Rewards"
    return "this scenario has no truth to compare with; paint one under Experts, or try Held out"


def truth_sheet(fit: "Snapshot") -> Sheet:
    scenario, learned = fit.scenario, list(fit.maps.values())
    if reason := why_no_truth(scenario):
        raise LabError(reason)
    true = kind_of(scenario).module("board").true_maps(scenario)
    constraints = scenario.settings.method == "d-icrl"
    ordinary = [np.where(values == FORBIDDEN_COST, 0, values) for values in true]
    scale = learners.SCALE if constraints else scale_for(scenario, [*learned, *ordinary])
    rewards = () if constraints else getattr(scenario.truth, "rewards", ())
    named = () if not rewards else tuple(NAMED_WEIGHTS) if len(rewards) > 1 else ("step",)
    maps = []
    for i, values in enumerate(learned):
        own = {name: weight for name, weight in fit.named_weights[i].items() if name in named}
        real = {name: getattr(rewards[i], name) for name in named}
        maps += [
            map_of(fit, i, "learned", values, scale, weights.caption(own)),
            map_of(fit, i, "true", true[i], scale, weights.caption(real)),
        ]
    scores = fit.scores()
    agents = range(1, len(learned) + 1) if "return_lost" in scores else ()
    rows = [
        [words, scores[name], *(scores[f"{name}_{n}"] for n in agents)]
        for name, (words, _) in SCORES.items()
        if name in scores
    ]
    aside = html.table(["", "mean" if agents else "", *(f"agent {n}" for n in agents)], rows)
    if not scores:
        aside = html.paragraph(NO_SCORES)
    elif agents:
        aside += html.paragraph(
            "Different weights can mean the same behaviour, so the scores compare behaviour.", "ml-quiet"
        )
    terms = (*named, *(term for name, (_, term) in SCORES.items() if name in scores))
    return Sheet(maps, scale, aside=aside, terms=("ω" if constraints else "reward", *terms))


def held_out_sheet(result: "HeldOut") -> Sheet:
    names = [f"agent {n + 1}" for n in range(len(result.seen))] if len(result.seen) > 1 else ["all"]
    table = html.table(
        ["Agreement", "on demos fitted", "on demos held out"], zip(names, result.seen, result.unseen, strict=True)
    )
    remark = "Each fifth of the demos is judged by a fit that never saw it. A large drop means too few demos."
    return Sheet([], None, aside=table + html.paragraph(remark, "ml-quiet"), terms=("agreement",))


def intervals_sheet(intervals: "Intervals") -> Sheet:
    fit = intervals.fit
    scale = scale_for(fit.scenario, [end for ends in intervals.maps.values() for end in ends])
    maps = [
        map_of(fit, i, which, values, scale)
        for i, ends in enumerate(intervals.maps.values())
        for which, values in zip(("low end", "high end"), ends, strict=True)
    ]
    named: dict[str, dict[str, str]] = {}
    if intervals.resamples:
        for owner, feature, place, _, weight, low, high in intervals.rows:
            if not place:
                named.setdefault(owner, {})[feature] = f"{number(weight, 2)} ({number(low, 2)} to {number(high, 2)})"
        remark = (
            f"The middle {intervals.level:.0%} of refits to demos drawn with replacement. That is how much the answer "
            "depends on which demos were drawn. An error that every refit shares does not show."
        )
    else:
        for n, own in enumerate(fit.uncertain_weights, 1):
            named |= {f"agent {n}": {name: weights.in_words(weight, 2) for name, weight in own.items()}} if own else {}
        remark = (
            f"{intervals.level:.0%} intervals. Those of step and of the cells stay wide, since adding to all the cells "
            "is the same as adding to step. A cost that is hardly ever paid has only a bound."
        )
        remark += "" if maps else " There are no maps of the ends for these features, or for a world this large."
    features = list(next(iter(named.values()), {}))
    table = html.table(["", *features], ([owner, *own.values()] for owner, own in named.items())) if named else ""
    terms = tuple(name for name in NAMED_WEIGHTS if name in features)
    if fit.scenario.settings.method == "d-icrl":
        terms, remark = ("ω", "step"), f"{remark} lambda is the cost of a step onto a place whose ω is 1."
    return Sheet(maps, scale if maps else None, aside=table + html.paragraph(remark, "ml-quiet"), terms=terms)


def deviations_sheet(fit: "Snapshot", deviations: "list[Deviation]", under: str) -> Sheet:
    world = fit.scenario.world
    limit = round_up(max(float(each.by_cell.max()) for each in deviations), 0.1)
    scale = Scale(0, limit, BLUES, "stays", "would deviate")

    def one_map(n: int, each: "Deviation") -> MapView:
        arrows = marks.arrows(each.instead, each.by_cell > 0.05 * limit, each.by_cell > 0.6 * limit)
        plain = board.plain_map(world, n, f"Agent {n + 1}", each.by_cell, scale, "return lost here")
        return replace(plain, overlay=arrows + board.landmarks(world, [n]), caption="arrows: its better moves")

    rows = [[f"agent {n}", each.gain, each.soft_gain] for n, each in enumerate(deviations, 1)]
    table = html.table([f"Gain under the {under} reward", "in return", "counting entropy"], rows)
    remark = "All near 0 in return is a Nash equilibrium. All near 0 counting entropy is a soft one, of noisy agents."
    maps, aside = [one_map(*pair) for pair in enumerate(deviations)], table + html.paragraph(remark, "ml-quiet")
    return Sheet(maps, scale, aside=aside, terms=("gain", "counting entropy"))
