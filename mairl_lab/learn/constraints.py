"""What D-ICRL needs of a world, and what it has learned so far, whatever the kind of world."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ..core.arrays import Flags, Floats, Ints
from ..core.errors import LabError
from ..core.features import Features
from ..core.scenario import AnyScenario
from ..core.settings import Link
from ..core.soft import Mdp
from .closing import Closure, Spots
from .evidence import Evidence
from .network import Network
from .problem import Task
from .snapshot import Snapshot, WeightRow
from .witness import Footprint


class ConstraintModel(ABC):
    """A scenario made ready for D-ICRL. α is `inner_rate` · L / m, and values are solved to `tolerance`."""

    inner_rate = 0.02
    tolerance = 1e-5
    spots: Spots
    footprints: dict[int, Footprint]

    def __init__(self, scenario: AnyScenario) -> None:
        self.scenario = scenario

    @abstractmethod
    def task(self, demos: Sequence[Any]) -> Task:
        """All the experts' planning, with the evidence of these demos. Reward features precede costs."""

    def by_spot(self, task: Task, learner: int) -> Task:
        """A learner's task, with a cost feature for each spot. On a grid, it has those already."""
        return task

    def spread(self, omega: Floats) -> Floats:
        """ω_c at each spot."""
        return omega

    @abstractmethod
    def as_map(self, by_spot: np.ndarray) -> np.ndarray:
        """In rows and columns, from the top left."""

    def first_rewards(self, step: float) -> Floats:
        """ω_r at the start: each agent's `step`, then any further reward features."""
        return np.full(len(self.scenario.world.agents), step)

    @abstractmethod
    def snapshot(self, network: Network, omegas: Floats, etas: Floats) -> "ConstraintFit": ...


