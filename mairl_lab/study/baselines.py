"""What D-ICRL is measured against: one learner with all the demos, each learner alone, and a greedy search."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product
from typing import cast

import numpy as np

from ..basics import Floats, LabError, scipy
from ..experts import cell_scores
from ..mdp import Loss, LossPoint
from ..methods import SCORED_RUNS, ConstraintResult, GridConstraints, Result, demos_by_learner, fit, method_of
from ..worlds import FORBIDDEN_COST, AnyDemo, AnyScenario
from ..worlds.grid import Cell, Scenario, play_episodes
from . import sweeps
from .sweeps import Progress, Sweep, Trial, Varied

APPROACHES = ("together", "central", "alone", "greedy")
# The log-likelihood, over all demos, that a cell must add to be forbidden; and how many cells are tried.
WORTH_FORBIDDING, SHORTLIST = 3.0, 5


def baselines(
    scenario: AnyScenario, seeds: int | Iterable[int] = 1, *, fresh_demos: bool = False,
    jobs: int | None = None, progress: Progress = True,
) -> Sweep:  # fmt: skip
    """Try each of `APPROACHES` on the same demos, for a scenario that learns constraints. "greedy" needs a grid.

    Returns a Sweep whose `table` has a row for each `approach` and seed. With `fresh_demos`, each seed generates its
    own demos, dealt as these are. The other arguments are as for `sweep`.
    """
    if not method_of(scenario).can("constraints", scenario):
        raise LabError('these baselines are for constraints; pass scenario.with_settings(method="d-icrl") to run them')
    scenario = scenario.with_settings(changes=())
    scenario.check_has_demos()
    approaches = APPROACHES if type(scenario) in GREEDY_SEARCHES else APPROACHES[:3]
    work = list(product(sweeps.combinations({"approach": approaches}), sweeps.listed_seeds(seeds)))
    return sweeps.run_trials(partial(_trial, scenario, fresh_demos), work, jobs, progress, sweeps.unit_of(scenario))


def central(scenario: AnyScenario) -> AnyScenario:
    """The same demos, all held by one learner."""
    return _held_by_one(scenario, scenario.used_demos)


def greedy(scenario: Scenario) -> tuple[list[Cell], GridConstraints, Floats]:
    """Forbid, one at a time, the never-visited cell that adds most likelihood, while it adds enough.

    The `step` weights are refitted after each cell. Returns the cells, the model, and a policy (S, A) that avoids them.
    """
    model = GridConstraints(scenario.with_settings(method="d-icrl"))
    loss, demos = Loss(model.whole), len(scenario.used_demos)
    unvisited = model.candidates & ~np.any([own.stood for own in model.footprints.values()], axis=0)
    point = _with_steps_fitted(loss, np.append(model.first_rewards(-1.0), np.zeros(len(unvisited))), model.rewards)
    while unvisited.any():
        excess = np.where(unvisited, point.gradient[model.rewards :], -np.inf)
        trials = {}
        for cell in np.argsort(-excess, kind="stable")[: min(SHORTLIST, unvisited.sum())]:
            weights = point.estimate.weights.copy()
            weights[model.rewards + cell] = FORBIDDEN_COST
            trials[cell] = loss.at(weights, point.estimate.value, 1e-7)
        best = min(trials, key=lambda cell: trials[cell].loss)
        if (point.loss - trials[best].loss) * demos < WORTH_FORBIDDING:
            break
        unvisited[best] = False
        point = _with_steps_fitted(loss, trials[best].estimate.weights, model.rewards)
    costs = point.estimate.weights[model.rewards :]
    return [cell for cell, cost in zip(model.world.floor, costs, strict=True) if cost], model, point.estimate.policy


GREEDY_SEARCHES: dict[type, Callable[..., tuple[list[Cell], GridConstraints, Floats]]] = {Scenario: greedy}


def _with_steps_fitted(loss: Loss, weights: Floats, count: int) -> LossPoint:
    def objective(steps: Floats) -> tuple[float, Floats]:
        point = loss.at(np.append(steps, weights[count:]), tolerance=1e-8)
        return point.loss, point.gradient[:count]

    bounds = [(-20, 0)] * count
    found = scipy.optimize.minimize(objective, weights[:count], jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6)
    return loss.at(np.append(found.x, weights[count:]), tolerance=1e-8)


def _held_by_one(scenario: AnyScenario, demos: Iterable[AnyDemo]) -> AnyScenario:
    return scenario.with_demos(demo.replace(learner=0) for demo in demos).with_settings(network="none")


def _trial(scenario: AnyScenario, fresh_demos: bool, varied: Varied, seed: int) -> Trial:
    scenario, approach = scenario.with_settings(seed=seed), varied["approach"]
    if fresh_demos:
        scenario = sweeps.with_fresh_demos(scenario, None, seed)
    seeded = fresh_demos or (approach == "together" and method_of(scenario).draws_lots(scenario.settings))
    if approach in ("together", "central"):
        trial, result = sweeps.fit_trial(central(scenario) if approach == "central" else scenario, varied)
        return trial._replace(measures=trial.measures | _without_truth(result, scenario), seeded=seeded)
    measures = _greedy_measures(scenario, seed) if approach == "greedy" else _alone_measures(scenario)
    return Trial(varied, seed, {"status": "finished", **measures}, {}, seeded)


def _greedy_measures(scenario: AnyScenario, seed: int) -> dict[str, float]:
    began = time.perf_counter()
    cells, model, policy = GREEDY_SEARCHES[type(scenario)](scenario)
    measures = {"seconds": time.perf_counter() - began, "forbidden_cells": len(cells)}
    measures["agreement"] = _agreement([model.whole.evidence.judged(policy)])
    if model.scenario.truth and model.scenario.truth.forbidden:
        runs = play_episodes(model.world, model.chooser(policy), SCORED_RUNS, seed)
        measures |= cell_scores(model.scenario, cells, runs)
    return measures


def _alone_measures(scenario: AnyScenario) -> dict[str, float]:
    """The means over the learners, each fitted to its own demos."""
    began = time.perf_counter()
    results = [fit(_held_by_one(scenario, hand)) for hand in demos_by_learner(scenario).values()]
    scores = [result.scores() | _without_truth(result, scenario) for result in results]
    means = {name: float(np.mean([each[name] for each in scores])) for name in scores[0]}
    return means | {"seconds": time.perf_counter() - began}


def _without_truth(result: Result, scenario: AnyScenario) -> dict[str, float]:
    """How much a result forbids, and how well it predicts everyone's demos."""
    forbids = cast(ConstraintResult, result).amount_forbidden
    return forbids | {"agreement": _agreement(result.log_chances(scenario.used_demos))}


def _agreement(log_chances: Sequence[tuple[float, float]]) -> float:
    total, steps = np.sum(log_chances, axis=0)
    return float(np.exp(total / steps))
