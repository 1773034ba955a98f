"""What M-MDCE has learned so far, whatever the kind of world. The last snapshot of a run is its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.arrays import Floats
from ..core.scenario import AnyScenario
from .problem import Estimate, Problem
from .snapshot import Snapshot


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

    def carried_over(self, problem: Problem, estimates: tuple[Estimate, ...], settled: bool = True) -> Self:
        """In a changed world. It has no demos to measure an error by, and the rewards are no better than they were."""
        status = self.learned.status
        if not settled and status in ("converged", "finished"):
            status = "not settled"
        return replace(
            self, origin=self.learned, problem=problem, estimates=estimates, status=status, turn=(), error=(), agreement=()
        )

    def measured(self) -> Self:
        """This snapshot, with the present error and agreements added to its curves."""
        error = self.problem.estimation_error(self.estimates)
        agreement = tuple(self.problem.evidence[n].agreement(self.policies[n]) for n in self.problem.agents)
        return replace(self, error=(*self.error, error), agreement=(*self.agreement, agreement))
