"""M-MDCE IRL: Algorithm 1 of Namikoshi and Arai, to be read beside the paper.

Each agent's reward is fitted as if it were alone in an ordinary MDP, in which the other agents follow
stand-in policies. The stand-ins then become the policies just learned, and so on.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from . import likelihood, matching, sampled
from .problem import Estimate, Problem
from .rewards import RewardFit

SETTLED = 0.01


def learn(start: RewardFit) -> Iterator[RewardFit]:
    """Yield a snapshot at every phase. The last one's status is no longer "running"."""
    problem, settings = start.problem, start.scenario.settings
    estimates = list(start.estimates)
    stand_ins = [problem.stand_in(n, estimates[n].policy) for n in problem.agents]
    fit = _solver(problem)
    now = start.measured()
    yield now

    cyclic, to_convergence = settings.schedule == "cyclic", settings.solver == "likelihood"
    automatic = settings.l2 == "auto"
    pass_length = len(estimates) if cyclic else 1
    before_pass = now.estimates
    for iteration in range(1, problem.resolved.iterations + 1):
        chosen = ((iteration - 1) % len(estimates),) if cyclic else tuple(problem.agents)  # line 2
        yield (now := replace(now, iteration=iteration, phase="choose", turn=chosen))

        for n in chosen:  # lines 3 and 4; every solver ends with the policy of its last weights
            for estimate in fit(n, estimates[n], stand_ins):
                estimates[n] = estimate
                now = replace(now, estimates=tuple(estimates), phase="fit")
                if matching.has_diverged(estimate.weights):
                    yield replace(now.measured(), status="diverged")
                    return
                yield now
        yield (now := replace(now, phase="solve"))

        for n in chosen:  # line 5
            new = problem.stand_in(n, estimates[n].policy)
            # Undamped, stand-ins can swing between two answers for ever.
            stand_ins[n] = (stand_ins[n] + new) / 2 if to_convergence and iteration > pass_length else new
        now = replace(now, phase="complement").measured()

        if to_convergence and iteration % pass_length == 0:
            if _largest_move(before_pass, estimates) <= SETTLED and not (
                automatic and problem.presume_goals(estimates)
            ):
                now = replace(now, status="converged")
            before_pass = now.estimates
        if now.status == "running" and iteration == problem.resolved.iterations:
            now = replace(now, status="not settled" if to_convergence else "finished")
        yield now
        if now.status != "running":
            return


def _solver(problem: Problem) -> Callable[[int, Estimate, Sequence[Floats]], Iterator[Estimate]]:
    """Fits one agent, from an estimate, against stand-ins."""
    settings = problem.scenario.settings
    rng, shapes = np.random.default_rng(settings.seed), [likelihood.Curvature() for _ in problem.agents]
    restarted: set[int] = set()

    def fit(agent: int, start: Estimate, stand_ins: Sequence[Floats]) -> Iterator[Estimate]:
        if settings.solver == "sampled":
            return sampled.fit(problem, agent, start, stand_ins, rng)
        task = problem.task(agent, stand_ins)
        if settings.solver == "matching":
            return matching.fit(task, start, settings.updates, settings.step_size)
        if agent in problem.centres and agent not in restarted:
            # Lingering is a local minimum under the moved prior too, so the fit must not start from it.
            restarted.add(agent)
            start, shapes[agent] = start._replace(weights=problem.centres[agent]), likelihood.Curvature()
        # Alone, an agent's loss never changes, so there is no next fit to keep a large factorisation for.
        return likelihood.fit(task, start, likelihood.Curvature() if task.mdp.alone else shapes[agent])

    return fit


def _largest_move(before: Sequence[Estimate], after: Sequence[Estimate]) -> float:
    moves = (np.abs(new.weights - old.weights).max(initial=0.0) for old, new in zip(before, after, strict=True))
    return float(max(moves))