@dataclass(frozen=True, repr=False, eq=False)
class ConstraintFit(Snapshot):
    """`omegas` and `etas` have a row for each learner: its ω_c, and its (ω_r, λ).

    `disagreement` is the widest gap between learners on any part of ω_c, from before round 1.
    `likelihood` is the log-likelihood per demo, each judged by its own learner, from round 1. Once the run is
    closed, `closures` holds each learner's verdicts, and the last entries of both curves are theirs.
    """

    model: ConstraintModel = field(kw_only=True)
    network: Network
    omegas: Floats
    etas: Floats
    disagreement: tuple[float, ...] = (0.0,)
    likelihood: tuple[float, ...] = ()
    closures: Mapping[int, Closure] = field(default_factory=dict)

    unit = "round"

    @property
    def scenario(self) -> AnyScenario:
        return self.model.scenario

    def closed_with(self, closures: Mapping[int, Closure]) -> Self:
        """The end of the run. It has converged if every learner has come to the same verdicts."""
        distinct = set(closures.values())
        gap = float(np.ptp([each.shades for each in distinct], axis=0).max())
        per_demo = sum(each.log_likelihood for each in distinct) / len(self.scenario.used_demos)
        return replace(
            self, phase="close", closures=closures,
            status="converged" if gap == 0 and all(each.settled for each in distinct) else "not settled",
            disagreement=(*self.disagreement[:-1], gap), likelihood=(*self.likelihood[:-1], per_demo),
        )  # fmt: skip

    def closure(self, learner: int | None = None) -> Closure | None:
        """One learner's verdicts, or those of the group with most demos. None until the run is closed."""
        if learner is not None:
            return self.closures.get(learner)
        return max(self.closures.values(), key=lambda each: each.demos, default=None)

    def shades(self, learner: int | None = None) -> Floats:
        """By spot, from 0 for free to 1 for forbidden: the verdicts or, until there are some, ω_c."""
        if closure := self.closure(learner):
            return closure.shades
        return self.model.spread(self.omegas[self.rows_of(learner)].mean(axis=0))

    def rows_of(self, learner: int | None) -> list[int]:
        """The rows of `omegas` and `etas` that one learner has, or all of them."""
        if learner is not None and learner not in self.network.learners:
            raise LabError(f"there is no learner {learner}; they are {', '.join(map(str, self.network.learners))}")
        return [row for row, v in enumerate(self.network.learners) if learner in (None, v)]

    def footprint(self, learner: int | None = None) -> Footprint:
        """Of one learner's demos, or of everyone's."""
        own = [self.model.footprints[self.network.learners[row]] for row in self.rows_of(learner)]
        return Footprint(*np.any(own, axis=0))

    @property
    def constraints(self) -> Floats:
        """`shades` as a map."""
        return self.model.as_map(self.shades())

    @property
    def links(self) -> tuple[Link, ...]:
        """The links that carried this round's maps."""
        return self.network.links(self.iteration, 0) if self.iteration else ()

    @property
    def arrays(self) -> list[Floats]:
        return [self.omegas, self.etas]

    @property
    def weights(self) -> Floats:
        """The reward that learned agents follow: `step` and any further features, then the pay for each spot."""
        return self.weights_of(None)

    def weights_of(self, learner: int | None) -> Floats:
        if closure := self.closure(learner):
            return np.append(closure.rewards, -self.model.spots.blur(closure.costs))
        eta = self.etas[self.rows_of(learner)].mean(axis=0)
        return np.append(eta[:-1], -eta[-1] * self.shades(learner))

    @property
    def named_weights(self) -> list[dict[str, float]]:
        return [{"step": step} for step in self.weights[: len(self.scenario.world.agents)].tolist()]

    @property
    def curves(self) -> dict[str, Sequence[float]]:
        return {"disagreement": self.disagreement, "log-likelihood": (np.nan, *self.likelihood)}

    @property
    def maps(self) -> dict[str, Floats]:
        return {"Constraints": self.constraints}

    @property
    @abstractmethod
    def places(self) -> list[str]:
        """Where each part of ω_c is."""

    def weight_rows(self) -> Iterator[WeightRow]:
        agents = len(self.scenario.world.agents)
        for learner, eta, omega in zip(self.network.learners, self.etas.tolist(), self.omegas.tolist(), strict=True):
            owner = f"learner {learner + 1}"
            for i, weight in enumerate(self.weights_of(learner)[: len(eta) - 1].tolist()):
                yield (
                    owner,
                    f"{'step' if i < agents else f'feature {i // agents}'} of agent {i % agents + 1}",
                    "",
                    "",
                    weight,
                )
            yield owner, "lambda", "", "", eta[-1]
            yield from ((owner, "omega_c", place, "", part) for place, part in zip(self.places, omega, strict=True))

    @property
    def why_unsettled(self) -> str:
        if self.disagreement[-1]:
            return "Some learners cannot reach the others, and judge by their own demos alone. Connect them."
        return "The demos fit more than one set of verdicts about as well. Add some."

    @property
    def headline(self) -> str:
        if self.status != "not settled":
            return super().headline
        why = "learners differ in their verdicts" if self.disagreement[-1] else "what is forbidden still changes"
        return f"{super().headline[:-1]}: {why}."


def side_by_side(tasks: Sequence[Task]) -> Task:
    """Planners that ignore each other as one task, so that one call of each kernel serves them all."""
    mdps, evidence = [task.mdp for task in tasks], [task.evidence for task in tasks]
    offsets = np.cumsum([0, *(len(mdp.place) for mdp in mdps)])
    places = np.cumsum([0, *(len(mdp.slots) for mdp in mdps)])

    def joined(parts: Sequence[Any], name: str) -> Any:
        return np.concatenate([getattr(part, name) for part in parts])

    def renumbered(mdp: Mdp, offset: int) -> Ints:
        over: Flags = mdp.successors == len(mdp.place)
        return np.where(over, offsets[-1], mdp.successors + offset).astype(np.uint32)

    mdp = Mdp(
        np.concatenate([mdp.place + first for mdp, first in zip(mdps, places, strict=False)]).astype(np.uint32),
        joined(mdps, "slots"),
        joined(mdps, "chances"),
        np.concatenate([renumbered(mdp, offset) for mdp, offset in zip(mdps, offsets, strict=False)]),
        joined(mdps, "others"),
        mdps[0].gamma,
    )
    features = [task.features for task in tasks]
    rows = np.concatenate([part.rows + offset for part, offset in zip(evidence, offsets, strict=False)])
    seen = (joined(evidence, name) for name in ("chances", "counts", "weights", "starts"))
    return Task(
        mdp,
        Features(joined(features, "columns"), joined(features, "amounts"), features[0].size),
        Evidence(rows, *seen, demo_count=evidence[0].demo_count),  # type: ignore[misc]
    )
