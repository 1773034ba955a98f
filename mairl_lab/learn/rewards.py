"""What M-MDCE has learned so far, whatever the kind of world. The last snapshot of a run is its result."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from ..core.arrays import Floats
from ..core.lazy import cached_property
from ..core.scenario import AnyScenario
from .posterior import Posterior, Uncertain
from .problem import Estimate, Problem, Task
from .snapshot import Snapshot

# With no penalty, a weight past this stopped only because the likelihood had become too flat to follow.
UNHELD_ABOVE = 30.0


@dataclass(frozen=True, repr=False, eq=False)
class RewardFit(Snapshot):
    """`error` and `agreement` hold one entry from before learning, then one after each iteration.

    `phase` is the line of Algorithm 1 just run, and `turn` the agents that it ran for.
    """

    problem: Problem
    estimates: tuple[Estimate, ...]
    turn: tuple[int, ...] = ()
    error: tuple[float, ...] = ()
    agreement: tuple[tuple[float | None, ...], ...] = ()

    @classmethod
    def before_learning(cls, problem: Problem) -> Self:
        return cls(problem, tuple(problem.first_estimate(n) for n in problem.agents))

    @property
    def scenario(self) -> AnyScenario:
        return self.problem.scenario

    @property
    def policies(self) -> list[Floats]:
        return [estimate.policy for estimate in self.estimates]

    @property
    def arrays(self) -> list[Floats]:
        return [array for estimate in self.estimates for array in estimate]

    @property
    def curves(self) -> dict[str, Sequence[float]]:
        known = ([value for value in values if value is not None] for values in self.agreement)
        return {"error": self.error, "agreement": [float(np.mean(values or np.nan)) for values in known]}

    @cached_property
    def posteriors(self) -> list[Posterior]:
        """Each agent's, at the end of a `likelihood` fit. Otherwise there are none."""
        if (
            self.origin
            or self.status not in ("converged", "not settled")
            or self.scenario.settings.solver != "likelihood"
        ):
            return []
        problem, policies = self.problem, self.policies

        def task(agent: int) -> Task:
            return problem.task(agent, [problem.stand_in(n, policy) for n, policy in enumerate(policies)])

        precision = len(self.scenario.used_demos) * problem.resolved.l2
        return [Posterior(partial(task, n), estimate, precision) for n, estimate in enumerate(self.estimates)]

    @cached_property
    def uncertain_weights(self) -> list[dict[str, Uncertain]]:
        """`named_weights` with their deviations. Each is empty if there is no posterior."""
        if isinstance(self.origin, RewardFit):
            return self.origin.uncertain_weights
        found: list[dict[str, Uncertain]] = [{} for _ in self.problem.agents]
        for n, posterior in enumerate(self.posteriors):
            found[n] = self._uncertain(n)
            for weight in found[n].values():
                weight.interval()  # a bound is worked out once, and needs the tables
            posterior.free_memory()
        return found

    @abstractmethod
    def _uncertain(self, agent: int) -> dict[str, Uncertain]: ...

    @property
    def intervals(self) -> list[dict[str, tuple[float, float]]]:
        """For each agent, the low and the high end of each named weight, at 90%."""
        return [{name: weight.interval() for name, weight in own.items()} for own in self.uncertain_weights]

    @abstractmethod
    def map_deviations(self, agent: int) -> Floats | None:
        """The standard deviation of each entry of the agent's map, if that can be had."""

    @abstractmethod
    def row_deviations(self, agent: int) -> Floats:
        """The same for each of its `weight_rows`, with NaN where it cannot be had."""

    def reported_intervals(self, agent: int) -> dict[str, dict[str, list[float]]]:
        """An agent's `intervals` as a part of its report."""
        ends = {name: list(interval) for name, interval in self.intervals[agent].items()}
        return {"intervals": ends} if self.learned.posteriors else {}  # type: ignore[attr-defined]

    def checked(self) -> Self:
        _ = self.uncertain_weights
        return super().checked()

    @property
    def why_unheld(self) -> str:
        largest = max(np.abs(estimate.weights).max(initial=0.0) for estimate in self.estimates)
        if self.problem.resolved.l2 or largest < UNHELD_ABOVE:
            return ""
        return f"A weight has grown to {largest:.0f}, since nothing holds it back. Set the L2 penalty to auto."

    @property
    def why_unsettled(self) -> str:
        if self.status == "not settled":
            return "The weights were still moving at the end. Allow more iterations, or try the other schedule."
        if self.scenario.settings.solver == "likelihood":
            return "Nothing holds the weights back. Raise the L2 penalty, or set it to auto."
        return "The weights grew without end. Try a smaller step size, or the likelihood solver."

    def carried_over(self, problem: Problem, estimates: tuple[Estimate, ...], settled: bool = True) -> Self:
        """In a changed world. It has no demos to measure an error by, and the rewards are no better than they were."""
        status = self.learned.status
        if not settled and status in ("converged", "finished"):
            status = "not settled"
        return replace(
            self,
            origin=self.learned,
            problem=problem,
            estimates=estimates,
            status=status,
            turn=(),
            error=(),
            agreement=(),
        )

    def measured(self) -> Self:
        """This snapshot, with the present error and agreements added to its curves."""
        error = self.problem.estimation_error(self.estimates)
        agreement = tuple(self.problem.evidence[n].agreement(self.policies[n]) for n in self.problem.agents)
        return replace(self, error=(*self.error, error), agreement=(*self.agreement, agreement))
