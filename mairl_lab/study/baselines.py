"""What D-ICRL is measured against: one learner with all the demos, each learner alone, and a greedy search."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from .. import api
from ..core.arrays import Floats
from ..core.errors import LabError
from ..core.scenario import FORBIDDEN_COST, AnyScenario
from ..core.world import Cell
from ..kinds import GRID, kind_of
from ..learn import experts, network
from ..learn.forbidden import SCORED_RUNS, GridModel, cell_scores
from ..learn.likelihood import Loss, Point
from .sweeps import Sweep, Trial, draws_lots, run_trials, trial_of, with_fresh_demos

APPROACHES = ("together", "central", "alone", "greedy")
# The log-likelihood, over all demos, that a cell must add to be forbidden; and how many cells are tried.
WORTH_FORBIDDING, SHORTLIST = 3.0, 5


def baselines(
    scenario: AnyScenario, seeds: int | Iterable[int] = 1, *, fresh_demos: bool = False,
    jobs: int | None = None, progress: bool | Callable[[Sweep], None] = True,
) -> Sweep:  # fmt: skip
    """Each approach on the same demos. With `fresh_demos`, each seed generates its own, dealt as these are."""
    if scenario.settings.method != "d-icrl":
        raise LabError('these baselines are for constraints; pass scenario.with_settings(method="d-icrl") to run them')
    scenario = scenario.with_settings(changes=())
    scenario.check_has_demos()
    seed_list = range(seeds) if isinstance(seeds, int) else list(seeds)
    approaches = APPROACHES if kind_of(scenario) is GRID else APPROACHES[:3]
    work = ((scenario, approach, seed, fresh_demos) for approach in approaches for seed in seed_list)
    return run_trials(Sweep(("approach",), len(approaches) * len(seed_list)), _trial, work, jobs, progress)


def central(scenario: AnyScenario) -> AnyScenario:
    """The same demos, all held by one learner."""
    return _held_by_one(scenario, scenario.used_demos)


def greedy(scenario: AnyScenario) -> tuple[list[Cell], experts.Chooser]:
    """Forbid, one at a time, the never-visited cell that adds most likelihood, while it adds enough.

    The `step` weights are refitted after each cell. Returns the cells, and agents that avoid them.
    """
    model, cells, policy = _greedy_search(scenario)
    return cells, model.chooser(policy)


def _greedy_search(scenario: AnyScenario) -> tuple[GridModel, list[Cell], Floats]:
    if kind_of(scenario) is not GRID:
        raise LabError("the greedy search needs a grid")
    model = GridModel(scenario.with_settings(method="d-icrl"))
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
    return model, [cell for cell, cost in zip(model.world.floor, costs, strict=True) if cost], point.estimate.policy


def _with_steps_fitted(loss: Loss, weights: Any, count: int) -> Point:
    from scipy.optimize import minimize

    def objective(steps: Any) -> tuple[float, Any]:
        point = loss.at(np.append(steps, weights[count:]), tolerance=1e-8)
        return point.loss, point.gradient[:count]

    found = minimize(objective, weights[:count], jac=True, method="L-BFGS-B", bounds=[(-20, 0)] * count, tol=1e-6)
    return loss.at(np.append(found.x, weights[count:]), tolerance=1e-8)


def _held_by_one(scenario: AnyScenario, demos: Iterable[Any]) -> AnyScenario:
    return scenario.with_demos(demo.replace(learner=0) for demo in demos).with_settings(network="none")


def _trial(scenario: AnyScenario, approach: str, seed: int, fresh_demos: bool) -> Trial:
    scenario = scenario.with_settings(seed=seed)
    if fresh_demos:
        scenario = with_fresh_demos(scenario, None, seed)
    seeded = fresh_demos or (approach == "together" and draws_lots(scenario.settings))
    return _tried(scenario, approach, seed)._replace(seeded=seeded)


def _tried(scenario: AnyScenario, approach: str, seed: int) -> Trial:
    varied = {"approach": approach}
    began = time.perf_counter()
    if approach == "greedy":
        model, cells, policy = _greedy_search(scenario)
        measures: dict[str, Any] = {"status": "finished", "seconds": time.perf_counter() - began}
        measures |= {"forbidden_cells": len(cells), "agreement": _agreement([model.whole.evidence.judged(policy)])}
        if scenario.truth and scenario.truth.forbidden:
            runs = experts.play(scenario.world, model.chooser(policy), SCORED_RUNS, seed)
            measures |= cell_scores(scenario, cells, runs)
        return Trial(varied, seed, measures, {})
    if approach != "alone":
        result = api.fit(central(scenario) if approach == "central" else scenario)
        trial = trial_of(result, varied, seed, time.perf_counter() - began)
        return trial._replace(measures=trial.measures | _without_truth(result, scenario))
    results = [api.fit(_held_by_one(scenario, hand)) for hand in network.hands(scenario).values()]
    scores = [result.scores() | _without_truth(result, scenario) for result in results]
    means = {name: float(np.mean([each[name] for each in scores])) for name in scores[0]}
    return Trial(varied, seed, {"status": "finished", **means, "seconds": time.perf_counter() - began}, {})


def _without_truth(result: Any, scenario: AnyScenario) -> dict[str, float]:
    """How much a result forbids, and how well it predicts everyone's demos."""
    if kind_of(scenario) is GRID:
        forbids = {"forbidden_cells": float(len(result.forbidden))}
    else:
        forbids = {"forbidden_share": float(result.region.mean())}
    return forbids | {"agreement": _agreement(result.log_chances(scenario.used_demos))}


def _agreement(log_chances: Sequence[tuple[float, float]]) -> float:
    total, steps = np.sum(log_chances, axis=0)
    return float(np.exp(total / steps))
