"""What every method's snapshots share, so that the app, the command line and studies can take any."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from types import ModuleType
from typing import Any, ClassVar, Literal, Self

from ..core.arrays import Floats
from ..core.budget import check_affordable, estimate
from ..core.demos import Demo
from ..core.errors import LabError
from ..core.lazy import cached_property
from ..core.scenario import AnyScenario
from ..core.values import as_type
from ..core.world import World
from ..kinds import kind_of
from .cautions import cautions_of

WeightRow = tuple[str, str, str, str, float]
Status = Literal["running", "converged", "not settled", "finished", "diverged", "stopped"]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Snapshot(ABC):
    """`origin` is set on what `what_if` gives: it is the result whose rewards were carried over."""

    origin: "Snapshot | None" = None
    iteration: int = 0
    phase: str = "start"
    status: Status = "running"

    unit: ClassVar[str] = "iteration"

    @property
    @abstractmethod
    def scenario(self) -> AnyScenario:
        """What is being learned from."""

    @property
    @abstractmethod
    def arrays(self) -> list[Floats]:
        """The arrays that keeping this snapshot keeps alive."""

    @property
    @abstractmethod
    def curves(self) -> dict[str, Sequence[float]]:
        """Measures by iteration, from before the first."""

    @property
    @abstractmethod
    def maps(self) -> dict[str, Floats]:
        """What was learned, as named maps of the world."""

    @abstractmethod
    def weight_rows(self) -> Iterator[WeightRow]:
        """Every weight, as (owner, feature, place, action, value)."""

    @property
    @abstractmethod
    def named_weights(self) -> list[dict[str, float]]:
        """For each agent, its `step` and the other weights that belong to no one place."""

    @property
    def learned(self) -> "Snapshot":
        """This result, in the world where it was learned."""
        return self.origin or self

    def report(self) -> dict[str, Any]:
        """What `mairl-lab fit --json` prints, apart from the scores."""
        joint = self.scenario.resolved.joint
        return {"status": self.status, "cautions": self.cautions, "coupling": "joint" if joint else "independent"}

    @cached_property
    def cautions(self) -> list[str]:
        """Sentences on what is doubtful about the demos, or where learned play differs from them. None in mid-run."""
        return cautions_of(self)

    def checked(self) -> Self:
        """This result, with all that it says of itself worked out, so that reading that takes no time."""
        _ = self.cautions
        return self

    @property
    def conduct(self) -> ModuleType:
        """The module that reads episodes of this kind of world."""
        return kind_of(self.scenario).module("conduct")

    def trespasses(self, episode: Any) -> bool:
        """Whether an episode enters what this result forbids."""
        return False

    def walls_in(self, agent: int) -> bool:
        """Whether what this result forbids leaves an agent no way to its goal."""
        return False

    @property
    def why_unheld(self) -> str:
        """The caution, if there is one, for weights that nothing pins down."""
        return ""

    @property
    @abstractmethod
    def why_unsettled(self) -> str:
        """The caution for a run that diverged or did not settle."""

    @abstractmethod
    def scores(self) -> dict[str, float]:
        """How close this is to the scenario's truth. Empty if there is none."""

    @abstractmethod
    def log_chances(self, demos: Sequence[Any]) -> list[tuple[float, float]]:
        """For each planner, the log-likelihood of what it did in these demos, and how many steps that was."""

    @abstractmethod
    def play(self, count: int = 1, seed: int = 0, start: Any = None) -> list[Any]:
        """Episodes of the learned agents, as demos, from their starts or from the places `start`."""

    @abstractmethod
    def what_if(self, world: Any) -> "Snapshot":
        """What agents that keep these rewards do in a changed world."""

    @property
    def headline(self) -> str:
        count = f"{self.iteration} {self.unit}{'' if self.iteration == 1 else 's'}"
        now = f"{self.unit} {self.iteration}"
        return {
            "running": now.capitalize(),
            "converged": f"Converged after {count}.",
            "not settled": f"Not settled after {count}.",
            "finished": f"Finished {count}.",
            "diverged": f"Diverged in {now}: a weight passed 1,000.",
            "stopped": f"Stopped in {now}.",
        }[self.status]

    def __getstate__(self) -> dict[str, Any]:
        """For pickle: only the fields. What is cached is worked out again, and may hold functions."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _repr_svg_(self) -> str:
        from ..pictures.sheets import fit_picture

        return fit_picture(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.scenario.name!r}: {self.headline}>"


def moved_to(scenario: AnyScenario, world: World) -> AnyScenario:
    """A grid scenario in a changed world, with only an empty demo, which says where the agents start."""
    old, world = scenario.world, as_type(world, World, "world")
    if (old.shape, len(old.agents), old.actions) != (world.shape, len(world.agents), world.actions):
        raise LabError("learned rewards carry over only to a world of the same size, agents and actions")
    moved = scenario.carried_to(world).with_demos([Demo((world.starts,), ())])
    check_affordable(estimate(moved))
    return moved
