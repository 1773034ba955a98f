"""What D-ICRL needs of a world, and what it has learned so far, whatever the kind of world."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Flags, Floats, Ints
from ..core.features import Features
from ..core.scenario import AnyScenario
from ..core.settings import Link
from ..core.soft import Mdp
from .evidence import Evidence
from .network import Network
from .problem import Task
from .snapshot import Snapshot, WeightRow

AGREED = 0.02


class ConstraintModel(ABC):
    """A scenario made ready for D-ICRL. α is `inner_rate` · L / m, and values are solved to `tolerance`."""

    inner_rate = 0.02
    tolerance = 1e-5

    def __init__(self, scenario: AnyScenario) -> None:
        self.scenario = scenario

    @abstractmethod
    def task(self, demos: Sequence[Any]) -> Task:
        """All the experts' planning, with the evidence of these demos. Reward features precede costs."""

    def first_rewards(self, step: float) -> Floats:
        """ω_r at the start: each agent's `step`, then any further reward features."""
        return np.full(len(self.scenario.world.agents), step)

    @abstractmethod
    def snapshot(self, network: Network, omegas: Floats, etas: Floats) -> "ConstraintFit": ...


@dataclass(frozen=True, repr=False, eq=False)
class ConstraintFit(Snapshot):
    """`omegas` and `etas` have a row for each learner: its ω_c, and its (ω_r, λ).

    `disagreement` is the widest gap between learners on any part of ω_c, from before round 1.
    `likelihood` is the log-likelihood per demo, each judged by its own learner, from round 1.
    """

    network: Network
    omegas: Floats
    etas: Floats
    disagreement: tuple[float, ...] = (0.0,)
    likelihood: tuple[float, ...] = ()

    unit = "round"

    @property
    @abstractmethod
    def constraints(self) -> Floats:
        """ω_c as a map: the mean over learners."""

    @abstractmethod
    def forbids_the_same_as(self, other: Any) -> bool: ...

    @property
    def links(self) -> tuple[Link, ...]:
        """The links that carried this round's maps."""
        return self.network.links(self.iteration, 0) if self.iteration else ()

    @property
    def arrays(self) -> list[Floats]:
        return [self.omegas, self.etas]

    @property
    def weights(self) -> Floats:
        """The learners' mean reward, as weights of the model's features."""
        eta = self.etas.mean(axis=0)
        return np.append(eta[:-1], -eta[-1] * self.omegas.mean(axis=0))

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
            owner = f"learner {learner}"
            for i, weight in enumerate(eta[:-1]):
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
    def headline(self) -> str:
        if self.status != "not settled":
            return super().headline
        apart = self.disagreement[-1] > AGREED
        why = f"learners differ by {self.disagreement[-1]:.2f}" if apart else "what is forbidden still changes"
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
