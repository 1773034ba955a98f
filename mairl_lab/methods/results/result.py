"""What all results share, so that the app, the command line and studies can take any."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import ClassVar, Literal, Self

from ...basics import Floats, LabError, Pictured, counted
from ...worlds import AnyDemo, AnyScenario, AnyWorld, Places
from .grid_agent import AgentResult

WeightRow = tuple[str, str, str, str, float]
Status = Literal["running", "converged", "not settled", "finished", "diverged", "stopped"]
Ability = Literal["weights", "intervals at once", "best responses", "constraints"]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result(Pictured, ABC):
    """A snapshot of a run on `scenario`, whose last snapshot is its answer. Until then `status` is "running".

    `phase` is the part of the `iteration` that has just run, and `turn` the agents that it ran for. `origin` is set
    on what `what_if` gives: it is the result that was carried over. The class says what a result `learns`, in a word,
    and what it can be asked: its `abilities`.
    """

    scenario: AnyScenario
    status: Status = "running"
    iteration: int = 0
    phase: str = "start"
    turn: tuple[int, ...] = ()
    origin: Self | None = None

    learns: ClassVar[str]
    abilities: ClassVar[frozenset[Ability]] = frozenset()
    unit: ClassVar[str] = "iteration"
    has_views = True

    @property
    def agents(self) -> list[AgentResult]:
        """Each agent's part, cell by cell. Rewards and policies on a grid have these."""
        raise AttributeError(f"{type(self).__name__} has no agents; read its maps and its named_weights")

    @property
    @abstractmethod
    def curves(self) -> dict[str, Sequence[float]]:
        """Measures by name, each with an entry from before learning and one for each iteration."""

    @property
    @abstractmethod
    def maps(self) -> dict[str, Floats]:
        """What was learned, by name, each (rows, columns) from the top left. A floor's are in pixels."""

    @property
    def named_weights(self) -> list[dict[str, float]]:
        """For each agent, its `step` and the other weights that belong to no one place, if it has any."""
        return [{} for _ in self.scenario.world.agents]

    @property
    @abstractmethod
    def cautions(self) -> list[str]:
        """Sentences on what is doubtful about the demos, or where learned play differs from them. None in mid-run."""

    @property
    @abstractmethod
    def arrays(self) -> list[Floats]:
        """The arrays that keeping this snapshot keeps alive."""

    def weight_rows(self) -> Iterator[WeightRow]:
        """Every weight, if it has any, as (owner, feature, place, action, value)."""
        return iter(())

    @abstractmethod
    def scores(self) -> dict[str, float]:
        """How close this is to the scenario's truth, by the name of each score. Empty if there is no truth."""

    @abstractmethod
    def log_chances(self, demos: Sequence[AnyDemo]) -> list[tuple[float, float]]:
        """For each planner, the log-likelihood of what it did in these demos, and how many steps that was."""

    @abstractmethod
    def play(self, count: int = 1, seed: int = 0, start: Places | None = None) -> Sequence[AnyDemo]:
        """`count` episodes of the learned agents, as demos. `start` has a place for each agent, if not its own."""

    @abstractmethod
    def what_if(self, world: AnyWorld) -> Self:
        """The result of agents that keep what they have learned, in a changed world of the same size."""

    def report(self) -> dict[str, object]:
        """What `mairl-lab fit --json` prints, apart from the scores."""
        return {"status": self.status, "cautions": self.cautions, "coupling": self.scenario.resolved.coupling}

    def checked(self) -> Self:
        """This result, with all that it says of itself worked out, so that reading that takes no time."""
        _ = self.cautions
        return self

    def require(self, ability: Ability, purpose: str) -> None:
        if ability not in self.abilities:
            raise LabError(f"this result has {self.learns}, and no {ability} {purpose}; choose another method")

    @property
    def learned(self) -> Self:
        """This result, in the world where it was learned."""
        return self.origin or self

    @property
    def headline(self) -> str:
        """How the run stands, in a few words."""
        count, now = counted(self.iteration, self.unit), f"{self.unit} {self.iteration}"
        return {
            "running": now.capitalize(),
            "converged": f"Converged after {count}.",
            "not settled": f"Not settled after {count}.",
            "finished": f"Finished {count}.",
            "diverged": f"Diverged in {now}: a weight passed 1,000.",
            "stopped": f"Stopped in {now}.",
        }[self.status]

    @property
    def full_headline(self) -> str:
        """The `headline`, and which coupling was used, where the lab had a choice."""
        scenario = self.scenario
        small, large = scenario.settings.chosen_method.couplings(scenario.settings)
        had_a_choice = scenario.agents_meet and len(scenario.world.agents) > 1 and small != large
        coupling = f"{scenario.resolved.coupling} coupling"
        if not had_a_choice:
            return self.headline
        return (
            f"{self.headline}, {coupling}" if self.status == "running" else f"{self.headline} {coupling.capitalize()}."
        )

    def __getstate__(self) -> dict[str, object]:
        """For pickle: only the fields. What is cached is worked out again, and may hold functions."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.scenario.name!r}: {self.headline}>"
